//! The format of the second Dialog State Tracking Challenge (Henderson, Thomson and Williams, 2014).

use std::collections::BTreeMap;

use jiff::civil::{Date, Time};
use serde::Deserialize;

use super::{Call, Exchange, Label};
use crate::act::{Act, ActType, Hypothesis, Item, Text};
use crate::dialogue::{Input, Outcome};

/// The recogniser's log scores are overconfident; halving them fits how often its sentences are right.
const ASR_TEMPERATURE: f64 = 0.5;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Log {
    session_id: String,
    session_date: Option<Date>,
    session_time: Option<Time>,
    turns: Vec<LogTurn>,
}

#[derive(Deserialize)]
struct LogTurn {
    output: Output,
    input: Recognition,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Output {
    transcript: Option<String>,
    #[serde(default)]
    dialog_acts: Vec<Triple>,
}

#[derive(Deserialize)]
struct Recognition {
    live: Live,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Live {
    #[serde(default)]
    asr_hyps: Vec<AsrHypothesis>,
    #[serde(default)]
    slu_hyps: Vec<SluHypothesis>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct AsrHypothesis {
    asr_hyp: Text,
    score: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct SluHypothesis {
    slu_hyp: Vec<Triple>,
    score: f64,
}

#[derive(Deserialize)]
struct Triple {
    act: Text,
    slots: Vec<(Text, serde_json::Value)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Labels {
    turns: Vec<LabelTurn>,
    task_information: Option<TaskInformation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct LabelTurn {
    goal_labels: BTreeMap<Text, Text>,
    transcription: Option<String>,
    semantics: Option<Semantics>,
}

#[derive(Deserialize)]
struct Semantics {
    json: Vec<Triple>,
}

#[derive(Deserialize)]
struct TaskInformation {
    feedback: Option<Feedback>,
}

#[derive(Deserialize)]
struct Feedback {
    success: Option<bool>,
}

impl Triple {
    fn items(&self) -> impl Iterator<Item = Item> {
        self.slots.iter().map(|(slot, value)| {
            let value = value.as_str().map_or_else(|| value.to_string().into(), Text::from);
            match slot.as_str() {
                "slot" => Item::bare(value),
                "this" => Item::unslotted(value),
                _ => Item::new(slot.clone(), value),
            }
        })
    }
}

fn caller_acts(triples: &[Triple]) -> Vec<Act> {
    triples.iter().map(|triple| Act::new(ActType::named(&triple.act), triple.items())).collect()
}

/// The corpus gives a system turn as several acts; here it is one.
fn system_act(triples: &[Triple], last_offer: &mut Option<Item>) -> Act {
    let items = |names: &[&str]| -> Vec<Item> {
        names
            .iter()
            .flat_map(|&name| triples.iter().filter(move |triple| triple.act == name))
            .flat_map(Triple::items)
            .collect()
    };
    let has = |name: &str| triples.iter().any(|triple| triple.act == name);
    if has("canthelp") {
        let exceptions = items(&["canthelp.exception"]).into_iter().map(Item::negate);
        return Act::new(ActType::Canthelp, items(&["canthelp"]).into_iter().chain(exceptions));
    }
    if has("offer") {
        let items = items(&["offer", "inform"]);
        let is_again = std::mem::replace(last_offer, items.first().cloned()).as_ref() == items.first();
        return Act::new(if is_again && items.len() > 1 { ActType::Inform } else { ActType::Offer }, items);
    }
    match triples.first().map_or("null", |triple| &triple.act) {
        _ if has("impl-conf") && has("request") => Act::new(ActType::Confreq, items(&["impl-conf", "request"])),
        "welcomemsg" => Act::bare(ActType::Hello),
        "expl-conf" => Act::new(ActType::Confirm, items(&["expl-conf"])),
        name => Act::new(ActType::named(name), items(&[name])),
    }
}

pub fn call(log: Log, labels: Option<Labels>) -> Result<Call, String> {
    let success = labels.as_ref().and_then(|labels| labels.task_information.as_ref()?.feedback.as_ref()?.success);
    if let Some(labels) = labels.as_ref().filter(|labels| labels.turns.len() != log.turns.len()) {
        return Err(format!("the log has {} turns and the labels have {}", log.turns.len(), labels.turns.len()));
    }
    let mut labels = labels.into_iter().flat_map(|labels| labels.turns).map(|turn| Label {
        goal: turn.goal_labels,
        acts: turn.semantics.map(|semantics| caller_acts(&semantics.json)),
        transcription: turn.transcription,
    });
    let mut last_offer = None;
    let exchange = |LogTurn { output, input: Recognition { live } }| {
        let top = live.asr_hyps.iter().map(|hypothesis| hypothesis.score).fold(f64::MIN, f64::max);
        let odds = |hypothesis: &AsrHypothesis| (ASR_TEMPERATURE * (hypothesis.score - top)).exp();
        let total: f64 = live.asr_hyps.iter().map(odds).sum();
        let transcripts = live
            .asr_hyps
            .iter()
            .map(|hypothesis| Hypothesis::of_text(hypothesis.asr_hyp.clone(), Some(odds(hypothesis) / total)));
        let hypotheses = live
            .slu_hyps
            .iter()
            .map(|hypothesis| Hypothesis::of_acts(caller_acts(&hypothesis.slu_hyp), Some(hypothesis.score.max(0.0))));
        Exchange {
            said: system_act(&output.dialog_acts, &mut last_offer),
            prompt: output.transcript,
            input: Input { transcripts: Some(transcripts.collect()), ..Input::of(hypotheses.collect()) },
            label: labels.next(),
        }
    };
    let started = log.session_date.map(|date| date.to_datetime(log.session_time.unwrap_or_default()));
    Ok(Call {
        id: log.session_id,
        started: started.and_then(|started| jiff::tz::TimeZone::UTC.to_timestamp(started).ok()),
        learn: true,
        time_zone: None,
        slots: BTreeMap::new(),
        turns: log.turns.into_iter().map(exchange).collect(),
        last_said: None,
        outcome: success.map(Outcome::of),
        record: None,
    })
}
