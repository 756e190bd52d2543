//! Calls over jambonz, with every reply checked by jambonz's own validator.

use super::driver::{Driver, installed};
use super::*;
use crate::harness::tool;

struct Jambonz(Driver);

impl Jambonz {
    fn new() -> Option<Self> {
        let library = installed("node_modules/@jambonz/verb-specifications/index.js")?;
        Some(Self(Driver::start(&tool("node")?, "jambonz_driver.mjs", &[SECRET, library.to_str()?])))
    }

    /// A client with the signature that `body` had `age` seconds ago.
    fn signed(&self, server: &Client, body: &Value, age: i64) -> Client {
        let signature = self.0.ask(&json!({"body": body.to_string(), "age": age}));
        server.with_header("jambonz-signature", signature.as_str().unwrap())
    }
}

struct Call<'a> {
    jambonz: &'a Jambonz,
    server: &'a Client,
    domain: &'a str,
    last_verb: Value,
    spoken: String,
}

impl<'a> Call<'a> {
    fn dial(jambonz: &'a Jambonz, server: &'a Client, domain: &'a str) -> Self {
        let last_verb = json!({"actionHook": format!("{PUBLIC_URL}/channels/jambonz/{domain}/call")});
        let mut call = Self { jambonz, server, domain, last_verb, spoken: String::new() };
        call.send(json!({"call_status": "trying"}));
        call
    }

    /// Returns the turn as it is stored.
    fn send(&mut self, mut body: Value) -> Value {
        (body["call_sid"], body["from"]) = ("1".into(), CALLER.into());
        let path = self.last_verb["actionHook"].as_str().unwrap().strip_prefix(PUBLIC_URL).unwrap();
        let verbs = self.jambonz.signed(self.server, &body, 0).post(path, &body).ok();
        assert_eq!(self.jambonz.0.ask(&json!({"verbs": verbs})), true);
        self.spoken = verbs[0].get("say").unwrap_or(&verbs[0])["text"].as_str().unwrap().to_owned();
        self.last_verb = verbs.as_array().unwrap().last().unwrap().clone();
        last_turn(self.server, self)
    }
}

impl Handset for Call<'_> {
    fn dialogue_id(&self) -> String {
        format!("jambonz:{}:1", self.domain)
    }

    fn say(&mut self, sentence: &str) -> String {
        let speech = json!({"is_final": true, "alternatives": [{"transcript": sentence, "confidence": 0.92}]});
        self.send(json!({"reason": "speechDetected", "speech": speech}));
        self.spoken.clone()
    }
}

#[test]
fn a_caller_finds_a_place_and_books_a_visit() {
    let (Some(jambonz), database) = (Jambonz::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let mut call = Call::dial(&jambonz, &server, "town");
    find_thai_food(&server, &mut call);
    assert_eq!(call.last_verb["verb"], "hangup");

    book_a_visit(&server, &mut Call::dial(&jambonz, &server, "appointments"));
    assert_log_is_discreet(&server);
}

#[test]
fn a_signature_holds_only_for_its_body_and_for_five_minutes() {
    let (Some(jambonz), database) = (Jambonz::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let (path, body) = ("/channels/jambonz/town/status", json!({"call_sid": "1", "call_status": "completed"}));
    assert_eq!(jambonz.signed(&server, &body, 200).post(path, &body).status, 200);
    for age in [400, -400] {
        assert!(jambonz.signed(&server, &body, age).post(path, &body).problem(403, "bad_signature").contains("time"));
    }
    jambonz.signed(&server, &body, 0).post(path, &json!({"call_sid": "2"})).problem(403, "bad_signature");
    server.post(path, &body).problem(403, "bad_signature");
}

#[test]
fn the_whole_list_is_taken_from_the_vendors_own_event() {
    let (Some(jambonz), database) = (Jambonz::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let mut call = Call::dial(&jambonz, &server, "town");
    let list = json!([{"transcript": "north", "confidence": 0.5}, {"transcript": "south", "confidence": 0.25}]);
    let n_best = json!([{"Display": "south", "Confidence": 0.25}, {"Display": "north", "Confidence": 0.5}]);
    let segment = json!({"is_final": true, "speech_final": false, "channel": {"alternatives": list}});
    let whole = json!([{"text": "north", "score": 0.5}, {"text": "south", "score": 0.25}]);
    for (name, event, expected) in [
        ("google", json!({"is_final": true, "alternatives": list}), &whole),
        ("microsoft", json!({"RecognitionStatus": "Success", "NBest": n_best}), &whole),
        ("deepgram", segment.clone(), &whole),
        ("deepgram", json!([{"vendor": {"name": "deepgram", "evt": segment}}]), &whole),
        ("soniox", json!({"words": []}), &json!([whole[0]])),
    ] {
        let speech = json!({"alternatives": [list[0]], "vendor": {"name": name, "evt": event}});
        let turn = call.send(json!({"reason": "stt-low-confidence", "speech": speech}));
        assert_eq!(&turn["input"]["hypotheses"], expected, "{name}");
    }
}

#[test]
fn time_outs_and_errors_are_silence_and_zero_dials_a_person() {
    let (Some(jambonz), database, domain) = (Jambonz::new(), Database::sqlite(), noisy_domain()) else { return };
    let server = serve(&database, &["--domains", domain.root()]);
    let mut call = Call::dial(&jambonz, &server, "noisy");
    assert!(call.spoken.starts_with("speak audio"), "markup is only words");
    for reason in ["timeout", "error"] {
        assert_eq!(call.send(json!({"reason": reason}))["input"]["hypotheses"], json!([]));
    }
    call.send(json!({"reason": "dtmfDetected", "digits": "0"}));
    let headers = json!({"X-Turnwise-Dialogue": "jambonz:noisy:1", "X-Turnwise-Reason": "asked_for_person"});
    let target = json!({"type": "phone", "number": PERSON});
    assert_eq!(call.last_verb, json!({"verb": "dial", "target": [target], "headers": headers}));
}

#[test]
fn a_domains_own_sip_address_is_dialled_and_the_person_hears_a_summary() {
    let (Some(jambonz), database) = (Jambonz::new(), Database::sqlite()) else { return };
    let domain = desk_domain(&format!("number = '{DESK}'\nannounce = true"));
    let server = serve(&database, &["--domains", domain.root()]);
    let mut call = Call::dial(&jambonz, &server, "desk");
    ask_for_a_person(&mut call);
    assert_eq!(call.last_verb["target"], json!([{"type": "sip", "sipUri": DESK}]));
    assert!(call.last_verb["headers"]["X-Turnwise-Known"].is_string());

    let path = call.last_verb["confirmHook"].as_str().unwrap().strip_prefix(PUBLIC_URL).unwrap();
    let leg = json!({"call_sid": "2", "parent_call_sid": "1"});
    server.post(path, &leg).problem(403, "bad_signature");
    assert_eq!(jambonz.signed(&server, &leg, 0).post(path, &leg).ok(), json!([{"verb": "say", "text": SUMMARY}]));
}

#[test]
fn a_caller_is_put_on_hold_for_a_slow_look_up() {
    let (Some(jambonz), Some(surgery)) = (Jambonz::new(), Surgery::slow_diary()) else { return };
    let database = Database::sqlite();
    let server = surgery.serve(&database, &SIGNED);
    let mut call = Call::dial(&jambonz, &server, "diary");
    assert_eq!(call.say("next Tuesday"), "One moment while I check.");
    assert_eq!(call.last_verb["verb"], "redirect");
    call.send(json!({}));
    assert!(call.spoken.contains("9:00 am"), "{}", call.spoken);
}
