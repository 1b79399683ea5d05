//! Cross-tabulation of every column by cluster: counts, proportions, summary statistics, and
//! significance tests where they are valid.

use std::cmp::Ordering;

use itertools::Itertools;
use motley_cluster::stats::chi_square::ChiSquareStatistic;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_cluster::stats::multiple_testing::adjust_p_values_holm;
use motley_table::data::{Column, Kind, RatingScale};

use super::ClusteredTable;
use super::significance::{SignificanceTest, compute_level_z_scores, compute_rank_z_scores};

const SIGNIFICANCE_LEVEL: f64 = 0.05;
/// Columns with more levels than this are treated as identifiers and omitted.
const MAX_LEVEL_COUNT: usize = 250;
/// Numeric columns with at most this many distinct values, such as stages, are also tabulated by
/// value.
const MAX_DISCRETE_VALUE_COUNT: usize = 6;

/// A cross-tabulation of columns by cluster. Every list of cells has one entry per cluster,
/// followed by one for all rows.
pub struct Crosstab<'a> {
    pub sample_sizes: Vec<SampleSize>,
    pub is_weighted: bool,
    pub columns: Vec<ColumnCrosstab<'a>>,
}

/// The row count and weight sums of one cluster.
#[derive(Clone, Copy, Default)]
pub struct SampleSize {
    pub row_count: usize,
    pub weight: f64,
    squared_weight_sum: f64,
}

/// The cross-tabulation of one column.
pub struct ColumnCrosstab<'a> {
    pub column: &'a Column,
    pub is_used: bool,
    /// Whether the column is a baseline characteristic, as opposed to a timestamp or a survival
    /// column.
    pub is_characteristic: bool,
    pub missing_counts: Vec<Option<usize>>,
    /// Empty unless the column holds numbers, dates or ratings.
    pub summaries: Vec<Option<NumericSummary>>,
    /// The display text and the cells of each level or discrete value.
    pub levels: Vec<(String, Vec<Option<LevelCell>>)>,
    pub test: Option<SignificanceTest>,
}

/// Summary statistics of a numeric, date or rating column in one cluster.
#[derive(Clone, Copy)]
pub struct NumericSummary {
    pub mean: f64,
    pub standard_deviation: Option<f64>,
    pub quartiles: [f64; 3],
    pub top_two_proportion: Option<f64>,
    /// Whether the cluster is significantly below or above the other rows; `Equal` if neither.
    pub significance: Ordering,
}

/// The frequency of one level in one cluster.
#[derive(Clone, Copy)]
pub struct LevelCell {
    pub row_count: usize,
    pub weight: f64,
    /// The level's weighted proportion of the cluster's non-missing rows.
    pub proportion: f64,
    /// `proportion` relative to the level's proportion in all rows, where 100 means equal.
    pub relative_index: f64,
    pub significance: Ordering,
}

impl<'a> Crosstab<'a> {
    /// Tabulates `columns` by the clusters of `table`. `columns` must equal `table.columns`; it is
    /// passed separately because it outlives `table`.
    pub fn new(table: ClusteredTable, columns: &[&'a Column]) -> Self {
        let cluster_count = table.count_clusters();
        let mut sample_sizes = vec![SampleSize::default(); cluster_count + 1];
        for (_, cluster, weight) in table.iter_labeled_rows() {
            for index in [cluster, cluster_count] {
                let SampleSize { row_count, weight: sum, squared_weight_sum } = sample_sizes[index];
                sample_sizes[index] = SampleSize {
                    row_count: row_count + 1,
                    weight: sum + weight,
                    squared_weight_sum: squared_weight_sum + weight * weight,
                };
            }
        }
        let included_columns = columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.levels().len() <= MAX_LEVEL_COUNT);
        let included_columns =
            included_columns.sorted_by_key(|&(index, _)| !table.is_descriptive[index]);
        let crosstabs = included_columns
            .filter_map(|(index, column)| ColumnCrosstab::new(table, index, column, &sample_sizes));
        let (mut columns, z_scores): (Vec<_>, Vec<_>) = crosstabs.unzip();
        let p_values = columns
            .iter()
            .filter_map(|crosstab| Some(crosstab.test?.statistic.compute_p_value()))
            .collect_vec();
        for (test, p_value) in columns
            .iter_mut()
            .filter_map(|column| column.test.as_mut())
            .zip(adjust_p_values_holm(&p_values))
        {
            test.adjusted_p_value = p_value;
        }
        for (column, z_scores) in columns.iter_mut().zip(z_scores) {
            column.flag_significant_cells(&z_scores, p_values.len());
        }
        Self { sample_sizes, is_weighted: table.weights.as_slice().is_some(), columns }
    }
}

impl SampleSize {
    /// Creates the sample size of a cluster whose weights are suppressed for privacy.
    pub fn from_row_count(row_count: usize) -> Self {
        Self { row_count, ..Self::default() }
    }

    /// Returns Kish's effective sample size.
    pub fn compute_effective_size(self) -> f64 {
        self.weight * self.weight / self.squared_weight_sum
    }
}

impl<'a> ColumnCrosstab<'a> {
    /// Tabulates `column`, which is at `index` in `table`. Also returns the clusters' z-scores:
    /// first for the ranks, then for each level. Returns `None` if the column has no values.
    fn new(
        table: ClusteredTable,
        index: usize,
        column: &'a Column,
        sample_sizes: &[SampleSize],
    ) -> Option<(Self, Vec<f64>)> {
        let by_cluster = table.collect_values_by_cluster(column, sample_sizes.len() - 1);
        let pooled_values = Some(EmpiricalDistribution::from_parts(&by_cluster))
            .filter(|values| !values.values().is_empty())?;
        let iter_distributions = || by_cluster.iter().chain([&pooled_values]);
        let iter_non_empty = || {
            iter_distributions()
                .map(|values| Some(values).filter(|values| !values.values().is_empty()))
        };
        let scale = table.scales[index];
        let is_numeric = scale.is_some() || column.levels().is_empty() && !column.is_nominal();
        let has_levels = !is_numeric
            || scale.is_some()
            || pooled_values.iter_distinct_values().nth(MAX_DISCRETE_VALUE_COUNT).is_none();
        let codes = pooled_values
            .iter_distinct_values()
            .map(|(code, _)| code)
            .filter(|_| has_levels)
            .collect_vec();
        let tabulate_level = |&code: &f64| {
            let cells =
                iter_non_empty().map(|values| Some(LevelCell::new(values?, &pooled_values, code)));
            (column.show(code), cells.collect())
        };
        let summaries =
            iter_non_empty().map(|values| Some(NumericSummary::new(values?, column, scale)));
        let is_characteristic = !table.is_survival_column(index)
            && (table.is_used[index] || !table.is_incidental[index]);
        let is_ordered = !column.is_nominal();
        let test = (is_characteristic && table.is_testable[index])
            .then(|| SignificanceTest::new(&by_cluster, &pooled_values, is_ordered))
            .flatten();
        let mut z_scores = Vec::new();
        if test.is_some() {
            if is_numeric {
                z_scores.extend(compute_rank_z_scores(&by_cluster, &pooled_values));
            }
            z_scores.extend(compute_level_z_scores(&by_cluster, &pooled_values, &codes));
        }
        let crosstab = Self {
            column,
            is_used: table.is_used[index],
            is_characteristic,
            missing_counts: iter_distributions()
                .zip(sample_sizes)
                .map(|(values, size)| Some(size.row_count - values.values().len()))
                .collect(),
            summaries: if is_numeric { summaries.collect() } else { Vec::new() },
            levels: codes.iter().map(tabulate_level).collect(),
            test,
        };
        Some((crosstab, z_scores))
    }

    /// Flags each cell whose z-score is significant after Bonferroni correction for the column's
    /// cells and `test_count` columns, provided that the column's overall test is significant.
    fn flag_significant_cells(&mut self, z_scores: &[f64], test_count: usize) {
        if self
            .test
            .is_none_or(|test| test.is_unreliable || test.adjusted_p_value >= SIGNIFICANCE_LEVEL)
        {
            return;
        }
        let cluster_count = self.missing_counts.len() - 1;
        let summary_flags = self
            .summaries
            .iter_mut()
            .take(cluster_count)
            .map(|summary| summary.as_mut().map(|summary| &mut summary.significance));
        let cells = self.levels.iter_mut().flat_map(|(_, cells)| &mut cells[..cluster_count]);
        let flags =
            summary_flags.chain(cells.map(|cell| cell.as_mut().map(|cell| &mut cell.significance)));
        for (flag, &z_score) in flags.zip(z_scores) {
            let p_value =
                ChiSquareStatistic { statistic: z_score * z_score, degrees_of_freedom: 1 }
                    .compute_p_value();
            if let Some(flag) = flag.filter(|_| {
                z_score.is_finite()
                    && p_value * ((z_scores.len() * test_count) as f64) < SIGNIFICANCE_LEVEL
            }) {
                *flag = z_score.total_cmp(&0.0);
            }
        }
    }

    /// Returns whether the column holds dates, in which case its summaries are in days.
    pub fn is_date_column(&self) -> bool {
        self.column.kind == Kind::Date
    }
}

impl NumericSummary {
    fn new(values: &EmpiricalDistribution, column: &Column, scale: Option<RatingScale>) -> Self {
        let scale_points = scale.map(|_| {
            let to_scale_point = |(value, weight): (f64, f64)| {
                (RatingScale::to_scale_point(column, value), weight as f32)
            };
            let (scale_points, weights) = values.iter_weighted_values().map(to_scale_point).unzip();
            EmpiricalDistribution::new(scale_points, Some(weights))
        });
        let values = scale_points.as_ref().unwrap_or(values);
        Self {
            mean: values.compute_mean(),
            standard_deviation: values.compute_standard_deviation(),
            quartiles: [
                values.compute_interpolated_quantile(0.25),
                values.compute_median(),
                values.compute_interpolated_quantile(0.75),
            ],
            top_two_proportion: scale.map(|scale| {
                values.sum_weight_within(scale.max - 1.0, scale.max) / values.get_total_weight()
            }),
            significance: Ordering::Equal,
        }
    }
}

impl LevelCell {
    fn new(
        values: &EmpiricalDistribution,
        pooled_values: &EmpiricalDistribution,
        code: f64,
    ) -> Self {
        let (sorted_values, weight) = (values.values(), values.sum_weight_within(code, code));
        let proportion = weight / values.get_total_weight();
        Self {
            row_count: sorted_values.partition_point(|&value| value <= code)
                - sorted_values.partition_point(|&value| value < code),
            relative_index: 100.0 * proportion * pooled_values.get_total_weight()
                / pooled_values.sum_weight_within(code, code),
            significance: Ordering::Equal,
            weight,
            proportion,
        }
    }
}

/// Returns the largest standardized difference (Austin, 2009) between any two of `moments`, each a
/// mean and a variance, or `None` if there are fewer than two.
pub fn compute_standardized_difference(
    moments: impl Iterator<Item = (f64, f64)> + Clone,
) -> Option<f64> {
    let compute_difference = |[(mean_a, variance_a), (mean_b, variance_b)]: [(f64, f64); 2]| {
        if mean_a == mean_b {
            0.0
        } else {
            (mean_a - mean_b).abs() / variance_a.midpoint(variance_b).sqrt()
        }
    };
    moments.array_combinations().map(compute_difference).reduce(f64::max)
}
