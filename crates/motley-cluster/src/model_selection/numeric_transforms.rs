//! Fits the transform that makes a numeric column as close to Gaussian within clusters as possible.

use itertools::Itertools;

use super::constants::{
    FREQUENT_VALUE_PROPORTION, MAX_GAUSSIAN_MODE_PROPORTION, MIN_ROWS_PER_CLUSTER, MIN_VARIANCE,
    OUTLIER_Z_SCORE, POINT_MASS_FREQUENCY_RATIO,
};
use crate::algorithms::gaussian_mixture::{
    CovarianceCandidates, CovarianceType, GaussianFit, MixtureEstimator,
};
use crate::labels::Label;
use crate::linalg::argmax;
use crate::linalg::matrix::Matrix;
use crate::preprocessing::{
    CategoricalTransform, GaussianizingTransform, MonotonicTransform, NumericTransform, Sample,
};
use crate::stats::distribution::EmpiricalDistribution;
use crate::stats::normal::compute_normal_quantile;

const DISCRETIZER_BIN_COUNT: usize = 12;
/// Normal scores are interpolated between the quantiles at this many equal intervals.
const MAX_KNOT_INTERVALS: usize = 64;
/// The log transform is evaluated on this many quantiles, with mixtures of up to
/// `MAX_COMPONENT_COUNT` Gaussians.
const QUANTILE_COUNT: usize = 100;
const MAX_COMPONENT_COUNT: usize = 4;
const MAX_EM_ITERATIONS: usize = 20;
/// The width of the central 90% of a normal distribution, in standard deviations.
const NORMAL_CENTRAL_90_WIDTH: f64 = 3.29;

/// A numeric column of a sample, with the properties that determine its transform.
#[derive(Clone, Copy)]
pub(crate) struct NumericColumn {
    pub column: usize,
    /// Whether one value is frequent, as in ratings and rounded amounts.
    pub is_discrete: bool,
}

impl NumericColumn {
    /// Describes `column` of `sample`. Returns `None` if it has a point mass, such as an excess of
    /// zeros, which no transform makes Gaussian.
    pub(crate) fn new(sample: &Sample, column: usize) -> Option<Self> {
        let values = build_distribution(sample.rows.iter_column(column).map(Some), &sample.weights);
        let weights = values.iter_distinct_values().map(|(_, weight)| weight);
        let (mode_weight, second_weight) =
            weights.k_largest_by(2, f64::total_cmp).collect_tuple().unwrap_or_default();
        let total_weight = values.get_total_weight();
        let is_discrete = sample.is_robust
            && mode_weight
                > (FREQUENT_VALUE_PROPORTION * total_weight).max(MIN_ROWS_PER_CLUSTER as f64);
        let has_point_mass = mode_weight > MAX_GAUSSIAN_MODE_PROPORTION * total_weight
            || mode_weight > POINT_MASS_FREQUENCY_RATIO * second_weight;
        (!(is_discrete && has_point_mass)).then_some(Self { column, is_discrete })
    }

    /// Fits normal scores to a discrete column. In robust mode, fits an optional logarithm and
    /// outlier bounds to any other column. Then standardizes.
    pub(crate) fn fit_numeric_transform(self, sample: &Sample) -> NumericTransform {
        let (column, scale) = (self.column, &sample.scales[self.column]);
        let (tail_compression, monotonic_transform) =
            (scale.tail_compression.clone(), MonotonicTransform::Identity);
        let mut transform = NumericTransform {
            column,
            point_mass: None,
            tail_compression,
            monotonic_transform,
            bounds: None,
            mean: 0.0,
            standard_deviation: 1.0,
        };
        let compute_distribution = |transform: &NumericTransform| {
            build_distribution(
                sample.rows.iter().map(|row| transform.compute_unstandardized(row)),
                &sample.weights,
            )
        };
        if self.is_discrete {
            transform.monotonic_transform = fit_normal_scores(&compute_distribution(&transform));
        } else if sample.is_robust {
            transform.monotonic_transform =
                select_log_transform(&compute_distribution(&transform), scale.zero)
                    .unwrap_or(MonotonicTransform::Identity);
            transform.bounds = compute_outlier_bounds(&compute_distribution(&transform));
        }
        let (low, high) = transform.bounds.unwrap_or((f64::MIN, f64::MAX));
        let values = compute_distribution(&transform);
        (transform.mean, transform.standard_deviation) = compute_mean_and_deviation(
            values.iter_weighted_values().filter(|(value, _)| (low..=high).contains(value)),
        );
        transform
    }
}

/// Returns the distribution of the non-missing `cells`, with the given row `weights`.
pub(crate) fn build_distribution<T: Into<f64>>(
    cells: impl Iterator<Item = Option<T>>,
    weights: &[f32],
) -> EmpiricalDistribution {
    let pair_observed = |(cell, &weight): (Option<T>, &f32)| {
        Some((cell?.into(), weight)).filter(|(value, _): &(f64, f32)| !value.is_nan())
    };
    let (values, weights) = cells.zip(weights).filter_map(pair_observed).unzip();
    EmpiricalDistribution::new(values, Some(weights))
}

/// Returns the inclusive upper edges of up to `bin_count` equal-weight bins, except that of the
/// last bin.
pub(crate) fn compute_quantile_edges(values: &EmpiricalDistribution, bin_count: usize) -> Vec<f32> {
    let quantiles =
        (1..bin_count).map(|index| values.compute_quantile(index as f64 / bin_count as f64) as f32);
    quantiles.dedup().collect()
}

/// Returns the transform that bins each numeric column of `sample`, and ranks the levels of each
/// categorical one.
pub(crate) fn create_discretizer(sample: &Sample) -> GaussianizingTransform {
    let create_transform = |column| match column < sample.numeric_column_count() {
        true => fit_bins(sample, column, DISCRETIZER_BIN_COUNT),
        false => {
            CategoricalTransform::Levels { column, codes: sample.rank_levels_by_frequency(column) }
        }
    };
    GaussianizingTransform {
        numeric_transforms: Vec::new(),
        categorical_transforms: (0..sample.rows.column_count()).map(create_transform).collect(),
    }
}

/// Cuts the numeric `column` of `sample` into at most `bin_count` bins of similar weight. Equal
/// values share a bin, and a point mass fills only one, which leaves the others for the remaining
/// values.
pub(crate) fn fit_bins(sample: &Sample, column: usize, bin_count: usize) -> CategoricalTransform {
    let values = build_distribution(sample.rows.iter_column(column).map(Some), &sample.weights);
    let max_weight = 2.0 * values.get_total_weight() / bin_count as f64;
    let runs =
        values.iter_distinct_values().map(|(value, w)| (value, w.min(max_weight))).collect_vec();
    let bin_weight = runs.iter().map(|(_, weight)| weight).sum::<f64>() / bin_count as f64;
    let mut cumulative_weight = 0.0;
    let assign_bin = |&(value, weight): &(f64, f64)| {
        cumulative_weight += weight;
        (value, ((cumulative_weight - weight / 2.0) / bin_weight) as usize)
    };
    let boundaries = runs.iter().map(assign_bin).tuple_windows().filter(|(a, b)| a.1 != b.1);
    let edges = boundaries.map(|(a, b)| a.0.midpoint(b.0) as f32).collect();
    CategoricalTransform::Bins { column, edges }
}

/// Estimates the measurement resolution: the median distance to the nearest other value, or that
/// distance at a frequent mode if it is larger.
pub(crate) fn estimate_resolution(values: &EmpiricalDistribution) -> f64 {
    let runs = values.iter_distinct_values().collect_vec();
    let find_nearest_distance = |index: usize| {
        let neighbors =
            [index.checked_sub(1), Some(index + 1)].map(|neighbor_index| runs.get(neighbor_index?));
        neighbors.iter().flatten().map(|(value, _)| (value - runs[index].0).abs()).reduce(f64::min)
    };
    let weights = runs.iter().map(|&(_, weight)| weight as f32).collect_vec();
    let mode_index = argmax(&weights);
    let Some(distance_at_mode) = find_nearest_distance(mode_index) else { return 0.0 };
    let median_distance = build_distribution((0..runs.len()).map(find_nearest_distance), &weights)
        .compute_quantile(0.5);
    if runs[mode_index].1 > FREQUENT_VALUE_PROPORTION * values.get_total_weight() {
        median_distance.max(distance_at_mode)
    } else {
        median_distance
    }
}

/// Computes the mean and standard deviation of (value, weight) `points`. The standard deviation is
/// always positive.
pub(crate) fn compute_mean_and_deviation(
    points: impl Iterator<Item = (f64, f64)> + Clone,
) -> (f64, f64) {
    let total_weight: f64 = points.clone().map(|(_, weight)| weight).sum();
    let mean = points.clone().map(|(value, weight)| value * weight).sum::<f64>() / total_weight;
    let sum_of_squares: f64 =
        points.map(|(value, weight)| weight * (value - mean) * (value - mean)).sum();
    (mean, (sum_of_squares / total_weight).sqrt().max(1e-12))
}

/// Maps each value to the normal quantile of its mid-rank (van der Waerden, 1952).
fn fit_normal_scores(values: &EmpiricalDistribution) -> MonotonicTransform {
    let knots = match values.iter_distinct_values().count() {
        ..=MAX_KNOT_INTERVALS => {
            values.iter_distinct_values().map(|(value, _)| value).collect_vec()
        }
        _ => (0..=MAX_KNOT_INTERVALS)
            .map(|index| values.compute_quantile(index as f64 / MAX_KNOT_INTERVALS as f64))
            .dedup()
            .collect(),
    };
    let compute_score = |knot: f64| {
        let mid_rank_weight =
            values.sum_weight_within(f64::MIN, knot) - values.sum_weight_within(knot, knot) / 2.0;
        (knot, compute_normal_quantile(mid_rank_weight / values.get_total_weight()))
    };
    MonotonicTransform::NormalScores(knots.into_iter().map(compute_score).collect())
}

/// Returns a log transform if an equal-variance Gaussian mixture has a better BIC on the log scale,
/// including the Jacobian. Returns `None` if `zero` is absent or any value is below it.
fn select_log_transform(
    values: &EmpiricalDistribution,
    zero: Option<f64>,
) -> Option<MonotonicTransform> {
    let (min_value, sample_size, resolution) =
        (values.values()[0], values.get_total_weight(), estimate_resolution(values));
    let origin = zero.filter(|&zero| min_value >= zero - 1e-6)?.min(min_value - resolution / 2.0);
    let compute_probability =
        |index: usize| 0.02 + 0.96 * index as f64 / (QUANTILE_COUNT - 1) as f64;
    let quantiles = (0..QUANTILE_COUNT)
        .map(|index| values.compute_quantile(compute_probability(index)) - origin)
        .collect_vec();
    let log_quantiles = quantiles.iter().map(|&value| libm::log(value)).collect_vec();
    let jacobian = log_quantiles.iter().sum::<f64>() * sample_size / QUANTILE_COUNT as f64;
    let log_bic =
        compute_best_bic(&log_quantiles, sample_size, resolution / quantiles[QUANTILE_COUNT / 2])
            + 2.0 * jacobian;
    (log_bic + 2.0 * libm::log(sample_size) < compute_best_bic(&quantiles, sample_size, resolution))
        .then_some(MonotonicTransform::Log(origin))
}

/// Computes the lowest BIC of equal-variance mixtures fitted to ascending `quantiles` that
/// represent `sample_size` rows.
fn compute_best_bic(quantiles: &[f64], sample_size: f64, resolution: f64) -> f64 {
    let (mean, deviation) = compute_mean_and_deviation(quantiles.iter().map(|&value| (value, 1.0)));
    let cells = Matrix::new(1, quantiles.iter().map(|x| ((x - mean) / deviation) as f32).collect());
    let (weights, half_step) = (
        [sample_size as f32 / QUANTILE_COUNT as f32; QUANTILE_COUNT],
        resolution / deviation / 2.0,
    );
    let min_variances = [(half_step * half_step).max(MIN_VARIANCE)];
    let estimator = MixtureEstimator::new(&cells, &weights, &min_variances, &[]);
    let fit_components = |k: usize| {
        let labels =
            (0..QUANTILE_COUNT).map(|index| (index * k / QUANTILE_COUNT) as Label).collect_vec();
        estimator.fit_from_labels(
            &labels,
            MAX_EM_ITERATIONS,
            CovarianceCandidates::Only(CovarianceType::Tied),
        )
    };
    GaussianFit::select_best((1..=MAX_COMPONENT_COUNT).map(fit_components)).compute_bic()
        + 2.0 * sample_size * libm::log(deviation)
}

/// Returns the bounds outside which values are outliers. An extreme value is an outlier only if it
/// is isolated, because several together may be a cluster.
fn compute_outlier_bounds(values: &EmpiricalDistribution) -> Option<(f64, f64)> {
    let [low, median, high] =
        [0.05, 0.5, 0.95].map(|probability| values.compute_quantile(probability));
    let (spread, sorted_values) = (
        Some((high - low) / NORMAL_CENTRAL_90_WIDTH).filter(|&spread| spread > 0.0)?,
        values.values(),
    );
    let is_inlier = |&&value: &&f64| {
        let [start_index, end_index] = [-2.0, 2.0].map(|spread_multiple| {
            sorted_values
                .partition_point(|&other_value| other_value < value + spread_multiple * spread)
        });
        end_index - start_index > MIN_ROWS_PER_CLUSTER
            || (value - median).abs() <= OUTLIER_Z_SCORE * spread
    };
    let (min_value, max_value) =
        (sorted_values.iter().find(is_inlier)?, sorted_values.iter().rfind(is_inlier)?);
    Some((
        (min_value - spread).min(median - OUTLIER_Z_SCORE * spread),
        (max_value + spread).max(median + OUTLIER_Z_SCORE * spread),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_normal_distribution(transform_value: impl Fn(f64) -> f64) -> EmpiricalDistribution {
        let compute_value =
            |index: u32| transform_value(compute_normal_quantile((f64::from(index) + 0.5) / 500.0));
        EmpiricalDistribution::new((0..500).map(compute_value).collect(), None)
    }

    #[test]
    fn log_transform_requires_skewed_positive_values() {
        assert!(matches!(
            select_log_transform(&create_normal_distribution(libm::exp), Some(0.0)),
            Some(MonotonicTransform::Log(_))
        ));
        assert_eq!(select_log_transform(&create_normal_distribution(|z| z + 4.0), Some(0.0)), None);
        assert_eq!(select_log_transform(&create_normal_distribution(libm::exp), Some(1.0)), None);
    }

    #[test]
    fn extreme_value_is_outlier_only_when_isolated() {
        let compute_upper_bound = |extreme_count: usize| {
            let values = create_normal_distribution(|z| z)
                .values()
                .iter()
                .copied()
                .chain(vec![40.0; extreme_count])
                .collect();
            compute_outlier_bounds(&EmpiricalDistribution::new(values, None)).unwrap().1
        };
        assert!(compute_upper_bound(2) < 6.0 && compute_upper_bound(8) > 40.0);
    }
}
