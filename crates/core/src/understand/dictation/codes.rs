//! Finds the strings of a field's shapes that best explain all attempts at once, by a beam over their characters.

use super::lattice::{Lattice, Row};
use crate::act::Text;
use crate::domain::shape::{Class, SYMBOLS, Shape, character};
use crate::domain::{Field, FieldType};

const BEAM: usize = 16;
/// Beginnings this much less likely than the best are dropped.
const HOPELESS: f64 = 1e-7;
/// The chance that an attempt has nothing to do with the value.
pub const IRRELEVANT: f32 = 0.02;
/// How much less likely a postcode is when its area is not a known one.
const UNKNOWN_AREA: f64 = 1e-3;
/// How much less likely each shape is than the one before it. Where a region has few lengths of phone number, nearly all have the first.
const RARER: f64 = 0.85;
const RARER_PHONE: f64 = 0.05;
const FEW_LENGTHS: usize = 3;

/// One hypothesis of one attempt.
pub struct Hearing<'a> {
    pub attempt: usize,
    pub weight: f32,
    pub lattice: Lattice<'a>,
}

#[derive(Clone)]
struct Beginning {
    shape: usize,
    symbols: Vec<u8>,
    prior: f64,
    likelihood: f64,
    /// One for each hearing.
    rows: Vec<Row>,
}

struct Search<'a> {
    field: &'a Field,
    hearings: &'a [Hearing<'a>],
    /// By shape, then by how many characters are said, then by hearing: the chance of the rest.
    left: Vec<Vec<Vec<Row>>>,
    /// For each attempt, one over its chance if any string at all was said.
    scales: Vec<f32>,
    areas: Vec<&'a str>,
}

/// Candidates with their scores, on no scale.
pub fn decode(field: &Field, hearings: &[Hearing<'_>], attempts: usize) -> Vec<(Text, f32)> {
    let search = Search::new(field, hearings, attempts);
    let has_usual_length =
        field.kind == FieldType::Phone && field.region.is_some_and(|it| it.phones.len() <= FEW_LENGTHS);
    let rarer = if has_usual_length { RARER_PHONE } else { RARER };
    let start = |shape: usize| Beginning {
        shape,
        symbols: Vec::new(),
        prior: rarer.powi(shape as i32),
        likelihood: 1.0,
        rows: hearings.iter().map(|hearing| hearing.lattice.start()).collect(),
    };
    let mut beam: Vec<Beginning> = (0..field.shapes.len()).map(start).collect();
    let mut whole = Vec::new();
    while !beam.is_empty() {
        let (done, rest): (Vec<_>, _) = search
            .extend(&beam)
            .into_iter()
            .partition(|one| one.symbols.len() == field.shapes[one.shape].positions.len());
        whole.extend(done);
        beam = rest;
    }
    // A caller who is misheard once tends to be misheard the same way again, so attempts count for less than their number.
    let score = |one: &Beginning| (one.prior * one.likelihood).powf((attempts as f64).powf(-0.3));
    let best = whole.iter().map(score).fold(f64::MIN_POSITIVE, f64::max);
    whole.iter().map(|one| (field.shapes[one.shape].write(one.symbols.clone()), (score(one) / best) as f32)).collect()
}

impl<'a> Search<'a> {
    fn new(field: &'a Field, hearings: &'a [Hearing<'a>], attempts: usize) -> Self {
        let backwards = |shape: &Shape| {
            let mut left = vec![Vec::from_iter(hearings.iter().map(|hearing| hearing.lattice.finish()))];
            for position in shape.positions.iter().rev() {
                let rows = hearings.iter().zip(&left[left.len() - 1]);
                left.push(rows.map(|(it, row)| it.lattice.retreat(row, position.class, position.is_fixed)).collect());
            }
            left.reverse();
            left
        };
        let left: Vec<_> = field.shapes.iter().map(backwards).collect();
        let mut chances = vec![0.0; attempts];
        for (hearing, row) in left.iter().flat_map(|shape| hearings.iter().zip(&shape[0])) {
            chances[hearing.attempt] += hearing.weight * row[0] / left.len() as f32;
        }
        let scales = chances.into_iter().map(|chance| if chance.is_normal() { 1.0 / chance } else { 0.0 }).collect();
        let region = field.region.filter(|_| field.kind == FieldType::Postcode);
        Self { field, hearings, left, scales, areas: region.iter().flat_map(|region| region.areas()).collect() }
    }

    /// The chance of each character coming next, before anything is heard.
    fn priors(&self, beginning: &Beginning) -> [f64; SYMBOLS] {
        let positions = &self.field.shapes[beginning.shape].positions;
        let class = positions[beginning.symbols.len()].class;
        let mut priors = [0.0; SYMBOLS];
        let letters = positions.iter().take_while(|position| position.class == Class::LETTERS).count();
        if self.areas.is_empty() || beginning.symbols.len() >= letters {
            class.members().for_each(|symbol| priors[usize::from(symbol)] = 1.0);
        } else {
            class.members().for_each(|symbol| priors[usize::from(symbol)] = UNKNOWN_AREA);
            let said: String = beginning.symbols.iter().copied().map(character).collect();
            let rests = self.areas.iter().filter(|area| area.len() == letters).filter_map(|it| it.strip_prefix(&said));
            rests
                .filter_map(|rest| rest.chars().next()?.to_digit(SYMBOLS as u32))
                .for_each(|at| priors[at as usize] += 1.0);
        }
        let total = priors.iter().sum::<f64>().max(1.0);
        priors.map(|prior| prior / total)
    }

    /// The best beginnings that are one character longer.
    fn extend(&self, beam: &[Beginning]) -> Vec<Beginning> {
        let mut options = Vec::with_capacity(beam.len() * SYMBOLS);
        let mut sums = vec![[0.0; SYMBOLS]; self.scales.len()];
        for beginning in beam {
            let at = beginning.symbols.len();
            let position = &self.field.shapes[beginning.shape].positions[at];
            sums.fill([IRRELEVANT; SYMBOLS]);
            for ((hearing, said), left) in
                self.hearings.iter().zip(&beginning.rows).zip(&self.left[beginning.shape][at + 1])
            {
                let scale = hearing.weight * self.scales[hearing.attempt];
                hearing.lattice.add_next(said, left, position.is_fixed, scale, &mut sums[hearing.attempt]);
            }
            let priors = self.priors(beginning);
            for symbol in position.class.members() {
                let likelihood: f64 = sums.iter().map(|sums| f64::from(sums[usize::from(symbol)])).product();
                options.push((beginning, symbol, beginning.prior * priors[usize::from(symbol)], likelihood));
            }
        }
        let likelier = |a: &(_, _, f64, f64), b: &(_, _, f64, f64)| (b.2 * b.3).total_cmp(&(a.2 * a.3));
        if options.len() > BEAM {
            options.select_nth_unstable_by(BEAM, likelier);
            options.truncate(BEAM);
        }
        options.sort_unstable_by(likelier);
        let least = options.first().map_or(0.0, |best| best.2 * best.3 * HOPELESS);
        let extended = |(beginning, symbol, prior, likelihood): (&Beginning, u8, f64, f64)| {
            let is_fixed = self.field.shapes[beginning.shape].positions[beginning.symbols.len()].is_fixed;
            let rows = self.hearings.iter().zip(&beginning.rows);
            Beginning {
                shape: beginning.shape,
                symbols: [&beginning.symbols[..], &[symbol]].concat(),
                prior,
                likelihood,
                rows: rows.map(|(hearing, row)| hearing.lattice.advance(row, symbol, is_fixed)).collect(),
            }
        };
        options.into_iter().take_while(|option| option.2 * option.3 >= least).map(extended).collect()
    }
}
