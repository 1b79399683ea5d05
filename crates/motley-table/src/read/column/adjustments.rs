//! Changes that the parse options make to a column's values: filling blanks, converting a unit and
//! merging levels.

use std::collections::HashMap;

use itertools::Itertools;

use super::source::ColumnSource;
use super::{ParsedColumn, has_response};
use crate::data::{Kind, MISSING_CODE, Values, is_digits, normalize_level};

/// Applies the blank value, unit conversion and recodes in the options of `source` to `parsed_column`.
pub(crate) fn apply_adjustments(
    source: &ColumnSource,
    mut parsed_column: ParsedColumn,
) -> ParsedColumn {
    match parsed_column.kind {
        Kind::Number => adjust_numbers(source, &mut parsed_column),
        Kind::Category | Kind::Ordered if !source.parse_options.recodes.is_empty() => {
            recode_levels(source, &mut parsed_column);
        }
        _ => {}
    }
    parsed_column
}

fn adjust_numbers(source: &ColumnSource, parsed_column: &mut ParsedColumn) {
    let (source_table, options) = (source.source_table, source.parse_options);
    let Values::Numbers(numbers) = &mut parsed_column.column.values else { return };
    if let Some(conversion) = options.conversion {
        for number in numbers.iter_mut() {
            *number = conversion.convert_value(*number);
        }
    }
    if let Some(blank_value) = options.blank_value {
        let rank_columns = options
            .ranked_with
            .iter()
            .filter_map(|name| source_table.find_column(name))
            .collect_vec();
        let is_answered = |row: usize| {
            rank_columns.is_empty()
                || rank_columns
                    .iter()
                    .any(|&column| has_response(source_table.get_cell(row, column)))
        };
        for (row, number) in numbers.iter_mut().enumerate() {
            if number.is_nan() && is_answered(row) {
                *number = blank_value;
            }
        }
    }
    if options.has_numeric_adjustments() {
        parsed_column.column.value_format =
            parsed_column.value_format.clone().refit_scale(parsed_column.as_numbers());
        let resolved_options = &mut parsed_column.resolved_options;
        (resolved_options.conversion, resolved_options.blank_value) =
            (options.conversion, options.blank_value);
        resolved_options.ranked_with.clone_from(&options.ranked_with);
    }
}

/// Replaces each recoded level. In an ordered column, a merged level has the position of its lowest
/// member.
fn recode_levels(source: &ColumnSource, parsed_column: &mut ParsedColumn) {
    let (recodes, is_ordered) =
        (&source.parse_options.recodes, parsed_column.kind == Kind::Ordered);
    let replacements: HashMap<_, _> =
        recodes.iter().map(|(level, new_level)| (normalize_level(level), new_level)).collect();
    let Values::Levels { levels, codes } = &mut parsed_column.column.values else { return };
    let replaced_levels = (levels.iter())
        .map(|level| replacements.get(&normalize_level(level)).copied().unwrap_or(level))
        .collect_vec();
    let unique_levels = replaced_levels.iter().unique_by(|level| normalize_level(level));
    let mut new_levels = unique_levels.map(|&level| level.clone()).collect_vec();
    if !is_ordered {
        new_levels.sort_by_cached_key(|level| normalize_level(level));
    }
    let codes_by_key: HashMap<_, _> =
        new_levels.iter().map(|level| normalize_level(level)).zip(0..).collect();
    let new_codes =
        replaced_levels.iter().map(|level| codes_by_key[&normalize_level(level)]).collect_vec();
    for code in codes.iter_mut().filter(|code| **code != MISSING_CODE) {
        *code = new_codes[*code as usize];
    }
    parsed_column.column.is_interval_scaled &= new_levels.iter().all(|level| is_digits(level));
    let original_levels = std::mem::replace(levels, new_levels);
    parsed_column.resolved_options.recodes.clone_from(recodes);
    if is_ordered {
        parsed_column.resolved_options.order = original_levels;
    }
}
