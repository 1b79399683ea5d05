//! Maximum likelihood fits of latent class models, with their statistics.

use std::f64::consts::TAU;

use itertools::Itertools;
use rand::RngExt;

use super::MixtureScores;
use crate::algorithms::latent_class::{
    Convergence, LatentClassEstimator, LatentClassFit, VarianceModel,
};
use crate::labels::Label;
use crate::linalg::sum_as_f64;
use crate::model::Model;
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::stats::information::compute_total_entropy;

/// The number of cells that each phase of a fit may visit, which limits the effort on a large table.
const CELL_BUDGET: usize = 16_000_000;
const SCREENING: Convergence = Convergence { max_iterations: 200, tolerance: 1e-5, window: 1 };
const START_COUNT_LIMITS: [usize; 2] = [3, 32];
const ITERATION_LIMITS: [usize; 2] = [20, 5_000];
/// Starts whose mean log-likelihoods differ by less are taken to have the same optimum.
const SAME_OPTIMUM_TOLERANCE: f64 = 1e-4;
const PASSES_PER_FINALIST: usize = 1_000;
const MAX_FINALIST_COUNT: usize = 6;
const FINAL_TOLERANCE: f64 = 1e-9;
const FINAL_WINDOW: usize = 40;
/// Each start is fitted on a separate small subsample, which makes the starts fast and diverse.
const START_ROWS_PER_CLASS: usize = 25;
/// A column has the variances of maximum likelihood only with at least this many distinct values, none
/// of which holds this proportion of the rows. A class would otherwise collapse onto one value.
const MIN_DISTINCT_VALUE_COUNT: usize = 10;
const MAX_MODE_PROPORTION: f64 = 0.25;

/// Fits `k` classes to `sample` from several starts. Returns `None` if each leaves a class empty.
pub(crate) fn fit_latent_classes(sample: &Sample, k: usize, seed: Seed) -> Option<LatentClassFit> {
    let variance_models =
        (0..sample.numeric_column_count()).map(|column| select_variance_model(sample, column));
    let estimator = LatentClassEstimator::new(
        &sample.rows,
        &sample.weights,
        &sample.compute_relative_weights(),
        variance_models.collect(),
    );
    let pass_count = CELL_BUDGET / (sample.rows.len() * sample.rows.column_count());
    let screening = Convergence {
        max_iterations: (pass_count / START_COUNT_LIMITS[0])
            .clamp(ITERATION_LIMITS[0], SCREENING.max_iterations),
        ..SCREENING
    };
    let start_count =
        (pass_count / SCREENING.max_iterations).clamp(START_COUNT_LIMITS[0], START_COUNT_LIMITS[1]);
    let run_start = |index: usize| {
        let labels = draw_initial_labels(sample, k, index, seed.derive_for_index(index));
        estimator.run_em(estimator.estimate_from_labels(&labels), screening)
    };
    let max_iterations = pass_count.clamp(ITERATION_LIMITS[0], ITERATION_LIMITS[1]);
    let convergence =
        Convergence { max_iterations, tolerance: FINAL_TOLERANCE, window: FINAL_WINDOW };
    // EM converges slowly near a boundary, so the screening does not always rank the optima correctly.
    (0..start_count)
        .filter_map(run_start)
        .filter(|fit| fit.model.class_count == k)
        .sorted_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood))
        .dedup_by(|a, b| a.log_likelihood - b.log_likelihood < SAME_OPTIMUM_TOLERANCE)
        .take((pass_count / PASSES_PER_FINALIST).clamp(1, MAX_FINALIST_COUNT))
        .filter_map(|fit| estimator.run_em(fit.model, convergence))
        .max_by(|a, b| a.log_likelihood.total_cmp(&b.log_likelihood))
}

/// Returns the labels of k-prototypes or, for some of the later starts, random labels.
fn draw_initial_labels(sample: &Sample, k: usize, start_index: usize, seed: Seed) -> Vec<Label> {
    if start_index > 2 && start_index % 2 == 1 {
        let mut rng = seed.create_rng();
        return (0..sample.rows.len()).map(|_| rng.random_range(0..k as Label)).collect();
    }
    let subsample = sample.draw_subsample(k * START_ROWS_PER_CLASS, seed);
    Model::fit_k_prototypes(&subsample, k, seed).predict_labels(&sample.rows)
}

fn select_variance_model(sample: &Sample, column: usize) -> VarianceModel {
    let weights =
        sample.iter_observed(column).map(|(cell, weight)| (cell.to_bits(), f64::from(weight)));
    let weights = weights.sorted_by_key(|&(bits, _)| bits).collect_vec();
    let value_weights = weights
        .chunk_by(|a, b| a.0 == b.0)
        .map(|cells| cells.iter().map(|&(_, weight)| weight).sum::<f64>())
        .collect_vec();
    let max_weight = MAX_MODE_PROPORTION * value_weights.iter().sum::<f64>();
    let is_regular = value_weights.len() >= MIN_DISTINCT_VALUE_COUNT
        && value_weights.iter().all(|&weight| weight < max_weight)
        && sample.scales[column].tail_compression.is_none();
    if is_regular || !sample.is_robust { VarianceModel::Free } else { VarianceModel::Shrunk }
}

/// Computes the statistics of `fit` to `sample`. Densities are in the columns' original units.
pub(crate) fn score_latent_classes(fit: &LatentClassFit, sample: &Sample) -> MixtureScores {
    let (k, total_weight) = (fit.model.class_count, sum_as_f64(&sample.weights));
    let compute_constant = |(column, column_weight): (usize, f32)| {
        let observed_weight: f64 =
            sample.iter_observed(column).map(|(_, weight)| f64::from(weight)).sum();
        f64::from(column_weight) * observed_weight / total_weight
            * libm::log(TAU.sqrt() * sample.scales[column].unit_length)
    };
    let numeric_weights =
        sample.compute_relative_weights().into_iter().take(sample.numeric_column_count());
    let constant: f64 = numeric_weights.enumerate().map(compute_constant).sum();
    let count_parameters = |column: usize| match column < sample.numeric_column_count() {
        true => 2,
        false => {
            sample.iter_observed(column).map(|(code, _)| code as usize).unique().skip(1).count()
        }
    };
    let class_parameter_count: usize = (0..sample.rows.column_count()).map(count_parameters).sum();
    let compute_entropy = |(row, &weight): (&[f32], &f32)| {
        let probabilities = fit.model.predict_probabilities(row).into_iter().map(f64::from);
        f64::from(weight) * compute_total_entropy(&probabilities.collect_vec())
    };
    let entropy_sum: f64 = sample.rows.iter().zip(&sample.weights).map(compute_entropy).sum();
    let sample_size = sum_as_f64(&sample.frequencies);
    MixtureScores {
        log_likelihood: (fit.log_likelihood - constant) * sample_size,
        parameter_count: (k * class_parameter_count + k - 1) as f64,
        sample_size,
        entropy: MixtureScores::normalize_entropy(entropy_sum / total_weight, k),
    }
}
