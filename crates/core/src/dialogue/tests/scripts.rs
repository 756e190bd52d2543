//! The lines of a script that set a dialogue up, or forbid words.

use super::*;

fn failure(script: &str) -> String {
    let agent = diner("");
    let results = Script::parse("script", script).unwrap().run(&agent.bot(&agent.start_all()), clock());
    results.into_iter().find_map(Result::err).expect("the script held").to_string()
}

#[test]
fn a_script_prefills_slots_for_one_dialogue_and_only_before_it_begins() {
    holds(&diner(""), "+ food=greek\n= food=greek\n---\n= food=");
    assert!(failure("> hello\n+ food=greek\n= food=greek").contains("before the dialogue begins"));
    assert!(failure("+ colour=red\n= food=").contains("slots.colour"));
}

#[test]
fn a_script_fails_on_forbidden_words_in_the_last_reply_or_in_any() {
    let offered = "> inform(food=greek,area=south)\n~ Cedar";
    holds(&diner(""), &format!("{offered}\n!! Alder\n> bye()\n! Cedar\n---\n!! Cedar"));
    assert!(failure(&format!("{offered}\n! cedar")).starts_with("script:3"));
    assert!(failure(&format!("{offered}\n> bye()\n!! cedar")).contains("earlier"));
    assert!(Script::parse("script", "!!").is_err());
}

#[test]
fn a_script_makes_the_policy_choose_only_an_act_that_it_could() {
    let unsure = r#"> {"hypotheses": [{"act": "inform(food=greek)", "score": 0.6}]}"#;
    holds(&diner(""), &format!("{unsure}\n* confirm(food=greek)\n---\n{unsure}\n* request(area)"));
    assert!(failure(&format!("{unsure}\n* confirm(food=thai)")).starts_with("script:2"));
    assert!(failure(&format!("{unsure}\n* bye()")).contains("could be chosen"));
}

#[test]
fn a_script_teaches_a_sentence_for_one_dialogue() {
    let taught = r#"% {"text": "zorblax", "act": "inform(food=greek)"}"#;
    holds(&diner(""), &format!("{taught}\n> zorblax\n= food=greek\n---\n> zorblax\n= food="));
    assert!(failure(&format!("> hello\n{taught}\n= food=")).contains("before the dialogue begins"));
    assert!(failure(&format!("{}\n= food=", taught.replace("food", "colour"))).contains("no slot \"colour\""));
}

#[test]
fn a_script_may_have_100_000_lines_and_no_more() {
    let refusal = |lines: usize| Script::parse("script", &("\n".repeat(lines - 1) + "~ hello")).err();
    assert_eq!(refusal(100_000), None);
    assert!(refusal(100_001).unwrap().message.contains("up to 100000 lines"));
}
