//! The parametric bootstrap likelihood-ratio test of k + 1 mixture components against k (McLachlan,
//! 1987).

use itertools::Itertools;

use super::MixtureEstimate;
use super::latent_classes::fit_latent_classes;
use super::search::fit_consecutive_counts;
use crate::linalg::matrix::{DeduplicatedRows, Matrix};
use crate::linalg::sum_as_f64;
use crate::model::{Classifier, Model};
use crate::preprocessing::Sample;
use crate::random::{RandomGenerator, Seed};

const MAX_BOOTSTRAP_COUNT: usize = 99;
/// The bootstrap stops once this many ratios reach the observed one (Besag and Clifford, 1991).
const MAX_EXCEEDANCE_COUNT: usize = 10;
const MAX_BOOTSTRAP_ROW_COUNT: f64 = 20_000.0;

/// Returns the bootstrap p-value of one more component than `null_model` has, for `sample`.
///
/// It is `None` unless that is a latent class model or has the Gaussian `null_estimate`, and the
/// likelihood is a true one: the rows, and the columns of a latent class model, must have equal
/// weights.
pub fn run_likelihood_ratio_test(
    sample: &Sample,
    null_model: &Model,
    null_estimate: Option<&MixtureEstimate>,
    seed: Seed,
) -> Option<f64> {
    if sample.weights != sample.frequencies
        || sum_as_f64(&sample.frequencies) > MAX_BOOTSTRAP_ROW_COUNT
    {
        return None;
    }
    if let Some(estimate) = null_estimate {
        let (sample, mixture) = (estimate.features.transform(sample), &estimate.fit.mixture);
        let level_proportions = (mixture.numeric_column_count()..sample.rows.column_count())
            .map(|column| sample.compute_level_proportions(column));
        let simulator = mixture.create_simulator(level_proportions.collect());
        let compute_gain = |sample: &Sample| {
            let [null, alternative] =
                fit_consecutive_counts(&estimate.features, sample, mixture.component_count(), seed);
            Some(alternative.log_likelihood - null.log_likelihood)
        };
        return run_bootstrap(
            &sample,
            compute_gain,
            |row, rng| simulator.simulate_row(row, rng),
            seed,
        );
    }
    match &null_model.classifier {
        Classifier::LatentClass { mixture, .. } if sample.column_weights.iter().all_equal() => {
            let compute_gain = |sample: &Sample| {
                let [null, alternative] = [0, 1]
                    .map(|extra| fit_latent_classes(sample, mixture.class_count + extra, seed));
                Some(alternative?.log_likelihood - null?.log_likelihood)
            };
            run_bootstrap(sample, compute_gain, |row, rng| mixture.simulate_row(row, rng), seed)
        }
        _ => None,
    }
}

/// Returns the p-value of the log-likelihood gain of `sample` among those of simulated tables of its
/// size. `simulate_row` draws a row that has the missing cells of a given one.
fn run_bootstrap(
    sample: &Sample,
    compute_gain: impl Fn(&Sample) -> Option<f64>,
    simulate_row: impl Fn(&[f32], &mut RandomGenerator) -> Vec<f32>,
    seed: Seed,
) -> Option<f64> {
    let (observed_gain, mut exceedance_count) = (compute_gain(sample)?, 0);
    for index in 1..=MAX_BOOTSTRAP_COUNT {
        let mut rng = seed.derive_for_index(index).create_rng();
        let templates = (sample.rows.iter().zip(&sample.frequencies))
            .flat_map(|(row, frequency)| std::iter::repeat_n(row, frequency.round() as usize));
        let rows = templates.map(|template| simulate_row(template, &mut rng));
        let rows = Matrix::from_rows(sample.rows.column_count(), rows);
        let DeduplicatedRows { rows, weights, .. } = rows.deduplicate_rows(&vec![1.0; rows.len()]);
        let gain = compute_gain(&sample.with_rows(rows, weights.clone(), weights));
        exceedance_count += usize::from(gain.unwrap_or(0.0) >= observed_gain);
        if exceedance_count == MAX_EXCEEDANCE_COUNT {
            return Some(exceedance_count as f64 / index as f64);
        }
    }
    Some((exceedance_count + 1) as f64 / (MAX_BOOTSTRAP_COUNT + 1) as f64)
}
