//! A search's numbers with what is said beside them: "£1.4k", "300 a week", "2-3 beds", "two or three".

use super::columns::{Columns, Found};
use super::comparisons::{CURRENCY_SIGNS, ComparisonWords};
use super::cues::Cursor;
use super::figures;
use super::stretches::between;
use crate::act::Text;
use crate::domain::{Attribute, Bound, Interval, Measure, Per, Slot, fold};
use crate::understand::mention::{Mention, Role};
use crate::understand::term::Term;
use crate::understand::words::Word;

/// The most words from "weekly" to its number: "my weekly budget is about 300".
const PERIOD_REACH: usize = 6;
/// The most numbers in "one, two or three".
const MOST_LISTED: usize = 4;

/// What makes a number a price.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Price {
    is_money: bool,
    sign: Option<char>,
    per: Option<Per>,
    /// It is per something that is no period: "20 per metre".
    is_other_rate: bool,
}

impl Price {
    pub fn is_said(self) -> bool {
        self != Self::default()
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            is_money: self.is_money || other.is_money,
            sign: self.sign.or(other.sign),
            per: self.per.or(other.per),
            is_other_rate: self.is_other_rate || other.is_other_rate,
        }
    }
}

/// How many there are in a year, for the periods between which a price can be converted.
fn times_a_year(per: Per) -> Option<f64> {
    match per {
        Per::Week => Some(52.0),
        Per::Month => Some(12.0),
        Per::Year => Some(1.0),
        Per::Hour | Per::Day | Per::Night | Per::Person => None,
    }
}

/// Whether a column says that it holds prices, so that a bare sum is the most that a caller will pay.
pub fn is_priced(attribute: &Attribute) -> bool {
    attribute.currency.is_some() || attribute.per.is_some()
}

impl ComparisonWords {
    fn period_called(&self, text: &str) -> Option<Per> {
        self.periods.iter().find(|(_, phrases)| phrases.get(text).is_some()).map(|(per, _)| *per)
    }

    fn sign_of(&self, currency: &str) -> Option<char> {
        let is_it = |(sign, names): &(&String, &super::Phrases)| *sign == currency || names.get(currency).is_some();
        self.currency_names.iter().find(is_it)?.0.chars().next()
    }

    /// Passes the currency and the period that follow a number: "pounds a month", "€/mois", "pcm".
    pub fn price_after(&self, sentence: &str, cursor: &mut Cursor<'_>) -> Price {
        let rest =
            |cursor: &Cursor<'_>| cursor.behind().last().map_or("", |last| &sentence[last.span.end..]).trim_start();
        // The sign in "2 £900" is the next number's.
        let is_own =
            |_: &char| !cursor.peek().is_some_and(|next| sentence[..next.span.start].ends_with(CURRENCY_SIGNS));
        let sign = rest(cursor).chars().next().filter(|sign| CURRENCY_SIGNS.contains(sign)).filter(is_own);
        let mut price = Price { is_money: sign.is_some(), sign, ..Price::default() };
        if let Some(name) = cursor.peek().filter(|_| cursor.runs_on() && cursor.skip(&self.currencies)) {
            price = Price { is_money: true, sign: self.sign_of(&name.text), ..price };
        }
        let Some(next) = cursor.peek().filter(|next| !(next.after_pause && next.is_filler())) else { return price };
        let has_slash = rest(cursor).trim_start_matches(CURRENCY_SIGNS).trim_start().starts_with('/');
        if has_slash {
            price.per = self.per.iter().find_map(|per| self.period_called(&format!("{per}{}", next.text)));
            cursor.at += 1;
        } else {
            price.per = self.periods.iter().find(|(_, phrases)| cursor.skip(phrases)).map(|(per, _)| *per);
        }
        price.is_other_rate = price.per.is_none() && (has_slash || self.per.iter().any(|per| next.text == per));
        price
    }

    /// The sign written before a number.
    pub fn price_before(sentence: &str, number: &Word) -> Price {
        let sign = sentence[..number.span.start].chars().next_back().filter(|sign| CURRENCY_SIGNS.contains(sign));
        Price { is_money: sign.is_some(), sign, ..Price::default() }
    }
}

impl Columns<'_> {
    fn attribute(&self, slot: &Slot) -> &Attribute {
        &self.setting.domain.attributes[slot.attribute]
    }

    /// The number at `at`, with its currency and its period.
    pub(super) fn amount(&self, slot: &Slot, at: usize) -> Option<Found> {
        let own = &self.cues.comparisons;
        let mut cursor = Cursor { words: self.words, at };
        let plain = cursor.attempt(|cursor| figures::number(cursor, self.cues, self.sentence));
        let plain = plain.or_else(|| cursor.attempt(|cursor| self.count_of_units(slot, cursor)));
        let mut found = match plain {
            Some(value) => Found::new(at..cursor.at, self.in_hundreds(slot, &value, &mut cursor).unwrap_or(value)),
            None => self.run_together(slot, at).inspect(|_| cursor.at += 1)?,
        };
        let before = ComparisonWords::price_before(self.sentence, &self.words[at]);
        found.price = found.price.or(before).or(own.price_after(self.sentence, &mut cursor));
        found.words.end = cursor.at;
        Some(found)
    }

    /// "A couple of bedrooms", where "a couple" alone may be two people.
    fn count_of_units(&self, slot: &Slot, cursor: &mut Cursor<'_>) -> Option<Text> {
        let count = cursor.take(&self.cues.entries.counts).filter(|_| self.attribute(slot).unit.is_some())?;
        cursor.peek().filter(|word| self.setting.lexicon.may_name(word, slot.attribute))?;
        figures::written(count.into())
    }

    /// "Twelve fifty", where prices are of that size.
    fn in_hundreds(&self, slot: &Slot, first: &str, cursor: &mut Cursor<'_>) -> Option<Text> {
        let is_spelt = |word: &Word| !word.is_in_figures() && !word.after_pause;
        let hundreds = first.parse::<u8>().ok().filter(|_| is_priced(self.attribute(slot)))?;
        cursor.attempt(|cursor| {
            cursor.peek().filter(|word| is_spelt(word))?;
            let size = f64::from(hundreds) * 100.0 + f64::from(cursor.number(10..=99)?);
            figures::written(size).filter(|_| self.has_like(slot, size) && !self.has_like(slot, hundreds.into()))
        })
    }

    /// One word that holds more than a number: "2-3", "1400pcm", "2bed".
    fn run_together(&self, slot: &Slot, at: usize) -> Option<Found> {
        let word = Some(&self.words[at]).filter(|word| word.is_in_figures())?;
        let number = |figures: &str| {
            let alone = [Word { text: figures.into(), stem: figures.into(), ..word.clone() }];
            figures::number(&mut Cursor { words: &alone, at: 0 }, self.cues, self.sentence)
        };
        let figures = word.text.trim_end_matches(char::is_alphabetic);
        let ending = &word.text[figures.len()..];
        let per = self.cues.comparisons.period_called(ending);
        let is_unit = self.setting.lexicon.is_name_of(Term::of(ending), slot.attribute);
        let is_currency = self.cues.comparisons.currencies.get(ending).is_some();
        let is_rough = self.cues.comparisons.about_after.get(ending).is_some();
        let figures = if per.is_some() || is_unit || is_currency || is_rough { figures } else { &word.text };
        let (first, last) = figures.split_once('-').map_or((figures, None), |(first, last)| (first, Some(last)));
        let sign = self.cues.comparisons.sign_of(ending);
        Some(Found {
            last: match last {
                Some(last) => Some(number(last)?),
                None => None,
            },
            price: Price { per, sign, is_money: is_currency, ..Price::default() },
            has_unit: is_unit,
            is_rough,
            ..Found::new(at..at + 1, number(first)?)
        })
    }

    /// "Two or three" and "one, two or three" as one find.
    pub(super) fn with_options(&self, slot: &Slot, found: Found) -> Found {
        let mut listed = found.clone();
        while listed.options.len() + 1 < MOST_LISTED {
            let mut cursor = Cursor { words: self.words, at: listed.words.end };
            let is_last = cursor.skip(&self.cues.values.or);
            let is_linked = cursor.peek().is_some_and(|next| is_last || next.after_pause);
            let Some(next) = is_linked.then(|| self.amount(slot, cursor.at)).flatten() else { break };
            // In "under 1,400, two or three bedrooms" the list begins after the comma.
            let is_next_up = |last: &Text| {
                let size = |value: &str| Measure::Number.read(value);
                size(last).zip(size(&next.value)).is_some_and(|(last, next)| last < next && next <= last + 2.0)
            };
            if !is_last && !is_next_up(listed.options.last().unwrap_or(&listed.value)) {
                break;
            }
            listed.words.end = next.words.end;
            listed.price = listed.price.or(next.price);
            listed.options.push(next.value);
            if is_last {
                return listed;
            }
        }
        found
    }

    /// The find in the currency and the period of its slot. `None` if it cannot be put so.
    pub(super) fn converted(&self, mentions: &[Mention], slot: &Slot, mut found: Found) -> Option<Found> {
        let own = &self.cues.comparisons;
        let attribute = self.attribute(slot);
        // "300 or less a week"
        if let Some(bounded) = found.bounded.as_mut().filter(|_| is_priced(attribute)) {
            let mut cursor = Cursor { words: self.words, at: bounded.words.end };
            found.price = found.price.or(own.price_after(self.sentence, &mut cursor));
            bounded.words.end = cursor.at;
        }
        let own_sign = attribute.currency.as_deref().and_then(|currency| own.sign_of(&fold(currency)));
        let is_foreign = own_sign.zip(found.price.sign).is_some_and(|(own, said)| own != said);
        if is_foreign || found.price.is_other_rate && attribute.per.is_some() {
            return None;
        }
        let Some(wanted) = attribute.per else { return Some(found) };
        let said = found.price.per.or_else(|| self.period_before(mentions, &found)).unwrap_or(wanted);
        if said == wanted || [said, wanted].iter().all(|per| matches!(per, Per::Day | Per::Night)) {
            return Some(found);
        }
        let factor = times_a_year(said)? / times_a_year(wanted)?;
        let interval = slot.interval(&found.value)?;
        let scaled = |bound: Option<Bound>| bound.map(|it| Bound { size: (it.size * factor).round(), ..it });
        found.value = Interval { lower: scaled(interval.lower), upper: scaled(interval.upper), ..interval }.text();
        found.price.per = Some(said);
        Some(found)
    }

    /// "My weekly budget is 300". "In a week" is no period.
    fn period_before(&self, mentions: &[Mention], found: &Found) -> Option<Per> {
        let is_taken = |at: usize| mentions.iter().any(|it| it.role == Role::Value && it.words.contains(&at));
        let starts = (0..found.words.start).rev().take(PERIOD_REACH).take_while(|&at| !is_taken(at));
        starts.filter(|&at| !self.cues.one.holds(&self.words[at])).find_map(|at| {
            let mut periods = self.cues.comparisons.periods.iter();
            periods.find(|(_, phrases)| Cursor { words: self.words, at }.skip(phrases)).map(|(per, _)| *per)
        })
    }

    /// Whether a slot holds money, by its settings or by its name.
    pub(super) fn holds_money(&self, slot: &Slot) -> bool {
        let attribute = self.attribute(slot);
        let name = fold(&attribute.name);
        is_priced(attribute) || self.cues.comparisons.money_fields.iter().any(|part| name.contains(part.as_str()))
    }

    /// Whether a price is plainly for another slot than this.
    pub(super) fn is_price_of_other(&self, slot: &Slot, found: &Found) -> bool {
        let mut slots = self.setting.domain.slots.iter().filter(|other| other.measure == Some(Measure::Number));
        match found.price.per {
            Some(_) if self.attribute(slot).per.is_none() => slots.any(|other| self.attribute(other).per.is_some()),
            _ => found.price.is_money && !self.holds_money(slot) && slots.any(|other| self.holds_money(other)),
        }
    }

    /// Whether the slot's column has a number of about this size.
    pub(super) fn has_like(&self, slot: &Slot, size: f64) -> bool {
        /// A number may be for a slot whose column has one within this factor of it.
        const LIKE_SIZE: f64 = 3.0;
        let near = between(Measure::Number, size / LIKE_SIZE, size * LIKE_SIZE);
        slot.measure == Some(Measure::Number)
            && self.setting.domain.ids_meeting(slot, &near.text()).is_some_and(|ids| !ids.is_empty())
    }
}
