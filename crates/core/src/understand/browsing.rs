//! "The cheapest", "how many are there", "the first one". Such words are taken out, and the rest is read as usual.

use std::ops::Range;

use serde::Deserialize;

use super::form::Phrases;
use super::language::Pack;
use super::mention::{Mention, Role};
use super::words::{Familiarity, Word, clause_start, ends_clause};
use super::{Context, Meaning, Understander, likely_has, ranked};
use crate::act::{Act, ActType};
use crate::domain::{Browse, Domain, Earlier, End, Measure, fold};

/// The most words between "the" and "one" in "the Old Town one".
const LONGEST_DESCRIPTION: usize = 4;
/// The most words in "1600 pounds a month".
const LONGEST_AMOUNT: usize = 4;

/// The contents of `browsing.toml`, which describes each entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BrowseWords {
    places: Phrases,
    articles: Phrases,
    pronouns: Phrases,
    stand_in: String,
    back: Phrases,
    describing: Phrases,
    how_many: Phrases,
    which: Phrases,
    there_are: Phrases,
    things: Phrases,
    options: Phrases,
    leads: Phrases,
    than: Phrases,
    idioms: Phrases,
    degrees: Phrases,
    scales: Vec<Scale>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scale {
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    kinds: Vec<ScaleKind>,
    words: Phrases,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ScaleKind {
    Money,
    Time,
    Date,
}

/// What a sentence asks, and the words that ask it.
struct Found {
    browse: Browse,
    cuts: Vec<Range<usize>>,
}

/// One sentence being searched for such words.
struct Finder<'a> {
    domain: &'a Domain,
    pack: &'a Pack,
    known: &'a BrowseWords,
    context: &'a Context<'a>,
    words: &'a [Word],
    /// Most sentences never need them.
    mentions: &'a dyn Fn() -> &'a [Mention],
}

impl Finder<'_> {
    /// Each place where one of `phrases` stands, with its number.
    fn all<'a>(&'a self, phrases: &'a Phrases) -> impl Iterator<Item = (Range<usize>, i32)> + 'a {
        (1..=self.words.len()).filter_map(|end| {
            let (count, value) = phrases.value_ending(&self.words[..end])?;
            Some((end - count..end, value))
        })
    }

    fn ranges<'a>(&'a self, phrases: &'a Phrases) -> impl Iterator<Item = Range<usize>> + 'a {
        self.all(phrases).map(|(found, _)| found)
    }

    fn is_before(&self, at: usize, phrases: &Phrases) -> bool {
        self.words[..at].last().is_some_and(|word| phrases.holds(word))
    }

    /// The first word from `at` on that is no filler.
    fn next_telling(&self, at: usize) -> Option<usize> {
        (at..self.words.len()).find(|&at| !self.words[at].is_filler())
    }

    fn mention_at(&self, at: usize) -> Option<&Mention> {
        (self.mentions)().iter().find(|mention| mention.words.contains(&at))
    }

    /// The end of "one", or of "flat", if that is what stands at `at`.
    fn noun_at(&self, at: usize) -> Option<usize> {
        let word = self.words.get(at).filter(|word| !word.after_pause)?;
        let entity = || self.mention_at(at).filter(|it| it.role == Role::Redundant).map(|it| it.words.end);
        self.known.pronouns.holds(word).then_some(at + 1).or_else(entity)
    }

    fn is_negated(&self, at: usize) -> bool {
        let clause = clause_start(self.words, at);
        let mut before = self.words[clause..at].iter().rev().filter(|word| !word.is_filler());
        before.next().is_some_and(|word| self.pack.picks.negations.contains(&word.text))
    }

    fn slot_of(&self, mention: &Mention) -> Option<usize> {
        let is_named = |slot: &crate::domain::Slot| slot.attribute == mention.referent.attribute;
        self.domain.constraints().iter().position(is_named).filter(|_| mention.role == Role::Slot)
    }

    /// The typed slot that a scale is about. One that the sentence names comes first.
    fn slot_on(&self, scale: &Scale) -> Option<usize> {
        let typed = || self.domain.constraints().iter().enumerate().filter(|(_, slot)| slot.measure.is_some());
        let by_name = scale.names.iter().flat_map(|name| {
            let name = fold(name);
            typed().filter(move |(_, slot)| fold(&slot.name).split(['_', ' ']).any(|part| part == name))
        });
        let by_kind = scale.kinds.iter().flat_map(|kind| {
            typed().filter(move |(_, slot)| match kind {
                ScaleKind::Money => self.domain.attributes[slot.attribute].currency.is_some(),
                ScaleKind::Time => slot.measure == Some(Measure::Time),
                ScaleKind::Date => slot.measure == Some(Measure::Date),
            })
        });
        let is_named = |slot: usize| (self.mentions)().iter().any(|mention| self.slot_of(mention) == Some(slot));
        by_name.chain(by_kind).map(|(slot, _)| slot).min_by_key(|&slot| !is_named(slot))
    }

    /// "The first one", "go back".
    fn by_place(&self) -> Option<Found> {
        let mut cuts = Vec::from_iter(self.ranges(&self.known.back));
        let mut browse = (!cuts.is_empty()).then_some(Browse::Recall(Earlier::Previous));
        // After a question, "the first one" is more likely one of its answers.
        let is_asking = self.context.said.kind == ActType::Request && !self.context.in_form;
        for (place, number) in self.all(&self.known.places).filter(|_| !is_asking) {
            let noun = self.noun_at(place.end);
            // In a form, "the first" is a day.
            let is_whole = noun.is_some() || ends_clause(self.words, place.end) && !self.context.in_form;
            if !self.is_before(place.start, &self.known.articles) || !is_whole {
                continue;
            }
            if !self.is_negated(place.start - 1) {
                cuts.push(place.start - 1..noun.unwrap_or(place.end));
                browse = Some(Browse::Recall(match number {
                    0 => Earlier::Last,
                    -1 => Earlier::Previous,
                    -2 => Earlier::Other,
                    place => Earlier::Place(place.unsigned_abs() as usize),
                }));
            }
        }
        Some(Found { browse: browse?, cuts })
    }

    /// "The one in Old Town", "the furnished one".
    fn by_description(&self) -> Option<Found> {
        let is_pronoun = |at: &usize| self.known.pronouns.holds(&self.words[*at]);
        let leading = self.ranges(&self.known.describing).find(|found| !self.is_negated(found.start));
        let trailing = || {
            let end = (2..self.words.len()).filter(is_pronoun).find(|&at| ends_clause(self.words, at + 1))?;
            let article = (end.saturating_sub(LONGEST_DESCRIPTION + 1)..end - 1)
                .rfind(|&at| self.known.articles.holds(&self.words[at]))?;
            let is_telling = |at: usize| self.words[at].is_numeric() || self.mention_at(at).is_some();
            let is_one_phrase = !self.words[article + 1..=end].iter().any(|word| word.after_pause);
            (is_one_phrase && (article + 1..end).any(is_telling) && !self.is_negated(article)).then_some(end..end + 1)
        };
        let cuts = leading.or_else(trailing)?.filter(is_pronoun).map(|at| at..at + 1).collect();
        Some(Found { browse: Browse::Recall(Earlier::Described), cuts })
    }

    /// "The cheapest", "more bedrooms".
    fn order(&self) -> Option<Found> {
        self.domain.constraints().iter().find(|slot| slot.measure.is_some())?;
        let named = self.all(&self.known.degrees).filter_map(|(found, degree)| {
            let name = self.mention_at(self.next_telling(found.end)?)?;
            let slot = self.slot_of(name).filter(|&slot| self.domain.slots[slot].measure.is_some())?;
            self.toward(found.clone(), slot, degree, name.words.end)
        });
        let scaled = self.known.scales.iter().flat_map(|scale| {
            self.all(&scale.words)
                .filter_map(|(found, degree)| self.toward(found.clone(), self.slot_on(scale)?, degree, found.end))
        });
        named.chain(scaled).next()
    }

    /// "1600 is too expensive" names its own limit, as "that one is too expensive" does not.
    fn refuses_amount(&self, so_far: &[Word]) -> bool {
        let Some((count, _)) = self.pack.cues.comparisons.refusals.value_ending(so_far) else { return false };
        let subject = &so_far[..so_far.len() - count];
        let is_amount = subject.iter().rev().take(LONGEST_AMOUNT).any(Word::is_numeric);
        is_amount && !self.is_before(subject.len(), &self.known.pronouns)
    }

    /// What the words `found` ask, if they are not part of a bound or of small talk. They reach as far as `end`.
    fn toward(&self, found: Range<usize>, slot: usize, degree: i32, end: usize) -> Option<Found> {
        let so_far = &self.words[..found.end];
        let than = self.ranges(&self.known.than).filter(|than| than.start == end).last();
        let is_bound = self.pack.wishes.bounds_after.ending(so_far).is_some()
            || self.refuses_amount(so_far)
            || than.as_ref().is_some_and(|than| self.words[than.end..].iter().take(2).any(Word::is_numeric));
        if is_bound || self.known.idioms.ending(so_far).is_some() || self.is_negated(found.start) {
            return None;
        }
        let toward = End { slot, is_highest: degree > 0 };
        let noun = self.noun_at(end);
        let has_article = self.is_before(found.start, &self.known.articles);
        let is_in_time = self.domain.slots[slot].measure != Some(Measure::Number);
        let is_alone =
            (0..self.words.len()).all(|at| found.contains(&at) || self.words[at].familiarity <= Familiarity::Grammar);
        let follows_name =
            || found.start > 0 && self.mention_at(found.start - 1).and_then(|it| self.slot_of(it)) == Some(slot);
        let browse = match degree {
            -2 | 2 => Browse::Sort(toward),
            _ if has_article && noun.is_some() => Browse::Recall(Earlier::Nearest(toward)),
            _ if !is_in_time
                || is_alone
                || follows_name()
                || noun.is_some()
                || self.is_before(found.start, &self.known.leads) =>
            {
                Browse::Step(toward)
            }
            _ => return None,
        };
        // As a number, "one" would be a wish.
        let pronoun = noun.filter(|_| self.known.pronouns.holds(&self.words[end]));
        let start = found.start - usize::from(has_article || follows_name());
        let end = than.map(|than| than.end).or(pronoun).unwrap_or(end);
        Some(Found { browse, cuts: std::iter::once(start..end).collect() })
    }

    /// "How many flats are there", but not "how many bedrooms does it have".
    fn count(&self) -> Option<Found> {
        let question = self.ranges(&self.known.how_many).last()?;
        let there_are = Vec::from_iter(self.ranges(&self.known.there_are));
        let thing = self.words.get(question.end).is_some_and(|word| self.known.things.holds(word));
        let counts_rows = |at: usize| match self.mention_at(at) {
            Some(mention) => matches!(mention.role, Role::Value | Role::Feature | Role::Redundant),
            None => {
                self.words[at].is_numeric()
                    || self.words[at].familiarity <= Familiarity::Grammar
                    || there_are.iter().any(|it| it.contains(&at))
            }
        };
        let is_about_offer =
            self.words[question.end..].iter().any(|word| word.text == self.known.stand_in) && there_are.is_empty();
        let is_count = (thing || self.next_telling(question.end).is_none_or(counts_rows)) && !is_about_offer;
        let question = question.start..question.end + usize::from(thing);
        is_count.then(|| Found { browse: Browse::Count, cuts: [question].into_iter().chain(there_are).collect() })
    }

    /// "Which areas do you have", and "what are the options" after a question.
    fn list(&self) -> Option<Found> {
        let is_asking = matches!(self.context.said.kind, ActType::Request | ActType::Confreq);
        if let Some(options) =
            self.ranges(&self.known.options).find(|it| is_asking && ends_clause(self.words, it.end) && it.start <= 1)
        {
            return Some(Found { browse: Browse::List(None), cuts: vec![options] });
        }
        let which = self.ranges(&self.known.which).next()?;
        let there_are =
            self.ranges(&self.known.there_are).filter(|found| found.start > which.end).max_by_key(Range::len)?;
        let mut between = which.end..there_are.start;
        let slot = between.clone().rev().find_map(|at| self.slot_of(self.mention_at(at)?));
        let is_list = slot.is_some() || between.any(|at| self.known.things.holds(&self.words[at]));
        is_list
            .then(|| Found { browse: Browse::List(slot), cuts: std::iter::once(which.start..there_are.end).collect() })
    }

    fn find(&self) -> Option<Found> {
        match self.context.in_form {
            true => self.by_place(),
            false => (self.count().or_else(|| self.list()).or_else(|| self.order()))
                .or_else(|| self.by_place().or_else(|| self.by_description())),
        }
    }
}

impl Understander {
    /// What a sentence asks for in browsing, and the sentence without the words that ask it.
    pub(super) fn browsing(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Option<(Browse, String)> {
        if !domain.can_be_browsed() {
            return None;
        }
        let words = self.pack.splitter.split(sentence);
        let mentions = std::cell::LazyCell::new(|| self.mentions(&words, &self.setting(domain, context)));
        let known = &self.pack.browsing;
        let finder = Finder { domain, pack: &self.pack, known, context, words: &words, mentions: &|| &mentions };
        let Found { browse, cuts } = finder.find()?;
        // A row may be called "The Last One".
        let is_name =
            |it: &Mention| it.role == Role::Value && it.words.len() > 1 && cuts.iter().any(|cut| it.overlaps(cut));
        if self.is_example(&words) || mentions.iter().any(is_name) {
            return None;
        }
        let stand_in = match browse {
            Browse::Recall(Earlier::Described) | Browse::Count | Browse::List(_) | Browse::Step(_) => "",
            Browse::Recall(_) | Browse::Sort(_) => &known.stand_in,
        };
        let mut rest = String::new();
        let mut copied = 0;
        for (_, word) in words.iter().enumerate().filter(|(at, _)| cuts.iter().any(|cut| cut.contains(at))) {
            rest.push_str(&sentence[copied..word.span.start]);
            if copied == 0 {
                rest.push_str(stand_in);
            }
            copied = word.span.end;
        }
        Some((browse, rest + &sentence[copied..]))
    }

    /// The meanings that `understand` finds, with any browsing added to each.
    pub(super) fn with_browsing(
        &self,
        domain: &Domain,
        sentence: &str,
        context: &Context<'_>,
        understand: impl Fn(&str) -> Vec<Meaning>,
    ) -> Vec<Meaning> {
        let whole = understand(sentence);
        let is_aside = |act: &Act| {
            act.items.iter().any(|it| it.slot.as_deref().and_then(|slot| domain.answer_index(slot)).is_some())
        };
        let is_other = |act: &Act| act.kind == ActType::Restart || is_aside(act);
        let is_settled = likely_has(&whole, is_other);
        let Some((browse, rest)) = self.browsing(domain, sentence, context).filter(|_| !is_settled) else {
            return whole;
        };
        let mut meanings = understand(&rest);
        let unexplained = 1.0 - meanings.iter().map(|meaning| meaning.weight).sum::<f32>();
        // "The one in" says nothing by itself.
        if unexplained >= super::LEAST_WEIGHT && browse != Browse::Recall(Earlier::Described) {
            meanings.push(Meaning { acts: Vec::new(), weight: unexplained });
        }
        meanings.iter_mut().for_each(|meaning| meaning.acts.push(browse.act(domain)));
        ranked(meanings)
    }
}
