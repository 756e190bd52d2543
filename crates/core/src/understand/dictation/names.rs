//! Works a name out part by part from every time that it was said, and lets spellings decide among the guesses.

use super::attempt::Spellings;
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
/// The least score of letters that were cleanly spelt, however they sound: Niamh is said as Neeve.
const CLEANLY_SPELT: f32 = 0.002;
/// How like a common name the start or the end of a spelling must be to suggest it, by Jaro's measure.
const SUGGESTIVE: f64 = 0.82;
/// How like a word some letters must be to spell it.
const SAME_WORD: f64 = 0.65;
/// How many more letters a part may have than were heard in it.
const MOST_SILENT: usize = 3;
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
pub struct Said<'a> {
    attempt: usize,
    pub word: &'a str,
    pub key: Key,
    pub weight: f32,
}

pub struct Guess {
    pub written: Text,
    pub score: f32,
}

pub struct NameEvidence<'a> {
    pub names: &'a Names,
    pub said: Vec<&'a Weighted>,
    pub spelt: Spellings<'a>,
}

/// The part that a spelling is most like, unless it is more like the whole name. The same letters cannot spell two parts.
fn only_part_spelt(letters: &[u8], parts: &[Vec<Said<'_>>]) -> Option<usize> {
    let likeliest = |part: &Vec<Said<'_>>| {
        part.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).map_or_default(|one| symbols(&fold(one.word)))
    };
    let words: Vec<Vec<u8>> = parts.iter().map(likeliest).collect();
    let letters = letters.to_vec();
    let likeness = |at: &usize| strsim::generic_jaro(&words[*at], &letters);
    let nearest = (0..words.len()).rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    let is_short = letters.len() <= words[nearest].len() + MOST_SILENT;
    (is_short && likeness(&nearest) >= strsim::generic_jaro(&words.concat(), &letters)).then_some(nearest)
}

fn is_suggested(name: &Name, letters: &[u8], is_first: bool) -> bool {
    let Some(rest) = letters.len().checked_sub(name.symbols.len()) else { return false };
    let stretch = if is_first { &letters[..name.symbols.len()] } else { &letters[rest..] };
    let shared = name.symbols.iter().filter(|symbol| stretch.contains(symbol)).count();
    shared + 2 >= stretch.len() && strsim::generic_jaro(&name.symbols, &stretch.to_vec()) >= SUGGESTIVE
}

impl<'a> NameEvidence<'a> {
    /// Candidates with their scores, on no scale.
    pub fn decode(&self) -> Vec<(Text, f32)> {
        let parts = self.parts();
        let mut names: Vec<(Vec<&Text>, f32)> = vec![(Vec::new(), 1.0)];
        let spellings = self.spellings_by_part(&parts);
        let guess = |(at, said): (usize, &Vec<Said<'_>>)| self.guesses(said, &spellings[at], at, parts.len());
        let guesses: Vec<_> = parts.iter().enumerate().map(guess).collect();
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

    /// For each part, the spellings that may hold it.
    pub fn spellings_by_part(&self, parts: &[Vec<Said<'_>>]) -> Vec<Vec<usize>> {
        let owners = Vec::from_iter(self.spelt.letters.iter().map(|letters| only_part_spelt(letters, parts)));
        let of_part = |at| (0..owners.len()).filter(|&it| owners[it].is_none_or(|owner| owner == at)).collect();
        (0..parts.len()).map(of_part).collect()
    }

    /// The words heard for each part. A recording that was cut off has fewer parts than the name.
    pub fn parts(&self) -> Vec<Vec<Said<'a>>> {
        let all = || self.said.iter().copied().enumerate().flat_map(|(at, said)| said.iter().map(move |one| (at, one)));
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

    /// `spellings` are those that may hold this part.
    pub fn guesses(&self, said: &[Said<'_>], spellings: &[usize], at: usize, parts: usize) -> Vec<Guess> {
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
        for (&spelling, one) in spellings.iter().flat_map(|spelling| Some(spelling).zip(heaviest.first())) {
            let Some(word) = self.respelling(one.word, spelling) else { continue };
            add(&mut guesses, &word, &self.names.key(&word), ONLY_SPELT);
            let clean = guesses.iter_mut().filter(|guess| self.spelt.are_clean[spelling] && guess.written == word);
            clean.for_each(|guess| guess.score = guess.score.max(CLEANLY_SPELT));
        }
        for letters in spellings.iter().map(|&spelling| &self.spelt.letters[spelling]) {
            let suggested = self.names.all().iter().filter(|name| fits(name) && is_suggested(name, letters, at == 0));
            suggested.take(MOST_GUESSES).for_each(|name| add(&mut guesses, &name.written, &name.key, COMMON));
        }
        self.heed_spellings(&mut guesses, spellings, at, parts);
        guesses.sort_by(|a, b| b.score.total_cmp(&a.score));
        guesses.truncate(MOST_GUESSES);
        let best = guesses.first().map_or(1.0, |best| best.score);
        guesses.iter_mut().for_each(|guess| guess.score /= best);
        guesses
    }

    pub fn chance_said(&self, said: &[Said<'_>], written: &str, key: &Key) -> f32 {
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

    /// The stretch of a spelling that is most like a word.
    fn respelling(&self, word: &str, spelling: usize) -> Option<String> {
        let word = fold(word).to_uppercase();
        let letters = self.spelt.letters[spelling].iter().copied().map(character);
        let letters: String = letters.filter(char::is_ascii_alphabetic).collect();
        let likeness = |stretch: &str| strsim::jaro(stretch, &word);
        let longest = word.len() + MOST_SILENT;
        if (2..=longest).contains(&letters.len()) && (self.spelt.are_clean[spelling] || likeness(&letters) > SAME_WORD)
        {
            return Some(capitalised(&letters.to_lowercase()));
        }
        let lengths = word.len().saturating_sub(2).max(2)..=longest.min(letters.len());
        let ends = lengths.flat_map(|length| [&letters[..length], &letters[letters.len() - length..]]);
        let best = ends.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        (likeness(best) > SAME_WORD).then(|| capitalised(&best.to_lowercase()))
    }

    /// Weighs the guesses at one part by how well they explain some stretch of each spelling.
    pub fn heed_spellings(&self, guesses: &mut [Guess], spellings: &[usize], at: usize, parts: usize) {
        for attempt in
            self.spelt.hearings.chunk_by(|a, b| a.attempt == b.attempt).filter(|it| spellings.contains(&it[0].attempt))
        {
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
