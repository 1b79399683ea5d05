//! The profile of one column across all clusters: its histograms and its rows in the profile table.

use itertools::Itertools;
use motley_cluster::linalg::argmax;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_table::data::{Column, Kind, RatingScale, is_truthy, is_unselected};
use serde::{Deserialize, Serialize};

use super::cluster_split::ColumnDistributions;
use super::distinguishing_features::MIN_EFFECT_SIZE;
use super::{ClusteredTable, ColumnFormat, DistinguishingFeature, FeatureDirection};

const MAX_BIN_COUNT: usize = 12;
/// The proportion of values at each end that is ignored when the histogram range is chosen.
const TAIL_PROPORTION: f64 = 0.01;
const MAX_LEVEL_COUNT: usize = 4;

/// The per-cluster statistics and histograms of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnProfile {
    pub name: String,
    /// The display title of the column.
    pub title: String,
    /// The index of the column in the table.
    pub index: usize,
    /// Whether the column was used for clustering.
    pub is_used: bool,
    pub is_descriptive: bool,
    /// The mean of the clusters' effect sizes, weighted by cluster size, from 0 to 1.
    pub importance: f64,
    /// Whether any cluster's effect size exceeds both sampling noise and the minimum effect size.
    pub is_informative: bool,
    pub scale: Option<ColumnScale>,
    /// The format of the values in `bins` and of the medians in `lines`.
    pub format: ColumnFormat,
    pub bins: HistogramBins,
    /// The proportion of values in each bin, for each cluster and then for all rows.
    pub histograms: Vec<Vec<f32>>,
    /// One line for an ordered column, or one per selected level of a nominal column.
    pub lines: Vec<ProfileLine>,
}

/// A bounded scale, on which the means of different columns are comparable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnScale {
    Rating(RatingScale),
    Checkbox,
    /// The two levels `0` and `1`.
    Binary,
}

/// The bins of a column's histograms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HistogramBins {
    /// One bin for each of these values, from left to right.
    Discrete(Vec<f64>),
    /// Bins of equal width between these bounds. The outer bins also hold the values beyond them.
    Uniform([f64; 2]),
}

/// One row of the profile table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileLine {
    pub statistic: ProfileStatistic,
    /// One cell per cluster, followed by one for all rows.
    pub cells: Vec<ProfileCell>,
}

/// The statistic in the cells of a [`ProfileLine`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProfileStatistic {
    Median,
    /// The mean rating, and the proportion in the top two scale points.
    Rating,
    /// The proportion of rows that have this level.
    Proportion(String),
}

/// One cluster's entry in a [`ProfileLine`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProfileCell {
    /// The median, mean or proportion, or `None` if the cluster has no values or is suppressed.
    pub value: Option<f64>,
    pub top_two_proportion: Option<f64>,
    /// The effect size relative to the other rows, from −1 (below) to 1 (above).
    pub signed_effect: f64,
    /// Whether the statistic has been removed for privacy.
    pub is_suppressed: bool,
}

impl ColumnProfile {
    pub(super) fn new(
        table: ClusteredTable,
        index: usize,
        distributions: &ColumnDistributions,
        features: &[Option<DistinguishingFeature>],
    ) -> Self {
        let column = table.columns[index];
        let bins = HistogramBins::new(column, &distributions.pooled_values);
        let bin_bounds = bins.compute_bounds();
        let compute_histogram = |values: &EmpiricalDistribution| {
            bin_bounds
                .iter()
                .map(|&(low, high)| compute_proportion(values, low, high).unwrap_or(0.0) as f32)
                .collect()
        };
        let (weight_sums, total_weight) = (
            distributions.pooled_values.sum_weights(),
            distributions.pooled_values.get_total_weight(),
        );
        let iter_effects = || {
            features
                .iter()
                .map(|feature| feature.as_ref().map_or(0.0, |feature| feature.effect))
                .zip(&distributions.by_cluster)
        };
        // The critical value that two samples of one distribution exceed with a probability of
        // about 1%.
        let compute_critical_effect = |cluster: &EmpiricalDistribution| {
            let weights = cluster.sum_weights();
            let variance = 1.0 / weights.compute_kish_size()
                + 1.0 / (weight_sums - weights).compute_kish_size();
            (2.0 * variance.sqrt()).clamp(MIN_EFFECT_SIZE, 0.9)
        };
        let lines = match column.is_nominal() {
            true => select_informative_levels(column, distributions)
                .map(|code| build_level_line(column, distributions, code))
                .collect(),
            false => vec![build_numeric_line(column, table.scales[index], distributions, features)],
        };
        let displayed_values = lines
            .iter()
            .flat_map(ProfileLine::iter_medians)
            .chain(bins.get_values().iter().copied());
        Self {
            name: column.name.clone(),
            title: column.title().to_owned(),
            index,
            is_used: table.is_used[index],
            is_descriptive: table.is_descriptive[index],
            importance: iter_effects()
                .map(|(effect, cluster)| effect * cluster.get_total_weight() / total_weight)
                .sum(),
            is_informative: iter_effects()
                .any(|(effect, cluster)| effect > compute_critical_effect(cluster)),
            scale: ColumnScale::new(column, table.scales[index]),
            format: ColumnFormat::new(column, displayed_values),
            histograms: distributions.iter_with_pooled().map(compute_histogram).collect(),
            bins,
            lines,
        }
    }
}

impl ColumnScale {
    fn new(column: &Column, rating_scale: Option<RatingScale>) -> Option<Self> {
        match rating_scale {
            Some(scale) => Some(Self::Rating(scale)),
            None if column.is_tick_box => Some(Self::Checkbox),
            None => (column.levels() == ["0", "1"]).then_some(Self::Binary),
        }
    }
}

impl ProfileLine {
    /// Iterates over the values of the cells if they are medians.
    pub(super) fn iter_medians(&self) -> impl Iterator<Item = f64> {
        let values = self.cells.iter().filter_map(|cell| cell.value);
        values.filter(|_| self.statistic == ProfileStatistic::Median)
    }
}

/// Returns the weighted proportion of `values` in `low..=high`, or `None` if `values` is empty.
fn compute_proportion(values: &EmpiricalDistribution, low: f64, high: f64) -> Option<f64> {
    (!values.values().is_empty())
        .then(|| values.sum_weight_within(low, high) / values.get_total_weight())
}

/// Selects the level codes to display: one for a binary column, and otherwise each cluster's most
/// overrepresented level.
fn select_informative_levels(
    column: &Column,
    distributions: &ColumnDistributions,
) -> impl Iterator<Item = f64> {
    let codes =
        distributions.pooled_values.iter_distinct_values().map(|(code, _)| code).collect_vec();
    let find_top_level = |cluster: usize| {
        let differences = codes
            .iter()
            .map(|&code| {
                Some(
                    distributions
                        .compare_with_rest(cluster)?
                        .compute_proportion_difference(code, code),
                )
            })
            .collect::<Option<Vec<_>>>()?;
        let best_index = argmax(&differences);
        Some((codes[best_index], differences[best_index]))
    };
    let top_levels = (0..distributions.by_cluster.len())
        .filter_map(find_top_level)
        .sorted_by(|a, b| b.1.total_cmp(&a.1));
    let top_levels = top_levels
        .enumerate()
        .filter(|&(rank, (_, difference))| rank == 0 || difference >= MIN_EFFECT_SIZE)
        .map(|(_, (code, _))| code);
    let selected_codes = match codes[..] {
        [first, second]
            if is_truthy(&column.show(second)) || is_unselected(&column.show(first)) =>
        {
            vec![second]
        }
        [first, _] => vec![first],
        _ => top_levels
            .unique_by(|code| code.to_bits())
            .take(MAX_LEVEL_COUNT)
            .pad_using(1, |_| {
                codes[argmax(
                    distributions.pooled_values.iter_distinct_values().map(|(_, weight)| weight),
                )]
            })
            .collect(),
    };
    selected_codes.into_iter()
}

/// Builds the profile line of the proportion of the level `code`.
pub(super) fn build_level_line(
    column: &Column,
    distributions: &ColumnDistributions,
    code: f64,
) -> ProfileLine {
    let build_cell = |(cluster, values): (usize, &EmpiricalDistribution)| ProfileCell {
        value: compute_proportion(values, code, code),
        signed_effect: distributions
            .compare_with_rest(cluster)
            .map_or(0.0, |split| split.compute_proportion_difference(code, code)),
        ..ProfileCell::default()
    };
    ProfileLine {
        statistic: ProfileStatistic::Proportion(column.show(code)),
        cells: distributions.iter_with_pooled().enumerate().map(build_cell).collect(),
    }
}

/// Builds the profile line of an ordered column: the mean rating if it has a `scale`, and otherwise
/// the median.
pub(super) fn build_numeric_line(
    column: &Column,
    scale: Option<RatingScale>,
    distributions: &ColumnDistributions,
    features: &[Option<DistinguishingFeature>],
) -> ProfileLine {
    let build_cell = |(cluster, values): (usize, &EmpiricalDistribution)| {
        let signed_effect = match features.get(cluster) {
            Some(Some(DistinguishingFeature {
                direction: Some(FeatureDirection::High),
                effect,
                ..
            })) => *effect,
            Some(Some(DistinguishingFeature {
                direction: Some(FeatureDirection::Low),
                effect,
                ..
            })) => -effect,
            _ => 0.0,
        };
        let compute_mean = |transform: &dyn Fn(f64) -> f64| {
            values
                .iter_distinct_values()
                .map(|(value, weight)| {
                    weight * transform(RatingScale::to_scale_point(column, value))
                })
                .sum::<f64>()
                / values.get_total_weight()
        };
        let (value, top_two_proportion) = match scale {
            _ if values.values().is_empty() => return ProfileCell::default(),
            Some(scale) => (
                compute_mean(&|scale_point| scale_point),
                Some(compute_mean(&|scale_point| scale.is_top_two_box(scale_point).into())),
            ),
            None if column.kind == Kind::Ordered => (values.compute_median().floor(), None),
            None => (values.compute_median(), None),
        };
        ProfileCell { value: Some(value), top_two_proportion, signed_effect, is_suppressed: false }
    };
    let statistic =
        if scale.is_some() { ProfileStatistic::Rating } else { ProfileStatistic::Median };
    ProfileLine {
        statistic,
        cells: distributions.iter_with_pooled().enumerate().map(build_cell).collect(),
    }
}

impl HistogramBins {
    /// Selects the bins for `pooled_values`, the values of `column` in all clusters.
    fn new(column: &Column, pooled_values: &EmpiricalDistribution) -> Self {
        let has_few_values = pooled_values.iter_distinct_values().nth(MAX_BIN_COUNT).is_none();
        if column.kind == Kind::Category || has_few_values {
            let mut value_weights = pooled_values.iter_distinct_values().collect_vec();
            if column.kind == Kind::Category {
                value_weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            }
            return Self::Discrete(
                value_weights.iter().take(MAX_BIN_COUNT).map(|&(value, _)| value).collect(),
            );
        }
        let tail_weight = pooled_values.get_total_weight() * TAIL_PROPORTION;
        let low = pooled_values.find_by_cumulative_weight(|weight| weight > tail_weight);
        let high = pooled_values.find_by_cumulative_weight(|weight| {
            weight >= pooled_values.get_total_weight() - tail_weight
        });
        Self::Uniform([low, high])
    }

    /// Returns the value of each discrete bin, or the two bounds of uniform bins.
    fn get_values(&self) -> &[f64] {
        match self {
            Self::Discrete(values) => values,
            Self::Uniform(bounds) => bounds,
        }
    }

    /// Returns the inclusive bounds of each bin.
    fn compute_bounds(&self) -> Vec<(f64, f64)> {
        let [low, high] = match self {
            Self::Discrete(values) => return values.iter().map(|&value| (value, value)).collect(),
            Self::Uniform(bounds) => *bounds,
        };
        let compute_edge = |bin: usize| match bin {
            0 => f64::MIN,
            MAX_BIN_COUNT => f64::MAX,
            _ => low + (high - low) * bin as f64 / MAX_BIN_COUNT as f64,
        };
        let compute_bin_bounds = |bin: usize| {
            (
                compute_edge(bin),
                compute_edge(bin + 1).next_down().max(compute_edge(bin).next_down()),
            )
        };
        (0..MAX_BIN_COUNT).map(compute_bin_bounds).collect()
    }
}
