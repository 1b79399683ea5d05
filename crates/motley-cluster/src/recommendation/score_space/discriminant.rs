//! Fisher's linear discriminant, and the Mahalanobis distances between clusters.
//!
//! Cost: O(n·a·k + a³) for n rows, a axes and k clusters.

use itertools::Itertools;
use nalgebra::DMatrix;

use crate::algorithms::dendrogram::Dendrogram;
use crate::labels::{Label, sum_weights_by_cluster};
use crate::linalg::matrix::Matrix;
use crate::linalg::{argmax, compute_dot_product};

/// A smaller cluster can be far from the others by chance, so its rows are reassigned.
const MIN_CLUSTER_ROWS: f64 = 2.0;

/// A linear discriminant of clusters with equal priors.
pub(crate) struct Discriminant {
    /// The centroids, one per column, in units of the within-cluster standard deviation.
    whitened_centroids: DMatrix<f64>,
    /// The coefficients and the intercept of each cluster's score.
    scores: Vec<(Vec<f32>, f32)>,
}

impl Discriminant {
    /// Fits the clusters of `labels`, given the `second_moments` of `rows`. Returns `None` unless two
    /// clusters have enough rows.
    pub(crate) fn fit(
        rows: &Matrix,
        second_moments: &DMatrix<f64>,
        labels: &[Label],
    ) -> Option<Self> {
        let unit_weights = vec![1.0; rows.len()];
        let (sizes, centroids) = (
            sum_weights_by_cluster(labels, &unit_weights),
            rows.compute_centroids(labels, &unit_weights),
        );
        let centroids = DMatrix::from_fn(rows.column_count(), sizes.len(), |axis, cluster| {
            f64::from(centroids.get_row(cluster)[axis])
        });
        let mut covariance = second_moments.clone();
        for (centroid, size) in centroids.column_iter().zip(&sizes) {
            covariance.ger(-size / rows.len() as f64, &centroid, &centroid, 1.0);
        }
        let large_clusters = sizes.iter().positions(|&size| size >= MIN_CLUSTER_ROWS).collect_vec();
        let (centroids, cholesky) =
            (centroids.select_columns(&large_clusters), covariance.cholesky()?);
        let whitened_centroids = cholesky.l().solve_lower_triangular(&centroids)?;
        let coefficients = cholesky.solve(&centroids);
        let build_score = |cluster: usize| {
            let intercept = -whitened_centroids.column(cluster).norm_squared() / 2.0;
            (coefficients.column(cluster).iter().map(|&x| x as f32).collect(), intercept as f32)
        };
        let scores = (0..large_clusters.len()).map(build_score).collect();
        (large_clusters.len() > 1).then_some(Self { whitened_centroids, scores })
    }

    /// Returns the distances in the minimum spanning tree of the centroids, in ascending order.
    pub(crate) fn compute_gaps(&self) -> Vec<f64> {
        let compute_edge = |[a, b]: [usize; 2]| {
            let centroids = &self.whitened_centroids;
            ([a, b], centroids.column(a).metric_distance(&centroids.column(b)) as f32)
        };
        let edges = (0..self.scores.len()).array_combinations().map(compute_edge).collect();
        Dendrogram::from_edges(edges).merges.iter().map(|merge| merge.height.into()).collect()
    }

    /// Returns the number of clusters.
    pub(crate) fn cluster_count(&self) -> usize {
        self.scores.len()
    }

    /// Returns the cluster with the nearest centroid for each of `rows`.
    pub(crate) fn predict(&self, rows: &Matrix) -> Vec<Label> {
        let predict_row = |row: &[f32]| {
            let scores = self.scores.iter();
            argmax(scores.map(|(coefficients, intercept)| {
                intercept + compute_dot_product(coefficients, row)
            }))
        };
        rows.iter().map(|row| predict_row(row) as Label).collect()
    }
}
