//! The preprocessed, deduplicated and sampled rows that are the input of every job.

use itertools::Itertools;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::methods::MAX_K;
use motley_cluster::preprocessing::{FeatureSpec, Preprocessor, Sample, UniqueRows};
use motley_cluster::random::{Seed, WeightedSubsample, draw_priority_sample};
use motley_table::data::{Column, Kind, Values};
use motley_table::read::ParsedColumn;
use serde::{Deserialize, Serialize};

use super::Dataset;
use crate::scheduler::{Cached, JobCache};
use crate::selection::ExclusionReason;
use crate::settings::{Settings, SettingsError, ValidationError};

/// Methods are fitted on at most this many distinct rows. The fitted model predicts the labels of
/// the rest.
pub const MAX_FIT_ROWS: usize = 10_000;
/// The maximum number of cells in [`PreparedData::candidate_rows`].
const MAX_CANDIDATE_CELLS: usize = 1_000_000;
/// The approximate number of cells in the chunk that one prediction job processes.
const CELLS_PER_JOB: usize = 500_000;

/// The distinct rows of a table after preprocessing, and the sample of them that methods are fitted
/// on.
pub struct PreparedData {
    pub preprocessor: Preprocessor,
    pub sample: Cached<Sample>,
    /// For each sample row, its index among the distinct rows.
    pub sample_indices: Vec<usize>,
    /// Distinct rows outside the sample, which serve as extra medoid candidates.
    pub candidate_rows: Cached<Matrix>,
    /// All distinct rows, split into chunks for parallel jobs.
    pub chunks: Vec<Cached<Matrix>>,
    /// For each distinct row, the number of table rows that equal it.
    pub frequencies: Vec<f32>,
    /// For each distinct row, the total weight of the table rows that equal it.
    pub weights: Vec<f32>,
    /// The indices of the distinct rows that have enough non-missing values to be used in fitting.
    pub eligible_row_indices: Vec<usize>,
    /// For each table row, the index of its distinct row, or `None` if it is excluded or all its
    /// values are missing.
    pub distinct_index_by_row: Vec<Option<u32>>,
    pub row_counts: RowCounts,
    pub points: Cached<SamplePoints>,
}

/// The number of table rows with each inclusion status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowCounts {
    pub clustered_count: usize,
    /// The number of clustered rows that have too many missing values to be used in fitting.
    pub mostly_empty_count: usize,
    /// The number of excluded rows for each reason in [`ExclusionReason::ALL`].
    pub excluded_counts: [usize; 5],
    /// The number of clustered rows that have the same response to every rating of a question
    /// battery.
    pub straight_lined_count: usize,
}

/// The distinct rows in the fit sample, which are the points of every embedding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SamplePoints {
    /// For each point, the index of the first table row that equals it.
    pub row_indices: Vec<u32>,
    /// For each point, the number of table rows that equal it.
    pub frequencies: Vec<f32>,
    /// The names of the input columns, in the column order of a preprocessed row.
    pub column_names: Vec<String>,
}

impl RowCounts {
    /// Returns the total number of excluded rows.
    pub fn count_excluded(self) -> usize {
        self.excluded_counts.iter().sum()
    }
}

impl PreparedData {
    /// Returns the prepared data for `settings`, rebuilding it only if one of its inputs has
    /// changed. `preprocessor` is that of a loaded model, and is fitted anew if `None`.
    ///
    /// # Errors
    /// Returns an error if `dataset` cannot be clustered under `settings`, or has too few rows for
    /// the requested cluster count or size.
    pub(crate) fn get_or_build<Spec>(
        cache: &mut JobCache<Spec>,
        dataset: &Dataset,
        settings: &Settings,
        preprocessor: Option<&Preprocessor>,
    ) -> Result<Cached<Self>, ValidationError> {
        validate_inputs(dataset, settings)?;
        let data_selection = &dataset.data_selection;
        let get_column_key = |column_index: usize| {
            let (name, usage) =
                (&dataset.columns[column_index].name, &data_selection.column_usages[column_index]);
            (name, settings.column(name).edges, usage.weight, &usage.masked_levels)
        };
        let input_indices = dataset.list_input_columns().into_iter();
        let input_key = (
            input_indices.map(|index| dataset.get_parse_options(index)).collect_vec(),
            dataset.derivations.iter().map(|applied| &applied.derivation).collect_vec(),
        );
        let global_key = (settings.plain, settings.seed, has_manual_weights(dataset, settings));
        let centered_columns = settings.centre_ratings.then_some(&dataset.battery.0);
        let row_key = (
            &data_selection.exclusions,
            data_selection.weights.as_slice(),
            dataset.get_aggregation(),
        );
        let key = (
            data_selection.iter_used_columns().map(get_column_key).collect_vec(),
            input_key,
            row_key,
            global_key,
            centered_columns,
            preprocessor,
        );
        let key = postcard::to_vec(&key).expect("`key` must be serializable");
        let prepared_data = cache
            .try_get_or_insert_with(&key, || Self::new(&key, dataset, settings, preprocessor))?;
        let (distinct_row_count, row_count) =
            (prepared_data.sample.rows.len(), prepared_data.row_counts.clustered_count);
        let min_cluster_size = settings.smallest_group.map_or(0, |size| size.among(row_count));
        match settings.get_cluster_count().map(|range| range.min) {
            _ if distinct_row_count < 2 => Err(ValidationError::AllRowsIdentical),
            _ if 2 * min_cluster_size > row_count + 1 => {
                Err(ValidationError::MinClusterSizeTooLarge {
                    min_size: min_cluster_size,
                    row_count,
                })
            }
            Some(requested_k) if requested_k > distinct_row_count => {
                Err(ValidationError::TooManyClusters { requested_k, distinct_row_count })
            }
            Some(requested_k) if requested_k > MAX_K => {
                Err(SettingsError::ClusterCountOutOfRange(requested_k).into())
            }
            _ => Ok(prepared_data),
        }
    }

    /// Returns whether the sample omits some of the eligible rows.
    pub fn is_sampled(&self) -> bool {
        self.sample_indices.len() < self.eligible_row_indices.len()
    }

    /// Returns a copy whose distinct rows are only the sample rows, with the sample's frequencies
    /// and weights.
    pub(super) fn restrict_to_sample(&self) -> Self {
        let mut point_by_distinct_index = vec![None; self.frequencies.len()];
        for (point, &distinct_index) in (0..).zip(&self.sample_indices) {
            point_by_distinct_index[distinct_index] = Some(point);
        }
        let all_indices = Vec::from_iter(0..self.sample_indices.len());
        Self {
            preprocessor: self.preprocessor.clone(),
            sample: self.sample.clone(),
            sample_indices: all_indices.clone(),
            candidate_rows: self.candidate_rows.clone(),
            chunks: vec![Cached::new(&self.sample, self.sample.rows.clone())],
            frequencies: self.sample.frequencies.clone(),
            weights: self.sample.weights.clone(),
            eligible_row_indices: all_indices,
            distinct_index_by_row: self
                .distinct_index_by_row
                .iter()
                .map(|&distinct_index| point_by_distinct_index[distinct_index? as usize])
                .collect(),
            row_counts: self.row_counts,
            points: self.points.clone(),
        }
    }

    /// Returns whether the table row at index `row` is clustered, but has too many missing values
    /// to be used in fitting.
    pub(crate) fn is_mostly_empty(&self, row: usize) -> bool {
        self.row_counts.mostly_empty_count > 0
            && self.distinct_index_by_row[row].is_some_and(|distinct_index| {
                self.eligible_row_indices.binary_search(&(distinct_index as usize)).is_err()
            })
    }

    /// Returns the distinct row at `index`.
    pub(crate) fn get_row(&self, index: usize) -> &[f32] {
        let chunk_length = self.chunks[0].len();
        self.chunks[index / chunk_length].get_row(index % chunk_length)
    }

    /// Draws a new sample from the eligible distinct rows whose index satisfies `is_included`. The
    /// main sample may contain too few of them.
    pub(super) fn draw_sample_where(
        &self,
        is_included: impl Fn(usize) -> bool,
        seed: Seed,
    ) -> Sample {
        let row_indices = self
            .eligible_row_indices
            .iter()
            .copied()
            .filter(|&distinct_index| is_included(distinct_index))
            .collect_vec();
        let subset = draw_fit_subset(&row_indices, &self.weights, seed);
        let get_row = |&index: &usize| self.get_row(index);
        let rows =
            Matrix::from_rows(self.preprocessor.column_count(), subset.indices.iter().map(get_row));
        Sample {
            has_user_column_weights: self.sample.has_user_column_weights,
            has_ranking: self.sample.has_ranking,
            ..Sample::new(&self.preprocessor, rows, subset, &self.weights, &self.frequencies)
        }
    }

    fn new(
        key: &[u8],
        dataset: &Dataset,
        settings: &Settings,
        saved_preprocessor: Option<&Preprocessor>,
    ) -> Result<Self, ValidationError> {
        let data_selection = &dataset.data_selection;
        let used_columns = data_selection
            .iter_used_columns()
            .map(|column_index| data_selection.mask_excluded_rows(&dataset.columns[column_index]))
            .collect_vec();
        let feature_specs =
            data_selection.iter_used_columns().zip(&used_columns).map(|(column_index, column)| {
                FeatureSpec {
                    column,
                    weight: data_selection.column_usages[column_index].weight,
                    edges: settings
                        .columns
                        .get(&column.name)
                        .map_or(&[], |column_settings| &column_settings.edges),
                    masked_levels: &data_selection.column_usages[column_index].masked_levels,
                    is_centered: settings.centre_ratings
                        && dataset.battery.0.contains(&column_index),
                }
            });
        let row_weights = data_selection.weights.normalize_scale();
        let fit_preprocessor =
            || Preprocessor::fit(&feature_specs.collect_vec(), &row_weights, !settings.plain);
        let preprocessor = saved_preprocessor.cloned().unwrap_or_else(fit_preprocessor);
        let select_saved_columns = |saved_preprocessor: &Preprocessor| {
            let columns =
                saved_preprocessor.iter_column_names().filter_map(|name| dataset.find_column(name));
            columns.map(|column| data_selection.mask_excluded_rows(column)).collect()
        };
        let used_columns = saved_preprocessor.map_or(used_columns, select_saved_columns);
        let seed = Seed(settings.seed);
        let unique_rows = UniqueRows::new(
            preprocessor.transform(&used_columns)?,
            &row_weights,
            preprocessor.numeric_features.len(),
            seed,
        );
        let eligible_row_indices = unique_rows.find_eligible_rows();
        let UniqueRows { rows, frequencies, weights, .. } = &unique_rows;
        let subset =
            draw_fit_subset(&eligible_row_indices, weights, seed.derive_for_purpose("sample"));
        let sample_indices = subset.indices.clone();
        let sample = Sample {
            has_user_column_weights: has_manual_weights(dataset, settings),
            has_ranking: has_ranking(dataset),
            ..Sample::new(
                &preprocessor,
                rows.select_rows(&sample_indices),
                subset,
                weights,
                frequencies,
            )
        };

        let count_excluded = |reason: ExclusionReason| {
            data_selection.exclusions.iter().filter(|&&exclusion| exclusion == Some(reason)).count()
        };
        let clustered_count = unique_rows.unique_row_indices.iter().flatten().count();
        let eligible_row_count: usize = eligible_row_indices
            .iter()
            .map(|&distinct_index| unique_rows.frequencies[distinct_index] as usize)
            .sum();
        let straight_lined_count = unique_rows
            .unique_row_indices
            .iter()
            .positions(Option::is_some)
            .filter(|&row| dataset.is_straight_lined(row))
            .count();
        let row_counts = RowCounts {
            clustered_count,
            mostly_empty_count: clustered_count - eligible_row_count,
            excluded_counts: ExclusionReason::ALL.map(count_excluded),
            straight_lined_count,
        };
        let unsampled_indices = eligible_row_indices
            .iter()
            .copied()
            .filter(|distinct_index| sample_indices.binary_search(distinct_index).is_err());
        let candidate_rows = unique_rows.rows.select_rows(
            &unsampled_indices
                .take(MAX_CANDIDATE_CELLS / preprocessor.column_count())
                .collect_vec(),
        );
        let points = collect_sample_points(&unique_rows, &sample_indices, &preprocessor);
        let chunks = unique_rows
            .rows
            .into_batches(CELLS_PER_JOB.div_ceil(preprocessor.column_count()))
            .into_iter();
        Ok(Self {
            sample: Cached::new(key, sample),
            candidate_rows: Cached::new((key, "reserve"), candidate_rows),
            chunks: chunks
                .enumerate()
                .map(|(chunk_index, rows)| Cached::new((key, chunk_index), rows))
                .collect(),
            points: Cached::new(key, points),
            frequencies: unique_rows.frequencies,
            distinct_index_by_row: unique_rows.unique_row_indices,
            weights: unique_rows.weights,
            eligible_row_indices,
            row_counts,
            preprocessor,
            sample_indices,
        })
    }
}

fn has_manual_weights(
    Dataset { columns, data_selection, .. }: &Dataset,
    settings: &Settings,
) -> bool {
    !data_selection.shared_weight_questions.is_empty()
        || !data_selection.shared_weight_hierarchies.is_empty()
        || !data_selection
            .iter_used_columns()
            .map(|column_index| settings.compute_column_weight(&columns[column_index]))
            .all_equal()
}

fn has_ranking(Dataset { source_table, columns, data_selection, .. }: &Dataset) -> bool {
    data_selection
        .iter_used_columns()
        .any(|index| columns[source_table.get_source_index(index)].kind == Kind::Ranking)
}

/// Draws a weighted sample of at most [`MAX_FIT_ROWS`] of the distinct rows at `row_indices`.
fn draw_fit_subset(row_indices: &[usize], weights: &[f32], seed: Seed) -> WeightedSubsample {
    let subset = draw_priority_sample(
        &row_indices.iter().map(|&distinct_index| weights[distinct_index]).collect_vec(),
        MAX_FIT_ROWS,
        seed,
    );
    WeightedSubsample {
        indices: subset.indices.iter().map(|&position| row_indices[position]).collect(),
        ..subset
    }
}

fn validate_inputs(
    Dataset { source_table, columns, data_selection, .. }: &Dataset,
    settings: &Settings,
) -> Result<(), ValidationError> {
    if source_table.row_count() < 2 {
        return Err(ValidationError::SingleRow);
    }
    if source_table.row_count() - data_selection.exclusions.iter().flatten().count() < 2 {
        return Err(ValidationError::AllRowsExcluded);
    }
    for ParsedColumn { column: Column { name, kind, values, .. }, semantic_type, .. } in columns {
        let (column_settings, is_unread) = (settings.column(name), *values == Values::Unread);
        let create_error = match kind {
            _ if is_unread && column_settings.used == Some(true) => ValidationError::UnusableColumn,
            Kind::Identifier | Kind::Text
                if settings.only.contains(name) && semantic_type.is_none() =>
            {
                ValidationError::UnusableColumn
            }
            _ if is_unread && settings.list_outcomes().contains(name) => {
                ValidationError::InvalidOutcomeColumn
            }
            _ if !column_settings.edges.iter().all(|edge| edge.is_finite()) => {
                ValidationError::InvalidBinEdges
            }
            Kind::Number | Kind::Duration => continue,
            _ if settings.totals.contains(name) => ValidationError::NonNumericTotalColumn,
            _ => continue,
        };
        return Err(create_error(name.clone()));
    }
    let is_constant =
        |column: &ParsedColumn| column.values != Values::Unread && !column.values.vary();
    match data_selection.iter_used_columns().next() {
        Some(_) => Ok(()),
        None if columns.iter().all(is_constant) => Err(ValidationError::AllRowsIdentical),
        None => Err(ValidationError::NoColumns),
    }
}

fn collect_sample_points(
    unique_rows: &UniqueRows,
    sample_indices: &[usize],
    preprocessor: &Preprocessor,
) -> SamplePoints {
    let mut first_rows = vec![0; unique_rows.rows.len()];
    for (row, index) in unique_rows.unique_row_indices.iter().enumerate().rev() {
        if let Some(index) = *index {
            first_rows[index as usize] = row as u32;
        }
    }
    SamplePoints {
        row_indices: sample_indices
            .iter()
            .map(|&distinct_index| first_rows[distinct_index])
            .collect(),
        frequencies: sample_indices
            .iter()
            .map(|&distinct_index| unique_rows.frequencies[distinct_index])
            .collect(),
        column_names: preprocessor.iter_column_names().map(str::to_owned).collect(),
    }
}
