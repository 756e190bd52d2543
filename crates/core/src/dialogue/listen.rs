//! The first half of a turn: from what the front end sent to a revised belief.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::{Dialogue, Input, InputError, Manager, lookup};
use crate::act::{Act, ActType, Hypothesis, Item};
use crate::belief::{Heard, LabelledTurn, Reading, Situation, Truth};
use crate::domain::fold;
use crate::understand::{Context, Meaning, ranked};

impl Manager {
    /// The zone of this name, or else the domain's.
    pub(super) fn time_zone(&self, name: Option<&str>) -> TimeZone {
        name.and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(|| self.domain.time_zone.clone())
    }

    /// The time on the caller's own clock.
    pub(super) fn local_time(&self, time_zone: Option<&str>, now: Timestamp) -> DateTime {
        self.time_zone(time_zone).to_datetime(now)
    }

    /// Another system's act in the domain's spelling.
    pub(super) fn respelt(&self, act: &Act) -> Act {
        let domain = &self.domain;
        let respell = |item: &Item| {
            let Some(attribute) = item.slot.as_deref().and_then(|slot| domain.attribute_index(slot)) else {
                return item.clone();
            };
            let slot = domain.slots.iter().find(|slot| slot.attribute == attribute);
            let value = item
                .value
                .as_ref()
                .map(|value| slot.and_then(|slot| domain.canonical(slot, value)).unwrap_or_else(|| value.clone()));
            Item { slot: Some(domain.attributes[attribute].name.clone()), value, ..*item }
        };
        Act::new(act.kind.clone(), act.items.iter().map(respell))
    }

    /// What the caller heard of the system's last turn.
    fn spoken(&self, dialogue: &Dialogue, input: &Input) -> Act {
        let mut said = input.said.as_ref().map_or_else(|| dialogue.reply.act.clone(), |said| self.respelt(said));
        if let Some(spoken) = input.interrupted_after.as_deref().map(fold) {
            let whole = fold(&self.text(dialogue));
            let had_items = !said.items.is_empty();
            let mut as_said = self.as_said(dialogue, &said).into_owned().items.into_iter();
            said.items.retain(|item| {
                let as_said = as_said.next().unwrap_or_default();
                item.negated
                    || item.slot.is_none()
                    || item.value.is_none()
                    || self.domain.is_spoken_in(&as_said, &spoken, &whole)
            });
            if had_items && said.items.is_empty() {
                said.kind = ActType::Null;
            }
            // Words that came before any of a question are no answer to it.
            if spoken.is_empty() && said.asked_slot().is_some() {
                said = Act::bare(ActType::Null);
            }
        }
        said
    }

    /// What words in answer to `said` are understood against.
    pub fn context<'a>(&self, dialogue: &'a Dialogue, said: &'a Act, now: Timestamp) -> Context<'a> {
        let in_form = self.domain.key_slot().is_none() || dialogue.state.memory.is_booking();
        Context { said, now: self.local_time(dialogue.time_zone(), now), in_form, belief: Some(&dialogue.state.belief) }
    }

    /// The turn's evidence, before context has weighed it.
    pub fn hear(
        &self,
        dialogue: &Dialogue,
        input: &Input,
        now: Timestamp,
        warnings: &mut Vec<String>,
    ) -> Result<Heard, InputError> {
        let (domain, situation) = (&*self.domain, dialogue.state.situation());
        let context = self.context(dialogue, situation.said, now);
        let understood = |list: &[Hypothesis], weights: &[f32], counts: fn(&Hypothesis) -> bool| {
            let weighed = list.iter().zip(weights).filter(|(hypothesis, _)| counts(hypothesis));
            let sentences = weighed.filter_map(|(hypothesis, &weight)| Some((hypothesis.text.as_deref()?, weight)));
            self.understander.understand_list(domain, sentences, &context)
        };
        let read = |acts: &[Act], weight, warnings: &mut _| {
            let acts = dialogue.state.belief.numbered(domain, situation.said, acts);
            Reading::of(domain, situation, context.now.date(), &acts, weight, warnings)
        };

        let hypotheses = input.hypotheses.as_deref().unwrap_or_default();
        let weights = input.weights("hypotheses", hypotheses)?;
        let mut readings = Vec::with_capacity(hypotheses.len() + 1);
        for (rank, hypothesis) in hypotheses.iter().enumerate() {
            let is_same = |other: &Hypothesis| other.acts == hypothesis.acts;
            if let Some(acts) = hypothesis.acts.as_ref().filter(|_| !hypotheses[..rank].iter().any(is_same)) {
                let repeats = hypotheses.iter().zip(&weights).skip(rank).filter(|(other, _)| is_same(other));
                readings.push(read(acts, repeats.map(|(_, weight)| weight).sum(), warnings));
            }
        }

        // Words that come beside acts are a second opinion, and words alone are the first.
        let beside = match &input.transcripts {
            Some(transcripts) => understood(transcripts, &input.weights("transcripts", transcripts)?, |_| true),
            None => understood(hypotheses, &weights, |hypothesis| hypothesis.acts.is_some()),
        };
        let bare_words = hypotheses.iter().zip(&weights).filter(|(hypothesis, _)| hypothesis.acts.is_none());
        let sentences = bare_words.filter_map(|(hypothesis, &weight)| Some((hypothesis.text.as_deref()?, weight)));
        let is_spoken = input.hypotheses.is_some() && readings.is_empty() && beside.is_empty() && input.dtmf.is_none();
        let is_answer = is_spoken && context.in_form;
        let (picked, narrowed) =
            is_answer.then(|| self.hear_choice(dialogue, sentences.clone(), &context)).flatten().unzip();
        let dictation =
            (is_answer && picked.is_none()).then(|| self.hear_dictation(dialogue, sentences.clone(), &context));
        let mut dictated = None;
        let (mut alone, beside) = match dictation.flatten() {
            _ if let Some(meanings) = picked => (meanings, beside),
            Some((meanings, attempted)) => {
                dictated = attempted.map(Box::new);
                (meanings, beside)
            }
            None if hypotheses.is_empty() => (beside, Vec::new()),
            None => (understood(hypotheses, &weights, |hypothesis| hypothesis.acts.is_none()), beside),
        };
        if let Some(keys) = &input.dtmf {
            let picked = Self::hear_choice_key(dialogue, keys, situation.said);
            let keyed = picked.unwrap_or_else(|| self.understander.understand_keys(domain, keys, &context));
            alone = ranked(alone.into_iter().chain(keyed));
        }
        let of_words = |meaning: &Meaning| {
            let mut reading: Reading = read(&meaning.acts, meaning.weight, &mut Vec::new());
            reading.is_from_words = true;
            reading
        };
        readings.extend(alone.iter().map(of_words));
        readings.extend(self.unmet_wishes(sentences, &context));
        Ok(Heard {
            dictated,
            narrowed: narrowed.flatten(),
            ..Heard::new(readings, beside.iter().map(of_words).collect())
        })
    }

    /// What the sentences ask that cannot be searched for. The rest are read only if the likeliest asks such a thing.
    fn unmet_wishes<'a>(
        &self,
        sentences: impl Iterator<Item = (&'a str, f32)> + Clone,
        context: &Context<'_>,
    ) -> Vec<Reading> {
        let unmet = |(sentence, weight)| {
            Some(Reading::of_unmet(self.understander.unmet_wish(&self.domain, sentence, context)?, weight))
        };
        let likeliest = sentences.clone().min_by(|a, b| b.1.total_cmp(&a.1));
        likeliest
            .and_then(unmet)
            .map_or_default(|_| self.understander.affordable(sentences).into_iter().filter_map(unmet).collect())
    }

    /// Takes note of what the system said before `input`.
    pub fn note_said(&self, dialogue: &mut Dialogue, input: &Input) {
        let said = self.spoken(dialogue, input);
        dialogue.state.note_said(said);
        self.task.note_said(&self.domain, &mut dialogue.state);
    }

    /// A turn as the tracker is trained on it, with its goal left for the labeller to fill in.
    pub fn label(
        &self,
        dialogue: &mut Dialogue,
        input: &Input,
        meant: Option<&[Act]>,
        now: Timestamp,
    ) -> Result<LabelledTurn, InputError> {
        self.note_said(dialogue, input);
        let situation = dialogue.state.situation();
        let today = self.local_time(dialogue.time_zone.as_deref(), now).date();
        Ok(LabelledTurn {
            said: situation.said.clone(),
            offered: situation.offered.map(Into::into),
            heard: self.hear(dialogue, input, now, &mut Vec::new())?,
            meant: meant.map(|acts| Reading::of(&self.domain, situation, today, acts, 1.0, &mut Vec::new())),
            goal: vec![Truth::NotSaid; self.domain.slots.len()],
        })
    }

    /// Revises the belief and the task's memory by what was heard.
    pub fn note_heard(&self, dialogue: &mut Dialogue, heard: &mut Heard) {
        let state = &mut dialogue.state;
        lookup::keep_limit(&self.domain, state, heard);
        crate::task::browsing::settle(&self.domain, state, heard);
        let identity = self.domain.identity.as_ref();
        identity.inspect(|identity| crate::task::Questioning::note_known(identity, state));
        // A refused value leaves all as it was, though it costs an identity's caller a try.
        if identity.is_some() || heard.top().disallowed.is_none() || !heard.top().mentions.is_empty() {
            let situation = Situation { said: &state.said, offered: state.memory.search().offered() };
            self.tracker.observe(&self.domain, &mut state.belief, heard, situation);
            self.task.note_heard(&self.domain, state, heard);
        }
        state.note_heard(heard);
        state.forget_stale_answers(&self.domain);
    }
}
