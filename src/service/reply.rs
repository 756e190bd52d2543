//! A reply, written once as JSON: the bytes that are stored are the bytes that are sent, now and on a retry.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Result;
use crate::act::{Act, Text};
use crate::dialogue::{Bot, BotTurn, Dialogue, Handoff, TaskTurn};

/// A JSON object.
#[derive(Clone, Debug)]
pub struct Reply(pub String);

/// The parts of a reply that a channel needs.
#[derive(Clone, Debug, Deserialize)]
pub struct ReplyView {
    pub id: String,
    pub turn: u32,
    pub task: Option<Text>,
    pub act: Act,
    pub text: String,
    pub done: bool,
    pub handoff: Option<Box<Handoff>>,
    #[serde(default)]
    pub choices: Vec<Offered>,
}

#[derive(Serialize, JsonSchema)]
struct Candidate<'a> {
    act: &'a Act,
    /// The reward that it is expected to lead to.
    value: f64,
    deviation: f64,
    /// Of its being chosen.
    probability: f64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Lookup")]
struct Question {
    name: String,
    slots: Map<String, Value>,
    /// The values of each task that this one needs.
    needs: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Choice")]
pub struct Offered {
    pub value: String,
    /// What it is called aloud.
    pub text: String,
}

impl Question {
    fn of(bot: &Bot<'_>, dialogue: &Dialogue) -> Option<Self> {
        let lookup = bot.awaits_front_end(dialogue).then(|| bot.pending_lookup(dialogue))??;
        let domain = bot.speaking_domain(dialogue);
        let values =
            |values: Vec<(Text, Text)>| values.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let needs = bot.needed_values(dialogue).into_iter().map(|(task, known)| (task.into(), values(known)));
        Some(Self {
            name: lookup.name.to_string(),
            slots: domain.submitted_values(dialogue.act()),
            needs: needs.collect(),
        })
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reply")]
pub struct TurnReply<'a> {
    id: &'a str,
    turn: u32,
    /// Only from a bot: the task that the act belongs to, or null.
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Option<&'a str>>,
    act: &'a Act,
    text: String,
    done: bool,
    /// With the last reply of a call that needed a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    handoff: Option<Handoff>,
    /// With a `lookup` that is for the front end to answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    lookup: Option<Question>,
    /// The looked-up values that the text offers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    choices: Vec<Offered>,
    /// The version that chose the act.
    policy: i64,
    /// What was taken as noise.
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BeliefSchema>")]
    belief: Option<BTreeMap<Text, BTreeMap<Text, f32>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<Vec<Candidate<'a>>>,
}

/// For each slot, its values' probabilities. What they leave of 1 was not given, or not caught.
#[derive(JsonSchema)]
#[schemars(rename = "Belief")]
#[expect(dead_code, reason = "only its schema is used")]
pub(super) struct BeliefSchema(BTreeMap<String, BTreeMap<String, Probability>>);

#[derive(JsonSchema)]
#[schemars(inline)]
#[expect(dead_code, reason = "only its schema is used")]
struct Probability(#[schemars(range(min = 0, max = 1))] f32);

/// The acts that the reply was chosen from, if a policy chose it.
fn candidates<'a>(bot: &Bot<'_>, dialogue: &Dialogue, taken: Option<&'a BotTurn>) -> Vec<Candidate<'a>> {
    let speaking = dialogue.task().and_then(|task| bot.domain().task_index(task));
    let last = taken.and_then(|taken| taken.turns.last()).filter(|last| last.task == speaking);
    let Some(TaskTurn { turn, .. }) = last else { return Vec::new() };
    let policy = bot.speaker(speaking).chooser.policy;
    let candidate = |(index, act)| Candidate {
        act,
        value: turn.appraisal.values[index],
        deviation: policy.deviation(&turn.decision.step.choices, index),
        probability: turn.appraisal.probabilities[index],
    };
    turn.acts.iter().enumerate().map(candidate).collect()
}

impl Reply {
    /// The dialogue's last reply. With `explain`, it also says why.
    pub(super) fn new(
        id: &str,
        bot: &Bot<'_>,
        dialogue: &Dialogue,
        policy: i64,
        turn: Option<&BotTurn>,
        explain: bool,
    ) -> Result<Self> {
        let written = TurnReply {
            id,
            turn: dialogue.turn,
            task: dialogue.has_tasks().then(|| dialogue.task()),
            act: dialogue.act(),
            text: bot.text(dialogue),
            done: dialogue.is_closed(),
            handoff: bot.handoff(dialogue),
            lookup: Question::of(bot, dialogue),
            choices: dialogue
                .offered_choices()
                .map(|it| Offered { value: it.value.to_string(), text: it.words.to_string() })
                .collect(),
            policy,
            warnings: turn.map_or(&[], |turn| &turn.warnings),
            belief: explain.then(|| dialogue.marginals()),
            candidates: explain.then(|| candidates(bot, dialogue, turn)),
        };
        Ok(Self(crate::json::write(&written)?))
    }

    pub fn view(&self) -> Result<ReplyView> {
        Ok(serde_json::from_str(&self.0)?)
    }
}
