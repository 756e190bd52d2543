//! Amazon Lex V2: the answer of its runtime API, or the event that it hands a Lambda function.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use super::intents::{Intent, readings};
use crate::act::{ActType, Hypothesis, Item, Score};
use crate::dialogue::InputError;

const FALLBACK: &str = "FallbackIntent";
/// The fields that we read of those which `RecognizeUtterance` sends gzipped and in base64.
const PACKED: [&str; 3] = ["interpretations", "inputTranscript", "sessionState"];
/// As much as a whole request may hold.
const LARGEST_UNPACKED: usize = 256 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a Lex V2 response or Lambda event")]
pub struct Output {
    interpretations: Vec<Interpretation>,
    input_transcript: Option<String>,
    transcriptions: Option<Vec<Transcription>>,
    session_state: Option<Session>,
}

#[derive(Deserialize)]
struct Session {
    intent: Option<Filled>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interpretation {
    intent: Option<Filled>,
    nlu_confidence: Option<Confidence>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Filled {
    name: String,
    slots: Option<Slots>,
    confirmation_state: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transcription {
    transcription: Option<String>,
    transcription_confidence: Option<Confidence>,
    resolved_context: Option<Context>,
    resolved_slots: Option<Slots>,
}

#[derive(Deserialize)]
struct Context {
    intent: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = r#"expected a number, or an object such as {"score": 0.9}"#)]
enum Confidence {
    InEvent(Score),
    InApi { score: Score },
}

/// A slot that is not filled is null.
type Slots = BTreeMap<String, Option<Slot>>;

#[derive(Deserialize)]
struct Slot {
    value: Option<SlotValue>,
    values: Option<Vec<Slot>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SlotValue {
    interpreted_value: Option<String>,
    resolved_values: Option<Vec<String>>,
    original_value: Option<String>,
}

impl Filled {
    fn is_denied(&self) -> bool {
        self.confirmation_state.as_deref() == Some("Denied")
    }
}

impl Confidence {
    fn score(self) -> f64 {
        let (Self::InEvent(score) | Self::InApi { score }) = self;
        score.0
    }
}

impl SlotValue {
    fn best(&self) -> Option<&str> {
        let resolved = self.resolved_values.iter().flatten();
        self.interpreted_value.iter().chain(resolved).chain(&self.original_value).next().map(String::as_str)
    }
}

impl Transcription {
    fn intent(&self) -> Option<&str> {
        self.resolved_context.as_ref()?.intent.as_deref()
    }

    fn score(&self) -> Option<f64> {
        self.transcription_confidence.map(Confidence::score)
    }
}

fn items(slots: Option<&Slots>) -> Vec<Item> {
    let filled = slots.into_iter().flatten().filter_map(|(name, slot)| Some((name, slot.as_ref()?)));
    filled
        .flat_map(|(name, slot)| {
            let members = slot.values.as_deref().unwrap_or(std::slice::from_ref(slot));
            members.iter().filter_map(move |member| Some(Item::new(name.as_str(), member.value.as_ref()?.best()?)))
        })
        .collect()
}

fn unpack(name: &str, packed: &str) -> Option<Value> {
    let zipped = BASE64_STANDARD.decode(packed).ok()?;
    let mut text = String::new();
    GzDecoder::new(&zipped[..]).take(LARGEST_UNPACKED as u64 + 1).read_to_string(&mut text).ok()?;
    match name {
        _ if text.len() > LARGEST_UNPACKED => None,
        // Lex's reference does not say whether the words are quoted as JSON.
        "inputTranscript" => Some(serde_json::from_str::<String>(&text).unwrap_or(text).into()),
        _ => serde_json::from_str(&text).ok(),
    }
}

/// An answer of `RecognizeUtterance` in the shape of `RecognizeText`'s. Any other output is left as it is.
pub fn unpacked(output: &Value) -> Result<Cow<'_, Value>, InputError> {
    if !output["interpretations"].is_string() {
        return Ok(Cow::Borrowed(output));
    }
    let fields = PACKED.into_iter().filter_map(|name| Some((name, output[name].as_str()?))).map(|(name, packed)| {
        let refusal = || format!("recognised.output.{name}: expected up to 256 KiB, gzipped and in base64");
        Ok((name, unpack(name, packed).ok_or_else(|| InputError::Invalid(refusal()))?))
    });
    fields.collect::<Result<Value, _>>().map(Cow::Owned)
}

/// The interpretations are of the first transcription, and share its weight. Each other one has its own slots.
pub fn interpreted(output: Output) -> Vec<Hypothesis> {
    let transcriptions = output.transcriptions.unwrap_or_default();
    let first = transcriptions.first();
    let denied = output.session_state.and_then(|session| session.intent).filter(Filled::is_denied);
    let negate = ActType::Negate;
    let intents = output.interpretations.iter().filter_map(|interpretation| {
        let intent = interpretation.intent.as_ref().filter(|intent| intent.name != FALLBACK)?;
        // An intent's slots gather over Lex's session; a transcription's are those of this turn alone.
        let fresh = first.filter(|it| it.intent() == Some(&intent.name)).and_then(|it| it.resolved_slots.as_ref());
        let score = interpretation.nlu_confidence.map(Confidence::score);
        // A denied intent still holds the values that were refused.
        Some(match intent.is_denied() || denied.as_ref().is_some_and(|denied| denied.name == intent.name) {
            true => Intent { name: negate.name(), items: items(fresh), score },
            false => Intent { name: &intent.name, items: items(fresh.or(intent.slots.as_ref())), score },
        })
    });
    let sentence = first.and_then(|first| first.transcription.as_deref()).or(output.input_transcript.as_deref());
    let mut hypotheses = readings(sentence, intents);
    if let Some(share) = first.and_then(Transcription::score) {
        for (rank, hypothesis) in hypotheses.iter_mut().enumerate() {
            let own = hypothesis.score.or((rank == 0).then_some(Score(1.0)));
            hypothesis.score = own.map(|own| Score(own.0 * share));
        }
    }
    hypotheses.extend(transcriptions.iter().skip(1).map(|rival| {
        let (name, items) = (rival.intent().unwrap_or(FALLBACK), items(rival.resolved_slots.as_ref()));
        Intent { name, items, score: rival.score() }.hypothesis(rival.transcription.as_deref())
    }));
    hypotheses
}
