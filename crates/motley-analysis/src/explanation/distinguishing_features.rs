//! Distinguishing features: how one column separates one cluster from the other rows.
//!
//! Numeric and categorical columns use the same effect size: the proportion of the cluster minus
//! the proportion of the other rows that satisfies the most discriminative range or level
//! condition.

use std::cmp::Ordering;

use itertools::Itertools;
use motley_cluster::linalg::argmax;
use motley_table::data::{Column, Kind};
use serde::{Deserialize, Serialize};

use super::cluster_split::OneVsRest;
use super::condition::Condition;
use super::{ColumnFormat, FeatureDirection};

/// The minimum effect size of a reported feature, unless the cluster has too few stronger ones.
pub(crate) const MIN_EFFECT_SIZE: f64 = 0.15;
/// The minimum effect of a second level, or of the second bound of a range, relative to the first.
const MIN_SECONDARY_EFFECT_RATIO: f64 = 0.4;
/// The margin by which a negated condition must exceed a positive one, because it is harder to
/// interpret.
const NEGATION_PENALTY: f64 = 0.1;
/// If a smaller proportion of the cluster has a value, the feature records the number of
/// non-missing rows.
const MIN_COMPLETE_PROPORTION: f64 = 0.95;
/// The approximate maximum number of a cluster's values that are tried as range bounds.
const MAX_THRESHOLD_COUNT: usize = 2_000;

/// A condition on one column that distinguishes a cluster from the other rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DistinguishingFeature {
    pub column: String,
    /// The display title of the column.
    pub title: String,
    /// The effect size, from 0 (no difference from the other rows) to 1 (perfect separation by this
    /// column).
    pub effect: f64,
    pub direction: Option<FeatureDirection>,
    pub statistics: FeatureStatistics,
    /// For a numeric feature in the middle of the range: the proportions of the other rows that are
    /// below and above its bounds.
    pub tail_proportions: Option<[f64; 2]>,
    /// The number of the cluster's rows that have a value, if a notable proportion has none.
    pub non_missing_count: Option<usize>,
    pub complement: Complement,
    /// The format of the values in `condition` and `statistics`.
    pub format: ColumnFormat,
    /// The index of the column in the table.
    pub column_index: usize,
    pub condition: Condition,
}

/// The rows that a cluster is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Complement {
    OtherCluster,
    OtherClusters,
    /// The rows outside a selection.
    OtherRows,
}

impl Complement {
    /// Returns the complement of one of `cluster_count` clusters.
    pub fn from_cluster_count(cluster_count: usize) -> Self {
        if cluster_count == 2 { Self::OtherCluster } else { Self::OtherClusters }
    }
}

/// The statistics of a feature. Each pair holds the cluster's value and then that of the other
/// rows. Missing values are ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FeatureStatistics {
    Numeric {
        medians: [f64; 2],
        means: [f64; 2],
    },
    /// The proportions that satisfy the condition, for a nominal or ordinal column.
    Levels {
        proportions: [f64; 2],
    },
}

impl DistinguishingFeature {
    /// Finds the most discriminative condition on `column`. Returns `None` unless the effect is positive.
    pub(super) fn new(
        column_index: usize,
        column: &Column,
        comparison: OneVsRest,
        cluster_weight: f64,
        complement: Complement,
    ) -> Option<Self> {
        let (condition, direction, proportions) = if column.is_nominal() {
            find_best_level_condition(comparison)
        } else {
            find_best_range_condition(comparison)
        };
        let statistics = match column.is_nominal() || column.kind == Kind::Ordered {
            true => FeatureStatistics::Levels { proportions },
            false => FeatureStatistics::Numeric {
                medians: comparison.compute_medians(),
                means: comparison.compute_means(),
            },
        };
        // The effect is scaled by the non-missing proportion, because the column does not describe
        // the other rows of the cluster.
        let complete_proportion = comparison.cluster.get_total_weight() / cluster_weight;
        let effect = (proportions[0] - proportions[1]) * complete_proportion;
        let (mut displayed_values, mut tail_proportions) = (condition.list_operands(), None);
        if let FeatureStatistics::Numeric { medians, means } = statistics {
            displayed_values.extend(medians.into_iter().chain(means));
            let bounds =
                condition.get_bounds().filter(|_| direction == Some(FeatureDirection::Middle));
            tail_proportions = bounds.map(|[low, high]| {
                [(f64::MIN, low.next_down()), (high.next_up(), f64::MAX)]
                    .map(|(lower, upper)| comparison.compute_proportions(lower, upper)[1])
            });
        }
        (effect > 0.0).then(|| Self {
            column: column.name.clone(),
            title: column.title().to_owned(),
            tail_proportions,
            non_missing_count: (complete_proportion < MIN_COMPLETE_PROPORTION)
                .then(|| comparison.cluster.values().len()),
            complement,
            format: ColumnFormat::new(column, displayed_values),
            effect,
            direction,
            statistics,
            column_index,
            condition,
        })
    }

    /// Orders features by descending effect size.
    pub(super) fn compare_by_effect_descending(&self, other: &Self) -> Ordering {
        other.effect.total_cmp(&self.effect)
    }

    /// Returns whether `row` of `columns` satisfies the feature's condition, or `None` if its value
    /// is missing.
    pub(crate) fn matches_row(&self, columns: &[&Column], row: usize) -> Option<bool> {
        Some(self.condition.is_satisfied_by(columns[self.column_index].values.get(row)?))
    }
}

/// A condition, its direction, and the proportions of the cluster and of the rest that satisfy it.
type BestCondition = (Condition, Option<FeatureDirection>, [f64; 2]);

/// Finds the one or two most overrepresented levels, or the negation of the most underrepresented
/// level.
fn find_best_level_condition(comparison: OneVsRest) -> BestCondition {
    let levels = comparison
        .pooled_values
        .iter_distinct_values()
        .map(|(level, _)| (level, comparison.compute_proportion_difference(level, level)));
    let levels = levels.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
    let (top_level, (rarest_level, min_difference)) = (levels[0], levels[levels.len() - 1]);
    let second_level = Some(levels[1]).filter(|&(_, difference)| {
        difference >= MIN_SECONDARY_EFFECT_RATIO * top_level.1 && levels.len() > 3
    });
    let selected_levels = [top_level].into_iter().chain(second_level).collect_vec();

    if -min_difference
        > selected_levels.iter().map(|&(_, difference)| difference).sum::<f64>() + NEGATION_PENALTY
    {
        return (
            Condition::NotEqual(rarest_level),
            None,
            comparison
                .compute_proportions(rarest_level, rarest_level)
                .map(|proportion| 1.0 - proportion),
        );
    }
    let proportions = [0, 1].map(|side| {
        selected_levels
            .iter()
            .map(|&(level, _)| comparison.compute_proportions(level, level)[side])
            .sum()
    });
    (Condition::OneOf(selected_levels.iter().map(|&(level, _)| level).collect()), None, proportions)
}

/// Finds the one-sided or two-sided range that best separates the cluster from the rest.
fn find_best_range_condition(comparison: OneVsRest) -> BestCondition {
    let (cluster_values, pooled_values) =
        (comparison.cluster.values(), comparison.pooled_values.values());
    let thresholds =
        cluster_values.iter().copied().step_by(cluster_values.len().div_ceil(MAX_THRESHOLD_COUNT));
    let thresholds = thresholds.chain(cluster_values.last().copied()).dedup().collect_vec();
    let find_best_threshold = |compute_difference: &dyn Fn(f64) -> f64| {
        thresholds[argmax(thresholds.iter().map(|&threshold| compute_difference(threshold)))]
    };
    let (lower, upper) = (
        find_best_threshold(&|threshold| {
            comparison.compute_proportion_difference(threshold, f64::MAX)
        }),
        find_best_threshold(&|threshold| {
            comparison.compute_proportion_difference(f64::MIN, threshold)
        }),
    );
    let (difference_above, difference_below) = (
        comparison.compute_proportion_difference(lower, f64::MAX),
        comparison.compute_proportion_difference(f64::MIN, upper),
    );

    let (direction, low, high) = match difference_above.min(difference_below)
        >= MIN_SECONDARY_EFFECT_RATIO * difference_above.max(difference_below)
        && lower <= upper
    {
        true => (FeatureDirection::Middle, lower, upper),
        false if difference_above > difference_below => (FeatureDirection::High, lower, f64::MAX),
        false => (FeatureDirection::Low, f64::MIN, upper),
    };
    let (observed_low, observed_high) =
        (low.max(pooled_values[0]), high.min(pooled_values[pooled_values.len() - 1]));
    let condition = match direction {
        _ if observed_low == observed_high => Condition::OneOf(vec![observed_low]),
        FeatureDirection::Low => Condition::AtMost(high),
        FeatureDirection::Middle => Condition::Between(low, high),
        FeatureDirection::High => Condition::AtLeast(low),
    };
    (condition, Some(direction), comparison.compute_proportions(low, high))
}
