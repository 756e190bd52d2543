//! The costs inside the process: a turn, a large catalog and a Kalman update.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use turnwise::act::Hypothesis;
use turnwise::assemble::Agent;
use turnwise::dialogue::{Chooser, Dialogue, Input, Opening};
use turnwise::domain::Folder;
use turnwise::simulate::{Channel, Dice, Population, Simulation, clock};

const SLOTS: [(&str, usize); 11] = [
    ("colour", 8),
    ("maker", 40),
    ("size", 3),
    ("finish", 5),
    ("origin", 120),
    ("grade", 4),
    ("season", 4),
    ("shape", 10),
    ("range", 3),
    ("fabric", 25),
    ("style", 2),
];

/// A pronounceable word for each number.
fn word(number: usize) -> String {
    let syllable = |digit: usize| ["ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru"][digit % 10];
    (0..6).map(|place| syllable(number * 7919 / 10_usize.pow(place))).collect()
}

fn catalog(rows: usize) -> Folder {
    let mut dice = Dice::seed_from_u64(1);
    let slots: String = SLOTS.iter().map(|(name, _)| format!("[slots.{name}]\n")).collect();
    let mut text = format!("name,{},phone", SLOTS.map(|(name, _)| name).join(","));
    for row in 0..rows {
        write!(text, "\n{} house", word(10_000 + row)).unwrap();
        for (slot, (_, size)) in SLOTS.iter().enumerate() {
            write!(text, ",{}", word(200 * slot + (dice.random::<f64>().powi(2) * *size as f64) as usize)).unwrap();
        }
        write!(text, ",{row}").unwrap();
    }
    let settings = format!("name = \"bench\"\n[catalog]\nfile = \"c.csv\"\nkey = \"name\"\n{slots}");
    Folder::in_memory("bench", [("domain.toml", settings), ("c.csv", text)])
}

/// The median of nine runs, in microseconds for each of the `count` things that a run does.
fn micros(count: usize, mut run: impl FnMut()) -> f64 {
    let mut times = [0.0; 9].map(|_| {
        let began = Instant::now();
        run();
        began.elapsed().as_secs_f64() * 1e6 / count as f64
    });
    times.sort_by(f64::total_cmp);
    times[4]
}

fn simulation(agent: &Agent) -> Simulation<'_> {
    Simulation { manager: &agent.manager, callers: &Population::Mixed, channel: Channel::with_error_rate(0.15) }
}

/// The turns of simulated calls, each with five hypotheses, and the dialogue as it stood before each.
fn turns(agent: &Agent, in_words: bool) -> Vec<(Dialogue, Input)> {
    let (policy, mut turns, mut noise) = (agent.start(), Vec::new(), Dice::seed_from_u64(2));
    for call in 0..300 {
        let record =
            |dialogue: &Dialogue, _: &dyn turnwise::simulate::Caller, meant: &turnwise::act::Act, _: &Input| {
                let hypothesis = |(rank, score): (usize, &f64)| {
                    let channel = Channel::with_error_rate(if rank == 0 { 0.15 } else { 1.0 });
                    let acts = channel.transmit(agent.domain(), meant, &mut noise).swap_remove(0).acts.unwrap();
                    let items = acts[0].items.iter().flat_map(|item| [&item.value, &item.slot]).flatten();
                    let sentence =
                        items.fold("well i would like".to_owned(), |sentence, word| format!("{sentence} {word}"));
                    if in_words {
                        Hypothesis::of_text(sentence, Some(*score))
                    } else {
                        Hypothesis::of_acts(acts, Some(*score))
                    }
                };
                turns.push((
                    dialogue.clone(),
                    Input::of([0.7, 0.12, 0.06, 0.04, 0.02].iter().enumerate().map(hypothesis).collect()),
                ));
            };
        simulation(agent).watch(Chooser::policy(&*policy), true, &mut Simulation::dice(1, call), record).unwrap();
    }
    turns
}

/// With exploration and the reply's words, and a copy of the state thrown in.
fn time_turns(agent: &Agent, in_words: bool) -> f64 {
    let (policy, turns) = (agent.start(), turns(agent, in_words));
    micros(turns.len(), || {
        for (before, input) in &turns {
            let mut dialogue = before.clone();
            black_box(agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, input, clock()).unwrap());
            black_box(agent.manager.text(&dialogue));
        }
    })
}

/// A third attempt at a value, with 20 hypotheses in each, and the same with lists as long as the limits allow.
fn time_dictation(kind: &str, attempts: [&str; 3]) -> [f64; 2] {
    let settings = format!("name = \"bench\"\nkind = \"form\"\nregion = \"GB\"\n[slots.it]\n{kind}");
    let agent = Agent::load(Folder::in_memory("bench", [("domain.toml", settings)])).unwrap();
    let policy = agent.start();
    let list = |text: &str, count: usize, repeats: usize| {
        let variant =
            |rank: usize| format!("{} {}", vec![text; repeats].join(" "), ["", "a", "be", "uh", "s"][rank % 5]);
        let hypothesis = |rank| Hypothesis::of_text(variant(rank) + &" ".repeat(rank / 5), None);
        Input { said: "request(it)".parse().ok(), ..Input::of((0..count).map(hypothesis).collect()) }
    };
    [(20, 1), (100, 16)].map(|(count, repeats)| {
        let [first, second, third] = attempts.map(|text| list(text, count, repeats));
        let turn = |dialogue: &mut Dialogue, input: &Input| {
            black_box(agent.manager.turn(Chooser::policy(&*policy), dialogue, input, clock()).unwrap());
        };
        let mut before = agent.manager.open(Opening::default(), clock()).unwrap();
        turn(&mut before, &first);
        turn(&mut before, &second);
        micros(5, || (0..5).for_each(|_| turn(&mut before.clone(), &third)))
    })
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    for (kind, attempts) in [
        ("type = \"postcode\"", ["s w 1 a to be why", "SW1 a 2 b y", "sierra whiskey 1 alpha 2 bravo yankee"]),
        ("type = \"phone\"", ["oh 1632 960 1 to 3", "0 1 6 3 2 9 6 0 1 2 3", "01632 96 oh 123"]),
        ("type = \"name\"", ["Kathryn Reid", "Catherine Read", "k a th Ry n are e i d"]),
        ("type = \"date\"\npast = true", ["3rd of the 4th 1962", "0304 1960 2", "3 April 19 62"]),
    ] {
        let [usual, longest] = time_dictation(kind, attempts);
        println!(
            "{}: a third attempt takes {usual:.0} µs, and {longest:.0} µs at the limits",
            kind.replace('\n', ", ")
        );
    }
    for rows in [150, 100_000, 1_000_000] {
        let (folder, began) = (catalog(rows), Instant::now());
        let agent = Agent::load(folder).unwrap();
        let seconds = began.elapsed().as_secs_f64();
        let (acts, words) = (time_turns(&agent, false), time_turns(&agent, true));
        println!(
            "{rows:>9} rows: loaded in {seconds:.3} s; a turn takes {acts:.1} µs from acts and {words:.1} µs from words"
        );
    }

    let agent = Agent::load(catalog(150)).unwrap();
    let mut learner = agent.start();
    let call = |number| {
        simulation(&agent).call(Chooser::policy(&*learner), true, &mut Simulation::dice(1, number)).unwrap().episode
    };
    let episodes: Vec<_> = (0..1000).map(call).collect();
    let steps = episodes.iter().map(|episode| episode.steps.len()).sum();
    let update = micros(steps, || episodes.iter().for_each(|episode| assert!(learner.learn(episode).is_ok())));
    println!("one KTD-Q update of {} weights takes {update:.2} µs", agent.layout().width());
}
