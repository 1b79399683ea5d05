//! The Gaussian copula from which tables of one cluster are simulated.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use crate::random::Seed;
use crate::recommendation::score_space::{Levels, ScoredColumn};
use crate::stats::normal::{compute_normal_density, sample_standard_normal};

/// The number of terms of Mehler's expansion.
const HERMITE_TERM_COUNT: usize = 24;
const BISECTION_STEP_COUNT: usize = 20;

/// The correlations of the standard normal variables that underlie the columns.
pub(super) struct NullModel {
    /// A matrix whose product with its transpose is the correlation matrix.
    loadings: DMatrix<f32>,
}

impl NullModel {
    /// Estimates the latent correlations that reproduce the correlations of the scores of `columns`.
    /// They are the polychoric and polyserial correlations, by the method of moments.
    pub(super) fn fit(columns: &[ScoredColumn]) -> Self {
        let coefficients = columns.iter().map(expand_in_hermite_polynomials).collect_vec();
        let mut correlations = DMatrix::identity(columns.len().max(1), columns.len().max(1));
        for [a, b] in (0..columns.len()).array_combinations() {
            let covariance = compute_covariance(&columns[a], &columns[b]);
            let correlation = solve_for_correlation(&coefficients[a], &coefficients[b], covariance);
            (correlations[(a, b)], correlations[(b, a)]) = (correlation, correlation);
        }
        // Pairwise estimates need not be positive semidefinite, so negative eigenvalues are dropped.
        let eigen = correlations.symmetric_eigen();
        let roots = eigen.eigenvalues.map(|value| value.max(0.0).sqrt());
        let order =
            (0..roots.len()).sorted_by(|&a, &b| roots[b].total_cmp(&roots[a])).collect_vec();
        let mut loadings =
            (eigen.eigenvectors * DMatrix::from_diagonal(&roots)).select_columns(&order);
        // The order and signs of the factors must not depend on the order of the columns.
        for mut factor in loadings.column_iter_mut() {
            factor *= factor[factor.iamax()].signum();
        }
        for mut row in loadings.row_iter_mut() {
            row /= row.norm().max(1e-9);
        }
        Self { loadings: loadings.cast() }
    }

    /// Simulates the scores of each of `columns`, with its levels and missing values.
    pub(super) fn draw_table(&self, columns: &[ScoredColumn], seed: Seed) -> Vec<Vec<f32>> {
        let (mut rng, row_count) =
            (seed.create_rng(), columns.first().map_or(0, |c| c.scores.len()));
        let mut table = vec![vec![0.0; row_count]; columns.len()];
        for loadings in self.loadings.column_iter() {
            let factor =
                (0..row_count).map(|_| sample_standard_normal(&mut rng) as f32).collect_vec();
            for (values, loading) in table.iter_mut().zip(&loadings) {
                for (value, factor) in values.iter_mut().zip(&factor) {
                    *value += loading * factor;
                }
            }
        }
        for (values, column) in table.iter_mut().zip(columns) {
            for (value, observed_score) in values.iter_mut().zip(&column.scores) {
                *value = if observed_score.is_nan() {
                    f32::NAN
                } else {
                    column.levels.compute_score(*value)
                };
            }
        }
        table
    }
}

/// Returns the mean product of the scores in the rows where both columns are observed.
fn compute_covariance(first: &ScoredColumn, second: &ScoredColumn) -> f64 {
    let products = izip!(&first.scores, &second.scores).map(|(a, b)| f64::from(a * b));
    let (sum, count) =
        products.filter(|x| !x.is_nan()).fold((0.0, 0.0), |(s, n), x| (s + x, n + 1.0));
    sum / f64::max(count, 1.0)
}

/// Returns the coefficients of a column's score, as a function of its latent variable, in the
/// orthonormal Hermite polynomials of degree 1 and above.
fn expand_in_hermite_polynomials(column: &ScoredColumn) -> Vec<f64> {
    let Levels { thresholds, scores, .. } = &column.levels;
    let mut coefficients = vec![0.0; HERMITE_TERM_COUNT];
    for (&threshold, (low, high)) in thresholds.iter().zip(scores.iter().tuple_windows()) {
        let threshold = f64::from(threshold);
        let height = f64::from(high - low) * compute_normal_density(threshold);
        let (mut previous, mut polynomial) = (0.0, 1.0);
        for (degree, coefficient) in (1..).map(f64::from).zip(&mut coefficients) {
            *coefficient += height * polynomial / degree.sqrt();
            let next = (threshold * polynomial - (degree - 1.0).sqrt() * previous) / degree.sqrt();
            (previous, polynomial) = (polynomial, next);
        }
    }
    coefficients
}

/// Returns the latent correlation r at which Mehler's formula, Σ aₘbₘrᵐ, equals `covariance`.
fn solve_for_correlation(first: &[f64], second: &[f64], covariance: f64) -> f64 {
    let (mut correlation, mut step) = (0.0, 0.5);
    for _ in 0..BISECTION_STEP_COUNT {
        let terms = izip!(first, second).rev();
        let implied = terms.fold(0.0, |sum, (a, b)| (sum + a * b) * correlation);
        correlation += if implied < covariance { step } else { -step };
        step /= 2.0;
    }
    correlation
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn median_splits_give_tetrachoric_correlation() {
        // By Sheppard's formula, signs of normal variables with correlation r have correlation
        // 2 arcsin(r) / π. The scores are ±√(2/π).
        let score = (2.0 / PI).sqrt() as f32;
        let levels =
            Levels { thresholds: vec![0.0], scores: vec![-score, score], residual_variance: 0.0 };
        let column =
            ScoredColumn { scores: Vec::new(), levels, indicators: Vec::new(), weight: 1.0 };
        let coefficients = expand_in_hermite_polynomials(&column);
        for expected in [-0.8, 0.3, 0.9] {
            let covariance = 4.0 * libm::asin(expected) / (PI * PI);
            let actual = solve_for_correlation(&coefficients, &coefficients, covariance);
            assert!((actual - expected).abs() < 1e-3, "{actual}");
        }
    }
}
