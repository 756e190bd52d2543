//! A domain's stored dialogues as corpus calls, a page at a time.

use jiff::Timestamp;
use rayon::prelude::*;

use super::{FORMAT, Record, RecordedEvent, RecordedForm, Transitions};
use crate::act::{Act, Hypothesis};
use crate::corpus::{Call, Exchange};
use crate::dialogue::Input;
use crate::domain::Domain;
use crate::service::saved::DialogueSnapshot;
use crate::service::{Reply, Result, StartRequest};
use crate::store::{Archived, Sensitivity, Store, StoredEpisode, decode};

const PAGE: i64 = 200;
const WITHHELD: &str = "[withheld]";

pub struct Exporter {
    store: Store,
    domain: String,
    /// Of the domain's files as they are now.
    version: u64,
    /// Whether a slot is sensitive now, or ever was.
    is_sensitive: bool,
    sensitivity: Option<Sensitivity>,
    trusts_unknown: bool,
    withheld_as_unknown: usize,
    undelivered_withheld: usize,
    last_key: Option<i64>,
    /// Once the dialogues are done, the next episode to look at, and the last.
    episodes: Option<(i64, i64)>,
}

impl Exporter {
    pub fn new(store: Store, domain: &Domain) -> Self {
        let is_sensitive = domain.attributes.iter().any(|attribute| attribute.sensitive);
        Self {
            store,
            domain: domain.name.clone(),
            version: domain.fingerprint,
            is_sensitive,
            sensitivity: None,
            trusts_unknown: false,
            withheld_as_unknown: 0,
            undelivered_withheld: 0,
            last_key: Some(i64::MIN),
            episodes: None,
        }
    }

    /// Takes the operator's word that no slot was sensitive before the database kept a record of that.
    pub fn trusting_unknown(self, trusts_unknown: bool) -> Self {
        Self { trusts_unknown, ..self }
    }

    /// How many dialogues so far were withheld only because nothing tells whether they are sensitive.
    pub fn withheld_as_unknown(&self) -> usize {
        self.withheld_as_unknown
    }

    /// How many forms that their back end does not have yet were withheld, and so cannot be sent from an import.
    pub fn undelivered_withheld(&self) -> usize {
        self.undelivered_withheld
    }

    /// Whether it is older than the record of sensitive slots, and was held under files that we have not seen.
    fn is_unknown(&self, archived: &Archived) -> bool {
        let record = self.sensitivity.as_ref();
        if self.trusts_unknown || record.is_some_and(|record| record.covers(archived.started_at)) {
            return false;
        }
        let seen = [Some(self.version), record.map(|record| record.first_version)];
        let version = |saved: DialogueSnapshot| serde_json::to_value(saved.dialogue).ok()?["domain"].as_u64();
        let is_seen = |saved: DialogueSnapshot| version(saved).is_some_and(|version| seen.contains(&Some(version)));
        !archived.events.iter().all(|event| decode(&event.head).is_ok_and(is_seen))
    }

    /// Every dialogue, and then the transitions of erased ones as calls with no turns. `None` at the end.
    pub async fn page(&mut self) -> Result<Option<Vec<Call>>> {
        let mut connection = self.store.read().await?;
        if let Some(after) = self.last_key {
            let page = connection.archive(&self.domain, after, PAGE).await?;
            self.last_key = page.last().map(|archived| archived.key);
            // Read after the page, so that it has every slot that was sensitive when the page was stored.
            self.sensitivity = connection.status(&self.domain).await?.policy_state.sensitivity;
            self.is_sensitive |= self.sensitivity.as_ref().is_some_and(|record| !record.slots.is_empty());
            // A dialogue that was erased between two queries has no events to show.
            let whole = page
                .into_par_iter()
                .filter(|archived| archived.events.first().is_some_and(|start| start.reply.is_some()));
            let judged: Vec<_> =
                whole.map(|archived| (!self.is_sensitive && self.is_unknown(&archived), archived)).collect();
            self.withheld_as_unknown += judged.iter().filter(|(is_unknown, _)| *is_unknown).count();
            let withheld = judged.iter().filter(|(is_unknown, _)| self.is_sensitive || *is_unknown);
            let forms = withheld.flat_map(|(_, archived)| &archived.submissions);
            self.undelivered_withheld += forms.filter(|form| form.status.is_owed()).count();
            let calls = judged.into_par_iter().map(|(is_unknown, archived)| self.call(archived, is_unknown));
            return calls.collect::<Result<_>>().map(Some);
        }
        let (next, last) = match self.episodes {
            Some(range) => range,
            None => (
                connection.first_episode(&self.domain).await?,
                connection.status(&self.domain).await?.policy_state.episodes,
            ),
        };
        if next > last {
            return Ok(None);
        }
        self.episodes = Some((next + PAGE, last));
        let bare = |episode: StoredEpisode| {
            let (key, policy, started_at) = (episode.dialogue, episode.policy, episode.at);
            self.call(
                Archived {
                    key,
                    id: format!("erased-{key}"),
                    policy,
                    started_at,
                    outcome: None,
                    events: Vec::new(),
                    episode: Some(episode),
                    submissions: Vec::new(),
                },
                false,
            )
        };
        connection
            .bare_episodes(&self.domain, next..=next + PAGE - 1)
            .await?
            .into_iter()
            .map(bare)
            .collect::<Result<_>>()
            .map(Some)
    }

    fn call(&self, archived: Archived, is_unknown: bool) -> Result<Call> {
        let start: Option<StartRequest> =
            archived.events.first().and_then(|start| start.request.as_deref()).map(serde_json::from_str).transpose()?;
        let start = start.unwrap_or_default();
        let (mut turns, mut last) = (Vec::new(), None);
        for event in archived.events.iter().filter(|event| event.kind.has_reply()) {
            let reply = Reply(event.reply.clone().unwrap_or_default()).view()?;
            if let Some(earlier) = last.replace(reply) {
                let mut input: Input = serde_json::from_str(event.real_input().unwrap_or_default())?;
                let (said, prompt) = input.said.take().map_or((earlier.act, Some(earlier.text)), |said| (said, None));
                turns.push(Exchange { said, prompt, input, label: None });
            }
        }
        let event = |event: &crate::store::Event| -> Result<RecordedEvent> {
            let (saved, lesson) =
                (decode::<DialogueSnapshot>(&event.head)?, event.lesson.as_deref().map(decode).transpose()?);
            Ok(RecordedEvent {
                kind: event.kind,
                at: event.at,
                request: event.request.clone(),
                input: event.input.clone(),
                reply: event.reply.clone(),
                saved,
                lesson,
            })
        };
        let transitions = |stored: &StoredEpisode| -> Result<Transitions> {
            Ok(Transitions {
                at: stored.at,
                features: stored.features.clone(),
                outcome: stored.outcome.clone(),
                episode: stored.episode()?,
            })
        };
        let form = |form: &crate::store::Submission| -> Result<RecordedForm> {
            Ok(RecordedForm {
                turn: form.key.turn,
                at: form.submitted_at,
                body: serde_json::from_str(&form.body)?,
                status: form.status,
                result: form.result.as_deref().map(serde_json::from_str).transpose()?,
                late: form.is_late,
            })
        };
        let mut record = Record {
            submissions: Some(archived.submissions.iter().map(form).collect::<Result<_>>()?),
            format: FORMAT,
            domain: self.domain.clone(),
            key: archived.key.to_string(),
            policy: archived.policy,
            events: archived.events.iter().map(event).collect::<Result<_>>()?,
            transitions: archived.episode.as_ref().map(transitions).transpose()?,
        };
        let mut call = Call {
            id: archived.id,
            started: Timestamp::from_millisecond(archived.started_at).ok(),
            learn: start.learn.unwrap_or(true),
            time_zone: start.time_zone,
            slots: start.slots,
            turns,
            last_said: last.map(|reply| reply.act),
            outcome: record.events.last().and_then(|event| event.saved.outcome).map(|(outcome, _)| outcome),
            record: None,
        };
        if self.is_sensitive || is_unknown {
            record.events.clear();
            record.submissions = None;
            withhold(&mut call);
        }
        Ok(Call { record: Some(serde_json::value::to_raw_value(&record)?), ..call })
    }
}

/// A sensitive value may be in any sentence or key, and may be misheard into any slot and read back from there.
/// So the turns keep only their shape.
fn withhold(call: &mut Call) {
    let mask = |act: &mut Act| {
        act.items.iter_mut().filter_map(|item| item.value.as_mut()).for_each(|value| *value = WITHHELD.into())
    };
    call.slots.values_mut().for_each(|value| *value = WITHHELD.into());
    call.last_said.iter_mut().for_each(mask);
    for Exchange { said, prompt, input, .. } in &mut call.turns {
        mask(said);
        *prompt = None;
        let masked = |mut hypothesis: Hypothesis| {
            hypothesis.acts.iter_mut().flatten().for_each(mask);
            Hypothesis { text: hypothesis.text.map(|_| WITHHELD.into()), ..hypothesis }
        };
        let hypotheses = input.hypotheses.take().unwrap_or_default().into_iter().map(masked).collect();
        *input = Input { result: input.result.take(), scale: input.scale, ..Input::of(hypotheses) };
    }
}
