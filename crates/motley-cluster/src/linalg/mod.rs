//! Operations on slices, dense and sparse matrices, SIMD vectors, eigenvectors, principal
//! components and whitening.

pub(crate) mod cross_products;
pub(crate) mod eigen;
pub mod matrix;
pub mod pca;
pub mod simd;
pub(crate) mod sparse;
pub(crate) mod sparse_graph;
pub mod whitening;

use std::iter::Sum;
use std::ops::Mul;

/// Returns the index of the first maximum of `values`, or 0 if `values` is empty.
pub fn argmax<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> usize {
    let max_entry = values.into_iter().enumerate().reduce(|a, b| if b.1 > a.1 { b } else { a });
    max_entry.map_or(0, |(index, _)| index)
}

/// Returns the sum of `values`, accumulated in double precision.
pub fn sum_as_f64(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

/// Computes `sums += factor × entries` (AXPY).
#[inline]
pub(crate) fn add_scaled(sums: &mut [f64], entries: &[f64], factor: f64) {
    for (sum, entry) in sums.iter_mut().zip(entries) {
        *sum += factor * entry;
    }
}

/// Returns the dot product of `first` and `second`, summed in index order.
#[inline]
pub(crate) fn compute_dot_product<T: Copy + Mul<Output = T> + Sum>(first: &[T], second: &[T]) -> T {
    first.iter().zip(second).map(|(&a, &b)| a * b).sum()
}
