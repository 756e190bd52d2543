//! The evidence in a turn for which task the caller means.

use std::cell::LazyCell;

use super::runs::{Run, Standing};
use super::switchboard::Switchboard;
use crate::act::{Act, ActType};
use crate::dialogue::{Dialogue, Input, InputError, Manager};
use crate::domain::{FieldType, TASK};
use crate::understand::{Context, Meaning, TaskFit, likely_has};

/// A sentence asks for a task when it has this much of one of the task's own, and surely does from the second figure on.
const LEAST_COVERAGE: f32 = 0.55;
const FULL_COVERAGE: f32 = 0.8;
/// The present task keeps a sentence that has this share of the evidence for the best other one.
const LOYALTY: f32 = 0.8;
/// What is left of a wish that could as well be an answer to the present task. It is low enough to be checked.
const AMBIGUOUS: f32 = 0.5;
/// The classifier is heard only where no task has this much by its telling words, and only from the second figure on.
const SURE_TASK: f32 = 0.9;
const WORTH_ASKING: f32 = 0.3;
/// The evidence of one everyday word, such as "town". It takes no answer away from the present task.
const PASSING_WORD: f32 = 0.5;
/// With less weight than this on other tasks, the present one hears the turn.
const WORTH_LEAVING: f32 = 0.3;
/// Only the likeliest sentences are held against every task.
const MOST_SENTENCES: usize = 5;

#[derive(Default)]
pub(super) struct Wishes {
    /// The weight for each task.
    pub odds: Vec<f32>,
    /// The tasks that the likeliest hypothesis asks for after its first.
    pub also: Vec<usize>,
    /// Whether that hypothesis asks for its task in so many words, and does not only name a slot of it.
    pub is_outright: bool,
}

impl Wishes {
    fn elsewhere(&self, present: usize) -> f32 {
        self.odds.iter().sum::<f32>() - self.odds[present]
    }

    pub fn lead_away_from(&self, present: usize) -> bool {
        self.elsewhere(present) > WORTH_LEAVING.max(self.odds[present])
    }

    pub fn likeliest(&self) -> Option<usize> {
        (0..self.odds.len())
            .filter(|&task| self.odds[task] > 0.0)
            .max_by(|&a, &b| self.odds[a].total_cmp(&self.odds[b]))
    }
}

/// What one hypothesis asks for.
#[derive(Default)]
struct Wish {
    shares: Vec<(usize, f32)>,
    also: Vec<usize>,
    is_outright: bool,
}

impl Switchboard<'_> {
    /// While a task is `speaking`, the hypotheses are read only for as long as they could lead away from it.
    pub(super) fn wishes(&self, speaking: Option<usize>, input: &Input) -> Result<Wishes, InputError> {
        let lists = [("hypotheses", &input.hypotheses), ("transcripts", &input.transcripts)];
        let list =
            lists.into_iter().find_map(|(field, list)| Some((field, list.as_ref().filter(|list| !list.is_empty())?)));
        let mut wishes = Wishes { odds: vec![0.0; self.bot.tasks.len()], ..Wishes::default() };
        let Some((field, list)) = list else { return Ok(wishes) };
        let weights = input.weights(field, list)?;
        let mut unread: f32 = weights.iter().sum();
        let mut ranked = Vec::from_iter(list.iter().zip(weights));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (rank, (hypothesis, weight)) in ranked.into_iter().enumerate() {
            if speaking.is_some_and(|present| wishes.elsewhere(present) + unread < WORTH_LEAVING) {
                break;
            }
            unread -= weight;
            let wish = match (&hypothesis.acts, &hypothesis.text) {
                (Some(acts), _) => self.wish_in_acts(acts),
                (None, Some(sentence)) if rank < MOST_SENTENCES => self.wish_in_words(&self.without_places(sentence)),
                _ => continue,
            };
            wish.shares.iter().for_each(|&(task, share)| wishes.odds[task] += weight * share);
            if rank == 0 && weight > 0.5 {
                wishes.also = wish.also;
                wishes.is_outright = wish.is_outright;
            }
        }
        Ok(wishes)
    }

    fn wish_in_acts(&self, acts: &[Act]) -> Wish {
        let is_qualified = |slot: &str| self.bot.qualified(slot).is_some();
        let is_outright = acts.iter().any(|act| act.kind == ActType::Start);
        if !is_outright
            && !acts.iter().flat_map(|act| &act.items).filter_map(|item| item.slot.as_deref()).any(is_qualified)
        {
            return Wish::default();
        }
        let is_reading_back = self.runs.speaking().is_some_and(|run| run.dialogue.reply.act.kind == ActType::Confirm);
        let counts = |act: &Act| !act.items.is_empty() || act.kind == ActType::Affirm && is_reading_back;
        let mut named = Vec::new();
        for task in self.by_task(acts).into_iter().filter(|(_, act)| counts(act)).filter_map(|(task, _)| task) {
            if !named.contains(&task) {
                named.push(task);
            }
        }
        let Some((&first, also)) = named.split_first() else { return Wish::default() };
        Wish { shares: vec![(first, 1.0)], also: also.to_vec(), is_outright }
    }

    /// The likeliest meaning of a sentence to a task, or to the bot itself.
    pub(super) fn meaning(
        &self,
        task: Option<usize>,
        dialogue: &Dialogue,
        said: &Act,
        sentence: &str,
    ) -> Option<Meaning> {
        let manager = self.bot.speaker(task).manager;
        let meanings =
            manager.understander.understand(&manager.domain, sentence, &manager.context(dialogue, said, self.now));
        meanings.into_iter().next().filter(|meaning| meaning.weight > 0.5)
    }

    fn wish_in_words(&self, sentence: &str) -> Wish {
        let domain = self.bot.domain();
        let understander = &self.bot.own.manager.understander;
        let mut fits = understander.task_fits(&self.without_finds(sentence));
        if fits.iter().all(|fit| fit.coverage < LEAST_COVERAGE) && self.runs.speaking().is_none() {
            fits = understander.task_fits(sentence);
        }
        let mut wish = wish_by_fit(&fits);
        if !wish.shares.is_empty() || !self.runs.task_has_floor || understander.has_examples_of_tasks() {
            let own = self.meaning(None, self.own, &Act::bare(ActType::Hello), sentence);
            let acts = || own.iter().flat_map(|meaning| &meaning.acts);
            let taught =
                acts().find(|act| act.kind == ActType::Start).and_then(|act| domain.task_index(act.value_of(TASK)?));
            let is_side_question = acts().flat_map(|act| &act.items).any(|item| {
                item.value.is_none() && item.slot.as_deref().is_some_and(|slot| domain.answer_index(slot).is_some())
            });
            if let Some(task) = taught {
                return Wish { shares: vec![(task, 1.0)], also: Vec::new(), is_outright: true };
            } else if is_side_question || acts().any(|act| act.kind == ActType::Handoff) {
                return Wish::default();
            }
        }
        let present = self.present().filter(|_| self.runs.task_has_floor);
        if let Some(shares) = self.by_classifier(sentence, &wish, present) {
            return Wish { shares, also: Vec::new(), is_outright: true };
        }
        match present {
            Some(present) if !wish.shares.is_empty() => self.weigh_against(present, &fits, sentence, &mut wish),
            Some(present) if understander.is_request(sentence) && !self.means_something_to(present, sentence) => {
                wish.shares = self.by_values(sentence);
            }
            None if wish.shares.is_empty() => wish.shares = self.by_values(sentence),
            _ => {}
        }
        wish
    }

    /// The tasks that a sentence as a whole points to, where its telling words point to none, or to another.
    fn by_classifier(&self, sentence: &str, by_words: &Wish, present: Option<usize>) -> Option<Vec<(usize, f32)>> {
        let is_open = by_words.also.is_empty() && by_words.shares.iter().all(|(_, share)| *share < SURE_TASK);
        let is_for_present = LazyCell::new(|| present.is_some_and(|it| self.means_something_to(it, sentence)));
        // An encoder costs more than a reading, and a classifier without one less.
        if !is_open || self.bot.domain().encoder.is_some() && *is_for_present {
            return None;
        }
        let odds = self.bot.own.manager.understander.task_odds(self.bot.domain(), &self.without_finds(sentence));
        let &(best, lead) = odds.first()?;
        let least = by_words.shares.iter().map(|(_, share)| *share).fold(WORTH_ASKING, f32::max);
        // In the middle of a task, it is checked before the caller is taken elsewhere.
        let scale = if present.is_some() { AMBIGUOUS } else { 1.0 };
        (lead > least && Some(best) != present && !*is_for_present)
            .then(|| odds.into_iter().map(|(task, it)| (task, scale * it)).collect())
    }

    fn means_something_to(&self, present: usize, sentence: &str) -> bool {
        let meaning = |run: &Run| self.meaning(Some(present), &run.dialogue, &run.dialogue.reply.act, sentence);
        self.runs.speaking().and_then(meaning).is_some()
    }

    /// "A restaurant near the hotel" asks for no hotel.
    fn without_finds(&self, sentence: &str) -> String {
        let mut rest = sentence.to_owned();
        for (noun, _) in self.finds(None) {
            if let Some(phrase) = self.bot.own.manager.understander.definite(&rest, noun) {
                rest.replace_range(phrase, "");
            }
        }
        rest
    }

    /// Discounts a wish for another task as far as the sentence also answers the present one.
    fn weigh_against(&self, present: usize, fits: &[TaskFit], sentence: &str, wish: &mut Wish) {
        let Some(run) = self.runs.speaking() else { return };
        let domain = &self.bot.tasks[present].manager.domain;
        let said = &run.dialogue.reply.act;
        let acts = self.meaning(Some(present), &run.dialogue, said, sentence).map_or_default(|meaning| meaning.acts);
        let has = |kind: ActType| acts.iter().any(|act| act.kind == kind);
        let is_open = |slot: &str| {
            domain.field_named(slot).is_some_and(|field| matches!(field.kind, FieldType::Text | FieldType::Name))
        };
        let is_request = self.bot.own.manager.understander.is_request(sentence);
        let has_items = acts.iter().any(|act| !act.items.is_empty());
        let best_other = wish
            .shares
            .iter()
            .filter(|(task, _)| *task != present)
            .map(|&(task, _)| fits[task].evidence)
            .fold(0.0, f32::max);

        // "Yes, and I also need a taxi" has a form to submit first.
        let understander = &self.bot.own.manager.understander;
        let is_wish = |words: &str| understander.task_fits(words).iter().any(|fit| fit.coverage >= LEAST_COVERAGE);
        let gives_value = acts.iter().flat_map(Act::stated).any(|(slot, _)| !is_open(slot));
        if gives_value && best_other <= PASSING_WORD {
            *wish = Wish::default();
        } else if said.kind == ActType::Confirm && has(ActType::Affirm) || self.asks_first(present, sentence, is_wish) {
            wish.also.extend(wish.shares.drain(..).filter(|&(_, share)| share > AMBIGUOUS).map(|(task, _)| task));
        } else if fits[present].evidence >= LOYALTY * best_other || (has_items || has(ActType::Submit)) && !is_request {
            *wish = Wish::default();
        } else if has(ActType::Cancel) && !is_request
            || acts.iter().flat_map(Act::stated).any(|(slot, _)| is_open(slot))
        {
            wish.shares.iter_mut().for_each(|(_, share)| *share *= AMBIGUOUS);
        }
    }

    /// Whether a sentence, said first thing to a search, sets a bound or an order: "under 100", "the cheapest".
    fn compares(&self, task: usize, sentence: &str) -> bool {
        let Manager { domain, understander, .. } = self.bot.tasks[task].manager;
        if domain.constraints().iter().all(|slot| slot.measure.is_none()) {
            return false;
        }
        let now = self.bot.own.manager.local_time(self.own.time_zone(), self.now);
        let context = Context { said: &Act::bare(ActType::Hello), now, in_form: false, belief: None };
        let is_comparison = |act: &Act| act.kind == ActType::Sort || act.items.iter().any(|item| item.op.is_some());
        let meanings = understander.understand(domain, sentence, &context);
        likely_has(&meanings, is_comparison)
    }

    /// "Something Thai" names no task, but only one of them has that value.
    fn by_values(&self, sentence: &str) -> Vec<(usize, f32)> {
        let is_open = |task: usize| {
            let settings = &self.bot.domain().tasks[task];
            settings.is_offered && self.runs.of(&settings.name).is_none_or(|run| run.standing == Standing::Dropped)
        };
        let count = |task: usize| match self.bot.tasks[task].manager.understander.count_values(sentence) {
            0 => usize::from(self.runs.runs.is_empty() && self.compares(task, sentence)),
            values => values,
        };
        let counts = Vec::from_iter((0..self.bot.tasks.len()).map(|task| if is_open(task) { count(task) } else { 0 }));
        let most = counts.iter().copied().max().unwrap_or(0);
        let best = Vec::from_iter((0..counts.len()).filter(|&task| most > 0 && counts[task] == most));
        // After other tasks, the value may as well be about one of those.
        let share = if self.runs.runs.is_empty() { 1.0 } else { AMBIGUOUS } / best.len() as f32;
        best.into_iter().map(|task| (task, share)).collect()
    }
}

/// Tasks that the same words point at are rivals. One that later words point at is asked for as well.
fn wish_by_fit(fits: &[TaskFit]) -> Wish {
    let most = fits.iter().map(|fit| fit.evidence).fold(f32::EPSILON, f32::max);
    let strength = |task: usize| {
        let fit = fits[task];
        let is_asked_for = fit.coverage >= LEAST_COVERAGE;
        if is_asked_for {
            (fit.coverage / FULL_COVERAGE).min(1.0) * (2.0 * fit.evidence / most).min(1.0).powi(2)
        } else {
            0.0
        }
    };
    let strong = || (0..fits.len()).filter(|&task| strength(task) > 0.9);
    let first_word = strong().map(|task| fits[task].word).min();
    let also = Vec::from_iter(strong().filter(|&task| Some(fits[task].word) != first_word));
    let rivals = || (0..fits.len()).filter(|task| !also.contains(task) && strength(*task) > 0.1);
    // Of rivals, the one with more of the sentence behind it is far the likelier.
    let merit = |task: usize| strength(task) * fits[task].evidence.powi(3);
    let total: f32 = rivals().map(merit).sum();
    let surest = rivals().map(strength).fold(0.0, f32::max);
    Wish { shares: rivals().map(|task| (task, surest * merit(task) / total)).collect(), also, is_outright: true }
}
