//! The default learner against its own frozen start, on the same simulated calls.

use crate::dialogue::Chooser;
use crate::learn::{Ending, Episode};
use crate::simulate::{Channel, Population, Simulation};

const WINDOW: usize = 500;
/// Twice the highest rate that the starting policies were fitted on.
const BAD_LINE: f64 = 0.72;

/// Fails if, over any window, learning earns clearly less than not learning.
fn keeps_up(domain: &str, error_rate: f64, outcome: impl Fn(f32) -> f32) {
    let agent = crate::testing::bundled(domain);
    let channel = Channel::with_error_rate(error_rate);
    let simulation = Simulation { manager: &agent.manager, callers: &Population::Mixed, channel };
    let frozen = agent.start();
    let mut learner = agent.start();
    let mut gains = Vec::new();
    for number in 0..2 * WINDOW {
        let dice = || Simulation::dice(1, number);
        let episode = simulation.call(Chooser::policy(&*learner), true, &mut dice()).unwrap().episode;
        let control = simulation.call(Chooser::policy(&*frozen), false, &mut dice()).unwrap().episode;
        gains.push(episode.total() - control.total());
        let Ending::Bonus(bonus) = episode.ending else { panic!("a simulated call has an outcome") };
        learner.learn(&Episode { ending: Ending::Bonus(outcome(bonus)), ..episode }).unwrap();
    }
    for window in gains.windows(WINDOW).step_by(50) {
        let mean = window.iter().sum::<f64>() / WINDOW as f64;
        let error = window.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>().sqrt() / WINDOW as f64;
        assert!(mean > -3.0 * error, "{domain}: {mean:.2} ± {error:.2}");
    }
}

#[test]
fn learning_is_never_clearly_worse_on_a_line_twice_as_bad_as_any_that_it_was_fitted_on() {
    keeps_up("town", BAD_LINE, |bonus| bonus);
    keeps_up("appointments", BAD_LINE, |bonus| bonus);
}

#[test]
fn learning_is_never_clearly_worse_when_every_outcome_is_reported_the_wrong_way_round() {
    keeps_up("town", 0.15, |bonus| 20.0 - bonus);
    keeps_up("appointments", 0.15, |bonus| 20.0 - bonus);
}
