//! The arithmetic on plain vectors that the policies and learners share.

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

/// The first of the highest values.
pub fn best(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |best, next| if values[next] > values[best] { next } else { best })
}

/// Whether numbers are finite, and small enough that sums of their products will be.
pub fn are_sound(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.abs() < 1e12)
}
