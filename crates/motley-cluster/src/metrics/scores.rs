//! Internal validity indices, computed in the same way for every method: the silhouette (Rousseeuw,
//! 1987), and the indices of Davies and Bouldin (1979) and Caliński and Harabasz (1974).
//!
//! Cost: O(n·d) for n rows of d columns, times the number of rows whose silhouette is computed.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::labels::{Label, group_rows_by_label};
use crate::linalg::matrix::Matrix;
use crate::linalg::simd::SimdArray;
use crate::linalg::sum_as_f64;
use crate::preprocessing::{IndicatorEncoder, Sample};
use crate::random::{Seed, draw_priority_sample};

/// Maximum number of rows over which the silhouette is averaged. Each is compared with all rows.
const MAX_SILHOUETTE_ROWS: usize = 2_500;
/// Above this column count, the silhouette is averaged over proportionally fewer rows (down to a
/// tenth), because it varies less between rows.
const WIDE_TABLE_COLUMN_COUNT: usize = 100;

/// The internal validity indices of a clustering. An index is `None` where it is undefined, as for
/// a single cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValidityScores {
    /// The mean silhouette on Gower distances, from −1 to 1. Higher is better.
    pub silhouette: Option<f64>,
    /// The Davies–Bouldin index on standardized one-hot encoded rows. Lower is better.
    pub davies_bouldin: Option<f64>,
    /// The Caliński–Harabasz index on standardized one-hot encoded rows. Higher is better.
    pub calinski_harabasz: Option<f64>,
}

impl ValidityScores {
    /// Computes all indices for `labels` on `sample`.
    pub fn new(sample: &Sample, labels: &[Label]) -> Self {
        let rows = IndicatorEncoder::fit_standardized(sample)
            .transform(&sample.rows)
            .with_missing_as_zero();
        let summaries = split_by_cluster(&rows, &sample.weights, labels)
            .iter()
            .map(ClusterDispersion::new)
            .collect_vec();
        let filter_defined =
            |score: f64| Some(score).filter(|score| score.is_finite() && summaries.len() > 1);
        Self {
            silhouette: compute_silhouette(sample, labels),
            davies_bouldin: filter_defined(compute_davies_bouldin(&summaries)),
            calinski_harabasz: filter_defined(compute_calinski_harabasz(
                &summaries,
                sum_as_f64(&sample.frequencies),
            )),
        }
    }
}

/// Returns the number of rows over which the silhouette is averaged, for a sample of `row_count`
/// rows and `column_count` columns.
pub fn count_silhouette_rows(row_count: usize, column_count: usize) -> usize {
    let max_rows = MAX_SILHOUETTE_ROWS * WIDE_TABLE_COLUMN_COUNT
        / column_count.clamp(WIDE_TABLE_COLUMN_COUNT, 10 * WIDE_TABLE_COLUMN_COUNT);
    row_count.min(max_rows)
}

/// Computes the mean silhouette (Rousseeuw, 1987) of `labels`, or `None` for fewer than two
/// clusters. A row in a singleton cluster scores 0.
pub fn compute_silhouette(sample: &Sample, labels: &[Label]) -> Option<f64> {
    let metric = sample.build_gower_metric();
    let clusters = split_by_cluster(&sample.rows, &sample.weights, labels);
    let kernels = (clusters.iter())
        .map(|cluster| {
            (
                metric.build_kernel(&cluster.rows),
                SimdArray::from_slice(&cluster.weights),
                sum_as_f64(&cluster.weights),
            )
        })
        .collect_vec();
    let compute_row_silhouette = |row: usize| {
        let (mut intra_distance, mut nearest_distance) = (None, f64::INFINITY);
        let self_weight = f64::from(sample.weights[row] / sample.frequencies[row]);
        for (cluster, (kernel, weights, size)) in clusters.iter().zip(&kernels) {
            let sum =
                kernel.compute_distances(sample.rows.get_row(row)).compute_weighted_sum(weights);
            if cluster.label != labels[row] {
                nearest_distance = nearest_distance.min(sum / size);
            } else if *size > self_weight {
                intra_distance = Some(sum / (size - self_weight));
            }
        }
        intra_distance.map_or(0.0, |intra_distance| {
            (nearest_distance - intra_distance)
                / nearest_distance.max(intra_distance).max(f64::MIN_POSITIVE)
        })
    };
    (clusters.len() > 1).then(|| {
        let subsample = draw_priority_sample(
            &sample.weights,
            count_silhouette_rows(sample.rows.len(), sample.rows.column_count()),
            Seed(0),
        );
        let rows = subsample.indices.iter().zip(&subsample.weights);
        rows.map(|(&row, &weight)| f64::from(weight) * compute_row_silhouette(row)).sum::<f64>()
            / sum_as_f64(&subsample.weights)
    })
}

struct ClusterRows {
    label: Label,
    rows: Matrix,
    weights: Vec<f32>,
}

/// Returns the rows and weights of each non-empty cluster.
fn split_by_cluster(rows: &Matrix, weights: &[f32], labels: &[Label]) -> Vec<ClusterRows> {
    let collect_cluster = |(label, row_indices): (Label, Vec<usize>)| {
        let weights = row_indices.iter().map(|&row| weights[row]).collect();
        ClusterRows { label, rows: rows.select_rows(&row_indices), weights }
    };
    (0..)
        .zip(group_rows_by_label(labels))
        .map(collect_cluster)
        .filter(|cluster| !cluster.rows.is_empty())
        .collect()
}

/// The centroid of a cluster, and the dispersion of its rows around it.
struct ClusterDispersion {
    size: f64,
    center: Vec<f64>,
    mean_distance: f64,
    sum_of_squares: f64,
}

impl ClusterDispersion {
    fn new(cluster: &ClusterRows) -> Self {
        let size = sum_as_f64(&cluster.weights);
        let iter_weighted_rows =
            || cluster.rows.iter().zip(cluster.weights.iter().map(|&weight| f64::from(weight)));
        let mut center = vec![0.0; cluster.rows.column_count()];
        for (row, weight) in iter_weighted_rows() {
            for (sum, &cell) in center.iter_mut().zip(row) {
                *sum += weight * f64::from(cell);
            }
        }
        for sum in &mut center {
            *sum /= size;
        }
        let (mut distance_sum, mut sum_of_squares) = (0.0, 0.0);
        for (row, weight) in iter_weighted_rows() {
            let squared_distance = compute_squared_distance(row, &center);
            distance_sum += weight * squared_distance.sqrt();
            sum_of_squares += weight * squared_distance;
        }
        Self { size, center, mean_distance: distance_sum / size, sum_of_squares }
    }
}

fn compute_squared_distance<T: Copy + Into<f64>>(a: &[T], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(&a, b)| (a.into() - b) * (a.into() - b)).sum()
}

fn compute_davies_bouldin(summaries: &[ClusterDispersion]) -> f64 {
    let compute_similarity = |a: &ClusterDispersion, b: &ClusterDispersion| {
        (a.mean_distance + b.mean_distance) / compute_squared_distance(&a.center, &b.center).sqrt()
    };
    let find_max_similarity = |(index, summary): (usize, &ClusterDispersion)| {
        let others = summaries[..index].iter().chain(&summaries[index + 1..]);
        others.map(|other| compute_similarity(summary, other)).fold(0.0, f64::max)
    };
    summaries.iter().enumerate().map(find_max_similarity).sum::<f64>() / summaries.len() as f64
}

fn compute_calinski_harabasz(summaries: &[ClusterDispersion], row_count: f64) -> f64 {
    let (cluster_count, total_weight) =
        (summaries.len() as f64, summaries.iter().map(|summary| summary.size).sum::<f64>());
    let compute_pair_scatter = |[a, b]: [&ClusterDispersion; 2]| {
        a.size * b.size * compute_squared_distance(&a.center, &b.center)
    };
    let between_scatter =
        summaries.iter().array_combinations().map(compute_pair_scatter).sum::<f64>() / total_weight;
    let within_scatter: f64 = summaries.iter().map(|summary| summary.sum_of_squares).sum();
    (between_scatter / (cluster_count - 1.0)) / (within_scatter / (row_count - cluster_count))
}
