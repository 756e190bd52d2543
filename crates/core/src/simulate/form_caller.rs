//! A caller who fills a form.

use jiff::ToSpan;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::habits::{Temper, correction};
use super::invented::word;
use super::{Caller, Dice, Habits, clock};
use crate::act::{Act, ActType, DONTCARE, Item, Text};
use crate::dialogue::SubmitResult;
use crate::domain::FormStatus;
use crate::domain::{Domain, Field, FieldType};

/// A value that the field allows, if a few tries find one.
pub fn draw_value(field: &Field, dice: &mut Dice) -> Text {
    let today = jiff::tz::TimeZone::UTC.to_datetime(clock()).date();
    let least = field.min.unwrap_or(field.max.map_or(1.0, |max| max.min(1.0)));
    let mut draw = || -> Text {
        let size = dice.random_range(least..=field.max.unwrap_or(least + 20.0).min(least + 1e6)).round();
        match field.kind {
            FieldType::Choice | FieldType::YesNo => {
                field.choices.as_ref().and_then(|choices| choices.spellings().choose(dice)).cloned().unwrap_or_default()
            }
            FieldType::Number => size.to_string().into(),
            FieldType::Digits => {
                (0..size.min(40.0) as usize).map(|_| char::from(b'0' + dice.random_range(0..10))).collect()
            }
            FieldType::Date => today.saturating_add(dice.random_range(1..60).days()).to_string().into(),
            FieldType::Time => format!("{:02}:{:02}", dice.random_range(0..24), 30 * dice.random_range(0..2)).into(),
            FieldType::Text | FieldType::Name => word(dice).into(),
        }
    };
    let mut value = draw();
    for _ in 0..50 {
        if !field.allows(&value, today) {
            value = draw();
        }
    }
    value
}

struct Entry {
    slot: usize,
    value: Text,
    is_told: bool,
}

pub struct FormCaller<'a> {
    domain: &'a Domain,
    habits: Habits,
    temper: Temper,
    entries: Vec<Entry>,
    may_change_mind: bool,
    is_booked_right: bool,
    last: Act,
}

impl<'a> FormCaller<'a> {
    pub fn new(domain: &'a Domain, habits: Habits, dice: &mut Dice) -> Self {
        let entry = |(slot, field): (usize, &Field)| {
            let value = if field.optional && dice.random_bool(0.5) { DONTCARE.into() } else { draw_value(field, dice) };
            Entry { slot, value, is_told: false }
        };
        Self {
            domain,
            habits,
            // People who have come to book something put up with more than people who browse.
            temper: Temper::new(&Habits { patience: habits.patience + 3, ..habits }),
            entries: domain.fields().map(entry).collect(),
            may_change_mind: true,
            is_booked_right: false,
            last: Act::bare(ActType::Null),
        }
    }

    fn entry_for(&self, slot: &str) -> Option<usize> {
        self.entries.iter().position(|entry| self.domain.slots[entry.slot].name == slot)
    }

    fn tell(&mut self, entry: usize) -> Item {
        let entry = &mut self.entries[entry];
        entry.is_told = true;
        Item::new(self.domain.slots[entry.slot].name.clone(), entry.value.clone())
    }

    fn volunteer(&mut self, mut act: Act, dice: &mut Dice) -> Act {
        while let Some(entry) = self
            .entries
            .iter()
            .position(|entry| !entry.is_told)
            .filter(|_| dice.random_bool(self.habits.forthcoming / 2.0))
        {
            act.items.push(self.tell(entry));
        }
        act
    }

    fn answer(&mut self, slot: &str, dice: &mut Dice) -> Act {
        let act = Act::new(ActType::Inform, self.entry_for(slot).map(|entry| self.tell(entry)));
        self.volunteer(act, dice)
    }

    fn object(&mut self, said: &Act, attention: f64, dice: &mut Dice) -> Option<Act> {
        let (slot, wrong, entry) = said.stated().find_map(|(slot, value)| {
            let entry = self
                .entry_for(slot)
                .filter(|&entry| self.entries[entry].value != value && dice.random_bool(attention))?;
            Some((slot, value, entry))
        })?;
        if said.kind == ActType::Confirm && dice.random_bool(0.3) {
            return Some(Act::bare(ActType::Negate));
        }
        Some(correction(slot, wrong, &self.tell(entry).value?, dice))
    }

    fn react(&mut self, said: &Act, dice: &mut Dice) -> Act {
        let told = self.entries.iter().rposition(|entry| entry.is_told);
        if let Some(entry) = told.filter(|_| self.may_change_mind && dice.random_bool(self.habits.changes_mind / 6.0)) {
            self.may_change_mind = false;
            let field = self.domain.slots[self.entries[entry].slot].field();
            self.entries[entry].value = field.map(|field| draw_value(field, dice)).unwrap_or_default();
            return Act::new(if dice.random_bool(0.6) { ActType::Negate } else { ActType::Inform }, [self.tell(entry)]);
        }
        let asked = said.asked_slot().unwrap_or_default();
        match said.kind {
            ActType::Repeat => self.last.clone(),
            ActType::Request | ActType::Select => self.answer(asked, dice),
            ActType::Confreq => {
                self.object(said, 0.85 * self.habits.attentive, dice).unwrap_or_else(|| self.answer(asked, dice))
            }
            ActType::Confirm => {
                // A list is listened to less closely than one value.
                let attention = if said.items.len() > 1 { self.habits.attentive } else { 0.99 };
                self.object(said, attention, dice).unwrap_or_else(|| self.volunteer(Act::bare(ActType::Affirm), dice))
            }
            ActType::Reqmore => Act::bare(ActType::Affirm),
            _ => self.volunteer(Act::bare(ActType::Hello), dice),
        }
    }
}

impl Caller for FormCaller<'_> {
    fn respond(&mut self, said: &Act, dice: &mut Dice) -> Act {
        self.last = if self.temper.snaps_at(said) { Act::bare(ActType::Bye) } else { self.react(said, dice) };
        self.last.clone()
    }

    fn receive(&mut self, form: &Act) -> SubmitResult {
        let is_right =
            |entry: &Entry| form.value_of(&self.domain.slots[entry.slot].name).unwrap_or(DONTCARE) == entry.value;
        self.is_booked_right = self.entries.iter().all(is_right);
        SubmitResult::of(FormStatus::Accepted)
    }

    fn satisfaction(&self) -> f32 {
        f32::from(self.is_booked_right)
    }

    fn wish(&self, slot: usize) -> Option<&str> {
        self.entries.iter().find(|entry| entry.slot == slot).map(|entry| entry.value.as_str())
    }
}
