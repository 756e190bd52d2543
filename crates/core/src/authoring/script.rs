//! Scripted conversations: what a caller says, and what the bot must answer.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::act::{Act, Hypothesis, Item, Text, parse_acts};
use crate::dialogue::{BackEnd, Bot, Dialogue, Input, Opening, PlayedBackEnd, recognisers};
use crate::domain::{DomainError, QUALIFIER, fold};

/// A typed line: acts in the usual notation, or else words. An empty line is silence.
pub fn typed(line: &str) -> Input {
    let line = line.trim();
    let acts =
        parse_acts(line).ok().filter(|acts| acts.iter().all(|act| !matches!(act.kind, crate::act::ActType::Other(_))));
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
    Prefill((Text, Text)),
    Say(Box<Input>),
    /// Any one of these.
    Act(Vec<Act>),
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
            Some('~') if !rest.is_empty() => Ok(Self::Words(fold(rest))),
            Some('!') => match rest.strip_prefix('!').map(str::trim) {
                _ if fold(rest.trim_start_matches('!')).is_empty() => Err("expected the words that must not be said".into()),
                Some(words) => Ok(Self::NeverSaid(fold(words))),
                None => Ok(Self::NotSaid(fold(rest))),
            },
            Some('=') => slot_and_value(rest).map(Self::Belief),
            Some('+') => slot_and_value(rest).map(Self::Prefill),
            Some('@') if TimeZone::get(rest).is_ok() => Ok(Self::Zone(rest.into())),
            Some('@') => rest.parse().map(Self::Clock).map_err(|_| "expected a moment such as 2027-01-04T12:00:00Z, or a zone such as Europe/Paris".into()),
            _ => Err("expected a line that starts with > (the caller), < (an act), ~ (words), ! (words not said), = (a belief), + (a prefilled slot), @ (the clock), # or ---".into()),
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

struct Run<'a> {
    bot: &'a Bot<'a>,
    back_end: &'a dyn BackEnd,
    /// Whether the dialogue's own lines answer its look-ups.
    plays_back_end: bool,
    now: Timestamp,
    time_zone: Option<Text>,
    prefill: BTreeMap<Text, Text>,
    dialogue: Option<Dialogue>,
    /// The words of the dialogue's replies before the last.
    earlier: Vec<String>,
}

impl Run<'_> {
    fn take(&mut self, step: &Step) -> Result<(), String> {
        match step {
            Step::Clock(now) => self.now = *now,
            Step::Zone(_) if self.dialogue.is_some() => {
                return Err("the zone must be set before the dialogue begins".into());
            }
            Step::Zone(zone) => self.time_zone = Some(zone.clone()),
            Step::Prefill(_) if self.dialogue.is_some() => {
                return Err("slots must be prefilled before the dialogue begins".into());
            }
            Step::Prefill(entry) => self.prefill.extend([entry.clone()]),
            _ => return self.converse(step),
        }
        Ok(())
    }

    fn converse(&mut self, step: &Step) -> Result<(), String> {
        let bot = self.bot;
        let dialogue = match &mut self.dialogue {
            Some(dialogue) => dialogue,
            none => none.insert(
                bot.open(
                    Opening { time_zone: self.time_zone.clone(), prefill: self.prefill.clone(), ..Opening::default() },
                    self.now,
                )
                .map_err(|error| error.to_string())?,
            ),
        };
        let but = |dialogue: &Dialogue| format!("but the bot said {} \"{}\"", dialogue.act(), bot.text(dialogue));
        match step {
            Step::Say(input) if dialogue.is_closed() && input.said.is_none() => {
                Err(format!("the caller goes on, {}", but(dialogue)))
            }
            Step::Say(input) => {
                self.earlier.push(bot.text(dialogue));
                let mut input = recognisers::adapt(Input::clone(input)).map_err(|error| error.to_string())?;
                if dialogue.awaits_result() && input.result.is_none() && input.said.is_none() {
                    let result = self.back_end.submit(bot, dialogue, self.now);
                    input = result.map_or(input, |result| Input { result: Some(result), ..Input::default() });
                }
                let mut taken = bot.turn(dialogue, &input, self.now).map_err(|error| error.to_string())?;
                match self.plays_back_end {
                    true => Ok(()),
                    false => bot
                        .see_through(dialogue, self.back_end, self.now, &mut taken)
                        .map_err(|error| error.to_string()),
                }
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
            Step::NeverSaid(words) => match self.earlier.iter().find(|text| fold(text).contains(words.as_str())) {
                Some(text) => Err(format!("did not expect the words \"{words}\", but the bot said \"{text}\" earlier")),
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
    let own = bot.domain().slot_index(slot).map(|slot| bot.domain().slots[slot].name.to_string());
    let name = own.or_else(|| {
        let (task, slot) = slot.split_once(QUALIFIER).or(dialogue.present_task().map(|task| (task, slot)))?;
        let task = bot.domain().task_index(task)?;
        let domain = &bot.tasks[task].manager.domain;
        Some(format!("{}{QUALIFIER}{}", bot.domain().tasks[task].name, domain.slots[domain.slot_index(slot)?].name))
    })?;
    let values = dialogue.marginals().remove(name.as_str()).unwrap_or_default();
    Some(values.into_iter().find(|(_, p)| *p > 0.5).map(|(value, _)| value).unwrap_or_default())
}

impl Script {
    pub fn parse(file: &str, text: &str) -> Result<Self, DomainError> {
        let lines =
            (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let read = |(number, line)| {
            Step::read(line).map(|step| (number, step)).map_err(|message| DomainError::at_line(file, number, message))
        };
        let steps: Vec<_> = lines.map(read).collect::<Result<_, _>>()?;
        if !steps.iter().any(|(_, step)| {
            matches!(step, Step::Act(_) | Step::Words(_) | Step::NotSaid(_) | Step::NeverSaid(_) | Step::Belief(_))
        }) {
            return Err(DomainError::in_file(
                file,
                "it expects nothing, so it cannot fail; add a line that starts with <, ~, ! or =",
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
        let mut run = Run {
            bot,
            back_end,
            plays_back_end: false,
            now,
            time_zone: None,
            prefill: BTreeMap::new(),
            dialogue: None,
            earlier: Vec::new(),
        };
        let dialogues =
            self.steps.split(|(_, step)| matches!(step, Step::NewDialogue)).filter(|steps| !steps.is_empty());
        let hold = |steps: &[(usize, Step)]| {
            run.dialogue = None;
            run.plays_back_end =
                steps.iter().any(|(_, step)| matches!(step, Step::Say(input) if input.lookup.is_some()));
            run.prefill.clear();
            run.earlier.clear();
            steps.iter().try_for_each(|(line, step)| {
                run.take(step).map_err(|message| Failure::at_line(&self.file, *line, message))
            })
        };
        dialogues.map(hold).collect()
    }
}
