//! A covariance matrix, stored as the inverse of its Cholesky factor.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::linalg::add_scaled;

/// The lower-triangular transform that maps values with a given covariance to uncorrelated values
/// of variance 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Whitening {
    /// Each column from the diagonal down. For a diagonal matrix, only the diagonal entry is
    /// stored.
    pub columns: Vec<Vec<f64>>,
}

impl Whitening {
    /// Creates the transform for a diagonal covariance matrix.
    pub(crate) fn from_variances(variances: impl Iterator<Item = f64>) -> Self {
        Self { columns: variances.map(|variance| vec![1.0 / variance.sqrt()]).collect() }
    }

    /// Creates the transform for `covariance`. The variance of each column, conditional on the
    /// preceding ones, is raised to at least its entry of `min_variances`.
    pub(crate) fn from_covariance(covariance: &DMatrix<f64>, min_variances: &[f64]) -> Self {
        let size = min_variances.len();
        let mut cholesky_factor = DMatrix::<f64>::zeros(size, size);
        for a in 0..size {
            for b in 0..=a {
                let explained_covariance: f64 =
                    (0..b).map(|m| cholesky_factor[(a, m)] * cholesky_factor[(b, m)]).sum();
                let residual = covariance[(a, b)] - explained_covariance;
                cholesky_factor[(a, b)] = if a == b {
                    residual.max(min_variances[a]).sqrt()
                } else {
                    residual / cholesky_factor[(b, b)]
                };
            }
        }
        let mut inverse = DMatrix::identity(size, size);
        cholesky_factor.solve_lower_triangular_mut(&mut inverse);
        Self { columns: (0..size).map(|b| inverse.column(b).as_slice()[b..].to_vec()).collect() }
    }

    /// Whitens `values` and writes the result to `whitened_values`.
    pub(crate) fn whiten_values(&self, values: &[f64], whitened_values: &mut [f64]) {
        whitened_values.fill(0.0);
        for (index, (column, &value)) in self.columns.iter().zip(values).enumerate() {
            add_scaled(&mut whitened_values[index..], column, value);
        }
    }

    /// Returns the derivative of the log-density at the origin with respect to `column`, for a
    /// Gaussian whose mean after whitening is `whitened_mean`.
    pub(crate) fn compute_gradient(&self, column: usize, whitened_mean: &[f64]) -> f64 {
        self.columns[column].iter().zip(&whitened_mean[column..]).map(|(a, b)| a * b).sum()
    }

    /// Returns entry (`a`, `b`) of the inverse covariance matrix.
    pub(crate) fn compute_precision_entry(&self, a: usize, b: usize) -> f64 {
        let (first, last) = (a.min(b), a.max(b));
        let overlap = self.columns[first].iter().skip(last - first);
        overlap.zip(&self.columns[last]).map(|(a, b)| a * b).sum()
    }

    /// Returns the inverse covariance matrix.
    pub(crate) fn compute_precision_matrix(&self) -> DMatrix<f64> {
        let mut precision = DMatrix::zeros(self.columns.len(), self.columns.len());
        for (a, b) in (0..self.columns.len()).flat_map(|b| (0..=b).map(move |a| (a, b))) {
            precision[(a, b)] = self.compute_precision_entry(a, b);
        }
        precision.fill_lower_triangle_with_upper_triangle();
        precision
    }

    /// Returns the log-determinant of the transform, which is −½ that of the covariance matrix.
    pub(crate) fn compute_log_determinant(&self) -> f64 {
        self.columns.iter().map(|column| libm::log(column[0])).sum()
    }

    /// Returns the lower-triangular Cholesky factor of the covariance matrix.
    pub(crate) fn to_cholesky_factor(&self) -> DMatrix<f64> {
        let size = self.columns.len();
        let mut cholesky_factor = DMatrix::identity(size, size);
        self.to_dense_matrix().solve_lower_triangular_mut(&mut cholesky_factor);
        cholesky_factor
    }

    /// Reconstructs the covariance matrix.
    pub fn to_covariance(&self) -> DMatrix<f64> {
        let cholesky_factor = self.to_cholesky_factor();
        &cholesky_factor * cholesky_factor.transpose()
    }

    /// Returns the negative mean log-density, up to a constant, of rows whose covariance is
    /// `sample_covariance`.
    pub(crate) fn compute_negative_log_likelihood(&self, sample_covariance: &DMatrix<f64>) -> f64 {
        self.compute_precision_matrix().dot(sample_covariance) / 2.0
            - self.compute_log_determinant()
    }

    fn to_dense_matrix(&self) -> DMatrix<f64> {
        let get_entry = |a: usize, b: usize| Some(*self.columns[b].get(a.checked_sub(b)?)?);
        let size = self.columns.len();
        DMatrix::from_fn(size, size, |a, b| get_entry(a, b).unwrap_or(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitening_is_consistent_with_source_covariance() {
        let covariance = DMatrix::from_row_slice(2, 2, &[4.0, 2.0, 2.0, 2.0]);
        let whitening = Whitening::from_covariance(&covariance, &[0.0; 2]);
        assert_eq!(whitening.to_covariance(), covariance);
        assert_eq!(
            [(0, 0), (0, 1), (1, 1)].map(|(a, b)| whitening.compute_precision_entry(a, b)),
            [0.5, -0.5, 1.0]
        );
        assert_eq!(whitening.compute_negative_log_likelihood(&covariance), 1.0 + libm::log(2.0));
    }
}
