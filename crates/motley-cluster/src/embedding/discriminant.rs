//! Projects the rows onto Fisher's discriminant axes, along which the clusters differ most.
//!
//! Cost: that of FAMD, plus O(n·a²) for n rows on a axes.

use itertools::Itertools;

use super::factors::{AXES_SEED, FactorProjection};
use crate::labels::{Label, count_clusters};
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::linalg::{argmax, compute_dot_product};
use crate::preprocessing::Sample;

/// Maximum number of FAMD axes to start from.
const MAX_AXIS_COUNT: usize = 24;
/// Minimum number of rows per axis. With fewer, any labeling could be made to look separated.
const MIN_ROWS_PER_AXIS: usize = 10;
/// Added to each within-cluster variance, as a proportion of their mean. An indicator column can
/// have zero within-cluster variance.
const RIDGE_PROPORTION: f64 = 0.1;
/// Clusters overlap in a projection if more than this proportion of the rows are nearer to another
/// cluster's center.
const MAX_MISCLASSIFIED_PROPORTION: f32 = 0.02;
/// Maximum number of rows that are searched for a row's nearest neighbor in each cluster.
const MAX_LANDMARK_COUNT: usize = 1_000;

/// The rows in a space in which the pooled within-cluster covariance is spherical.
pub(crate) struct DiscriminantSpace<'a> {
    rows: Matrix,
    labels: &'a [Label],
    centers: Matrix,
}

impl<'a> DiscriminantSpace<'a> {
    /// Whitens `sample`. `labels` must have at least two clusters, none of them empty.
    pub(crate) fn new(sample: &Sample, labels: &'a [Label]) -> Self {
        let axis_count = (labels.len() / MIN_ROWS_PER_AXIS).clamp(2, MAX_AXIS_COUNT);
        let rows = FactorProjection::fit_famd(sample, axis_count, AXES_SEED).coordinates;
        let within_offsets = subtract_centers(&rows, labels, &compute_centers(&rows, labels));
        let axes =
            PrincipalAxes::fit(&within_offsets, &sample.weights, rows.column_count(), AXES_SEED);
        let ridge = (RIDGE_PROPORTION * axes.total_variance / rows.column_count() as f64).max(1e-4);
        let rows = axes.transform(&rows).map_rows(axes.variances.len(), |row, whitened_row| {
            for ((output, cell), variance) in whitened_row.iter_mut().zip(row).zip(&axes.variances)
            {
                *output = cell / (variance.max(0.0) + ridge).sqrt() as f32;
            }
        });
        Self { centers: compute_centers(&rows, labels), rows, labels }
    }

    /// Returns a linear projection of all rows onto two axes. The labels only determine the axes.
    pub(crate) fn project_to_2d(&self) -> Matrix {
        let (k, column_count) = (self.centers.len(), self.rows.column_count());
        let single_cluster_labels = vec![0; k];
        let between_offsets = subtract_centers(
            &self.centers,
            &single_cluster_labels,
            &compute_centers(&self.centers, &single_cluster_labels),
        );
        let axes = PrincipalAxes::fit(&between_offsets, &vec![1.0; k], 2, AXES_SEED);
        let x_axis = axes.directions.get_row(0);
        // Two clusters define only one discriminant axis. The second is then the sum of all axes,
        // orthogonal to the first, so that no single categorical column appears as bands.
        let x_axis_sum = x_axis.iter().sum::<f32>();
        let fallback_axis = x_axis
            .iter()
            .map(|loading| (1.0 - x_axis_sum * loading) / (column_count as f32).sqrt())
            .collect_vec();
        let y_axis = if k > 2 && axes.directions.len() > 1 {
            axes.directions.get_row(1)
        } else {
            &fallback_axis
        };
        self.rows.map_rows(2, |row, point| {
            point.copy_from_slice(&[
                compute_dot_product(row, x_axis),
                compute_dot_product(row, y_axis),
            ])
        })
    }

    /// Returns each row's position along the line between the two closest clusters, or NaN for rows
    /// of other clusters. If `is_separated` and the two overlap on that line, returns
    /// nearest-neighbor margins instead.
    pub(crate) fn project_closest_pair(&self, is_separated: bool) -> Vec<f32> {
        let compute_negative_distance = |&[a, b]: &[usize; 2]| {
            -compute_distance(self.centers.get_row(a), self.centers.get_row(b))
        };
        let pairs = (0..self.centers.len()).array_combinations().collect_vec();
        let [first, second] = pairs[argmax(pairs.iter().map(compute_negative_distance))];
        let is_in_pair = |label: Label| [first, second].contains(&label.into());
        let members = self.labels.iter().positions(|&label| is_in_pair(label)).collect_vec();
        let pair_labels = members
            .iter()
            .map(|&row| Label::from(usize::from(self.labels[row]) == second))
            .collect_vec();
        let rows = self.rows.select_rows(&members);
        let direction = self
            .centers
            .get_row(second)
            .iter()
            .zip(self.centers.get_row(first))
            .map(|(a, b)| a - b)
            .collect_vec();
        let mut projections =
            rows.map_rows(1, |row, position| position[0] = compute_dot_product(row, &direction));
        // Clusters such as concentric rings are not linearly separable.
        if is_separated && has_cluster_overlap(&projections, &pair_labels) {
            projections = Matrix::new(
                1,
                (0..rows.len())
                    .map(|row| compute_nearest_neighbor_margin(&rows, &pair_labels, row))
                    .collect(),
            );
        }
        let mut positions = vec![f32::NAN; self.labels.len()];
        for (row, position) in members.into_iter().zip(projections.iter_column(0)) {
            positions[row] = position;
        }
        positions
    }
}

/// Returns the distance from `row` to the nearest row with label 0, minus that to the nearest row
/// with label 1.
fn compute_nearest_neighbor_margin(rows: &Matrix, pair_labels: &[Label], row: usize) -> f32 {
    let mut min_distances = [f32::MAX; 2];
    for other in (0..rows.len())
        .step_by(rows.len().div_ceil(MAX_LANDMARK_COUNT))
        .filter(|&other| other != row)
    {
        let pair_label = usize::from(pair_labels[other]);
        min_distances[pair_label] =
            min_distances[pair_label].min(compute_distance(rows.get_row(row), rows.get_row(other)));
    }
    if min_distances.contains(&f32::MAX) { f32::NAN } else { min_distances[0] - min_distances[1] }
}

fn has_cluster_overlap(points: &Matrix, labels: &[Label]) -> bool {
    let centers = compute_centers(points, labels);
    let find_nearest_center =
        |point: &[f32]| argmax(centers.iter().map(|center| -compute_distance(point, center)));
    let misclassified_points = points
        .iter()
        .zip(labels)
        .filter(|&(point, &label)| find_nearest_center(point) != usize::from(label));
    misclassified_points.count() as f32 > MAX_MISCLASSIFIED_PROPORTION * labels.len() as f32
}

/// Returns the unweighted mean of the `rows` of each cluster, in single precision.
fn compute_centers(rows: &Matrix, labels: &[Label]) -> Matrix {
    let mut sums = vec![(0.0_f32, vec![0.0; rows.column_count()]); count_clusters(labels)];
    for (row, &label) in rows.iter().zip(labels) {
        let (count, sums) = &mut sums[usize::from(label)];
        *count += 1.0;
        for (sum, cell) in sums.iter_mut().zip(row) {
            *sum += cell;
        }
    }
    let means = sums.iter().flat_map(|(count, sums)| sums.iter().map(|sum| sum / count.max(1.0)));
    Matrix::new(rows.column_count(), means.collect())
}

fn subtract_centers(rows: &Matrix, labels: &[Label], centers: &Matrix) -> Matrix {
    let pairs = rows
        .iter()
        .zip(labels)
        .flat_map(|(row, &label)| row.iter().zip(centers.get_row(label.into())));
    Matrix::new(rows.column_count(), pairs.map(|(cell, center)| cell - center).collect())
}

fn compute_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
}
