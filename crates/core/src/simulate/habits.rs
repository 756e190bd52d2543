//! How callers differ. Each habit is a probability, but for patience and the size of the goal.

use rand::RngExt;

use super::form_caller::FormCaller;
use super::search_caller::SearchCaller;
use super::student::{Class, GROUPS};
use super::{Caller, Callers, Dice};
use crate::act::{Act, ActType, Item};
use crate::domain::{Domain, Kind};

#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// Adds another wish to whatever they are saying.
    pub forthcoming: f64,
    /// Opens with a greeting.
    pub greets: f64,
    /// Notices that something read out is wrong.
    pub attentive: f64,
    /// Asks whether an offer meets a wish that it did not mention.
    pub checks: f64,
    /// Asked about something that they have no view on, repeats a wish instead.
    pub evasive: f64,
    /// Turns the first offer down.
    pub browses: f64,
    /// Changes a wish on hearing the first offer.
    pub changes_mind: f64,
    /// Says what has changed when they do.
    pub explains: f64,
    /// Having taken to an offer, does not like to hear of another in its place.
    pub attached: f64,
    /// Once they have an offer, forgets a wish that they had not yet told.
    pub forgetful: f64,
    /// Hangs up on a wrong offer, even while still patient.
    pub unforgiving: f64,
    /// Takes a turn to say thanks.
    pub courteous: f64,
    /// Wants something that few rows have.
    pub picky: f64,
    /// Wants something that no row may have.
    pub unrealistic: f64,
    /// Asks for a row by its name.
    pub by_name: f64,
    /// The most wishes that they have.
    pub wishes: usize,
    /// How many times they will hear the same thing over again.
    pub patience: u8,
}

/// A range of callers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Population {
    /// Every habit is drawn afresh for each caller, from a wide range.
    #[default]
    Mixed,
    /// Say one thing at a time, and soon give up.
    Terse,
    /// Say all that they want at once.
    Talkative,
    /// Rarely listen to what is read out, so a mistake that is not confirmed away stays.
    Distracted,
    /// Often hang up at the first wrong offer.
    Unforgiving,
}

impl std::str::FromStr for Population {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "mixed" => Ok(Self::Mixed),
            "terse" => Ok(Self::Terse),
            "talkative" => Ok(Self::Talkative),
            "distracted" => Ok(Self::Distracted),
            "unforgiving" => Ok(Self::Unforgiving),
            _ => Err("expected mixed, terse, talkative, distracted or unforgiving"),
        }
    }
}

impl Population {
    pub fn habits(self, dice: &mut Dice) -> Habits {
        let mixed = Habits {
            forthcoming: dice.random_range(0.0..0.8),
            greets: dice.random_range(0.1..0.7),
            attentive: dice.random_range(0.9..1.0),
            checks: dice.random_range(0.0..0.4),
            evasive: dice.random_range(0.0..0.4),
            browses: dice.random_range(0.0..0.3),
            changes_mind: dice.random_range(0.0..0.3),
            explains: dice.random_range(0.3..1.0),
            courteous: dice.random_range(0.0..0.4),
            attached: dice.random_range(0.0..0.6),
            forgetful: dice.random_range(0.0..0.3),
            unforgiving: 0.01,
            picky: 0.6,
            unrealistic: 0.08,
            by_name: 0.04,
            wishes: dice.random_range(2..=4),
            patience: dice.random_range(3..=6),
        };
        match self {
            Self::Mixed => mixed,
            Self::Terse => Habits { forthcoming: 0.0, explains: 0.3, courteous: 0.0, patience: 3, ..mixed },
            Self::Talkative => Habits { forthcoming: 0.9, explains: 1.0, ..mixed },
            Self::Distracted => Habits { attentive: 0.2, checks: 0.0, ..mixed },
            Self::Unforgiving => Habits { unforgiving: 0.6, ..mixed },
        }
    }
}

impl Callers for Population {
    fn dial<'a>(&'a self, domain: &'a Domain, dice: &mut Dice) -> Box<dyn Caller + 'a> {
        let habits = self.habits(dice);
        match domain.kind {
            Kind::Tutor => Class(&GROUPS).dial(domain, dice),
            _ if domain.key_slot().is_none() => Box::new(FormCaller::new(domain, habits, dice)),
            _ => Box::new(SearchCaller::new(domain, habits, dice)),
        }
    }
}

/// Hearing the same thing again wears a caller down.
pub struct Temper {
    full: u8,
    left: u8,
    last_heard: Option<Act>,
}

impl Temper {
    pub fn new(habits: &Habits) -> Self {
        Self { full: habits.patience, left: habits.patience, last_heard: None }
    }

    /// Whether they have had enough.
    pub fn snaps_at(&mut self, said: &Act) -> bool {
        match &mut self.last_heard {
            Some(last) if last == said => self.left = self.left.saturating_sub(1),
            Some(last) => last.clone_from(said),
            None => self.last_heard = Some(said.clone()),
        }
        self.left == 0
    }

    /// Whether they hang up rather than correct us once more.
    pub fn snaps_at_mistake(&self, at_once: f64, dice: &mut Dice) -> bool {
        dice.random_bool((at_once + 0.6 * (1.0 - f64::from(self.left) / f64::from(self.full)).powi(2)).min(1.0))
    }
}

/// One of the ways in which people say "not that, this".
pub fn correction(slot: &str, wrong: &str, right: &str, dice: &mut Dice) -> Act {
    match dice.random_range(0..10) {
        0..4 => Act::new(ActType::Negate, [Item::new(slot, right)]),
        4..7 => Act::new(ActType::Deny, [Item::new(slot, wrong), Item::new(slot, right)]),
        _ => Act::inform(slot, right),
    }
}
