//! The features of a form's candidates. None names a slot or a value, so one policy serves every form.

use super::{Plan, Sheet, Status};
use crate::act::{Act, ActType};
use crate::belief::Cue;
use crate::policy::{Choices, Layout};
use crate::task::grounding::{bases, lead, runner_up, share};

const COMMON: usize = 13;
const CONTEXT: usize = 5;

pub fn layout() -> Layout {
    let own = [("request", 4), ("confirm", 7), ("select", 2), ("confreq", 4), ("review", 3), ("repeat", 1)];
    let kinds = own.map(|(kind, width)| (kind, 1 + CONTEXT + width)).into_iter().chain([("scripted", 5)]).collect();
    Layout { id: "form/1".into(), common: COMMON, kinds }
}

pub struct Describer<'a> {
    layout: &'a Layout,
    sheet: &'a Sheet<'a>,
    /// The probability that every value heard and not yet confirmed is right.
    confidence: f32,
    context: [f32; CONTEXT],
}

impl<'a> Describer<'a> {
    pub fn new(layout: &'a Layout, sheet: &'a Sheet<'a>) -> Self {
        let count = |status| sheet.with(status).count() as f32;
        let confidence = sheet.with(Status::Heard).map(|slot| lead(sheet.belief(slot))).product();
        let context = [
            1.0,
            count(Status::Missing) / 4.0,
            share(count(Status::Heard), 4.0),
            confidence,
            sheet.state.cues.of(Cue::Null),
        ];
        Self { layout, sheet, confidence, context }
    }

    pub fn start(&self) -> Choices {
        let (sheet, state) = (self.sheet, self.sheet.state);
        let total_lead = |status| sheet.with(status).map(|slot| lead(sheet.belief(slot))).sum::<f32>();
        let mut common = self.context.to_vec();
        common.extend([
            total_lead(Status::Missing),
            sheet.with(Status::Heard).count() as f32 - total_lead(Status::Heard),
            f32::from(sheet.with(Status::Heard).chain(sheet.with(Status::Missing)).next().is_some()),
            f32::from(state.memory.form().is_disputed),
            state.noise,
            state.noise * self.context[1],
            share(state.turns as f32, 30.0).powi(2),
            share(state.repeats, 4.0),
        ]);
        Choices::new(common)
    }

    pub fn add(&self, choices: &mut Choices, plan: Plan, act: &Act) {
        let (sheet, state) = (self.sheet, self.sheet.state);
        let mut push = |kind: usize, own: &[f32]| {
            let features = [f32::from(*act == state.said)].into_iter().chain(self.context).chain(own.iter().copied());
            choices.push(self.layout, kind, features);
        };
        match plan {
            Plan::Request(slot) => {
                let belief = sheet.belief(slot);
                push(
                    0,
                    &[lead(belief), runner_up(belief), share(belief.asked, 3.0), f32::from(belief.firm().is_some())],
                );
            }
            Plan::Confirm(slot) => {
                let belief = sheet.belief(slot);
                let [a, b, c, d] = bases(lead(belief));
                let is_last = sheet.with(Status::Heard).chain(sheet.with(Status::Missing)).count() == 1;
                push(
                    1,
                    &[a, b, c, d, runner_up(belief), f32::from(is_last), f32::from(state.memory.form().is_disputed)],
                );
            }
            Plan::Select(slot) => push(2, &[lead(sheet.belief(slot)), runner_up(sheet.belief(slot))]),
            Plan::Confreq { checked, .. } => push(3, &bases(lead(sheet.belief(checked)))),
            Plan::Review => {
                let weakest = sheet.with(Status::Heard).map(|slot| lead(sheet.belief(slot))).fold(1.0, f32::min);
                push(4, &[weakest, self.confidence.powi(2), state.cues.of(Cue::Negate).max(state.cues.of(Cue::Deny))]);
            }
            Plan::Repeat => push(5, &[state.cues.of(Cue::Null).powi(2)]),
            Plan::Scripted => {
                let is = |kind| f32::from(act.kind == kind);
                let is_accepted = f32::from(state.memory.form().is_accepted);
                choices.push(
                    self.layout,
                    6,
                    [1.0, is(ActType::Submit), is(ActType::Bye), is(ActType::Handoff), is_accepted],
                );
            }
        }
    }
}
