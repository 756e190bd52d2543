//! Calls over Twilio's `<Gather>`.

use super::twilio::{Twilio, encoded};
use super::*;
use crate::harness::{BackEnd, Cluster, eventually};

struct Call<'a> {
    twilio: &'a Twilio,
    server: &'a Client,
    domain: &'a str,
    verbs: Vec<Value>,
}

impl<'a> Call<'a> {
    fn dial(twilio: &'a Twilio, server: &'a Client, domain: &'a str) -> Self {
        let verbs = twilio.verbs(server, &format!("{PUBLIC_URL}/channels/twilio/{domain}/gather"), json!({}));
        Self { twilio, server, domain, verbs }
    }

    fn last_verb(&self) -> &Value {
        self.verbs.last().unwrap()
    }

    fn action(&self) -> String {
        self.last_verb()["action"].as_str().unwrap().to_owned()
    }

    fn spoken(&self) -> String {
        let first = &self.verbs[0];
        (if first["verb"] == "Say" { first } else { &first["inside"][0] })["text"].as_str().unwrap().to_owned()
    }

    fn send(&mut self, fields: Value) -> String {
        self.verbs = self.twilio.verbs(self.server, &self.action(), fields);
        self.spoken()
    }

    #[track_caller]
    fn assert_is_with_a_person(&self) {
        assert_eq!((&self.last_verb()["verb"], &self.last_verb()["text"]), (&json!("Dial"), &json!(PERSON)));
    }
}

impl Handset for Call<'_> {
    fn dialogue_id(&self) -> String {
        format!("twilio:{}:CA1", self.domain)
    }

    fn say(&mut self, sentence: &str) -> String {
        self.send(json!({"SpeechResult": sentence, "Confidence": "0.92"}))
    }
}

#[test]
fn a_caller_finds_a_place_and_books_a_visit() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &["--speech-locales", "fr-CA,en-GB"]);
    let mut call = Call::dial(&twilio, &server, "town");
    let settings = ["input", "actionOnEmptyResult", "language"].map(|name| &call.last_verb()[name]);
    assert_eq!(settings, ["dtmf speech", "true", "en-GB"]);
    assert!(call.last_verb()["hints"].as_str().unwrap().split(',').any(|hint| hint == "Thai"));
    find_thai_food(&server, &mut call);
    assert_eq!(call.last_verb()["verb"], "Hangup");

    book_a_visit(&server, &mut Call::dial(&twilio, &server, "appointments"));
    assert_log_is_discreet(&server);
}

#[test]
fn a_webhook_signed_for_the_public_url_passes_on_loopback_and_fails_with_one_field_changed() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &["--frontend-keys", "key"]);
    let (path, fields) = ("/channels/twilio/town/gather?turn=0", json!({"CallSid": "CA1", "CallerName": "Zoë & co"}));
    let signed_for = |base| server.with_header("x-twilio-signature", &twilio.sign(&format!("{base}{path}"), &fields));
    for base in [PUBLIC_URL, "https://bot.example.com:443"] {
        assert_eq!(signed_for(base).send("POST", path, &encoded(&fields)).status, 200);
    }

    let (client, body) = (signed_for(PUBLIC_URL), encoded(&fields));
    client.send("POST", path, &body.replace("CA1", "CA2")).problem(403, "bad_signature");
    client.send("POST", &path.replace('0', "1"), &body).problem(403, "bad_signature");
    signed_for(&server.url).send("POST", path, &body).problem(403, "bad_signature");
    assert!(server.with_key("key").send("POST", path, &body).problem(403, "bad_signature").contains(PUBLIC_URL));
}

#[test]
fn a_turn_that_is_delivered_twice_is_taken_once() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let mut call = Call::dial(&twilio, &server, "town");
    let action = call.action();
    assert!(action.ends_with(RETRIES), "{action}");
    call.send(json!({"SpeechResult": "a hotel"}));
    for sentence in ["a hotel", "a museum"] {
        assert_eq!(twilio.verbs(&server, &action, json!({"SpeechResult": sentence})), call.verbs);
    }
    assert_eq!(turns(&server, &call).len(), 2);
}

#[test]
fn a_read_back_cannot_be_cut_off_and_one_key_answers_it() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let mut call = Call::dial(&twilio, &server, "appointments");
    talk_until(&server, &mut call, DETAILS[0].1, &DETAILS, "confirm");
    assert_eq!([&call.verbs[0]["verb"], &call.verbs[1]["numDigits"]], ["Say", "1"]);
    call.send(json!({"Digits": "0"}));
    call.assert_is_with_a_person();
}

#[test]
fn a_silent_caller_is_handed_to_a_person_or_else_hung_up_on() {
    let Some(twilio) = Twilio::new() else { return };
    for (flags, words, verb) in [
        (&["--handoff-number", PERSON][..], "Let me pass you to a person.", "Dial"),
        (&[], "I am sorry, there is nobody I can pass you to on this line. Goodbye.", "Hangup"),
    ] {
        let database = Database::sqlite();
        let server = Server::new(&database, &[&["--public-url", PUBLIC_URL], flags].concat());
        let mut call = Call::dial(&twilio, &server, "town");
        let prompts: Vec<String> = (0..4).map(|_| call.send(json!({}))).collect();
        assert_eq!([prompts[3].as_str(), call.last_verb()["verb"].as_str().unwrap()], [words, verb]);
    }
}

#[test]
fn a_hang_up_sends_no_outcome_and_a_lost_dialogue_goes_to_a_person() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &["--idle-timeout", "1s", "--outcome-window", "1s"]);
    let mut call = Call::dial(&twilio, &server, "town");
    let (id, action) = (call.dialogue_id(), call.action());
    let status = format!("{PUBLIC_URL}/channels/twilio/town/status");
    assert_eq!(twilio.post(&server, &status, json!({"CallStatus": "completed"})).status, 204);
    eventually("the dialogue expires", || server.dialogue(&id)["outcome"]["source"] == "inferred");

    assert_eq!(call.say("hello?"), "Sorry, something has gone wrong. Let me pass you to a person.");
    call.assert_is_with_a_person();
    assert_eq!(twilio.verbs(&server, &action, json!({"CallSid": "unknown"})), call.verbs);
}

#[test]
fn a_caller_is_asked_again_while_the_database_is_down_but_not_for_ever() {
    let (Some(twilio), Some(cluster)) = (Twilio::new(), Cluster::new()) else { return };
    let server = serve(&cluster.database(), &[]);
    let [mut patient, mut unlucky] = ["town", "appointments"].map(|domain| Call::dial(&twilio, &server, domain));
    cluster.crash();
    assert_eq!(patient.say("a hotel"), "Sorry, could you say that again?");
    (0..3).for_each(|_| drop(unlucky.say("hello")));
    unlucky.assert_is_with_a_person();

    cluster.start();
    eventually("the server is ready", || server.get("/readyz").status == 200);
    assert_eq!(patient.say("a hotel"), turns(&server, &patient)[1]["text"]);
}

#[test]
fn the_caller_hears_the_webhooks_answer_and_not_the_submit() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let back_end = BackEnd::with_timeout("5s");
    let server = back_end.serve(&database, &["--public-url", PUBLIC_URL, "--handoff-number", PERSON]);
    std::thread::spawn(move || back_end.receive(200, &json!({"accepted": false})));
    let mut call = Call::dial(&twilio, &server, "appointments");
    talk_until(&server, &mut call, DETAILS[0].1, &DETAILS, "handoff");
    assert_eq!(turns(&server, &call).iter().nth_back(1).unwrap()["act"]["type"], "submit");
    eventually("the refusal is counted", || server.get("/metrics").text.contains("\"rejected\"} 1"));
}

#[test]
fn words_that_look_like_markup_stay_words() {
    let (Some(twilio), database, domain) = (Twilio::new(), Database::sqlite(), noisy_domain()) else { return };
    let server = serve(&database, &["--domains", domain.root()]);
    let mut call = Call::dial(&twilio, &server, "noisy");
    assert_eq!(call.spoken(), "speak audio src='song.wav'/ Ben & Jo");
    assert!(call.last_verb()["hints"].as_str().unwrap().starts_with(&call.spoken()));
    call.say(&"too long ".repeat(300));
    assert_eq!(last_turn(&server, &call)["input"]["hypotheses"], json!([]));
}

#[test]
fn a_domains_own_sip_address_is_dialled_with_what_is_known_and_the_person_hears_a_summary() {
    use base64::Engine;

    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let domain = desk_domain(&format!("number = '{DESK}'\nannounce = true"));
    let server = serve(&database, &["--domains", domain.root()]);
    let mut call = Call::dial(&twilio, &server, "desk");
    assert_eq!(ask_for_a_person(&mut call), "Let me pass you to a person.");
    let sip = &call.last_verb()["inside"][0];
    let (address, headers) = sip["text"].as_str().unwrap().split_once('?').unwrap();
    let headers = Vec::from_iter(form_urlencoded::parse(headers.as_bytes()).map(|(_, value)| value));
    assert_eq!(
        [sip["verb"].as_str().unwrap(), address, &headers[0], &headers[1]],
        ["Sip", DESK, "twilio:desk:CA1", "asked_for_person"]
    );
    let known = base64::prelude::BASE64_URL_SAFE_NO_PAD.decode(&*headers[2]).unwrap();
    let known: Value = serde_json::from_slice(&known).unwrap();
    assert_eq!([&known[0]["heard"], &known[0]["withheld"]], [&json!({"colour": "red"}), &json!(["size"])]);

    let announce = |parent| {
        twilio.verbs(&server, sip["url"].as_str().unwrap(), json!({"CallSid": "CA2", "ParentCallSid": parent}))
    };
    assert_eq!(announce("CA1")[0]["text"], SUMMARY);
    assert_eq!(announce("CA9")[0]["text"], "The automatic service failed.");
}

#[test]
fn nobody_is_dialled_on_a_closed_date_and_a_retry_agrees() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    let domain = desk_domain(&format!("closed = [{today}, {}]", today.tomorrow().unwrap()));
    let server = serve(&database, &["--domains", domain.root()]);
    let mut call = Call::dial(&twilio, &server, "desk");
    let (action, fields) = (call.action(), json!({"Digits": "0"}));
    assert!(call.send(fields.clone()).starts_with("Sorry, there is nobody I can pass you to until 12:00 am"));
    assert_eq!(call.last_verb()["verb"], "Hangup");
    assert_eq!(twilio.verbs(&server, &action, fields), call.verbs);
    assert_eq!(last_turn(&server, &call)["handoff"]["status"], "closed");
}

#[test]
fn a_caller_is_put_on_hold_for_a_slow_look_up_which_is_asked_once() {
    let (Some(twilio), Some(surgery)) = (Twilio::new(), Surgery::slow_diary()) else { return };
    let database = Database::sqlite();
    let server = surgery.serve(&database, &SIGNED);
    let mut call = Call::dial(&twilio, &server, "diary");
    assert_eq!(call.say("next Tuesday"), "One moment while I check.");
    assert_eq!(call.last_verb()["verb"], "Redirect");
    assert!(call.last_verb()["text"].as_str().unwrap().ends_with(RETRIES));
    call.verbs = twilio.verbs(&server, call.last_verb()["text"].as_str().unwrap(), json!({}));
    assert!(call.spoken().contains("9:00 am"), "{}", call.spoken());
    assert_eq!(server.metric("turnwise_lookups_total", &["answered"]), 1.0);
}
