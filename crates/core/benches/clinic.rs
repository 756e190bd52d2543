//! How long each turn of a booking with the `clinic` bot takes, in words, from callers who each put it differently.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use turnwise_core::act::{Act, ActType, Hypothesis};
use turnwise_core::assemble::Agent;
use turnwise_core::dialogue::{BackEnd, Input, Opening, PlayedBackEnd};
use turnwise_core::domain::Folder;
use turnwise_core::simulate::{Dice, clock};

const CALLS: usize = 200;
const LAST_TURN: u32 = 20;
/// A name, a date of birth and a postcode from the clinic's records.
const PATIENTS: [[&str; 3]; 5] = [
    ["Ana Ruiz", "3 March 1980", "CB1 2AB"],
    ["Tom Whitfield", "the twenty first of November 1956", "c b 4 3 l n"],
    ["my name is Priya Nair", "14th July 1992", "it's CB2 8RW"],
    ["it's Marek Nowak", "January 30 1975", "c b five eight h s"],
    ["Grace Okafor", "8 September 2001", "CB3 9JH"],
];

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What a reply asks for, and a caller's words for that.
fn answer<'a>(said: &'a Act, [name, born, postcode]: [&str; 3], dice: &mut Dice) -> (&'a str, String) {
    let phone = format!("01632 960{:03}", dice.random_range(0..1000));
    let asked = said.asked_slot().filter(|_| said.kind != ActType::Confirm).unwrap_or(said.kind.name());
    let ways: &[&str] = match asked {
        "hello" => &["I need an appointment", "hi can I book in to see someone", "I'd like to make an appointment"],
        "name" => &[name],
        "born" => &[born],
        "postcode" => &[postcode],
        "reason" => &["a blood test", "it's just for a check-up", "I need a vaccination"],
        "date" => &["next Tuesday", "could I come on Thursday", "tomorrow if you can"],
        "time" => &["half past eleven", "the first one", "the last one is fine"],
        "phone" => &[&phone],
        "submit" => &[""],
        "confirm" => &["yes that is right", "yeah", "yes go ahead"],
        _ => &["thank you goodbye", "no that's all thanks", "bye now"],
    };
    (asked, (*ways.choose(dice).unwrap()).to_owned())
}

/// The words with two alternatives, of which one has lost a letter.
fn heard(words: &str, dice: &mut Dice) -> Input {
    if words.is_empty() {
        return Input::default();
    }
    let mut misheard = words.to_owned();
    misheard.remove(dice.random_range(0..words.len()));
    let guesses = [(words, 0.8), (&format!("um {words}"), 0.1), (&misheard, 0.05)];
    Input::of(guesses.map(|(text, score)| Hypothesis::of_text(text, Some(score))).into())
}

fn main() {
    let agent = Agent::load(Folder::locate("clinic").unwrap()).unwrap();
    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let mut dice = Dice::seed_from_u64(1);
    let mut times: BTreeMap<String, Vec<Duration>> = BTreeMap::new();
    let mut booked = 0;
    for call in 0..CALLS {
        let opening = Opening { seed: call as u64, learn: true, ..Opening::default() };
        let mut dialogue = bot.open(opening, clock()).unwrap();
        while !dialogue.is_closed() && dialogue.turn < LAST_TURN {
            let (asked, words) = answer(dialogue.act(), PATIENTS[call % PATIENTS.len()], &mut dice);
            let (times, mut input) = (times.entry(asked.into()).or_default(), heard(&words, &mut dice));
            input.result = dialogue.awaits_result().then(|| PlayedBackEnd.submit(&bot, &dialogue, clock())).flatten();
            let began = Instant::now();
            let mut taken = bot.turn(&mut dialogue, &input, clock()).unwrap();
            bot.see_through(&mut dialogue, &PlayedBackEnd, clock(), &mut taken).unwrap();
            std::hint::black_box(bot.text(&dialogue));
            times.push(began.elapsed());
        }
        booked += usize::from(dialogue.is_closed());
    }
    println!("{booked} of {CALLS} calls came to an end");
    times.insert("any turn".into(), times.values().flatten().copied().collect());
    for (asked, times) in times {
        println!("{asked}: {} turns of {:.0?}", times.len(), times.iter().sum::<Duration>() / times.len() as u32);
    }
}
