//! What callers say around their values.

use super::*;

const OUTING: &str = r#"
name = "outing"
kind = "form"
[slots.name]
type = "name"
[slots.guests]
type = "number"
max = 40
[slots.born]
type = "date"
max = "2026-12-31"
[slots.date]
type = "date"
future = true
[slots.time]
type = "time"
[slots.origin]
values = ["Derby", "Hull", "Ely"]
[slots.destination]
values = ["Derby", "Hull", "Ely"]
[slots.notes]
optional = true
"#;
const SORTIE: &str = r#"
name = "sortie"
kind = "form"
language = "fr"
[slots.nom]
type = "name"
[slots.couverts]
type = "number"
[slots.jour]
type = "date"
[slots.heure]
type = "time"
"#;

fn outing() -> Agent {
    Agent::of(domain(OUTING, ""))
}

#[test]
fn a_request_to_wait_is_never_a_value() {
    let agent = outing();
    for said in ["request(name)", "request(notes)", "request(guests)", "request(time)", "confirm(guests=4)"] {
        for sentence in [
            "hang on let me find it",
            "oh sorry, just a second",
            "one minute please",
            "yes, hold on while I fetch my diary",
            "let me check my calendar",
            "bear with me my glasses are upstairs",
        ] {
            agent.hears(said, &[(sentence, "wait()")]);
        }
    }
    agent.hears("request(name)", &[("hang on let me see it's Ola Berg", r#"inform(name="Ola Berg")"#)]);
    agent.hears("request(notes)", &[("wait by the gate", r#"inform(notes="wait by the gate")"#)]);
    agent.hears("confirm(guests=4)", &[("let me check. Yes, correct", "affirm()"), ("no, wait", "negate()")]);
}

#[test]
fn a_value_that_is_taken_back_is_not_heard() {
    let agent = outing();
    agent.hears(
        "request(date)",
        &[
            ("Tuesday, no wait, Thursday", "inform(date=2027-01-07)"),
            ("Tuesday at 2 pm sorry I mean Friday", "inform(date=2027-01-08,time=14:00)"),
            ("move it from Monday to Friday", "inform(date=2027-01-08)"),
            ("I can't do Monday sorry but Friday is fine", "deny(date=2027-01-04,date=2027-01-08)"),
            ("we'd prefer Friday", "inform(date=2027-01-08)"),
            ("Monday or Friday", "inform(date=2027-01-04,date=2027-01-08)"),
        ],
    );
    agent.hears("request(name)", &[("Ola Borg, no sorry, Ola Berg", r#"inform(name="Ola Berg")"#)]);
    Agent::appointments()
        .hears("request(address)", &[("12 Mill Road, sorry, 14 Mill Road", r#"inform(address="14 Mill Road")"#)]);
}

#[test]
fn lead_ins_and_thanks_are_no_part_of_a_value() {
    let agent = Agent::appointments();
    agent.hears("request(address)", &[("the address is 7 Elm Lane please", r#"inform(address="7 Elm Lane")"#)]);
    for sentence in ["well it's uh Ola, Ola Berg", "Berg, Ola Berg", "ola ola berg", "Mrs Ola Berg, please"] {
        agent.hears("request(name)", &[(sentence, r#"inform(name="Ola Berg")"#)]);
    }
    agent.hears("request(name)", &[("Ola Maria van der Berg", r#"inform(name="Ola Maria van der Berg")"#)]);
    outing().hears("request(notes)", &[("a quiet corner please", r#"inform(notes="a quiet corner")"#)]);
}

#[test]
fn a_name_is_found_within_a_longer_sentence() {
    let agent = outing();
    for sentence in [
        "it was booked in the name of Ola Berg. Could you look",
        "something for Ola Berg",
        "Ola Berg is my name",
        "ola berg speaking",
        "surname Berg, first name Ola",
        "it's under Ola Berg because she paid",
    ] {
        agent.hears("request(date)", &[(sentence, r#"inform(name="Ola Berg")"#)]);
    }
    for sentence in
        ["we are staying at Foxglove Manor", "we loved Peking Duck", "the company name is Acme", "is Quarry Lane far"]
    {
        agent.hears("request(date)", &[(sentence, "")]);
    }
}

#[test]
fn a_party_is_counted_from_those_who_are_in_it() {
    outing().hears(
        "request(guests)",
        &[
            ("me and my wife", "inform(guests=2)"),
            ("my parents, two of our old friends and I", "inform(guests=5)"),
            ("three adults and a baby", "inform(guests=4)"),
            ("two couples plus myself", "inform(guests=5)"),
            ("2 adults 3 kids", "inform(guests=5)"),
            ("four of us and a toddler", "inform(guests=5)"),
            ("three plus me", "inform(guests=4)"),
            ("just me", "inform(guests=1)"),
            ("me and two cousins and some friends", ""),
            ("one of us is deaf", ""),
        ],
    );
    outing().hears("request(date)", &[("a group of 12 on Friday", "inform(guests=12,date=2027-01-08)")]);
}

#[test]
fn a_yes_is_told_from_a_no_by_the_whole_answer() {
    let agent = outing();
    agent.hears(
        "confirm(guests=4,date=2027-01-05)",
        &[
            ("yeah no that's fine", "affirm()"),
            ("yeah no that's wrong", "negate()"),
            ("all right except the date", "deny(date=2027-01-05)"),
        ],
    );
    agent.hears("select(name=Ola,name=Ula)", &[("neither of those", "deny(name=Ola)|deny(name=Ula)")]);
}

#[test]
fn a_range_or_a_vague_time_is_a_limit_and_no_point() {
    outing().hears(
        "request(time)",
        &[
            ("any time after three", "inform(time>15:00)"),
            ("between 2 and 4", "inform(time>=14:00)"),
            ("from 2 to 4", "inform(time>=14:00)"),
            ("5 pm at the latest", "inform(time<=17:00)"),
            ("some time in the morning", "inform(time<12:00)"),
        ],
    );
}

#[test]
fn a_value_goes_to_the_field_that_it_is_for() {
    let agent = outing();
    let journey = "inform(origin=Hull,destination=Ely)";
    agent.hears("request(name)", &[("on Thursday", "inform(date=2027-01-07)")]);
    for said in ["request(guests)", "request(origin)", "request(destination)"] {
        agent.hears(said, &[("from Hull to Ely", journey), ("to Ely from Hull", journey), ("Hull to Ely", journey)]);
    }
}

#[test]
fn a_question_is_not_the_answer_to_one() {
    outing().hears(
        "request(notes)",
        &[
            ("why do you need that", ""),
            ("um, is that compulsory?", ""),
            ("when it rains the path floods", r#"inform(notes="when it rains the path floods")"#),
        ],
    );
}

#[test]
fn french_callers_wait_count_and_think_again() {
    let agent = Agent::of(domain(SORTIE, ""));
    agent.hears("request(nom)", &[("attendez, je regarde mon agenda", "wait()")]);
    agent.hears("request(couverts)", &[("ma femme, nos deux enfants et moi", "inform(couverts=4)")]);
    agent.hears("request(jour)", &[("mardi, non pardon, jeudi", "inform(jour=2027-01-07)")]);
    agent.hears("request(heure)", &[("à partir de 15 heures", "inform(heure>=15:00)")]);
}
