//! Whether a candidate is better than the incumbent, as far as the log can tell.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::Reward;
use crate::learn::evaluate::{Contrast, Evaluation, Interval};
use crate::store::PolicyState;

/// A policy counts as no worse when its interval rules out a loss of this share of the success reward.
const MARGIN: f64 = 0.025;
/// Below these, an interval cannot be trusted by itself, however narrow it is.
const FEWEST_DIALOGUES: usize = 100;
const LEAST_EFFECTIVE_SIZE: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Verdict {
    Better,
    NoWorse,
    Worse,
    CannotTell,
}

/// The live policy as it was when a candidate was judged against it.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Incumbent {
    version: i64,
    term: u64,
}

impl Incumbent {
    pub fn of(policy_state: &PolicyState) -> Self {
        Self { version: policy_state.live, term: policy_state.term }
    }
}

/// A candidate's estimated reward a dialogue, against an incumbent's.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Comparison {
    /// The candidate's, by the method that decides.
    #[serde(flatten)]
    pub reward: Option<Interval>,
    #[schemars(extend("enum" = ["doubly_robust", "fitted_q"]))]
    pub method: &'static str,
    pub verdict: Verdict,
    pub explanation: String,
    pub incumbent: String,
    /// Set when the incumbent was taken for being live. The verdict is out of date once that has moved on.
    pub live: Option<Incumbent>,
    pub dialogues: usize,
    pub effective_sample_size: Option<f64>,
    pub doubly_robust: Option<Contrast>,
    pub fitted_q: Option<Contrast>,
    /// What the logged dialogues really earned.
    pub logged: Option<Interval>,
}

impl Comparison {
    pub(super) fn of(evaluation: &Evaluation, incumbent: String, reward: &Reward) -> Self {
        let (dialogues, size, margin) =
            (evaluation.dialogues(), evaluation.effective_sample_size(), MARGIN * f64::from(reward.success));
        let fitted_q = evaluation.fitted_q();
        let doubly_robust =
            evaluation.doubly_robust().filter(|_| 2 * evaluation.dialogues_with_probabilities() > dialogues);
        let is_thin = doubly_robust.is_some() && size < LEAST_EFFECTIVE_SIZE;
        let (method, decisive) =
            if doubly_robust.is_some() && !is_thin { ("doubly_robust", doubly_robust) } else { ("fitted_q", fitted_q) };
        // With few effective dialogues neither method is trusted alone: the more cautious bound counts.
        let gaps = [decisive, doubly_robust].into_iter().flatten().map(|contrast| contrast.difference);
        let gap =
            gaps.reduce(|gap, other| Interval { low: gap.low.min(other.low), high: gap.high.max(other.high), ..gap });
        let cannot_tell = |why: String| {
            (Verdict::CannotTell, format!("The log cannot tell whether it is worse than {incumbent}: {why}."))
        };
        let (verdict, explanation) = match gap {
            _ if dialogues < FEWEST_DIALOGUES => {
                cannot_tell(format!("it has {dialogues} dialogues, and {FEWEST_DIALOGUES} are needed"))
            }
            _ if 2 * evaluation.dialogues_with_outcomes() < dialogues => {
                cannot_tell("most of its dialogues have no known outcome".into())
            }
            Some(gap) if gap.low > 0.0 => {
                (Verdict::Better, format!("It is better than {incumbent}: the difference is {gap}."))
            }
            Some(gap) if gap.low > -margin => {
                (Verdict::NoWorse, format!("It is no worse than {incumbent}: the difference is {gap}."))
            }
            Some(gap) if gap.high < 0.0 => {
                (Verdict::Worse, format!("It is worse than {incumbent}: the difference is {gap}."))
            }
            Some(gap) => cannot_tell(format!("the difference is {gap}, which does not rule out a loss of {margin}")),
            None => cannot_tell("it is empty".into()),
        };
        Self {
            reward: decisive.map(|contrast| contrast.candidate),
            method,
            verdict,
            explanation,
            incumbent,
            live: None,
            dialogues,
            effective_sample_size: doubly_robust.map(|_| size),
            doubly_robust,
            fitted_q,
            logged: evaluation.logged(),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:16}{:26}{:26}difference", "reward (95%)", "candidate", "incumbent")?;
        for (method, contrast) in [("doubly robust", self.doubly_robust), ("fitted Q", self.fitted_q)] {
            if let Some(Contrast { candidate, incumbent, difference }) = contrast {
                writeln!(f, "{method:16}{candidate:26}{incumbent:26}{difference}")?;
            }
        }
        match self.effective_sample_size {
            Some(size) => writeln!(f, "Effective sample size: {size:.0} of {} dialogues.", self.dialogues)?,
            None => writeln!(f, "The log's probabilities are unknown, so there is fitted Q alone.")?,
        }
        f.write_str(&self.explanation)
    }
}
