//! Whole calls through each channel, played by stand-ins for the vendors that use the vendors' own libraries.

mod completions;
mod driver;
mod frameworks;
mod gather;
mod jambonz;
mod outage;
pub mod platform;
mod rasa;
mod relay;
mod retell;
mod speculation;
mod twilio;

use serde_json::{Value, json};

use crate::harness::{Client, Database, Scratch, Server, said};
use crate::lookups::Surgery;

const PUBLIC_URL: &str = "https://bot.example.com";
const SECRET: &str = "a secret for the tests";
const SIGNED: [&str; 6] = ["--public-url", PUBLIC_URL, "--twilio-auth-token", SECRET, "--jambonz-secret", SECRET];
const RETRIES: &str = "#rc=2&rp=all";
const CALLER: &str = "+441632960777";
const PERSON: &str = "+441632960999";
const NOISE: &str = "<speak><audio src='song.wav'/> Ben & Jo \u{1}";

/// A server that checks both vendors' signatures.
fn serve(database: &Database, more: &[&str]) -> Server {
    Server::new(database, &[&SIGNED, &["--handoff-number", PERSON, "--log", "trace"][..], more].concat())
}

/// What a vendor requests for a URL. It keeps the fragment to itself.
fn requested(url: &str) -> &str {
    url.split('#').next().unwrap()
}

/// A domain whose greeting and one value look like markup.
fn noisy_domain() -> Scratch {
    let (hello, catalog) = (json!(NOISE), format!("name,food\nThe Otter,{NOISE}\n"));
    let domain = format!(
        "name = 'noisy'\ncatalog = {{ file = 'catalog.csv', key = 'name' }}\n[slots.food]\n[prompts]\nhello = {hello}"
    );
    Scratch::with(&[("domain.toml", &domain), ("catalog.csv", &catalog)])
}

const DESK: &str = "sip:desk@pbx.example.com";
const SUMMARY: &str = "The caller asked for a person. It is not confirmed that the colour is red.";

/// A domain with these `[handoff]` settings.
fn desk_domain(settings: &str) -> Scratch {
    let slots = "[slots.colour]\nvalues = ['red', 'blue']\n[slots.size]\nvalues = ['small', 'large']\nsensitive = true";
    Scratch::with(&[("domain.toml", &format!("name = 'desk'\nkind = 'form'\n{slots}\n[handoff]\n{settings}"))])
}

fn ask_for_a_person(handset: &mut dyn Handset) -> String {
    handset.say("red, small");
    handset.say("I want to talk to a person")
}

/// The caller's end of a channel.
trait Handset {
    fn dialogue_id(&self) -> String;

    /// Says a sentence, and returns the words of the reply.
    fn say(&mut self, sentence: &str) -> String;
}

fn turns(server: &Client, handset: &dyn Handset) -> Vec<Value> {
    server.dialogue(&handset.dialogue_id())["turns"].as_array().unwrap().clone()
}

fn last_turn(server: &Client, handset: &dyn Handset) -> Value {
    turns(server, handset).pop().unwrap()
}

/// Answers whatever the policy asks, from `answers`, until it comes to an act of the type `goal`.
fn talk_until(
    server: &Client,
    handset: &mut dyn Handset,
    opening: &str,
    answers: &[(&str, &str)],
    goal: &str,
) -> Value {
    let mut sentence = opening;
    for _ in 0..30 {
        let (heard, turn) = (handset.say(sentence), last_turn(server, handset));
        assert_eq!(heard, turn["text"]);
        let asked = turn["act"]["items"].as_array().unwrap().last().map(|item| &item["slot"]);
        sentence = match turn["act"]["type"].as_str().unwrap() {
            kind if kind == goal => return turn,
            "confirm" => "yes",
            "request" | "confreq" | "select" => {
                answers.iter().find(|(slot, _)| asked.unwrap() == slot).map_or("I don't mind", |(_, answer)| answer)
            }
            "repeat" => sentence,
            _ => opening,
        };
    }
    panic!("no {goal} in {:#?}", turns(server, handset).iter().map(said).collect::<Vec<_>>());
}

fn find_thai_food(server: &Client, handset: &mut dyn Handset) {
    let wishes = [("kind", "a restaurant"), ("food", "thai"), ("area", "north"), ("pricerange", "expensive")];
    let offer = talk_until(server, handset, "an expensive thai restaurant in the north", &wishes, "offer");
    assert_eq!(offer["act"]["items"][0]["value"], "The Elder Table");
    let answer = talk_until(server, handset, "what is the phone number", &wishes, "inform");
    assert!(answer["text"].as_str().unwrap().contains("01632 960101"), "{answer}");
    talk_until(server, handset, "thank you, goodbye", &[], "bye");
    assert_is_discreet(server, handset);
}

const DETAILS: [(&str, &str); 4] =
    [("name", "my name is Ada Byron"), ("address", "12 Mill Road"), ("date", "next Tuesday"), ("time", "at 9:30 am")];

fn book_a_visit(server: &Client, handset: &mut dyn Handset) {
    let goodbye = talk_until(server, handset, DETAILS[0].1, &DETAILS, "bye");
    assert_eq!(goodbye["text"], "I have taken your details. Thank you. Goodbye.");
    let form = turns(server, handset).iter().map(said).rfind(|act| act.starts_with("submit")).unwrap();
    assert!(["Ada Byron", "12 Mill Road", "09:30"].iter().all(|value| form.contains(value)), "{form}");
    assert_is_discreet(server, handset);
}

fn assert_is_discreet(server: &Client, handset: &dyn Handset) {
    assert!(!server.dialogue(&handset.dialogue_id()).to_string().contains(&CALLER[1..]));
}

fn assert_log_is_discreet(server: &Server) {
    let log = server.log().to_lowercase();
    assert!(log.contains("\"turn\"") && [&CALLER[1..], "byron", "thai", SECRET].iter().all(|it| !log.contains(it)));
}

#[test]
fn a_turn_may_carry_a_recognisers_own_output() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = server.start("town");
    let list = json!([{"Confidence": 0.1, "Display": "tie food"}, {"Confidence": 0.9, "Display": "Thai food."}]);
    let turn = |output| json!({"turn": 1, "recognised": {"source": "azure", "output": output}});

    let detail = server.turn(&id, &turn(json!({"NBest": list}))).problem(422, "invalid_request");
    assert_eq!(detail, "recognised.output: missing field `RecognitionStatus`");
    let body = turn(json!({"RecognitionStatus": "Success", "NBest": list}));
    assert_eq!(server.turn(&id, &body).ok(), server.turn(&id, &body).ok());
    assert!(server.dialogue(&id)["belief"]["food"]["Thai"].as_f64().unwrap() > 0.6);
}

#[test]
fn a_channel_with_no_secret_serves_this_machine_alone() {
    let hooks = [
        ("/channels/twilio/town/gather", "CallSid=CA1", "--twilio-auth-token"),
        ("/channels/jambonz/town/call", r#"{"call_sid": "1"}"#, "--jambonz-secret"),
    ];
    let databases = [Database::sqlite(), Database::sqlite()];
    let keyless = Server::new(&databases[0], &["--jambonz-secret", ""]);
    let keyed = Server::new(&databases[1], &["--frontend-keys", "key"]);
    for (path, body, flag) in hooks {
        assert!(keyless.send("POST", path, body).text.contains("the town guide"));
        for client in [&keyless.with_header("host", "bot.example.com"), &keyed] {
            assert!(client.send("POST", path, body).problem(403, "channel_not_configured").contains(flag));
        }
    }
}
