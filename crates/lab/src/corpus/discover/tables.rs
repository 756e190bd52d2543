//! Estimates the POMDP's tables from the corpus, backing off where it has few turns (section 5 of the paper).

use std::collections::BTreeSet;

use compact_str::format_compact;
use ndarray::{Array1, Array2, Array3, ArrayView1, Axis, s};

use super::cluster::States;
use super::traces::{Trace, turns};
use crate::act::Text;
use crate::domain::Reward;
use crate::task::discovered::{Classifier, Pomdp};

const DISCOUNT: f64 = 0.95;

/// Witten and Bell's estimate: the fallback counts once for each distinct outcome that was seen.
fn backed_off(counts: ArrayView1<'_, f64>, fallback: &Array1<f64>) -> Array1<f64> {
    let novelty = counts.iter().map(|count| count.min(1.0)).sum::<f64>().max(1.0);
    (&counts + novelty * fallback) / (counts.sum() + novelty)
}

fn normalised(weights: Array1<f64>) -> Array1<f64> {
    &weights / weights.sum()
}

/// What the corpus shows. Where a table has one more state than were discovered, the last is the start.
struct Counts {
    /// Indexed [a, s, s′].
    moves: Array3<f64>,
    /// The scores of what the classifier made of each state's turns, indexed [s, o].
    confusions: Array2<f64>,
    /// The calls that ended in each state, those of them with a known outcome, and the successes.
    endings: Array1<f64>,
    judged: Array1<f64>,
    successes: Array1<f64>,
}

impl Counts {
    fn of(traces: &[Trace], states: &States, classifier: &Classifier, actions: &[Text]) -> Self {
        let size = states.0.len();
        let mut counts = Self {
            moves: Array3::zeros((actions.len(), size + 1, size)),
            confusions: Array2::zeros((size, size)),
            endings: Array1::zeros(size + 1),
            judged: Array1::zeros(size + 1),
            successes: Array1::zeros(size + 1),
        };
        let mut classify = classifier.remembering();
        for trace in traces {
            let mut from = size;
            for (turn, to) in trace.turns.iter().zip(states.path(trace)) {
                counts.moves[[actions.partition_point(|action| *action < turn.action), from, to]] += 1.0;
                turn.heard.iter().for_each(|(vector, score)| counts.confusions[[to, classify(vector)]] += score);
                from = to;
            }
            counts.endings[from] += 1.0;
            counts.judged[from] += f64::from(trace.success.is_some());
            counts.successes[from] += f64::from(trace.success == Some(true));
        }
        counts
    }
}

/// The states are the discovered ones, then the paper's `start` and `end`.
///
/// Callers end calls, and rules close them, so ending is a property of a state and no action.
pub fn estimate(traces: &[Trace], states: &States, classifier: &Classifier, reward: Reward) -> Pomdp {
    let actions = Vec::from_iter(BTreeSet::from_iter(turns(traces).map(|turn| turn.action.clone())));
    let Counts { moves, confusions, endings, judged, successes } = Counts::of(traces, states, classifier, &actions);
    let size = states.0.len();
    let (start, end, silence) = (size, size + 1, size);
    let names = |extra: &[&str]| {
        Vec::from_iter((1..=size).map(|state| format_compact!("{state}")).chain(extra.iter().map(|&name| name.into())))
    };
    let mut pomdp = Pomdp {
        states: names(&["start", "end"]),
        observations: names(&["none"]),
        discount: DISCOUNT,
        start: Array1::from_shape_fn(size + 2, |state| f64::from(state == start)),
        transition: Array3::zeros((actions.len(), size + 2, size + 2)),
        emission: Array3::zeros((actions.len(), size + 2, size + 1)),
        reward: Array2::zeros((actions.len(), size + 2)),
        actions,
    };

    let (by_state, by_action) = (moves.sum_axis(Axis(0)), moves.sum_axis(Axis(1)));
    let overall = normalised(by_state.sum_axis(Axis(0)));
    let usual_success = (successes.sum() + 1.0) / (judged.sum() + 2.0);
    let (turn, success) = (f64::from(reward.turn), f64::from(reward.success));
    for (action, state) in ndarray::indices((pomdp.actions.len(), start + 1)) {
        // Generalised parallel back-off: p(s′ | s) and p(s′ | a) both have their say, by their geometric mean.
        let fallback = (backed_off(by_state.row(state), &overall) * backed_off(by_action.row(action), &overall)).sqrt();
        let seen = moves.slice(s![action, state, ..]);
        let ending = endings[state] / (endings[state] + by_state.row(state).sum()).max(1.0);
        let onward = (1.0 - ending) * backed_off(seen, &normalised(fallback));
        pomdp.transition.slice_mut(s![action, state, ..size]).assign(&onward);
        pomdp.transition[[action, state, end]] = ending;

        // Back-off flatters an action that was seldom tried in a state, so it pays for what is not known of it.
        let doubt = success / (1.0 + seen.sum());
        let prize = success * (successes[state] + usual_success) / (judged[state] + 1.0);
        pomdp.reward[[action, state]] = turn + ending * prize - (1.0 - ending) * doubt;
    }
    pomdp.transition.slice_mut(s![.., end, end]).fill(1.0);

    // As in the paper, p(o | a, s′) = p(o | s′).
    for (state, seen) in confusions.rows().into_iter().enumerate() {
        pomdp.emission.slice_mut(s![.., state, ..size]).assign(&backed_off(seen, &overall));
    }
    pomdp.emission.slice_mut(s![.., start.., silence]).fill(1.0);
    pomdp
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn back_off_gives_way_as_counts_grow() {
        let fallback = array![0.5, 0.5];
        let first = |count| backed_off(array![count, 0.0].view(), &fallback)[0];
        assert_eq!([0.0, 1.0, 99.0].map(first), [0.5, 0.75, 0.995]);
    }
}
