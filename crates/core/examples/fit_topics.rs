//! Fits the calibration in `config/fitted/topics.json`, and prints it.
//!
//!     cargo run --release --example fit_topics -- MODEL|none EXAMPLES.jsonl QUESTIONS.jsonl [EXAMPLES QUESTIONS]…
//!
//! Each line of a file is `{"text": …, "topic": …}`. A question with a null topic is about nothing that the examples cover.

use std::collections::BTreeMap;
use std::error::Error;

use nalgebra::{DMatrix, DVector};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use turnwise_core::domain::{Domain, Folder};
use turnwise_core::simulate::Dice;
use turnwise_core::understand::Understander;
use turnwise_core::understand::topics::Calibration;

/// For each size of domain: its topics, and how many such domains are drawn from a corpus.
const SIZES: [(usize, usize); 5] = [(1, 12), (4, 12), (20, 4), (usize::MAX, 1), (usize::MAX, 1)];
/// From each size, so that none outweighs the others.
const QUESTIONS: usize = 1200;
/// An encoder finds a likeness in almost any sentence, so the odds of "none of these" are made four times what was fitted.
const ENCODER_CAUTION: f32 = 1.4;
/// Rivals beyond these have no bearing on the fit.
const RIVALS: usize = 12;

#[derive(Deserialize)]
struct Line {
    text: String,
    topic: Option<String>,
}

/// A row of features for each answer, with "none of these" last, and the right one.
struct Case(DMatrix<f64>, usize);

fn read(path: &str) -> Result<Vec<Line>, Box<dyn Error>> {
    Ok(std::fs::read_to_string(path)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn case(understander: &Understander, question: &Line) -> Option<Case> {
    let (topics, evidence) = understander.topic_evidence(&question.text)?;
    let is_right = |&topic: &usize| topics.acts()[topic][0].items[0].slot.as_deref() == question.topic.as_deref();
    let mut rivals = Vec::from_iter(0..topics.acts().len());
    let merit = |topic: &usize| {
        (
            is_right(topic),
            (1e3 * (evidence.signs[0][*topic] + evidence.signs.get(3).map_or(0.0, |it| 20.0 * it[*topic]))) as i64,
        )
    };
    rivals.sort_by_key(|topic| std::cmp::Reverse(merit(topic)));
    rivals.truncate(RIVALS);
    let signs = evidence.signs.len();
    let feature = |row: usize, column: usize| match (rivals.get(row), column.checked_sub(signs)) {
        (Some(&topic), None) => evidence.signs[column][topic].into(),
        (None, Some(column)) => evidence.circumstances[column].into(),
        _ => 0.0,
    };
    let rows = DMatrix::from_fn(rivals.len() + 1, signs + evidence.circumstances.len(), feature);
    Some(Case(rows, rivals.iter().position(is_right).unwrap_or(rivals.len())))
}

fn cases(model: &str, examples: &[Line], questions: &[Line], dice: &mut Dice) -> Result<Vec<Case>, Box<dyn Error>> {
    let mut by_topic = BTreeMap::<&str, Vec<&str>>::new();
    examples
        .iter()
        .for_each(|line| by_topic.entry(line.topic.as_deref().unwrap_or_default()).or_default().push(&line.text));
    let mut topics = Vec::from_iter(by_topic);
    let mut cases = Vec::new();
    for (size, domains) in SIZES.into_iter().flat_map(|(size, domains)| std::iter::repeat_n((size, domains), domains)) {
        topics.shuffle(dice);
        let chosen = &topics[..size.min(topics.len())];
        let most_examples = if domains == 1 { usize::MAX } else { dice.random_range(1..=10) };
        let mut settings = String::from("name = 'fit'\nkind = 'form'\n[slots.number]\ntype = 'digits'\n");
        for (topic, texts) in chosen {
            let ask = toml::Value::from(Vec::from_iter(texts.sample(dice, most_examples.min(texts.len())).copied()));
            settings += &format!("[answers.{topic:?}]\nask = {ask}\nsay = ''\n");
        }
        if model != "none" {
            settings += &format!("[understanding]\nmodel = {model:?}");
        }
        let understander = Understander::new(&Domain::load(Folder::in_memory("fit", [("domain.toml", settings)]))?)?;
        let (covered, others): (Vec<&Line>, Vec<&Line>) =
            questions.iter().partition(|line| chosen.iter().any(|(topic, _)| line.topic.as_deref() == Some(topic)));
        // The fewer topics a domain has, the more of what its callers say is about something else.
        let strays = 0.5 / (chosen.len() as f64).powf(0.4);
        for _ in 0..QUESTIONS / domains {
            let pool = if dice.random_bool(strays) { &others } else { &covered };
            cases.extend(pool.choose(dice).and_then(|question| case(&understander, question)));
        }
    }
    Ok(cases)
}

/// Newton's method, on the likelihood of the right answers.
fn fit(cases: &[Case]) -> Option<DVector<f64>> {
    let width = cases.first()?.0.ncols();
    let mut weights = DVector::zeros(width);
    for _ in 0..12 {
        let mut gradient = DVector::zeros(width);
        let mut curvature = DMatrix::identity(width, width);
        for Case(rows, right) in cases {
            let logits = rows * &weights;
            let mut shares = logits.add_scalar(-logits.max()).map(f64::exp);
            shares /= shares.sum();
            let mean = rows.tr_mul(&shares);
            gradient += rows.row(*right).transpose() - &mean;
            curvature += rows.tr_mul(&(DMatrix::from_diagonal(&shares) * rows)) - &mean * mean.transpose();
        }
        weights += curvature.cholesky()?.solve(&gradient);
    }
    Some(weights)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (model, files) = arguments.split_first().ok_or("expected a model or \"none\", and pairs of files")?;
    let mut dice = Dice::seed_from_u64(1);
    let mut all = Vec::new();
    for pair in files.as_chunks::<2>().0 {
        all.extend(cases(model, &read(&pair[0])?, &read(&pair[1])?, &mut dice)?);
    }
    let weights =
        Vec::from_iter(fit(&all).ok_or("there is nothing to fit")?.iter().map(|it| (it * 1e3).round() as f32 / 1e3));
    let (signs, circumstances) = weights.split_last_chunk().ok_or("there are too few weights")?;
    let mut calibration = Calibration { signs: signs.to_vec(), circumstances: *circumstances };
    if model != "none" {
        calibration.circumstances[0] += ENCODER_CAUTION;
    }
    println!("{}", serde_json::to_string(&calibration)?);
    Ok(())
}
