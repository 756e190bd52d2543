//! Requests and replies at rest: JSON in which one control character stands for each common phrase.
//!
//! JSON never holds those characters bare, so plain JSON reads as itself, and callers' words stay as they are.

/// Stored text depends on these: add to them, and change none. Each begins with a quote.
const PHRASES: [(char, &str); 22] = [
    ('\x02', r#""turn":"#),
    ('\x03', r#""hypotheses":[{"text":""#),
    ('\x04', r#""hypotheses":[{"act":[{"type":""#),
    ('\x05', r#""hypotheses":[{"act":[{"type":"inform","items":[{"slot":""#),
    ('\x06', r#""act":[{"type":""#),
    ('\x07', r#""act":[{"type":"inform","items":[{"slot":""#),
    ('\x08', r#""act":{"type":""#),
    ('\x0b', r#""act":{"type":"offer","items":[{"slot":"name","value":""#),
    ('\x0c', r#""act":{"type":"inform","items":[{"slot":"name","value":""#),
    ('\x0e', r#""act":{"type":"request","items":[{"slot":""#),
    ('\x0f', r#"","items":[{"slot":""#),
    ('\x10', r#"","items":[]}],"score":"#),
    ('\x11', r#"","items":[]},"text":""#),
    ('\x12', r#"","value":""#),
    ('\x13', r#""},{"slot":""#),
    ('\x14', r#""}]}],"score":"#),
    ('\x15', r#""}]},"text":""#),
    ('\x16', r#""text":""#),
    ('\x17', r#"","score":"#),
    ('\x18', r#"","done":false,"policy":"#),
    ('\x19', r#"","done":true,"policy":"#),
    ('\x1a', r#""warnings":[]}"#),
];

/// Stands for the start of a reply, up to the comma after its dialogue's id.
const OWN_ID: char = '\x01';
const BEFORE_ID: &str = r#"{"id":"#;

/// An event's JSON, ready to be stored.
pub struct Texts {
    pub request: Option<String>,
    pub input: Option<String>,
    pub reply: Option<String>,
}

impl Texts {
    pub fn new(request: Option<&str>, input: Option<&str>, reply: Option<&str>) -> Self {
        Self { request: request.map(shorten), input: input.map(shorten), reply: reply.map(shorten_reply) }
    }
}

fn shorten(json: &str) -> String {
    shorten_onto(String::with_capacity(json.len()), json)
}

/// The same, without the id, which the dialogue's row has.
fn shorten_reply(json: &str) -> String {
    let id_and_rest = json.strip_prefix(BEFORE_ID).and_then(|rest| rest.strip_prefix('"')?.split_once('"'));
    let Some(rest) = id_and_rest.filter(|(id, _)| !id.contains('\\')).and_then(|(_, rest)| rest.strip_prefix(','))
    else {
        return shorten(json);
    };
    let mut short = String::with_capacity(rest.len());
    short.push(OWN_ID);
    shorten_onto(short, rest)
}

fn shorten_onto(mut short: String, mut json: &str) -> String {
    while let Some(quote) = json.bytes().position(|byte| byte == b'"') {
        let (before, rest) = json.split_at(quote);
        // One byte rules out nearly every phrase, without a call to compare it.
        let is_next = |phrase: &str| phrase.as_bytes().get(1) == rest.as_bytes().get(1) && rest.starts_with(phrase);
        let found = PHRASES.iter().filter(|(_, phrase)| is_next(phrase)).max_by_key(|(_, phrase)| phrase.len());
        let (code, phrase) = found.unwrap_or(&('"', "\""));
        short.push_str(before);
        short.push(*code);
        json = &rest[phrase.len()..];
    }
    short + json
}

pub fn expand(short: &str) -> String {
    let mut json = String::with_capacity(short.len() * 3);
    for character in short.chars() {
        match character.is_ascii_control().then(|| PHRASES.iter().find(|(code, _)| *code == character)).flatten() {
            Some((_, phrase)) => json.push_str(phrase),
            None => json.push(character),
        }
    }
    json
}

pub fn expand_reply(short: &str, id: &str) -> String {
    match short.strip_prefix(OWN_ID) {
        Some(rest) => format!("{BEFORE_ID}{},{}", serde_json::Value::from(id), expand(rest)),
        None => expand(short),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_comes_back_byte_for_byte_whatever_its_id_and_words() {
        let every_code = String::from_iter('\0'..' ');
        let texts =
            ["call-7", "é\u{7f}", "a\",\"b", "\\", &every_code].into_iter().chain(PHRASES.map(|(_, phrase)| phrase));
        for text in texts {
            let quoted = serde_json::Value::from(text);
            let reply = format!(r#"{{"id":{quoted},"turn":1,"act":{{"type":"bye","items":[]}},"text":{quoted}}}"#);
            assert_eq!(expand_reply(&shorten_reply(&reply), text), reply);
            assert_eq!(expand_reply(&reply, text), reply);
        }
    }

    #[test]
    fn every_phrase_has_a_code_of_its_own_that_json_never_holds() {
        for (code, phrase) in PHRASES {
            assert_eq!((shorten(phrase), expand(&code.to_string())), (code.to_string(), phrase.to_owned()));
            assert!(code > OWN_ID && serde_json::from_str::<u8>(&format!("{code}1")).is_err() && code < ' ');
        }
    }
}
