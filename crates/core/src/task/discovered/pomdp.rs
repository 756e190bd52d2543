//! A finite POMDP, its belief update, and value functions over its beliefs.

use ndarray::{Array1, Array2, Array3, ArrayView1, Axis, s};
use serde::{Deserialize, Serialize};

use crate::act::Text;

/// A probability for each state.
pub type Belief = Array1<f64>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pomdp {
    pub states: Vec<Text>,
    pub actions: Vec<Text>,
    pub observations: Vec<Text>,
    pub discount: f64,
    pub start: Belief,
    /// p(s′ | s, a), equation 3, indexed [a, s, s′].
    pub transition: Array3<f64>,
    /// p(o | a, s′), equation 9, indexed [a, s′, o].
    pub emission: Array3<f64>,
    /// The expected immediate reward, indexed [a, s].
    pub reward: Array2<f64>,
}

/// V(b) = maxᵢ αᵢ·b
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValueFunction {
    /// One α a row.
    pub alphas: Array2<f64>,
    /// The action that each begins with.
    pub actions: Vec<usize>,
}

/// The position and size of the first largest entry.
fn peak(values: ArrayView1<'_, f64>) -> (usize, f64) {
    values.iter().copied().enumerate().fold((0, f64::MIN), |peak, next| if next.1 > peak.1 { next } else { peak })
}

impl ValueFunction {
    /// The position of the best α at a belief, and the value there.
    pub fn at(&self, belief: &Belief) -> (usize, f64) {
        peak(self.alphas.dot(belief).view())
    }

    pub fn action(&self, belief: &Belief) -> usize {
        self.actions[self.at(belief).0]
    }
}

impl Pomdp {
    /// Whether the tables agree in size. Check whatever comes from a file.
    pub fn fits(&self, values: &ValueFunction) -> bool {
        let (states, actions) = (self.states.len(), self.actions.len());
        self.start.len() == states
            && self.transition.dim() == (actions, states, states)
            && self.emission.dim() == (actions, states, self.observations.len())
            && self.reward.dim() == (actions, states)
            && values.alphas.dim() == (values.actions.len(), states)
            && !values.actions.is_empty()
            && values.actions.iter().all(|&action| action < actions)
    }

    fn predict(&self, belief: &Belief, action: usize) -> Belief {
        belief.dot(&self.transition.index_axis(Axis(0), action))
    }

    /// b′(s′) ∝ Σₒ wₒ p(o | a, s′) Σₛ p(s′ | s, a) b(s): equation 1, for a weighted list of observations.
    /// Observations that the model rules out leave the prediction as it is.
    pub fn update(&self, belief: &Belief, action: usize, observed: &[(usize, f64)]) -> Belief {
        let mut likelihood = Belief::zeros(belief.len());
        for &(observation, weight) in observed {
            likelihood.scaled_add(weight, &self.emission.slice(s![action, .., observation]));
        }
        let predicted = self.predict(belief, action);
        let joint = likelihood * &predicted;
        let evidence = joint.sum();
        if evidence > 0.0 { joint / evidence } else { predicted }
    }

    /// The α of taking `action` at `belief` and following `values` from then on, so that Q(b, a) = α·b:
    /// α(s) = r(s, a) + γ Σₛ′ p(s′ | s, a) Σₒ p(o | a, s′) αₒ(s′), with αₒ the best for the belief after o.
    pub fn back_up(&self, values: &ValueFunction, belief: &Belief, action: usize) -> Array1<f64> {
        let emission = self.emission.index_axis(Axis(0), action);
        // [o, i]: αᵢ at the belief after o, up to a factor that does not change which is best.
        let prospects = (&emission.t() * &self.predict(belief, action)).dot(&values.alphas.t());
        let mut future = Array1::zeros(belief.len());
        for (prospects, emission) in prospects.rows().into_iter().zip(emission.columns()) {
            let alpha = values.alphas.row(peak(prospects).0);
            ndarray::azip!((future in &mut future, &emission in emission, &alpha in alpha) *future += emission * alpha);
        }
        self.discount * self.transition.index_axis(Axis(0), action).dot(&future) + self.reward.row(action)
    }
}
