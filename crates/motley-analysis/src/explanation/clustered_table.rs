//! The input to profiling: a table with cluster labels and column metadata.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_table::data::{Column, QuestionBattery, RatingScale, RowWeights, ValueFormat};

use super::TextIndex;

/// A table with the cluster label of each row.
#[derive(Clone, Copy)]
pub struct ClusteredTable<'a> {
    pub columns: &'a [&'a Column],
    /// Whether each column was used for clustering.
    pub is_used: &'a [bool],
    /// Whether each column is metadata, such as a timestamp, that is not reported unless it is
    /// used.
    pub is_incidental: &'a [bool],
    /// Whether the user selected each column to describe the clusters.
    pub is_descriptive: &'a [bool],
    /// Whether each column had no influence on the clustering, so that a significance test of it is
    /// valid.
    pub is_testable: &'a [bool],
    /// The index and terms of each column of free text.
    pub texts: &'a [(usize, &'a TextIndex)],
    pub battery: &'a QuestionBattery,
    pub survival_data: Option<&'a SurvivalData>,
    /// The scale of each column that is a rating.
    pub scales: &'a [Option<RatingScale>],
    /// For each column, the levels that duplicate another column.
    pub masked_levels: &'a [&'a [String]],
    /// The names of the outcome columns.
    pub outcomes: &'a [String],
    /// The names of the columns to sum.
    pub totals: &'a [String],
    /// The cluster of each row. Rows with `None` are ignored.
    pub labels: &'a [Option<Label>],
    pub weights: &'a RowWeights,
    /// The index and weight of each sampled row. These rows represent the table in rule searches.
    pub sampled_rows: &'a [(usize, f32)],
    /// The maximum number of rules, or `None` to select it automatically.
    pub rule_count: Option<usize>,
    /// The user's word for a row.
    pub row_noun: Option<&'a str>,
}

/// The time-to-event data of a survival endpoint.
pub struct SurvivalData {
    /// The indices of the time column and the event column.
    pub column_indices: [usize; 2],
    /// The display title of the time column.
    pub time_title: String,
    /// The display title of the event column.
    pub event_title: String,
    /// The values of the event column that mean that the event occurred, as they are displayed.
    pub event_levels: Vec<String>,
    pub time_format: ValueFormat,
    /// Each row's time and whether the event occurred, or `None` if either is missing.
    pub observations: Vec<Option<(f64, bool)>>,
}

impl ClusteredTable<'_> {
    /// Iterates over the index, cluster and weight of each labeled row.
    pub(super) fn iter_labeled_rows(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let describe_row = |(row, label): (usize, &Option<Label>)| {
            Some((row, usize::from((*label)?), f64::from(self.weights.get(row))))
        };
        self.labels.iter().enumerate().filter_map(describe_row)
    }

    pub(super) fn count_clusters(&self) -> usize {
        self.labels.iter().flatten().max().map_or(0, |&max_label| usize::from(max_label) + 1)
    }

    /// Returns the row count and total weight of each cluster.
    pub(super) fn compute_cluster_sizes(&self) -> Vec<(usize, f64)> {
        let mut sizes = vec![(0, 0.0); self.count_clusters()];
        for (_, cluster, weight) in self.iter_labeled_rows() {
            sizes[cluster] = (sizes[cluster].0 + 1, sizes[cluster].1 + weight);
        }
        sizes
    }

    /// Returns the distribution of the non-missing values of `column` in each of `cluster_count`
    /// clusters.
    pub(super) fn collect_values_by_cluster(
        &self,
        column: &Column,
        cluster_count: usize,
    ) -> Vec<EmpiricalDistribution> {
        collect_values_by_label(column, self.labels, self.weights, cluster_count)
    }

    pub(super) fn is_survival_column(&self, column_index: usize) -> bool {
        self.survival_data
            .is_some_and(|survival_data| survival_data.column_indices.contains(&column_index))
    }

    /// Iterates over the columns that have the given `names`, skipping duplicate and unknown names.
    pub(super) fn find_columns(&self, names: &[String]) -> impl Iterator<Item = &Column> {
        let find_column =
            |name: &String| self.columns.iter().find(|column| column.name == *name).copied();
        names.iter().unique().filter_map(find_column)
    }
}

/// Returns the distribution of the non-missing values of `column` in each of the `cluster_count`
/// clusters that the row `labels` define.
pub(super) fn collect_values_by_label(
    column: &Column,
    labels: &[Option<Label>],
    row_weights: &RowWeights,
    cluster_count: usize,
) -> Vec<EmpiricalDistribution> {
    let mut by_cluster =
        vec![(Vec::new(), row_weights.as_slice().map(|_| Vec::new())); cluster_count];
    for (row, label) in labels.iter().enumerate() {
        let Some((cluster, value)) = label.zip(column.values.get(row)) else { continue };
        let (values, weights) = &mut by_cluster[usize::from(cluster)];
        // Adding zero normalizes −0 to 0.
        values.push(value + 0.0);
        if let Some(weights) = weights {
            weights.push(row_weights.get(row));
        }
    }
    by_cluster
        .into_iter()
        .map(|(values, weights)| EmpiricalDistribution::new(values, weights))
        .collect()
}
