//! What learning has earned, in the admin API and in the metrics.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::*;

fn earnings(server: &Server, domain: &str) -> Value {
    server.get(&format!("/v1/admin/domains/{domain}/earnings")).ok()["earnings"].take()
}

on_both_databases! {
    fn earnings_go_on_through_a_rollback_a_promotion_and_a_restart(database) {
        let mut server = Server::new(database, &[]);
        let call = |server: &Server, numbers: std::ops::Range<usize>| {
            Phone::to("town").call_together(server, numbers.clone());
            server.await_learnt("town", numbers.end as u64);
            earnings(server, "town")[0].take()
        };
        let early = call(&server, 0..8);
        assert_eq!((&early["verdict"], &early["reward"]), (&json!("too_few_calls"), &Value::Null));

        let later = call(&server, 8..160);
        let held = |arm: &str| server.metric("turnwise_outcomes_total", &[&format!("arm=\"{arm}\"")]);
        assert_eq!(later["start_dialogues"].as_f64(), Some(held("baseline")));
        assert_eq!(later["live_dialogues"].as_f64(), Some(held("live")));
        for (bound, field) in [("low", "low"), ("estimate", "value"), ("high", "high")] {
            let gauge = server.metric("turnwise_learning_gain", &["town", "\"reward\"", &format!("\"{bound}\"")]);
            assert!((gauge - later["reward"][field].as_f64().unwrap()).abs() < 1e-9, "{later}");
        }

        let learnt = server.policy("town")["version"].take();
        server.post("/v1/admin/domains/town/rollback", &json!({})).ok();
        assert_eq!(earnings(&server, "town")[0], later);
        server.post("/v1/admin/domains/town/promote", &json!({"version": learnt, "force": true})).ok();
        server.restart();
        Phone::to("town").call_together(&server, 160..280);
        eventually("all are counted", || earnings(&server, "town")[0]["dialogues"] == 280);
        let last = earnings(&server, "town")[0].take();
        let held_by_start = server.metric("turnwise_outcomes_total", &["arm=\"start\""]);
        assert_eq!(last["start_dialogues"].as_f64(), later["start_dialogues"].as_f64().map(|it| it + held_by_start));
        assert!(last["start"] == 1 && held_by_start < 12.0, "{last}");
    }
}

#[test]
fn a_bot_has_earnings_for_each_task() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let tasks = earnings(&server, "clinic");
    let names = Vec::from_iter(tasks.as_array().unwrap().iter().map(|task| &task["domain"]));
    assert_eq!(json!(names), server.policy("clinic")["tasks"]);
    assert_eq!(earnings(&server, "clinic.book")[0]["verdict"], "too_few_calls");
}
