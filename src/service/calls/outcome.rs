//! Ending a dialogue with its outcome.

use super::MOST_ATTEMPTS;
use crate::dialogue::Outcome;
use crate::domain::Domain;
use crate::json;
use crate::service::cursor::Cursor;
use crate::service::lineup::Lineup;
use crate::service::requests::check_scale;
use crate::service::saved::{Arm, Source};
use crate::service::{Access, OutcomeReply, OutcomeRequest, Reply, Result, Service, ServiceError};
use crate::store::{Append, Due, EventKind, encode};

impl Service {
    pub async fn report_outcome(&self, access: &Access, id: &str, request: OutcomeRequest) -> Result<Reply> {
        let outcome = request.outcome()?;
        let reply = |source| {
            Ok(Reply(json::write(&OutcomeReply { id, outcome: outcome.name(), late: source == Source::Late })?))
        };
        // Dialogues with an outcome are not cached, so a refusal below is always the database's.
        let mut cached = self.take_cached(access, id);
        for _ in 0..MOST_ATTEMPTS {
            let mut cursor = self.cached_or_stored(cached.take(), access, id).await?;
            check_scale(outcome, &cursor.served.snapshot().agent.domain().reward)?;
            let source = match cursor.saved.outcome {
                None => Source::Sent,
                Some((_, Source::Inferred)) => Source::Late,
                Some((stored, source)) if stored == outcome => return reply(source),
                Some(_) => return Err(ServiceError::OutcomeTaken),
            };
            if self.conclude(&mut cursor, outcome, source).await? {
                return reply(source);
            }
        }
        Err(ServiceError::Busy)
    }

    /// Appends an outcome, which hands the dialogue to the learner, and counts it if that wins.
    pub(in crate::service) async fn conclude(
        &self,
        cursor: &mut Cursor,
        outcome: Outcome,
        source: Source,
    ) -> Result<bool> {
        cursor.saved.outcome = Some((outcome, source));
        let lineup = Lineup::of(&cursor.served);
        let verdicts = cursor.saved.task_verdicts(&lineup.bot(None));
        let ending = cursor.saved.ending(&lineup.bot(None));
        let lesson = cursor.saved.last_lesson(&verdicts).as_ref().map(encode).transpose()?;
        let append = Append {
            lesson,
            due: Some(Due::Now),
            outcome: Some((outcome.name(), Box::new(ending.clone()))),
            ..cursor.advance(EventKind::Outcome)?
        };
        if !self.writer.append(append).await? {
            return Ok(false);
        }
        let Cursor { served, saved, .. } = cursor;
        if source != Source::Late {
            served.metrics.open.dec();
            if !saved.is_made_up {
                self.metrics.count_ending(&served.name, &ending);
            }
        }
        if saved.is_made_up && !saved.dialogue.learn {
            return Ok(true);
        }
        self.count_outcome(lineup.own.agent.domain(), outcome, source, saved.arm, saved.dialogue.turn);
        for verdict in verdicts {
            let turns = saved.run(verdict.part).map_or(0, |run| run.turns);
            self.count_outcome(
                lineup.own.domain_of(verdict.task.as_deref()),
                verdict.outcome,
                source,
                verdict.arm,
                turns,
            );
        }
        Ok(true)
    }

    fn count_outcome(&self, domain: &Domain, outcome: Outcome, source: Source, arm: Arm, turns: u32) {
        let name = domain.name.as_str();
        let source = match source {
            Source::Sent => "sent",
            Source::Inferred => "inferred",
            Source::Late => "late",
        };
        self.metrics.outcomes.with_label_values(&[name, outcome.name(), source, arm.name()]).inc();
        if let Some(bonus) = outcome.bonus(&domain.reward) {
            let total = bonus + domain.reward.turn * turns as f32;
            self.metrics.reward.with_label_values(&[name, arm.name()]).observe(total.into());
        }
    }
}
