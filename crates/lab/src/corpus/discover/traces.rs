//! Calls reduced to what discovery needs: each turn's action, vectors and words.

use std::collections::BTreeMap;

use crate::act::{Act, Hypothesis, Text};
use crate::belief::LabelledTurn;
use crate::corpus::{Call, Exchange, Source};
use crate::dialogue::{Input, InputError, Manager, Outcome};
use crate::domain::Domain;
use crate::task::discovered::{Known, Lexicon, Vector, action_of};

/// In characters.
const LONGEST_QUOTE: usize = 120;

pub struct Turn {
    /// What the system did before it.
    pub action: Text,
    /// By the label if there is one, and else by the recogniser's best guess.
    pub reference: Vector,
    /// The N-best list, likeliest first.
    pub heard: Vec<(Vector, f64)>,
    pub words: Option<String>,
}

pub struct Trace {
    pub turns: Vec<Turn>,
    pub success: Option<bool>,
}

/// What the callers are heard through.
#[derive(Clone, Copy, Debug)]
pub enum Hearing {
    /// Their words as a person wrote them down.
    Transcription,
    Live(Source),
}

impl Hearing {
    fn input(self, exchange: &Exchange) -> Input {
        match self {
            Self::Live(source) => exchange.replay(source),
            Self::Transcription => {
                let words = exchange.label.iter().flat_map(|label| label.transcription.as_deref());
                let input = Input::of(words.map(|words| Hypothesis::of_text(words, Some(1.0))).collect());
                Input { said: Some(exchange.said.clone()), ..input }
            }
        }
    }
}

impl Trace {
    pub fn of(manager: &Manager, call: &Call, hearing: Hearing) -> Result<Self, InputError> {
        let domain = &*manager.domain;
        let lexicon = Lexicon::of(domain);
        let (mut meant, mut believed) = (Known::nothing(domain), Known::nothing(domain));
        let trace = |(exchange, turn): (&Exchange, LabelledTurn)| {
            let situation = turn.situation();
            let traced = Turn {
                action: action_of(domain, &turn.said),
                reference: lexicon.encode(domain, situation, &meant, turn.reference()),
                heard: lexicon.encode_all(domain, situation, &believed, &turn.heard),
                words: words(exchange).filter(|_| !is_sensitive(domain, &turn)),
            };
            meant = meant.after(domain, &turn.said, turn.reference());
            believed = believed.after(domain, &turn.said, turn.heard.likeliest());
            traced
        };
        let turns = call.rehear(manager, |exchange| hearing.input(exchange))?.into_iter().map(trace).collect();
        let bonus = call.outcome.and_then(|outcome: Outcome| outcome.bonus(&domain.reward));
        Ok(Self { turns, success: bonus.map(|bonus| bonus > domain.reward.success / 2.0) })
    }
}

pub fn turns(traces: &[Trace]) -> impl Iterator<Item = &Turn> {
    traces.iter().flat_map(|trace| &trace.turns)
}

/// Each distinct reference vector, with its number of turns.
pub fn distinct(traces: &[Trace]) -> BTreeMap<&Vector, usize> {
    let mut counts = BTreeMap::new();
    turns(traces).for_each(|turn| *counts.entry(&turn.reference).or_default() += 1);
    counts
}

fn is_sensitive(domain: &Domain, turn: &LabelledTurn) -> bool {
    let readings = turn.heard.readings.iter().chain(&turn.heard.words).chain(&turn.meant);
    let given = readings.flat_map(|reading| &reading.mentions).map(|mention| mention.slot);
    let prompted = turn.said.items.iter().filter_map(|item| domain.slot_index(item.slot.as_deref()?));
    given.chain(prompted).any(|slot| domain.attributes[domain.slots[slot].attribute].sensitive)
}

/// The best record of what the caller said: a transcription, the recogniser's words, or else its acts.
fn words(exchange: &Exchange) -> Option<String> {
    fn top(list: &Option<Vec<Hypothesis>>) -> Option<&Hypothesis> {
        let score = |hypothesis: &Hypothesis| hypothesis.score.map_or(f64::MIN, |score| score.0);
        list.iter().flatten().min_by(|a, b| score(b).total_cmp(&score(a)))
    }
    let Input { hypotheses, transcripts, .. } = &exchange.input;
    let transcription = exchange.label.as_ref().and_then(|label| label.transcription.clone());
    let recognised =
        || [hypotheses, transcripts].into_iter().find_map(|list| Some(top(list)?.text.as_ref()?.to_string()));
    let acts = || Some(Vec::from_iter(top(hypotheses)?.acts.as_ref()?.iter().map(Act::to_string)).join(" "));
    let words = transcription.or_else(recognised).or_else(acts)?;
    Some(words.trim().chars().take(LONGEST_QUOTE).collect::<String>()).filter(|words| !words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::Agent;
    use crate::corpus::testing::call;
    use crate::domain::Folder;
    use crate::task::discovered::Concept;

    #[test]
    fn a_concept_is_carried_from_turn_to_turn_until_it_is_negated() {
        let manager = crate::corpus::testing::bundled("town").manager;
        let call = call(&[
            ("hello()", "inform(food=Thai,area=centre)"),
            ("confirm(food=Thai)", "negate()"),
            ("request(food)", "deny(area=centre,food=Korean)"),
        ]);
        let lexicon = Lexicon::of(&manager.domain);
        let known = |turn: &Turn| {
            Vec::from_iter(turn.reference.iter().filter_map(|&concept| match &lexicon.0[concept] {
                Concept::Knows(slot) => Some(slot.as_str()),
                _ => None,
            }))
        };
        let trace = Trace::of(&manager, &call, Hearing::Live(Source::Both)).unwrap();
        assert_eq!(Vec::from_iter(trace.turns.iter().map(known)), [vec!["area", "food"], vec!["area"], vec!["food"]]);
    }

    #[test]
    fn a_turn_about_a_sensitive_slot_is_never_quoted() {
        let settings = "name = \"bank\"\nkind = \"form\"\n[slots.town]\n[slots.pin]\nsensitive = true";
        let manager = Agent::load(Folder::in_memory("bank", [("domain.toml", settings.into())])).unwrap().manager;
        let turns =
            [("hello()", "inform(pin=1)"), ("request(pin)", "null(x=1)"), ("request(town)", "inform(town=Ely)")];
        let trace = Trace::of(&manager, &call(&turns), Hearing::Live(Source::Both)).unwrap();
        let words = Vec::from_iter(trace.turns.iter().map(|turn| turn.words.as_deref()));
        assert_eq!(words, [None, None, Some("inform(town=Ely)")]);
    }
}
