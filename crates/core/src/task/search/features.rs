//! The features of a search's candidates. None names a slot or a value, so one policy serves every catalog.

use super::odds::Odds;
use super::plan::{Plan, gain};
use super::survey::{Prospect, Survey};
use crate::act::{Act, ActType};
use crate::belief::Cue;
use crate::policy::{Choices, Layout};
use crate::task::features::{Block, Candidate, block, kinds, slot_filling_layout};
use crate::task::grounding::{bases, doubt, lead, runner_up, share};

block! {
    /// The features of the situation that every kind of act has its own weights for.
    Context {
        constant, has_offer, offer_suits, offer_suits_and_taken_up, pending_of_offer, not_understood, best_suits,
        nothing_matches, log_matches, given_of_three,
    }
}

block! {
    /// How well the dialogue is going, whatever is said next.
    Common {
        taken_up, confidence, given_of_one, given_of_two, spoken_of, uncaught, exposure, lost, noise, turns, lateness,
        wants_another, said_thanks, said_no, checks, said_bye, said_bye_and_suited, repeats, offers, canthelps, all_told,
    }
}

kinds! {
    "request" => Request { not_said, open, open_and_told, uncaught, doubt, asked, blocks, slots }
    "confirm" => Confirm {
        lead_low, lead_middling, lead_high, lead_near_sure, runner_up, uncaught, blocks, checked, is_key,
    }
    "select" => Select { lead, runner_up, asked }
    "confreq" => Confreq { lead_middling, lead_high, lead_near_sure, blocks, open, uncaught, asked, slots }
    "offer" => Offer {
        suits, suits_squared, confidence, unheard_risk, exposure, exposure_untold, exposure_lost, open, open_untold,
        nothing_given, gain_of_asking, is_again, again_with_news, again_taken_up, drops_taken_up, wants_another,
        first_exposure, first_untold, first_exposure_untold, first_doubt,
    }
    "inform" => Inform { suits, pending_and_suits, pending_root, is_best, is_new, checks }
    "canthelp" => Canthelp { is_exhausted, surety, confidence, canthelps, wants_another }
    "reqmore" => Reqmore { said_thanks, is_best, confidence, informs }
    "repeat" => Repeat { not_understood_squared, follows_statement }
    "invite" => Invite { open, open_untold, told, slots, all_told, invitations, lost, confidence }
}

block! {
    Scripted { constant, closes, closes_suited, gives_up, asks_for_more }
}

pub fn layout() -> Layout {
    slot_filling_layout::<Context, Common, Scripted>("search/1", KINDS)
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
    context: Context,
}

impl<'a> Describer<'a> {
    pub fn new(layout: &'a Layout, survey: &'a Survey<'a>) -> Self {
        let standing = survey.standing.map_or(0.0, |standing| standing.suit);
        let taken_up = survey.state.memory.search().offer.as_ref().map_or(0.0, |offer| offer.taken_up);
        let given: f32 = survey.slots.iter().map(|odds| lead(odds.belief)).sum();
        let surest = |odds: &Odds<'_>| odds.belief.values.first().map_or(0.0, |(_, p)| *p).max(odds.not_said);
        let confidence = survey.slots.iter().map(surest).product();
        let context = Context {
            constant: 1.0,
            has_offer: f32::from(survey.standing.is_some()),
            offer_suits: standing,
            offer_suits_and_taken_up: standing * taken_up,
            pending_of_offer: survey.pending() * f32::from(survey.standing.is_some()),
            not_understood: survey.state.cues.of(Cue::Null),
            best_suits: survey.best.suit,
            nothing_matches: f32::from(survey.matches == 0),
            log_matches: share((survey.matches as f32).max(1.0).ln(), 5.0),
            given_of_three: share(given, 3.0),
        };
        let wishes = survey
            .slots
            .iter()
            .map(|odds| if odds.belief.asked == 0 { 1.0 - odds.not_said } else { lead(odds.belief) });
        let told = share(wishes.sum::<f32>(), 3.0).max(survey.state.memory.search().all_told);
        Self { layout, survey, standing, taken_up, given, confidence, told, context }
    }

    pub fn start(&self) -> Choices {
        let Survey { state, slots, .. } = self.survey;
        let memory = state.memory.search();
        let cue = |cue| state.cues.of(cue);
        let exposure = self.survey.standing.map_or(0.0, |standing| self.unheard_risk(standing, &state.said).1);
        let common = Common {
            taken_up: self.taken_up,
            confidence: self.confidence,
            given_of_one: share(self.given, 1.0),
            given_of_two: share(self.given, 2.0),
            spoken_of: share(slots.iter().map(|odds| 1.0 - odds.not_said).sum::<f32>(), 4.0),
            uncaught: share(slots.iter().map(|odds| odds.belief.uncaught).sum::<f32>(), 1.0),
            exposure: share(exposure, 3.0),
            lost: share(memory.lost, 2.0),
            noise: state.noise,
            turns: share(state.turns as f32, 8.0),
            lateness: share(state.turns as f32, 24.0).powi(2),
            wants_another: cue(Cue::Reqalts),
            said_thanks: cue(Cue::Thanks).max(cue(Cue::Ack)),
            said_no: cue(Cue::Negate).max(cue(Cue::Deny)),
            checks: cue(Cue::Check),
            said_bye: cue(Cue::Bye),
            said_bye_and_suited: cue(Cue::Bye) * self.standing,
            repeats: share(state.repeats, 4.0),
            offers: share(memory.offers, 5.0),
            canthelps: share(memory.canthelps, 3.0),
            all_told: memory.all_told,
        };
        Choices::new(self.context.values().chain(common.values()).collect())
    }

    pub fn add(&self, choices: &mut Choices, plan: Plan, act: &Act) {
        let Survey { state, slots, .. } = self.survey;
        let beliefs = &state.belief.slots;
        let memory = state.memory.search();
        let cue = |cue| state.cues.of(cue);
        let blocks = |slot: usize| f32::from(slots.get(slot).is_some_and(|odds| odds.blocks));
        let open = |slot: usize| slots[slot].not_said * slots[slot].split;
        let many_slots = share(slots.len() as f32, 12.0);
        let candidate =
            Candidate { layout: self.layout, choices, is_repetition: *act == state.said, context: self.context };
        match plan {
            Plan::Request(slot) => candidate.chosen(Request {
                not_said: slots[slot].not_said,
                open: open(slot),
                open_and_told: open(slot) * self.told,
                uncaught: beliefs[slot].uncaught,
                doubt: 4.0 * doubt(&beliefs[slot]),
                asked: share(beliefs[slot].asked, 2.0),
                blocks: blocks(slot),
                slots: many_slots,
            }),
            Plan::Confirm(slot) => {
                let belief = &beliefs[slot];
                let [lead_low, lead_middling, lead_high, lead_near_sure] = bases(lead(belief));
                candidate.chosen(Confirm {
                    lead_low,
                    lead_middling,
                    lead_high,
                    lead_near_sure,
                    runner_up: runner_up(belief),
                    uncaught: belief.uncaught,
                    blocks: blocks(slot),
                    checked: share(belief.checked, 2.0),
                    is_key: f32::from(slot == slots.len()),
                });
            }
            Plan::Select(slot) => candidate.chosen(Select {
                lead: lead(&beliefs[slot]),
                runner_up: runner_up(&beliefs[slot]),
                asked: share(beliefs[slot].asked, 2.0),
            }),
            Plan::Confreq { checked, asked } => {
                let [_, lead_middling, lead_high, lead_near_sure] = bases(lead(&beliefs[checked]));
                candidate.chosen(Confreq {
                    lead_middling,
                    lead_high,
                    lead_near_sure,
                    blocks: blocks(checked),
                    open: open(asked),
                    uncaught: beliefs[asked].uncaught,
                    asked: share(beliefs[asked].asked, 2.0),
                    slots: many_slots,
                });
            }
            Plan::Offer(prospect) => candidate.chosen(self.offer(prospect, act)),
            Plan::Inform(prospect) => {
                let pending = self.survey.pending();
                candidate.chosen(Inform {
                    suits: prospect.suit,
                    pending_and_suits: pending * prospect.suit,
                    pending_root: pending.sqrt(),
                    is_best: f32::from(prospect.row == self.survey.best.row),
                    is_new: f32::from(!self.is_standing(prospect)),
                    checks: cue(Cue::Check),
                });
            }
            Plan::Canthelp => candidate.chosen(Canthelp {
                is_exhausted: f32::from(!self.survey.declined_matches.is_empty()),
                surety: slots.iter().filter(|odds| odds.blocks).map(|odds| lead(odds.belief)).product(),
                confidence: self.confidence,
                canthelps: share(memory.canthelps, 3.0),
                wants_another: cue(Cue::Reqalts),
            }),
            Plan::Reqmore => candidate.chosen(Reqmore {
                said_thanks: cue(Cue::Thanks).max(cue(Cue::Ack)),
                is_best: f32::from(self.is_standing(self.survey.best)),
                confidence: self.confidence,
                informs: cue(Cue::Inform),
            }),
            Plan::Invite => {
                let open = share(self.survey.exposure(self.survey.best.row, |_| false), 4.0);
                candidate.chosen(Invite {
                    open,
                    open_untold: open * (1.0 - self.told),
                    told: self.told,
                    slots: many_slots,
                    all_told: memory.all_told,
                    invitations: share(memory.invitations, 3.0),
                    lost: share(memory.lost, 1.0),
                    confidence: self.confidence,
                });
            }
            Plan::Repeat => candidate.chosen(Repeat {
                not_understood_squared: cue(Cue::Null).powi(2),
                follows_statement: matches!(state.said.kind, ActType::Hello | ActType::Offer | ActType::Inform).into(),
            }),
            Plan::RequestKey | Plan::Scripted => {
                let closes = f32::from(act.kind == ActType::Bye);
                candidate.scripted(Scripted {
                    constant: 1.0,
                    closes,
                    closes_suited: closes * self.standing,
                    gives_up: f32::from(act.kind == ActType::Handoff),
                    asks_for_more: f32::from(act.kind == ActType::Reqmore),
                });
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
        let suit: f32 = unheard.map(|odds| odds.suit(odds.held(&domain.catalog, prospect.row))).product();
        (1.0 - suit, self.survey.exposure(prospect.row, is_heard))
    }

    fn offer(&self, prospect: Prospect, act: &Act) -> Offer {
        let Survey { state, slots, .. } = self.survey;
        let memory = state.memory.search();
        let is_again = f32::from(self.is_standing(prospect));
        let (unheard_risk, exposure) = self.unheard_risk(prospect, act);
        let exposure = share(exposure, 3.0);
        let open = share(self.survey.exposure(prospect.row, |_| false), 4.0);
        let has_news = memory
            .offer
            .as_ref()
            .is_some_and(|offer| act.stated().skip(1).any(|(attribute, _)| !offer.has_told(attribute)));
        let untold = 1.0 - self.told;
        let is_first = f32::from(memory.offers == 0);
        Offer {
            suits: prospect.suit,
            suits_squared: prospect.suit.powi(2),
            confidence: self.confidence,
            unheard_risk,
            exposure,
            exposure_untold: exposure * untold,
            exposure_lost: exposure * share(memory.lost, 1.0),
            open,
            open_untold: open * untold,
            nothing_given: 1.0 - share(self.given, 1.0),
            gain_of_asking: slots.iter().map(gain).fold(0.0, f32::max).min(1.0),
            is_again,
            again_with_news: is_again * f32::from(has_news),
            again_taken_up: is_again * self.taken_up,
            drops_taken_up: (1.0 - is_again) * self.taken_up * self.standing,
            wants_another: state.cues.of(Cue::Reqalts),
            first_exposure: is_first * exposure,
            first_untold: is_first * untold,
            first_exposure_untold: is_first * exposure * untold,
            first_doubt: is_first * (1.0 - self.confidence),
        }
    }
}
