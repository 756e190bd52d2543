//! `turnwise chat`.

use std::io::{BufRead, IsTerminal};

use jiff::Timestamp;

use super::domain::DomainArgs;
use super::terminal::print;
use crate::act::Text;
use crate::assemble::Agent;
use crate::authoring::{slot_and_value, typed};
use crate::dialogue::{Bot, Dialogue, Input, LookupAnswer, Opening, SubmitResult};

use crate::domain::FormStatus;
use crate::service::language_model;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    #[command(flatten)]
    back_end: super::back_end::BackEndArgs,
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

fn with_second_opinion(bot: &Bot<'_>, dialogue: &Dialogue, input: Input, now: Timestamp) -> anyhow::Result<Input> {
    let Some(question) = bot.question(dialogue, &input, now) else { return Ok(input) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let answer = runtime.block_on(language_model::ask(&question));
    let advised = answer.inspect_err(|error| eprintln!("  warning: the language model failed: {error}"));
    Ok(advised.ok().flatten().unwrap_or(input))
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let agent = Agent::load(args.domain.folder_or("town")?)?;
    let back_end = args.back_end.open(&agent)?;
    agent.with_tasks().try_for_each(|agent| language_model::check(agent.domain()))?;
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
        let task = dialogue.task().map_or_default(|task| format!("{task}: "));
        print(format!("{}  [{task}{}]", bot.text(&dialogue), dialogue.act()))?;
        let input = if dialogue.is_closed() {
            return Ok(());
        } else if dialogue.awaits_result() {
            let result = back_end.submit(&bot, &dialogue, now()).unwrap_or(SubmitResult::of(FormStatus::Taken));
            Input { result: Some(result), ..Input::default() }
        } else if dialogue.awaits_answer() {
            eprintln!(
                r#"  Type the back end's answer, such as {{"choices": ["09:00"]}} or {{"data": {{"status": "sent"}}}}."#
            );
            let Some(line) = lines.next() else { return Ok(()) };
            match serde_json::from_str::<LookupAnswer>(&line?) {
                Ok(answer) => Input { lookup: Some(answer), ..Input::default() },
                Err(error) => {
                    eprintln!("  {error}");
                    continue;
                }
            }
        } else {
            eprint!("{}", if is_interactive { "> " } else { "" });
            let Some(line) = lines.next() else { return Ok(()) };
            with_second_opinion(&bot, &dialogue, typed(&line?), now())?
        };
        let mut turn = bot.turn(&mut dialogue, &input, now())?;
        bot.see_through(&mut dialogue, &*back_end, now(), &mut turn)?;
        turn.warnings.iter().for_each(|warning| eprintln!("  warning: {warning}"));
        if args.explain {
            eprintln!("  belief {}", serde_json::to_string(&dialogue.marginals())?);
            let candidates =
                turn.turns.iter().flat_map(|taken| taken.turn.acts.iter().zip(&taken.turn.appraisal.values));
            candidates.for_each(|(act, value)| eprintln!("  {value:6.2}  {act}"));
        }
    }
}
