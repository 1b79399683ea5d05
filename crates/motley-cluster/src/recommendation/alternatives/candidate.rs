//! The candidate solutions of one view and algorithm.

use itertools::Itertools;

use super::recipe::{Algorithm, Recipe, View};
use crate::labels::{Label, sum_weights_by_cluster};
use crate::linalg::sum_as_f64;
use crate::methods::Fit;
use crate::metrics::CrossTabulation;
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::recommendation::{RecommendationTask, THRESHOLDS};

/// Candidates are fitted to at most this many rows, and this many cells.
const MAX_ROW_COUNT: usize = 2_500;
const MAX_CELL_COUNT: usize = 500_000;
const MIN_ROW_COUNT: usize = 200;

/// A solution for the subsample of a [`CandidateSearch`].
pub(super) struct Candidate {
    pub recipe: Recipe,
    pub fit: Fit,
    pub labels: Vec<Label>,
}

/// The rows and the constraints that all candidates share.
pub(super) struct CandidateSearch<'a> {
    pub task: RecommendationTask<'a>,
    pub subsample: Sample,
    /// The index in the task's sample of each row of `subsample`.
    pub row_indices: Vec<usize>,
    pub seed: Seed,
}

impl<'a> CandidateSearch<'a> {
    pub(super) fn new(task: RecommendationTask<'a>, seed: Seed) -> Self {
        let max_row_count =
            (MAX_CELL_COUNT / task.sample.rows.column_count()).clamp(MIN_ROW_COUNT, MAX_ROW_COUNT);
        let (subsample, row_indices) = task.sample.draw_inference_subsample(max_row_count, seed);
        Self { task, subsample, row_indices, seed }
    }

    /// Fits each permitted k, and returns the solutions whose clusters are all large enough.
    pub(super) fn fit_candidates(&self, view: &View, algorithm: Algorithm) -> Vec<Candidate> {
        let sample = &view.apply_weights(&self.subsample);
        let max_k = (sum_as_f64(&sample.frequencies).sqrt() as usize).min(THRESHOLDS.max_k_means_k);
        let [min_k, max_k] = self.task.k_range.unwrap_or([2, max_k]);
        let fit_with_k = algorithm.prepare_fits(sample, max_k, self.seed);
        let build_candidate = |k: usize| {
            let fit = fit_with_k(k)?;
            let labels = fit.model.predict_labels(&sample.rows);
            let recipe = Recipe { view: view.clone(), algorithm, k };
            let min_proportion = self.task.compute_min_proportion(k);
            has_large_clusters(&labels, sample, k, min_proportion).then_some(Candidate {
                recipe,
                fit,
                labels,
            })
        };
        (min_k.max(2)..=max_k.min(sample.rows.len())).filter_map(build_candidate).collect_vec()
    }

    /// Returns the adjusted Rand index of two labelings of the subsample.
    pub(super) fn compute_ari(&self, first: &[Label], second: &[Label]) -> f64 {
        CrossTabulation::from_labels(first, second, &self.subsample.weights).compute_ari()
    }
}

/// Returns whether `labels` define `k` clusters of `sample`, each with `min_proportion` of its rows.
pub(super) fn has_large_clusters(
    labels: &[Label],
    sample: &Sample,
    k: usize,
    min_proportion: f64,
) -> bool {
    let sizes = sum_weights_by_cluster(labels, &sample.frequencies);
    let min_size = min_proportion * sum_as_f64(&sample.frequencies);
    sizes.len() == k && sizes.iter().all(|&size| size > 0.0 && size >= min_size)
}
