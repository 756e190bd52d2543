//! This or that is believed, checked, corrected and reported like any other value.

use super::comparisons::{CATALOG, SETTINGS, answer, load};
use super::*;

fn ferries() -> Agent {
    load(SETTINGS.into(), format!("{CATALOG}\nAuk,skye,09:20,10:15,40,4,2027-03-04\nShag,a|b,,,,,")).unwrap()
}

#[test]
fn either_value_suits_and_no_other() {
    holds(
        &ferries(),
        "> inform(port=skye,port|=mull,leaves>=09:00)\n= port=mull|skye\n< offer(name=Petrel)\n> request(fare)\n= port=mull|skye
         > reqalts()\n< offer(name=Auk)\n> reqalts()\n< canthelp(port=mull,port|=skye)
         ---\n> inform(decks=10,decks|=7.0)\n= decks=7|10\n< canthelp(decks=7,decks|=10)\n~ 7 or 10
         ---\n> inform(port=\"a|b\")\n< offer(name=Shag)",
    );
}

#[test]
fn one_of_them_is_taken_back_or_chosen() {
    let both = "> inform(port=skye,port|=mull)";
    for (then, believed) in [
        ("deny(port=mull)".into(), "skye"),
        ("inform(port=mull)".into(), "mull"),
        ("confirm(port=mull)".into(), "mull|skye"),
        ("deny(port=mull,port|=skye)".into(), ""),
        (answer("confirm(port=mull,port|=skye)", "affirm()").replace("> ", ""), "mull|skye"),
        (answer("confirm(port=mull,port|=skye)", "negate(port=oban)").replace("> ", ""), "oban"),
    ] {
        holds(&ferries(), &format!("{both}\n> {then}\n= port={believed}"));
    }
    holds(&ferries(), &format!("> inform(port!=skye,decks=4)\n{both}\n< offer(name=Auk)"));
}

#[test]
fn too_adds_a_value_unless_it_is_said_of_a_question() {
    holds(
        &ferries(),
        "> inform(port=skye)\n> mull too\n= port=mull|skye
         ---\n> inform(port=skye)\n> actually mull, and tell me the fare too\n= port=mull",
    );
}

#[test]
fn two_values_without_the_mark_are_still_rivals() {
    let agent = ferries();
    let believed = |act: &str| {
        let dialogue = agent.manager.open(Opening::default(), clock()).unwrap();
        let mut warnings = Vec::new();
        let situation = dialogue.state.situation();
        let today = jiff::civil::date(2027, 1, 1);
        let reading =
            crate::belief::Reading::of(agent.domain(), situation, today, &[act.parse().unwrap()], 1.0, &mut warnings);
        Vec::from_iter(reading.wanted().map(|wanted| wanted.value.clone()))
    };
    assert_eq!(believed("inform(port=skye,port=mull)"), ["skye", "mull"]);
    assert_eq!(believed("inform(port=skye,port|=mull)"), ["mull|skye"]);
}

#[test]
fn eight_values_may_suit_and_a_ninth_is_refused() {
    let decks =
        |last: u8| format!("inform(decks=1{})", String::from_iter((2..=last).map(|at| format!(",decks|={at}"))));
    holds(&ferries(), &format!("> {}\n= decks=1|2|3|4|5|6|7|8", decks(8)));
    let refusal = crate::authoring::typed(&decks(9)).check().unwrap_err().to_string();
    assert_eq!(refusal, "hypotheses[0].act: expected at most 8 values joined by \"or\"");
}
