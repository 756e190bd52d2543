//! A stand-in for a voice-agent platform: it keeps the history, and asks for chat completions.

use serde_json::{Value, json};

use crate::harness::{Client, Response, said};

pub const COMPLETIONS: &str = "/channels/openai/v1/chat/completions";
pub const GO_AHEAD: &str = "Thank you. Shall I go ahead with that now?";

/// A form with no look-up, whose every value is read back.
pub const PAINT: &str = "name = 'paint'\nkind = 'form'\n[slots.colour]\nvalues = ['red', 'blue', 'green']\n\
    [slots.size]\nvalues = ['small', 'large']\n";

pub fn tool(name: &str, properties: &Value) -> Value {
    json!({"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": properties}}})
}

#[derive(Clone)]
pub struct Platform {
    pub body: Value,
}

impl Platform {
    pub fn new(domain: &str, call: &str, tools: &[Value]) -> Self {
        let messages = [json!({"role": "system", "content": "You are a helpful assistant."})];
        Self { body: json!({"model": domain, "user": call, "messages": messages, "tools": tools}) }
    }

    pub fn id(&self) -> String {
        format!("openai:{}:{}", self.body["model"].as_str().unwrap(), self.body["user"].as_str().unwrap())
    }

    pub fn add(&mut self, message: Value) {
        self.body["messages"].as_array_mut().unwrap().push(message);
    }

    pub fn note(&mut self, role: &str, content: &str) {
        self.add(json!({"role": role, "content": content}));
    }

    pub fn send(&self, server: &Client) -> Response {
        server.post(COMPLETIONS, &self.body)
    }

    /// The answer to the history as it stands.
    #[track_caller]
    pub fn ask(&self, server: &Client) -> Value {
        self.send(server).ok()["choices"][0]["message"].take()
    }

    /// Asks about words that do not enter the history.
    #[track_caller]
    pub fn speculate(&self, server: &Client, words: &str) -> Value {
        let mut guess = self.clone();
        guess.note("user", words);
        guess.ask(server)
    }

    /// Asks, and says all of the answer.
    #[track_caller]
    pub fn speak(&mut self, server: &Client) -> Value {
        let message = self.ask(server);
        self.add(message.clone());
        message
    }

    #[track_caller]
    pub fn say(&mut self, server: &Client, words: &str) -> Value {
        self.note("user", words);
        self.speak(server)
    }

    pub fn run_tool(&mut self, message: &Value, result: &str) {
        self.add(json!({"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": result}));
    }

    pub fn turns(&self, server: &Client) -> Vec<Value> {
        server.dialogue(&self.id())["turns"].as_array().unwrap().clone()
    }

    /// The sentences that the stored turns ran on.
    pub fn stored_words(&self, server: &Client) -> Vec<String> {
        let words = |turn: &Value| Some(turn["input"]["hypotheses"][0]["text"].as_str()?.to_owned());
        self.turns(server).iter().filter_map(words).collect()
    }

    pub fn last_act(&self, server: &Client) -> String {
        said(self.turns(server).last().unwrap())
    }

    /// A call to `paint` that has just heard all of its read-back.
    pub fn at_read_back(server: &Client, call: &str, tools: &[Value]) -> Self {
        let mut platform = Self::new("paint", call, tools);
        platform.speak(server);
        platform.say(server, "red, small");
        assert_eq!(platform.last_act(server), "confirm(colour=red,size=small)");
        platform
    }
}

/// The name and arguments of a message's tool call.
#[track_caller]
pub fn called(message: &Value) -> (&str, Value) {
    let function = &message["tool_calls"][0]["function"];
    (function["name"].as_str().unwrap(), serde_json::from_str(function["arguments"].as_str().unwrap()).unwrap())
}
