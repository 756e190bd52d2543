//! A period's calls by how they ended, by task, and by the question at which callers left.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::act::{Act, ActType};
use crate::assemble::Agent;
use crate::domain::{Manner, QUALIFIER};
use crate::service::ending::Ending;
use crate::service::error::from_one_to;
use crate::service::{Registry, Result, ServiceError};
use crate::store::HOUR;

const USUAL_DAYS: i64 = 7;
const MOST_DAYS: i64 = 366;
const MOST_QUESTIONS: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recent {
    /// The calls that began in the last so many days, from the start of an hour.
    #[schemars(range(min = 1, max = MOST_DAYS), extend("default" = USUAL_DAYS))]
    days: Option<i64>,
}

/// Calls by ending. One that no call had is left out.
#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "CallsByEnding")]
struct Counts(BTreeMap<Ending, i64>);

impl Counts {
    fn add(&mut self, ending: &str, calls: i64) {
        *self.0.entry(Ending::named(ending)).or_default() += calls;
    }

    /// A caller who asks for a person is not lost.
    fn lost(&self) -> i64 {
        self.0.iter().filter(|(ending, _)| **ending != Ending::AskedForPerson).map(|(_, calls)| calls).sum()
    }
}

#[derive(Serialize, JsonSchema)]
struct TaskEndings {
    task: String,
    /// As callers hear it, unless the bot no longer has the task.
    label: Option<String>,
    endings: Counts,
}

#[derive(Serialize, JsonSchema)]
struct LastQuestion {
    task: Option<String>,
    /// An act's type, and the slot that it asks about, such as `request:date`.
    question: String,
    /// How it is now put, if that does not depend on the call.
    words: Option<String>,
    endings: Counts,
}

#[derive(Serialize, JsonSchema)]
pub struct Endings {
    #[schemars(with = "String", extend("format" = "date-time"))]
    since: Timestamp,
    /// The calls that have no outcome yet, and so no ending.
    open: i64,
    endings: Counts,
    /// A call counts for the task that it ended in, and for each that was done before.
    tasks: Vec<TaskEndings>,
    /// The 20 at which most callers were lost.
    questions: Vec<LastQuestion>,
}

fn words_of(agent: &Agent, task: &str, question: &str) -> Option<String> {
    let bot = agent.domain();
    let domain = if task.is_empty() { bot } else { agent.tasks.get(bot.task_index(task)?)?.domain() };
    let act = match question.split_once(':') {
        Some(("request", slot)) => Act::request(domain.slot_index(slot).map(|_| slot)?),
        None if question == "hello" => Act::bare(ActType::Hello),
        _ => return None,
    };
    Some(domain.say(&act, &Manner::Plain, 0))
}

impl Registry<'_> {
    pub async fn endings(&self, recent: &Recent) -> Result<Endings> {
        let days = from_one_to(MOST_DAYS, "days", recent.days.unwrap_or(USUAL_DAYS))?;
        if let Some((bot, _)) = self.name().split_once(QUALIFIER) {
            return Err(ServiceError::Refused(format!("a task's calls are counted under its bot, \"{bot}\"")));
        }
        let mut connection = self.store.read().await?;
        let first_hour = connection.now().await? / HOUR - 24 * days;
        let mut endings = Counts::default();
        let mut by_task = BTreeMap::<String, Counts>::new();
        let mut by_question = BTreeMap::<(String, String), Counts>::new();
        for (ending, calls) in connection.count_endings(self.name(), first_hour).await? {
            endings.add(&ending.name, calls);
            for (task, name) in ending.by_task() {
                by_task.entry(task.into()).or_default().add(name, calls);
            }
            if !ending.question.is_empty() {
                by_question.entry((ending.task, ending.question)).or_default().add(&ending.name, calls);
            }
        }
        let domain = self.agent.domain();
        let tasks = by_task.into_iter().map(|(task, endings)| {
            let label = domain.task_index(&task).map(|index| domain.tasks[index].label.to_string());
            TaskEndings { task, label, endings }
        });
        let mut questions = Vec::from_iter(by_question);
        questions.sort_by_key(|(_, counts)| Reverse((counts.lost(), counts.0.values().sum::<i64>())));
        let questions = questions.into_iter().take(MOST_QUESTIONS).map(|((task, question), endings)| LastQuestion {
            words: words_of(self.agent, &task, &question),
            task: Some(task).filter(|task| !task.is_empty()),
            question,
            endings,
        });
        Ok(Endings {
            since: Timestamp::from_millisecond(first_hour * HOUR).unwrap_or_default(),
            open: connection.count_open(self.name(), first_hour).await?,
            endings,
            tasks: tasks.collect(),
            questions: questions.collect(),
        })
    }
}
