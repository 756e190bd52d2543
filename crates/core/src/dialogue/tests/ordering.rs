//! Forms with conditions and with groups that repeat.

use serde_json::json;

use super::*;
use crate::simulate::{Channel, Population, Simulation};

const PIZZERIA: &str = r#"name = "pizzeria"
kind = "form"
[groups.pizza]
max = 3
slots.quantity = { type = "number", default = 1, max = 9 }
slots.size = { values = ["small", "medium", "large"] }
slots.topping = { values = ["pepperoni", "Hawaiian", "veggie"] }
[slots.method]
values = ["delivery", "collection"]
[slots.address]
when = { method = "delivery" }
[slots.name]
type = "name"
[answers.price]
ask = ["how much is a large pepperoni"]
say = "Ten pounds."
"#;

const IN_FRENCH: &str = r#"name = "pizzeria"
kind = "form"
language = "fr"
[groups.pizza]
count = "nombre"
say = "{nombre} {label} {garniture} en taille {taille}"
slots.nombre = { type = "number", default = 1 }
slots.taille = { values = ["petite", "moyenne", "grande"] }
slots.garniture = { values = ["reine", "margherita", "quatre fromages"] }
[slots.nom]
type = "name"
"#;

const TWO_ENTRIES: &str = "> a large pepperoni, and also two small Hawaiians";
const TO_THE_READ_BACK: &str = "> a large pepperoni and two small Hawaiians\n> no\n> collection\n> Ana Ruiz";

fn load(settings: &str) -> Result<Agent, String> {
    Agent::load(Folder::in_memory("pizzeria", [("domain.toml", settings.to_owned())]))
        .map_err(|error| error.to_string())
}

fn after(agent: &Agent, lines: &str) -> Dialogue {
    let policy = agent.start();
    let mut dialogue = agent.manager.open(Opening::default(), clock()).unwrap();
    for line in lines.lines() {
        let input = typed(line.trim_start_matches('>'));
        agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &input, clock()).unwrap();
        println!("{line}\n    {}", agent.manager.text(&dialogue));
    }
    dialogue
}

/// Checks the first group's entries after `start` and then each case's lines.
#[track_caller]
fn orders(settings: &str, start: &str, cases: &[(&str, &str)]) {
    let agent = load(settings).unwrap();
    let group = &agent.domain().groups[0];
    let failures = cases.iter().filter_map(|(lines, expected)| {
        let belief = after(&agent, format!("{start}\n{lines}").trim()).state.belief;
        let entry = |number| {
            let values = group.entry(number).map(|slot| belief.slots[slot].firm().map_or("?", |value| value));
            values.collect::<Vec<_>>().join(" ")
        };
        let held = (1..=belief.entries(agent.domain(), group)).map(entry).collect::<Vec<_>>().join(", ");
        (held != *expected).then(|| format!("{lines:?} gave {held}"))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn entries_are_read_back_in_words_and_submitted_as_a_list() {
    let agent = load(PIZZERIA).unwrap();
    holds(&agent, &format!("{TWO_ENTRIES}\n< request(pizza)\n~ another pizza"));
    holds(&agent, &format!("{TO_THE_READ_BACK}\n~ 1 large pepperoni pizza and 2 small Hawaiian pizzas"));
    let submit = after(&agent, &format!("{TO_THE_READ_BACK}\n> yes")).reply.act;
    assert_eq!(submit.kind, ActType::Submit);
    let pizzas = json!([
        {"quantity": "1", "size": "large", "topping": "pepperoni"},
        {"quantity": "2", "size": "small", "topping": "Hawaiian"},
    ]);
    assert_eq!(
        json!(agent.domain().submitted_values(&submit)),
        json!({"pizza": pizzas, "method": "collection", "name": "Ana Ruiz"})
    );
}

#[test]
fn entries_come_in_one_sentence_or_over_several_turns() {
    orders(
        PIZZERIA,
        "",
        &[
            (
                "um hi yeah can I get like a large pepperoni and uh two small hawaiians thanks",
                "1 large pepperoni, 2 small Hawaiian",
            ),
            ("large pepperoni small veggie", "1 large pepperoni, 1 small veggie"),
            ("I'd like to order a pizza\nlarge\nveggie\nyes\nsmall\npepperoni", "1 large veggie, 1 small pepperoni"),
            ("two large pizzas, one pepperoni and one veggie", "1 large pepperoni, 1 large veggie"),
            ("a pepperoni and a veggie\nboth large", "1 large pepperoni, 1 large veggie"),
            (
                "a pepperoni and a veggie\nsmall for the veggie and large for the pepperoni",
                "1 large pepperoni, 1 small veggie",
            ),
            ("a large pepperoni, no wait, make that medium", "1 medium pepperoni"),
            ("a large pepperoni\nyeah a large veggie", "1 large pepperoni, 1 large veggie"),
            ("a large pepperoni\nanother one\na small veggie", "1 large pepperoni, 1 small veggie"),
            (
                "a large pepperoni\nno\ncollection\noh and I want a small veggie too",
                "1 large pepperoni, 1 small veggie",
            ),
            ("a large pepperoni\nno\ndelivery\n12 Small Street", "1 large pepperoni"),
            ("three veggies\na large", "3 large veggie"),
            ("how much is a large pepperoni", ""),
            (
                "inform(size=large,topping=veggie)\ninform(size=small)\ninform(topping=pepperoni,quantity[1]=2)",
                "2 large veggie, 1 small pepperoni",
            ),
        ],
    );
}

#[test]
fn an_entry_can_be_corrected_or_removed_at_any_time() {
    for start in [TWO_ENTRIES, TO_THE_READ_BACK] {
        orders(
            PIZZERIA,
            start,
            &[
                ("make the Hawaiians large", "1 large pepperoni, 2 large Hawaiian"),
                ("no, three Hawaiians", "1 large pepperoni, 3 small Hawaiian"),
                ("change the pepperoni to a veggie", "1 large veggie, 2 small Hawaiian"),
                ("a veggie instead of the pepperoni", "1 large veggie, 2 small Hawaiian"),
                ("no no, medium, not large", "1 medium pepperoni, 2 small Hawaiian"),
                ("make the first one medium", "1 medium pepperoni, 2 small Hawaiian"),
                ("the pepperoni should be medium", "1 medium pepperoni, 2 small Hawaiian"),
                ("change the Hawaiians to three", "1 large pepperoni, 3 small Hawaiian"),
                ("actually cancel the pepperoni", "2 small Hawaiian"),
                ("I don't want the Hawaiians any more", "1 large pepperoni"),
                ("take off the second one", "1 large pepperoni"),
                ("remove one of the Hawaiians", "1 large pepperoni, 1 small Hawaiian"),
                ("forget the pepperoni and add a medium veggie", "2 small Hawaiian, 1 medium veggie"),
                ("yes and a medium veggie", "1 large pepperoni, 2 small Hawaiian, 1 medium veggie"),
                ("remove the veggie", "1 large pepperoni, 2 small Hawaiian"),
                ("deny(pizza=1)", "2 small Hawaiian"),
            ],
        );
    }
    holds(
        &load(PIZZERIA).unwrap(),
        &format!("{TO_THE_READ_BACK}\n> yes but drop the pepperoni\n< confirm(topping[1]=Hawaiian)\n~ taken that off"),
    );
}

#[test]
fn entries_are_understood_in_french() {
    orders(
        IN_FRENCH,
        "> euh bonjour je voudrais une grande reine et deux petites quatre fromages",
        &[
            ("non merci", "1 grande reine, 2 petite quatre fromages"),
            ("oui, une margherita moyenne aussi", "1 grande reine, 2 petite quatre fromages, 1 moyenne margherita"),
            ("enlevez la reine", "2 petite quatre fromages"),
            ("annulez la deuxième", "1 grande reine"),
            ("remplacez la reine par une margherita", "1 grande margherita, 2 petite quatre fromages"),
            ("non, trois quatre fromages", "1 grande reine, 3 petite quatre fromages"),
        ],
    );
    holds(
        &load(IN_FRENCH).unwrap(),
        "> deux grandes reines, c'est tout\n> Ana Ruiz\n~ 2 pizzas reine en taille grande",
    );
}

#[test]
fn a_list_ends_when_the_caller_says_so_or_moves_on_and_never_grows_past_its_max() {
    let agent = load(PIZZERIA).unwrap();
    for ending in ["no", "that's all", "no that's it thanks", "nothing else", "negate()", "inform(pizza=done)"] {
        holds(&agent, &format!("{TWO_ENTRIES}\n> {ending}\n< request(method)"));
    }
    holds(&agent, &format!("{TWO_ENTRIES}\n> for collection\n< request(name)"));
    holds(&agent, &format!("{TWO_ENTRIES}\n> a small veggie and a large veggie\n~ no more than 3\n< request(method)"));
    holds(&agent, "> twelve large veggies\n~ 12 is not possible\n< request(quantity[1])");
}

#[test]
fn a_slot_is_asked_and_submitted_only_when_its_condition_holds() {
    let agent = load(PIZZERIA).unwrap();
    let start = "> a large veggie, that's all";
    holds(&agent, &format!("{start}\n> delivery\n< request(address)\n---\n{start}\n> collection\n< request(name)"));
    let changed = format!("{start}\n> delivery\n> 12 Mill Road\n> Ana Ruiz\n> no, collection");
    holds(&agent, &format!("{changed}\n~ leave out the address\n> no, delivery\n< confirm(address=\"12 Mill Road\")"));
    let submit = after(&agent, &format!("{changed}\n> yes")).reply.act;
    assert_eq!((&submit.kind, submit.value_of("address")), (&ActType::Submit, None));
    holds(
        &agent,
        &format!("{TO_THE_READ_BACK}\n> affirm(address=Home)\n~ leave out the address\n< confirm(method=collection)"),
    );
}

#[test]
fn a_bad_condition_or_group_is_refused_by_its_line() {
    for (right, wrong, expected) in [
        ("method = \"delivery\"", "metod = \"delivery\"", ":11: when: \"metod\" is not an earlier slot"),
        ("method = \"delivery\"", "name = \"Ana\"", ":11: when: \"name\" is not an earlier slot"),
        ("method = \"delivery\"", "size = \"large\"", ":11: when: \"size\" is not an earlier slot"),
        ("method = \"delivery\"", "method = [\"post\"]", ":11: when: \"post\" is not a value"),
        ("max = 3", "max = 300", ":4: group \"pizza\": expected a max"),
        ("max = 3", "say = \"{sise}\"", ":4: say: {sise} is not a slot"),
        ("max = 3", "count = \"size\"", ":4: count:"),
        ("default = 1", "default = 10", ":5: default:"),
    ] {
        let error = load(&PIZZERIA.replace(right, wrong)).err().unwrap_or_default();
        assert!(error.contains(expected), "{wrong}: {error}");
    }
}

#[test]
fn simulated_callers_fill_a_form_with_groups_and_conditions() {
    let agent = load(PIZZERIA).unwrap();
    let policy = agent.start();
    for (error_rate, least) in [(0.0, 0.9), (0.15, 0.75)] {
        let channel = Channel::with_error_rate(error_rate);
        let simulation = Simulation { manager: &agent.manager, callers: &Population::Mixed, channel };
        let figures = simulation.test(Chooser::policy(&*policy), 100, 1).unwrap();
        println!("{figures:?}");
        assert!(figures.success >= least, "{figures:?}");
    }
}

#[test]
fn a_value_that_is_also_an_everyday_word_is_heard_alone() {
    let desk = "name = 'desk'\nkind = 'form'\n[slots.task]\nvalues = ['visit', 'change']\nsynonyms = { visit = ['book'], change = ['move'] }\n[slots.name]\ntype = 'name'";
    holds(
        &load(desk).unwrap(),
        "> book\n= task=visit\n---\n> I'd like to book\n= task=visit\n---\n> move\n= task=change\n> Ana Ruiz\n> yes, book it\n< submit(task=change)",
    );
}
