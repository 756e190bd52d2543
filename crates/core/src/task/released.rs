//! A task's state as format 1 stored it, with room for every kind of task at once.

use serde::Deserialize;

use super::form::Assent;
use super::search::Offer;
use super::tutor::Progress;
use super::{FormMemory, Memory, SearchMemory, State};
use crate::act::Act;
use crate::belief::{Belief, Cues, Weighted};
use crate::domain::ANSWER;

#[derive(Deserialize)]
pub struct StateV1 {
    belief: Belief,
    said: Act,
    cues: Cues,
    turns: u32,
    repeats: u8,
    noise: f32,
    search: SearchV1,
    form: FormV1,
    /// A tutor's progress, and then a feature set's memory.
    numbers: Vec<f32>,
}

#[derive(Deserialize)]
struct SearchV1 {
    offer: Option<Offer>,
    declined: Weighted,
    pending: Weighted,
    lost: f32,
    replaced: Weighted,
    all_told: f32,
    invitations: u8,
    offers: u8,
    canthelps: u8,
}

#[derive(Deserialize)]
struct FormV1 {
    assents: Vec<Assent>,
    is_disputed: bool,
    is_open: bool,
    is_accepted: bool,
}

impl From<StateV1> for State {
    #[allow(clippy::needless_update, reason = "what a memory has gained since starts blank")]
    fn from(old: StateV1) -> Self {
        let StateV1 { belief, said, cues, turns, repeats, noise, search, form, mut numbers } = old;
        let SearchV1 { offer, declined, pending, lost, replaced, all_told, invitations, offers, canthelps } = search;
        let search = SearchMemory {
            offer,
            declined,
            pending,
            lost,
            replaced,
            all_told,
            invitations,
            offers,
            canthelps,
            ..SearchMemory::default()
        };
        let FormV1 { assents, is_disputed, is_open, is_accepted } = form;
        let form = FormMemory { assents, is_disputed, is_accepted, ..FormMemory::default() };
        let is_tutor = is_open && matches!(&belief.slots[..], [only] if only.slot == ANSWER);
        let has_searched = search != SearchMemory::default();
        let memory = match numbers.split_first_chunk() {
            Some((progress, rest)) if is_tutor => {
                let progress = Progress::from_counts(progress.map(|count| count as usize));
                numbers = rest.to_vec();
                Memory::Tutor(progress)
            }
            _ if has_searched && is_open => Memory::Booking(search, form),
            _ if has_searched => Memory::Search(search),
            _ => Memory::Form(form),
        };
        Self {
            belief,
            said,
            cues,
            turns,
            repeats,
            noise,
            memory,
            feature_memory: numbers,
            findings: Default::default(),
        }
    }
}
