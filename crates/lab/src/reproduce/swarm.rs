//! Direct policy search by a particle swarm: the thesis's section 6.2.

use super::callers::{History, Online, RADIAL};
use super::trial::{Figures, Series};
use super::{Finding, Run};

pub fn search(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let iterations: &[usize] = run.size(&[1, 2], &[1, 2, 5, 10, 15]);
    // An iteration is as many dialogues as score every particle once.
    let swarm = |particles: usize, samples: usize| {
        let settings = format!("learner = 'swarm'\nparticles = {particles}\nsamples = {samples}\nbest_share = 0");
        let stops: Vec<usize> = iterations.iter().map(|iteration| iteration * particles * samples).collect();
        let name = format!("{particles} particles × {samples}");
        let History { tested, training, .. } =
            Online { stops: &stops, ..Online::new(run) }.learn(&name, &[RADIAL, &settings])?;
        anyhow::Ok([tested, training].map(|series| Series { stops: iterations.into(), ..series }))
    };
    let ([one, all_by_one], [five, all_by_five], [ten, all_by_ten]) = (swarm(40, 1)?, swarm(40, 5)?, swarm(40, 10)?);
    let ([small, _], [medium, _]) = (swarm(10, 10)?, swarm(25, 10)?);

    let figures = Figures { run, x_label: "iterations", y_label: "mean reward" };
    figures.draw("6.7", "The best particle, by samples", &[&one, &five, &ten])?;
    figures.draw("6.8", "The best particle, by size of swarm", &[&small, &medium, &ten])?;
    figures.draw("6.9", "All particles, while learning", &[&all_by_one, &all_by_five, &all_by_ten])?;
    let all = all_by_ten.named("all of its particles");
    let gaps = [five.minus(&one), ten.minus(&five), medium.minus(&small), ten.minus(&medium), ten.minus(&all)];
    Ok([one, five, ten, small, medium].iter().chain(&gaps).map(Series::finding).collect())
}
