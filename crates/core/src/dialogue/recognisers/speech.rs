//! Speech recognisers' lists of sentences, and Google's and Azure's shapes of them.

use foldhash::HashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{MOST_KEPT, read};
use crate::act::{Hypothesis, Score};
use crate::dialogue::InputError;
use crate::domain::identifier;

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with a transcript and a confidence")]
pub struct Alternative {
    pub transcript: String,
    pub confidence: Option<Score>,
}

impl Alternative {
    fn is_blank(&self) -> bool {
        self.transcript.trim().is_empty()
    }

    /// Zero is how a score is left unset.
    fn score(&self) -> Option<f64> {
        self.confidence.map(|score| score.0).filter(|&score| score > 0.0)
    }
}

/// One stretch of an utterance, with its best alternative first.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with alternatives")]
pub struct Piece {
    pub alternatives: Vec<Alternative>,
    #[serde(alias = "isFinal")]
    pub is_final: Option<bool>,
    /// Only an interim result has it. Protocol buffers leave out an `is_final` that is false.
    pub stability: Option<f64>,
    #[serde(rename = "channelTag", alias = "channel_tag")]
    pub channel: Option<u32>,
}

impl Piece {
    pub fn is_interim(&self) -> bool {
        self.is_final.map_or(self.stability.is_some(), |is_final| !is_final)
    }

    /// Where the best guess is that nothing was said, those below it are guesses at noise.
    fn has_words(&self) -> bool {
        self.alternatives.first().is_some_and(|best| !best.is_blank())
    }
}

/// What one speaker has finished saying.
pub fn utterance(pieces: Vec<Piece>) -> Result<Vec<Hypothesis>, InputError> {
    let (interim, mut settled): (Vec<Piece>, Vec<Piece>) = pieces.into_iter().partition(Piece::is_interim);
    if settled.is_empty() && interim.iter().any(Piece::has_words) {
        return Err(InputError::at("recognised.output", "a final result, since an interim one is not yet a turn"));
    }
    settled.retain(Piece::has_words);
    if settled.array_windows().any(|[one, next]| one.channel != next.channel) {
        return Err(InputError::at("recognised.output", "the results of one audio channel, the caller's"));
    }
    Ok(join(settled))
}

/// The best of each piece in a row, then each sentence that differs from that in one piece, without repeats.
fn join(mut pieces: Vec<Piece>) -> Vec<Hypothesis> {
    pieces.iter_mut().for_each(|piece| piece.alternatives.retain(|it| !it.is_blank()));
    let sentence = |(varied, rank): (usize, usize)| {
        let chosen = pieces.iter().enumerate().map(|(at, it)| &it.alternatives[if at == varied { rank } else { 0 }]);
        let words: Vec<&str> = chosen.clone().map(|alternative| alternative.transcript.trim()).collect();
        // A sentence is as sure as its weakest piece.
        let weakest = chosen.filter_map(Alternative::score).reduce(f64::min);
        let is_scored = rank == 0 || pieces[varied].alternatives[rank].score().is_some();
        Hypothesis::of_text(words.join(" "), weakest.filter(|_| is_scored))
    };
    let choices = pieces
        .iter()
        .enumerate()
        .flat_map(|(at, piece)| (usize::from(at > 0)..piece.alternatives.len()).map(move |rank| (at, rank)));
    let mut seen = HashSet::default();
    choices.take(MOST_KEPT).map(sentence).filter(|it| seen.insert(it.text.as_deref().map(identifier))).collect()
}

pub fn google(output: &Value) -> Result<Vec<Hypothesis>, InputError> {
    #[derive(Deserialize)]
    #[serde(expecting = "a response of Google's Speech-to-Text")]
    struct Response {
        results: Vec<Piece>,
    }
    // Protocol buffers leave an empty list out, so silence is a response with nothing but its bookkeeping.
    let bookkeeping = ["totalbilledtime", "requestid", "metadata", "speechadaptationinfo", "usinglegacymodels"];
    let is_bookkeeping = |field: &String| bookkeeping.contains(&field.replace('_', "").to_lowercase().as_str());
    if output.as_object().is_some_and(|fields| fields.keys().all(is_bookkeeping)) {
        return Ok(Vec::new());
    }
    utterance(read::<Response>(output)?.results)
}

/// The aliases are the names as jambonz passes them on.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "a result of Azure's speech service")]
pub struct Azure {
    /// It marks the shape as Azure's. Any status but success comes without words, and so is silence.
    #[serde(rename = "RecognitionStatus", alias = "recognition_status")]
    _status: IgnoredAny,
    #[serde(alias = "n_best")]
    n_best: Option<Vec<AzureAlternative>>,
    #[serde(alias = "display_text")]
    display_text: Option<String>,
    /// An interim result has it in place of those two.
    text: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "an object with a Confidence and a Display")]
struct AzureAlternative {
    #[serde(alias = "confidence")]
    confidence: Option<Score>,
    #[serde(alias = "display")]
    display: Option<String>,
    #[serde(alias = "lexical")]
    lexical: Option<String>,
}

pub fn azure(result: Azure) -> Result<Vec<Hypothesis>, InputError> {
    if result.text.is_some() && result.n_best.is_none() && result.display_text.is_none() {
        return Err(InputError::at("recognised.output.Text", "DisplayText or NBest, which only a final result has"));
    }
    let listed = result.n_best.into_iter().flatten().map(|it| Alternative {
        transcript: it.display.filter(|words| !words.is_empty()).or(it.lexical).unwrap_or_default(),
        confidence: it.confidence,
    });
    let mut alternatives: Vec<Alternative> = listed.collect();
    if alternatives.is_empty() {
        alternatives.extend(result.display_text.map(|transcript| Alternative { transcript, confidence: None }));
    }
    // Azure's own choice comes first. If that is silence, it stays there.
    if !alternatives.first().is_some_and(Alternative::is_blank) {
        alternatives.sort_by(|a, b| b.score().unwrap_or(0.0).total_cmp(&a.score().unwrap_or(0.0)));
    }
    utterance(vec![Piece { alternatives, ..Piece::default() }])
}
