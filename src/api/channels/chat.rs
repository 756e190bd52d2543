//! What every text chat has: a name that gives nothing away, buttons, and the part of a handoff that it may see.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::call::{Call, Line};
use crate::act::{Act, ActType, DONTCARE};
use crate::dialogue::{Handoff, Transfer};
use crate::domain::{Domain, QUALIFIER};
use crate::service::{Offered, WhileSlow};

/// Stands in a dialogue's id for a name that must not be seen there.
pub fn digest(name: &str) -> String {
    hex::encode(&Sha256::digest(name)[..16])
}

impl Line {
    pub fn chat(self, id: String) -> Call {
        Call { line: self, id, transfer: Transfer::Chat, while_slow: WhileSlow::Wait }
    }

    /// A visitor's own browser is not told what the back end sent, nor the desk's number.
    pub fn may_see(&self, handoff: Handoff) -> Handoff {
        let Handoff { reason, status, opens, .. } = handoff;
        if self.access.is_public() { Handoff { reason, status, opens, ..Handoff::default() } } else { handoff }
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RasaButton")]
pub struct Button {
    title: String,
    payload: String,
}

/// A button stays on the page, so it names its task in case it is pressed in another.
pub fn buttons(act: &Act, offered: &[Offered], task: Option<&str>, domain: &Domain) -> Vec<Button> {
    let button = |title: &str, payload: &str| Button { title: title.into(), payload: payload.into() };
    let phrases = domain.channel_words();
    let choice = |(slot, value): (&str, &str)| {
        let offered_task = domain.task_index(value).filter(|_| task.is_none());
        let title = offered_task.map_or(value, |task| &domain.tasks[task].label);
        let slot = task.map_or_else(|| slot.to_owned(), |task| format!("{task}{QUALIFIER}{slot}"));
        button(if value == DONTCARE { &phrases.any } else { title }, &format!("/inform{}", json!({slot: value})))
    };
    match act.kind {
        ActType::Confirm | ActType::Reqmore => vec![button(&phrases.yes, "/affirm"), button(&phrases.no, "/negate")],
        ActType::Select => act.stated().map(choice).collect(),
        _ => {
            let slot = act.asked_slot().unwrap_or_default();
            offered.iter().map(|it| Button { title: it.text.clone(), ..choice((slot, &it.value)) }).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialogue::recognisers::rasa::payload;
    use crate::domain::Folder;

    fn buttons_in(domain: &str, task: Option<&str>, act: &str) -> Vec<Button> {
        let agent = crate::assemble::Agent::load(Folder::locate(domain).unwrap()).unwrap();
        buttons(&act.parse().unwrap(), &[], task, agent.domain())
    }

    #[test]
    fn a_bots_buttons_name_their_task_and_offer_tasks_by_their_labels() {
        assert_eq!(buttons_in("clinic", None, "select(task=book,task=move)")[0].title, "book an appointment");
        let times = buttons_in("clinic", Some("book"), "select(time=09:00,time=11:30)");
        assert_eq!(times[0].payload, r#"/inform{"book.time":"09:00"}"#);
    }

    #[test]
    fn each_button_of_a_choice_informs_its_own_value() {
        let buttons = buttons_in("town", None, "select(food=Thai,food=dontcare)");
        let pressed = |button: &Button| payload(&button.payload).unwrap().acts.unwrap()[0].to_string();
        assert_eq!(buttons.iter().map(pressed).collect::<Vec<_>>(), ["inform(food=Thai)", "inform(food=dontcare)"]);
        assert_eq!([&buttons[0].title, &buttons[1].title], ["Thai", "Any"]);
    }
}
