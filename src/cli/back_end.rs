//! The back end of `chat` and `test`: played from the domain's files, or called.

use jiff::Timestamp;

use crate::assemble::Agent;
use crate::dialogue::{BackEnd, Bot, Dialogue, LookupAnswer, PlayedBackEnd, SubmitResult};
use crate::domain::FormStatus;
use crate::service::{submissions, webhook};

#[derive(clap::Args)]
pub struct BackEndArgs {
    /// Call the domain's look-up and webhook URLs, in place of playing back_end.toml. Forms are really sent
    #[arg(long)]
    call_back_end: bool,
}

/// Whatever has no URL is still played.
struct CalledBackEnd {
    runtime: tokio::runtime::Runtime,
    /// Stands in for a dialogue's id.
    name: String,
}

impl BackEndArgs {
    pub fn open(&self, agent: &Agent) -> anyhow::Result<Box<dyn BackEnd>> {
        if !self.call_back_end {
            return Ok(Box::new(PlayedBackEnd));
        }
        agent.with_tasks().try_for_each(|agent| webhook::check(agent.domain()))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Box::new(CalledBackEnd { runtime, name: format!("trial:{}", uuid::Uuid::now_v7()) }))
    }
}

impl CalledBackEnd {
    fn body(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> String {
        submissions::body(&self.name, bot.speaking_domain(dialogue), dialogue, &bot.needed_values(dialogue), now)
    }
}

impl BackEnd for CalledBackEnd {
    fn look_up(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> Option<LookupAnswer> {
        let lookup = bot.pending_lookup(dialogue)?;
        let Some(hook) = &lookup.hook else { return PlayedBackEnd.look_up(bot, dialogue, now) };
        let body = self.body(bot, dialogue, now);
        let answer = self.runtime.block_on(webhook::look_up(hook, bot.speaking_domain(dialogue), &lookup.name, &body));
        let answer = answer.inspect_err(|why| eprintln!("  look-up \"{}\" failed: {why}", lookup.name));
        Some(answer.unwrap_or_else(|_| LookupAnswer::failure()))
    }

    fn submit(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> Option<SubmitResult> {
        let domain = bot.speaking_domain(dialogue);
        let Some(hook) = &domain.webhook else { return PlayedBackEnd.submit(bot, dialogue, now) };
        let key = uuid::Uuid::now_v7().to_string();
        let answer = self.runtime.block_on(webhook::post(hook, &key, &self.body(bot, dialogue, now)));
        let answer = answer.inspect_err(|why| eprintln!("  the webhook failed: {why}"));
        Some(answer.map_or_else(|_| SubmitResult::of(FormStatus::Unanswered), |answer| answer.result.within(domain)))
    }
}
