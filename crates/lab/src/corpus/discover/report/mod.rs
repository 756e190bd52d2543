//! The report for an operator: one page, with no script and no outside request.

mod flow;
mod portrait;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use self::flow::Flow;
use self::portrait::Portrait;
use super::traces::turns;
use super::{DiscoverError, Discovery};
use crate::plot::{Chart, Curve};

/// Each table of failed calls has at most this many states.
const STATES_BLAMED: usize = 6;

/// The states that stand out most by `measure`, of those that it finds anything in.
fn leading(portraits: &[Portrait], measure: impl Fn(&Portrait) -> f64) -> Vec<&Portrait> {
    let mut leading = Vec::from_iter(portraits.iter().filter(|portrait| measure(portrait) > 0.0));
    leading.sort_by(|a, b| measure(b).total_cmp(&measure(a)));
    leading.truncate(STATES_BLAMED);
    leading
}

pub fn html(discovery: &Discovery<'_>) -> Result<String, DiscoverError> {
    let Discovery { domain, traces, model, errors, progress, .. } = discovery;
    let portraits = Portrait::all(discovery);
    let ended = |outcome| traces.iter().filter(|trace| trace.success == Some(outcome)).count();
    let (failed, succeeded) = (ended(false), ended(true));
    let excess = |state: &Portrait| {
        state.failed as f64 / failed.max(1) as f64 - state.succeeded as f64 / succeeded.max(1) as f64
    };
    let curves = [Curve { name: "reward".into(), points: progress.clone() }];
    let chart = Chart { title: "", x_label: "seconds spent solving", y_label: "mean reward", curves: &curves };

    // The template's name ends in .html, so all that it is given is escaped, but for our own chart.
    let mut pages = Environment::new();
    pages.set_undefined_behavior(UndefinedBehavior::Strict);
    pages.add_filter("share_of", |part: f64, whole: f64| format!("{:.0}%", 100.0 * part / whole.max(1.0)));
    pages.add_filter("fixed", |number: f64, digits: usize| format!("{number:.digits$}"));
    pages.add_template("report.html", include_str!("report.html"))?;
    Ok(pages.get_template("report.html")?.render(context! {
        name => &domain.name,
        style => Value::from_safe_string(include_str!("report.css").into()),
        calls => traces.len(),
        turns => turns(traces).count(),
        failed,
        succeeded,
        flow => Serde(Flow::of(&portraits)),
        detours => Serde(leading(&portraits, excess)),
        dead_ends => Serde(leading(&portraits, |state| state.failed_here as f64)),
        states => Serde(&portraits),
        errors => Serde(errors.map(|(method, errors)| (method.to_string(), errors))),
        beliefs => discovery.beliefs,
        actions => model.pomdp.actions.len(),
        chart => Value::from_safe_string(chart.to_svg()?),
    })?)
}
