//! Adapts a model's saved parse options to a new file's notation for numbers and dates.
//!
//! The decimal mark and the date order are properties of a file, not of a model: the training file
//! may contain `3,168` where a new one contains `3.168`. The saved choice applies where the new
//! file is ambiguous.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::decimal_mark;
use super::source::ColumnSource;
use crate::data::Kind;
use crate::read::cell::date::DateLiteral;
use crate::read::cell::number::{NumberLiteral, detect_unambiguous_mark};
use crate::read::{DateOrder, DecimalMark, SourceTable, Typing};

/// Cells such as `3,168` can be thousands if at least half are within this multiple of the largest
/// fitted magnitude.
const MAX_MEDIAN_RATIO: f64 = 3.0;
/// The multiple of the largest fitted magnitude that no cell may exceed when read as thousands. It
/// is the geometric mean of 1 and 1,000, rounded.
const MAX_OUTLIER_RATIO: f64 = 30.0;
/// The saved date order is replaced if at least this proportion of the distinct dates is invalid under it.
const MIN_INVALID_DATE_PROPORTION: f64 = 0.1;

/// Returns `saved_options` with the decimal mark and date order of the column `name` in
/// `source_table`.
///
/// `fitted_magnitudes` bounds the column's absolute values in the training table, if they are
/// known.
pub fn adapt_parse_options(
    source_table: &SourceTable,
    name: &str,
    saved_options: &Typing,
    fitted_magnitudes: Option<RangeInclusive<f64>>,
) -> Typing {
    let mut adapted_options = saved_options.clone();
    let unconstrained_options =
        Typing { decimal_mark: None, date_order: None, ..saved_options.clone() };
    let text_index = source_table
        .find_column(name)
        .filter(|&index| source_table.get_typed_column(index).is_none());
    let Some(Ok(source)) = text_index
        .map(|index| ColumnSource::new(source_table, index, &unconstrained_options, true))
    else {
        return adapted_options;
    };
    if matches!(saved_options.kind, Some(Kind::Number | Kind::Circular)) {
        adapted_options.decimal_mark =
            select_decimal_mark(&source, saved_options.decimal_mark, fitted_magnitudes);
    }
    if let Some(order) = saved_options.date_order {
        adapted_options.date_order = Some(select_date_order(&source, order));
    }
    adapted_options
}

fn select_decimal_mark(
    source: &ColumnSource,
    saved_mark: Option<DecimalMark>,
    fitted_magnitudes: Option<RangeInclusive<f64>>,
) -> Option<DecimalMark> {
    // A cell such as `3.25` is valid under one mark only.
    let mut unambiguous_marks = source.iter_cells().filter_map(detect_unambiguous_mark).peekable();
    if let Some(&first_mark) = unambiguous_marks.peek() {
        return saved_mark.map(|saved_mark| {
            if unambiguous_marks.contains(&saved_mark) { saved_mark } else { first_mark }
        });
    }
    if !source.iter_cells().any(|cell| cell.contains(['.', ','])) {
        return saved_mark;
    }
    let cells =
        source.get_distinct_cells().iter().filter(|cell| !source.is_declared_missing(cell.text));
    let numbers = cells.filter_map(|cell| NumberLiteral::parse(cell.text)).collect_vec();
    let Some(observed_mark) = numbers.iter().find_map(NumberLiteral::find_ambiguous_mark) else {
        return saved_mark;
    };
    let (inferred_mark, is_uncertain) = decimal_mark::infer_decimal_mark(source, numbers.iter());
    let file_mark = source.source_table.layout().decimal_mark;
    let Some(fitted_range) = fitted_magnitudes else { return file_mark.or(saved_mark) };

    // The two interpretations differ by a factor of 1,000, so the fitted values can decide.
    let count_above = |mark: DecimalMark, bound: f64| {
        let ambiguous_numbers =
            numbers.iter().filter(|number| number.find_ambiguous_mark().is_some());
        let values = ambiguous_numbers.filter_map(|number| number.compute_value(mark, 0));
        values.filter(|value| value.abs() > bound).count()
    };
    let (as_decimals, as_thousands) = (observed_mark, observed_mark.to_opposite());
    let is_median_too_large =
        2 * count_above(as_thousands, MAX_MEDIAN_RATIO * fitted_range.end()) > numbers.len();
    let can_be_thousands = !is_median_too_large
        && count_above(as_thousands, MAX_OUTLIER_RATIO * fitted_range.end()) == 0;
    let is_conflict = match saved_mark {
        Some(saved_mark) => saved_mark != inferred_mark,
        None => is_uncertain && inferred_mark == as_decimals,
    };
    if is_conflict {
        return Some(if can_be_thousands { as_thousands } else { as_decimals });
    }
    // The saved and inferred marks agree. Implausible values override them only if no other column
    // confirms the mark.
    let is_implausible = match inferred_mark == as_thousands {
        true => is_median_too_large,
        false => {
            can_be_thousands
                && count_above(as_decimals, fitted_range.start() / MAX_OUTLIER_RATIO) == 0
        }
    };
    if is_implausible && file_mark.is_none() {
        Some(inferred_mark.to_opposite())
    } else {
        saved_mark
    }
}

fn select_date_order(source: &ColumnSource, saved_order: DateOrder) -> DateOrder {
    let dates = source.get_distinct_cells().iter().filter_map(|cell| DateLiteral::parse(cell.text));
    let dates = dates.filter(DateLiteral::is_ambiguous).collect_vec();
    let count_invalid =
        |order| dates.iter().filter(|date| date.to_epoch_days(order).is_none()).count();
    if (count_invalid(saved_order) as f64) < MIN_INVALID_DATE_PROPORTION * dates.len() as f64 {
        return saved_order;
    }
    let candidates = [saved_order, DateOrder::DayFirst, DateOrder::MonthFirst];
    candidates.into_iter().find(|&order| count_invalid(order) == 0).unwrap_or(saved_order)
}
