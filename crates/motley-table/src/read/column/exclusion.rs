//! Detects columns that are uninformative for clustering: identifiers, free text, constants and
//! nearly empty columns.

use itertools::Itertools;

use super::ParsedColumn;
use super::name_hints::{NameHint, classify_name};
use super::source::ColumnSource;
use crate::data::{Kind, MISSING_CODE, Values, find_min_max};
use crate::read::UnsuitableReason;
use crate::read::notice::truncate_text;

/// With fewer rows, all values of a column may be distinct by chance.
const MIN_IDENTIFIER_ROW_COUNT: usize = 10;
/// Maximum number of levels in a column that is clustered by default. It is large enough for a list
/// of countries.
const MAX_LEVEL_COUNT: usize = 250;

/// Returns the reason if the numeric `parsed_column` is a row number or an identifier.
pub(crate) fn detect_numeric_identifier(
    source: &ColumnSource,
    parsed_column: &ParsedColumn,
) -> Option<UnsuitableReason> {
    let numbers = parsed_column.iter_integers()?;
    let observed_count = parsed_column.as_numbers().len() - parsed_column.gaps();
    let (min, max) = find_min_max(numbers.clone())?;
    let range_size = max - min + 1.0;
    let hint = classify_name(source);
    if matches!(hint, NameHint::None | NameHint::Postcode) && range_size < observed_count as f64 {
        return None;
    }
    let distinct_count = numbers.sorted_unstable_by(f64::total_cmp).dedup().count();
    let is_unique = distinct_count == observed_count && observed_count > 1;

    let is_row_number = is_unique && range_size == observed_count as f64;
    let min_row_count = match (&hint, min <= 1.0) {
        (NameHint::EntityId | NameHint::Identifier | NameHint::PossibleIdentifier, _) => 3,
        (_, true) => MIN_IDENTIFIER_ROW_COUNT,
        (_, false) => 50,
    };
    // The expected number of equal pairs if the values were drawn uniformly from the range (the
    // birthday problem).
    let expected_ties = (observed_count as f64) * (observed_count as f64) / (2.0 * range_size);
    if is_row_number && observed_count >= min_row_count {
        Some(UnsuitableReason::RowNumbers)
    } else if hint.is_identifier() && 2 * distinct_count > observed_count && distinct_count > 2 {
        Some(UnsuitableReason::NumericIdentifier)
    } else if is_unique && expected_ties > 25.0 && (source.index == 0 || min >= range_size) {
        // Serial numbers come first, or start far from zero.
        Some(UnsuitableReason::UniqueIntegers)
    } else if hint == NameHint::PossibleIdentifier
        && observed_count >= MIN_IDENTIFIER_ROW_COUNT
        && 10 * distinct_count > 9 * observed_count
    {
        // A few records may have been entered twice.
        Some(if is_unique {
            UnsuitableReason::UniqueIntegers
        } else {
            UnsuitableReason::NumericIdentifier
        })
    } else {
        None
    }
}

/// Excludes a categorical `parsed_column` from clustering if it holds identifiers, URLs or free
/// text, or has too many levels.
pub(crate) fn screen_categorical_column(
    source: &ColumnSource,
    mut parsed_column: ParsedColumn,
) -> ParsedColumn {
    let levels = parsed_column.levels();
    let observed_count = source.source_table.row_count() - parsed_column.gaps();
    let is_majority = |predicate: fn(&str) -> bool| {
        2 * levels.iter().filter(|level| predicate(level)).count() > levels.len()
    };
    let has_high_cardinality =
        observed_count >= MIN_IDENTIFIER_ROW_COUNT && 2 * levels.len() > observed_count;
    let hint = classify_name(source);
    let min_row_count = match hint {
        NameHint::EntityId | NameHint::Identifier | NameHint::PossibleIdentifier => 3,
        _ => MIN_IDENTIFIER_ROW_COUNT,
    };
    let is_nearly_unique =
        observed_count >= min_row_count && 20 * levels.len() >= 19 * observed_count;
    let too_many_levels =
        UnsuitableReason::TooManyLevels { level_count: levels.len(), observed_count };

    if is_majority(is_url) {
        let kind = if is_nearly_unique { Kind::Identifier } else { Kind::Text };
        parsed_column.exclude_as(kind, UnsuitableReason::Urls)
    } else if has_high_cardinality && is_majority(|level| level.split_whitespace().count() > 5) {
        parsed_column.exclude_as(Kind::Text, UnsuitableReason::FreeText)
    } else if is_nearly_unique {
        let reason = match levels.len() == source.source_table.row_count() {
            true => UnsuitableReason::UniqueValues,
            false => UnsuitableReason::NearlyUniqueValues,
        };
        parsed_column.exclude_as(Kind::Identifier, reason)
    } else if hint.is_identifier() && levels.len() > 50 {
        parsed_column.exclude_as(Kind::Identifier, UnsuitableReason::TextIdentifier)
    } else if has_high_cardinality && levels.len() > 20 {
        parsed_column.exclude_as(Kind::Text, too_many_levels)
    } else {
        parsed_column.exclusion_reason =
            (levels.len() > MAX_LEVEL_COUNT).then_some(too_many_levels);
        parsed_column
    }
}

fn is_url(text: &str) -> bool {
    ["http://", "https://", "www."].iter().any(|prefix| text.starts_with(prefix))
}

/// Returns the reason if `parsed_column` is empty, constant or nearly empty.
pub(crate) fn find_exclusion_reason(
    parsed_column: &ParsedColumn,
    source: &ColumnSource,
) -> Option<UnsuitableReason> {
    let row_count = source.source_table.row_count();
    let observed_count = row_count - parsed_column.gaps();
    let constant_value = match &parsed_column.values {
        Values::Numbers(numbers) => {
            let constant = numbers.iter().filter(|number| !number.is_nan()).all_equal_value();
            constant.ok().map(|&number| parsed_column.show(number))
        }
        Values::Levels { levels, codes } => {
            let constant = codes.iter().filter(|&&code| code != MISSING_CODE).all_equal_value();
            constant.ok().map(|&code| truncate_text(&levels[code as usize]))
        }
        Values::Unread => None,
    };
    if observed_count == 0 {
        Some(UnsuitableReason::Empty)
    } else if let Some(value) = constant_value {
        Some(UnsuitableReason::Constant { value })
    } else if source.parse_options.kind.is_none()
        && !parsed_column.is_tick_box
        && 100 * (observed_count as u64) < 8 * row_count as u64
    {
        Some(UnsuitableReason::NearlyEmpty { observed_count, row_count })
    } else {
        None
    }
}
