//! Scripted conversations: what a caller says, and what the bot must answer.

mod setting;
mod steering;

pub use setting::{Start, Taught};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::act::{Act, ActType, Hypothesis, Item, Text, parse_acts};
use crate::dialogue::{BackEnd, Bot, Dialogue, Input, InputError, Opening, PlayedBackEnd, Speaker, recognisers};
use crate::domain::{DomainError, QUALIFIER, fold};

/// Room for the longest call that a server holds by default, several times over.
const MOST_LINES: usize = 100_000;

/// A typed line: acts in the usual notation, or else words. An empty line is silence.
pub fn typed(line: &str) -> Input {
    let line = line.trim();
    let acts = parse_acts(line).ok().filter(|acts| acts.iter().all(|act| !matches!(act.kind, ActType::Other(_))));
    Input::of(match acts {
        _ if line.is_empty() => Vec::new(),
        Some(acts) => vec![Hypothesis::of_acts(acts, Some(1.0))],
        None => vec![Hypothesis::of_text(line, Some(1.0))],
    })
}

/// Reads `slot=value`. The value may be in quotes.
pub fn slot_and_value(text: &str) -> Result<(Text, Text), String> {
    let (slot, value) = text.split_once('=').ok_or("expected slot=value")?;
    Ok((slot.trim().into(), value.trim().trim_matches('"').into()))
}

enum Step {
    Clock(Timestamp),
    Zone(Text),
    Start(Start),
    Taught(Taught),
    Say(Box<Input>),
    /// Any one of these.
    Act(Vec<Act>),
    /// An act that the policy is made to choose, if it can.
    Chosen(Act),
    Words(Text),
    /// Words that the last reply must not hold.
    NotSaid(Text),
    /// Words that no reply so far may hold.
    NeverSaid(Text),
    Belief((Text, Text)),
    NewDialogue,
}

impl Step {
    fn read(line: &str) -> Result<Self, String> {
        let mut characters = line.chars();
        let (mark, rest) = (characters.next(), characters.as_str().trim());
        match mark {
            Some('-') if line == "---" => Ok(Self::NewDialogue),
            Some('>') if rest.starts_with('{') => serde_json::from_str(rest).map(Self::Say).map_err(|error| error.to_string()),
            Some('>') => Ok(Self::Say(Box::new(typed(rest)))),
            Some('<') => parse_acts(rest).map(Self::Act).map_err(|error| error.to_string()),
            Some('*') => rest.parse::<Act>().map(Self::Chosen).map_err(|error| error.to_string()),
            Some('%') => serde_json::from_str(rest).map(Self::Taught).map_err(|error| error.to_string()),
            Some('~') if !rest.is_empty() => Ok(Self::Words(fold(rest))),
            Some('!') => match rest.strip_prefix('!').map(str::trim) {
                _ if fold(rest.trim_start_matches('!')).is_empty() => Err("expected the words that must not be said".into()),
                Some(words) => Ok(Self::NeverSaid(fold(words))),
                None => Ok(Self::NotSaid(fold(rest))),
            },
            Some('=') => slot_and_value(rest).map(Self::Belief),
            Some('+') if rest.starts_with('{') => serde_json::from_str(rest).map(Self::Start).map_err(|error| error.to_string()),
            Some('+') => slot_and_value(rest).map(|entry| Self::Start(Start { slots: [entry].into(), ..Start::default() })),
            Some('@') if TimeZone::get(rest).is_ok() => Ok(Self::Zone(rest.into())),
            Some('@') => rest.parse().map(Self::Clock).map_err(|_| "expected a moment such as 2027-01-04T12:00:00Z, or a zone such as Europe/Paris".into()),
            _ => Err("expected a line that starts with > (the caller), < (an act), * (an act to choose), ~ (words), ! (words not said), = (a belief), + (a prefilled slot), % (a taught sentence), @ (the clock), # or ---".into()),
        }
    }
}

pub struct Script {
    file: String,
    steps: Vec<(usize, Step)>,
}

/// The first line of a dialogue that did not hold.
pub type Failure = DomainError;

/// The type must be the same, and each expected item must be there, with its value if one is given.
fn fits(expected: &Act, act: &Act) -> bool {
    let is_same = |a: &Option<Text>, b: &Option<Text>| a.as_deref().map(fold) == b.as_deref().map(fold);
    let is_there = |wanted: &Item| {
        act.items.iter().any(|item| {
            is_same(&item.slot, &wanted.slot)
                && (wanted.value.is_none()
                    || is_same(&item.value, &wanted.value) && item.negated == wanted.negated && item.op == wanted.op)
        })
    };
    expected.kind == act.kind && expected.items.iter().all(is_there)
}

/// It carries over from one dialogue to the next.
struct Clock {
    now: Timestamp,
    time_zone: Option<Text>,
}

struct Run<'a> {
    bot: &'a Bot<'a>,
    back_end: &'a dyn BackEnd,
    /// Whether the dialogue's own lines answer its look-ups.
    plays_back_end: bool,
    clock: &'a mut Clock,
    start: Start,
    dialogue: Option<Dialogue>,
    /// The words of the dialogue's replies before the last, each as it was said and folded.
    earlier: Vec<(String, Text)>,
}

/// The act that is to be chosen in reply to a turn, from the steps after it.
fn chosen_in(later: &[(usize, Step)]) -> Option<&Act> {
    let mut reply = later.iter().map(|(_, step)| step).take_while(|step| !matches!(step, Step::Say(_)));
    reply.find_map(|step| if let Step::Chosen(act) = step { Some(act) } else { None })
}

impl Run<'_> {
    fn take(&mut self, step: &Step, later: &[(usize, Step)]) -> Result<(), String> {
        match step {
            Step::Clock(now) => self.clock.now = *now,
            Step::Zone(_) if self.dialogue.is_some() => {
                return Err("the zone must be set before the dialogue begins".into());
            }
            Step::Zone(zone) => self.clock.time_zone = Some(zone.clone()),
            Step::Start(_) if self.dialogue.is_some() => {
                return Err("slots must be prefilled before the dialogue begins".into());
            }
            Step::Start(start) => self.start.add(start),
            Step::Taught(_) if self.dialogue.is_some() => {
                return Err("sentences must be taught before the dialogue begins".into());
            }
            Step::Taught(_) => {}
            _ => {
                let dialogue = self.dialogue.take().map_or_else(|| self.open(), Ok);
                let mut dialogue = dialogue.map_err(|error| error.to_string())?;
                self.converse(&mut dialogue, step, later)?;
                self.dialogue = Some(dialogue);
            }
        }
        Ok(())
    }

    fn open(&self) -> Result<Dialogue, InputError> {
        let opening = Opening {
            time_zone: self.clock.time_zone.clone(),
            prefill: self.start.slots.clone(),
            transfer: self.start.transfer.unwrap_or_default(),
            ..Opening::default()
        };
        let mut dialogue = self.bot.open(opening, self.clock.now)?;
        if self.start.made_up {
            dialogue.make_up();
            // As on a server, where a made-up caller never meets an identity's records.
            dialogue.bar(true);
        }
        Ok(dialogue)
    }

    /// The dialogue after a turn. If no choice leads to the `chosen` act, the policy's own stands.
    fn after(&self, before: &Dialogue, input: &Input, chosen: Option<&Act>) -> Result<Dialogue, InputError> {
        let take = |bot: &Bot<'_>| -> Result<Dialogue, InputError> {
            let mut dialogue = before.clone();
            let mut taken = bot.turn(&mut dialogue, input, self.clock.now)?;
            if !self.plays_back_end {
                bot.see_through(&mut dialogue, self.back_end, self.clock.now, &mut taken)?;
            }
            Ok(dialogue)
        };
        let own = take(self.bot)?;
        let Some(chosen) = chosen.filter(|&chosen| chosen != own.act()) else { return Ok(own) };
        let way = |is_wanted: &dyn Fn(&Act) -> bool| {
            steering::find_way(self.bot, |bot| take(bot).ok().filter(|after| is_wanted(after.act())))
        };
        Ok(way(&|act| act == chosen).or_else(|| way(&|act| fits(chosen, act))).unwrap_or(own))
    }

    fn converse(&mut self, dialogue: &mut Dialogue, step: &Step, later: &[(usize, Step)]) -> Result<(), String> {
        let bot = self.bot;
        let but = |dialogue: &Dialogue| format!("but the bot said {} \"{}\"", dialogue.act(), bot.text(dialogue));
        match step {
            Step::Say(input) if dialogue.is_closed() && input.said.is_none() => {
                Err(format!("the caller goes on, {}", but(dialogue)))
            }
            Step::Say(input) => {
                let text = bot.text(dialogue);
                let folded = fold(&text);
                self.earlier.push((text, folded));
                let mut input = recognisers::adapt(Input::clone(input)).map_err(|error| error.to_string())?;
                if dialogue.awaits_result() && input.result.is_none() && input.said.is_none() {
                    let result = self.back_end.submit(bot, dialogue, self.clock.now);
                    input = result.map_or(input, |result| Input { result: Some(result), ..Input::default() });
                }
                *dialogue = self.after(dialogue, &input, chosen_in(later)).map_err(|error| error.to_string())?;
                Ok(())
            }
            Step::Chosen(act) if !fits(act, dialogue.act()) => {
                Err(format!("expected that {act} could be chosen, {}", but(dialogue)))
            }
            Step::Act(acts) if !acts.iter().any(|expected| fits(expected, dialogue.act())) => Err(format!(
                "expected {}, {}",
                acts.iter().map(Act::to_string).collect::<Vec<_>>().join(" or "),
                but(dialogue)
            )),
            Step::Words(words) if !fold(&bot.text(dialogue)).contains(words.as_str()) => {
                Err(format!("expected the words \"{words}\", {}", but(dialogue)))
            }
            Step::NotSaid(words) | Step::NeverSaid(words) if fold(&bot.text(dialogue)).contains(words.as_str()) => {
                Err(format!("did not expect the words \"{words}\", {}", but(dialogue)))
            }
            Step::NeverSaid(words) => match self.earlier.iter().find(|(_, folded)| folded.contains(words.as_str())) {
                Some((text, _)) => {
                    Err(format!("did not expect the words \"{words}\", but the bot said \"{text}\" earlier"))
                }
                None => Ok(()),
            },
            Step::Belief((slot, value)) => {
                let believed = believed(bot, dialogue, slot).ok_or(format!("there is no slot \"{slot}\""))?;
                if fold(&believed) == fold(value) {
                    Ok(())
                } else {
                    Err(format!("expected {slot}={value}, but the bot believes {slot}={believed}"))
                }
            }
            _ => Ok(()),
        }
    }
}

/// The value that is likelier than not, or an empty one. In a bot, a bare slot is the present task's.
fn believed(bot: &Bot<'_>, dialogue: &Dialogue, slot: &str) -> Option<Text> {
    let own = bot.domain().slot_named(slot).map(|slot| slot.name.to_string());
    let name = own.or_else(|| {
        let (task, slot) = slot.split_once(QUALIFIER).or(dialogue.present_task().map(|task| (task, slot)))?;
        let task = bot.domain().task_index(task)?;
        let domain = &bot.tasks[task].manager.domain;
        Some(format!("{}{QUALIFIER}{}", bot.domain().tasks[task].name, domain.slot_named(slot)?.name))
    })?;
    let values = dialogue.marginals().remove(name.as_str()).unwrap_or_default();
    Some(values.into_iter().find(|(_, p)| *p > 0.5).map_or_default(|(value, _)| value))
}

impl Script {
    pub fn parse(file: &str, text: &str) -> Result<Self, DomainError> {
        if text.lines().nth(MOST_LINES).is_some() {
            let message = format!("a script may have up to {MOST_LINES} lines; split it into several files");
            return Err(DomainError::in_file(file, message));
        }
        let lines =
            (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let read = |(number, line)| {
            Step::read(line).map(|step| (number, step)).map_err(|message| DomainError::at_line(file, number, message))
        };
        let steps: Vec<_> = lines.map(read).collect::<Result<_, _>>()?;
        if !steps.iter().any(|(_, step)| {
            matches!(
                step,
                Step::Act(_)
                    | Step::Chosen(_)
                    | Step::Words(_)
                    | Step::NotSaid(_)
                    | Step::NeverSaid(_)
                    | Step::Belief(_)
            )
        }) {
            return Err(DomainError::in_file(
                file,
                "it expects nothing, so it cannot fail; add a line that starts with <, *, ~, ! or =",
            ));
        }
        Ok(Self { file: file.into(), steps })
    }

    /// Holds each dialogue, without exploration. The clock and the zone carry over from one to the next.
    pub fn run(&self, bot: &Bot<'_>, now: Timestamp) -> Vec<Result<(), Failure>> {
        self.run_with(bot, &PlayedBackEnd, now)
    }

    /// The same, where `back_end` answers whatever the script does not.
    pub fn run_with(&self, bot: &Bot<'_>, back_end: &dyn BackEnd, now: Timestamp) -> Vec<Result<(), Failure>> {
        let mut clock = Clock { now, time_zone: None };
        let dialogues =
            self.steps.split(|(_, step)| matches!(step, Step::NewDialogue)).filter(|steps| !steps.is_empty());
        dialogues.map(|steps| self.hold(steps, bot, back_end, &mut clock)).collect()
    }

    fn hold(
        &self,
        steps: &[(usize, Step)],
        bot: &Bot<'_>,
        back_end: &dyn BackEnd,
        clock: &mut Clock,
    ) -> Result<(), Failure> {
        let mut examples = Vec::new();
        for (line, step) in steps {
            if let Step::Taught(taught) = step {
                examples.push(taught.example(bot).map_err(|message| Failure::at_line(&self.file, *line, message))?);
            }
        }
        let own = setting::teach(bot, None, &examples);
        let tasks = Vec::from_iter((0..bot.tasks.len()).map(|task| setting::teach(bot, Some(task), &examples)));
        let bot = Bot {
            own: Speaker { manager: &own, chooser: bot.own.chooser },
            tasks: tasks.iter().zip(&bot.tasks).map(|(manager, it)| Speaker { manager, chooser: it.chooser }).collect(),
        };
        let plays_back_end = steps.iter().any(|(_, step)| match step {
            Step::Say(input) => input.lookup.is_some(),
            Step::Chosen(act) => act.kind == ActType::Lookup,
            _ => false,
        });
        let mut run = Run {
            bot: &bot,
            back_end,
            plays_back_end,
            clock,
            start: Start::default(),
            dialogue: None,
            earlier: Vec::new(),
        };
        steps.iter().enumerate().try_for_each(|(at, (line, step))| {
            run.take(step, &steps[at + 1..]).map_err(|message| Failure::at_line(&self.file, *line, message))
        })
    }
}
