//! A turn with two ranges and an order, on catalogs of up to a million rows.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use turnwise_core::assemble::Agent;
use turnwise_core::authoring::typed;
use turnwise_core::dialogue::{Chooser, Opening};
use turnwise_core::domain::Folder;
use turnwise_core::simulate::{Dice, clock};

const SETTINGS: &str = "name = 'flats'\nentity = 'flat'\ncatalog = { file = 'c.csv', key = 'reference' }
[slots.rent]\ntype = 'number'\ncurrency = '£'\nbound = 'max'
[slots.size]\ntype = 'number'
[slots.area]";
const CALLS: usize = 300;

fn catalog(rows: usize, dice: &mut Dice) -> Folder {
    let mut text = String::from("reference,rent,size,area");
    for row in 0..rows {
        // Rent rises with size, so that the cheapest large flat is far from either end of the order.
        let size = dice.random_range(20..200);
        let rent = 8 * size + dice.random_range(300..1500);
        write!(text, "\nR{row},{rent},{size},zone{}", dice.random_range(0..30)).unwrap();
    }
    Folder::in_memory("flats", [("domain.toml", SETTINGS.into()), ("c.csv", text)])
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let mut dice = Dice::seed_from_u64(1);
    for rows in [300, 100_000, 1_000_000] {
        let agent = Agent::load(catalog(rows, &mut dice)).unwrap();
        let policy = agent.start();
        let mut micros = [const { Vec::new() }; 3];
        for _ in 0..CALLS {
            let size = dice.random_range(20..150);
            let rent = dice.random_range(500..2200);
            let wishes = format!("rent>={rent},rent<={},size>={size},size<={}", rent + 800, size + 50);
            let words =
                format!("the cheapest with rent between {rent} and {}, size from {size} to {}", rent + 800, size + 50);
            let calls = [vec![format!("inform({wishes})|sort(rent=lowest)"), "reqalts()".into()], vec![words]];
            let mut micros = micros.iter_mut();
            for lines in calls {
                let mut dialogue = agent.manager.open(Opening::default(), clock()).unwrap();
                for (line, micros) in lines.iter().zip(&mut micros) {
                    let input = typed(line);
                    let began = Instant::now();
                    agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &input, clock()).unwrap();
                    black_box(agent.manager.text(&dialogue));
                    micros.push(began.elapsed().as_secs_f64() * 1e6);
                }
            }
        }
        for (name, mut micros) in ["from acts", "the next offer", "from words"].into_iter().zip(micros) {
            micros.sort_by(f64::total_cmp);
            println!(
                "{rows:>9} rows, {name}: median {:.0} µs, p99 {:.0} µs",
                micros[CALLS / 2],
                micros[CALLS * 99 / 100]
            );
        }
    }
}
