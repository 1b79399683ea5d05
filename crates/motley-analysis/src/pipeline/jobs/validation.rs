//! The jobs that validate a clustering.

use itertools::Itertools;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::methods::{Fit, FitTask};
use motley_cluster::metrics::{
    CrossTabulation, ValidityScores, compute_recovery, draw_resample, find_dominant_column,
    find_top_columns,
};
use motley_cluster::model::{OutlierBounds, Prediction, collect_labels};
use motley_cluster::preprocessing::Sample;
use motley_cluster::random::Seed;
use motley_cluster::recommendation::alternatives::Recipe;
use motley_cluster::recommendation::{Diagnostics, SearchScope, StrategySearch};
use serde::{Deserialize, Serialize};

use super::FitRequest;
use crate::scheduler::{Cached, Job};

/// A job that computes the quality scores of a clustering on the sample.
#[derive(Hash, Serialize, Deserialize)]
pub struct ScoreClustersJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) predictions: Cached<Vec<Prediction>>,
}

impl Job for ScoreClustersJob {
    type Output = ValidityScores;

    fn estimate_cost(&self) -> u8 {
        1
    }

    fn run(&self) -> ValidityScores {
        ValidityScores::new(&self.sample, &collect_labels(&self.predictions))
    }
}

/// A job that finds the columns that are most informative about the clusters.
#[derive(Hash, Serialize, Deserialize)]
pub struct FindKeyColumnsJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) predictions: Cached<Vec<Prediction>>,
}

/// The most informative columns, and any that alone reproduces the clustering, as indices into a
/// preprocessed row.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeyColumns {
    pub top_indices: Vec<usize>,
    pub dominant_index: Option<usize>,
}

impl Job for FindKeyColumnsJob {
    type Output = KeyColumns;

    fn estimate_cost(&self) -> u8 {
        1
    }

    fn run(&self) -> KeyColumns {
        let (sample, labels) = (&self.sample, &collect_labels(&self.predictions));
        KeyColumns {
            top_indices: find_top_columns(sample, labels),
            dominant_index: find_dominant_column(sample, labels),
        }
    }
}

/// A job that finds the cluster counts of the coarser and finer clusterings that nest with the
/// recommended one.
#[derive(Hash, Serialize, Deserialize)]
pub struct FindNestedClusterCountsJob {
    pub(crate) request: FitRequest,
    pub(crate) diagnostics: Cached<Diagnostics>,
}

impl Job for FindNestedClusterCountsJob {
    type Output = Vec<usize>;

    fn estimate_cost(&self) -> u8 {
        1
    }

    fn run(&self) -> Vec<usize> {
        let k = self.request.to_task().get_k_or_default();
        self.diagnostics.find_nested_cluster_counts(&self.request.to_recommendation_task(), k)
    }
}

/// A job that fits the distance thresholds beyond which a row is an outlier.
#[derive(Hash, Serialize, Deserialize)]
pub struct FitOutlierBoundsJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) predictions: Cached<Vec<Prediction>>,
    pub(crate) noise_fingerprints: Vec<u64>,
}

impl Job for FitOutlierBoundsJob {
    type Output = OutlierBounds;

    /// The job is fast, but is ranked higher because one job for each chunk depends on it.
    fn estimate_cost(&self) -> u8 {
        1
    }

    fn run(&self) -> OutlierBounds {
        OutlierBounds::fit(
            &self.sample,
            &collect_labels(&self.predictions),
            &self.noise_fingerprints,
        )
    }
}

/// A job that flags the `rows` that lie outside the `bounds` of every cluster.
#[derive(Hash, Serialize, Deserialize)]
pub struct FlagOutliersJob {
    pub(crate) bounds: Cached<OutlierBounds>,
    pub(crate) rows: Cached<Matrix>,
}

impl Job for FlagOutliersJob {
    type Output = Vec<bool>;

    fn run(&self) -> Vec<bool> {
        self.bounds.flag_outliers(&self.rows)
    }
}

/// A job that selects the recommendation's strategy anew on one resample. Every number of clusters
/// shares its result.
#[derive(Hash, Serialize, Deserialize)]
pub struct SearchResampleJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) scope: SearchScope,
    pub(crate) seed: Seed,
}

impl Job for SearchResampleJob {
    type Output = Option<StrategySearch>;

    fn run(&self) -> Self::Output {
        let (resample, _) = select_resample(&self.sample, self.seed)?;
        Some(StrategySearch::new(&resample, self.scope, self.seed))
    }
}

/// A job that refits the method on one resample, and measures how well the clusters are recovered.
/// If the request has no `k`, the method selects it again.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct RefitOnResampleJob {
    pub(crate) request: FitRequest,
    pub(crate) fit: Cached<Fit>,
    /// The search on the same resample, if the method is the recommendation.
    pub(crate) search: Option<Cached<Option<StrategySearch>>>,
    /// The definition of `fit`, if a search for alternatives found it.
    pub(crate) recipe: Option<Recipe>,
    pub(crate) predictions: Cached<Vec<Prediction>>,
}

/// The agreement between a clustering and its refit on one resample.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Recovery {
    /// For each cluster, its highest Jaccard index with a cluster of the refit, or `None` if it has
    /// no row in the resample.
    pub(crate) jaccard_indices: Vec<Option<f64>>,
    /// The adjusted Rand index, or `None` if the resample was too small to cluster.
    pub(crate) ari: Option<f64>,
}

impl Job for RefitOnResampleJob {
    type Output = Recovery;

    fn run(&self) -> Recovery {
        let FitRequest { sample, method, k, seed, .. } = &self.request;
        let Some((resample, row_indices)) = select_resample(sample, *seed) else {
            return Recovery::default();
        };
        let k = k.map(|k| k.min(resample.rows.len()));
        let fit = if let Some(search) = self.search.as_deref().and_then(Option::as_ref) {
            search.fit(&self.request.to_recommendation_task().with_resample(&resample), k).0
        } else {
            let sample =
                &resample.draw_subsample(method.max_refit_rows, seed.derive_for_purpose("thin"));
            let reference_estimate = self.fit.estimate.as_ref();
            match &self.recipe {
                Some(recipe) => recipe.fit_to_sample(sample, &self.fit, *seed),
                None => (method.fit)(&FitTask {
                    sample,
                    k,
                    reference_estimate,
                    ..self.request.to_task()
                }),
            }
        };
        let original = row_indices.iter().map(|&row| self.predictions[row].cluster).collect_vec();
        let (labels, weights) = (fit.model.predict_labels(&resample.rows), &resample.weights);
        Recovery {
            jaccard_indices: compute_recovery(&original, &labels, weights),
            ari: Some(CrossTabulation::from_labels(&original, &labels, weights).compute_ari()),
        }
    }
}

/// Draws the resample of `sample` for `seed`, with the indices of its rows. Returns `None` if it has
/// fewer than two rows.
fn select_resample(sample: &Sample, seed: Seed) -> Option<(Sample, Vec<usize>)> {
    let frequencies = sample.with_frequency_weights().frequencies;
    let subset = draw_resample(&sample.weights, &frequencies, seed.derive_for_purpose("draw"));
    let row_indices = subset.indices.clone();
    (row_indices.len() >= 2).then(|| (sample.select_subset(subset), row_indices))
}
