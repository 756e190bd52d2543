//! Any answer to a look-up or a submit that the server would take makes a sound turn, and reads back as it was stored.

#![no_main]

use serde_json::Value;
use turnwise_core::authoring::typed;
use turnwise_core::dialogue::{Dialogue, Input, LookupAnswer, SubmitResult};
use turnwise_fuzz::{Call, Served};

/// Moving an appointment looks up rows, looks up choices, and submits.
const MOVING: [&str; 8] = [
    "start(task=move)",
    "inform(name=\"Ana Ruiz\",born=1980-03-03,postcode=\"CB1 2AB\")",
    r#"{"lookup": {"rows": [{"id": "A1", "date": "2027-01-06", "time": "10:15"}]}}"#,
    "affirm()",
    "inform(date=2027-01-12)",
    r#"{"lookup": {"choices": ["09:00", "11:30"]}}"#,
    "inform(time=09:00,phone=01632960001)",
    "affirm()",
];

/// The clinic, and the call as it stands each time that it waits for the back end.
fn waiting_calls() -> (Served, Vec<Dialogue>) {
    let clinic = Served::load("config/domains/clinic", 0);
    let mut call = Call::open(&clinic);
    let mut waiting = Vec::new();
    for line in MOVING {
        call.take(&serde_json::from_str(line).unwrap_or_else(|_| typed(line))).unwrap();
        waiting.extend(call.dialogue.effect().map(|_| call.dialogue.clone()));
    }
    assert_eq!(waiting.len(), 3);
    drop(call);
    (clinic, waiting)
}

thread_local!(static WAITING: (Served, Vec<Dialogue>) = waiting_calls());

fn answer(mut call: Call<'_>, body: &Value) {
    let domain = call.bot.speaking_domain(&call.dialogue);
    let input = match call.bot.pending_lookup(&call.dialogue).filter(|_| call.dialogue.awaits_answer()) {
        Some(lookup) => {
            Input { lookup: LookupAnswer::of_back_end(body.clone(), domain, lookup).ok(), ..Input::default() }
        }
        None => Input { result: SubmitResult::of_webhook(body).map(|it| it.within(domain)), ..Input::default() },
    };
    if input == Input::default() {
        return;
    }
    assert_eq!(serde_json::from_str::<Input>(&serde_json::to_string(&input).unwrap()).unwrap(), input);
    call.take(&input).unwrap();
    // The caller then picks from whatever was listed.
    if call.dialogue.effect().is_none() && !call.dialogue.is_closed() {
        call.take(&typed("the later one")).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(body) = serde_json::from_str::<Value>(text) else { return };
    WAITING.with(|(clinic, waiting)| {
        waiting.iter().for_each(|dialogue| answer(Call { bot: clinic.bot(), dialogue: dialogue.clone() }, &body));
    });
});
