//! Deepgram's messages: Nova's `Results`, Flux's `TurnInfo`, and the answer for a recording.

use serde::Deserialize;
use serde_json::Value;

use super::read;
use super::speech::{Alternative, Piece, utterance};
use crate::act::{Hypothesis, Score};
use crate::dialogue::InputError;

const FLUX: &str = "TurnInfo";

#[derive(Deserialize)]
#[serde(expecting = "a result of Deepgram's, or a list of them")]
struct Segment {
    channel: Piece,
    /// Which channel, and of how many.
    #[serde(default)]
    channel_index: Vec<u32>,
    is_final: Option<bool>,
    speech_final: Option<bool>,
}

/// Each holds all the words of the turn so far.
#[derive(Deserialize)]
struct TurnInfo {
    event: String,
    #[serde(default)]
    transcript: String,
    #[serde(default)]
    words: Vec<Word>,
}

#[derive(Deserialize)]
struct Word {
    confidence: Option<Score>,
}

#[derive(Deserialize)]
struct Recording {
    results: Channels,
}

#[derive(Deserialize)]
struct Channels {
    channels: Vec<Piece>,
}

impl From<Segment> for Piece {
    fn from(segment: Segment) -> Self {
        Self { channel: segment.channel_index.first().copied(), is_final: segment.is_final, ..segment.channel }
    }
}

impl From<TurnInfo> for Piece {
    fn from(turn: TurnInfo) -> Self {
        // Flux scores only words. Its `end_of_turn_confidence` is of the turn being over.
        let scores: Vec<f64> = turn.words.iter().filter_map(|word| Some(word.confidence?.0)).collect();
        let confidence = (!scores.is_empty()).then(|| Score(scores.iter().sum::<f64>() / scores.len() as f64));
        Self {
            alternatives: vec![Alternative { transcript: turn.transcript, confidence }],
            is_final: Some(turn.event == "EndOfTurn"),
            ..Self::default()
        }
    }
}

/// The messages of one type. Nulls stand in for the rest, so that an error names the right place.
fn of_type<T>(messages: &[Value], is_wanted: fn(&Value) -> bool) -> Result<Vec<Piece>, InputError>
where
    T: for<'a> Deserialize<'a> + Into<Piece>,
{
    let wanted = messages.iter().map(|it| if is_wanted(it) { it.clone() } else { Value::Null }).collect();
    Ok(read::<Vec<Option<T>>>(&wanted)?.into_iter().flatten().map(Into::into).collect())
}

/// One message that ends a turn, a list of all the messages of a turn, or the answer for a recording.
pub fn heard(output: &Value) -> Result<Vec<Hypothesis>, InputError> {
    if let Some(messages) = output.as_array() {
        // Other types of message, such as UtteranceEnd, hold no words.
        let mut pieces = of_type::<Segment>(messages, |it| it.get("type").is_none_or(|kind| kind == "Results"))?;
        pieces.extend(of_type::<TurnInfo>(messages, |it| it["type"] == FLUX)?);
        return utterance(pieces);
    }
    if output["results"].is_object() {
        let channels = read::<Recording>(output)?.results.channels.into_iter().zip(0..);
        return utterance(channels.map(|(piece, channel)| Piece { channel: Some(channel), ..piece }).collect());
    }
    if output["type"] == FLUX {
        let piece = Piece::from(read::<TurnInfo>(output)?);
        if piece.is_interim() {
            return Err(InputError::at("recognised.output.event", "EndOfTurn, since the caller may yet go on"));
        }
        return utterance(vec![piece]);
    }
    let segment: Segment = read(output)?;
    if segment.speech_final.or(segment.is_final) == Some(false) {
        let expected = "true; a segment need not end the turn, so gather the turn's segments and send them as a list";
        return Err(InputError::at("recognised.output.speech_final", expected));
    }
    utterance(vec![segment.channel])
}
