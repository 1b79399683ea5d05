//! A weighted empirical distribution, for medians, quantiles and proportions. A weight of 2 is
//! equivalent to a duplicated value.

use std::ops::Range;

use itertools::Itertools;

use crate::stats::design_effect::{ResidualSums, WeightSums};

/// Sorted values with optional weights.
#[derive(Clone)]
pub struct EmpiricalDistribution {
    values: Vec<f64>,
    /// The cumulative weight up to and including each value. `None` if all weights are 1, the
    /// common case, in which the values are sorted without weights.
    cumulative_weights: Option<Vec<f64>>,
}

impl EmpiricalDistribution {
    /// Creates a distribution of `values`, which must not contain NaN. `weights` has one entry per
    /// value.
    pub fn new(mut values: Vec<f64>, weights: Option<Vec<f32>>) -> Self {
        let Some(weights) = weights.filter(|weights| weights.iter().any(|&weight| weight != 1.0))
        else {
            values.sort_unstable_by(f64::total_cmp);
            return Self { values, cumulative_weights: None };
        };
        Self::from_weighted_values(values.into_iter().zip(weights.into_iter().map(f64::from)))
    }

    /// Pools the values of all `parts`.
    pub fn from_parts(parts: &[Self]) -> Self {
        if parts.iter().any(|part| part.cumulative_weights.is_some()) {
            return Self::from_weighted_values(parts.iter().flat_map(Self::iter_weighted_values));
        }
        // The stable sort merges runs that are already sorted.
        let runs = parts.iter().flat_map(Self::iter_runs).sorted_by(|a, b| a[0].total_cmp(&b[0]));
        let values = runs.as_slice().concat();
        Self { values, cumulative_weights: None }
    }

    /// Returns the values in ascending order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Iterates over `(value, weight)` pairs in ascending order.
    pub fn iter_weighted_values(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.values.iter().enumerate().map(|(index, &value)| {
            (value, self.get_cumulative_weight(index + 1) - self.get_cumulative_weight(index))
        })
    }

    /// Iterates over the distinct values in ascending order, each with its total weight.
    pub fn iter_distinct_values(&self) -> impl Iterator<Item = (f64, f64)> {
        self.iter_runs().scan(0, |end, run| {
            let start = std::mem::replace(end, *end + run.len());
            Some((run[0], self.get_cumulative_weight(*end) - self.get_cumulative_weight(start)))
        })
    }

    /// Returns the sum of all weights.
    pub fn get_total_weight(&self) -> f64 {
        self.get_cumulative_weight(self.values.len())
    }

    /// Returns the weight of the values in `low..=high`.
    pub fn sum_weight_within(&self, low: f64, high: f64) -> f64 {
        self.get_cumulative_weight(self.values.partition_point(|&value| value <= high))
            - self.get_cumulative_weight(self.values.partition_point(|&value| value < low))
    }

    /// Returns the weighted sum of the values.
    pub fn compute_sum(&self) -> f64 {
        self.iter_distinct_values().map(|(value, weight)| value * weight).sum()
    }

    /// Returns the weighted mean.
    pub fn compute_mean(&self) -> f64 {
        self.compute_sum() / self.get_total_weight()
    }

    /// Returns Kish's (1965) effective sample size, which is at most the number of values.
    pub fn compute_effective_size(&self) -> f64 {
        self.get_total_weight() * self.get_total_weight()
            / self.iter_weighted_values().map(|(_, weight)| weight * weight).sum::<f64>()
    }

    /// Returns whether all values have the same weight.
    pub fn has_equal_weights(&self) -> bool {
        self.cumulative_weights.is_none()
            || self.iter_weighted_values().map(|(_, weight)| weight).all_equal()
    }

    /// Returns Σw and Σw² over all values.
    pub fn sum_weights(&self) -> WeightSums {
        self.sum_weights_in(0..self.values.len())
    }

    /// Returns Σw and Σw² over the entries that equal `value`.
    pub fn sum_weights_of_value(&self, value: f64) -> WeightSums {
        let start = self.values.partition_point(|&other| other < value);
        self.sum_weights_in(start..self.values.partition_point(|&other| other <= value))
    }

    /// Returns the weighted sums of the residuals. `compute_residual` is called once per distinct
    /// value.
    pub fn sum_residuals(&self, compute_residual: impl Fn(f64) -> f64) -> ResidualSums {
        let terms = self.iter_runs().scan(0, |end, run| {
            let start = std::mem::replace(end, *end + run.len());
            Some(ResidualSums::new(compute_residual(run[0]), self.sum_weights_in(start..*end)))
        });
        terms.sum()
    }

    /// Returns the sample standard deviation, with Bessel's correction for the effective size, or
    /// `None` for fewer than two values.
    pub fn compute_standard_deviation(&self) -> Option<f64> {
        let (mean, effective_size) = (self.compute_mean(), self.compute_effective_size());
        let sum_of_squares: f64 = self
            .iter_weighted_values()
            .map(|(value, weight)| weight * (value - mean) * (value - mean))
            .sum();
        (self.values.len() > 1).then(|| {
            (sum_of_squares / self.get_total_weight() * effective_size / (effective_size - 1.0))
                .sqrt()
        })
    }

    /// Returns the linearly interpolated quantile at `probability` (the default of R and NumPy),
    /// with the weights scaled to a mean of 1.
    pub fn compute_interpolated_quantile(&self, probability: f64) -> f64 {
        let value_count = self.values.len() as f64;
        let get_value = |rank: f64| {
            self.find_by_cumulative_weight(|weight| {
                weight > (rank + 1e-9) * self.get_total_weight() / value_count
            })
        };
        let rank = probability * (value_count - 1.0);
        get_value(rank.floor())
            + rank.fract() * (get_value(rank.floor() + 1.0) - get_value(rank.floor()))
    }

    /// Returns the smallest value whose cumulative weight satisfies `predicate`, or the maximum if
    /// none does.
    pub fn find_by_cumulative_weight(&self, predicate: impl Fn(f64) -> bool) -> f64 {
        self.find_first_value(|value| predicate(self.sum_weight_within(f64::MIN, value)))
    }

    /// Returns the smallest value that satisfies the monotonic `predicate`, or the maximum if none
    /// does. The distribution must not be empty.
    pub fn find_first_value(&self, predicate: impl Fn(f64) -> bool) -> f64 {
        self.values
            [self.values.partition_point(|&value| !predicate(value)).min(self.values.len() - 1)]
    }

    /// Returns the smallest value whose cumulative proportion of the weight is at least
    /// `probability`.
    pub(crate) fn compute_quantile(&self, probability: f64) -> f64 {
        self.find_by_cumulative_weight(|weight| weight >= probability * self.get_total_weight())
    }

    /// Returns the weighted median.
    pub fn compute_median(&self) -> f64 {
        let half_weight = self.get_total_weight() / 2.0;
        self.find_by_cumulative_weight(|weight| weight >= half_weight)
            .midpoint(self.find_by_cumulative_weight(|weight| weight > half_weight))
    }

    fn sum_weights_in(&self, indices: Range<usize>) -> WeightSums {
        if self.cumulative_weights.is_none() {
            return WeightSums { sum: indices.len() as f64, sum_of_squares: indices.len() as f64 };
        }
        indices
            .map(|index| {
                WeightSums::from_weight(
                    self.get_cumulative_weight(index + 1) - self.get_cumulative_weight(index),
                )
            })
            .sum()
    }

    fn iter_runs(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunk_by(|a, b| a == b)
    }

    fn from_weighted_values(weighted_values: impl Iterator<Item = (f64, f64)>) -> Self {
        let sorted_pairs = weighted_values
            .sorted_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let (mut values, mut cumulative_weights, mut sum) = (Vec::new(), Vec::new(), 0.0);
        for (value, weight) in sorted_pairs {
            sum += weight;
            values.push(value);
            cumulative_weights.push(sum);
        }
        Self { values, cumulative_weights: Some(cumulative_weights) }
    }

    /// Returns the total weight of the first `count` values.
    fn get_cumulative_weight(&self, count: usize) -> f64 {
        match &self.cumulative_weights {
            Some(cumulative_weights) if count > 0 => cumulative_weights[count - 1],
            _ => count as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_equivalent_to_duplicate_values() {
        let weighted_distribution =
            EmpiricalDistribution::new(vec![9.0, 1.0, 4.0], Some(vec![3.0, 2.0, 1.0]));
        let parts = [vec![9.0, 1.0, 9.0], vec![4.0, 9.0, 1.0]]
            .map(|part| EmpiricalDistribution::new(part, None));
        for values in [weighted_distribution, EmpiricalDistribution::from_parts(&parts)] {
            assert_eq!(
                (values.get_total_weight(), values.compute_sum(), values.compute_median()),
                (6.0, 33.0, 6.5)
            );
            assert_eq!(values.sum_weight_within(1.0, 4.0), 3.0);
            assert_eq!(
                values.iter_distinct_values().collect_vec(),
                [(1.0, 2.0), (4.0, 1.0), (9.0, 3.0)]
            );
        }
    }
}
