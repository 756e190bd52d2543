//! Off-policy evaluation, against the values that only a simulator can tell.

use crate::dialogue::Chooser;
use crate::learn::Episode;
use crate::learn::evaluate::{Actor, Interval, evaluate};
use crate::simulate::{Channel, Population, Simulation};

#[test]
fn the_intervals_cover_the_simulators_true_value() {
    let agent = crate::testing::bundled("town");
    let prior = agent.prior.clone().unwrap();
    let simulation =
        Simulation { manager: &agent.manager, callers: &Population::Mixed, channel: Channel::with_error_rate(0.15) };
    let truth = simulation.test(Chooser::policy(&*prior.policy), 20_000, 0).unwrap().reward;
    let trial = |rules: Option<f64>, seed: u64| {
        let logger = Chooser { policy: &*prior.policy, rules };
        let log: Vec<Episode> = (0..400)
            .map(|call| simulation.call(logger, true, &mut Simulation::dice(seed, call)).unwrap().episode)
            .collect();
        let evaluation = evaluate(
            &&log[..],
            &prior.policy,
            prior.settings.into(),
            Actor::Greedy(prior.policy.weights()),
            Actor::Logged,
        )
        .unwrap();
        [evaluation.fitted_q(), evaluation.doubly_robust()].map(|contrast| contrast.unwrap().candidate)
    };
    for (logger, rules, widest) in [("the exploring policy", None, 3.0), ("exploring rules", Some(0.2), 10.0)] {
        let trials: Vec<_> = (1..=100).map(|seed| trial(rules, seed)).collect();
        for (index, (method, fewest)) in [("fitted Q", 85), ("doubly robust", 93)].into_iter().enumerate() {
            let mean = |of: fn(Interval) -> f64| trials.iter().map(|trial| of(trial[index])).sum::<f64>() / 100.0;
            let covered = trials.iter().filter(|trial| (trial[index].low..trial[index].high).contains(&truth)).count();
            let (value, width) = (mean(|it| it.value), mean(|it| it.high - it.low));
            println!("{method} from {logger}: {covered} of 100 cover {truth:.2}; mean {value:.2}, width {width:.2}");
            assert!(covered >= fewest && width < widest);
        }
    }
}
