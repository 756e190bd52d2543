//! Revises what a search's long turn mentions by how its clauses run: "or", second choices, "from" and "to", and verbs.

mod options;

use super::form::{Cursor, Phrases};
use super::language::Pack;
use super::mention::{Mention, Role, Setting};
use super::term::Term;
use super::words::{Word, clause_end, clause_start};
use crate::act::DONTCARE;
use crate::belief::Belief;
use crate::domain::{Measure, fold};

/// The words of one turn.
pub struct Clauses<'a> {
    pub pack: &'a Pack,
    pub words: &'a [Word],
    pub setting: &'a Setting<'a>,
    pub belief: Option<&'a Belief>,
}

impl Clauses<'_> {
    pub fn revise(&self, mentions: &mut Vec<Mention>) {
        for verb in mentions.iter_mut().filter(|it| it.words.len() == 1) {
            if self.pack.wishes.is_verb(self.words, verb.words.start) {
                *verb = Mention::unsaid(verb.words.clone());
            }
        }
        if self.setting.domain.key_slot().is_none() {
            return;
        }
        self.read_opposites(mentions);
        mentions.sort_by_key(|mention| mention.words.start);
        mentions.iter_mut().for_each(|mention| self.direct(mention));
        self.drop_verbs(mentions);
        if !self.setting.in_form {
            self.drop_second_choices(mentions);
            self.join_options(mentions);
            self.lift_slots(mentions);
        }
        // "A flat to rent" does not ask for the rent.
        for name in mentions.iter_mut().filter(|it| it.role == Role::Slot && it.words.len() == 1) {
            if self.pack.cues.comparisons.idioms.ending(&self.words[..name.words.end]).is_some() {
                *name = Mention::unsaid(name.words.clone());
            }
        }
    }

    /// "Unfurnished" is the no of a yes/no slot called "furnished".
    fn read_opposites(&self, mentions: &mut Vec<Mention>) {
        let lexicon = self.setting.lexicon;
        for attribute in self.setting.domain.constraints().iter().map(|slot| slot.attribute) {
            let Some([_, no]) = lexicon.truths(attribute) else { continue };
            for (at, word) in self.words.iter().enumerate() {
                let prefixes = self.pack.cues.comparisons.opposite_prefixes.iter();
                let mut roots = prefixes.filter_map(|prefix| word.text.strip_prefix(prefix.as_str()));
                let is_name = |root: &str| {
                    lexicon.is_name_of(Term::of(root), attribute)
                        || lexicon.may_name(&Word { stem: self.pack.splitter.stem(root), ..word.clone() }, attribute)
                };
                if roots.any(is_name) {
                    mentions.retain(|mention| !mention.words.contains(&at));
                    mentions.push(Mention::new(at..at + 1, Role::Value, attribute, Some(no.clone())));
                }
            }
        }
    }

    fn find(&self, phrases: &Phrases) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.words.len()).filter_map(move |at| {
            let mut cursor = Cursor { words: self.words, at };
            cursor.skip(phrases).then_some(at..cursor.at)
        })
    }

    fn is_called(&self, attribute: usize, parts: &[String]) -> bool {
        let name = fold(&self.setting.domain.attributes[attribute].name);
        parts.iter().any(|part| name.contains(part.as_str()))
    }

    fn is_destination(&self, attribute: usize) -> bool {
        self.is_called(attribute, &self.pack.cues.talk.destination_fields)
    }

    /// A place that two slots have is for the one that "from" or "to" points at.
    fn direct(&self, place: &mut Mention) {
        let cues = &self.pack.cues;
        let senses = self.setting.lexicon.holders(&self.words[place.words.clone()]);
        let &[first, second] = &senses[..] else { return };
        if place.role != Role::Value || self.is_destination(first) == self.is_destination(second) {
            return;
        }
        let before = &self.words[..place.words.start];
        let before = &before[..before.len()
            - usize::from(before.last().is_some_and(|it| self.pack.articles.iter().any(|article| it.text == article)))];
        let is_change =
            cues.corrections.ending(before).is_some() || before.iter().any(|it| cues.values.moves.holds(it));
        let is_destination = match (cues.journeys.to.ending(before), cues.journeys.from.ending(before)) {
            _ if is_change => return,
            (None, None)
                if (Cursor { words: self.words, at: place.words.end }).skip(&cues.talk.to) && place.rival.is_some() =>
            {
                false
            }
            (None, None) => return,
            (to, from) => to > from,
        };
        place.referent.attribute = if self.is_destination(first) == is_destination { first } else { second };
        place.rival = None;
    }

    /// "A train that leaves on Monday" does not ask when it leaves, nor from where.
    fn drop_verbs(&self, mentions: &mut [Mention]) {
        let cues = &self.pack.cues;
        let is_of_journey = |attribute: usize| {
            let slot = self.setting.domain.slots.iter().find(|slot| slot.attribute == attribute);
            slot.is_some_and(|slot| slot.measure == Some(Measure::Time))
                || self.is_destination(attribute)
                || self.is_called(attribute, &cues.journeys.origin_fields)
        };
        for index in 0..mentions.len() {
            let name = &mentions[index];
            if name.role != Role::Slot || !is_of_journey(name.referent.attribute) {
                continue;
            }
            let start = clause_start(self.words, name.words.start);
            let end = clause_end(self.words, name.words.end);
            let is_asking = self.words[start..name.words.start].iter().any(|word| cues.talk.asking.holds(word));
            let is_verb = self.words[name.words.clone()].iter().all(|word| {
                cues.journeys.verbs.holds(word)
                    || cues.talk.from.holds(word)
                    || cues.talk.to.holds(word)
                    || word.is_filler()
            });
            let has_value =
                mentions.iter().any(|it| it.role == Role::Value && (name.words.end..end).contains(&it.words.start));
            if is_verb && has_value && !is_asking {
                mentions[index] = Mention::unsaid(name.words.clone());
            }
        }
    }

    /// "Thai. If there is none, Greek" asks for Thai.
    fn drop_second_choices(&self, mentions: &mut Vec<Mention>) {
        let Some(cue) = self.find(&self.pack.wishes.second_choices).next() else { return };
        let is_value = |mention: &&Mention| mention.role == Role::Value;
        let first = Vec::from_iter(
            mentions.iter().filter(is_value).filter(|it| it.words.end <= cue.start).map(|it| it.referent.attribute),
        );
        let is_second = |it: &Mention| it.words.start >= cue.end && first.contains(&it.referent.attribute);
        let Some(end) = mentions.iter().filter(is_value).find(|it| is_second(it)).map(|it| it.words.end) else {
            return;
        };
        // The words that lead up to it go too, since their "not" and "how about" are no longer about anything.
        let lead = cue.start..end;
        let end = mentions.iter().filter(|it| it.overlaps(&lead)).map(|it| it.words.end).fold(end, usize::max);
        mentions.retain(|mention| !mention.overlaps(&lead));
        for mention in mentions.iter_mut().filter(|it| it.words.start == end && is_second(it)) {
            *mention = Mention::unsaid(mention.words.clone());
        }
        mentions.push(Mention::unsaid(cue.start..end));
    }

    /// "Anywhere in town" lifts the area.
    fn lift_slots(&self, mentions: &mut Vec<Mention>) {
        for (attribute, phrases) in self.setting.lexicon.lifted_by() {
            let has_value = mentions.iter().any(|it| it.role == Role::Value && it.referent.attribute == attribute);
            let is_free = |words: &_| !mentions.iter().any(|it| it.role == Role::Value && it.overlaps(words));
            if let Some(words) = self.find(phrases).find(is_free).filter(|_| !has_value) {
                mentions.retain(|mention| !mention.overlaps(&words));
                mentions.push(Mention::new(words, Role::Value, attribute, Some(DONTCARE.into())));
            }
        }
    }
}
