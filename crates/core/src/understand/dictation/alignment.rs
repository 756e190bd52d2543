//! Lines a sentence up with the value that was later confirmed, to find what its stray words stood for.

use jiff::civil::Date;

use super::stand_ins::{Role, characters};
use crate::act::Text;
use crate::domain::shape::symbols;
use crate::domain::{Field, FieldType};
use crate::policy::{Meant, WordHash};
use crate::understand::Understander;

/// What it costs for a stray word to stand for one part or for none, and for a part to be lost, added or misheard.
const STRAY: usize = 2;
const MISTAKE: usize = 3;
/// A sentence is about a value only if this many of its parts came as they are.
const LEAST_ANCHORS: usize = 2;
/// A word may be a month or that month's number. One with more meanings than that tells nothing.
const MOST_MEANINGS: usize = 2;
const ZERO: Meant = Meant::Character('0');

pub struct Alignment {
    /// 0 for a sentence that gives just the value.
    pub cost: usize,
    /// Each stray word, and what it may have stood for.
    pub strays: Vec<(Text, WordHash, Vec<Meant>)>,
}

/// One character of a plain word, or the whole of another word.
struct Piece {
    readings: Vec<Vec<Meant>>,
    /// What it costs as no part of the value.
    skip: usize,
    stray: Option<(Text, WordHash)>,
}

/// From one place in the pieces and the parts to a later one.
struct Step {
    to: (usize, usize),
    cost: usize,
    is_stand_in: bool,
}

/// The runs of parts that a caller may give a value as.
fn ways_to_say(field: &Field, value: &str) -> Vec<Vec<Meant>> {
    let written = |text: &str| characters(&symbols(text));
    let Some(date) = value.parse::<Date>().ok().filter(|_| field.kind == FieldType::Date) else {
        return vec![written(value)];
    };
    let figures = |format: &str| written(&date.strftime(format).to_string());
    let [days, years] = [["%-d", "%d"], ["%Y", "%y"]].map(|formats| formats.map(figures));
    let months = [vec![Meant::Month(date.month() as u8)], figures("%-m"), figures("%m")];
    let mut ways = Vec::new();
    for day in &days {
        for month in &months {
            for year in &years {
                let orders = [[day, month, year], [month, day, year], [year, month, day]];
                ways.extend(orders.map(|order| order.map(Vec::as_slice).concat()));
            }
        }
    }
    ways.sort();
    ways.dedup();
    ways
}

#[inline]
fn for_each_step(pieces: &[Piece], parts: &[Meant], (at, part): (usize, usize), mut take: impl FnMut(Step)) {
    let step = |to, cost| Step { to, cost, is_stand_in: false };
    if part < parts.len() {
        take(step((at, part + 1), MISTAKE));
    }
    let Some(piece) = pieces.get(at) else { return };
    take(step((at + 1, part), piece.skip));
    for reading in piece.readings.iter().filter(|reading| parts[part..].starts_with(reading)) {
        take(step((at + 1, part + reading.len()), 0));
    }
    if part < parts.len() {
        let is_stand_in = piece.stray.is_some();
        take(Step { to: (at + 1, part + 1), cost: if is_stand_in { STRAY } else { MISTAKE }, is_stand_in });
    }
}

/// What any alignment must cost, for the parts that no piece can give, or the pieces that no part is left for.
fn least_cost(pieces: &[Piece], parts: &[Meant]) -> usize {
    let given = || pieces.iter().flat_map(|piece| &piece.readings).flatten();
    let is_lacking = |&(at, part): &(usize, &Meant)| {
        parts[..=at].iter().filter(|&it| it == part).count() > given().filter(|&it| it == part).count()
    };
    let spare = pieces.iter().filter(|piece| piece.skip > 0).count().saturating_sub(parts.len());
    STRAY * parts.iter().enumerate().filter(is_lacking).count().max(spare)
}

/// The edit distance if it is at most `dearest`, and each piece that stands in for a part on any of the cheapest paths.
fn cheapest(pieces: &[Piece], parts: &[Meant], dearest: usize) -> Option<(usize, Vec<(usize, Meant)>)> {
    let places = || (0..=pieces.len()).flat_map(|at| (0..=parts.len()).map(move |part| (at, part)));
    let cell = |(at, part): (usize, usize)| at * (parts.len() + 1) + part;
    let mut left = vec![0; cell((pieces.len() + 1, 0))];
    for place in places().rev().skip(1) {
        let mut least = usize::MAX;
        for_each_step(pieces, parts, place, |step| least = least.min(step.cost + left[cell(step.to)]));
        left[cell(place)] = least;
    }
    if left[0] > dearest {
        return None;
    }
    let mut is_reached = vec![false; left.len()];
    is_reached[0] = true;
    let mut stand_ins = Vec::new();
    for place @ (at, part) in places() {
        if !is_reached[cell(place)] {
            continue;
        }
        for_each_step(pieces, parts, place, |Step { to, cost, is_stand_in }| {
            if cost + left[cell(to)] == left[cell(place)] {
                is_reached[cell(to)] = true;
                stand_ins.extend(is_stand_in.then(|| (at, parts[part])));
            }
        });
    }
    Some((left[0], stand_ins))
}

impl Understander {
    fn pieces(&self, field: &Field, sentence: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for word in self.pack.splitter.split(sentence) {
            match self.role(field, &word) {
                Role::Dictated { parts, .. } => {
                    // "Fifty-five" may be written "50 5".
                    let figures = parts.iter().rposition(|&part| part != ZERO).map_or(parts.len(), |last| last + 1);
                    let skip = |at| if at < figures { MISTAKE } else { 0 };
                    let piece = |(at, part)| Piece { readings: vec![vec![part]], skip: skip(at), stray: None };
                    pieces.extend(parts.into_iter().enumerate().map(piece));
                }
                Role::Link { readings } => pieces.push(Piece { readings, skip: 0, stray: None }),
                Role::Stray { hash, readings } => {
                    pieces.push(Piece { readings, skip: STRAY, stray: Some((word.text, hash)) });
                }
            }
        }
        pieces
    }

    /// `None` if the sentence is too far from the value to have been an attempt at it.
    pub fn align(&self, field: &Field, sentence: &str, value: &str) -> Option<Alignment> {
        let pieces = self.pieces(field, sentence);
        let mut ways = Vec::from_iter(ways_to_say(field, value).into_iter().map(|it| (least_cost(&pieces, &it), it)));
        ways.sort();
        let mut best = usize::MAX;
        let near = |(least, parts): (usize, Vec<Meant>)| {
            let dearest = (STRAY * parts.len().checked_sub(LEAST_ANCHORS)?).min(parts.len() + STRAY).min(best);
            (least <= dearest).then(|| cheapest(&pieces, &parts, dearest))?.inspect(|(cost, _)| best = *cost)
        };
        let ways = Vec::from_iter(ways.into_iter().filter_map(near));
        let cost = ways.iter().map(|(cost, _)| *cost).min()?;
        let stray = |(at, piece): (usize, Piece)| {
            let (word, hash) = piece.stray?;
            let stand_ins = ways.iter().filter(|way| way.0 == cost).flat_map(|(_, stand_ins)| stand_ins);
            let mut meant = Vec::from_iter(stand_ins.filter(|(of, _)| *of == at).map(|(_, meant)| *meant));
            meant.sort();
            meant.dedup();
            (meant.len() <= MOST_MEANINGS).then_some((word, hash, meant))
        };
        Some(Alignment { cost, strays: pieces.into_iter().enumerate().filter_map(stray).collect() })
    }
}
