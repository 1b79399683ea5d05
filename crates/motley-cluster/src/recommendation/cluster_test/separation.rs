//! The statistic of the cluster test: the separation of the best k clusters.
//!
//! Clusters are improved by assigning each row to the nearest centroid in the Mahalanobis distance
//! of the pooled within-cluster covariance (Friedman and Rubin, 1967). Their separation is the mean
//! logarithm of the distances in the minimum spanning tree of the centroids.

use crate::algorithms::k_means::fit_approximate_k_means;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::random::Seed;
use crate::recommendation::score_space::{Discriminant, ScoreSpace};

/// A table gets one iteration for each time that it fits in this many rows, within the bounds below.
/// The fewer rows it has, the more a simulated table differs from it, and the further the clusters
/// must move.
const ITERATION_ROW_BUDGET: usize = 6_000;
const MIN_ITERATIONS: usize = 3;
const MAX_ITERATIONS: usize = 12;
/// In a small table, the recommended clusters may be the best of many chance patterns. So a table
/// also gets one k-means initialization for each time that it fits in this many rows.
const INITIALIZATION_ROW_BUDGET: usize = 600;
const MAX_INITIALIZATION_COUNT: usize = 6;

/// Searches tables for k well-separated clusters.
pub(super) struct SeparationSearch<'a> {
    space: &'a ScoreSpace,
    /// The discriminant of the recommended clusters, which initializes one run in every table.
    recommended: Option<Discriminant>,
}

impl<'a> SeparationSearch<'a> {
    /// Creates a search for as many clusters as `labels` give the rows of `space`.
    pub(super) fn new(space: &'a ScoreSpace, labels: &[Label]) -> Self {
        let second_moments = space.compute_second_moments(&space.rows);
        Self { space, recommended: Discriminant::fit(&space.rows, &second_moments, labels) }
    }

    /// Returns the highest separation that any run reaches in `rows`, or 0 if none keeps two clusters.
    pub(super) fn maximize(&self, rows: &Matrix, seed: Seed) -> f64 {
        let Some(recommended) = &self.recommended else { return 0.0 };
        let (second_moments, k) =
            (self.space.compute_second_moments(rows), recommended.cluster_count());
        let run_count = (INITIALIZATION_ROW_BUDGET / rows.len()).min(MAX_INITIALIZATION_COUNT);
        let run_k_means = |run: usize| {
            fit_approximate_k_means(rows, &vec![1.0; rows.len()], k, seed.derive_for_index(run))
        };
        let improve_clusters = |mut labels: Vec<Label>| {
            let mut discriminant = Discriminant::fit(rows, &second_moments, &labels)?;
            for _ in 0..(ITERATION_ROW_BUDGET / rows.len()).clamp(MIN_ITERATIONS, MAX_ITERATIONS) {
                let previous_labels = std::mem::replace(&mut labels, discriminant.predict(rows));
                if labels == previous_labels {
                    break;
                }
                discriminant = Discriminant::fit(rows, &second_moments, &labels)?;
            }
            let gaps = discriminant.compute_gaps();
            Some(gaps.iter().map(|&gap| libm::log(gap.max(1e-3))).sum::<f64>() / gaps.len() as f64)
        };
        let initializations = (0..run_count).map(run_k_means).chain([recommended.predict(rows)]);
        initializations.filter_map(improve_clusters).fold(0.0, f64::max)
    }
}
