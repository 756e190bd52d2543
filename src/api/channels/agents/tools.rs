//! The platforms' tools that Turnwise can call, known by their names, and the arguments that each asks for.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::dialogue::Transfer;

/// What Vapi, ElevenLabs and builders' own tools call the number to transfer to.
const DESTINATIONS: [&str; 4] = ["destination", "transfer_number", "phone_number", "number"];
/// ElevenLabs says this argument to the caller.
const SPOKEN: &str = "client_message";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    End,
    Transfer,
    /// It does nothing. A platform runs no tool for a reply that it throws away, so a result shows that a turn is final.
    Submit,
}

/// A tool that a request lists, or a call to one.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ChatTool")]
pub struct Tool {
    function: Option<Function>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Function {
    name: String,
    /// A JSON schema.
    parameters: Option<Value>,
}

/// What a tool's arguments are filled in from.
pub struct Facts<'a> {
    pub dialogue: &'a str,
    pub text: &'a str,
    pub reason: &'a str,
    pub summary: &'a str,
    pub number: Option<&'a str>,
}

impl Tool {
    pub fn name(&self) -> &str {
        self.function.as_ref().map_or("", |function| &function.name)
    }

    pub fn purpose(&self) -> Option<Purpose> {
        match self.name() {
            "end_call" | "endCall" => Some(Purpose::End),
            "transfer_call" | "transferCall" | "transfer_to_number" => Some(Purpose::Transfer),
            "turnwise_submit" => Some(Purpose::Submit),
            _ => None,
        }
    }

    fn parameters(&self) -> impl Iterator<Item = (&str, &Value)> {
        let properties = self.function.iter().filter_map(|it| it.parameters.as_ref()?["properties"].as_object());
        properties.flatten().map(|(name, schema)| (name.as_str(), schema))
    }

    /// Whom a transfer by this tool can reach. One that takes no number, or lists its own, needs none from us.
    pub fn reach(&self) -> Transfer {
        let needs_number =
            self.parameters().any(|(name, schema)| DESTINATIONS.contains(&name) && !schema["enum"].is_array());
        if needs_number { Transfer::Number } else { Transfer::Any }
    }

    pub fn says_the_text(&self) -> bool {
        self.parameters().any(|(name, _)| name == SPOKEN)
    }

    pub fn arguments(&self, facts: &Facts<'_>) -> Map<String, Value> {
        let argument = |(name, schema): (&str, &Value)| {
            let known = match name {
                _ if DESTINATIONS.contains(&name) => facts.number,
                SPOKEN => Some(facts.text),
                "reason" => Some(facts.reason),
                "summary" | "agent_message" => Some(facts.summary),
                "dialogue" => Some(facts.dialogue),
                _ => return None,
            };
            let value = match schema["enum"].as_array() {
                Some(allowed) => allowed.iter().find(|it| it.as_str() == known).or(allowed.first())?.clone(),
                None => known?.into(),
            };
            Some((name.to_owned(), value))
        };
        self.parameters().filter_map(argument).collect()
    }
}
