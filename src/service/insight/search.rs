//! Finding stored dialogues by outcome, ending, date and policy.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::service::ending::Ending;
use crate::service::error::from_one_to;
use crate::service::{Registry, Result, ServiceError};
use crate::store::insight::{DialogueFilter, Listed, Place};

const OUTCOMES: [&str; 5] = ["success", "failure", "reward", "unknown", "open"];
const USUAL_PAGE: usize = 50;
const LARGEST_PAGE: usize = 200;

fn endings() -> Vec<&'static str> {
    Ending::ALL.map(Ending::name).into_iter().chain(["open"]).collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// `open` is a dialogue that has none yet.
    #[schemars(extend("enum" = OUTCOMES))]
    outcome: Option<String>,
    /// How it ended, or with `task` how that task did.
    #[schemars(extend("enum" = endings()))]
    ending: Option<String>,
    /// A bot's task that it ended in, or that was done in it.
    task: Option<String>,
    /// The question at which the caller left, such as `request:date`.
    question: Option<String>,
    /// From this moment on.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    since: Option<Timestamp>,
    /// Before this moment.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    until: Option<Timestamp>,
    /// The lowest version to have given the greeting.
    min_policy: Option<i64>,
    /// The highest.
    max_policy: Option<i64>,
    /// The size of a page.
    #[schemars(range(min = 1, max = LARGEST_PAGE), extend("default" = USUAL_PAGE))]
    limit: Option<usize>,
    /// The `next` of the page before.
    #[schemars(pattern("^-?[0-9]{1,19}_-?[0-9]{1,19}$"))]
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DialoguePage")]
pub struct Page {
    dialogues: Vec<Listed>,
    next: Option<String>,
}

fn write_cursor(Place { stored_at, key }: Place) -> String {
    format!("{stored_at}_{key}")
}

fn read_cursor(cursor: &str) -> Option<Place> {
    let (stored_at, key) = cursor.split_once('_')?;
    Some(Place { stored_at: stored_at.parse().ok()?, key: key.parse().ok()? })
}

impl Search {
    fn filter(&self) -> Result<DialogueFilter<'_>> {
        let outcome = self.outcome.as_deref();
        if outcome.is_some_and(|outcome| !OUTCOMES.contains(&outcome)) {
            return Err(ServiceError::invalid("outcome", format!("one of: {}", OUTCOMES.join(", "))));
        }
        let ending = self.ending.as_deref();
        if ending.is_some_and(|ending| !endings().contains(&ending)) {
            return Err(ServiceError::invalid("ending", format!("one of: {}", endings().join(", "))));
        }
        let end = Place { stored_at: self.until.map_or(i64::MAX, Timestamp::as_millisecond), key: i64::MIN };
        let resumed = self.cursor.as_deref().map_or(Some(end), read_cursor);
        Ok(DialogueFilter {
            since: self.since.map_or(i64::MIN, Timestamp::as_millisecond),
            before: resumed.ok_or_else(|| ServiceError::invalid("cursor", "the \"next\" of an earlier page"))?.min(end),
            outcome,
            ending,
            task: self.task.as_deref(),
            question: self.question.as_deref(),
            policies: self.min_policy.unwrap_or(i64::MIN)..=self.max_policy.unwrap_or(i64::MAX),
        })
    }
}

impl Registry<'_> {
    pub async fn search(&self, search: &Search) -> Result<Page> {
        let filter = search.filter()?;
        let limit = from_one_to(LARGEST_PAGE, "limit", search.limit.unwrap_or(USUAL_PAGE))?;
        let (dialogues, next) = self.store.read().await?.search_dialogues(self.name(), &filter, limit).await?;
        Ok(Page { dialogues, next: next.map(write_cursor) })
    }
}
