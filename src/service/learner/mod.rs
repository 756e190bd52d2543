//! Online learning, by whichever replica holds the domain's lease.
//!
//! One transaction numbers a batch of finished dialogues, takes them off the queue and stores the policy that
//! has learnt from them, so each counts exactly once, whatever crashes. A bot's lease and transaction cover its tasks.

mod batch;
mod commit;
mod labels;
mod round;

pub use batch::{assemble, fit_to_learn};
pub use labels::CallLabels;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use self::commit::commit;
use self::round::{OWN, Round};
use super::guard::Rehearsal;
use super::served::Member;
use super::{DomainSnapshot, Registry, Result, Served, Service, compute};
use crate::store::EpisodeFilter;

/// The lease is taken only while there is work, so an idle server writes nothing.
pub const LEASE: Duration = Duration::from_secs(3);
const MOST_DIALOGUES: i64 = 1000;
const MOST_EVENTS: i64 = 20_000;
/// How often the dialogues that could not be read are tried again, after the first batch of this process.
const RETRY_EVERY: Duration = Duration::from_secs(3600);

fn is_behind(snapshot: &DomainSnapshot) -> bool {
    !snapshot.policy_state.frozen && snapshot.live.info.seen < snapshot.policy_state.episodes
}

pub fn has_work(members: &[Member]) -> bool {
    members.iter().any(|member| member.status.has_finished || is_behind(&member.served.snapshot()))
}

#[derive(Default)]
pub struct OnlineLearner {
    /// The fencing number, and when the lease was last renewed.
    lease: Option<(i64, Instant)>,
    /// By place among the members.
    rehearsals: BTreeMap<usize, Rehearsal>,
    retried: Option<Instant>,
}

impl OnlineLearner {
    async fn fence(&mut self, service: &Service, domain: &str) -> Result<Option<i64>> {
        if self.lease.is_none_or(|(_, renewed)| renewed.elapsed() > LEASE / 3) {
            let asked = Instant::now();
            self.lease =
                service.store.write().await?.lease(domain, &service.holder, LEASE).await?.map(|fence| (fence, asked));
        }
        Ok(self.lease.map(|(fence, _)| fence))
    }

    pub async fn resign(&self, service: &Service, served: &Served) {
        if self.lease.is_some()
            && let Ok(mut connection) = service.store.write().await
        {
            let _ = connection.lease(&served.name, &service.holder, Duration::ZERO).await;
        }
    }

    /// Learns one round, if there is work and the lease is ours. Says whether more is waiting.
    pub async fn work(&mut self, service: &Service, members: &[Member]) -> Result<bool> {
        let name = &*members[OWN].served.name;
        let snapshots = Vec::from_iter(members.iter().map(|member| member.served.snapshot()));
        let is_stale = members.iter().zip(&snapshots).any(|(member, it)| it.policy_state != member.status.policy_state);
        if !has_work(members) || is_stale {
            return Ok(false);
        }
        let Some(fence) = self.fence(service, name).await? else { return Ok(false) };
        if let Some(unfit) = snapshots.iter().find(|snapshot| !snapshot.live.fits) {
            return Registry::new(&service.store, &unfit.agent, "server").prepare().await.map(|_| false);
        }

        if self.retried.is_none_or(|retried| retried.elapsed() > RETRY_EVERY) {
            service.store.write().await?.requeue(name).await?;
            self.retried = Some(Instant::now());
        }

        let mut connection = service.store.read().await?;
        let mut unseen = Vec::new();
        for (place, snapshot) in snapshots.iter().enumerate().filter(|(_, snapshot)| is_behind(snapshot)) {
            let seen = snapshot.live.info.seen;
            let up_to = snapshot.policy_state.episodes.min(seen + MOST_DIALOGUES);
            let name = &members[place].served.name;
            unseen.push((place, connection.episodes(name, seen + 1..=up_to, &EpisodeFilter::default()).await?, up_to));
        }
        let finished = match unseen.is_empty() {
            true => connection.finished(name, MOST_DIALOGUES, MOST_EVENTS).await?,
            false => Vec::new(),
        };
        let mut labels = CallLabels::default();
        if snapshots.iter().any(|snapshot| snapshot.agent.domain().learns_recogniser()) {
            let replayed = unseen.iter().flat_map(|(_, episodes, _)| episodes).map(|episode| episode.dialogue);
            let dialogues = Vec::from_iter(replayed.chain(finished.iter().map(|finished| finished.dialogue)));
            labels = CallLabels::read(&mut connection, &dialogues).await?;
        }
        drop(connection);
        let has_more = !unseen.is_empty() || finished.len() as i64 == MOST_DIALOGUES;
        let mut rehearsals = std::mem::take(&mut self.rehearsals);
        let (mut round, rehearsals) = compute(move || {
            let mut round = Round::new(snapshots, labels)?;
            for (place, episodes, up_to) in unseen {
                round.batch(place)?.replay(&episodes, up_to);
            }
            round.take_all(finished, Timestamp::now())?;
            for (&place, batch) in &mut round.batches {
                let rehearsal = batch.close(rehearsals.remove(&place));
                rehearsals.insert(place, rehearsal);
            }
            Ok((round, rehearsals))
        })
        .await?;
        self.rehearsals = rehearsals;

        if !commit(service, members, &mut round, fence).await? {
            self.lease = None;
        }
        for &place in round.batches.keys() {
            members[place].served.refresh(&service.store).await?;
        }
        Ok(has_more)
    }
}
