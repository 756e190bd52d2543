//! Giving a call to a person, and what happens when there is none.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;

const OFFICE: &str =
    "number = '+44 1632 960000'\nhours.monday-friday = ['09:00-12:30', '14:00-17:00']\nclosed = [2027-01-11]";
const SATURDAY: &str = "2027-01-09T12:00:00Z";
const MONDAY: &str = "2027-01-04T12:00:00Z";
const ACCEPTED: &str = r#"{"result": {"accepted": true, "data": {"reference": "K7Q2", "pin": "4711"}}}"#;

fn files(own: &str, billing: &str) -> Folder {
    let tasks =
        "[tasks.account]\n[tasks.billing]\nlabel = 'pay a bill'\nask = ['I want to pay my bill']\nneeds = ['account']
        [tasks.visit]\nlabel = 'book a visit'\nask = ['book an engineer']\n[tasks.note]\nlabel = 'leave a message'";
    let form = |name: &str, slots: &str| format!("name = '{name}'\nkind = 'form'\n{slots}");
    Folder::in_memory(
        "gas",
        [
            ("domain.toml", format!("name = 'gas'\nkind = 'bot'\ntime_zone = 'Europe/London'\n{own}\n{tasks}")),
            ("account/domain.toml", form("account", "[slots.pin]\ntype = 'digits'\nsensitive = true")),
            ("billing/domain.toml", form("billing", &format!("{billing}\n[slots.amount]\ntype = 'number'"))),
            ("visit/domain.toml", form("visit", "[slots.day]\ntype = 'date'\n[slots.time]\ntype = 'time'")),
            ("note/domain.toml", form("note", "[slots.message]")),
        ],
    )
}

fn gas(handoff: &str) -> Agent {
    Agent::load(files(&format!("[handoff]\n{handoff}"), "")).unwrap()
}

/// The last reply's words, and its `handoff`.
fn call(agent: &Agent, transfer: Transfer, now: &str, lines: &[&str]) -> (String, Value) {
    let now: Timestamp = now.parse().unwrap();
    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let mut dialogue = bot.open(Opening { transfer, ..Opening::default() }, now).unwrap();
    for line in lines {
        let input = if line.starts_with('{') { serde_json::from_str(line).unwrap() } else { typed(line) };
        bot.turn(&mut dialogue, &input, now).unwrap();
        dialogue = postcard::from_bytes(&postcard::to_vec(&dialogue).unwrap()).unwrap();
    }
    (bot.text(&dialogue), json!(bot.handoff(&dialogue)))
}

#[test]
fn outside_opening_hours_the_caller_hears_when_somebody_is_there_and_is_not_transferred() {
    let script = "> a person please\n< handoff()\n~ Let me pass you
        ---\n@ 2027-01-04T13:00:00Z\n> a person please\n< bye()\n~ until 2:00 pm today. Thank you. Goodbye\n! Let me pass you
        ---\n@ 2027-07-05T16:00:00Z\n> a person please\n< bye()\n~ until 9:00 am tomorrow
        ---\n@ 2027-01-08T17:00:00Z\n>\n>\n>\n>\n< bye()\n~ until 9:00 am on Tuesday 12 January 2027
        ---\n@ America/New_York\n> a person please\n~ until 4:00 am on Tuesday";
    holds(&gas(OFFICE), script);
    let plain = format!(
        "name = 'p'\nkind = 'form'\ntime_zone = 'Europe/London'\n[slots.day]\ntype = 'date'\n[handoff]\n{OFFICE}"
    );
    holds(&Agent::load(Folder::in_memory("p", [("domain.toml", plain)])).unwrap(), script);
}

#[test]
fn a_french_caller_is_told_in_french() {
    let agent = Agent::load(files(&format!("language = 'fr'\n[handoff]\n{OFFICE}"), "")).unwrap();
    let (text, handoff) = call(&agent, Transfer::Any, SATURDAY, &["je voudrais parler à quelqu'un"]);
    assert_eq!(
        text,
        "Désolé, aucun conseiller n'est disponible avant le mardi 12 janvier 2027 à 9 h. Merci. Au revoir."
    );
    assert_eq!([&handoff["summary"], &handoff["opens"]], ["L'appelant demande un conseiller.", "2027-01-12T09:00:00Z"]);
}

#[test]
fn a_task_overrides_only_the_settings_that_it_gives() {
    let billing = "time_zone = 'Asia/Tokyo'\n[handoff]\nnumber = 'sip:bills@example.com'\n[prompts]\nhandoff = 'Here is billing.'";
    let agent = Agent::load(files(&format!("[handoff]\n{OFFICE}"), billing)).unwrap();
    let in_billing = ["start(task=billing)", "inform(pin=4711)", "yes", ACCEPTED, "yes", "handoff()"];
    let (text, handoff) = call(&agent, Transfer::Number, MONDAY, &in_billing);
    assert_eq!(
        [&json!(text), &handoff["number"], &handoff["task"]],
        ["Here is billing.", "sip:bills@example.com", "billing"]
    );
    let (_, closed) = call(&agent, Transfer::Number, SATURDAY, &in_billing);
    assert_eq!((&closed["status"], closed.get("number")), (&json!("closed"), None));
    assert_eq!(
        call(&agent, Transfer::Number, MONDAY, &["start(task=visit)", "handoff()"]).1["number"],
        "+441632960000"
    );
}

#[test]
fn nobody_is_promised_or_offered_where_there_is_nobody() {
    for (settings, transfer, now, has_person) in [
        ("", Transfer::Any, MONDAY, true),
        ("", Transfer::Number, MONDAY, false),
        (OFFICE, Transfer::Number, MONDAY, true),
        (OFFICE, Transfer::Number, SATURDAY, false),
        (OFFICE, Transfer::Chat, MONDAY, false),
        ("chat = true", Transfer::Chat, MONDAY, true),
        (OFFICE, Transfer::None, MONDAY, false),
        ("[prompts]\nhandoff = 'Let me pass you to Jo.'", Transfer::Number, MONDAY, false),
    ] {
        let agent = gas(settings);
        let says = |lines: &[&str], words| {
            call(&agent, transfer, now, &[&["start(task=visit)"], lines].concat()).0.contains(words)
        };
        let promises = [
            says(&["help"], "person"),
            says(&["help", "say that again"], "person"),
            says(&["handoff()"], "Let me pass you"),
        ];
        assert_eq!(promises, [has_person; 3], "{settings} {transfer:?} {now}");
    }
}

#[test]
fn the_person_is_told_why() {
    let sent = ["start(task=visit)", "inform(day=2027-01-05,time=10:00)", "yes"];
    let agent = Agent::load(files("[limits]\nturns = 6", "")).unwrap();
    for (lines, reason) in [
        (vec!["I want to talk to a person"], "asked_for_person"),
        (vec!["start(task=visit)", "", "", "", ""], "not_understood"),
        (vec!["help"; 6], "too_many_turns"),
        ([&sent[..], &[r#"{"result": {"accepted": false}}"#]].concat(), "refused"),
        ([&sent[..], &[r#"{"result": {"status": "pending"}}"#]].concat(), "back_end_failed"),
    ] {
        let (_, handoff) = call(&agent, Transfer::Any, MONDAY, &lines);
        assert_eq!(handoff["reason"], reason);
        assert!(!handoff["summary"].as_str().unwrap().contains("needs a person"), "{handoff}");
    }
}

#[test]
fn the_person_gets_finished_tasks_and_confirmed_values_apart_from_heard_ones_and_no_secret() {
    let lines = [
        &["start(task=visit)", "inform(day=2027-01-05,time=10:00)", "yes", ACCEPTED][..],
        &["start(task=account)", "inform(pin=4711)", "yes", ACCEPTED],
        &[
            "start(task=visit)",
            "inform(day=2027-01-06)",
            r#"{"said": "confirm(day=2027-01-06)", "hypotheses": [{"act": "affirm()"}]}"#,
        ],
        &["inform(time=11:00)", "handoff()"],
    ];
    let (_, handoff) = call(&gas(OFFICE), Transfer::Any, MONDAY, &lines.concat());
    let result = json!({"reference": "K7Q2"});
    let known = json!([
        {"task": "visit", "finished": true, "confirmed": {"day": "2027-01-05", "time": "10:00"}, "heard": {}, "result": result, "withheld": ["pin"]},
        {"task": "account", "finished": true, "confirmed": {}, "heard": {}, "result": result, "withheld": ["pin"]},
        {"task": "visit", "finished": false, "confirmed": {"day": "2027-01-06"}, "heard": {"time": "11:00"}, "result": {}, "withheld": []},
    ]);
    assert_eq!(handoff["known"], known);
    let ending = "Not finished: book a visit. They confirmed that the day is Wednesday 6 January 2027. It is not confirmed that the time is 11:00 am.";
    assert!(handoff["summary"].as_str().unwrap().ends_with(ending), "{handoff}");
    assert!(!handoff.to_string().replace(' ', "").contains("4711"));
}

#[test]
fn a_message_is_taken_once_in_place_of_a_person_and_ends_the_call() {
    let agent = gas(&format!("{OFFICE}\nmessage = 'note'"));
    let asked = "> I want to pay my bill\n> a person please\n< request(message)\n~ Tuesday 12 January 2027. I can take a message.";
    holds(
        &agent,
        &format!(
            "> a person please\n< handoff()\n---\n> hmm\n! message
             ---\n@ {SATURDAY}\n{asked}\n> please book an engineer for my boiler\n= task=note\n> yes\n< submit(message)\n> {ACCEPTED}\n< bye()\n~ K7Q2
             ---\n{asked}\n> I need to speak to someone about my bill\n< confirm(message)
             ---\n{asked}\n> cancel()\n< bye()
             ---\n{asked}\n>\n>\n>\n>\n< bye()\n~ nobody I can pass you to until"
        ),
    );
    let lines = ["handoff()", "my boiler is leaking", "yes", ACCEPTED];
    assert_eq!(call(&agent, Transfer::None, MONDAY, &lines[..1]).1, Value::Null);
    let (_, handoff) = call(&agent, Transfer::None, MONDAY, &lines);
    assert_eq!([&handoff["status"], &handoff["known"][0]["confirmed"]["message"]], ["nobody", "my boiler is leaking"]);
}

#[test]
fn a_wrong_handoff_setting_is_an_error_at_its_line() {
    for (setting, words) in [
        ("number = 'reception'", "expected a number"),
        ("number = 'sip:a@b?X=1'", "expected a number"),
        ("hours.mon = ['09:00-17:00']", "not a day"),
        ("hours = { monday = ['9 to 5'] }", "no span"),
        ("hours = { monday = ['09:00-09:00'] }", "no span"),
        ("hours = { monday = [] }", "never opens"),
        ("closed = ['Christmas']", "expected a date"),
        ("message = 'notes'", "did you mean"),
        ("message = 'billing'", "needs no other task"),
    ] {
        let error = Agent::load(files(&format!("[handoff]\n{setting}"), "")).err().expect(setting).to_string();
        assert!(error.contains("domain.toml:5") && error.contains(words), "{error}");
    }
    let plain = "name = 'p'\nkind = 'form'\n[slots.day]\n[handoff]\nmessage = 'note'".to_owned();
    let flaws = Agent::load(Folder::in_memory("p", [("domain.toml", plain)])).unwrap().domain().flaws();
    assert!(flaws[0].to_string().contains("kind = \"bot\""));
}

#[test]
fn an_identitys_help_offers_a_person_only_where_there_is_one() {
    let agent = bundled("clinic");
    let help = |transfer| call(&agent, transfer, MONDAY, &["start(task=book)", "help"]).0;
    assert!(help(Transfer::Any).contains("who you are. You can also ask for a person"));
    assert!(help(Transfer::None).contains("who you are") && !help(Transfer::None).contains("person"));
}

#[test]
fn help_among_a_back_ends_choices_offers_a_person_only_where_there_is_one() {
    let settings = "name = 'p'\nkind = 'form'\n[slots.date]\ntype = 'date'\n[slots.time]\ntype = 'time'
        [lookups.free]\nsend = ['date']\nchoices = 'time'";
    let agent = Agent::load(Folder::in_memory("p", [("domain.toml", settings.to_owned())])).unwrap();
    let lines = ["inform(date=2027-01-05)", r#"{"lookup": {"choices": ["09:00"]}}"#, "help"];
    for (transfer, has_person) in [(Transfer::Any, true), (Transfer::None, false)] {
        let (text, _) = call(&agent, transfer, MONDAY, &lines);
        assert_eq!((text.contains("start over"), text.contains("person")), (true, has_person), "{text}");
    }
}
