//! A domain of 150 side questions: the time to load it, and of a turn. Give a model's name to use that encoder.

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use turnwise_core::assemble::Agent;
use turnwise_core::authoring::typed;
use turnwise_core::dialogue::Opening;
use turnwise_core::domain::Folder;
use turnwise_core::simulate::{Dice, clock};

const TOPICS: usize = 150;
const TURNS: usize = 1000;
const FRAMES: [&str; 5] =
    ["can you tell me about", "what is the", "how do I get my", "I would like to know if the", "is there a"];
const WORDS: &str = "account address bill book card change charge close code cost date delivery family holiday house letter \
    limit lost money number offer order pay phone price refund room service table ticket time train travel water week work";

/// Two words of its topic's own, among others.
fn sentence(topic: usize, dice: &mut Dice) -> String {
    let words = Vec::from_iter(WORDS.split_whitespace());
    let mut any = || words[dice.random_range(0..words.len())];
    let others = [any(), any(), any()].join(" ");
    let frame = FRAMES[dice.random_range(0..FRAMES.len())];
    format!("{frame} {} {} {others}", words[topic % words.len()], words[topic / words.len()])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut dice = Dice::seed_from_u64(1);
    let mut settings = String::from("name = 'desk'\nkind = 'form'\n[slots.number]\ntype = 'digits'\n");
    for topic in 0..TOPICS {
        let ask = Vec::from_iter((0..10).map(|_| sentence(topic, &mut dice)));
        settings += &format!("[answers.topic{topic}]\nask = {ask:?}\nsay = 'So it is.'\n");
    }
    if let Some(model) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        settings += &format!("[understanding]\nmodel = {model:?}");
    }
    let began = Instant::now();
    let agent = Agent::load(Folder::in_memory("desk", [("domain.toml", settings)]))?;
    println!("loaded in {:.2} s", began.elapsed().as_secs_f64());

    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let inputs = Vec::from_iter((0..TURNS).map(|turn| typed(&sentence(turn % TOPICS, &mut dice))));
    let began = Instant::now();
    for input in &inputs {
        bot.turn(&mut bot.open(Opening::default(), clock())?, input, clock())?;
    }
    println!("{:.3} ms a turn", began.elapsed().as_secs_f64() * 1e3 / TURNS as f64);
    Ok(())
}
