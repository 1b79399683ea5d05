//! Detects and parses a column of durations.

use super::ParsedColumn;
use super::name_hints::{has_duration_name, has_hours_name};
use super::source::{ColumnSource, ParsedCells};
use crate::data::{Kind, SECONDS_PER_DAY, ValueFormat, Values, is_digits};
use crate::read::cell::date::parse_time;
use crate::read::cell::duration::parse_duration;
use crate::read::{ReadError, TypeReason};

/// Returns whether the times in `days`, which were parsed from `source`, cannot be times of day or
/// are named as durations.
pub(crate) fn are_durations(source: &ColumnSource, days: &[f64]) -> bool {
    let iter_cells = || source.get_distinct_cells().iter().map(|cell| cell.text);
    let count_fields = |cell: &str| cell.split(':').count();
    // A stopwatch omits zero hours, and writes fractions of a second after the minutes.
    let has_stopwatch_notation = || {
        let has_fraction =
            |cell: &str| cell.rsplit_once('.').is_some_and(|(_, digits)| is_digits(digits));
        let long_cells = iter_cells().filter(|cell| count_fields(cell) == 3);
        iter_cells().filter(|cell| count_fields(cell) == 2).any(has_fraction)
            || iter_cells().any(|cell| count_fields(cell) == 2)
                && long_cells.clone().next().is_some()
                && long_cells.clone().all(|cell| cell.find(':') == Some(1))
    };
    let is_clock_time =
        |cell: &str| parse_time(cell).is_some() && parse_duration(cell, false).is_none();
    // One invalid time of day is more probably a typing error than a duration.
    let out_of_range_count = days.iter().filter(|&&day| day < 0.0 || day > 1.0).count();
    (100 * out_of_range_count > days.len()
        || has_duration_name(source.name)
        || has_stopwatch_notation())
        && !iter_cells().any(is_clock_time)
}

/// Parses `source` as durations with units, such as `1h 20m`, if enough of its cells are valid.
pub(crate) fn infer_durations(source: &ColumnSource) -> Option<ParsedColumn> {
    let cells = parse_cells(source);
    let has_several_units = |cell: &str| {
        cell.split(|c: char| !c.is_alphabetic()).filter(|unit| !unit.is_empty()).nth(1).is_some()
    };
    // Intervals such as `3 days` are left to the ordinal scales.
    (cells.is_mostly_valid(source)
        && cells.iter_valid(source).any(|cell| has_several_units(cell.text)))
    .then(|| build_column(source, &cells, Kind::Category))
}

/// Parses `source` as durations. Times that the file stores as values are used as they are.
///
/// # Errors
/// Returns [`ReadError::WrongKind`] if there are non-missing cells and none is valid.
pub(crate) fn parse_as_durations(source: &ColumnSource) -> Result<ParsedColumn, ReadError> {
    let cells = parse_cells(source);
    cells.require_valid_cell(source, Kind::Duration)?;
    Ok(build_column(source, &cells, Kind::Date))
}

/// Returns the values of `source`, in days, if the file stores them as times.
fn get_stored_times<'a>(source: &'a ColumnSource) -> Option<&'a Values> {
    let column = source.get_typed_column(Kind::Date)?;
    (column.value_format == ValueFormat::Time).then_some(&column.values)
}

fn get_seconds(times: &Values, row: usize) -> Option<f64> {
    Some((times.get(row)? * SECONDS_PER_DAY * 1e9).round() / 1e9)
}

fn parse_cells(source: &ColumnSource) -> ParsedCells {
    let (starts_with_hours, stored_times) = (has_hours_name(source.name), get_stored_times(source));
    source.parse_distinct_cells(|index, cell| match stored_times {
        Some(times) => get_seconds(times, source.get_distinct_cells()[index].first_row),
        None => parse_duration(cell, starts_with_hours),
    })
}

fn build_column(source: &ColumnSource, cells: &ParsedCells, plain_kind: Kind) -> ParsedColumn {
    let mut seconds = cells.to_row_values(source);
    // The text of a stored time has only milliseconds, so rows with the same text can differ.
    if let Some(times) = get_stored_times(source) {
        for (row, value) in seconds.iter_mut().enumerate().filter(|(_, value)| !value.is_nan()) {
            *value = get_seconds(times, row).unwrap_or(f64::NAN);
        }
    }
    let values = Values::Numbers(seconds);
    let mut parsed_column =
        ParsedColumn::new(source, Kind::Duration, values, TypeReason::Durations { plain_kind });
    parsed_column.column.value_format = ValueFormat::Duration;
    parsed_column.missing_markers = cells.collect_missing_markers(source);
    parsed_column.notices = cells.report_invalid_cells(source, Kind::Duration);
    parsed_column
}
