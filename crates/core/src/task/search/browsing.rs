//! A caller who sorts the matches, or goes back to an earlier offer.

use serde::{Deserialize, Serialize};

use super::plan::{Plan, WORTH_ANSWERING};
use super::survey::Survey;
use crate::act::{ActType, Op, Text};
use crate::belief::{Cue, Heard, Mention, Reading, Stance};
use crate::domain::{Browse, Domain, Earlier, End, Measure, Row};
use crate::task::State;

/// Past this many offers, those in the middle are forgotten. Callers point at the first few and the last few.
const MOST_SHOWN: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Browsing {
    /// The names of the offers so far, in the order in which they were first made.
    shown: Vec<Text>,
    /// The slot that offers are sorted by, and whether the highest comes first.
    order: Option<(Text, bool)>,
    /// The caller has pointed at an earlier offer, so they want it even if it lacks something.
    pub has_gone_back: bool,
}

impl Browsing {
    pub fn order(&self, domain: &Domain) -> Option<End> {
        let (slot, is_highest) = self.order.as_ref()?;
        let slot = domain.slot_index(slot).filter(|&slot| domain.slots[slot].measure.is_some())?;
        Some(End { slot, is_highest: *is_highest })
    }

    pub fn has_shown(&self, name: &str) -> bool {
        self.shown.iter().any(|shown| shown == name)
    }

    pub(super) fn note_shown(&mut self, name: &str) {
        if !self.has_shown(name) {
            if self.shown.len() == MOST_SHOWN {
                self.shown.remove(MOST_SHOWN / 2);
            }
            self.shown.push(name.into());
        }
    }
}

/// Turns what depends on earlier offers into plain mentions, before the tracker hears them.
pub fn settle(domain: &Domain, state: &mut State, heard: &mut Heard) {
    let Some(key) = domain.key_slot() else { return };
    // The nearest row was named in words only, so it is not yet the offer that stands.
    if state.said.kind == ActType::Canthelp && heard.readings.iter().any(goes_on) {
        let nearest = super::remarks::nearest(domain, state).map(|row| domain.catalog.name(row));
        for reading in heard.readings.iter_mut().filter(|reading| goes_on(reading)) {
            reading.mentions.extend(nearest.map(|name| wish(key, name.clone())));
        }
    }
    if heard.browse().is_none() {
        return;
    }
    for reading in &mut heard.readings {
        match reading.browse {
            Some(Browse::Recall(earlier)) => recall(domain, state, reading, earlier),
            Some(Browse::Step(end)) => step(domain, state, reading, end),
            _ => {}
        }
    }
    let wants_another = heard.scored.of(Cue::Reqalts) > 0.5;
    let memory = state.memory.search_mut();
    match heard.browse() {
        Some(Browse::Sort(end)) => {
            memory.browsing.order = Some((domain.slots[end.slot].name.clone(), end.is_highest));
            state.belief.slots[key].set(None);
            // The cheapest may be one that they passed over.
            if !wants_another {
                memory.declined.clear();
            }
        }
        // "Earlier" than the first train after nine takes back "after nine".
        Some(Browse::Step(end)) if domain.slots[end.slot].measure != Some(Measure::Number) => {
            state.belief.slots[end.slot].set(None);
        }
        Some(Browse::Recall(_)) => {
            memory.browsing.has_gone_back = true;
            state.belief.slots[key].set(None);
        }
        _ => {}
    }
}

fn wish(slot: usize, value: Text) -> Mention {
    Mention { slot, value, stance: Stance::Given }
}

/// Whether a plain hypothesis takes up what was just named.
fn goes_on(reading: &Reading) -> bool {
    let takes_up =
        reading.has(Cue::Affirm) || reading.has(Cue::Book) || reading.is_from_words && reading.has(Cue::Request);
    takes_up && reading.score > 0.5 && reading.mentions.is_empty() && reading.browse.is_none()
}

fn step(domain: &Domain, state: &State, reading: &mut Reading, end: End) {
    let slot = &domain.slots[end.slot];
    let standing = state.memory.search().offer.as_ref().and_then(|offer| offer.row(domain));
    let op = if end.is_highest { Op::Above } else { Op::Below };
    match standing.and_then(|row| domain.wanted(slot, Some(op), domain.catalog.value(row, slot.attribute)?)) {
        _ if reading.wanted().any(|mention| mention.slot == end.slot) => reading.browse = None,
        Some(bound) => reading.mentions.push(wish(end.slot, bound)),
        None => reading.browse = Some(Browse::Sort(end)),
    }
}

fn recall(domain: &Domain, state: &State, reading: &mut Reading, earlier: Earlier) {
    let key = domain.constraints().len();
    let memory = state.memory.search();
    let timetable = || domain.constraints().iter().position(|slot| slot.measure == Some(Measure::Time));
    match (pointed_at(domain, state, reading, earlier), earlier) {
        (Some(name), _) => {
            reading.mentions.retain(|mention| earlier != Earlier::Described || mention.slot > key);
            reading.mentions.push(wish(key, name.clone()));
            reading.names_offer = memory.offered() == Some(name);
        }
        (None, Earlier::Described) => reading.browse = None,
        (None, Earlier::Nearest(end)) => reading.browse = Some(Browse::Sort(end)),
        // "The first train".
        (None, Earlier::Place(1) | Earlier::Last) if let Some(slot) = timetable() => {
            reading.browse = Some(Browse::Sort(End { slot, is_highest: earlier == Earlier::Last }));
        }
        // Nothing that they say of it may be taken for another.
        (None, _) => *reading = Reading::of_browsing(Browse::Recall(earlier), reading.score),
    }
}

fn pointed_at<'a>(domain: &Domain, state: &'a State, reading: &Reading, earlier: Earlier) -> Option<&'a Text> {
    let memory = state.memory.search();
    let shown = &memory.browsing.shown;
    let standing = shown.iter().position(|name| memory.offered() == Some(name));
    let rows = |name: &Text| domain.catalog.rows_named(name).iter().copied();
    let name = match earlier {
        Earlier::Place(place) => shown.get(place - 1).filter(|_| shown.len() < MOST_SHOWN || place <= MOST_SHOWN / 2),
        Earlier::Last => shown.last(),
        Earlier::Previous if state.said.kind == ActType::Canthelp => shown.get(standing?),
        Earlier::Previous => shown.get(standing?.checked_sub(1)?),
        Earlier::Other => shown.get(1 - standing.filter(|_| shown.len() == 2)?),
        Earlier::Nearest(End { slot, is_highest }) => {
            let slot = &domain.slots[slot];
            let size = |name| slot.measure?.read(domain.catalog.value(rows(name).next()?, slot.attribute)?);
            let sized = shown.iter().filter_map(|name| Some((name, size(name)? * if is_highest { -1.0 } else { 1.0 })));
            sized.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name).filter(|_| shown.len() > 1)
        }
        Earlier::Described => {
            let told = || reading.mentions.iter().filter(|mention| mention.slot < domain.constraints().len());
            let has = |row: Row, mention: &Mention| {
                let slot = &domain.slots[mention.slot];
                // "The £1,050 one" costs that, though a bare price is a limit elsewhere.
                let limit = slot.bounds(&mention.value).and_then(|it| it.bounds().find(|it| Some(it.op) == slot.bound));
                let value = limit.zip(slot.measure).map(|(limit, measure)| measure.write(limit.size));
                domain.row_meets(row, slot, value.as_ref().unwrap_or(&mention.value))
                    != (mention.stance == Stance::Denied)
            };
            let fits = |name: &&Text| rows(name).any(|row| told().all(|mention| has(row, mention)));
            told().next().and(shown.iter().rfind(fits))
        }
    };
    name.filter(|name| rows(name).next().is_some())
}

/// The answer to a turn of browsing. A policy might ask for more wishes, and leave the caller's question hanging.
pub(super) fn plan(survey: &Survey<'_>, heard: &Heard) -> Option<Plan> {
    let is_named = heard.top().wanted().any(|mention| mention.slot == survey.slots.len());
    let has_question = survey.pending() > WORTH_ANSWERING;
    match heard.browse() {
        Some(Browse::List(slot)) => super::remarks::listed_slot(survey.domain, survey.state, slot).map(Plan::Request),
        Some(Browse::Sort(_) | Browse::Step(_)) if survey.matches == 0 => Some(Plan::Canthelp),
        Some(Browse::Sort(_) | Browse::Step(_)) => Some(Plan::Offer(survey.best)),
        Some(Browse::Count) if survey.matches > 0 && survey.standing == Some(survey.best) => Some(Plan::Reqmore),
        Some(Browse::Recall(_)) if is_named => survey.named.map(if has_question { Plan::Inform } else { Plan::Offer }),
        _ => None,
    }
}
