//! Tests of whether a column's values grow with a factor such as the quantity, or are per unit of it.

use itertools::Itertools;

use super::keys::{EncodedKeys, count_equal_pairs};

/// The minimum number of agreeing line pairs that counts as evidence about a product's price.
const MIN_PAIR_COUNT: u64 = 3;
/// The proportion of pairs that must agree. It is low because prices change over time.
const MIN_AGREEING_PROPORTION: f64 = 0.4;
const MIN_DIVISIBLE_PROPORTION: f64 = 0.95;
const SIGNIFICANCE_LEVEL: f64 = 0.001;
/// A line total has an elasticity near 1 with respect to the quantity, and a unit price one near 0.
const ELASTICITY_THRESHOLD: f64 = 0.35;
const CRITICAL_Z: f64 = 2.0;

/// How a column's values depend on a factor such as the quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FactorScaling {
    /// The values are proportional to the factor, like a line total.
    Proportional,
    /// The values are independent of the factor, like a unit price.
    Independent,
}

/// The absolute value and factor of a line on which both are present and nonzero.
#[derive(Clone, Copy)]
pub(crate) struct LineObservation {
    line: usize,
    value: f64,
    factor: f64,
}

impl LineObservation {
    /// Returns `None` if `value` or `factor` is missing or zero.
    pub(crate) fn new(line: usize, value: Option<f64>, factor: Option<f64>) -> Option<Self> {
        let (value, factor) = (value?.abs(), factor?.abs());
        (value > 0.0 && factor > 0.0).then_some(Self { line, value, factor })
    }
}

/// Infers the scaling from pairs of `observations` of the same product that differ in the factor.
/// Any of `product_keys` may identify products. Returns `None` if the result is inconclusive.
pub(crate) fn compare_within_products(
    observations: &[LineObservation],
    product_keys: &[EncodedKeys],
) -> Option<FactorScaling> {
    let has_consistent_prices = |keys: &EncodedKeys, get_price: fn(&LineObservation) -> f64| {
        // Single precision absorbs the rounding error of a division.
        let price_records = observations.iter().filter_map(|observation| {
            let price = (get_price(observation) as f32).to_bits();
            Some((keys.get_code(observation.line)?, price, observation.factor.to_bits()))
        });
        let pair_count = count_equal_pairs(price_records.clone().map(|(product, ..)| product))
            - count_equal_pairs(
                price_records.clone().map(|(product, _, factor)| (product, factor)),
            );
        let agreeing_count =
            count_equal_pairs(price_records.clone().map(|(product, price, _)| (product, price)))
                - count_equal_pairs(price_records);
        agreeing_count >= MIN_PAIR_COUNT
            && agreeing_count as f64 >= MIN_AGREEING_PROPORTION * pair_count as f64
    };
    if product_keys.iter().any(|keys| {
        has_consistent_prices(keys, |observation| observation.value / observation.factor)
    }) {
        return Some(FactorScaling::Proportional);
    }
    product_keys
        .iter()
        .any(|keys| has_consistent_prices(keys, |observation| observation.value))
        .then_some(FactorScaling::Independent)
}

/// Returns whether the values of `observations`, in cents, are multiples of their own factors
/// significantly more often than of other lines' factors.
pub(crate) fn is_multiple_of_factor(observations: &[LineObservation]) -> bool {
    let has_cents = observations.iter().any(|observation| observation.value.fract() != 0.0);
    let scale = if has_cents { 100.0 } else { 1.0 };
    let is_multiple = |value: f64, factor: f64| (value * scale).round() % factor == 0.0;
    let integer_factor_observations = observations
        .iter()
        .filter(|observation| observation.factor > 1.0 && observation.factor.fract() == 0.0);
    let integer_factor_observations = integer_factor_observations.collect_vec();
    let multiple_count = integer_factor_observations
        .iter()
        .filter(|observation| is_multiple(observation.value, observation.factor))
        .count();
    if integer_factor_observations.is_empty()
        || (multiple_count as f64)
            < MIN_DIVISIBLE_PROPORTION * integer_factor_observations.len() as f64
    {
        return false;
    }
    // Round prices are multiples of many factors. The null rate pairs the i-th lowest value with the
    // i-th factor in a fixed permutation, so that it does not depend on the order of the lines.
    let values = integer_factor_observations
        .iter()
        .map(|observation| observation.value)
        .sorted_by(f64::total_cmp);
    let factors = integer_factor_observations
        .iter()
        .map(|observation| observation.factor)
        .sorted_by(f64::total_cmp)
        .enumerate();
    let factors = factors.sorted_by_key(|&(rank, _)| (rank as u32).reverse_bits());
    let null_count =
        values.zip(factors).filter(|&(value, (_, factor))| is_multiple(value, factor)).count();
    let null_rate = (null_count + 1) as f64 / (integer_factor_observations.len() + 2) as f64;
    null_rate < MIN_DIVISIBLE_PROPORTION
        && libm::pow(null_rate, multiple_count as f64) < SIGNIFICANCE_LEVEL
}

/// Regresses log value on log factor with a fixed effect for each entity, since entities that buy
/// in bulk may also buy more expensive products. Returns `None` if the slope does not differ
/// significantly from [`ELASTICITY_THRESHOLD`].
pub(crate) fn test_elasticity(
    observations_by_entity: &[Vec<LineObservation>],
) -> Option<FactorScaling> {
    let (mut sum_xx, mut sum_xy, mut sum_yy, mut degrees_of_freedom) = (0.0, 0.0, 0.0, -1.0);
    for observations in observations_by_entity.iter().filter(|observations| observations.len() > 1)
    {
        let logs = observations
            .iter()
            .map(|observation| (libm::log(observation.factor), libm::log(observation.value)));
        let (logs, count) = (logs.collect_vec(), observations.len() as f64);
        let mean_x = logs.iter().map(|(x, _)| x).sum::<f64>() / count;
        let mean_y = logs.iter().map(|(_, y)| y).sum::<f64>() / count;
        for (x, y) in logs.into_iter().map(|(x, y)| (x - mean_x, y - mean_y)) {
            (sum_xx, sum_xy, sum_yy) = (sum_xx + x * x, sum_xy + x * y, sum_yy + y * y);
        }
        degrees_of_freedom += count - 1.0;
    }
    if degrees_of_freedom < 10.0 || sum_xx < 1e-9 {
        return None;
    }
    let slope = sum_xy / sum_xx;
    let standard_error = ((sum_yy - slope * sum_xy).max(0.0) / degrees_of_freedom / sum_xx).sqrt();
    let scaling = if slope > ELASTICITY_THRESHOLD {
        FactorScaling::Proportional
    } else {
        FactorScaling::Independent
    };
    ((slope - ELASTICITY_THRESHOLD).abs() > CRITICAL_Z * standard_error).then_some(scaling)
}
