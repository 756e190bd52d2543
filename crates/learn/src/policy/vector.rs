//! The arithmetic on plain vectors that the policies and learners share.

/// How many numbers a kernel keeps in registers.
pub const TILE: usize = 32;

/// Runs `work` with the widest vector instructions that this CPU has. Only what is inlined into it gains.
///
/// Nothing is fused or reordered, so the result is the same on every CPU.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// vector += scale · other
#[inline(always)]
pub fn add_scaled(vector: &mut [f64], scale: f64, other: &[f64]) {
    vector.iter_mut().zip(other).for_each(|(entry, other)| *entry += scale * other);
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Summed as a tree, which vector instructions can do.
#[inline(always)]
pub fn tile_dot(a: &[f64; TILE], b: &[f64; TILE]) -> f64 {
    let mut sums = [0.0; 8];
    for (lane, sum) in sums.iter_mut().enumerate() {
        let product = |run: usize| a[8 * run + lane] * b[8 * run + lane];
        *sum = (product(0) + product(1)) + (product(2) + product(3));
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

/// Over the shorter of the two. In four running sums, since one would make each addition wait for the last.
#[inline(always)]
pub fn weighted_sum(features: &[f32], weights: &[f64]) -> f64 {
    let length = features.len().min(weights.len());
    let (features, more_features) = features[..length].as_chunks::<4>();
    let (weights, more_weights) = weights[..length].as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (features, weights) in features.iter().zip(weights) {
        for lane in 0..4 {
            sums[lane] += f64::from(features[lane]) * weights[lane];
        }
    }
    let mut rest = 0.0;
    for (&feature, weight) in more_features.iter().zip(more_weights) {
        rest += f64::from(feature) * weight;
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest
}

/// The first of the highest values.
pub fn best(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |best, next| if values[next] > values[best] { next } else { best })
}

/// Whether numbers are finite, and small enough that sums of their products will be.
pub fn are_sound(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.abs() < 1e12)
}
