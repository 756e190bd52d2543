//! Meanings that callers have shown for sentences that were not understood. They are read from the stored turns
//! each time, so they go when their dialogues go.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::missed::TURNS_READ;
use crate::act::{Text, write_acts};
use crate::dialogue::{Bot, Doubt, Input, Sign};
use crate::domain::{QUALIFIER, fingerprint};
use crate::service::lineup::Lineup;
use crate::service::saved::DialogueSnapshot;
use crate::service::teaching::{id_of, is_teachable};
use crate::service::{Access, Registry, Result, Served, Service, ServiceError, compute};
use crate::store::insight::MissedTurn;
use crate::store::{StoredExample, decode};

const GROUPS_LISTED: usize = 50;
/// Also the most that are accepted or dismissed at once.
pub const SENTENCES_IN_GROUP: usize = 50;
/// So many calls must agree where each of them may have changed the subject.
const CALLS_TO_BE_NO_CHANCE: usize = 2;

/// The sentences for which one meaning is proposed.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SuggestionGroup")]
pub struct Group {
    act: String,
    /// How many different calls show any of them.
    calls: usize,
    /// Similar ones are next to each other.
    sentences: Vec<Suggestion>,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestion {
    /// Stands for this sentence with this meaning.
    id: i64,
    text: String,
    /// How many different calls show it.
    calls: usize,
    /// What the latest of those callers said next, unless they said yes to a guess.
    rephrased_as: Option<String>,
    #[schemars(with = "String", extend("format" = "date-time"))]
    at: Timestamp,
    /// In which it was last shown.
    dialogue: String,
    turn: i64,
}

/// What calls show for and against one meaning of one sentence.
struct Evidence {
    act: String,
    latest: Suggestion,
    doubt: Doubt,
    calls: BTreeSet<String>,
    refusals: BTreeSet<String>,
    is_direct: bool,
}

impl Evidence {
    fn support(&self) -> usize {
        self.calls.len().saturating_sub(self.refusals.len())
    }
}

fn doubt_of(turn: &MissedTurn) -> Option<Doubt> {
    let dialogue = |head| decode::<DialogueSnapshot>(head).ok().map(|saved| saved.dialogue);
    let input = |json| serde_json::from_str::<Input>(json).ok();
    Some(Doubt {
        before: dialogue(turn.head_before.as_ref()?)?,
        input: input(&turn.input)?,
        after: dialogue(&turn.head)?,
        next: input(turn.next_input.as_ref()?)?,
        at: turn.at,
    })
}

/// The evidence for a task or a domain, by sentence and meaning. The turns come newest first.
fn gather(bot: &Bot<'_>, task: Option<usize>, turns: Vec<MissedTurn>) -> BTreeMap<i64, Vec<Evidence>> {
    let mut sentences: BTreeMap<i64, Vec<Evidence>> = BTreeMap::new();
    for turn in turns {
        let Some(doubt) = doubt_of(&turn) else { continue };
        let Some(text) = doubt.input.sentence().map(str::trim).filter(|text| is_teachable(text)) else { continue };
        let Some(found) = bot.clarification(&doubt).filter(|found| found.task == task) else { continue };
        let act = write_acts(&found.acts);
        let sentence = id_of(text);
        let suggestion = Suggestion {
            // Small enough for JavaScript to hold.
            id: (fingerprint(&[&sentence.to_string(), &act]) >> 11) as i64,
            text: text.into(),
            calls: 0,
            rephrased_as: doubt.next.sentence().filter(|_| doubt.after.has_missed()).map(Into::into),
            at: turn.at,
            dialogue: turn.dialogue.clone(),
            turn: turn.turn,
        };
        let meanings = sentences.entry(sentence).or_default();
        let evidence = match meanings.iter().position(|known| known.act == act) {
            Some(known) => {
                // So far there were only refusals, which are no call to show.
                if meanings[known].calls.is_empty() {
                    meanings[known].latest = suggestion;
                }
                &mut meanings[known]
            }
            None => meanings.push_mut(Evidence {
                act,
                latest: suggestion,
                doubt,
                calls: BTreeSet::new(),
                refusals: BTreeSet::new(),
                is_direct: false,
            }),
        };
        evidence.is_direct |= matches!(found.sign, Sign::Confirmed | Sign::Rephrased);
        let calls = if found.sign == Sign::Refused { &mut evidence.refusals } else { &mut evidence.calls };
        calls.insert(turn.dialogue);
    }
    sentences
}

/// The meaning that more calls show than any other. A sentence that callers follow with anything at all has none.
fn leading(mut meanings: Vec<Evidence>) -> Option<Evidence> {
    meanings.sort_by_key(Evidence::support);
    let best = meanings.pop()?;
    let leads = best.support() > meanings.last().map_or(0, Evidence::support);
    (leads && (best.is_direct || best.support() >= CALLS_TO_BE_NO_CHANCE)).then_some(best)
}

/// Each sentence is followed by the one that shares most telling words with it, or else by the next commonest.
fn with_like_together(sentences: Vec<Suggestion>, stems_of: impl Fn(&str) -> Vec<Text>) -> Vec<Suggestion> {
    let mut rest = Vec::from_iter(sentences.into_iter().map(|sentence| (stems_of(&sentence.text), sentence)));
    let mut ordered = Vec::new();
    let mut last = Vec::new();
    let shared = |stems: &[Text], last: &[Text]| stems.iter().filter(|stem| last.contains(stem)).count();
    while let Some(next) = (0..rest.len()).min_by_key(|&at| Reverse(shared(&rest[at].0, &last))) {
        let (stems, sentence) = rest.remove(next);
        ordered.push(sentence);
        last = stems;
    }
    ordered
}

/// The groups that most calls show come first.
fn group(bot: &Bot<'_>, task: Option<usize>, mut found: Vec<Evidence>) -> Vec<Group> {
    found.sort_by_key(|evidence| Reverse((evidence.calls.len(), evidence.latest.at)));
    let mut meanings: BTreeMap<String, (BTreeSet<String>, Vec<Suggestion>)> = BTreeMap::new();
    for Evidence { act, latest, doubt, calls, .. } in found {
        let (all_calls, sentences) = meanings.entry(act).or_default();
        if sentences.len() < SENTENCES_IN_GROUP && bot.still_doubts(&doubt, task) {
            sentences.push(Suggestion { calls: calls.len(), ..latest });
            all_calls.extend(calls);
        }
    }
    let understander = &bot.speaker(task).manager.understander;
    let mut groups = Vec::from_iter(meanings.into_iter().map(|(act, (calls, sentences))| Group {
        act,
        calls: calls.len(),
        sentences: with_like_together(sentences, |text| understander.telling_stems(text)),
    }));
    groups.retain(|group| group.calls > 0);
    groups.sort_by_key(|group| Reverse(group.calls));
    groups.truncate(GROUPS_LISTED);
    groups
}

impl Service {
    pub async fn suggestions(&self, access: &Access, served: &Served) -> Result<Vec<Group>> {
        let (domain, task) = served.name.split_once(QUALIFIER).map_or((&*served.name, None), |it| (it.0, Some(it.1)));
        let lineup = Arc::new(Lineup::of(&*self.domain(access, domain)?));
        let task = task.map(|task| lineup.own.agent.domain().task_index(task).ok_or_else(|| missing("such task")));
        let task = task.transpose()?;
        let turns = self.store.read().await?.missed_turns(domain, TURNS_READ).await?;
        let examples = self.store.read().await?.examples(&served.name).await?;
        let taught: HashSet<i64> = examples.iter().map(|example| example.id).collect();

        let gathering = Arc::clone(&lineup);
        let mut found: Vec<Evidence> = compute(move || {
            let untaught = gather(&gathering.bot(None), task, turns).into_iter().filter(|it| !taught.contains(&it.0));
            Ok(untaught.filter_map(|(_, meanings)| leading(meanings)).collect())
        })
        .await?;
        let ids = Vec::from_iter(found.iter().map(|evidence| evidence.latest.id));
        let dismissed = self.store.read().await?.dismissed_among(&served.name, &ids).await?;
        found.retain(|evidence| !dismissed.contains(&evidence.latest.id));
        compute(move || Ok(group(&lineup.bot(None), task, found))).await
    }
}

fn missing(what: &str) -> ServiceError {
    ServiceError::NotFound(what.into())
}

/// The sentence and meaning of each id. If any is no longer suggested, nothing is done with the rest.
fn chosen<'a>(groups: &'a [Group], ids: &[i64]) -> Result<Vec<(&'a str, &'a str)>> {
    if !(1..=SENTENCES_IN_GROUP).contains(&ids.len()) {
        return Err(ServiceError::invalid("ids", format!("1 to {SENTENCES_IN_GROUP} suggestions")));
    }
    let all = || groups.iter().flat_map(|group| group.sentences.iter().map(move |sentence| (sentence, &*group.act)));
    let find = |id: i64| all().find(|(sentence, _)| sentence.id == id).map(|(sentence, act)| (&*sentence.text, act));
    let ids = BTreeSet::from_iter(ids.iter().copied());
    ids.into_iter().map(|id| find(id).ok_or_else(|| missing(&format!("suggestion {id}")))).collect()
}

impl Registry<'_> {
    pub async fn accept(&self, suggested: &[Group], ids: &[i64]) -> Result<Vec<StoredExample>> {
        let examples = chosen(suggested, ids)?.into_iter().map(|(text, act)| self.example(text, act));
        let examples = examples.collect::<Result<Vec<_>>>()?;
        self.put_examples(&examples).await?;
        Ok(examples)
    }

    pub async fn dismiss(&self, suggested: &[Group], ids: &[i64]) -> Result<()> {
        let count = chosen(suggested, ids)?.len();
        self.put_dismissed(ids, &format!("dismissed {count} suggestions")).await
    }
}
