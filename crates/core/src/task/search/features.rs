//! The features of a search's candidates. None names a slot or a value, so one policy serves every catalog.

use super::plan::{Plan, gain};
use super::survey::{Odds, Prospect, Survey};
use crate::act::{Act, ActType};
use crate::belief::Cue;
use crate::policy::{Choices, Layout};
use crate::task::grounding::{bases, doubt, lead, runner_up, share};

const COMMON: usize = 31;
/// The features of the situation that every kind of act has its own weights for.
const CONTEXT: usize = 10;

pub fn layout() -> Layout {
    let own = [
        ("request", 8),
        ("confirm", 9),
        ("select", 3),
        ("confreq", 8),
        ("offer", 20),
        ("inform", 6),
        ("canthelp", 5),
        ("reqmore", 4),
        ("repeat", 2),
        ("invite", 8),
    ];
    let kinds = own.map(|(kind, width)| (kind, 1 + CONTEXT + width)).into_iter().chain([("scripted", 5)]).collect();
    Layout { id: "search/1".into(), common: COMMON, kinds }
}

pub struct Describer<'a> {
    layout: &'a Layout,
    survey: &'a Survey<'a>,
    /// The probability that the standing offer suits, or 0.
    standing: f32,
    taken_up: f32,
    /// How many constraints the caller has given, and the probability that all of those are heard right.
    given: f32,
    confidence: f32,
    /// How far they are through a usual number of wishes, indifference that they volunteered included.
    told: f32,
    context: [f32; CONTEXT],
}

impl<'a> Describer<'a> {
    pub fn new(layout: &'a Layout, survey: &'a Survey<'a>) -> Self {
        let standing = survey.standing.map_or(0.0, |standing| standing.suit);
        let taken_up = survey.state.memory.search().offer.as_ref().map_or(0.0, |offer| offer.taken_up);
        let given: f32 = survey.slots.iter().map(|odds| lead(odds.belief)).sum();
        let surest = |odds: &Odds<'_>| odds.belief.values.first().map_or(0.0, |(_, p)| *p).max(odds.not_said);
        let confidence = survey.slots.iter().map(surest).product();
        let context = [
            1.0,
            f32::from(survey.standing.is_some()),
            standing,
            standing * taken_up,
            survey.pending() * f32::from(survey.standing.is_some()),
            survey.state.cues.of(Cue::Null),
            survey.best.suit,
            f32::from(survey.matches == 0),
            share((survey.matches as f32).max(1.0).ln(), 5.0),
            share(given, 3.0),
        ];
        let wishes = survey
            .slots
            .iter()
            .map(|odds| if odds.belief.asked == 0 { 1.0 - odds.not_said } else { lead(odds.belief) });
        let told = share(wishes.sum::<f32>(), 3.0).max(survey.state.memory.search().all_told);
        Self { layout, survey, standing, taken_up, given, confidence, told, context }
    }

    /// The features that say how well the dialogue is going, whatever is said next.
    pub fn start(&self) -> Choices {
        let Survey { state, slots, .. } = self.survey;
        let (memory, cue) = (state.memory.search(), |cue| state.cues.of(cue));
        let spoken_of: f32 = slots.iter().map(|odds| 1.0 - odds.not_said).sum();
        let exposure = self.survey.standing.map_or(0.0, |standing| self.unheard_risk(standing, &state.said).1);
        let mut common = Vec::with_capacity(COMMON);
        common.extend(self.context);
        common.extend([
            self.taken_up,
            self.confidence,
            share(self.given, 1.0),
            share(self.given, 2.0),
            share(spoken_of, 4.0),
            share(slots.iter().map(|odds| odds.belief.uncaught).sum::<f32>(), 1.0),
            share(exposure, 3.0),
            share(memory.lost, 2.0),
            state.noise,
            share(state.turns as f32, 8.0),
            share(state.turns as f32, 24.0).powi(2),
            cue(Cue::Reqalts),
            cue(Cue::Thanks).max(cue(Cue::Ack)),
            cue(Cue::Negate).max(cue(Cue::Deny)),
            cue(Cue::Check),
            cue(Cue::Bye),
            cue(Cue::Bye) * self.standing,
            share(state.repeats, 4.0),
            share(memory.offers, 5.0),
            share(memory.canthelps, 3.0),
            memory.all_told,
        ]);
        Choices::new(common)
    }

    pub fn add(&self, choices: &mut Choices, plan: Plan, act: &Act) {
        let Survey { state, slots, .. } = self.survey;
        let (beliefs, cue) = (&state.belief.slots, |cue| state.cues.of(cue));
        let blocks = |slot: usize| f32::from(slots.get(slot).is_some_and(|odds| odds.blocks));
        let mut push = |kind: usize, own: &[f32]| {
            let features = [f32::from(*act == state.said)].into_iter().chain(self.context).chain(own.iter().copied());
            choices.push(self.layout, kind, features);
        };
        match plan {
            Plan::Request(slot) => {
                let (odds, belief) = (&slots[slot], &beliefs[slot]);
                let asked = share(belief.asked, 2.0);
                let open = odds.not_said * odds.split;
                push(
                    0,
                    &[
                        odds.not_said,
                        open,
                        open * self.told,
                        belief.uncaught,
                        4.0 * doubt(belief),
                        asked,
                        blocks(slot),
                        share(slots.len() as f32, 12.0),
                    ],
                );
            }
            Plan::Confirm(slot) => {
                let belief = &beliefs[slot];
                let [a, b, c, d] = bases(lead(belief));
                push(
                    1,
                    &[
                        a,
                        b,
                        c,
                        d,
                        runner_up(belief),
                        belief.uncaught,
                        blocks(slot),
                        share(belief.checked, 2.0),
                        f32::from(slot == slots.len()),
                    ],
                );
            }
            Plan::Select(slot) => {
                push(2, &[lead(&beliefs[slot]), runner_up(&beliefs[slot]), share(beliefs[slot].asked, 2.0)])
            }
            Plan::Confreq { checked, asked } => {
                let [_, b, c, d] = bases(lead(&beliefs[checked]));
                let (odds, belief) = (&slots[asked], &beliefs[asked]);
                let open = odds.not_said * odds.split;
                push(
                    3,
                    &[
                        b,
                        c,
                        d,
                        blocks(checked),
                        open,
                        belief.uncaught,
                        share(belief.asked, 2.0),
                        share(slots.len() as f32, 12.0),
                    ],
                );
            }
            Plan::Offer(prospect) => push(4, &self.offer(prospect, act)),
            Plan::Inform(prospect) => {
                let is_best = f32::from(prospect.row == self.survey.best.row);
                let pending = self.survey.pending();
                let is_new = f32::from(!self.is_standing(prospect));
                push(5, &[prospect.suit, pending * prospect.suit, pending.sqrt(), is_best, is_new, cue(Cue::Check)]);
            }
            Plan::Canthelp => {
                let is_exhausted = f32::from(!self.survey.declined_matches.is_empty());
                let surety: f32 = slots.iter().filter(|odds| odds.blocks).map(|odds| lead(odds.belief)).product();
                push(
                    6,
                    &[
                        is_exhausted,
                        surety,
                        self.confidence,
                        share(state.memory.search().canthelps, 3.0),
                        cue(Cue::Reqalts),
                    ],
                );
            }
            Plan::Reqmore => {
                let is_best = f32::from(self.is_standing(self.survey.best));
                push(7, &[cue(Cue::Thanks).max(cue(Cue::Ack)), is_best, self.confidence, cue(Cue::Inform)]);
            }
            Plan::Invite => {
                let open = share(self.survey.exposure(self.survey.best.row, |_| false), 4.0);
                let (memory, many_slots) = (state.memory.search(), share(slots.len() as f32, 12.0));
                let invitations = share(memory.invitations, 3.0);
                push(
                    9,
                    &[
                        open,
                        open * (1.0 - self.told),
                        self.told,
                        many_slots,
                        memory.all_told,
                        invitations,
                        share(memory.lost, 1.0),
                        self.confidence,
                    ],
                );
            }
            Plan::Repeat => push(
                8,
                &[
                    cue(Cue::Null).powi(2),
                    f32::from(matches!(state.said.kind, ActType::Hello | ActType::Offer | ActType::Inform)),
                ],
            ),
            Plan::RequestKey | Plan::Scripted => {
                let closes = f32::from(act.kind == ActType::Bye);
                let gives_up = f32::from(act.kind == ActType::Handoff);
                choices.push(
                    self.layout,
                    10,
                    [1.0, closes, closes * self.standing, gives_up, f32::from(act.kind == ActType::Reqmore)],
                );
            }
        }
    }

    fn is_standing(&self, prospect: Prospect) -> bool {
        self.survey.standing.is_some_and(|standing| standing.row == prospect.row)
    }

    /// What could be wrong with a row without the caller hearing it: in the slots that they have spoken of, and in the rest.
    fn unheard_risk(&self, prospect: Prospect, act: &Act) -> (f32, f32) {
        let Survey { domain, state, slots, .. } = self.survey;
        let earlier = state.memory.search().offer.as_ref().filter(|_| self.is_standing(prospect));
        let is_heard = |odds: &Odds<'_>| {
            act.value_of(&odds.belief.slot).is_some() || earlier.is_some_and(|offer| offer.has_told(&odds.belief.slot))
        };
        let unheard = slots.iter().filter(|odds| odds.not_said < 0.99 && !is_heard(odds));
        let suit: f32 = unheard.map(|odds| odds.suit(domain.catalog.value_id(prospect.row, odds.column))).product();
        (1.0 - suit, self.survey.exposure(prospect.row, is_heard))
    }

    fn offer(&self, prospect: Prospect, act: &Act) -> [f32; 20] {
        let Survey { state, slots, .. } = self.survey;
        let is_again = f32::from(self.is_standing(prospect));
        let (risk, exposure) = self.unheard_risk(prospect, act);
        let (exposure, open) = (share(exposure, 3.0), share(self.survey.exposure(prospect.row, |_| false), 4.0));
        let has_news = state
            .memory
            .search()
            .offer
            .as_ref()
            .is_some_and(|offer| act.stated().skip(1).any(|(attribute, _)| !offer.has_told(attribute)));
        let (untold, is_first) = (1.0 - self.told, f32::from(state.memory.search().offers == 0));
        [
            prospect.suit,
            prospect.suit.powi(2),
            self.confidence,
            risk,
            exposure,
            exposure * untold,
            exposure * share(state.memory.search().lost, 1.0),
            open,
            open * untold,
            1.0 - share(self.given, 1.0),
            slots.iter().map(gain).fold(0.0, f32::max).min(1.0),
            is_again,
            is_again * f32::from(has_news),
            is_again * self.taken_up,
            (1.0 - is_again) * self.taken_up * self.standing,
            state.cues.of(Cue::Reqalts),
            is_first * exposure,
            is_first * untold,
            is_first * exposure * untold,
            is_first * (1.0 - self.confidence),
        ]
    }
}
