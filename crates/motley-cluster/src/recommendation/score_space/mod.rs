//! The leading principal axes of the scores, on which the separation of clusters is measured.

mod discriminant;
mod scores;

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

pub(super) use self::discriminant::Discriminant;
use self::scores::score_columns;
pub(super) use self::scores::{Levels, ScoredColumn};
use crate::labels::{Label, sum_weights_by_cluster};
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::linalg::sum_as_f64;
use crate::preprocessing::Sample;
use crate::random::Seed;

/// The space holds this many rows, or as many as give each cluster `ROWS_PER_CLUSTER`.
const ROW_COUNT: f64 = 2_000.0;
const ROWS_PER_CLUSTER: f64 = 20.0;
const MAX_AXIS_COUNT: usize = 12;
/// With fewer rows per axis, any table could be cut into separated clusters.
const MIN_ROWS_PER_AXIS: usize = 8;
/// The variance that is added to every column, so that collinear columns give finite distances.
const MIN_RESIDUAL_VARIANCE: f64 = 0.005;

/// The tested rows on the principal axes of their scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScoreSpace {
    /// The index in the sample of each of `rows`.
    row_indices: Vec<usize>,
    pub(super) rows: Matrix,
    /// For each axis, the coefficient of each column's score.
    coefficients: Matrix,
    /// The covariance on the axes of what discrete columns omit: the position of a row within the
    /// interval of its level. It counts as variance within clusters, so that the levels of one
    /// column are no more separated than the halves of a normal distribution.
    residual_covariance: Vec<f64>,
}

impl ScoreSpace {
    /// Scores the columns of `sample`, whose principal `coordinates` order its nominal levels. Enough
    /// rows are kept for each cluster of `labels`, if they are given.
    pub(super) fn fit(
        sample: &Sample,
        coordinates: &Matrix,
        labels: Option<&[Label]>,
        seed: Seed,
    ) -> (Self, Vec<ScoredColumn>) {
        let row_indices = select_rows(&sample.with_frequency_weights().frequencies, labels);
        let columns = score_columns(sample, coordinates, &row_indices, seed);
        (Self::new(&columns, row_indices), columns)
    }

    /// Returns the index in the sample of each row.
    pub(super) fn get_row_indices(&self) -> &[usize] {
        &self.row_indices
    }

    /// Returns the entries of `labels`, which has one per row of the sample, for the rows of the space.
    pub(super) fn select_labels(&self, labels: &[Label]) -> Vec<Label> {
        self.row_indices.iter().map(|&row| labels[row]).collect()
    }

    fn new(columns: &[ScoredColumn], row_indices: Vec<usize>) -> Self {
        let (scales, residual_variances): (Vec<_>, Vec<_>) = (columns.iter())
            .flat_map(ScoredColumn::iter_feature_parameters)
            .map(|(weight, variance)| (weight.sqrt(), variance))
            .unzip();
        let features = columns.iter().flat_map(|column| column.iter_features(&column.scores));
        let mut weighted_scores = Matrix::zeros(scales.len().max(1), row_indices.len());
        for (index, values, scale) in izip!(0.., features, &scales) {
            weighted_scores.set_column(index, values.iter().map(|value| value * scale));
        }
        let axis_count = (row_indices.len() / MIN_ROWS_PER_AXIS).clamp(2, MAX_AXIS_COUNT);
        let unit_weights = vec![1.0; row_indices.len()];
        let axes = PrincipalAxes::fit(&weighted_scores, &unit_weights, axis_count, Seed(0));
        let coefficients = axes.directions.map_rows(scales.len().max(1), |direction, output| {
            for (output, loading, scale) in izip!(output, direction, &scales) {
                *output = loading * scale;
            }
        });
        let compute_covariance = |(a, b): (&[f32], &[f32])| {
            let compute_term = |(variance, a, b): (&f64, &f32, &f32)| {
                (variance + MIN_RESIDUAL_VARIANCE) * f64::from(a * b)
            };
            izip!(&residual_variances, a, b).map(compute_term).sum()
        };
        let pairs = coefficients.iter().cartesian_product(coefficients.iter());
        Self {
            rows: axes.transform(&weighted_scores),
            residual_covariance: pairs.map(compute_covariance).collect(),
            row_indices,
            coefficients,
        }
    }

    /// Projects `table`, which holds the scores of each column, onto the axes.
    pub(super) fn project(&self, columns: &[ScoredColumn], table: &[Vec<f32>]) -> Matrix {
        let features = izip!(columns, table)
            .flat_map(|(column, scores)| column.iter_features(scores))
            .collect_vec();
        let mut rows = Matrix::zeros(self.coefficients.len(), self.row_indices.len());
        for (axis, coefficients) in self.coefficients.iter().enumerate() {
            let mut sums = vec![0.0; rows.len()];
            for (scores, coefficient) in features.iter().zip(coefficients) {
                for (sum, score) in sums.iter_mut().zip(scores) {
                    *sum += coefficient * score;
                }
            }
            rows.set_column(axis, sums);
        }
        rows
    }

    /// Returns the covariance of `rows` about the origin, including that within discrete levels.
    pub(super) fn compute_second_moments(&self, rows: &Matrix) -> DMatrix<f64> {
        let (axis_count, weights) =
            (rows.column_count(), vec![1.0 / rows.len() as f32; rows.len()]);
        let products = rows.compute_cross_products(&weights);
        products + DMatrix::from_column_slice(axis_count, axis_count, &self.residual_covariance)
    }

    /// Returns the Mahalanobis distance between the two closest clusters, given the `labels` of the
    /// rows. It is 0 for one cluster.
    pub(crate) fn compute_min_distance(&self, labels: &[Label]) -> f64 {
        let discriminant =
            Discriminant::fit(&self.rows, &self.compute_second_moments(&self.rows), labels);
        discriminant
            .and_then(|discriminant| discriminant.compute_gaps().first().copied())
            .unwrap_or(0.0)
    }
}

/// Draws a systematic sample of the rows, in which each appears in proportion to its frequency. The
/// rows are in random order already.
fn select_rows(frequencies: &[f32], labels: Option<&[Label]>) -> Vec<usize> {
    let total_frequency = sum_as_f64(frequencies);
    let sizes = labels
        .into_iter()
        .flat_map(|labels| sum_weights_by_cluster(labels, frequencies))
        .filter(|&size| size > 0.0);
    let min_size = sizes.fold(total_frequency, f64::min);
    let rate = (ROW_COUNT / total_frequency).max(ROWS_PER_CLUSTER / min_size).min(1.0);
    let mut position = 0.5;
    let repeat_row = |(row, &frequency): (usize, &f32)| {
        let start = position as usize;
        position += rate * f64::from(frequency);
        std::iter::repeat_n(row, position as usize - start)
    };
    frequencies.iter().enumerate().flat_map(repeat_row).collect()
}
