//! Made-up domains of every shape, so that the shipped defaults lean on no real one.

use std::fmt::Write;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Dice;
use crate::domain::Folder;

/// A pronounceable word.
pub fn word(dice: &mut Dice) -> String {
    let mut letter = |letters: &[u8]| letters.choose(dice).map_or('a', |&letter| char::from(letter));
    (0..7).map(|position| letter(if position % 2 == 0 { b"bdfgklmnprstvz" } else { b"aeiou" })).collect()
}

/// A search over 2 to 12 slots, some with a few values and some with a long tail, partly correlated.
pub fn search(dice: &mut Dice) -> Folder {
    let slots = *[2, 3, 3, 4, 5, 6, 7, 9, 11, 12].choose(dice).unwrap_or(&3);
    let details = dice.random_range(2..=8);
    let sizes: Vec<usize> = (0..slots)
        .map(|slot| *[2, 3, 3, 4, 5, 7, 10, 25, 60, 120][if slot == 0 { 4.. } else { 0.. }].choose(dice).unwrap_or(&3))
        .collect();
    let mut settings =
        String::from("name = \"invented\"\nentity = \"thing\"\n[catalog]\nfile = \"catalog.csv\"\nkey = \"name\"\n");
    let mut catalog = String::from("name");
    for (slot, size) in sizes.iter().enumerate() {
        let values: Vec<String> = (0..*size).map(|value| format!("v{value}")).collect();
        let _ = writeln!(settings, "[slots.s{slot}]\nvalues = {values:?}");
        let _ = write!(catalog, ",s{slot}");
    }
    (0..details).for_each(|detail| catalog.push_str(&format!(",d{detail}")));
    let correlation = dice.random_range(0.0..0.6);
    for row in 0..dice.random_range(40..400) {
        let _ = write!(catalog, "\nn{row}");
        let family: f64 = dice.random();
        for size in &sizes {
            let draw = if dice.random_bool(correlation) { family } else { dice.random() };
            let _ = write!(catalog, ",v{}", (draw.powf(1.0 + (*size as f64).ln() / 3.0) * *size as f64) as usize);
        }
        (0..details).for_each(|_| catalog.push_str(",x"));
    }
    Folder::in_memory("invented", [("domain.toml", settings), ("catalog.csv", catalog)])
}

/// A form of 2 to 7 fields of any type.
pub fn form(dice: &mut Dice) -> Folder {
    let types = [
        "\"text\"",
        "\"name\"",
        "\"number\"",
        "\"digits\"",
        "\"date\"",
        "\"time\"",
        "\"yes_no\"",
        "\"choice\"\nvalues = [\"a\", \"b\", \"c\", \"d\"]",
    ];
    let mut settings = String::from("name = \"invented\"\nkind = \"form\"\n");
    for slot in 0..dice.random_range(2..=7) {
        let kind = types.choose(dice).unwrap_or(&types[0]);
        let _ = writeln!(settings, "[slots.s{slot}]\ntype = {kind}\noptional = {}", slot > 1 && dice.random_bool(0.15));
    }
    Folder::in_memory("invented", [("domain.toml", settings)])
}
