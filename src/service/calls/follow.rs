//! Keeps a dialogue in step with a voice-agent platform, which asks before the caller has finished and throws answers away.
//!
//! A turn is committed on arrival, like any other. A later transcript that shows it wrong has it taken back. A submit
//! cannot be taken back, so it is not committed until the words that led to it are known to be final.

use std::time::Instant;

use jiff::Timestamp;

use super::models::{encoding, has_encoder};
use super::turn::count_turn;
use super::{MOST_ATTEMPTS, WhileSlow, back_off};
use crate::act::{Act, ActType, Hypothesis};
use crate::dialogue::{Bot, Dialogue, Input};
use crate::service::bookmark::Step;
use crate::service::cursor::Cursor;
use crate::service::lineup::Lineup;
use crate::service::transcript::{Exchange, heard_of, is_start_of};
use crate::service::{Access, Reply, ReplyView, Result, Service, ServiceError, Transcript};
use crate::store::{Append, Due, EventKind, decode};

const OUT_OF_STEP: &str =
    "messages: this call has gone past them; send the whole history, and give each call its own name";

pub enum Followed {
    Reply(Box<ReplyView>),
    /// The words would submit a form. They are not stored until they are shown to be final, or the caller says to go ahead.
    Held,
}

enum Attempt {
    Done(Followed),
    /// An earlier exchange has been put right, or with no cursor the dialogue must be read again.
    Again(Option<Box<Cursor>>),
}

fn last_text(cursor: &Cursor) -> String {
    Lineup::of(&cursor.served).bot(Some(&cursor.saved)).text(&cursor.saved.dialogue)
}

fn step(cursor: &Cursor, exchanges: &[Exchange], reply: &str) -> Step {
    cursor.saved.bookmark.as_ref().map_or(Step::Answer(0), |bookmark| bookmark.step(exchanges, reply))
}

/// What a whole transcript asks for. One in which nobody has spoken is only ever answered by the greeting.
fn first_step(cursor: &Cursor, transcript: &Transcript, reply: &str) -> Step {
    let exchanges = &transcript.exchanges;
    let is_overtaken = |index: usize| {
        let is_behind = cursor.saved.bookmark.as_ref().is_some_and(|it| it.is_ahead_of(&exchanges[index]));
        is_behind && index + 1 == exchanges.len() && !transcript.is_final
    };
    match step(cursor, exchanges, reply) {
        _ if transcript.is_empty() => Step::Refuse,
        Step::Redo(index) if is_overtaken(index) => Step::Repeat,
        step => step,
    }
}

fn last_reply(cursor: &Cursor, id: &str) -> Result<ReplyView> {
    let Cursor { served, saved, .. } = cursor;
    let reply = Reply::new(id, &Lineup::of(served).bot(Some(saved)), &saved.dialogue, saved.policy, None, false)?;
    Ok(ReplyView { done: saved.is_done(), ..reply.view()? })
}

fn is_plain_yes(bot: &Bot<'_>, dialogue: &Dialogue, words: &str) -> bool {
    let manager = bot.speaker(dialogue.task().and_then(|task| bot.domain().task_index(task))).manager;
    let asked = Act::bare(ActType::Confirm);
    let context = manager.context(dialogue, &asked, Timestamp::now());
    let meanings = encoding(has_encoder(bot), || manager.understander.understand(&manager.domain, words, &context));
    let acts = meanings.first().map_or(&[][..], |meaning| &meaning.acts);
    let is_assent = |act: &Act| matches!(act.kind, ActType::Affirm | ActType::Thankyou) && act.items.is_empty();
    acts.iter().all(is_assent) && acts.iter().any(|act| act.kind == ActType::Affirm)
}

/// The turn for the last of `exchanges`, and whether that answers our asking for a go-ahead. Those before `unanswered`
/// have had their turns. Any others had none because they were held, or their requests failed.
fn input_for(cursor: &Cursor, exchanges: &[Exchange], unanswered: usize, reply: &str) -> (Input, bool) {
    let Cursor { served, saved, .. } = cursor;
    let last = exchanges.len() - 1;
    let is_go_ahead = last > unanswered
        && is_start_of(&exchanges[last].prompt, &served.snapshot().agent.domain().channel_words().go_ahead);
    let answered = last - usize::from(is_go_ahead);
    // Anything but a yes stands in place of the words that were held.
    let mut words = exchanges[last].words();
    if is_go_ahead && is_plain_yes(&Lineup::of(served).bot(Some(saved)), &saved.dialogue, words) {
        words = exchanges[answered].words();
    }
    let is_same_reply = answered == unanswered && saved.bookmark.as_ref().is_some_and(|it| !it.is_belated);
    let input = Input {
        // The platform may have a greeting of its own, or none.
        interrupted_after: heard_of(reply, &exchanges[answered].prompt, is_same_reply)
            .filter(|_| saved.dialogue.turn > 0),
        ..Input::of(Vec::from_iter((!words.is_empty()).then(|| Hypothesis::of_text(words, None))))
    };
    (input, is_go_ahead)
}

impl Service {
    /// Answers the end of a transcript. The same transcript again gets the same answer, and changes nothing.
    pub async fn follow_transcript(&self, access: &Access, id: &str, transcript: &Transcript) -> Result<Followed> {
        let began = Instant::now();
        let mut cached = self.take_cached(access, id);
        for attempt in 0..MOST_ATTEMPTS {
            back_off(attempt, began).await;
            let is_fresh = cached.is_none();
            let cursor = self.cached_or_stored(cached.take(), access, id).await?;
            match self.attempt(cursor, is_fresh, id, transcript, began).await? {
                Attempt::Done(followed) => return Ok(followed),
                Attempt::Again(cursor) => cached = cursor,
            }
        }
        Err(ServiceError::Busy)
    }

    /// An answer that appends nothing is given only from a cursor that `is_fresh` from the database.
    async fn attempt(
        &self,
        mut cursor: Box<Cursor>,
        is_fresh: bool,
        id: &str,
        transcript: &Transcript,
        began: Instant,
    ) -> Result<Attempt> {
        let saved = &cursor.saved;
        let may_change = saved.expiry.is_none() && saved.outcome.is_none() && saved.dialogue.effect().is_none();
        let is_open = may_change && !saved.is_done();
        let mut exchanges = &transcript.exchanges[..];
        let mut last_said = last_text(&cursor);
        let (unanswered, kept) = match first_step(&cursor, transcript, &last_said) {
            Step::Answer(unanswered) if is_open => (unanswered, None),
            Step::Redo(index) if may_change => {
                let kept = Box::pin(self.step_back(&mut cursor)).await?;
                exchanges = &exchanges[..=index];
                last_said = last_text(&cursor);
                match step(&cursor, exchanges, &last_said) {
                    Step::Answer(unanswered) => (unanswered, Some(kept)),
                    _ => (index, Some(kept)),
                }
            }
            _ if !is_fresh => return Ok(Attempt::Again(None)),
            Step::Refuse => return Err(ServiceError::Refused(OUT_OF_STEP.into())),
            _ => return Ok(Attempt::Done(Followed::Reply(Box::new(last_reply(&cursor, id)?)))),
        };
        let is_last = exchanges.len() == transcript.exchanges.len();
        let (input, is_go_ahead) = input_for(&cursor, exchanges, unanswered, &last_said);
        let restored = kept.map(|_| cursor.clone());
        let is_ungreeted = cursor.saved.dialogue.turn == 0 && exchanges.iter().all(|it| it.prompt.is_empty());
        let greeting = is_ungreeted.then(|| cursor.saved.dialogue.act().clone());

        let before = kept.unwrap_or(cursor.sequence);
        let bookmark = cursor.saved.bookmark.get_or_insert_default();
        bookmark.move_to(&transcript.exchanges, exchanges.len() - 1, before);
        if bookmark.has_guessed_too_often() {
            cursor.saved.dialogue.bar(true);
        }
        let (mut append, reply) = self.next_turn(&mut cursor, id, &input, &input, false, WhileSlow::Wait).await?;
        let submits = cursor.saved.dialogue.awaits_result();
        let is_held = submits && !(is_last && (transcript.is_final || is_go_ahead));
        if is_held {
            let Some(restored) = restored else {
                return Ok(if is_fresh { Attempt::Done(Followed::Held) } else { Attempt::Again(None) });
            };
            cursor = restored;
            append = cursor.advance(EventKind::TakenBack)?;
        }
        if !self.commit(append, kept).await? {
            return Ok(Attempt::Again(None));
        }
        if !is_held {
            count_turn(self, &cursor, began);
        }
        if !is_last {
            return Ok(Attempt::Again(Some(cursor)));
        }
        self.cache.insert(id.to_owned(), cursor);
        if is_held {
            return Ok(Attempt::Done(Followed::Held));
        }
        if submits {
            self.has_forms.notify_one();
        }
        let mut reply = Box::new(reply.view()?);
        // A greeting that has not been said is not rephrased.
        if greeting.as_ref() == Some(&reply.act) {
            reply.text = last_said;
        }
        Ok(Attempt::Done(Followed::Reply(reply)))
    }

    /// Gives the cursor the dialogue as it stood before its last turn, and says which event that is from.
    async fn step_back(&self, cursor: &mut Cursor) -> Result<i64> {
        let discarded = cursor.saved.bookmark.take().unwrap_or_default();
        let kept = discarded.before.ok_or(ServiceError::UnknownDialogue)?;
        let head = self.store.read().await?.head_at(cursor.key, kept).await?;
        cursor.saved = decode(&head.ok_or(ServiceError::UnknownDialogue)?)?;
        cursor.saved.bookmark.get_or_insert_default().come_back_from(&discarded);
        Ok(kept)
    }

    async fn commit(&self, append: Append, kept: Option<i64>) -> Result<bool> {
        let Some(kept) = kept else { return self.writer.append(append).await };
        // A goodbye that is taken back must not leave its deadline.
        let append = Append { due: append.due.or(Some(Due::In(self.settings.idle))), ..append };
        Ok(Box::pin(self.store.append_taking_back(&append, kept)).await?)
    }
}
