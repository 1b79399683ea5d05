//! The k-means strategy: k-means on the leading principal axes, with k selected by silhouette.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::algorithms::k_means::{CentroidFit, fit_k_means, refine_k_means};
use crate::distance::metric::Metric;
use crate::embedding::FactorProjection;
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::linalg::sum_as_f64;
use crate::methods::FitStatistics;
use crate::methods::{Fit, KCriterion, KScores, KSelection};
use crate::metrics::compute_centroid_silhouette;
use crate::model::{Classifier, Model};
use crate::preprocessing::{Encoding, IndicatorEncoder, Sample};
use crate::random::{Seed, draw_priority_sample};
use crate::recommendation::THRESHOLDS;

const AXIS_COUNT: usize = 12;
/// The initializations are compared on at most this many rows. The best continues on all rows.
const MAX_INITIALIZATION_ROWS: usize = 1_500;

/// The k-means solutions for each k from 2.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KMeansSearch {
    encoding: Encoding,
    solutions: Vec<KMeansSolution>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KMeansSolution {
    centers: Matrix,
    cost: f64,
    silhouette: f64,
}

impl KMeansSearch {
    /// Fits the axes of `sample`, and no solution yet. Also returns the principal coordinates of its
    /// rows.
    pub(crate) fn fit_axes(sample: &Sample, seed: Seed) -> (Self, Matrix) {
        let FactorProjection { indicators, mut axes, coordinates } =
            FactorProjection::fit(IndicatorEncoder::fit_unscaled(sample), sample, AXIS_COUNT, seed);
        shrink_minor_axes(&mut axes);
        (
            Self { encoding: Encoding::Projected(indicators, axes), solutions: Vec::new() },
            coordinates,
        )
    }

    /// Runs k-means on `sample` for each k. Also returns the principal coordinates of its rows.
    pub(crate) fn new(sample: &Sample, seed: Seed) -> (Self, Matrix) {
        let (Self { encoding, .. }, coordinates) = Self::fit_axes(sample, seed);
        let rows = encoding.transform(&sample.rows);
        let row_counts = sample.with_frequency_weights().weights;
        let max_k = THRESHOLDS.max_k_means_k.min(sum_as_f64(&row_counts).sqrt().ceil() as usize);
        let solve = |k: usize| {
            let CentroidFit { centers, labels, cost, .. } =
                run_k_means(&rows, &sample.weights, k, seed);
            let silhouette = compute_centroid_silhouette(&rows, &labels, &row_counts);
            KMeansSolution { centers, cost, silhouette }
        };
        let solutions = (2..=max_k.min(sample.rows.len())).map(solve).collect();
        (Self { encoding, solutions }, coordinates)
    }

    /// Returns the evaluated numbers of clusters, in descending order of silhouette.
    pub(crate) fn rank_cluster_counts(&self) -> Vec<usize> {
        let solutions = (2..).zip(&self.solutions);
        solutions
            .sorted_by(|a, b| b.1.silhouette.total_cmp(&a.1.silhouette))
            .map(|(k, _)| k)
            .collect()
    }

    /// Returns the scores of each evaluated number of clusters on `sample`.
    pub(crate) fn score_candidates(&self, sample: &Sample) -> KSelection {
        let build_candidate = |(k, solution): (usize, &KMeansSolution)| {
            let labels =
                self.build_fit(&solution.centers, solution.cost).model.predict_labels(&sample.rows);
            KScores::new(k, solution.silhouette, sample, &labels)
        };
        let candidates = (2..).zip(&self.solutions).map(build_candidate).collect();
        KSelection::new(KCriterion::AxisSilhouette, candidates)
    }

    /// Returns the solution with `k` clusters for `sample`, which must be the searched sample.
    pub(crate) fn fit_with_k(&self, sample: &Sample, k: usize, seed: Seed) -> Fit {
        self.get_fit(k).unwrap_or_else(|| {
            let fit = run_k_means(&self.encoding.transform(&sample.rows), &sample.weights, k, seed);
            self.build_fit(&fit.centers, fit.cost)
        })
    }

    /// Returns the solution with `k` clusters, if the search evaluated it.
    pub(crate) fn get_fit(&self, k: usize) -> Option<Fit> {
        let solution = self.solutions.get(k.checked_sub(2)?)?;
        Some(self.build_fit(&solution.centers, solution.cost))
    }

    fn build_fit(&self, centers: &Matrix, cost: f64) -> Fit {
        let metric = Metric::new_squared_euclidean(centers.column_count());
        let classifier = Classifier::NearestCenter { metric, centers: centers.clone() };
        let statistics = FitStatistics { cost: Some(cost), ..FitStatistics::default() };
        Fit::with_statistics(Model { encoding: self.encoding.clone(), classifier }, statistics)
    }
}

/// Scales each axis by the square root of its standard deviation, relative to the first. Minor axes
/// vary most between samples, and they give k-means many solutions of almost equal cost.
fn shrink_minor_axes(axes: &mut PrincipalAxes) {
    let max_variance = axes.variances[0].max(f64::MIN_POSITIVE);
    for (axis, variance) in axes.variances.iter().enumerate() {
        let scale = (variance / max_variance).sqrt().sqrt() as f32;
        for loading in axes.directions.get_row_mut(axis) {
            *loading *= scale;
        }
    }
}

fn run_k_means(coordinates: &Matrix, weights: &[f32], k: usize, seed: Seed) -> CentroidFit {
    let subset = draw_priority_sample(weights, MAX_INITIALIZATION_ROWS, seed);
    let fit = fit_k_means(&coordinates.select_rows(&subset.indices), &subset.weights, k, seed);
    match subset.indices.len() < weights.len() {
        true => refine_k_means(coordinates, weights, &fit.centers),
        false => fit,
    }
}
