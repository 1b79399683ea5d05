//! Detects a table that should be transposed, pivoted or converted to row proportions.

use itertools::Itertools;

use super::Suggestion;
use crate::aggregation::{EncodedKeys, Pivot};
use crate::data::{Kind, MISSING_CODE, Values, compute_quantiles};
use crate::name_words::contains_word;
use crate::read::limits::MAX_COLUMN_COUNT;
use crate::read::{ParsedColumn, SourceTable};

const MIN_COLUMN_COUNT: usize = 4;
/// Columns are on one scale if the 80th percentile of their typical values is at most this multiple of
/// the 20th.
const MAX_SCALE_RATIO: f64 = 10.0;
const VARIABLE_WORDS: &str = "analyte asv attribute compound ensg feature gene indicator marker measure \
    metabolite otu parameter peptide probe protein species taxon transcript variable";
const OBSERVATION_WORDS: &str =
    "donor gsm mouse participant patient plot respondent sample site srr subject tcga";
/// Rows are variables if they account for this proportion of the variance of all cells.
const MIN_ROW_VARIANCE_PROPORTION: f64 = 0.95;
/// A table in long format has few columns, and several entities.
const MAX_LONG_COLUMN_COUNT: usize = 8;
const MIN_ENTITY_COUNT: usize = 8;
/// Row totals differ widely if their 90th percentile is this multiple of the 10th.
const MIN_TOTAL_RATIO: f64 = 4.0;

/// Returns the change of shape that `source_table` most probably needs, if any.
pub(super) fn suggest_shape(
    source_table: &SourceTable,
    columns: &[ParsedColumn],
) -> Option<Suggestion> {
    let is_measurement =
        |column: &ParsedColumn| column.kind == Kind::Number && column.exclusion_reason.is_none();
    let numeric_indices = columns.iter().positions(is_measurement).collect_vec();
    suggest_transposition(source_table, columns, &numeric_indices)
        .or_else(|| suggest_pivot(source_table, columns, &numeric_indices))
        .or_else(|| suggest_proportions(columns, &numeric_indices))
}

/// Returns whether the `typical_values` of several columns have a similar magnitude.
pub(super) fn has_common_scale(typical_values: impl Iterator<Item = f64>) -> bool {
    compute_quantiles(typical_values, [0.2, 0.8])
        .is_some_and(|[low, high]| high <= MAX_SCALE_RATIO * low)
}

fn compute_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Suggests transposing a matrix with row names if its rows are named as variables, its columns as
/// observations, or its rows have nearly all of the variance.
fn suggest_transposition(
    source_table: &SourceTable,
    columns: &[ParsedColumn],
    numeric_indices: &[usize],
) -> Option<Suggestion> {
    let (row_count, column_count) = (source_table.row_count(), numeric_indices.len());
    if columns[0].values != Values::Unread
        || column_count < MIN_COLUMN_COUNT.max(columns.len() * 9 / 10)
        || row_count >= MAX_COLUMN_COUNT
        || source_table.layout().is_transposed
    {
        return None;
    }
    let starts_with_word = |name: &str, words: &str| {
        let stem =
            name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        contains_word(words, &stem) || contains_word(words, stem.trim_end_matches('s'))
    };
    let iter_columns = || numeric_indices.iter().map(|&index| &columns[index]);
    let has_variable_rows = starts_with_word(&columns[0].name, VARIABLE_WORDS)
        || (0..row_count)
            .all(|row| starts_with_word(source_table.get_cell(row, 0), VARIABLE_WORDS));
    let has_observation_columns =
        iter_columns().all(|column| starts_with_word(&column.name, OBSERVATION_WORDS));
    let is_variance_in_rows = || {
        let compute_variance = |values: Vec<f64>| {
            let mean = compute_mean(values.iter().copied());
            compute_mean(values.iter().map(|value| (value - mean) * (value - mean)))
        };
        let compute_row_mean =
            |row| compute_mean(iter_columns().filter_map(|column| column.values.get(row)));
        let row_means =
            (0..row_count).map(compute_row_mean).filter(|mean| !mean.is_nan()).collect();
        let cells = iter_columns().flat_map(|column| column.iter_numbers()).collect();
        compute_variance(row_means) >= MIN_ROW_VARIANCE_PROPORTION * compute_variance(cells)
    };
    let is_transposed = has_variable_rows
        || has_observation_columns
        || column_count > row_count && is_variance_in_rows();
    let magnitudes = iter_columns().map(|column| compute_mean(column.iter_numbers().map(f64::abs)));
    (is_transposed && has_common_scale(magnitudes)).then_some(Suggestion::Transpose)
}

/// Suggests a pivot if each entity has at most one line for each level of a column, and most of the
/// levels. The values must be in one numeric column.
fn suggest_pivot(
    source_table: &SourceTable,
    columns: &[ParsedColumn],
    numeric_indices: &[usize],
) -> Option<Suggestion> {
    if columns.len() > MAX_LONG_COLUMN_COUNT || !(1..=3).contains(&numeric_indices.len()) {
        return None;
    }
    let line_count = source_table.row_count();
    let could_be_entity = |column: &ParsedColumn| {
        column.kind == Kind::Identifier
            || column.kind == Kind::Text
            || column.levels().len() >= MIN_ENTITY_COUNT
    };
    columns.iter().positions(could_be_entity).find_map(|entity_index| {
        let entities = EncodedKeys::new(source_table, entity_index, |_| true);
        let entity_count = entities.identifiers.len();
        if entity_count < MIN_ENTITY_COUNT || 2 * entity_count > line_count {
            return None;
        }
        let has_variable_names = |column: &&ParsedColumn| {
            let Values::Levels { levels, codes } = &column.values else { return false };
            let pairs = entities.codes.iter().zip(codes).filter(|&(_, &code)| code != MISSING_CODE);
            (line_count * 9 / 10..=2 * line_count).contains(&(entity_count * levels.len()))
                && 10 * pairs.unique().count() >= 9 * line_count
        };
        let mut other_columns = columns[..entity_index].iter().chain(&columns[entity_index + 1..]);
        let name_column = other_columns.find(has_variable_names)?;
        let entity_lines = entities.collect_lines_by_key();
        let varies_within_entities = |column: &&ParsedColumn| {
            let is_varying = |lines: &&Vec<usize>| {
                !lines.iter().map(|&line| column.values.get(line)).all_equal()
            };
            2 * entity_lines.iter().filter(is_varying).count() > entity_count
        };
        let value_columns =
            numeric_indices.iter().map(|&index| &columns[index]).filter(varies_within_entities);
        let value_column = value_columns.exactly_one().ok()?.name.clone();
        let pivot = Pivot { name_column: name_column.name.clone(), value_column };
        Some(Suggestion::Pivot { entity_column: columns[entity_index].name.clone(), pivot })
    })
}

/// Suggests row proportions for counts on one scale if the totals differ widely, and nearly every
/// column grows with them.
fn suggest_proportions(columns: &[ParsedColumn], numeric_indices: &[usize]) -> Option<Suggestion> {
    let is_count = |&index: &usize| {
        columns[index].iter_numbers().all(|value| value >= 0.0 && value.fract() == 0.0)
    };
    let block = numeric_indices.iter().copied().filter(is_count).collect_vec();
    let iter_columns = || block.iter().map(|&index| &columns[index]);
    let means = iter_columns().map(|column| compute_mean(column.iter_numbers())).collect_vec();
    let mean_total: f64 = means.iter().sum();
    let has_dominant_column = means.iter().any(|mean| 2.0 * mean > mean_total);
    if block.len() < MIN_COLUMN_COUNT.max(numeric_indices.len() * 2 / 3)
        || has_dominant_column
        || !has_common_scale(means.iter().copied())
    {
        return None;
    }
    let mut totals = vec![0.0; columns[block[0]].values.row_count()];
    for column in iter_columns() {
        for (total, value) in totals.iter_mut().zip(column.as_numbers()) {
            *total += value.max(0.0);
        }
    }
    let [low, median, high] = compute_quantiles(totals.iter().copied(), [0.1, 0.5, 0.9])?;
    let grows_with_total = |column: &&ParsedColumn| {
        let compute_half_mean = |is_upper: bool| {
            let rows = totals.iter().positions(|&total| (total > median) == is_upper);
            compute_mean(rows.filter_map(|row| column.values.get(row)))
        };
        compute_half_mean(true) >= 2.0 * compute_half_mean(false)
    };
    // With small totals, the proportions would be mostly noise.
    let is_size_effect = high >= MIN_TOTAL_RATIO * low
        && median >= 20.0
        && 5 * iter_columns().filter(grows_with_total).count() >= 4 * block.len();
    is_size_effect.then(|| {
        Suggestion::Proportions(iter_columns().map(|column| column.name.clone()).collect())
    })
}
