//! `turnwise chat`.

use std::io::{BufRead, IsTerminal};

use jiff::Timestamp;

use super::domain::DomainArgs;
use super::terminal::print;
use crate::assemble::Agent;
use crate::authoring::typed;
use crate::dialogue::{Chooser, Input, Opening, SubmitResult};

use crate::domain::FormStatus;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    /// Show the belief and each candidate's value
    #[arg(long)]
    explain: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let agent = Agent::load(args.domain.folder_or("town")?)?;
    let (manager, policy) = (&agent.manager, agent.start());
    let mut dialogue = manager.open(Opening::default(), Timestamp::now())?;
    let is_interactive = std::io::stdin().is_terminal();
    if is_interactive {
        eprintln!("Type words, or acts such as inform(food=thai). Ctrl-D leaves.");
    }
    let mut lines = std::io::stdin().lock().lines();
    loop {
        print(format!("{}  [{}]", manager.text(&dialogue), dialogue.reply.act))?;
        let input = if dialogue.is_closed() {
            return Ok(());
        } else if dialogue.awaits_result() {
            Input { result: Some(SubmitResult::of(FormStatus::Taken)), ..Input::default() }
        } else {
            eprint!("{}", if is_interactive { "> " } else { "" });
            let Some(line) = lines.next() else { return Ok(()) };
            typed(&line?)
        };
        let turn = manager.turn(Chooser::of(agent.domain(), &*policy), &mut dialogue, &input, Timestamp::now())?;
        turn.warnings.iter().for_each(|warning| eprintln!("  warning: {warning}"));
        if args.explain {
            eprintln!("  belief {}", serde_json::to_string(&dialogue.state.belief.marginals())?);
            turn.acts.iter().zip(&turn.appraisal.values).for_each(|(act, value)| eprintln!("  {value:6.2}  {act}"));
        }
    }
}
