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
