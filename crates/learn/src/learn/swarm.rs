//! Particle-swarm search among greedy linear policies, on a von Neumann topology (thesis, section 6.2).
//!
//! A dialogue's seed picks its particle, so concurrent dialogues try different ones. Each particle
//! moves as soon as it has its own scores, and none waits for the rest.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde::Deserialize;

use super::{Ending, Episode, Learner, Refusal, Update, range};
use crate::policy::{Appraisal, Choices, Occasion, Parameters, Policy, Root, are_sound, best};

/// w and c of the standard swarm (Clerc): 1 / (2 ln 2), and ½ + ln 2.
const INERTIA: f64 = 0.5 / std::f64::consts::LN_2;
const PULL: f64 = 0.5 + std::f64::consts::LN_2;
/// The variant of a dialogue that gets the best policy so far.
const LEADER: u32 = 0;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SwarmSettings {
    /// N_PART
    #[serde(deserialize_with = "range::count::<256, _>")]
    pub particles: usize,
    /// N_MC: the dialogues that score one position.
    #[serde(deserialize_with = "range::count::<100_000, _>")]
    pub samples: usize,
    /// The share of callers who get the best policy so far.
    #[serde(deserialize_with = "range::share")]
    pub best_share: f64,
}

impl Default for SwarmSettings {
    fn default() -> Self {
        Self { particles: 25, samples: 10, best_share: 0.5 }
    }
}

#[derive(Clone)]
struct Particle {
    moves: u32,
    /// The dialogues held at this position, and the sum of their returns.
    trials: usize,
    total: f64,
    /// The mean return at `own_best`, once the particle has moved.
    record: f64,
    position: Vec<f64>,
    velocity: Vec<f64>,
    own_best: Vec<f64>,
}

impl Particle {
    const COUNTERS: usize = 4;

    fn at(position: Vec<f64>) -> Self {
        let (velocity, own_best) = (vec![0.0; position.len()], position.clone());
        Self { moves: 0, trials: 0, total: 0.0, record: 0.0, position, velocity, own_best }
    }

    fn merit(&self) -> f64 {
        if self.moves == 0 { f64::NEG_INFINITY } else { self.record }
    }

    fn save(&self) -> Vec<f64> {
        let counters: [f64; Self::COUNTERS] = [self.moves.into(), self.trials as f64, self.total, self.record];
        [&counters[..], &self.position, &self.velocity, &self.own_best].concat()
    }

    fn restored(numbers: &[f64]) -> Self {
        let (counters, vectors) = numbers.split_at(Self::COUNTERS);
        let width = vectors.len() / 3;
        let [position, velocity, own_best] = [0, 1, 2].map(|n| vectors[n * width..][..width].to_vec());
        let (moves, trials) = (counters[0] as u32, counters[1] as usize);
        Self { moves, trials, total: counters[2], record: counters[3], position, velocity, own_best }
    }
}

/// A particle, and those above, below and beside it on the squarest torus that holds `count`.
fn neighbourhood(index: usize, count: usize) -> [usize; 5] {
    let rows = (1..=count.isqrt()).rfind(|&rows| count.is_multiple_of(rows)).unwrap_or(1);
    let columns = count / rows;
    let (row, column) = (index / columns, index % columns);
    [(0, 0), (rows - 1, 0), (1, 0), (0, columns - 1), (0, 1)]
        .map(|(down, right)| (row + down) % rows * columns + (column + right) % columns)
}

#[derive(Clone)]
pub struct Swarm {
    particles: Vec<Particle>,
    settings: SwarmSettings,
    seed: u64,
}

impl Swarm {
    /// The first particle starts at the prior's mean, and the others are drawn from the prior.
    pub fn new(prior: &Root, settings: SwarmSettings, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut draw = || {
            let normal: Vec<f64> = (0..prior.width()).map(|_| rng.sample(StandardNormal)).collect();
            let shift = |i| prior.row(i).zip(&normal).map(|(entry, normal)| entry * normal).sum::<f64>();
            (0..prior.width()).map(|i| prior.mean[i] + shift(i)).collect()
        };
        let positions = [prior.mean.clone()].into_iter().chain((1..settings.particles).map(|_| draw()));
        Self { particles: positions.map(Particle::at).collect(), settings, seed }
    }

    /// The best policy so far. Until the starting policy has a score to be beaten, it is that one.
    fn leader(&self) -> &[f64] {
        let merits: Vec<f64> = self.particles.iter().map(Particle::merit).collect();
        &self.particles[if self.particles[0].moves == 0 { 0 } else { best(&merits) }].own_best
    }

    /// Names a particle at its present position, so that a dialogue that ends after it has moved is not counted.
    fn variant(&self, index: usize) -> u32 {
        (self.particles[index].moves << 9) | (index as u32 + 1)
    }

    /// v ← w·v + c·r₁·(own best − p) + c·r₂·(neighbours' best − p), then p ← p + v (equations 6.2 and 6.3).
    fn advance(&mut self, index: usize) {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(self.variant(index).into());
        let particle = &mut self.particles[index];
        let score = std::mem::take(&mut particle.total) / std::mem::take(&mut particle.trials) as f64;
        if score > particle.merit() {
            (particle.record, particle.own_best) = (score, particle.position.clone());
        }
        particle.moves = particle.moves.saturating_add(1);

        let neighbours = neighbourhood(index, self.particles.len()).map(|other| &self.particles[other]);
        let local_best = neighbours[best(&neighbours.map(Particle::merit))].own_best.clone();
        let Particle { position, velocity, own_best, .. } = &mut self.particles[index];
        for ((p, v), (own, local)) in position.iter_mut().zip(velocity).zip(own_best.iter().zip(local_best)) {
            let (r1, r2): (f64, f64) = rng.random();
            *v = INERTIA * *v + PULL * r1 * (own - *p) + PULL * r2 * (local - *p);
            *p += *v;
        }
    }
}

impl Policy for Swarm {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        let mut rng = ChaCha8Rng::seed_from_u64(occasion.seed);
        if !occasion.explore || rng.random_bool(self.settings.best_share) {
            return Appraisal { variant: LEADER, ..Appraisal::greedy(choices.values(self.leader())) };
        }
        let index = rng.random_range(0..self.particles.len());
        Appraisal { variant: self.variant(index), ..Appraisal::greedy(choices.values(&self.particles[index].position)) }
    }
}

impl Learner for Swarm {
    /// Only a dialogue with a known outcome, held throughout by one particle where it now is, scores it.
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        if !are_sound(&[episode.total()]) {
            return Err(Refusal::NonFinite);
        }
        let is_scored = !episode.steps.is_empty() && matches!(episode.ending, Ending::Bonus(_));
        let held_by = |&index: &usize| {
            episode.steps.iter().all(|step| step.variant == self.variant(index) && step.probability.is_some())
        };
        let Some(index) = (0..self.particles.len()).find(held_by).filter(|_| is_scored) else {
            return Ok(Update::default());
        };
        let particle = &mut self.particles[index];
        particle.trials += 1;
        particle.total += episode.total();
        if particle.trials >= self.settings.samples {
            self.advance(index);
        }
        Ok(Update { transitions: episode.steps.len(), ..Update::default() })
    }

    fn parameters(&self) -> Parameters {
        let extra = self.particles.iter().flat_map(Particle::save).collect();
        Parameters { mean: self.leader().to_vec(), covariance: Vec::new(), extra }
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        let (count, width) = (self.particles.len(), self.leader().len());
        let each = Particle::COUNTERS + 3 * width;
        if parameters.extra.len() != count * each || !are_sound(&parameters.extra) {
            return Err(format!("expected {count} particles of {width} finite weights"));
        }
        self.particles = parameters.extra.chunks(each).map(Particle::restored).collect();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::learn::tests::{played, two_steps};

    fn swarm(settings: SwarmSettings) -> Swarm {
        Swarm::new(&Root::around(vec![0.0, 0.0, 0.0, 0.0, 1.0], 1.0), settings, 1)
    }

    #[test]
    fn neighbours_wrap_around_a_grid() {
        assert_eq!(neighbourhood(0, 25), [0, 20, 5, 4, 1]);
        assert_eq!(neighbourhood(39, 40), [39, 31, 7, 38, 32]);
    }

    #[test]
    fn the_set_share_of_callers_gets_the_best_and_the_rest_try_every_particle() {
        let swarm = swarm(SwarmSettings { best_share: 0.7, ..SwarmSettings::default() });
        let variants: Vec<u32> = (0..2000).map(|seed| played(&swarm, seed).steps[0].variant).collect();
        assert!((1330..1470).contains(&variants.iter().filter(|&&variant| variant == LEADER).count()));
        assert_eq!(variants.iter().collect::<BTreeSet<_>>().len(), 26);
    }

    #[test]
    fn a_dialogue_that_ends_after_its_particle_has_moved_is_not_counted() {
        let mut swarm = swarm(SwarmSettings { samples: 1, best_share: 0.0, ..SwarmSettings::default() });
        let episode = played(&swarm, 1);
        assert_eq!(swarm.learn(&episode).unwrap().transitions, 2);
        assert_eq!(swarm.learn(&episode).unwrap().transitions, 0);
    }

    #[test]
    fn the_swarm_finds_the_known_best_policy_and_its_return() {
        let mut swarm = swarm(SwarmSettings { particles: 9, samples: 2, best_share: 0.0 });
        let last_choice = |swarm: &Swarm| best(&two_steps(0, 0).steps[1].choices.values(swarm.leader()));
        assert_eq!(last_choice(&swarm), 1);
        (0..400).for_each(|seed| assert!(swarm.learn(&played(&swarm, seed)).is_ok()));
        assert_eq!(last_choice(&swarm), 0);
        assert!(swarm.particles.iter().all(|particle| particle.record == 8.0), "the best has spread to all");
    }
}
