//! How often a form is submitted with a wrong value at 30% errors: Turnwise against confidence thresholds.

use turnwise::act::{Act, ActType, Item, Text};
use turnwise::assemble::Agent;
use turnwise::dialogue::Chooser;
use turnwise::domain::{Domain, Folder};
use turnwise::simulate::{Callers, Channel, MOST_TURNS, Population, Simulation};

const CALLS: usize = 20_000;

/// The usual form filler, which goes by the top hypothesis alone.
#[derive(Clone, Copy, Debug)]
struct Thresholds {
    /// A turn below this score is asked for again.
    reject: f64,
    /// A value below this score is confirmed by itself.
    accept: f64,
    /// The whole form is read back, and needs a yes, before it is submitted.
    reads_back: bool,
}

/// Turns, whether the form was submitted, and whether it was right.
type Ended = (usize, bool, bool);

fn call_by_thresholds(domain: &Domain, rules: Thresholds, channel: Channel, number: usize) -> Ended {
    let mut dice = Simulation::dice(1, number);
    let mut caller = Population::Mixed.dial(domain, &mut dice);
    // Each slot's value, and whether it needs no confirming.
    let mut form: Vec<Option<(Text, bool)>> = vec![None; domain.slots.len()];
    let mut said = Act::bare(ActType::Hello);
    for turn in 1..=MOST_TURNS + 5 * form.len() {
        let meant = caller.respond(&said, &mut dice);
        if meant.kind == ActType::Bye {
            return (turn, false, false);
        }
        let top = channel.transmit(domain, &meant, &mut dice).swap_remove(0);
        let (heard, score) = (&top.acts.unwrap()[0], top.score.unwrap().0);
        let mut is_agreed = false;
        if score >= rules.reject {
            let before = form.clone();
            let checked = said.stated().filter_map(|(slot, _)| domain.slot_index(slot));
            match heard.kind {
                ActType::Affirm => checked.for_each(|slot| form[slot].iter_mut().for_each(|value| value.1 = true)),
                ActType::Negate if said.items.len() == 1 => checked.for_each(|slot| form[slot] = None),
                ActType::Negate if heard.items.is_empty() => {
                    checked.for_each(|slot| form[slot].iter_mut().for_each(|value| value.1 = false))
                }
                _ => {}
            }
            for (slot, value) in heard.stated().skip(usize::from(heard.kind == ActType::Deny)) {
                form[domain.slot_index(slot).unwrap()] = Some((value.into(), score >= rules.accept));
            }
            is_agreed = heard.kind == ActType::Affirm && said.items.len() == form.len() && form == before;
        }
        let item = |slot: usize| Item {
            value: form[slot].clone().map(|value| value.0),
            ..Item::bare(domain.slots[slot].name.clone())
        };
        let doubtful = form.iter().position(|value| value.as_ref().is_some_and(|value| !value.1));
        said = match (doubtful, form.iter().position(Option::is_none)) {
            (Some(slot), _) => Act::new(ActType::Confirm, [item(slot)]),
            (_, Some(slot)) => Act::new(ActType::Request, [item(slot)]),
            _ if rules.reads_back && !is_agreed => Act::new(ActType::Confirm, (0..form.len()).map(item)),
            _ => {
                caller.receive(&Act::new(ActType::Submit, (0..form.len()).map(item)));
                // The back end's answer takes a turn, as it does for Turnwise.
                return (turn + 1, true, caller.satisfaction() > 0.5);
            }
        };
    }
    (MOST_TURNS + 5 * form.len(), false, false)
}

/// Mean turns, and the percentages of calls that ended in a wrong form and in none.
fn figures(call: impl Fn(usize) -> Ended) -> [f64; 3] {
    let calls: Vec<Ended> = (0..CALLS).map(call).collect();
    let mean = |of: fn(&Ended) -> f64| calls.iter().map(of).sum::<f64>() / CALLS as f64;
    [
        mean(|call| call.0 as f64),
        100.0 * mean(|call| f64::from(call.1 && !call.2)),
        100.0 * mean(|call| f64::from(!call.1)),
    ]
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let agent = Agent::load(Folder::locate("appointments").unwrap()).unwrap();
    let (policy, channel) = (agent.start(), Channel::with_error_rate(0.3));
    let simulation = Simulation { manager: &agent.manager, callers: &Population::Mixed, channel };
    let ours = figures(|number| {
        let call = simulation.call(Chooser::policy(&*policy), false, &mut Simulation::dice(1, number)).unwrap();
        (call.episode.steps.len(), call.is_submitted, call.satisfaction > 0.5)
    });
    let show = |name: &str, [turns, wrong, none]: [f64; 3]| {
        println!("{turns:5.2} turns  {wrong:5.2}% wrong  {none:5.2}% not submitted  {name}")
    };
    show("Turnwise", ours);

    let grid = [0.0, 0.4, 0.5, 0.6, 0.7].into_iter().flat_map(|reject| {
        [0.0, 0.6, 0.7, 0.8, 0.9, 1.0]
            .into_iter()
            .flat_map(move |accept| [false, true].map(|reads_back| Thresholds { reject, accept, reads_back }))
    });
    let mut rivals: Vec<_> = grid
        .map(|rules| (rules, figures(|number| call_by_thresholds(agent.domain(), rules, channel, number))))
        .collect();
    rivals.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
    // Thresholds cannot be set to an exact length, so the best is shown for several.
    for slack in [0.0, 1.0, 2.0] {
        let (rules, best) = rivals.iter().find(|(_, figures)| figures[0] <= ours[0] + slack).unwrap();
        show(&format!("the best with up to {slack} turns more: {rules:?}"), *best);
    }
}
