//! Cuts text into a model's tokens, as its `tokenizer.json` says: by BERT's WordPiece, or SentencePiece's unigrams.
//!
//! A caller who says "[SEP]" says just those letters.

use std::path::Path;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

use crate::{ModelError, read_json};

/// SentencePiece's mark for the start of a word.
const WORD_START: char = '▁';
/// SentencePiece's cost of a character that no piece holds, beyond that of the rarest piece.
const UNKNOWN_PENALTY: f32 = 10.0;
/// WordPiece takes a longer word as unknown.
const LONGEST_WORD: usize = 100;
const LONGEST_PIECE_BYTES: usize = 64;

#[derive(Deserialize)]
struct File {
    normalizer: Option<Normalizer>,
    model: Model,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Normalizer {
    #[serde(rename = "type")]
    kind: String,
    lowercase: bool,
    strip_accents: Option<bool>,
}

#[derive(Deserialize)]
struct Model {
    vocab: Box<RawValue>,
}

enum Method {
    WordPiece {
        lowercase: bool,
        strip_accents: bool,
    },
    /// With each token's log probability.
    Unigram {
        scores: Vec<f32>,
        unknown_score: f32,
    },
}

pub struct Tokenizer {
    method: Method,
    ids: HashMap<Box<str>, u32>,
    first: u32,
    last: u32,
    unknown: u32,
}

impl Tokenizer {
    pub fn load(path: &Path, vocabulary_size: usize) -> Result<Self, ModelError> {
        let unsuitable = || ModelError::in_file(path, "expected this model's WordPiece or Unigram tokenizer");
        let file: File = read_json(path)?;
        let vocabulary = file.model.vocab.get();
        let normalizer = file.normalizer.unwrap_or_default();
        let (method, mut ids, marks): (_, HashMap<Box<str>, u32>, _) = if normalizer.kind == "BertNormalizer" {
            let lowercase = normalizer.lowercase;
            let method = Method::WordPiece { lowercase, strip_accents: normalizer.strip_accents.unwrap_or(lowercase) };
            (method, serde_json::from_str(vocabulary).map_err(|_| unsuitable())?, ["[CLS]", "[SEP]", "[UNK]"])
        } else {
            let pieces: Vec<(Box<str>, f32)> = serde_json::from_str(vocabulary).map_err(|_| unsuitable())?;
            let (pieces, scores): (Vec<_>, Vec<f32>) = pieces.into_iter().unzip();
            let unknown_score = scores.iter().copied().fold(0.0, f32::min) - UNKNOWN_PENALTY;
            (Method::Unigram { scores, unknown_score }, pieces.into_iter().zip(0..).collect(), ["<s>", "</s>", "<unk>"])
        };
        if ids.values().any(|&id| id as usize >= vocabulary_size) {
            return Err(unsuitable());
        }
        let [first, last, unknown] = marks.map(|mark| ids.remove(mark).ok_or_else(unsuitable));
        Ok(Self { method, ids, first: first?, last: last?, unknown: unknown? })
    }

    /// At most `limit` tokens, the marks at both ends among them.
    pub fn tokens(&self, text: &str, limit: usize) -> Vec<u32> {
        let is_shown = |c: &char| c.is_whitespace() || !(c.is_other() || *c == char::REPLACEMENT_CHARACTER);
        let shown = text.chars().filter(is_shown);
        let mut tokens = vec![self.first];
        match &self.method {
            &Method::WordPiece { lowercase, strip_accents } => {
                let mut text: String = if strip_accents {
                    shown.nfd().filter(|c| !c.is_mark_nonspacing()).collect()
                } else {
                    shown.collect()
                };
                if lowercase {
                    text = text.chars().flat_map(char::to_lowercase).collect();
                }
                let spaced = |c: char| if stands_alone(c) { format!(" {c} ") } else { c.to_string() };
                for word in text.chars().map(spaced).collect::<String>().split_whitespace() {
                    tokens.extend(self.longest_pieces(word).unwrap_or_else(|| vec![self.unknown]));
                }
            }
            Method::Unigram { scores, unknown_score } => {
                for word in shown.nfkc().collect::<String>().split_whitespace() {
                    tokens.extend(self.likeliest_pieces(&format!("{WORD_START}{word}"), scores, *unknown_score));
                }
            }
        }
        tokens.truncate(limit - 1);
        tokens.push(self.last);
        tokens
    }

    fn longest_pieces(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { "##" };
            let piece = |end| Some((end, *self.ids.get(format!("{prefix}{}", rest.get(..end)?).as_str())?));
            let (end, id) = (1..=rest.len()).rev().find_map(piece)?;
            pieces.push(id);
            rest = &rest[end..];
        }
        Some(pieces)
    }

    /// Viterbi's search (Kudo 2018).
    fn likeliest_pieces(&self, word: &str, scores: &[f32], unknown_score: f32) -> Vec<u32> {
        #[derive(Clone, Copy)]
        struct Step {
            score: f32,
            start: usize,
            id: u32,
        }
        // The last step of the best way to each byte.
        let mut best = vec![Step { score: f32::NEG_INFINITY, start: 0, id: self.unknown }; word.len() + 1];
        best[0].score = 0.0;
        for (start, first) in word.char_indices() {
            for end in start + 1..=word.len().min(start + LONGEST_PIECE_BYTES) {
                let (id, score) = match word.get(start..end).and_then(|piece| self.ids.get(piece)) {
                    Some(&id) => (id, scores[id as usize]),
                    None if end == start + first.len_utf8() => (self.unknown, unknown_score),
                    None => continue,
                };
                let score = best[start].score + score;
                if score > best[end].score {
                    best[end] = Step { score, start, id };
                }
            }
        }
        let steps = std::iter::successors(best.last(), |step| (step.start > 0).then(|| &best[step.start]));
        let mut pieces: Vec<u32> = steps.map(|step| step.id).collect();
        pieces.dedup_by(|a, b| a == b && *a == self.unknown);
        pieces.reverse();
        pieces
    }
}

/// Punctuation, and Chinese characters.
fn stands_alone(c: char) -> bool {
    let is_ideograph = matches!(c as u32, 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2FA1F);
    c.is_ascii_punctuation() || c.is_punctuation() || is_ideograph
}
