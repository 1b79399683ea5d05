//! Principal component analysis (Hotelling, 1933) of weighted rows: the leading eigenvectors of
//! their covariance matrix.
//!
//! Cost: O(s·v) per operator application for v axes, where s cells differ from their column's
//! baseline value.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::linalg::cross_products::compute_cross_products;
use crate::linalg::eigen::{SymmetricOperator, VectorBlock};
use crate::linalg::matrix::Matrix;
use crate::linalg::sparse::{SparseEntry, SparseMatrix};
use crate::linalg::{add_scaled, eigen};
use crate::random::Seed;

const MAX_OPERATOR_APPLICATIONS: usize = 40;

/// The principal axes of a data set: its directions of greatest variance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrincipalAxes {
    /// One vector for each axis. As fitted, it has unit length.
    pub directions: Matrix,
    /// The weighted variance along each axis.
    pub variances: Vec<f64>,
    pub total_variance: f64,
}

impl PrincipalAxes {
    /// Computes at most `axis_count` principal axes of `rows`, which must be centered and have no
    /// missing values.
    pub(crate) fn fit(rows: &Matrix, weights: &[f32], axis_count: usize, seed: Seed) -> Self {
        Self::fit_sparse(&rows.into(), weights, axis_count, seed)
    }

    /// Computes at most `axis_count` principal axes of sparse `rows`, which must be centered.
    pub(crate) fn fit_sparse(
        rows: &SparseMatrix,
        weights: &[f32],
        axis_count: usize,
        seed: Seed,
    ) -> Self {
        let covariance =
            CovarianceOperator { rows, weights, total_weight: crate::linalg::sum_as_f64(weights) };
        let eigenpairs = eigen::compute_leading_eigenpairs(
            &covariance,
            axis_count,
            MAX_OPERATOR_APPLICATIONS,
            seed,
        );
        let cells = eigenpairs.vectors.transpose().iter().map(|&entry| entry as f32).collect();
        let sum_of_squares: f64 = rows
            .iter_squared_norms()
            .zip(weights)
            .map(|(squared_norm, &weight)| f64::from(weight) * squared_norm)
            .sum();
        Self {
            directions: Matrix::new(rows.baseline.len(), cells),
            variances: eigenpairs.values.iter().map(|variance| variance.max(0.0)).collect(),
            total_variance: sum_of_squares / covariance.total_weight,
        }
    }

    /// Returns the coordinates of `rows` on the principal axes.
    pub fn transform(&self, rows: &Matrix) -> Matrix {
        self.transform_sparse(&rows.into())
    }

    /// Returns the coordinates of sparse `rows` on the principal axes.
    pub(crate) fn transform_sparse(&self, rows: &SparseMatrix) -> Matrix {
        let axis_count = self.directions.len();
        let loadings = (0..self.directions.column_count())
            .flat_map(|column_index| self.directions.iter_column(column_index));
        let loadings = Matrix::new(axis_count, loadings.collect());
        let add_entry = |sums: &mut [f32], (column_index, offset): SparseEntry| {
            for (sum, loading) in sums.iter_mut().zip(loadings.get_row(column_index)) {
                *sum += offset as f32 * loading;
            }
        };
        let mut baseline_scores = vec![0.0; axis_count];
        for entry in rows.baseline.iter().copied().enumerate() {
            add_entry(&mut baseline_scores, entry);
        }
        let mut cells = baseline_scores.repeat(rows.iter().count());
        for (sums, row_entries) in cells.chunks_exact_mut(axis_count).zip(rows.iter()) {
            for &entry in row_entries {
                add_entry(sums, entry);
            }
        }
        Matrix::new(axis_count, cells)
    }
}

/// The covariance matrix as an implicit operator, so that the cost is linear in the column count.
struct CovarianceOperator<'a> {
    rows: &'a SparseMatrix,
    weights: &'a [f32],
    total_weight: f64,
}

impl SymmetricOperator for CovarianceOperator<'_> {
    const EIGENVALUE_LOWER_BOUND: f64 = 0.0;

    fn get_dimension(&self) -> usize {
        self.rows.baseline.len()
    }

    fn apply(&self, vectors: &VectorBlock) -> VectorBlock {
        let vector_count = vectors.nrows();
        let mut images = VectorBlock::zeros(vector_count, self.get_dimension());
        let mut add_to_column = |column_index: usize, scores: &[f64], factor: f64| {
            add_scaled(&mut images.as_mut_slice()[column_index * vector_count..], scores, factor);
        };
        let get_entries = |column_index: usize| {
            &vectors.as_slice()[column_index * vector_count..][..vector_count]
        };
        let [mut baseline_scores, mut scores, mut means] =
            [(); 3].map(|()| vec![0.0; vector_count]);
        for (column_index, &baseline) in self.rows.baseline.iter().enumerate() {
            add_scaled(&mut baseline_scores, get_entries(column_index), baseline);
        }
        for (row_entries, &weight) in self.rows.iter().zip(self.weights) {
            scores.copy_from_slice(&baseline_scores);
            for &(column_index, offset) in row_entries {
                add_scaled(&mut scores, get_entries(column_index), offset);
            }
            let proportion = f64::from(weight) / self.total_weight;
            for &(column_index, offset) in row_entries {
                add_to_column(column_index, &scores, proportion * offset);
            }
            add_scaled(&mut means, &scores, proportion);
        }
        for (column_index, &baseline) in self.rows.baseline.iter().enumerate() {
            add_to_column(column_index, &means, baseline);
        }
        images
    }

    fn to_dense_matrix(&self) -> DMatrix<f64> {
        compute_cross_products(self.get_dimension(), self.weights, |row_index, output| {
            self.rows.write_dense_row(row_index, output)
        }) / self.total_weight
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pca_recovers_rotated_axes() {
        let rows = Matrix::from_rows(2, [[3.0, 4.0], [-3.0, -4.0], [-0.8, 0.6], [0.8, -0.6]]);
        let axes = PrincipalAxes::fit(&rows, &[1.0, 1.0, 4.0, 4.0], 5, Seed(0));
        let is_close = |a: f64, b: f64| (a - b).abs() < 1e-6;
        assert!(is_close(axes.variances[0], 5.0) && is_close(axes.variances[1], 0.8));
        assert!(is_close(axes.total_variance, 5.8));
        assert!(is_close(axes.transform(&rows).get_row(0)[0].into(), 5.0));
    }
}
