//! Replicas, and what goes wrong around them.

mod bookings;
mod cable;
mod disk;
mod fleet;
mod storm;
mod traffic;

use std::process::Command;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use serde_json::json;
use turnwise::store::Store;

use self::cable::Cable;
use self::fleet::{Fleet, is_ready};
use self::traffic::Traffic;
use crate::harness::{
    Cluster, Database, Ran, Route, Scratch, Server, act, eventually, numbered, run, tool, town_server,
};

fn two_replicas(args: &[&str]) -> Option<(Database, [Server; 2])> {
    let database = Database::postgres()?;
    let replicas = [(); 2].map(|()| town_server(&database.url, args));
    Some((database, replicas))
}

#[test]
fn a_timer_an_outcome_and_a_turn_that_race_on_two_replicas_leave_a_serial_log() {
    let Some((database, [one, two])) = two_replicas(&["--idle-timeout", "500ms", "--outcome-window", "200ms"]) else {
        return;
    };
    let race = |number: u64| {
        let id = one.start_with(&json!({"domain": "town", "id": format!("race-{number}")}));
        let take_turn = || {
            let response = one.turn(&id, &act("inform(kind=bar)"));
            let code = response.body["code"].as_str();
            assert!(matches!(code, None | Some("dialogue_ended" | "dialogue_expired")), "{}", response.text);
            usize::from(response.status == 200)
        };
        let mut taken = take_turn();
        // From before the deadline until after the inferred outcome.
        sleep(Duration::from_millis(400 + 25 * number));
        let outcome = scope(|scope| {
            let outcome = scope.spawn(|| two.outcome(&id, true).ok());
            taken += take_turn();
            outcome.join().unwrap()
        });

        let sql =
            format!("SELECT kind FROM events JOIN dialogues ON key = dialogue WHERE id = '{id}' ORDER BY sequence");
        let has_expired = two.dialogue(&id)["expired"] == true;
        let outcomes = 1 + usize::from(outcome["late"] == true);
        // A start, the acknowledged turns, perhaps an expiry, and then outcomes alone.
        let serial = [vec![0], vec![1; taken], vec![3; has_expired.into()], vec![4; outcomes]].concat();
        assert_eq!(database.integers(&sql), serial);
        u64::from(taken > 0)
    };
    let with_turns = scope(|scope| {
        let races: Vec<_> = (0..32).map(|number| scope.spawn(move || race(number))).collect();
        races.into_iter().map(|race| race.join().unwrap()).sum()
    });
    eventually("the queue is empty", || database.count("agenda") == 0);
    one.await_learnt("town", with_turns);
    assert_eq!(database.count("episodes WHERE outcome = 'success'") as u64, with_turns);
}

#[test]
fn acknowledged_turns_outlive_a_postgres_crash_and_a_kill_and_readiness_shows_the_outage() {
    let Some(cluster) = Cluster::new() else { return };
    let mut server = town_server(&cluster.database().url, &[]);
    let id = server.start("town");
    let turns = [numbered(1, act("inform(kind=bar)")), numbered(2, act("inform(area=north)"))];
    let first = server.turn(&id, &turns[0]).ok();

    cluster.crash();
    server.turn(&id, &turns[1]).problem(503, "database_unavailable");
    server.get("/readyz").problem(503, "database_unavailable");
    assert_eq!(server.get("/healthz").status, 200);

    cluster.start();
    eventually("the server is ready", || is_ready(&server));
    eventually("the turn is taken", || server.turn(&id, &turns[1]).status == 200);
    let second = server.turn(&id, &turns[1]).ok();
    server.restart();
    assert_eq!(turns.map(|turn| server.turn(&id, &turn).ok()), [first, second]);
    assert_eq!(server.dialogue(&id)["turn"], 2);
}

on_both_databases! {
    fn a_former_leader_cannot_write(database) {
        drop(town_server(&database.url, &[]));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let store = Store::open(&database.url, false).await.unwrap();
            let (mut link, hour) = (store.write().await.unwrap(), Duration::from_secs(3600));
            let revision = link.status("town").await.unwrap().revision;
            let former = link.lease("town", "paused", Duration::ZERO).await.unwrap().unwrap();
            let present = link.lease("town", "other", hour).await.unwrap().unwrap();

            assert_eq!(link.lease("town", "paused", hour).await.unwrap(), None);
            assert!(!link.lock_policy_state_as_learner("town", revision, Some(former)).await.unwrap());
            assert!(link.lock_policy_state_as_learner("town", revision, Some(present)).await.unwrap());
        });
    }
}

#[test]
fn connections_that_die_in_silence_give_up_their_places_in_the_pool() {
    let Some(cluster) = Cluster::new() else { return };
    let database = cluster.database();
    let cable = Cable::to(database.port());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = Store::open(&cable.reroute(&database.url), false).await.unwrap();
        let mut whole_pool = Vec::new();
        for _ in 0..6 {
            whole_pool.extend([store.begin().await.unwrap(), store.read().await.unwrap()]);
        }
        cable.lose_answers();
        drop(whole_pool);

        let (began, mut whole_pool) = (Instant::now(), Vec::new());
        while whole_pool.len() < 12 {
            assert!(began.elapsed() < Duration::from_secs(60), "only {} places came back", whole_pool.len());
            whole_pool.extend(store.read().await);
        }
    });
}

#[test]
fn a_new_policy_reaches_every_replica() {
    let Some((_database, [one, two])) = two_replicas(&[]) else { return };
    let version = one.post("/v1/admin/domains/town/policies", &one.weights("town")).ok()["version"].clone();
    one.post("/v1/admin/domains/town/promote", &json!({"version": version, "force": true})).ok();
    let promoted = Instant::now();
    eventually("the other replica follows", || two.policy("town")["version"] == version);
    eprintln!("the other replica followed in {:.0?}", promoted.elapsed());
    assert_eq!(two.post("/v1/dialogues", &json!({"domain": "town", "learn": false})).ok()["policy"], version);
}

#[test]
fn a_rolling_restart_fails_no_request() {
    let Some(mut fleet) = Fleet::new() else { return };
    let traffic = Traffic::default();
    traffic.during(&fleet.client.clone(), 2, || {
        fleet.await_both_serving();
        for replica in 0..2 {
            assert!(fleet.replicas[replica].terminate().success());
            fleet.replicas[replica].restart();
            fleet.await_both_serving();
        }
    });
    assert_eq!(traffic.retries(), 0);
    traffic.audit(&fleet.client, &fleet.database);
}

#[test]
fn postgres_is_reached_over_tls_and_only_with_the_right_certificate() {
    let Some((openssl, cluster)) = tool("openssl").zip(Cluster::initialised(None)) else { return };
    let files = Scratch::with(&[]);
    for name in ["server", "stranger"] {
        let request = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        Ran::from(Command::new(&openssl).args(request.split(' ')).current_dir(files.root()).output().unwrap()).ok();
    }
    ["server.key", "server.crt"].iter().for_each(|name| cluster.configure(name, &files.read(name)));
    cluster.configure("postgresql.auto.conf", "ssl = on");
    cluster.configure("pg_hba.conf", "hostssl all all 127.0.0.1/32 trust");
    cluster.start();
    let database = cluster.database_by(Route::default());
    let trusting = |mode, name| format!("{}?sslmode={mode}&sslrootcert={}", database.url, files.path(name));

    let (server, traffic) = (town_server(&trusting("verify-full", "server.crt"), &[]), Traffic::default());
    traffic.call(&server);
    traffic.audit(&server, &database);

    let psql = |url: &str| Command::new(tool("psql").unwrap()).args(["-Xc", "SELECT", url]).output().unwrap().status;
    for url in ["require", "verify-ca", "verify-full"].map(|mode| trusting(mode, "stranger.crt")) {
        let refused = run(&["migrate", "--database", &url]);
        assert!(refused.code == 1 && refused.stderr.contains("certificate"), "{url}: {}", refused.stderr);
        assert!(!psql(&url).success(), "{url}");
    }
    for url in [trusting("require", "server.crt"), format!("{}?sslmode=require", database.url)] {
        run(&["migrate", "--database", &url]).ok();
    }
}

#[test]
fn the_load_balancer_passes_over_a_replica_that_alone_has_lost_the_database() {
    let Some(fleet) = Fleet::new() else { return };
    fleet.cables[0].cut();
    // Replicas take requests in turn, so four in a row cannot succeed while both are used.
    eventually("one replica takes all requests", || (0..4).all(|_| is_ready(&fleet.client)));
}

#[test]
fn the_load_balancer_keeps_metrics_from_the_outside() {
    let Some(fleet) = Fleet::new() else { return };
    assert_eq!(fleet.client.get("/metrics").status, 404);
    assert_eq!(fleet.replicas[0].get("/metrics").status, 200);
}
