//! Values for a search's typed slots, which take any number, time or date, and not only those in the catalog.

use std::ops::Range;

use jiff::civil::Date;

use super::cues::{Cues, Cursor};
use super::date::Calendar;
use super::figures;
use super::time::Clock;
use crate::act::Text;
use crate::domain::{Field, Measure, Slot};
use crate::understand::mention::{Mention, Referent, Role, Setting};
use crate::understand::words::{Familiarity, Word};

/// One sentence being searched for them.
pub struct Columns<'a> {
    pub sentence: &'a str,
    pub words: &'a [Word],
    pub cues: &'a Cues,
    pub setting: &'a Setting<'a>,
    pub today: Date,
}

/// A value of some type as it was said.
struct Found {
    words: Range<usize>,
    value: Text,
    rival: Option<Text>,
    /// Whether its wording leaves no doubt of its type: "at 9", but not "9".
    is_marked: bool,
}

impl Columns<'_> {
    /// Adds each value whose slot is named beside it or was asked for, in place of the mentions within it.
    pub fn add_to(&self, mentions: &mut Vec<Mention>) {
        let typed = self.setting.domain.slots.iter().filter(|slot| slot.measure.is_some());
        if self.setting.in_form || typed.clone().next().is_none() {
            return;
        }
        let mut at = 0;
        while at < self.words.len() {
            let claims = typed.clone().filter_map(|slot| {
                let found = self.read(slot, at).filter(|found| !self.cuts_into(mentions, found))?;
                let naming = self.naming(mentions, slot, &found);
                (naming.is_some() || self.answers(slot, &found)).then_some((naming, slot.attribute, found))
            });
            let Some((_, attribute, found)) = claims.max_by_key(|(naming, _, found)| (*naming, found.words.end)) else {
                at += 1;
                continue;
            };
            at = found.words.end;
            mentions.retain(|known| !known.overlaps(&found.words));
            let rival = found.rival.map(|rival| Referent { attribute, value: Some(rival) });
            mentions.push(Mention { rival, ..Mention::new(found.words, Role::Value, attribute, Some(found.value)) });
        }
    }

    fn read(&self, slot: &Slot, at: usize) -> Option<Found> {
        let cues = self.cues;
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
        (!is_article).then_some(Found { words: at..cursor.at, value, rival, is_marked })
    }

    /// Whether the words belong to a value of an untyped slot, such as the name "Pier 4" or the day "Monday".
    fn cuts_into(&self, mentions: &[Mention], found: &Found) -> bool {
        let slots = &self.setting.domain.slots;
        let is_typed = |attribute| slots.iter().any(|slot| slot.attribute == attribute && slot.measure.is_some());
        let values = mentions.iter().filter(|known| known.role == Role::Value && known.overlaps(&found.words));
        values.into_iter().any(|known| !is_typed(known.referent.attribute))
    }

    /// `Some` if the slot is named beside the value, and true if as its unit: "3 stars" is surer than "the rent is 3".
    fn naming(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<bool> {
        let is_number = slot.measure == Some(Measure::Number);
        let of_slot = || mentions.iter().filter(|known| known.referent.attribute == slot.attribute);
        let has_other = of_slot().any(|known| known.role == Role::Value && known.words.end <= found.words.start);
        let names = of_slot().filter(|known| known.role == Role::Slot && !has_other && (is_number || found.is_marked));
        let place = |name: &Mention| match self.words.get(name.words.end..=found.words.start) {
            Some([between @ .., first]) => {
                let links = |word: &Word| !word.after_pause && word.familiarity <= Familiarity::Grammar;
                let counts_other = is_number && self.cues.quantity.ending(between).is_some();
                (between.iter().all(links) && !first.after_pause && !counts_other).then_some(false)
            }
            _ => (is_number && name.words.start == found.words.end && !self.words[name.words.start].after_pause)
                .then_some(true),
        };
        names.filter_map(place).max()
    }

    /// A bare number answers the question only if it ends its phrase: "2 nights" is no rent.
    fn answers(&self, slot: &Slot, found: &Found) -> bool {
        let ends_phrase =
            self.words[found.words.end..].iter().take_while(|word| !word.after_pause).all(Word::is_filler);
        let is_count = self.cues.quantity.ending(&self.words[..found.words.start]).is_some();
        self.setting.asked == Some(slot.attribute) && (found.is_marked || ends_phrase && !is_count)
    }
}
