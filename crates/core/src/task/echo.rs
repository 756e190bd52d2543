//! Any task seen through an echo state network, whose units sum up the dialogue so far (thesis, section 9.2).

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;

use super::{Menu, State, Task, Utterance};
use crate::act::Act;
use crate::belief::Heard;
use crate::domain::Domain;
use crate::learn::range;
use crate::policy::{Choices, Features, Inputs, Layout, Names};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct EchoSettings {
    /// N_c
    #[serde(deserialize_with = "range::count::<200, _>")]
    pub units: usize,
    /// The spectral radius of Wᶜ: the nearer to 1, the longer the memory.
    #[serde(deserialize_with = "range::share")]
    pub radius: f64,
    /// One set of output weights for all kinds of act, as in equation 9.3. Only the curve of tanh then
    /// lets the best act depend on the history, so by default each kind has its own.
    pub shared_readout: bool,
}

impl Default for EchoSettings {
    fn default() -> Self {
        Self { units: 50, radius: 0.9, shared_readout: false }
    }
}

/// The activity of the units is kept in `State::feature_memory`.
pub struct Echo {
    task: Arc<dyn Task>,
    inputs: Inputs,
    /// Wᵉ, units × inputs.
    incoming: DMatrix<f64>,
    /// Wᶜ, units × units.
    recurrent: DMatrix<f64>,
    layout: Layout,
}

impl Echo {
    pub fn new(task: Arc<dyn Task>, EchoSettings { units, radius, shared_readout }: EchoSettings, seed: u64) -> Self {
        let (inputs, mut rng) = (Inputs::of(task.layout()), ChaCha8Rng::seed_from_u64(seed));
        let mut random = |columns| DMatrix::from_fn(units, columns, |_, _| rng.random_range(-1.0..1.0_f64));
        // Scaled so that many inputs drive tanh no further into saturation than a few do.
        let incoming = random(inputs.width()) * (3.0 / inputs.width() as f64).sqrt();
        let recurrent = random(units);
        let largest = recurrent.complex_eigenvalues().iter().map(|value| value.norm()).fold(0.0, f64::max);
        let own = task.layout().kinds.iter().map(|(kind, _)| *kind);
        let readouts: Vec<&str> = if shared_readout { vec!["any"] } else { own.collect() };
        let id = format!("echo/1({}x{units},{radius},{seed},{})", readouts.len(), task.layout().id);
        let activities = (0..units).map(|unit| compact_str::format_compact!("unit_{unit}"));
        let names: Names = ["constant".into()].into_iter().chain(activities).collect();
        let layout = Layout::new(&id, Names::new(), readouts.into_iter().map(|kind| (kind, names.clone())));
        Self { task, inputs, incoming, recurrent: recurrent * (radius / largest), layout }
    }

    /// Wᶜx: what the past adds to each unit.
    fn echo(&self, state: &State) -> DVector<f64> {
        let activity = |unit: usize| state.feature_memory.get(unit).map_or(0.0, |&activity| activity.into());
        &self.recurrent * DVector::from_fn(self.recurrent.nrows(), |unit, _| activity(unit))
    }

    /// x′ = tanh(Wᶜx + Wᵉu), where u is the observation and one act (equation 9.1).
    fn activity(&self, mut echo: DVector<f64>, candidate: Features<'_>) -> Vec<f32> {
        for (input, value) in self.inputs.active(candidate) {
            echo.axpy(value, &self.incoming.column(input), 1.0);
        }
        echo.iter().map(|&excitation| (excitation as f32).tanh()).collect()
    }

    /// Each candidate as the activity that it would cause, and a constant (algorithm 9.1).
    fn imagine(&self, state: &State, candidates: &Choices) -> Choices {
        let (echo, mut choices) = (self.echo(state), Choices::new(Vec::new()));
        for candidate in candidates.iter() {
            let readout = candidate.kind.min(self.layout.kinds.len() - 1);
            choices.push(&self.layout, readout, [1.0].into_iter().chain(self.activity(echo.clone(), candidate)));
        }
        choices
    }
}

impl Task for Echo {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn opening(&self, domain: &Domain, state: &State) -> Utterance {
        self.task.opening(domain, state)
    }

    /// The network moves on by what was really said, which may not be what was chosen.
    fn note_said(&self, domain: &Domain, state: &mut State) {
        let spoken = self.task.describe(domain, state, &state.said);
        let spoken = spoken.unwrap_or_else(|| self.task.scripted(domain, state, &state.said));
        state.feature_memory = self.activity(self.echo(state), spoken.get(0));
        self.task.note_said(domain, state);
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        self.task.note_heard(domain, state, heard);
    }

    fn demand(&self, domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        self.task.demand(domain, state, heard)
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let menu = self.task.menu(domain, state);
        Menu { choices: self.imagine(state, &menu.choices), ..menu }
    }

    fn scripted(&self, domain: &Domain, state: &State, act: &Act) -> Choices {
        self.imagine(state, &self.task.scripted(domain, state, act))
    }

    fn describe(&self, domain: &Domain, state: &State, act: &Act) -> Option<Choices> {
        Some(self.imagine(state, &self.task.describe(domain, state, act)?))
    }

    fn wording(&self, domain: &Domain, state: &State, act: &Act) -> Option<String> {
        self.task.wording(domain, state, act)
    }

    fn verdict(&self, state: &State) -> Option<bool> {
        self.task.verdict(state)
    }

    fn grade(&self, state: &State) -> Option<f32> {
        self.task.grade(state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::tutor::{Tutor, View};
    use crate::testing::bundled;

    #[test]
    fn the_units_tell_histories_apart_and_slowly_forget_them() {
        let mut agent = bundled("french");
        Arc::get_mut(&mut agent.manager.domain).unwrap().course.may_skip_lessons = true;
        let tutor = Tutor::new(agent.domain().course.clone(), View::Observation);
        let (domain, echo) = (agent.domain(), Echo::new(Arc::new(tutor), EchoSettings::default(), 1));
        let after = |first: usize, lessons: usize| {
            let mut state = State::new(domain);
            for choice in [first].into_iter().chain(vec![0; lessons]) {
                let Menu { acts, choices, .. } = echo.menu(domain, &state);
                state.said = acts[choice].clone();
                echo.note_said(domain, &mut state);
                assert!(state.feature_memory.ends_with(&choices.get(choice).own[1..]), "it moves as it imagined");
            }
            state.feature_memory
        };
        let gap = |lessons| after(0, lessons).iter().zip(after(1, lessons)).map(|(a, b)| (a - b).abs()).sum::<f32>();
        assert!(gap(3) > 1.0 && gap(40) < 0.01, "{} {}", gap(3), gap(40));
    }
}
