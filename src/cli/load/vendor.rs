//! A call through a channel, as its vendor would make it, but unsigned.

use serde_json::json;
use tokio::time::Instant;

use super::Args;
use super::caller::{Brief, Caller};
use super::history::History;
use super::line::{Http, Socket, granted};
use super::pace::Pace;
use crate::api::is_apology;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Channel {
    /// Twilio's Gather
    Twilio,
    /// Twilio's ConversationRelay, with a new socket for each call
    Relay,
    Jambonz,
    Rasa,
    /// Streamed chat completions. Latency is the time to the first chunk
    Openai,
    /// Retell's WebSocket, with a new socket for each call
    Retell,
    Widget,
}

/// How each channel hangs up or hands off.
const ENDINGS: [&str; 8] = [
    "<Hangup/>",
    "<Dial>",
    r#""verb":"hangup""#,
    r#""verb":"dial""#,
    r#""name":"end_call""#,
    r#""end_call":true"#,
    r#""transfer_number":"#,
    r#""done":true"#,
];

#[derive(PartialEq)]
enum Answer {
    Question,
    Last,
    /// The relay does not mark its last reply, and says afterwards that the call is over.
    TooLate,
}

#[derive(serde::Deserialize)]
struct WidgetReply {
    turn: u32,
}

pub struct Vendor {
    channel: Channel,
    line: Http,
    /// The relay's or Retell's, during a call.
    socket: Option<Socket>,
    history: History,
    /// When the last answer began to arrive, if it was streamed.
    first_chunk: Option<Instant>,
    /// The widget's last, which runs ahead of the caller's when a form or a look-up is seen through.
    widget_turn: u32,
}

impl Vendor {
    pub async fn open(args: &Args, channel: Channel) -> anyhow::Result<Self> {
        Ok(Self {
            channel,
            line: Http::open(args).await?,
            socket: None,
            history: History::default(),
            first_chunk: None,
            widget_turn: 0,
        })
    }

    /// Sends a call's next sentence, which is empty as the call comes in.
    async fn say(
        &mut self,
        args: &Args,
        domain: &str,
        call: &str,
        turn: usize,
        sentence: &str,
    ) -> anyhow::Result<Answer> {
        let answer = match (self.channel, &mut self.socket) {
            (Channel::Twilio, _) => {
                let fields = [("CallSid", call), ("SpeechResult", sentence), ("Confidence", "0.9")];
                let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
                self.line.post(format!("/channels/twilio/{domain}/gather?turn={turn}"), form).await?
            }
            (Channel::Relay, Some(socket)) if turn > 0 => {
                for value in ["on", "off"] {
                    socket.queue(json!({"type": "info", "name": "agentSpeaking", "value": value}).to_string()).await?;
                }
                socket.send(json!({"type": "prompt", "voicePrompt": sentence, "last": true}).to_string()).await?
            }
            (Channel::Relay, socket) => {
                let socket = socket.insert(Socket::open(args, &format!("/channels/twilio/{domain}/relay")).await?);
                socket.send(json!({"type": "setup", "callSid": call}).to_string()).await?
            }
            (Channel::Jambonz, _) => {
                let speech = json!({"alternatives": [{"transcript": sentence, "confidence": 0.9}]});
                let event = json!({"call_sid": call, "speech": speech}).to_string();
                self.line.post(format!("/channels/jambonz/{domain}/call?turn={turn}"), event).await?
            }
            (Channel::Rasa, _) => {
                let message = json!({"sender": call, "message": sentence}).to_string();
                self.line.post(format!("/channels/rasa/{domain}/webhooks/rest/webhook"), message).await?
            }
            (Channel::Openai, _) => {
                self.history.add_caller(sentence);
                let tools = json!([{"type": "function", "function": {"name": "end_call"}}]);
                let request =
                    json!({"model": domain, "user": call, "stream": true, "messages": self.history, "tools": tools});
                let (events, arrival) =
                    self.line.stream("/channels/openai/v1/chat/completions".into(), request.to_string()).await?;
                self.first_chunk = Some(arrival);
                self.history.add_completion(&events)?;
                events
            }
            (Channel::Retell, Some(socket)) if turn > 0 => {
                self.history.add_caller(sentence);
                let event =
                    json!({"interaction_type": "response_required", "response_id": turn, "transcript": self.history});
                let response = socket.send(event.to_string()).await?;
                self.history.add_retell_response(&response)?;
                response
            }
            (Channel::Retell, socket) => {
                let path = format!("/channels/retell/{domain}/{}/{call}", args.retell_secret);
                let socket = socket.insert(Socket::open(args, &path).await?);
                let _config = socket.receive().await?;
                let greeting = socket.receive().await?;
                self.history.add_retell_response(&greeting)?;
                greeting
            }
            (Channel::Widget, _) => {
                let message = match turn {
                    0 => json!({"chat": call}),
                    _ => json!({"chat": call, "turn": self.widget_turn + 1, "text": sentence}),
                };
                let reply = self.line.post(format!("/channels/widget/{domain}"), message.to_string()).await?;
                self.widget_turn = serde_json::from_slice::<WidgetReply>(&reply)?.turn;
                reply
            }
        };
        // A channel answers a failure as it does a turn: with an apology, or by asking again.
        let text = str::from_utf8(&answer)?;
        granted(!is_apology(text) && !text.contains("retries=1"), answer.clone())?;
        Ok(match ENDINGS.iter().any(|ending| text.contains(ending)) {
            true => Answer::Last,
            false if text.contains(r#""type":"end""#) => Answer::TooLate,
            false => Answer::Question,
        })
    }

    /// Holds one call, or as much of it as there is time for.
    pub async fn converse(&mut self, brief: &Brief, args: &Args, pace: &mut Pace) -> anyhow::Result<()> {
        let call = uuid::Uuid::now_v7().to_string();
        self.history = History::default();
        let mut answer = self.say(args, &brief.name, &call, 0, "").await?;
        for (turn, sentence) in (1..).zip(Caller::script(brief)) {
            let Some(due) = (if answer == Answer::Question { pace.tick().await } else { None }) else { break };
            answer = self.say(args, &brief.name, &call, turn, &sentence).await?;
            if answer != Answer::TooLate {
                pace.note_reply_at(due, self.first_chunk.unwrap_or_else(Instant::now));
            }
        }
        self.socket = None;
        Ok(())
    }
}
