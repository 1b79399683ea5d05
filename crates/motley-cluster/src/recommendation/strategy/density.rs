//! The density strategy, for tables of a few measurements, where clusters of any shape can be found.
//!
//! The density is estimated by a Gaussian mixture, whose components are merged unless the density
//! dips between them, or from nearest neighbors if that reveals more. Either way the model is a
//! mixture, so it stores no rows.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::algorithms::component_merging::{MergedComponents, ModeTestParameters};
use crate::labels::Label;
use crate::methods::{Fit, KCriterion, KScores, KSelection};
use crate::model_selection::{MixtureSearch, fit_cluster_densities, merge_components};
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::recommendation::THRESHOLDS;

const MODE_PARAMETERS: ModeTestParameters = ModeTestParameters {
    density_neighbor_count: 30,
    edge_neighbor_count: 6,
    min_prominence: THRESHOLDS.min_mode_prominence,
};
const MAX_MODE_SEARCH_ROWS: usize = 3_000;
/// Solutions are scored for up to this many clusters beyond the number of regions.
const MAX_EXTRA_REGIONS: usize = 4;

/// A density estimate, and the hierarchy in which its parts merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DensitySearch {
    estimate: DensityEstimate,
    hierarchy: MergedComponents,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum DensityEstimate {
    /// The leaves of the hierarchy are the components of the best mixture.
    Mixture(MixtureSearch),
    /// The leaves of the hierarchy are the rows of this subsample.
    Neighbors(Sample),
}

impl DensitySearch {
    /// Returns the estimate of the density of `sample` that has the most regions, if that is more
    /// than one. `mixture` is a search on few enough columns to estimate their density.
    pub(crate) fn new(
        sample: &Sample,
        mixture: Option<&MixtureSearch>,
        seed: Seed,
    ) -> Option<Self> {
        let from_mixture = mixture.map(|search| Self::from_mixture(search, sample, seed));
        let from_neighbors = Self::from_neighbors(sample, seed);
        let best = match (from_mixture, from_neighbors) {
            (Some(mixture), Some(neighbors)) => {
                let rank =
                    |search: &Self| (search.count_clusters(), search.hierarchy.is_disconnected());
                // Neighbors split a region only across empty space, because they miss shallow dips.
                let is_better = rank(&neighbors) > rank(&mixture)
                    && (neighbors.hierarchy.is_disconnected() || mixture.count_clusters() == 1);
                Some(if is_better { neighbors } else { mixture })
            }
            (mixture, neighbors) => mixture.or(neighbors),
        };
        best.filter(|search| search.count_clusters() > 1)
    }

    /// Returns the number of regions that significant dips separate.
    pub(crate) fn count_clusters(&self) -> usize {
        self.hierarchy.count_clusters()
    }

    /// Returns the columns whose density is estimated, in ascending order.
    pub(crate) fn list_columns(&self) -> Vec<usize> {
        match &self.estimate {
            DensityEstimate::Mixture(search) => {
                let transforms = &search.best_estimate.features.gaussianizer.numeric_transforms;
                transforms.iter().map(|transform| transform.column).collect()
            }
            DensityEstimate::Neighbors(sample) => (0..sample.rows.column_count()).collect(),
        }
    }

    /// Returns the search whose best mixture estimates the density, if there is one.
    pub(crate) fn get_mixture_search(&self) -> Option<&MixtureSearch> {
        match &self.estimate {
            DensityEstimate::Mixture(search) => Some(search),
            DensityEstimate::Neighbors(_) => None,
        }
    }

    /// Scores each number of clusters by the margin of the dips between them.
    pub(crate) fn score_candidates(&self, sample: &Sample) -> KSelection {
        let (sample, leaves) = match &self.estimate {
            DensityEstimate::Mixture(search) => {
                (sample, search.best_estimate.to_model().predict_labels(&sample.rows))
            }
            DensityEstimate::Neighbors(sample) => {
                (sample, (0..sample.rows.len() as Label).collect())
            }
        };
        let build_candidate = |k: usize| {
            let (margin, clusters) =
                (self.hierarchy.compute_margin(k)?, self.hierarchy.cut_into_clusters(k));
            let labels = leaves.iter().map(|&leaf| clusters[usize::from(leaf)]).collect_vec();
            Some(KScores::new(k, margin, sample, &labels))
        };
        let cluster_counts = 2..=self.count_clusters() + MAX_EXTRA_REGIONS;
        KSelection::new(KCriterion::DipMargin, cluster_counts.filter_map(build_candidate).collect())
    }

    /// Cuts the hierarchy into `k` clusters. With too few components, it fits a mixture of `k`.
    pub(crate) fn fit_with_k(&self, sample: &Sample, k: usize, seed: Seed) -> Option<Fit> {
        match &self.estimate {
            DensityEstimate::Mixture(search) if k > search.best_estimate.fit.component_count() => {
                let estimate = search.fit_with_k(sample, k);
                Some(Fit::from_estimate(estimate.to_model(), estimate, sample))
            }
            DensityEstimate::Mixture(MixtureSearch { best_estimate, .. }) => {
                let model = best_estimate.to_merged_model(self.hierarchy.cut_into_clusters(k));
                Some(Fit::from_estimate(model, best_estimate.clone(), sample))
            }
            DensityEstimate::Neighbors(subsample) => (k <= subsample.rows.len()).then(|| {
                Fit::new(fit_cluster_densities(
                    subsample,
                    &self.hierarchy.cut_into_clusters(k),
                    seed,
                ))
            }),
        }
    }

    fn from_mixture(search: &MixtureSearch, sample: &Sample, seed: Seed) -> Self {
        let hierarchy = merge_components(
            &search.best_estimate.features.transform(&sample.with_frequency_weights()),
            &search.best_estimate.fit.mixture,
            (THRESHOLDS.min_dip_z_score, THRESHOLDS.disjoint_distance),
            seed,
        );
        Self { estimate: DensityEstimate::Mixture(search.clone()), hierarchy }
    }

    /// Returns `None` unless `sample` has a few columns, all continuous, and enough complete rows.
    fn from_neighbors(sample: &Sample, seed: Seed) -> Option<Self> {
        let column_count = sample.rows.column_count();
        if sample.numeric_column_count() < column_count
            || !(2..=THRESHOLDS.max_density_columns).contains(&column_count)
        {
            return None;
        }
        let complete_rows = sample.rows.iter().positions(|row| !row.iter().any(|x| x.is_nan()));
        let subsample = sample
            .select_rows(&complete_rows.collect_vec())
            .draw_subsample(MAX_MODE_SEARCH_ROWS, seed);
        let is_continuous = |column| {
            let mut values = subsample.rows.iter_column(column).map(f32::to_bits).unique();
            values.nth(THRESHOLDS.max_discrete_values).is_some()
        };
        (subsample.rows.len() >= THRESHOLDS.min_density_rows
            && (0..column_count).all(is_continuous))
        .then(|| Self {
            hierarchy: MergedComponents::from_density_modes(&subsample.rows, &MODE_PARAMETERS),
            estimate: DensityEstimate::Neighbors(subsample),
        })
    }
}
