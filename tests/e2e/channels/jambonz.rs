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
    /// What follows a `gather`, in case it fails.
    rescue: Option<Value>,
    spoken: String,
}

impl<'a> Call<'a> {
    fn dial(jambonz: &'a Jambonz, server: &'a Client, domain: &'a str) -> Self {
        Self::dial_with(jambonz, server, domain, "")
    }

    fn dial_with(jambonz: &'a Jambonz, server: &'a Client, domain: &'a str, query: &str) -> Self {
        let last_verb = json!({"actionHook": format!("{PUBLIC_URL}/channels/jambonz/{domain}/call{query}")});
        let mut call = Self { jambonz, server, domain, last_verb, rescue: None, spoken: String::new() };
        call.send(json!({"call_status": "trying"}));
        call
    }

    /// Returns the turn as it is stored.
    fn send(&mut self, mut body: Value) -> Value {
        (body["call_sid"], body["from"]) = ("1".into(), CALLER.into());
        let path = requested(self.last_verb["actionHook"].as_str().unwrap()).strip_prefix(PUBLIC_URL).unwrap();
        let verbs = self.jambonz.signed(self.server, &body, 0).post(path, &body).ok();
        assert_eq!(self.jambonz.0.ask(&json!({"verbs": verbs})), true);
        self.spoken = verbs[0].get("say").unwrap_or(&verbs[0])["text"].as_str().unwrap().to_owned();
        let mut verbs = verbs.as_array().unwrap().clone();
        self.rescue = verbs.iter().any(|verb| verb["verb"] == "gather").then(|| verbs.pop().unwrap());
        self.last_verb = verbs.pop().unwrap();
        assert!(self.last_verb["actionHook"].as_str().is_none_or(|url| url.ends_with(RETRIES)));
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
    // jambonz puts every key in snake case, the vendor's own too.
    let n_best = json!([{"display": "south", "confidence": 0.25}, {"display": "north", "confidence": 0.5}]);
    let words = json!([{"word": "north", "confidence": 0.5}]);
    let flux = json!({"type": "TurnInfo", "event": "EndOfTurn", "transcript": "north", "words": words});
    let segment = json!({"is_final": true, "speech_final": false, "channel": {"alternatives": list}});
    let whole = json!([{"text": "north", "score": 0.5}, {"text": "south", "score": 0.25}]);
    for (name, event, expected) in [
        ("google", json!({"is_final": true, "alternatives": list}), &whole),
        ("microsoft", json!({"recognition_status": "Success", "display_text": "north", "n_best": n_best}), &whole),
        ("deepgramflux", flux, &json!([whole[0]])),
        ("google", json!({"is_final": false, "stability": 0.9, "alternatives": list}), &json!([whole[0]])),
        ("deepgram", segment.clone(), &whole),
        ("deepgram", json!([{"vendor": {"name": "deepgram", "evt": segment}}]), &whole),
        ("soniox", json!({"words": []}), &json!([whole[0]])),
    ] {
        let is_final = event["is_final"] != false;
        let speech = json!({"is_final": is_final, "alternatives": [list[0]], "vendor": {"name": name, "evt": event}});
        let turn = call.send(json!({"reason": "stt-low-confidence", "speech": speech}));
        assert_eq!(&turn["input"]["hypotheses"], expected, "{name}");
    }
}

#[test]
fn deepgram_gets_only_the_kind_and_number_of_hints_that_its_model_takes() {
    let (Some(jambonz), database) = (Jambonz::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let options = |query| {
        let mut call = Call::dial_with(&jambonz, &server, "town", query);
        call.say("say that again");
        assert!(call.last_verb["recognizer"]["hints"].as_array().unwrap().len() > 100);
        call.last_verb["recognizer"]["deepgramOptions"].take()
    };
    assert_eq!(options(""), json!({"keywords": []}));
    assert_eq!(options("?deepgram=keywords")["keywords"].as_array().unwrap().len(), 100);
    let nova_3 = options("?deepgram=keyterms");
    let terms: Vec<String> = serde_json::from_value(nova_3["keyterms"].clone()).unwrap();
    assert!(nova_3["keywords"] == json!([]) && (400..=500).contains(&terms.join(",").len()), "{nova_3}");
}

#[test]
fn a_caller_whose_recogniser_keeps_failing_hears_the_question_again_and_then_gets_a_person() {
    let (Some(jambonz), database) = (Jambonz::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let mut call = Call::dial(&jambonz, &server, "town");
    let fall_through = |call: &mut Call<'_>| {
        call.last_verb = call.rescue.take().unwrap();
        assert_eq!(call.last_verb["verb"], "redirect");
        call.send(json!({}));
    };
    fall_through(&mut call);
    let question = call.say("a hotel");
    fall_through(&mut call);
    assert_eq!(call.spoken, question);
    call.send(json!({"reason": "error", "details": "connection closed"}));
    assert_eq!(call.spoken, question);
    fall_through(&mut call);
    assert_eq!(call.last_verb["target"][0]["number"], PERSON);
    assert_eq!(turns(&server, &call).len(), 2);
}

#[test]
fn a_time_out_is_silence_and_zero_dials_a_person() {
    let (Some(jambonz), database, domain) = (Jambonz::new(), Database::sqlite(), noisy_domain()) else { return };
    let server = serve(&database, &["--domains", domain.root()]);
    let mut call = Call::dial(&jambonz, &server, "noisy");
    assert!(call.spoken.starts_with("speak audio"), "markup is only words");
    assert_eq!(call.send(json!({"reason": "timeout"}))["input"]["hypotheses"], json!([]));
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

    let path = requested(call.last_verb["confirmHook"].as_str().unwrap()).strip_prefix(PUBLIC_URL).unwrap();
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
