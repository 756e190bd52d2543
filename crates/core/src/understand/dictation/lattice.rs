//! The ways to hear some dictation, and the chance of hearing it so if a given string was said.

use super::sounds::{Chances, Sounds};
use super::tokens::Token;
use crate::domain::shape::{Class, SYMBOLS, Shape};

/// The chance of a character that nobody said, and of a digit and of a letter heard twice.
const EXTRA: f32 = 0.001;
const STUTTER: [f32; 2] = [0.003, 0.02];
/// The chance that a character is lost: in the middle, before the recording began, and after it was cut off.
const LOST: f32 = 0.008;
const LOST_AT_START: f32 = 0.04;
const LOST_AT_END: f32 = 0.12;
/// The chance that one written zero stands for two: "oh oh" has no gap to count by.
const MERGED_ZEROS: f32 = 0.05;
/// A way through that is this much less likely than the best adds next to nothing to any character's chance.
const UNFELT: f32 = 1e-7;
/// Sounds past this many are not heard, which bounds the work.
const MOST_ARCS: usize = 96;

/// One sound, between two points in the dictation.
struct Arc<'a> {
    from: usize,
    to: usize,
    weight: f32,
    chances: &'a Chances,
    /// Its mean chance, for a digit and for a letter.
    means: [f32; 2],
    /// Its weight as no character at all.
    skip: f32,
}

/// A weight for each point.
pub type Row = Vec<f32>;

pub struct Lattice<'a> {
    /// Every arc into a point comes before those out of it.
    arcs: Vec<Arc<'a>>,
    /// For each point, the chance that a character was lost there.
    lost: Row,
    end: usize,
}

fn mean(chances: &[f32]) -> f32 {
    chances.iter().sum::<f32>() / chances.len() as f32
}

impl<'a> Lattice<'a> {
    pub fn new(tokens: &[Token], sounds: &'a Sounds) -> Self {
        let mut arcs = Vec::new();
        let mut points = 1;
        let mut start = 0;
        let mut previous = None;
        for token in tokens.iter().filter(|token| !token.runs.is_empty()) {
            if arcs.len() >= MOST_ARCS {
                break;
            }
            let end = points;
            points += 1;
            for (rank, run) in token.runs.iter().enumerate() {
                let mut from = start;
                let mut before = previous;
                for (at, &sound) in run.symbols.iter().enumerate() {
                    let is_last = at + 1 == run.symbols.len();
                    let to = if is_last { end } else { points };
                    points += usize::from(!is_last);
                    let weight = if at == 0 { run.weight } else { 1.0 };
                    let chances = sounds.chances(run.clarity, sound);
                    let means = [mean(&chances[..10]), mean(&chances[10..])];
                    let skip = weight
                        * if before == Some(sound) { STUTTER[usize::from(!Class::DIGITS.has(sound))] } else { EXTRA };
                    if sound == 0 && rank == 0 {
                        let weight = weight * MERGED_ZEROS;
                        arcs.push(Arc { from, to: points, weight, chances, means, skip: 0.0 });
                        arcs.push(Arc { from: points, to, weight: 1.0, chances, means, skip: 0.0 });
                        points += 1;
                    }
                    arcs.push(Arc { from, to, weight, chances, means, skip });
                    (from, before) = (to, Some(sound));
                }
                if rank == 0 && token.noise > 0.0 {
                    let chances = sounds.chances(run.clarity, 0);
                    arcs.push(Arc { from: start, to: end, weight: 0.0, chances, means: [0.0; 2], skip: token.noise });
                }
            }
            previous = token.runs[0].symbols.last().copied();
            start = end;
        }
        let mut lost = vec![LOST; points];
        lost[0] = LOST_AT_START;
        lost[start] = LOST_AT_END;
        Self { arcs, lost, end: start }
    }

    fn skip_forward(&self, mut row: Row) -> Row {
        self.arcs.iter().for_each(|arc| row[arc.to] += row[arc.from] * arc.skip);
        row
    }

    fn skip_back(&self, mut row: Row) -> Row {
        self.arcs.iter().rev().for_each(|arc| row[arc.from] += row[arc.to] * arc.skip);
        row
    }

    fn only(&self, point: usize) -> Row {
        let mut row = vec![0.0; self.lost.len()];
        row[point] = 1.0;
        row
    }

    /// A fixed character is as well left out as said.
    fn losing(&self, row: &[f32], is_fixed: bool) -> Row {
        if is_fixed { row.into() } else { row.iter().zip(&self.lost).map(|(weight, lost)| weight * lost).collect() }
    }

    /// The chance of having come to each point before anything is said.
    pub fn start(&self) -> Row {
        self.skip_forward(self.only(0))
    }

    /// The same after one more character. A fixed one need not be said.
    pub fn advance(&self, row: &[f32], said: u8, is_fixed: bool) -> Row {
        let mut next = self.losing(row, is_fixed);
        self.arcs.iter().for_each(|arc| next[arc.to] += row[arc.from] * arc.weight * arc.chances[usize::from(said)]);
        self.skip_forward(next)
    }

    /// The chance of the rest of the dictation from each point, once nothing is left to say.
    pub fn finish(&self) -> Row {
        self.skip_back(self.only(self.end))
    }

    /// The same with one more character to say, of which only the class is known.
    pub fn retreat(&self, row: &[f32], class: Class, is_fixed: bool) -> Row {
        let kind = usize::from(!Class::DIGITS.members().any(|digit| class.has(digit)));
        let mut before = self.losing(row, is_fixed);
        self.arcs.iter().for_each(|arc| before[arc.from] += row[arc.to] * arc.weight * arc.means[kind]);
        self.skip_back(before)
    }

    /// Adds, for each character that may come between what was said and what is left, the chance of the dictation.
    pub fn add_next(&self, said: &[f32], left: &[f32], is_fixed: bool, scale: f32, sums: &mut [f32; SYMBOLS]) {
        let lost_at = |((said, left), lost): ((&f32, &f32), &f32)| said * left * if is_fixed { 1.0 } else { *lost };
        let lost: f32 = said.iter().zip(left).zip(&self.lost).map(lost_at).sum();
        let mut added = [lost; SYMBOLS];
        let through = |arc: &Arc<'_>| said[arc.from] * arc.weight * left[arc.to];
        let best = self.arcs.iter().map(through).fold(0.0, |best, one| if one > best { one } else { best });
        for (arc, through) in self.arcs.iter().map(|arc| (arc, through(arc))).filter(|it| it.1 > UNFELT * best) {
            added.iter_mut().zip(*arc.chances).for_each(|(sum, chance)| *sum += through * chance);
        }
        sums.iter_mut().zip(added).for_each(|(sum, added)| *sum += scale * added);
    }

    /// The chance of the dictation if a string of this shape was said.
    pub fn chance(&self, shape: &Shape, said: &[u8]) -> f32 {
        let characters = said.iter().zip(&shape.positions);
        characters.fold(self.start(), |row, (&symbol, position)| self.advance(&row, symbol, position.is_fixed))
            [self.end]
    }

    pub fn after(&self, row: Row, said: &[u8]) -> Row {
        said.iter().fold(row, |row, &symbol| self.advance(&row, symbol, false))
    }

    /// The chance of each point's past and of its future, where other letters may come before and after a stretch.
    pub fn around(&self, has_before: bool, has_after: bool, cut: f32) -> (Row, Row) {
        let mut before = self.only(0);
        let mut after = self.only(self.end);
        if has_before {
            self.arcs.iter().for_each(|arc| before[arc.to] += before[arc.from] * arc.as_any_letter());
            before.iter_mut().skip(1).for_each(|weight| *weight *= cut);
        }
        if has_after {
            self.arcs.iter().rev().for_each(|arc| after[arc.from] += after[arc.to] * arc.as_any_letter());
            after.iter_mut().for_each(|weight| *weight *= cut);
            after[self.end] = 1.0;
        }
        (self.skip_forward(before), after)
    }

    /// The chance of the dictation if any letters at all were said.
    pub fn unrelated(&self) -> f32 {
        self.around(true, false, 1.0).0[self.end].max(f32::MIN_POSITIVE)
    }
}

impl Arc<'_> {
    fn as_any_letter(&self) -> f32 {
        self.weight * self.means[1] + self.skip
    }
}
