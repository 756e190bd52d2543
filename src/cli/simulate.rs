//! `turnwise simulate`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rayon::prelude::*;

use super::domain::DomainArgs;
use super::terminal::{print, print_json, progress, read_text, share, write_file, write_json};
use crate::assemble::Agent;
use crate::corpus::imitate::Imitation;
use crate::dialogue::Bot;
use crate::domain::{Domain, Kind};
use crate::learn::Learner;
use crate::plot::{Chart, Curve, Point};
use crate::simulate::{Callers, Channel, Figures, Population, Simulation, Traffic};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    /// In place of the domain's learner
    #[arg(long, value_name = "L")]
    learner: Option<String>,
    /// Dialogues to learn from
    #[arg(long, default_value_t = 2000, value_name = "N")]
    dialogues: usize,
    /// Dialogues to test the final policy on
    #[arg(long, default_value_t = 2000, value_name = "N")]
    test: usize,
    /// How often the recogniser's top hypothesis is wrong
    #[arg(long, default_value_t = 0.15, value_parser = share, value_name = "R")]
    error_rate: f64,
    /// The callers: mixed, terse, talkative, distracted or unforgiving
    #[arg(long, default_value = "mixed")]
    habits: Population,
    /// In place of those, the callers that `turnwise imitate` learnt
    #[arg(long, value_name = "FILE", conflicts_with = "habits")]
    caller: Option<PathBuf>,
    /// The error rate from halfway on, and in the test
    #[arg(long, value_parser = share, value_name = "R")]
    then_error_rate: Option<f64>,
    /// The callers from halfway on, and in the test
    #[arg(long, value_name = "HABITS")]
    then_habits: Option<Population>,
    #[arg(long, default_value_t = 1, value_name = "S")]
    seed: u64,
    /// Draw the learning curve, beside the frozen starting policy's
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write the final policy; a domain starts from the policy.json in its folder
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[arg(long)]
    json: bool,
}

const POINTS_ON_A_CURVE: usize = 20;

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    test: Figures,
    /// While learning, with exploration.
    training: Figures,
    /// The starting policy on the test's callers.
    frozen: Figures,
}

fn curve(name: &str, scores: &[[f64; 3]]) -> Curve {
    let window = scores.len().div_ceil(POINTS_ON_A_CURVE).max(1);
    let point = |(index, scores): (usize, &[[f64; 3]])| {
        let figures = Figures::of(scores);
        Point { x: (index * window + scores.len()) as f64, y: figures.reward, margin: 1.96 * figures.reward_stderr }
    };
    Curve { name: name.into(), points: scores.chunks(window).enumerate().map(point).collect() }
}

fn read_caller(path: &Path) -> anyhow::Result<Imitation> {
    Imitation::from_json(&read_text(path)?).with_context(|| path.display().to_string())
}

/// The policies alone choose, whatever the domain's `behaviour`.
fn by_policy<'a>(agent: &'a Agent, policies: &'a [Box<dyn Learner>]) -> Bot<'a> {
    let mut bot = agent.bot(policies);
    bot.tasks.iter_mut().chain([&mut bot.own]).for_each(|speaker| speaker.chooser.rules = None);
    bot
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut domain = Domain::load(args.domain.folder()?)?;
    if let Some(learner) = args.learner.clone().filter(|learner| *learner != domain.learning.learner) {
        domain.learning.learner = learner;
        domain.learning.options.clear();
    }
    let is_discovered_form = domain.kind == Kind::Discovered && domain.key_slot().is_none();
    anyhow::ensure!(!is_discovered_form, "{}: there are no simulated callers for a discovered form", domain.folder);
    anyhow::ensure!(args.caller.is_none() || domain.kind != Kind::Tutor, "--caller: expected a search or a form");
    anyhow::ensure!(
        domain.kind != Kind::Bot || args.caller.is_none() && args.save.is_none() && args.learner.is_none(),
        "--caller, --learner and --save are for one task; give --domain that task's folder"
    );
    let agent = Agent::new(domain)?;
    let imitation = args.caller.as_deref().map(read_caller).transpose()?;
    let callers = imitation.as_ref().map_or::<&dyn Callers, _>(&args.habits, |imitation| imitation);
    let first = Traffic { callers, channel: Channel::with_error_rate(args.error_rate) };
    let later = Traffic {
        callers: args.then_habits.as_ref().map_or(callers, |habits| habits),
        channel: Channel::with_error_rate(args.then_error_rate.unwrap_or(args.error_rate)),
    };
    let simulation = |call: usize| if 2 * call < args.dialogues { first } else { later };

    let frozen = agent.start_all();
    let mut learners = agent.start_all();
    let mut scores = Vec::new();
    let bar = progress("learning", args.dialogues);
    for number in 0..args.dialogues {
        let call = simulation(number).call(&agent.bot(&learners), true, &mut Simulation::dice(args.seed, number))?;
        for (task, episode) in &call.episodes {
            if let Err(refusal) = learners[task.map_or(0, |task| 1 + task)].learn(episode) {
                bar.println(format!("dialogue {number}: {refusal}"));
            }
        }
        scores.push(call.score);
        bar.inc(1);
    }
    drop(bar);

    let test = |policies: &[Box<dyn Learner>]| -> anyhow::Result<Figures> {
        let bot = by_policy(&agent, policies);
        let score = |call| Ok(later.call(&bot, false, &mut Simulation::dice(!args.seed, call))?.score);
        Ok(Figures::of(&(0..args.test).into_par_iter().map(score).collect::<anyhow::Result<Vec<_>>>()?))
    };
    let report = Report { test: test(&learners)?, training: Figures::of(&scores), frozen: test(&frozen)? };
    if let Some(path) = &args.plot {
        let call = |number| {
            Ok(simulation(number)
                .call(&by_policy(&agent, &frozen), false, &mut Simulation::dice(args.seed, number))?
                .score)
        };
        let curves = [
            curve("learning", &scores),
            curve("frozen", &(0..args.dialogues).map(call).collect::<anyhow::Result<Vec<_>>>()?),
        ];
        write_file(
            path,
            Chart { title: &agent.domain().name, x_label: "dialogues", y_label: "mean reward", curves: &curves }
                .to_svg()?,
        )?;
    }
    if let Some(path) = &args.save {
        write_json(path, &agent.save(&*learners[0]))?;
    }
    if args.json {
        return print_json(&report);
    }
    let phases =
        [("starting policy", report.frozen), ("while learning", report.training), ("final policy", report.test)];
    for (name, figures) in phases.into_iter().filter(|(_, figures)| figures.dialogues > 0) {
        let Figures { dialogues, success, turns, reward, reward_stderr } = figures;
        print(format!(
            "{name:16} reward {reward:6.2} ± {reward_stderr:.2}  success {:5.1}%  turns {turns:5.2}  ({dialogues} dialogues)",
            100.0 * success
        ))?;
    }
    Ok(())
}
