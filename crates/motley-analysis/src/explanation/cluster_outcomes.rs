//! How far one outcome differs between the clusters of a solution.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_table::data::{Column, Kind, RowWeights};

use super::clustered_table::collect_values_by_label;
use super::{OutcomeEstimate, SignificanceTest};

/// The estimates of one outcome in each cluster, and the test of their equality.
pub(crate) struct ClusterOutcomes {
    /// For each cluster, its mean or the rate of each reported level.
    pub estimates: Vec<Vec<OutcomeEstimate>>,
    pub p_value: Option<f64>,
}

impl ClusterOutcomes {
    /// Estimates `column` in each of the `cluster_count` clusters that the row `labels` define.
    pub(crate) fn new(
        column: &Column,
        labels: &[Option<Label>],
        weights: &RowWeights,
        cluster_count: usize,
    ) -> Self {
        let by_cluster = collect_values_by_label(column, labels, weights, cluster_count);
        let pooled_values = EmpiricalDistribution::from_parts(&by_cluster);
        let test =
            SignificanceTest::new(&by_cluster, &pooled_values, column.kind != Kind::Category);
        Self {
            estimates: OutcomeEstimate::compute_per_cluster(column, &by_cluster),
            p_value: test.map(|test| test.statistic.compute_p_value()),
        }
    }

    /// Returns the lowest and the highest estimate, of the level whose rate differs most.
    pub(crate) fn find_spread(&self) -> Option<[OutcomeEstimate; 2]> {
        let find_extremes = |level_index: usize| {
            let estimates =
                self.estimates.iter().filter_map(|estimates| estimates.get(level_index));
            estimates.minmax_by(|a, b| a.value.total_cmp(&b.value)).into_option()
        };
        let (low, high) = (0..)
            .map_while(find_extremes)
            .max_by(|a, b| (a.1.value - a.0.value).total_cmp(&(b.1.value - b.0.value)))?;
        Some([low.clone(), high.clone()])
    }
}
