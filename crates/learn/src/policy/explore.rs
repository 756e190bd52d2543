//! Explicit distributions over candidates, so that every choice is logged with its probability.

use super::{PerCandidate, best};

/// The odds that are added for every candidate, so that the log says something of each. They fall with the square of how
/// surely it is worse. All are harmless, since rules and never the learner close, hand off and submit.
const FLOOR: f64 = 0.003;
/// A logistic curve of this slope follows the normal distribution function to within 0.01.
const PROBIT: f64 = 1.702;
/// The share of its size that a deviation counts for. Callers pay for exploration, and the plain posterior odds explore
/// more than even a policy that starts from nothing has use for.
pub const BOLD: f64 = 0.5;
/// The same for a policy that starts well. It tries only acts that are nearly tied, which costs next to nothing.
pub const CAUTIOUS: f64 = 0.12;

/// ε-greedy: the favourite, but for a share `epsilon` of choices made at random.
pub fn around(favourite: usize, candidates: usize, epsilon: f64) -> PerCandidate {
    (0..candidates)
        .map(|candidate| epsilon / candidates as f64 + (1.0 - epsilon) * f64::from(candidate == favourite))
        .collect()
}

/// Weighs each candidate by the odds that it is really better than the best one.
/// `gap_deviation` gives the standard deviation of a candidate's gap to that best one.
pub fn by_uncertainty(values: &[f64], boldness: f64, gap_deviation: impl Fn(usize) -> f64) -> PerCandidate {
    let leader = best(values);
    // How many deviations each is behind the leader.
    let behind = |candidate: usize| match candidate == leader {
        true => 0.0,
        false => (values[leader] - values[candidate]) / gap_deviation(candidate).max(1e-9),
    };
    let behind: PerCandidate = (0..values.len()).map(behind).collect();
    let odds = |behind: f64| (-PROBIT * behind / boldness).exp() + FLOOR / (1.0 + behind * behind);
    let total: f64 = behind.iter().map(|&behind| odds(behind)).sum();
    behind.iter().map(|&behind| odds(behind) / total).collect()
}

/// The candidate on which a uniform `draw` from [0, 1) falls.
pub fn sample(probabilities: &[f64], mut draw: f64) -> usize {
    let falls_here = |probability: &f64| {
        draw -= probability;
        draw < 0.0
    };
    probabilities.iter().position(falls_here).unwrap_or_else(|| best(probabilities))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uncertain_rival_is_tried_more_than_a_sure_loser() {
        let probabilities =
            by_uncertainty(&[9.5, 10.0, 9.5], BOLD, |candidate| if candidate == 0 { 2.0 } else { 0.01 });
        assert!(probabilities[1] > probabilities[0] && probabilities[0] > 0.2);
        assert!(probabilities[2] > 0.0 && probabilities[2] < 1e-5);
        assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn draws_fall_in_proportion() {
        let picks: Vec<usize> = [0.0, 0.24, 0.26, 0.99].iter().map(|&draw| sample(&[0.25, 0.0, 0.75], draw)).collect();
        assert_eq!(picks, [0, 0, 2, 2]);
    }
}
