//! What retraining found, as JSON, as text and as a page.

use std::fmt;

use serde::Serialize;

use super::Comparison;
use super::spool::Census;
use crate::learn::evaluate::Interval;
use crate::plot::{Chart, Curve, Point};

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
        if self.unreadable > 0 {
            write!(f, " {} dialogues could not be read, and were left out.", self.unreadable)?;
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
