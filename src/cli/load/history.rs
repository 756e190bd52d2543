//! All that has been said in a call, which a voice-agent platform sends again with every request.

use anyhow::Context;
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Message {
    role: &'static str,
    content: String,
}

#[derive(Deserialize)]
struct Said {
    content: Option<String>,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Said,
}

#[derive(Default, Serialize)]
pub struct History(Vec<Message>);

impl History {
    pub fn add_caller(&mut self, sentence: &str) {
        if !sentence.is_empty() {
            self.0.push(Message { role: "user", content: sentence.into() });
        }
    }

    /// The words of a streamed chat completion.
    pub fn add_completion(&mut self, events: &[u8]) -> anyhow::Result<()> {
        let chunks = str::from_utf8(events)?.trim_end().strip_suffix("data: [DONE]").context("a stream broke off")?;
        let mut content = String::new();
        for chunk in chunks.lines().filter_map(|line| line.strip_prefix("data: ")) {
            content.extend(serde_json::from_str::<Chunk>(chunk)?.choices.into_iter().filter_map(|it| it.delta.content));
        }
        self.0.push(Message { role: "assistant", content });
        Ok(())
    }

    pub fn add_retell_response(&mut self, response: &[u8]) -> anyhow::Result<()> {
        let content = serde_json::from_slice::<Said>(response)?.content.context("a response has no content")?;
        self.0.push(Message { role: "agent", content });
        Ok(())
    }
}
