//! How dialogues have gone over time: success, reward, length and the mix of acts.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::Reward;
use crate::learn::Step;
use crate::policy::Layout;
use crate::service::{Registry, Result, ServiceError, compute};
use crate::store::StoredEpisode;
use crate::store::insight::Score;

const MOST_PERIODS: i64 = 24;
/// Means over fewer dialogues than this are mostly noise.
const SHORTEST_PERIOD: i64 = 10;
/// A longer period is sampled evenly: this many dialogues for its means, and fewer, being read whole, for its acts.
const SCORED: i64 = 500;
const DECODED: i64 = 20;

/// A run of finished dialogues.
#[derive(Serialize, JsonSchema)]
pub struct Period {
    /// The number of its last dialogue, counting from the domain's first.
    through: i64,
    dialogues: i64,
    #[serde(flatten)]
    all: Measures,
    /// The same for those that the live policy held, if any: not the baseline's, a canary's or another system's.
    live: Option<Measures>,
}

#[derive(Serialize, JsonSchema)]
struct Measures {
    /// When its last dialogue ended.
    #[schemars(with = "String", extend("format" = "date-time"))]
    at: Timestamp,
    /// The version that held that dialogue.
    policy: i64,
    /// The mean share of the success reward, over the dialogues whose outcome is known.
    success: Option<f64>,
    reward: Option<f64>,
    turns: Option<f64>,
    /// Each kind's share of the system's acts.
    acts: BTreeMap<&'static str, f64>,
    /// How the sampled dialogues ended. A reward above 0 is a success.
    successes: usize,
    failures: usize,
    unknown_outcomes: usize,
    /// False when `success` and `reward` would mislead: most outcomes are unknown, or only failures are known.
    is_telling: bool,
}

/// Runs of nearly equal length that cover `numbers`.
fn divide(numbers: Range<i64>) -> Vec<Range<i64>> {
    let length = numbers.end - numbers.start;
    let count = (length / SHORTEST_PERIOD).clamp(1, MOST_PERIODS);
    let edge = |index| numbers.start + index * length / count;
    (0..count).map(|index| edge(index)..edge(index + 1)).filter(|run| !run.is_empty()).collect()
}

/// At most `most` numbers from each run, evenly spread and with its last among them.
fn sample(runs: &[Range<i64>], most: i64) -> Vec<i64> {
    let spread = |&Range { start, end }: &Range<i64>| {
        let count = most.min(end - start);
        (1..=count).map(move |index| start + index * (end - start) / count - 1)
    };
    runs.iter().flat_map(spread).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0_u32, 0.0), |(count, sum), value| (count + 1, sum + value));
    (count > 0).then(|| sum / f64::from(count))
}

fn mix<'a>(layout: &Layout, episodes: impl Iterator<Item = &'a StoredEpisode>) -> BTreeMap<&'static str, f64> {
    let mut counts = BTreeMap::new();
    for episode in episodes.filter_map(|stored| stored.episode().ok()) {
        for (kind, _) in episode.steps.iter().filter_map(Step::taken).filter_map(|taken| layout.kinds.get(taken.kind)) {
            *counts.entry(*kind).or_insert(0.0) += 1.0;
        }
    }
    let total: f64 = counts.values().sum();
    counts.into_iter().map(|(kind, count)| (kind, count / total)).collect()
}

impl Measures {
    fn of(scores: &[&Score], reward: Reward, acts: BTreeMap<&'static str, f64>) -> Option<Self> {
        let bonus = |score: &Score| score.bonus.map(|bonus| f64::from(reward.in_scale(bonus as f32)));
        let judged = || scores.iter().filter_map(|score| Some((bonus(score)?, score.turns as f64)));
        let last = scores.last()?;
        let known = judged().count();
        let successes = judged().filter(|&(bonus, _)| bonus > 0.0).count();
        let unknown_outcomes = scores.len() - known;
        Some(Self {
            at: last.at,
            policy: last.policy,
            success: mean(judged().map(|(bonus, _)| (bonus / f64::from(reward.success)).clamp(0.0, 1.0))),
            reward: mean(judged().map(|(bonus, turns)| bonus + f64::from(reward.turn) * turns)),
            turns: mean(scores.iter().map(|score| score.turns as f64)),
            acts,
            successes,
            failures: known - successes,
            unknown_outcomes,
            is_telling: unknown_outcomes == 0 || (successes > 0 && known >= unknown_outcomes),
        })
    }
}

impl Registry<'_> {
    /// The `last` finished dialogues, or all that are kept, in periods from the oldest on.
    pub async fn progress(&self, last: Option<i64>) -> Result<Vec<Period>> {
        if last.is_some_and(|last| last < 1) {
            return Err(ServiceError::invalid("last", "a number of dialogues, from 1 up"));
        }
        let (end, agent) = (self.policy_state().await?.episodes + 1, self.agent.clone());
        let mut connection = self.store.read().await?;
        let runs = divide(connection.first_episode(self.name()).await?.max(end - last.unwrap_or(end))..end);
        let scores = connection.scores(self.name(), &sample(&runs, SCORED)).await?;
        let episodes = connection.episodes_among(self.name(), &agent.layout().id, &sample(&runs, DECODED)).await?;
        drop(connection);
        compute(move || {
            let measures = |run: &Range<i64>, live_only: bool| {
                let counts = |number: i64, is_live: bool| run.contains(&number) && (is_live || !live_only);
                let scores = Vec::from_iter(scores.iter().filter(|it| counts(it.number, it.is_live)));
                let acts = mix(agent.layout(), episodes.iter().filter(|it| counts(it.number, it.is_live)));
                Measures::of(&scores, agent.domain().reward, acts)
            };
            let period = |run: &Range<i64>| {
                Some(Period {
                    through: run.end - 1,
                    dialogues: run.end - run.start,
                    all: measures(run, false)?,
                    live: measures(run, true),
                })
            };
            Ok(runs.iter().filter_map(period).collect())
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_cover_every_dialogue_once() {
        assert_eq!(divide(1..36), [1..12, 12..24, 24..36]);
        assert!(divide(1..1).is_empty());
    }

    #[test]
    fn a_billion_dialogues_cost_no_more_to_draw_than_a_day_of_them() {
        let numbers = sample(&divide(1..1_000_000_001), SCORED);
        assert_eq!((numbers.len() as i64, numbers.last()), (MOST_PERIODS * SCORED, Some(&1_000_000_000)));
        assert_eq!(sample(&[1..3, 3..5], SCORED), [1, 2, 3, 4]);
    }
}
