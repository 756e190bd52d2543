//! What is never left to the learner. With a cost on every turn, it would learn to hang up.

use super::{Dialogue, HandoffReason, Input};
use crate::act::{Act, ActType, Item};
use crate::belief::{Cue, Heard};
use crate::domain::{Domain, Kind, Manner};
use crate::task::Utterance;

/// A goodbye less sure than this is checked first: hanging up on a caller costs far more than a turn.
const SURE_GOODBYE: f32 = 0.85;

/// A turn is a miss when no more than this much of its weight means anything.
const FAINT: f32 = 0.25;

/// The most characters of a caller's that are said back to them.
const LONGEST_QUOTE: usize = 60;

/// A wish as it may be said back and stored. Words that no slot took could be anybody's secret.
fn quotable(domain: &Domain, wish: &Item) -> Item {
    let is_short = wish.value.as_ref().is_some_and(|words| words.chars().count() <= LONGEST_QUOTE);
    let has_secrets = domain.attributes.iter().any(|attribute| attribute.sensitive);
    if is_short && !has_secrets { wish.clone() } else { Item::default() }
}

/// A side question less sure than this is checked before it is answered. An encoder's weights have caution built in.
fn sure_aside(domain: &Domain) -> f32 {
    if domain.encoder.is_some() { 0.5 } else { 2.0 / 3.0 }
}

fn aside_weight(heard: &Heard, answer: usize) -> f32 {
    heard.readings.iter().filter(|reading| reading.aside == Some(answer)).map(|reading| reading.score).sum()
}

/// The question for a caller who may have asked a side question.
fn check_aside(domain: &Domain, dialogue: &Dialogue, heard: &Heard) -> Option<Utterance> {
    let answer =
        heard.top().aside.filter(|&answer| (FAINT..sure_aside(domain)).contains(&aside_weight(heard, answer)))?;
    let act = Act::new(ActType::Confirm, [Item::bare(domain.answers[answer].name.clone())]);
    // One guess is a courtesy, and a run of them would keep the caller from a person.
    domain.answer_checked_by(&dialogue.state.said).is_none().then_some(Utterance { act, manner: Manner::Plain })
}

/// The question for a value or a task that a model may only have guessed. No score is low enough to make a policy ask
/// it, and a form's own values are read back anyway.
pub fn check_guess(domain: &Domain, dialogue: &Dialogue, input: &Input, heard: &Heard) -> Option<Utterance> {
    let is_bot = domain.kind == Kind::Bot;
    let is_words = || input.hypotheses.iter().flatten().next().is_some_and(|first| first.acts.is_none());
    let may_be_guess = match is_bot {
        true => domain.endpoint.is_some(),
        false => (domain.encoder.is_some() || domain.endpoint.is_some()) && is_words(),
    };
    if !may_be_guess || dialogue.state.memory.is_booking() {
        return None;
    }
    guess(domain, heard).filter(|act| *act != dialogue.state.said).map(|act| Utterance { act, manner: Manner::Plain })
}

/// The check of the turn's best value, if that has too little behind it to be more than a guess.
pub fn guess(domain: &Domain, heard: &Heard) -> Option<Act> {
    let guess = heard.top().wanted().next()?;
    let support: f32 = heard.readings.iter().filter(|it| it.mentions.contains(guess)).map(|it| it.score).sum();
    let slot = &domain.slots[guess.slot];
    let act = Act::new(ActType::Confirm, [Item::new(slot.name.clone(), guess.value.clone())]);
    let is_plain_value = domain.kind == Kind::Bot || slot.field().is_none() && slot.interval(&guess.value).is_none();
    (support < 0.5 && is_plain_value).then_some(act)
}

/// Counts misses, and says how the next act should be introduced.
pub fn manner(domain: &Domain, dialogue: &mut Dialogue, heard: &Heard) -> Manner {
    let is_miss = heard.scored.of(Cue::Null) >= 1.0 - FAINT;
    dialogue.misses = if is_miss { dialogue.misses.saturating_add(1) } else { 0 };
    let top = heard.top();
    if let Some(wish) = heard.unmet.as_ref().filter(|_| top.aside.is_none()) {
        return Manner::Unmet(quotable(domain, wish));
    }
    match (&top.disallowed, top.aside) {
        _ if is_miss => Manner::Missed(dialogue.misses),
        (Some(item), _) => Manner::Disallowed(Item::clone(item)),
        (_, Some(answer)) if aside_weight(heard, answer) >= sure_aside(domain) => match top.further_aside {
            Some(further) => Manner::Told(format!("{} {}", domain.answers[answer].text, domain.answers[further].text)),
            None => Manner::Aside(domain.answers[answer].name.clone()),
        },
        _ if top.has(Cue::Negate)
            && top.mentions.is_empty()
            && domain.answer_checked_by(&dialogue.state.said).is_some() =>
        {
            Manner::Told(domain.say_prompt("not_about"))
        }
        _ if top.has(Cue::Help) && dialogue.handoff.has_person => Manner::Help,
        _ if top.has(Cue::Help) => Manner::HelpAlone,
        _ if top.has(Cue::Book) && domain.fields().next().is_none() => Manner::CannotBook,
        _ => Manner::Plain,
    }
}

/// A caller whose one wish is a value that no row has gets a `canthelp`, so that the act tells as much as the words.
pub fn no_such_row(domain: &Domain, dialogue: &Dialogue, heard: &Heard, manner: &Manner) -> Option<Utterance> {
    let Manner::Unmet(wish) = manner else { return None };
    let is_browsing = !domain.is_lookup() && !dialogue.state.memory.is_booking();
    (is_browsing && wish.slot.is_some() && heard.top().mentions.is_empty())
        .then(|| Utterance { act: Act::new(ActType::Canthelp, [wish.clone()]), manner: Manner::Plain })
}

/// The reply to a caller who is steering the call itself, or to a call that has gone on too long.
pub fn steer(domain: &Domain, dialogue: &mut Dialogue, heard: &Heard) -> Option<Utterance> {
    let says = |cue| heard.scored.of(cue) > 0.5;
    let hinted_goodbye = std::mem::replace(&mut dialogue.hinted_goodbye, says(Cue::Bye));
    let said = &dialogue.state.said;
    // Before an offer, "anything else?" asks for more wishes.
    let has_nothing_in_hand = match said.kind {
        ActType::Inform => dialogue.is_finished(),
        ActType::Reqmore => dialogue.is_finished() || domain.kind == Kind::Bot,
        _ => false,
    };
    let was_invited_to_leave = has_nothing_in_hand
        || said.kind == ActType::Reqmore && (dialogue.state.memory.search().offer.is_some() || hinted_goodbye);
    // "Yes, thanks, bye" to a read-back still has a form to submit, and "cancel that, it's 14" only corrects.
    let is_yes =
        says(Cue::Affirm) && said.kind == ActType::Confirm && said.stated().any(|(slot, _)| domain.is_field(slot));
    let top = heard.top();
    let has_more = is_yes || !top.mentions.is_empty() || !top.requests.is_empty() || top.browse.is_some();
    let (kind, manner) = if dialogue.turn >= domain.limits.turns {
        (dialogue.hand_off(HandoffReason::TooManyTurns), Manner::Plain)
    } else if says(Cue::Handoff) {
        (dialogue.hand_off(HandoffReason::AskedForPerson), Manner::Plain)
    } else if dialogue.misses >= domain.limits.misses {
        (dialogue.hand_off(HandoffReason::NotUnderstood), Manner::Plain)
    } else if says(Cue::Cancel) && !has_more {
        (ActType::Bye, Manner::Cancelled)
    } else if says(Cue::Restart) {
        dialogue.start_over(domain);
        (ActType::Hello, Manner::Restarted)
    } else if has_more {
        return None;
    } else if says(Cue::Bye) {
        let is_sure = heard.scored.of(Cue::Bye) >= SURE_GOODBYE || was_invited_to_leave || hinted_goodbye;
        (if is_sure { ActType::Bye } else { ActType::Reqmore }, Manner::Plain)
    } else if says(Cue::Negate) && was_invited_to_leave {
        (ActType::Bye, Manner::Plain)
    } else if says(Cue::Repeat) && !dialogue.is_closed() {
        let manner =
            Some(dialogue.reply.manner.clone()).filter(|manner| !matches!(manner, Manner::Missed(_) | Manner::Waiting));
        return Some(Utterance { act: dialogue.reply.act.clone(), manner: manner.unwrap_or_default() });
    } else {
        return check_aside(domain, dialogue, heard);
    };
    Some(Utterance::new(kind, manner))
}
