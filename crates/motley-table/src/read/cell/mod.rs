//! Parsers for single cells. Ambiguous cells are resolved at the column level.

pub(crate) mod date;
pub(crate) mod duration;
pub(crate) mod keywords;
pub(crate) mod missing;
pub(crate) mod number;
pub(crate) mod position;
pub(crate) mod unit;

use date::DateLiteral;
use number::{Magnitude, NumberLiteral};

use super::{DateOrder, DecimalMark};
use crate::data::trim_cell;

/// Returns whether the trimmed `cell` parses as a number, date or time under any decimal mark or
/// date order.
pub(crate) fn is_number_or_date(cell: &str) -> bool {
    let is_date =
        |date: DateLiteral| DateOrder::ALL.iter().any(|&order| date.to_epoch_days(order).is_some());
    NumberLiteral::parse(cell).is_some()
        || DateLiteral::parse(cell).is_some_and(is_date)
        || date::parse_time(cell).is_some()
        || number::normalize_full_width(cell)
            .is_some_and(|ascii_cell| NumberLiteral::parse(&ascii_cell).is_some())
}

/// Returns whether `cell`, which starts with a sign, is a number rather than a spreadsheet formula.
pub fn is_signed_number(cell: &str) -> bool {
    let is_not_sum = |number: NumberLiteral| !matches!(number.magnitude, Magnitude::Sum(_));
    number::parse_plain_number(cell, DecimalMark::Point).is_some()
        || NumberLiteral::parse(trim_cell(cell)).is_some_and(is_not_sum)
}
