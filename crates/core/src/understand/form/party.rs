//! Counts the people in a party: "me, my wife and our three kids", "a group of six".

use std::ops::Range;

use compact_str::ToCompactString;
use serde::Deserialize;

use super::cues::Cursor;
use super::phrases::Phrases;
use super::{Hearing, Target};
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word};

/// How far a count is trusted that may leave somebody out, or be a count of something else. The form checks it.
const GUESSED_COUNT: f32 = 0.75;
const LARGEST_PARTY: i32 = 999;
/// The number that `people` gives to a word that needs a count: "friends".
const UNCOUNTED: i32 = 0;
/// The number that `joiners` gives to a word that adds a bare number: "three plus me".
const ADDS: i32 = 1;

/// The `[talk.party]` table of `forms.toml`, which describes each entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PartyWords {
    fields: Vec<String>,
    speaker: Phrases,
    people: Phrases,
    owners: Phrases,
    qualifiers: Phrases,
    joiners: Phrases,
    alone: Phrases,
    before: Phrases,
    after: Phrases,
    ends: Phrases,
    partitives: Phrases,
    hints: Phrases,
}

#[derive(Clone, Copy)]
struct Member {
    count: i32,
    is_speaker: bool,
    /// Whether a number was said.
    is_numbered: bool,
    /// Whether it is a party by itself: "two couples".
    is_group: bool,
}

impl PartyWords {
    /// "me", "my wife", "two of our old friends", "us four"
    fn member(&self, cursor: &mut Cursor<'_>) -> Option<Member> {
        if let Some(count) = cursor.take(&self.speaker) {
            let stated = cursor.attempt(|cursor| cursor.number(2..=LARGEST_PARTY).filter(|_| count == UNCOUNTED));
            let count = stated.unwrap_or(count);
            return Some(Member { count, is_speaker: true, is_numbered: stated.is_some(), is_group: false });
        }
        cursor.skip(&self.owners);
        let is_added = self
            .joiners
            .ending(cursor.behind())
            .is_some_and(|count| Cursor { at: cursor.at - count, ..*cursor }.take(&self.joiners) == Some(ADDS));
        let stated = cursor.number(1..=LARGEST_PARTY);
        let is_bare = { *cursor }.take(&self.joiners) == Some(ADDS) || is_added && !cursor.runs_on();
        if let Some(count) = stated.filter(|_| is_bare) {
            return Some(Member { count, is_speaker: false, is_numbered: true, is_group: false });
        }
        cursor.skip(&self.owners);
        let qualified = cursor.attempt(|cursor| cursor.take(&self.qualifiers).and_then(|_| cursor.take(&self.people)));
        let each = qualified.or_else(|| cursor.take(&self.people))?;
        // "Two couples" are four, and "two parents" are two.
        let count = match stated {
            Some(stated) => stated * (-each).max(1),
            None if each < -1 && cursor.behind().last()?.text.ends_with('s') => UNCOUNTED,
            None => each.abs(),
        };
        Some(Member { count, is_speaker: false, is_numbered: stated.is_some(), is_group: each < 0 })
    }

    /// The members of a list. Without a word that joins them, they need numbers or must be three or more.
    fn list(&self, cursor: &mut Cursor<'_>) -> Option<Vec<Member>> {
        let mut members = vec![self.member(cursor)?];
        let mut joined = (members[0].is_group && members[0].count != UNCOUNTED).then_some((1, *cursor));
        let mut ahead = *cursor;
        loop {
            let is_joined = ahead.skip(&self.joiners);
            let has_speaker = members.iter().any(|member| member.is_speaker);
            let Some(member) = self.member(&mut ahead).filter(|member| !(member.is_speaker && has_speaker)) else {
                break;
            };
            members.push(member);
            let is_plain_list =
                members.iter().all(|member| member.is_numbered) || members.len() > 2 && !member.is_speaker;
            if is_joined || is_plain_list {
                joined = Some((members.len(), ahead));
            }
        }
        let (count, end) = joined?;
        members.truncate(count);
        *cursor = end;
        Some(members)
    }
}

impl<'a> Hearing<'a> {
    /// The field that counts people, unless the form counts several kinds of them apart.
    fn party_target(&self) -> Option<Target<'a>> {
        let is_party = |target: &Target<'_>| self.is_called(*target, &self.cues.talk.party.fields);
        let mut parties = self.targets().filter(|target| target.field.kind == FieldType::Number).filter(is_party);
        parties.next().filter(|_| parties.next().is_none())
    }

    fn count(&self, target: Target<'_>, words: Range<usize>, count: i32, certainty: f32) -> Mention {
        Mention { certainty, ..Mention::new(words, Role::Value, target.attribute, Some(count.to_compact_string())) }
    }

    /// Adds the counts that words for people make, before their numbers can be taken for anything else.
    pub(super) fn find_party(&mut self) {
        let Some(target) = self.party_target() else { return };
        let mut at = 0;
        while at < self.words.len() {
            let start = Cursor { words: &self.words[..self.free_until(at)], at };
            let found = self.listed_party(target, start).or_else(|| self.numbered_party(target, start));
            let is_others = |found: &Mention| {
                let mut overlapped = self.mentions.iter().filter(|known| known.overlaps(&found.words));
                overlapped.any(|known| known.role == Role::Field && known.referent.attribute != target.attribute)
            };
            let found = found.filter(|found| !is_others(found));
            at = found.as_ref().map_or(at + 1, |found| found.words.end);
            self.add(found);
        }
    }

    fn listed_party(&self, target: Target<'_>, start: Cursor<'_>) -> Option<Mention> {
        let mut cursor = start;
        let members = self.cues.talk.party.list(&mut cursor)?;
        let words = start.at..cursor.at;
        // "For five people and I need a high chair" has counted the speaker already.
        let is_total = self.namings(target).any(|name| name.words.end + 2 == words.end && name.overlaps(&words));
        if is_total && members.len() == 2 && members[1].is_speaker && cursor.runs_on() {
            return None;
        }
        // "Me and two kids and some friends" gives no count, and its two is none either.
        if members.iter().any(|member| member.count == UNCOUNTED) {
            return Some(Mention::unsaid(words));
        }
        let is_whole =
            members.iter().any(|member| member.is_speaker) || members.iter().all(|member| member.is_numbered);
        let total = members.iter().map(|member| member.count).sum();
        Some(self.count(target, words, total, if is_whole { 1.0 } else { GUESSED_COUNT }))
    }

    /// "a table of 5", "6 seats", "for 12 on Friday", but not "one of us"
    fn numbered_party(&self, target: Target<'_>, start: Cursor<'_>) -> Option<Mention> {
        let party = &self.cues.talk.party;
        let mut cursor = start;
        let count = cursor.number(1..=LARGEST_PARTY).filter(|_| !self.words[start.at].is_filler())?;
        let words = start.at..cursor.at;
        let mut whole = cursor;
        if count == 1 && whole.skip(&party.partitives) && whole.word(Some).is_some() && whole.runs_on() {
            return Some(Mention::unsaid(words));
        }
        let is_complete = !{ cursor }.skip(&self.cues.day_parts) && (!cursor.runs_on() || { cursor }.skip(&party.ends));
        let asks_for_other = self.targets().any(|other| {
            self.is_asked(other) && other.attribute != target.attribute && other.field.kind != FieldType::Date
        });
        let is_quantity = self.cues.quantity.ending(start.behind()).is_some() && is_complete && !asks_for_other;
        let follows_number = start.behind().last().is_some_and(|last| last.is_numeric() || self.cues.point.holds(last));
        let is_party = party.before.ending(start.behind()).is_some() && !self.words[start.at].after_pause
            || cursor.runs_on() && cursor.skip(&party.after)
            || cursor.runs_on() && self.namings(target).any(|name| name.words.start == cursor.at) && !follows_number
            || is_quantity && self.is_only_number(target);
        is_party.then(|| self.count(target, words, count, 1.0))
    }

    fn is_only_number(&self, target: Target<'_>) -> bool {
        self.targets().all(|other| other.field.kind != FieldType::Number || other.attribute == target.attribute)
    }

    /// Where nothing else gave a count: "just me", or a number that nothing else claims, as in "we have six".
    pub(super) fn implied_party(&self) -> Option<Mention> {
        let talk = &self.cues.talk;
        let target = self.party_target()?;
        let is_counted = self.has_value(target);
        let mut free = (0..self.words.len()).filter(|&at| !is_counted && self.is_free(at));
        let alone = |at: usize| {
            let mut cursor = self.cursor(at);
            let count = cursor.take(&self.cues.talk.party.alone)?;
            let certainty = if self.is_asked(target) { 1.0 } else { GUESSED_COUNT };
            (self.free_until(at) >= cursor.at).then(|| self.count(target, at..cursor.at, count, certainty))
        };
        let is_open = self.setting.asked.is_none() && self.context.said.items.is_empty() && self.is_only_number(target);
        let unclaimed = || {
            let mut numbers = (0..self.words.len()).filter(|&at| self.is_free(at) && self.words[at].is_numeric());
            let at = numbers.next().filter(|_| is_open && numbers.next().is_none())?;
            let mut cursor = self.cursor(at);
            let count = cursor.number(2..=LARGEST_PARTY).filter(|_| self.words.len() > 1)?;
            let counts_other = cursor.runs_on() && cursor.peek()?.familiarity == Familiarity::Unknown;
            // A second count must set itself against the first: "five, not four people".
            let sets_against = |word: &Word| talk.repairs.holds(word) || talk.negations.holds(word);
            let is_hinted = talk.party.hints.ending(&self.words[..at]).is_some();
            let is_meant = match is_counted {
                true => {
                    self.words.iter().any(sets_against)
                        && (is_hinted || !cursor.runs_on() || cursor.skip(&talk.negations))
                }
                false => is_hinted,
            };
            let fits = target.field.allows(&count.to_string(), self.context.now.date());
            (fits && !counts_other && is_meant).then(|| self.count(target, at..at + 1, count, GUESSED_COUNT))
        };
        free.find_map(alone).or_else(unclaimed)
    }
}
