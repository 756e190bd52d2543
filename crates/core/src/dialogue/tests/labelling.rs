//! Learning the recogniser from confirmed values, and hearing through what was learnt.

use super::*;
use crate::act::Hypothesis;
use crate::policy::{Labels, PolicyFile, Recogniser};

const SLOTS: &str =
    "[slots.postcode]\ntype = 'postcode'\n[slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true\n";
const POSTCODES: [&str; 8] = ["LS7 2QT", "CB7 1FF", "OX7 4BY", "KT7 5WR", "RG7 8QD", "SE7 3AB", "NE7 9LP", "BS7 6HJ"];

fn form(slots: &str) -> Agent {
    let settings = format!("name = 'desk'\nkind = 'form'\nregion = 'GB'\n{slots}");
    Agent::load(Folder::in_memory("desk", [("domain.toml", settings)])).unwrap()
}

/// Each turn is what the system said, and the caller's alternatives, which `|` separates.
fn call(agent: &Agent, recogniser: &Recogniser, turns: &[(&str, &str)]) -> Dialogue {
    let mut file = agent.save(&*agent.start());
    file.recogniser = recogniser.clone();
    let policy = agent.restore(&file).unwrap();
    let mut dialogue = agent.manager.open(Opening { learn: true, ..Opening::default() }, clock()).unwrap();
    for (said, words) in turns {
        let list = words.split('|').map(|text| Hypothesis::of_text(text, None)).collect();
        let input = Input { said: Some(said.parse().unwrap()), ..Input::of(list) };
        agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &input, clock()).unwrap();
    }
    dialogue
}

fn labels(dialogue: &Dialogue) -> Labels {
    dialogue.labels().remove(0).1
}

/// A call in which a value is misheard, given again and read back, and which goes no further.
fn corrected(agent: &Agent, slot: &str, misheard: &str, value: &str, answer: &str) -> Labels {
    let request = format!("request({slot})");
    let confirm = format!("confirm({slot}=\"{value}\")");
    labels(&call(agent, &Recogniser::default(), &[(&request, misheard), (&request, value), (&confirm, answer)]))
}

fn spelt(postcode: &str) -> String {
    Vec::from_iter(postcode.replace(' ', "").chars().map(String::from)).join(" ")
}

/// Of a recogniser that writes 7 as "Devon" and March as "marsh".
fn learnt() -> Recogniser {
    let agent = form(SLOTS);
    let mut recogniser = Recogniser::default();
    for (postcode, day) in POSTCODES.into_iter().zip(14..) {
        recogniser.learn(&corrected(&agent, "postcode", &spelt(postcode).replace('7', "Devon"), postcode, "yes"));
        recogniser.learn(&corrected(
            &agent,
            "born",
            &format!("{day}th of marsh 1962"),
            &format!("1962-03-{day}"),
            "yes",
        ));
    }
    recogniser
}

fn believed(agent: &Agent, recogniser: &Recogniser, asked: &str, words: &str, slot: &str) -> String {
    let dialogue = call(agent, recogniser, &[(&format!("request({asked})"), words)]);
    let values = &dialogue.state.belief.slots[agent.domain().slot_index(slot).unwrap()].values;
    values.first().map_or_default(|(value, _)| value.to_string())
}

#[test]
fn words_learnt_from_confirmed_values_are_heard_in_codes_dates_and_numbers() {
    let agent = form(&format!("{SLOTS}[slots.phone]\ntype = 'phone'\n[slots.rooms]\ntype = 'number'"));
    let recogniser = learnt();
    for (slot, words, value) in [
        ("postcode", "it's m 1 4 Devon d z", "M14 7DZ"),
        ("born", "the 2nd of marsh 1980", "1980-03-02"),
        ("born", "Devon June 1980", "1980-06-07"),
        ("phone", "0 1 6 3 2 9 6 0 Devon 0 1", "01632960701"),
        ("rooms", "Devon", "7"),
    ] {
        assert_eq!(believed(&agent, &recogniser, slot, words, slot), value);
        assert_ne!(believed(&agent, &Recogniser::default(), slot, words, slot), value);
    }
}

#[test]
fn learnt_words_leave_other_slots_and_ordinary_sentences_alone() {
    let agent = form(&format!("{SLOTS}[slots.rooms]\ntype = 'number'"));
    let recogniser = learnt();
    for turn in [
        ("request(name)", "Devon Marsh"),
        ("request(postcode)", "I have just moved to Devon"),
        ("request(rooms)", "a house in Devon"),
        ("request(born)", "my name is Devon Marsh"),
        ("request(postcode)", "m 1 4 marsh d z"),
    ] {
        assert_eq!(call(&agent, &recogniser, &[turn]), call(&agent, &Recogniser::default(), &[turn]), "{turn:?}");
    }
}

#[test]
fn only_an_attempt_at_a_confirmed_value_that_is_no_name_or_secret_is_labelled() {
    let agent = form(SLOTS);
    let misheard = "l s Devon 2 q t";
    assert_eq!(corrected(&agent, "postcode", misheard, "LS7 2QT", "yes").sightings.len(), 1);
    assert_eq!(corrected(&agent, "postcode", misheard, "LS7 2QT", "no"), Labels::default());
    assert_eq!(corrected(&agent, "postcode", "somewhere near Devon", "LS7 2QT", "yes"), Labels::default());
    assert_eq!(corrected(&agent, "name", "j o Devon l a m b", "Joy Lamb", "yes"), Labels::default());
    let named = [
        ("request(name)", "Devon Lamb"),
        ("request(postcode)", misheard),
        ("request(postcode)", "LS7 2QT"),
        ("confirm(postcode=\"LS7 2QT\")", "yes"),
    ];
    assert_eq!(labels(&call(&agent, &Recogniser::default(), &named)), Labels::default());
    let code = "[slots.pin]\ntype = 'code'\npattern = '9999'";
    let secret = form(&format!("{code}\nsensitive = true"));
    assert_eq!(corrected(&form(code), "pin", "4 1 Devon 2", "4172", "yes").sightings.len(), 1);
    assert_eq!(corrected(&secret, "pin", "4 1 Devon 2", "4172", "yes"), Labels::default());
    assert!(agent.domain().learns_recogniser() && !secret.domain().learns_recogniser());
    assert!(!bundled("town").domain().learns_recogniser());
}

#[test]
fn the_record_that_a_caller_is_let_in_as_labels_their_answers() {
    let settings =
        format!("name = 'who'\nkind = 'identity'\nregion = 'GB'\n[records]\nfile = 'r.csv'\nkey = 'id'\n{SLOTS}");
    let records = "id,postcode,name,born\nP1,LS7 2QT,Daniel Hart,1980-03-03\n";
    let agent = Agent::load(Folder::in_memory("who", [("domain.toml", settings), ("r.csv", records.into())])).unwrap();
    let sightings = |born| {
        let postcode = ("request(postcode)", "l s Devon 2 q t|l s 7 2 q t");
        let turns = [postcode, ("request(name)", "Daniel Hart"), ("request(born)", born)];
        labels(&call(&agent, &Recogniser::default(), &turns)).sightings
    };
    assert_eq!(
        sightings("3 March 1980"),
        corrected(&form(SLOTS), "postcode", "l s Devon 2 q t", "LS7 2QT", "yes").sightings
    );
    assert_eq!(sightings("9 May 1971"), []);
}

#[test]
fn a_recogniser_whose_second_guess_is_as_good_as_its_first_is_believed_less() {
    let agent = form(SLOTS);
    let mut recogniser = Recogniser::default();
    let list = "13 May 1980|30 May 1980";
    let calls = ["1980-05-13", "1980-05-30"].map(|born| corrected(&agent, "born", list, born, "yes"));
    calls.iter().cycle().take(100).for_each(|labels| recogniser.learn(labels));
    let lead = |recogniser| call(&agent, recogniser, &[("request(born)", list)]).state.belief.slots[2].values[0].1;
    let unlearnt = Recogniser::default();
    assert!(lead(&recogniser) < lead(&unlearnt) - 0.1, "{} against {}", lead(&recogniser), lead(&unlearnt));
}

#[test]
fn a_policy_file_carries_the_recogniser_and_none_of_its_words() {
    let agent = form(SLOTS);
    let mut file = agent.save(&*agent.start());
    file.recogniser = learnt();
    let json = serde_json::to_string(&file).unwrap();
    assert!(!json.to_lowercase().contains("devon") && !json.contains("LS7"));
    assert_eq!(PolicyFile::from_json(&json).unwrap(), file);
    assert_eq!(PolicyFile::from_bytes(&file.to_bytes().unwrap()).unwrap(), file);
    assert_eq!(agent.save(&*agent.restore(&file).unwrap()).recogniser, file.recogniser);
    let damaged = PolicyFile::from_json(&json.replace("{\"month\":3}", "{\"month\":0}")).unwrap();
    assert!(agent.restore(&damaged).is_err_and(|reason| reason.starts_with("recogniser:")));
}
