//! Selects the most typical rows and the borderline rows of a cluster.

use itertools::Itertools;
use motley_cluster::distance::metric::Metric;
use motley_cluster::labels::Label;
use motley_cluster::linalg::simd::SimdArray;
use motley_cluster::model::Prediction;
use motley_cluster::preprocessing::Sample;
use motley_cluster::random::{Seed, draw_priority_sample};
use serde::{Deserialize, Serialize};

const MAX_EXAMPLE_COUNT: usize = 5;
/// The maximum number of a cluster's rows that a row's mean distance is computed against.
const MAX_REFERENCE_ROW_COUNT: usize = 300;

/// The example rows of one cluster, as indices into the sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ExampleRows {
    /// The rows with the smallest mean distance to the rest of the cluster.
    pub typical_indices: Vec<usize>,
    /// The rows with the lowest prediction confidence.
    pub borderline_indices: Vec<usize>,
}

/// Selects the example rows of `cluster`. `predictions` has one entry per row of `sample`.
pub(crate) fn select_example_rows(
    sample: &Sample,
    metric: &Metric,
    predictions: &[Prediction],
    cluster: Label,
) -> ExampleRows {
    let member_indices =
        predictions.iter().positions(|prediction| prediction.cluster == cluster).collect_vec();
    let subset = draw_priority_sample(
        &member_indices.iter().map(|&index| sample.weights[index]).collect_vec(),
        MAX_REFERENCE_ROW_COUNT,
        Seed(0),
    );
    let weights = SimdArray::from_slice(&subset.weights);
    let kernel = metric.build_kernel(
        &sample
            .rows
            .select_rows(&subset.indices.iter().map(|&index| member_indices[index]).collect_vec()),
    );
    // Missing values can make a distance misleadingly small, so rows with fewer of them sort first.
    let compute_sort_key = |&index: &usize| {
        let row = sample.rows.get_row(index);
        let missing_count = row.iter().filter(|cell| cell.is_nan()).count();
        (missing_count, kernel.compute_distances(row).compute_weighted_sum(&weights).to_bits())
    };
    let mut indices_by_distance = member_indices.clone();
    indices_by_distance.sort_by_cached_key(compute_sort_key);
    let (typical_indices, remaining_indices) =
        indices_by_distance.split_at(member_indices.len().div_ceil(2).min(MAX_EXAMPLE_COUNT));
    let indices_by_confidence = remaining_indices
        .iter()
        .rev()
        .sorted_by(|&&a, &&b| predictions[a].confidence.total_cmp(&predictions[b].confidence));
    ExampleRows {
        typical_indices: typical_indices.to_vec(),
        borderline_indices: indices_by_confidence.take(MAX_EXAMPLE_COUNT).copied().collect(),
    }
}
