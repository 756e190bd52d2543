//! Sentences and keys that fill forms.

use super::*;

#[test]
fn a_name_is_said_announced_or_spelt() {
    let ana = r#"inform(name="Ana Ruiz")"#;
    Agent::appointments().hears(
        "request(name)",
        &[
            ("my name is Ana Ruiz", ana),
            ("um it's ana ruiz please", ana),
            ("ana ruis, R as in Romeo u i z", ana),
            ("r u i z", "inform(name=Ruiz)"),
            ("Doris McDay", r#"inform(name="Doris McDay")"#),
            ("will may", r#"inform(name="Will May")"#),
        ],
    );
}

#[test]
fn a_control_phrase_is_never_an_open_value() {
    let agent = Agent::appointments();
    for said in ["request(name)", "request(address)"] {
        agent.hears(
            said,
            &[
                ("help", "help()"),
                ("could you say that again", "repeat()"),
                ("cancel", "cancel()"),
                ("let's start over", "restart()"),
                ("I want to talk to a person", "handoff()"),
                ("how much is it", "request(cost)"),
                ("are you open on Sunday", "request(hours)"),
                ("yes", "affirm()"),
                ("hello", "hello()"),
                ("um, hang on", "wait()"),
            ],
        );
    }
}

#[test]
fn a_house_number_is_no_hour_and_a_street_is_no_name() {
    Agent::appointments().hears(
        "request(address)",
        &[
            ("9", "inform(address=9)"),
            ("Victoria", "inform(address=Victoria)"),
            ("it's at 9 Victoria Street", r#"inform(address="9 Victoria Street")"#),
            ("3 May Road", r#"inform(address="3 May Road")"#),
            ("actually make it 10", "inform(time=10:00)"),
        ],
    );
}

#[test]
fn dates_count_from_the_callers_today() {
    Agent::appointments().hears(
        "request(date)",
        &[
            ("tomorrow at 9", "inform(date=2027-01-03,time=09:00)"),
            ("next Tuesday", "inform(date=2027-01-05)"),
            ("Saturday", "inform(date=2027-01-09)"),
            ("the third of March", "inform(date=2027-03-03)"),
            ("January 1", "inform(date=2028-01-01)"),
            ("2027-03-14", "inform(date=2027-03-14)"),
            ("in ten days", "inform(date=2027-01-12)"),
            ("03/04", "inform(date=2027-04-03) or inform(date=2027-03-04)"),
            ("31st of February", ""),
        ],
    );
}

#[test]
fn the_fields_hours_choose_am_or_pm_and_a_stated_one_stands() {
    Agent::appointments().hears(
        "request(time)",
        &[
            ("9", "inform(time=09:00)"),
            ("half past two", "inform(time=14:30)"),
            ("quarter to one", "inform(time=12:45)"),
            ("nine oh five", "inform(time=09:05)"),
            ("noon", "inform(time=12:00)"),
            ("9:30 pm", "inform(time=21:30)"),
        ],
    );
}

#[test]
fn one_sentence_can_fill_a_form() {
    let all = r#"inform(name="Ana Ruiz",address="12 Mill Road",date=2027-01-05,time=10:00)"#;
    Agent::appointments().hears("request(name)", &[("I'm Ana Ruiz, 12 Mill Road, Tuesday at 10", all)]);
}

#[test]
fn a_correction_gives_the_new_value_or_denies_the_old() {
    Agent::appointments().hears(
        r#"confirm(name="Ana Ruis",date=2027-01-05,time=09:00)"#,
        &[
            ("no, Thursday", "negate(date=2027-01-07)"),
            ("not Tuesday, Thursday", "deny(date=2027-01-05,date=2027-01-07)"),
            ("no, r u i z", r#"negate(name="Ana Ruiz")"#),
            ("change the time", "deny(time=09:00)"),
            ("the address is wrong", "request(address)"),
            ("fine, book it", "affirm()"),
            ("about the appointment", "hello()"),
            ("I don't think that's right", "negate()"),
            ("yes, no, wait", "negate()"),
        ],
    );
}

#[test]
fn digits_numbers_choices_and_free_text_are_read() {
    let agent = Agent::inns();
    agent.hears("request(contact)", &[("oh one two double three", "inform(contact=01233)")]);
    agent.hears(
        "request(people)",
        &[("twenty five, a double, no breakfast", "inform(people=25,breakfast=no,bed=double)")],
    );
    agent.hears(
        "request(notes)",
        &[
            ("no nuts on Monday", r#"inform(notes="no nuts on Monday")"#),
            ("skip", "inform(notes=dontcare)"),
            ("no thanks", "inform(notes=dontcare)"),
        ],
    );
}

#[test]
fn french_fills_forms_and_searches() {
    Agent::of(domain(VISITES, "")).hears(
        "request(nom)",
        &[
            ("je m'appelle éloïse martin", r#"inform(nom="Éloïse Martin")"#),
            ("12 rue des Lilas, demain à 14h30", r#"inform(adresse="12 rue des Lilas",date=2027-01-03,heure=14:30)"#),
            ("le premier mars à trois heures moins le quart", "inform(date=2027-03-01,heure=14:45)"),
            ("zéro six douze trente-quatre soixante-dix-huit", "inform(telephone=06123478)"),
            ("je voudrais parler à quelqu'un", "handoff()"),
        ],
    );
    Agent::of(domain(&format!("language = \"fr\"{INNS}"), "")).hears(
        "offer(name=Ask)",
        &[
            ("un quatre étoiles dans le nord, sans parking", "inform(area=north,stars=4,parking=0)"),
            ("quelle est l'adresse ?", "request(addr)"),
        ],
    );
}

#[test]
fn keys_mean_what_the_question_makes_them() {
    let (form, inns) = (Agent::appointments(), Agent::inns());
    form.reads_keys("request(time)", &[("0930#", "inform(time=09:30)"), ("2575", ""), ("*", "repeat()")]);
    form.reads_keys("request(date)", &[("1403", "inform(date=2027-03-14)"), ("20270314", "inform(date=2027-03-14)")]);
    form.reads_keys("confirm(time=09:00)", &[("1", "affirm()"), ("2", "negate()"), ("0", "handoff()"), ("#", "")]);
    inns.reads_keys("request(people)", &[("0", "inform(people=0)")]);
    inns.reads_keys("request(bed)", &[("2", "inform(bed=double)"), ("3", ""), ("0", "handoff()")]);
    inns.reads_keys("request(stars)", &[("4", "inform(stars=4)"), ("1", "")]);
}

#[test]
fn an_address_in_a_longer_sentence_keeps_its_flat_and_its_town() {
    let agent = Agent::appointments();
    agent.hears(
        "request(date)",
        &[
            (
                "I'm Ana Ruiz and I live at flat 2, 14 Mill Road, Cambridge and I'd like tomorrow",
                r#"inform(name="Ana Ruiz",address="flat 2, 14 Mill Road, Cambridge",date=2027-01-03)"#,
            ),
            ("I live at 14 Mill Road. Can you come on Tuesday?", r#"inform(address="14 Mill Road",date=2027-01-05)"#),
            (
                "can you come to 14 Mill Road, Cambridge on Tuesday",
                r#"inform(address="14 Mill Road, Cambridge",date=2027-01-05)"#,
            ),
        ],
    );
    agent
        .hears("request(name)", &[("Flat 2", ""), ("14 Mill Road, Ana", r#"inform(name=Ana,address="14 Mill Road")"#)]);
}
