//! Detection times, false alarms and coverage, on made-up lines whose true rewards are known.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Draw, Gains, Score, Side, Watch};

const SUCCESS: f64 = 20.0;
const RUNS: u64 = 200;

/// How calls go under one policy.
#[derive(Clone, Copy)]
struct Line {
    completion: f64,
    /// The mean length of a failed call, and of a completed one.
    failed_turns: f64,
    completed_turns: f64,
    /// Whether a completed call is known to be a success, as a form's is and a search's is not.
    shows_success: bool,
}

/// A mean reward of −2.0, with a standard deviation of 11.
const HARD: Line = Line { completion: 0.36, failed_turns: 10.0, completed_turns: 7.8, shows_success: true };
/// 2.4 less.
const HARD_AND_WORSE: Line = Line { completion: 0.30, failed_turns: 11.1, completed_turns: 8.8, ..HARD };
const EASY: Line = Line { completion: 0.98, failed_turns: 14.0, completed_turns: 7.0, shows_success: true };

impl Line {
    fn reward(self) -> f64 {
        self.completion * (SUCCESS - self.completed_turns) - (1.0 - self.completion) * self.failed_turns
    }

    fn without_outcomes(self) -> Self {
        Self { shows_success: false, ..self }
    }

    fn call(self, dice: &mut ChaCha8Rng) -> Score {
        let is_completed = dice.random_bool(self.completion);
        let turns = if is_completed { self.completed_turns } else { self.failed_turns } + dice.random_range(-5.0..5.0);
        let bonus = if is_completed { self.shows_success.then_some(SUCCESS) } else { Some(0.0) };
        Score { bonus, turns_reward: -turns, turns }
    }
}

fn hold(live: Line, control: Line, control_share: f64, dice: &mut ChaCha8Rng) -> (Draw, Score) {
    let (side, line) = if dice.random_bool(control_share) { (Side::Control, control) } else { (Side::Live, live) };
    (Draw { side, live_share: 1.0 - control_share, control_share }, line.call(dice))
}

/// The call at which each run was rolled back, soonest first, and the share of all calls that the live policy held.
struct Alarms {
    calls: Vec<usize>,
    live_share: f64,
}

impl Alarms {
    fn of(name: &str, most_calls: usize, lines: impl Fn(usize) -> (Line, Line)) -> Self {
        let mut sides = Vec::new();
        let mut run = |seed| {
            let mut dice = ChaCha8Rng::seed_from_u64(seed);
            let mut watch = Watch::default();
            (0..most_calls).find(|&call| {
                let (live, baseline) = lines(call);
                let (draw, score) = hold(live, baseline, watch.baseline_share(), &mut dice);
                sides.push(draw.side);
                watch.observe(draw, score, SUCCESS);
                watch.shortfall().is_some()
            })
        };
        let mut calls: Vec<usize> = (0..RUNS).filter_map(&mut run).collect();
        calls.sort_unstable();
        let live_share = sides.iter().filter(|&&side| side == Side::Live).count() as f64 / sides.len() as f64;
        let alarms = Self { calls, live_share };
        let shares = [700, 1400, most_calls].map(|calls| (calls, alarms.within(calls)));
        println!("{name}: rolled back within {shares:?}, median {:?}, live share {live_share:.2}", alarms.median());
        alarms
    }

    fn within(&self, calls: usize) -> f64 {
        self.calls.partition_point(|&call| call < calls) as f64 / RUNS as f64
    }

    fn median(&self) -> Option<usize> {
        self.calls.get(RUNS as usize / 2).copied()
    }
}

#[test]
fn a_fall_from_36_to_30_percent_is_mostly_noticed_within_700_calls() {
    assert!((HARD.reward() - HARD_AND_WORSE.reward() - 2.4).abs() < 0.05);
    let alarms = Alarms::of("a loss of 2.4", 3000, |_| (HARD_AND_WORSE, HARD));
    assert!(alarms.within(700) > 0.65 && alarms.within(1400) > 0.85 && alarms.live_share < 0.65);
    let unreported = Alarms::of("the same with only failures known", 3000, |_| {
        (HARD_AND_WORSE.without_outcomes(), HARD.without_outcomes())
    });
    assert!(unreported.within(3000) > 0.8);
}

#[test]
fn a_loss_is_noticed_sooner_on_an_easy_line_and_ruin_at_once() {
    let alarms = Alarms::of("easy, a loss of 2.4", 3000, |_| (Line { completion: 0.891, ..EASY }, EASY));
    assert!(alarms.within(700) > 0.9);
    let ruin = Alarms::of("easy, ruined", 3000, |_| (Line { completion: 0.2, ..EASY }, EASY));
    assert!(ruin.within(200) == 1.0);
}

#[test]
fn a_good_past_does_not_hide_a_late_loss() {
    let better = Line { completion: 0.5, ..HARD };
    let alarms = Alarms::of("a loss of 2.4 from call 5000", 10_000, |call| {
        (if call < 5000 { better } else { HARD_AND_WORSE }, HARD)
    });
    assert!(alarms.within(5000) < 0.01 && alarms.within(10_000) > 0.9);
}

#[test]
fn a_policy_as_good_as_its_baseline_is_rarely_rolled_back_even_as_callers_change() {
    for (name, first, later) in [("hard, alike", HARD, HARD), ("easy, alike", EASY, EASY), ("changing", EASY, HARD)] {
        let alarms = Alarms::of(name, 10_000, |call| if call % 1000 < 500 { (first, first) } else { (later, later) });
        assert!(alarms.within(700) <= 0.07 && alarms.within(10_000) <= 0.15, "{name}");
    }
}

#[test]
fn a_better_policy_is_kept_and_gets_most_calls() {
    let alarms = Alarms::of("hard, a gain of 1.1", 10_000, |_| (Line { completion: 0.41, ..HARD }, HARD));
    assert!(alarms.within(10_000) <= 0.02 && alarms.live_share > 0.88);
    let far = Alarms::of("far better", 700, |_| (EASY, HARD));
    assert!(far.calls.is_empty() && far.live_share > 0.9);
}

#[test]
fn extra_turns_do_not_condemn_a_policy_whose_successes_are_unknown() {
    let careful = Line { completed_turns: 9.0, ..EASY }.without_outcomes();
    assert!(Alarms::of("careful", 2000, |_| (careful, EASY.without_outcomes())).within(2000) <= 0.1);
}

/// The share of runs whose interval held the true mean gain after every one of 3,000 calls.
fn coverage(name: &str, lines: impl Fn(usize) -> (Line, Line, f64)) -> f64 {
    let mut width = 0.0;
    let mut holds = |seed| {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let mut gains = Gains::default();
        let mut total = 0.0;
        let misses = (0..3000).filter(|&call| {
            let (live, control, share) = lines(call);
            let (draw, score) = hold(live, control, share, &mut dice);
            gains.observe(draw, score, SUCCESS);
            total += live.reward() - control.reward();
            gains.reward(SUCCESS).is_some_and(|it| !(it.low..it.high).contains(&(total / gains.calls as f64)))
        });
        let has_held = misses.count() == 0;
        width += gains.reward(SUCCESS).map_or(f64::NAN, |it| it.high - it.low) / RUNS as f64;
        has_held
    };
    let coverage = (0..RUNS).filter(|&seed| holds(seed)).count() as f64 / RUNS as f64;
    println!("{name}: always covered in {coverage}, last width {width:.2}");
    coverage
}

#[test]
fn the_gains_interval_holds_after_every_call() {
    let falling = |call: usize| (210.0 / call as f64).clamp(0.05, 0.3);
    let better = Line { completion: 0.45, ..HARD };
    assert!(coverage("hard", |call| (better, HARD, falling(call))) >= 0.95);
    assert!(coverage("easy", |call| (EASY, EASY, falling(call))) >= 0.95);
    assert!(coverage("rare failures on a small side", |_| (Line { completion: 1.0, ..EASY }, EASY, 0.02)) >= 0.95);
    assert!(
        coverage("no outcomes", |call| (better.without_outcomes(), HARD.without_outcomes(), falling(call))) >= 0.95
    );
    // Plain means of the two sides would credit the live policy with the easier callers.
    let eventful = |call| match call {
        0..500 => (HARD_AND_WORSE, HARD, 0.5),
        500..1000 => (HARD, HARD, 0.3),
        _ => (EASY, Line { completion: 0.9, ..EASY }, 0.02),
    };
    assert!(coverage("a rollback, then a promotion and easier callers", eventful) >= 0.95);
}

#[test]
fn a_clear_gain_shows_in_reward_or_else_in_failures() {
    let after = |calls, live, control| {
        let mut dice = ChaCha8Rng::seed_from_u64(1);
        let mut gains = Gains::default();
        for _ in 0..calls {
            let (draw, score) = hold(live, control, 0.3, &mut dice);
            gains.observe(draw, score, SUCCESS);
        }
        gains
    };
    let better = Line { completion: 0.6, ..HARD };
    assert_eq!(after(50, better, HARD).reward(SUCCESS), None);
    assert!(after(700, better, HARD).reward(SUCCESS).unwrap().low > 0.0);
    let unreported = after(700, better.without_outcomes(), HARD.without_outcomes());
    assert!(unreported.reward(SUCCESS).unwrap().low < 0.0 && unreported.failures().unwrap().high < 0.0);
}
