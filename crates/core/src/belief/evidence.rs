//! What a turn's hypotheses say about slots and intentions.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::act::{Act, Item, Text};
use crate::domain::Browse;

/// What a hypothesis does, apart from the values that it names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    /// Nothing that the domain knows.
    Null,
    Inform,
    Request,
    Check,
    Affirm,
    Negate,
    Deny,
    Reqalts,
    Reqmore,
    Hello,
    Ack,
    Thanks,
    Bye,
    Repeat,
    Restart,
    Help,
    Handoff,
    Cancel,
    /// Wants to go on from the search to its form.
    Book,
    /// A side question.
    Aside,
}

const CUES: usize = Cue::Aside as usize + 1;

/// How much weight each cue has in a turn, in steps of 1/255.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cues([u8; CUES]);

impl Cues {
    pub(super) fn total(readings: &[Reading], weight: impl Fn(&Reading) -> f32) -> Self {
        let mut totals = [0.0_f32; CUES];
        for reading in readings {
            let mut cues = reading.cues;
            while cues != 0 {
                totals[cues.trailing_zeros() as usize] += weight(reading);
                cues &= cues - 1;
            }
        }
        Self(totals.map(|total| (total * 255.0 + 0.5) as u8))
    }

    pub fn of(&self, cue: Cue) -> f32 {
        f32::from(self.0[cue as usize]) / 255.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    Given,
    /// "Is it in the north?", which tells that the caller wants that.
    Checked,
    Denied,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub slot: usize,
    pub value: Text,
    pub stance: Stance,
}

/// What a turn is heard against.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub said: &'a Act,
    /// The name of the offer that stands.
    pub offered: Option<&'a str>,
}

/// One hypothesis in the domain's terms.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The recogniser's weight.
    pub score: f32,
    /// The weight once context has had its say.
    pub weight: f32,
    pub(super) cues: u32,
    pub mentions: SmallVec<Mention, 2>,
    /// The attributes asked about.
    pub requests: SmallVec<u32, 4>,
    /// The side question asked.
    pub aside: Option<usize>,
    /// A second one in the same turn.
    pub further_aside: Option<usize>,
    /// A value that its field does not allow.
    pub disallowed: Option<Box<Item>>,
    /// A wish that the search has no slot or no value for.
    pub unmet: Option<Box<Item>>,
    pub browse: Option<Browse>,
    /// Whether Turnwise understood it itself, so that the caller is known to hear its words.
    pub is_from_words: bool,
    /// Whether it names a value that was believed already.
    pub repeats: bool,
    pub names_offer: bool,
    /// Whether it asks for time.
    pub waits: bool,
    /// How many of its parts made no sense.
    pub(super) oddities: u8,
}

impl Reading {
    fn nothing(score: f32) -> Self {
        Self { score, cues: 1 << Cue::Null as u32, ..Self::default() }
    }

    /// A wish that cannot be searched for, and nothing else.
    pub fn of_unmet(wish: Item, score: f32) -> Self {
        Self { unmet: Some(Box::new(wish)), ..Self::nothing(score) }
    }

    /// A request to browse, and nothing else.
    pub fn of_browsing(browse: Browse, score: f32) -> Self {
        let mut reading = Self { score, ..Self::default() };
        reading.ask(browse);
        reading
    }

    pub(super) fn ask(&mut self, browse: Browse) {
        self.browse = Some(browse);
        self.add(if matches!(browse, Browse::Count | Browse::List(_)) { Cue::Aside } else { Cue::Inform });
    }

    pub(super) fn add(&mut self, cue: Cue) {
        self.cues |= 1 << cue as u32;
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.cues & 1 << cue as u32 != 0
    }

    /// Its weight, but never less than a clear score: context may not talk us out of what was plainly asked or refused.
    pub fn plain_weight(&self) -> f32 {
        if self.score > 0.5 { self.weight.max(self.score) } else { self.weight }
    }

    /// The mentions of values that the caller wants.
    pub fn wanted(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(|mention| mention.stance != Stance::Denied)
    }

    /// The share of their parts that two readings have in common (Dice's coefficient).
    pub(super) fn overlap(&self, other: &Self) -> f32 {
        let size =
            |reading: &Self| reading.cues.count_ones() as usize + 2 * (reading.mentions.len() + reading.requests.len());
        let mentions = self.mentions.iter().filter(|mention| other.mentions.contains(mention)).count();
        let requests = self.requests.iter().filter(|request| other.requests.contains(request)).count();
        let shared = (self.cues & other.cues).count_ones() as usize + 2 * (mentions + requests);
        2.0 * shared as f32 / (size(self) + size(other)) as f32
    }
}

/// Everything heard in one turn.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    /// Best score first. The last is always "none of these", with the weight that the rest leave.
    pub readings: Vec<Reading>,
    /// A second opinion: what the recognised words mean, when acts came with them.
    pub words: Vec<Reading>,
    /// The cues by the recogniser's scores alone. Rules go by these, so that context cannot overrule a plain request.
    pub scored: Cues,
    /// The cues once weighed by context.
    pub cues: Cues,
    /// A wish that cannot be searched for, if the caller more likely than not made one.
    pub unmet: Option<Item>,
    /// The value that this turn was an attempt at, with the attempt added.
    pub dictated: Option<Box<super::Dictated>>,
    /// The looked-up choices that the caller wants to hear, by their place.
    pub narrowed: Option<Vec<usize>>,
    /// Whether the caller, more likely than not, only asked for time.
    pub waits: bool,
}

impl Heard {
    pub fn new(mut readings: Vec<Reading>, words: Vec<Reading>) -> Self {
        readings.sort_by(|a, b| b.score.total_cmp(&a.score));
        let wishes = || readings.iter().filter_map(|reading| Some((reading.unmet.as_deref()?, reading.score)));
        let is_likely = wishes().map(|(_, score)| score).sum::<f32>() > 0.5;
        let unmet = wishes().next().filter(|_| is_likely).map(|(wish, _)| wish.clone());
        let waiting = readings.iter().filter(|reading| reading.waits && reading.has(Cue::Null));
        let waits = waiting.map(|reading| reading.score).sum::<f32>() > 0.5;
        readings.retain(|reading| !reading.has(Cue::Null));
        let rest = 1.0 - readings.iter().map(|reading| reading.score).sum::<f32>();
        readings.push(Reading::nothing(rest.max(0.0)));
        let scored = Cues::total(&readings, |reading| reading.score);
        Self { readings, words, scored, cues: scored, unmet, waits, dictated: None, narrowed: None }
    }

    /// For a turn that was said to somebody else: only its values and questions count, and with none it is a greeting.
    #[must_use]
    pub fn without_steering(mut self) -> Self {
        let kept = [Cue::Inform, Cue::Request, Cue::Check, Cue::Deny, Cue::Reqalts, Cue::Book, Cue::Aside];
        let kept = kept.into_iter().fold(0, |mask, cue| mask | 1 << cue as u32);
        for reading in &mut self.readings {
            reading.cues &= kept;
            if !reading.mentions.is_empty() && reading.cues == 0 {
                reading.add(Cue::Inform);
            }
        }
        self.readings.retain(|reading| reading.cues != 0);
        let rest = 1.0 - self.readings.iter().map(|reading| reading.score).sum::<f32>();
        if rest > 0.5 {
            self.readings.push(Reading { score: rest, cues: 1 << Cue::Hello as u32, ..Reading::default() });
        }
        Self { unmet: self.unmet, ..Self::new(self.readings, self.words) }
    }

    pub fn top(&self) -> &Reading {
        &self.readings[0]
    }

    /// The reading with the best score, which may be "none of these".
    pub fn likeliest(&self) -> &Reading {
        self.readings.last().filter(|none| none.score > self.top().score).unwrap_or(self.top())
    }

    /// What the caller, more likely than not, asks for in browsing.
    pub fn browse(&self) -> Option<Browse> {
        let browse = self.top().browse?;
        let agreeing = self.readings.iter().filter(|reading| reading.browse == Some(browse));
        (agreeing.map(|reading| reading.score).sum::<f32>() > 0.5).then_some(browse)
    }

    /// The weight of the readings for which `holds`.
    pub fn weight_where(&self, holds: impl Fn(&Reading) -> bool) -> f32 {
        self.readings.iter().filter(|reading| holds(reading)).map(|reading| reading.weight).sum()
    }
}
