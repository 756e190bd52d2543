//! Reads a number in words, by a built-in reader or from a language's own list of number words.

use compact_str::{ToCompactString, format_compact};

use crate::act::Text;
use crate::domain::{NumberWords, fold, squeeze};

const HUNDRED: u64 = 100;

/// A number word's value, or `None` for a link such as the "und" of "einundzwanzig".
type Piece = Option<u64>;

pub struct Numerals {
    reader: Option<text2num::Language>,
    settings: NumberWords,
    /// Folded, the longest first.
    pieces: Vec<(Text, Piece)>,
    ordinals: Vec<(Text, u64)>,
}

impl Numerals {
    pub fn new(settings: &NumberWords) -> Self {
        let reader = text2num::get_interpreter_for(&settings.reader);
        let words = settings.words.iter().map(|(word, &value)| (squeeze(word), Some(value)));
        let mut pieces: Vec<_> = words.chain(settings.links.iter().map(|link| (squeeze(link), None))).collect();
        pieces.retain(|(word, _)| !word.is_empty());
        pieces.sort_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        let ordinals = settings.ordinals.iter().map(|(word, &value)| (squeeze(word), value)).collect();
        Self { reader, settings: settings.clone(), pieces, ordinals }
    }

    /// Whether there is a way to read numbers, and any reader that is named exists.
    pub fn is_usable(&self) -> bool {
        self.reader.is_some() || self.settings.reader.is_empty() && !self.settings.words.is_empty()
    }

    pub fn is_link(&self, word: &str) -> bool {
        self.settings.links.iter().any(|link| fold(link) == word)
    }

    /// The figures of "3" as an ordinal, if it is one after this word when a full stop follows: "am 3. März".
    pub fn dotted_ordinal(&self, before: &str, figures: &str) -> Option<Text> {
        let is_ordinal = figures.len() <= 2 && self.settings.before_dotted_ordinal.iter().any(|word| word == before);
        figures.parse().ok().filter(|_| is_ordinal).map(|rank| self.ordinal(rank))
    }

    /// "21" for "twenty one", and "21st" for "twenty first".
    pub fn figures(&self, written: &str) -> Option<Text> {
        self.by_own_words(written).or_else(|| {
            let reader = self.reader.as_ref()?;
            let slip = self.settings.respellings.iter().find(|[typed, _]| written.contains(typed.as_str()));
            let respelt = slip.map(|[typed, meant]| written.replace(typed.as_str(), meant));
            let figures = text2num::text2digits(respelt.as_deref().unwrap_or(written), reader).ok()?;
            figures.starts_with(|c: char| c.is_ascii_digit()).then(|| figures.into())
        })
    }

    fn ordinal(&self, rank: u64) -> Text {
        format_compact!("{rank}{}", self.settings.ordinal_mark)
    }

    fn by_own_words(&self, written: &str) -> Option<Text> {
        if self.settings.words.is_empty() {
            return None;
        }
        let letters = squeeze(written);
        let cardinal = |letters: &str| self.sum(&self.cut(letters)?);
        if let Some(number) = cardinal(&letters) {
            return Some(number.to_compact_string());
        }
        let irregular = self.ordinals.iter().find(|(word, _)| *word == letters).map(|&(_, rank)| rank);
        let mut bare = self.settings.ordinal_suffixes.iter().filter_map(|end| letters.strip_suffix(end.as_str()));
        irregular.or_else(|| bare.find_map(cardinal)).map(|rank| self.ordinal(rank))
    }

    /// Takes the longest number word each time.
    fn cut(&self, mut letters: &str) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        while !letters.is_empty() {
            let (word, piece) = self.pieces.iter().find(|(word, _)| letters.starts_with(word.as_str()))?;
            letters = &letters[word.len()..];
            pieces.push(*piece);
        }
        Some(pieces)
    }

    /// What the pieces come to, unless they are several numbers, as "nine thirty" is.
    fn sum(&self, pieces: &[Piece]) -> Option<u64> {
        let is_scale = |value: u64| value >= HUNDRED && 10_u64.pow(value.ilog10()) == value;
        let (at, largest) = pieces.iter().enumerate().max_by_key(|(_, piece)| **piece)?;
        let largest = (*largest)?;
        let (before, after) = (&pieces[..at], &pieces[at + 1..]);
        let round = match before {
            [] => largest,
            [Some(units @ 1..=9), None] if self.settings.units_first && largest < HUNDRED && largest % 10 == 0 => {
                return (after.is_empty() && largest >= 20).then_some(largest + units);
            }
            _ if is_scale(largest) => {
                self.sum(before).filter(|count| (1..largest).contains(count))?.checked_mul(largest)?
            }
            _ => return None,
        };
        if after.is_empty() {
            return Some(round);
        }
        let rest = self.sum(after.trim_prefix(&[None])).filter(|rest| *rest > 0)?;
        let fits = 10_u64.checked_pow(rest.ilog10() + 1).is_some_and(|room| largest % room == 0);
        // "Diez y cinco" is a time, since fifteen has a word of its own.
        let has_word = largest == 10 && self.pieces.iter().any(|(_, piece)| *piece == Some(largest + rest));
        let is_out_of_order = self.settings.units_first && largest < HUNDRED;
        (fits && !has_word && !is_out_of_order).then(|| round.checked_add(rest))?
    }
}
