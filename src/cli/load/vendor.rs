//! A call through a channel, as its vendor would make it, but unsigned.

use serde_json::json;

use super::Args;
use super::caller::{Brief, Caller};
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
}

/// How each channel hangs up or hands off.
const ENDINGS: [&str; 4] = ["<Hangup/>", "<Dial>", r#""verb":"hangup""#, r#""verb":"dial""#];

#[derive(PartialEq)]
enum Answer {
    Question,
    Last,
    /// The relay does not mark its last reply, and says afterwards that the call is over.
    TooLate,
}

pub struct Vendor {
    channel: Channel,
    line: Http,
    /// The relay's, during a call.
    socket: Option<Socket>,
}

impl Vendor {
    pub async fn open(args: &Args, channel: Channel) -> anyhow::Result<Self> {
        Ok(Self { channel, line: Http::open(args).await?, socket: None })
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
        let mut answer = self.say(args, &brief.name, &call, 0, "").await?;
        for (turn, sentence) in (1..).zip(Caller::script(brief)) {
            let Some(due) = (if answer == Answer::Question { pace.tick().await } else { None }) else { break };
            answer = self.say(args, &brief.name, &call, turn, &sentence).await?;
            if answer != Answer::TooLate {
                pace.note_reply(due);
            }
        }
        self.socket = None;
        Ok(())
    }
}
