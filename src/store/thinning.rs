//! How long each checkpoint of online learning is kept. That can only grow, so it is safe to promise.
//!
//! Time is cut into slots of 1, 2, 4… milliseconds. The last checkpoint of a slot is kept for twice the slot's length,
//! which leaves about one for each doubling of age.

use std::collections::BTreeMap;

use super::args::Arg;
use super::{Connection, Origin, PolicyInfo, PolicyState, Result};

/// Whoever has just read which version is live must still find it.
const SHORTEST_LIFE: i64 = 5_000;
/// The last checkpoint of each slot of about a minute is kept long enough for a person to choose it.
const MINUTE_SLOT: i64 = 1 << 16;
const LIFE_OF_A_MINUTES_LAST: i64 = 20 * 60_000;

/// For a checkpoint that was `made` at one time and `followed` by the next at another.
fn kept_until(made: i64, followed: i64) -> i64 {
    let followed = followed.max(made);
    // The longest slot that ends between the two.
    let slot = 1_i64 << (made ^ followed).max(1).ilog2();
    let least = if slot >= MINUTE_SLOT { LIFE_OF_A_MINUTES_LAST } else { SHORTEST_LIFE };
    followed + least.max(2 * slot)
}

/// The milliseconds for which each checkpoint is sure to be kept, by version. `policies` are newest first.
/// Those that the policy state names are left out, since they are kept for as long as it does.
pub fn checkpoint_lives(policies: &[PolicyInfo], policy_state: &PolicyState, now: i64) -> BTreeMap<i64, i64> {
    let PolicyState { live, baseline, previous, canary, .. } = *policy_state;
    let named = [Some(live), Some(baseline), previous, canary.map(|canary| canary.version)];
    let mut lives = BTreeMap::new();
    let mut followed = now;
    for info in policies.iter().filter(|info| info.origin == Origin::Online) {
        let made = info.created_at.as_millisecond();
        if !named.contains(&Some(info.version)) {
            lives.insert(info.version, kept_until(made, followed) - now);
        }
        followed = made;
    }
    lives
}

impl Connection {
    pub async fn thin_policies(&mut self, domain: &str, policy_state: &PolicyState) -> Result<()> {
        let lives = checkpoint_lives(&self.policies(domain).await?, policy_state, self.now().await?);
        let surplus = Vec::from_iter(lives.into_iter().filter(|&(_, life)| life < 0).map(|(version, _)| version));
        self.run("DELETE FROM policies WHERE domain = $1 AND version = ANY ($2)", &[domain.into(), Arg::List(&surplus)])
            .await
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn a_day_of_traffic_leaves_few_checkpoints_and_breaks_no_promise() {
        let mut policies = Vec::new();
        let mut promises = BTreeMap::new();
        let mut now = 1_800_000_000_000;
        for version in 1..20_000 {
            now += 200 + version * 7919 % 9000;
            let created_at = Timestamp::from_millisecond(now).unwrap();
            policies.insert(0, PolicyInfo { version, origin: Origin::Online, created_at, ..PolicyInfo::default() });
            let lives =
                checkpoint_lives(&policies, &PolicyState { live: version, baseline: 7, ..Default::default() }, now);
            for (&version, &life) in &lives {
                let promised = promises.insert(version, now + life);
                assert!(promised <= Some(now + life), "version {version} was promised longer");
            }
            policies.retain(|info| lives.get(&info.version).is_none_or(|&life| life >= 0));
            assert!(policies.len() < 50, "{} are kept", policies.len());
        }
        let ages = Vec::from_iter(policies.iter().map(|info| (now - info.created_at.as_millisecond()) / 60_000));
        for minutes in [1, 4, 16, 64, 256] {
            assert!(ages.iter().any(|age| (minutes..4 * minutes).contains(age)), "none after {minutes} in {ages:?}");
        }
        assert!(policies.iter().any(|info| info.version == 7), "the baseline is kept");
    }
}
