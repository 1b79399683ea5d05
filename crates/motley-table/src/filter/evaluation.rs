//! Evaluates filters on the rows of a table.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Filter, Relation};
use crate::data::{Kind, Values, normalize_level};
use crate::list_syntax::split_list;
use crate::read::{ParsedColumn, SourceTable};

/// The error for a filter that does not apply to its column.
#[derive(Clone, Debug, PartialEq)]
pub struct FilterError {
    pub filter: Filter,
    pub kind: FilterErrorKind,
}

/// The cause of a [`FilterError`].
#[derive(Clone, Debug, PartialEq)]
pub enum FilterErrorKind {
    /// The relation needs an order, and the column has none.
    UnorderedColumn,
    /// The operand can be parsed both as one number and as a list of numbers.
    AmbiguousOperand(String),
    /// The column is numeric, and the operand is not a number.
    InvalidNumber(String),
    /// The column holds dates, and the operand is not a date.
    InvalidDate(String),
    /// The column holds durations or circular values, such as `example`, and `operand` is not one.
    InvalidValue { operand: String, example: String },
    /// The `operand` is not among the column's `levels`.
    UnknownLevel { operand: String, levels: Vec<String> },
}

/// Returns the ascending indices of the rows of `source_table` that fail at least one of `filters`.
/// `columns` are the table's parsed columns. A filter on any other column is ignored.
///
/// # Errors
/// Returns an error for the first filter that does not apply to its column.
pub fn find_failing_rows(
    filters: &[Filter],
    source_table: &SourceTable,
    columns: &[ParsedColumn],
) -> Result<Vec<usize>, FilterError> {
    let mut predicates = Vec::new();
    for filter in filters {
        if let Some(index) = columns.iter().position(|column| column.name == filter.column) {
            let predicate = build_row_predicate(filter, source_table, index, &columns[index]);
            predicates
                .push(predicate.map_err(|kind| FilterError { filter: filter.clone(), kind })?);
        }
    }
    let fails_any = |&row: &usize| predicates.iter().any(|is_match| !is_match(row));
    Ok((0..source_table.row_count()).filter(fails_any).collect())
}

type RowPredicate<'a> = Box<dyn Fn(usize) -> bool + 'a>;

/// Builds a predicate that tests a row index against `filter`. As in a spreadsheet, a missing value
/// fails every order comparison and equals no level.
fn build_row_predicate<'a>(
    filter: &Filter,
    source_table: &'a SourceTable,
    column_index: usize,
    column: &'a ParsedColumn,
) -> Result<RowPredicate<'a>, FilterErrorKind> {
    let Filter { relation, value, .. } = filter;
    let should_match = *relation == Relation::Is;
    if relation.needs_an_order() {
        if !column.kind.is_quantitative() && column.kind != Kind::Ordered {
            return Err(FilterErrorKind::UnorderedColumn);
        }
        let (low, high) = parse_value_range(column, value)?.into_inner();
        let range = match relation {
            Relation::Under => f64::MIN..=low.next_down(),
            Relation::AtMost => f64::MIN..=high,
            Relation::Over => high.next_up()..=f64::MAX,
            _ => low..=f64::MAX,
        };
        Ok(Box::new(move |row| {
            column.get_written_value(row).is_some_and(|cell| range.contains(&cell))
        }))
    } else if column.values == Values::Unread {
        let keys =
            split_list(value).iter().chain([value]).map(|text| normalize_level(text)).collect_vec();
        Ok(Box::new(move |row| {
            keys.contains(&normalize_level(source_table.get_cell(row, column_index)))
                == should_match
        }))
    } else {
        let operands = FilterOperand::parse_list(column, value, source_table.row_count())?;
        Ok(Box::new(move |row| {
            operands.iter().any(|operand| operand.matches_row(column, row)) == should_match
        }))
    }
}

/// One element of the value list of an `is` or `is not` filter.
enum FilterOperand {
    Missing,
    Range(RangeInclusive<f64>),
}

impl FilterOperand {
    /// Parses `text` as one operand if possible, and otherwise as a comma-separated list, because a
    /// level, date or number may itself contain commas.
    fn parse_list(
        column: &ParsedColumn,
        text: &str,
        row_count: usize,
    ) -> Result<Vec<Self>, FilterErrorKind> {
        let list: Result<Vec<_>, _> =
            split_list(text).iter().map(|text| Self::parse_text(column, text)).collect();
        let is_present =
            |operand: &Self| (0..row_count).any(|row| operand.matches_row(column, row));
        match (Self::parse_text(column, text), list) {
            // `30,000` and `1,5` may be one number or a list: use the interpretation that occurs in
            // `column`.
            (Ok(single_operand), Ok(list)) if column.kind == Kind::Number && list.len() > 1 => {
                match (is_present(&single_operand), list.iter().all(is_present)) {
                    (true, false) => Ok(vec![single_operand]),
                    (false, true) => Ok(list),
                    _ => Err(FilterErrorKind::AmbiguousOperand(text.to_owned())),
                }
            }
            (Ok(single_operand), _) => Ok(vec![single_operand]),
            (Err(_), list) => list,
        }
    }

    fn parse_text(column: &ParsedColumn, text: &str) -> Result<Self, FilterErrorKind> {
        let is_missing_marker = |marker: &String| marker.eq_ignore_ascii_case(text);
        match text.is_empty() || column.missing_markers.iter().any(is_missing_marker) {
            true => Ok(Self::Missing),
            false => parse_value_range(column, text).map(Self::Range),
        }
    }

    fn matches_row(&self, column: &ParsedColumn, row: usize) -> bool {
        match (self, column.get_written_value(row)) {
            (Self::Missing, cell) => cell.is_none(),
            (Self::Range(range), cell) => cell.is_some_and(|value| range.contains(&value)),
        }
    }
}

/// Parses `text` as the range of values that it denotes in `column`.
fn parse_value_range(
    column: &ParsedColumn,
    text: &str,
) -> Result<RangeInclusive<f64>, FilterErrorKind> {
    column.parse_value_range(text).ok_or_else(|| match column.kind {
        Kind::Number => FilterErrorKind::InvalidNumber(text.to_owned()),
        Kind::Date => FilterErrorKind::InvalidDate(text.to_owned()),
        Kind::Duration | Kind::Circular => FilterErrorKind::InvalidValue {
            operand: text.to_owned(),
            example: column.show(column.iter_numbers().next().unwrap_or_default()),
        },
        _ => FilterErrorKind::UnknownLevel {
            operand: text.to_owned(),
            levels: column.levels().to_vec(),
        },
    })
}
