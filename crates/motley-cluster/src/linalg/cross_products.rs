//! The weighted cross-product matrix XᵀWX.
//!
//! Cost: O(n·d²) for n rows of d columns.

use itertools::izip;
use nalgebra::DMatrix;
use wide::f64x4;

/// Number of rows transposed at a time, chosen so that the batch fits in the L1 cache.
const BATCH_ROW_COUNT: usize = 32;

/// Returns the `column_count` × `column_count` matrix XᵀWX for the row `weights`. `write_row`
/// writes the row with a given index into a slice of length `column_count`.
pub(crate) fn compute_cross_products(
    column_count: usize,
    weights: &[f32],
    write_row: impl Fn(usize, &mut [f64]),
) -> DMatrix<f64> {
    let (mut sums, mut row) = (DMatrix::zeros(column_count, column_count), vec![0.0; column_count]);
    let mut columns = vec![[0.0; BATCH_ROW_COUNT]; column_count];
    for (batch_start, weights) in
        izip!((0..).step_by(BATCH_ROW_COUNT), weights.chunks(BATCH_ROW_COUNT))
    {
        for index in 0..weights.len() {
            write_row(batch_start + index, &mut row);
            for (column, &cell) in columns.iter_mut().zip(&row) {
                column[index] = cell;
            }
        }
        let get_weight = |index: usize| weights.get(index).map_or(0.0, |&weight| f64::from(weight));
        let weights: [f64; BATCH_ROW_COUNT] = std::array::from_fn(get_weight);
        for (index, column, sums) in
            izip!(0.., &columns, sums.as_mut_slice().chunks_mut(column_count.max(1)))
        {
            let weighted_column = std::array::from_fn(|row| column[row] * weights[row]);
            for (sum, other) in sums.iter_mut().zip(&columns[..=index]) {
                *sum += compute_simd_dot_product(&weighted_column, other);
            }
        }
    }
    sums.fill_lower_triangle_with_upper_triangle();
    sums
}

/// Computes the dot product in four parallel sums, which are added in the same order on every
/// target.
fn compute_simd_dot_product(
    first: &[f64; BATCH_ROW_COUNT],
    second: &[f64; BATCH_ROW_COUNT],
) -> f64 {
    let pairs = first.as_chunks().0.iter().zip(second.as_chunks().0);
    let sums = pairs
        .fold(f64x4::ZERO, |sums, (&a, &b)| sums + f64x4::from_array(a) * f64x4::from_array(b));
    let [a, b, c, d] = sums.to_array();
    (a + c) + (b + d)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cross_products_ignore_padding_of_last_batch() {
        // Over 0 to 39, Σ1 is 40, Σx is 780 and Σx² is 20,540.
        let actual = compute_cross_products(2, &[0.5; 40], |row, output| {
            output.copy_from_slice(&[1.0, row as f64])
        });
        assert_eq!(actual, DMatrix::from_row_slice(2, 2, &[20.0, 390.0, 390.0, 10_270.0]));
    }
}
