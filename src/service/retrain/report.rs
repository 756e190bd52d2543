//! What retraining found, as JSON, as text and as a page.

use std::fmt;

use serde::Serialize;

use super::spool::Census;
use crate::domain::Reward;
use crate::learn::evaluate::{Contrast, Evaluation, Interval};
use crate::simulate::plot::{Chart, Curve, Point};

/// A policy counts as no worse when its interval rules out a loss of this share of the success reward.
const MARGIN: f64 = 0.025;
/// Below these, an interval cannot be trusted by itself, however narrow it is.
const FEWEST_DIALOGUES: usize = 100;
const LEAST_EFFECTIVE_SIZE: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Better,
    NoWorse,
    Worse,
    CannotTell,
}

/// A candidate's estimated reward a dialogue, against an incumbent's.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The candidate's, by the method that decides.
    #[serde(flatten)]
    pub reward: Option<Interval>,
    pub method: &'static str,
    pub verdict: Verdict,
    pub explanation: String,
    pub incumbent: String,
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
            dialogues,
            effective_sample_size: doubly_robust.map(|_| size),
            doubly_robust,
            fitted_q,
            logged: evaluation.logged(),
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.2} ({:.2} to {:.2})", self.value, self.low, self.high))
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

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub domain: String,
    #[serde(flatten)]
    pub census: Census,
    pub version: Option<i64>,
    pub promoted: bool,
    pub decision: String,
    pub estimate: Option<Comparison>,
    /// For each fold, the share of choices that each iteration changed.
    pub changes: Vec<Vec<f64>>,
}

impl Report {
    pub(super) fn new(domain: &str, census: Census) -> Self {
        Self {
            domain: domain.into(),
            census,
            version: None,
            promoted: false,
            decision: String::new(),
            estimate: None,
            changes: Vec::new(),
        }
    }

    /// A page that stands alone.
    pub fn to_html(&self) -> std::io::Result<String> {
        let mut so_far = 0.0;
        let period = |&[count, sum, squares]: &[f64; 3]| {
            so_far += count;
            Point {
                x: so_far,
                y: sum / count,
                margin: 1.96 * ((squares / count - (sum / count).powi(2)).max(0.0) / count).sqrt(),
            }
        };
        let logged: Vec<Point> = self.census.periods.iter().filter(|period| period[0] > 0.0).map(period).collect();
        let level = |Interval { value, high, .. }| {
            [logged.first(), logged.last()]
                .into_iter()
                .flatten()
                .map(|end| Point { x: end.x, y: value, margin: high - value })
                .collect()
        };
        let candidate = self
            .estimate
            .as_ref()
            .and_then(|estimate| estimate.reward)
            .map(|reward| Curve { name: "candidate, estimated".into(), points: level(reward) });
        let rewards: Vec<Curve> =
            [Curve { name: "logged".into(), points: logged.clone() }].into_iter().chain(candidate).collect();
        let fold = |(fold, changes): (usize, &Vec<f64>)| Curve {
            name: format!("half {}", fold + 1),
            points: (1..)
                .zip(changes)
                .map(|(iteration, share)| Point { x: f64::from(iteration), y: 100.0 * share, margin: 0.0 })
                .collect(),
        };
        let folds: Vec<Curve> = self.changes.iter().enumerate().map(fold).collect();
        let charts = [
            Chart { title: "Reward over the log", x_label: "dialogues", y_label: "mean reward", curves: &rewards },
            Chart {
                title: "Convergence of LSPI",
                x_label: "iteration",
                y_label: "choices changed (%)",
                curves: &folds,
            },
        ];
        let charts = charts
            .iter()
            .filter(|chart| !chart.curves.is_empty())
            .map(Chart::to_svg)
            .collect::<std::io::Result<Vec<_>>>()?;
        let context =
            minijinja::context! { report => minijinja::value::Serde(self), summary => self.census.to_string(), charts };
        minijinja::Environment::new()
            .render_named_str("report.html", include_str!("report.html"), context)
            .map_err(std::io::Error::other)
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} transitions in {} dialogues, {} of them with no known outcome.",
            self.transitions, self.dialogues, self.unknown_outcomes
        )?;
        if self.acts_without_counterpart > 0 {
            write!(f, " {:.1}% of the system's acts had no counterpart.", 100.0 * self.share_without_counterpart)?;
        }
        if self.left_out > 0 {
            write!(f, " {} dialogues of another feature set were left out.", self.left_out)?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.domain, self.census)?;
        self.estimate.iter().try_for_each(|estimate| writeln!(f, "{estimate}"))?;
        f.write_str(&self.decision)
    }
}
