//! Writes TwiML, with every text and attribute escaped.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use quick_xml::escape::escape;

use crate::api::channels::ChannelSettings;
use crate::api::channels::phone::{Question, with_retries};
use crate::api::channels::speech::locale;
use crate::api::channels::transfer::Destination;
use crate::api::operation::{Documented, Operation};
use crate::domain::{Language, is_sip};

/// A whole response.
pub struct Twiml(String);

/// The verbs so far. Each of those that pass the call on ends the response.
pub struct Draft<'a> {
    settings: &'a ChannelSettings,
    locale: &'a str,
    verbs: String,
}

/// `content` is XML already.
fn element(name: &str, attributes: &[(&str, &str)], content: &str) -> String {
    let given = attributes.iter().filter(|(_, value)| !value.is_empty());
    let attributes: String = given.map(|(name, value)| format!(" {name}=\"{}\"", escape(*value))).collect();
    format!("<{name}{attributes}>{content}</{name}>")
}

impl<'a> Draft<'a> {
    pub fn new(settings: &'a ChannelSettings, language: &'a Language) -> Self {
        Self { settings, locale: locale(settings, language), verbs: String::new() }
    }

    fn speech(&self, text: &str) -> String {
        element("Say", &[("language", self.locale)], &escape(text))
    }

    fn end(self, verb: &str) -> Twiml {
        Twiml(format!(r#"<?xml version="1.0" encoding="UTF-8"?><Response>{}{verb}</Response>"#, self.verbs))
    }

    pub fn say(mut self, text: &str) -> Self {
        self.verbs += &self.speech(text);
        self
    }

    pub fn redirect(self, url: &str) -> Twiml {
        self.end(&element("Redirect", &[], &escape(with_retries(url))))
    }

    pub fn hang_up(self) -> Twiml {
        self.end("<Hangup/>")
    }

    /// Says no more, and lets the call go on.
    pub fn finish(self) -> Twiml {
        self.end("")
    }

    /// `announce` is the URL of what the person hears first, if they are to.
    pub fn dial(self, to: Destination, announce: &str) -> Twiml {
        let announce = with_retries(announce);
        let url = [("url", if to.is_announced { announce.as_str() } else { "" })];
        let noun = if is_sip(&to.number) {
            let headers = form_urlencoded::Serializer::new(String::new()).extend_pairs(to.sip_headers).finish();
            element("Sip", &url, &escape(format!("{}?{headers}", to.number)))
        } else if to.is_announced {
            element("Number", &url, &escape(&to.number))
        } else {
            escape(&to.number).into_owned()
        };
        self.end(&element("Dial", &[], &noun))
    }

    pub fn gather(self, text: &str, question: &Question, action: &str, hints: &[String]) -> Twiml {
        let attributes = [
            ("input", "dtmf speech"),
            ("action", &with_retries(action)),
            ("actionOnEmptyResult", "true"),
            ("timeout", &self.settings.silence_seconds.to_string()),
            ("speechTimeout", "auto"),
            ("numDigits", if question.takes_one_key() { "1" } else { "" }),
            ("language", self.locale),
            ("hints", &hints.join(",")),
        ];
        // Only what is said inside a Gather can be cut off.
        let inside = if question.reads_back() { String::new() } else { self.speech(text) };
        let draft = if question.reads_back() { self.say(text) } else { self };
        draft.end(&element("Gather", &attributes, &inside))
    }

    pub fn connect(self, socket: &str, action: &str, hints: &[String]) -> Twiml {
        let attributes = [
            ("url", socket),
            ("language", self.locale),
            ("dtmfDetection", "true"),
            // Twilio says how much of a prompt was heard only when it is speech that cuts it off.
            ("interruptible", "speech"),
            // By default, keys that are pressed during a prompt are dropped.
            ("reportInputDuringAgentSpeech", "dtmf"),
            // These tell when a prompt is being said, and keep it from waiting behind one that is out of date.
            ("events", "speaker-events"),
            ("preemptible", "true"),
            // These keep our silence timer from firing in the middle of a long sentence.
            ("partialPrompts", "true"),
            ("hints", &hints.join(",")),
        ];
        let relay = element("ConversationRelay", &attributes, "");
        self.end(&element("Connect", &[("action", &with_retries(action))], &relay))
    }
}

impl Documented for Twiml {
    fn document(operation: &mut Operation) {
        operation.gives::<String>("text/xml");
    }
}

impl IntoResponse for Twiml {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "text/xml; charset=utf-8")], self.0).into_response()
    }
}
