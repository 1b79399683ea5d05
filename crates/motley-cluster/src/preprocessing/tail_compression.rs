//! Soft winsorization: compresses long tails and outliers so that a few values cannot determine the
//! clusters.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::stats::distribution::EmpiricalDistribution;

/// Values within this many spreads of the median are unchanged.
const FENCE_IN_SPREADS: f64 = 3.0;
/// A column is compressed only if some value is more than this many spreads from the median.
const OUTLIER_THRESHOLD_IN_SPREADS: f64 = 6.0;
/// The largest one in this many absolute deviations is trimmed from the spread estimate.
const TRIM_DIVISOR: f64 = 50.0;

/// A transform that is the identity between the fences and logarithmic beyond them. It is
/// monotonic, and equivariant to changes of unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TailCompression {
    pub low_fence: f64,
    pub high_fence: f64,
    pub spread: f64,
}

impl TailCompression {
    /// Fits the fences to `values`. Returns `None` if there are no outliers or fewer than three
    /// distinct values.
    pub(crate) fn fit(values: &EmpiricalDistribution) -> Option<Self> {
        let (runs, weight) =
            (values.iter_distinct_values().collect_vec(), values.get_total_weight());
        let [(min_value, _), _, .., (max_value, _)] = runs[..] else { return None };
        let median =
            values.find_by_cumulative_weight(|cumulative_weight| cumulative_weight > weight / 2.0);
        let median_index = runs.partition_point(|&(value, _)| value < median);
        let points = runs.iter().map(|&(value, weight)| ((value - median).abs(), weight));
        let deviations = points.clone().take(median_index).rev().merge(points.skip(median_index));
        let compute_trimmed_mean = |retained_weight: f64| {
            let (mut sum, mut remaining_weight) = (0.0, retained_weight);
            for (deviation, weight) in deviations.clone() {
                sum += deviation * weight.min(remaining_weight);
                remaining_weight = (remaining_weight - weight).max(0.0);
            }
            sum / retained_weight
        };
        let trimmed_mean = Some(compute_trimmed_mean(weight - (weight / TRIM_DIVISOR).ceil()));
        let spread =
            trimmed_mean.filter(|&mean| mean > 0.0).unwrap_or_else(|| compute_trimmed_mean(weight));
        ((max_value - median).max(median - min_value) > OUTLIER_THRESHOLD_IN_SPREADS * spread)
            .then_some(Self {
                low_fence: median - FENCE_IN_SPREADS * spread,
                high_fence: median + FENCE_IN_SPREADS * spread,
                spread,
            })
    }

    /// Returns `value` with any excess beyond a fence compressed logarithmically.
    pub(crate) fn transform(&self, value: f64) -> f64 {
        let clamped_value = value.clamp(self.low_fence, self.high_fence);
        match value - clamped_value {
            0.0 => value,
            excess => {
                clamped_value
                    + (self.spread * libm::log1p(excess.abs() / self.spread)).copysign(excess)
            }
        }
    }

    /// Returns the original value that corresponds to `compressed_value`.
    pub(crate) fn inverse_transform(&self, compressed_value: f64) -> f64 {
        let clamped_value = compressed_value.clamp(self.low_fence, self.high_fence);
        let excess = compressed_value - clamped_value;
        clamped_value + (self.spread * libm::expm1(excess.abs() / self.spread)).copysign(excess)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_outlier_remains_largest_value() {
        let values = (1..20).map(f64::from).chain([100_000.0]).collect_vec();
        let tail_compression =
            TailCompression::fit(&EmpiricalDistribution::new(values, None)).unwrap();
        assert_eq!(tail_compression.transform(19.0), 19.0);
        let outlier = tail_compression.transform(100_000.0);
        assert!((19.0..100.0).contains(&outlier), "{outlier}");
        assert!((tail_compression.inverse_transform(outlier) - 100_000.0).abs() < 1e-6);
    }

    #[test]
    fn uniform_column_is_not_compressed() {
        assert_eq!(
            TailCompression::fit(&EmpiricalDistribution::new(
                (0..100).map(f64::from).collect(),
                None
            )),
            None
        );
    }
}
