//! An unscented KTD-Q step at 456 weights, here and in plain NumPy, on the same transitions.
//!
//! `PYTHON` names an interpreter that has NumPy. The run fails unless both end on the same weights.

use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::json;
use turnwise::learn::{Ending, Episode, KtdSettings, Learner, Step, Target, Unscented};
use turnwise::policy::{Choices, Layout, Linear, Root};
use turnwise::task::{Encoding, Summary, Task};

const DIALOGUES: usize = 25;
const TRANSITIONS: usize = 8;
const ROUNDS: usize = 5;
const DISCOUNT: f64 = 0.95;
const NOISE: f64 = 1.0;

/// A status, a caller's act, the constant and nine Gaussians, with all 12 acts on the menu.
fn step(layout: &Layout, rng: &mut ChaCha8Rng) -> Step {
    let mut state = [0.0_f32; 38];
    for one in [rng.random_range(0..6), rng.random_range(6..28), 28] {
        state[one] = 1.0;
    }
    state[29..].fill_with(|| rng.random());
    let mut choices = Choices::new(Vec::new());
    (0..layout.kinds.len()).for_each(|kind| choices.push(layout, kind, state));
    Step { choices, chosen: Some(rng.random_range(0..12)), probability: None, variant: 0, reward: -1.0 }
}

/// Its last step is only looked ahead to, so that every transition takes a maximum.
fn dialogue(layout: &Layout, rng: &mut ChaCha8Rng) -> Episode {
    let mut steps: Vec<Step> = (0..=TRANSITIONS).map(|_| step(layout, rng)).collect();
    steps[TRANSITIONS].chosen = None;
    Episode { steps, ending: Ending::Bonus(0.0) }
}

#[derive(Deserialize)]
struct Timing {
    /// For one step, in the quickest round.
    seconds: f64,
    weights: Vec<f64>,
    name: String,
}

/// The time includes what a learner does once a dialogue: its draft copy, and the evolution noise.
fn here(log: &[Episode], width: usize) -> anyhow::Result<Timing> {
    let settings = KtdSettings { discount: DISCOUNT, noise: NOISE, evolution: 0.0, ..KtdSettings::default() };
    let mut timing = Timing { seconds: f64::INFINITY, weights: Vec::new(), name: "Turnwise".into() };
    for _ in 0..ROUNDS {
        let mut ktd = Unscented::new(Arc::new(Linear), Root::around(vec![0.0; width], 1.0), settings, Target::Optimal);
        let start = Instant::now();
        log.iter().try_for_each(|episode| ktd.learn(episode).map(drop))?;
        timing.seconds = timing.seconds.min(start.elapsed().as_secs_f64() / (DIALOGUES * TRANSITIONS) as f64);
        timing.weights = ktd.parameters().mean;
    }
    Ok(timing)
}

fn in_numpy(log: &[Episode], layout: &Layout) -> anyhow::Result<Timing> {
    let transition = |(step, reward, next): (&Step, f64, Option<&Step>)| {
        let (state, next) = (step.taken()?.own, next?.choices.get(0).own);
        Some(json!({"state": state, "act": step.chosen, "reward": reward, "next": next}))
    };
    let transitions: Vec<_> =
        log.iter().flat_map(|episode| episode.backwards(DISCOUNT)).filter_map(transition).collect();
    let problem = json!({
        "acts": layout.kinds.len(), "discount": DISCOUNT, "noise": NOISE, "rounds": ROUNDS, "transitions": transitions,
    });
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, problem.to_string())?;
    let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/unscented_numpy.py");
    let output = Command::new(&python).arg(script).arg(file.path()).output().context(python)?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn main() -> anyhow::Result<()> {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let (layout, mut rng) = (Summary::new(Encoding::Radial).layout().clone(), ChaCha8Rng::seed_from_u64(1));
    let log: Vec<Episode> = (0..DIALOGUES).map(|_| dialogue(&layout, &mut rng)).collect();
    let (ours, theirs) = (here(&log, layout.width())?, in_numpy(&log, &layout)?);
    for Timing { name, seconds, .. } in [&ours, &theirs] {
        println!("{name:14} {:8.1} µs a step", seconds * 1e6);
    }
    let gap = ours.weights.iter().zip(&theirs.weights).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    println!(
        "{:.0} times faster at {} weights, which differ by {gap:.1e} at most",
        theirs.seconds / ours.seconds,
        layout.width()
    );
    ensure!(ours.weights.len() == theirs.weights.len() && gap < 1e-8, "the two filters disagree");
    Ok(())
}
