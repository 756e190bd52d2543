//! One ConversationRelay session. Twilio reports neither silence nor the end of a run of keys, so we time both.

use std::collections::VecDeque;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::CHANNEL;
use super::playback::{Playback, Voice};
use crate::api::channels::call::Line;
use crate::api::channels::phone::{self, KEY_PAUSE, Next, Progress, Prompt, Question};
use crate::api::socket::{close, send};
use crate::dialogue::{Handoff, Input};

const OUR_VOICE: &str = "agentSpeaking";
const CALLERS_VOICE: &str = "clientSpeaking";
const MOST_KEYS: usize = 64;
const MOST_EARLY_EVENTS: usize = 64;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum Event {
    Setup {
        call_sid: String,
    },
    Prompt {
        voice_prompt: String,
        last: Option<bool>,
    },
    Dtmf {
        digit: char,
    },
    Interrupt {
        #[serde(default)]
        utterance_until_interrupt: String,
    },
    /// A speaker event, such as `agentSpeaking` turning `on` or `off`.
    Info {
        name: String,
        value: String,
    },
    Error,
    /// No message of Twilio's: none came in time.
    #[serde(skip)]
    Quiet,
}

impl Event {
    fn is_caller_beginning(&self) -> bool {
        matches!(self, Self::Info { name, value } if name == CALLERS_VOICE && value == "on")
    }
}

/// Why we ended a session, as its `handoffData` tells the webhook that takes the call back.
#[derive(Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "lowercase")]
pub enum Ending {
    Bye,
    Handoff {
        #[serde(default)]
        handoff: Box<Handoff>,
    },
}

impl Ending {
    pub fn of(handoff_data: &str) -> Option<Self> {
        serde_json::from_str(handoff_data).ok()
    }
}

/// Its methods give `None` once the socket has closed, or the server is closing.
struct Session<'a> {
    line: &'a Line,
    socket: WebSocket,
    /// Whether Twilio has been telling us when its voice starts and stops.
    reports_voice: bool,
    /// What the caller said before our last prompt was even sent.
    early: VecDeque<Event>,
}

pub async fn converse(line: &Line, socket: WebSocket) {
    let mut session = Session { line, socket, reports_voice: false, early: VecDeque::new() };
    session.hold_call().await;
    // A call that is not over comes back to its webhook, and goes on over another socket.
    close(&line.app, &mut session.socket).await;
}

impl Session<'_> {
    async fn hold_call(&mut self) -> Option<()> {
        let patience = self.line.app.limits.client_timeout;
        let Event::Setup { call_sid } = self.receive(Instant::now() + patience).await? else { return None };
        let call = self.line.call(CHANNEL, &call_sid);
        let (mut progress, mut input) = (Progress::default(), Input::default());
        let (ending, last_words) = loop {
            let Prompt { text, next } = phone::respond(&call, progress, input.clone()).await;
            self.set_aside_early_input()?;
            self.send(json!({"type": "text", "token": text, "last": true})).await?;
            let playback = Playback::new(text, self.voice_at_first(&next));

            let question = match next {
                Next::Listen(question) => question,
                Next::Hold(next) => {
                    progress = next;
                    input = Input::of(Vec::new());
                    continue;
                }
                Next::HangUp => break (Ending::Bye, playback),
                Next::HandOff(handoff) => break (Ending::Handoff { handoff }, playback),
            };
            let heard = self.listen(&question, playback).await?;
            progress = question.progress;
            // A turn that is tried again still answers the reply before our apology, as far as that was heard.
            let interrupted_after =
                if progress.retries > 0 { input.interrupted_after } else { heard.interrupted_after };
            input = Input { interrupted_after, ..heard };
        };
        // Ending at once could cut the last words off.
        self.wait_until_said(last_words).await?;
        let mut data = json!(ending);
        data["dialogue"] = call.id.into();
        self.send(json!({"type": "end", "handoffData": data.to_string()})).await?;
        // Twilio closes the socket when it has acted on that.
        self.wait_until(Instant::now() + patience).await
    }

    /// With no reports to go by, a read-back is given the time that it needs, and any other prompt counts as said.
    fn voice_at_first(&self, next: &Next) -> Voice {
        match next {
            _ if self.reports_voice => Voice::NotBegun,
            Next::Listen(question) if question.reads_back() => Voice::SpeakingSince(Instant::now()),
            _ => Voice::Finished,
        }
    }

    /// Empties the socket of what came while a turn was being taken, none of which is about the reply to that turn.
    fn set_aside_early_input(&mut self) -> Option<()> {
        for _ in self.early.len()..MOST_EARLY_EVENTS {
            let Some(message) = self.socket.recv().now_or_never() else { break };
            match serde_json::from_slice(&message?.ok()?.into_data()) {
                Ok(event @ (Event::Prompt { .. } | Event::Dtmf { .. } | Event::Error)) => self.early.push_back(event),
                Ok(event) if event.is_caller_beginning() => self.early.push_back(event),
                Ok(Event::Info { name, .. }) => self.reports_voice |= name == OUR_VOICE,
                _ => {}
            }
        }
        Some(())
    }

    /// The caller's next turn: a sentence, a run of keys, or silence.
    async fn listen(&mut self, question: &Question, mut playback: Playback) -> Option<Input> {
        let silence = Duration::from_secs(self.line.app.channels.silence_seconds);
        let mut deadline = Instant::now() + playback.duration() + silence;
        let mut keys = String::new();
        let mut interrupted_after = None;
        // Whether the caller's latest words began before our voice did, and so belong to their last utterance.
        let mut spoke_first = false;
        let sentence = loop {
            let is_early = !self.early.is_empty();
            let event = match self.early.pop_front() {
                Some(event) => event,
                None => self.receive(deadline).await?,
            };
            if is_early && matches!(event, Event::Dtmf { .. } | Event::Prompt { last: None | Some(true), .. }) {
                interrupted_after = Some(String::new());
            }
            if event.is_caller_beginning() {
                spoke_first = is_early || matches!(playback.voice, Voice::NotBegun);
            }
            match event {
                Event::Prompt { last: Some(false), .. } => deadline = deadline.max(Instant::now() + silence),
                Event::Prompt { voice_prompt, .. } => break voice_prompt,
                Event::Dtmf { digit: '#' } | Event::Quiet => break String::new(),
                Event::Dtmf { digit } => {
                    keys.push(digit);
                    if question.takes_one_key() || keys.len() >= MOST_KEYS {
                        break String::new();
                    }
                    deadline = Instant::now() + KEY_PAUSE;
                }
                Event::Interrupt { utterance_until_interrupt } => {
                    interrupted_after.get_or_insert(utterance_until_interrupt);
                    deadline = Instant::now() + silence;
                }
                Event::Info { name, value } if name == OUR_VOICE => {
                    self.reports_voice = true;
                    playback.note_voice(value == "on", Instant::now());
                    match playback.voice {
                        Voice::SpeakingSince(start) if keys.is_empty() => {
                            deadline = start + playback.longest_duration() + silence;
                        }
                        Voice::Finished if keys.is_empty() => deadline = Instant::now() + silence,
                        _ => {}
                    }
                }
                // Its description may quote our message, and so the caller.
                Event::Error => tracing::warn!("ConversationRelay reported an error; Twilio's console has it"),
                Event::Setup { .. } | Event::Info { .. } => {}
            }
        };
        if spoke_first && !sentence.is_empty() {
            interrupted_after = Some(String::new());
        }
        let interrupted_after = interrupted_after.or_else(|| playback.said_so_far(Instant::now()));
        Some(Input { interrupted_after, ..phone::heard(&keys, &sentence, None) })
    }

    /// Twilio's report ends the wait. An estimate does only if none comes.
    async fn wait_until_said(&mut self, mut playback: Playback) -> Option<()> {
        let mut deadline = Instant::now() + playback.duration();
        playback.voice = Voice::NotBegun;
        loop {
            match self.receive(deadline).await? {
                Event::Info { name, value } if name == OUR_VOICE => playback.note_voice(value == "on", Instant::now()),
                Event::Quiet => return Some(()),
                _ => {}
            }
            match playback.voice {
                Voice::NotBegun => {}
                Voice::SpeakingSince(start) => deadline = start + playback.longest_duration(),
                Voice::Finished => return Some(()),
            }
        }
    }

    async fn wait_until(&mut self, deadline: Instant) -> Option<()> {
        while !matches!(self.receive(deadline).await?, Event::Quiet) {}
        Some(())
    }

    /// The next event that we know. Twilio adds others from time to time.
    async fn receive(&mut self, deadline: Instant) -> Option<Event> {
        loop {
            let incoming = self.line.app.closing.run_until_cancelled(timeout_at(deadline, self.socket.recv())).await?;
            let Ok(message) = incoming else { return Some(Event::Quiet) };
            if let Ok(event) = serde_json::from_slice(&message?.ok()?.into_data()) {
                return Some(event);
            }
        }
    }

    async fn send(&mut self, message: Value) -> Option<()> {
        send(&self.line.app, &mut self.socket, Message::text(message.to_string())).await.then_some(())
    }
}
