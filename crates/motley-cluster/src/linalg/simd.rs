//! A SIMD-aligned array with one `f32` per row, 16 rows per vector.

use std::ops::{Add, Deref, Mul};

pub use wide::f32x16 as Vector;

/// Number of lanes in a SIMD vector.
pub(crate) const LANE_COUNT: usize = 16;

/// An array that dereferences to `[f32]` and is stored as SIMD vectors. The last vector is padded
/// with finite values.
#[derive(Clone, Debug)]
pub struct SimdArray {
    vectors: Vec<Vector>,
    len: usize,
}

impl SimdArray {
    /// Wraps `vectors`, whose first `len` lanes hold values.
    pub(crate) fn new(vectors: Vec<Vector>, len: usize) -> Self {
        debug_assert_eq!(vectors.len(), len.div_ceil(LANE_COUNT));
        Self { vectors, len }
    }

    /// Copies `values` and pads with zeros, so that weights stored this way cancel the padding of
    /// any other array.
    pub fn from_slice(values: &[f32]) -> Self {
        let pad_chunk = |chunk: &[f32]| {
            let mut padded_chunk = [0.0; LANE_COUNT];
            padded_chunk[..chunk.len()].copy_from_slice(chunk);
            Vector::from_array(padded_chunk)
        };
        Self::new(values.chunks(LANE_COUNT).map(pad_chunk).collect(), values.len())
    }

    /// Returns the SIMD vectors, including the padding.
    pub(crate) fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    /// Returns the element-wise minimum of this array and `other`.
    pub fn compute_elementwise_min(&self, other: &Self) -> Self {
        let pairs = self.vectors.iter().zip(&other.vectors);
        Self::new(pairs.map(|(a, b)| a.fast_min(*b)).collect(), self.len)
    }

    /// Returns the dot product with `weights`, which must come from [`SimdArray::from_slice`].
    pub fn compute_weighted_sum(&self, weights: &Self) -> f64 {
        let pairs = self.vectors.iter().zip(&weights.vectors);
        sum_lanes(pairs.fold(Vector::ZERO, |sum, (value, weight)| sum + *value * *weight))
    }
}

impl Deref for SimdArray {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &wide::bytemuck::cast_slice(&self.vectors)[..self.len]
    }
}

/// Sums the lanes of `vector` in index order, because the reduction order of `wide` differs between
/// targets.
pub(crate) fn sum_lanes(vector: Vector) -> f64 {
    crate::linalg::sum_as_f64(vector.as_array())
}

/// Computes eˣ as the 16th power of the Taylor series at x/16. The relative error is below 1e-4 for
/// x in −10..=0, and below 1% at −20. The `exp` of `wide` differs between targets.
#[inline]
pub(crate) fn approximate_exp<V>(exponents: V) -> V
where
    V: Copy + From<f32> + Add<Output = V> + Mul<Output = V>,
{
    const TAYLOR_COEFFICIENTS: [f32; 8] =
        [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let reduced_argument = exponents * V::from(1.0 / 16.0);
    let root = TAYLOR_COEFFICIENTS
        .iter()
        .fold(V::from(0.0), |sum, &term| sum * reduced_argument + V::from(term));
    (0..4).fold(root, |value, _| value * value)
}
