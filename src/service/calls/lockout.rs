//! Holds an identity's turns to the limit on failed calls, which all replicas share through the database.

use super::models::{encoding, has_encoder};
use crate::dialogue::{Bot, BotTurn, Claim, Dialogue, InputError};
use crate::service::{Result, Service, ServiceError};
use crate::store::Place;

impl Service {
    /// Takes a step of a turn. If it lets the caller in as a locked record, it is taken again as if there were no such record.
    pub(super) async fn within_lockouts(
        &self,
        after: Place,
        bot: &Bot<'_>,
        dialogue: &mut Dialogue,
        step: impl Fn(&mut Dialogue) -> std::result::Result<BotTurn, InputError>,
    ) -> Result<BotTurn> {
        let step = |dialogue: &mut Dialogue| encoding(has_encoder(bot), || step(dialogue));
        let has_identity = bot.tasks.iter().chain([&bot.own]).any(|it| it.manager.domain.identity.is_some());
        // A made-up caller must neither lock a real one out, nor guess without limit.
        if has_identity && dialogue.state.findings.is_made_up {
            dialogue.bar(true);
            return Ok(step(dialogue)?);
        }
        let before = bot.may_identify(dialogue).then(|| Box::new(dialogue.clone()));
        let taken = step(dialogue)?;
        let claims = Vec::from_iter(taken.turns.iter().filter_map(|taken| taken.turn.claim.as_ref()));
        if claims.is_empty() || Box::pin(self.settle(after, &claims)).await? {
            return Ok(taken);
        }
        // With no copy to go back to, the turn fails, and nobody is let in.
        *dialogue = *before.ok_or(ServiceError::Busy)?;
        dialogue.bar(true);
        let taken = step(dialogue)?;
        dialogue.bar(false);
        Ok(taken)
    }

    /// Says whether the claims stand. A miss is stored before its reply is sent, so hanging up does not escape it.
    async fn settle(&self, after: Place, claims: &[&Claim]) -> Result<bool> {
        let mut connection = self.store.write().await?;
        for claim in claims {
            if !claim.is_admitted {
                for &mark in &claim.marks {
                    connection.note_failed_call(after, mark, claim.lockout).await?;
                }
                continue;
            }
            let failed = connection.failed_calls(after.dialogue, &claim.marks).await?;
            if failed.others >= claim.lockout.failed_calls.into() {
                return Ok(false);
            } else if failed.includes_this {
                connection.withdraw_failed_call(after.dialogue, &claim.marks).await?;
            }
        }
        Ok(true)
    }
}
