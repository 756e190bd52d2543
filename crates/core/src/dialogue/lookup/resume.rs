//! Answering a look-up within the turn that asked for it, so that the caller hears only what comes of it.

use jiff::Timestamp;
use serde_json::Value;

use super::LookupAnswer;
use crate::act::Text;
use crate::dialogue::{Bot, BotTurn, Dialogue, Input, InputError, SubmitResult};
use crate::domain::played::{Occasion, PLAYED_FILE, SUBMIT};
use crate::domain::{Domain, DomainError, Lookup, fingerprint, suggest};

/// Whatever answers for the back end when no server is running. `None` leaves the answer to the front end.
pub trait BackEnd {
    fn look_up(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> Option<LookupAnswer>;

    fn submit(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> Option<SubmitResult>;
}

/// The answers in the domain's `back_end.toml`.
pub struct PlayedBackEnd;

fn played(bot: &Bot<'_>, dialogue: &Dialogue, name: &str, now: Timestamp) -> Option<Value> {
    let speaking = dialogue.speaking();
    let sent = speaking.reply.act.stated().map(|(slot, value)| (Text::from(slot), Text::from(value)));
    let occasion = Occasion {
        values: &Vec::from_iter(sent.chain(speaking.state.findings.inherited.iter().cloned())),
        today: bot.own.manager.local_time(dialogue.time_zone(), now).date(),
        seed: fingerprint(&[&speaking.seed.to_string(), &speaking.turn.to_string()]),
    };
    bot.speaking_domain(dialogue).played.answer(name, &occasion)
}

impl BackEnd for PlayedBackEnd {
    fn look_up(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> Option<LookupAnswer> {
        let name = &bot.pending_lookup(dialogue)?.name;
        let nothing = LookupAnswer { found: Some(false), ..LookupAnswer::default() };
        match played(bot, dialogue, name, now) {
            Some(answer) => serde_json::from_value(answer).ok(),
            None => bot.speaking_domain(dialogue).played.plays(name).then_some(nothing),
        }
    }

    fn submit(&self, bot: &Bot<'_>, dialogue: &Dialogue, now: Timestamp) -> Option<SubmitResult> {
        serde_json::from_value(played(bot, dialogue, SUBMIT, now)?).ok()
    }
}

/// Fails for a played answer that a real back end could not give either.
pub fn check_played(domain: &Domain) -> Result<(), DomainError> {
    for (name, answer) in domain.played.all() {
        let checked = match domain.lookup_named(name) {
            Some(_) => serde_json::from_value::<LookupAnswer>(answer).map(drop).map_err(|error| error.to_string()),
            None if name == SUBMIT => {
                serde_json::from_value::<SubmitResult>(answer).map(drop).map_err(|error| error.to_string())
            }
            None => {
                let names = domain.lookups.iter().map(|lookup| lookup.name.as_str()).chain([SUBMIT]);
                Err(format!("there is no such look-up ({})", suggest(name, names)))
            }
        };
        checked
            .map_err(|why| DomainError::in_file(domain.folder.path_of(PLAYED_FILE), format!("[[{name}]]: {why}")))?;
    }
    Ok(())
}

impl BotTurn {
    /// Adds what came of resuming. Asking was no move of its own, but what the caller said still belongs to the turn.
    pub fn go_on_with(&mut self, mut rest: Self) {
        if let Some((asking, next)) = self.turns.pop().zip(rest.turns.first_mut()) {
            next.turn.decision.correction = asking.turn.decision.correction;
            next.turn.decision.stand_in = asking.turn.decision.stand_in;
            next.turn.heard = asking.turn.heard;
        }
        self.turns.append(&mut rest.turns);
        self.warnings.append(&mut rest.warnings);
    }
}

impl<'a> Bot<'a> {
    /// The look-up that the last reply asks for.
    pub fn pending_lookup(&self, dialogue: &Dialogue) -> Option<&'a Lookup> {
        self.speaking_domain(dialogue).lookup_of(dialogue.act())
    }

    /// Whether the last reply is a look-up that a server leaves to the front end.
    pub fn awaits_front_end(&self, dialogue: &Dialogue) -> bool {
        let asks = |lookup| self.speaking_domain(dialogue).asks_front_end(lookup);
        dialogue.awaits_answer() && self.pending_lookup(dialogue).is_some_and(asks)
    }

    /// Goes on from a `lookup` that was never spoken. The turn keeps its number.
    pub fn resume(&self, dialogue: &mut Dialogue, answer: LookupAnswer, now: Timestamp) -> Result<BotTurn, InputError> {
        let number = dialogue.turn;
        let unsaid = self.before_reply(dialogue);
        let rest = self.turn(dialogue, &Input { lookup: Some(answer), ..Input::default() }, now)?;
        dialogue.turn = number;
        self.lead_with(dialogue, unsaid);
        Ok(rest)
    }

    /// Answers every look-up that `back_end` can.
    pub fn see_through(
        &self,
        dialogue: &mut Dialogue,
        back_end: &dyn BackEnd,
        now: Timestamp,
        taken: &mut BotTurn,
    ) -> Result<(), InputError> {
        while let Some(answer) = dialogue.awaits_answer().then(|| back_end.look_up(self, dialogue, now)).flatten() {
            taken.go_on_with(self.resume(dialogue, answer, now)?);
        }
        Ok(())
    }
}
