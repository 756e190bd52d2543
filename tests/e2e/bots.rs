//! Calls with several tasks, on a clinic of plain forms.

mod examples;
mod learning;
mod transfer;

use serde_json::{Value, json};

use crate::harness::*;

const ANSWERS: [(&str, &str); 6] = [
    ("name", "my name is Ana Ruiz"),
    ("born", "3 March 1980"),
    ("reason", "a check-up"),
    ("date", "next Tuesday"),
    ("time", "at 10 am"),
    ("phone", "01632 960001"),
];

const PLAIN_CLINIC: &str = "config/fixtures/clinic";

fn serve(database: &Database, flags: &[&str]) -> Server {
    Server::new(database, &[flags, &["--domains", &project_file(PLAIN_CLINIC)]].concat())
}

/// Answers every question from `reply` on, until a form is submitted.
#[track_caller]
fn fill_in(server: &Client, mut reply: Value) -> Value {
    for _ in 0..30 {
        let asked = reply["act"]["items"].as_array().unwrap().last().map(|item| &item["slot"]);
        let answer = match reply["act"]["type"].as_str().unwrap() {
            "submit" => return reply,
            "confirm" => "yes",
            _ => {
                ANSWERS
                    .iter()
                    .find(|(slot, _)| asked.is_some_and(|asked| asked == slot))
                    .unwrap_or_else(|| panic!("{reply}"))
                    .1
            }
        };
        reply = server.turn(reply["id"].as_str().unwrap(), &words(answer)).ok();
    }
    panic!("no form was submitted: {reply}");
}

/// Fills in a form, and accepts it as the front end.
fn finish(server: &Client, reply: Value) -> Value {
    let submit = fill_in(server, reply);
    server.turn(submit["id"].as_str().unwrap(), &json!({"result": {"accepted": true}})).ok()
}

/// A call that has been through `patient` and `book`.
fn booked(server: &Client) -> String {
    let id = server.start("clinic");
    let identified = finish(server, server.turn(&id, &act("start(task=book)")).ok());
    assert_eq!(said(&finish(server, identified)), "reqmore()");
    id
}

fn run_on_clinic(database: &Database, folder: &Scratch, args: &[&str]) -> Ran {
    run(&[args, &["--domain", "clinic", "--database", &database.url, "--domains", folder.root()]].concat())
}

fn hear_the_result(server: &Client, id: &str) -> Value {
    server.turn(id, &json!({"hypotheses": []})).ok()
}

on_both_databases! {
    fn a_whole_call_follows_its_webhooks_data_choices_and_words(database) {
        let back_end = BackEnd::of(PLAIN_CLINIC, "30s");
        let mut server = back_end.serve(database, &[]);
        let greeting = server.post("/v1/dialogues", &json!({"domain": "clinic", "learn": false})).ok();
        assert_eq!(greeting.get("task"), Some(&Value::Null));
        let id = greeting["id"].as_str().unwrap();

        let submit = fill_in(&server, server.turn(id, &words("I need an appointment")).ok());
        assert_eq!(submit["task"], "patient");
        let patient = back_end.receive(200, &json!({"accepted": true, "data": {"number": "P17"}})).form;
        assert_eq!((&patient["domain"], &patient["task"], &patient["needs"]), (&json!("clinic"), &json!("patient"), &json!({})));
        let told = hear_the_result(&server, id);
        assert_eq!((said(&told).as_str(), &told["task"]), ("inform(number=P17)", &json!("patient")));

        server.restart();
        assert_eq!(fill_in(&server, server.turn(id, &words("yes")).ok())["task"], "book");
        let refusal = json!({"accepted": false, "slot": "time", "choices": ["09:00", "11:30"], "say": "Ten is taken."});
        let booking = back_end.receive(200, &refusal).form;
        assert_eq!(booking["needs"], json!({"patient": {"name": "Ana Ruiz", "born": "1980-03-03", "number": "P17"}}));
        let offer = hear_the_result(&server, id);
        let text = offer["text"].as_str().unwrap();
        assert!(text.starts_with("Ten is taken.") && text.contains("11:30"), "{offer}");

        fill_in(&server, server.turn(id, &act("inform(time=11:30)")).ok());
        let booking = back_end.receive(200, &json!({"accepted": true, "data": {"reference": "K7Q2"}})).form;
        assert_eq!(booking["slots"]["time"], "11:30");
        let told = hear_the_result(&server, id);
        assert_eq!((said(&told).as_str(), &told["done"]), ("inform(reference=K7Q2)", &json!(false)));
        assert_eq!(server.turn(id, &words("no thanks")).ok()["done"], true);

        let stored = server.dialogue(id);
        let forms = stored["submissions"].as_array().unwrap().iter().map(|form| json!([form["task"], form["status"]]));
        assert_eq!(Value::from_iter(forms), json!([["patient", "accepted"], ["book", "rejected"], ["book", "accepted"]]));
        assert!(stored["belief"]["book.time"]["11:30"].as_f64() > Some(0.9));
        assert_eq!(server.metric("turnwise_acts_total", &["domain=\"clinic.book\"", "act=\"submit\""]), 2.0);
    }
}

on_both_databases! {
    fn a_form_goes_to_the_webhook_that_its_task_had_when_the_call_began(database) {
        let first = BackEnd::of(PLAIN_CLINIC, "30s");
        let second = BackEnd::of(PLAIN_CLINIC, "30s");
        let folder = &first.domain;
        let mut server = first.serve(database, &[]);
        let earlier = server.start("clinic");
        folder.write("patient/domain.toml", &format!("{}\n{}\n", folder.read("patient/domain.toml"), second.settings));
        eventually("a task's subfolder is reloaded", || server.metric("turnwise_reloads_total", &["done"]) == 1.0);
        server.restart();

        for (id, back_end) in [(earlier, &first), (server.start("clinic"), &second)] {
            fill_in(&server, server.turn(&id, &act("start(task=book)")).ok());
            assert_eq!(back_end.receive(200, &json!({"accepted": true})).form["dialogue"], id);
            assert_eq!(hear_the_result(&server, &id)["task"], "book");
        }
    }
}

on_both_databases! {
    fn a_phone_call_has_each_tasks_hints_and_keys(database) {
        let server = serve(database, &[]);
        let mut path = "/channels/jambonz/clinic/call".to_owned();
        let mut send = |mut body: Value| {
            body["call_sid"] = "1".into();
            let verbs = server.post(&path, &body).ok();
            let verb = verbs.as_array().unwrap().iter().rfind(|verb| verb["verb"] != "redirect").unwrap().clone();
            if let Some(hook) = verb["actionHook"].as_str() {
                path = hook[hook.find("/channels").unwrap()..].to_owned();
            }
            let turn = server.dialogue("jambonz:clinic:1")["turns"].as_array().unwrap().last().unwrap().clone();
            (verb, turn)
        };
        let speech = |text: &str| json!({"reason": "speechDetected", "speech": {"alternatives": [{"transcript": text, "confidence": 0.99}]}});
        let keys = |digits: &str| json!({"reason": "dtmfDetected", "digits": digits});
        let has_hint = |verb: &Value, hint: &str| verb["recognizer"]["hints"].as_array().unwrap().contains(&json!(hint));

        let (verb, _) = send(json!({}));
        assert!(has_hint(&verb, "blood test") && has_hint(&verb, "physiotherapist"), "{verb}");
        let mut next = speech("I need an appointment");
        for _ in 0..30 {
            let (verb, turn) = send(next);
            if said(&turn) == "reqmore()" {
                break;
            }
            assert_eq!(has_hint(&verb, "blood test"), turn["task"] == "book", "{turn}");
            assert!(!has_hint(&verb, "physiotherapist"));
            let asked = &turn["act"]["items"].as_array().unwrap().last().unwrap()["slot"];
            next = match ANSWERS.iter().find(|(slot, _)| asked == slot).unwrap() {
                _ if turn["act"]["type"] == "confirm" => keys("1"),
                ("phone", _) => keys("01632960001"),
                (_, answer) => speech(answer),
            };
        }
        assert_eq!(send(speech("no thanks")).0["verb"], "hangup");
        let booking = &server.dialogue("jambonz:clinic:1")["submissions"][1];
        assert_eq!((&booking["status"], &booking["slots"]["phone"]), (&json!("taken"), &json!("01632960001")));
    }
}

#[test]
fn a_bot_is_listed_once_and_its_key_opens_its_tasks_which_take_no_calls() {
    let database = Database::sqlite();
    let keys =
        Scratch::with(&[("keys.toml", "[[keys]]\nname = 'desk'\nkey = 'k'\nrole = 'admin'\ndomains = ['clinic']")]);
    let server = serve(&database, &["--keys-file", &keys.path("keys.toml")]);
    let desk = server.with_key("k");
    let domains = desk.get("/v1/domains").ok()["domains"].clone();
    assert_eq!((domains.as_array().unwrap().len(), &domains[0]["name"]), (1, &json!("clinic")));
    let book = &domains[0]["tasks"][1];
    assert_eq!(
        (&book["name"], &book["needs"], &book["slots"][0]["name"]),
        (&json!("book"), &json!(["patient"]), &json!("reason"))
    );

    desk.post("/v1/dialogues", &json!({"domain": "clinic.book"})).problem(404, "unknown_domain");
    assert!(desk.get("/v1/domains/clinic.pay/policy").problem(404, "unknown_domain").contains("clinic.book"));
    assert_eq!(desk.policy("clinic")["tasks"][1], "clinic.book");
    assert!(desk.post("/v1/admin/domains/clinic/freeze", &json!({})).problem(409, "refused").contains("clinic.book"));
    desk.post("/v1/admin/domains/clinic.book/freeze", &json!({})).ok();
    assert_eq!(
        (&desk.policy("clinic.book")["frozen"], &desk.policy("clinic.move")["frozen"]),
        (&json!(true), &json!(false))
    );
}

#[test]
fn a_bot_and_each_task_list_and_are_taught_their_own_missed_sentences() {
    let database = Database::sqlite();
    let server = serve(&database, &[]);
    let missed = |name: &str| {
        let sentences = server.get(&format!("/v1/admin/domains/{name}/missed")).ok()["sentences"].clone();
        Value::from_iter(sentences.as_array().unwrap().iter().map(|it| it["text"].clone()))
    };
    let teach = |name: &str, text: &str, act: &str| {
        server.post(&format!("/v1/admin/domains/{name}/examples"), &json!({"text": text, "act": act})).ok();
    };
    let id = server.start_with(&json!({"domain": "clinic", "learn": false}));
    assert_eq!(server.turn(&id, &words("sawbones roster")).ok()["task"], Value::Null);
    teach("clinic", "zorp blick", "start(task=clinician)");
    assert_eq!(server.turn(&id, &words("zorp blick")).ok()["task"], "clinician");
    server.turn(&id, &words("knee wizard")).ok();
    assert_eq!((missed("clinic"), missed("clinic.clinician")), (json!(["sawbones roster"]), json!(["knee wizard"])));

    teach("clinic.clinician", "knee wizard", "inform(role=physiotherapist)");
    server.turn(&id, &words("knee wizard")).ok();
    assert!(server.dialogue(&id)["belief"]["clinician.role"]["physiotherapist"].as_f64() > Some(0.5));
}

#[test]
fn a_half_written_file_of_a_task_is_not_reloaded() {
    let database = Database::sqlite();
    let folder = Scratch::copy_of(PLAIN_CLINIC, "");
    let server = Server::new(&database, &["--domains", folder.root()]);
    let whole = folder.read("book/domain.toml");
    folder.write("book/domain.toml", &whole[..whole.find("[prompts]").unwrap()]);
    eventually("it is refused", || server.metric("turnwise_reloads_total", &["failed"]) == 1.0);
    assert!(server.log().contains("half written"));

    folder.write("book/domain.toml", &whole.replace("\"check-up\",", "\"check-up\", \"x-ray\","));
    let reasons = || server.get("/v1/domains").ok()["domains"][0]["tasks"][1]["slots"][0]["values"].to_string();
    eventually("the whole file is served", || reasons().contains("x-ray"));
}

on_both_databases! {
    fn a_turn_that_a_bot_keeps_for_later_outlives_a_restart(database) {
        let mut server = Server::new(database, &["--domains", &project_file(PLAIN_CLINIC)]);
        let checking = server.start("clinic");
        let faint = json!({"hypotheses": [{"text": "zorblax", "score": 0.55}, {"act": "start(task=move)", "score": 0.45}]});
        assert_eq!(server.turn(&checking, &faint).ok()["act"]["type"], "confirm");
        let named = server.start("clinic");
        server.turn(&named, &words("my name is Ana Ruiz")).ok();

        server.restart();
        assert_eq!(server.turn(&checking, &words("yes")).ok()["task"], "patient");
        server.turn(&named, &words("I need an appointment")).ok();
        assert!(server.dialogue(&named)["belief"]["patient.name"]["Ana Ruiz"].as_f64() > Some(0.5));
    }
}
