//! What survives `kill -9`.

use crate::harness::callers::Phone;
use crate::harness::*;

on_both_databases! {
    fn an_open_dialogue_goes_on_after_a_kill(database) {
        let mut server = Server::new(database, &[]);
        let id = server.start_with(&serde_json::json!({"domain": "town", "learn": false}));
        let offer = server.turn(&id, &act("inform(kind=museum,area=north)")).ok();
        server.restart();
        let answer = server.turn(&id, &numbered(2, act("request(phone)"))).ok();
        assert_eq!((&answer["act"]["type"], &answer["act"]["items"][0]), (&"inform".into(), &offer["act"]["items"][0]));
    }
}

on_both_databases! {
    fn two_hundred_updates_equal_a_hundred_a_kill_and_a_hundred(database) {
        // Rules choose the acts, so that both runs hold the same dialogues whenever each policy is published.
        let domain = Scratch::bundled("town", "[learning]\nbehaviour = \"rules\"");
        let (phone, other) = (Phone::to("town"), Database::sqlite());
        let straight = Server::new(&other, &["--domains", domain.root()]);
        phone.call(&straight, 0..200);
        straight.await_learnt("town", 200);

        let mut broken = Server::new(database, &["--domains", domain.root()]);
        let start = broken.weights("town");
        phone.call(&broken, 0..100);
        broken.restart();
        phone.call(&broken, 100..200);
        broken.await_learnt("town", 200);
        assert!(broken.weights("town") == straight.weights("town") && start != straight.weights("town"));
        assert_eq!(database.integers("SELECT number FROM episodes ORDER BY number"), (1..=200).collect::<Vec<_>>());
    }
}

/// A database with the first release's schema and rows. That release wrote the file, which must never be regenerated.
fn fill_as_first_release(database: &Database) {
    database.migrate_to(1);
    database.integers("INSERT INTO domains (name, ledger) VALUES ('town', '{}'), ('appointments', '{\"live\":1,\"baseline\":1,\"versions\":1}')");
    let rows = include_str!("stored/first-release.sql");
    database.integers(&if database.url.starts_with("sqlite") { rows.into() } else { rows.replace(" X'", r" '\x") });
}

#[test]
fn an_upgrade_waits_for_a_backup_without_holding_up_the_replicas() {
    let Some(database) = Database::postgres() else { return };
    fill_as_first_release(&database);
    let locks = |which: &str| database.count(&format!("pg_locks WHERE relation = 'events'::regclass AND {which}"));
    std::thread::scope(|scope| {
        // It holds what pg_dump holds, until the table `finished` exists.
        let backup = "DO $$ BEGIN LOCK events IN ACCESS SHARE MODE; FOR tenth IN 1..600 LOOP PERFORM pg_sleep(0.1); \
            EXIT WHEN EXISTS (SELECT FROM pg_tables WHERE tablename = 'finished'); END LOOP; END $$";
        scope.spawn(|| database.integers(backup));
        eventually("the backup has begun", || locks("granted") > 0);
        scope.spawn(|| drop(Server::new(&database, &[])));
        eventually("the upgrade is waiting", || locks("NOT granted") > 0);
        database.integers("SET lock_timeout = '10s'; SELECT count(*) FROM dialogues, events; CREATE TABLE finished ()");
    });
    assert_eq!(database.count("_sqlx_migrations WHERE version = 2"), 1);
}

#[test]
fn an_upgrade_takes_callers_words_out_of_postgress_statistics_for_good() {
    let Some(database) = Database::postgres() else { return };
    fill_as_first_release(&database);
    let sampled = || {
        database.count(
            "pg_stats WHERE concat(most_common_vals, histogram_bounds) ~ 'Ruiz|booking' AND schemaname = 'public'",
        )
    };
    database.integers("ANALYZE");
    assert!(sampled() > 0);
    drop(Server::new(&database, &["--keep-dialogues", "100y"]));
    assert_eq!(sampled(), 0);
    database.integers("ANALYZE");
    assert_eq!(sampled(), 0);
}

on_both_databases! {
    fn what_the_first_release_stored_opens_whole(database) {
        fill_as_first_release(database);
        let server = Server::new(database, &["--keep-dialogues", "100y", "--keep-transitions", "100y"]);
        assert_eq!(server.dialogue("finished")["turns"][1]["input"]["hypotheses"][0]["text"], "a museum in the north");
        assert_eq!(server.dialogue("booking")["belief"]["name"].as_object().unwrap().keys().next().unwrap(), "Ana Ruiz");
        let policy = server.get("/v1/admin/domains/appointments/policies/1/file").ok();
        assert!(policy["features"] == "form/1" && policy["parameters"]["covariance"][0].is_f64());
        assert_eq!(server.turn("booking", &words("12 Mill Road")).ok()["turn"], 2);
        let report = run(&["retrain", "--domain", "town", "--database", &database.url, "--json"]).json();
        assert_eq!(report["dialogues"].as_u64().unwrap() + report["left_out"].as_u64().unwrap(), 1);
        let export = run(&["export", "--domain", "town", "--database", &database.url]).ok();
        assert!(export.contains("\"episodes\":[{") && export.contains("\"learning\":\""), "{export}");
    }
}
