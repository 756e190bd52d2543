//! How long an identity's turns take among a million records, and how much memory that needs.

use std::fmt::Write;
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use turnwise_core::act::{ActType, Hypothesis};
use turnwise_core::assemble::Agent;
use turnwise_core::dialogue::{Input, Opening};

use turnwise_core::domain::{Folder, Language};
use turnwise_core::simulate::{Dice, clock};

const RECORDS: usize = 1_000_000;
const CALLS: usize = 1000;
const SETTINGS: &str = "name = 'who'\nkind = 'identity'\nregion = 'GB'\n[records]\nfile = 'records.csv'\nkey = 'id'
    [slots.postcode]\ntype = 'postcode'\n[slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true";

/// A postcode, a name and a date of birth. The names are all common ones, so that many records share each.
fn person(number: usize, given: &[&str], family: &[&str]) -> [String; 3] {
    let mut dice = Dice::seed_from_u64(number as u64);
    let area = ["B", "LS", "M", "NE", "OX", "SW", "TN", "YO"].choose(&mut dice).unwrap();
    let [first, second] = [(); 2].map(|()| char::from(*b"ABDEFGHJLNPQRSTUWXYZ".choose(&mut dice).unwrap()));
    [
        format!("{area}{} {}{first}{second}", dice.random_range(1..30), dice.random_range(0..10)),
        format!("{} {}", given.choose(&mut dice).unwrap(), family.choose(&mut dice).unwrap()),
        format!("{}/{}/{}", dice.random_range(1..=28), dice.random_range(1..=12), dice.random_range(1930..2020)),
    ]
}

/// Five alternatives: the detail as it is said or spelt, and then with one character changed.
fn heard(detail: &str, is_spelt: bool, dice: &mut Dice) -> Input {
    let alternative = |rank| {
        let at = dice.random_range(0..detail.len());
        let changed = detail.char_indices().map(|(place, character)| match character {
            _ if rank == 0 || place != at => character,
            '0'..='9' => '2',
            _ if character.is_alphabetic() => 'e',
            _ => character,
        });
        let text: String = if is_spelt { changed.flat_map(|it| [it, ' ']).collect() } else { changed.collect() };
        Hypothesis::of_text(&text, None)
    };
    Input::of((0..5).map(alternative).collect())
}

fn main() {
    let language = Language::default();
    let names = language.names().all();
    let given = Vec::from_iter(names.iter().filter(|name| name.is_given).map(|name| name.written.as_str()));
    let family = Vec::from_iter(names.iter().filter(|name| name.is_family).map(|name| name.written.as_str()));
    let mut file = String::from("id,postcode,name,born\n");
    (0..RECORDS).for_each(|number| writeln!(file, "{number},{}", person(number, &given, &family).join(",")).unwrap());
    let began = Instant::now();
    let agent =
        Agent::load(Folder::in_memory("who", [("domain.toml", SETTINGS.into()), ("records.csv", file)])).unwrap();
    println!("{RECORDS} records load in {:.1?}", began.elapsed());

    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let mut dice = Dice::seed_from_u64(1);
    for (callers, is_impostor) in [("callers", false), ("impostors", true)] {
        let mut times: Vec<Duration> = Vec::new();
        let mut admitted = 0;
        for call in 0..CALLS {
            let mut details = person(call * (RECORDS / CALLS), &given, &family);
            if is_impostor {
                details[call % 3] = person(RECORDS + call, &given, &family)[call % 3].clone();
            }
            let mut dialogue = bot.open(Opening::default(), clock()).unwrap();
            let mut tries = [0; 3];
            while let Some(slot) = dialogue.act().asked_slot().and_then(|slot| agent.domain().slot_index(slot)) {
                tries[slot] += 1;
                let input = heard(&details[slot], slot == 0 || slot == 1 && tries[slot] == 3, &mut dice);
                let began = Instant::now();
                bot.turn(&mut dialogue, &input, clock()).unwrap();
                times.push(began.elapsed());
            }
            admitted += usize::from(dialogue.act().kind == ActType::Submit);
        }
        times.sort();
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        let slow = times[times.len() * 99 / 100];
        println!(
            "{CALLS} {callers}: {admitted} let in; a turn takes {mean:.2?}, and {slow:.2?} at the 99th percentile"
        );
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter(|line| line.starts_with("VmHWM") || line.starts_with("VmRSS"))
        .for_each(|it| println!("{it}"));
}
