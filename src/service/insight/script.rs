//! A stored call as a script for `turnwise test`. It is run before it is handed out, so it passes as it is.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::act::{Act, Text, write_acts};
use crate::authoring::{Script, Start, Taught, slot_and_value, typed};
use crate::dialogue::{Bot, Dialogue, Input};
use crate::domain::QUALIFIER;
use crate::service::saved::DialogueSnapshot;
use crate::service::teaching::{self, id_of};
use crate::service::{Access, Reply, ReplyView, Result, Served, Service, ServiceError, StartRequest, compute};
use crate::store::{Event, decode};

/// A value is expected from this belief on. Nearer to a half, a refitted tracker would fail the script for nothing.
const FIRM: f32 = 0.6;

#[derive(Serialize, JsonSchema)]
pub struct SavedScript {
    /// The text of the file.
    script: String,
    /// Only if today's files cannot hold the whole call. The lines from there on are comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    stops: Option<Stop>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ScriptStop")]
struct Stop {
    /// The first turn that goes otherwise.
    turn: usize,
    reason: String,
}

/// One reply of a call, with what led to it.
struct Exchange {
    at: Timestamp,
    request: String,
    reply: ReplyView,
    saved: DialogueSnapshot,
}

impl Exchange {
    fn of(event: &Event) -> Result<Self> {
        let (request, reply) = event.real_input().zip(event.reply.clone()).ok_or(ServiceError::UnknownDialogue)?;
        Ok(Self {
            at: Timestamp::from_second(event.at / 1000).unwrap_or_default(),
            request: request.into(),
            reply: Reply(reply).view()?,
            saved: decode(&event.head)?,
        })
    }
}

fn is_one_line(text: &str) -> bool {
    !text.contains(char::is_control)
}

fn comment(text: &str) -> String {
    format!("# {}", text.replace(char::is_control, " "))
}

/// `slot=value`, if a script would read that back.
fn assignment(slot: &Text, value: &Text) -> Option<String> {
    let line = format!("{slot}={value}");
    (is_one_line(&line) && slot_and_value(&line).is_ok_and(|read| (&read.0, &read.1) == (slot, value))).then_some(line)
}

/// Plain words or acts where they say all of a turn, and otherwise its JSON.
fn caller_line(input: &Input) -> Result<String> {
    let first = input.hypotheses.iter().flatten().next();
    let plain = first.and_then(|it| it.acts.as_deref().map(write_acts).or(it.text.as_deref().map(Into::into)));
    let plain = plain.unwrap_or_default();
    if is_one_line(&plain) && !plain.starts_with('{') && typed(&plain) == *input {
        return Ok(format!("> {plain}").trim_end().into());
    }
    Ok(format!("> {}", crate::json::write(input)?))
}

fn reply_lines(ReplyView { act, text, turn, .. }: &ReplyView) -> [String; 2] {
    let act = Act::new(act.kind.clone(), act.items.iter().filter(|item| is_one_line(&item.to_string())).cloned());
    [format!("{} {act}", if *turn == 0 { '<' } else { '*' }), comment(text)]
}

fn firm_values(dialogue: &Dialogue) -> BTreeSet<String> {
    let marginals = dialogue.marginals();
    let values = marginals.iter().flat_map(|(slot, values)| values.iter().map(move |(value, p)| (slot, value, *p)));
    values.filter(|&(.., p)| p > FIRM).filter_map(|(slot, value, _)| assignment(slot, value)).collect()
}

/// An identity's looked-up candidates are never stored, so the caller's own record stands in for them.
fn restore_record(input: &mut Input, record: Vec<(Text, Text)>) {
    let mut rows = input.lookup.iter_mut().chain(&mut input.looked_up).filter_map(|answer| answer.rows.as_mut());
    if let Some(rows) = rows.find(|rows| rows.is_empty()) {
        rows.push(record.into_iter().map(|(name, value)| (name.into(), Value::from(value.as_str()))).collect());
    }
}

fn start_lines(greeting: &Exchange) -> Result<Vec<String>> {
    let StartRequest { time_zone, slots, transfer, made_up, .. } = serde_json::from_str(&greeting.request)?;
    let mut lines = vec![format!("@ {}", greeting.at)];
    lines.extend(time_zone.map(|zone| format!("@ {zone}")));
    let mut rest = Start { slots, transfer, made_up };
    rest.slots.retain(|slot, value| assignment(slot, value).map(|it| lines.push(format!("+ {it}"))).is_none());
    if rest != Start::default() {
        lines.push(format!("+ {}", serde_json::to_string(&rest)?));
    }
    lines.extend(reply_lines(&greeting.reply));
    Ok(lines)
}

/// A call, written down.
struct Lines {
    /// Those of each turn, from the greeting on.
    turns: Vec<Vec<String>>,
    /// The ids of the caller's sentences, and of those among them that had been taught at the time.
    said: BTreeSet<i64>,
    matched: BTreeSet<i64>,
}

impl Lines {
    fn of(bot: &Bot<'_>, exchanges: &[Exchange]) -> Result<Self> {
        let (greeting, last) = exchanges.first().zip(exchanges.last()).ok_or(ServiceError::UnknownDialogue)?;
        let of_runs = last.saved.tasks.iter().flat_map(|task| &task.runs).flat_map(|run| &run.taught);
        let matched = last.saved.taught.iter().chain(of_runs).copied().collect();
        let mut written = Self { turns: vec![start_lines(greeting)?], said: BTreeSet::new(), matched };
        let minute = |exchange: &Exchange| exchange.at.as_second() / 60;
        for (before, exchange) in exchanges.iter().zip(&exchanges[1..]) {
            let (earlier, dialogue) = (&before.saved.dialogue, &exchange.saved.dialogue);
            let mut input = Input { turn: None, ..serde_json::from_str(&exchange.request)? };
            if let (None, Some(record)) = (bot.admitted_record(earlier), bot.admitted_record(dialogue)) {
                restore_record(&mut input, record);
            }
            written.said.extend(input.sentence().map(id_of));
            let mut lines = vec![String::new()];
            lines.extend((minute(exchange) != minute(before)).then(|| format!("@ {}", exchange.at)));
            lines.push(caller_line(&input)?);
            lines.extend(reply_lines(&exchange.reply));
            lines.extend(firm_values(dialogue).difference(&firm_values(earlier)).map(|value| format!("= {value}")));
            written.turns.push(lines);
        }
        Ok(written)
    }

    /// The script that begins with `head`, as far as it holds.
    fn tried(&self, bot: &Bot<'_>, mut head: Vec<String>) -> SavedScript {
        let text = |lines: &[String]| lines.join("\n") + "\n";
        let whole = text(&[&head[..], &self.turns.concat()].concat());
        let failure = match Script::parse("", &whole) {
            Ok(script) => script.run(bot, Timestamp::now()).into_iter().find_map(std::result::Result::err),
            Err(failure) => Some(failure),
        };
        let Some(failure) = failure else { return SavedScript { script: whole, stops: None } };
        let mut turn = 0;
        while let Some(lines) = self.turns.get(turn).filter(|it| Some(head.len() + it.len()) < failure.line) {
            head.extend_from_slice(lines);
            turn += 1;
        }
        head.extend([String::new(), comment(&format!("From here on the call goes otherwise: {}", failure.message))]);
        let rest = self.turns[turn..].concat().into_iter();
        head.extend(rest.map(|line| if line.is_empty() || line.starts_with('#') { line } else { comment(&line) }));
        SavedScript { script: text(&head), stops: Some(Stop { turn, reason: failure.message }) }
    }
}

/// The script that holds longest, with as few of the taught sentences as that takes.
fn write(bot: &Bot<'_>, id: &str, exchanges: &[Exchange], mut taught: Vec<Taught>) -> Result<SavedScript> {
    let lines = Lines::of(bot, exchanges)?;
    taught.retain(|taught| taught.example(bot).is_ok());
    let with = |is_wanted: &dyn Fn(i64) -> bool| -> Result<SavedScript> {
        let mut head = vec![
            comment(&format!("Call {id} to {}.", bot.domain().name)),
            comment(
                "Each * is a reply that the bot must be able to give. Change it to < to test the policy's choice too.",
            ),
        ];
        for taught in taught.iter().filter(|taught| is_wanted(id_of(&taught.text))) {
            head.push(format!("% {}", serde_json::to_string(taught)?));
        }
        Ok(lines.tried(bot, head))
    };
    let reach = |saved: &SavedScript| saved.stops.as_ref().map_or(usize::MAX, |stop| stop.turn);
    let was_matched = |id| lines.matched.contains(&id);
    let mut best = with(&was_matched)?;
    // A lesson also helps with sentences like its own. One for a sentence of this very call may have come after it.
    let wider: [&dyn Fn(i64) -> bool; 2] = [&|id| was_matched(id) || !lines.said.contains(&id), &|_| true];
    for is_wanted in wider {
        if best.stops.is_some() && !taught.is_empty() {
            best = Some(with(is_wanted)?).filter(|wider| reach(wider) > reach(&best)).unwrap_or(best);
        }
    }
    match &best.stops {
        Some(Stop { turn: 0, reason }) => {
            Err(ServiceError::Refused(format!("today's files cannot start this call: {reason}")))
        }
        _ => Ok(best),
    }
}

impl Service {
    pub async fn script(&self, access: &Access, served: &Served, id: &str) -> Result<SavedScript> {
        let cursor = self.load_in(access, served, id).await?;
        let events = self.store.read().await?.events(cursor.key).await?;
        let agent = served.snapshot().agent.clone();
        let mut taught = Vec::new();
        for name in Vec::from_iter(agent.with_tasks().map(|member| member.domain().name.clone())) {
            let task = name.split_once(QUALIFIER).map(|(_, task)| Text::from(task));
            let examples = self.store.read().await?.examples(&name).await?;
            taught.extend(examples.into_iter().map(|it| Taught { task: task.clone(), text: it.text, act: it.act }));
        }
        let id = id.to_owned();
        compute(move || {
            // As `turnwise test` has it: the files alone, and the starting policies.
            let agent = teaching::apply(agent, &[]);
            let exchanges = events.iter().filter(|event| event.kind.has_reply()).map(Exchange::of);
            write(&agent.bot(&agent.start_all()), &id, &exchanges.collect::<Result<Vec<_>>>()?, taught)
        })
        .await
    }
}
