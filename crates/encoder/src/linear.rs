//! `x Wᵀ + b`, where nearly all the time goes.
//!
//! A sentence has so few rows that a general matrix product mostly waits for the weights to come from memory. This
//! one fetches the next panel of them while it works on the last.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use crate::ModelError;
use crate::weights::Weights;

/// The number of outputs is a multiple of this, and so of any processor's panel.
pub const WIDEST_PANEL: usize = 32;
/// Two sums for each of these rows leave three of AVX2's sixteen registers for the operands.
const TILE_ROWS: usize = 6;
const CACHE_LINE: usize = 64;

pub struct Linear {
    /// From `start` on, `[panels, inputs, panel]`, where a panel is two registers wide.
    weight: Vec<f32>,
    start: usize,
    bias: Vec<f32>,
    inputs: usize,
}

struct PanelWidth;

impl SimdOp for PanelWidth {
    type Output = usize;

    fn eval<I: Isa>(self, isa: I) -> usize {
        2 * isa.f32().len()
    }
}

impl Linear {
    /// Several layers over the same input, with their outputs side by side.
    pub fn load(weights: &Weights, names: &[String], inputs: usize, outputs: usize) -> Result<Self, ModelError> {
        let mut weight = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            weight.extend(weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(weights.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        Ok(Self::new(&weight, bias, inputs))
    }

    /// `rows` is `[outputs, inputs]`.
    fn new(rows: &[f32], bias: Vec<f32>, inputs: usize) -> Self {
        let mut weight: Vec<f32> = Vec::with_capacity(rows.len() + CACHE_LINE);
        let start = weight.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        weight.resize(start, 0.0);
        rows.chunks(PanelWidth.dispatch() * inputs).for_each(|panel| push_transposed(&mut weight, panel, inputs));
        Self { weight, start, bias, inputs }
    }

    /// From `[rows, inputs]` to `[rows, outputs]`.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let rows = input.len() / self.inputs;
        let tile_count = rows.div_ceil(TILE_ROWS);
        // Of even heights, since a tile of one row takes half as long as one of six.
        let edge = |tile: usize| tile * rows / tile_count * self.inputs;
        let tile = |tile| {
            let mut columns = Vec::with_capacity(TILE_ROWS * self.inputs);
            push_transposed(&mut columns, &input[edge(tile)..edge(tile + 1)], self.inputs);
            columns
        };
        Product { layer: self, tiles: (0..tile_count).map(tile).collect(), output: self.bias.repeat(rows) }.dispatch()
    }
}

fn push_transposed(target: &mut Vec<f32>, matrix: &[f32], width: usize) {
    let height = matrix.len() / width;
    let start = target.len();
    target.resize(start + matrix.len(), 0.0);
    for (row, values) in matrix.chunks_exact(width).enumerate() {
        target[start..].chunks_exact_mut(height).zip(values).for_each(|(column, &value)| column[row] = value);
    }
}

struct Product<'a> {
    layer: &'a Linear,
    /// Each is `[inputs, its rows]`.
    tiles: Vec<Vec<f32>>,
    output: Vec<f32>,
}

/// The part of the next panel that one tile asks the processor to fetch.
struct Ahead {
    from: *const f32,
    step: usize,
}

impl SimdOp for Product<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) -> Vec<f32> {
        let Linear { weight, start, bias, inputs } = self.layer;
        let width = PanelWidth.eval(isa);
        let step = width.div_ceil(self.tiles.len().max(1));
        for (index, panel) in weight[*start..].chunks_exact(width * inputs).enumerate() {
            let mut corner = index * width;
            for (number, tile) in self.tiles.iter().enumerate() {
                let ahead = Ahead { from: panel.as_ptr_range().end.wrapping_add(number * step * inputs), step };
                let output = &mut self.output[corner..];
                let rows = tile.len() / inputs;
                match rows {
                    1 => add_tile::<I, 1>(isa, tile, panel, ahead, output, bias.len()),
                    2 => add_tile::<I, 2>(isa, tile, panel, ahead, output, bias.len()),
                    3 => add_tile::<I, 3>(isa, tile, panel, ahead, output, bias.len()),
                    4 => add_tile::<I, 4>(isa, tile, panel, ahead, output, bias.len()),
                    5 => add_tile::<I, 5>(isa, tile, panel, ahead, output, bias.len()),
                    _ => add_tile::<I, TILE_ROWS>(isa, tile, panel, ahead, output, bias.len()),
                }
                corner += rows * bias.len();
            }
        }
        self.output
    }
}

/// Adds `tileᵀ panel` to the corner of `output`, whose rows are `stride` apart.
#[inline(always)]
fn add_tile<I: Isa, const ROWS: usize>(
    isa: I,
    tile: &[f32],
    panel: &[f32],
    mut ahead: Ahead,
    output: &mut [f32],
    stride: usize,
) {
    let ops = isa.f32();
    let lanes = ops.len();
    let mut sums = [[ops.splat(0.0); 2]; ROWS];
    for (values, weights) in tile.as_chunks::<ROWS>().0.iter().zip(panel.chunks_exact(2 * lanes)) {
        ops.prefetch(ahead.from);
        ahead.from = ahead.from.wrapping_add(ahead.step);
        let left = ops.load(weights);
        let right = ops.load(&weights[lanes..]);
        for row in 0..ROWS {
            let value = ops.splat(values[row]);
            sums[row] = [ops.mul_add(value, left, sums[row][0]), ops.mul_add(value, right, sums[row][1])];
        }
    }
    for (row, halves) in sums.into_iter().enumerate() {
        for (half, sum) in halves.into_iter().enumerate() {
            let target = &mut output[row * stride + half * lanes..];
            ops.store(ops.add(ops.load(target), sum), target);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_agrees_with_a_plain_product_for_any_number_of_rows() {
        const INPUTS: usize = 7;
        let numbers = |count: usize| Vec::from_iter((0..count).map(|at| (at * at % 11) as f32 - 5.0));
        let bias = numbers(2 * WIDEST_PANEL);
        let weight = numbers(bias.len() * INPUTS);
        let layer = Linear::new(&weight, bias.clone(), INPUTS);
        for rows in 0..=3 * TILE_ROWS {
            let input = numbers(rows * INPUTS);
            let plain = input.chunks(INPUTS).flat_map(|row| {
                let product = |weights: &[f32]| row.iter().zip(weights).map(|(a, b)| a * b).sum::<f32>();
                Vec::from_iter(weight.chunks(INPUTS).zip(&bias).map(|(weights, bias)| product(weights) + bias))
            });
            assert_eq!(layer.apply(&input), Vec::from_iter(plain));
        }
    }
}
