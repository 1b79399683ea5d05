//! Predicts the clusters of new rows with a saved model.

use std::collections::HashMap;

use itertools::Itertools;
use motley_cluster::embedding::{Embedding, EmbeddingKind};
use motley_cluster::labels::Label;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::model::{Prediction, SavedCluster, SavedEntities, SavedModel};
use motley_cluster::preprocessing::Preprocessor;
use motley_table::data::{Column, IsoDate, Values, normalize_level};
use motley_table::line_numbers::LineNumbers;
use motley_table::read::{ParsedColumn, ReadError, SourceTable, Typing, read_column};
use serde::{Deserialize, Serialize};

use super::model_roles::RoleMatcher;
use super::{EntityMigrations, Notice};
use crate::pipeline::{Dataset, MAX_FIT_ROWS};
use crate::selection::ExclusionReason;
use crate::settings::{Settings, ValidationError};

/// A scaled value this far from the midpoint of 0.5 is a whole range beyond every fitted value.
/// Gower distance saturates there, so such values are flagged as outliers directly.
const MAX_SCALED_DEVIATION: f32 = 1.5;
/// The maximum number of read notices in a merged summary.
const MAX_READ_NOTICE_COUNT: usize = 50;
/// The maximum number of unseen levels that a merged summary lists for one column.
const MAX_UNSEEN_LEVEL_COUNT: usize = 10_000;

/// The predictions for a table of new rows. Each vector has one entry per row.
pub struct PredictedRows {
    pub summary: PredictionSummary,
    /// Whether each row has any non-missing value. If not, its entries in the other vectors are
    /// meaningless.
    pub is_usable: Vec<bool>,
    pub predictions: Vec<Prediction>,
    pub points: Vec<[f32; 2]>,
    pub is_outlier: Vec<bool>,
}

/// Aggregate results of a prediction, without per-row data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictionSummary {
    pub row_count: usize,
    /// The name of the sheet that the rows were read from, if the file is a workbook.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    /// Each saved cluster, with the number of new rows that were assigned to it.
    pub clusters: Vec<(SavedCluster, usize)>,
    /// The total weight of the new rows in each cluster, if they have weights that apply to the
    /// model.
    pub weights: Option<Vec<f64>>,
    pub notices: Vec<Notice>,
    /// The cluster migrations, if the rows are entities whose identifiers the model stores.
    pub migrations: Option<EntityMigrations>,
    pub embedding_kind: EmbeddingKind,
    /// The embedding of a subset of the rows, evenly spaced through the file.
    pub embedding: Embedding,
    /// The label of each embedded row, or `None` for an outlier.
    pub embedding_labels: Vec<Option<Label>>,
}

/// Returns `source_table`, aggregated to one row per entity if `saved_model` was fitted on entities.
/// Only lines up to `as_of` are aggregated: see [`Settings::as_of`].
///
/// # Errors
/// Returns an error if a required column is missing, or the lines cannot be aggregated.
pub fn prepare_prediction_table(
    saved_model: &SavedModel,
    source_table: SourceTable,
    as_of: Option<IsoDate>,
) -> Result<SourceTable, ValidationError> {
    let saved_model = if saved_model.entities.is_some() {
        &saved_model.adapt_to_file(&source_table)
    } else {
        saved_model
    };
    let Some(SavedEntities { aggregation, .. }) = &saved_model.entities else {
        return Ok(source_table);
    };
    check_columns(saved_model.list_required_columns().into_iter(), &source_table)?;
    let mut dataset = Dataset::new(source_table);
    dataset.apply_settings_with_aggregation(
        &Settings { per: Some(aggregation.entity_column.clone()), as_of, ..Settings::default() },
        Some(aggregation),
    )?;
    Ok(dataset.source_table)
}

/// Predicts the cluster, embedding coordinates and outlier flag of each row of `source_table`, which
/// comes from [`prepare_prediction_table`].
///
/// # Errors
/// Returns an error if a column of the model is missing or cannot be parsed.
pub fn predict_rows(
    saved_model: &SavedModel,
    source_table: &SourceTable,
) -> Result<PredictedRows, ValidationError> {
    let parsed_columns = read_columns(&saved_model.adapt_to_file(source_table), source_table)?;
    let rows = saved_model.preprocessor.transform(
        &parsed_columns.iter().map(|parsed_column| &parsed_column.column).collect_vec(),
    )?;
    let is_usable = rows.iter().map(|row| row.iter().any(|cell| !cell.is_nan())).collect_vec();
    let predictions = saved_model
        .model
        .predict(&rows)
        .into_iter()
        .map(|prediction| prediction.relabel_clusters(&saved_model.label_mapping));
    let (predictions, points) =
        (predictions.collect_vec(), saved_model.embedding_transform.transform_rows(&rows));
    let is_extreme = |row: &[f32]| {
        row[..saved_model.preprocessor.numeric_features.len()]
            .iter()
            .any(|cell| (cell - 0.5).abs() > MAX_SCALED_DEVIATION)
    };
    let outside_bounds =
        saved_model.outlier_bounds.flag_outliers(&rows).into_iter().zip(rows.iter());
    let is_outlier =
        outside_bounds.map(|(is_outside, row)| is_outside || is_extreme(row)).collect_vec();

    let iter_usable_rows = || is_usable.iter().positions(|&is_row_usable| is_row_usable);
    let read_notices = source_table
        .notices()
        .iter()
        .chain(parsed_columns.iter().flat_map(|column| &column.notices));
    let mut notices = read_notices.cloned().map(Notice::Read).collect_vec();
    notices.sort_by_key(|notice| !notice.is_period_mismatch());
    let weights =
        sum_weights(saved_model, source_table, &predictions, &is_usable).unwrap_or_else(|notice| {
            notices.push(notice);
            None
        });
    let is_empty = |&(index, _): &(usize, &str)| rows.iter_column(index).all(f32::is_nan);
    let empty_columns = saved_model
        .iter_column_names()
        .enumerate()
        .filter(is_empty)
        .map(|(_, name)| name.to_owned());
    let (columns, total_column_count) =
        (empty_columns.collect_vec(), saved_model.preprocessor.column_count());
    notices.extend(
        (!columns.is_empty()).then_some(Notice::EmptyColumns { columns, total_column_count }),
    );
    for (index, column) in parsed_columns
        .iter()
        .enumerate()
        .take(total_column_count)
        .filter(|(_, column)| !saved_model.preprocessor.is_centered(&column.name))
    {
        notices.extend(detect_novel_values(
            &saved_model.preprocessor,
            index,
            column,
            &rows,
            source_table,
        ));
    }
    notices.extend(
        collect_line_numbers(source_table, iter_usable_rows().filter(|&row| is_outlier[row]))
            .map(Notice::OutlierRows),
    );
    notices.extend(
        collect_line_numbers(
            source_table,
            is_usable.iter().positions(|is_row_usable| !is_row_usable),
        )
        .map(Notice::UnassignedRows),
    );

    let counts = iter_usable_rows().counts_by(|row| usize::from(predictions[row].cluster));
    let attach_count = |(index, cluster): (usize, &SavedCluster)| {
        (cluster.clone(), *counts.get(&index).unwrap_or(&0))
    };
    let embedded_rows = iter_usable_rows().step_by(rows.len().div_ceil(MAX_FIT_ROWS));
    let current_members = (0..source_table.row_count()).map(|row| {
        (source_table.get_cell(row, 0), is_usable[row].then_some(predictions[row].cluster))
    });
    let summary = PredictionSummary {
        migrations: saved_model
            .entities
            .as_ref()
            .map(|entities| EntityMigrations::new(entities, current_members)),
        row_count: source_table.row_count(),
        sheet: source_table.layout().sheet.clone(),
        sheets: source_table.layout().sheets.clone(),
        clusters: saved_model.clusters.iter().enumerate().map(attach_count).collect(),
        weights,
        notices,
        embedding_kind: saved_model.embedding_kind,
        embedding: Embedding::from_points(Matrix::from_rows(
            2,
            embedded_rows.clone().map(|row| points[row]),
        )),
        embedding_labels: embedded_rows
            .map(|row| (!is_outlier[row]).then_some(predictions[row].cluster))
            .collect(),
    };
    Ok(PredictedRows { summary, is_usable, predictions, points, is_outlier })
}

/// Returns each row's probability of each cluster, or `None` if all its values are missing. The
/// arguments and errors are those of [`predict_rows`].
pub fn predict_probabilities(
    saved_model: &SavedModel,
    source_table: &SourceTable,
) -> Result<Vec<Option<Vec<f32>>>, ValidationError> {
    let parsed_columns = read_columns(&saved_model.adapt_to_file(source_table), source_table)?;
    let columns = parsed_columns.iter().map(|parsed_column| &parsed_column.column).collect_vec();
    let rows = saved_model.preprocessor.transform(&columns)?;
    let probabilities = saved_model.model.predict_probabilities(&rows, &saved_model.label_mapping);
    let is_usable = rows.iter().map(|row| row.iter().any(|cell| !cell.is_nan()));
    Ok(is_usable.zip(probabilities).map(|(is_usable, row)| is_usable.then_some(row)).collect())
}

/// Returns the total row weight of each cluster, or `None` if the rows are unweighted. The error is
/// a notice of why the weights are unavailable.
fn sum_weights(
    saved_model: &SavedModel,
    source_table: &SourceTable,
    predictions: &[Prediction],
    is_usable: &[bool],
) -> Result<Option<Vec<f64>>, Notice> {
    let is_weighted = saved_model.clusters.iter().all(|cluster| cluster.weight.is_some());
    let weights = match (&saved_model.baseline.row_weights, source_table.weights().as_slice()) {
        (Some(_), _) if !is_weighted => return Err(Notice::FittedWeightsUnknown),
        (Some(name), _) => {
            let to_exclusion =
                |&is_usable: &bool| (!is_usable).then_some(ExclusionReason::ZeroWeight);
            let mut exclusions = is_usable.iter().map(to_exclusion).collect();
            let matcher =
                RoleMatcher { source_table, is_plain: !saved_model.preprocessor.is_robust };
            matcher.read_weights(name, &mut exclusions).map_err(Notice::WeightsDropped)?.1
        }
        (None, Some(weights)) => weights.to_vec(),
        (None, None) => return Ok(None),
    };
    let mut sums = vec![0.0; saved_model.clusters.len()];
    for row in is_usable.iter().positions(|&is_usable| is_usable) {
        sums[usize::from(predictions[row].cluster)] += f64::from(weights[row]);
    }
    Ok(Some(sums))
}

fn check_columns<'a>(
    columns: impl Iterator<Item = (&'a str, &'a Typing)>,
    source_table: &SourceTable,
) -> Result<(), ValidationError> {
    let missing_columns = columns.filter(|(name, _)| source_table.find_column(name).is_none());
    let missing_columns = missing_columns.map(|(name, parse_options)| {
        parse_options.listed_in.as_ref().map_or(name, |option| &option.column)
    });
    let missing_columns = missing_columns.unique().map(str::to_owned).collect_vec();
    if missing_columns.is_empty() {
        Ok(())
    } else {
        Err(ValidationError::MissingColumns(missing_columns))
    }
}

/// Returns the model's columns in the order of its preprocessor, followed by the other inputs of its
/// derived columns.
fn read_columns(
    saved_model: &SavedModel,
    source_table: &SourceTable,
) -> Result<Vec<ParsedColumn>, ValidationError> {
    check_columns(saved_model.iter_column_options(), source_table)?;
    let parse_column = |(name, parse_options): (&str, &Typing)| -> Result<ParsedColumn, ReadError> {
        let mut parsed_column = read_column(
            source_table,
            source_table.find_column(name).unwrap_or_default(),
            parse_options,
            true,
        )?;
        name.clone_into(&mut parsed_column.column.name);
        Ok(parsed_column)
    };
    let mut columns: Vec<_> = saved_model.iter_column_options().map(parse_column).try_collect()?;
    if saved_model.derived.is_none() {
        return Ok(columns);
    }
    let (saved_options, default_options): (HashMap<_, _>, _) =
        (saved_model.iter_column_options().collect(), Typing::default());
    for derivation in saved_model.get_derivations() {
        let columns_by_name: HashMap<_, _> =
            columns.iter().map(|column| (&*column.name, column)).collect();
        let outputs = derivation.compute_columns(|name| {
            let parse_options = saved_options.get(name).copied().unwrap_or(&default_options);
            Some(columns_by_name.get(name)?.to_derivation_input(parse_options))
        })?;
        columns.extend(outputs);
    }
    let positions: HashMap<_, _> = saved_model.iter_column_names().zip(0..).collect();
    columns.sort_by_key(|column| *positions.get(&*column.name).unwrap_or(&usize::MAX));
    Ok(columns)
}

/// Returns a notice of the levels or values of `column` that the fitted table did not have. `index`
/// is its position in the preprocessed `rows`.
fn detect_novel_values(
    preprocessor: &Preprocessor,
    index: usize,
    column: &Column,
    rows: &Matrix,
    source_table: &SourceTable,
) -> Option<Notice> {
    let (name, numeric_feature) = (column.name.clone(), preprocessor.numeric_features.get(index));
    let Values::Levels { levels, codes } = &column.values else {
        let range = [numeric_feature?.unscale_value(0.0), numeric_feature?.unscale_value(1.0)]
            .map(|end| column.show(end));
        let out_of_range_rows = rows
            .iter_column(index)
            .positions(|cell| !cell.is_nan() && !(0.0..=1.0).contains(&cell));
        return Some(Notice::OutOfRange {
            column: name,
            range,
            lines: collect_line_numbers(source_table, out_of_range_rows)?,
        });
    };
    let known_levels = match numeric_feature {
        Some(numeric_feature) => {
            numeric_feature.ranks.iter().map(|(level, _)| normalize_level(level)).collect_vec()
        }
        None => preprocessor.categorical_features[index - preprocessor.numeric_features.len()]
            .levels
            .iter()
            .map(|level| normalize_level(level))
            .collect(),
    };
    let is_new =
        levels.iter().map(|level| !known_levels.contains(&normalize_level(level))).collect_vec();
    let unseen_rows = codes.iter().positions(|&code| is_new.get(code as usize) == Some(&true));
    Some(Notice::UnseenLevels {
        column: name,
        levels: unseen_rows
            .clone()
            .map(|row| &levels[codes[row] as usize])
            .unique()
            .cloned()
            .collect(),
        is_treated_as_missing: numeric_feature.is_some(),
        lines: collect_line_numbers(source_table, unseen_rows)?,
    })
}

fn collect_line_numbers(
    source_table: &SourceTable,
    rows: impl Iterator<Item = usize>,
) -> Option<LineNumbers> {
    LineNumbers::new(rows.map(|row| source_table.get_line_number(row)))
}

/// Merges `later_notice` into `notice` if they are of the same kind, and returns whether `notice`
/// now covers it.
fn try_merge_notice(notice: &mut Notice, later_notice: &Notice) -> bool {
    match (notice, later_notice) {
        (Notice::OutlierRows(lines), Notice::OutlierRows(added_lines))
        | (Notice::UnassignedRows(lines), Notice::UnassignedRows(added_lines)) => {
            lines.append(added_lines)
        }
        (Notice::EscapedFormulas(cell_count), Notice::EscapedFormulas(added_count)) => {
            *cell_count += added_count
        }
        (
            Notice::OutOfRange { column, lines, .. },
            Notice::OutOfRange { column: other_column, lines: added_lines, .. },
        ) if column == other_column => lines.append(added_lines),
        (
            Notice::UnseenLevels { column, levels, lines, .. },
            Notice::UnseenLevels {
                column: other_column,
                levels: other_levels,
                lines: added_lines,
                ..
            },
        ) if column == other_column => {
            *levels = levels
                .iter()
                .chain(other_levels)
                .unique()
                .take(MAX_UNSEEN_LEVEL_COUNT)
                .cloned()
                .collect();
            lines.append(added_lines);
        }
        (Notice::WeightsDropped(_), Notice::WeightsDropped(_)) => {}
        (notice, later_notice) => return notice == later_notice,
    }
    true
}

impl PredictionSummary {
    /// Adds `later_summary`, which covers the file's next batch of rows. The embedding remains that
    /// of the first batch.
    pub fn merge_batch(&mut self, later_summary: Self) {
        self.row_count += later_summary.row_count;
        for ((_, size), (_, added_size)) in self.clusters.iter_mut().zip(later_summary.clusters) {
            *size += added_size;
        }
        self.weights = (self.weights.take().zip(later_summary.weights))
            .map(|(sums, added)| sums.iter().zip(added).map(|(sum, added)| sum + added).collect());
        let is_still_empty = |name: &String| {
            let lists_column = |notice: &Notice| matches!(notice, Notice::EmptyColumns { columns, .. } if columns.contains(name));
            later_summary.notices.iter().any(lists_column)
        };
        self.notices.retain_mut(|existing_notice| {
            let Notice::EmptyColumns { columns, .. } = existing_notice else { return true };
            columns.retain(is_still_empty);
            !columns.is_empty()
        });
        for notice in later_summary.notices {
            let is_new = !matches!(notice, Notice::EmptyColumns { .. })
                && !self
                    .notices
                    .iter_mut()
                    .any(|existing_notice| try_merge_notice(existing_notice, &notice));
            let is_read_notice =
                |existing_notice: &Notice| matches!(existing_notice, Notice::Read(_));
            let exceeds_limit = is_read_notice(&notice)
                && self
                    .notices
                    .iter()
                    .filter(|existing_notice| is_read_notice(existing_notice))
                    .count()
                    >= MAX_READ_NOTICE_COUNT;
            self.notices.extend(match exceeds_limit {
                true => (is_new && !self.notices.contains(&Notice::ReadNoticesTruncated))
                    .then_some(Notice::ReadNoticesTruncated),
                false => is_new.then_some(notice),
            });
        }
    }

    /// Returns the proportion of the new rows and of the fitted rows in `cluster`, each weighted if
    /// weights are available.
    pub fn compute_proportions(&self, cluster: usize) -> [f64; 2] {
        let get_totals = |index: usize| {
            let (saved_cluster, size) = &self.clusters[index];
            [
                self.weights.as_ref().map_or(*size as f64, |weights| weights[index]),
                saved_cluster.weight.unwrap_or(saved_cluster.size as f64),
            ]
        };
        [0, 1].map(|side| {
            let total: f64 = (0..self.clusters.len()).map(|index| get_totals(index)[side]).sum();
            if total > 0.0 { get_totals(cluster)[side] / total } else { 0.0 }
        })
    }

    /// Returns whether each element of [`Self::compute_proportions`] is weighted.
    pub fn get_weighting_flags(&self) -> [bool; 2] {
        [
            self.weights.is_some(),
            self.clusters.iter().all(|(saved_cluster, _)| saved_cluster.weight.is_some()),
        ]
    }
}
