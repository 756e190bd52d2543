//! Side questions and tasks in the caller's own words.

use super::*;
use crate::understand::Example;

const SALON: &str = r#"
name = "salon"
kind = "form"
[slots.date]
type = "date"
[slots.name]
type = "name"
[answers.parking]
ask = ["is there parking", "where can I park", "do you have a car park", "can I leave my car there"]
say = "Park behind the shop."
[answers.hours]
label = "our opening hours"
ask = ["when are you open", "what time do you close", "are you open on Sundays", "what are your opening hours"]
say = "We are open from nine to five."
[answers.price]
ask = ["how much is a haircut", "what does a haircut cost", "what do you charge for a cut", "how expensive is a trim"]
say = "A cut is thirty pounds."
"#;

fn salon() -> Agent {
    Agent::load(Folder::in_memory("salon", [("domain.toml", SALON.into())])).unwrap()
}

#[test]
fn a_side_question_is_known_in_other_words_and_through_mishearing() {
    for (question, answer) in [
        ("is there anywhere to park the car", "Park behind"),
        ("sorry, what's the parkin like", "Is it about parking?"),
        ("are you open on Saturday", "nine to five"),
        ("how much would a haircut cost me", "thirty pounds"),
    ] {
        holds(&salon(), &format!("> {question}\n~ {answer}\n= date="));
    }
}

#[test]
fn a_question_about_something_else_gets_no_answer() {
    for question in
        ["how much is colouring", "do you have a toilet", "what is the weather like", "tomorrow", "Ann Parker"]
    {
        holds(&salon(), &format!("> tomorrow\n> {question}\n!! Park behind\n!! nine to five\n!! thirty pounds"));
    }
}

#[test]
fn a_close_call_is_checked_once_and_answered_only_after_a_yes() {
    let doubtful = r#"> {"hypotheses": [{"act": "request(hours)", "score": 0.4}]}"#;
    let checked = format!("{doubtful}\n< confirm(hours)\n~ Is it about our opening hours?\n!! nine to five");
    holds(&salon(), &format!("{checked}\n> yes\n~ nine to five\n< request(date)"));
    holds(&salon(), &format!("{checked}\n> no\n!! nine to five\n~ I misunderstood\n< request(date)"));
    holds(&salon(), &format!("{checked}\n> tomorrow\n= date=2027-01-05\n!! nine to five"));
    holds(&salon(), &format!("{checked}\n{doubtful}\n! Is it about"));
}

#[test]
fn a_long_turn_may_give_a_value_and_ask_two_questions() {
    holds(
        &salon(),
        "> Tomorrow would suit me. Is there anywhere to park the car? And how much would a haircut cost me?
         = date=2027-01-05\n~ Park behind\n~ thirty pounds",
    );
}

#[test]
fn what_is_taught_is_known_in_other_words_too() {
    let mut agent = salon();
    let script = "> do you have spaces for vehicles nearby\n~ Park behind";
    let taught = ["are there spaces for vehicles", "any spaces nearby for my vehicle"].map(|text| Example {
        text: text.into(),
        acts: vec!["request(parking)".parse().unwrap()],
        weight: 0.5,
    });
    holds(&agent, &script.replace('~', "!"));
    agent.manager.understander = agent.manager.understander.taught(agent.domain(), &taught).into();
    holds(&agent, script);
}

#[test]
fn a_task_is_found_without_most_of_any_one_sentence_that_asks_for_it() {
    holds(
        &crate::testing::plain_clinic(),
        "> any chance of rescheduling\n< confirm(task=move), request(name)\n---\n> what a lovely day\n= task="
            .replace(", ", "|")
            .as_str(),
    );
}
