//! Sentences about a catalog.

use super::*;

#[test]
fn values_match_whatever_their_case_accents_endings_or_slips() {
    Agent::inns().hears(
        "hello()",
        &[
            ("CAFE\u{301} NOIR", r#"inform(name="The Café Noir")"#),
            ("the acorn", r#"inform(name="Acorn Guest House")"#),
            ("guest houses in the city center", "inform(area=centre,type=guesthouse)"),
            ("itallian", "inform(food=Italian)"),
            ("something Asian", r#"inform(food="Asian fusion")"#),
        ],
    );
}

#[test]
fn numbers_and_everyday_words_are_values_only_with_a_cue() {
    let agent = Agent::inns();
    agent.hears("hello()", &[("a four star hotel", "inform(stars=4)"), ("4", ""), ("called ask", "inform(name=Ask)")]);
    agent.hears("hello()", &[("I'd ask for Thai", "inform(food=Thai)")]);
    agent.hears("request(stars)", &[("four", "inform(stars=4)")]);
}

#[test]
fn a_yes_no_column_is_talked_about_by_its_name() {
    Agent::inns().hears(
        "request(parking)",
        &[
            ("yes", "inform(parking=1)"),
            ("with free parking", "inform(parking=1)"),
            ("without parking", "inform(parking=0)"),
            ("no parking needed", "inform(parking=dontcare)"),
            ("does it have parking?", "request(parking)"),
        ],
    );
}

#[test]
fn short_examples_combine_into_long_sentences() {
    Agent::inns().hears(
        "offer(name=Ask)",
        &[
            ("no, Thai", "negate(food=Thai)"),
            ("I'm not keen on Greek", "deny(food=Greek)"),
            ("not Greek, Thai", "deny(food=Greek,food=Thai)"),
            ("is it in the north?", "confirm(area=north)"),
            ("Thai food in any area", "inform(area=dontcare,food=Thai)"),
            ("Thai or Greek", "inform(food=Greek,food|=Thai)"),
            ("Thai, Greek", "inform(food=Greek) or inform(food=Thai)"),
            ("is there anything else", "reqalts()"),
            ("what's the address and phone number of cafe noir", r#"request(name="The Café Noir",addr,phone)"#),
            ("ok thanks, bye", "thankyou()|bye()"),
            ("what?", "repeat()"),
        ],
    );
}

#[test]
fn a_clear_sentence_is_sure_and_nonsense_is_nothing() {
    let agent = Agent::inns();
    assert!(agent.hear("hello()", "I would like Thai food in the north")[0].weight > 0.95);
    agent.hears("hello()", &[("", ""), ("blorp zing", ""), ("Klingon food", ""), ("your cancellation policy", "")]);
}

#[test]
fn a_list_merges_its_equal_meanings() {
    let (agent, said) = (Agent::inns(), Act::bare(ActType::Hello));
    let list = [("greek", 0.375), ("thai", 0.25), ("thai food", 0.25), ("tie fooled", 0.125)];
    let meanings = agent.understander.understand_list(&agent.domain, list, &agent.context(&said));
    assert_eq!((written(&meanings).as_str(), meanings[0].weight), ("inform(food=Thai) or inform(food=Greek)", 0.5));
}

#[test]
fn booking_opens_the_form_with_what_else_was_said() {
    Agent::inns().hears(
        "offer(name=Ask)",
        &[
            ("I'd like to reserve", "submit()"),
            (
                "book it for 2 from Monday to Friday",
                "inform(arrival=2027-01-04,departure=2027-01-08,people=2)|submit()",
            ),
            ("Monday", ""),
        ],
    );
}

#[test]
fn a_word_for_both_a_slot_and_a_detail_is_the_one_that_makes_sense() {
    let settings = "name = 'shop'\ncatalog = { file = 'c.csv', key = 'name' }\n[slots.pricerange]";
    let files = [("domain.toml", settings.into()), ("c.csv", "name,pricerange,price\nAlder,cheap,9".into())];
    Agent::of(Domain::load(Folder::in_memory("shop", files)).unwrap()).hears(
        "hello()",
        &[
            ("any price", "inform(pricerange=dontcare)"),
            ("I don't care about the price", "inform(pricerange=dontcare)"),
            ("a cheap price", "inform(pricerange=cheap)"),
            ("what is the price", "request(price)"),
            ("yes, what is the price", "request(price)|affirm()"),
            ("a cheap one, what is the price", "inform(pricerange=cheap)|request(price)"),
        ],
    );
}
