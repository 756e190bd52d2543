//! What confirmed values have shown of a line's recogniser: the words that it writes for characters and months,
//! and how far the order of its alternatives can be trusted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A word counts once it has stood for the same thing in this many different values.
const LEAST_VALUES: u32 = 4;
/// It must also have done so in this share of the dialogues that had it.
const MAJORITY: f32 = 2.0 / 3.0;
const MOST_WORDS: usize = 512;
const MOST_MEANINGS: usize = 4;
/// A word's counts are halved at this many dialogues, so that they follow a change of recogniser.
const WORD_MEMORY: u8 = 64;

/// The powers that a list's weights may be raised to. Below 1, its later alternatives count for more.
const POWERS: [f32; 7] = [0.3, 0.45, 0.67, 1.0, 1.5, 2.2, 3.3];
const AS_GIVEN: usize = 3;
/// The chance that a list's label is wrong, which bounds what one dialogue can say against a power.
const MISLABELLED: f32 = 0.02;
/// The log-likelihood by which a power must beat the weights as they are given, and the dialogues that it takes.
const CLEAR_GAIN: f32 = 8.0;
const LEAST_DIALOGUES: u32 = 30;
/// What is left of the evidence on powers after each dialogue.
const TRUST_KEPT: f32 = 0.998;

/// So short a hash is shared by many words and names, and tells none of them.
pub type WordHash = u16;

/// All that a word can be learnt to stand for. A month comes last, so it wins a tie with its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Meant {
    /// A digit or a capital letter.
    Character(char),
    /// From 1.
    Month(u8),
}

impl Meant {
    fn exists(self) -> bool {
        match self {
            Self::Character(character) => character.is_ascii_digit() || character.is_ascii_uppercase(),
            Self::Month(month) => (1..=12).contains(&month),
        }
    }
}

/// A word that came with a value which was later confirmed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub word: WordHash,
    /// What it may have stood for. Empty if it was no part of the value, or was read rightly as it was.
    pub meant: Vec<Meant>,
    /// A hash of the value, of which five bits are used.
    pub value: u8,
}

/// An N-best list in which some alternatives were nearer than others to the confirmed value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelledList {
    pub is_scored: bool,
    /// Each one's weight, and whether it was among the nearest.
    pub alternatives: Vec<(f32, bool)>,
}

impl LabelledList {
    fn log_likelihood(&self, power: f32) -> f32 {
        let mass = |only_right: bool| -> f32 {
            let counted = self.alternatives.iter().filter(|(_, is_right)| *is_right || !only_right);
            counted.map(|(weight, _)| weight.powf(power)).sum()
        };
        let share = mass(true) / mass(false);
        (MISLABELLED + if (0.0..=1.0).contains(&share) { share } else { 0.0 }).ln()
    }
}

/// What one dialogue shows of the recogniser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// Only the first of each word counts.
    pub sightings: Vec<Sighting>,
    pub lists: Vec<LabelledList>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Tally {
    meant: Meant,
    dialogues: u8,
    /// One bit for each value's hash, so a caller who rings again and again sets just one.
    values: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct WordCounts {
    hash: WordHash,
    dialogues: u8,
    meanings: Vec<Tally>,
}

impl WordCounts {
    fn settled(&self) -> Option<Meant> {
        let best = self.meanings.iter().max_by_key(|tally| (tally.dialogues, tally.meant))?;
        let is_majority = f32::from(best.dialogues) >= MAJORITY * f32::from(self.dialogues);
        (is_majority && best.values.count_ones() >= LEAST_VALUES).then_some(best.meant)
    }

    fn count(&mut self, sighting: &Sighting) {
        if self.dialogues >= WORD_MEMORY {
            self.dialogues /= 2;
            self.meanings.iter_mut().for_each(|tally| tally.dialogues /= 2);
            self.meanings.retain(|tally| tally.dialogues > 0);
        }
        self.dialogues += 1;
        for &meant in sighting.meant.iter().filter(|meant| meant.exists()) {
            let known = self.meanings.extract_if(.., |tally| tally.meant == meant).last();
            let Tally { dialogues, values, .. } = known.unwrap_or(Tally { meant, dialogues: 0, values: 0 });
            let values = values | 1 << (u32::from(sighting.value) % u32::BITS);
            self.meanings.insert(0, Tally { meant, dialogues: self.dialogues.min(dialogues + 1), values });
        }
        self.meanings.sort_by_key(|tally| std::cmp::Reverse(tally.dialogues));
        self.meanings.truncate(MOST_MEANINGS);
    }
}

/// How well each power has foretold which alternatives were right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Trust {
    dialogues: u32,
    log_likelihoods: [f32; POWERS.len()],
}

impl Trust {
    /// A dialogue's lists count as one between them.
    fn count(&mut self, lists: &[&LabelledList]) {
        if lists.is_empty() {
            return;
        }
        self.dialogues = self.dialogues.saturating_add(1);
        for (sum, power) in self.log_likelihoods.iter_mut().zip(POWERS) {
            let total: f32 = lists.iter().map(|list| list.log_likelihood(power)).sum();
            *sum = TRUST_KEPT * *sum + total / lists.len() as f32;
        }
    }

    fn power(&self) -> Option<f32> {
        let (best, power) = self.log_likelihoods.into_iter().zip(POWERS).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (self.dialogues >= LEAST_DIALOGUES && best >= self.log_likelihoods[AS_GIVEN] + CLEAR_GAIN).then_some(power)
    }
}

/// What has been learnt of the speech recogniser. It holds no caller's words or values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Recogniser {
    /// The one that has gone longest without standing for anything comes first.
    words: Vec<WordCounts>,
    /// For lists with no scores.
    ranks: Trust,
    scores: Trust,
}

impl Recogniser {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What the recogniser means by a word, if enough dialogues agree.
    pub fn meant_by(&self, word: WordHash) -> Option<Meant> {
        self.words.iter().find(|counts| counts.hash == word)?.settled()
    }

    /// The power to raise a list's weights to, if they are clearly better so.
    pub fn power(&self, is_scored: bool) -> Option<f32> {
        if is_scored { self.scores.power() } else { self.ranks.power() }
    }

    /// Counts one dialogue.
    pub fn learn(&mut self, labels: &Labels) {
        for (at, sighting) in labels.sightings.iter().enumerate() {
            if labels.sightings[..at].iter().all(|earlier| earlier.word != sighting.word) {
                self.count(sighting);
            }
        }
        let (scored, unscored): (Vec<_>, Vec<_>) = labels.lists.iter().partition(|list| list.is_scored);
        self.scores.count(&scored);
        self.ranks.count(&unscored);
    }

    fn count(&mut self, sighting: &Sighting) {
        let known = self.words.iter().position(|counts| counts.hash == sighting.word);
        // A word that has never stood for anything, such as a name said beside the value, leaves no trace.
        if sighting.meant.is_empty() {
            return known.into_iter().for_each(|at| self.words[at].count(sighting));
        }
        let new = WordCounts { hash: sighting.word, dialogues: 0, meanings: Vec::new() };
        let mut counts = known.map_or(new, |at| self.words.remove(at));
        counts.count(sighting);
        if self.words.len() >= MOST_WORDS {
            self.words.remove(self.words.iter().position(|counts| counts.settled().is_none()).unwrap_or(0));
        }
        self.words.push(counts);
    }

    /// Says why one that was read from a file cannot be used.
    pub fn check(&self) -> Result<(), String> {
        let is_sound = |counts: &WordCounts| {
            let is_sound = |tally: &Tally| tally.meant.exists() && tally.dialogues <= counts.dialogues;
            counts.dialogues <= WORD_MEMORY
                && counts.meanings.len() <= MOST_MEANINGS
                && counts.meanings.iter().all(is_sound)
        };
        let mut sums = self.ranks.log_likelihoods.iter().chain(&self.scores.log_likelihoods);
        match self.words.len() <= MOST_WORDS && self.words.iter().all(is_sound) && sums.all(|sum| sum.is_finite()) {
            true => Ok(()),
            false => Err("recogniser: expected counts as `turnwise policy export` wrote them".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEVEN: Meant = Meant::Character('7');

    fn dialogue(word: WordHash, meant: &[Meant], value: u8) -> Labels {
        Labels { sightings: vec![Sighting { word, meant: meant.to_vec(), value }], lists: Vec::new() }
    }

    #[test]
    fn neither_one_dialogue_nor_one_value_teaches_a_word() {
        let mut recogniser = Recogniser::default();
        let sightings = (0..20).flat_map(|value| dialogue(1, &[SEVEN], value).sightings).collect();
        recogniser.learn(&Labels { sightings, lists: Vec::new() });
        (0..200).for_each(|_| recogniser.learn(&dialogue(1, &[SEVEN], 0)));
        assert_eq!(recogniser.meant_by(1), None);
        (1..4).for_each(|value| recogniser.learn(&dialogue(1, &[SEVEN], value)));
        assert_eq!(recogniser.meant_by(1), Some(SEVEN));
    }

    #[test]
    fn a_word_needs_a_clear_majority_and_follows_a_change() {
        let mut recogniser = Recogniser::default();
        (0..250).for_each(|value| recogniser.learn(&dialogue(1, &[SEVEN], value)));
        (0..30).for_each(|value| recogniser.learn(&dialogue(1, &[], value)));
        assert_eq!(recogniser.meant_by(1), None);
        (0..80).for_each(|value| recogniser.learn(&dialogue(1, &[Meant::Month(3)], value)));
        assert_eq!(recogniser.meant_by(1), Some(Meant::Month(3)));
    }

    #[test]
    fn a_flood_of_new_words_is_bounded_and_pushes_out_nothing_settled() {
        let mut recogniser = Recogniser::default();
        (0..4).for_each(|value| recogniser.learn(&dialogue(0, &[SEVEN], value)));
        (1..3000).for_each(|word| recogniser.learn(&dialogue(word, &[SEVEN], 0)));
        assert_eq!((recogniser.words.len(), recogniser.meant_by(0)), (MOST_WORDS, Some(SEVEN)));
        assert_eq!(recogniser.check(), Ok(()));
        recogniser.words[0].meanings[0].meant = Meant::Month(13);
        assert!(recogniser.check().is_err());
    }

    #[test]
    fn weights_are_flattened_or_sharpened_only_when_many_dialogues_show_them_wrong() {
        let power = |dialogues: usize, second_is_right_every: usize| {
            let mut recogniser = Recogniser::default();
            for number in 1..=dialogues {
                let is_second = number % second_is_right_every == 0;
                let list = LabelledList { is_scored: true, alternatives: vec![(0.8, !is_second), (0.2, is_second)] };
                recogniser.learn(&Labels { sightings: Vec::new(), lists: vec![list; 20] });
            }
            assert_eq!(recogniser.power(false), None);
            recogniser.power(true)
        };
        assert!(power(200, 2).is_some_and(|power| power < 1.0));
        assert!(power(200, 100).is_some_and(|power| power > 1.0));
        assert_eq!((power(200, 5), power(20, 1)), (None, None));
    }
}
