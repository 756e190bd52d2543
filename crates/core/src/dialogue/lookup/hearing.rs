//! Hearing a turn as a pick among the looked-up choices that were just read out.

use crate::act::{Act, ActType};
use crate::dialogue::{Dialogue, Manager};
use crate::task::Offering;
use crate::understand::{Context, Meaning, Pick, ranked};

fn offering_in<'a>(dialogue: &'a Dialogue, said: &Act) -> Option<&'a Offering> {
    let findings = &dialogue.state.findings;
    let mut slots = said.items.iter().rev().filter_map(|item| item.slot.as_deref());
    slots.find_map(|slot| findings.offering(slot)).filter(|offering| !offering.shown.is_empty())
}

fn meaning(offering: &Offering, pick: &Pick, weight: f32) -> Meaning {
    let act = match pick {
        Pick::One(at) => Act::inform(offering.slot.clone(), offering.choices[*at].value.clone()),
        Pick::Among(_) => Act::bare(ActType::Reqalts),
    };
    Meaning { acts: vec![act], weight }
}

impl Manager {
    /// What the sentences mean if any of them picks a choice, and the choices that the likeliest narrows them to.
    pub(in crate::dialogue) fn hear_choice<'a>(
        &self,
        dialogue: &Dialogue,
        sentences: impl Iterator<Item = (&'a str, f32)>,
        context: &Context<'_>,
    ) -> Option<(Vec<Meaning>, Option<Vec<usize>>)> {
        let offering = offering_in(dialogue, context.said)?;
        let understander = &self.understander;
        let mut picks = Vec::new();
        let mut others = Vec::new();
        for (sentence, weight) in understander.affordable(sentences) {
            match understander.pick(&self.domain, sentence, context, offering) {
                Some(pick) => picks.push((pick, weight)),
                None => others.push((sentence, weight)),
            }
        }
        let (likeliest, weight) = picks.iter().min_by(|a, b| b.1.total_cmp(&a.1))?;
        let narrowed = match likeliest {
            Pick::Among(choices) if others.iter().all(|(_, other)| other < weight) => Some(choices.clone()),
            _ => None,
        };
        let picked = picks.iter().map(|(pick, weight)| meaning(offering, pick, *weight));
        Some((ranked(picked.chain(understander.understand_list(&self.domain, others, context))), narrowed))
    }

    /// One key picks the choice that was read out in that place.
    pub(in crate::dialogue) fn hear_choice_key(dialogue: &Dialogue, keys: &str, said: &Act) -> Option<Vec<Meaning>> {
        let offering = offering_in(dialogue, said).filter(|_| said.kind != ActType::Confirm)?;
        // "3" for a choice of times may well mean three o'clock.
        let is_picked = offering.choices.iter().all(|it| !it.columns.is_empty() || it.position().is_none());
        let place = keys.trim_end_matches('#').parse::<usize>().ok().filter(|_| is_picked)?;
        Some(vec![meaning(offering, &Pick::One(*offering.shown.get(place.checked_sub(1)?)?), 1.0)])
    }
}
