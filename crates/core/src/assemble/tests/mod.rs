//! Every setting of `[learning]` either works from end to end, or is refused with its reason.

mod spoilt;

use super::*;
use crate::dialogue::Chooser;
use crate::simulate::{Channel, Population, Simulation};

fn agent(domain: &str, learning: &str) -> Result<Agent, DomainError> {
    Agent::new(Domain { learning: toml::from_str(learning).unwrap(), ..Domain::load(Folder::locate(domain)?)? })
}

fn teach(agent: &Agent, learner: &mut dyn Learner, calls: std::ops::Range<usize>) {
    let simulation =
        Simulation { manager: &agent.manager, callers: &Population::Mixed, channel: Channel::with_error_rate(0.15) };
    for number in calls {
        let call = simulation.call(Chooser::policy(learner), true, &mut Simulation::dice(1, number)).unwrap();
        assert!(call.episode.steps.iter().all(|step| step.choices.fits(agent.layout())));
        learner.learn(&call.episode).unwrap();
    }
}

fn assert_resumes(domain: &str, learning: &str) {
    let agent = agent(domain, learning).unwrap();
    let mut learner = agent.start();
    teach(&agent, &mut *learner, 0..4);
    let saved = agent.save(&*learner);
    assert_ne!(saved, agent.save(&*agent.start()), "{domain} learnt nothing with {learning}");
    let mut resumed = agent.restore(&PolicyFile::from_bytes(&saved.to_bytes().unwrap()).unwrap()).unwrap();
    teach(&agent, &mut *learner, 4..7);
    teach(&agent, &mut *resumed, 4..7);
    assert!(agent.save(&*learner) == agent.save(&*resumed), "{domain} went another way with {learning}");
}

#[test]
fn every_learner_resumes_exactly_on_every_kind_of_task() {
    for learner in learner_names() {
        for domain in ["town", "appointments", "french"] {
            assert_resumes(domain, &format!("learner = '{learner}'"));
        }
        assert_resumes("town", &format!("learner = '{learner}'\nfeatures = 'summary'"));
    }
}

#[test]
fn every_feature_set_and_filter_resumes_exactly() {
    assert_resumes("town", "observation = 'unscented'");
    assert_resumes("town", "features = 'radial'\nobservation = 'unscented'\nexploration = 'epsilon-greedy'");
    assert_resumes("town", "features = 'summary-rich'\nlearner = 'ktd-sarsa'\nnetwork = true");
    assert_resumes("french", "features = 'observation'\nlearner = 'lspi'\nbatch = 30");
    assert_resumes("french", "features = 'radial'\nlearner = 'swarm'\nparticles = 2\nsamples = 1\nbest_share = 0");
    for domain in ["town", "appointments", "french"] {
        assert_resumes(domain, "features = 'echo'");
    }
}

#[test]
fn the_thesis_value_functions_have_the_published_numbers_of_weights() {
    let weights = |learning| agent("town", learning).unwrap().start().parameters().mean.len();
    assert_eq!(weights("features = 'radial'"), 456);
    assert_eq!(weights("features = 'summary'\nnetwork = true"), 345);
    assert_eq!(weights("features = 'summary-third'\nnetwork = true"), 353);
    assert_eq!(weights("features = 'summary-rich'\nnetwork = true"), 529);
}

#[test]
fn a_learner_with_a_prior_takes_and_gives_a_mean_and_covariance() {
    for learning in ["observation = 'unscented'", "learner = 'ktd-sarsa'", "learner = 'lspi'"] {
        let agent = agent("french", learning).unwrap();
        let retrained = Gaussian::clone(&agent.prior.as_ref().unwrap().policy).scaled(2.0).parameters();
        let mut learner = agent.start();
        learner.restore(&retrained).unwrap();
        let saved = Gaussian::from_parameters(&learner.parameters(), agent.layout().width()).unwrap().parameters();
        assert_eq!(saved.mean, retrained.mean, "{learning}");
        assert!(saved.covariance.iter().zip(&retrained.covariance).all(|(a, b)| (a - b).abs() < 1e-9), "{learning}");
    }
}

#[test]
fn a_combination_that_makes_no_sense_is_refused_with_the_reason() {
    let refusals = [
        ("town", "learner = 'dqn'", "expected one of: ktd-q, ktd-sarsa"),
        ("town", "features = 'rbf'", "expected one of: default, summary"),
        ("town", "features = 'observation'", "needs kind = \"tutor\""),
        ("appointments", "features = 'summary'", "has no acts for a form"),
        ("french", "learner = 'sarsa'\nexploration = 'bonus-greedy'", "keeps no variance"),
        ("french", "learner = 'swarm'\nexploration = 'epsilon-greedy'", "whole policies"),
        ("french", "learner = 'gp-sarsa'\nbehaviour = 'rules'", "only from its own choices"),
        ("french", "learner = 'lspi'\nnetwork = true", "only ktd-q and ktd-sarsa"),
        ("french", "network = true\nobservation = 'fixed-point'", "not linear in its weights"),
        ("french", "observation = 'unscented'\nlambda = 0.5", "has no λ"),
        ("french", "epsilon = 0.2", "needs exploration = \"epsilon-greedy\""),
        ("french", "learner = 'sarsa'\nbeta = 3", "needs exploration = \"bonus-greedy\""),
        ("french", "learner = 'sarsa'\ndiscount = 2", "discount: expected a number from 0 to 1"),
        ("french", "learner = 'swarm'\nparticles = 0", "particles: expected a whole number from 1"),
        ("french", "prior_variance = -1", "prior_variance: expected a number"),
        ("french", "units = 20", "unknown field `units`"),
    ];
    for (domain, learning, reason) in refusals {
        let message = agent(domain, learning).err().map_or_default(|error| error.message);
        assert!(message.contains(reason), "{learning}: {message}");
    }
}

#[test]
fn a_course_whose_answer_cannot_be_given_is_refused_at_its_line() {
    let domain = "name = 'quiz'\nkind = 'tutor'\n[slots.answer]\ntype = 'number'";
    let course =
        "lessons = ['Count.']\nquestions = [{ ask = '1+1?', answer = '2' }]\nexam = [{ ask = '?', answer = 'x' }]";
    let folder = Folder::in_memory("quiz", [("domain.toml", domain.into()), ("course.toml", course.into())]);
    let error = Agent::load(folder).err().unwrap().to_string();
    assert!(error.starts_with("quiz/course.toml:3: \"x\" is not a value of [slots.answer]"), "{error}");
}
