//! Per-cluster distance thresholds, which flag rows that are far from every cluster as outliers.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::distance::metric::Metric;
use crate::labels::{Label, group_rows_by_label};
use crate::linalg::argmax;
use crate::linalg::matrix::{Matrix, hash_row};
use crate::preprocessing::Sample;

/// A cluster's distance threshold is this multiple of the 99th percentile of its rows' distances to
/// its center.
const THRESHOLD_MULTIPLIER: f32 = 1.25;
/// Up to this many rows beyond a gap do not raise their cluster's threshold.
const MAX_ISOLATED_ROWS: usize = 12;
/// Lower bound on a threshold, as a proportion of the mean distance between rows. It matters for
/// very small clusters.
const MIN_RELATIVE_THRESHOLD: f32 = 0.5;

/// The center and distance threshold of each cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlierBounds {
    pub metric: Metric,
    /// The means and modes of each cluster.
    pub centers: Matrix,
    pub distance_thresholds: Vec<f32>,
    /// The sorted hashes of the rows that the clustering method labeled as noise.
    pub noise_hashes: Vec<u64>,
}

/// Returns how many of the descending `distances` a threshold ignores: one in a hundred, and at least
/// a handful that a gap separates from the rest.
fn count_extreme_rows(distances: &[f32]) -> usize {
    let mut pairs = distances.windows(2).take(MAX_ISOLATED_ROWS.min(distances.len() / 10));
    let isolated_count = pairs.rposition(|pair| pair[0] > THRESHOLD_MULTIPLIER * pair[1]);
    isolated_count.map_or(0, |index| index + 1).max(distances.len() / 100)
}

impl OutlierBounds {
    /// Fits the thresholds of the clusters in `labels`. `noise_hashes` must be sorted.
    pub fn fit(sample: &Sample, labels: &[Label], noise_hashes: &[u64]) -> Self {
        let metric = sample.build_gower_metric();
        let mean_distance =
            if let Metric::Gower { fallback, .. } = metric { fallback } else { 0.0 };
        let fit_cluster = |members: Vec<usize>| {
            let cluster_sample = sample.select_rows(&members);
            let center = (0..cluster_sample.rows.column_count()).map(|column| {
                match column < cluster_sample.numeric_column_count() {
                    _ if cluster_sample.iter_observed(column).next().is_none() => f32::NAN,
                    true => cluster_sample.compute_mean_and_variance(column).0 as f32,
                    false => argmax(cluster_sample.compute_level_proportions(column)) as f32,
                }
            });
            let center = center.collect_vec();
            let distances = metric.build_kernel(&cluster_sample.rows).compute_distances(&center);
            let distances =
                distances.iter().copied().sorted_by(|a, b| b.total_cmp(a)).collect_vec();
            let percentile_distance = distances.get(count_extreme_rows(&distances))?;
            Some((
                center,
                (THRESHOLD_MULTIPLIER * percentile_distance)
                    .max(MIN_RELATIVE_THRESHOLD * mean_distance),
            ))
        };
        let (centers, distance_thresholds): (Vec<_>, _) =
            group_rows_by_label(labels).filter_map(fit_cluster).unzip();
        let centers = Matrix::from_rows(sample.rows.column_count(), centers);
        Self { centers, metric, distance_thresholds, noise_hashes: noise_hashes.to_vec() }
    }

    /// Returns, for each of the prepared `rows`, whether it is noise or exceeds the distance
    /// threshold of every cluster.
    pub fn flag_outliers(&self, rows: &Matrix) -> Vec<bool> {
        let kernel = self.metric.build_kernel(rows);
        let distances =
            self.centers.iter().map(|center| kernel.compute_distances(center)).collect_vec();
        let is_outlier = |(row_index, row): (usize, &[f32])| {
            !self.noise_hashes.is_empty() && self.noise_hashes.binary_search(&hash_row(row)).is_ok()
                || distances
                    .iter()
                    .zip(&self.distance_thresholds)
                    .all(|(center_distances, &threshold)| center_distances[row_index] > threshold)
        };
        rows.iter().enumerate().map(is_outlier).collect()
    }
}
