//! Look-ups that the server answers: within the turn that asks, or after a holding phrase in the next.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use jiff::Timestamp;

use crate::dialogue::{BackEnd, Bot, BotTurn, Dialogue, LookupAnswer, PlayedBackEnd};
use crate::domain::fingerprint;
use crate::service::{Result, Service, submissions, webhook};

/// A silence any longer than this sounds like a dropped line.
const HOLD_AFTER: Duration = Duration::from_secs(1);

/// A request to a back end. It goes on whether or not anybody waits for it.
pub type Asking = Shared<BoxFuture<'static, LookupAnswer>>;

/// What a turn does while the back end is slow.
#[derive(Clone, Copy, PartialEq)]
pub enum WhileSlow {
    Wait,
    /// Replies with the `lookup`, whose text is a holding phrase. The next turn waits for the answer.
    Hold,
}

/// Tells one question from another, since racing requests may ask different ones at the same turn.
fn question_id(id: &str, dialogue: &Dialogue) -> u64 {
    fingerprint(&[id, &dialogue.turn.to_string(), &dialogue.act().to_string()])
}

/// An identity's candidates are other people's records, and have no place in this caller's dialogue.
pub(super) fn answer_to_store(bot: &Bot<'_>, dialogue: &Dialogue, answer: LookupAnswer) -> LookupAnswer {
    match bot.speaking_domain(dialogue).identity {
        Some(_) => LookupAnswer { failed: answer.failed, rows: Some(Vec::new()), ..LookupAnswer::default() },
        None => answer,
    }
}

impl Service {
    /// Puts the last reply's look-up to its back end, unless it is for the front end to answer.
    fn ask(&self, id: &str, bot: &Bot<'_>, dialogue: &Dialogue) -> Option<Asking> {
        let lookup = bot.pending_lookup(dialogue)?;
        let domain = &bot.speaker(dialogue.task().and_then(|task| bot.domain().task_index(task))).manager.domain;
        let Some(hook) = lookup.hook.clone() else {
            let played = domain.is_demo.then(|| PlayedBackEnd.look_up(bot, dialogue, Timestamp::now()))?;
            return Some(std::future::ready(played?).boxed().shared());
        };
        let body = submissions::body(id, domain, dialogue, &bot.needed_values(dialogue), Timestamp::now());
        let domain = domain.clone();
        let name = lookup.name.clone();
        let count = self.metrics.lookups.clone();
        let seconds = self.metrics.lookup_seconds.with_label_values(&[domain.name.as_str(), name.as_str()]);
        let asking = tokio::spawn(async move {
            let began = Instant::now();
            let answer = webhook::look_up(&hook, &domain, &name, &body).await;
            seconds.observe(began.elapsed().as_secs_f64());
            count
                .with_label_values(&[
                    domain.name.as_str(),
                    name.as_str(),
                    if answer.is_ok() { "answered" } else { "failed" },
                ])
                .inc();
            answer.inspect_err(|error| tracing::warn!(domain = domain.name, lookup = %name, error, "a look-up failed"))
        });
        Some(
            asking
                .map(|answer| answer.ok().and_then(|it| it.ok()).unwrap_or_else(LookupAnswer::failure))
                .boxed()
                .shared(),
        )
    }

    /// The answer to a look-up for which the caller has been put on hold. Another replica asks again.
    pub(super) async fn held_answer(&self, id: &str, bot: &Bot<'_>, dialogue: &Dialogue) -> Option<LookupAnswer> {
        // A reload has taken the look-up away, so the form goes on without it.
        if bot.pending_lookup(dialogue).is_none() {
            return Some(LookupAnswer::default());
        }
        let held = self.held_lookups.remove(&question_id(id, dialogue)).map(|(_, asking)| asking);
        Some(held.or_else(|| self.ask(id, bot, dialogue))?.await)
    }

    /// Answers the look-ups that a turn has led to, and gives the answers to store with it.
    pub(super) async fn see_lookups_through(
        &self,
        (after, id): (crate::store::Place, &str),
        bot: &Bot<'_>,
        dialogue: &mut Dialogue,
        taken: &mut BotTurn,
        while_slow: WhileSlow,
    ) -> Result<Vec<LookupAnswer>> {
        let hold_at = tokio::time::Instant::now() + HOLD_AFTER;
        let mut answers = Vec::new();
        while let Some(asking) = self.ask(id, bot, dialogue) {
            let answer = match while_slow {
                WhileSlow::Wait => Some(asking.clone().await),
                WhileSlow::Hold => tokio::time::timeout_at(hold_at, asking.clone()).await.ok(),
            };
            let Some(answer) = answer else {
                self.held_lookups.insert(question_id(id, dialogue), asking);
                break;
            };
            answers.push(answer_to_store(bot, dialogue, answer.clone()));
            let now = Timestamp::now();
            let resume = |dialogue: &mut Dialogue| bot.resume(dialogue, answer.clone(), now);
            taken.go_on_with(self.within_lockouts(after, bot, dialogue, resume).await?);
        }
        Ok(answers)
    }
}
