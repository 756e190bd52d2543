//! The features of a form's candidates. None names a slot or a value, so one policy serves every form.

use super::{Plan, Sheet, Status};
use crate::act::{Act, ActType};
use crate::belief::Cue;
use crate::policy::{Choices, Layout};
use crate::task::features::{Block, Candidate, block, kinds, slot_filling_layout};
use crate::task::grounding::{bases, lead, runner_up, share};

block! {
    /// The features of the situation that every kind of act has its own weights for.
    Context { constant, missing, heard, confidence, not_understood }
}

block! {
    /// How well the dialogue is going, whatever is said next.
    Common { lead_of_missing, doubt_of_heard, is_unfinished, is_disputed, noise, noise_by_missing, lateness, repeats }
}

kinds! {
    "request" => Request { lead, runner_up, asked, is_firm }
    "confirm" => Confirm { lead_low, lead_middling, lead_high, lead_near_sure, runner_up, is_last, is_disputed }
    "select" => Select { lead, runner_up }
    "confreq" => Confreq { lead_low, lead_middling, lead_high, lead_near_sure }
    "review" => Review { weakest, confidence_squared, said_no }
    "repeat" => Repeat { not_understood_squared }
}

block! {
    Scripted { constant, submits, closes, gives_up, is_accepted }
}

pub fn layout() -> Layout {
    slot_filling_layout::<Context, Common, Scripted>("form/1", KINDS)
}

pub struct Describer<'a> {
    layout: &'a Layout,
    sheet: &'a Sheet<'a>,
    context: Context,
}

impl<'a> Describer<'a> {
    pub fn new(layout: &'a Layout, sheet: &'a Sheet<'a>) -> Self {
        let count = |status| sheet.with(status).count() as f32;
        let context = Context {
            constant: 1.0,
            missing: count(Status::Missing) / 4.0,
            heard: share(count(Status::Heard), 4.0),
            // The probability that every value heard and not yet confirmed is right.
            confidence: sheet.with(Status::Heard).map(|slot| lead(sheet.belief(slot))).product(),
            not_understood: sheet.state.cues.of(Cue::Null),
        };
        Self { layout, sheet, context }
    }

    pub fn start(&self) -> Choices {
        let sheet = self.sheet;
        let state = sheet.state;
        let total_lead = |status| sheet.with(status).map(|slot| lead(sheet.belief(slot))).sum::<f32>();
        let common = Common {
            lead_of_missing: total_lead(Status::Missing),
            doubt_of_heard: sheet.with(Status::Heard).count() as f32 - total_lead(Status::Heard),
            is_unfinished: f32::from(sheet.with(Status::Heard).chain(sheet.with(Status::Missing)).next().is_some()),
            is_disputed: f32::from(state.memory.form().is_disputed),
            noise: state.noise,
            noise_by_missing: state.noise * self.context.missing,
            lateness: share(state.turns as f32, 30.0).powi(2),
            repeats: share(state.repeats, 4.0),
        };
        Choices::new(self.context.values().chain(common.values()).collect())
    }

    pub fn add(&self, choices: &mut Choices, plan: Plan, act: &Act) {
        let sheet = self.sheet;
        let state = sheet.state;
        let candidate =
            Candidate { layout: self.layout, choices, is_repetition: *act == state.said, context: self.context };
        match plan {
            Plan::Request(slot) => {
                let belief = sheet.belief(slot);
                candidate.chosen(Request {
                    lead: lead(belief),
                    runner_up: runner_up(belief),
                    asked: share(belief.asked, 3.0),
                    is_firm: f32::from(belief.firm().is_some()),
                });
            }
            Plan::Confirm(slot) => {
                let belief = sheet.belief(slot);
                let [lead_low, lead_middling, lead_high, lead_near_sure] = bases(lead(belief));
                candidate.chosen(Confirm {
                    lead_low,
                    lead_middling,
                    lead_high,
                    lead_near_sure,
                    runner_up: runner_up(belief),
                    is_last: f32::from(sheet.with(Status::Heard).chain(sheet.with(Status::Missing)).count() == 1),
                    is_disputed: f32::from(state.memory.form().is_disputed),
                });
            }
            Plan::Select(slot) => {
                candidate.chosen(Select { lead: lead(sheet.belief(slot)), runner_up: runner_up(sheet.belief(slot)) });
            }
            Plan::Confreq { checked, .. } => {
                let [lead_low, lead_middling, lead_high, lead_near_sure] = bases(lead(sheet.belief(checked)));
                candidate.chosen(Confreq { lead_low, lead_middling, lead_high, lead_near_sure });
            }
            Plan::Review => candidate.chosen(Review {
                weakest: sheet.with(Status::Heard).map(|slot| lead(sheet.belief(slot))).fold(1.0, f32::min),
                confidence_squared: self.context.confidence.powi(2),
                said_no: state.cues.of(Cue::Negate).max(state.cues.of(Cue::Deny)),
            }),
            Plan::Repeat => candidate.chosen(Repeat { not_understood_squared: state.cues.of(Cue::Null).powi(2) }),
            Plan::Scripted => candidate.scripted(Scripted {
                constant: 1.0,
                submits: f32::from(act.kind == ActType::Submit),
                closes: f32::from(act.kind == ActType::Bye),
                gives_up: f32::from(act.kind == ActType::Handoff),
                is_accepted: f32::from(state.memory.form().is_accepted),
            }),
        }
    }
}
