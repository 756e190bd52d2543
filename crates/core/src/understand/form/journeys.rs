//! The two ends of a journey as free text: "from the station to 12 Mill Road by nine".

use std::ops::Range;

use serde::Deserialize;

use super::cues::Cursor;
use super::phrases::Phrases;
use super::time::Clock;
use super::{Hearing, Target};
use crate::domain::{Domain, FieldType, fold};
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word};

/// The `[journeys]` table of `forms.toml`, which describes each entry.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JourneyWords {
    pub origin_fields: Vec<String>,
    pub from: Phrases,
    pub to: Phrases,
    pub intents: Phrases,
    pub verbs: Phrases,
    pub joints: Phrases,
    pub ends: Phrases,
}

/// The most words in the town that follows a place and a comma.
const LONGEST_TOWN: usize = 2;

impl super::Cues {
    /// The text slots that are named like an origin and a destination, if a form has both.
    pub fn ends_of_journey(&self, domain: &Domain) -> Option<[usize; 2]> {
        let called = |parts: &[String], cues: &Phrases| {
            let mut texts = domain.fields().filter(|(_, field)| field.kind == FieldType::Text).map(|(slot, _)| slot);
            texts.find(|&slot| {
                let name = fold(&domain.slots[slot].name);
                cues.get(&name).is_some() || parts.iter().any(|part| name.contains(part.as_str()))
            })
        };
        let destination = called(&self.talk.destination_fields, &self.journeys.to)?;
        let origin = called(&self.journeys.origin_fields, &self.journeys.from)?;
        (origin != destination).then_some([origin, destination])
    }
}

impl<'a> Hearing<'a> {
    fn journey(&self) -> Option<[Target<'a>; 2]> {
        let domain = self.setting.domain;
        let target = |slot: usize| self.targets().find(|target| target.attribute == domain.slots[slot].attribute);
        let [origin, destination] = self.cues.ends_of_journey(domain)?;
        Some([target(origin)?, target(destination)?])
    }

    pub(super) fn is_place(&self, target: Target<'_>) -> bool {
        self.journey().is_some_and(|ends| ends.iter().any(|end| end.attribute == target.attribute))
    }

    /// Adds the places that "from" and "to" announce, and then the one that was asked for.
    pub(super) fn find_journey(&mut self) {
        let Some(ends) = self.journey() else { return };
        let mut at = 0;
        while at < self.words.len() {
            let found = self.announced_place(ends, at);
            at = found.as_ref().map_or(at + 1, |found| found.words.end);
            self.add(found);
        }
        let asked = ends.into_iter().find(|&end| self.is_asked(end) && !self.has_value(end));
        self.add(asked.filter(|&end| self.said_value(end).is_none()).and_then(|end| self.bare_place(end)));
    }

    fn announced_place(&self, [origin, destination]: [Target<'_>; 2], at: usize) -> Option<Mention> {
        let own = &self.cues.journeys;
        let after_name = |target: Target<'_>| {
            let name = self.namings(target).find(|name| name.words.start == at)?;
            let mut cursor = self.cursor(name.words.end);
            let is_preposition = name.words.len() > 1 && self.words[name.words.end - 1].is_filler();
            (cursor.skip(&self.cues.copulas)
                && self.words[at].familiarity == Familiarity::Unknown
                && !own.verbs.holds(&self.words[at])
                || is_preposition)
                .then_some(cursor.at)
        };
        let after_cue = |cues: &Phrases| {
            let mut cursor = self.cursor(at);
            let is_idle =
                own.intents.ending(&self.words[..at]).is_some() && self.words[at].familiarity < Familiarity::Unknown;
            (cursor.skip(cues) && !is_idle && !self.is_move(at)).then_some(cursor.at)
        };
        let (target, start) = [(origin, &own.from), (destination, &own.to)]
            .into_iter()
            .find_map(|(target, cues)| Some((target, after_name(target).or_else(|| after_cue(cues))?)))?;
        let place =
            self.place(start).filter(|place| !self.words[place.start].after_pause && self.free_until(at) > at)?;
        Some(Mention { words: at..place.end, ..self.mention(target, place)? })
    }

    /// "The station, please", or "I'm at the station". A sentence about something else is no place.
    fn bare_place(&self, target: Target<'_>) -> Option<Mention> {
        let after_residence = (0..self.words.len()).find_map(|at| {
            let mut cursor = self.cursor(at);
            (self.free_until(at) > at && cursor.skip(&self.cues.residences)).then_some(cursor.at)
        });
        let start = after_residence.or_else(|| {
            let answer = self.answer(target).map(|answer| answer.words.start);
            answer
                .filter(|&start| self.values().all(|value| value.words.start > start) || self.words[start].after_pause)
        })?;
        let is_talk = self.cues.questions.holds(self.words.get(start)?) && self.words[start].text != "my";
        self.mention(target, self.place(start).filter(|place| !is_talk && self.free_until(start) >= place.end)?)
    }

    fn opens_moment(&self, mut cursor: Cursor<'_>) -> bool {
        let cues = self.cues;
        [&cues.days, &cues.weekdays, &cues.next].into_iter().any(|moment| cursor.skip(moment))
            || Clock::read(&mut cursor, cues).is_some_and(|clock| clock.is_marked)
    }

    /// Whether a place stops short of this word.
    fn ends_place(&self, at: usize) -> bool {
        let own = &self.cues.journeys;
        let mut after = self.cursor(at);
        if !after.skip(&own.joints) {
            let is_next = |phrases| self.cursor(at).skip(phrases);
            return [&own.from, &own.to, &own.ends].into_iter().any(is_next) || self.opens_moment(self.cursor(at));
        }
        // "Rose and Crown" goes on, and "the station and take me" does not.
        after.skip_while(Word::is_filler);
        let is_talk =
            |word: &Word| word.familiarity < Familiarity::Unknown || word.is_numeric() || own.verbs.holds(word);
        after.peek().is_none_or(is_talk) || self.ends_place(after.at)
    }

    /// The words of a place that starts here, if one does.
    fn place(&self, start: usize) -> Option<Range<usize>> {
        let own = &self.cues.journeys;
        let first = self.words.get(start)?;
        if first.familiarity == Familiarity::Grammar || own.verbs.holds(first) || own.joints.holds(first) {
            return None;
        }
        let stop = |from: usize| {
            let stops = |&at: &usize| at > from && self.words[at].after_pause || self.ends_place(at);
            (from..self.words.len()).find(stops).unwrap_or(self.words.len())
        };
        let mut end = stop(start);
        let town = &self.words[end..stop(end)];
        let follows_comma = |town: &Word| self.sentence[..town.span.start].trim_end().ends_with(',');
        let is_name =
            |word: &Word| word.familiarity == Familiarity::Unknown && !word.is_numeric() && !own.verbs.holds(word);
        if end > start
            && town.len() <= LONGEST_TOWN
            && town.first().is_some_and(follows_comma)
            && town.iter().all(is_name)
        {
            end += town.len();
        }
        let is_thing = |at: usize| self.mentions.iter().any(|it| it.role == Role::Redundant && it.words.contains(&at));
        let tells = |at: usize| !self.words[at].is_filler() && !self.words[at].is_numeric() && !is_thing(at);
        (start..end).any(tells).then_some(start..end)
    }

    /// Whether a time that follows a place is this field's: "from the hotel at nine", "to the station by ten".
    pub(super) fn is_time_of_place(&self, target: Target<'_>, at: usize) -> bool {
        let Some([origin, destination]) = self.journey().filter(|_| target.field.kind == FieldType::Time) else {
            return false;
        };
        let follows =
            |end: Target<'_>| self.values().any(|it| it.referent.attribute == end.attribute && it.words.end == at);
        match self.is_called(target, &self.cues.talk.destination_fields) {
            true => follows(destination) && self.cues.comparisons.deadlines.holds(&self.words[at]),
            false => follows(origin),
        }
    }
}
