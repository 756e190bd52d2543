//! Postgres as others run it: behind PgBouncer, and with a role that has only data rights.

use std::process::Command;
use std::thread::scope;

use serde_json::json;

use crate::harness::callers::Phone;
use crate::harness::*;

/// Makes each new dialogue record the state of the session that stored it.
const WATCH_SESSIONS: &str = "CREATE FUNCTION prepared() RETURNS BIGINT LANGUAGE sql AS 'SELECT count(*) FROM pg_prepared_statements'; \
    ALTER TABLE dialogues ADD prepared BIGINT DEFAULT prepared(), \
    ADD time_out TEXT DEFAULT current_setting('idle_in_transaction_session_timeout')";

/// Runs SQL by the server's route.
fn psql(database: &Database, sql: &str) -> Ran {
    Command::new(tool("psql").unwrap()).args(["-XAtc", sql, &database.url]).output().unwrap().into()
}

/// Two replicas start at once, hold calls and learn. A retraining follows, and a form is delivered.
fn does_all_its_work(database: &Database, is_session_its_own: bool) {
    let [one, two] = scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| town_server(&database.url, &[]))).map(|start| start.join().unwrap())
    });
    database.integers(WATCH_SESSIONS);
    let phone = Phone::to("town");
    phone.call_together(&one, 0..12);
    phone.call_together(&two, 12..24);
    let transitions = one.await_learnt("town", 24)["transitions_learnt"].clone();
    let report = run(&["retrain", "--domain", "town", "--database", &database.url, "--json"]).json();
    assert_eq!(report["transitions"], transitions);
    assert_eq!(database.count("dialogues WHERE time_out = '4s'"), 24);
    assert_eq!(database.count("dialogues WHERE prepared > 0"), if is_session_its_own { 24 } else { 0 });
    assert_eq!(two.send("DELETE", "/v1/dialogues/call-0", "").status, 204);
    drop((one, two));

    let back_end = BackEnd::with_timeout("5s");
    let server = back_end.serve(database, &[]);
    let slots = json!({"name": "Ana Ruiz", "address": "12 Mill Road"});
    let id = server.start_with(&json!({"domain": "appointments", "learn": false, "slots": slots}));
    server.turn(&id, &words("next Tuesday at half past nine")).ok();
    server.turn(&id, &words("yes")).ok();
    assert_eq!(back_end.receive(200, &json!({"accepted": true})).form["slots"]["time"], "09:30");
    eventually("the answer is stored", || database.count("submissions WHERE status = 'accepted'") == 1);
}

#[test]
fn a_direct_connection_keeps_its_prepared_statements() {
    let Some(database) = Database::postgres_by(Route::default()) else { return };
    does_all_its_work(&database, true);
}

#[test]
fn it_works_through_pgbouncer_in_session_mode() {
    let Some(database) = Database::postgres_by(Route::named("session")) else { return };
    does_all_its_work(&database, false);
}

#[test]
fn a_url_that_states_session_mode_keeps_its_prepared_statements() {
    let Some(mut database) = Database::postgres_by(Route::named("session")) else { return };
    let refusal = run(&["migrate", "--database", &format!("{}?pool_mode=statement", database.url)]).refusal();
    assert!(refusal.contains("pool_mode is session or transaction"), "{refusal}");
    database.url += "?pool_mode=session";
    does_all_its_work(&database, true);
}

#[test]
fn it_works_through_pgbouncer_in_transaction_mode_and_leaves_nothing_in_its_sessions() {
    let Some(database) = Database::postgres_by(Route::named("transaction")) else { return };
    does_all_its_work(&database, false);
    let left_behind = "SELECT name FROM pg_settings WHERE source = 'session' AND name ~ 'enable|timeout' \
        UNION SELECT statement FROM pg_prepared_statements \
        UNION SELECT locktype FROM pg_locks JOIN pg_database ON oid = database \
        WHERE locktype = 'advisory' AND datname = current_database()";
    for _ in 0..5 {
        assert_eq!(psql(&database, left_behind).ok(), "");
    }
}

#[test]
fn it_works_with_a_role_that_has_only_data_rights() {
    let Some(database) = Database::postgres_by(Route::named("data-only")) else { return };
    assert!(psql(&database, "DROP TABLE audit").stderr.contains("must be owner"));
    does_all_its_work(&database, true);
}

#[test]
fn a_role_with_only_data_rights_is_told_who_must_upgrade_the_schema() {
    let Some(database) = Database::postgres_by(Route::named("data-only")) else { return };
    database.integers("DROP TABLE dismissed_suggestions; DELETE FROM _sqlx_migrations WHERE version = 5");
    let refused = run(&["export", "--domain", "town", "--database", &database.url]);
    assert!(refused.code == 1 && refused.stderr.contains("run `turnwise migrate` as its owner"), "{}", refused.stderr);

    run(&["migrate", "--database", &database.owner_url]).ok();
    town_server(&database.url, &[]).start("town");
    assert_eq!(psql(&database, "SELECT count(*) FROM dismissed_suggestions").ok(), "0\n");
}
