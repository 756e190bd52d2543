//! Twilio's side of a webhook: signed for the public URL, and delivered on loopback.

use serde_json::{Value, json};

use super::driver::{Driver, installed};
use super::{CALLER, PUBLIC_URL, SECRET, requested};
use crate::harness::{Client, Response};

pub struct Twilio(Driver);

pub fn encoded(fields: &Value) -> String {
    let pairs = fields.as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap()));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

impl Twilio {
    pub fn new() -> Option<Self> {
        Some(Self(Driver::start(&installed("bin/python3")?, "twilio_driver.py", &[SECRET])))
    }

    pub fn sign(&self, url: &str, fields: &Value) -> String {
        self.0.ask(&json!({"url": url, "fields": fields})).as_str().unwrap().to_owned()
    }

    /// Posts `fields`, with those of the call `CA1`.
    pub fn post(&self, server: &Client, url: &str, mut fields: Value) -> Response {
        for (name, value) in [("CallSid", "CA1"), ("From", CALLER), ("CallerCity", ""), ("CallStatus", "in-progress")] {
            fields.as_object_mut().unwrap().entry(name).or_insert(value.into());
        }
        let url = requested(url);
        let client = server.with_header("x-twilio-signature", &self.sign(url, &fields));
        client.send("POST", url.strip_prefix(PUBLIC_URL).unwrap(), &encoded(&fields))
    }

    /// The verbs that answer a post, each with its `verb`, `text`, attributes and the verbs `inside` it.
    #[track_caller]
    pub fn verbs(&self, server: &Client, url: &str, fields: Value) -> Vec<Value> {
        let response = self.post(server, url, fields);
        assert_eq!(response.status, 200, "{}", response.text);
        assert_eq!(response.headers["content-type"], "text/xml; charset=utf-8");
        serde_json::from_value(self.0.ask(&json!({"twiml": response.text}))).unwrap()
    }
}
