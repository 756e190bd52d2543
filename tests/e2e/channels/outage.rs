//! A phone call behind the shipped HAProxy, while no replica has a database.

use super::twilio::Twilio;
use super::*;
use crate::harness::{Balancer, Cluster, eventually};

#[test]
fn behind_haproxy_a_twilio_caller_hears_an_apology_while_postgres_is_down() {
    let (Some(twilio), Some(cluster)) = (Twilio::new(), Cluster::new()) else { return };
    let database = cluster.database();
    let replicas = [(); 2].map(|()| serve(&database, &[]));
    let Some(balancer) = Balancer::before(&replicas) else { return };
    let front = &balancer.client;
    let number = format!("{PUBLIC_URL}/channels/twilio/town/gather");
    let say = |prompt: &[Value], sentence: &str| {
        let action = prompt.last().unwrap()["action"].as_str().unwrap();
        twilio.verbs(front, action, json!({"SpeechResult": sentence, "Confidence": "0.9"}))
    };
    let greeting = twilio.verbs(front, &number, json!({}));

    cluster.crash();
    // Each takes as long as one of HAProxy's own checks, of which two must fail.
    for _ in 0..3 {
        front.get("/readyz").problem(503, "database_unavailable");
    }
    let apology = say(&greeting, "a hotel");
    assert_eq!(apology[0]["inside"][0]["text"], "Sorry, could you say that again?");
    let new_call = twilio.verbs(front, &number, json!({"CallSid": "CA2"}));
    assert!(json!(new_call).to_string().contains("Sorry"), "{new_call:?}");
    assert_eq!(front.get("/metrics").status, 404);

    cluster.start();
    eventually("both replicas are ready", || replicas.iter().all(|replica| replica.get("/readyz").status == 200));
    let answer = say(&apology, "a hotel");
    assert!(!json!(answer).to_string().contains("Sorry"), "{answer:?}");
    assert_eq!(database.count("events WHERE turn = 1"), 1);
}
