//! A domain's task with the features that it names, and the policy to start from.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::options::Options;
use crate::act::Text;
use crate::domain::{Domain, DomainError, Kind, Reward};
use crate::learn::range;
use crate::policy::{Gaussian, Layout, PolicyFile};
use crate::task::tutor::{Tutor, View};
use crate::task::{Booking, Echo, Encoding, Form, Search, Summary, Task};

const SEARCH_POLICY: &str = include_str!("../../config/fitted/search.json");
const FORM_POLICY: &str = include_str!("../../config/fitted/form.json");

/// The variance of a weight that nothing is known of, where success is worth 20.
const COLD: f64 = 10.0;

/// The variance that is added for the level of all values, and for how that varies with each feature of the state.
const LEVEL_DOUBT: f64 = 100.0;
const SLOPE_DOUBT: f64 = 4.0;
/// The share of the shipped covariance that is kept. The gaps between acts differ less from line to line than that says.
const GAP_DOUBT: f64 = 0.5;

const SUMMARIES: [(&str, Encoding); 4] = [
    ("summary", Encoding::Plain),
    ("summary-third", Encoding::Third),
    ("summary-rich", Encoding::Rich),
    ("radial", Encoding::Radial),
];
const VIEWS: [(&str, View); 3] =
    [("default", View::Informed), ("observation", View::Observation), ("radial", View::Radial)];

/// What every learner is built on.
pub struct Ground {
    pub task: Arc<dyn Task>,
    /// The starting policy for the default rewards, where the features have one.
    shipped: Option<Gaussian>,
    /// Whether that policy was fitted on simulated calls, and its doubt is left as it was shipped.
    is_fitted: bool,
    /// The `prior_variance` that the domain sets.
    pub variance: Option<f64>,
    /// The worth of success, over its default. Settings are given for the default.
    pub scale: f64,
    /// Seeds whatever starts at random.
    pub seed: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Start {
    #[serde(deserialize_with = "range::some_positive")]
    prior_variance: Option<f64>,
    seed: u64,
}

impl Ground {
    pub fn new(options: &mut Options<'_>) -> Result<Self, DomainError> {
        let domain = options.domain;
        let Start { prior_variance, seed } = options.take(&["prior_variance", "seed"])?;
        let (task, shipped): Parts = match domain.learning.features.as_deref().unwrap_or("default") {
            "echo" => {
                let (task, _) = named(options, if domain.kind == Kind::Tutor { "observation" } else { "default" })?;
                (Arc::new(Echo::new(task, options.take(&["units", "radius", "shared_readout"])?, seed)), None)
            }
            name => named(options, name)?,
        };
        let scale = f64::from(domain.reward.success / Reward::default().success);
        let is_fitted = shipped.is_some() && domain.kind != Kind::Tutor && prior_variance.is_none();
        Ok(Self { task, shipped, is_fitted, variance: prior_variance, scale, seed })
    }

    pub fn layout(&self) -> &Layout {
        self.task.layout()
    }

    /// The linear policy to start from, for this domain's rewards.
    pub fn start(&self) -> Gaussian {
        let diffuse = Gaussian::diffuse(self.layout().width(), self.variance.unwrap_or(COLD));
        let start = match self.shipped.clone() {
            Some(Gaussian { mean, .. }) if self.variance.is_some() => Gaussian { mean, ..diffuse },
            shipped => shipped.unwrap_or(diffuse),
        };
        start.scaled(self.scale).shared()
    }

    /// A fitted starting policy, for a line that may be far harder or easier than the simulator's. That moves the values of
    /// all acts alike, and a filter that is sure of their level would charge the whole change to the acts that it took.
    pub fn start_on_any_line(&self) -> Option<Gaussian> {
        let doubt = |name: &Text| if name.ends_with("constant") { LEVEL_DOUBT } else { SLOPE_DOUBT };
        let doubts = self.layout().common_names().iter().map(|name| doubt(name) * self.scale * self.scale);
        self.is_fitted.then(|| {
            let mut start = self.start();
            start.covariance *= GAP_DOUBT;
            start.widened(doubts).shared()
        })
    }

    /// The variance of a value about the starting policy's, for this domain's rewards.
    pub fn value_variance(&self) -> f64 {
        self.variance.unwrap_or(if self.shipped.is_some() { 1.0 } else { COLD }) * self.scale * self.scale
    }
}

type Parts = (Arc<dyn Task>, Option<Gaussian>);

fn named(options: &Options<'_>, name: &str) -> Result<Parts, DomainError> {
    let domain = options.domain;
    let summary = SUMMARIES.iter().find(|(known, _)| *known == name).map(|(_, encoding)| *encoding);
    let view = VIEWS.iter().find(|(known, _)| *known == name).map(|(_, view)| *view);
    let refusal = match (domain.kind, summary, view) {
        (Kind::Tutor, _, Some(view)) => return Ok(tutor(domain, view)),
        _ if name == "default" => return Ok(slot_filling(domain)),
        (Kind::Search, Some(encoding), _) if domain.fields().next().is_none() => {
            return Ok((Arc::new(Summary::new(encoding)), None));
        }
        (_, Some(_), _) => "sums up a search, and has no acts for a form or a tutor",
        (_, _, Some(_)) => "is what a tutor sees of a student, and needs kind = \"tutor\"",
        _ => "is unknown; expected one of: default, summary, summary-third, summary-rich, radial, observation, echo",
    };
    Err(options.error("features", format!("\"{name}\" {refusal}")))
}

fn tutor(domain: &Domain, view: View) -> Parts {
    let tutor = Tutor::new(domain.course.clone(), view);
    let plain = || Gaussian { mean: Tutor::plain_weights().into(), ..Gaussian::diffuse(view.layout().width(), COLD) };
    (Arc::new(tutor), (view == View::Informed).then(plain))
}

fn slot_filling(domain: &Domain) -> Parts {
    static FOR_SEARCH: LazyLock<Gaussian> = LazyLock::new(|| shipped(SEARCH_POLICY, Search::default().layout()));
    static FOR_FORM: LazyLock<Gaussian> = LazyLock::new(|| shipped(FORM_POLICY, Form::default().layout()));
    match domain.kind {
        Kind::Search if domain.fields().next().is_some() => {
            let booking = Booking::default();
            let start = booking.join(&FOR_SEARCH, &FOR_FORM);
            (Arc::new(booking), Some(start))
        }
        Kind::Search => (Arc::new(Search::default()), Some(FOR_SEARCH.clone())),
        Kind::Identity => (Arc::new(crate::task::Questioning::default()), None),
        Kind::Bot => (Arc::new(crate::task::Reception::default()), None),
        _ => (Arc::new(Form::default()), Some(FOR_FORM.clone())),
    }
}

/// The shipped policy for a task. While a changed feature set waits for `turnwise fit`, it is a blank one.
fn shipped(text: &str, layout: &Layout) -> Gaussian {
    let file = PolicyFile::from_json(text).ok().filter(|file| file.features == layout.id);
    let policy = file.and_then(|file| Gaussian::from_parameters(&file.parameters, layout.width()).ok());
    policy.unwrap_or_else(|| Gaussian::diffuse(layout.width(), COLD))
}
