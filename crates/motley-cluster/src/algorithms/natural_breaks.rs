//! One-dimensional k-means by dynamic programming (Wang and Song, 2011).
//!
//! Cost: a sort of the values, then O(k·r²) for k intervals over the r bins (a few hundred) into
//! which the values are pooled.

use itertools::Itertools;

/// Number of bin boundaries by range, and again by weight. More than twice this many distinct
/// values are pooled into bins.
const BINS_PER_SCALE: f64 = 100.0;

/// The optimal partitions of one-dimensional data, for every interval count up to a maximum.
pub(crate) struct OptimalIntervals {
    bins: Vec<ValueBin>,
    /// `cost_table[c][end]` is the minimum cost of the first `end` bins in `c + 1` intervals, and
    /// the start of the last interval.
    cost_table: Vec<Vec<(f64, usize)>>,
}

/// Adjacent values that are never split, with cumulative sums up to the end of the bin.
#[derive(Clone, Copy, Default)]
struct ValueBin {
    min: f32,
    max: f32,
    weight: f64,
    sum: f64,
    sum_of_squares: f64,
}

impl OptimalIntervals {
    /// Solves for up to `max_interval_count` intervals. `points` are `(value, weight)` pairs
    /// without NaN.
    pub(crate) fn new(points: impl Iterator<Item = (f32, f32)>, max_interval_count: usize) -> Self {
        let bins = pool_into_bins(points);
        let compute_cost = |start: usize, end: usize| {
            let (start_bin, end_bin) = (bins[start], bins[end]);
            let sum = end_bin.sum - start_bin.sum;
            end_bin.sum_of_squares
                - start_bin.sum_of_squares
                - sum * sum / (end_bin.weight - start_bin.weight)
        };
        let mut cost_table =
            vec![(0..bins.len()).map(|end| (compute_cost(0, end).max(0.0), 0)).collect_vec()];
        for split_count in 1..max_interval_count.min(bins.len() - 1) {
            let previous_costs = &cost_table[split_count - 1];
            let find_best_split = |end: usize| {
                let splits = (split_count..end)
                    .map(|start| (previous_costs[start].0 + compute_cost(start, end), start));
                splits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, 0))
            };
            cost_table.push((0..bins.len()).map(find_best_split).collect());
        }
        Self { bins, cost_table }
    }

    /// Returns the ascending boundaries between `interval_count` intervals.
    pub(crate) fn compute_edges(&self, interval_count: usize) -> Vec<f32> {
        let mut end = self.bins.len() - 1;
        let compute_edge = |costs: &Vec<(f64, usize)>| {
            end = costs[end].1;
            let (lower_value, upper_value) = (self.bins[end].max, self.bins[end + 1].min);
            lower_value.midpoint(upper_value).max(lower_value.next_up())
        };
        let mut edges = self.cost_table[1..interval_count.clamp(1, self.cost_table.len())]
            .iter()
            .rev()
            .map(compute_edge)
            .collect_vec();
        edges.reverse();
        edges
    }

    /// Returns the smallest number of intervals whose means explain `proportion` of the variance,
    /// or the maximum if none do.
    pub(crate) fn count_intervals_for_variance(&self, proportion: f64) -> usize {
        let compute_cost = |costs: &Vec<(f64, usize)>| costs[self.bins.len() - 1].0;
        let max_cost = (1.0 - proportion) * compute_cost(&self.cost_table[0]);
        self.cost_table
            .iter()
            .position(|costs| compute_cost(costs) <= max_cost)
            .map_or(self.cost_table.len(), |index| index + 1)
    }
}

/// Returns the bins of `points` in ascending order, preceded by an empty sentinel bin.
fn pool_into_bins(points: impl Iterator<Item = (f32, f32)>) -> Vec<ValueBin> {
    let values = (points.sorted_by(|a, b| a.0.total_cmp(&b.0)))
        .coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) })
        .collect_vec();
    let range = values.first().zip(values.last()).map_or(0.0, |(a, b)| f64::from(b.0 - a.0));
    let total_weight: f64 = values.iter().map(|&(_, weight)| f64::from(weight)).sum();
    let has_few_values = values.len() as f64 <= 2.0 * BINS_PER_SCALE;

    let mut bins = vec![ValueBin::default()];
    let mut last_bin_key = None;
    for (value, weight) in values {
        let (previous_bin, x, w) = (bins[bins.len() - 1], f64::from(value), f64::from(weight));
        let bin_key = Some(
            [x / range, previous_bin.weight / total_weight]
                .map(|fraction| (fraction * BINS_PER_SCALE) as i64),
        );
        let should_merge =
            !has_few_values && std::mem::replace(&mut last_bin_key, bin_key) == bin_key;
        bins.truncate(bins.len() - usize::from(should_merge));
        bins.push(ValueBin {
            min: if should_merge { previous_bin.min } else { value },
            max: value,
            weight: previous_bin.weight + w,
            sum: previous_bin.sum + w * x,
            sum_of_squares: previous_bin.sum_of_squares + w * x * x,
        });
    }
    bins
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit_unweighted(values: impl IntoIterator<Item = f32>) -> OptimalIntervals {
        OptimalIntervals::new(values.into_iter().map(|value| (value, 1.0)), 10)
    }

    #[test]
    fn edges_lie_between_clusters() {
        let intervals = fit_unweighted([21.0, 1.0, 2.0, 10.0, 11.0, 20.0]);
        assert_eq!(intervals.compute_edges(3), [6.0, 15.5]);
        assert_eq!(intervals.count_intervals_for_variance(0.9), 3);
    }

    #[test]
    fn interval_count_is_limited_to_distinct_value_count() {
        assert_eq!(fit_unweighted([1.0, 3.0, 3.0]).compute_edges(5), [2.0]);
        assert!(fit_unweighted([]).compute_edges(5).is_empty());
    }

    #[test]
    fn outlier_does_not_reduce_bin_resolution() {
        let edges =
            fit_unweighted((0..1000).map(|value| value as f32).chain([1e6])).compute_edges(3);
        assert!((edges[0] - 500.0).abs() < 11.0 && edges[1] > 1000.0, "{edges:?}");
    }
}
