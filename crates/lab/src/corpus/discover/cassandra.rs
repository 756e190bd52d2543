//! Writes a POMDP in Cassandra's `.pomdp` format, which most solvers read.

use std::fmt;

use ndarray::ArrayView1;

use crate::act::Text;
use crate::task::discovered::Pomdp;

pub struct Cassandra<'a>(pub &'a Pomdp);

/// The format allows only ASCII names that begin with a letter, and keeps words such as `start` for itself.
fn identifiers(prefix: &str, names: &[Text]) -> Vec<String> {
    let identifier = |(number, name): (usize, &Text)| {
        let words = name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        words.fold(format!("{prefix}{number}"), |identifier, word| identifier + "-" + word)
    };
    (1..).zip(names).map(identifier).collect()
}

/// With no exponents, which some parsers refuse, and enough digits for a row to sum to 1 within their tolerance.
fn row(numbers: ArrayView1<'_, f64>) -> String {
    Vec::from_iter(numbers.iter().map(|number| format!("{number:.10}"))).join(" ")
}

impl fmt::Display for Cassandra<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pomdp = self.0;
        let (states, actions) = (identifiers("s", &pomdp.states), identifiers("a", &pomdp.actions));
        writeln!(f, "discount: {}\nvalues: reward", pomdp.discount)?;
        writeln!(f, "states: {}\nactions: {}", states.join(" "), actions.join(" "))?;
        writeln!(f, "observations: {}", identifiers("o", &pomdp.observations).join(" "))?;
        writeln!(f, "start: {}", row(pomdp.start.view()))?;
        for (letter, table) in [("T", &pomdp.transition), ("O", &pomdp.emission)] {
            for (action, matrix) in actions.iter().zip(table.outer_iter()) {
                writeln!(f, "\n{letter}: {action}")?;
                matrix.rows().into_iter().try_for_each(|numbers| writeln!(f, "{}", row(numbers)))?;
            }
        }
        writeln!(f)?;
        for ((action, state), reward) in pomdp.reward.indexed_iter() {
            writeln!(f, "R: {} : {} : * : * {reward:.6}", actions[action], states[state])?;
        }
        Ok(())
    }
}
