//! The picture of the flow between states: one row a state, with arcs onward at the left and back at the right.

use serde::Serialize;

use super::portrait::Portrait;

/// In pixels: the height of a row, the room for arcs on each side, and the width of the rows between them.
const ROW: f64 = 36.0;
const ONWARD: f64 = 270.0;
const BACK: f64 = 150.0;
const WIDTH: f64 = 620.0;
const THICKEST: f64 = 12.0;
/// More arcs than this for each state would hide each other.
const ARCS_A_STATE: usize = 3;

#[derive(Serialize)]
pub struct Flow {
    width: f64,
    height: f64,
    left: f64,
    row_width: f64,
    row_height: f64,
    /// Thickest first, so that thin ones stay in sight.
    arcs: Vec<Arc>,
}

#[derive(Serialize)]
struct Arc {
    from: usize,
    to: usize,
    turns: usize,
    path: String,
    thickness: f64,
}

impl Flow {
    pub fn of(states: &[Portrait]) -> Self {
        let steps = states.iter().flat_map(|from| from.next.iter().map(|&(to, turns)| (from.number, to, turns)));
        let mut steps = Vec::from_iter(steps.filter(|(from, to, _)| from != to));
        steps.sort_by_key(|&(_, _, turns)| std::cmp::Reverse(turns));
        steps.truncate(ARCS_A_STATE * states.len());
        let most_turns = steps.first().map_or(1, |&(_, _, turns)| turns);
        let longest = steps.iter().map(|(from, to, _)| from.abs_diff(*to)).max().unwrap_or(1);
        let arc = |&(from, to, turns): &(usize, usize, usize)| {
            let [start, end] = [from, to].map(|state| ROW * (state as f64 - 0.5));
            let (x, room) = if to > from { (ONWARD, ONWARD) } else { (ONWARD + WIDTH, BACK) };
            let reach = (room - THICKEST) * (from.abs_diff(to) as f64 / longest as f64).powf(0.75);
            let path = format!("M{x} {start}A{reach:.0} {} 0 0 0 {x} {end}", (end - start).abs() / 2.0);
            Arc { from, to, turns, path, thickness: (THICKEST * turns as f64 / most_turns as f64).max(0.8) }
        };
        Self {
            width: ONWARD + WIDTH + BACK,
            height: ROW * states.len() as f64,
            left: ONWARD,
            row_width: WIDTH,
            row_height: ROW,
            arcs: steps.iter().map(arc).collect(),
        }
    }
}
