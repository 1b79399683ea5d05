//! The assignment of all rows of a table to clusters.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::model::{Prediction, collect_labels};

use super::PreparedData;

/// The predictions for all distinct rows, with the size and tag of each cluster.
pub struct ClusterAssignment {
    /// The prediction for each distinct row.
    pub predictions: Vec<Prediction>,
    /// The number of table rows in each cluster.
    pub sizes: Vec<usize>,
    /// The display tag of each cluster: `1` for the largest, or `3a` for a part of the third.
    pub tags: Vec<String>,
    /// Maps each of the model's labels to its label here, or to `None` if it has no rows.
    pub label_mapping: Vec<Option<Label>>,
}

impl ClusterAssignment {
    /// Relabels `predictions` by descending total weight and drops empty clusters. `frequencies`
    /// and `weights` give the row count and total weight of each distinct row.
    pub(crate) fn from_predictions_by_size(
        mut predictions: Vec<Prediction>,
        frequencies: &[f32],
        weights: &[f32],
    ) -> Self {
        let max_label = predictions
            .iter()
            .map(|prediction| prediction.cluster.max(prediction.second_cluster))
            .max();
        let cluster_count = usize::from(max_label.unwrap_or(0)) + 1;
        let [sizes, weights] = [frequencies, weights]
            .map(|row_values| sum_by_cluster(&predictions, row_values, cluster_count));
        // Ties are broken by first occurrence, so the order does not depend on the method's
        // labeling.
        let ranked_clusters = (predictions.iter().map(|prediction| prediction.cluster).unique())
            .sorted_by(|&a, &b| weights[usize::from(b)].total_cmp(&weights[usize::from(a)]))
            .collect_vec();
        let mut label_mapping = vec![None; sizes.len()];
        for (rank, &cluster) in ranked_clusters.iter().enumerate() {
            label_mapping[usize::from(cluster)] = Some(rank as Label);
        }
        for prediction in &mut predictions {
            *prediction = prediction.relabel_clusters(&label_mapping);
        }
        Self {
            predictions,
            label_mapping,
            tags: (1..=ranked_clusters.len()).map(|number| number.to_string()).collect(),
            sizes: ranked_clusters
                .iter()
                .map(|&cluster| sizes[usize::from(cluster)].round() as usize)
                .collect(),
        }
    }

    /// Keeps the model's label order. `tags` has one entry for each cluster.
    pub(crate) fn with_tags(
        predictions: Vec<Prediction>,
        frequencies: &[f32],
        tags: Vec<String>,
    ) -> Self {
        let label_mapping = (0..tags.len() as Label).map(Some).collect();
        let sizes = sum_by_cluster(&predictions, frequencies, tags.len())
            .iter()
            .map(|&sum| sum as usize)
            .collect();
        Self { sizes, predictions, tags, label_mapping }
    }

    /// Returns the prediction for the table row at index `row`, or `None` if it is excluded or all
    /// its values are missing.
    pub fn get_prediction(&self, prepared_data: &PreparedData, row: usize) -> Option<Prediction> {
        Some(self.predictions[prepared_data.distinct_index_by_row[row]? as usize])
    }

    /// Returns the label of each table row, or `None` for a row without a cluster.
    pub fn collect_row_labels(&self, prepared_data: &PreparedData) -> Vec<Option<Label>> {
        (0..prepared_data.distinct_index_by_row.len())
            .map(|row| Some(self.get_prediction(prepared_data, row)?.cluster))
            .collect()
    }

    /// Returns the label of each distinct row.
    pub(crate) fn collect_labels(&self) -> Vec<Label> {
        collect_labels(&self.predictions)
    }

    /// Returns the model's label and the row count of each cluster, in this assignment's order.
    pub(super) fn list_sizes_with_model_labels(&self) -> Vec<(Label, f64)> {
        let mut sizes = self.sizes.iter().map(|&size| (0, size as f64)).collect_vec();
        for (model_label, label) in (0..).zip(&self.label_mapping) {
            if let Some(label) = *label {
                sizes[usize::from(label)].0 = model_label;
            }
        }
        sizes
    }

    /// Returns the indices of the clusters that are small enough to be reported as outliers.
    pub(crate) fn find_outlier_clusters(&self) -> Vec<usize> {
        let row_count: usize = self.sizes.iter().sum();
        let is_outlier_size =
            |&size: &usize| (size == 1 && row_count >= 10) || (size < 10 && size * 50 < row_count);
        self.sizes.iter().positions(is_outlier_size).collect()
    }
}

fn sum_by_cluster(
    predictions: &[Prediction],
    row_values: &[f32],
    cluster_count: usize,
) -> Vec<f64> {
    let mut sums = vec![0.0; cluster_count];
    for (prediction, &value) in predictions.iter().zip(row_values) {
        sums[usize::from(prediction.cluster)] += f64::from(value);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_ordered_by_size_without_empty_clusters() {
        let create_prediction =
            |cluster| Prediction { cluster, second_cluster: 1, confidence: 1.0 };
        let frequencies = [1.0, 9.0, 1.0, 1.0];
        let assignment = ClusterAssignment::from_predictions_by_size(
            [0, 3, 2, 0].map(create_prediction).into(),
            &frequencies,
            &frequencies,
        );
        assert_eq!(assignment.collect_labels(), [1, 0, 2, 1]);
        assert_eq!(assignment.sizes, [9, 2, 1]);
        assert_eq!(assignment.find_outlier_clusters(), [2]);
        assert_eq!(assignment.list_sizes_with_model_labels(), [(3, 9.0), (0, 2.0), (2, 1.0)]);
    }
}
