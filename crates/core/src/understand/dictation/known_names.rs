//! Whether a name on record is the one that a caller gave. The given name is held to more than the family name,
//! since it is all that tells twins apart.

use std::cell::RefCell;

use foldhash::HashMap;

use super::attempt::Spellings;
use super::names::{Guess, NameEvidence, Said};
use crate::act::Text;
use crate::belief::Weighted;
use crate::domain::fold;
use crate::domain::names::{FAR, Key, Names};
use crate::domain::shape::symbols;

// How well a name must explain what was heard, beside a rival. These were fitted on British callers of the EVI corpus.
/// A given name, beside a different one that sounds like it: until it has been spelt, and after.
const CLEARLY_BETTER: f32 = 3.0;
const AS_WELL: f32 = 1.0;
/// A given name, beside one that it is not mistaken for, or that nobody heard.
const NOT_MUCH_WORSE: f32 = 0.3;
/// A family name, beside any other.
const NOT_FAR_WORSE: f32 = 0.002;
/// What a rival counts for that is no common name: a word that was heard, and letters that only a spelling gave.
const UNCOMMON: f32 = 0.08;
const ONLY_SPELT: f32 = 0.007;
/// What a name's other spellings count for.
const OTHER_SPELLING: f32 = 0.06;
/// How many times likelier a spelling must make a name that sounds like nothing that was said.
const SPELT_OUT: f32 = 100.0;
/// How many guesses at each part are looked up.
const MOST_PAIRED: usize = 4;

/// The given name or the family name, as it was heard.
struct Part<'a> {
    at: usize,
    said: Vec<Said<'a>>,
    spellings: Vec<usize>,
    rivals: Vec<Text>,
    /// Many records share a word.
    fits: RefCell<HashMap<Text, Option<f32>>>,
}

pub(super) struct NameLikeness<'a> {
    evidence: NameEvidence<'a>,
    /// How many words the name was heard to have.
    size: usize,
    /// The first and the last of them.
    ends: Vec<Part<'a>>,
}

impl<'a> NameLikeness<'a> {
    pub fn new(names: &'a Names, said: Vec<&'a Weighted>, spellings: Spellings<'a>) -> Self {
        let evidence = NameEvidence { names, said, spelt: spellings };
        let mut parts = evidence.parts();
        let mut spellings = evidence.spellings_by_part(&parts);
        // A recording that was cut short has only the given name, but a spelling may have the rest.
        if parts.len() == 1 {
            parts.push(Vec::new());
            spellings = vec![Vec::from_iter(0..evidence.spelt.letters.len()); 2];
        }
        let size = parts.len();
        let ends = parts.into_iter().zip(spellings).enumerate().filter(|(at, _)| *at == 0 || at + 1 == size);
        let part = |(at, (said, spellings)): (usize, (Vec<Said<'a>>, Vec<usize>))| {
            let rivals = evidence.guesses(&said, &spellings, at, size).into_iter().map(|guess| guess.written).collect();
            Part { at, said, spellings, rivals, fits: RefCell::default() }
        };
        let ends = ends.map(part).collect();
        Self { evidence, size, ends }
    }

    /// The likeliest given names, each with the likeliest family names.
    pub fn pairs(&self) -> impl Iterator<Item = String> {
        let likeliest =
            |end: usize| self.ends.get(end).into_iter().flat_map(|part| part.rivals.iter().take(MOST_PAIRED));
        likeliest(0).flat_map(move |given| likeliest(1).map(move |family| format!("{given} {family}")))
    }

    pub fn fit(&self, name: &str) -> Option<f32> {
        let [given, family] = self.evidence.names.ends(name);
        let is_spelt_whole =
            || self.evidence.spelt.letters.last() == Some(&symbols(&fold(&format!("{given}{family}"))));
        match &self.ends[..] {
            // The one word that was heard may have been either part.
            [only, last] if last.said.is_empty() && is_spelt_whole() && self.is_near(only, family) => Some(1.0),
            [first, last] if name.contains(' ') => {
                Some(self.remembered_fit(last, family)? * self.remembered_fit(first, given)?)
            }
            [only, last] if last.said.is_empty() => self.remembered_fit(only, given),
            _ => None,
        }
    }

    fn is_near(&self, part: &Part<'_>, word: &str) -> bool {
        let key = self.evidence.names.key(&fold(word));
        part.said.iter().any(|said| said.key.distance(&key) < FAR)
    }

    fn remembered_fit(&self, part: &Part<'_>, word: &str) -> Option<f32> {
        *part.fits.borrow_mut().entry(word.into()).or_insert_with(|| self.fit_part(part, word))
    }

    /// How well each word explains all that was heard of a part.
    fn scores<'w>(&self, part: &Part<'_>, words: impl Iterator<Item = &'w str>) -> Vec<Guess> {
        let evidence = &self.evidence;
        let guess = |word: &str| Guess {
            written: word.into(),
            score: evidence.chance_said(&part.said, word, &evidence.names.key(word)),
        };
        let mut guesses = Vec::from_iter(words.map(guess));
        evidence.heed_spellings(&mut guesses, &part.spellings, part.at, self.size);
        guesses
    }

    fn fit_part(&self, part: &Part<'_>, word: &str) -> Option<f32> {
        let names = self.evidence.names;
        let word = fold(word);
        let key = names.key(&word);
        let is_spelt_out = || {
            let mut alone = [Guess { written: word.clone(), score: 1.0 }];
            self.evidence.heed_spellings(&mut alone, &part.spellings, part.at, self.size);
            alone[0].score >= SPELT_OUT
        };
        if !self.is_near(part, &word) && !is_spelt_out() {
            return None;
        }
        let others = part.rivals.iter().filter(|rival| fold(rival) != word).map(Text::as_str);
        let guesses = self.scores(part, [word.as_str()].into_iter().chain(others));
        let (same, rivals): (Vec<&Guess>, Vec<&Guess>) =
            guesses[1..].iter().partition(|guess| names.are_spellings_of_one(&word, &guess.written));
        let own = same.iter().map(|other| OTHER_SPELLING * other.score).fold(guesses[0].score, f32::max);
        let best = guesses.iter().map(|guess| guess.score).fold(f32::MIN_POSITIVE, f32::max);
        rivals.iter().all(|rival| own >= rival.score * self.needed(part, &key, &rival.written)).then_some(own / best)
    }

    /// The share of a rival's score that a name with this key must have.
    fn needed(&self, part: &Part<'_>, key: &Key, rival: &str) -> f32 {
        let names = self.evidence.names;
        let is_given = part.at == 0;
        let is_common = names.get(rival).is_some_and(|name| if is_given { name.is_given } else { name.is_family });
        let is_heard = part.said.iter().any(|said| said.word.eq_ignore_ascii_case(rival));
        let worth = match (is_common, is_heard) {
            (true, _) => 1.0,
            (false, true) => UNCOMMON,
            (false, false) => ONLY_SPELT,
        };
        if !is_given {
            worth * NOT_FAR_WORSE
        } else if !is_heard || names.key(rival).distance(key) >= FAR {
            worth * NOT_MUCH_WORSE
        } else if is_common && self.evidence.spelt.letters.is_empty() {
            CLEARLY_BETTER
        } else {
            AS_WELL
        }
    }
}
