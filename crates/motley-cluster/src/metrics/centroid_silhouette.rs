//! A silhouette that is computed from cluster centroids, so that it can use every row.
//!
//! Cost: O(n·d·k) for n rows, d columns and k clusters.

use itertools::{Itertools, izip};

use crate::distance::metric::Metric;
use crate::labels::{Label, sum_weights_by_cluster};
use crate::linalg::matrix::Matrix;
use crate::linalg::sum_as_f64;

/// Computes the weighted mean silhouette of `labels`, with the root-mean-square Euclidean distance
/// from a row to the rows of a cluster in place of the mean distance. It is 0 for one cluster.
/// The `weights` must count rows, because a row is left out of its own cluster.
pub(crate) fn compute_centroid_silhouette(rows: &Matrix, labels: &[Label], weights: &[f32]) -> f64 {
    let metric = Metric::new_squared_euclidean(rows.column_count());
    let (kernel, centroids) = (metric.build_kernel(rows), rows.compute_centroids(labels, weights));
    let distances =
        centroids.iter().map(|centroid| kernel.compute_distances(centroid)).collect_vec();
    let weighted_distances = izip!(0.., labels, weights)
        .map(|(row, &label, weight): (usize, _, _)| weight * distances[usize::from(label)][row]);
    let sizes = sum_weights_by_cluster(labels, weights);
    let variances =
        izip!(sum_weights_by_cluster(labels, &weighted_distances.collect_vec()), &sizes)
            .map(|(sum, size)| (sum / size) as f32)
            .collect_vec();
    let compute_row_silhouette = |(row, &label, &weight): (usize, &Label, &f32)| {
        let compute_mean_square = |cluster: usize| distances[cluster][row] + variances[cluster];
        let other_clusters = (0..sizes.len())
            .filter(|&cluster| cluster != usize::from(label) && sizes[cluster] > 0.0);
        let nearest = other_clusters.map(compute_mean_square).reduce(f32::min)?.sqrt();
        let size = Some(sizes[usize::from(label)] as f32).filter(|&size| size > 1.0)?;
        let within = (compute_mean_square(label.into()) * size / (size - 1.0)).sqrt();
        Some(f64::from(weight * (nearest - within) / nearest.max(within).max(f32::MIN_POSITIVE)))
    };
    izip!(0.., labels, weights).filter_map(compute_row_silhouette).sum::<f64>()
        / sum_as_f64(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centroid_silhouette_matches_direct_calculation() {
        // The root-mean-square distances are 2 within a cluster, and √82 or √122 to the other.
        let rows = Matrix::new(1, vec![0.0, 2.0, 10.0, 12.0]);
        let expected = 1.0 - (f64::sqrt(4.0 / 82.0) + f64::sqrt(4.0 / 122.0)) / 2.0;
        let actual = compute_centroid_silhouette(&rows, &[0, 0, 1, 1], &[1.0; 4]);
        assert!((actual - expected).abs() < 1e-6, "{actual}");
    }
}
