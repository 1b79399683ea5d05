//! The transformed training data of a mixture: the full sample, and the subsample that the search
//! runs on.

use super::feature_selection::FeatureSelection;
use crate::algorithms::gaussian_mixture::{CovarianceCandidates, GaussianFit};
use crate::preprocessing::Sample;
use crate::random::Seed;

/// The target number of cells in the subsample. Its row count is clamped to the two bounds below.
pub(crate) const SUBSAMPLE_CELL_BUDGET: usize = 24_000;
const MIN_SUBSAMPLE_ROWS: usize = 1_000;
const MAX_SUBSAMPLE_ROWS: usize = 3_000;

/// The EM iteration limit for comparing initializations.
pub(crate) const SCREENING_MAX_ITERATIONS: usize = 6;
/// The EM iteration limit for continuing a fit on other rows.
pub(crate) const REFIT_MAX_ITERATIONS: usize = 2 * SCREENING_MAX_ITERATIONS;
/// The EM iteration limit for running a fit to convergence.
pub(crate) const FINAL_MAX_ITERATIONS: usize = 60;

/// A transformed sample and its subsample. The weights of each sum to its effective sample size.
pub(crate) struct TrainingData<'a> {
    pub features: &'a FeatureSelection,
    pub full_sample: Sample,
    pub subsample: Sample,
}

/// Draws the rows of `sample` on which mixtures are compared, with weights that sum to their
/// effective sample size. Also returns their indices.
pub(crate) fn draw_search_subsample(sample: &Sample, seed: Seed) -> (Sample, Vec<usize>) {
    let row_count = (SUBSAMPLE_CELL_BUDGET / sample.rows.column_count())
        .clamp(MIN_SUBSAMPLE_ROWS, MAX_SUBSAMPLE_ROWS);
    sample.with_frequency_weights().draw_inference_subsample(row_count, seed)
}

impl<'a> TrainingData<'a> {
    /// Transforms `sample` with `features` and draws the subsample.
    pub(crate) fn new(features: &'a FeatureSelection, sample: &Sample, seed: Seed) -> Self {
        let full_sample = features.transform(&sample.with_frequency_weights());
        let subsample = features.transform(&draw_search_subsample(sample, seed).0);
        Self { features, full_sample, subsample }
    }

    /// Returns whether the subsample has fewer rows than the full sample.
    pub(crate) fn is_subsampled(&self) -> bool {
        self.full_sample.rows.len() > self.subsample.rows.len()
    }

    /// Continues EM from the subsample `fit` on the full sample. Returns `fit` unchanged if no rows
    /// were left out.
    pub(crate) fn refit_on_full_sample(&self, fit: GaussianFit) -> GaussianFit {
        match self.is_subsampled() {
            true => self.features.create_estimator(&self.full_sample).fit_warm_start(
                &fit.mixture,
                REFIT_MAX_ITERATIONS,
                CovarianceCandidates::Any,
            ),
            false => fit,
        }
    }
}
