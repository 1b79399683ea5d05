//! Everything that the recommendation computes once per table, and the diagnosis of each fit.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    ClusterTest, RecommendationTask, SearchScope, Strategy, StrategySearch, Structure, THRESHOLDS,
};
use crate::labels::{Label, sum_weights_by_cluster};
use crate::linalg::sum_as_f64;
use crate::methods::{Fit, KSelection};
use crate::model::{Model, collect_labels};
use crate::model_selection::MixtureScores;
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::stats::information::DiscreteColumn;

/// A nested solution has at most this many clusters more or fewer than the recommended one.
const MAX_NESTED_STEP: usize = 3;

/// The strategy search and the cluster test of one table. They do not depend on the number or the
/// minimum size of the clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    search: StrategySearch,
    test: ClusterTest,
}

/// How a recommended fit was produced, and what it shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub strategy: Strategy,
    pub test: ClusterTest,
    /// The structure, if the clusters prove to be reproducible.
    pub structure: Structure,
    pub resample_scope: SearchScope,
}

impl Diagnosis {
    /// Returns the structure, downgraded as far as the measured `reproducibility` requires. If
    /// `is_k_fixed`, a low value may only reflect that k, so real clusters stay overlapping.
    pub fn conclude_structure(&self, reproducibility: f64, is_k_fixed: bool) -> Structure {
        let is_exempt = is_k_fixed && self.test.is_significant();
        match self.structure {
            _ if reproducibility < THRESHOLDS.min_reproducibility && !is_exempt => {
                Structure::Random
            }
            Structure::Separate if reproducibility < THRESHOLDS.min_clear_reproducibility => {
                Structure::Overlapping
            }
            structure => structure,
        }
    }
}

impl Diagnostics {
    /// Selects the strategy for `sample`, and tests whether it has clusters.
    pub fn new(sample: &Sample, seed: Seed) -> Self {
        let (search, coordinates) =
            StrategySearch::new_with_coordinates(sample, SearchScope::AllStrategies, seed);
        let labels = search
            .fit(&RecommendationTask::new(sample, 0), None)
            .0
            .model
            .predict_labels(&sample.rows);
        let test = ClusterTest::run(
            sample,
            &coordinates,
            &labels,
            search.list_density_columns().as_deref(),
            seed.derive_for_purpose("null"),
        );
        Self { search, test }
    }

    /// Returns the recommended number of clusters for `task`, with the scores of the candidates.
    pub fn select_k(&self, task: &RecommendationTask) -> KSelection {
        self.search.select_k(task)
    }

    /// Fits `k` clusters for `task`, or the recommended number if `k` is `None`.
    pub fn fit(&self, task: &RecommendationTask, k: Option<usize>) -> (Fit, Diagnosis) {
        let (fit, strategy) = self.search.fit(task, k);
        let structure =
            Structure::from_test(self.test, self.is_separated(&fit.model, strategy, task.sample));
        let resample_scope = self.search.resample_scope;
        (fit, Diagnosis { strategy, test: self.test, structure, resample_scope })
    }

    /// Computes the BIC and entropy on `sample` for each of `component_counts`. The result is empty
    /// unless the strategy is a mixture.
    pub fn compute_mixture_scores(
        &self,
        sample: &Sample,
        component_counts: &[usize],
    ) -> Vec<Option<MixtureScores>> {
        self.search.compute_mixture_scores(sample, component_counts)
    }

    /// Returns the nearest coarser and finer numbers of clusters whose solutions are well separated
    /// and nested with that of `k` clusters. A coarser one counts only if that of `k` is not well
    /// separated itself.
    pub fn find_nested_cluster_counts(&self, task: &RecommendationTask, k: usize) -> Vec<usize> {
        if !self.test.is_significant() {
            return Vec::new();
        }
        let solve = |k: usize| {
            let model = self.search.fit(task, Some(k)).0.model;
            let labels = model.predict_labels(&task.sample.rows);
            let is_separated =
                labels.iter().unique().count() == k && self.has_distant_clusters(&labels);
            (labels, is_separated)
        };
        let (labels, is_separated) = solve(k);
        let is_nested = |&other_k: &usize| match solve(other_k) {
            (other, true) if other_k < k => is_nested_in(&labels, &other, task.sample),
            (other, true) => is_nested_in(&other, &labels, task.sample),
            (_, false) => false,
        };
        let coarser = (2..k).rev().take(MAX_NESTED_STEP).filter(|_| !is_separated).find(is_nested);
        let finer = (k + 1..task.sample.rows.len()).take(MAX_NESTED_STEP).find(is_nested);
        coarser.into_iter().chain(finer).collect()
    }

    /// Returns whether even the two closest clusters of the sample's `labels` are far apart.
    fn has_distant_clusters(&self, labels: &[Label]) -> bool {
        let space = &self.search.score_space;
        space.compute_min_distance(&space.select_labels(labels)) >= THRESHOLDS.min_separation
    }

    /// Returns whether almost no row of `sample` lies between two clusters of `model`.
    fn is_separated(&self, model: &Model, strategy: Strategy, sample: &Sample) -> bool {
        let predictions = model.predict(&sample.rows);
        let labels = collect_labels(&predictions);
        let has_distant_clusters = self.has_distant_clusters(&labels);
        if has_distant_clusters || strategy == Strategy::KMeans {
            return has_distant_clusters;
        }
        let weighted_confidences =
            predictions.iter().zip(&sample.weights).map(|(row, weight)| row.confidence * weight);
        let [confidence_sums, sizes] = [&weighted_confidences.collect_vec(), &sample.weights]
            .map(|values| sum_weights_by_cluster(&labels, values));
        confidence_sums
            .iter()
            .zip(sizes)
            .all(|(&sum, size)| sum >= THRESHOLDS.min_mean_posterior * size)
    }
}

/// Returns whether nearly all rows of each `finer` cluster fall in a single `coarser` cluster.
fn is_nested_in(finer: &[Label], coarser: &[Label], sample: &Sample) -> bool {
    let [finer, coarser] = [finer, coarser].map(DiscreteColumn::from_labels);
    let contingency_table = finer.cross_tabulate(&coarser, &sample.weights);
    let nested_weight: f64 =
        contingency_table.iter().map(|counts| counts.iter().copied().fold(0.0, f64::max)).sum();
    nested_weight >= THRESHOLDS.min_nested_proportion * sum_as_f64(&sample.weights)
}
