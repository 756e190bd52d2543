//! Table 1 and Figure 1 of the paper on unsupervised dialogue states.

use rand::SeedableRng;

use super::split::Split;
use crate::corpus::Source;
use crate::corpus::discover::{Hearing, Settings, States, Trace, estimate, solve};
use crate::plot::{Chart, Curve};
use crate::reproduce::{Finding, Run};
use crate::simulate::Dice;
use crate::task::discovered::{Lexicon, Method};

/// The paper's SLU and ASR+SLU, then the corpus's own understander.
const HEARINGS: [(&str, Hearing); 3] = [
    ("understood transcriptions", Hearing::Transcription),
    ("live recognition", Hearing::Live(Source::Asr)),
    ("the corpus's live acts", Hearing::Live(Source::Slu)),
];

struct Trial {
    figures: Vec<(String, f64)>,
    curves: Vec<Curve>,
}

pub fn run(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let Split { manager, train, test } = Split::of(run)?;
    let records = || train.iter().chain(&test);
    let is_transcribed = records()
        .flat_map(|one| &one.call.turns)
        .flat_map(|turn| &turn.label)
        .any(|label| label.transcription.is_some());
    let mut conditions = Vec::new();
    for (name, hearing) in HEARINGS.into_iter().skip(usize::from(!is_transcribed)) {
        let traces = records().map(|one| Trace::of(&manager, &one.call, hearing).map_err(|error| one.error(error)));
        conditions.push((name, traces.collect::<Result<Vec<_>, _>>()?));
    }
    let (domain, settings, cut) = (&*manager.domain, Settings::default(), train.len());

    let trials = run.each_seed(|seed| {
        let (mut dice, labelled) = (Dice::seed_from_u64(seed), &conditions[0].1);
        // As in the paper, both parts are clustered together, so that the test turns have a reference too.
        let states = States::find(labelled, &Lexicon::of(domain).weights(), settings.states, &mut dice);
        let (mut figures, mut curves) = (Vec::new(), Vec::new());
        for method in Method::ALL {
            let classifier = states.classifier(method, &labelled[..cut]);
            let errors = |traces| states.errors(&classifier, traces);
            let mut note = |name: &str, error: f64| figures.push((format!("{method} error, %: {name}"), 100.0 * error));
            note("training turns", errors(&labelled[..cut])[0]);
            note("labelled acts", errors(&labelled[cut..])[0]);
            conditions.iter().for_each(|(name, traces)| note(name, errors(&traces[cut..])[1]));
        }
        let classifier = states.classifier(settings.classifier, &labelled[..cut]);
        for (name, traces) in &conditions[..2] {
            let pomdp = estimate(traces, &states, &classifier, domain.reward);
            let solution = solve(&pomdp, run.size(50, settings.beliefs), &mut dice);
            let points = solution.progress(&pomdp, run.size(200, 2000));
            figures.push((format!("beliefs: {name}"), solution.beliefs as f64));
            for last in points.last().iter() {
                figures.extend([(format!("seconds to solve: {name}"), last.x), (format!("reward: {name}"), last.y)]);
            }
            curves.push(Curve { name: (*name).into(), points });
        }
        Ok(Trial { figures, curves })
    })?;

    let Trial { figures, curves } = &trials[0];
    run.chart("discover", Chart { title: "Solving the POMDP", x_label: "seconds", y_label: "mean reward", curves })?;
    let finding = |(index, (label, _)): (usize, &(String, f64))| {
        Finding::new(label, trials.iter().map(|trial| trial.figures[index].1))
    };
    Ok(figures.iter().enumerate().map(finding).collect())
}
