//! Candidate predicates for the rule tree, and a histogram-based search for the best one.

use std::ops::Range;

use itertools::Itertools;
use motley_table::data::{Column, Kind, Values};

use super::ClusteredTable;
use super::condition::Condition;

/// The number of quantiles of a numeric column at which thresholds are tried.
const QUANTILE_COUNT: usize = 40;

/// The candidate predicates on all used columns, evaluated on the table's sample.
pub(crate) struct PredicateSearch<'a> {
    pub table: ClusteredTable<'a>,
    pub cluster_count: usize,
    /// The cluster and weight of each sampled row.
    labeled_weights: Vec<(usize, f64)>,
    columns: Vec<BinnedColumn>,
}

/// A condition on one column.
#[derive(Clone, Copy)]
pub(crate) struct Predicate<'a> {
    pub column_index: usize,
    pub condition: &'a Condition,
}

/// One column's candidate conditions, and its sampled values in bins within which every condition
/// is constant.
struct BinnedColumn {
    index: usize,
    /// Each condition, with the ranges of the bins that satisfy it.
    conditions: Vec<(Condition, [Range<usize>; 2])>,
    bin_count: usize,
    bin_indices: Vec<Option<u32>>,
}

impl<'a> PredicateSearch<'a> {
    /// Generates the candidate conditions of each used column of `table` and bins its sampled
    /// values.
    pub(crate) fn new(table: ClusteredTable<'a>) -> Self {
        let columns = table
            .is_used
            .iter()
            .positions(|&is_used| is_used)
            .map(|index| BinnedColumn::new(index, table));
        let get_labeled_weight = |&(row, weight): &(usize, f32)| {
            table.labels[row].map_or((0, 0.0), |cluster| (cluster.into(), weight.into()))
        };
        let labeled_weights = table.sampled_rows.iter().map(get_labeled_weight).collect();
        Self {
            table,
            cluster_count: table.count_clusters(),
            labeled_weights,
            columns: columns.collect(),
        }
    }

    /// Returns the index of every sampled row.
    pub(crate) fn list_sample_indices(&self) -> Vec<usize> {
        (0..self.labeled_weights.len()).collect()
    }

    /// Returns each cluster's total weight among the sampled rows at `sample_indices`.
    pub(crate) fn sum_cluster_weights(&self, sample_indices: &[usize]) -> Vec<f64> {
        let mut weights = vec![0.0; self.cluster_count];
        for &sample_index in sample_indices {
            let (cluster, weight) = self.labeled_weights[sample_index];
            weights[cluster] += weight;
        }
        weights
    }

    /// Finds the first predicate with the highest score, and returns both. `compute_score` receives
    /// each cluster's weight among the rows at `sample_indices` that satisfy the predicate.
    pub(crate) fn find_best(
        &self,
        sample_indices: &[usize],
        compute_score: impl Fn(&[f64]) -> f64,
    ) -> Option<(f64, Predicate<'_>)> {
        let (mut best, mut matched_weights): (Option<(f64, Predicate)>, _) =
            (None, vec![0.0; self.cluster_count]);
        for column in &self.columns {
            // Entry `b * k + c` becomes the weight of cluster `c` in the bins before bin `b`.
            let k = self.cluster_count;
            let mut sums = vec![0.0; k * (column.bin_count + 1)];
            for &sample_index in sample_indices {
                if let Some(bin) = column.bin_indices[sample_index] {
                    let (cluster, weight) = self.labeled_weights[sample_index];
                    sums[(bin as usize + 1) * k + cluster] += weight;
                }
            }
            for index in k..sums.len() {
                sums[index] += sums[index - k];
            }
            for (condition, ranges) in &column.conditions {
                for (cluster, weight) in matched_weights.iter_mut().enumerate() {
                    let sum_range = |bins: &Range<usize>| {
                        sums[bins.end * k + cluster] - sums[bins.start * k + cluster]
                    };
                    *weight = ranges.iter().map(sum_range).sum();
                }
                let score = compute_score(&matched_weights);
                if best.is_none_or(|(best_score, _)| score > best_score) {
                    best = Some((score, Predicate { column_index: column.index, condition }));
                }
            }
        }
        best
    }

    /// Returns whether the sampled row at `sample_index` satisfies `predicate`.
    pub(crate) fn matches_sample_row(&self, predicate: Predicate, sample_index: usize) -> bool {
        predicate.condition.matches_row(
            self.table.columns[predicate.column_index],
            self.table.sampled_rows[sample_index].0,
        )
    }
}

impl BinnedColumn {
    fn new(index: usize, table: ClusteredTable) -> Self {
        let column = table.columns[index];
        let values =
            table.sampled_rows.iter().map(|&(row, _)| column.values.get(row)).collect_vec();
        let (conditions, bin_values) = match &column.values {
            Values::Levels { levels, .. } => {
                let codes = (0..levels.len()).map(|code| code as f64).collect_vec();
                let mut conditions =
                    codes.iter().map(|&code| Condition::OneOf(vec![code])).collect_vec();
                conditions.extend(codes.iter().flat_map(|&code| match column.kind {
                    Kind::Ordered => vec![Condition::AtMost(code), Condition::AtLeast(code)],
                    _ => vec![Condition::NotEqual(code)],
                }));
                (conditions, codes)
            }
            _ => {
                let sorted_values =
                    values.iter().flatten().copied().sorted_unstable_by(f64::total_cmp);
                let thresholds = compute_rounded_thresholds(column, sorted_values.as_slice());
                let conditions = thresholds.iter().flat_map(|&threshold| {
                    [Condition::LessThan(threshold), Condition::AtLeast(threshold)]
                });
                (conditions.collect(), [f64::MIN].into_iter().chain(thresholds).collect())
            }
        };
        let find_bin = |value: f64| bin_values.partition_point(|&start| start <= value) as u32 - 1;
        let add_ranges = |condition: Condition| {
            let count_below = |value: f64| bin_values.partition_point(|&start| start < value);
            let count_up_to = |value: f64| bin_values.partition_point(|&start| start <= value);
            let ranges = match condition {
                Condition::LessThan(limit) => [0..count_below(limit), 0..0],
                Condition::AtMost(high) => [0..count_up_to(high), 0..0],
                Condition::AtLeast(low) => [count_below(low)..bin_values.len(), 0..0],
                Condition::NotEqual(code) => {
                    [0..count_below(code), count_up_to(code)..bin_values.len()]
                }
                _ => {
                    let [low, high] = condition.get_bounds().expect("a candidate has one level");
                    [count_below(low)..count_up_to(high), 0..0]
                }
            };
            (condition, ranges)
        };
        Self {
            index,
            conditions: conditions.into_iter().map(add_ranges).collect(),
            bin_indices: values.into_iter().map(|value| value.map(find_bin)).collect(),
            bin_count: bin_values.len(),
        }
    }
}

/// Returns thresholds near the quantiles of `sorted_values` and in the widest intervals between
/// them, each rounded so that its displayed value equals the applied value.
fn compute_rounded_thresholds(column: &Column, sorted_values: &[f64]) -> Vec<f64> {
    let Some((&low, &high)) = sorted_values
        .get(sorted_values.len() / 20)
        .zip(sorted_values.get(sorted_values.len() * 19 / 20))
    else {
        return Vec::new();
    };
    let spread = if high > low {
        high - low
    } else {
        sorted_values[sorted_values.len() - 1] - sorted_values[0]
    };
    let min_exponent = libm::log10(spread.clamp(1e-300, 1e300) / 20.0).floor();
    let is_integral =
        column.kind == Kind::Date || sorted_values.iter().all(|value| value.fract() == 0.0);
    let round_threshold = |value: f64| {
        let exponents = (0..6).map(|offset| {
            f64::from(offset) + if is_integral { min_exponent.max(0.0) } else { min_exponent }
        });
        exponents.into_iter().find_map(|exponent| {
            // Dividing by a power of ten gives exactly the value that the same digits parse to.
            let scale = libm::exp10(exponent.abs());
            let to_value = |steps: f64| if exponent < 0.0 { steps / scale } else { steps * scale };
            let steps = (value / to_value(1.0)).round();
            let formatted_values =
                [steps - 1.0, steps, steps + 1.0].map(|steps| column.show(to_value(steps)));
            formatted_values.iter().all_unique().then(|| to_value(steps))
        })
    };
    // Well-separated clusters are divided at the widest intervals between values, which the
    // quantiles may miss.
    let intervals = sorted_values
        .iter()
        .tuple_windows()
        .sorted_by(|a: &(&f64, &f64), b| (b.1 - b.0).total_cmp(&(a.1 - a.0)));
    let midpoints = intervals.take(QUANTILE_COUNT / 4).map(|(below, above)| below.midpoint(*above));
    let quantiles =
        sorted_values.iter().copied().step_by(sorted_values.len().div_ceil(QUANTILE_COUNT));
    midpoints
        .chain(quantiles)
        .filter_map(round_threshold)
        .sorted_by(f64::total_cmp)
        .dedup()
        .collect()
}
