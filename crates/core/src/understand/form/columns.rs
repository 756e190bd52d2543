//! Values for a search's typed slots, which take any number, time or date, and any bound or range of them.

use std::ops::Range;

use jiff::civil::Date;

use super::amounts::{Price, is_priced};
use super::comparisons::Bounded;
use super::cues::{Cues, Cursor};
use super::date::Calendar;
use super::stretches::range_of;
use super::time::Clock;
use crate::act::{Op, Text};
use crate::domain::{Field, Interval, Measure, OR, Slot};
use crate::understand::mention::{Mention, Referent, Role, Setting};
use crate::understand::wishes::WishWords;
use crate::understand::words::{Familiarity, Word, clause_start, ends_clause};

/// One sentence being searched for them.
pub struct Columns<'a> {
    pub sentence: &'a str,
    pub words: &'a [Word],
    pub cues: &'a Cues,
    pub wishes: &'a WishWords,
    pub setting: &'a Setting<'a>,
    pub today: Date,
}

/// A value of some type as it was said.
#[derive(Clone, Default)]
pub(super) struct Found {
    pub words: Range<usize>,
    /// As a belief would hold it, with any bounds.
    pub value: Text,
    pub rival: Option<Text>,
    /// Where it ends, if it is a stretch in one word: "2-3", "March".
    pub last: Option<Text>,
    /// What would do as well: the three of "two or three".
    pub options: Vec<Text>,
    /// Whether its wording leaves no doubt of its type: "at 9", but not "9".
    pub is_marked: bool,
    /// Whether the slot's name is written on to it: "2bed".
    pub has_unit: bool,
    /// "1200ish"
    pub is_rough: bool,
    pub price: Price,
    pub bounded: Option<Bounded>,
}

impl Found {
    pub fn new(words: Range<usize>, value: Text) -> Self {
        Self { words, value, ..Self::default() }
    }

    /// The first number in it.
    fn size(&self, slot: &Slot) -> Option<f64> {
        Some(slot.interval(self.value.split(OR).next()?)?.bounds().next()?.size)
    }
}

/// Why a value would be for a slot, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It is a bound that the slot could well have. Another slot with the same claim leaves it unread.
    Plausible,
    /// It is a sum of money, or a bound on the side of the slot's `bound`.
    Hinted,
    Asked,
    /// The slot is named before it, by words that end here.
    Named(usize),
    /// "3 stars"
    Unit,
}

impl Columns<'_> {
    /// Adds each value whose slot is plain, in place of the mentions within it.
    pub fn add_to(&self, mentions: &mut Vec<Mention>) {
        let domain = self.setting.domain;
        // While a form is filled, its own fields have the values of their types.
        let is_for_form = |measure: Measure| {
            self.setting.in_form && domain.fields().any(|(_, field)| field.kind == measure.field_type())
        };
        let typed = domain.slots.iter().filter(|slot| slot.measure.is_some_and(|measure| !is_for_form(measure)));
        if typed.clone().next().is_none() {
            return;
        }
        let mut at = 0;
        while at < self.words.len() {
            let mut claims = Vec::from_iter(typed.clone().filter_map(|slot| {
                let found = self.read(slot, at).filter(|found| !self.cuts_into(mentions, found))?;
                let found = self.converted(mentions, slot, self.with_bounds(mentions, slot, found)?)?;
                Some((self.claim(mentions, slot, &found)?, slot, found))
            }));
            claims.sort_by_key(|(claim, _, found)| (*claim, found.words.end));
            let is_contested =
                |claim: Claim| claim < Claim::Asked && claims.iter().filter(|it| it.0 == claim).count() > 1;
            let is_plain = claims.last().is_some_and(|(claim, ..)| !is_contested(*claim));
            match claims.pop().filter(|_| is_plain) {
                Some((_, slot, found)) => {
                    at = found.words.end;
                    Self::add(mentions, slot, found);
                }
                None => at += 1,
            }
        }
    }

    fn add(mentions: &mut Vec<Mention>, slot: &Slot, mut found: Found) {
        let attribute = slot.attribute;
        let words = found.bounded.as_ref().map_or(found.words, |bounded| bounded.words.clone());
        mentions.retain(|known| !known.overlaps(&words));
        // "After 9 but before 11" is one wish, and not two rivals.
        for earlier in mentions.iter_mut().filter(|known| known.referent.attribute == attribute) {
            let bounds = earlier.referent.value.as_ref().and_then(|value| slot.bounds(value));
            if let Some(range) = bounds.and_then(|bounds| range_of(bounds, slot.bounds(&found.value)?)) {
                found.value = range.text();
                found.rival = None;
                *earlier = Mention::unsaid(earlier.words.clone());
            }
        }
        let negation = found.bounded.and_then(|bounded| bounded.negation);
        mentions.extend(negation.filter(|it| !mentions.iter().any(|known| known.overlaps(it))).map(Mention::unsaid));
        let rival = found.rival.map(|rival| Referent { attribute, value: Some(rival) });
        mentions.push(Mention { rival, ..Mention::new(words, Role::Value, attribute, Some(found.value)) });
    }

    pub(super) fn read(&self, slot: &Slot, at: usize) -> Option<Found> {
        let cues = self.cues;
        // The end of "au moins" is no minus sign.
        if self.wishes.bounds_before.ending(&self.words[..=at]).is_some() {
            return None;
        }
        let mut cursor = Cursor { words: self.words, at };
        // "un" is an article far more often than a number.
        let is_article = |words: &Range<usize>| self.words[words.clone()].iter().all(Word::is_filler);
        let ((value, rival), is_marked) = match slot.measure? {
            Measure::Number => {
                let counts = |found: &Found| {
                    let mut next = Cursor { words: self.words, at: found.words.end };
                    let is_unit = |word: &Word| self.setting.lexicon.may_name(word, slot.attribute);
                    self.setting.domain.attributes[slot.attribute].unit.is_some()
                        && (next.peek().is_some_and(is_unit)
                            || next.skip(&cues.values.or) && next.peek().is_some_and(Word::is_numeric))
                };
                return self.amount(slot, at).filter(|found| !is_article(&found.words) || counts(found));
            }
            Measure::Time => {
                let has_at = cursor.skip(&cues.at);
                let clock = Clock::read(&mut cursor, cues)?;
                (clock.for_field(&Field::default()), has_at || clock.is_marked)
            }
            Measure::Date => {
                let is_asked = self.setting.asked == Some(slot.attribute);
                let calendar = Calendar::new(cues, self.today, is_asked);
                let Some((date, rival)) = calendar.read(&mut cursor) else { return self.month(at) };
                ((date.to_string().into(), rival.map(|date| date.to_string().into())), true)
            }
        };
        Some(Found { rival, is_marked, ..Found::new(at..cursor.at, value) }).filter(|found| !is_article(&found.words))
    }

    /// The value as the bound or the range that its neighbours make it. `None` if that cannot be worked out.
    fn with_bounds(&self, mentions: &[Mention], slot: &Slot, found: Found) -> Option<Found> {
        let measure = slot.measure?;
        if let Some(far_end) = self.far_end(slot, &found) {
            return self.range(measure, &found, &far_end);
        }
        let found = if measure == Measure::Number { self.with_options(slot, found) } else { found };
        let Some(bounded) = self.bounded(mentions, slot, &found) else {
            return self.unbounded(slot, found).filter(|found| !self.ends_range(found));
        };

        Some(Found {
            value: limit(measure, bounded.op?, &found)?,
            // One of "after 10 am" and "after 10 pm" holds the other, so they are no rivals for the tracker.
            rival: None,
            is_marked: found.is_marked
                || measure == Measure::Time && bounded.is_of_moment && self.is_whole(mentions, &found),
            bounded: Some(bounded),
            ..found
        })
    }

    /// A value with no word of comparison. A price is the most that the caller will pay.
    fn unbounded(&self, slot: &Slot, found: Found) -> Option<Found> {
        let measure = slot.measure?;
        let domain = self.setting.domain;
        let is_priced = is_priced(&domain.attributes[slot.attribute]);
        let implied = slot.bound.or(is_priced.then_some(Op::AtMost));
        let value = match (&found.last, implied) {
            (Some(_), Some(op)) if measure == Measure::Date => limit(measure, op, &found)?,
            (Some(last), _) => {
                let end = |op, value| Interval::new(measure, Some(op), value);
                let value = range_of(end(Op::AtLeast, &found.value)?, end(Op::AtMost, last)?)?.text();
                let bounded = Bounded { op: None, words: found.words.clone(), is_of_moment: false, negation: None };
                return Some(Found { value, bounded: Some(bounded), ..found });
            }
            (None, Some(op)) if !found.options.is_empty() => limit(measure, op, &found)?,
            _ if !found.options.is_empty() => {
                domain.either(slot, found.options.iter().chain([&found.value]).map(Text::as_str))?
            }
            _ => match self.roughly(slot, &found) {
                Some(rough) => return Some(rough),
                None if is_priced => limit(measure, implied?, &found)?,
                None => return Some(found),
            },
        };
        Some(Found { value, ..found })
    }

    /// Whether the words belong to a value of an untyped slot, such as the name "Pier 4" or the day "Monday".
    fn cuts_into(&self, mentions: &[Mention], found: &Found) -> bool {
        let slots = &self.setting.domain.slots;
        let is_typed = |attribute| slots.iter().any(|slot| slot.attribute == attribute && slot.measure.is_some());
        let values = mentions.iter().filter(|known| known.role == Role::Value && known.overlaps(&found.words));
        values.into_iter().any(|known| !is_typed(known.referent.attribute))
    }

    fn claim(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Claim> {
        let naming = match slot.measure? {
            Measure::Number if self.is_price_of_other(slot, found) => return None,
            Measure::Number if found.has_unit => Some(Claim::Unit),
            Measure::Number => self.naming_of_number(mentions, slot, found),
            _ => self.naming_of_moment(mentions, slot, found),
        };
        naming
            .or_else(|| self.answers(slot, found).then_some(Claim::Asked))
            .or_else(|| self.guess(mentions, slot, found).filter(|_| !self.setting.in_form || found.is_marked))
    }

    /// "3 stars", "the rent is under 900"
    fn naming_of_number(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Claim> {
        let of_slot = || mentions.iter().filter(|known| known.referent.attribute == slot.attribute);
        let has_other = of_slot().any(|known| known.role == Role::Value && known.words.end <= found.words.start);
        let whole = found.bounded.as_ref().map_or(&found.words, |bounded| &bounded.words);
        let negation = found.bounded.as_ref().and_then(|bounded| bounded.negation.clone()).unwrap_or_default();
        let place = |name: &Mention| match self.words.get(name.words.end..=whole.start) {
            Some([between @ .., first]) => {
                let links = |(at, word): (usize, &Word)| {
                    let is_verb = found.bounded.is_some() && self.cues.comparisons.negated_verbs.holds(word);
                    !word.after_pause && (word.familiarity <= Familiarity::Grammar || is_verb || negation.contains(&at))
                };
                let counts_other = self.cues.quantity.ending(between).is_some() && found.bounded.is_none();
                let is_linked = (name.words.end..).zip(between).all(links) && !first.after_pause;
                // In "3 stars under 90", the stars have had their number.
                (is_linked && !counts_other && !has_other).then_some(Claim::Named(name.words.end))
            }
            _ if name.words.end <= found.words.start => Some(Claim::Named(name.words.end)),
            _ => ([found.words.end, whole.end].contains(&name.words.start)
                && !self.words[name.words.start].after_pause)
                .then_some(Claim::Unit),
        };
        of_slot().filter(|known| known.role == Role::Slot).filter_map(place).max()
    }

    /// "Leaving Oban after nine": a word for the slot earlier in the clause.
    fn naming_of_moment(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Claim> {
        let start = found.bounded.as_ref().map_or(found.words.start, |bounded| bounded.words.start);
        let clause = clause_start(self.words, start);
        let is_slot = |known: &&Mention| known.role == Role::Slot && known.referent.attribute == slot.attribute;
        let by_mention = mentions.iter().filter(is_slot).map(|name| name.words.end).filter(|&end| end <= start);
        let by_stem = (clause..start).filter(|&at| self.setting.lexicon.may_name(&self.words[at], slot.attribute));
        let end = by_mention.chain(by_stem.map(|at| at + 1)).filter(|&end| end > clause).max()?;
        let mut between = mentions.iter().filter(|it| it.role == Role::Value && (end..start).contains(&it.words.start));
        // "Leaving Oban for Mull by nine" is no departure by nine, and "leave at 9 for 2 people" none at 2.
        let is_far = match found.bounded.as_ref().and_then(|bounded| bounded.op) {
            Some(op) => between.count() > 1 && slot.bound.is_some_and(|it| it.is_lower_bound() != op.is_lower_bound()),
            None => between.any(|value| value.referent.attribute == slot.attribute),
        };
        let is_moment = found.is_marked || found.bounded.is_some() && self.is_whole(mentions, found);
        (is_moment && !is_far).then_some(Claim::Named(end))
    }

    /// A bare number answers the question only if it ends its phrase: "2 nights" is no rent.
    fn answers(&self, slot: &Slot, found: &Found) -> bool {
        let end = found.bounded.as_ref().map_or(found.words.end, |bounded| bounded.words.end);
        let is_idle = |word: &Word| word.is_filler() || self.cues.comparisons.currencies.holds(word);
        let ends_phrase = self.words[end..].iter().take_while(|word| !word.after_pause).all(is_idle);
        let is_count = self.cues.quantity.ending(&self.words[..found.words.start]).is_some();
        // "How many bedrooms?" "Under 1,400."
        let suits_other = || {
            let mut slots = self.setting.domain.slots.iter();
            let size = found.size(slot).filter(|_| slot.measure == Some(Measure::Number) && !found.price.is_said());
            size.is_some_and(|size| !self.has_like(slot, size) && slots.any(|other| self.has_like(other, size)))
        };
        self.setting.asked == Some(slot.attribute) && (found.is_marked || ends_phrase && !is_count && !suits_other())
    }

    /// Whether no noun follows that the number counts: "under 900 in Leith", but not "under 5 miles".
    fn is_whole(&self, mentions: &[Mention], found: &Found) -> bool {
        let end = found.words.end;
        let own = &self.cues.comparisons;
        let mut next = Cursor { words: self.words, at: end };
        next.peek().is_none_or(|word| word.after_pause || word.familiarity <= Familiarity::Grammar)
            || mentions.iter().any(|mention| mention.role == Role::Value && mention.words.start == end)
            || mentions.iter().any(|mention| mention.role == Role::Feature && mention.words.start == end)
            || [
                &own.refusals,
                &own.asides,
                &own.about_after,
                &own.negations,
                &own.clause_links,
                &self.wishes.bounds_after,
                &self.cues.talk.from,
            ]
            .into_iter()
            .any(|phrases| next.skip(phrases))
    }

    /// Whether a bare number can only be a price: it is paid, or is a clause by itself.
    fn is_offered_sum(&self, slot: &Slot, found: &Found) -> bool {
        let clause = clause_start(self.words, found.words.start);
        let before = &self.words[clause..found.words.start];
        let is_alone = before.iter().all(Word::is_filler) && ends_clause(self.words, found.words.end);
        is_priced(&self.setting.domain.attributes[slot.attribute])
            && (is_alone || before.iter().any(|word| self.cues.comparisons.paying.holds(word)))
    }

    /// The claim to a value that names no slot: "under 1,400", "£900", "something after nine".
    fn guess(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Claim> {
        let domain = self.setting.domain;
        let bounded = found.bounded.as_ref();
        if slot.measure != Some(Measure::Number) {
            let op = if found.last.is_some() { bounded.and_then(|it| it.op) } else { bounded?.op };
            let is_its_side = op.zip(slot.bound).is_some_and(|(a, b)| a.is_lower_bound() == b.is_lower_bound());
            return found.is_marked.then_some(if is_its_side { Claim::Hinted } else { Claim::Plausible });
        }
        let has_like = self.has_like(slot, found.size(slot)?);
        if found.price.is_said() && self.holds_money(slot) {
            let is_priced = is_priced(&domain.attributes[slot.attribute]);
            return (is_priced || bounded.is_some()).then_some(if has_like { Claim::Hinted } else { Claim::Plausible });
        }
        let start = bounded.map_or(found.words.start, |bounded| bounded.words.start);
        // "For at least 4" counts people.
        let is_count = self.cues.quantity.ending(&self.words[..start]).is_some()
            && !self.holds_money(slot)
            && domain.fields().any(|(_, field)| field.kind == Measure::Number.field_type());
        let is_wish = bounded.map_or_else(|| self.is_offered_sum(slot, found), |bounded| !bounded.is_of_moment);
        (has_like && is_wish && !is_count && !found.price.is_said() && self.is_whole(mentions, found))
            .then_some(Claim::Plausible)
    }
}

/// A find as one bound. Of several values, that is the one that lets most through, and of a stretch, its proper end.
fn limit(measure: Measure, op: Op, found: &Found) -> Option<Text> {
    let last = found.last.as_ref().filter(|_| matches!(op, Op::AtMost | Op::Above));
    let sizes = found.options.iter().chain(last.or(Some(&found.value))).filter_map(|value| measure.read(value));
    let size = sizes.reduce(if op.is_lower_bound() { f64::min } else { f64::max })?;
    Interval::new(measure, Some(op), &measure.write(size)).map(Interval::text)
}
