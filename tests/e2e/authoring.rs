//! From a spreadsheet to a served bot, and changing it while it runs.

use std::io::Write;

use serde_json::json;

use crate::harness::*;

const CLEAN: &str =
    "name,area,parking,phone\nAlder,north,yes,01\nBirch,north,no,02\nCedar,south,yes,03\nDamson,south,yes,04\n";

fn init(catalog: &str) -> (Scratch, Ran) {
    let files = Scratch::with(&[("hotels.csv", catalog)]);
    let ran = run(&["init", &files.path("hotels.csv"), "--out", &files.path("hotels")]);
    (files, ran)
}

#[test]
fn init_gives_one_talking_bot_however_the_catalog_was_saved() {
    let saved = format!(
        "\u{feff}Our hotels;;;\r\n;;;\r\n{}",
        CLEAN.replace(',', " ;").replace('\n', "\r\n\r\n").replace("name ;area", "Name;AREA")
    );
    let [(clean, first), (messy, second)] = [CLEAN, &saved].map(init);
    assert_eq!([first.ok(), second.ok()], ["hotels: ok, 4 rows; slots: area (2), parking (2), name (4)\n"; 2]);
    assert_eq!(clean.read("hotels/domain.toml"), messy.read("hotels/domain.toml"));
    let talk = run_with_input(
        &["chat", "--domain", &messy.path("hotels")],
        "a hotel in the north with parking\nwhat's their number?\nthanks, bye\n",
    )
    .ok();
    assert!(
        talk.contains("How about Alder?") && talk.contains("The phone number is 01") && talk.ends_with("[bye()]\n"),
        "{talk}"
    );

    clean.write("hotels/domain.toml", "# mine");
    assert!(
        run(&["init", &clean.path("hotels.csv"), "--out", &clean.path("hotels")])
            .refusal()
            .contains("is there already")
    );
    assert!(init(&CLEAN.replace("Birch", "")).1.refusal().contains("hotels.csv:3: this row has no \"name\""));
}

#[test]
fn check_explains_a_bad_domain_by_file_and_line() {
    let domain = Scratch::bundled("town", "[learning]\nlambda = 7");
    let line = domain.read("domain.toml").lines().count();
    assert!(
        run(&["check", domain.root()])
            .refusal()
            .contains(&format!("domain.toml:{line}: [learning] lambda: expected a number from 0 to 1"))
    );
}

#[test]
fn a_script_fails_at_the_line_that_does_not_hold() {
    let (files, _) = init(CLEAN);
    files.write(
        "hotels/tests/calls.txt",
        "> north, with parking\n< offer(name=Alder)\n---\n> south, with parking\n= area=north\n",
    );
    let ran = run(&["test", "--domain", &files.path("hotels")]);
    assert!(
        ran.code == 1
            && ran
                .stdout
                .ends_with("calls.txt:5: expected area=north, but the bot believes area=south\n1 passed, 1 failed\n"),
        "{}",
        ran.stdout
    );
    files.write("hotels/tests/calls.txt", "> north\n");
    assert!(run(&["test", "--domain", &files.path("hotels")]).refusal().contains("it expects nothing"));
}

#[test]
fn a_domain_reloads_under_an_open_dialogue_and_a_broken_one_does_not() {
    let ((files, _), database) = (init(CLEAN), Database::sqlite());
    let server = Server::new(&database, &["--domains", files.root()]);
    let id = server.start_with(&json!({"domain": "hotels", "learn": false}));
    assert!(said(&server.turn(&id, &act("inform(area=north,parking=yes)")).ok()).starts_with("offer(name=Alder"));

    let settings = files.read("hotels/domain.toml");
    files.write("hotels/domain.toml", &settings.replace("slots.area", "slots.aera"));
    eventually("the reload fails", || server.metric("turnwise_reloads_total", &["failed"]) == 1.0);
    assert_eq!(said(&server.turn(&id, &act("request(phone)")).ok()), "inform(name=Alder,phone=01)");

    files.write("hotels/catalog.csv", "name,stars,parking,area,phone\nElm,2,no,east,05\nAlder,3,yes,North,99\n");
    files.write("hotels/domain.toml", &settings.replace("[slots.area]", "[slots.stars]\n[slots.area]"));
    eventually("it is reloaded", || server.get("/v1/domains").text.contains("stars"));
    assert_eq!(said(&server.turn(&id, &act("request(phone)")).ok()), "inform(name=Alder,phone=99)");
    assert!(server.dialogue(&id)["belief"]["area"]["North"].as_f64() > Some(0.9));
}

fn await_reloads(server: &Server, result: &str, count: f64) {
    eventually("the files are read again", || server.metric("turnwise_reloads_total", &[result]) == count);
}

fn phone_of(server: &Server, name: &str) -> String {
    let id = server.start_with(&json!({"domain": "hotels", "learn": false}));
    server.turn(&id, &act(&format!("inform(name={name})"))).ok();
    said(&server.turn(&id, &act("request(phone)")).ok())
}

#[test]
fn a_catalog_that_is_cut_in_a_row_does_not_go_live() {
    let (files, _) = init(CLEAN);
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", files.root()]);
    for (failures, lost) in [(1.0, "4\n"), (2.0, "th,yes,04\n")] {
        files.write("hotels/catalog.csv", CLEAN.strip_suffix(lost).unwrap());
        await_reloads(&server, "failed", failures);
        assert_eq!(phone_of(&server, "Damson"), "inform(name=Damson,phone=04)");
    }
    assert!(server.log().contains("catalog.csv:5: the file stops in the middle of this row"));
    assert!(run(&["check", files.root()]).refusal().contains("catalog.csv:5: the file stops"));

    files.write("hotels/catalog.csv", &CLEAN.replace("04", "4"));
    await_reloads(&server, "done", 1.0);
    assert_eq!(phone_of(&server, "Damson"), "inform(name=Damson,phone=4)");
}

#[test]
fn settings_that_lose_their_end_go_live_only_when_saved_again() {
    let start = "name = 'visit'\nkind = 'form'\n[slots.day]\ntype = 'date'\n";
    let files = Scratch::with(&[("domain.toml", &format!("{start}[slots.postcode]\n"))]);
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", files.root()]);
    files.write("domain.toml", start);
    await_reloads(&server, "failed", 1.0);
    files.write("examples.jsonl", "");
    await_reloads(&server, "failed", 2.0);
    assert!(server.get("/v1/domains").text.contains("postcode"));
    assert!(server.log().contains("domain.toml: it has lost its last lines"));

    files.write("domain.toml", start);
    await_reloads(&server, "done", 1.0);
    assert!(!server.get("/v1/domains").text.contains("postcode"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_is_not_read_while_its_writer_has_it_open() {
    let (files, _) = init(CLEAN);
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", files.root()]);
    let mut catalog = std::fs::File::options().append(true).open(files.path("hotels/catalog.csv")).unwrap();
    catalog.write_all(b"Elm,north,yes,0").unwrap();
    eventually("the writer is noticed", || server.log().contains("has this file open for writing"));
    catalog.write_all(b"5\n").unwrap();
    drop(catalog);
    await_reloads(&server, "done", 1.0);
    assert_eq!(phone_of(&server, "Elm"), "inform(name=Elm,phone=05)");
}

#[test]
fn a_template_that_fails_in_a_call_is_logged_without_the_callers_words() {
    let domain = "name = 'visit'\nkind = 'form'\n[slots.guest]\n[prompts]\n\
                  confirm = '{% if value == \"Zebulon\" %}{% include value %}{% endif %}{{ facts }}?'";
    let files = Scratch::with(&[("domain.toml", domain)]);
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", files.root()]);
    let id = server.start_with(&json!({"domain": "visit", "learn": false}));
    let reply = server.turn(&id, &act("inform(guest=Zebulon)")).ok();
    assert_eq!(reply["text"], "So the guest is Zebulon. Is that right?");
    eventually("it is logged", || server.log().contains("confirm #1"));
    assert!(!server.log().contains("Zebulon"));
}

on_both_databases! {
    fn a_taught_sentence_is_understood_kept_and_credited_with_success(database) {
        let mut server = Server::new(database, &[]);
        let teach = |server: &Server, act: &str| server.post("/v1/admin/domains/town/examples", &json!({"text": "money is no object", "act": act}));
        assert!(teach(&server, "inform(price=dear)").problem(422, "invalid_request").starts_with("act:"));
        teach(&server, "inform(pricerange=expensive)").ok();
        server.restart();
        let id = server.start("town");
        server.turn(&id, &words("Money is no object!")).ok();
        assert!(server.dialogue(&id)["belief"]["pricerange"]["expensive"].as_f64() > Some(0.5));
        server.outcome(&id, true).ok();
        eventually("it is credited", || server.get("/v1/admin/domains/town/examples").ok()["examples"][0]["successes"] == 1);
    }
}

#[test]
fn a_language_folder_outside_the_domain_is_followed_and_checked() {
    let (files, _) = init(CLEAN);
    let greeting = |words: &str| files.write("own/prompts.toml", &format!("[prompts]\nhello = ['{words}']\n"));
    files.write("own/language.toml", "base = 'de'\n");
    greeting("Servus.");
    files.write("hotels/domain.toml", &files.read("hotels/domain.toml").replace("\"en\"", "'../own'"));
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", files.root()]);
    let greets = |words| server.post("/v1/dialogues", &json!({"domain": "hotels"})).text.contains(words);
    assert!(greets("Servus."));
    assert!(server.get("/v1/domains").text.contains(r#""language":"de""#));

    greeting("Moin, moin.");
    eventually("the new greeting is said", || greets("Moin, moin."));
    files.write("own/language.toml", "base = 'de'\nlocale = 'nl-NL'\n");
    assert!(run(&["check", files.root()]).refusal().contains("own/prompts.toml: it lacks prompts.about"));
}
