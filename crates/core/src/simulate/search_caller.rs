//! A caller who searches, with an agenda of wishes to tell and questions to ask (after Schatzmann and others, 2007).

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::habits::{Temper, correction};
use super::limits::{meets, takings_back};
use super::wishes::{Wish, any_value, any_wish, draw_wishes, matching};
use super::{Caller, Dice, Habits};
use crate::act::{Act, ActType, DONTCARE, Item, Text};
use crate::domain::Domain;

pub struct SearchCaller<'a> {
    domain: &'a Domain,
    habits: Habits,
    temper: Temper,
    wishes: Vec<Wish>,
    /// The attributes that they want to know, and whether the present offer's has been told.
    questions: Vec<(usize, bool)>,
    offer: Option<Text>,
    declined: Vec<Text>,
    has_weighed_an_offer: bool,
    /// They left on hearing, truly, that nothing meets their wishes.
    is_resigned: bool,
    last: Act,
}

impl<'a> SearchCaller<'a> {
    pub fn new(domain: &'a Domain, habits: Habits, dice: &mut Dice) -> Self {
        let wishes = draw_wishes(domain, &habits, dice);
        let is_slot = |column: usize| domain.slots.iter().any(|slot| slot.attribute == column);
        let askable: Vec<usize> = (0..domain.catalog.width())
            .filter(|&column| column != domain.catalog.key() && (!is_slot(column) || dice.random_bool(0.5)))
            .collect();
        let count = dice.random_range(0..=2);
        Self {
            domain,
            habits,
            temper: Temper::new(&habits),
            wishes,
            questions: askable.sample(dice, count).map(|&column| (column, false)).collect(),
            offer: None,
            declined: Vec::new(),
            has_weighed_an_offer: false,
            is_resigned: false,
            last: Act::bare(ActType::Null),
        }
    }

    fn name_of(&self, slot: usize) -> &'a Text {
        &self.domain.slots[slot].name
    }

    fn key(&self) -> &'a Text {
        self.name_of(self.domain.constraints().len())
    }

    fn wish_for(&self, slot: &str) -> Option<usize> {
        self.wishes.iter().position(|wish| self.name_of(wish.slot) == slot)
    }

    fn tell(&mut self, wish: usize) -> Item {
        self.wishes[wish].is_told = true;
        Item::new(self.name_of(self.wishes[wish].slot).clone(), self.wishes[wish].value.clone())
    }

    fn suits(&self, wish: &Wish, cell: &str) -> bool {
        meets(self.domain, &self.domain.slots[wish.slot], &wish.value, cell)
    }

    fn untold(&self) -> Option<usize> {
        self.wishes.iter().position(|wish| !wish.is_told)
    }

    /// The act, with as many more wishes as they care to add.
    fn volunteer(&mut self, mut act: Act, dice: &mut Dice) -> Act {
        while let Some(wish) =
            self.untold().filter(|_| act.kind != ActType::Deny && dice.random_bool(self.habits.forthcoming))
        {
            act.items.push(self.tell(wish));
        }
        // Now and then they name what they do not want.
        if let Some(wish) = self
            .untold()
            .filter(|_| act.kind == ActType::Inform && dice.random_bool(0.08))
            .map(|wish| &self.wishes[wish])
        {
            let unwanted = Some(any_value(self.domain, wish.slot, dice))
                .filter(|value| wish.matters() && !self.suits(wish, value));
            act.items.extend(unwanted.map(|value| Item::new(self.name_of(wish.slot).clone(), value).negate()));
        }
        act
    }

    fn inform(&mut self, wish: usize, dice: &mut Dice) -> Act {
        let act = Act::new(ActType::Inform, [self.tell(wish)]);
        self.volunteer(act, dice)
    }

    fn open(&mut self, dice: &mut Dice) -> Act {
        self.wishes.iter_mut().for_each(|wish| wish.is_told = false);
        match (dice.random_bool(self.habits.greets), dice.random_bool(0.5)) {
            (true, _) => self.volunteer(Act::bare(ActType::Hello), dice),
            (_, true) => self.volunteer(Act::inform("type", self.domain.entity.clone()), dice),
            _ => self.inform(0, dice),
        }
    }

    fn answer(&mut self, slot: &str, dice: &mut Dice) -> Act {
        if let Some(question) = self.ask(dice).filter(|_| dice.random_bool(0.7)) {
            return question;
        }
        match self.wish_for(slot) {
            Some(wish) if self.wishes[wish].matters() => self.inform(wish, dice),
            None if dice.random_bool(self.habits.evasive) => self.inform(dice.random_range(0..self.wishes.len()), dice),
            wish => {
                wish.map(|wish| self.tell(wish));
                let item = if dice.random_bool(0.6) { Item::unslotted(DONTCARE) } else { Item::new(slot, DONTCARE) };
                self.volunteer(Act::new(ActType::Inform, [item]), dice)
            }
        }
    }

    /// Their objection to the first thing wrong in what was said, if they notice it.
    fn object(&mut self, said: &Act, attention: f64, dice: &mut Dice) -> Option<Act> {
        // An offer may have any value where they have no wish, but we must not claim that they want it.
        let is_claim = !matches!(said.kind, ActType::Offer | ActType::Inform);
        let (slot, wrong, wish) = said.stated().find_map(|(slot, value)| {
            let wish = self.wish_for(slot);
            let is_wrong = match wish.map(|wish| &self.wishes[wish]).filter(|wish| wish.matters()) {
                Some(wish) if is_claim => wish.value != value,
                Some(wish) => !self.suits(wish, value),
                None => is_claim && value != DONTCARE,
            };
            is_wrong.then_some((slot, value, wish))
        })?;
        if !dice.random_bool(attention) {
            return None;
        }
        self.questions.iter_mut().for_each(|(_, is_answered)| *is_answered &= is_claim);
        if self.temper.snaps_at_mistake(if is_claim { 0.01 } else { self.habits.unforgiving }, dice) {
            return Some(Act::bare(ActType::Bye));
        }
        if said.kind == ActType::Confirm && dice.random_bool(0.25) {
            return Some(Act::bare(ActType::Negate));
        }
        let right = wish.and_then(|wish| self.tell(wish).value).unwrap_or_else(|| DONTCARE.into());
        let spare = wish.map(|wish| takings_back(&self.domain.slots[self.wishes[wish].slot], wrong, &right));
        let mut correction = correction(slot, wrong, &right, dice);
        // Only the first item of a `deny` is denied, and a range has two.
        if wrong.starts_with(['<', '>']) && correction.kind == ActType::Deny {
            correction = Act::new(ActType::Negate, correction.items.pop());
        }
        correction.items.extend(spare.unwrap_or_default());
        Some(self.volunteer(correction, dice))
    }

    fn ask(&self, dice: &mut Dice) -> Option<Act> {
        let offer = self.offer.as_ref()?;
        let mut open = self
            .questions
            .iter()
            .filter(|(_, is_answered)| !is_answered)
            .map(|&(column, _)| Item::bare(self.domain.attributes[column].name.clone()));
        let mut items = vec![open.next()?];
        items.extend(open.filter(|_| dice.random_bool(0.35)));
        if dice.random_bool(0.1) {
            items.push(Item::new(self.key().clone(), offer.clone()));
        }
        Some(Act::new(ActType::Request, items))
    }

    /// Names a row, perhaps with a question about it.
    fn ask_for(&self, name: Item, dice: &mut Dice) -> Act {
        match self.questions.first().filter(|_| dice.random_bool(0.5)) {
            Some(&(column, _)) => {
                Act::new(ActType::Request, [name, Item::bare(self.domain.attributes[column].name.clone())])
            }
            None => Act::new(ActType::Inform, [name]),
        }
    }

    /// Replaces a wish by another value or by indifference.
    fn change(&mut self, wish: usize, dice: &mut Dice) {
        let slot = self.wishes[wish].slot;
        let value = if dice.random_bool(0.55) { DONTCARE.into() } else { any_wish(self.domain, slot, dice) };
        self.wishes[wish] = Wish { slot, value, is_told: true, is_assured: false };
    }

    fn consider(&mut self, said: &Act, dice: &mut Dice) -> Act {
        let name = said.value_of(self.key()).map(Text::from);
        if name != self.offer {
            self.questions.iter_mut().for_each(|(_, is_answered)| *is_answered = false);
            self.wishes.iter_mut().for_each(|wish| wish.is_assured = false);
        }
        let earlier = self.offer.take().filter(|earlier| Some(earlier) != name.as_ref());
        if let Some(objection) = self.object(said, self.habits.attentive, dice) {
            return objection;
        }
        if let Some(earlier) = earlier.filter(|_| dice.random_bool(self.habits.attached)) {
            return match [ActType::Negate, ActType::Confirm, ActType::Inform, ActType::Reqalts].choose(dice) {
                Some(ActType::Reqalts) | None => Act::bare(ActType::Reqalts),
                Some(kind) => Act::new(kind.clone(), [Item::new(self.key().clone(), earlier)]),
            };
        }
        let Some(name) = name.filter(|name| !self.declined.contains(name)) else { return Act::bare(ActType::Reqalts) };
        let is_by_name = self.wish_for(self.key()).is_some();
        if !std::mem::replace(&mut self.has_weighed_an_offer, true) && !is_by_name {
            if dice.random_bool(self.habits.by_name) {
                let slot = self.domain.constraints().len();
                self.wishes =
                    vec![Wish { slot, value: any_value(self.domain, slot, dice), is_told: false, is_assured: false }];
                let name = self.tell(0);
                return self.ask_for(name, dice);
            }
            if dice.random_bool(self.habits.browses) {
                self.declined.push(name);
                return Act::bare(ActType::Reqalts);
            }
            if dice.random_bool(self.habits.changes_mind) {
                let wish = dice.random_range(0..self.wishes.len());
                self.change(wish, dice);
                let kind = if dice.random_bool(0.6) || !self.wishes[wish].matters() {
                    ActType::Reqalts
                } else {
                    ActType::Inform
                };
                return if dice.random_bool(self.habits.explains) {
                    Act::new(kind, [self.tell(wish)])
                } else {
                    Act::bare(ActType::Reqalts)
                };
            }
        }
        if !is_by_name && dice.random_bool(self.habits.changes_mind / 6.0) {
            let wish = dice.random_range(0..self.wishes.len());
            self.change(wish, dice);
            return Act::new(if dice.random_bool(0.5) { ActType::Inform } else { ActType::Negate }, [self.tell(wish)]);
        }
        self.offer = Some(name);
        for (column, is_answered) in &mut self.questions {
            *is_answered |= said.value_of(&self.domain.attributes[*column].name).is_some();
        }
        for wish in &mut self.wishes {
            wish.is_assured |= said.value_of(&self.domain.slots[wish.slot].name).is_some();
            wish.is_told |= dice.random_bool(if wish.is_assured { 0.5 } else { self.habits.forgetful / 2.0 });
        }
        let unsure = self.wishes.iter().position(|wish| wish.matters() && (!wish.is_assured || dice.random_bool(0.15)));
        if let Some(wish) = unsure.filter(|_| dice.random_bool(self.habits.checks)) {
            return Act::new(ActType::Confirm, [self.tell(wish)]);
        }
        if dice.random_bool(self.habits.courteous) {
            return Act::bare(if dice.random_bool(0.5) { ActType::Thankyou } else { ActType::Ack });
        }
        self.go_on(dice).unwrap_or_else(|| Act::bare(ActType::Bye))
    }

    /// The next thing on their agenda, if there is one.
    fn go_on(&mut self, dice: &mut Dice) -> Option<Act> {
        match (self.untold(), self.ask(dice)) {
            (Some(wish), question) if question.is_none() || dice.random_bool(0.5) => Some(self.inform(wish, dice)),
            (_, None) if self.offer.is_none() => Some(self.inform(dice.random_range(0..self.wishes.len()), dice)),
            (_, question) => question,
        }
    }

    /// Asked for more when they have told it all, they say so, or say it all again.
    fn sum_up(&mut self, dice: &mut Dice) -> Act {
        let wishes = self
            .wishes
            .iter()
            .filter(|wish| wish.matters())
            .map(|wish| Item::new(self.name_of(wish.slot).clone(), wish.value.clone()));
        let again = Act::new(ActType::Inform, wishes);
        if again.items.is_empty() || dice.random_bool(0.5) { Act::bare(ActType::Negate) } else { again }
    }

    fn give_ground(&mut self, said: &Act, dice: &mut Dice) -> Act {
        if let Some(objection) = self.object(said, 1.0, dice) {
            return objection;
        }
        self.offer = None;
        let acceptable = |item: &&Item| item.negated && item.slot.as_ref() == Some(self.key());
        if let Some(earlier) = said.items.iter().find(acceptable).filter(|_| dice.random_bool(0.6)) {
            self.declined.clear();
            return self.ask_for(Item { negated: false, ..earlier.clone() }, dice);
        }
        let named: Vec<usize> = said.stated().filter_map(|(slot, _)| self.wish_for(slot)).collect();
        match named.choose(dice).filter(|_| dice.random_bool(0.9)) {
            Some(&wish) => {
                self.change(wish, dice);
                Act::new(if dice.random_bool(0.6) { ActType::Reqalts } else { ActType::Inform }, [self.tell(wish)])
            }
            None => {
                let rows = matching(self.domain, &self.wishes);
                self.is_resigned = rows.iter().all(|row| self.declined.contains(self.domain.catalog.name(row)));
                Act::bare(ActType::Bye)
            }
        }
    }

    fn react(&mut self, said: &Act, dice: &mut Dice) -> Act {
        let asked = said.asked_slot().unwrap_or_default();
        match said.kind {
            ActType::Hello => self.open(dice),
            ActType::Repeat => self.last.clone(),
            ActType::Request | ActType::Select => self.answer(asked, dice),
            ActType::Confreq => {
                self.object(said, self.habits.attentive, dice).unwrap_or_else(|| self.answer(asked, dice))
            }
            ActType::Confirm => {
                self.object(said, 0.99, dice).unwrap_or_else(|| self.volunteer(Act::bare(ActType::Affirm), dice))
            }
            ActType::Offer | ActType::Inform => self.consider(said, dice),
            ActType::Canthelp => self.give_ground(said, dice),
            ActType::Reqmore if self.offer.is_none() && self.untold().is_none() => self.sum_up(dice),
            _ => self
                .go_on(dice)
                .unwrap_or_else(|| Act::bare(if dice.random_bool(0.6) { ActType::Negate } else { ActType::Bye })),
        }
    }
}

impl Caller for SearchCaller<'_> {
    fn respond(&mut self, said: &Act, dice: &mut Dice) -> Act {
        // They think in whole wishes, and speak in comparisons.
        let said = &*self.domain.read_comparisons(said);
        self.last = if self.temper.snaps_at(said) { Act::bare(ActType::Bye) } else { self.react(said, dice) };
        let mut spoken = self.last.clone();
        self.domain.write_comparisons(&mut spoken.items);
        spoken
    }

    fn satisfaction(&self) -> f32 {
        let suits = |name: &Text| {
            let catalog = &self.domain.catalog;
            let has = |row, wish: &Wish| {
                catalog.value(row, self.domain.slots[wish.slot].attribute).is_some_and(|cell| self.suits(wish, cell))
            };
            catalog.rows_named(name).iter().any(|&row| self.wishes.iter().all(|wish| !wish.matters() || has(row, wish)))
        };
        f32::from(
            self.is_resigned
                || self.offer.as_ref().is_some_and(suits) && self.questions.iter().all(|(_, is_answered)| *is_answered),
        )
    }

    fn wish(&self, slot: usize) -> Option<&str> {
        self.wishes.iter().find(|wish| wish.slot == slot).map(|wish| wish.value.as_str())
    }
}
