//! Fits a latent class model by expectation–maximization (Dempster, Laird and Rubin, 1977).
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k classes.

use itertools::{Itertools, izip};
use wide::f32x8 as Vector;

use super::{CLASSES_PER_BLOCK, ClassBlock, ClassValues, GaussianTerm, LatentClassModel};
use crate::labels::{Label, count_clusters};
use crate::linalg::matrix::Matrix;
use crate::linalg::{argmax, sum_as_f64};

/// Prior strength, in rows with the overall distribution. It is negligible, but keeps every level's
/// probability above zero.
const PRIOR_ROW_COUNT: f32 = 1e-3;
/// The lowest free variance, as a proportion of the column's. It keeps the likelihood finite.
const MIN_RELATIVE_VARIANCE: f32 = 1e-4;
/// The proportion of a column's overall variance that is added to each shrunk variance.
const VARIANCE_REGULARIZATION: f32 = 0.02;
/// The weight of the pooled variance in a shrunk variance.
const VARIANCE_SHRINKAGE: f32 = 0.5;

/// How the class variances of a numeric column are estimated.
#[derive(Clone, Copy)]
pub(crate) enum VarianceModel {
    /// By maximum likelihood.
    Free,
    /// Shrunk toward the pooled variance, so that no class forms around a repeated value or a long tail.
    Shrunk,
}

/// The stopping rule of EM.
#[derive(Clone, Copy)]
pub(crate) struct Convergence {
    pub max_iterations: usize,
    /// The threshold on the increase of the mean log-likelihood per iteration.
    pub tolerance: f64,
    /// The number of iterations over which that increase is averaged, so that rounding does not hide it.
    pub window: usize,
}

/// A fitted model, with the labels and log-likelihood of its training rows.
pub(crate) struct LatentClassFit {
    pub model: LatentClassModel,
    pub labels: Vec<Label>,
    /// The weighted mean log-likelihood per row.
    pub log_likelihood: f64,
}

/// Fits latent class models to a fixed set of weighted rows.
pub(crate) struct LatentClassEstimator<'a> {
    rows: &'a Matrix,
    weights: &'a [f32],
    column_weights: Vec<f32>,
    variance_models: Vec<VarianceModel>,
    /// The overall mean and variance of each numeric column.
    moments: Vec<(f32, f32)>,
    /// The overall level proportions of each categorical column.
    level_proportions: Vec<Vec<f32>>,
}

/// The weighted sums of one SIMD block of classes.
#[derive(Clone)]
struct SufficientStatistics {
    class_weights: Vector,
    /// For each numeric column: the weight of the non-missing cells, the sum of their offsets from
    /// the overall mean, and the sum of the squared offsets.
    sums: Vec<[Vector; 3]>,
    level_weights: Vec<Vec<Vector>>,
}

impl<'a> LatentClassEstimator<'a> {
    /// Creates an estimator. `rows` has a numeric column for each of `variance_models`, and
    /// then categorical ones. Each column's likelihood is raised to its entry of `column_weights`.
    pub(crate) fn new(
        rows: &'a Matrix,
        weights: &'a [f32],
        column_weights: &[f32],
        variance_models: Vec<VarianceModel>,
    ) -> Self {
        let numeric_column_count = variance_models.len();
        let iter_observed =
            |column| rows.iter_column(column).zip(weights).filter(|(cell, _)| !cell.is_nan());
        let compute_mean = |column, term: &dyn Fn(f32) -> f32| {
            let accumulate = |(sum, total_weight): (f64, f64), (cell, &weight)| {
                (sum + f64::from(weight * term(cell)), total_weight + f64::from(weight))
            };
            let (sum, total_weight) =
                iter_observed(column).fold((0.0, f64::MIN_POSITIVE), accumulate);
            (sum / total_weight) as f32
        };
        let compute_moments = |column| {
            let mean = compute_mean(column, &|cell| cell);
            (mean, compute_mean(column, &|cell| (cell - mean) * (cell - mean)).max(1e-12))
        };
        let compute_proportions = |column| {
            let mut counts = vec![1e-3; rows.iter_column(column).fold(0.0, f32::max) as usize + 1];
            for (code, weight) in iter_observed(column) {
                counts[code as usize] += weight;
            }
            let total_weight = sum_as_f64(&counts) as f32;
            counts.iter().map(|count| count / total_weight).collect()
        };
        Self {
            rows,
            weights,
            column_weights: column_weights.to_vec(),
            variance_models,
            moments: (0..numeric_column_count).map(compute_moments).collect(),
            level_proportions: (numeric_column_count..rows.column_count())
                .map(compute_proportions)
                .collect(),
        }
    }

    /// Estimates the model parameters from the hard assignment `labels`.
    pub(crate) fn estimate_from_labels(&self, labels: &[Label]) -> LatentClassModel {
        let class_count = count_clusters(labels);
        let mut block_statistics = self.create_empty_statistics(class_count);
        for (row, &weight, &label) in izip!(self.rows.iter(), self.weights, labels) {
            let mut lane_weights = [0.0; CLASSES_PER_BLOCK];
            lane_weights[usize::from(label) % CLASSES_PER_BLOCK] = weight;
            self.accumulate_row(
                &mut block_statistics[usize::from(label) / CLASSES_PER_BLOCK],
                row,
                Vector::from_array(lane_weights),
            );
        }
        self.estimate_parameters(class_count, &block_statistics)
    }

    /// Runs EM from `model`, and stops before any iteration that would leave a class empty. Returns
    /// `None` if a class is empty under the initial model.
    pub(crate) fn run_em(
        &self,
        mut model: LatentClassModel,
        Convergence { max_iterations, tolerance, window }: Convergence,
    ) -> Option<LatentClassFit> {
        let (mut last_fit, mut log_likelihoods) = (None, Vec::new());
        for _ in 0..max_iterations {
            let (fit, next_model) = self.run_em_iteration(model);
            let mut has_rows = vec![false; next_model.class_count];
            for &label in &fit.labels {
                has_rows[usize::from(label)] = true;
            }
            if has_rows.contains(&false) {
                break;
            }
            let has_converged = log_likelihoods
                .iter()
                .nth_back(window - 1)
                .is_some_and(|earlier| fit.log_likelihood - earlier < tolerance * window as f64);
            log_likelihoods.push(fit.log_likelihood);
            (last_fit, model) = (Some(fit), next_model);
            if has_converged {
                break;
            }
        }
        last_fit
    }

    /// Runs one EM iteration. Returns the fit of `model` and the updated model.
    fn run_em_iteration(&self, model: LatentClassModel) -> (LatentClassFit, LatentClassModel) {
        let mut block_statistics = self.create_empty_statistics(model.class_count);
        let mut responsibilities = vec![[0.0; CLASSES_PER_BLOCK]; block_statistics.len()];
        let (mut labels, mut sum) = (Vec::with_capacity(self.rows.len()), 0.0);
        for (row, &weight) in self.rows.iter().zip(self.weights) {
            sum += f64::from(weight)
                * f64::from(model.compute_responsibilities(row, &mut responsibilities));
            labels.push(argmax(&responsibilities.as_flattened()[..model.class_count]) as Label);
            for (statistics, &block_responsibilities) in
                block_statistics.iter_mut().zip(&responsibilities)
            {
                if block_responsibilities != [0.0; CLASSES_PER_BLOCK] {
                    self.accumulate_row(
                        statistics,
                        row,
                        Vector::from_array(block_responsibilities) * weight,
                    );
                }
            }
        }
        let next_model = self.estimate_parameters(model.class_count, &block_statistics);
        (
            LatentClassFit { model, labels, log_likelihood: sum / sum_as_f64(self.weights) },
            next_model,
        )
    }

    fn create_empty_statistics(&self, class_count: usize) -> Vec<SufficientStatistics> {
        let level_weights =
            self.level_proportions.iter().map(|levels| vec![Vector::ZERO; levels.len()]).collect();
        let sums = vec![[Vector::ZERO; 3]; self.moments.len()];
        vec![
            SufficientStatistics { class_weights: Vector::ZERO, sums, level_weights };
            class_count.div_ceil(CLASSES_PER_BLOCK)
        ]
    }

    fn accumulate_row(
        &self,
        statistics: &mut SufficientStatistics,
        row: &[f32],
        responsibilities: Vector,
    ) {
        let (numeric_cells, codes) = row.split_at(self.moments.len());
        statistics.class_weights += responsibilities;
        for (sums, (mean, _), cell) in izip!(&mut statistics.sums, &self.moments, numeric_cells) {
            if !cell.is_nan() {
                let offset = Vector::splat(cell - mean);
                sums[0] += responsibilities;
                sums[1] += responsibilities * offset;
                sums[2] += responsibilities * offset * offset;
            }
        }
        for (counts, &code) in
            statistics.level_weights.iter_mut().zip(codes).filter(|(_, code)| !code.is_nan())
        {
            counts[code as usize] += responsibilities;
        }
    }

    fn estimate_parameters(
        &self,
        class_count: usize,
        block_statistics: &[SufficientStatistics],
    ) -> LatentClassModel {
        let (total_weight, numeric_column_count) =
            (sum_as_f64(self.weights) as f32, self.moments.len());
        let pooled_variances = (0..numeric_column_count)
            .map(|column| compute_pooled_variance(block_statistics, column))
            .collect_vec();
        let estimate_block = |(block_index, statistics): (usize, &SufficientStatistics)| {
            let active_lane_count =
                (class_count - block_index * CLASSES_PER_BLOCK).min(CLASSES_PER_BLOCK);
            let estimate_gaussian = |column| {
                self.estimate_gaussian_term(
                    column,
                    statistics.sums[column],
                    pooled_variances[column],
                    active_lane_count,
                )
            };
            let estimate_levels = |column: usize| {
                self.estimate_level_terms(
                    column,
                    &statistics.level_weights[column],
                    active_lane_count,
                )
            };
            ClassBlock {
                log_mixing_weights: compute_scaled_logs(
                    statistics.class_weights / total_weight + 1e-9,
                    1.0,
                    active_lane_count,
                ),
                gaussian_terms: (0..numeric_column_count).map(estimate_gaussian).collect(),
                level_terms: (0..self.level_proportions.len()).map(estimate_levels).collect(),
            }
        };
        LatentClassModel {
            class_count,
            blocks: block_statistics.iter().enumerate().map(estimate_block).collect(),
        }
    }

    fn estimate_gaussian_term(
        &self,
        column: usize,
        sums: [Vector; 3],
        pooled_variance: f32,
        active_lane_count: usize,
    ) -> GaussianTerm {
        let ((mean, overall_variance), column_weight) =
            (self.moments[column], self.column_weights[column]);
        let (offset, scatter) = compute_offset_and_scatter(sums);
        let class_variance =
            (scatter + PRIOR_ROW_COUNT * pooled_variance) / (sums[0] + PRIOR_ROW_COUNT);
        let variance = match self.variance_models[column] {
            VarianceModel::Free => {
                class_variance.fast_max(Vector::splat(MIN_RELATIVE_VARIANCE * overall_variance))
            }
            VarianceModel::Shrunk => {
                class_variance * (1.0 - VARIANCE_SHRINKAGE)
                    + VARIANCE_SHRINKAGE * pooled_variance
                    + VARIANCE_REGULARIZATION * overall_variance
            }
        };
        GaussianTerm {
            mean: (offset + mean).to_array(),
            half_precision: (Vector::splat(column_weight / 2.0) / variance).to_array(),
            log_normalizer: compute_scaled_logs(variance, -column_weight / 2.0, active_lane_count),
        }
    }

    fn estimate_level_terms(
        &self,
        categorical_index: usize,
        counts: &[Vector],
        active_lane_count: usize,
    ) -> Vec<ClassValues> {
        let column_weight = self.column_weights[self.moments.len() + categorical_index];
        let observed_weight =
            counts.iter().fold(Vector::splat(PRIOR_ROW_COUNT), |sum, &count| sum + count);
        let compute_term = |(&count, proportion): (&Vector, &f32)| {
            compute_scaled_logs(
                (count + PRIOR_ROW_COUNT * proportion) / observed_weight,
                column_weight,
                active_lane_count,
            )
        };
        counts.iter().zip(&self.level_proportions[categorical_index]).map(compute_term).collect()
    }
}

/// Returns the mean offset of each class, and the sum of squares around that mean.
fn compute_offset_and_scatter([observed_weight, sum, squares]: [Vector; 3]) -> (Vector, Vector) {
    let offset = sum / (observed_weight + 1e-6);
    (offset, (squares - sum * offset).fast_max(Vector::ZERO))
}

fn compute_pooled_variance(block_statistics: &[SufficientStatistics], column: usize) -> f32 {
    let sum_over_classes = |term: fn([Vector; 3]) -> Vector| {
        block_statistics
            .iter()
            .map(|statistics| sum_as_f64(term(statistics.sums[column]).as_array()))
            .sum::<f64>()
    };
    (sum_over_classes(|sums| compute_offset_and_scatter(sums).1)
        / sum_over_classes(|sums| sums[0]).max(1e-9)) as f32
}

/// Replaces the first `active_lane_count` of `values` with `factor` times their logarithm.
fn compute_scaled_logs(values: Vector, factor: f32, active_lane_count: usize) -> ClassValues {
    let mut values = values.to_array();
    for value in &mut values[..active_lane_count] {
        *value = factor * libm::logf(*value);
    }
    values
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::Seed;
    use crate::stats::normal::sample_standard_normal;

    const MISSING_VALUE: f32 = f32::NAN;

    #[test]
    fn posteriors_follow_bayes_rule_on_observed_values() {
        let rows = Matrix::new(1, vec![0.0, 1.0, 0.0, 1.0]);
        let weights = [27_000.0, 3_000.0, 2_000.0, 8_000.0];
        let model = LatentClassEstimator::new(&rows, &weights, &[1.0], Vec::new())
            .estimate_from_labels(&[0, 0, 1, 1]);
        for (cell, expected) in
            [(0.0, 27.0 / 29.0), (1.0, 3.0 / 11.0), (MISSING_VALUE, 0.75), (2.0, 0.75)]
        {
            assert!((model.predict_probabilities(&[cell])[0] - expected).abs() < 1e-3, "{cell}");
        }
    }

    #[test]
    fn em_recovers_classes_from_noisy_initial_labels() {
        let rng = &mut Seed(1).create_rng();
        let true_labels = (0..1_000).map(|row| row % 10).collect_vec();
        let generate_row = |&label: &Label| {
            let value = f32::from(label) + 0.1 * sample_standard_normal(rng) as f32;
            [value, if rng.random_bool(0.2) { MISSING_VALUE } else { f32::from(label) }]
        };
        let rows = Matrix::from_rows(2, true_labels.iter().map(generate_row));
        let perturb_label = |&label: &Label| {
            if rng.random_bool(0.4) { rng.random_range(0..10) } else { label }
        };
        let initial_labels = true_labels.iter().map(perturb_label).collect_vec();
        let estimator =
            LatentClassEstimator::new(&rows, &[1.0; 1_000], &[1.0; 2], vec![VarianceModel::Shrunk]);
        let convergence = Convergence { max_iterations: 50, tolerance: 1e-3, window: 1 };
        let labels = estimator
            .run_em(estimator.estimate_from_labels(&initial_labels), convergence)
            .unwrap()
            .labels;
        assert!(labels.iter().zip(&true_labels).filter(|(a, b)| a == b).count() > 990);
    }
}
