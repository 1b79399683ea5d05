//! Infers whether the decimal mark of a column is a point or a comma.

use super::source::ColumnSource;
use crate::data::is_digits;
use crate::read::cell::number::{Magnitude, NumberLiteral};
use crate::read::{DecimalMark, Separator};

/// Returns the decimal mark that the file's format and other columns imply, if any.
pub(crate) fn get_expected_decimal_mark(source: &ColumnSource) -> Option<DecimalMark> {
    let layout = source.source_table.layout();
    match layout.separator {
        None => Some(DecimalMark::Point),
        Some(Separator::Comma) => layout.decimal_mark.or(Some(DecimalMark::Point)),
        Some(_) => layout.decimal_mark,
    }
}

/// Infers the decimal mark from `numbers` and the file layout. Returns the mark and whether it is
/// uncertain.
pub(crate) fn infer_decimal_mark<'a>(
    source: &ColumnSource,
    numbers: impl Iterator<Item = &'a NumberLiteral<'a>> + Clone,
) -> (DecimalMark, bool) {
    if let Some(mark) = source.parse_options.decimal_mark {
        return (mark, false);
    }
    let count_votes = |mark| {
        numbers.clone().filter(|number| number.find_unambiguous_mark() == Some(mark)).count()
    };
    let (point_count, comma_count) =
        (count_votes(DecimalMark::Point), count_votes(DecimalMark::Comma));
    if point_count + comma_count > 0 {
        let mark = if comma_count > point_count { DecimalMark::Comma } else { DecimalMark::Point };
        return (mark, point_count > 0 && comma_count > 0);
    }
    let has_ambiguous_mark =
        |mark| numbers.clone().any(|number| number.find_ambiguous_mark() == Some(mark));
    let observed_mark = if has_ambiguous_mark(DecimalMark::Point) {
        DecimalMark::Point
    } else {
        DecimalMark::Comma
    };
    let layout = source.source_table.layout();
    if let Some(mark) = get_expected_decimal_mark(source) {
        // A point as thousands separator is rare, so it is reported as uncertain even if the file
        // implies it.
        let is_certain = mark == observed_mark || layout.decimal_mark == Some(DecimalMark::Point);
        return (mark, !is_certain);
    }
    // The character is probably a thousands separator if every number that contains it ends in
    // `00`, or if plain integers such as `950` occur together with a trailing zero as in `1.250`.
    let digits = numbers.clone().filter_map(|number| match number.magnitude {
        Magnitude::Digits(digits, _) => Some(digits),
        _ => None,
    });
    let mut digits_with_separator = digits.clone().filter(|digits| !is_digits(digits));
    let is_thousands_separator = digits_with_separator.clone().all(|digits| digits.ends_with("00"))
        || digits.clone().any(is_digits)
            && digits_with_separator.any(|digits| digits.ends_with('0'));
    let default_mark = match layout.separator {
        Some(Separator::Semicolon) => observed_mark,
        _ => DecimalMark::Point,
    };
    (if is_thousands_separator { observed_mark.to_opposite() } else { default_mark }, true)
}
