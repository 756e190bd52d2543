//! What a search says around its act: how many rows match, which values there are, and what is nearest.

use super::odds::{self, Odds};
use super::plan::Plan;
use super::shortfall;
use super::survey::Survey;
use crate::act::{Act, ActType, Item};
use crate::belief::{Cue, Heard};
use crate::domain::{Browse, Domain, End, Manner, Measure, Row, Rows};
use crate::task::{State, Utterance};

/// A caller cannot keep more values than these in mind.
const MOST_LISTED: usize = 6;
/// The commonest are picked among this many, so that a column with a million values takes no longer.
const MOST_COUNTED: usize = 64;
/// An order is qualified if more than one match in this many has no value to sort by.
const FEW_UNSORTED: u64 = 10;

/// The slot whose values a caller asks for: the one named, the one in question, or else the first that has kinds.
pub(super) fn listed_slot(domain: &Domain, state: &State, named: Option<usize>) -> Option<usize> {
    let slots = domain.constraints();
    let asked = || slots.iter().position(|slot| state.said.asked_slot() == Some(&slot.name));
    named.or_else(asked).or_else(|| slots.iter().position(|slot| slot.measure.is_none()))
}

/// `manner`, and then the answer to a caller who browses.
pub fn before(domain: &Domain, state: &State, heard: &Heard, manner: Manner) -> Manner {
    let Some(answer) = answer(domain, state, heard) else { return manner };
    Manner::told(format!("{} {answer}", domain.preface(&manner, &state.said)).trim_start().into())
}

fn answer(domain: &Domain, state: &State, heard: &Heard) -> Option<String> {
    let key = domain.key_slot()?;
    let named = heard.top().wanted().find(|mention| mention.slot == key);
    Some(match (heard.browse()?, named) {
        (Browse::Count, _) => count(&Survey::new(domain, state))?,
        (Browse::List(slot), _) => values(&Survey::new(domain, state), listed_slot(domain, state, slot)?),
        (Browse::Recall(_), None) => domain.say_prompt("no_such_offer"),
        (Browse::Recall(_), Some(named)) if heard.scored.of(Cue::Book) > 0.5 && state.memory.is_booking() => {
            domain.say_about("turning_to", [Item::unslotted(named.value.clone())])
        }
        _ => return None,
    })
}

/// The wishes are said with it, so that it is true even if one was misheard.
fn count(survey: &Survey<'_>) -> Option<String> {
    let count = survey.meeting(|_| true).count();
    let domain = survey.domain;
    let mut wishes = Vec::from_iter(survey.slots.iter().flat_map(|odds| odds.wishes()));
    domain.write_comparisons(&mut wishes);
    (count > 0).then(|| domain.say_count(count, wishes))
}

/// The values of a slot among the rows that meet the other wishes.
fn values(survey: &Survey<'_>, index: usize) -> String {
    let (domain, catalog) = (survey.domain, &survey.domain.catalog);
    let slot = &domain.slots[index];
    let meeting = survey.meeting(|other| other != index);
    let rows: &Rows = if meeting.is_empty() { catalog.all() } else { &meeting };
    let vocabulary = catalog.vocabulary(slot.attribute);
    if let [Some(lowest), Some(highest)] = [false, true].map(|end| domain.extreme(slot.attribute, rows, end)) {
        let [lowest, highest] = [lowest, highest].map(|id| vocabulary.spelling(id));
        return domain.say_span(&slot.name, lowest, highest);
    }
    let counted =
        (0..).zip(vocabulary.spellings()).map(|(id, value)| (catalog.count_with(slot.attribute, id, rows), value));
    let mut counted = Vec::from_iter(counted.filter(|(count, _)| *count > 0).take(MOST_COUNTED));
    counted.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let commonest = Vec::from_iter(counted.iter().take(MOST_LISTED).map(|(_, value)| (*value).clone()));
    domain.say_values(&slot.name, &commonest, counted.len() > MOST_LISTED)
}

/// The row that comes closest when none meets every wish. A domain with its own `canthelp` names none.
pub(super) fn nearest(domain: &Domain, state: &State) -> Option<Row> {
    let is_said = domain.can_be_browsed() && !domain.rewords("canthelp") && !domain.rewords("unmet");
    let survey = is_said.then(|| Survey::new(domain, state))?;
    let is_blocked = survey.matches == 0 && survey.declined_matches.is_empty() && !survey.is_torn;
    let is_news = survey.standing.is_none_or(|standing| standing.row != survey.best.row);
    (is_blocked && is_news && !survey.is_refused(survey.best.row)).then_some(survey.best.row)
}

/// `text`, the words of `reply`, with all that a search has to add.
pub fn after(domain: &Domain, state: &State, reply: &Utterance, text: String) -> String {
    let Utterance { act, manner } = reply;
    match act.kind {
        ActType::Canthelp if let Some(row) = nearest(domain, state) => {
            let sentences = [
                domain.preface(manner, act),
                domain.say_about("unmet", act.items.clone()),
                in_the_way(domain, state, row),
            ];
            sentences.join(" ").trim_start().into()
        }
        ActType::Offer => {
            let lacking = shortfall(domain, state, act);
            let remark =
                if lacking.is_empty() { on_order(domain, state, act) } else { Some(domain.say_shortfall(lacking)) };
            remark.map_or_else(|| text.clone(), |remark| format!("{text} {remark}"))
        }
        _ => text,
    }
}

/// Names the nearest row, with what it has in place of each wish that it does not meet.
fn in_the_way(domain: &Domain, state: &State, row: Row) -> String {
    let survey = Survey::new(domain, state);
    let mut offer = Plan::Offer(survey.prospect(row)).act(&survey);
    let lacking = shortfall(domain, state, &offer);
    offer.items.truncate(1);
    for slot in domain.constraints().iter().filter(|slot| lacking.iter().any(|it| it.slot.as_ref() == Some(&slot.name)))
    {
        offer.items.push(super::plan::cell(domain, row, slot.attribute));
    }
    domain.say_nearest(offer.items)
}

/// That an offer is the cheapest, if it was asked for and is so.
fn on_order(domain: &Domain, state: &State, offer: &Act) -> Option<String> {
    let End { slot, is_highest } = state.memory.search().browsing.order(domain)?;
    // It is said of a new search, and not of each equal that follows.
    if state.cues.of(Cue::Inform) <= 0.5 {
        return None;
    }
    let (slot, catalog) = (&domain.slots[slot], &domain.catalog);
    let rows = odds::meeting(catalog, &Odds::of_each_slot(domain, state), |_| true);
    let count = rows.count();
    let extreme = catalog.vocabulary(slot.attribute).spelling(domain.extreme(slot.attribute, &rows, is_highest)?);
    offer.value_of(&slot.name).filter(|told| told == extreme && count > 1)?;
    let prompts = match slot.measure? {
        Measure::Number if domain.attributes[slot.attribute].currency.is_some() => ["none_cheaper", "none_dearer"],
        Measure::Number => ["none_lower", "none_higher"],
        Measure::Time | Measure::Date => ["none_earlier", "none_later"],
    };
    let about = |prompt| domain.say_about(prompt, [Item::bare(slot.name.clone())]);
    let claim = about(prompts[usize::from(is_highest)]);
    let unsorted = domain.count_unsortable(slot.attribute, rows);
    Some(if unsorted * FEW_UNSORTED > count { format!("{claim} {}", about("some_unsorted")) } else { claim })
}
