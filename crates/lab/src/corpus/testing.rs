//! Corpora for the tests, without labels, as a database would hold them.

use crate::act::Act;
use crate::corpus::{Call, Exchange};
use crate::dialogue::{Chooser, Input, Manager, Outcome};
use crate::policy::Gaussian;
use crate::simulate::{Channel, Population, Simulation};

fn of_exchanges(turns: impl IntoIterator<Item = (Act, Input)>) -> Call {
    let exchange = |(said, input)| Exchange { said, prompt: None, input, label: None };
    let blank: Call =
        serde_json::from_str(r#"{"id": "test", "started": "2027-01-04T12:00:00Z", "turns": []}"#).unwrap();
    Call { turns: turns.into_iter().map(exchange).collect(), ..blank }
}

/// A call of system acts and the caller's answers, both in the usual notation.
pub fn call(turns: &[(&str, &str)]) -> Call {
    let input = |act| serde_json::from_value(serde_json::json!({"hypotheses": [{"act": act, "score": 1}]})).unwrap();
    of_exchanges(turns.iter().map(|&(said, answer)| (said.parse().unwrap(), input(answer))))
}

/// Calls between the built-in callers and plain rules, over a good line.
pub fn simulated_calls(manager: &Manager, callers: Population, calls: usize) -> Vec<Call> {
    let simulation = Simulation { manager, callers: &callers, channel: Channel::with_error_rate(0.05) };
    let blank = Gaussian::diffuse(manager.task.layout().width(), 1.0);
    let call = |number| {
        let (chooser, mut turns) = (Chooser { policy: &blank, rules: Some(0.05) }, Vec::new());
        let call = simulation.watch(chooser, true, &mut Simulation::dice(1, number), |dialogue, _, _, input| {
            turns.push((dialogue.reply.act.clone(), input.clone()));
        });
        Call { outcome: Some(Outcome::of(call.unwrap().satisfaction > 0.5)), ..of_exchanges(turns) }
    };
    (0..calls).map(call).collect()
}

pub fn bundled(name: &str) -> crate::assemble::Agent {
    crate::assemble::Agent::load(crate::domain::Folder::locate(name).unwrap()).unwrap()
}
