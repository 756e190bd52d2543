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
use crate::domain::shape::Position;
use crate::domain::{Condition, DONE, Domain, Field, FieldType, Group, Place};

/// The most entries that a caller wants of one group.
const MOST_WANTED: usize = 3;
/// How often a caller wants what a slot holds by default.
const WANTS_DEFAULT: f64 = 0.7;
/// How many times a value is drawn in search of one that the form allows.
const MOST_DRAWS: usize = 50;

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
            FieldType::Date if field.past => {
                today.saturating_sub(dice.random_range(1..30_000).days()).to_string().into()
            }
            FieldType::Date => today.saturating_add(dice.random_range(1..60).days()).to_string().into(),
            FieldType::Time => format!("{:02}:{:02}", dice.random_range(0..24), 30 * dice.random_range(0..2)).into(),
            FieldType::Text | FieldType::Name => word(dice).into(),
            FieldType::Email => format!("{}@example.com", word(dice).to_lowercase().replace(' ', ".")).into(),
            FieldType::Postcode | FieldType::Phone | FieldType::Code => {
                let Some(shape) = field.shapes.choose(dice) else { return Text::default() };
                let pick = |it: &Position| it.class.members().nth(dice.random_range(0..it.class.size()) as usize);
                shape.write(shape.positions.iter().filter_map(pick))
            }
        }
    };
    let mut value = draw();
    for _ in 0..MOST_DRAWS {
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

/// Whether each value follows the one that its slot is `after`. Written dates and times sort as text.
fn is_in_order(domain: &Domain, entries: &[Entry]) -> bool {
    entries.iter().all(|later| {
        let after = domain.slots[later.slot].field().and_then(|field| field.after);
        let mut earlier = entries.iter().filter(|earlier| Some(earlier.slot) == after && earlier.value != DONTCARE);
        earlier.all(|earlier| earlier.value < later.value)
    })
}

pub struct FormCaller<'a> {
    domain: &'a Domain,
    habits: Habits,
    temper: Temper,
    entries: Vec<Entry>,
    /// How many entries they want of each group.
    lengths: Vec<usize>,
    /// Of their record, if the domain is an identity.
    key: Option<&'a str>,
    may_change_mind: bool,
    is_booked_right: bool,
    last: Act,
}

impl<'a> FormCaller<'a> {
    pub fn new(domain: &'a Domain, habits: Habits, dice: &mut Dice) -> Self {
        let length = |group: &Group| dice.random_range(usize::from(!group.optional)..=group.max.min(MOST_WANTED));
        let lengths: Vec<usize> = domain.groups.iter().map(length).collect();
        let is_wanted = |(_, field): &(usize, &Field)| match field.place {
            Place::Alone => true,
            Place::Entry { group, number, .. } => number <= lengths[group],
            Place::Pattern { .. } | Place::List { .. } => false,
        };
        let records = domain.identity.as_ref().map(|identity| &identity.records).filter(|records| records.count() > 0);
        let record = records.map(|records| (records, dice.random_range(0..records.count())));
        let mut entry = |(slot, field): (usize, &Field)| {
            if let Some((records, row)) = record {
                return Entry { slot, value: records.detail(row, slot).into(), is_told: false };
            }
            let value = match &field.default {
                Some(default) if dice.random_bool(WANTS_DEFAULT) => default.clone(),
                None if field.optional && dice.random_bool(0.5) => DONTCARE.into(),
                _ => draw_value(field, dice),
            };
            Entry { slot, value, is_told: false }
        };
        let mut draw = || domain.fields().filter(is_wanted).map(&mut entry).collect::<Vec<_>>();
        let entries = (0..MOST_DRAWS).map(|_| draw()).find(|entries| is_in_order(domain, entries)).unwrap_or_else(draw);
        Self {
            domain,
            habits,
            // People who have come to book something put up with more than people who browse.
            temper: Temper::new(&Habits { patience: habits.patience + 3, ..habits }),
            entries,
            lengths,
            key: record.map(|(records, row)| records.key(row)),
            may_change_mind: record.is_none(),
            is_booked_right: false,
            last: Act::bare(ActType::Null),
        }
    }

    fn entry_for(&self, slot: &str) -> Option<usize> {
        self.entries.iter().position(|entry| self.domain.slots[entry.slot].name == slot)
    }

    /// The first condition of a slot that the caller's own wishes do not meet.
    fn unmet(&self, slot: usize) -> Option<&Condition> {
        self.domain.slots[slot].field()?.unmet(|slot| self.wish(slot))
    }

    fn applies(&self, entry: &Entry) -> bool {
        self.unmet(entry.slot).is_none()
    }

    /// What they say on hearing of a slot that they have no use for.
    fn disown(&mut self, name: &str) -> Option<Act> {
        let slot = self.domain.slot_index(name)?;
        match self.domain.slots[slot].place() {
            Place::Entry { group, number, .. } if number > self.lengths[group] => {
                let name = &self.domain.groups[group].name;
                Some(Act::new(ActType::Deny, [Item::new(name.clone(), number.to_string())]))
            }
            _ => {
                let decider = self.entry_for(&self.domain.slots[self.unmet(slot)?.slot].name)?;
                Some(Act::new(ActType::Inform, [self.tell(decider)]))
            }
        }
    }

    /// The first value of an entry that is still to be told, or that a read-back of all entries has left out.
    fn next_of_group(&self, is_missing: impl Fn(&Entry, usize) -> bool) -> Option<usize> {
        self.entries.iter().position(|entry| match self.domain.slots[entry.slot].field() {
            Some(field @ Field { place: Place::Entry { group, .. }, .. }) => {
                field.default.is_none() && entry.value != DONTCARE && self.applies(entry) && is_missing(entry, *group)
            }
            _ => false,
        })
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
            .position(|entry| !entry.is_told && self.applies(entry))
            .filter(|_| dice.random_bool(self.habits.forthcoming / 2.0))
        {
            act.items.push(self.tell(entry));
        }
        act
    }

    fn answer(&mut self, slot: &str, dice: &mut Dice) -> Act {
        if let Some(objection) = self.disown(slot) {
            return objection;
        }
        let entry = match self.domain.place_of(slot) {
            Place::List { group } => match self.next_of_group(|entry, of| of == group && !entry.is_told) {
                None => return Act::inform(slot, DONE),
                next => next,
            },
            _ => self.entry_for(slot),
        };
        let act = Act::new(ActType::Inform, entry.map(|entry| self.tell(entry)));
        self.volunteer(act, dice)
    }

    fn object(&mut self, said: &Act, attention: f64, dice: &mut Dice) -> Option<Act> {
        if let Some(objection) = said.stated().find_map(|(slot, _)| self.disown(slot)) {
            return Some(objection);
        }
        let lists_entries = said.stated().filter(|(slot, _)| self.domain.place_of(slot) != Place::Alone).count() > 1;
        let is_left_out =
            |entry: &Entry, _| lists_entries && said.value_of(&self.domain.slots[entry.slot].name).is_none();
        if let Some(entry) = self.next_of_group(is_left_out) {
            return Some(Act::new(ActType::Inform, [self.tell(entry)]));
        }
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
            let wanted = field.map_or_default(|field| draw_value(field, dice));
            let earlier = std::mem::replace(&mut self.entries[entry].value, wanted);
            if !is_in_order(self.domain, &self.entries) {
                self.entries[entry].value = earlier;
            }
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
        let wanted = || self.entries.iter().filter(|entry| self.applies(entry));
        let is_wanted = |(name, _): (&str, &str)| {
            !self.domain.is_field(name) || wanted().any(|entry| self.domain.slots[entry.slot].name == name)
        };
        self.is_booked_right = match self.key {
            Some(key) => form.stated().all(|(_, value)| value == key),
            None => wanted().all(is_right) && form.stated().all(is_wanted),
        };
        SubmitResult::of(FormStatus::Accepted)
    }

    fn satisfaction(&self) -> f32 {
        f32::from(self.is_booked_right)
    }

    fn wish(&self, slot: usize) -> Option<&str> {
        self.entries.iter().find(|entry| entry.slot == slot).map(|entry| entry.value.as_str())
    }
}
