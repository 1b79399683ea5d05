//! Detects and parses a circular column: times of day, hours, months or bearings.

use super::name_hints::find_named_cycle;
use super::source::{ColumnSource, ParsedCells};
use super::{ParsedColumn, numbers, sentinels};
use crate::data::{Cycle, CycleUnit, Kind, ValueFormat, Values, find_min_max};
use crate::read::cell::position::{NOTATIONS, parse_position};
use crate::read::{ReadError, TypeReason};

/// Fewer names than this may be the codes of regions, or a few survey waves.
const MIN_DISTINCT_NAME_COUNT: usize = 6;
/// Numbers that the user declares circular are degrees if their maximum exceeds this value.
const MAX_STEP_VALUE: f64 = 60.0;

/// Returns whether the levels of `parsed_column` are compass points, or names of months that include
/// December and January.
pub(crate) fn has_circular_levels(parsed_column: &ParsedColumn) -> bool {
    let levels = parsed_column.levels();
    let parse_levels = |cycle| -> Option<Vec<f64>> {
        levels.iter().map(|level| parse_position(cycle, level)).collect()
    };
    levels.len() >= MIN_DISTINCT_NAME_COUNT
        && (parse_levels(Cycle::DEGREES).is_some()
            || parse_levels(Cycle::MONTHS)
                .is_some_and(|months| months.contains(&1.0) && months.contains(&12.0)))
}

/// Returns the cycle that the name of `source` suggests, if `numbers` span it and do not exceed it.
pub(crate) fn infer_numeric_cycle(source: &ColumnSource, numbers: &[f64]) -> Option<Cycle> {
    let cycle = find_named_cycle(source.name)?;
    let (min, max) = find_min_max(numbers.iter().copied())?;
    let (end, margin) = (cycle.start + cycle.period, cycle.period / 12.0);
    // Midnight and north may be written as the end of the cycle, but no month is 13.
    let max_value = if cycle.unit == CycleUnit::Month { cycle.period } else { end };
    ((cycle.start..=cycle.start + margin).contains(&min)
        && (end - 1.5 * margin..=max_value).contains(&max))
    .then_some(cycle)
}

/// Parses `source` as a circular column, in the notation that suits its cells.
///
/// # Errors
/// Returns [`ReadError::WrongKind`] if there are non-missing cells and none is valid.
pub(crate) fn parse_as_circular(source: &ColumnSource) -> Result<ParsedColumn, ReadError> {
    let count_valid = |cells: &ParsedCells| cells.iter_valid(source).count();
    let candidates = NOTATIONS.map(|(cycle, parse_cell)| {
        (cycle, source.parse_distinct_cells(|_, cell| parse_cell(cell)))
    });
    let best_candidate = candidates.into_iter().max_by_key(|(_, cells)| count_valid(cells));
    if let Some((cycle, cells)) = best_candidate.filter(|(_, cells)| count_valid(cells) > 0) {
        let values = Values::Numbers(cells.to_row_values(source));
        let plain_kind =
            if cycle.unit == CycleUnit::TimeOfDay { Kind::Date } else { Kind::Category };
        let mut parsed_column = ParsedColumn::new(source, plain_kind, values, TypeReason::Numbers);
        parsed_column.missing_markers = cells.collect_missing_markers(source);
        parsed_column.notices = cells.report_invalid_cells(source, Kind::Circular);
        return Ok(convert_to_circular(source, parsed_column, cycle));
    }
    let parsed_column = sentinels::replace_sentinels(source, numbers::parse_as_numbers(source)?);
    let (min, max) = find_min_max(parsed_column.as_numbers().iter().copied()).unwrap_or_default();
    let cycle = find_named_cycle(source.name).unwrap_or(match max > MAX_STEP_VALUE {
        true => Cycle::DEGREES,
        false => {
            Cycle::new(CycleUnit::Number, min.floor(), (max.floor() - min.floor() + 1.0).min(1e6))
        }
    });
    Ok(convert_to_circular(source, parsed_column, cycle))
}

/// Makes `parsed_column`, whose values are numbers, circular. A cycle in the parse options replaces `cycle`.
pub(crate) fn convert_to_circular(
    source: &ColumnSource,
    mut parsed_column: ParsedColumn,
    cycle: Cycle,
) -> ParsedColumn {
    let cycle =
        source.parse_options.cycle.unwrap_or_else(|| cycle.fit_origin(parsed_column.as_numbers()));
    let values =
        parsed_column.as_numbers().iter().map(|&value| cycle.to_stored_value(value)).collect();
    let (plain_kind, column) = (parsed_column.kind, &mut parsed_column.column);
    (column.kind, column.values) = (Kind::Circular, Values::Numbers(values));
    column.value_format = ValueFormat::Circular(cycle);
    ParsedColumn { reason: TypeReason::Circular { cycle, plain_kind }, ..parsed_column }
}
