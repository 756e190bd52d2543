//! The acts that a search could make now, how each is worded, and which one plain rules would pick.

use smallvec::SmallVec;

use super::lookup;
use super::odds::Odds;
use super::survey::{Prospect, Survey};
use crate::act::{Act, ActType, DONTCARE, Item};
use crate::belief::{Cue, weight_of};
use crate::domain::{Domain, NOT_AVAILABLE, OR, Row};
use crate::task::grounding::{self, best_two, doubt, is_contested, lead};

/// The most attributes that one turn reads out.
const MOST_ATTRIBUTES: usize = 5;
/// A question this likely is answered along with the others: a spare answer costs less than a turn.
pub const WORTH_ANSWERING: f32 = 0.12;
const MOST_INVITATIONS: u8 = 4;
/// The value that offers are sorted by needs saying as much as a sure wish does.
const SORTED_NEED: f32 = 4.0;

/// An act before it is put into items. Numbers are slot indices.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Request(usize),
    /// Asks which row is meant, where the key is all that can be searched by.
    RequestKey,
    Confirm(usize),
    Select(usize),
    Confreq {
        checked: usize,
        asked: usize,
    },
    Offer(Prospect),
    Inform(Prospect),
    Canthelp,
    /// "Anything else?", after an offer.
    Reqmore,
    /// The same before one, as an open question: with many slots it beats asking for each.
    Invite,
    Repeat,
    Scripted,
}

/// How much asking for a slot would tell.
pub fn gain(odds: &Odds<'_>) -> f32 {
    let open = odds.not_said * odds.split + 2.0 * odds.belief.uncaught + doubt(odds.belief);
    let is_settled = odds.belief.values.first().is_some_and(|(_, p)| *p > 0.8);
    if open < 0.05 || is_settled { 0.0 } else { open * 0.4_f32.powi(odds.belief.asked.into()) }
}

/// A `select` has one item for each choice, which neither a range nor this or that fits.
fn can_select(odds: &Odds<'_>) -> bool {
    let is_range = |value: &str| odds.slot.bounds(value).is_some_and(|wanted| wanted.bounds().count() > 1);
    is_contested(odds.belief)
        && !odds.belief.values.iter().take(2).any(|(value, _)| is_range(value) || value.contains(OR))
}

pub fn sensible(survey: &Survey<'_>) -> SmallVec<Plan, 12> {
    if survey.domain.is_lookup() {
        return SmallVec::from([lookup::plan(survey)]);
    }
    let (slots, beliefs) = (&survey.slots, &survey.state.belief.slots);
    let mut plans = SmallVec::new();

    let memory = survey.state.memory.search();
    // An order picks one row, so there is nothing left to ask.
    let to_ask = if survey.order.is_some() { [None; 2] } else { best_two(slots.iter().map(gain).enumerate()) };
    let subject = survey.named.filter(|named| named.suit > 0.5).or(survey.standing);
    let answerable = subject.filter(|_| survey.pending() > WORTH_ANSWERING && !survey.is_torn);
    plans.extend(answerable.map(Plan::Inform));
    // A clear question about the best row gets its answer, and nothing else.
    if answerable.is_some_and(|subject| subject.row == survey.best.row && subject.suit > 0.2) && survey.pending() > 0.5
    {
        return plans;
    }
    // A time names no row while several run then, and a caller may take one for the wrong day without noticing.
    let is_first_choice = survey.matches > 1 && survey.standing.is_none() && survey.named.is_none();
    if let Some(slot) = survey.tie_breaker.filter(|_| is_first_choice) {
        return SmallVec::from([Plan::Request(slot)]);
    }
    // Nobody wants a row picked at random before they have had the chance to say what they want.
    let is_blind = beliefs.iter().all(|belief| lead(belief) < 0.3) && survey.standing.is_none() && survey.matches > 3;
    let has_had_chance = to_ask[0].is_none() || survey.state.turns > 4 || survey.state.cues.of(Cue::Reqalts) > 0.5;
    // A row that plainly lacks what they want is worth offering only once they know that nothing has it all.
    let is_unfit = survey.matches == 0 && survey.best.suit < 0.2 && survey.state.said.kind != ActType::Canthelp;
    if !(survey.is_torn || is_unfit || survey.is_refused(survey.best.row) || is_blind && !has_had_chance) {
        plans.push(Plan::Offer(survey.best));
    }
    if survey.matches == 0 {
        plans.push(Plan::Canthelp);
    }

    let blocking = |slot: usize| if slots.get(slot).is_some_and(|odds| odds.blocks) { 2.0 } else { 1.0 };
    let to_check = best_two((0..=slots.len()).map(|slot| (slot, doubt(&beliefs[slot]) * blocking(slot))));
    plans.extend(to_ask.into_iter().flatten().map(Plan::Request));
    plans.extend(to_check.into_iter().flatten().map(Plan::Confirm));
    plans.extend(to_check[0].filter(|&slot| slot < slots.len() && can_select(&slots[slot])).map(Plan::Select));
    if let Some(checked) = to_check[0].filter(|&slot| slot < slots.len() && lead(&beliefs[slot]) > 0.5) {
        plans.extend(
            to_ask.into_iter().flatten().find(|&asked| asked != checked).map(|asked| Plan::Confreq { checked, asked }),
        );
    }
    if survey.standing.is_some() {
        plans.extend((survey.pending() < 0.5).then_some(Plan::Reqmore));
    } else if memory.invitations < MOST_INVITATIONS && memory.all_told < 0.9 && survey.matches > 1 {
        plans.push(Plan::Invite);
    }
    if survey.state.cues.of(Cue::Null) > 0.15 || plans.is_empty() {
        plans.push(Plan::Repeat);
    }
    plans
}

/// Hand-written rules: the baseline, and the behaviour of a domain whose learner only watches.
pub fn by_rules(survey: &Survey<'_>, plans: &[Plan]) -> usize {
    let beliefs = &survey.state.belief.slots;
    let is_offer_good = survey.standing.is_some_and(|standing| standing.row == survey.best.row);
    let urgency = |plan: &Plan| match *plan {
        Plan::Inform(subject) if survey.pending() > 0.4 && subject.suit > 0.3 => 7,
        Plan::Confirm(slot) if (0.3..0.8).contains(&lead(&beliefs[slot])) && beliefs[slot].checked < 2 => 6,
        Plan::Canthelp if survey.state.said.kind != ActType::Canthelp => 5,
        Plan::Request(slot) if survey.standing.is_none() && survey.matches > 3 && beliefs[slot].asked < 2 => 4,
        Plan::Offer(_) if !is_offer_good => 3,
        Plan::Reqmore => 2,
        Plan::Offer(_) | Plan::Inform(_) => 1,
        _ => 0,
    };
    (0..plans.len()).rev().max_by_key(|&index| urgency(&plans[index])).unwrap_or(0)
}

impl Plan {
    pub fn act(self, survey: &Survey<'_>) -> Act {
        let beliefs = &survey.state.belief.slots;
        let mut act = match self {
            Self::Request(slot) => grounding::request(&beliefs[slot]),
            Self::RequestKey => grounding::request(&beliefs[survey.slots.len()]),
            Self::Confirm(slot) => grounding::confirm(&beliefs[slot]),
            Self::Select(slot) => grounding::select(&beliefs[slot]),
            Self::Confreq { checked, asked } => grounding::confreq(&beliefs[checked], &beliefs[asked]),
            Self::Offer(prospect) => read_out(survey, ActType::Offer, prospect.row),
            Self::Inform(prospect) => read_out(survey, ActType::Inform, prospect.row),
            Self::Canthelp => canthelp(survey),
            Self::Reqmore | Self::Invite => Act::bare(ActType::Reqmore),
            Self::Repeat => Act::bare(ActType::Repeat),
            Self::Scripted => Act::bare(ActType::Null),
        };
        survey.domain.write_comparisons(&mut act.items);
        act
    }

    /// The plan that another system's act amounts to.
    pub fn behind(survey: &Survey<'_>, act: &Act) -> Option<Self> {
        let domain = survey.domain;
        let slot_of =
            |item: Option<&Item>| domain.slot_index(item?.slot.as_deref()?).filter(|&slot| slot < survey.slots.len());
        let (first, last) = (slot_of(act.items.first()), slot_of(act.items.last()));
        let named = || {
            let name = act.value_of(&domain.attributes[domain.catalog.key()].name)?;
            Some(survey.prospect(*domain.catalog.rows_named(name).first()?))
        };
        match act.kind {
            ActType::Request if domain.is_lookup() => Some(Self::RequestKey),
            ActType::Request => last.map(Self::Request),
            ActType::Confirm => first.map(Self::Confirm),
            ActType::Select => first.map(Self::Select),
            ActType::Confreq => Some(Self::Confreq { checked: first?, asked: last? }),
            ActType::Offer => named().map(Self::Offer),
            ActType::Inform => named().map(Self::Inform),
            ActType::Canthelp => Some(Self::Canthelp),
            ActType::Reqmore => Some(if survey.standing.is_some() { Self::Reqmore } else { Self::Invite }),
            ActType::Repeat => Some(Self::Repeat),
            _ => None,
        }
    }
}

/// A row's name, then the attributes that most need saying: open questions, then, in an offer, the
/// slots where a misunderstanding may hide, and what tells matches apart.
fn read_out(survey: &Survey<'_>, kind: ActType, row: Row) -> Act {
    let (domain, memory) = (survey.domain, survey.state.memory.search());
    let earlier = memory.offer.as_ref().filter(|_| survey.standing.is_some_and(|standing| standing.row == row));
    let need = |column: usize| {
        let name = &domain.attributes[column].name;
        let pending = weight_of(&memory.pending, name);
        let question = if pending > WORTH_ANSWERING { 0.5 + 8.0 * pending } else { 0.0 };
        let value = domain.catalog.value_id(row, column);
        if kind == ActType::Inform || value.is_none() {
            return question;
        }
        let is_news = !earlier.is_some_and(|offer| offer.has_told(name));
        let as_slot = survey.slots.iter().find(|odds| odds.column == column).map_or(0.0, |odds| {
            let at_stake = 1.0 - odds.not_said - odds.belief.probability(DONTCARE);
            let untold = 0.05 + 0.4 * odds.not_said * (1.0 - odds.commonness(value));
            4.0 * at_stake.max(0.0) + if is_news { untold } else { 0.01 }
        });
        let is_sorted_by = survey.order.is_some_and(|order| domain.slots[order.slot].attribute == column);
        question + as_slot + if is_sorted_by { SORTED_NEED } else { 0.0 }
    };
    let columns = (0..domain.catalog.width()).filter(|&column| column != domain.catalog.key());
    let mut needs: SmallVec<(usize, f32), 16> =
        columns.map(|column| (column, need(column))).filter(|(_, need)| *need > 0.0).collect();
    needs.sort_by(|a, b| b.1.total_cmp(&a.1));
    needs.truncate(MOST_ATTRIBUTES);
    needs.sort_by_key(|(column, _)| *column);
    let columns = [domain.catalog.key()].into_iter().chain(needs.iter().map(|(column, _)| *column));
    Act::new(kind, columns.map(|column| cell(domain, row, column)))
}

pub(super) fn cell(domain: &Domain, row: Row, column: usize) -> Item {
    let value = domain.catalog.value(row, column).cloned().unwrap_or_else(|| NOT_AVAILABLE.into());
    Item::new(domain.attributes[column].name.clone(), value)
}

fn canthelp(survey: &Survey<'_>) -> Act {
    let mut items = Vec::new();
    for odds in survey.slots.iter().filter(|odds| odds.blocks || !survey.declined_matches.is_empty()) {
        items.extend(odds.wishes());
    }
    let catalog = &survey.domain.catalog;
    if survey.is_torn {
        items.splice(..0, grounding::leading(&survey.state.belief.slots[survey.slots.len()]));
    }
    for &row in &survey.declined_matches {
        let item = Item::new(survey.domain.attributes[catalog.key()].name.clone(), catalog.name(row).clone()).negate();
        if !items.contains(&item) {
            items.push(item);
        }
    }
    Act::new(ActType::Canthelp, items)
}
