//! `turnwise understand`: shows what a domain makes of each line of standard input.

use std::path::PathBuf;

use anyhow::Context as _;
use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::domain::DomainArgs;
use super::terminal::{answer_each_line, read_text};
use crate::act::{Act, ActType, Hypothesis, Scale, weigh, write_acts};
use crate::domain::{Domain, Kind};
use crate::understand::{Context, Example, Meaning, Understander};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    /// More examples, as lines of {"text": ..., "act": ...}
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// The system act that sentences answer, such as "request(area)"
    #[arg(long, value_name = "ACT", default_value = "hello()")]
    said: Act,
    /// The time on the caller's clock, such as 2030-01-31T09:00 [default: now]
    #[arg(long)]
    now: Option<DateTime>,
}

/// A line of input that is more than a sentence.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Turn {
    said: Option<Act>,
    text: Option<String>,
    hypotheses: Vec<Hypothesis>,
    scale: Scale,
    dtmf: Option<String>,
}

#[derive(Serialize)]
struct Shown {
    act: String,
    weight: f32,
}

impl From<Meaning> for Shown {
    fn from(meaning: Meaning) -> Self {
        Self { act: write_acts(&meaning.acts), weight: meaning.weight }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let domain = Domain::load(args.domain.folder()?)?;
    let examples = match &args.examples {
        Some(path) => Example::read_all(&domain, &path.display().to_string(), &read_text(path)?)?,
        None => Vec::new(),
    };
    let understander = Understander::with_examples(&domain, examples)?;
    let now = args.now.unwrap_or_else(|| domain.time_zone.to_datetime(Timestamp::now()));

    answer_each_line(|line| {
        let turn = match line.trim_start().starts_with('{') {
            true => {
                serde_json::from_str(line).context(r#"expected a turn such as {"said": "hello()", "text": "hi"}"#)?
            }
            false => Turn { text: Some(line.to_owned()), ..Turn::default() },
        };
        let said = turn.said.as_ref().unwrap_or(&args.said);
        let about_a_field = said.items.iter().filter_map(|item| item.slot.as_deref()).any(|slot| domain.is_field(slot));
        let in_form = domain.kind == Kind::Form || said.kind == ActType::Submit || about_a_field;
        let context = Context { said, now, in_form, belief: None };
        let meanings = match (&turn.dtmf, &turn.text) {
            (Some(keys), _) => understander.understand_keys(&domain, keys, &context),
            (None, Some(text)) => understander.understand(&domain, text, &context),
            (None, None) => {
                let weighed = turn.hypotheses.iter().zip(weigh(&turn.hypotheses, turn.scale)?);
                let list = weighed.filter_map(|(one, weight)| Some((one.text.as_deref()?, weight)));
                understander.understand_list(&domain, list, &context)
            }
        };
        Ok(meanings.into_iter().map(Shown::from).collect::<Vec<_>>())
    })
}
