//! Parses a numeric column, inferring its decimal mark and unit from all of its cells.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::source::{ColumnSource, DistinctCell, ParsedCells};
use super::unit::ColumnUnit;
use super::{ParsedColumn, decimal_mark, ordinal_scales};
use crate::data::{Column, Kind, ValueFormat, Values, is_digits};
use crate::read::cell::number::{Magnitude, NumberLiteral};
use crate::read::cell::{missing, number};
use crate::read::notice::{InferenceWarning, truncate_text};
use crate::read::{DecimalMark, ReadError, ReadNotice, TypeReason};

/// In a column with at most this many distinct cells, values such as `<5` and `3+` are treated as
/// bins rather than as invalid numbers.
const MAX_BIN_COUNT: usize = 12;

/// Returns whether `cell` is an integer with a leading zero, such as `007`.
pub fn has_leading_zero(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && is_digits(cell)
}

/// Reads a column that is stored as numbers, or that contains only missing values and plain numbers
/// such as `-12.5`. Returns `None` for any other column.
pub(crate) fn read_plain_numbers(source: &ColumnSource) -> Option<ParsedColumn> {
    let Some(typed_column) = source.get_typed_column(Kind::Number) else {
        return parse_plain_numbers(source);
    };
    let missing_values = parse_missing_markers(source, DecimalMark::Point);
    let numbers = typed_column
        .as_numbers()
        .iter()
        .map(|&number| if missing_values.contains(&number) { f64::NAN } else { number });
    let column = Column::numbers(source.name, numbers);
    let has_decimals = column.as_numbers().iter().any(|number| number.fract().abs() > 0.0);
    let mut parsed_column = ParsedColumn::from_column(column, TypeReason::Numbers);
    parsed_column.missing_markers = source.resolve_missing_markers(std::iter::empty());
    parsed_column.resolved_options.decimal_mark = has_decimals.then_some(DecimalMark::Point);
    Some(parsed_column)
}

/// Fast path for plain numeric text, which avoids counting the distinct cells.
fn parse_plain_numbers(source: &ColumnSource) -> Option<ParsedColumn> {
    let known_mark = source
        .parse_options
        .decimal_mark
        .or_else(|| decimal_mark::get_expected_decimal_mark(source));
    let missing_values = parse_missing_markers(source, known_mark.unwrap_or(DecimalMark::Point));
    let mut numbers = Vec::with_capacity(source.source_table.row_count());
    let mut missing_tokens = BTreeSet::new();
    for cell in source.iter_cells() {
        if has_leading_zero(cell) || (known_mark.is_none() && cell.contains(['.', ','])) {
            return None;
        }
        numbers.push(
            match number::parse_plain_number(cell, known_mark.unwrap_or(DecimalMark::Point)) {
                Some(number) if missing_values.contains(&number) => f64::NAN,
                Some(number) => number,
                None if missing_tokens.contains(cell) => f64::NAN,
                // A dash may be an accounting zero, which the general parser handles.
                None if source.is_numeric_missing(cell) && !missing::is_dash(cell) => {
                    missing_tokens.insert(cell);
                    f64::NAN
                }
                None => return None,
            },
        );
    }
    if numbers.iter().all(|number| number.is_nan()) {
        return None;
    }
    let has_decimals = numbers.iter().any(|number| number.fract().abs() > 0.0);
    let mut parsed_column =
        ParsedColumn::from_column(Column::numbers(source.name, numbers), TypeReason::Numbers);
    parsed_column.missing_markers = source.resolve_missing_markers(missing_tokens.into_iter());
    parsed_column.resolved_options.decimal_mark = known_mark.filter(|_| has_decimals);
    Some(parsed_column)
}

/// Parses the user's missing-value markers as numbers, so that `-200` also matches `-200.0`.
fn parse_missing_markers(source: &ColumnSource, decimal_mark: DecimalMark) -> Vec<f64> {
    let markers = source.parse_options.gap_markers.iter().flatten();
    markers
        .filter_map(|text| NumberLiteral::parse(text.trim())?.compute_value(decimal_mark, 0))
        .collect()
}

/// Parses `source` as numbers if enough of its cells are valid.
///
/// # Errors
/// Returns `Err` if the column is not numeric, with an explanatory notice if it is mostly numeric.
pub(crate) fn infer_numbers(source: &ColumnSource) -> Result<ParsedColumn, Option<ReadNotice>> {
    let parsed_numbers = ParsedNumbers::from_source(source);
    let is_bin = |invalid_cell: &DistinctCell| {
        ordinal_scales::is_numeric_bin(invalid_cell.text)
            || ordinal_scales::parse_numbered_label(invalid_cell.text).is_some()
    };
    let has_bins = source.get_distinct_cells().len() <= MAX_BIN_COUNT
        && (parsed_numbers.iter_literals().any(|(_, number)| number.is_censored)
            || parsed_numbers.values.iter_invalid(source).any(is_bin));
    if !has_bins && parsed_numbers.values.is_mostly_valid(source) {
        Ok(parsed_numbers.into_parsed_column())
    } else {
        Err(explain_rejection(&parsed_numbers))
    }
}

/// Parses `source` as numbers because the user specified that type.
///
/// # Errors
/// Returns [`ReadError::WrongKind`] if there are non-missing cells and none is valid.
pub(crate) fn parse_as_numbers(source: &ColumnSource) -> Result<ParsedColumn, ReadError> {
    if let Some(parsed_column) = read_plain_numbers(source) {
        return Ok(parsed_column);
    }
    let parsed_numbers = ParsedNumbers::from_source(source);
    parsed_numbers.values.require_valid_cell(source, Kind::Number)?;
    Ok(parsed_numbers.into_parsed_column())
}

/// Returns a notice that explains why a column with many distinct numbers was not parsed as
/// numeric.
fn explain_rejection(parsed_numbers: &ParsedNumbers) -> Option<ReadNotice> {
    let source = parsed_numbers.source;
    let number_count = parsed_numbers.iter_literals().count();
    let invalid_cell = parsed_numbers.values.iter_invalid(source).next()?;
    (number_count > MAX_BIN_COUNT && 2 * number_count > source.get_distinct_cells().len()).then(
        || {
            let (line, text) = (
                source.source_table.get_line_number(invalid_cell.first_row),
                truncate_text(invalid_cell.text),
            );
            source.create_notice(InferenceWarning::NotNumeric { line, text })
        },
    )
}

struct ParsedNumbers<'s, 'a> {
    source: &'s ColumnSource<'a>,
    /// The parsed literal of each distinct cell, or `None` if it is not a number.
    literals: Vec<Option<NumberLiteral<'a>>>,
    decimal_mark: DecimalMark,
    /// Whether the file does not determine the decimal mark with certainty.
    is_mark_uncertain: bool,
    unit: ColumnUnit<'a>,
    values: ParsedCells,
}

impl<'s, 'a> ParsedNumbers<'s, 'a> {
    fn from_source(source: &'s ColumnSource<'a>) -> Self {
        let distinct_cells = source.get_distinct_cells();
        let parse_literal = |cell: &'a str| {
            NumberLiteral::parse(cell).filter(|_| !source.is_declared_missing(cell))
        };
        let literals = distinct_cells.iter().map(|cell| parse_literal(cell.text)).collect_vec();
        let iter_literals = || {
            distinct_cells
                .iter()
                .zip(&literals)
                .filter_map(|(cell, literal)| Some((cell, literal.as_ref()?)))
        };
        let (decimal_mark, is_mark_uncertain) =
            decimal_mark::infer_decimal_mark(source, iter_literals().map(|(_, number)| number));
        let unit = ColumnUnit::from_cells(iter_literals());

        // The accounting format of a spreadsheet writes zero as a dash, padded to align with the
        // decimals.
        let is_accounting =
            iter_literals().any(|(_, number)| number.is_parenthesized && number.prefix.is_empty());
        let is_zero = |cell: &DistinctCell| {
            let is_padded =
                source.source_table.get_cell(cell.first_row, source.index).ends_with("-   ");
            missing::is_dash(cell.text)
                && !source.is_declared_missing(cell.text)
                && (is_accounting || is_padded)
        };
        let missing_values = parse_missing_markers(source, decimal_mark);
        let compute_value = |(cell, number): (&DistinctCell, &Option<NumberLiteral>)| match number {
            Some(number) => {
                let value = number.compute_value(decimal_mark, unit.get_exponent(number)?)?;
                Some(if missing_values.contains(&value) { f64::NAN } else { value })
            }
            None if is_zero(cell) => Some(0.0),
            None => source.is_numeric_missing(cell.text).then_some(f64::NAN),
        };
        let values = ParsedCells {
            values: distinct_cells.iter().zip(&literals).map(compute_value).collect(),
        };
        Self { source, literals, decimal_mark, is_mark_uncertain, unit, values }
    }

    fn iter_literals(&self) -> impl Iterator<Item = (&DistinctCell<'a>, &NumberLiteral<'a>)> {
        let pairs = self.source.get_distinct_cells().iter().zip(&self.literals);
        pairs.filter_map(|(cell, number)| Some((cell, number.as_ref()?)))
    }

    fn into_parsed_column(self) -> ParsedColumn {
        let source = self.source;
        let numbers = self.values.to_row_values(source);
        let has_magnitude = |predicate: fn(&Magnitude) -> bool| {
            self.iter_literals().any(|(_, number)| predicate(&number.magnitude))
        };
        let symbol = [self.unit.prefix, self.unit.suffix].concat();
        let (value_format, reason) =
            if has_magnitude(|magnitude| matches!(magnitude, Magnitude::Inches(_))) {
                (ValueFormat::FeetAndInches, TypeReason::FeetAndInches)
            } else {
                let reason = if has_magnitude(|magnitude| matches!(magnitude, Magnitude::Sum(_))) {
                    TypeReason::Sums
                } else if symbol.is_empty() {
                    TypeReason::Numbers
                } else {
                    TypeReason::NumbersWithUnit(symbol)
                };
                (ValueFormat::from_numbers(&numbers, self.unit.prefix, self.unit.suffix), reason)
            };
        let mut parsed_column =
            ParsedColumn::new(source, Kind::Number, Values::Numbers(numbers), reason);
        parsed_column.column.value_format = value_format;
        parsed_column.missing_markers = self.values.collect_missing_markers(source);
        let has_mark = self.iter_literals().any(|(_, literal)| {
            literal.find_unambiguous_mark().or(literal.find_ambiguous_mark()).is_some()
        });
        parsed_column.resolved_options.decimal_mark = has_mark.then_some(self.decimal_mark);
        parsed_column.notices = self.values.report_invalid_cells(source, Kind::Number);
        parsed_column
            .notices
            .extend(self.report_ambiguous_mark().into_iter().chain(self.report_censored_values()));
        parsed_column
    }

    fn report_ambiguous_mark(&self) -> Option<ReadNotice> {
        let ambiguous_cells = self.iter_literals().filter(|(_, literal)| {
            self.is_mark_uncertain && literal.find_ambiguous_mark().is_some()
        });
        let (example, number) = ambiguous_cells.min_by_key(|(cell, _)| cell.text)?;
        let (example, alternative) = (example.text.to_owned(), self.decimal_mark.to_opposite());
        let (parsed_value, alternative_value) =
            (number.compute_value(self.decimal_mark, 0)?, number.compute_value(alternative, 0)?);
        Some(self.source.create_notice(InferenceWarning::AmbiguousDecimalMark {
            example,
            parsed_value,
            alternative_value,
            alternative,
        }))
    }

    fn report_censored_values(&self) -> Option<ReadNotice> {
        let iter_censored =
            || self.iter_literals().filter(|(_, number)| number.is_censored).map(|(cell, _)| cell);
        let example = iter_censored().map(|cell| cell.text).min()?.to_owned();
        let cell_count = iter_censored().map(|cell| cell.row_count).sum();
        Some(self.source.create_notice(InferenceWarning::CensoredValues { example, cell_count }))
    }
}
