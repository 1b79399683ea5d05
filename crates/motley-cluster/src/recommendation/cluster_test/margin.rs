//! The statistic of the cluster test for clusters of any shape: the width of the margin between
//! them.
//!
//! Cost: O(n²·d) per table, for n rows of d columns.

use itertools::{Itertools, izip};

use crate::distance::metric::Metric;
use crate::labels::{Label, group_rows_by_label};
use crate::linalg::argmax;
use crate::linalg::matrix::Matrix;

/// The margin is measured on one in this many rows: those closest to another cluster.
const ROWS_PER_BOUNDARY_ROW: usize = 10;

/// Gives each of `rows` the label of the nearest of the `labeled_rows`. Returns the mean logarithm of
/// the distance to another cluster, over the rows that are closest to one.
pub(super) fn compute_margin(rows: &Matrix, labeled_rows: &Matrix, labels: &[Label]) -> f64 {
    let metric = Metric::new_squared_euclidean(rows.column_count());
    let kernel = metric.build_kernel(labeled_rows);
    let find_label = |row| labels[argmax(kernel.compute_distances(row).iter().map(|d| -d))];
    let labels = rows.iter().map(find_label).collect_vec();
    let (kernel, mut distances) = (metric.build_kernel(rows), vec![f32::MAX; rows.len()]);
    for (cluster, members) in izip!(0.., group_rows_by_label(&labels)) {
        let member_distances =
            members.iter().map(|&row| kernel.compute_distances(rows.get_row(row)));
        let nearest = member_distances.reduce(|a, b| a.compute_elementwise_min(&b));
        for (distance, &nearest, &label) in
            izip!(&mut distances, nearest.iter().flat_map(|d| d.iter()), &labels)
        {
            if label != cluster {
                *distance = distance.min(nearest);
            }
        }
    }
    let count = rows.len().div_ceil(ROWS_PER_BOUNDARY_ROW);
    let smallest = distances.into_iter().k_smallest_by(count, f32::total_cmp);
    smallest.map(|squared| libm::log(f64::from(squared).clamp(1e-6, 1e2)) / 2.0).sum::<f64>()
        / count as f64
}
