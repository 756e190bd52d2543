//! Tutors fitted by LSPI to a log of random teaching: the thesis's chapters 8 and 9.

use std::sync::Arc;

use anyhow::Context;

use super::bars::Histogram;
use super::callers::RADIAL;
use super::trial::{Figures, Series, agent, mean};
use super::{Finding, Run};
use crate::assemble::Agent;
use crate::dialogue::Chooser;
use crate::domain::ANSWER;
use crate::learn::{Ending, Episode, KtdSettings, lspi};
use crate::policy::{Appraisal, Choices, Gaussian, Occasion, Policy};
use crate::simulate::student::{Ability, Class, GROUPS};
use crate::simulate::{Channel, Simulation};
use crate::task::tutor::{EXAM, LESSON, QUESTION};

const INFORMED: &str = "features = 'default'";
const REACTIVE: &str = "features = 'observation'";
const ECHO: &str = "features = 'echo'";
const SHARED_READOUT: &str = "features = 'echo'\nshared_readout = true";

/// What the thesis rewards. Turns cost nothing but their discount.
#[derive(Clone, Copy, PartialEq)]
enum Prize {
    /// Chapter 8: 1 for each right answer to a question, with γ = 0.9. There is no exam.
    Answers,
    /// Chapter 9: the share of the exam that is right, with γ = 0.97. The exam is one act.
    Exam,
}

impl Prize {
    fn discount(self) -> f64 {
        if self == Self::Answers { 0.9 } else { 0.97 }
    }
}

/// A tutor that has not learnt: the probabilities of a lesson, a question and the exam, given the features.
struct Habit(fn(&Choices) -> [f64; 3]);

impl Policy for Habit {
    fn appraise(&self, choices: &Choices, _: Occasion) -> Appraisal {
        let scripted = Appraisal::greedy(choices.iter().map(|_| 0.0).collect());
        if choices.len() == 1 { scripted } else { Appraisal { probabilities: self.0(choices)[..].into(), ..scripted } }
    }
}

/// One seed's students, and one view of them.
struct School {
    agent: Agent,
    prize: Prize,
    seed: u64,
    test_students: usize,
}

impl School {
    fn new(run: &Run, features: &str, prize: Prize, seed: u64) -> anyhow::Result<Self> {
        let mut agent = agent(run, "french", &[features], seed)?;
        Arc::get_mut(&mut agent.manager.domain).context("the new domain is shared")?.course.may_skip_lessons = true;
        Ok(Self { agent, prize, seed, test_students: run.size(30, 200) })
    }

    /// One student's course, as the thesis's episode: the policy's own choices, and the prize's rewards.
    fn teach(&self, policy: &dyn Policy, groups: &[Ability], seed: u64, number: usize) -> anyhow::Result<Episode> {
        let class = Class(groups);
        let simulation =
            Simulation { manager: &self.agent.manager, callers: &class, channel: Channel::with_error_rate(0.0) };
        let mut were_right = Vec::new();
        let dice = &mut Simulation::dice(seed, number);
        let call = simulation.watch(Chooser::policy(policy), false, dice, |dialogue, _, meant, _| {
            let question = self.agent.domain().course.question(&dialogue.reply.act);
            were_right.push(question.is_some_and(|question| meant.value_of(ANSWER) == Some(question.answer())));
        })?;
        let mut steps = call.episode.steps;
        // The rules speak from the exam's second question on, or from its first if the tutor never calls it.
        steps.retain(|step| step.choices.len() > 1);
        // The first answer is to the greeting.
        for (step, &was_right) in steps.iter_mut().zip(were_right.iter().skip(1)) {
            let is_question = step.chosen == Some(QUESTION as u16);
            step.reward = f32::from(self.prize == Prize::Answers && is_question && was_right);
        }
        let grade = match self.prize {
            Prize::Answers => 0.0,
            Prize::Exam if steps.last().is_some_and(|step| step.chosen == Some(EXAM as u16)) => call.satisfaction,
            Prize::Exam => self.prize.discount() as f32 * call.satisfaction,
        };
        Ok(Episode { steps, ending: Ending::Bonus(grade) })
    }

    /// For each size, the policy that LSPI fits to that many transitions of a habit's log.
    fn fit(&self, habit: &Habit, sizes: &[usize]) -> anyhow::Result<Vec<Gaussian>> {
        // LSPI as published has no λ; the slight ridge only keeps the system solvable.
        let settings =
            KtdSettings { discount: self.prize.discount(), lambda: 0.0, noise: 0.01, ..KtdSettings::default() };
        let (prior, mut log, mut transitions) = (Gaussian::diffuse(self.agent.layout().width(), 1.0), Vec::new(), 0);
        let fit = |&size: &usize| {
            while transitions < size {
                let episode = self.teach(habit, &GROUPS, self.seed, log.len())?;
                transitions += episode.steps.len().max(1);
                log.push(episode);
            }
            Ok(lspi::fit(&&log[..], &prior, settings.into(), || ())?.policy)
        };
        sizes.iter().map(fit).collect()
    }

    fn test(&self, policy: &dyn Policy, groups: &[Ability]) -> anyhow::Result<Vec<Episode>> {
        (0..self.test_students).map(|number| self.teach(policy, groups, !self.seed, number)).collect()
    }

    /// The mean discounted return.
    fn score(&self, policy: &dyn Policy, groups: &[Ability]) -> anyhow::Result<f64> {
        let discount = self.prize.discount();
        let worth = |episode: &Episode| {
            episode.backwards(discount).fold(0.0, |later, (_, reward, _)| reward + discount * later)
        };
        Ok(mean(&self.test(policy, groups)?.iter().map(worth).collect::<Vec<_>>()))
    }

    /// How many lessons, questions and exams a student is given.
    fn acts(&self, policy: &dyn Policy, groups: &[Ability]) -> anyhow::Result<Vec<f64>> {
        let episodes = self.test(policy, groups)?;
        let steps = || episodes.iter().flat_map(|episode| &episode.steps);
        let count =
            |kind| steps().filter(|step| step.chosen == Some(kind as u16)).count() as f64 / episodes.len() as f64;
        Ok([LESSON, QUESTION, EXAM].map(count).into())
    }
}

fn figures(run: &Run) -> Figures<'_> {
    Figures { run, x_label: "training transitions", y_label: "mean discounted return" }
}

pub fn lessons(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let sizes: &[usize] = run.size(&[200, 600], &[100, 300, 600, 1000, 2000, 5000]);
    let random = Habit(|_| [0.5, 0.5, 0.0]);
    let runs = run.each_seed(|seed| {
        let school = School::new(run, RADIAL, Prize::Answers, seed)?;
        let by_turns = School::new(run, INFORMED, Prize::Answers, seed)?.score(&Habit(alternate), &GROUPS)?;
        let by_chance = school.score(&random, &GROUPS)?;
        let scores = |policy: &Gaussian| Ok([school.score(policy, &GROUPS)?, by_turns, by_chance]);
        school.fit(&random, sizes)?.iter().map(scores).collect()
    })?;
    let [lspi, alternating, random] = Series::side_by_side(["LSPI", "alternating", "random"], sizes, &runs);
    figures(run).draw("8.3", "Lessons and questions", &[&lspi, &alternating, &random])?;
    let gap = lspi.minus(&alternating);
    let gaps = (0..sizes.len()).map(|size| gap.finding_at(size));
    Ok([lspi, alternating, random].iter().map(Series::finding).chain(gaps).collect())
}

/// A question after each lesson. In the informed table, every third entry but the first follows a lesson.
fn alternate(choices: &Choices) -> [f64; 3] {
    let follows_lesson = choices.get(LESSON).own.iter().step_by(3).skip(1).any(|&entry| entry > 0.0);
    if follows_lesson { [0.0, 1.0, 0.0] } else { [1.0, 0.0, 0.0] }
}

/// One tutor's results. Equal seeds give equal logs, whatever the features.
struct Results {
    all: Series,
    groups: [Series; 3],
    /// For each group and seed, the final policy's acts.
    acts: [Vec<Vec<f64>>; 3],
}

const RANDOM: Habit = Habit(|_| [0.6, 0.2, 0.2]);

fn tutor(run: &Run, name: &str, features: &str, sizes: &[usize]) -> anyhow::Result<Results> {
    let runs = run.each_seed(|seed| {
        let school = School::new(run, features, Prize::Exam, seed)?;
        let policies = school.fit(&RANDOM, sizes)?;
        let scores = |policy: &Gaussian| {
            let [strong, average, weak] = GROUPS.map(|group| school.score(policy, &[group]));
            anyhow::Ok([strong?, average?, weak?])
        };
        let acts = GROUPS.iter().map(|&group| school.acts(&policies[policies.len() - 1], &[group]));
        Ok((policies.iter().map(scores).collect::<Result<Vec<_>, _>>()?, acts.collect::<Result<Vec<_>, _>>()?))
    })?;
    let (scores, acts): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    let names = GROUPS.map(|group| format!("{name}, {}", group.name));
    Ok(Results {
        all: Series::new(name, sizes, scores.iter().map(|run| run.iter().map(|groups| mean(groups)).collect())),
        groups: Series::side_by_side(names.each_ref().map(String::as_str), sizes, &scores),
        acts: std::array::from_fn(|group| acts.iter().map(|run| run[group].clone()).collect()),
    })
}

pub fn tutors(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let sizes: &[usize] = run.size(&[500, 1000], &[500, 1000, 2000, 4000, 10_000]);
    let echo = tutor(run, "echo state", ECHO, sizes)?;
    let shared = tutor(run, "echo state, shared readout", SHARED_READOUT, sizes)?.all;
    let informed = tutor(run, "informed", INFORMED, sizes)?;
    let reactive = tutor(run, "reactive", REACTIVE, sizes)?.all;
    let by_chance =
        |seed| Ok(vec![School::new(run, REACTIVE, Prize::Exam, seed)?.score(&RANDOM, &GROUPS)?; sizes.len()]);
    let random = Series::new("random", sizes, run.each_seed(by_chance)?);

    let all = [&echo.all, &shared, &informed.all, &reactive, &random];
    figures(run).draw("9.6", "Tutors that see little of the student", &all)?;
    figures(run).draw(
        "9.7",
        "By group of students",
        &echo.groups.iter().chain(&informed.groups).collect::<Vec<_>>(),
    )?;
    let by_group = [&echo, &informed].into_iter().flat_map(|tutor| tutor.groups.iter().zip(&tutor.acts));
    let groups: Vec<_> = by_group.map(|(series, acts)| (series.name.clone(), acts.clone())).collect();
    let lessons = |(name, acts): &(String, Vec<Vec<f64>>)| {
        Finding::new(format!("lessons: {name}"), acts.iter().map(|run| run[LESSON]))
    };

    let mut findings: Vec<Finding> = all.map(Series::finding).into();
    let gap = echo.all.minus(&informed.all);
    findings.extend([
        gap.finding_at(1),
        gap.finding(),
        echo.all.minus(&reactive).finding(),
        shared.minus(&informed.all).finding(),
    ]);
    findings.extend(echo.groups.iter().zip(&informed.groups).map(|(echo, informed)| echo.minus(informed).finding()));
    findings.extend(groups.iter().map(lessons));
    Histogram { title: "What the final tutors do", kinds: &["lesson", "question", "exam"], groups }
        .write(run, "figure-9.8")?;
    Ok(findings)
}
