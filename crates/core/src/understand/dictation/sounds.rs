//! What a language's letters and digits sound like to a recogniser.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;

use crate::act::Text;
use crate::domain::shape::{SYMBOLS, symbol, symbols};

/// The chance that a character is heard as any one that it does not resemble.
const STRAY: f32 = 0.0012;

/// How far a sound is to be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Clarity {
    /// "Papa"
    Sure,
    /// "P"
    Plain,
    /// The first letter of some other word.
    Vague,
}

/// The chance of hearing one sound, for each character that may have been said.
pub type Chances = [f32; SYMBOLS];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SoundsFile {
    ignored: Vec<Text>,
    repeats: HashMap<Text, usize>,
    as_in: Vec<String>,
    places: HashMap<Text, isize>,
    letter: Vec<Text>,
    digit: Vec<Text>,
    not: Vec<Text>,
    signs: HashMap<Text, char>,
    confusions: Vec<(String, f32)>,
    sure: HashMap<Text, char>,
    sounds: BTreeMap<String, String>,
    written: BTreeMap<char, String>,
}

#[derive(Deserialize)]
#[serde(from = "SoundsFile")]
pub struct Sounds {
    pub ignored: Vec<Text>,
    pub repeats: HashMap<Text, usize>,
    pub as_in: Vec<Vec<Text>>,
    pub places: HashMap<Text, isize>,
    pub letter: Vec<Text>,
    pub digit: Vec<Text>,
    pub not: Vec<Text>,
    pub signs: HashMap<Text, char>,
    pub sure: HashMap<Text, u8>,
    /// The runs of characters that a word may stand for.
    pub readings: HashMap<Text, Vec<Vec<u8>>>,
    pub written: BTreeMap<char, String>,
    /// By clarity, and then by sound.
    chances: [Vec<Chances>; 3],
}

impl From<SoundsFile> for Sounds {
    fn from(file: SoundsFile) -> Self {
        let SoundsFile {
            ignored,
            repeats,
            as_in,
            places,
            letter,
            digit,
            not,
            signs,
            confusions,
            sure,
            sounds,
            written,
        } = file;
        let mut readings: HashMap<Text, Vec<Vec<u8>>> = HashMap::default();
        for (characters, words) in &sounds {
            words
                .split_whitespace()
                .for_each(|word| readings.entry(word.into()).or_default().push(symbols(characters)));
        }
        let table = |right: f32, wrong: f32| -> Vec<Chances> {
            let row = |sound| std::array::from_fn(|said| if said == sound { right } else { wrong });
            (0..SYMBOLS).map(row).collect()
        };
        let mut plain = table(1.0, STRAY);
        for (group, chance) in &confusions {
            let group = symbols(group);
            for (&one, &other) in group.iter().flat_map(|one| group.iter().map(move |other| (one, other))) {
                plain[usize::from(one)][usize::from(other)] += if one == other { 0.0 } else { *chance };
            }
        }
        // "Oscar" is still said for a zero.
        let mut sure_chances = table(1.0, STRAY / 10.0);
        sure_chances[usize::from(b'o' - b'a' + 10)][0] = 0.05;
        Self {
            ignored,
            repeats,
            as_in: as_in.iter().map(|phrase| phrase.split(' ').map(Text::from).collect()).collect(),
            places,
            letter,
            digit,
            not,
            signs,
            sure: sure.into_iter().filter_map(|(word, said)| Some((word, symbol(said)?))).collect(),
            readings,
            written,
            chances: [sure_chances, plain, table(1.0, 0.06)],
        }
    }
}

impl Sounds {
    pub fn chances(&self, clarity: Clarity, sound: u8) -> &Chances {
        &self.chances[clarity as usize][usize::from(sound)]
    }
}
