//! Values for a search's typed slots, which take any number, time or date, and any bound or range of them.

use std::ops::Range;

use jiff::civil::Date;

use super::comparisons::{Bounded, CURRENCY_SIGNS};
use super::cues::{Cues, Cursor};
use super::date::Calendar;
use super::figures;
use super::time::Clock;
use crate::act::{Op, Text};
use crate::domain::{Field, Interval, Measure, Slot, fold};
use crate::understand::mention::{Mention, Referent, Role, Setting};
use crate::understand::wishes::WishWords;
use crate::understand::words::{Familiarity, Word};

/// A bound that names no slot may be for one whose column has a number within this factor of it.
const LIKE_SIZE: f64 = 3.0;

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
pub(super) struct Found {
    pub words: Range<usize>,
    /// As a belief would hold it, with any bounds.
    value: Text,
    rival: Option<Text>,
    /// Whether its wording leaves no doubt of its type: "at 9", but not "9".
    is_marked: bool,
    bounded: Option<Bounded>,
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
                let found = self.with_bounds(mentions, slot, found)?;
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

    fn read(&self, slot: &Slot, at: usize) -> Option<Found> {
        let cues = self.cues;
        // The end of "au moins" is no minus sign.
        if self.wishes.bounds_before.ending(&self.words[..=at]).is_some() {
            return None;
        }
        let mut cursor = Cursor { words: self.words, at };
        let ((value, rival), is_marked) = match slot.measure? {
            Measure::Number => ((figures::number(&mut cursor, cues, self.sentence)?, None), false),
            Measure::Time => {
                let has_at = cursor.skip(&cues.at);
                let clock = Clock::read(&mut cursor, cues)?;
                (clock.for_field(&Field::default()), has_at || clock.is_marked)
            }
            Measure::Date => {
                let is_asked = self.setting.asked == Some(slot.attribute);
                let calendar = Calendar::new(cues, self.today, is_asked);
                let (date, rival) = calendar.read(&mut cursor)?;
                ((date.to_string().into(), rival.map(|date| date.to_string().into())), true)
            }
        };
        // "un" is an article far more often than a number.
        let is_article = self.words[at..cursor.at].iter().all(Word::is_filler);
        (!is_article).then_some(Found { words: at..cursor.at, value, rival, is_marked, bounded: None })
    }

    /// The value as the bound or the range that its neighbours make it. `None` if that cannot be worked out.
    fn with_bounds(&self, mentions: &[Mention], slot: &Slot, found: Found) -> Option<Found> {
        let measure = slot.measure?;
        if let Some(far_end) = self.far_end(slot, &found) {
            return self.range(measure, &found, &far_end);
        }
        let Some(bounded) = self.bounded(mentions, slot, &found) else {
            return Some(found).filter(|found| !self.ends_range(found));
        };
        let op = bounded.op?;

        Some(Found {
            value: Interval::new(measure, Some(op), &found.value)?.text(),
            // One of "after 10 am" and "after 10 pm" holds the other, so they are no rivals for the tracker.
            rival: None,
            is_marked: found.is_marked
                || measure == Measure::Time && bounded.is_of_moment && self.is_whole(mentions, &found),
            bounded: Some(bounded),
            ..found
        })
    }

    /// The second value in "between 2 and 4", "from 2 to 4" or "2 to 4".
    fn far_end(&self, slot: &Slot, found: &Found) -> Option<Found> {
        let values = &self.cues.values;
        let is_between = values.between.ending(&self.words[..found.words.start]).is_some();
        let mut cursor = Cursor { words: self.words, at: found.words.end };
        cursor.skip(&self.cues.comparisons.currencies);
        cursor.take(if is_between { &self.wishes.range_links } else { &values.ranges })?;
        let is_change = self.words[..found.words.start].iter().any(|word| values.moves.holds(word));
        cursor.peek().filter(|_| !is_change).and_then(|_| self.read(slot, cursor.at))
    }

    /// Whether it is what is left of a range that could not be read.
    fn ends_range(&self, found: &Found) -> bool {
        matches!(&self.words[..found.words.start], [before @ .., first, link]
            if first.is_numeric() && self.wishes.range_links.holds(link) && self.cues.values.between.ending(before).is_some())
    }

    fn range(&self, measure: Measure, from: &Found, to: &Found) -> Option<Found> {
        let ends = |found: &Found, op| {
            let readings = [Some(&found.value), found.rival.as_ref()].into_iter().flatten();
            Vec::from_iter(readings.filter_map(|value| Interval::new(measure, Some(op), value)))
        };
        let uppers = ends(to, Op::AtMost);
        let lowers = ends(from, Op::AtLeast);
        let ranges = uppers.iter().flat_map(|&upper| lowers.iter().filter_map(move |&lower| range_of(lower, upper)));
        // "Between 8 and 10 pm" is the evening's 8.
        let width = |range: &Interval| range.bounds().map(|bound| bound.size).reduce(|lower, upper| upper - lower);
        let range = ranges.min_by(|a, b| width(a).unwrap_or_default().total_cmp(&width(b).unwrap_or_default()))?;
        let before = &self.words[..from.words.start];
        let lead = self.cues.values.between.ending(before).or_else(|| self.cues.talk.from.ending(before));
        let words = from.words.start - lead.unwrap_or(0)..to.words.end;
        let is_marked = from.is_marked || to.is_marked;
        let bounded = Bounded { op: None, words, is_of_moment: is_marked, negation: None };
        let words = from.words.start..to.words.end;
        Some(Found { words, value: range.text(), rival: None, is_marked, bounded: Some(bounded) })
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
        let clause = (0..=start).rfind(|&at| self.words[at].after_pause).unwrap_or(0);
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
        self.setting.asked == Some(slot.attribute) && (found.is_marked || ends_phrase && !is_count)
    }

    /// Whether no noun follows that the number counts: "under 900 in Leith", but not "under 5 miles".
    fn is_whole(&self, mentions: &[Mention], found: &Found) -> bool {
        let end = found.words.end;
        let own = &self.cues.comparisons;
        let mut next = Cursor { words: self.words, at: end };
        next.peek().is_none_or(|word| word.after_pause || word.familiarity <= Familiarity::Grammar)
            || mentions.iter().any(|mention| mention.role == Role::Value && mention.words.start == end)
            || [&own.currencies, &own.clause_links, &self.wishes.bounds_after, &self.cues.talk.from]
                .into_iter()
                .any(|phrases| next.skip(phrases))
    }

    fn is_money(&self, found: &Found) -> bool {
        let first = &self.words[found.words.start];
        let mut after = Cursor { words: self.words, at: found.words.end };
        self.sentence[..first.span.start].trim_end().ends_with(CURRENCY_SIGNS)
            || self.sentence[self.words[found.words.end - 1].span.end..].trim_start().starts_with('€')
            || after.skip(&self.cues.comparisons.currencies)
    }

    /// The claim to a bound that names no slot: "under 1,400", "something after nine".
    fn guess(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Claim> {
        let bounded = found.bounded.as_ref()?;
        let domain = self.setting.domain;
        if slot.measure != Some(Measure::Number) {
            let is_its_side = bounded.op.zip(slot.bound).is_some_and(|(a, b)| a.is_lower_bound() == b.is_lower_bound());
            return found.is_marked.then_some(if is_its_side { Claim::Hinted } else { Claim::Plausible });
        }
        if self.is_money(found) {
            let name = fold(&domain.attributes[slot.attribute].name);
            let is_price = self.cues.comparisons.money_fields.iter().any(|part| name.contains(part.as_str()));
            return is_price.then_some(Claim::Hinted);
        }
        let size = slot.interval(&found.value)?.bounds().next()?.size;
        let end = |op, size: f64| Interval::new(Measure::Number, Some(op), &Measure::Number.write(size));
        let near = end(Op::AtLeast, size / LIKE_SIZE)?.joined(end(Op::AtMost, size * LIKE_SIZE)?)?;
        let has_like = domain.ids_meeting(slot, &near.text()).is_some_and(|ids| !ids.is_empty());
        // "For at least 4" counts people.
        let is_count = self.cues.quantity.ending(&self.words[..bounded.words.start]).is_some()
            && domain.fields().any(|(_, field)| field.kind == Measure::Number.field_type());
        (has_like && !is_count && !bounded.is_of_moment && self.is_whole(mentions, found)).then_some(Claim::Plausible)
    }
}

/// Two bounds as one range, if there is room between them.
fn range_of(first: Interval, second: Interval) -> Option<Interval> {
    first.joined(second).filter(|range| first.updated(second) == *range)
}
