//! The clusters of a table that no mixture fits.
//!
//! k-means gives them, because it has far less variance than a mixture that does not fit. But it
//! cuts through elongated clusters, and the silhouette prefers coarse solutions. So if k-means or
//! the Gaussian mixture finds clusters that are all well separated, the finest such solution is used.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::score_space::ScoreSpace;
use super::strategy::KMeansSearch;
use super::{Strategy, THRESHOLDS};
use crate::labels::sum_weights_by_cluster;
use crate::linalg::sum_as_f64;
use crate::methods::{Fit, KCriterion, KScores, KSelection};
use crate::model::Model;
use crate::model_selection::MixtureSearch;
use crate::preprocessing::Sample;
use crate::random::Seed;

/// The solutions of k-means and of the Gaussian mixture, compared by their separation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FallbackSearch {
    pub k_means: KMeansSearch,
    gaussian: Option<MixtureSearch>,
    /// For each k, the strategy whose two closest clusters are farther apart, and that distance.
    separations: BTreeMap<usize, (Strategy, f64)>,
}

impl FallbackSearch {
    /// Compares the solutions of `k_means` and `gaussian` for `sample`, in its score `space`.
    pub(super) fn new(
        k_means: KMeansSearch,
        gaussian: Option<MixtureSearch>,
        sample: &Sample,
        space: &ScoreSpace,
    ) -> Self {
        let mut search = Self { k_means, gaussian, separations: BTreeMap::new() };
        let rows = sample.rows.select_rows(space.get_row_indices());
        let unit_weights = vec![1.0; rows.len()];
        for k in search.k_means.rank_cluster_counts() {
            let measure = |strategy| {
                let labels = search.get_model(strategy, k)?.predict_labels(&rows);
                let sizes = sum_weights_by_cluster(&labels, &unit_weights);
                let min_size = THRESHOLDS.min_relative_size * sum_as_f64(&unit_weights) / k as f64;
                (sizes.len() == k && sizes.iter().all(|&size| size >= min_size))
                    .then(|| (strategy, space.compute_min_distance(&labels)))
            };
            let candidates =
                [Strategy::GaussianMixture, Strategy::KMeans].into_iter().filter_map(measure);
            let best = candidates.max_by(|a, b| a.1.total_cmp(&b.1));
            search.separations.extend(best.map(|best| (k, best)));
        }
        search
    }

    /// Returns whether a Gaussian mixture is close to being the well-separated solution.
    pub(super) fn is_gaussian_competitive(&self) -> bool {
        self.separations.values().any(|&(strategy, distance)| {
            strategy == Strategy::GaussianMixture && distance >= THRESHOLDS.min_retried_separation
        })
    }

    /// Returns the solutions in order of preference: the finest well-separated one, and then those
    /// of k-means by their silhouette.
    pub(super) fn rank_solutions(&self) -> Vec<(usize, Strategy)> {
        let k_means = self.k_means.rank_cluster_counts().into_iter().map(|k| (k, Strategy::KMeans));
        self.find_finest_separated().into_iter().chain(k_means).unique().collect()
    }

    /// Returns the strategy whose `k` clusters are better separated.
    pub(super) fn select_strategy(&self, k: usize) -> Strategy {
        self.separations.get(&k).map_or(Strategy::KMeans, |&(strategy, _)| strategy)
    }

    /// Scores each k on `sample` by the criterion that selected `selected_k`.
    pub(super) fn score_candidates(&self, sample: &Sample, selected_k: usize) -> KSelection {
        if self.find_finest_separated().is_none_or(|(k, _)| k != selected_k) {
            return self.k_means.score_candidates(sample);
        }
        let build_candidate = |(&k, &(strategy, distance)): (&usize, &(Strategy, f64))| {
            let labels = self.get_model(strategy, k)?.predict_labels(&sample.rows);
            Some(KScores::new(k, distance, sample, &labels))
        };
        KSelection::new(
            KCriterion::Separation,
            self.separations.iter().filter_map(build_candidate).collect(),
        )
    }

    /// Fits `k` clusters to `sample` with `strategy`, or returns `None` if it has no such solution.
    pub(super) fn fit_with_k(
        &self,
        sample: &Sample,
        strategy: Strategy,
        k: usize,
        seed: Seed,
    ) -> Option<Fit> {
        if strategy == Strategy::KMeans {
            return Some(self.k_means.fit_with_k(sample, k, seed));
        }
        let estimate = self.gaussian.as_ref()?.refit_subsample_fit(sample, k)?;
        Some(Fit::from_estimate(estimate.to_model(), estimate, sample))
    }

    fn find_finest_separated(&self) -> Option<(usize, Strategy)> {
        let is_separated =
            |(_, (_, distance)): &(_, &(_, f64))| *distance >= THRESHOLDS.min_separation;
        self.separations.iter().rfind(is_separated).map(|(&k, &(strategy, _))| (k, strategy))
    }

    fn get_model(&self, strategy: Strategy, k: usize) -> Option<Model> {
        match strategy {
            Strategy::KMeans => Some(self.k_means.get_fit(k)?.model),
            _ => Some(self.gaussian.as_ref()?.get_subsample_estimate(k)?.to_model()),
        }
    }
}
