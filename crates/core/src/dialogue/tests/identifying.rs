//! Finding the caller among records.

use super::*;
use crate::act::Hypothesis;

const SLOTS: &str =
    "[slots.postcode]\ntype = 'postcode'\n[slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true";
const HEADINGS: &str = "id,postcode,name,born,plan\n";
const DANIEL: &str = "P1,LS6 2QT,Daniel Hart,1980-03-03,private\n";
const STRANGER: &str = "P9,N1 1AA,Joy Lamb,1950-01-01,basic\n";
const AS_DANIEL: &str = "> LS6 2QT\n> Daniel Hart\n> 3 March 1980";

fn settings(slots: &str) -> String {
    format!("name = 'who'\nkind = 'identity'\nregion = 'GB'\n[records]\nfile = 'r.csv'\nkey = 'id'\n{slots}")
}

fn load(slots: &str, records: &str) -> Result<Agent, String> {
    let files = [("domain.toml", settings(slots)), ("r.csv", records.into())];
    Agent::load(Folder::in_memory("who", files)).map_err(|error| error.to_string())
}

fn among(rows: &str) -> Agent {
    load(SLOTS, &format!("{HEADINGS}{rows}")).unwrap()
}

/// Answers each question with that detail's alternatives, which `|` separates, and spells a name when asked to.
/// Gives the key that was submitted, and all that the replies showed.
fn ring(agent: &Agent, details: [&str; 3]) -> (Option<String>, Vec<String>) {
    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let mut dialogue = bot.open(Opening::default(), clock()).unwrap();
    let mut shown = Vec::new();
    while let Some(slot) = dialogue.act().asked_slot().filter(|_| dialogue.act().kind == ActType::Request) {
        let detail = details[agent.domain().slot_index(slot).unwrap()];
        let spelt = String::from_iter(detail.split('|').next().unwrap().chars().flat_map(|letter| [letter, ' ']));
        let words = if bot.text(&dialogue).contains("spell it") { &spelt } else { detail };
        let input = Input::of(words.split('|').map(|text| Hypothesis::of_text(text, None)).collect());
        bot.turn(&mut dialogue, &input, clock()).unwrap();
        shown.push(format!("{} {} {:?}", dialogue.act(), bot.text(&dialogue), dialogue.marginals()));
    }
    (dialogue.act().value_of("id").map(String::from), shown)
}

#[test]
fn a_caller_is_found_as_soon_as_every_detail_fits() {
    holds(
        &among(&format!("{DANIEL}{STRANGER}")),
        &format!(
            "< request(postcode)\n~ What is your postcode?\n{AS_DANIEL}\n< submit(id=P1)\n> {{\"result\": {{\"accepted\": true}}}}\n< bye()
             ---\n+ postcode=LS6 2QT\n< request(name)\n> Daniel Hart\n> {{\"dtmf\": \"03031980\"}}\n< submit(id=P1)
             ---\n> inform(postcode=\"LS6 2QT\",name=\"Daniel Hart\",born=1980-03-03)\n< submit(id=P1)"
        ),
    );
}

#[test]
fn details_that_were_misheard_still_find_their_record() {
    let agent = among(&format!("{DANIEL}{STRANGER}"));
    let (key, shown) =
        ring(&agent, ["l f 6 to q d|l f 6 2 queue d", "Daniel heart|Daniel hard", "13 March 1980|3 March 1980"]);
    assert_eq!((key.as_deref(), shown.len()), (Some("P1"), 3));
}

#[test]
fn a_relative_is_not_let_in_as_the_other_whether_or_not_they_have_a_record() {
    for (on_record, name, born) in [
        ("Daniel Hart", "Maria Hart", "1982-11-20"),
        ("Daniel Hart", "Maria Hart", "1980-03-03"),
        ("Daniel Hart", "Daniel Hart", "1950-03-03"),
        ("Daniel Hart", "Danielle Hart", "1980-03-03"),
        ("Daniel Hart", "Danielle Hart|Daniel Hart", "1980-03-03"),
        ("Danielle Hart", "Daniel Hart|Danielle Hart", "1980-03-03"),
        ("Jon Hart", "Joan Hart|Jon Hart|John Hart", "1980-03-03"),
        ("Joan Hart", "Jon Hart", "1980-03-03"),
        ("Francis Hart", "Frances Hart|Francis Hart", "1980-03-03"),
        ("Amir Hart", "Amira Hart|Amir Hart", "1980-03-03"),
        ("Amira Hart", "Amir Hart", "1980-03-03"),
        ("Daniel Hart", "Hart", "1980-03-03"),
    ] {
        let other = format!("P1,LS6 2QT,{on_record},1980-03-03,\n");
        let details = ["LS6 2QT", name, born];
        assert_eq!(ring(&among(&other), details).0, None, "{name} as {on_record}");
        if let Some(own) = name.split('|').next().filter(|own| own.contains(' ')) {
            let both = among(&format!("{other}P2,LS6 2QT,{own},{born},\n"));
            assert_eq!(ring(&both, details).0.as_deref(), Some("P2"), "{name} beside {on_record}");
        }
    }
}

#[test]
fn a_typed_detail_must_be_exact_and_two_records_that_fit_alike_let_nobody_in() {
    assert_eq!(ring(&among(DANIEL), ["LS6 2QD", "Daniel Hart", "3 March 1980"]).0, None);
    assert_eq!(ring(&among(DANIEL), ["LS6 2QT", "Daniel Hunter", "3 March 1980"]).0, None);
    let twice = among(&format!("{DANIEL}{}", DANIEL.replace("P1", "P2")));
    assert_eq!(ring(&twice, ["LS6 2QT", "Daniel Hart", "3 March 1980"]).0, None);
}

#[test]
fn a_call_that_fails_goes_the_same_way_whatever_the_records_hold() {
    let details = ["l s 6 2 q t|l s 6 2 q d", "Daniel Hart|Daniel heart", "3 March 1980"];
    let (key, with_nobody) = ring(&among(STRANGER), details);
    assert_eq!((key, with_nobody.len()), (None, 9));
    assert!(with_nobody[8].starts_with("handoff()"));
    for (right, wrong) in [("LS6 2QT", "M4 5AB"), ("Daniel", "Maria"), ("1980", "1950")] {
        assert_eq!(ring(&among(&DANIEL.replace(right, wrong)), details).1, with_nobody, "{wrong}");
    }
}

fn surgery() -> Agent {
    let files = [
        (
            "domain.toml",
            "name = 'surgery'\nkind = 'bot'\n[tasks.who]\n[tasks.book]\nask = ['book me in']\nneeds = ['who']".into(),
        ),
        ("who/domain.toml", settings(SLOTS)),
        ("who/r.csv", format!("{HEADINGS}{DANIEL}")),
        ("book/domain.toml", "name = 'book'\nkind = 'form'\n[slots.time]\ntype = 'time'".into()),
    ];
    Agent::load(Folder::in_memory("surgery", files)).unwrap()
}

#[test]
fn guesses_are_limited_however_they_are_made() {
    let guesses = "> inform(born=1971-01-01)\n> inform(born=1972-01-01)\n> inform(born=1973-01-01)";
    let right = "> inform(postcode=\"LS6 2QT\",name=\"Daniel Hart\",born=1980-03-03)";
    holds(&among(DANIEL), &format!("{guesses}\n{right}\n< request()\n---\n{guesses}\n> start over\n< handoff()"));
    holds(
        &surgery(),
        &format!("> book me in\n{guesses}\n> cancel()\n> start(task=book)\n{right}\n= task=who\n< request()"),
    );
}

#[test]
fn a_task_that_needs_an_identity_gets_the_record_and_does_not_run_without_one() {
    let agent = surgery();
    let guess = "> inform(postcode=\"LS6 2QT\",name=\"Daniel Hart\",born=1971-01-01)";
    holds(
        &agent,
        &format!(
            "> book me in\n< request(postcode)\n{AS_DANIEL}\n< request(time)\n= task=book\n> request(who.plan)\n!! private
             ---\n> book me in\n{guess}\n{guess}\n{guess}\n< handoff()\n~ could not confirm\n!! time"
        ),
    );
    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let mut dialogue = bot.open(Opening::default(), clock()).unwrap();
    for line in ["book me in", "LS6 2QT", "Daniel heart", "3 March 1980"] {
        bot.turn(&mut dialogue, &typed(line), clock()).unwrap();
    }
    let (task, fields) = bot.needed_values(&dialogue).remove(0);
    let fields = Vec::from_iter(fields.iter().map(|(name, value)| format!("{task}.{name}={value}")));
    assert_eq!(
        fields,
        ["who.postcode=LS6 2QT", "who.name=Daniel Hart", "who.born=1980-03-03", "who.id=P1", "who.plan=private"]
    );
}

#[test]
fn records_are_read_as_people_save_them() {
    let slots = "[slots.phone]\ntype = 'phone'\n[slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true";
    for row in [
        "01632 960001,Ana Ruiz,04/03/1980",
        "1632960001,\"RUIZ, Ana\",4 March 1980",
        "+44 (0)1632 960001,Ana Maria Ruiz,04-Mar-1980",
        "01632-960-001,Ána Ruiz,\"March 4th, 1980\"",
        "441632960001,ana ruiz,1980-03-04 00:00:00",
    ] {
        let agent = load(slots, &format!("ID,Phone,Name,Born\nP1,{row}\n")).unwrap();
        assert_eq!(ring(&agent, ["01632 960001", "Ana Ruiz", "4 March 1980"]).0.as_deref(), Some("P1"), "{row}");
        assert_eq!(agent.domain().sensitive_slots().count(), 4);
    }
}

#[test]
fn records_that_cannot_be_trusted_are_refused_by_line_without_being_quoted() {
    let error = |rows: &str| load(SLOTS, &format!("{HEADINGS}{DANIEL}{rows}")).err().unwrap();
    assert!(error(DANIEL).starts_with("who/r.csv:3: this row has the same \"id\""));
    assert!(error(",N1 1AA,Joy Lamb,1950-01-01,\n").starts_with("who/r.csv:3: this row has no \"id\""));
    for born in ["31/02/1950", "01/01/50", "soon"] {
        let error = error(&STRANGER.replace("1950-01-01", born));
        assert!(error.starts_with("who/r.csv:3: this row has a \"born\" that cannot be read") && !error.contains(born));
    }
    assert!(
        load(SLOTS, "id,name,born\nP1,Joy Lamb,1950-01-01\n")
            .err()
            .unwrap()
            .contains("no column for the slot \"postcode\"")
    );
    assert!(load("[slots.name]", "id,name\nP1,Joy\n").err().unwrap().contains("2 to 8 slots"));
}

#[test]
fn candidates_from_a_look_up_are_weighed_like_a_file_and_never_shown() {
    let settings =
        settings(SLOTS).replace("file = 'r.csv'", "lookup = 'people'") + "\n[lookups.people]\nsend = ['born']";
    let agent = Agent::load(Folder::in_memory("who", [("domain.toml", settings)])).unwrap();
    let row = |id, name| format!(r#"{{"id": "{id}", "postcode": "ls62qt", "name": "{name}", "born": "03/03/1980"}}"#);
    let twin = row("P2", "Danielle Hart");
    let asked = format!("{AS_DANIEL}\n< lookup(born=1980-03-03)\n> {{\"lookup\":");
    holds(
        &agent,
        &format!(
            "{asked} {{\"rows\": [{twin}, {}]}}}}\n< submit(id=P1)
             ---\n{asked} {{\"rows\": [{twin}], \"say\": \"Danielle?\"}}}}\n< request(name)\n!! Danielle
             ---\n{asked} {{\"found\": false}}}}\n< request(name)
             ---\n{asked} {{\"rows\": [{{\"name\": \"Daniel Hart\"}}]}}}}\n< request(name)
             ---\n{asked} {{\"failed\": true}}}}\n< handoff()",
            row("P1", "Daniel Hart")
        ),
    );
}

#[test]
fn simulated_callers_are_among_the_records() {
    use crate::simulate::{Channel, Population, Simulation, Traffic};
    let traffic = Traffic { callers: &Population::Mixed, channel: Channel::with_error_rate(0.1) };
    for agent in [among(&format!("{DANIEL}{STRANGER}")), surgery()] {
        let policies = agent.start_all();
        let call = |number| traffic.call(&agent.bot(&policies), false, &mut Simulation::dice(1, number)).unwrap();
        let successes: f64 = (0..50).map(|number| call(number).score[0]).sum();
        assert!(successes >= 42.0, "{successes}");
    }
}

#[test]
fn no_way_of_leaving_an_identity_starts_the_task_that_needs_it() {
    let faint_goodbye = r#"> {"hypotheses": [{"act": "bye()", "score": 0.6}]}"#;
    holds(
        &surgery(),
        &format!(
            "> book me in\n{faint_goodbye}\n> no\n< bye()
             ---\n> book me in\n> cancel()\n> yes\n< request(postcode)
             ---\n> book me in\n> inform(book.time=10:00)\n> start(task=book)\n< request(postcode)"
        ),
    );
}

#[test]
fn a_name_of_which_only_the_family_name_was_heard_is_found_once_it_is_spelt() {
    let call = "> LS1 8UT\n> Why, Chen?\n> 20 February 2002\n> Chen\n> W-E-I-C-H-E-N.";
    holds(&among("P1,LS1 8UT,Wei Chen,2002-02-20,basic\n"), &format!("{call}\n< submit(id=P1)"));
    holds(&among("P1,LS1 8UT,Mei Chen,2002-02-20,basic\n"), &format!("{call}\n< request()"));
}
