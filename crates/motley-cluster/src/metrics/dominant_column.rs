//! Detects a clustering that a single column reproduces.

use itertools::Itertools;

use super::CrossTabulation;
use crate::labels::{Label, count_clusters};
use crate::linalg::{argmax, sum_as_f64};
use crate::preprocessing::Sample;

/// Minimum ARI between the labels and their prediction from one column for that column to reproduce
/// the clustering.
pub(crate) const MIN_REPRODUCTION_ARI: f64 = 0.9;
/// Minimum mean number of rows per level. With fewer, a categorical column would overfit any
/// clustering.
const MIN_ROWS_PER_LEVEL: f64 = 4.0;

/// A cell value, with the label and weight of its row.
type LabeledValue = (f32, usize, f32);

/// Returns the prepared-row index of the column that best reproduces `labels`, or `None` if no
/// column does.
pub fn find_dominant_column(sample: &Sample, labels: &[Label]) -> Option<usize> {
    let cluster_count = Some(count_clusters(labels))
        .filter(|&cluster_count| cluster_count > 1 && sample.rows.column_count() > 1)?;
    let compute_agreement = |column: usize| {
        let cells = itertools::izip!(sample.rows.iter_column(column), labels, &sample.weights);
        let (missing_cells, mut cells): (Vec<LabeledValue>, Vec<LabeledValue>) = cells
            .map(|(cell, &label, &weight)| (cell, label.into(), weight))
            .partition(|cell| cell.0.is_nan());
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs = cells.chunk_by(|a, b| a.0 == b.0).collect_vec();
        let weights_by_value =
            runs.iter().map(|cells| sum_cluster_weights(cells, cluster_count)).collect_vec();
        let predictions = if column < sample.numeric_column_count() {
            fit_interval_labels(&weights_by_value, &sort_clusters_by_mean(&cells, cluster_count))
        } else if runs.len()
            <= cluster_count.max((sum_as_f64(&sample.frequencies) / MIN_ROWS_PER_LEVEL) as usize)
        {
            weights_by_value.iter().map(argmax).collect()
        } else {
            return 0.0;
        };
        let predicted_runs =
            runs.into_iter().zip(predictions).chain([(&missing_cells[..], cluster_count)]);
        let rows = predicted_runs.flat_map(|(cells, prediction)| {
            cells.iter().map(move |cell| (prediction, cell.1, cell.2))
        });
        CrossTabulation::new(rows).compute_ari()
    };
    let agreements = (0..sample.rows.column_count()).map(compute_agreement).collect_vec();
    Some(argmax(&agreements)).filter(|&best_column| agreements[best_column] >= MIN_REPRODUCTION_ARI)
}

fn sum_cluster_weights(cells: &[LabeledValue], cluster_count: usize) -> Vec<f32> {
    let mut cluster_weights = vec![0.0; cluster_count];
    for &(_, cluster, weight) in cells {
        cluster_weights[cluster] += weight;
    }
    cluster_weights
}

/// Returns the cluster labels in ascending order of their mean value.
fn sort_clusters_by_mean(cells: &[LabeledValue], cluster_count: usize) -> Vec<usize> {
    let (sizes, mut means) = (sum_cluster_weights(cells, cluster_count), vec![0.0; cluster_count]);
    for &(cell, cluster, weight) in cells {
        means[cluster] += cell * weight / sizes[cluster];
    }
    (0..cluster_count).sorted_by(|&a, &b| f32::total_cmp(&means[a], &means[b])).collect()
}

/// Assigns a label to each distinct value by dynamic programming, such that the labels follow
/// `order` and the weight of the correctly labeled rows is maximal.
fn fit_interval_labels(weights_by_value: &[Vec<f32>], order: &[usize]) -> Vec<usize> {
    // `correct_weights[value][rank]` is the maximum correctly labeled weight up to this value, if
    // it gets the label `order[rank]`.
    let mut correct_weights: Vec<Vec<f32>> = Vec::new();
    for cluster_weights in weights_by_value {
        let mut best_previous = 0.0_f32;
        let extend_path = |(rank, &cluster): (usize, &usize)| {
            best_previous =
                best_previous.max(correct_weights.last().map_or(0.0, |last| last[rank]));
            best_previous + cluster_weights[cluster]
        };
        correct_weights.push(order.iter().enumerate().map(extend_path).collect());
    }
    let mut rank = order.len() - 1;
    let trace_back = |correct_weights: &Vec<f32>| {
        rank = argmax(&correct_weights[..=rank]);
        order[rank]
    };
    let mut predictions = correct_weights.iter().rev().map(trace_back).collect_vec();
    predictions.reverse();
    predictions
}
