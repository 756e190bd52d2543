//! Callers with bounds, on a catalog of flats.

use rand::{RngExt, SeedableRng};

use crate::assemble::Agent;
use crate::dialogue::Chooser;
use crate::domain::Folder;
use crate::simulate::limits::meets;
use crate::simulate::{Channel, Dice, Population, Simulation};

const SETTINGS: &str = "name = 'flats'\nentity = 'flat'\ncatalog = { file = 'c.csv', key = 'ref' }
[slots.rent]\ntype = 'number'\ncurrency = '£'\nper = 'month'
[slots.bedrooms]\ntype = 'number'\nunit = 'bedroom'
[slots.available]\ntype = 'date'\nbound = 'max'
[slots.area]\n[slots.furnished]";

fn flats() -> Agent {
    let mut dice = Dice::seed_from_u64(1);
    let mut catalog = String::from("ref,rent,bedrooms,available,area,furnished,phone\n");
    for number in 0..200 {
        let bedrooms = dice.random_range(1..=4);
        let rent = 600 + 250 * bedrooms + 5 * dice.random_range(0..100);
        let available = format!("2027-0{}-{}", dice.random_range(2..=5), dice.random_range(10..=28));
        let area = ["Quay", "Heath", "Abbey", "Mills", "Park"][dice.random_range(0..5)];
        let furnished = ["yes", "no"][dice.random_range(0..2)];
        catalog += &format!("F{number},{rent},{bedrooms},{available},{area},{furnished},555{number}\n");
    }
    Agent::load(Folder::in_memory("flats", [("domain.toml", SETTINGS.to_owned()), ("c.csv", catalog)])).unwrap()
}

#[test]
fn a_caller_is_content_with_a_studio_or_with_now_where_the_search_offers_them() {
    let catalog = "ref,rent,bedrooms,available,area,furnished\nA,POA,Studio,Now,Quay,no\nB,900,1,2027-02-01,Park,yes";
    let files = [("domain.toml", SETTINGS.to_owned()), ("c.csv", catalog.to_owned())];
    let agent = Agent::load(Folder::in_memory("flats", files)).unwrap();
    let suits = |slot, wish, cell| meets(agent.domain(), agent.domain().slot_named(slot).unwrap(), wish, cell);
    assert!(suits("bedrooms", "<2", "Studio") && suits("available", "<=2027-03-01", "Now"));
    assert!(!suits("bedrooms", ">=1", "Studio") && !suits("rent", "<=900", "POA"));
}

#[test]
fn callers_with_bounds_get_what_they_want_on_a_noisy_line() {
    const CALLS: usize = 1000;
    let agent = flats();
    let policy = agent.start();
    let channel = Channel::with_error_rate(0.15);
    let simulation = Simulation { manager: &agent.manager, callers: &Population::Mixed, channel };
    let (mut bounded, mut satisfied) = (0, 0.0);
    for number in 0..CALLS {
        let mut has_bound = false;
        let mut dice = Simulation::dice(1, number);
        let call = simulation.watch(Chooser::policy(&*policy), false, &mut dice, |_, _, meant, _| {
            has_bound |= meant.items.iter().any(|item| item.op.is_some());
        });
        let satisfaction = call.unwrap().satisfaction;
        if has_bound {
            bounded += 1;
            satisfied += f64::from(satisfaction);
        }
    }
    assert!(bounded > CALLS / 2, "{bounded}");
    assert!(satisfied / bounded as f64 >= 0.97, "{satisfied} of {bounded}");
}
