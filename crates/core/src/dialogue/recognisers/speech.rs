//! Speech recognisers' lists of sentences: Google's, Azure's and Deepgram's.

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
struct Alternative {
    transcript: String,
    confidence: Option<Score>,
}

impl Alternative {
    /// Zero is how a score is left unset.
    fn score(&self) -> Option<f64> {
        self.confidence.map(|score| score.0).filter(|&score| score > 0.0)
    }
}

/// One stretch of an utterance, with its best alternative first.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with alternatives")]
struct Piece {
    alternatives: Vec<Alternative>,
}

/// The best of each piece in a row, then each sentence that differs from that in one piece, without repeats.
fn join(mut pieces: Vec<Piece>) -> Vec<Hypothesis> {
    pieces.iter_mut().for_each(|piece| piece.alternatives.retain(|it| !it.transcript.trim().is_empty()));
    pieces.retain(|piece| !piece.alternatives.is_empty());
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
    Ok(join(read::<Response>(output)?.results))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "a result of Azure's speech service")]
pub struct Azure {
    /// It marks the shape as Azure's. Any status but success comes without words, and so is silence.
    #[serde(rename = "RecognitionStatus")]
    _status: IgnoredAny,
    n_best: Option<Vec<AzureAlternative>>,
    display_text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "an object with a Confidence and a Display")]
struct AzureAlternative {
    confidence: Option<Score>,
    display: Option<String>,
    lexical: Option<String>,
}

pub fn azure(result: Azure) -> Vec<Hypothesis> {
    let listed = result.n_best.into_iter().flatten().map(|it| Alternative {
        transcript: it.display.filter(|words| !words.is_empty()).or(it.lexical).unwrap_or_default(),
        confidence: it.confidence,
    });
    let mut alternatives: Vec<Alternative> = listed.collect();
    if alternatives.is_empty() {
        alternatives.extend(result.display_text.map(|transcript| Alternative { transcript, confidence: None }));
    }
    alternatives.sort_by(|a, b| b.score().unwrap_or(0.0).total_cmp(&a.score().unwrap_or(0.0)));
    join(vec![Piece { alternatives }])
}

/// One message that ends a turn, a list of all the messages of a turn, or the answer for a recording.
pub fn deepgram(output: &Value) -> Result<Vec<Hypothesis>, InputError> {
    #[derive(Deserialize)]
    #[serde(expecting = "a result of Deepgram's, or a list of them")]
    struct Segment {
        channel: Piece,
        is_final: Option<bool>,
        speech_final: Option<bool>,
    }
    #[derive(Deserialize)]
    struct Recording {
        results: Channels,
    }
    #[derive(Deserialize)]
    struct Channels {
        channels: Vec<Piece>,
    }
    if let Some(messages) = output.as_array() {
        // Other types of message, such as UtteranceEnd, hold no words. Nulls keep the rest in their places.
        let has_words = |message: &Value| message.get("type").is_none_or(|kind| kind == "Results");
        let results = messages.iter().map(|it| if has_words(it) { it.clone() } else { Value::Null }).collect();
        let segments = read::<Vec<Option<Segment>>>(&results)?.into_iter().flatten();
        return Ok(join(segments.filter(|it| it.is_final != Some(false)).map(|it| it.channel).collect()));
    }
    if output.get("results").is_some_and(Value::is_object) {
        return Ok(join(read::<Recording>(output)?.results.channels.into_iter().take(1).collect()));
    }
    let segment: Segment = read(output)?;
    if segment.speech_final.or(segment.is_final) == Some(false) {
        let expected = "true; a segment need not end the turn, so gather the turn's segments and send them as a list";
        return Err(InputError::at("recognised.output.speech_final", expected));
    }
    Ok(join(vec![segment.channel]))
}
