//! A search that leads into a form: find a restaurant, then book it.

use super::{Form, Menu, Search, State, Task, Utterance};
use crate::act::{Act, ActType, DONTCARE, Item};
use crate::belief::{Cue, Heard, Mention, Stance};
use crate::domain::{Browse, Domain, Manner};
use crate::policy::{Choices, Gaussian, Layout};

/// Its weights are both tasks' common blocks, then both tasks' kinds.
pub struct Booking {
    search: Search,
    form: Form,
    layout: Layout,
}

impl Default for Booking {
    fn default() -> Self {
        let search = Search::default();
        let form = Form::default();
        let parts = [("search", search.layout()), ("form", form.layout())];
        let common = parts.iter().flat_map(|(task, layout)| {
            layout.common_names().iter().map(move |name| compact_str::format_compact!("{task}.{name}"))
        });
        let kinds = parts.iter().flat_map(|(_, layout)| layout.kind_names()).map(|(kind, own)| (kind, own.to_vec()));
        let layout = Layout::new(&format!("{}+{}", search.layout().id, form.layout().id), common.collect(), kinds);
        Self { search, form, layout }
    }
}

impl Booking {
    /// The two starting policies as one, with no covariance between them.
    pub fn join(&self, search: &Gaussian, form: &Gaussian) -> Gaussian {
        let (first, second) = (self.search.layout(), self.form.layout());
        let ranges = [
            (0, 0..first.common),
            (1, 0..second.common),
            (0, first.common..first.width()),
            (1, second.common..second.width()),
        ];
        let origins: Vec<(usize, usize)> =
            ranges.into_iter().flat_map(|(part, range)| range.map(move |index| (part, index))).collect();
        let parts = [search, form];
        Gaussian::from_lower(origins.iter().map(|&(part, index)| parts[part].mean[index]).collect(), |i, j| {
            let ((part, i), (other, j)) = (origins[i], origins[j]);
            if part == other { parts[part].entry(i, j) } else { 0.0 }
        })
    }

    fn current(&self, state: &State) -> &dyn Task {
        if state.memory.is_booking() { &self.form } else { &self.search }
    }

    /// One task's features in the joint layout.
    fn widen(&self, state: &State, narrow: &Choices) -> Choices {
        let search = self.search.layout();
        let (start, first_kind) = if state.memory.is_booking() { (search.common, search.kinds.len()) } else { (0, 0) };
        let mut common = vec![0.0; self.layout.common];
        common[start..][..narrow.common().len()].copy_from_slice(narrow.common());
        let mut wide = Choices::new(common);
        narrow
            .iter()
            .for_each(|features| wide.push(&self.layout, first_kind + features.kind, features.own.iter().copied()));
        wide
    }
}

/// A submitted form names the offer that it is for, and so does the read-back that leads to it.
fn name_offer(domain: &Domain, state: &State, act: &mut Act) {
    if act.kind == ActType::Submit || act.kind == ActType::Confirm && Form::is_filled(domain, state) {
        let key = &domain.attributes[domain.catalog.key()].name;
        act.items.splice(..0, state.memory.search().offered().map(|name| Item::new(key.clone(), name)));
    }
}

/// Whether the offer that stands is what the caller means, once it is the earlier one that they name, if any.
fn settle_offer(domain: &Domain, state: &mut State, heard: &Heard) -> bool {
    let top = heard.top();
    let memory = state.memory.search();
    let named = top.wanted().find(|wanted| Some(wanted.slot) == domain.key_slot()).filter(|_| top.score > 0.5);
    match named.map(|named| named.value.as_str()) {
        Some(name) if memory.offered() == Some(name) => true,
        Some(name) if memory.browsing.has_shown(name) => {
            state.memory.close_form();
            state.memory.search_mut().turn_to(name);
            true
        }
        Some(_) => false,
        None => {
            let row = memory.offer.as_ref().and_then(|offer| offer.row(domain));
            let mut wishes = top.mentions.iter().filter(|it| it.slot < domain.constraints().len() && top.score > 0.5);
            let is_met = |wish: &Mention| {
                let has = row.is_some_and(|row| domain.row_meets(row, &domain.slots[wish.slot], &wish.value));
                wish.value == DONTCARE || has != (wish.stance == Stance::Denied)
            };
            wishes.all(is_met) && !matches!(heard.browse(), Some(Browse::Sort(_) | Browse::Recall(_)))
        }
    }
}

impl Task for Booking {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn note_said(&self, domain: &Domain, state: &mut State) {
        self.search.note_said(domain, state);
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        let top = heard.top();
        let cue = |cue| heard.scored.of(cue) > 0.5;
        let is_invited = matches!(state.said.kind, ActType::Reqmore | ActType::Offer) && top.mentions.is_empty();
        let names = |is_field: bool| {
            top.score > 0.5 && top.wanted().any(|wanted| domain.slots[wanted.slot].field().is_some() == is_field)
        };
        let refuses_offer =
            top.score > 0.5 && top.mentions.iter().any(|mention| Some(mention.slot) == domain.key_slot());
        let turns_away = match cue(Cue::Book) {
            true => !settle_offer(domain, state, heard),
            false => refuses_offer || names(false) || matches!(heard.browse(), Some(Browse::Sort(_))),
        };
        if cue(Cue::Reqalts) || turns_away {
            state.memory.close_form();
        } else if state.memory.search().offer.is_some()
            && (cue(Cue::Book) || is_invited && cue(Cue::Affirm) || names(true))
        {
            state.memory.open_form();
        }
        self.search.note_heard(domain, state, heard);
        if state.memory.is_booking() {
            self.form.note_heard(domain, state, heard);
        }
    }

    fn demand(&self, domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        let asks_about_offer =
            heard.top().requests.iter().any(|&attribute| (attribute as usize) < domain.catalog.width());
        if state.memory.is_booking() && asks_about_offer {
            let answer = self.search.menu(domain, state).acts.into_iter().find(|act| act.kind == ActType::Inform);
            return answer.map(|act| Utterance { act, manner: Manner::Plain });
        }
        let mut demand = self.current(state).demand(domain, state, heard)?;
        name_offer(domain, state, &mut demand.act);
        Some(demand)
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let mut menu = self.current(state).menu(domain, state);
        menu.acts.iter_mut().filter(|_| state.memory.is_booking()).for_each(|act| name_offer(domain, state, act));
        Menu { choices: self.widen(state, &menu.choices), ..menu }
    }

    fn scripted(&self, domain: &Domain, state: &State, act: &Act) -> Choices {
        self.widen(state, &self.current(state).scripted(domain, state, act))
    }

    fn describe(&self, domain: &Domain, state: &State, act: &Act) -> Option<Choices> {
        Some(self.widen(state, &self.current(state).describe(domain, state, act)?))
    }

    fn verdict(&self, state: &State) -> Option<bool> {
        self.current(state).verdict(state)
    }
}
