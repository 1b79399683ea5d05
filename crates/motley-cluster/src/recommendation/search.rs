//! Selects the strategy, and fits it with its own number of clusters or with a requested one.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fallback::FallbackSearch;
use super::score_space::ScoreSpace;
use super::strategy::{DensitySearch, KMeansSearch, MixtureCandidates, MixtureFamily};
use super::{RecommendationTask, Strategy, THRESHOLDS};
use crate::linalg::matrix::Matrix;
use crate::methods::{Fit, KSelection};
use crate::model_selection::MixtureScores;
use crate::preprocessing::Sample;
use crate::random::Seed;

/// Up to this many extra clusters are fitted, in case that some are undersized and are removed.
const MAX_EXTRA_CLUSTERS: usize = 4;

/// The strategies that a search tries.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum SearchScope {
    AllStrategies,
    /// For resamples of a table for which no mixture came close to being selected.
    WithoutMixtures,
}

/// The selected strategy, with its solutions for each number of clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StrategySearch {
    preferred: Option<PreferredSearch>,
    /// The solutions for a table without a preferred strategy, and for any k that it cannot fit.
    fallback: FallbackSearch,
    pub(super) score_space: ScoreSpace,
    /// The strategies that resamples of the same table must try.
    pub resample_scope: SearchScope,
    seed: Seed,
}

/// A model that describes the table, and that determines the number of clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum PreferredSearch {
    Density(DensitySearch),
    Mixture(MixtureFamily),
}

impl StrategySearch {
    /// Runs the strategies of `scope` on `sample`, and selects one.
    pub fn new(sample: &Sample, scope: SearchScope, seed: Seed) -> Self {
        Self::new_with_coordinates(sample, scope, seed).0
    }

    /// Runs [`Self::new`], and also returns the principal coordinates of the rows of `sample`.
    pub(super) fn new_with_coordinates(
        sample: &Sample,
        scope: SearchScope,
        seed: Seed,
    ) -> (Self, Matrix) {
        let (k_means, coordinates) = KMeansSearch::new(sample, seed);
        let mixtures = (scope == SearchScope::AllStrategies)
            .then(|| MixtureCandidates::new(sample, &coordinates, seed))
            .flatten();
        let relative_misfit = mixtures.as_ref().map_or(f64::INFINITY, |best| best.relative_misfit);
        let density_estimate = mixtures.as_ref().and_then(MixtureCandidates::get_density_estimate);
        let is_mixture_competitive =
            density_estimate.is_some() || relative_misfit < THRESHOLDS.max_retried_misfit;

        // The decision table. `FallbackSearch` has its last two rows.
        let (preferred, gaussian) =
            match (DensitySearch::new(sample, density_estimate, seed), mixtures) {
                (Some(density), _) => (Some(PreferredSearch::Density(density)), None),
                (None, Some(mixtures)) if relative_misfit < THRESHOLDS.max_relative_misfit => {
                    (Some(PreferredSearch::Mixture(mixtures.into_best_family())), None)
                }
                (None, mixtures) => {
                    (None, mixtures.and_then(|mixtures| mixtures.into_gaussian(sample)))
                }
            };

        let (score_space, _) = ScoreSpace::fit(sample, &coordinates, None, seed);
        let fallback = FallbackSearch::new(k_means, gaussian, sample, &score_space);
        let resample_scope = match is_mixture_competitive || fallback.is_gaussian_competitive() {
            true => scope,
            false => SearchScope::WithoutMixtures,
        };
        (Self { preferred, fallback, score_space, resample_scope, seed }, coordinates)
    }

    /// Returns the recommended number of clusters for `task`, with the scores of the candidates.
    pub fn select_k(&self, task: &RecommendationTask) -> KSelection {
        let (sample, k) = (task.sample, self.fit_best_k(task).2);
        let selection = match self.preferred.as_ref().filter(|_| self.fit_preferred(task).is_some())
        {
            Some(PreferredSearch::Density(density)) => density.score_candidates(sample),
            Some(PreferredSearch::Mixture(mixture)) => mixture.score_candidates(sample, self.seed),
            None => self.fallback.score_candidates(sample, k),
        };
        KSelection { k: k.max(2), ..selection }
    }

    /// Fits `k` clusters, or the recommended number if `k` is `None`. Also returns the strategy that
    /// produced them. There are fewer than `k` if the sample does not support `k` of the minimum
    /// size.
    pub fn fit(&self, task: &RecommendationTask, k: Option<usize>) -> (Fit, Strategy) {
        let (fit, strategy, best_k) = self.fit_best_k(task);
        match k {
            Some(k) if k != best_k => self.fit_with_k(task, k),
            _ => (fit, strategy),
        }
    }

    /// Returns the columns whose density is estimated, if that is the strategy.
    pub(super) fn list_density_columns(&self) -> Option<Vec<usize>> {
        match &self.preferred {
            Some(PreferredSearch::Density(density)) => Some(density.list_columns()),
            _ => None,
        }
    }

    /// Computes the BIC and entropy on `sample` for each of `component_counts`, if a mixture fits.
    pub(super) fn compute_mixture_scores(
        &self,
        sample: &Sample,
        component_counts: &[usize],
    ) -> Vec<Option<MixtureScores>> {
        match &self.preferred {
            Some(PreferredSearch::Mixture(mixture)) => {
                mixture.compute_scores(sample, component_counts)
            }
            Some(PreferredSearch::Density(density))
                if let Some(search) = density.get_mixture_search() =>
            {
                search.compute_scores(sample, component_counts)
            }
            _ => Vec::new(),
        }
    }

    /// Returns the best solution in the task's range of k, with its strategy and its number of
    /// clusters. A mixture's BIC worsens with the distance from its best k, so that k is clamped.
    fn fit_best_k(&self, task: &RecommendationTask) -> (Fit, Strategy, usize) {
        let best @ (_, _, best_k) = self.fit_any_k(task);
        let Some([min_k, max_k]) =
            task.k_range.filter(|&[min, max]| !(min..=max).contains(&best_k))
        else {
            return best;
        };
        let ranked_counts = self.fallback.rank_solutions().into_iter().map(|(k, _)| k);
        let k = ranked_counts
            .filter(|_| self.preferred.is_none())
            .find(|k| (min_k..=max_k).contains(k))
            .unwrap_or(best_k.clamp(min_k, max_k))
            .min(task.sample.rows.len());
        let (fit, strategy) = self.fit_with_k(task, k);
        (fit, strategy, k)
    }

    /// Returns the first solution, in order of preference, that keeps at least two clusters of the
    /// minimum size, with its strategy and its number of clusters.
    fn fit_any_k(&self, task: &RecommendationTask) -> (Fit, Strategy, usize) {
        let fit_fallback = || {
            let mut solutions = self.fallback.rank_solutions().into_iter();
            solutions.find_map(|(k, strategy)| {
                Some((self.fit_fallback(task, strategy, k)?, strategy, k))
            })
        };
        self.fit_preferred(task).or_else(fit_fallback).unwrap_or_else(|| {
            let (fit, k) = self.fit_ignoring_outliers(task, 2);
            (fit, Strategy::KMeans, k)
        })
    }

    fn fit_preferred(&self, task: &RecommendationTask) -> Option<(Fit, Strategy, usize)> {
        let preferred = self.preferred.as_ref()?;
        let k = preferred.get_best_k();
        let (fit, k) = remove_undersized(preferred.fit_with_k(task.sample, k, self.seed)?, task, k);
        (k > 1).then(|| (fit, preferred.get_strategy(), k))
    }

    fn fit_with_k(&self, task: &RecommendationTask, k: usize) -> (Fit, Strategy) {
        let preferred = self.preferred.iter().filter(|_| k > 1).filter_map(|preferred| {
            // A k that counts the model's handfuls of outliers asks for them as clusters.
            let task =
                &if k == preferred.get_best_k() { task.with_outlier_clusters() } else { *task };
            let fit = fit_exactly(task, k, |k| preferred.fit_with_k(task.sample, k, self.seed))?;
            Some((fit, preferred.get_strategy()))
        });
        let strategies = [self.fallback.select_strategy(k), Strategy::KMeans].into_iter().dedup();
        let fallback = strategies
            .filter_map(|strategy| Some((self.fit_fallback(task, strategy, k)?, strategy)));
        (preferred.chain(fallback).next())
            .unwrap_or_else(|| (self.fit_ignoring_outliers(task, k).0, Strategy::KMeans))
    }

    fn fit_fallback(&self, task: &RecommendationTask, strategy: Strategy, k: usize) -> Option<Fit> {
        fit_exactly(task, k, |k| self.fallback.fit_with_k(task.sample, strategy, k, self.seed))
    }

    /// Runs k-means with only the user's minimum cluster size, so that outliers may be a cluster.
    fn fit_ignoring_outliers(&self, task: &RecommendationTask, k: usize) -> (Fit, usize) {
        let task = task.with_outlier_clusters();
        remove_undersized(self.fallback.k_means.fit_with_k(task.sample, k, self.seed), &task, k)
    }
}

impl PreferredSearch {
    fn get_strategy(&self) -> Strategy {
        match self {
            Self::Density(_) => Strategy::Density,
            Self::Mixture(MixtureFamily::Gaussian(_)) => Strategy::GaussianMixture,
            Self::Mixture(MixtureFamily::Ordinal(_)) => Strategy::OrdinalMixture,
        }
    }

    fn get_best_k(&self) -> usize {
        match self {
            Self::Density(density) => density.count_clusters(),
            Self::Mixture(mixture) => mixture.count_components(),
        }
    }

    fn fit_with_k(&self, sample: &Sample, k: usize, seed: Seed) -> Option<Fit> {
        match self {
            Self::Density(density) => density.fit_with_k(sample, k, seed),
            Self::Mixture(mixture) => mixture.fit_with_k(sample, k),
        }
    }
}

/// Removes the undersized clusters of `fit`, which has `k`. Also returns how many remain.
fn remove_undersized(fit: Fit, task: &RecommendationTask, k: usize) -> (Fit, usize) {
    let (model, k) = task.enforce_min_size(fit.model, task.compute_min_proportion(k));
    (Fit { model, ..fit }, k)
}

/// Returns the first fit with `k` or a few more clusters that has exactly `k` of the minimum size.
fn fit_exactly(
    task: &RecommendationTask,
    k: usize,
    fit_with_k: impl Fn(usize) -> Option<Fit>,
) -> Option<Fit> {
    let fits = (k..=(k + MAX_EXTRA_CLUSTERS).min(task.sample.rows.len())).map_while(fit_with_k);
    let fits = fits.map(|fit| remove_undersized(fit, task, k));
    fits.take_while_inclusive(|&(_, count)| count < k)
        .find(|&(_, count)| count == k)
        .map(|fit| fit.0)
}
