//! A chat completion, as one document or as a stream of chunks. It is whole before any of it is sent.

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::api::operation::{Documented, JSON, Operation};

const EVENTS: &str = "text/event-stream";

pub struct Completion {
    pub model: String,
    pub text: String,
    /// A tool's name, and its arguments.
    pub tool_call: Option<(String, Map<String, Value>)>,
    pub is_streamed: bool,
    /// Whether a stream ends with a chunk of usage.
    pub has_usage: bool,
}

impl IntoResponse for Completion {
    fn into_response(self) -> Response {
        let Self { model, text, tool_call, is_streamed, has_usage } = self;
        let id = format!("{:032x}", rand::random::<u128>());
        let finish_reason = if tool_call.is_some() { "tool_calls" } else { "stop" };
        let tool_call = tool_call.map(|(name, arguments)| {
            let function = json!({"name": name, "arguments": Value::from(arguments).to_string()});
            json!({"id": format!("call_{id}"), "type": "function", "function": function})
        });
        let content = Some(text).filter(|text| !text.is_empty() || tool_call.is_none());
        let mut message = json!({"role": "assistant", "content": content});
        let usage = json!({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0});
        let mut body = json!({"id": format!("chatcmpl-{id}"), "created": Timestamp::now().as_second(), "model": model});
        if !is_streamed {
            if let Some(tool_call) = tool_call {
                message["tool_calls"] = json!([tool_call]);
            }
            body["object"] = "chat.completion".into();
            body["choices"] = json!([{"index": 0, "message": message, "finish_reason": finish_reason}]);
            body["usage"] = usage;
            return axum::Json(body).into_response();
        }

        // Clients read either the words or the tool call of a chunk, never both.
        let tool_delta = tool_call.map(|mut tool_call| {
            tool_call["index"] = 0.into();
            (json!({"tool_calls": [tool_call]}), None)
        });
        body["object"] = "chat.completion.chunk".into();
        let mut events = String::new();
        let mut send = |chunk: &Value| events.extend(["data: ", &chunk.to_string(), "\n\n"]);
        for (delta, reason) in [(message, None)].into_iter().chain(tool_delta).chain([(json!({}), Some(finish_reason))])
        {
            body["choices"] = json!([{"index": 0, "delta": delta, "finish_reason": reason}]);
            send(&body);
        }
        if has_usage {
            body["choices"] = json!([]);
            body["usage"] = usage;
            send(&body);
        }
        ([(CONTENT_TYPE, EVENTS), (CACHE_CONTROL, "no-cache")], events + "data: [DONE]\n\n").into_response()
    }
}

impl Documented for Completion {
    fn document(operation: &mut Operation) {
        operation.gives::<Map<String, Value>>(JSON);
        operation.response["content"][EVENTS] = json!({});
    }
}
