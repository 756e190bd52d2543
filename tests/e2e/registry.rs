//! What keeps an operator's actions safe: expectations, a rollback that undoes, and a whole audit trail.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::{Client, Database, Response, eventually, poor_policy, town_server};

const TOWN: &str = "/v1/admin/domains/town";

fn post(server: &Client, path: &str, body: Value) -> Response {
    server.post(&format!("{TOWN}/{path}"), &body)
}

fn get(server: &Client, path: &str) -> Value {
    server.get(&format!("{TOWN}/{path}")).ok()
}

on_both_databases! {
    fn an_action_is_refused_once_what_it_expects_has_moved(database) {
        let server = town_server(&database.url, &[]);
        let term = server.policy("town")["term"].take();
        Phone::to("town").call(&server, 0..1);
        server.await_learnt("town", 1);
        post(&server, "freeze?expect_frozen=false", json!({})).ok();
        post(&server, "resume?expect_frozen=true", json!({})).ok();
        // Neither learning nor a freeze ends a term. A promotion does, even of the baseline.
        post(&server, &format!("promote?expect_term={term}"), json!({"version": 1})).ok();
        let canary = json!({"version": 1, "share": 0.1});
        let first = post(&server, "canary?expect_canary=0", canary.clone()).ok()["canary"]["id"].take();
        let second = post(&server, "canary", canary.clone()).ok()["canary"]["id"].take();
        let trail = get(&server, "audit");
        assert!(trail.to_string().contains("in place of canary 1"));

        let withdraw = |id: &Value| server.send("DELETE", &format!("{TOWN}/canary?expect_canary={id}"), "");
        for stale in [
            post(&server, &format!("promote?expect_term={term}"), json!({"version": 1, "force": true})),
            post(&server, &format!("rollback?expect_term={term}"), json!({})),
            post(&server, "resume?expect_frozen=true", json!({})),
            post(&server, "canary?expect_canary=0", canary),
            withdraw(&first),
        ] {
            assert!(stale.problem(409, "moved").contains("meanwhile"));
        }
        post(&server, "rollback?expected_term=1", json!({})).problem(400, "invalid_request");
        assert_eq!(get(&server, "audit"), trail);
        withdraw(&second).ok();
        assert!(withdraw(&second).problem(409, "moved").contains("already ended"));
    }
}

#[test]
fn of_like_actions_on_two_replicas_only_one_is_carried_out_while_calls_arrive() {
    let Some(database) = Database::postgres() else { return };
    let replicas = [town_server(&database.url, &[]), town_server(&database.url, &[])];
    std::thread::scope(|scope| {
        scope.spawn(|| Phone::to("town").call(&replicas[0], 0..20));
        for _ in 0..4 {
            let path = format!("rollback?expect_term={}", get(&replicas[1], "policies")["live"]["term"]);
            let racing = [0, 1, 0, 1].map(|index| {
                let (replica, path) = (&replicas[index], path.clone());
                scope.spawn(move || post(replica, &path, json!({})).status)
            });
            let mut statuses = racing.map(|thread| thread.join().unwrap());
            statuses.sort_unstable();
            assert_eq!(statuses, [200, 409, 409, 409]);
        }
    });
}

on_both_databases! {
    fn a_rollback_undoes_a_mistaken_restore_and_is_not_undone_by_another(database) {
        let server = town_server(&database.url, &[]);
        assert_eq!(server.policy("town")["rollback_to"], Value::Null);
        Phone::to("town").call(&server, 0..2);
        let good = server.await_learnt("town", 2)["version"].take();
        let weights = server.weights("town");
        let poor = post(&server, "policies", poor_policy()).ok()["version"].take();
        assert_eq!(post(&server, "rollback", json!({"version": poor})).ok()["rollback_to"], good);
        for _ in 0..2 {
            assert_eq!(post(&server, "rollback", json!({})).ok()["rollback_to"], Value::Null);
            assert!(server.weights("town") == weights);
        }
    }
}

on_both_databases! {
    fn the_audit_trail_is_read_whole_in_pages(database) {
        let server = town_server(&database.url, &[]);
        let rows = Vec::from_iter((0..9).map(|row| format!("('town', (SELECT now FROM clock) - {}, 'x', '{row}')", 1000 * (row / 3))));
        database.integers(&format!("INSERT INTO audit (domain, at, actor, action) VALUES {}", rows.join(",")));
        let mut page = get(&server, "audit?limit=2");
        let mut sizes = vec![page["entries"].as_array().unwrap().len()];
        while !page["next"].is_null() {
            page = get(&server, &format!("audit?limit=2&before={}", page["next"]));
            sizes.push(page["entries"].as_array().unwrap().len());
        }
        assert!(sizes.len() >= 3 && sizes.iter().sum::<usize>() == 10, "{sizes:?}");
        server.get(&format!("{TOWN}/audit?limit=501")).problem(422, "invalid_request");
    }
}

on_both_databases! {
    fn progress_tells_the_live_policys_calls_from_the_rest(database) {
        let server = town_server(&database.url, &[]);
        post(&server, "canary", json!({"version": 1, "share": 0.2})).ok();
        let mut live = 0;
        for number in 0..12 {
            let id = server.start_with(&json!({"domain": "town", "id": format!("call-{number}")}));
            server.turn(&id, &crate::harness::act("inform(food=Thai)")).ok();
            let is_live = server.dialogue(&id)["arm"] == "live";
            server.outcome(&id, is_live).ok();
            live += u32::from(is_live);
        }
        eventually("they are stored", || server.policy("town")["dialogues_finished"] == 12);
        let period = get(&server, "progress")["periods"][0].take();
        assert!(live < 12 && period["failures"] == 12 - live, "{period}");
        assert_eq!((&period["live"]["success"], &period["live"]["successes"]), (&json!(1.0), &json!(live)));
    }
}
