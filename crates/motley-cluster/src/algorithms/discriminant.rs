//! Fisher's linear discriminant, with forward selection of column blocks by their increase of
//! Pillai's trace (Klecka, 1980).
//!
//! Cost: O(n·p²) for the moments of n rows of p columns, and O(p²) per selected column.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::DMatrix;

use crate::labels::Label;
use crate::linalg::whitening::Whitening;
use crate::linalg::{add_scaled, argmax};

/// A column is redundant if the selected columns leave at most this proportion of its variance
/// unexplained.
const COLLINEARITY_TOLERANCE: f64 = 1e-6;
/// Proportion of each total variance that is added to the within-cluster variance, which can be
/// zero for an indicator column.
const RIDGE_PROPORTION: f64 = 0.01;

/// Per-cluster weighted sums, and the cross products of all rows.
#[derive(Clone)]
pub(crate) struct ClusterMoments {
    weights: Vec<f64>,
    /// The weighted column sums, one row per cluster.
    sums: DMatrix<f64>,
    /// The weighted cross products. Only the lower triangle is set.
    cross_products: DMatrix<f64>,
}

/// A linear classifier that predicts the cluster with the highest score, `intercept + coefficients
/// · row`.
pub(crate) struct LinearDiscriminant {
    pub columns: Vec<usize>,
    pub intercepts: Vec<f64>,
    /// One row per cluster.
    pub coefficients: DMatrix<f64>,
}

/// The total covariance matrix, and each cluster's mean offset times the square root of its
/// proportion.
#[derive(Clone)]
struct ScatterMatrices {
    total: DMatrix<f64>,
    between: DMatrix<f64>,
    min_variances: Vec<f64>,
}

impl ClusterMoments {
    /// Creates zeroed sums for `cluster_count` clusters and `column_count` columns.
    pub(crate) fn new(cluster_count: usize, column_count: usize) -> Self {
        let (sums, cross_products) = (
            DMatrix::zeros(cluster_count, column_count),
            DMatrix::zeros(column_count, column_count),
        );
        Self { weights: vec![0.0; cluster_count], sums, cross_products }
    }

    /// Adds `row` to `cluster` with the given `weight`.
    pub(crate) fn add_row(&mut self, row: &[f64], cluster: Label, weight: f64) {
        self.weights[usize::from(cluster)] += weight;
        let columns = self.cross_products.as_mut_slice().chunks_exact_mut(row.len());
        for (a, (cell, cross_products)) in row.iter().zip(columns).enumerate() {
            self.sums[(cluster.into(), a)] += weight * cell;
            add_scaled(&mut cross_products[a..], &row[a..], weight * cell);
        }
    }

    /// Returns the sum of these moments and `other`.
    pub(crate) fn merge_moments(mut self, other: &Self) -> Self {
        add_scaled(&mut self.weights, &other.weights, 1.0);
        Self {
            sums: self.sums + &other.sums,
            cross_products: self.cross_products + &other.cross_products,
            ..self
        }
    }

    /// Returns the indices of at most `max_block_count` of `blocks`, in order of forward selection.
    pub(crate) fn select_blocks(
        &self,
        blocks: &[Range<usize>],
        max_block_count: usize,
    ) -> Vec<usize> {
        let (mut scatter, mut remaining_blocks, mut selected_blocks) =
            (self.compute_scatter(), (0..blocks.len()).collect_vec(), Vec::new());
        while selected_blocks.len() < max_block_count && !remaining_blocks.is_empty() {
            let compute_gain = |&index: &usize| {
                let mut block_scatter =
                    scatter.select_columns(&blocks[index].clone().collect_vec());
                (0..blocks[index].len())
                    .map(|column| block_scatter.sweep_column(column))
                    .sum::<f64>()
            };
            let best_block =
                remaining_blocks.remove(argmax(remaining_blocks.iter().map(compute_gain)));
            for column in blocks[best_block].clone() {
                scatter.sweep_column(column);
            }
            selected_blocks.push(best_block);
        }
        selected_blocks
    }

    /// Fits the linear discriminant on the columns with the indices `columns`.
    pub(crate) fn fit_discriminant(&self, columns: Vec<usize>) -> LinearDiscriminant {
        let ScatterMatrices { total, between, .. } =
            self.compute_scatter().select_columns(&columns);
        let column_count = columns.len();
        let within_covariance = DMatrix::from_fn(column_count, column_count, |a, b| {
            let ridge = if a == b { RIDGE_PROPORTION * total[(a, a)] } else { 0.0 };
            total[(a, b)] - between.column(a).dot(&between.column(b)) + ridge
        });
        let whitening = Whitening::from_covariance(&within_covariance, &vec![1e-9; column_count]);
        let precision = whitening.compute_precision_matrix();
        let (cluster_count, total_weight) = (self.weights.len(), self.weights.iter().sum::<f64>());
        let compute_mean = |cluster: usize, index: usize| {
            self.sums[(cluster, columns[index])] / self.weights[cluster].max(f64::MIN_POSITIVE)
        };
        let coefficients = DMatrix::from_fn(cluster_count, column_count, |cluster, a| {
            (0..column_count).map(|b| precision[(a, b)] * compute_mean(cluster, b)).sum::<f64>()
        });
        let compute_intercept = |cluster: usize| {
            let distance: f64 = (0..column_count)
                .map(|index| coefficients[(cluster, index)] * compute_mean(cluster, index))
                .sum();
            libm::log((self.weights[cluster] / total_weight).max(1e-30)) - distance / 2.0
        };
        LinearDiscriminant {
            intercepts: (0..cluster_count).map(compute_intercept).collect(),
            coefficients,
            columns,
        }
    }

    fn compute_scatter(&self) -> ScatterMatrices {
        let ((cluster_count, column_count), total_weight) =
            (self.sums.shape(), self.weights.iter().sum::<f64>());
        let means = self.sums.row_sum() / total_weight;
        let total = DMatrix::from_fn(column_count, column_count, |a, b| {
            self.cross_products[(a.max(b), a.min(b))] / total_weight - means[a] * means[b]
        });
        let between = DMatrix::from_fn(cluster_count, column_count, |cluster, index| {
            let weight = self.weights[cluster];
            (self.sums[(cluster, index)] - weight * means[index])
                / (weight * total_weight).sqrt().max(f64::MIN_POSITIVE)
        });
        let min_variances = total
            .diagonal()
            .iter()
            .map(|variance| (COLLINEARITY_TOLERANCE * variance).max(1e-12))
            .collect();
        ScatterMatrices { total, between, min_variances }
    }
}

impl ScatterMatrices {
    fn select_columns(&self, columns: &[usize]) -> Self {
        Self {
            total: self.total.select_rows(columns).select_columns(columns),
            between: self.between.select_columns(columns),
            min_variances: columns.iter().map(|&index| self.min_variances[index]).collect(),
        }
    }

    /// Partials `column` out of all other columns, and returns its contribution to Pillai's trace.
    fn sweep_column(&mut self, column: usize) -> f64 {
        let variance = self.total[(column, column)];
        if variance <= self.min_variances[column] {
            return 0.0;
        }
        let (total, between) =
            (self.total.column(column).into_owned(), self.between.column(column).into_owned());
        self.total.ger(-1.0 / variance, &total, &total, 1.0);
        self.between.ger(-1.0 / variance, &between, &total, 1.0);
        between.dot(&between) / variance
    }
}

impl LinearDiscriminant {
    /// Returns the index of the cluster with the highest score for `row`.
    pub(crate) fn predict(&self, row: &[f64]) -> usize {
        let compute_score = |(intercept, cluster): (&f64, usize)| {
            let terms = self.columns.iter().enumerate();
            intercept
                + terms
                    .map(|(index, &column)| self.coefficients[(cluster, index)] * row[column])
                    .sum::<f64>()
        };
        argmax(self.intercepts.iter().zip(0..).map(compute_score))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forward_selection_skips_duplicate_column() {
        let mut moments = ClusterMoments::new(2, 3);
        let rows = (0..40_u16).map(|row| {
            let [cluster, a, b] = [row % 2, row % 5, row % 7].map(f64::from);
            ([9.0 * cluster + a, 9.0 * cluster + a, 4.0 * cluster + b], row % 2)
        });
        for (row, cluster) in rows.clone() {
            moments.add_row(&row, cluster, 1.0);
        }
        assert_eq!(moments.select_blocks(&[0..1, 1..2, 2..3], 2), [0, 2]);
        let discriminant = moments.fit_discriminant(vec![0]);
        // The means are 2 and 11, and the clusters have equal size.
        assert_eq!([6.4, 6.6].map(|cell| discriminant.predict(&[cell])), [0, 1]);
    }
}
