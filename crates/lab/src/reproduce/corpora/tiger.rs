//! The Tiger problem, a POMDP whose exact value is known: a check on the solver.

use ndarray::{Array2, array, stack};
use rand::SeedableRng;

use crate::corpus::discover::{Cassandra, Settings, solve};
use crate::reproduce::{Finding, Run};
use crate::simulate::Dice;
use crate::task::discovered::Pomdp;

/// Listening costs 1 and is right 85 times in 100. A door pays 10, or costs 100 with the tiger behind it,
/// and then the game starts again.
fn tiger() -> Pomdp {
    let sides = || vec!["left".into(), "right".into()];
    let (afresh, heard) = (Array2::from_elem((2, 2), 0.5), array![[0.85, 0.15], [0.15, 0.85]]);
    Pomdp {
        states: sides(),
        actions: vec!["listen".into(), "open left".into(), "open right".into()],
        observations: sides(),
        discount: 0.95,
        start: array![0.5, 0.5],
        transition: stack![ndarray::Axis(0), Array2::eye(2), afresh, afresh],
        emission: stack![ndarray::Axis(0), heard, afresh, afresh],
        reward: array![[-1.0, -1.0], [-100.0, 10.0], [10.0, -100.0]],
    }
}

fn value(pomdp: &Pomdp, seed: u64) -> f64 {
    solve(pomdp, Settings::default().beliefs, &mut Dice::seed_from_u64(seed)).last.values.at(&pomdp.start).1
}

pub fn run(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let tiger = tiger();
    run.write("tiger.pomdp", Cassandra(&tiger).to_string())?;
    Ok(vec![Finding::new("value at the uniform belief", run.each_seed(|seed| Ok(value(&tiger, seed)))?)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solver_reaches_the_known_value() {
        let value = value(&tiger(), 1);
        assert!((value - 19.37).abs() < 0.005, "{value}");
    }

    #[test]
    fn the_policy_opens_a_door_after_hearing_the_tiger_twice_behind_the_other() {
        let tiger = tiger();
        let values = solve(&tiger, 50, &mut Dice::seed_from_u64(1)).last.values;
        let once = tiger.update(&tiger.start, 0, &[(0, 1.0)]);
        let twice = tiger.update(&once, 0, &[(0, 1.0)]);
        assert_eq!([&tiger.start, &once, &twice].map(|belief| values.action(belief)), [0, 0, 2]);
    }

    #[test]
    fn the_problem_is_written_in_cassandras_format() {
        let text = Cassandra(&tiger()).to_string();
        let head =
            "discount: 0.95\nvalues: reward\nstates: s1-left s2-right\nactions: a1-listen a2-open-left a3-open-right\n";
        assert!(text.starts_with(head), "{text}");
        assert!(text.contains("\nO: a1-listen\n0.8500000000 0.1500000000\n0.1500000000 0.8500000000\n"));
        assert!(text.contains("\nR: a2-open-left : s1-left : * : * -100.000000\n"));
    }
}
