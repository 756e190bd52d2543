//! What a builder is told of a domain that is wrong.

mod wording;

use super::*;
use crate::act::{Act, Item};

const START: &str = "name = \"d\"\n[catalog]\nfile = \"catalog.csv\"\nkey = \"name\"\n";

fn load(settings: &str, catalog: &str) -> Result<Domain, DomainError> {
    Domain::load(Folder::in_memory("d", [("domain.toml", settings.to_owned()), ("catalog.csv", catalog.to_owned())]))
}

#[test]
fn an_error_names_the_file_the_line_and_the_fix() {
    for (rest, message) in [
        ("[slots.aera]", "d/domain.toml:5: slot \"aera\" is not a column of catalog.csv (did you mean \"area\"?)"),
        ("[slots.area]\nvalue = []", "d/domain.toml:6: unknown field `value`"),
        (
            "[slots.area]\nsynonyms = { nort = [\"up\"] }",
            "d/domain.toml:6: \"nort\" is not a value of this slot (did you mean \"north\"?)",
        ),
        ("[slots.area]\nsynonyms = { north = [\"south\"] }", "d/domain.toml:6: \"south\" already means \"south\""),
        (
            "[slots.area]\n[prompts]\nhelo = \"Hi\"",
            "d/domain.toml:7: there is no prompt \"helo\" (did you mean \"hello\"?)",
        ),
        ("[slots.area]\n[prompts]\noffer = \"{{ nmae }}\"", "d/domain.toml:7: prompt \"offer\": undefined value"),
        (
            "[slots.area]\n[form.when]\ntype = \"time\"\nmin = \"soon\"",
            "d/domain.toml:8: slot \"when\": expected a time",
        ),
        ("[slots.area]\n[form.area]", "d/domain.toml:6: \"area\" already names a column"),
        ("", "d/domain.toml:1: there are no slots"),
    ] {
        let error = load(&format!("{START}{rest}"), "name,area\nA,north\nB,south\n").unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let error = load(&format!("{START}[slots.area]"), "name,area\nA,north\n,south\n").unwrap_err();
    assert_eq!(error.to_string(), "d/catalog.csv:3: this row has no \"name\", which an offer needs");
}

#[test]
fn a_template_replaces_a_prompt_for_one_slot_or_all() {
    let prompts = "[slots.area]\n[slots.food]\n[prompts]\nrequest.area = [\"Where?\", \"Where, please?\"]\noffer = \"Try {{ name }}: {{ facts }}\"";
    let domain = load(&format!("{START}{prompts}"), "name,area,food\nA,north,thai\n").unwrap();
    let say = |act: &str, attempt| domain.say(&act.parse::<Act>().unwrap(), &Manner::Plain, attempt);
    assert_eq!([say("request(area)", 0), say("request(area)", 5)], ["Where?", "Where, please?"]);
    assert_eq!(say("request(food)", 0), "What kind of food would you like?");
    assert_eq!(say("offer(name=A,area=north)", 0), "Try A: it is in the north");
}

const VISIT: &str = "name = 'd'\nkind = 'form'\n[slots.address]\n[slots.guests]\ntype = 'number'\n\
                     [slots.date]\ntype = 'date'\n";
const READ_BACK: &str = "confirm(address=\"12 Mill Road\",guests=12,date=2028-01-05)";
const IN_FULL: &str =
    "So the address is 12 Mill Road, it is for 12 guests and the date is Wednesday 5 January 2028. Is that right?";

fn visit(more: &str) -> Domain {
    load(&format!("{VISIT}{more}"), "").unwrap()
}

fn say(domain: &Domain, act: &str) -> String {
    domain.say(&act.parse().unwrap(), &Manner::Plain, 0)
}

#[test]
fn abandoning_a_form_claims_nothing() {
    for (language, words) in [("en", "All right, I will stop here. Nothing"), ("fr", "D'accord, je m'arrête là. Rien")]
    {
        let domain = load(&format!("language = '{language}'\n{VISIT}"), "").unwrap();
        assert!(domain.say(&"bye()".parse().unwrap(), &Manner::Cancelled, 0).starts_with(words));
    }
}

#[test]
fn a_read_back_says_every_value_whole_whatever_the_domains_wording() {
    for more in [
        "",
        "say = 'it is on that day'",
        "[prompts]\nconfirm = 'Is that right?'",
        "[prompts]\nconfirm.date = 'On {{ value }}?'",
        "[prompts]\nconfirm = '{{ items[0].value }} on {{ value }}?'",
        "[prompts]\nconfirm = '{{ facts[:-5] }}?'",
    ] {
        assert_eq!(say(&visit(more), READ_BACK), IN_FULL, "{more}");
    }
    let own = visit("[prompts]\nconfirm.date = 'On {{ value }}?'");
    assert_eq!(say(&own, "confirm(date=1962-07-02)"), "On Monday 2 July 1962?");
    let french = load(&format!("language = 'fr'\n{VISIT}"), "").unwrap();
    assert!(say(&french, READ_BACK).contains("mercredi 5 janvier 2028"));
}

#[test]
fn a_value_is_heard_only_once_all_of_its_own_words_are_said() {
    let domain = visit("");
    let is_heard = |slot, value, before| {
        domain.is_spoken_in(&Item::new(slot, value), &fold(IN_FULL.split(before).next().unwrap()), &fold(IN_FULL))
    };
    assert!(is_heard("date", "2028-01-05", "Is that") && !is_heard("date", "2028-01-05", "2028"));
    assert!(is_heard("guests", "12", "and the") && !is_heard("guests", "12", "it is for"));
}

#[test]
fn a_template_that_fails_loops_or_swells_is_a_flaw_and_the_built_in_wording_stands_in() {
    for (body, flaw) in [
        ("{{ items[7].value }}", "undefined value"),
        ("{{ nmae }}", "no variable \"nmae\""),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "too much work"),
        ("{{ name * 9000000 }}", "too much work"),
        ("{{ name * 9000 }}", "longer than"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "recursion"),
    ] {
        let prompt = format!("[slots.area]\n[prompts]\noffer = '{{% if name == \"Bo\" %}}{body}{{% endif %}}Try it.'");
        let domain = load(&format!("{START}{prompt}"), "name,area\nAl,north\nBo,south\n").unwrap();
        assert_eq!([say(&domain, "offer(name=Al)"), say(&domain, "offer(name=Bo)")], ["Try it.", "How about Bo?"]);
        let found = domain.flaws()[0].to_string();
        assert!(found.starts_with("d/domain.toml:7: prompt \"offer\"") && found.contains(flaw), "{found}");
    }
}

#[test]
fn a_template_is_judged_by_the_items_that_its_prompt_has() {
    let third =
        visit("[prompts]\nconfirm = '{{ facts }}, so on {{ items[2].value }}?'\nrequest = '{{ items[0].label }}?'");
    assert_eq!(third.flaws(), []);
    assert!(say(&third, READ_BACK).ends_with("so on Wednesday 5 January 2028?"));
    assert_eq!(visit("[prompts]\nconfirm = 'Is it {{ value }}?'").flaws(), []);
    assert!(visit("[prompts]\nconfirm = 'Is that right?'").flaws()[0].message.contains("leaves out"));
    let goodbye = visit("[prompts]\nbye = 'See you on {{ items[0].value }}.'");
    assert_eq!((goodbye.flaws().len(), say(&goodbye, "bye()").as_str()), (1, "Thank you. Goodbye."));
}

#[test]
fn a_form_greets_with_its_own_hello() {
    assert_eq!(say(&visit("[prompts]\nhello = 'Smile Dental.'"), "hello()"), "Smile Dental.");
    assert_eq!(say(&visit("[prompts]\nhello = 'A.'\nhello_form = 'B.'"), "hello()"), "B.");
}
