//! Calls over Twilio's ConversationRelay.

use std::net::TcpStream;
use std::time::Duration;

use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use super::twilio::Twilio;
use super::*;

struct Session {
    socket: WebSocket<TcpStream>,
    domain: &'static str,
    /// Where Twilio goes when the session is over.
    action: String,
    first_words: String,
}

fn upgrade(server: &Client, path: &str, signature: &str) -> Result<WebSocket<TcpStream>, String> {
    let address = server.url.strip_prefix("http://").unwrap();
    let mut request = format!("ws://{address}{path}").into_client_request().unwrap();
    request.headers_mut().insert("x-twilio-signature", signature.parse().unwrap());
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    tungstenite::client(request, stream).map(|(socket, _)| socket).map_err(|error| error.to_string())
}

impl Session {
    fn dial(twilio: &Twilio, server: &Client, domain: &'static str) -> Self {
        let verbs = twilio.verbs(server, &format!("{PUBLIC_URL}/channels/twilio/{domain}/relay"), json!({}));
        Self::connect(twilio, server, domain, &verbs[0])
    }

    /// Does what a `<Connect>` says.
    fn connect(twilio: &Twilio, server: &Client, domain: &'static str, verb: &Value) -> Self {
        assert_eq!([&verb["verb"], &verb["inside"][0]["verb"]], ["Connect", "ConversationRelay"]);
        let url = verb["inside"][0]["url"].as_str().unwrap();
        let socket = upgrade(server, url.strip_prefix("wss://bot.example.com").unwrap(), &twilio.sign(url, &json!({})));
        let action = verb["action"].as_str().unwrap().to_owned();
        assert!(action.ends_with(RETRIES), "{action}");
        assert_eq!(verb["inside"][0]["reportInputDuringAgentSpeech"], "dtmf");
        let mut session = Self { socket: socket.unwrap(), domain, action, first_words: String::new() };
        session.send(json!({"type": "setup", "sessionId": "VX1", "callSid": "CA1", "from": CALLER}));
        session.first_words = session.hear();
        session
    }

    fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    fn receive(&mut self, kind: &str) -> Value {
        let message: Value = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
        assert_eq!(message["type"], kind, "{message}");
        message
    }

    /// The next prompt, which is said to its end.
    fn hear(&mut self) -> String {
        let words = self.take_prompt();
        self.report("agentSpeaking", "on");
        self.report("agentSpeaking", "off");
        words
    }

    fn report(&mut self, speaker: &str, value: &str) {
        self.send(json!({"type": "info", "name": speaker, "value": value}));
    }

    fn utter(&mut self, sentence: &str) {
        self.send(json!({"type": "prompt", "voicePrompt": sentence, "lang": "en-US", "last": true}));
    }

    /// The next prompt, which has yet to be said.
    fn take_prompt(&mut self) -> String {
        let message = self.receive("text");
        assert_eq!(message["last"], true);
        message["token"].as_str().unwrap().to_owned()
    }

    fn press(&mut self, keys: &str) -> String {
        keys.chars().for_each(|key| self.send(json!({"type": "dtmf", "digit": key})));
        self.hear()
    }

    /// Waits for the end of the session, and returns the verb that takes the call on.
    fn end(mut self, twilio: &Twilio, server: &Client) -> Value {
        let data = self.receive("end")["handoffData"].take();
        twilio.verbs(server, &self.action, json!({"SessionStatus": "ended", "HandoffData": data})).remove(0)
    }
}

impl Handset for Session {
    fn dialogue_id(&self) -> String {
        format!("twilio:{}:CA1", self.domain)
    }

    fn say(&mut self, sentence: &str) -> String {
        self.send(json!({"type": "prompt", "voicePrompt": &sentence[..1], "lang": "en-US", "last": false}));
        self.utter(sentence);
        self.hear()
    }
}

#[test]
fn a_caller_finds_a_place_and_books_a_visit() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &["--silence-seconds", "60"]);
    let mut session = Session::dial(&twilio, &server, "town");
    assert_eq!(session.first_words, last_turn(&server, &session)["text"]);
    session.send(json!({"type": "error", "description": "it quotes Ada Byron"}));
    session.send(json!({"type": "some new event"}));
    find_thai_food(&server, &mut session);
    assert_eq!(session.end(&twilio, &server)["verb"], "Hangup");

    book_a_visit(&server, &mut Session::dial(&twilio, &server, "appointments"));
    assert_log_is_discreet(&server);
}

#[test]
fn a_socket_is_opened_only_with_the_signature_of_its_own_url() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &[]);
    let signature = twilio.sign("wss://bot.example.com/channels/twilio/town/relay", &json!({}));
    assert!(upgrade(&server, "/channels/twilio/town/relay", &signature).is_ok());
    assert!(upgrade(&server, "/channels/twilio/appointments/relay", &signature).unwrap_err().contains("403"));
    assert!(upgrade(&server, "/channels/twilio/town/relay", "").unwrap_err().contains("403"));
}

#[test]
fn a_yes_to_a_confirmation_that_was_cut_off_before_its_value_confirms_nothing() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let server = serve(&database, &["--silence-seconds", "60"]);
    let mut session = Session::dial(&twilio, &server, "appointments");
    let mut confirmation = talk_until(&server, &mut session, DETAILS[0].1, &DETAILS, "confirm");
    // Heard out, this many would have confirmed every slot and submitted the form.
    for _ in 0..=DETAILS.len() {
        let belief = server.dialogue(&session.dialogue_id())["belief"].take();
        session
            .send(json!({"type": "interrupt", "utteranceUntilInterrupt": "So the", "durationUntilInterruptMs": 400}));
        session.say("yes");
        let after = server.dialogue(&session.dialogue_id())["belief"].take();
        for item in confirmation["act"]["items"].as_array().unwrap() {
            let sureness =
                |belief: &Value| belief[item["slot"].as_str().unwrap()][item["value"].as_str().unwrap()].as_f64();
            assert!(sureness(&after) <= sureness(&belief), "{belief} became {after}");
        }
        confirmation = last_turn(&server, &session);
        if confirmation["act"]["type"] != "confirm" {
            confirmation = talk_until(&server, &mut session, "I am here", &DETAILS, "confirm");
        }
    }
    assert!(turns(&server, &session).iter().all(|turn| turn["act"]["type"] != "submit"));
    talk_until(&server, &mut session, "yes", &DETAILS, "bye");
}

#[test]
fn words_that_come_before_a_prompt_is_said_do_not_answer_it() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let domain = "name = 'visit'\nkind = 'form'\n[slots.time]\ntype = 'time'\n[slots.note]";
    let domain = Scratch::with(&[("domain.toml", domain)]);
    let server = serve(&database, &["--silence-seconds", "60", "--domains", domain.root()]);
    let mut session = Session::dial(&twilio, &server, "visit");
    let has_submitted = |session: &Session| turns(&server, session).iter().any(|turn| turn["act"]["type"] == "submit");

    session.utter("3 pm");
    session.utter("High Street");
    session.take_prompt();
    session.hear();
    assert!(!server.dialogue(&session.dialogue_id())["belief"].to_string().contains("High Street"));

    let answers = [("time", "3 pm"), ("note", "ring twice")];
    talk_until(&server, &mut session, "say that again", &answers, "request");
    session.utter("ring twice");
    for _ in 0..4 {
        session.take_prompt();
        session.utter("yes");
    }
    session.hear();
    assert!(!has_submitted(&session));
    talk_until(&server, &mut session, "3 pm", &answers, "bye");
    assert!(has_submitted(&session));
}

#[test]
fn words_that_began_before_a_question_do_not_answer_it_though_they_end_after_it() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let domain = "name = 'visit'\nkind = 'form'\n[slots.time]\ntype = 'time'\n[slots.note]";
    let domain = Scratch::with(&[("domain.toml", domain)]);
    let server = serve(&database, &["--silence-seconds", "60", "--domains", domain.root()]);
    let mut session = Session::dial(&twilio, &server, "visit");
    session.utter("3 pm");
    session.take_prompt();
    session.report("clientSpeaking", "on");
    session.report("agentSpeaking", "on");
    session.report("agentSpeaking", "off");
    session.report("clientSpeaking", "off");
    session.say("High Street");
    assert_eq!(last_turn(&server, &session)["input"]["interrupted_after"], "");
    assert!(!server.dialogue(&session.dialogue_id())["belief"].to_string().contains("High Street"));

    session.report("clientSpeaking", "on");
    session.say("ring twice");
    assert_eq!(last_turn(&server, &session)["input"].get("interrupted_after"), None);
}

#[test]
fn a_key_that_is_pressed_before_a_read_back_is_said_submits_nothing() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let domain = Scratch::with(&[("domain.toml", "name = 'visit'\nkind = 'form'\n[slots.time]\ntype = 'time'")]);
    let server = serve(&database, &["--silence-seconds", "60", "--domains", domain.root()]);
    let mut session = Session::dial(&twilio, &server, "visit");
    session.utter("3 pm");
    session.take_prompt();
    assert_eq!(last_turn(&server, &session)["act"]["type"], "confirm");
    session.press("1");
    assert!(turns(&server, &session).iter().all(|turn| turn["act"]["type"] != "submit"));
}

#[test]
fn a_session_ends_when_twilio_reports_that_the_goodbye_has_been_said() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    // By our estimate, it takes longer to say than the socket waits.
    let bye = "Goodbye. ".repeat(200);
    let domain = format!("name = 'visit'\nkind = 'form'\n[slots.note]\n[prompts]\nbye = '{bye}'");
    let domain = Scratch::with(&[("domain.toml", &domain)]);
    let server = serve(&database, &["--silence-seconds", "60", "--domains", domain.root()]);
    let mut session = Session::dial(&twilio, &server, "visit");
    assert!(session.say("goodbye").len() > 1000);
    assert_eq!(session.end(&twilio, &server)["verb"], "Hangup");
}

#[test]
fn our_own_timers_end_a_silence_and_a_run_of_keys() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    // With nothing heard, a form asks no question that one key answers.
    let domain = desk_domain("");
    let server = serve(&database, &["--silence-seconds", "1", "--domains", domain.root()]);
    let mut session = Session::dial(&twilio, &server, "desk");
    session.hear();
    session.press("12#");
    session.press("*");
    assert_eq!(session.press("0#"), "Let me pass you to a person.");
    let inputs: Vec<Value> = turns(&server, &session).iter().skip(1).map(|turn| turn["input"].clone()).collect();
    let keys = |turn, keys| json!({"turn": turn, "dtmf": keys});
    assert_eq!(inputs, [json!({"turn": 1, "hypotheses": []}), keys(2, "12"), keys(3, "*"), keys(4, "0")]);
    assert_eq!(session.end(&twilio, &server)["text"], PERSON);
}

#[test]
fn a_call_goes_on_over_a_new_socket_when_its_replica_stops() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let mut server = serve(&database, &["--silence-seconds", "60"]);
    let mut session = Session::dial(&twilio, &server, "appointments");
    let question = session.say(DETAILS[0].1);
    assert!(server.terminate().success());
    assert!(matches!(session.socket.read(), Ok(Message::Close(Some(frame))) if u16::from(frame.code) == 1012));
    server.restart();

    let broken = |session: &Session| twilio.verbs(&server, &session.action, json!({"SessionStatus": "failed"}));
    for _ in 0..2 {
        session = Session::connect(&twilio, &server, "appointments", &broken(&session)[0]);
        assert_eq!(session.first_words, question);
    }
    assert_eq!(broken(&session)[1]["text"], PERSON, "a line that keeps breaking goes to a person");
    book_a_visit(&server, &mut session);
}

#[test]
fn the_end_of_a_session_carries_what_is_known_and_the_domains_own_number_is_dialled() {
    let (Some(twilio), database) = (Twilio::new(), Database::sqlite()) else { return };
    let domain = desk_domain("number = '+441632960111'\nannounce = true");
    let server = serve(&database, &["--domains", domain.root()]);
    let mut session = Session::dial(&twilio, &server, "desk");
    ask_for_a_person(&mut session);
    let data = session.receive("end")["handoffData"].take();
    let read: Value = serde_json::from_str(data.as_str().unwrap()).unwrap();
    assert_eq!(
        [&read["reason"], &read["dialogue"], &read["handoff"]["summary"]],
        ["handoff", "twilio:desk:CA1", SUMMARY]
    );
    let verbs = twilio.verbs(&server, &session.action, json!({"HandoffData": data}));
    let number = &verbs[0]["inside"][0];
    assert_eq!([&number["verb"], &number["text"]], ["Number", "+441632960111"]);
    assert_eq!(number["url"], format!("{PUBLIC_URL}/channels/twilio/desk/announce{RETRIES}"));
}

#[test]
fn a_caller_is_put_on_hold_for_a_slow_look_up() {
    let (Some(twilio), Some(surgery)) = (Twilio::new(), Surgery::slow_diary()) else { return };
    let database = Database::sqlite();
    let server = surgery.serve(&database, &SIGNED);
    let mut session = Session::dial(&twilio, &server, "diary");
    session.utter("next Tuesday");
    assert_eq!(session.take_prompt(), "One moment while I check.");
    assert!(session.take_prompt().contains("9:00 am"));
}
