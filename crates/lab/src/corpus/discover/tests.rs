//! Discovery from a corpus to a served domain.

use super::*;
use crate::assemble::Agent;
use crate::corpus::testing::bundled;
use crate::corpus::testing::{call, simulated_calls};
use crate::corpus::{Call, Source};
use crate::dialogue::{Chooser, Input, Manager};
use crate::domain::{Folder, Kind};
use crate::simulate::{Channel, Population, Simulation};

fn discover<'a>(manager: &'a Manager, calls: &[Call]) -> Result<Discovery<'a>, DiscoverError> {
    let traces = calls.iter().map(|call| Trace::of(manager, call, Hearing::Live(Source::Both)).unwrap());
    Discovery::new(&manager.domain, traces.collect(), Settings { beliefs: 40, ..Settings::default() })
}

fn folder(files: &[(String, String)]) -> Folder {
    Folder::in_memory("discovered", files.iter().map(|(name, text)| (name.as_str(), text.clone())))
}

#[test]
fn a_search_or_a_form_discovered_without_labels_serves_its_callers() {
    for name in ["town", "appointments"] {
        let source = bundled(name).manager;
        let discovery = discover(&source, &simulated_calls(&source, Population::Mixed, 400)).unwrap();
        let pomdp = &discovery.model.pomdp;
        let mut rows = pomdp.transition.rows().into_iter().chain(pomdp.emission.rows());
        assert!(rows.all(|row| (row.sum() - 1.0).abs() < 1e-9));

        let agent = Agent::load(folder(&discovery.files().unwrap())).unwrap();
        let slots = |manager: &Manager| Vec::from_iter(manager.domain.slots.iter().map(|slot| slot.name.clone()));
        assert_eq!((agent.domain().kind, slots(&agent.manager)), (Kind::Discovered, slots(&source)));
        // The built-in callers go by a domain's kind, so they call the old domain with the new task in it.
        let mut manager = source.clone();
        manager.task = agent.manager.task.clone();
        let simulation =
            Simulation { manager: &manager, callers: &Population::Mixed, channel: Channel::with_error_rate(0.05) };
        let figures = simulation.test(Chooser::policy(&*agent.start()), 200, 2).unwrap();
        assert!(figures.success > 0.8, "{name}: {figures:?}");
    }
}

#[test]
fn a_callers_words_are_text_in_the_report_and_never_markup() {
    let mut call = call(&[("hello()", "null()")]);
    call.turns[0].input = Input::of(vec![crate::act::Hypothesis::of_text("<script>alert(1)</script>", None)]);
    let manager = bundled("town").manager;
    let report = report::html(&discover(&manager, &vec![call; FEWEST_CALLS]).unwrap()).unwrap();
    assert!(report.contains("&lt;script&gt;alert(1)") && !report.contains("<script"));
}

#[test]
fn calls_without_turns_do_not_count_toward_a_corpus() {
    let error = discover(&bundled("town").manager, &vec![call(&[]); 50]).err().unwrap();
    assert_eq!(error.to_string(), "discovering states needs at least 20 calls with a turn in them, and there are 0");
}

#[test]
fn a_model_whose_tables_disagree_is_refused_at_loading() {
    let manager = bundled("town").manager;
    let mut discovery = discover(&manager, &simulated_calls(&manager, Population::Mixed, FEWEST_CALLS)).unwrap();
    let mut files = discovery.files().unwrap();
    discovery.model.pomdp.actions.pop();
    files[0].1 = serde_json::to_string(&discovery.model).unwrap();
    let error = Agent::load(folder(&files)).err().unwrap().to_string();
    assert!(error.contains("model.json") && error.contains("disagree in size"), "{error}");
}
