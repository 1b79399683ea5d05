//! Cluster labels, and counts and sums by cluster.

use itertools::izip;

/// A zero-based cluster index.
pub type Label = u16;

/// Returns the largest of `labels` plus 1, or 0 if `labels` is empty.
pub(crate) fn count_clusters(labels: &[Label]) -> usize {
    labels.iter().max().map_or(0, |&max_label| usize::from(max_label) + 1)
}

/// Returns the row indices of each cluster in `labels`, in label order.
pub(crate) fn group_rows_by_label(labels: &[Label]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut rows_by_cluster = vec![Vec::new(); count_clusters(labels)];
    for (row_index, &label) in labels.iter().enumerate() {
        rows_by_cluster[usize::from(label)].push(row_index);
    }
    rows_by_cluster.into_iter()
}

/// Returns the sum of the row `weights` for each cluster in `labels`.
pub fn sum_weights_by_cluster(labels: &[Label], weights: &[f32]) -> Vec<f64> {
    let mut sums = vec![0.0; count_clusters(labels)];
    for (&label, &weight) in labels.iter().zip(weights) {
        sums[usize::from(label)] += f64::from(weight);
    }
    sums
}

/// Returns the sum of the row `weights` for each pair of labels, indexed by the label in `first`
/// and then in `second`. `label_counts` gives the two dimensions of the result.
///
/// # Panics
/// Panics if a label is not below its entry in `label_counts`.
pub(crate) fn sum_weights_by_label_pair(
    first: &[Label],
    second: &[Label],
    weights: &[f32],
    label_counts: [usize; 2],
) -> Vec<Vec<f64>> {
    let mut sums = vec![vec![0.0; label_counts[1]]; label_counts[0]];
    for (&first_label, &second_label, &weight) in izip!(first, second, weights) {
        sums[usize::from(first_label)][usize::from(second_label)] += f64::from(weight);
    }
    sums
}
