//! Tests of whether clusters differ in a column. Sampling weights enter through design effects.

use itertools::Itertools;
use motley_cluster::stats::chi_square::ChiSquareStatistic;
use motley_cluster::stats::contingency::ContingencyTable;
use motley_cluster::stats::design_effect::{
    ResidualSums, WeightSums, compute_contrast_z_scores, compute_homogeneity_statistic,
};
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_cluster::stats::f_distribution::FStatistic;
use serde::{Deserialize, Serialize};

/// The minimum effective cluster size at which the rank statistic is approximately χ²-distributed.
const MIN_RANK_TEST_SIZE: f64 = 5.0;

/// The result of testing whether clusters differ in one column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignificanceTest {
    pub statistic: TestStatistic,
    /// The p-value after Holm's correction over all tested columns.
    pub adjusted_p_value: f64,
    /// Whether the cells are too small for the p-value to be reliable.
    pub is_unreliable: bool,
}

/// A test statistic with its reference distribution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TestStatistic {
    Pearson(ChiSquareStatistic),
    RaoScott(FStatistic),
    KruskalWallis(ChiSquareStatistic),
    DesignBasedKruskalWallis(ChiSquareStatistic),
}

impl TestStatistic {
    /// Computes the unadjusted p-value.
    pub fn compute_p_value(self) -> f64 {
        match self {
            Self::RaoScott(test) => test.compute_p_value(),
            Self::Pearson(test)
            | Self::KruskalWallis(test)
            | Self::DesignBasedKruskalWallis(test) => test.compute_p_value(),
        }
    }

    /// Returns the statistic and its degrees of freedom, which for F are those of the numerator.
    pub fn get_value_and_df(self) -> [f64; 2] {
        match self {
            Self::RaoScott(test) => [test.statistic, test.numerator_df],
            Self::Pearson(test)
            | Self::KruskalWallis(test)
            | Self::DesignBasedKruskalWallis(test) => {
                [test.statistic, test.degrees_of_freedom as f64]
            }
        }
    }
}

impl SignificanceTest {
    /// Tests mid-ranks if `is_ordered`, and otherwise level frequencies. `pooled_values` is the
    /// union of `clusters`. Returns `None` unless there are two non-empty clusters and two distinct
    /// values.
    pub fn new(
        clusters: &[EmpiricalDistribution],
        pooled_values: &EmpiricalDistribution,
        is_ordered: bool,
    ) -> Option<Self> {
        let clusters =
            clusters.iter().filter(|cluster| cluster.get_total_weight() > 0.0).collect_vec();
        if clusters.len() < 2
            || pooled_values
                .iter_distinct_values()
                .filter(|&(_, weight)| weight > 0.0)
                .nth(1)
                .is_none()
        {
            return None;
        }
        let (row_count, is_weighted) =
            (pooled_values.values().len(), !pooled_values.has_equal_weights());
        let (statistic, is_unreliable) = if is_ordered {
            let ranks =
                clusters.iter().map(|cluster| sum_mid_ranks(cluster, pooled_values)).collect_vec();
            let test = ChiSquareStatistic {
                statistic: compute_homogeneity_statistic(&ranks, row_count),
                degrees_of_freedom: clusters.len() - 1,
            };
            let statistic = if is_weighted {
                TestStatistic::DesignBasedKruskalWallis(test)
            } else {
                TestStatistic::KruskalWallis(test)
            };
            let is_small = |cluster: &&EmpiricalDistribution| {
                cluster.compute_effective_size() < MIN_RANK_TEST_SIZE
            };
            (statistic, clusters.iter().any(is_small))
        } else {
            // A weight that is negligible relative to the others rounds to zero.
            let codes = pooled_values.iter_distinct_values().map(|(code, _)| code);
            let codes = codes
                .filter(|&code| {
                    clusters.iter().any(|cluster| cluster.sum_weight_within(code, code) > 0.0)
                })
                .collect_vec();
            let cells = clusters.iter().map(|cluster| {
                codes.iter().map(|&code| cluster.sum_weights_of_value(code)).collect()
            });
            let contingency_table = ContingencyTable::new(cells.collect(), row_count);
            let statistic = if is_weighted {
                TestStatistic::RaoScott(contingency_table.compute_rao_scott())
            } else {
                TestStatistic::Pearson(contingency_table.compute_pearson())
            };
            (statistic, contingency_table.is_sparse())
        };
        Some(Self { statistic, adjusted_p_value: statistic.compute_p_value(), is_unreliable })
    }
}

/// Computes the z-score of each cluster's mid-ranks against those of the other rows.
/// `pooled_values` is the union of `clusters`.
pub fn compute_rank_z_scores(
    clusters: &[EmpiricalDistribution],
    pooled_values: &EmpiricalDistribution,
) -> Vec<f64> {
    let ranks = clusters.iter().map(|cluster| sum_mid_ranks(cluster, pooled_values)).collect_vec();
    compute_contrast_z_scores(&ranks)
}

/// Computes, for each of `codes` in turn, the z-score of each cluster's proportion of that level
/// against the proportion in the other rows.
pub fn compute_level_z_scores(
    clusters: &[EmpiricalDistribution],
    pooled_values: &EmpiricalDistribution,
    codes: &[f64],
) -> Vec<f64> {
    let totals: Vec<WeightSums> = clusters.iter().map(EmpiricalDistribution::sum_weights).collect();
    let compute_z_scores = |&code: &f64| {
        let proportion =
            pooled_values.sum_weight_within(code, code) / pooled_values.get_total_weight();
        let indicators = clusters.iter().zip(&totals).map(|(cluster, &total)| {
            ResidualSums::from_indicator(cluster.sum_weights_of_value(code), total, proportion)
        });
        compute_contrast_z_scores(&indicators.collect_vec())
    };
    codes.iter().flat_map(compute_z_scores).collect()
}

/// Sums the mid-ranks in `pooled_values` of the values of `cluster`, scaled to the range −½ to ½ so
/// that their overall mean is zero.
fn sum_mid_ranks(
    cluster: &EmpiricalDistribution,
    pooled_values: &EmpiricalDistribution,
) -> ResidualSums {
    cluster.sum_residuals(|value| {
        (pooled_values.sum_weight_within(f64::MIN, value)
            - pooled_values.sum_weight_within(value, value) / 2.0)
            / pooled_values.get_total_weight()
            - 0.5
    })
}
