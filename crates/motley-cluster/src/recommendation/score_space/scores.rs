//! Converts each column to standardized scores, and describes their distribution in a table of one
//! cluster as a step function of a standard normal variable.

use itertools::Itertools;

use crate::labels::sum_weights_by_cluster;
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::model_selection::{compute_mean_and_deviation, create_discretizer};
use crate::preprocessing::{CategoricalTransform, Sample};
use crate::random::Seed;
use crate::recommendation::THRESHOLDS;
use crate::stats::information::DiscreteColumn;
use crate::stats::normal::{
    compute_normal_cdf, compute_normal_density, compute_normal_quantile, compute_normal_scores,
};
use crate::stats::unimodal::UnimodalDistribution;

/// A table with more columns, or with more columns than rows, is represented by its principal
/// coordinates. Each is a sum of many columns, so it is continuous.
const MAX_COLUMN_COUNT: usize = 64;
const MAX_INDICATOR_COUNT: usize = 6;
/// The steps of a continuous column have this width, and reach this many steps to each side.
const STEP_WIDTH: f64 = 0.1;
const STEP_COUNT: i32 = 32;
/// The offsets from which a skewed column's logarithm is tried, as proportions of its range.
const LOG_OFFSETS: [f64; 5] = [1.0, 0.3, 0.1, 0.03, 0.01];

/// The scores of one column in the tested rows.
pub(crate) struct ScoredColumn {
    /// The score of each row, or NaN if its value is missing.
    pub scores: Vec<f32>,
    pub levels: Levels,
    /// For a nominal column, the indicators of its most frequent levels. No single order of the
    /// levels shows all the ways in which clusters differ.
    pub indicators: Vec<Indicator>,
    pub weight: f32,
}

/// The scores of a column, as a step function of a standard normal variable. A continuous column
/// has many small steps.
pub(crate) struct Levels {
    /// The upper end of each interval but the last.
    pub thresholds: Vec<f32>,
    /// The score of each interval.
    pub scores: Vec<f32>,
    /// The variance within the intervals, which the scores omit. It is 0 for a continuous column.
    pub residual_variance: f64,
}

/// A binary column that is derived from a nominal one.
pub(crate) struct Indicator {
    /// The score of the indicated level in the nominal column.
    pub level_score: f32,
    /// The scores of the other levels and of the indicated one.
    pub levels: Levels,
}

/// Scores the columns of `sample` in the rows at `row_indices`. `coordinates` are the principal
/// coordinates of all its rows. Constant columns are omitted.
pub(crate) fn score_columns(
    sample: &Sample,
    coordinates: &Matrix,
    row_indices: &[usize],
    seed: Seed,
) -> Vec<ScoredColumn> {
    let (rows, coordinates) =
        (sample.rows.select_rows(row_indices), coordinates.select_rows(row_indices));
    if rows.column_count() > MAX_COLUMN_COUNT.min(rows.len()) {
        let score_axis = |axis| {
            let weight = coordinates.iter_column(axis).map(|x| x * x).sum::<f32>();
            ScoredColumn::from_continuous(&coordinates.iter_column(axis).collect_vec(), weight)
        };
        return (0..coordinates.column_count()).map(score_axis).collect();
    }
    let (unit_weights, discretizer) = (vec![1.0; rows.len()], create_discretizer(sample));
    let score_column = |(column, transform): (usize, &CategoricalTransform)| {
        let (cells, weight) =
            (rows.iter_column(column).collect_vec(), sample.column_weights[column]);
        if column < sample.numeric_column_count() && !has_atom(&cells) {
            return Some(ScoredColumn::from_continuous(&cells, weight));
        }
        let codes = transform.encode_column(&rows);
        let mut counts = sum_weights_by_cluster(&codes.codes, &unit_weights);
        counts.truncate(codes.level_count);
        let mut order = counts.iter().positions(|&count| count > 0.0).collect_vec();
        if column >= sample.numeric_column_count() {
            sort_nominal_levels(&mut order, &codes, &counts, &coordinates, seed);
        }
        (order.len() > 1).then(|| {
            ScoredColumn::from_levels(
                &codes,
                &order,
                &counts,
                column >= sample.numeric_column_count(),
                weight,
            )
        })
    };
    let transforms = discretizer.categorical_transforms.iter().enumerate();
    transforms.filter_map(score_column).collect()
}

/// Returns whether a continuous distribution cannot describe `cells`, because one value is frequent.
fn has_atom(cells: &[f32]) -> bool {
    let values = cells.iter().filter(|cell| !cell.is_nan()).sorted_by(|a, b| a.total_cmp(b));
    let counts = values.dedup_with_count().map(|(count, _)| count).collect_vec();
    let max_count = counts.iter().copied().max().unwrap_or(0);
    counts.len() < 3
        || max_count as f64 > THRESHOLDS.min_atom_proportion * counts.iter().sum::<usize>() as f64
}

/// Sorts the levels in `order` along the direction in which the `coordinates` of their rows differ
/// most.
fn sort_nominal_levels(
    order: &mut [usize],
    codes: &DiscreteColumn,
    counts: &[f64],
    coordinates: &Matrix,
    seed: Seed,
) {
    if order.len() > 1 {
        let centroids = coordinates.compute_centroids(&codes.codes, &vec![1.0; codes.codes.len()]);
        let weights = order.iter().map(|&level| counts[level] as f32).collect_vec();
        let axis = PrincipalAxes::fit(&centroids.select_rows(order), &weights, 1, seed);
        let positions = axis.transform(&centroids).iter_column(0).collect_vec();
        order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
    }
}

/// Returns the least skewed of `sorted_values` and their shifted logarithms, standardized.
fn reduce_skewness(sorted_values: &[f64]) -> Vec<f64> {
    let standardize = |values: Vec<f64>| {
        let (mean, deviation) =
            compute_mean_and_deviation(values.iter().map(|&value| (value, 1.0)));
        values.iter().map(|value| (value - mean) / deviation).collect_vec()
    };
    let sum_cubes = |values: &[f64]| values.iter().map(|z| z * z * z).sum::<f64>();
    let values = standardize(sorted_values.to_vec());
    let (sign, low, high) = (sum_cubes(&values).signum(), values[0], values[values.len() - 1]);
    let take_logarithm = |offset: f64| {
        let origin = if sign > 0.0 { low } else { high } - sign * offset * (high - low).max(1e-9);
        standardize(values.iter().map(|value| sign * libm::log(sign * (value - origin))).collect())
    };
    let candidates = LOG_OFFSETS.into_iter().map(take_logarithm);
    candidates.fold(values.clone(), |best, candidate| {
        std::cmp::min_by(best, candidate, |a, b| sum_cubes(a).abs().total_cmp(&sum_cubes(b).abs()))
    })
}

impl ScoredColumn {
    /// Scores `cells` by their values after reducing the skewness. The steps follow the closest
    /// unimodal distribution, so they fill any gap between modes.
    fn from_continuous(cells: &[f32], weight: f32) -> Self {
        let observed = cells.iter().positions(|cell| !cell.is_nan());
        let order = observed.sorted_by(|&a, &b| cells[a].total_cmp(&cells[b])).collect_vec();
        let values = reduce_skewness(&order.iter().map(|&row| cells[row].into()).collect_vec());
        let mut scores = vec![f32::NAN; cells.len()];
        for (&row, &value) in order.iter().zip(&values) {
            scores[row] = value as f32;
        }
        let distribution = UnimodalDistribution::fit(&values);
        let get_z_score = |step: i32| f64::from(step) * STEP_WIDTH;
        let compute_step_score =
            |step| distribution.compute_quantile(compute_normal_cdf(get_z_score(step))) as f32;
        let thresholds = (-STEP_COUNT..STEP_COUNT).map(|step| get_z_score(step) + STEP_WIDTH / 2.0);
        let mut levels = Levels {
            thresholds: thresholds.map(|threshold| threshold as f32).collect(),
            scores: (-STEP_COUNT..=STEP_COUNT).map(compute_step_score).collect(),
            residual_variance: 0.0,
        };
        // Filling a gap changes the mean and the variance, which must match those of the scores.
        let densities =
            (-STEP_COUNT..=STEP_COUNT).map(|step| compute_normal_density(get_z_score(step)));
        let (mean, deviation) = compute_mean_and_deviation(
            levels.scores.iter().map(|&score| f64::from(score)).zip(densities),
        );
        for score in &mut levels.scores {
            *score = ((f64::from(*score) - mean) / deviation) as f32;
        }
        Self { scores, levels, indicators: Vec::new(), weight }
    }

    /// Scores the levels of `codes`, which have `counts` rows, in the given `order`. The codes of a
    /// nominal column must be in descending order of frequency.
    fn from_levels(
        codes: &DiscreteColumn,
        order: &[usize],
        counts: &[f64],
        is_nominal: bool,
        weight: f32,
    ) -> Self {
        let levels = Levels::from_counts(&order.iter().map(|&level| counts[level]).collect_vec());
        let mut scores_by_code = vec![f32::NAN; codes.level_count + 1];
        for (&level, &score) in order.iter().zip(&levels.scores) {
            scores_by_code[level] = score;
        }
        let total_count: f64 = counts.iter().sum();
        let create_indicator = |&level: &usize| Indicator {
            level_score: scores_by_code[level],
            levels: Levels::from_counts(&[total_count - counts[level], counts[level]]),
        };
        let indicator_count = if is_nominal && order.len() > 2 { MAX_INDICATOR_COUNT } else { 0 };
        Self {
            scores: codes.codes.iter().map(|&code| scores_by_code[usize::from(code)]).collect(),
            indicators: order.iter().sorted().take(indicator_count).map(create_indicator).collect(),
            levels,
            weight,
        }
    }

    /// Iterates over the features of this column, given its `scores` in some table: the scores and
    /// each indicator, with 0 for a missing value.
    pub(crate) fn iter_features(&self, scores: &[f32]) -> impl Iterator<Item = Vec<f32>> {
        let map_scores = |transform: &dyn Fn(f32) -> f32| {
            scores
                .iter()
                .map(|&score| if score.is_nan() { 0.0 } else { transform(score) })
                .collect()
        };
        let indicators = self.indicators.iter().map(move |Indicator { level_score, levels }| {
            map_scores(&|score| levels.scores[usize::from(score == *level_score)])
        });
        [map_scores(&|score| score)].into_iter().chain(indicators)
    }

    /// Iterates over the weight and the residual variance of each feature.
    pub(crate) fn iter_feature_parameters(&self) -> impl Iterator<Item = (f32, f64)> {
        let levels =
            [&self.levels].into_iter().chain(self.indicators.iter().map(|one| &one.levels));
        let weight = self.weight / (1.0 + self.indicators.len() as f32).sqrt();
        levels.map(move |levels| (weight, levels.residual_variance))
    }
}

impl Levels {
    /// Returns the score for a value of the standard normal variable. A continuous column is
    /// interpolated between its steps.
    pub(crate) fn compute_score(&self, z_score: f32) -> f32 {
        if self.residual_variance > 0.0 {
            return self.scores[self.thresholds.partition_point(|&threshold| threshold < z_score)];
        }
        let position =
            (z_score / STEP_WIDTH as f32 + STEP_COUNT as f32).clamp(0.0, 2.0 * STEP_COUNT as f32);
        let step = (position as usize).min(self.scores.len() - 2);
        self.scores[step] + (self.scores[step + 1] - self.scores[step]) * (position - step as f32)
    }

    /// Cuts the standard normal distribution into intervals in proportion to the positive `counts`.
    fn from_counts(counts: &[f64]) -> Self {
        let (total_count, scores) = (counts.iter().sum::<f64>(), compute_normal_scores(counts));
        let mut cumulative_count = 0.0;
        let compute_threshold = |count: &f64| {
            cumulative_count += count;
            compute_normal_quantile(cumulative_count / total_count) as f32
        };
        let thresholds = counts[..counts.len() - 1].iter().map(compute_threshold).collect();
        let sum_of_squares: f64 =
            counts.iter().zip(&scores).map(|(n, &z)| n * f64::from(z * z)).sum();
        Self { thresholds, scores, residual_variance: 1.0 - sum_of_squares / total_count }
    }
}
