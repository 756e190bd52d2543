//! A search with typed slots believes, checks and drops bounds as it does other values.

use super::*;

pub(super) const SETTINGS: &str = "name = 'ferries'\nentity = 'ferry'\ncatalog = { file = 'c.csv', key = 'name' }
[slots.port]
[slots.leaves]\ntype = 'time'\nbound = 'min'\nlabel = 'departure'\naliases = ['leave']
[slots.arrives]\ntype = 'time'\nlabel = 'arrival'\naliases = ['arrive']
[slots.fare]\ntype = 'number'\nbound = 'max'\naliases = ['budget']
[slots.decks]\ntype = 'number'
[slots.day]\ntype = 'date'
[form.seats]\ntype = 'number'";
pub(super) const CATALOG: &str = "name,port,leaves,arrives,fare,decks,day
Tern,oban,23:10,24:08,90,2.0,2027-03-09
Gull,oban,7:00,08:00,8,1,2027-03-01
Skua,oban,12:30,13:30,1200,3,2027-03-05
Puffin,oban,09:15,10:15,35,2,2027-03-02
Petrel,mull,09:05,10:00,,,";

pub(super) fn load(settings: String, catalog: String) -> Result<Agent, String> {
    let folder = Folder::in_memory("ferries", [("domain.toml", settings), ("c.csv", catalog)]);
    Agent::load(folder).map_err(|error| error.to_string())
}

fn ferries() -> Agent {
    load(SETTINGS.into(), CATALOG.into()).unwrap()
}

/// A turn in answer to an act of the test's choosing.
pub(super) fn answer(said: &str, act: &str) -> String {
    format!("> {}", serde_json::json!({"said": said, "hypotheses": [{"act": act}]}))
}

#[test]
fn an_offer_is_the_match_nearest_to_a_time_or_a_date() {
    holds(
        &ferries(),
        "> inform(port=oban,leaves>=09:00)\n< offer(name=Puffin,leaves=09:15)\n> request(fare)\n< inform(name=Puffin)\n= leaves=>=09:00
         > reqalts()\n< offer(name=Skua)\n> reqalts()\n< offer(name=Tern)\n> reqalts()\n< canthelp(leaves>=09:00)
         ---\n> inform(port=oban,arrives<13:30)\n< offer(name=Puffin)\n> inform(arrives<=13:30)\n< offer(name=Skua)
         ---\n> inform(port=oban,arrives>14:00)\n< offer(name=Tern,arrives=24:08)\n~ 12:08 am
         ---\n> inform(port=oban,day>2027-03-02)\n< offer(name=Skua)",
    );
}

#[test]
fn what_tells_apart_the_rows_at_the_wanted_time_is_asked_once_before_an_offer() {
    let twice_a_week = format!("{CATALOG}\nAuk,oban,09:15,10:15,35,2,2027-03-04");
    holds(
        &load(SETTINGS.into(), twice_a_week).unwrap(),
        "> inform(port=oban,leaves>=09:00)\n< request(day)\n> inform(day=2027-03-04)\n< offer(name=Auk)
         ---\n> inform(port=oban,leaves>=09:00)\n< request(day)\n> inform(day=dontcare)\n< offer(leaves=09:15)
         ---\n> inform(port=oban,leaves>=10:00)\n< offer(name=Skua)",
    );
}

#[test]
fn bounds_combine_and_are_replaced_and_lifted() {
    holds(
        &ferries(),
        "> inform(fare>=10)\n> inform(fare<90)\n= fare=>=10,<90\n< offer(name=Puffin)\n> inform(fare<30)\n< canthelp(fare>=10,fare<30)
         ~ for at least 10 and less than 30\n> inform(fare>100)\n= fare=>100\n< offer(name=Skua)
         > inform(fare=dontcare)\n= fare=dontcare
         ---\n> inform(decks<3)|inform(decks>1)\n= decks=>1,<3\n> inform(decks=3.0)\n= decks=3\n> inform(decks<=5)\n= decks=<=5",
    );
}

#[test]
fn a_denied_bound_is_taken_back_and_rules_out_no_row() {
    holds(
        &ferries(),
        "> inform(fare<=100)\n> deny(fare<=100,fare<=10)\n= fare=<=10\n< offer(name=Gull)
         ---\n> inform(fare>=10,fare<=20)\n> deny(fare<=20)\n= fare=>=10
         ---\n> inform(fare=5)\n< canthelp(fare<=5)\n> deny(fare=5)\n= fare=
         ---\n> inform(port=oban,leaves=09:00)\n> deny(leaves=09:15)\n= leaves=>=09:00\n< offer(name=Skua)",
    );
}

#[test]
fn a_bound_is_checked_like_any_value() {
    let doubtful = r#"> {"hypotheses": [{"act": "inform(fare>=10,fare<=50)", "score": 0.5}]}"#;
    let check = "confirm(fare>=10,fare<=50)";
    let sure = "> inform(fare>=10)";
    for (first, said, act, believed) in [
        (doubtful, check, "affirm()", ">=10,<=50"),
        (doubtful, check, "negate()", ""),
        ("> inform(fare>=10,fare<=50)", check, "negate(fare<=40)", ">=10,<=40"),
        (sure, "confirm(fare>=10)", "affirm(fare<=40)", ">=10,<=40"),
        (sure, "confirm(fare>=10)", "negate(fare<=40)", "<=40"),
        (sure, "select(fare>=10,fare<=40)", "inform(fare<=40)", "<=40"),
    ] {
        holds(&ferries(), &format!("{first}\n{}\n= fare={believed}", answer(said, act)));
    }
}

#[test]
fn our_checks_carry_the_comparison_beside_a_plain_value() {
    let agent = ferries();
    let mut dialogue = agent.manager.open(Opening::default(), clock()).unwrap();
    dialogue.state.belief.slots[3].values = [("<=50".into(), 0.5), ("<=15".into(), 0.4)].into();
    let acts = agent.manager.task.menu(agent.domain(), &dialogue.state).acts;
    for expected in ["confirm(fare<=50)", "select(fare<=50,fare<=15)"] {
        assert!(acts.contains(&expected.parse().unwrap()), "{acts:?}");
    }
}

#[test]
fn any_value_of_the_type_is_taken_and_an_empty_cell_meets_no_bound() {
    holds(
        &ferries(),
        "> inform(decks=7)\n< canthelp(decks=7)\n---\n> inform(leaves=23:30)\n< canthelp(leaves>=23:30)\n~ at or after 11:30 pm
         ---\n> inform(port=mull,decks>=0)\n< canthelp(port=mull,decks>=0)\n~ with at least 0 decks",
    );
    let french = load(format!("language = 'fr'\n{SETTINGS}"), CATALOG.into()).unwrap();
    holds(&french, "> inform(decks>=4)\n~ au moins 4\n---\n> inform(day>2027-04-01)\n~ après le 1er avril 2027");
}

#[test]
fn a_comparison_that_a_slot_cannot_take_is_not_believed() {
    holds(
        &ferries(),
        "> inform(port>=oban)\n= port=\n~ cannot search for \"at least oban\"\n> inform(name<Gull)\n= name=\n> inform(fare<cheap)\n= fare=
         ---\n> inform(name=Gull)\n> submit()\n> inform(seats>=2)\n= seats=",
    );
}

#[test]
fn a_bare_value_in_words_is_a_limit_where_the_slot_says_so() {
    for (line, believed) in [
        ("my budget is 1,000", "fare=<=1000"),
        ("a fare of 35", "fare=<=35"),
        ("a ferry with two decks", "decks=2"),
        ("a ferry with seven decks", "decks=7"),
        ("I want to leave at 9:10 am", "leaves=>=09:10"),
        ("I want to leave at 09:15 pm", "leaves=>=21:15"),
        ("the day is 2 March", "day=2027-03-02"),
        ("I want to leave for 4 days", "leaves="),
        ("I want to leave before 09:15", "leaves=<09:15"),
        ("I want to arrive after 10:15", "arrives=>10:15"),
        (r#"{"said": "request(fare)", "hypotheses": [{"text": "fifty"}]}"#, "fare=<=50"),
        (r#"{"said": "request(fare)", "hypotheses": [{"text": "we are 4 people"}]}"#, "fare="),
        (r#"{"said": "request(leaves)", "hypotheses": [{"text": "half past two"}]}"#, "leaves=>=14:30"),
    ] {
        holds(&ferries(), &format!("> {line}\n= {believed}"));
    }
}

#[test]
fn a_cell_or_a_setting_that_does_not_fit_the_type_is_named_by_its_line() {
    let error = |settings: String, catalog: String| load(settings, catalog).err().unwrap();
    let cell = error(SETTINGS.replace("[slots.port]", "[slots.port]\ntype = 'number'"), CATALOG.into());
    assert!(cell.contains("c.csv:2: this row has") && cell.contains("expected a number"), "{cell}");
    let setting = error(SETTINGS.replace("[slots.port]", "[slots.port]\nbound = 'max'"), CATALOG.into());
    assert!(setting.contains("domain.toml:4: \"port\" needs type"), "{setting}");
}
