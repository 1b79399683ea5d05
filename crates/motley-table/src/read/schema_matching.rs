//! Reads a file against an expected set of columns, such as those of a saved model.

use itertools::Itertools;

use super::file::BatchContext;
use super::{Header, ReadError, ReadOptions, SourceTable, TypedReader, Typing};

/// The header is searched for on lines 1 to this number.
const MAX_HEADER_LINE: usize = 3;
/// Alternative header lines are tried only for tables with at most this many rows.
const MAX_ROWS_FOR_HEADER_SEARCH: usize = 100;

/// Reads the table in `bytes`. If the inferred table lacks some of `columns` and another sheet,
/// header line or orientation provides all of them, that one is used. Explicit `options` are never overridden.
///
/// # Errors
/// Returns the error of the default read if it fails and no alternative matches.
pub fn read_with_columns(
    bytes: &[u8],
    options: &ReadOptions,
    columns: &[(&str, &Typing)],
    typed_reader: TypedReader,
) -> Result<SourceTable, ReadError> {
    read_batch_with_columns(bytes, BatchContext::default(), options, columns, typed_reader)
}

pub(super) fn read_batch_with_columns(
    bytes: &[u8],
    batch_context: BatchContext,
    options: &ReadOptions,
    columns: &[(&str, &Typing)],
    typed_reader: TypedReader,
) -> Result<SourceTable, ReadError> {
    let read_table = |options: &ReadOptions, has_option_row| {
        let mut source_table =
            SourceTable::parse_batch(bytes, options, typed_reader, has_option_row, batch_context)?;
        source_table.align_column_names(columns.iter().map(|&(name, _)| name));
        source_table.add_option_columns(columns.iter().copied());
        Ok(source_table)
    };
    let has_all_columns = |source_table: &SourceTable| {
        columns.iter().all(|(name, _)| source_table.find_column(name).is_some())
    };
    let default_result = read_table(options, false);
    if default_result.as_ref().is_ok_and(has_all_columns) {
        return default_result;
    }
    let sheets = default_result
        .iter()
        .flat_map(|source_table| &source_table.layout().sheets)
        .filter(|_| options.sheet.is_none());
    let sheet_options =
        sheets.map(|sheet| ReadOptions { sheet: Some(sheet.clone()), ..options.clone() });
    let is_header_ambiguous = options.header.is_none()
        && !default_result
            .as_ref()
            .is_ok_and(|source_table| source_table.row_count() > MAX_ROWS_FOR_HEADER_SEARCH);
    let headers =
        (1..=MAX_HEADER_LINE).filter(|_| is_header_ambiguous).cartesian_product([false, true]);
    let header_candidates = headers.map(|(line, has_option_row)| {
        let options = ReadOptions { header: Some(Header::Line(line)), ..options.clone() };
        read_table(&options, has_option_row)
    });
    let has_no_column = default_result.as_ref().is_ok_and(|source_table| {
        columns.iter().all(|(name, _)| source_table.find_column(name).is_none())
    });
    let transposed_options =
        has_no_column.then(|| ReadOptions { transpose: true, ..options.clone() });
    let matching_table = sheet_options
        .chain(transposed_options)
        .map(|options| read_table(&options, false))
        .chain(header_candidates)
        .flatten()
        .find(has_all_columns);
    matching_table.map_or(default_result, Ok)
}
