//! What a builder is told of a domain that is wrong.

use super::*;
use crate::act::Act;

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
    assert_eq!(say("offer(name=A,area=north)", 0), "Try A: the area is north");
}
