//! Parses a column of dates or times, inferring the date order from all of its cells.

use itertools::Itertools;

use super::ParsedColumn;
use super::source::{ColumnSource, ParsedCells};
use crate::data::{Kind, ValueFormat, Values, to_datetime};
use crate::name_words::split_name_words;
use crate::read::cell::date;
use crate::read::cell::date::DateLiteral;
use crate::read::cell::keywords::is_date_keyword;
use crate::read::notice::InferenceWarning;
use crate::read::{DateOrder, ReadError, ReadNotice, TypeReason};

/// Parses `source` as dates or times, or returns `None` if too few of its cells are valid.
pub(crate) fn infer_dates(source: &ColumnSource) -> Option<ParsedColumn> {
    if let Some(parsed_column) = read_typed_dates(source) {
        return Some(parsed_column);
    }
    let parsed_dates = ParsedDates::from_source(source);
    (parsed_dates.has_dates && parsed_dates.values.is_mostly_valid(source))
        .then(|| parsed_dates.into_parsed_column(source))
}

/// Parses `source` as dates or times because the user specified that type.
///
/// # Errors
/// Returns [`ReadError::WrongKind`] if there are non-missing cells and none is valid.
pub(crate) fn parse_as_dates(source: &ColumnSource) -> Result<ParsedColumn, ReadError> {
    if let Some(parsed_column) = read_typed_dates(source) {
        return Ok(parsed_column);
    }
    let parsed_dates = ParsedDates::from_source(source);
    parsed_dates.values.require_valid_cell(source, Kind::Date)?;
    Ok(parsed_dates.into_parsed_column(source))
}

/// Returns the column if the file stores it as dates. The user's missing-value markers are matched
/// against the cell text.
fn read_typed_dates(source: &ColumnSource) -> Option<ParsedColumn> {
    let mut column = source.get_typed_column(Kind::Date)?.clone();
    let missing_markers = source.resolve_missing_markers(std::iter::empty());
    if !missing_markers.is_empty() {
        let is_missing =
            source.iter_cells().map(|cell| source.is_declared_missing(cell)).collect_vec();
        column = column.mask_rows(|row| is_missing[row]);
        if column.value_format != ValueFormat::Time {
            column.value_format = ValueFormat::from_dates(column.as_numbers());
        }
    }
    let reason = match column.value_format {
        ValueFormat::Time => TypeReason::TimesOrDurations,
        _ => TypeReason::Dates(None),
    };
    Some(ParsedColumn { missing_markers, ..ParsedColumn::from_column(column, reason) })
}

/// Returns a cell parser if all cells are numerically encoded dates: compact dates such as
/// `20210315`, or spreadsheet serial numbers if the column's type or name indicates dates.
pub(crate) fn find_numeric_date_parser(source: &ColumnSource) -> Option<fn(&str) -> Option<f64>> {
    let accept_parser = |parser: fn(&str) -> Option<f64>| {
        let is_valid = |cell| parser(cell).is_some() || source.is_numeric_missing(cell);
        source.iter_cells().all(is_valid).then_some(parser)
    };
    let is_expected_date = source.parse_options.kind == Some(Kind::Date)
        || split_name_words(source.name).iter().any(|word| is_date_keyword(word));
    accept_parser(date::parse_compact_date)
        .or_else(|| is_expected_date.then(|| accept_parser(date::parse_serial_date))?)
}

struct ParsedDates {
    values: ParsedCells,
    /// Whether any cell is a date or time, as opposed to a number that could be a year.
    has_dates: bool,
    is_time: bool,
    order: Option<DateOrder>,
    ambiguity_notice: Option<ReadNotice>,
}

impl ParsedDates {
    fn from_source(source: &ColumnSource) -> Self {
        let create_without_order = |values, is_time| Self {
            values,
            has_dates: true,
            is_time,
            order: None,
            ambiguity_notice: None,
        };
        if let Some(parser) = find_numeric_date_parser(source) {
            return create_without_order(
                source.parse_distinct_cells(|_, cell| parser(cell)),
                false,
            );
        }
        let dates = Self::parse_calendar_dates(source);
        if dates.values.iter_invalid(source).next().is_none() {
            return dates;
        }
        let times = source.parse_distinct_cells(|_, cell| date::parse_time(cell));
        let is_time = times.iter_valid(source).count() > dates.values.iter_valid(source).count();
        if is_time { create_without_order(times, true) } else { dates }
    }

    fn parse_calendar_dates(source: &ColumnSource) -> Self {
        let literals = source
            .get_distinct_cells()
            .iter()
            .map(|cell| DateLiteral::parse(cell.text))
            .collect_vec();
        let ambiguous_dates =
            literals.iter().flatten().filter(|date| date.is_ambiguous()).collect_vec();
        let orders = source
            .parse_options
            .date_order
            .map_or_else(|| rank_date_orders(&ambiguous_dates), |order| vec![order]);
        let order = orders[0];
        let values = source.parse_distinct_cells(|index, cell| match &literals[index] {
            Some(date) => date.to_epoch_days(order),
            None => date::parse_year(cell),
        });
        let ambiguity_notice = orders.get(1).and_then(|&alternative| {
            let cells = source.get_distinct_cells().iter().zip(&literals);
            let differing_cells = cells.filter_map(|(cell, date)| {
                let (parsed_value, alternative_value) = (
                    date.as_ref()?.to_epoch_days(order)?,
                    date.as_ref()?.to_epoch_days(alternative)?,
                );
                (parsed_value != alternative_value).then_some((
                    cell.text,
                    parsed_value,
                    alternative_value,
                ))
            });
            let (example, parsed_value, alternative_value) =
                differing_cells.min_by_key(|&(text, ..)| text)?;
            let example = example.to_owned();
            Some(source.create_notice(InferenceWarning::AmbiguousDateOrder {
                example,
                parsed_value,
                alternative_value,
                alternative,
            }))
        });
        let has_dates = literals.iter().flatten().any(|date| date.to_epoch_days(order).is_some());
        Self {
            values,
            has_dates,
            is_time: false,
            order: (!ambiguous_dates.is_empty()).then_some(order),
            ambiguity_notice,
        }
    }

    fn into_parsed_column(self, source: &ColumnSource) -> ParsedColumn {
        let days = self.values.to_row_values(source);
        let (value_format, reason) = if self.is_time {
            (ValueFormat::Time, TypeReason::TimesOfDay)
        } else {
            (ValueFormat::from_dates(&days), TypeReason::Dates(self.order))
        };
        let mut parsed_column =
            ParsedColumn::new(source, Kind::Date, Values::Numbers(days), reason);
        parsed_column.column.value_format = value_format;
        parsed_column.missing_markers = self.values.collect_missing_markers(source);
        parsed_column.resolved_options.date_order = self.order;
        parsed_column.notices = self.values.report_invalid_cells(source, Kind::Date);
        parsed_column.notices.extend(self.ambiguity_notice);
        parsed_column
    }
}

/// Returns the date orders under which the most `dates` are valid, most likely first. The result is
/// never empty.
fn rank_date_orders(dates: &[&DateLiteral]) -> Vec<DateOrder> {
    let iter_days = |order| dates.iter().filter_map(move |date| date.to_epoch_days(order));
    let mut orders =
        DateOrder::ALL.iter().copied().max_set_by_key(|&order| iter_days(order).count());
    // Prefer the first day of each month (monthly data) over the first twelve days of January.
    let is_monthly = |order| {
        iter_days(order).all(|days| to_datetime(days).is_some_and(|datetime| datetime.day() == 1))
    };
    orders.sort_by_cached_key(|&order| !is_monthly(order));
    // A leading two-digit year is rare, so it is not reported as an alternative.
    if orders.len() > 1 {
        orders.retain(|&order| order != DateOrder::YearFirst);
    }
    orders
}
