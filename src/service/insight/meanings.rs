//! What a sentence can be taught to mean, in an owner's words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::act::{Act, ActType, DONTCARE, Item};
use crate::domain::{Domain, TASK};
use crate::service::teaching::has_effect;

/// Of one slot.
const VALUES_LISTED: usize = 200;
const STEERING: [(ActType, &str); 12] = [
    (ActType::Affirm, "Says yes"),
    (ActType::Negate, "Says no"),
    (ActType::Handoff, "Asks for a person"),
    (ActType::Reqalts, "Asks for another one"),
    (ActType::Repeat, "Asks to hear it again"),
    (ActType::Help, "Asks for help"),
    (ActType::Wait, "Asks for a moment"),
    (ActType::Restart, "Wants to start over"),
    (ActType::Cancel, "Wants to drop it"),
    (ActType::Thankyou, "Says thanks"),
    (ActType::Bye, "Says goodbye"),
    (ActType::Null, "Means nothing"),
];

#[derive(Serialize, JsonSchema)]
pub struct Meaning {
    act: String,
    label: String,
}

/// Tasks, side questions, listed values, questions about an offer, and what steers a call.
pub fn meanings(domain: &Domain) -> Vec<Meaning> {
    let mut all = Vec::new();
    let mut add = |kind, item, label| all.push((Act::new(kind, [item]), label));
    for task in domain.tasks.iter().filter(|task| task.is_offered) {
        add(ActType::Start, Item::new(TASK, &*task.name), format!("Wants to {}", task.label));
    }
    for answer in &domain.answers {
        add(ActType::Request, Item::bare(&*answer.name), format!("Asks about {}", answer.label));
    }
    if domain.tasks.is_empty() {
        for slot in &domain.slots {
            let label = &domain.attributes[slot.attribute].label;
            let values = domain.vocabulary(slot).map_or(&[][..], |vocabulary| vocabulary.spellings());
            for value in values.iter().take(VALUES_LISTED) {
                add(ActType::Inform, Item::new(&*slot.name, &**value), format!("Gives the {label}: {value}"));
            }
        }
        for column in domain.attributes.iter().take(domain.catalog.width()) {
            add(ActType::Request, Item::bare(&*column.name), format!("Asks for the {}", column.label));
        }
        add(ActType::Inform, Item::unslotted(DONTCARE), "Does not mind".into());
    }
    all.extend(STEERING.map(|(kind, label)| (Act::bare(kind), label.into())));
    all.retain(|(act, _)| has_effect(domain, act));
    all.into_iter().map(|(act, label)| Meaning { act: act.to_string(), label }).collect()
}
