//! Feature selection and transformation for the Gaussian mixture, from pairwise association tests
//! and a bimodality test.

use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::associations::PairwiseAssociations;
use super::constants::{
    MAX_EXPLAINED_ENTROPY_PROPORTION, MAX_RELATIVE_RESOLUTION, MIN_RELATIVE_COLUMN_WEIGHT,
    MIN_VARIANCE, UNIVARIATE_DIP_Z_THRESHOLD,
};
use super::numeric_transforms::{
    NumericColumn, build_distribution, compute_mean_and_deviation, compute_quantile_edges,
    estimate_resolution, fit_bins,
};
use crate::algorithms::component_merging::compute_dip_z_score;
use crate::algorithms::gaussian_mixture::{MixtureEstimator, ParentModel};
use crate::embedding::FactorProjection;
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::linalg::{argmax, sum_as_f64};
use crate::preprocessing::{CategoricalTransform, ColumnScale, GaussianizingTransform, Sample};
use crate::random::Seed;
use crate::stats::distribution::EmpiricalDistribution;
use crate::stats::information::{Association, DiscreteColumn};

/// An EM iteration is quadratic in the number of numeric columns, so only this many of the most
/// associated are selected.
const MAX_NUMERIC_COLUMNS: usize = 30;
const MAX_CATEGORICAL_COLUMNS: usize = 50;
/// For association tests, a numeric column is discretized into at most this many bins. It gets
/// fewer if a contingency table would otherwise average under `MIN_ROWS_PER_CELL`.
const MAX_BIN_COUNT: usize = 8;
const MIN_ROWS_PER_CELL: f64 = 16.0;
/// The window half-widths of the bimodality test, in standard deviations. Each is evaluated at
/// `WINDOW_COUNT` positions.
const WINDOW_HALF_WIDTHS: [f64; 3] = [0.1, 0.3, 1.0];
const WINDOW_COUNT: usize = 100;
const SEED_CELL_COUNT: usize = 16;
/// Every pair of columns is tested, so a wider table is reduced to this many: those with the highest
/// loadings on its leading axes.
const MAX_CANDIDATE_COLUMNS: usize = 200;

/// The columns that are selected for a mixture, with their fitted transforms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureSelection {
    pub(crate) gaussianizer: GaussianizingTransform,
    /// The minimum variance of each numeric column, which keeps a component from collapsing onto
    /// one discrete value.
    min_variances: Vec<f64>,
    parents: Vec<ParentModel>,
    /// Whether some columns are associated, other than a categorical column that a numeric one
    /// determines, or some column is bimodal.
    pub(crate) has_cluster_signal: bool,
}

impl FeatureSelection {
    /// Selects and transforms the columns of `sample`, whose weights must sum to its effective
    /// sample size.
    pub(crate) fn fit(sample: &Sample, seed: Seed) -> Self {
        let (numeric_columns, categorical_columns) = collect_candidate_columns(sample, seed);
        let (weights, numeric_count) = (&sample.weights, numeric_columns.len());
        let cells = numeric_columns
            .iter()
            .map(|numeric_column| sample.rows.iter_column(numeric_column.column).collect_vec())
            .collect_vec();
        let distributions = cells
            .iter()
            .map(|column_cells| build_distribution(column_cells.iter().copied().map(Some), weights))
            .collect_vec();
        let discretize_column = |index: usize, bin_count| {
            DiscreteColumn::from_bins(
                cells[index].iter().copied(),
                &compute_quantile_edges(&distributions[index], bin_count),
            )
        };
        let bin_count =
            ((sum_as_f64(weights) / MIN_ROWS_PER_CELL).sqrt() as usize).clamp(3, MAX_BIN_COUNT);
        let categorical_codes = categorical_columns.iter().map(|transform| {
            DiscreteColumn::from_cells(
                sample.rows.iter().map(|row| transform.transform_cell(row).unwrap_or(f32::NAN)),
            )
        });
        let codes = (0..numeric_count)
            .map(|index| discretize_column(index, bin_count))
            .chain(categorical_codes)
            .collect_vec();

        let mut associations = PairwiseAssociations::new(&codes, weights);
        let is_redundant = |&categorical_index: &usize| {
            associations.find_most_associated(categorical_index, numeric_count).is_some_and(
                |numeric_index| {
                    let association = codes[categorical_index].compute_association(
                        &discretize_column(numeric_index, 2 * MAX_BIN_COUNT),
                        weights,
                    );
                    association.information - association.degrees_of_freedom
                        > MAX_EXPLAINED_ENTROPY_PROPORTION
                            * codes[categorical_index].compute_entropy(weights)
                },
            )
        };
        let redundant_columns = (numeric_count..codes.len()).filter(is_redundant).collect_vec();
        for &categorical_index in &redundant_columns {
            associations.remove_column(categorical_index);
        }
        let mut relevance_scores =
            (0..codes.len()).map(|index| associations.compute_max_z_score(index)).collect_vec();
        let (critical_z, screening_z) =
            (associations.compute_critical_z(), associations.compute_screening_z());
        for (index, numeric_column) in numeric_columns.iter().enumerate() {
            if !numeric_column.is_discrete
                && is_bimodal(
                    &distributions[index],
                    seed.derive_for_index(distributions[index].iter_distinct_values().count()),
                )
            {
                relevance_scores[index] = f64::MAX;
            }
        }
        let has_cluster_signal = relevance_scores.iter().any(|&z_score| z_score >= critical_z);
        let is_selected = |&index: &usize| {
            !(has_cluster_signal && sample.is_robust) || relevance_scores[index] >= screening_z
        };
        let ranked_columns = (0..codes.len())
            .filter(is_selected)
            .sorted_by(|&a, &b| relevance_scores[b].total_cmp(&relevance_scores[a]));
        let (numeric_indices, categorical_indices): (Vec<_>, Vec<_>) =
            ranked_columns.partition(|&index| index < numeric_count);
        let numeric_indices =
            numeric_indices.into_iter().take(MAX_NUMERIC_COLUMNS).sorted().collect_vec();
        let categorical_indices =
            categorical_indices.into_iter().take(MAX_CATEGORICAL_COLUMNS).collect_vec();

        let gaussianizer = GaussianizingTransform {
            numeric_transforms: numeric_indices
                .iter()
                .map(|&index| numeric_columns[index].fit_numeric_transform(sample))
                .collect(),
            categorical_transforms: categorical_indices
                .iter()
                .map(|&index| categorical_columns[index - numeric_count].clone())
                .collect(),
        };
        let rows = gaussianizer.transform(&sample.rows);
        let compute_min_variance = |index: usize| {
            let half_step = estimate_resolution(&build_distribution(
                rows.iter_column(index).map(Some),
                weights,
            )) / 2.0;
            (half_step * half_step).max(MIN_VARIANCE)
        };
        let first_axis_codes = discretize_first_axis(&rows, numeric_indices.len(), weights, seed);
        let build_parent = |(&index, column_association): (&usize, Association)| {
            let axis_associations =
                first_axis_codes.iter().map(|axis| codes[index].compute_association(axis, weights));
            let candidate_associations =
                [column_association].into_iter().chain(axis_associations).collect_vec();
            let best_association = candidate_associations[argmax(
                candidate_associations
                    .iter()
                    .map(|association| association.compute_penalized_gain(sum_as_f64(weights))),
            )];
            let gain = if sample.is_robust {
                best_association.compute_corrected_information().max(0.0) / sum_as_f64(weights)
            } else {
                0.0
            };
            ParentModel {
                level_count: codes[index].level_count,
                gain,
                parameter_count: best_association.degrees_of_freedom,
            }
        };
        let parent_associations = build_chow_liu_tree(
            &associations,
            &numeric_indices,
            &categorical_indices,
            sum_as_f64(weights),
        );
        Self {
            min_variances: (0..numeric_indices.len()).map(compute_min_variance).collect(),
            parents: categorical_indices
                .iter()
                .zip(parent_associations)
                .map(build_parent)
                .collect(),
            gaussianizer,
            has_cluster_signal,
        }
    }

    /// Returns `sample` transformed to the selected columns.
    pub(crate) fn transform(&self, sample: &Sample) -> Sample {
        let rows = self.gaussianizer.transform(&sample.rows);
        Sample {
            column_weights: vec![1.0; rows.column_count()],
            scales: vec![ColumnScale::default(); self.min_variances.len()],
            ..sample.with_rows(rows, sample.weights.clone(), sample.frequencies.clone())
        }
    }

    /// Returns the term that converts a log-likelihood of the transformed `sample` to the original
    /// units of its numeric columns.
    pub(crate) fn compute_log_jacobian(&self, sample: &Sample) -> f64 {
        let Sample { rows, weights, scales, .. } = &sample.with_frequency_weights();
        let cells = self.gaussianizer.numeric_transforms.iter().flat_map(|transform| {
            let unit_length = scales[transform.column].unit_length;
            rows.iter().zip(weights).filter_map(move |(row, &weight)| {
                Some(f64::from(weight) * libm::log(transform.compute_slope(row)? / unit_length))
            })
        });
        cells.sum()
    }

    /// Returns an EM estimator for `transformed_sample`, which must be a result of
    /// [`Self::transform`].
    pub(crate) fn create_estimator<'a>(
        &'a self,
        transformed_sample: &'a Sample,
    ) -> MixtureEstimator<'a> {
        MixtureEstimator::new(
            &transformed_sample.rows,
            &transformed_sample.weights,
            &self.min_variances,
            &self.parents,
        )
    }
}

/// Returns the numeric and categorical columns that vary and have enough weight. A constant
/// placeholder is returned if there are none.
fn collect_candidate_columns(
    sample: &Sample,
    seed: Seed,
) -> (Vec<NumericColumn>, Vec<CategoricalTransform>) {
    let mut varying_columns = sample.find_varying_columns();
    if varying_columns.len() > MAX_CANDIDATE_COLUMNS {
        let communalities = FactorProjection::compute_communalities(sample, seed);
        varying_columns.sort_by(|&a, &b| communalities[b].total_cmp(&communalities[a]));
        varying_columns.truncate(MAX_CANDIDATE_COLUMNS);
        varying_columns.sort_unstable();
    }
    let max_weight =
        varying_columns.iter().map(|&index| sample.column_weights[index]).fold(0.0, f32::max);
    let is_active = |&index: &usize| {
        // The checkbox columns of one question divide its weight equally, so their weights are
        // added up.
        let (weight, categorical_weights) =
            (sample.column_weights[index], &sample.column_weights[sample.numeric_column_count()..]);
        let equal_weights = categorical_weights
            .iter()
            .filter(|&&other| other == weight && index >= sample.numeric_column_count());
        !sample.has_user_column_weights
            || weight * equal_weights.count().max(1) as f32
                >= MIN_RELATIVE_COLUMN_WEIGHT * max_weight
    };
    let (mut numeric_columns, mut categorical_columns) = (Vec::new(), Vec::new());
    for column in varying_columns.into_iter().filter(is_active) {
        if column < sample.numeric_column_count() {
            match NumericColumn::new(sample, column) {
                Some(numeric_column) => numeric_columns.push(numeric_column),
                None => categorical_columns.push(fit_bins(sample, column, MAX_BIN_COUNT)),
            }
        } else {
            categorical_columns.push(CategoricalTransform::Levels {
                column,
                codes: sample.rank_levels_by_frequency(column),
            });
        }
    }
    if numeric_columns.is_empty() && categorical_columns.is_empty() {
        categorical_columns.push(CategoricalTransform::Bins { column: 0, edges: Vec::new() });
    }
    (numeric_columns, categorical_columns)
}

/// Moves each value to a uniformly random position between the midpoints to its adjacent distinct
/// values, so that rounding leaves no density dips.
pub(crate) fn jitter_values(cells: impl Iterator<Item = f64> + Clone, seed: Seed) -> Vec<f64> {
    let values = cells
        .clone()
        .filter(|cell| !cell.is_nan())
        .sorted_unstable_by(f64::total_cmp)
        .dedup()
        .collect_vec();
    // The stream depends on the ranks of the first cells, and so not on the position of the column.
    let get_rank = |cell: f64| values.partition_point(|&value| value < cell);
    let ranks = cells.clone().take(SEED_CELL_COUNT).map(get_rank);
    let mut rng = ranks.fold(seed, Seed::derive_for_index).create_rng();
    let jitter_cell = |cell: f64| {
        let index = get_rank(cell);
        let [lower_step, upper_step] = [index.checked_sub(1), Some(index + 1)]
            .map(|neighbor_index| Some((values.get(neighbor_index?)? - cell).abs()));
        let [lower_step, upper_step] =
            [lower_step.or(upper_step), upper_step.or(lower_step)].map(|step| step.unwrap_or(0.0));
        cell + (rng.random::<f64>() * (lower_step + upper_step) - lower_step) / 2.0
    };
    cells.map(jitter_cell).collect()
}

fn is_bimodal(values: &EmpiricalDistribution, seed: Seed) -> bool {
    let (_, standard_deviation) = compute_mean_and_deviation(values.iter_weighted_values());
    if estimate_resolution(values) > MAX_RELATIVE_RESOLUTION * standard_deviation {
        return false;
    }
    let weights = values.iter_weighted_values().map(|(_, weight)| weight as f32).collect();
    let jittered_distribution = EmpiricalDistribution::new(
        jitter_values(values.values().iter().copied(), seed),
        Some(weights),
    );
    let [low, high] =
        [0.0, 1.0].map(|probability| jittered_distribution.compute_quantile(probability));
    let window_centers = (0..WINDOW_COUNT)
        .map(|index| low + (high - low) * index as f64 / (WINDOW_COUNT - 1) as f64);
    WINDOW_HALF_WIDTHS.iter().any(|half_width| {
        compute_dip_z_score(
            &jittered_distribution,
            window_centers.clone(),
            half_width * standard_deviation,
        ) > UNIVARIATE_DIP_Z_THRESHOLD
    })
}

/// Returns the first principal component of the first `numeric_count` columns, discretized at three
/// resolutions. Empty for fewer than two columns.
fn discretize_first_axis(
    rows: &Matrix,
    numeric_count: usize,
    weights: &[f32],
    seed: Seed,
) -> Vec<DiscreteColumn> {
    if numeric_count < 2 {
        return Vec::new();
    }
    let rows = rows.select_columns(&Vec::from_iter(0..numeric_count)).with_missing_as_zero();
    let axis = PrincipalAxes::fit(&rows, weights, 1, seed).transform(&rows);
    let values = build_distribution(axis.iter_column(0).map(Some), weights);
    [3, 5, MAX_BIN_COUNT]
        .map(|bin_count| {
            DiscreteColumn::from_bins(
                axis.iter_column(0),
                &compute_quantile_edges(&values, bin_count),
            )
        })
        .into()
}

/// Returns each categorical column's association with its parent in the Chow-Liu (1968) tree that
/// is rooted at the numeric columns.
fn build_chow_liu_tree(
    associations: &PairwiseAssociations,
    numeric_columns: &[usize],
    categorical_columns: &[usize],
    sample_size: f64,
) -> Vec<Association> {
    let mut parents = vec![Association::default(); categorical_columns.len()];
    let (mut remaining_indices, mut added_columns) =
        (Vec::from_iter(0..categorical_columns.len()), numeric_columns.to_vec());
    while !remaining_indices.is_empty() {
        for (&index, &column) in remaining_indices.iter().cartesian_product(&added_columns) {
            let association = associations.get_association(categorical_columns[index], column);
            if association.compute_penalized_gain(sample_size)
                > parents[index].compute_penalized_gain(sample_size)
            {
                parents[index] = association;
            }
        }
        let next_index = remaining_indices.remove(argmax(
            remaining_indices
                .iter()
                .map(|&index| parents[index].compute_penalized_gain(sample_size)),
        ));
        added_columns = vec![categorical_columns[next_index]];
    }
    parents
}
