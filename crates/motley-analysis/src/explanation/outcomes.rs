//! Per-cluster outcome estimates (rates and means with confidence intervals) and column totals.

use itertools::Itertools;
use motley_cluster::stats::design_effect::ResidualSums;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_cluster::stats::normal::Z_95;
use motley_cluster::stats::student_t::compute_t_critical_value;
use motley_table::data::{Column, is_truthy, parse_boolean};
use serde::{Deserialize, Serialize};

use super::ColumnFormat;

/// The maximum number of levels of an outcome for which a rate is reported. The most frequent are
/// selected.
const MAX_LEVEL_COUNT: usize = 5;

/// A cluster's rate or mean with its 95% confidence interval. Missing values are ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutcomeEstimate {
    pub column: String,
    /// The display title of the column.
    pub column_title: String,
    /// The level whose rate is estimated, or `None` for a mean.
    pub level: Option<String>,
    /// Whether `level` is the "yes" of a yes/no column, so that the column's title names the rate.
    pub is_yes_rate: bool,
    pub value: f64,
    /// The 95% confidence interval, or `None` for the mean of a single value.
    pub interval: Option<[f64; 2]>,
    /// The same statistic over all clustered rows.
    pub overall: f64,
    /// The format of a mean and its interval.
    pub format: ColumnFormat,
}

/// The sum of one column over one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterTotal {
    pub column: String,
    /// The display title of the column.
    pub column_title: String,
    pub sum: f64,
    /// The proportion of the sum over all clusters, or `None` if that sum is not positive or any
    /// cluster's sum is negative.
    pub proportion: Option<f64>,
    /// The cluster's weighted proportion of the rows that the sums cover.
    pub row_proportion: f64,
    pub format: ColumnFormat,
}

impl OutcomeEstimate {
    /// Computes each cluster's estimates for `column` from its values in `by_cluster`.
    pub(super) fn compute_per_cluster(
        column: &Column,
        by_cluster: &[EmpiricalDistribution],
    ) -> Vec<Vec<Self>> {
        let pooled_values = EmpiricalDistribution::from_parts(by_cluster);
        let levels = select_reported_levels(column, &pooled_values);
        let estimate_level = |values: &EmpiricalDistribution, code: usize| {
            let compute_rate = |distribution: &EmpiricalDistribution| {
                distribution.sum_weight_within(code as f64, code as f64)
                    / distribution.get_total_weight()
            };
            let interval = compute_proportion_interval(values, code as f64);
            Self::new(
                column,
                Some(code),
                compute_rate(values),
                Some(interval),
                compute_rate(&pooled_values),
            )
        };
        let estimate_cluster = |values: &EmpiricalDistribution| match &levels[..] {
            _ if values.values().is_empty() => Vec::new(),
            [] => {
                let interval = compute_mean_interval(values);
                vec![Self::new(
                    column,
                    None,
                    values.compute_mean(),
                    interval,
                    pooled_values.compute_mean(),
                )]
            }
            codes => codes.iter().map(|&code| estimate_level(values, code)).collect(),
        };
        by_cluster.iter().map(estimate_cluster).collect()
    }

    fn new(
        column: &Column,
        code: Option<usize>,
        value: f64,
        interval: Option<[f64; 2]>,
        overall: f64,
    ) -> Self {
        let means = [value, overall].into_iter().chain(interval.into_iter().flatten());
        let level = code.map(|code| column.show(code as f64));
        let is_boolean = |level: &String| parse_boolean(column.show_level(level)).is_some();
        Self {
            column: column.name.clone(),
            column_title: column.title().to_owned(),
            is_yes_rate: level.as_deref().is_some_and(is_truthy)
                && (column.is_tick_box || column.levels().iter().all(is_boolean)),
            level,
            format: ColumnFormat::new(column, means.filter(|_| code.is_none())),
            value,
            interval,
            overall,
        }
    }
}

impl ClusterTotal {
    /// Computes each cluster's total of `column` from its values in `by_cluster`. `row_proportions`
    /// gives each cluster's proportion of the rows.
    pub(super) fn compute_per_cluster(
        column: &Column,
        by_cluster: &[EmpiricalDistribution],
        row_proportions: &[f64],
    ) -> Vec<Self> {
        // Adding zero normalizes the −0 of an empty sum to 0.
        let sums = by_cluster.iter().map(|values| values.compute_sum() + 0.0).collect_vec();
        let grand_total: f64 = sums.iter().sum();
        let has_proportions = grand_total > 0.0 && sums.iter().all(|&sum| sum >= 0.0);
        let create_total = |(&sum, &row_proportion): (&f64, &f64)| Self {
            column: column.name.clone(),
            column_title: column.title().to_owned(),
            sum,
            proportion: has_proportions.then(|| sum / grand_total),
            row_proportion,
            format: ColumnFormat::new(column, [sum]),
        };
        sums.iter().zip(row_proportions).map(create_total).collect()
    }
}

/// Returns the codes of the levels to report: the most frequent ones or, for a binary column, only
/// the "yes" level or else the rarer level.
fn select_reported_levels(column: &Column, values: &EmpiricalDistribution) -> Vec<usize> {
    let get_weight = |&code: &usize| values.sum_weight_within(code as f64, code as f64);
    let codes = 0..column.levels().len();
    let mut codes = codes.sorted_by(|a, b| get_weight(b).total_cmp(&get_weight(a))).collect_vec();
    if let [_, rarer] = codes[..] {
        return vec![(0..2).find(|&code| is_truthy(&column.show(code as f64))).unwrap_or(rarer)];
    }
    codes.truncate(MAX_LEVEL_COUNT);
    codes.sort_unstable();
    codes
}

/// Computes the 95% Wilson interval of the proportion of `values` that equal `code`. It uses the
/// design-based effective sample size, capped at the row count (Korn and Graubard, 1998).
pub fn compute_proportion_interval(values: &EmpiricalDistribution, code: f64) -> [f64; 2] {
    let proportion = values.sum_weight_within(code, code) / values.get_total_weight();
    let cases = values.sum_weights_of_value(code);
    let residuals = ResidualSums::from_indicator(cases, values.sum_weights(), proportion);
    compute_wilson_interval(
        proportion,
        residuals.compute_effective_size().min(values.values().len() as f64),
    )
}

/// Computes the 95% score interval of Wilson (1927) for `rate` and `sample_size`. It always lies
/// within [0, 1].
fn compute_wilson_interval(rate: f64, sample_size: f64) -> [f64; 2] {
    let shrinkage = Z_95 * Z_95 / sample_size;
    let half_width = (shrinkage * (rate * (1.0 - rate) + shrinkage / 4.0)).sqrt();
    let [low, high] = [-half_width, half_width]
        .map(|offset| (rate + shrinkage / 2.0 + offset) / (1.0 + shrinkage));
    [if rate == 0.0 { 0.0 } else { low }, if rate == 1.0 { 1.0 } else { high }]
}

/// Computes the 95% Student's t interval of the mean of `values`, with the linearized standard
/// error and Kish's effective sample size minus one as the degrees of freedom. Returns `None` for
/// fewer than two values.
pub fn compute_mean_interval(values: &EmpiricalDistribution) -> Option<[f64; 2]> {
    let (row_count, mean) = (values.values().len() as f64, values.compute_mean());
    if row_count < 2.0 {
        return None;
    }
    let degrees_of_freedom = (values.compute_effective_size() - 1.0).max(1.0);
    let quantile = compute_t_critical_value(degrees_of_freedom);
    let residuals = values.sum_residuals(|value| value - mean);
    let variance = residuals.compute_mean_square() * row_count / (row_count - 1.0);
    let half_width = quantile * variance.sqrt() / residuals.compute_effective_size().sqrt();
    Some([mean - half_width, mean + half_width])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(actual: [f64; 2], expected: [f64; 2]) {
        assert!((0..2).all(|end| (actual[end] - expected[end]).abs() < 1e-3), "{actual:?}");
    }

    /// The expected bounds are those of R's `prop.test(correct = FALSE)` and `t.test`.
    #[test]
    fn confidence_intervals_match_r() {
        assert_near(compute_wilson_interval(0.3, 20.0), [0.1455, 0.5190]);
        assert_near(compute_wilson_interval(0.0, 10.0), [0.0, 0.2775]);
        let compute_t_interval = |values: &[f64]| {
            compute_mean_interval(&EmpiricalDistribution::new(values.to_vec(), None))
        };
        assert_near(compute_t_interval(&[1.0, 2.0, 6.0]).unwrap(), [-3.5724, 9.5724]);
        assert_near(
            compute_t_interval(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).unwrap(),
            [2.0021, 5.9979],
        );
        assert_eq!(compute_t_interval(&[4.0]), None);
    }
}
