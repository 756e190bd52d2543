//! Every learner in service, the tutor over the API, and the command that compares them.

use serde_json::{Value, json};
use turnwise::assemble::learner_names;

use crate::harness::callers::Phone;
use crate::harness::{Database, Scratch, Server, act, run, said, words};

/// A copy of a bundled domain with this `[learning]` table.
fn domain_with(bundled: &str, learning: &str) -> Scratch {
    let folder = Scratch::bundled(bundled, "");
    let file = folder.read("domain.toml");
    folder.write("domain.toml", &format!("{}\n[learning]\n{learning}", file.split("[learning]").next().unwrap()));
    folder
}

fn serves_restarts_and_resumes(bundled: &str, learning: &str) {
    let (folder, database) = (domain_with(bundled, learning), Database::sqlite());
    let (mut server, phone) = (Server::new(&database, &["--domains", folder.root()]), Phone::to(folder.root()));
    let start = server.weights(bundled);
    phone.call(&server, 0..4);
    server.await_learnt(bundled, 4);
    let learnt = server.weights(bundled);
    assert!(learnt != start, "four dialogues changed nothing");

    // The same greedy dialogue twice: once straight through, and once across a crash.
    let [whole, cut] =
        ["whole", "cut"].map(|id| server.start_with(&json!({"domain": bundled, "id": id, "learn": false})));
    let explained = |server: &Server, id: &str| {
        let mut reply = server.post(&format!("/v1/dialogues/{id}/turns?explain=true"), &act("ack()")).ok();
        reply["id"].take();
        reply
    };
    let replies = [explained(&server, &whole), explained(&server, &whole)];
    assert_eq!(explained(&server, &cut), replies[0]);
    server.restart();
    assert_eq!(explained(&server, &cut), replies[1]);
    assert!(server.weights(bundled) == learnt, "the restart changed the policy");

    phone.call(&server, 4..8);
    server.await_learnt(bundled, 8);
    assert!(![start, learnt].contains(&server.weights(bundled)), "learning did not go on");
}

macro_rules! each {
    ($($name:ident: $bundled:literal, $learning:literal;)*) => {
        mod serves_restarts_and_resumes {
            $(#[test]
            fn $name() {
                super::serves_restarts_and_resumes($bundled, $learning);
            })*
        }
    };
}

each! {
    ktd_q: "town", "features = 'summary'";
    unscented_ktd_q: "town", "observation = 'unscented'";
    neural_ktd_q: "town", "features = 'summary'\nnetwork = true";
    ktd_sarsa: "appointments", "learner = 'ktd-sarsa'";
    unscented_ktd_sarsa: "town", "learner = 'ktd-sarsa'\nfeatures = 'radial'\nobservation = 'unscented'";
    neural_ktd_sarsa: "french", "learner = 'ktd-sarsa'\nfeatures = 'observation'\nnetwork = true";
    gp_sarsa: "town", "learner = 'gp-sarsa'\nfeatures = 'summary-rich'";
    sarsa: "town", "learner = 'sarsa'\nfeatures = 'radial'";
    q_learning: "town", "learner = 'q-learning'";
    lspi: "french", "learner = 'lspi'\nbatch = 60";
    lspi_on_an_echo_state_network: "french", "learner = 'lspi'\nfeatures = 'echo'\nunits = 20\nbatch = 60";
    swarm: "town", "learner = 'swarm'\nparticles = 2\nsamples = 2\nbest_share = 0";
}

#[test]
fn concurrent_dialogues_try_different_particles_while_some_get_the_best() {
    let folder = domain_with("french", "learner = 'swarm'\nparticles = 4\nbest_share = 0.5");
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", folder.root()]);
    let appraisal = |id: String, learn: bool| {
        server.start_with(&json!({"domain": "french", "id": id, "learn": learn}));
        let mut reply = server.post(&format!("/v1/dialogues/{id}/turns?explain=true"), &act("ack()")).ok();
        reply["id"].take();
        reply.to_string()
    };
    let (best, mut tried) =
        (appraisal("greedy".into(), false), Vec::from_iter((0..60).map(|n| appraisal(n.to_string(), true))));
    // The first particle starts where the best does, so five callers in eight are expected there.
    assert!((25..50).contains(&tried.iter().filter(|&one| *one == best).count()));
    tried.sort();
    tried.dedup();
    assert_eq!(tried.len(), 4);
}

#[test]
fn the_tutor_grades_typed_answers_and_learns_without_being_sent_an_outcome() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--outcome-window", "100ms"]);
    let id = server.start("french");
    let mut reply: Value = server.turn(&id, &words("yes")).ok();
    while !said(&reply).starts_with("request(exam=1") {
        reply = server.turn(&id, &words("ok")).ok();
    }
    for answer in [words("nous sommes"), words("etes"), act("inform(answer=sont)"), words("suis"), words("es")] {
        reply = server.turn(&id, &answer).ok();
    }
    assert_eq!((&reply["text"], &reply["done"]), (&json!("You got 4 out of 5. Goodbye."), &json!(true)));
    server.await_learnt("french", 1);
}

#[test]
fn simulate_takes_every_learner_by_name() {
    for learner in learner_names() {
        let sizes = ["--dialogues", "20", "--test", "40", "--json"];
        let report = run(&[&["simulate", "--domain", "town", "--learner", learner], &sizes[..]].concat()).json();
        assert!(report["success"].as_f64() > Some(0.8), "{learner}: {report}");
    }
}

#[test]
fn a_senseless_combination_is_refused_at_its_line() {
    let folder = domain_with("town", "learner = 'sarsa'\nexploration = 'bonus-greedy'");
    let line = folder.read("domain.toml").lines().count();
    let message = run(&["simulate", "--domain", folder.root()]).refusal();
    assert!(
        message.contains(&format!("domain.toml:{line}: [learning] exploration: sarsa keeps no variance")),
        "{message}"
    );
}

#[test]
fn reproduce_writes_a_figure_with_intervals_and_gives_the_same_one_again() {
    let out = Scratch::with(&[]);
    let reproduce = || (run(&["reproduce", "8.3", "--quick", "--out", out.root()]).ok(), out.read("figure-8.3.csv"));
    let (findings, table) = reproduce();
    assert!(findings.contains("LSPI − alternating") && out.read("figure-8.3.svg").contains("<polygon"), "{findings}");
    assert!(table.starts_with("curve,training transitions,mean discounted return,margin\nLSPI,200"), "{table}");
    assert_eq!(reproduce(), (findings, table));
    assert!(run(&["reproduce", "8.4", "--out", out.root()]).refusal().contains("expected one of: on-policy"));
}
