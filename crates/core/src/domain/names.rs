//! People's names in a language: which are common, and which sound alike.

use foldhash::HashMap;
use serde::Deserialize;

use super::fold;
use crate::act::Text;

/// Names further apart than this are not mistaken for one another.
pub const FAR: f32 = 2.0;
/// What an edit to a sound costs. Distances are counted in consonants.
const VOWEL: u32 = 1;
const CONSONANT: u32 = 2;
/// Only this much of a key is compared, which bounds the work.
const LONGEST_KEY: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NamesFile {
    sounds: Vec<(String, String)>,
    #[serde(default)]
    spellings: Vec<String>,
    given: String,
    family: String,
}

/// How a name sounds.
#[derive(Clone, PartialEq, Hash)]
pub struct Key {
    sounds: Text,
    /// Which consonants it has, and how many, to rule most names out quickly.
    consonants: u64,
    consonant_count: usize,
}

/// A set of bytes, in which some share a place.
fn set_of(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0, |set, byte| set | 1 << (byte % 64))
}

fn is_vowel(sound: u8) -> bool {
    matches!(sound, b'a' | b'e' | b'i' | b'o' | b'u')
}

impl Key {
    /// The cost of the edits that turn one into the other, or [`FAR`] if that is less.
    #[inline]
    pub fn distance(&self, other: &Self) -> f32 {
        if self.may_be_near(other) { self.edit_cost(other) } else { FAR }
    }

    /// Edits to two consonants are already far.
    #[inline]
    fn may_be_near(&self, other: &Self) -> bool {
        let is_one_at_most = |set: u64| set & set.wrapping_sub(1) == 0;
        is_one_at_most(self.consonants & !other.consonants)
            && is_one_at_most(other.consonants & !self.consonants)
            && self.consonant_count.abs_diff(other.consonant_count) <= 1
            && self.sounds.len().abs_diff(other.sounds.len()) <= 2
    }

    fn edit_cost(&self, other: &Self) -> f32 {
        let (ours, theirs) = (self.sounds.as_bytes(), other.sounds.as_bytes());
        let cost = |sound: u8| if is_vowel(sound) { VOWEL } else { CONSONANT };
        let theirs = &theirs[..theirs.len().min(LONGEST_KEY)];
        let (mut row, mut costs) = ([0; LONGEST_KEY + 1], [0; LONGEST_KEY]);
        for (at, &sound) in theirs.iter().enumerate() {
            costs[at] = cost(sound);
            row[at + 1] = row[at] + costs[at];
        }
        let in_consonants = |cost: u32| cost as f32 / CONSONANT as f32;
        for &our in ours.iter().take(LONGEST_KEY) {
            let (our_cost, mut diagonal) = (cost(our), row[0]);
            row[0] += our_cost;
            let mut least = row[0];
            for (at, (&their, their_cost)) in theirs.iter().zip(costs).enumerate() {
                let swapped = diagonal + if our == their { 0 } else { our_cost.max(their_cost) };
                diagonal = row[at + 1];
                row[at + 1] = swapped.min(row[at] + their_cost).min(diagonal + our_cost);
                least = least.min(row[at + 1]);
            }
            if in_consonants(least) >= FAR {
                return FAR;
            }
        }
        in_consonants(row[theirs.len()]).min(FAR)
    }
}

pub struct Name {
    pub written: Text,
    pub symbols: Vec<u8>,
    pub key: Key,
    pub is_given: bool,
    pub is_family: bool,
}

#[derive(Default, Deserialize)]
#[serde(from = "NamesFile")]
pub struct Names {
    /// Letters, the set of their bytes, and what they are replaced by.
    sounds: Vec<(String, u64, String)>,
    /// Each is the spellings of one name, where their keys do not show it.
    spellings: Vec<String>,
    all: Vec<Name>,
    by_spelling: HashMap<Text, usize>,
}

impl From<NamesFile> for Names {
    fn from(NamesFile { sounds, spellings, given, family }: NamesFile) -> Self {
        let sounds = sounds.into_iter().map(|(from, to)| (from.clone(), set_of(from.bytes()), to)).collect();
        let mut names = Self { sounds, spellings, all: Vec::new(), by_spelling: HashMap::default() };
        for (list, is_given) in [(given, true), (family, false)] {
            for written in list.split_whitespace() {
                let index = *names.by_spelling.entry(fold(written)).or_insert(names.all.len());
                if index == names.all.len() {
                    names.all.push(Name {
                        written: written.into(),
                        symbols: super::shape::symbols(written),
                        key: names.key(written),
                        is_given,
                        is_family: false,
                    });
                }
                names.all[index].is_family |= !is_given;
            }
        }
        names
    }
}

impl Names {
    pub fn key(&self, name: &str) -> Key {
        let mut key = ["^", &fold(name), "$"].concat();
        let mut bytes = set_of(key.bytes());
        for (from, needed, to) in &self.sounds {
            if needed & !bytes == 0 && key.contains(from.as_str()) {
                key = key.replace(from, to);
                bytes = set_of(key.bytes());
            }
        }
        let mut last = None;
        let sounds: Text = key.trim_matches(['^', '$']).chars().filter(|&it| last.replace(it) != Some(it)).collect();
        let consonants = || sounds.bytes().filter(|&sound| !is_vowel(sound));
        Key { consonants: set_of(consonants()), consonant_count: consonants().count(), sounds }
    }

    /// The given name and the family name: the first word and the last.
    pub fn ends<'a>(&self, name: &'a str) -> [&'a str; 2] {
        let mut words = name.split(' ');
        let given = words.next().unwrap_or_default();
        [given, words.next_back().unwrap_or(given)]
    }

    /// Whether these are one name, as Jon and John are. An added ending makes another: Daniel and Danielle.
    pub fn are_spellings_of_one(&self, one: &str, other: &str) -> bool {
        let adds_ending = |long, short| fold(long).strip_prefix(fold(short).as_str()).is_some_and(|end| end.len() > 1);
        let has = |list: &str, name: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name));
        self.key(one) == self.key(other) && !adds_ending(one, other) && !adds_ending(other, one)
            || self.spellings.iter().any(|list| has(list, one) && has(list, other))
    }

    pub fn get(&self, name: &str) -> Option<&Name> {
        self.by_spelling.get(&fold(name)).map(|&index| &self.all[index])
    }

    pub fn near<'a>(&'a self, key: &Key) -> impl Iterator<Item = &'a Name> {
        self.all.iter().filter(|name| name.key.distance(key) < FAR)
    }

    pub fn all(&self) -> &[Name] {
        &self.all
    }

    /// Whether a caller who hears this could take it for a common name that is spelt otherwise.
    pub fn has_other_spelling(&self, name: &str, is_first: bool) -> bool {
        let (key, folded) = (self.key(name), fold(name));
        let mut rivals = self.all.iter().filter(|other| if is_first { other.is_given } else { other.is_family });
        rivals.any(|other| other.key == key && fold(&other.written) != folded)
    }
}

#[cfg(test)]
mod tests {

    use crate::domain::Language;

    #[test]
    fn names_that_sound_alike_are_told_from_those_that_do_not() {
        let language = Language::default();
        let english = language.names();
        for name in ["Jon", "Catherine", "Stephen", "Geoffrey", "Leigh"] {
            assert!(english.has_other_spelling(name, true), "{name}");
        }
        assert!(english.has_other_spelling("Clarke", false));
        assert!(!english.has_other_spelling("Patel", false));
        assert!(Language::bundled("fr").unwrap().names().has_other_spelling("Dupond", false));
    }
}
