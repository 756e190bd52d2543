//! Cuts a sentence into phrases that each describe one entry, with what the caller wants done about it.

use serde::Deserialize;

use super::order::Order;
use crate::act::Text;
use crate::domain::{Domain, FieldType, Place};
use crate::understand::form::{Cursor, Phrases};
use crate::understand::mention::{Mention, Referent, Role};
use crate::understand::words::{Word, clause_end};

/// The `[entries]` of `forms.toml`, which describes each.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EntryWords {
    pub counts: Phrases,
    pub articles: Phrases,
    pub definite: Phrases,
    pub pronouns: Phrases,
    that_one: Phrases,
    pub ordinals: Phrases,
    numbered: Phrases,
    every: Phrases,
    links: Phrases,
    and: Phrases,
    another: Phrases,
    add: Phrases,
    remove: Phrases,
    change: Phrases,
    second_thoughts: Phrases,
    afterwards_add: Phrases,
    afterwards_change: Phrases,
    not: Phrases,
    without: Phrases,
    enough: Phrases,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Verb {
    #[default]
    None,
    Add,
    Remove,
    Change,
    /// "Not the pepperoni": what a neighbouring phrase replaces.
    Not,
}

#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub group: usize,
    pub verb: Verb,
    /// By member, in the order said, but for the one that "the" picks out, which comes first.
    pub values: Vec<(usize, Text)>,
    pub count: Option<u32>,
    /// It begins with "a", which counts for less than "one".
    pub has_article: bool,
    pub is_definite: bool,
    /// From 1, or from -1 for the last.
    pub ordinal: Option<i32>,
    pub is_every: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Value {
        group: usize,
        member: usize,
        value: Text,
    },
    Label(usize),
    Count(u32),
    Article,
    Definite,
    ThatOne,
    Ordinal(i32),
    Every,
    Link,
    And,
    Another,
    Verb(Verb),
    /// "No", "actually": a change, but the words keep their own meaning too.
    SecondThought,
    /// A verb that follows its phrase: "too", "instead".
    Afterwards(Verb),
    Enough,
    Other,
}

struct Placed {
    token: Token,
    words: std::ops::Range<usize>,
}

pub struct Found {
    pub phrases: Vec<Phrase>,
    /// "That's all"
    pub is_enough: bool,
    /// For each word, whether the above account for it.
    pub is_used: Vec<bool>,
    pub certainty: f32,
}

struct Scanner<'a> {
    domain: &'a Domain,
    cues: &'a EntryWords,
    words: &'a [Word],
    mentions: &'a [Mention],
}

impl Scanner<'_> {
    fn place(&self, referent: &Referent) -> Option<(Place, FieldType)> {
        let field = self.domain.slots.iter().find(|slot| slot.attribute == referent.attribute)?.field()?;
        Some((field.place, field.kind))
    }

    fn group_of(&self, referent: &Referent) -> Option<usize> {
        match self.place(referent)? {
            (Place::Pattern { group, .. } | Place::List { group }, FieldType::Choice | FieldType::YesNo) => Some(group),
            _ => None,
        }
    }

    /// "Large" is a size of drink beside "cola".
    fn referent<'m>(&self, mention: &'m Mention) -> &'m Referent {
        let beside =
            |other: &&Mention| other.words.start == mention.words.end || other.words.end == mention.words.start;
        let sure = self.mentions.iter().filter(beside).filter(|other| other.rival.is_none());
        let group = sure.max_by_key(|other| other.words.start).and_then(|other| self.group_of(&other.referent));
        let fits = |referent: &&Referent| group.is_some() && self.group_of(referent) == group;
        [&mention.referent].into_iter().chain(&mention.rival).find(fits).unwrap_or(&mention.referent)
    }

    fn of_mention(&self, mention: &Mention) -> Option<Placed> {
        let referent = self.referent(mention);
        let mut words = mention.words.clone();
        let token = match (self.place(referent)?, mention.role) {
            ((Place::List { group }, _), _) => Token::Label(group),
            ((Place::Pattern { group, member }, FieldType::Choice), Role::Value) => {
                Token::Value { group, member, value: referent.value.clone()? }
            }
            ((Place::Pattern { group, member }, FieldType::YesNo), Role::Feature) => {
                let without = self.cues.without.ending(&self.words[..words.start]);
                words.start -= without.unwrap_or(0);
                Token::Value { group, member, value: if without.is_some() { "no" } else { "yes" }.into() }
            }
            _ => return None,
        };
        Some(Placed { token, words })
    }

    /// The longest cue at a word, or else a number.
    fn cue(&self, at: usize, limit: usize) -> Option<Placed> {
        let cues = self.cues;
        type Meaning = fn(i32) -> Token;
        let kinds: [(&Phrases, Meaning); 18] = [
            (&cues.links, |_| Token::Link),
            (&cues.and, |_| Token::And),
            (&cues.counts, |count| Token::Count(count.unsigned_abs())),
            (&cues.articles, |_| Token::Article),
            (&cues.definite, |_| Token::Definite),
            (&cues.that_one, |_| Token::ThatOne),
            (&cues.ordinals, Token::Ordinal),
            (&cues.every, |_| Token::Every),
            (&cues.another, |_| Token::Another),
            (&cues.add, |_| Token::Verb(Verb::Add)),
            (&cues.remove, |_| Token::Verb(Verb::Remove)),
            (&cues.change, |_| Token::Verb(Verb::Change)),
            (&cues.not, |_| Token::Verb(Verb::Not)),
            (&cues.second_thoughts, |_| Token::SecondThought),
            (&cues.afterwards_add, |_| Token::Afterwards(Verb::Add)),
            (&cues.afterwards_change, |_| Token::Afterwards(Verb::Change)),
            (&cues.enough, |_| Token::Enough),
            (&cues.numbered, |_| Token::Other),
        ];
        // No cue runs across a pause: "no, more pepperoni".
        let limit = clause_end(&self.words[..limit], at + 1);
        let start = Cursor { words: &self.words[..limit], at };
        let found = kinds.into_iter().filter_map(|(phrases, meaning)| {
            let mut cursor = start;
            let token = match meaning(cursor.take(phrases)?) {
                Token::Other => Token::Ordinal(cursor.number(1..=99)?),
                token => token,
            };
            Some(Placed { token, words: at..cursor.at })
        });
        let number = || Some(Placed { token: Token::Count(self.words[at].stem.parse().ok()?), words: at..at + 1 });
        found.max_by_key(|placed| placed.words.end).or_else(number)
    }

    fn tokens(&self) -> Vec<Placed> {
        let own: Vec<Placed> = self.mentions.iter().filter_map(|mention| self.of_mention(mention)).collect();
        // A lone number may have been taken for a time, and a stray word for a name, before their neighbours were seen.
        let is_foreign = |at: usize| {
            let is_firm =
                |it: &Mention| it.words.len() > 1 && !matches!(self.place(&it.referent), Some((_, FieldType::Name)));
            self.mentions.iter().any(|it| it.role == Role::Value && it.words.contains(&at) && is_firm(it))
        };
        let mut tokens = Vec::new();
        let mut at = 0;
        while at < self.words.len() {
            let next = own.iter().filter(|placed| placed.words.end > at).min_by_key(|placed| placed.words.start);
            let placed = match next {
                Some(next) if next.words.start <= at => {
                    Some(Placed { token: next.token.clone(), words: at..next.words.end })
                }
                _ if is_foreign(at) => None,
                _ => self.cue(at, next.map_or(self.words.len(), |next| next.words.start)),
            };
            let token = if self.words[at].is_filler() { Token::Link } else { Token::Other };
            let placed = placed.unwrap_or(Placed { token, words: at..at + 1 });
            at = placed.words.end;
            tokens.push(placed);
        }
        tokens
    }
}

/// The phrases so far, and what has been said towards the next.
#[derive(Default)]
struct Builder {
    phrases: Vec<Phrase>,
    next: Phrase,
    /// Whether the last phrase can take more words.
    is_open: bool,
    /// Whether "and" or a pause has come since its last word.
    is_parted: bool,
}

impl Builder {
    fn begin(&mut self, group: usize) {
        let mut phrase = std::mem::take(&mut self.next);
        // "Take off the pepperoni and the Hawaiian"
        if let Some(last) = self.phrases.last().filter(|last| phrase.verb == Verb::None && last.verb != Verb::Not) {
            let goes_on = last.verb == Verb::Add || phrase.is_definite || phrase.ordinal.is_some();
            phrase.verb = if goes_on { last.verb } else { Verb::None };
        }
        self.phrases.push(Phrase { group, ..phrase });
        self.is_open = true;
    }

    /// Goes on with the last phrase if the word fits there, and else begins one.
    fn take(&mut self, group: usize, value: Option<(usize, Text)>) {
        let is_picked = self.next.is_definite;
        let fits = |last: &Phrase| {
            let is_new = value.as_ref().is_none_or(|(member, _)| last.values.iter().all(|(known, _)| known != member));
            (last.group == group || last.values.is_empty() && last.ordinal.is_some()) && is_new
        };
        if !self.is_open || is_picked && self.is_parted || !self.phrases.last().is_some_and(fits) {
            self.begin(group);
        }
        self.next = Phrase::default();
        self.is_parted = false;
        if let Some(last) = self.phrases.last_mut() {
            last.group = group;
            last.is_definite |= is_picked;
            let at = if is_picked { 0 } else { last.values.len() };
            last.values.splice(at..at, value);
        }
    }
}

pub fn find(domain: &Domain, cues: &EntryWords, words: &[Word], mentions: &[Mention], order: &Order<'_>) -> Found {
    let tokens = Scanner { domain, cues, words, mentions }.tokens();
    let ahead = |at: usize| tokens[at + 1..].iter().take_while(|placed| !words[placed.words.start].after_pause);
    // Whether a word leads up to a value or a label, as "two" does in "two more of the small ones".
    let leads = |at: usize| {
        let is_passed =
            |token: &Token| matches!(token, Token::Link | Token::Definite | Token::Another | Token::Verb(Verb::Add));
        ahead(at)
            .find(|it| !is_passed(&it.token))
            .is_some_and(|it| matches!(it.token, Token::Value { .. } | Token::Label(_)))
    };
    let ends_clause =
        |at: usize| ahead(at).find(|it| it.token != Token::Link).is_none_or(|it| it.token != Token::Other);
    let is_pronoun =
        |at: usize| tokens.get(at).is_some_and(|it| it.words.len() == 1 && cues.pronouns.holds(&words[it.words.start]));
    let mut builder = Builder::default();
    let mut is_used = vec![false; words.len()];
    let mut is_enough = false;
    // Words that count only if a phrase follows them.
    let mut waiting = Vec::new();
    for (at, placed) in tokens.iter().enumerate() {
        let after_pause = words[placed.words.start].after_pause;
        builder.is_parted |= after_pause;
        let follows_phrase = builder.is_open && !builder.is_parted;
        let picks_out = |last: &Phrase| last.is_definite || last.ordinal.is_some() || last.is_every;
        let last_picks_out = builder.phrases.last().is_some_and(picks_out);
        let verb = builder.next.verb;
        let is_taken = match &placed.token {
            _ if follows_phrase && is_pronoun(at) && (last_picks_out || !leads(at)) => true,
            Token::Value { group, member, value } => {
                builder.take(*group, Some((*member, value.clone())));
                true
            }
            Token::Label(group) => {
                builder.take(*group, None);
                true
            }
            Token::Count(_) | Token::Article if leads(at) => {
                builder.is_open = false;
                builder.next.has_article = placed.token == Token::Article;
                builder.next.count = if let Token::Count(count) = placed.token { Some(count) } else { None };
                false
            }
            // "Change the Hawaiians to three"
            Token::Count(count) if follows_phrase && last_picks_out && ends_clause(at) => {
                builder.phrases.last_mut().into_iter().for_each(|last| last.count = Some(*count));
                true
            }
            Token::Ordinal(_) | Token::Every
                if leads(at) || is_pronoun(at + 1) || verb != Verb::None && ends_clause(at) =>
            {
                builder.next.ordinal = if let Token::Ordinal(ordinal) = placed.token { Some(ordinal) } else { None };
                builder.next.is_every = placed.token == Token::Every;
                builder.begin(order.present_group());
                builder.is_parted = false;
                true
            }
            Token::ThatOne if verb == Verb::Remove && !leads(at) && ends_clause(at) && order.is_about_one_entry() => {
                builder.begin(order.present_group());
                true
            }
            Token::Another => {
                builder.is_open = false;
                builder.next.verb = Verb::Add;
                let is_alone = !leads(at) && (is_pronoun(at + 1) || ends_clause(at)) && verb != Verb::Not;
                let is_alone = is_alone && !tokens[at..].iter().any(|it| matches!(it.token, Token::Value { .. }));
                is_alone.then(|| builder.begin(order.present_group())).is_some()
            }
            Token::Definite => {
                builder.next.is_definite = leads(at);
                false
            }
            Token::Verb(said) => {
                builder.is_open = false;
                // "I don't want to add a Hawaiian"
                builder.next.verb = if matches!(verb, Verb::Not | Verb::Remove) && !after_pause { verb } else { *said };
                false
            }
            Token::SecondThought => {
                builder.is_open = false;
                builder.next.verb = if verb == Verb::None { Verb::Change } else { verb };
                continue;
            }
            Token::Afterwards(said) if follows_phrase && !leads(at) => {
                builder
                    .phrases
                    .last_mut()
                    .filter(|last| last.verb != Verb::Remove)
                    .into_iter()
                    .for_each(|last| last.verb = *said);
                true
            }
            Token::Afterwards(said) => {
                builder.is_open = false;
                builder.next.verb = *said;
                false
            }
            Token::Enough if order.may_end() && ends_clause(at) => {
                is_enough = true;
                is_used[placed.words.clone()].fill(true);
                continue;
            }
            Token::And => {
                builder.is_parted = true;
                continue;
            }
            Token::Link | Token::ThatOne => continue,
            // The verb was about something else: "change the time, and a Hawaiian".
            _ => {
                if !ends_clause(at)
                    || tokens.get(at + 1).is_none_or(|it| it.token == Token::And || words[it.words.start].after_pause)
                {
                    let is_mention = mentions.iter().any(|mention| mention.overlaps(&placed.words));
                    if is_mention || verb != Verb::Add && ends_clause(at) {
                        builder.next = Phrase::default();
                        waiting.clear();
                    }
                }
                continue;
            }
        };
        waiting.extend(placed.words.clone());
        if is_taken {
            waiting.drain(..).for_each(|word| is_used[word] = true);
        }
    }
    let used = mentions.iter().filter(|mention| is_used[mention.words.start]);
    let certainty = used.map(|mention| mention.certainty).fold(1.0, f32::min);
    Found { phrases: builder.phrases, is_enough, is_used, certainty }
}
