//! The two mixture strategies. Each family selects its number of components by BIC. The better one
//! fits if what its residuals hold is small beside what its last component explains, so that the
//! number of components is not an accident of the sample.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::algorithms::gaussian_mixture::Component;
use crate::algorithms::ordinal_mixture::MAX_COMPONENT_COUNT;
use crate::linalg::matrix::Matrix;
use crate::linalg::{argmax, sum_as_f64};
use crate::methods::{Fit, KSelection};
use crate::model_selection::{
    Misfit, MixtureScores, MixtureSearch, OrdinalSearch, SearchEffort, draw_search_subsample,
};
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::recommendation::THRESHOLDS;

/// The searches of both families, and the fit of the better one.
pub(crate) struct MixtureCandidates {
    ordinal: OrdinalSearch,
    gaussian: MixtureSearch,
    is_gaussian_better: bool,
    /// Whether the Gaussian mixture depends on only a few numeric columns, and leaves no association
    /// among the others.
    is_low_dimensional: bool,
    /// The misfit of the better family, divided by the BIC gain of its last component. It is infinite
    /// if one component is best.
    pub relative_misfit: f64,
}

/// The search of the family whose components are the clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum MixtureFamily {
    Gaussian(MixtureSearch),
    Ordinal(OrdinalSearch),
}

impl MixtureCandidates {
    /// Searches both families on `sample`, whose principal `coordinates` initialize them. Returns
    /// `None` if it has too many columns.
    pub(crate) fn new(sample: &Sample, coordinates: &Matrix, seed: Seed) -> Option<Self> {
        let (subsample, indices) = draw_search_subsample(sample, seed);
        let sample_size = sum_as_f64(&subsample.weights);
        if sample.rows.column_count() > THRESHOLDS.max_mixture_columns.min(sample_size as usize) {
            return None;
        }
        let ordinal = OrdinalSearch::new(&subsample, &coordinates.select_rows(&indices), seed);
        // Only the Gaussian family has more components, which a table needs if the ordinal one runs out.
        let effort = match ordinal.get_best_fit().component_count() {
            MAX_COMPONENT_COUNT => SearchEffort::Quick,
            _ => SearchEffort::QuickUpTo(MAX_COMPONENT_COUNT),
        };
        let mut gaussian = MixtureSearch::new(sample, effort, seed);
        let estimate = gaussian.get_best_subsample_estimate();
        let mixture = &estimate.fit.mixture;
        let gaussian_misfit =
            estimate.measure_misfit(&subsample, THRESHOLDS.residual_z_score, seed);
        let has_no_association = gaussian_misfit.association < THRESHOLDS.max_negligible_misfit;
        let is_low_dimensional = has_no_association
            && mixture.numeric_column_count() <= THRESHOLDS.max_density_columns
            && mixture.iter_informative_categories().next().is_none();

        let gaussian_gains =
            gaussian.subsample_fits.keys().filter_map(|&k| gaussian.compute_gain(k));
        let gaussian_misfit = compute_relative_misfit(gaussian_misfit, gaussian_gains);
        let gaussian_dependence = estimate.compute_dependence_gain(&subsample);
        let ordinal_dependence = ordinal.get_best_fit().compute_gain();
        let does_gaussian_fit = gaussian_misfit < THRESHOLDS.max_relative_misfit;
        if does_gaussian_fit || has_no_association {
            gaussian = gaussian.with_rare_components(sample);
        }
        // Quantile bins cannot show a rare cluster, and its component adds little per row.
        let full_estimate = &gaussian.best_estimate;
        let is_rare = |component: &Component| {
            component.mixing_weight * sample_size < THRESHOLDS.min_cluster_rows
        };
        let has_rare_cluster = subsample.rows.len() < sample.rows.len()
            && full_estimate.fit.mixture.components.iter().any(is_rare)
            && full_estimate
                .measure_misfit(&subsample, THRESHOLDS.residual_z_score, seed)
                .compute_total()
                < THRESHOLDS.max_negligible_misfit;
        // Binning loses a little of the dependence, so the ordinal family wins a near tie with a
        // Gaussian mixture that does not fit.
        let discount = if does_gaussian_fit { 1.0 } else { THRESHOLDS.min_dependence_ratio };
        let is_gaussian_better = is_gaussian_eligible(sample)
            && (has_rare_cluster || discount * gaussian_dependence > ordinal_dependence);
        let relative_misfit = match is_gaussian_better {
            true if has_rare_cluster => 0.0,
            true => gaussian_misfit,
            false => compute_relative_misfit(
                ordinal.measure_misfit(&subsample, THRESHOLDS.residual_z_score, seed),
                ordinal.iter_gains(),
            ),
        };
        Some(Self { ordinal, gaussian, is_gaussian_better, is_low_dimensional, relative_misfit })
    }

    /// Returns the Gaussian mixture, if it has so few columns that it estimates their density.
    pub(crate) fn get_density_estimate(&self) -> Option<&MixtureSearch> {
        self.is_low_dimensional.then_some(&self.gaussian)
    }

    /// Returns the search of the Gaussian family, if it is eligible for `sample`.
    pub(crate) fn into_gaussian(self, sample: &Sample) -> Option<MixtureSearch> {
        is_gaussian_eligible(sample).then_some(self.gaussian)
    }

    /// Returns the better family.
    pub(crate) fn into_best_family(self) -> MixtureFamily {
        match self.is_gaussian_better {
            true => MixtureFamily::Gaussian(self.gaussian),
            false => MixtureFamily::Ordinal(self.ordinal),
        }
    }
}

/// Returns whether the components of a Gaussian mixture can be the clusters of `sample`. Its likelihood
/// has no column weights, and ranks make its covariance singular.
pub(crate) fn is_gaussian_eligible(sample: &Sample) -> bool {
    !sample.has_user_column_weights && !sample.has_ranking
}

impl MixtureFamily {
    /// Returns the number of components with the best BIC.
    pub(crate) fn count_components(&self) -> usize {
        match self {
            Self::Gaussian(search) => search.best_estimate.fit.component_count(),
            Self::Ordinal(search) => search.get_best_fit().component_count(),
        }
    }

    /// Returns the scores of each evaluated number of components on `sample`.
    pub(crate) fn score_candidates(&self, sample: &Sample, seed: Seed) -> KSelection {
        match self {
            Self::Gaussian(search) => KSelection::from_mixture_search(search, sample, seed),
            Self::Ordinal(search) => KSelection::from_ordinal_search(search, sample, seed),
        }
    }

    /// Computes the BIC and entropy on `sample` for each of `component_counts`.
    pub(crate) fn compute_scores(
        &self,
        sample: &Sample,
        component_counts: &[usize],
    ) -> Vec<Option<MixtureScores>> {
        match self {
            Self::Gaussian(search) => search.compute_scores(sample, component_counts),
            Self::Ordinal(search) => component_counts
                .iter()
                .map(|&k| Some(search.fit_with_k(sample, k)?.scores))
                .collect(),
        }
    }

    /// Fits `k` components to `sample`, or returns `None` if the family cannot have that many.
    pub(crate) fn fit_with_k(&self, sample: &Sample, k: usize) -> Option<Fit> {
        Some(match self {
            Self::Gaussian(search) => {
                let estimate = search.fit_with_k(sample, k);
                Fit::from_estimate(estimate.to_model(), estimate, sample)
            }
            Self::Ordinal(search) => Fit::from_ordinal_estimate(search.fit_with_k(sample, k)?),
        })
    }
}

/// Divides `misfit` by the margin of the best of `gains` over those with fewer components. The
/// `gains` are in nats per row, in ascending order of the number of components.
fn compute_relative_misfit(misfit: Misfit, gains: impl Iterator<Item = f64>) -> f64 {
    let gains = gains.collect_vec();
    let best_index = argmax(&gains);
    match gains[..best_index].iter().copied().reduce(f64::max) {
        Some(gain) => misfit.compute_total() / (gains[best_index] - gain),
        None => f64::INFINITY,
    }
}
