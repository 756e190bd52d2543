//! One state in words and figures: what callers do in it, what comes next, and how their calls end.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::corpus::discover::Discovery;
use crate::domain::Domain;
use crate::task::discovered::{Belief, Concept};

/// A concept describes a state when at least this share of its turns have it.
const TYPICAL: f64 = 0.5;
const QUOTES: usize = 3;

#[derive(Default, Serialize)]
pub struct Portrait {
    /// From 1.
    pub number: usize,
    title: String,
    context: String,
    pub turns: usize,
    /// The calls that came through it, by their outcome.
    pub failed: usize,
    pub succeeded: usize,
    /// The calls that ended in it, and the failed ones among them.
    ended_here: usize,
    pub failed_here: usize,
    /// These three are counts, commonest first: of the callers' words, the system's answers, and the next states' numbers.
    quotes: Vec<(String, usize)>,
    answers: Vec<(String, usize)>,
    pub next: Vec<(usize, usize)>,
    /// What the solved policy does when it is sure of being here.
    advice: String,
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

/// What callers typically do in a state, and in what circumstances.
fn describe<'a>(domain: &Domain, typical: impl Iterator<Item = &'a Concept>) -> (String, String) {
    let label = |name: &str| domain.attribute_index(name).map_or("", |index| domain.attributes[index].label.as_str());
    let [mut does, mut gives, mut asks, mut context, mut knows] = [const { Vec::<String>::new() }; 5];
    for concept in typical {
        match concept {
            Concept::Does(what) => does.push(what.to_string()),
            Concept::Gives(slot) => gives.push(label(slot).into()),
            Concept::Asks(attribute) => asks.push(label(attribute).into()),
            Concept::After(kind) => context.push(format!("after {kind}")),
            Concept::Knows(slot) => knows.push(label(slot).into()),
            Concept::Offered if context.iter().any(|after| after == "after offer" || after == "after inform") => {}
            Concept::Offered => context.push("an offer made".into()),
        }
    }
    for (general, verb, labels) in [(Concept::WISH, "gives", gives), (Concept::QUESTION, "asks for", asks)] {
        if !labels.is_empty() {
            does.retain(|what| what != general);
            does.push(format!("{verb} {}", labels.join(", ")));
        }
    }
    context.extend((!knows.is_empty()).then(|| format!("{} known", knows.join(", "))));
    (if does.is_empty() { "various answers".into() } else { does.join(" and ") }, context.join(" · "))
}

impl Portrait {
    pub fn all(discovery: &Discovery<'_>) -> Vec<Self> {
        let Discovery { domain, traces, states, model, .. } = discovery;
        let paths = Vec::from_iter(traces.iter().map(|trace| states.path(trace)));
        let mut visits = vec![Vec::new(); states.0.len()];
        for (call, path) in paths.iter().enumerate() {
            path.iter().enumerate().for_each(|(turn, &state)| visits[state].push((call, turn)));
        }
        let portrait = |(state, visits): (usize, &Vec<(usize, usize)>)| {
            let concepts = model.lexicon.0.iter().zip(&states.0[state].shares);
            let (title, context) = describe(domain, concepts.filter(|pair| *pair.1 >= TYPICAL).map(|pair| pair.0));
            let calls = BTreeSet::from_iter(visits.iter().map(|&(call, _)| call));
            let with = |outcome| calls.iter().filter(move |&&call| traces[call].success == Some(outcome));
            let ends_here = |call: &&usize| paths[**call].last() == Some(&state);
            let turns = |later| visits.iter().filter_map(move |&(call, turn)| traces[call].turns.get(turn + later));
            let certainty = Belief::from_shape_fn(model.pomdp.states.len(), |other| f64::from(other == state));
            Self {
                number: state + 1,
                title,
                context,
                turns: visits.len(),
                failed: with(false).count(),
                succeeded: with(true).count(),
                ended_here: calls.iter().filter(ends_here).count(),
                failed_here: with(false).filter(ends_here).count(),
                quotes: commonest(turns(0).filter_map(|turn| turn.words.clone())).into_iter().take(QUOTES).collect(),
                answers: commonest(turns(1).map(|turn| turn.action.to_string())),
                next: commonest(visits.iter().filter_map(|&(call, turn)| Some(paths[call].get(turn + 1)? + 1))),
                advice: model.pomdp.actions[model.best_action(&certainty)].to_string(),
            }
        };
        visits.iter().enumerate().map(portrait).collect()
    }
}
