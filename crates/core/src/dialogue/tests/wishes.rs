//! A search tells the caller what it cannot do, and reads out no row that they did not ask for.

use super::*;

fn parcels() -> Agent {
    let settings = "name = 'parcels'\nentity = 'parcel'\ncatalog = { file = 'c.csv', key = 'code' }\n[slots.code]\n[columns.status]\naliases = ['where']";
    let catalog = "code,status\nKL-5071,shipped\nKL-5017,lost\nQXZTRB,packed\n88412,held\n";
    Agent::load(Folder::in_memory("parcels", [("domain.toml", settings.into()), ("c.csv", catalog.into())])).unwrap()
}

/// The words of each reply to an exploring policy's caller.
fn replies(agent: &Agent, seed: u64, lines: &[&str]) -> Vec<String> {
    let policy = agent.start();
    let mut dialogue = agent.manager.open(Opening { seed, learn: true, ..Opening::default() }, clock()).unwrap();
    let reply = |line: &&str| {
        agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &typed(line), clock()).unwrap();
        agent.manager.text(&dialogue)
    };
    lines.iter().map(reply).collect()
}

#[test]
fn a_table_searched_only_by_its_key_is_never_browsed() {
    let agent = parcels();
    let lines = ["where is my parcel", "any", "anything else", "inform(code=dontcare)", "reqalts()", "yes", "no idea"];
    for seed in 0..20 {
        let heard = replies(&agent, seed, &lines).join(" ");
        assert!(["KL-", "QXZ", "884"].iter().all(|key| !heard.contains(key)), "{heard}");
    }
    holds(
        &agent,
        "> where is my parcel\n< request(code)\n> kl 5071\n< inform(code=KL-5071,status=shipped)\n> anything else\n< request(code)
         > where is KL-5071\n< inform(code=KL-5071,status=shipped)\n> and where is KL-5017\n< inform(code=KL-5017,status=lost)
         ---\n> {\"hypotheses\": [{\"act\": \"request(code=KL-5071,status)\", \"score\": 0.5}, {\"act\": \"request(code=KL-5017,status)\", \"score\": 0.45}]}
         < confirm(code)|request(code)",
    );
}

#[test]
fn a_near_miss_of_a_key_is_not_found_and_is_no_other_row() {
    for key in ["KL-5072", "KL-5071-B", "X-KL-5071", "K L 5 0 7 1 3", "QXZTRC", "ZZ-88412"] {
        let asked = format!("> where is parcel {key}\n< request(code)\n~ I know of no parcel");
        holds(&parcels(), &format!("{asked}\n---\n> where is KL-5017\n< inform(status=lost)\n{asked}"));
    }
    holds(&parcels(), "> where is KL-5017\n> request(code=KL-5018,status)\n< request(code)\n~ KL-5018");
}

#[test]
fn a_wish_that_cannot_be_searched_for_is_named() {
    for (line, words) in [
        ("a Martian restaurant in the north", "cannot search for \"Martian restaurant\""),
        ("I want Martian food in the north", "cannot search for \"Martian food\""),
        ("a hotel with a swimming pool", "cannot search for \"swimming pool\""),
        ("a cafe near the airport", "cannot search for \"airport\""),
        ("a hotel with seven stars", "with seven stars"),
        ("a hotel under 1,400", "cannot search for \"under 1,400\""),
        ("what is the address of the Golden Wyvern", "cannot search for \"Golden Wyvern\""),
        ("inform(food=martian,area=north)", "no martian place"),
        ("inform(colour=red,area=north)", "cannot search for \"red\""),
    ] {
        holds(&bundled("town"), &format!("> {line}\n~ {words}"));
    }
}

#[test]
fn a_lone_value_that_no_row_has_gets_a_canthelp_and_the_search_goes_on() {
    holds(
        &bundled("town"),
        "> inform(name=Wyvern)\n< canthelp(name=Wyvern)\n~ I know of no place\n> inform(area=north)\n= area=north\n= name=
         ---\n> inform(food=martian)\n< canthelp(food=martian)\n> affirm()\n= food=",
    );
}

#[test]
fn a_bound_is_believed_where_its_slot_is_typed_and_is_never_a_value() {
    let settings =
        "name = 'inns'\nentity = 'inn'\ncatalog = { file = 'c.csv', key = 'name' }\n[slots.kind]\n[slots.stars]";
    let catalog = "name,kind,stars\nAsh,hotel,2\nElm,hotel,3\nOak,hostel,4";
    let untyped = super::comparisons::load(settings.into(), catalog.into()).unwrap();
    for (bound, believed) in [
        ("more than three stars", ">3"),
        ("more than, um, three stars", ">3"),
        ("3 stars or more", ">=3"),
        ("between 2 and 4 stars", ">=2,<=4"),
        ("a rating of at least 3", ">=3"),
        ("3+ stars", ">=3"),
    ] {
        holds(&bundled("town"), &format!("> a hotel with {bound}\n= stars={believed}\n= kind=hotel"));
        holds(&untyped, &format!("> a hotel with {bound}\n~ cannot search for\n= stars=\n= kind=hotel"));
    }
}

#[test]
fn rambling_gets_no_apology() {
    for line in [
        "well my wife loves Thai food and we are celebrating our anniversary",
        "could you recommend a decent restaurant in the north",
        "I'm in the mood for Greek tonight with my brother",
        "we arrived yesterday, terrible journey, anyway a cheap hotel for 2 nights",
        "where is the tourist office",
    ] {
        let reply = replies(&bundled("town"), 0, &[line]).remove(0);
        assert!(!reply.contains("cannot search"), "{line}: {reply}");
    }
}

#[test]
fn a_wish_is_not_quoted_where_it_could_be_sensitive() {
    let reply = replies(&diner("sensitive = true"), 0, &["thai food in Narnia"]).remove(0);
    assert!(reply.contains("cannot search for") && !reply.contains("Narnia"), "{reply}");
}

#[test]
fn an_offer_says_which_wish_it_does_not_meet() {
    holds(
        &diner(""),
        "> inform(food=greek,area=north)\n< canthelp()\n> ack()\n< offer()\n~ not quite what you asked for
         ---\n> inform(food=greek,area!=south)\n< canthelp()\n~ no greek restaurant that is not in the south",
    );
}

#[test]
fn what_the_caller_has_just_heard_is_not_said_again() {
    let lines = ["inform(food=thai,area=north)", "reqalts()", "request(phone)", "inform(name=Cedar)|request(phone)"];
    let heard = replies(&diner(""), 0, &lines[..3]);
    assert_eq!(
        heard,
        ["How about Alder? It is a thai restaurant in the north.", "There is also Birch.", "The phone number is 2."]
    );
    let named = replies(&diner(""), 0, &[lines[0], lines[3]]);
    assert!(named[1].contains("Cedar"), "{named:?}");
    let own = diner("[prompts]\noffer = '{{ name }}: {{ facts }}.'\ninform = '{{ name }}: {{ value }}.'");
    assert_eq!(replies(&own, 0, &lines[..3])[1..], ["Birch: it serves thai food and is in the north.", "Birch: 2."]);
}

#[test]
fn the_only_match_is_not_offered_again_as_another() {
    let agent = bundled("town");
    let another = ["can you suggest another one?", "do you have any others?", "reqalts()"];
    for seed in 0..20 {
        let heard = replies(
            &agent,
            seed,
            &[&["a cheap Italian restaurant in the centre", "request(phone)"], &another[..]].concat(),
        );
        let Some((name, _)) = heard[0].strip_prefix("How about ").and_then(|offer| offer.split_once('?')) else {
            continue;
        };
        assert!(heard[2..].iter().all(|reply| !reply.contains(name)), "{heard:#?}");
    }
    holds(
        &agent,
        "> a cheap Italian restaurant in the centre\n< offer()\n> request(phone)\n> can you suggest another one?\n< canthelp()",
    );
}

#[test]
fn a_verb_that_is_spelt_like_a_value_gives_none() {
    for (line, price) in [
        ("I fancy a pizza", ""),
        ("we really fancy Thai food", ""),
        ("fancy a curry", ""),
        ("I fancy something cheap", "cheap"),
        ("I want a fancy restaurant", "expensive"),
        ("I fancy somewhere fancy", "expensive"),
    ] {
        holds(&bundled("town"), &format!("> {line}\n= pricerange={price}"));
    }
}
