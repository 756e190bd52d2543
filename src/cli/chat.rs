//! `turnwise chat`.

use std::io::{BufRead, IsTerminal};

use jiff::Timestamp;

use super::domain::DomainArgs;
use super::terminal::print;
use crate::act::Text;
use crate::assemble::Agent;
use crate::authoring::{slot_and_value, typed};
use crate::dialogue::{Input, Opening, SubmitResult};

use crate::domain::FormStatus;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    /// Show the belief and each candidate's value
    #[arg(long)]
    explain: bool,
    /// Prefill a slot, as a front end may
    #[arg(long = "slot", value_name = "SLOT=VALUE", value_parser = slot_and_value)]
    slots: Vec<(Text, Text)>,
    /// Set the clock, as in 2027-01-04T12:00:00Z
    #[arg(long, value_name = "MOMENT")]
    now: Option<Timestamp>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let agent = Agent::load(args.domain.folder_or("town")?)?;
    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let now = || args.now.unwrap_or_else(Timestamp::now);
    let mut dialogue = bot.open(Opening { prefill: args.slots.into_iter().collect(), ..Opening::default() }, now())?;
    let is_interactive = std::io::stdin().is_terminal();
    if is_interactive {
        eprintln!("Type words, or acts such as inform(food=thai). Ctrl-D leaves.");
    }
    let mut lines = std::io::stdin().lock().lines();
    loop {
        let task = dialogue.task().map(|task| format!("{task}: ")).unwrap_or_default();
        print(format!("{}  [{task}{}]", bot.text(&dialogue), dialogue.act()))?;
        let input = if dialogue.is_closed() {
            return Ok(());
        } else if dialogue.awaits_result() {
            Input { result: Some(SubmitResult::of(FormStatus::Taken)), ..Input::default() }
        } else {
            eprint!("{}", if is_interactive { "> " } else { "" });
            let Some(line) = lines.next() else { return Ok(()) };
            typed(&line?)
        };
        let turn = bot.turn(&mut dialogue, &input, now())?;
        turn.warnings.iter().for_each(|warning| eprintln!("  warning: {warning}"));
        if args.explain {
            eprintln!("  belief {}", serde_json::to_string(&dialogue.marginals())?);
            let candidates =
                turn.turns.iter().flat_map(|taken| taken.turn.acts.iter().zip(&taken.turn.appraisal.values));
            candidates.for_each(|(act, value)| eprintln!("  {value:6.2}  {act}"));
        }
    }
}
