//! The weighted unique rows that methods are fitted on.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::unique_rows::compute_greatest_common_divisor;
use super::{ColumnScale, NumericFeature, Preprocessor};
use crate::distance::metric::Metric;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::linalg::sum_as_f64;
use crate::random::{Seed, WeightedSubsample, draw_priority_sample};

/// The mean pairwise distance is estimated on at most this many rows.
const MAX_MEAN_DISTANCE_ROWS: usize = 500;
/// The lower bound on a column's mean difference, which limits the upweighting of a near-constant
/// column.
const MIN_MEAN_DIFFERENCE: f64 = 0.1;

/// A numeric column is continuous if its distinct values exceed both this count and half the row
/// count.
const MAX_DISCRETE_VALUE_COUNT: usize = 20;
/// The effective sample size is capped at this value or the row count, whichever is larger, because
/// the sample may have been drawn from a larger table.
const MAX_EFFECTIVE_SAMPLE_SIZE: f64 = 10_000.0;
/// With fewer distinct rows, the frequencies can have a common divisor by chance or by design.
const MIN_ROWS_FOR_COPIES: usize = 15;
/// For association tests, the rarest levels of a column are merged so that at most this many
/// remain.
const MAX_LEVEL_COUNT: usize = 40;

/// Weighted prepared rows, with the column metadata that methods need. It contains no column or
/// level names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub rows: Matrix,
    /// The weight of each row in an estimate.
    pub weights: Vec<f32>,
    /// The number of table rows that each row represents, which determines the sample size. It
    /// equals the weight unless the table has row weights.
    pub frequencies: Vec<f32>,
    pub column_weights: Vec<f32>,
    /// Whether the user set column weights. Otherwise `column_weights` only compensate for
    /// redundant columns.
    pub has_user_column_weights: bool,
    /// Whether some columns are the ranks of one ranking, and so have a constant sum.
    pub has_ranking: bool,
    /// One entry per numeric column.
    pub scales: Vec<ColumnScale>,
    pub is_robust: bool,
}

impl Sample {
    /// Creates a sample from the `rows` that `subset` selects. `weights` and `frequencies` describe
    /// the rows that it was drawn from.
    pub fn new(
        preprocessor: &Preprocessor,
        rows: Matrix,
        subset: WeightedSubsample,
        weights: &[f32],
        frequencies: &[f32],
    ) -> Self {
        let numeric_weights = preprocessor.numeric_features.iter().map(|feature| feature.weight);
        let categorical_weights =
            preprocessor.categorical_features.iter().map(|feature| feature.weight);
        Self {
            rows,
            frequencies: compute_subset_frequencies(&subset, weights, frequencies),
            weights: subset.weights,
            column_weights: numeric_weights.chain(categorical_weights).collect(),
            has_user_column_weights: false,
            has_ranking: false,
            scales: preprocessor
                .numeric_features
                .iter()
                .map(NumericFeature::to_column_scale)
                .collect(),
            is_robust: preprocessor.is_robust,
        }
    }

    /// Returns a sample with the same column metadata and the given `rows`, `weights` and
    /// `frequencies`.
    pub fn with_rows(&self, rows: Matrix, weights: Vec<f32>, frequencies: Vec<f32>) -> Self {
        let (column_weights, scales) = (self.column_weights.clone(), self.scales.clone());
        Self { rows, weights, frequencies, column_weights, scales, ..*self }
    }

    /// Returns the rows at `row_indices`, with their current weights.
    pub(crate) fn select_rows(&self, row_indices: &[usize]) -> Self {
        let weights = row_indices.iter().map(|&row| self.weights[row]).collect();
        self.select_subset(WeightedSubsample { indices: row_indices.to_vec(), weights })
    }

    /// Returns the rows that `subset` selects, with the weights of `subset`.
    pub fn select_subset(&self, subset: WeightedSubsample) -> Self {
        let frequencies = compute_subset_frequencies(&subset, &self.weights, &self.frequencies);
        self.with_rows(self.rows.select_rows(&subset.indices), subset.weights, frequencies)
    }

    /// Returns a sample of only `columns`, which must be in ascending order.
    pub fn with_columns(&self, columns: &[usize]) -> Self {
        Self {
            rows: self.rows.select_columns(columns),
            weights: self.weights.clone(),
            frequencies: self.frequencies.clone(),
            column_weights: columns.iter().map(|&column| self.column_weights[column]).collect(),
            scales: columns.iter().filter_map(|&column| self.scales.get(column).cloned()).collect(),
            ..*self
        }
    }

    /// Returns the indices of the columns that have at least two distinct values.
    pub fn find_varying_columns(&self) -> Vec<usize> {
        let is_varying =
            |&column: &usize| !self.iter_observed(column).map(|(cell, _)| cell).all_equal();
        (0..self.rows.column_count()).filter(is_varying).collect()
    }

    /// Draws at most `max_row_count` rows, reweighted to represent the whole sample.
    pub fn draw_subsample(&self, max_row_count: usize, seed: Seed) -> Self {
        self.select_subset(draw_priority_sample(&self.weights, max_row_count, seed))
    }

    /// Returns how many times the whole table is repeated: the greatest common divisor of the
    /// frequencies. It is 1 if there are so few rows that a common divisor could be chance.
    pub fn count_copies(&self) -> f64 {
        if self.rows.len() < MIN_ROWS_FOR_COPIES
            || self.frequencies.iter().any(|f| f.fract() != 0.0)
        {
            return 1.0;
        }
        let frequencies = self.frequencies.iter().map(|&frequency| frequency as usize);
        frequencies.fold(0, compute_greatest_common_divisor).max(1) as f64
    }

    /// Returns the same rows with weights that sum to the effective sample size.
    ///
    /// Duplicates count only if they can arise by chance. If any column is continuous, exact
    /// duplicates cannot, so every frequency is 1.
    pub fn with_frequency_weights(&self) -> Self {
        let row_count = self.rows.len();
        let total_frequency = sum_as_f64(&self.frequencies) / self.count_copies();
        let is_continuous = |column: usize| {
            let values =
                self.iter_observed(column).map(|(cell, _)| cell.to_bits()).sorted_unstable();
            values.dedup().count() > MAX_DISCRETE_VALUE_COUNT.max(row_count / 2)
        };
        let frequencies = match total_frequency > row_count as f64
            && (0..self.numeric_column_count()).any(is_continuous)
        {
            true => vec![1.0; row_count],
            false => rescale_to_sum(
                &self.frequencies,
                total_frequency.min(MAX_EFFECTIVE_SAMPLE_SIZE.max(row_count as f64)),
            ),
        };
        self.with_rows(
            self.rows.clone(),
            rescale_to_sum(&self.weights, sum_as_f64(&frequencies)),
            frequencies,
        )
    }

    /// Draws at most `max_row_count` rows whose weights sum to the subsample's own effective size,
    /// so that tests and BIC stay valid. Also returns their indices in this sample.
    pub(crate) fn draw_inference_subsample(
        &self,
        max_row_count: usize,
        seed: Seed,
    ) -> (Self, Vec<usize>) {
        let WeightedSubsample { indices, weights } =
            draw_priority_sample(&self.weights, max_row_count, seed);
        let total_frequency: f64 =
            indices.iter().map(|&row| f64::from(self.frequencies[row])).sum();
        // A randomly drawn row adds 1 to the sample size, however many rows it represents.
        let min_weight = weights.iter().copied().fold(f32::MAX, f32::min);
        let sample_size = total_frequency.min(sum_as_f64(&weights) / f64::from(min_weight));
        let weights = if indices.len() < self.rows.len() {
            rescale_to_sum(&weights, sample_size)
        } else {
            weights
        };
        (self.select_subset(WeightedSubsample { indices: indices.clone(), weights }), indices)
    }

    /// Returns the number of numeric columns. They precede the categorical columns.
    pub fn numeric_column_count(&self) -> usize {
        self.scales.len()
    }

    /// Returns the weights of the numeric columns.
    pub(crate) fn get_numeric_weights(&self) -> &[f32] {
        &self.column_weights[..self.numeric_column_count()]
    }

    /// Returns the weights of the categorical columns.
    pub(crate) fn get_categorical_weights(&self) -> &[f32] {
        &self.column_weights[self.numeric_column_count()..]
    }

    /// Returns the column weights divided by their median, for uses that depend on their absolute
    /// size.
    pub(crate) fn compute_relative_weights(&self) -> Vec<f32> {
        let sorted_values =
            self.column_weights.iter().copied().sorted_by(f32::total_cmp).collect_vec();
        self.column_weights
            .iter()
            .map(|weight| weight / sorted_values[sorted_values.len() / 2])
            .collect()
    }

    /// Iterates over the non-missing cells of `column`, each with the weight of its row.
    pub(crate) fn iter_observed(&self, column: usize) -> impl Iterator<Item = (f32, f32)> + Clone {
        self.rows
            .iter_column(column)
            .zip(self.weights.iter().copied())
            .filter(|(cell, _)| !cell.is_nan())
    }

    /// Computes the weighted mean and population variance of the non-missing cells of `column`.
    pub(crate) fn compute_mean_and_variance(&self, column: usize) -> (f64, f64) {
        let cells =
            self.iter_observed(column).map(|(cell, weight)| (f64::from(cell), f64::from(weight)));
        let total_weight = cells.clone().map(|(_, w)| w).sum::<f64>().max(f64::MIN_POSITIVE);
        let mean = cells.clone().map(|(x, w)| w * x).sum::<f64>() / total_weight;
        (mean, cells.map(|(x, w)| w * (x - mean) * (x - mean)).sum::<f64>() / total_weight)
    }

    /// Computes each level's weighted proportion of the non-missing cells of `column`, indexed by
    /// code.
    pub fn compute_level_proportions(&self, column: usize) -> Vec<f64> {
        let mut weights = Vec::new();
        for (code, weight) in self.iter_observed(column) {
            weights.resize(weights.len().max(code as usize + 1), 0.0);
            weights[code as usize] += f64::from(weight);
        }
        let total_weight: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total_weight).collect()
    }

    /// Returns the frequency rank of each level of `column`, with 0 for the most frequent and
    /// `None` for a level without rows. The rarest levels share the last rank.
    pub(crate) fn rank_levels_by_frequency(&self, column: usize) -> Vec<Option<Label>> {
        let proportions = self.compute_level_proportions(column);
        let (observed_levels, mut codes) = (
            proportions.iter().positions(|&proportion| proportion > 0.0),
            vec![None; proportions.len()],
        );
        for (rank, level) in observed_levels
            .sorted_by(|&a, &b| proportions[b].total_cmp(&proportions[a]))
            .enumerate()
        {
            codes[level] = Some(rank.min(MAX_LEVEL_COUNT - 1) as Label);
        }
        codes
    }

    /// Returns Gower's distance between prepared rows, with the sample's column weights.
    pub fn build_gower_metric(&self) -> Metric {
        self.build_weighted_gower_metric(self.column_weights.clone())
    }

    /// Returns Gower's distance with each column divided by its mean difference. Every categorical
    /// mismatch has the maximum distance, so categorical columns would otherwise outweigh numeric
    /// ones.
    pub fn build_balanced_gower_metric(&self) -> Metric {
        let balance_weight = |(column, weight): (usize, &f32)| {
            weight / self.compute_mean_difference(column).max(MIN_MEAN_DIFFERENCE) as f32
        };
        self.build_weighted_gower_metric(
            self.column_weights.iter().enumerate().map(balance_weight).collect(),
        )
    }

    /// Returns Gower's distance with the column `weights`. Two rows with no observed column in
    /// common get the mean pairwise distance.
    fn build_weighted_gower_metric(&self, weights: Vec<f32>) -> Metric {
        let subsample = self.draw_subsample(MAX_MEAN_DISTANCE_ROWS, Seed(0));
        let metric_without_fallback =
            Metric::Gower { weights: weights.clone(), fallback: f32::NAN };
        let kernel = metric_without_fallback.build_kernel(&subsample.rows);
        let (mut sum, mut total_pair_weight) = (0.0, 0.0);
        for (index, row) in subsample.rows.iter().enumerate() {
            let distances = kernel.compute_distances(row);
            for (distance, weight) in distances[..index].iter().zip(&subsample.weights) {
                if !distance.is_nan() {
                    let pair_weight = f64::from(*weight) * f64::from(subsample.weights[index]);
                    sum += pair_weight * f64::from(*distance);
                    total_pair_weight += pair_weight;
                }
            }
        }
        Metric::Gower {
            weights,
            fallback: if sum > 0.0 { (sum / total_pair_weight) as f32 } else { 1.0 },
        }
    }

    /// Computes the mean Gower term of `column` over all pairs of its non-missing cells.
    fn compute_mean_difference(&self, column: usize) -> f64 {
        if column >= self.numeric_column_count() {
            return self
                .compute_level_proportions(column)
                .iter()
                .map(|proportion| proportion * (1.0 - proportion))
                .sum();
        }
        let sorted_values =
            self.iter_observed(column).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let total_weight: f64 = sorted_values.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let mut cumulative_proportion = 0.0;
        let compute_interval_term = |(low, high): (&(f32, f32), &(f32, f32))| {
            cumulative_proportion += f64::from(low.1) / total_weight;
            2.0 * cumulative_proportion * (1.0 - cumulative_proportion) * f64::from(high.0 - low.0)
        };
        sorted_values.iter().tuple_windows().map(compute_interval_term).sum()
    }
}

/// Scales `weights` proportionally so that they add up to `sum`.
fn rescale_to_sum(weights: &[f32], sum: f64) -> Vec<f32> {
    let factor = sum / sum_as_f64(weights);
    weights.iter().map(|&weight| (f64::from(weight) * factor) as f32).collect()
}

/// Returns the frequencies of the rows in `subset`, each scaled by the ratio of its new weight to
/// its old weight.
fn compute_subset_frequencies(
    subset: &WeightedSubsample,
    weights: &[f32],
    frequencies: &[f32],
) -> Vec<f32> {
    let rows = subset.indices.iter().zip(&subset.weights);
    rows.map(|(&row, weight)| weight * (frequencies[row] / weights[row])).collect()
}
