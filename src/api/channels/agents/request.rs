//! A request for a chat completion. Fields that only a language model would need are not read.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tools::{Purpose, Tool};
use crate::service::Transcript;

/// What Pipecat puts in place of the result of a tool that has not run to its end.
const NO_RESULTS: [&str; 2] = ["IN_PROGRESS", "CANCELLED"];

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ChatRequest")]
#[schemars(extend("examples" = [{"model": "town", "user": "call-a", "messages": [{"role": "user", "content": "Thai food"}]}]))]
pub struct Request {
    /// The domain's name.
    pub model: String,
    /// All that has been said in the call.
    messages: Vec<Message>,
    /// Names the call, unless the header `Turnwise-Call` or `call.id` does.
    user: Option<String>,
    /// Vapi's.
    call: Option<VapiCall>,
    pub stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    tools: Option<Vec<Tool>>,
    /// With `none`, no tool is called.
    tool_choice: Option<serde_json::Value>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct VapiCall {
    id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ChatMessage")]
struct Message {
    /// Only `user`, `assistant` and `tool` are read.
    role: String,
    content: Option<Content>,
    tool_calls: Option<Vec<Tool>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or a list of parts")]
#[schemars(inline)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Part {
    text: Option<String>,
}

impl Message {
    fn texts(&self) -> impl Iterator<Item = &str> {
        let (text, parts) = match &self.content {
            Some(Content::Text(text)) => (Some(text), &[][..]),
            Some(Content::Parts(parts)) => (None, &parts[..]),
            None => (None, &[][..]),
        };
        text.into_iter().chain(parts.iter().filter_map(|part| part.text.as_ref())).map(String::as_str)
    }
}

impl Request {
    pub fn call_name(&self) -> Option<&str> {
        self.call.as_ref().and_then(|call| call.id.as_deref()).or(self.user.as_deref())
    }

    pub fn wants_usage(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    pub fn allows_tools(&self) -> bool {
        self.tool_choice.as_ref().is_none_or(|choice| choice != "none")
    }

    pub fn tool_for(&self, purpose: Purpose) -> Option<&Tool> {
        self.tools.iter().flatten().find(|tool| tool.purpose() == Some(purpose))
    }

    /// What the tool was for that the platform has run since the caller last spoke.
    pub fn tool_just_run(&self) -> Option<Purpose> {
        let since = self.messages.rsplit(|message| message.role == "user").next()?;
        let called = since.iter().rposition(|message| message.tool_calls.as_ref().is_some_and(|it| !it.is_empty()))?;
        let is_result = |message: &Message| {
            message.role == "tool" && !message.texts().any(|text| NO_RESULTS.contains(&text.trim_matches('"')))
        };
        let result = called + since[called..].iter().position(is_result)?;
        let purpose = since[called].tool_calls.iter().flatten().find_map(Tool::purpose)?;
        // Once a submit's outcome has been said, a request with no new words is a silence.
        let has_spoken_since = since[result..].iter().any(|message| message.role == "assistant");
        (purpose != Purpose::Submit || !has_spoken_since).then_some(purpose)
    }

    pub fn transcript(&self) -> Transcript {
        let mut transcript = Transcript::default();
        transcript.is_final = self.tool_just_run() == Some(Purpose::Submit);
        // A platform may say "one moment" while it runs that tool, which is no reply to the caller's words.
        let last_words =
            self.messages.iter().rposition(|message| message.role == "user").filter(|_| transcript.is_final);
        for message in self.messages.iter().take(last_words.map_or(usize::MAX, |index| index + 1)) {
            match message.role.as_str() {
                "user" => message.texts().for_each(|text| transcript.caller_said(text)),
                "assistant" => message.texts().for_each(|text| transcript.agent_said(text)),
                _ => {}
            }
        }
        transcript
    }
}
