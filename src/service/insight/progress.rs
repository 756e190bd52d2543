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
use crate::store::decode_episode;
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

fn mix<'a>(layout: &Layout, bodies: impl Iterator<Item = &'a [u8]>) -> BTreeMap<&'static str, f64> {
    let mut counts = BTreeMap::new();
    for episode in bodies.filter_map(|body| decode_episode(body, None).ok()) {
        for (kind, _) in episode.steps.iter().filter_map(Step::taken).filter_map(|taken| layout.kinds.get(taken.kind)) {
            *counts.entry(*kind).or_insert(0.0) += 1.0;
        }
    }
    let total: f64 = counts.values().sum();
    counts.into_iter().map(|(kind, count)| (kind, count / total)).collect()
}

impl Period {
    fn of(run: &Range<i64>, scores: &[Score], reward: Reward, acts: BTreeMap<&'static str, f64>) -> Option<Self> {
        let scores = || scores.iter().filter(|score| run.contains(&score.number));
        let bonus = |score: &Score| score.bonus.map(|bonus| f64::from(reward.in_scale(bonus as f32)));
        let judged = || scores().filter_map(|score| Some((bonus(score)?, score.turns as f64)));
        let last = scores().next_back()?;
        Some(Self {
            through: run.end - 1,
            dialogues: run.end - run.start,
            at: last.at,
            policy: last.policy,
            success: mean(judged().map(|(bonus, _)| (bonus / f64::from(reward.success)).clamp(0.0, 1.0))),
            reward: mean(judged().map(|(bonus, turns)| bonus + f64::from(reward.turn) * turns)),
            turns: mean(scores().map(|score| score.turns as f64)),
            acts,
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
        let bodies = connection.bodies(self.name(), &agent.layout().id, &sample(&runs, DECODED)).await?;
        drop(connection);
        compute(move || {
            let period = |run: &Range<i64>| {
                let bodies = bodies.iter().filter(|(number, _)| run.contains(number)).map(|(_, body)| &body[..]);
                Period::of(run, &scores, agent.domain().reward, mix(agent.layout(), bodies))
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
