//! Detects and parses checkbox columns: one column per option of a question, filled where the
//! option was selected.

use itertools::Itertools;

use super::source::ColumnSource;
use super::{ParsedColumn, SemanticType};
use crate::data::{Column, Kind, MISSING_CODE, Values, normalize_level, question, trim_cell};
use crate::read::cell::{is_number_or_date, missing};
use crate::read::source_table::OptionColumn;
use crate::read::{SourceTable, TypeReason, multi_select};

/// Cell values that identify a checkbox even if it has no sibling columns.
const CHECKED_TOKENS: &[&str] = &["x", "✓", "✔", "yes", "checked", "selected", "ticked"];
const UNCHECKED_TOKENS: &[&str] = &["0", "no", "false", "unchecked", "not selected"];

/// Returns whether `source` is a checkbox, judging by its single non-blank value and by sibling
/// columns in its question or adjacent to it.
pub(crate) fn is_checkbox(source: &ColumnSource) -> bool {
    let ColumnSource { source_table, index, .. } = *source;
    let Some(token) = find_checked_token(source_table, index) else { return false };
    let has_blanks = |column: usize| !source_table.iter_cells(column).all(has_response);
    if let Some(question_columns) =
        question::find_question_columns(source_table.column_names(), index)
    {
        let mut checkboxes = question_columns
            .into_iter()
            .filter(|&column| find_checked_token(source_table, column).is_some());
        if checkboxes.clone().any(|other_index| other_index != index) && checkboxes.any(has_blanks)
        {
            return true;
        }
    }
    // Two constant columns, such as a country and its currency, are blank in the same rows, so they
    // are not siblings.
    let is_sibling = |other_index: usize| {
        let iter_response_flags = |column| source_table.iter_cells(column).map(has_response);
        find_checked_token(source_table, other_index)
            .is_some_and(|other_token| other_token == "1" || !is_number_or_date(&other_token))
            && has_blanks(other_index)
            && iter_response_flags(other_index).ne(iter_response_flags(index))
    };
    let mut adjacent_indices = index
        .checked_sub(1)
        .into_iter()
        .chain((index + 1 < source_table.column_names().len()).then_some(index + 1));
    has_blanks(index)
        && (token == normalize_level(source.name)
            || CHECKED_TOKENS.contains(&&*token)
            || (token == "1" || !is_number_or_date(&token)) && adjacent_indices.any(is_sibling))
}

/// Returns the normalized value that all non-blank cells of `column` share, unless it means
/// unchecked.
fn find_checked_token(source_table: &SourceTable, column: usize) -> Option<String> {
    let responses = source_table.iter_cells(column).filter(|cell| has_response(cell)).dedup();
    let token = responses.map(normalize_level).all_equal_value().ok()?;
    is_checked_cell(&source_table.column_names()[column], &token).then_some(token)
}

/// Parses `source` as a checkbox. A blank is unchecked, or missing if all columns of its question
/// are blank in that row.
pub(crate) fn parse_checkbox(source: &ColumnSource) -> ParsedColumn {
    let ColumnSource { source_table, index, name, .. } = *source;
    let question_columns =
        question::find_question_columns(source_table.column_names(), index).unwrap_or_default();
    let has_question_response = |row| {
        question_columns.is_empty()
            || question_columns
                .iter()
                .any(|&column_index| has_response(source_table.get_cell(row, column_index)))
    };
    let checked_by_cell = source
        .get_distinct_cells()
        .iter()
        .map(|cell| is_checked_cell(name, cell.text))
        .collect_vec();
    let checked_by_row = source
        .get_dictionary()
        .map_to_rows(|cell_index| checked_by_cell[cell_index])
        .into_iter()
        .enumerate();
    let codes = checked_by_row.map(|(row, is_checked)| {
        if is_checked || has_question_response(row) { is_checked.into() } else { MISSING_CODE }
    });
    let reason = TypeReason::Checkbox;
    ParsedColumn::from_column(build_checkbox_column(name, codes.collect()), reason)
}

/// Derives the checkbox column of one option from the multi-select column `source`.
pub(crate) fn parse_option_column(
    source: &ColumnSource,
    OptionColumn { name, multi_select_option, .. }: &OptionColumn,
) -> ParsedColumn {
    let key = normalize_level(&multi_select_option.option);
    let encode_cell = |cell: &str| match has_response(cell) {
        true => multi_select::split_items(cell, multi_select_option.joint)
            .any(|item| normalize_level(item) == key)
            .into(),
        false => MISSING_CODE,
    };
    let codes = source.get_distinct_cells().iter().map(|cell| encode_cell(cell.text)).collect_vec();
    let column = build_checkbox_column(
        name,
        source.get_dictionary().map_to_rows(|cell_index| codes[cell_index]),
    );
    let mut parsed_column = ParsedColumn::from_column(column, TypeReason::MultiSelectOption);
    (parsed_column.resolved_options.listed_in, parsed_column.semantic_type) =
        (Some(multi_select_option.clone()), Some(SemanticType::MultiSelectOption));
    parsed_column
}

fn build_checkbox_column(name: &str, codes: Vec<u32>) -> Column {
    let values =
        Values::Levels { levels: ["not ticked", "ticked"].map(str::to_owned).into(), codes };
    Column { is_tick_box: true, ..Column::new(name, Kind::Category, values) }
}

/// Returns whether a checkbox `cell` contains a response. `NA` does not count, because R writes it
/// for a blank.
pub fn has_response(cell: &str) -> bool {
    let cell = trim_cell(cell);
    !cell.is_empty() && cell != "NA" && !missing::is_missing_token(cell)
}

/// Returns whether `cell` checks the checkbox column `name`. A value such as `no` does so only if
/// it is the column's option.
pub fn is_checked_cell(name: &str, cell: &str) -> bool {
    let (key, option) =
        (normalize_level(cell), question::split_name(name).map_or(name, |(_, option)| option));
    has_response(cell)
        && (!UNCHECKED_TOKENS.contains(&&*key) || key != "0" && key == normalize_level(option))
}
