//! Works a name out part by part from every time that it was said, and lets spellings decide among the guesses.

use super::codes::Hearing;
use crate::act::Text;
use crate::belief::Weighted;
use crate::domain::fold;
use crate::domain::names::{FAR, Key, Name, Names};
use crate::domain::shape::{character, symbols};
use crate::understand::form::capitalised;

/// How likely a part is beforehand: a common name in its usual place, one in the other place, and any other word.
const COMMON: f32 = 1.0;
const MISPLACED: f32 = 0.25;
const UNCOMMON: f32 = 0.08;
/// The same for letters that only a spelling gave, since spellings are misheard often.
const ONLY_SPELT: f32 = 0.002;
/// How like a common name the start or the end of a spelling must be to suggest it, by Jaro's measure.
const SUGGESTIVE: f64 = 0.82;
/// Shorter words in lower case may be particles, such as "van".
const LONGEST_PARTICLE: usize = 3;
/// The chance that a name is written as another that sounds the same, and how fast that falls as they differ.
const HOMOPHONE: f32 = 0.06;
const FALL: f32 = 2.2;
/// The chance that an attempt has nothing to do with a part.
const IRRELEVANT: f32 = 0.001;
/// The chance that the next part of a spelling begins at any one point.
const PART_BEGINS: f32 = 0.3;
/// How much less than the best guess a spelling can make any guess, since it may be of something else.
const OVERRULED: f32 = 1e-4;
/// How many heard words suggest common names, and how many guesses are kept, for each part.
const MOST_SUGGESTING: usize = 5;
const MOST_GUESSES: usize = 7;
const MOST_NAMES: usize = 40;

/// A word that was heard for one part of the name.
struct Said<'a> {
    attempt: usize,
    word: &'a str,
    key: Key,
    weight: f32,
}

struct Guess {
    written: Text,
    score: f32,
}

pub struct NameEvidence<'a> {
    pub names: &'a Names,
    pub said: Vec<&'a Weighted>,
    pub spelt: &'a [Hearing<'a>],
    /// The letters of each spelling, as they were most likely heard.
    pub letters: Vec<Vec<u8>>,
}

fn is_suggested(name: &Name, letters: &[u8], is_first: bool) -> bool {
    let Some(rest) = letters.len().checked_sub(name.symbols.len()) else { return false };
    let stretch = if is_first { &letters[..name.symbols.len()] } else { &letters[rest..] };
    let shared = name.symbols.iter().filter(|symbol| stretch.contains(symbol)).count();
    shared + 2 >= stretch.len() && strsim::generic_jaro(&name.symbols, &stretch.to_vec()) >= SUGGESTIVE
}

impl NameEvidence<'_> {
    /// Candidates with their scores, on no scale.
    pub fn decode(&self) -> Vec<(Text, f32)> {
        let parts = self.parts();
        let mut names: Vec<(Vec<&Text>, f32)> = vec![(Vec::new(), 1.0)];
        let guesses: Vec<_> = parts.iter().enumerate().map(|(at, said)| self.guesses(said, at, parts.len())).collect();
        for guesses in &guesses {
            let longer = names.iter().flat_map(|(start, score)| {
                guesses.iter().map(move |guess| ([&start[..], &[&guess.written]].concat(), score * guess.score))
            });
            names = longer.collect();
            names.sort_by(|a, b| b.1.total_cmp(&a.1));
            names.truncate(MOST_NAMES);
        }
        let joined = |parts: Vec<&Text>| parts.iter().map(|part| part.as_str()).collect::<Vec<_>>().join(" ").into();
        names.into_iter().filter(|(parts, _)| !parts.is_empty()).map(|(parts, score)| (joined(parts), score)).collect()
    }

    /// The words heard for each part. A recording that was cut off has fewer parts than the name.
    fn parts(&self) -> Vec<Vec<Said<'_>>> {
        let all = || self.said.iter().enumerate().flat_map(|(at, said)| said.iter().map(move |one| (at, one)));
        let count = |name: &Text| name.split(' ').count();
        let support = |parts: usize| {
            let weight: f32 = all().filter(|(_, (name, _))| count(name) == parts).map(|(_, (_, weight))| weight).sum();
            weight * if parts == 2 { 4.0 } else { 1.0 }
        };
        let counts = all().map(|(_, (name, _))| count(name));
        let size = counts.max_by(|&a, &b| support(a).total_cmp(&support(b))).unwrap_or(0);
        let mut parts: Vec<Vec<Said<'_>>> = (0..size).map(|_| Vec::new()).collect();
        let (whole, others): (Vec<_>, Vec<_>) = all().partition(|(_, (name, _))| count(name) == size);
        for (attempt, (name, weight)) in whole.into_iter().chain(others) {
            for (at, word) in name.split(' ').enumerate() {
                let key = self.names.key(word);
                let distance = |part: &Vec<Said<'_>>| part.iter().map(|it| it.key.distance(&key)).fold(FAR, f32::min);
                let nearest = || (0..size).min_by(|&a, &b| distance(&parts[a]).total_cmp(&distance(&parts[b])));
                let place =
                    if count(name) == size { Some(at) } else { nearest().filter(|&it| distance(&parts[it]) < FAR) };
                let Some(part) = place.map(|place| &mut parts[place]) else { continue };
                match part.iter_mut().find(|known| known.attempt == attempt && known.word == word) {
                    Some(known) => known.weight += weight,
                    None => part.push(Said { attempt, word, key, weight: *weight }),
                }
            }
        }
        parts
    }

    fn guesses(&self, said: &[Said<'_>], at: usize, parts: usize) -> Vec<Guess> {
        let is_last = at + 1 == parts;
        let fits = |name: &Name| parts == 1 || if is_last { name.is_family } else { name.is_given };
        let add = |guesses: &mut Vec<Guess>, written: &str, key: &Key, otherwise: f32| {
            if !guesses.iter().any(|known| known.written.eq_ignore_ascii_case(written)) {
                let prior =
                    self.names.get(written).map_or(otherwise, |name| if fits(name) { COMMON } else { MISPLACED });
                guesses.push(Guess { written: written.into(), score: prior * self.chance_said(said, written, key) });
            }
        };
        let mut guesses = Vec::new();
        let mut heaviest: Vec<&Said<'_>> = said.iter().collect();
        heaviest.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for one in &heaviest {
            // Recognisers leave a name that is also a word in lower case.
            let is_particle = !is_last && one.word.len() <= LONGEST_PARTICLE && self.names.get(one.word).is_none();
            let written = if is_particle { one.word.to_owned() } else { capitalised(one.word) };
            add(&mut guesses, &written, &one.key, UNCOMMON);
        }
        for one in heaviest.iter().take(MOST_SUGGESTING) {
            self.names.near(&one.key).for_each(|name| add(&mut guesses, &name.written, &name.key, COMMON));
        }
        guesses.sort_by(|a, b| b.score.total_cmp(&a.score));
        guesses.truncate(2 * MOST_GUESSES);
        for word in heaviest.first().into_iter().flat_map(|one| self.respellings(one.word)) {
            add(&mut guesses, &word, &self.names.key(&word), ONLY_SPELT);
        }
        for letters in &self.letters {
            let suggested = self.names.all().iter().filter(|name| fits(name) && is_suggested(name, letters, at == 0));
            suggested.take(MOST_GUESSES).for_each(|name| add(&mut guesses, &name.written, &name.key, COMMON));
        }
        self.heed_spellings(&mut guesses, at, parts);
        guesses.sort_by(|a, b| b.score.total_cmp(&a.score));
        guesses.truncate(MOST_GUESSES);
        let best = guesses.first().map_or(1.0, |best| best.score);
        guesses.iter_mut().for_each(|guess| guess.score /= best);
        guesses
    }

    fn chance_said(&self, said: &[Said<'_>], written: &str, key: &Key) -> f32 {
        let chance = |one: &Said<'_>| match one.key.distance(key) {
            _ if one.word.eq_ignore_ascii_case(written) => 1.0,
            distance if distance < FAR => HOMOPHONE * (-FALL * distance).exp(),
            _ => 0.0,
        };
        let of_attempt = |attempt: usize| {
            IRRELEVANT
                + said.iter().filter(|one| one.attempt == attempt).map(|one| one.weight * chance(one)).sum::<f32>()
        };
        // A recogniser spells a sound the same way every time, so hearing it twice says little more than once.
        (0..self.said.len()).map(of_attempt).product::<f32>().powf((self.said.len() as f32).powf(-0.7))
    }

    /// The stretch of each spelling that is most like a word.
    fn respellings(&self, word: &str) -> impl Iterator<Item = String> {
        let word = fold(word).to_uppercase();
        self.letters.iter().filter_map(move |letters| {
            let letters: String = letters.iter().copied().map(character).filter(char::is_ascii_alphabetic).collect();
            let lengths = word.len().saturating_sub(2).max(2)..=(word.len() + 3).min(letters.len());
            let ends = lengths.flat_map(|length| [&letters[..length], &letters[letters.len() - length..]]);
            let whole = Some(&letters[..]).filter(|all| all.len() <= word.len() + 3 && strsim::jaro(all, &word) > 0.7);
            let best =
                whole.or_else(|| ends.max_by(|a, b| strsim::jaro(a, &word).total_cmp(&strsim::jaro(b, &word))))?;
            (strsim::jaro(best, &word) > 0.6).then(|| capitalised(&best.to_lowercase()))
        })
    }

    /// Weighs the guesses at one part by how well they explain some stretch of each spelling.
    fn heed_spellings(&self, guesses: &mut [Guess], at: usize, parts: usize) {
        for attempt in self.spelt.chunk_by(|a, b| a.attempt == b.attempt) {
            let mut chances = vec![0.0; guesses.len()];
            for Hearing { lattice, weight, .. } in attempt {
                let (before, after) = lattice.around(at > 0, at + 1 < parts, PART_BEGINS);
                let unrelated = lattice.unrelated();
                for (chance, guess) in chances.iter_mut().zip(guesses.iter()) {
                    let row = lattice.after(before.clone(), &symbols(&fold(&guess.written)));
                    *chance += weight * row.iter().zip(&after).map(|(a, b)| a * b).sum::<f32>() / unrelated;
                }
            }
            // Against the odds of 1 that this part was not spelt at all.
            let best = chances.iter().copied().fold(0.0, f32::max);
            let floor = (best * OVERRULED).max(1.0);
            guesses.iter_mut().zip(chances).for_each(|(guess, chance)| guess.score *= 1.0 + chance / floor);
        }
    }
}
