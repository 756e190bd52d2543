//! Callers sort the matches, count them, and point at what they have heard.

use proptest::prelude::*;

use super::*;
use crate::act::{ActType, Op};
use crate::testing::seeded;

const SETTINGS: &str = "name = 'flats'\nentity = 'flat'\ncatalog = { file = 'c.csv', key = 'address' }
[slots.rent]\ntype = 'number'\ncurrency = '£'\nper = 'month'\nbound = 'max'
[slots.bedrooms]\ntype = 'number'\nunit = 'bedroom'
[slots.area]
[slots.available]\ntype = 'date'
[form.name]\ntype = 'name'";
const CATALOG: &str = "address,rent,bedrooms,area,available,phone
Alder House,1300,2,Riverside,2027-03-01,1
Birch Court,900,1,Old Town,2027-02-01,2
Cedar Lodge,1100,3,Old Town,2027-04-01,3
Damson Yard,1900,4,Riverside,2027-01-20,4
Elm Mews,1500,2,Docklands,2027-05-01,5";
const THREE_OFFERS: &str =
    "> the cheapest\n> what else is there\n> what else is there\n< offer(address=\"Alder House\")";

fn load(settings: &str, catalog: &str) -> Agent {
    Agent::load(Folder::in_memory("flats", [("domain.toml", settings.into()), ("c.csv", catalog.into())])).unwrap()
}

fn flats() -> Agent {
    load(SETTINGS, CATALOG)
}

#[test]
fn offers_follow_the_order_that_was_asked_for() {
    holds(
        &flats(),
        "> the cheapest flat with two or more bedrooms\n< offer(address=\"Cedar Lodge\",rent=1100)\n~ no cheaper
         > what else is there\n< offer(address=\"Alder House\")\n! no cheaper
         > which is the cheapest again\n< offer(address=\"Cedar Lodge\")
         > and the most expensive one?\n< offer(address=\"Damson Yard\")
         ---\n> the earliest in old town\n< offer(address=\"Birch Court\",available=2027-02-01)
         ---\n> the one with the most bedrooms\n< offer(address=\"Damson Yard\")
         ---\n> your biggest please\n< offer(bedrooms=4)",
    );
}

#[test]
fn a_comparative_is_measured_from_the_offer() {
    holds(
        &flats(),
        "> inform(address=\"Cedar Lodge\")\n> have you got something cheaper\n< offer(address=\"Birch Court\")\n= rent=<1100
         > anything cheaper than that\n< canthelp(rent<900)
         ---\n> inform(address=\"Cedar Lodge\")\n> that's too small\n< offer(bedrooms=4)
         ---\n> inform(address=\"Cedar Lodge\")\n> cheaper than 1400\n= rent=<1400
         ---\n> inform(address=\"Cedar Lodge\")\n> thanks, I will ring back later\n= available=
         > is there anything available sooner\n= available=<2027-04-01",
    );
}

#[test]
fn a_caller_points_at_an_earlier_offer() {
    for (words, address) in [
        ("the first one", "Birch Court"),
        ("no, go back", "Cedar Lodge"),
        ("not the first one, the second", "Cedar Lodge"),
        ("can we go back to the first flat", "Birch Court"),
        ("the one with three bedrooms", "Cedar Lodge"),
        ("the £1,100 one", "Cedar Lodge"),
        ("the cheaper one", "Birch Court"),
    ] {
        holds(&flats(), &format!("{THREE_OFFERS}\n> {words}\n< offer(address=\"{address}\")\n= bedrooms="));
    }
    holds(
        &flats(),
        &format!(
            "{THREE_OFFERS}\n> what is the phone number of the second one\n< inform(address=\"Cedar Lodge\",phone=3)
             > anything else\n< offer()
             ---\n{THREE_OFFERS}\n> the one in docklands\n< offer(address=\"Elm Mews\")\n= area=Docklands
             ---\n{THREE_OFFERS}\n> go back to the beginning\n< hello()"
        ),
    );
}

#[test]
fn a_booking_is_for_the_offer_that_the_caller_means() {
    let books = |words: &str, address: &str| {
        format!(
            "{THREE_OFFERS}\n> {words}\n< request(name)\n> inform(name=\"Ana Ruiz\")\n< confirm(address=\"{address}\")"
        )
    };
    holds(&flats(), &books("book a viewing for the first one", "Birch Court"));
    holds(&flats(), &books("book cedar lodge", "Cedar Lodge"));
    holds(&flats(), &books("can I arrange a viewing", "Alder House"));
    holds(
        &flats(),
        &format!(
            "{THREE_OFFERS}\n> book the fifth one\n~ not sure which\n! name
             ---\n{THREE_OFFERS}\n> book the most expensive one\n< offer(address=\"Damson Yard\")
             ---\n{THREE_OFFERS}\n> book one in docklands\n< offer(address=\"Elm Mews\")
             ---\n{THREE_OFFERS}\n> book it\n> sorry I meant the second one\n< offer(address=\"Cedar Lodge\")"
        ),
    );
}

#[test]
fn a_caller_hears_how_many_there_are_and_of_what_kinds() {
    holds(
        &flats(),
        "> how many flats do you have\n~ 5 to choose\n> how many are there in riverside\n~ in Riverside, I have 2
         ---\n> inform(bedrooms=2)\n> which areas do you have\n< request(area)\n~ Riverside or Docklands\n! Old Town
         ---\n> {\"said\": \"request(rent)\", \"hypotheses\": [{\"text\": \"what are the options\"}]}\n~ £900\n~ £1,900
         ---\n> the cheapest\n> how many bedrooms does it have\n< inform(bedrooms=1)\n> how many are there\n< reqmore()\n~ 5",
    );
}

#[test]
fn with_no_match_the_nearest_is_named_and_can_be_taken() {
    let wish = "> inform(area=Riverside,rent<=1000)\n< canthelp(rent<=1000,area=Riverside)\n~ nearest is Alder House\n~ £1,300";
    holds(
        &flats(),
        &format!(
            "{wish}\n> yes\n< offer(address=\"Alder House\")
             ---\n> the cheapest\n{wish}\n> what is the phone number\n< inform(address=\"Alder House\",phone=1)
             ---\n> the cheapest\n{wish}\n> book it\n< offer(address=\"Alder House\")"
        ),
    );
}

#[test]
fn a_private_table_cannot_be_browsed() {
    let orders = load(
        "name = 'orders'\ncatalog = { file = 'c.csv', key = 'ref' }\n[slots.ref]",
        "ref,status\nA100,sent\nA200,lost",
    );
    holds(&orders, "> count()\n> how many orders are there\n> recall(=1)\n> list(ref)\n!! 2 \n!! A100");
}

#[test]
fn callers_browse_in_every_language() {
    for (language, [cheapest, another, first, how_many]) in [
        ("fr", ["le moins cher", "autre chose", "je préfère le premier", "combien y en a-t-il"]),
        ("de", ["die günstigste bitte", "etwas anderes", "lieber die erste", "wie viele gibt es"]),
        ("es", ["el más barato", "otra opción", "prefiero el primero", "cuántos hay"]),
    ] {
        let birch = "< offer(address=\"Birch Court\")";
        let script =
            format!("> {cheapest}\n{birch}\n> {another}\n< offer(rent=1100)\n> {first}\n{birch}\n> {how_many}\n~ 5");
        holds(&load(&format!("language = '{language}'\n{SETTINGS}"), CATALOG), &script);
    }
}

#[test]
fn a_spanish_no_that_runs_on_rules_a_place_out() {
    holds(
        &load(&format!("language = 'es'\n{SETTINGS}"), CATALOG),
        "> no en Riverside\n= area=\n> cuántos hay\n~ 3 opciones\n---\n> no, en Riverside\n= area=Riverside",
    );
}

const OPS: [Op; 4] = [Op::Below, Op::AtMost, Op::Above, Op::AtLeast];
const TYPED: [&str; 2] = ["rent", "bedrooms"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn comparisons_and_orders_agree_with_a_plain_scan(
        rows in prop::collection::vec((prop::array::uniform2(prop::option::weighted(0.9, 0..12_u8)), 0..2_u8), 2..16),
        bounds in prop::array::uniform2(prop::option::of((0..OPS.len(), 0..12_u8))),
        sorted_by in 0..TYPED.len(),
        is_highest: bool,
    ) {
        let cell = |size: Option<u8>| size.map_or_default(|size| size.to_string());
        let lines = rows.iter().enumerate().map(|(row, ([rent, bedrooms], area))| {
            format!("\nflat{row},{},{},area{area},2027-01-01", cell(*rent), cell(*bedrooms))
        });
        let agent = load(SETTINGS, &format!("address,rent,bedrooms,area,available{}\nlast,1,1,area2,2027-01-01\n", String::from_iter(lines)));
        let meets = |sizes: &[Option<u8>; 2]| {
            sizes.iter().zip(bounds).all(|(size, bound)| {
                bound.is_none_or(|(op, limit)| size.is_some_and(|size| OPS[op].holds(size.into(), limit.into())))
            })
        };
        let matches = Vec::from_iter(rows.iter().map(|(sizes, _)| sizes).filter(|sizes| meets(sizes)));
        let mut scanned = Vec::from_iter(matches.iter().filter_map(|sizes| sizes[sorted_by]));
        scanned.sort_by_key(|&size| if is_highest { u8::MAX - size } else { size });

        let wishes = TYPED.iter().zip(bounds).filter_map(|(slot, bound)| bound.map(|(op, limit)| format!("{slot}{}{limit},", OPS[op].sign())));
        let order = format!("{}={}", TYPED[sorted_by], if is_highest { "highest" } else { "lowest" });
        let mut line = format!("inform({}area!=area2)|sort({order})", String::from_iter(wishes));
        let policy = agent.start();
        let mut dialogue = agent.manager.open(Opening::default(), clock()).unwrap();
        for size in scanned {
            agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &typed(&line), clock()).unwrap();
            let offer = &dialogue.reply.act;
            prop_assert_eq!(&offer.kind, &ActType::Offer);
            let row: usize = offer.value_of("address").unwrap()["flat".len()..].parse().unwrap();
            prop_assert!(meets(&rows[row].0), "{offer}");
            prop_assert_eq!(rows[row].0[sorted_by], Some(size));
            line = "reqalts()".into();
        }
        if matches.is_empty() {
            agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &typed(&line), clock()).unwrap();
            prop_assert_eq!(&dialogue.reply.act.kind, &ActType::Canthelp);
        }
    }
}

#[test]
fn what_is_free_now_is_free_by_any_date() {
    holds(
        &load(SETTINGS, &format!("{CATALOG}\nFir Close,2000,2,Riverside,ASAP,6")),
        "> inform(available<2027-01-10)\n< offer(address=\"Fir Close\")\n---\n> inform(available>2027-06-01)\n< canthelp()",
    );
}
