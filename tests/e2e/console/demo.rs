//! `turnwise serve --demo`.

use serde_json::Value;
use turnwise::assemble::Agent;
use turnwise::dialogue::Chooser;
use turnwise::domain::Folder;
use turnwise::simulate::{Channel, Population, Simulation};

use crate::harness::{BackEnd, Database, Scratch, Server, eventually};

/// What a policy file earns in the town, on the same few callers each time.
fn mean_reward(file: Value) -> f64 {
    let bot = Agent::load(Folder::locate("town").unwrap()).unwrap();
    let policy = bot.restore(&serde_json::from_value(file).unwrap()).unwrap();
    let simulation =
        Simulation { manager: &bot.manager, callers: &Population::Mixed, channel: Channel::with_error_rate(0.25) };
    simulation.test(Chooser::policy(&*policy), 30, 2).unwrap().reward
}

#[test]
fn the_demo_learns_from_a_naive_start_and_leaves_the_real_database_alone() {
    let (home, town) = (Scratch::with(&[]), Scratch::bundled("town", ""));
    let url = format!("sqlite://{}", home.path("real.db"));
    let mut server = Server::with_variables(&url, &["--demo", "--domains", town.root()], &[]);
    let learnt = || server.policy("town")["dialogues_learnt"].as_u64().unwrap();
    // Each wait is for one more call, so that a slow machine is not taken for a stuck one.
    let called = || server.metric("turnwise_dialogues_total", &[]);
    eventually("the naive policy has learnt from a call", || learnt() > 0);
    let before = mean_reward(server.get("/v1/admin/domains/town/policies/2/file").ok());
    while learnt() < 100 || mean_reward(server.weights("town")) <= before + 5.0 {
        let so_far = called();
        assert!(so_far < 1000.0, "the calls teach it too little");
        eventually("another call is made", || called() > so_far);
    }

    assert!(server.terminate().success());
    assert!(!std::fs::exists(home.path("real.db")).unwrap());
}

#[test]
fn the_demo_sends_no_form_to_a_webhook() {
    let (database, back_end) = (Database::sqlite(), BackEnd::with_timeout("5s"));
    let mut server = back_end.serve(&database, &["--demo"]);
    eventually("a form is accepted", || {
        server.get("/v1/admin/domains/appointments/dialogues?outcome=success").ok()["dialogues"][0].is_object()
    });
    assert!(server.terminate().success());
    assert!(!back_end.was_called());
}
