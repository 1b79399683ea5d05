//! BIC search over the number of mixture components: a forward pass over a geometric grid, then a
//! backward pass that merges components.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::constants::MIN_ROWS_PER_CLUSTER;
use super::initialization::Initializer;
use super::training_data::{
    FINAL_MAX_ITERATIONS, REFIT_MAX_ITERATIONS, SCREENING_MAX_ITERATIONS, SUBSAMPLE_CELL_BUDGET,
    TrainingData,
};
use super::{FeatureSelection, MixtureEstimate, MixtureScores};
use crate::algorithms::gaussian_mixture::{
    CovarianceCandidates, CovarianceType, GaussianFit, MixtureEstimator,
};
use crate::linalg::sum_as_f64;
use crate::preprocessing::Sample;
use crate::random::Seed;

/// The component counts of the forward search. Each is about a third larger than the previous one.
const COMPONENT_COUNT_GRID: [usize; 14] = [2, 3, 4, 5, 6, 8, 11, 15, 20, 27, 36, 46, 58, 72];
/// The forward search stops after this many consecutive counts that do not improve BIC.
const MAX_STEPS_WITHOUT_IMPROVEMENT: usize = 2;
/// While one component has the best BIC, the search continues up to this count, because a few
/// Gaussians may fit a ring of many clusters no better than one.
const MIN_K_BEFORE_EARLY_STOP: usize = 8;
/// With at most this many columns, [`SearchEffort::QuickUpTo`] does not limit the search.
const MAX_CHEAP_COLUMN_COUNT: usize = 3;
/// Up to this component count, at least two short runs are continued to convergence instead of one.
const MAX_K_FOR_EXTRA_RUNS: usize = 4;
/// A small table has many local optima and is cheap to fit. Up to `MAX_K_FOR_EXTRA_RUNS`, it gets
/// one more random initialization and continued run for each time that it fits in the subsample's
/// cell budget, up to this limit.
const MAX_EXTRA_RUN_COUNT: usize = 6;
/// The outlier initialization assigns one row in this many, those of lowest density, to a new
/// component.
const ROWS_PER_OUTLIER: usize = 50;
/// The maximum number of components that the full sample may add to those found on the subsample.
const MAX_ADDED_COMPONENTS: usize = 3;
/// Feature selection runs on about this many cells, and on at least `MIN_FEATURE_SELECTION_ROWS`
/// rows.
const FEATURE_SELECTION_CELL_BUDGET: usize = 1_000_000;
const MIN_FEATURE_SELECTION_ROWS: usize = 1_000;

/// The result of the BIC search over the number of components.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixtureSearch {
    /// The mixture with the lowest BIC, refitted on the full sample.
    pub(crate) best_estimate: MixtureEstimate,
    /// The best fit to the subsample for each component count that was tried.
    pub(crate) subsample_fits: BTreeMap<usize, GaussianFit>,
    /// The number of rows in the subsample.
    pub(crate) subsample_size: usize,
    effort: SearchEffort,
    seed: Seed,
}

/// How thoroughly a search initializes EM, and how many components it tries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SearchEffort {
    Thorough,
    /// Continues only the best initialization, and uses no random ones.
    Quick,
    /// As `Quick`, and stops at this component count unless the mixture has so few columns that many
    /// components are cheap.
    QuickUpTo(usize),
}

/// The search state: the best fit so far for each component count.
struct FitsByComponentCount<'a> {
    estimator: MixtureEstimator<'a>,
    initializer: Initializer<'a>,
    fits: BTreeMap<usize, GaussianFit>,
    effort: SearchEffort,
}

impl MixtureSearch {
    /// Selects features from `sample`, searches over component counts on a subsample, and refits
    /// the best mixture on all rows.
    pub(crate) fn new(sample: &Sample, effort: SearchEffort, seed: Seed) -> Self {
        let max_row_count = (FEATURE_SELECTION_CELL_BUDGET / sample.rows.column_count())
            .max(MIN_FEATURE_SELECTION_ROWS);
        let features = FeatureSelection::fit(
            &sample.with_frequency_weights().draw_inference_subsample(max_row_count, seed).0,
            seed,
        );
        let training_data = TrainingData::new(&features, sample, seed);
        let mut candidates = FitsByComponentCount::from_one_component(
            &features,
            &training_data.subsample,
            effort,
            seed,
        );
        if features.has_cluster_signal {
            candidates.search_forward();
            candidates.search_backward();
        }
        let fit = training_data.refit_on_full_sample(candidates.get_best_fit().clone());
        let (subsample_fits, subsample_size) =
            (candidates.fits, training_data.subsample.rows.len());
        Self {
            best_estimate: MixtureEstimate { features, fit },
            subsample_fits,
            subsample_size,
            effort,
            seed,
        }
    }

    /// Runs the search of the `mixture` method on `sample`.
    pub fn run_thorough(sample: &Sample, seed: Seed) -> Self {
        Self::new(sample, SearchEffort::Thorough, seed).with_rare_components(sample)
    }

    /// Adds components while BIC on all of `sample` improves, because a rare cluster can have too few
    /// rows in the subsample. Each is a split component or is made of outliers.
    pub(crate) fn with_rare_components(mut self, sample: &Sample) -> Self {
        let MixtureEstimate { features, fit } = &mut self.best_estimate;
        let training_data = TrainingData::new(features, sample, self.seed);
        if !training_data.is_subsampled() {
            return self;
        }
        let estimator = features.create_estimator(&training_data.full_sample);
        let initializer = Initializer::new(&training_data.full_sample, self.seed);
        for _ in 0..MAX_ADDED_COMPONENTS {
            let initializations = [
                initializer.init_by_outliers(&fit.mixture, 2 * MIN_ROWS_PER_CLUSTER),
                initializer.init_by_split(&fit.mixture, fit.component_count() + 1),
            ];
            let larger_fit = GaussianFit::select_best(initializations.map(|labels| {
                estimator.fit_from_labels(&labels, REFIT_MAX_ITERATIONS, CovarianceCandidates::Any)
            }));
            if larger_fit.component_count() <= fit.component_count()
                || larger_fit.compute_bic() >= fit.compute_bic()
            {
                break;
            }
            *fit = larger_fit;
        }
        self
    }

    /// Returns the subsample fit with the lowest BIC.
    pub(crate) fn get_best_subsample_estimate(&self) -> MixtureEstimate {
        let fit = GaussianFit::select_best(self.subsample_fits.values().cloned());
        MixtureEstimate { fit, features: self.best_estimate.features.clone() }
    }

    /// Returns the best mixture of `k` components, or of fewer if `sample` does not support `k`.
    pub(crate) fn fit_with_k(&self, sample: &Sample, k: usize) -> MixtureEstimate {
        if k == self.best_estimate.fit.component_count() {
            return self.best_estimate.clone();
        }
        let training_data = TrainingData::new(&self.best_estimate.features, sample, self.seed);
        let mut candidates = FitsByComponentCount::new(
            training_data.features,
            &training_data.subsample,
            self.subsample_fits.clone(),
            self.effort,
            self.seed,
        );
        let fitted_k = candidates.insert_fit_with_k(k);
        let fit = candidates.fits.get(&k).unwrap_or(&candidates.fits[&fitted_k]);
        MixtureEstimate {
            fit: training_data.refit_on_full_sample(fit.clone()),
            features: self.best_estimate.features.clone(),
        }
    }

    /// Returns the best subsample fit with `k` components, or `None` if that count was not tried.
    pub(crate) fn get_subsample_estimate(&self, k: usize) -> Option<MixtureEstimate> {
        Some(MixtureEstimate {
            fit: self.subsample_fits.get(&k)?.clone(),
            features: self.best_estimate.features.clone(),
        })
    }

    /// Continues the subsample fit with `k` components on all of `sample`, or returns `None` if that
    /// count was not tried.
    pub(crate) fn refit_subsample_fit(&self, sample: &Sample, k: usize) -> Option<MixtureEstimate> {
        let MixtureEstimate { features, fit } = self.get_subsample_estimate(k)?;
        let fit = TrainingData::new(&features, sample, self.seed).refit_on_full_sample(fit);
        Some(MixtureEstimate { features, fit })
    }

    /// Returns the BIC gain of `k` components over one, in nats per row, or `None` if that count
    /// was not tried.
    pub(crate) fn compute_gain(&self, k: usize) -> Option<f64> {
        Some(self.subsample_fits.get(&k)?.compute_gain_over(&self.subsample_fits[&1]))
    }

    /// Computes the scores on all of `sample` for each of `component_counts`. Each subsample fit is
    /// refitted as the best one was, so that the BICs are comparable. An entry is `None` if the
    /// count was not tried or the refit loses a component.
    pub fn compute_scores(
        &self,
        sample: &Sample,
        component_counts: &[usize],
    ) -> Vec<Option<MixtureScores>> {
        let training_data = TrainingData::new(&self.best_estimate.features, sample, self.seed);
        let log_jacobian = training_data.features.compute_log_jacobian(sample);
        let score_mixture = |&k: &usize| {
            let fit = if k == self.best_estimate.fit.component_count() {
                self.best_estimate.fit.clone()
            } else {
                training_data.refit_on_full_sample(self.subsample_fits.get(&k)?.clone())
            };
            (fit.component_count() == k)
                .then(|| MixtureScores::new(&fit, &training_data.full_sample, log_jacobian))
        };
        component_counts.iter().map(score_mixture).collect()
    }
}

/// Fits `k` and `k` + 1 components to `transformed_sample`, a result of `features.transform`.
pub(super) fn fit_consecutive_counts(
    features: &FeatureSelection,
    transformed_sample: &Sample,
    k: usize,
    seed: Seed,
) -> [GaussianFit; 2] {
    let mut candidates = FitsByComponentCount::from_one_component(
        features,
        transformed_sample,
        SearchEffort::Quick,
        seed,
    );
    [k, k + 1].map(|k| {
        let fitted_k = candidates.insert_fit_with_k(k);
        candidates.fits[&fitted_k].clone()
    })
}

impl<'a> FitsByComponentCount<'a> {
    fn new(
        features: &'a FeatureSelection,
        transformed_sample: &'a Sample,
        fits: BTreeMap<usize, GaussianFit>,
        effort: SearchEffort,
        seed: Seed,
    ) -> Self {
        let estimator = features.create_estimator(transformed_sample);
        Self { estimator, initializer: Initializer::new(transformed_sample, seed), fits, effort }
    }

    fn from_one_component(
        features: &'a FeatureSelection,
        transformed_sample: &'a Sample,
        effort: SearchEffort,
        seed: Seed,
    ) -> Self {
        let mut candidates = Self::new(features, transformed_sample, BTreeMap::new(), effort, seed);
        candidates.insert_if_better(candidates.estimator.fit_from_labels(
            &vec![0; transformed_sample.rows.len()],
            FINAL_MAX_ITERATIONS,
            CovarianceCandidates::Any,
        ));
        candidates
    }

    /// Fits `k` components and stores the fit. Returns its component count, which may be lower.
    fn insert_fit_with_k(&mut self, k: usize) -> usize {
        if k > 1 { self.insert_if_better(self.fit_with_k(k)) } else { k }
    }

    fn get_best_fit(&self) -> &GaussianFit {
        self.fits
            .values()
            .min_by(|a, b| a.compute_bic().total_cmp(&b.compute_bic()))
            .expect("`fits` must contain the one-component fit")
    }

    /// Stores `fit` if it has the lowest BIC for its component count, and returns that count.
    fn insert_if_better(&mut self, fit: GaussianFit) -> usize {
        let k = fit.component_count();
        let best_fit = GaussianFit::select_best(self.fits.remove(&k).into_iter().chain([fit]));
        self.fits.insert(k, best_fit);
        k
    }

    /// Returns the fit with the largest component count below `k`.
    fn get_fit_below(&self, k: usize) -> &GaussianFit {
        self.fits.range(..k).next_back().expect("`fits` must contain the one-component fit").1
    }

    fn search_forward(&mut self) {
        let MixtureEstimator { rows, weights, .. } = self.estimator;
        let (max_k, mut steps_without_improvement) =
            (rows.len().min(sum_as_f64(weights) as usize / 3), 0);
        for k in COMPONENT_COUNT_GRID.into_iter().take_while(|&k| k <= max_k) {
            let best_mixture = &self.get_best_fit().mixture;
            let column_count = best_mixture.numeric_column_count()
                + best_mixture.iter_informative_categories().count();
            if matches!(self.effort, SearchEffort::QuickUpTo(limit) if k > limit)
                && column_count > MAX_CHEAP_COLUMN_COUNT
            {
                break;
            }
            if steps_without_improvement >= MAX_STEPS_WITHOUT_IMPROVEMENT
                && (k > MIN_K_BEFORE_EARLY_STOP || self.get_best_fit().component_count() > 1)
            {
                break;
            }
            let (fit, smaller_fit) = (self.fit_with_k(k), self.get_fit_below(k));
            steps_without_improvement = if fit.component_count() > smaller_fit.component_count()
                && fit.compute_bic() < smaller_fit.compute_bic()
            {
                0
            } else {
                steps_without_improvement + 1
            };
            self.insert_if_better(fit);
        }
    }

    /// Merges one pair of components at a time, starting above the best count, to fill in the
    /// counts that the grid skips.
    fn search_backward(&mut self) {
        let larger_fit = self.fits.range(self.get_best_fit().component_count() + 2..).next();
        let starting_fit = larger_fit.or(self.fits.last_key_value());
        let Some((&(mut k), _)) = starting_fit else { return };
        while k > self.get_best_fit().component_count().saturating_sub(2).max(2) {
            let labels = self.initializer.init_by_merge(&self.fits[&k].mixture);
            k = self.insert_if_better(self.estimator.fit_from_labels(
                &labels,
                FINAL_MAX_ITERATIONS / 3,
                CovarianceCandidates::Any,
            ));
        }
    }

    /// Fits `k` components by short EM runs from several initializations, continuing the best to
    /// convergence (Biernacki, Celeux and Govaert, 2003).
    fn fit_with_k(&self, k: usize) -> GaussianFit {
        let (Self { estimator, initializer, .. }, smaller_mixture) =
            (self, &self.get_fit_below(k).mixture);
        let outlier_count = (estimator.rows.len() / ROWS_PER_OUTLIER).max(MIN_ROWS_PER_CLUSTER);
        let k_means_labels = initializer.init_by_k_means(k);
        let other_initializations = [
            initializer.init_by_kurtosis(k),
            (smaller_mixture.component_count() > 1)
                .then(|| initializer.init_by_split(smaller_mixture, k)),
            (smaller_mixture.covariances.len() > 1)
                .then(|| initializer.init_by_kurtosis_split(smaller_mixture, k)),
            (smaller_mixture.component_count() + 1 == k)
                .then(|| initializer.init_by_outliers(smaller_mixture, outlier_count)),
        ];
        let cell_count = estimator.rows.len() * estimator.rows.column_count();
        let extra_run_count = if k <= MAX_K_FOR_EXTRA_RUNS && self.effort == SearchEffort::Thorough
        {
            (SUBSAMPLE_CELL_BUDGET / cell_count).clamp(1, MAX_EXTRA_RUN_COUNT)
        } else {
            0
        };
        let random_initializations = (1..extra_run_count)
            .map(|draw_index| initializer.init_by_random_centers(k, draw_index))
            .collect_vec();
        let unconstrained_runs = other_initializations
            .iter()
            .flatten()
            .chain(&random_initializations)
            .chain([&k_means_labels]);
        let unconstrained_runs =
            unconstrained_runs.map(|labels| (labels, CovarianceCandidates::Any));
        // Add a diagonal run: if clusters are collinear, a factor would absorb them before EM could
        // separate them.
        let short_runs = unconstrained_runs
            .chain([(&k_means_labels, CovarianceCandidates::Only(CovarianceType::Diagonal))]);
        let short_runs = short_runs.map(|(labels, covariance_types)| {
            estimator.fit_from_labels(labels, SCREENING_MAX_ITERATIONS, covariance_types)
        });
        let best_runs = short_runs.sorted_by(|a, b| a.compute_bic().total_cmp(&b.compute_bic()));
        let best_runs = best_runs.take(1 + extra_run_count);
        GaussianFit::select_best(best_runs.map(|fit| {
            estimator.fit_warm_start(&fit.mixture, FINAL_MAX_ITERATIONS, CovarianceCandidates::Any)
        }))
    }
}
