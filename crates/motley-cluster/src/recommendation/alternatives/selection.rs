//! Accepts the candidates that are reproducible, and unlike the solutions that were accepted before.

use serde::{Deserialize, Serialize};

use super::Recipe;
use super::candidate::{Candidate, CandidateSearch, has_large_clusters};
use crate::labels::Label;
use crate::methods::Fit;
use crate::metrics::{CrossTabulation, draw_resample, find_top_columns};

/// Two solutions differ if their adjusted Rand index is below this value.
const MAX_ARI: f64 = 0.7;
const MIN_REPRODUCIBILITY: f64 = 0.6;
const RESAMPLE_COUNT: usize = 4;
/// A search ends after this many candidates have been tested on resamples.
const MAX_TEST_COUNT: usize = 12;

/// A solution for the whole sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alternative {
    pub recipe: Recipe,
    pub fit: Fit,
    /// The mean adjusted Rand index with the same recipe's solutions for resamples.
    pub reproducibility: f64,
    /// The indices of the columns that are most informative about the clusters.
    pub top_columns: Vec<usize>,
}

/// The solutions that a search has accepted.
pub(super) struct Selection<'a> {
    search: &'a CandidateSearch<'a>,
    pub alternatives: Vec<Alternative>,
    /// The subsample's labels under each solution that the next one must differ from.
    pub labelings: Vec<Vec<Label>>,
    test_count: usize,
}

impl<'a> Selection<'a> {
    pub(super) fn new(search: &'a CandidateSearch, labelings: Vec<Vec<Label>>) -> Self {
        Self { search, alternatives: Vec::new(), labelings, test_count: 0 }
    }

    /// Returns whether the search should go on until there are `count` alternatives.
    pub(super) fn needs_more(&self, count: usize) -> bool {
        self.alternatives.len() < count && self.test_count < MAX_TEST_COUNT
    }

    /// Fits `candidate` to the whole sample, and accepts it if it is different and reproducible.
    pub(super) fn try_candidate(&mut self, Candidate { recipe, fit, labels }: &Candidate) {
        let CandidateSearch { task, subsample, seed, .. } = self.search;
        if !self.is_different(labels) {
            return;
        }
        self.test_count += 1;
        let fit = match subsample.rows.len() < task.sample.rows.len() {
            true => recipe.fit_to_sample(task.sample, fit, *seed),
            false => fit.clone(),
        };
        let labels = fit.model.predict_labels(&subsample.rows);
        let min_proportion = task.compute_min_proportion(recipe.k);
        if !self.is_different(&labels)
            || !has_large_clusters(&labels, subsample, recipe.k, min_proportion)
        {
            return;
        }
        let reproducibility = self.measure_reproducibility(recipe, &fit, &labels);
        if reproducibility >= MIN_REPRODUCIBILITY {
            let (recipe, top_columns) = (recipe.clone(), find_top_columns(subsample, &labels));
            self.alternatives.push(Alternative { recipe, fit, reproducibility, top_columns });
            self.labelings.push(labels);
        }
    }

    fn is_different(&self, labels: &[Label]) -> bool {
        self.labelings.iter().all(|other| self.search.compute_ari(labels, other) < MAX_ARI)
    }

    fn measure_reproducibility(&self, recipe: &Recipe, fit: &Fit, labels: &[Label]) -> f64 {
        let sample = &self.search.subsample;
        let frequencies = sample.with_frequency_weights().frequencies;
        let measure_resample = |index: usize| {
            let seed = self.search.seed.derive_for_index(index);
            let resample = sample.select_subset(draw_resample(&sample.weights, &frequencies, seed));
            if resample.rows.len() < recipe.k {
                return 0.0;
            }
            let new_labels =
                recipe.fit_to_sample(&resample, fit, seed).model.predict_labels(&sample.rows);
            CrossTabulation::from_labels(labels, &new_labels, &sample.weights).compute_ari()
        };
        (0..RESAMPLE_COUNT).map(measure_resample).sum::<f64>() / RESAMPLE_COUNT as f64
    }
}
