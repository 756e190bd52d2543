//! What `turnwise imitate` reports: the reward that it recovered, and how like the corpus its caller is.

use std::fmt;

use serde::Serialize;

use super::view::{Move, View};
use super::{Demonstrations, Frequencies, ImitateError, Imitation, Mixer, Study};
use crate::dialogue::Manager;
use crate::simulate::Population;

/// The text shows the reward in this many of the commonest views.
const VIEWS_SHOWN: usize = 10;
/// It leaves out the answers that every caller gives less often than this.
const RARE: f64 = 0.05;

#[derive(Serialize)]
pub struct Summary {
    calls: usize,
    /// Absent for a bigram caller, which has no reward and ranks nothing.
    #[serde(flatten)]
    fit: Option<Fit>,
    /// See [`Frequencies::distance_to`].
    distance: f64,
    built_in_distance: f64,
    corpus_acts: Frequencies,
    imitated_acts: Frequencies,
    built_in_acts: Frequencies,
}

#[derive(Serialize)]
pub struct Fit {
    policies: usize,
    margin: f64,
    similarity: f64,
    corpus_turns: f64,
    turns: f64,
    /// Commonest view first.
    reward: Vec<Reward>,
}

#[derive(Serialize)]
struct Reward {
    when: View,
    turns: f64,
    /// Best first.
    moves: Vec<(Move, f64)>,
}

impl Study<'_> {
    pub fn fit(&self, mixer: Mixer) -> Fit {
        let (learnt, styles, theta) = (&self.learnt, self.learnt.mix(mixer), self.learnt.reward(mixer));
        let mut reward = Vec::from_iter(self.common_views().map(|(when, pairs, turns)| {
            let mut moves = Vec::from_iter(pairs.map(|pair| (learnt.mdp.pairs()[pair].1, theta[pair])));
            moves.sort_by(|a, b| b.1.total_cmp(&a.1));
            Reward { when, turns, moves }
        }));
        reward.sort_by(|a, b| b.turns.total_cmp(&a.turns));
        Fit {
            policies: learnt.policies(),
            margin: learnt.margin(),
            similarity: learnt.similarity(&styles),
            corpus_turns: learnt.expert_length(),
            turns: learnt.length(&styles),
            reward,
        }
    }
}

impl Summary {
    pub fn new(
        manager: &Manager,
        seen: &Demonstrations,
        caller: &Imitation,
        fit: Option<Fit>,
    ) -> Result<Self, ImitateError> {
        let imitated_acts = Frequencies::simulated(manager, caller, 1)?;
        let built_in_acts = Frequencies::simulated(manager, &Population::Mixed, 1)?;
        Ok(Self {
            calls: seen.trajectories.len(),
            fit,
            distance: seen.frequencies.distance_to(&imitated_acts),
            built_in_distance: seen.frequencies.distance_to(&built_in_acts),
            corpus_acts: seen.frequencies.clone(),
            imitated_acts,
            built_in_acts,
        })
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:18}{}, to a margin of {:.3}", "policies", self.policies, self.margin)?;
        writeln!(f, "{:18}{:.2}, against the corpus's {:.2}", "turns a call", self.turns, self.corpus_turns)?;
        writeln!(f, "{:18}{:.3} of a possible 0.5", "rank similarity", self.similarity)?;
        writeln!(f, "\n{:38}{:>6}  {:18}least rewarded", "recovered reward, after", "turns", "most rewarded")?;
        let show = |end: Option<&(Move, f64)>| end.map(|(action, reward)| format!("{reward:+.3} {action:?}"));
        for Reward { when, turns, moves } in self.reward.iter().take(VIEWS_SHOWN) {
            let [most, least] = [moves.first(), moves.last()].map(|end| show(end).unwrap_or_default());
            writeln!(f, "{when:38}{turns:6}  {most:18}{least}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:18}{}", "calls", self.calls)?;
        self.fit.iter().try_for_each(|fit| fit.fmt(f))?;
        writeln!(f, "\n{:10}{:10}{:>10}{:>10}{:>10}", "system", "caller", "corpus", "imitated", "built-in")?;
        for (said, acts) in self.corpus_acts.shared(&self.imitated_acts) {
            for act in acts {
                let shares =
                    [&self.corpus_acts, &self.imitated_acts, &self.built_in_acts].map(|of| of.share(said, act));
                if shares.iter().any(|&share| share >= RARE) {
                    let [corpus, imitated, built_in] = shares;
                    writeln!(f, "{said:10}{act:10}{corpus:10.2}{imitated:10.2}{built_in:10.2}")?;
                }
            }
        }
        write!(f, "{:30}{:10.3}{:10.3}", "distance from the corpus", self.distance, self.built_in_distance)
    }
}
