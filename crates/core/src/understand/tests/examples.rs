//! A domain's own examples, and taught ones.

use super::*;

fn example(text: &str, acts: &str, weight: f32) -> Example {
    Example { text: text.into(), acts: parse_acts(acts).unwrap(), weight }
}

#[test]
fn a_domains_example_carries_over_to_other_values_and_longer_sentences() {
    let lines = r#"{"text": "I loathe Greek", "act": "deny(food=greek)"}
        {"text": "something spicy", "act": "inform(food=thai)"}"#;
    Agent::of(domain(INNS, lines)).hears(
        "hello()",
        &[("I loathe the north", "deny(area=north)"), ("something spicy in the south", "inform(area=south,food=Thai)")],
    );
}

#[test]
fn a_bad_example_is_reported_with_its_line() {
    for line in ["{", r#"{"text": "x", "act": "inform(aera=north)"}"#, r#"{"text": "x", "act": "inform("}"#] {
        let error = Understander::new(&domain(INNS, &format!("\n{line}"))).err().unwrap();
        assert!(error.to_string().starts_with("test/examples.jsonl:2: "), "{error}");
    }
}

#[test]
fn a_taught_sentence_wins_until_it_is_replaced_or_has_always_failed() {
    let mut agent = Agent::inns();
    agent.understander = agent.understander.taught(&agent.domain, &[example("Greek", "inform(food=thai)", 0.5)]);
    assert_eq!(
        agent.hear("hello()", "greek!"),
        [Meaning { acts: parse_acts("inform(food=Thai)").unwrap(), weight: 1.0 }]
    );
    agent.understander = agent.understander.taught(&agent.domain, &[example("Greek", "help()", 0.0)]);
    agent.hears("hello()", &[("greek", "inform(food=Greek)")]);
}
