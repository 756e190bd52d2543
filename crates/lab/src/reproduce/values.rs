//! Learning values from callers: the thesis's chapter 5 and section 6.1, and the 2012 paper.

use super::bars::Histogram;
use super::callers::*;
use super::trial::{Figures, Series};
use super::{Finding, Run};
use crate::learn::{Episode, KtdSettings, lspi, replay};
use crate::policy::Gaussian;

const KTD_SARSA: &str = "learner = 'ktd-sarsa'";

fn figures<'a>(run: &'a Run, y_label: &'a str) -> Figures<'a> {
    Figures { run, x_label: "training dialogues", y_label }
}

/// Each contender's last score, then each pair's gap, early and last.
fn findings(contenders: &[&Series], pairs: &[(&Series, &Series)]) -> Vec<Finding> {
    let gaps = pairs.iter().map(|(one, other)| one.minus(other)).flat_map(|gap| [gap.finding_at(1), gap.finding()]);
    contenders.iter().map(|series| series.finding()).chain(gaps).collect()
}

pub fn on_policy(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let online = Online { is_tested: false, ..Online::new(run) };
    let learn = |name, learning: &[&str]| anyhow::Ok(online.learn(name, learning)?.training);
    let sarsa = learn("SARSA", SARSA)?;
    let ktd = learn("KTD-SARSA", &[KTD_SARSA, RADIAL, FILTER, EPSILON])?;
    let gp = learn("GP-SARSA", &[GP_SARSA, EPSILON])?;
    let ktd_bonus = learn("KTD-SARSA, bonus", &[&[KTD_SARSA], KTD_Q].concat())?;
    let gp_bonus = learn("GP-SARSA, bonus", &[GP_SARSA])?;
    let network = learn("network", &[&[KTD_SARSA], NETWORK].concat())?;

    let (figures, [best, worst]) = (figures(run, "mean reward while learning"), network.extremes());
    figures.draw("5.5", "On-policy learning, ε-greedy", &[&ktd, &gp, &sarsa])?;
    figures.draw("5.6", "Bonus-greedy against ε-greedy", &[&ktd, &gp, &ktd_bonus, &gp_bonus])?;
    figures.draw("5.10", "KTD-SARSA on a network", &[&network, &best, &worst, &ktd_bonus.named("linear")])?;
    Ok(findings(
        &[&sarsa, &ktd, &gp, &ktd_bonus, &gp_bonus, &network],
        &[(&ktd, &gp), (&ktd, &sarsa), (&gp, &sarsa), (&ktd_bonus, &ktd), (&gp_bonus, &gp), (&network, &ktd_bonus)],
    ))
}

pub fn offline(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let stops = stops(run);
    // LSPI as published has no λ. Its ridge is the filter's prior and noise.
    let settings = KtdSettings { discount: 1.0, lambda: 0.0, noise: 0.1, ..KtdSettings::default() }.into();
    let runs = run.each_seed(|seed| {
        let line = |learning: Learning| Line::new(run, learning, ERROR_RATE, seed);
        let control = line(SARSA)?;
        let mut learners = [line(KTD_Q)?, line(Q_LEARNING)?, line(&[RADIAL])?].map(|line| line.agent.start());
        let (mut sarsa, prior) = (control.agent.start(), Gaussian::diffuse(control.agent.layout().width(), 1.0));
        let (mut log, mut scores) = (Vec::<Episode>::new(), Vec::new());
        for &stop in stops {
            let start = log.len();
            for number in start..stop {
                log.push(control.teach(&mut *sarsa, number)?);
            }
            for learner in &mut learners {
                replay(&mut **learner, &&log[start..])?;
            }
            let fitted = lspi::fit(&&log[..], &prior, settings, || ())?.policy;
            let [ktd, q_learning, fixed_point] = learners.each_ref().map(|learner| control.test(&**learner));
            let logged = log[start..].iter().map(Episode::total).sum::<f64>() / (stop - start) as f64;
            scores.push([ktd?.reward, control.test(&fitted)?.reward, q_learning?.reward, fixed_point?.reward, logged]);
        }
        Ok(scores)
    })?;
    let [ktd, lspi, q_learning, fixed_point, control] =
        Series::side_by_side(["KTD-Q", "LSPI", "Q-learning", "fixed-point KTD-Q", "the log"], stops, &runs);
    let all = [&ktd, &lspi, &q_learning, &fixed_point, &control];
    figures(run, "mean reward in test").draw("5.7", "Offline learning from SARSA's log", &all)?;
    Ok(findings(&all, &[(&ktd, &lspi), (&ktd, &q_learning), (&lspi, &q_learning), (&fixed_point, &lspi)]))
}

pub fn off_policy(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let online = Online::new(run);
    let History { tested: ktd, training: ktd_control, .. } = online.learn("KTD-Q", KTD_Q)?;
    let History { tested: q_learning, training: q_control, .. } = online.learn("Q-learning", Q_LEARNING)?;
    let network = online.learn("network", NETWORK)?.tested;
    let third =
        online.learn("third probability", &["features = 'summary-third'\nnetwork = true", FILTER, BONUS])?.tested;
    // Not in the thesis: the default learner on its features, and then on ours.
    let fixed_point = online.learn("fixed-point KTD-Q", &[RADIAL])?.tested;
    let default = online.learn("default features and learner", &[])?.tested;
    // Zero weights take the first act on the menu, which shows how much the menu does alone.
    let untrained = Online { stops: &[0], ..online }.learn("zero weights", KTD_Q)?.tested;

    let (figures, [best, worst]) = (figures(run, "mean reward in test"), network.extremes());
    let controls = [ktd_control.named("KTD-Q, while learning"), q_control.named("Q-learning, while learning")];
    figures.draw(
        "5.8",
        "Off-policy learning, online",
        &[&ktd, &q_learning, &controls[0], &controls[1], &fixed_point],
    )?;
    figures.draw("5.11", "KTD-Q on a network", &[&network, &best, &worst, &ktd.named("linear")])?;
    figures.draw("6.2", "A third probability in the state", &[&network, &third])?;
    Ok(findings(
        &[&ktd, &q_learning, &network, &best, &worst, &third, &fixed_point, &default, &untrained],
        &[(&ktd, &q_learning), (&network, &ktd), (&third, &network), (&fixed_point, &ktd)],
    ))
}

pub fn noise(run: &Run) -> anyhow::Result<Vec<Finding>> {
    // The 2012 paper's bonus is on the deviation, and it gives no constants, so these are the defaults.
    let contenders: [(&str, &[&str]); 4] = [
        ("GP-SARSA", &[GP_SARSA]),
        ("linear", &[RADIAL, FILTER]),
        ("network", &["features = 'summary'\nnetwork = true", FILTER]),
        ("rich network", &["features = 'summary-rich'\nnetwork = true", FILTER]),
    ];
    let mut all = Vec::new();
    for percent in [10, 50] {
        let online = Online { error_rate: f64::from(percent) / 100.0, ..Online::new(run) };
        let [gp, linear, network, rich] = contenders.map(|(name, learning)| online.learn(name, learning));
        let histories = [gp?, linear?, network?, rich?];
        let [gp, linear, network, rich] = histories.each_ref().map(|history| &history.tested);

        let (number, title) = (format!("2012-{percent}"), format!("{percent}% of errors"));
        figures(run, "mean reward in test").draw(&number, &title, &[gp, linear, network, rich])?;
        let groups = histories.iter().map(|history| (history.tested.name.clone(), history.acts.clone())).collect();
        Histogram { title: &title, kinds: &histories[0].kinds, groups }.write(run, &format!("figure-{number}-acts"))?;
        let found = findings(&[gp, linear, network, rich], &[(linear, gp), (network, gp), (rich, network)]);
        all.extend(found.into_iter().map(|one| Finding { label: format!("{percent}%: {}", one.label), ..one }));
    }
    Ok(all)
}
