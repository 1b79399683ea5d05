//! Infers the measurement level of an integer column: quantitative, ordinal or nominal.

use itertools::Itertools;
use motley_readers::MeasurementLevel;

use super::name_hints::{self, NameHint};
use super::source::ColumnSource;
use super::{ParsedColumn, ordinal_scales};
use crate::data::is_digits;
use crate::read::cell::{missing, number};
use crate::read::{DecimalMark, TypeReason};

/// A column with more distinct values than this is nominal only if its name identifies it as a
/// code.
const MAX_CODE_COUNT: usize = 60;
/// SPSS declares an integer column with fewer distinct values than this as nominal by default.
const SPSS_MIN_SCALE_VALUE_COUNT: usize = 24;
/// Integers from 1 up to at most this value are ambiguous: they could be codes, ratings or counts.
const MAX_AMBIGUOUS_CODE: usize = 12;

/// The inferred measurement level of a numeric column.
pub(crate) enum NumberInterpretation {
    Quantitative,

    Ordinal(TypeReason),
    Nominal(TypeReason),
    Ambiguous,
}

/// Infers the measurement level of `parsed_column` from its distinct values, name, labels and file
/// metadata.
pub(crate) fn infer_measurement_level(
    source: &ColumnSource,
    parsed_column: &ParsedColumn,
) -> NumberInterpretation {
    let Some(numbers) = parsed_column.iter_integers() else {
        return NumberInterpretation::Quantitative;
    };
    let mut values = Vec::new();
    for number in numbers {
        if let Err(index) = values.binary_search_by(|value: &f64| value.total_cmp(&number)) {
            values.insert(index, number);
        }
        if values.len() > MAX_CODE_COUNT {
            break;
        }
    }
    let declared_level = source.get_metadata().and_then(|metadata| metadata.measurement_level);
    let labels: Option<Vec<_>> =
        values.iter().map(|&value| source.find_value_label(value).cloned()).collect();
    let is_quantity = name_hints::is_quantity(source.name);
    let is_identifying = matches!(
        name_hints::classify_name(source),
        NameHint::EntityId | NameHint::Identifier | NameHint::Postcode
    );
    let max_value = values.last().copied().unwrap_or_default();
    match values[..] {
        [0.0, 1.0] => NumberInterpretation::Nominal(TypeReason::ZeroOrOne),
        [] | [_] => NumberInterpretation::Quantitative,
        _ if is_identifying => NumberInterpretation::Nominal(TypeReason::NominalName),
        _ if source.is_plain_mode || values.len() > MAX_CODE_COUNT => {
            NumberInterpretation::Quantitative
        }
        [1.0, 2.0] => NumberInterpretation::Nominal(TypeReason::OneOrTwo),
        [_, _, _, ..] if declared_level == Some(MeasurementLevel::Ordinal) => {
            NumberInterpretation::Ordinal(TypeReason::DeclaredOrdinal)
        }
        [_, _, _, ..] if labels.as_deref().is_some_and(has_monotonic_ranks) => {
            NumberInterpretation::Ordinal(TypeReason::OrdinalLabels)
        }
        _ if declared_level == Some(MeasurementLevel::Nominal)
            && is_nominal_confirmed(source, &values) =>
        {
            NumberInterpretation::Nominal(TypeReason::DeclaredNominal)
        }
        _ if name_hints::is_nominal(source.name)
            && source.source_table.row_count() >= 2 * values.len() =>
        {
            NumberInterpretation::Nominal(TypeReason::NominalName)
        }
        _ if labels.is_some() && is_in_battery(source, max_value) => {
            NumberInterpretation::Ordinal(TypeReason::BatteryItem)
        }
        _ if labels.is_some() => NumberInterpretation::Nominal(TypeReason::LabeledValues),
        [1.0, _, _, ..]
            if max_value <= MAX_AMBIGUOUS_CODE as f64
                && source.source_table.row_count() >= 4 * values.len()
                && matches!(declared_level, None | Some(MeasurementLevel::Nominal))
                && !is_quantity
                && source
                    .get_metadata()
                    .is_none_or(|metadata| metadata.value_labels.is_empty())
                && !is_in_battery(source, max_value) =>
        {
            NumberInterpretation::Ambiguous
        }
        _ => NumberInterpretation::Quantitative,
    }
}

/// Returns whether there is evidence for a nominal measure other than the SPSS default. `values`
/// must be distinct and sorted.
fn is_nominal_confirmed(source: &ColumnSource, values: &[f64]) -> bool {
    let count_labeled = |values: &[f64]| {
        let labels = values.iter().filter_map(|&value| source.find_value_label(value));
        labels.filter(|label| !is_digits(label.trim())).count()
    };
    let is_fully_labeled = count_labeled(values) == values.len();
    if values.len() >= SPSS_MIN_SCALE_VALUE_COUNT {
        return is_fully_labeled || !name_hints::is_quantity(source.name);
    }
    // A rating scale labels its endpoints and perhaps its midpoint, or shares its labels with
    // the other items of its battery.
    let has_category_labels = is_fully_labeled || count_labeled(&values[1..values.len() - 1]) > 1;
    let has_same_labels = |&index: &usize| {
        let neighbor = source.source_table.get_column_metadata(index);
        neighbor.is_some_and(|neighbor| neighbor.value_labels.iter().eq(source.iter_value_labels()))
    };
    let neighbors = source.index.saturating_sub(2)..source.index + 3;
    let is_battery_item = neighbors.filter(has_same_labels).count() >= 3
        && is_in_battery(source, values[values.len() - 1]);
    has_category_labels && !is_battery_item
}

fn has_monotonic_ranks(labels: &[String]) -> bool {
    ordinal_scales::infer_ranks(labels)
        .is_some_and(|ranks| ranks.is_sorted() || ranks.iter().rev().is_sorted())
}

/// Returns whether at least two columns within two positions of `source` hold a rating scale whose
/// maximum is within 1 of `max_value`.
fn is_in_battery(source: &ColumnSource, max_value: f64) -> bool {
    let (source_table, max_value) = (source.source_table, max_value as u32);
    let has_same_scale = |&other_index: &usize| {
        let mut value_bitset = 0_u64;
        for cell in source_table
            .iter_cells(other_index)
            .map(str::trim)
            .filter(|cell| !missing::is_numeric_missing_token(cell))
        {
            match number::parse_plain_number(cell, DecimalMark::Point)
                .filter(|value| value.fract() == 0.0)
            {
                Some(scale_point @ 0.0..64.0) => value_bitset |= 1 << scale_point as u32,
                Some(_) => {}
                None => return false,
            }
        }
        // The scale ends with the first run of consecutive values. Larger values may be
        // non-response codes.
        let min_value = value_bitset.trailing_zeros();
        min_value <= 3
            && (min_value + (value_bitset >> min_value).trailing_ones() - 1).abs_diff(max_value)
                <= 1
    };
    let neighbors =
        source.index.saturating_sub(2)..source_table.column_names().len().min(source.index + 3);
    max_value >= 4
        && neighbors
            .filter(|&index| index != source.index)
            .filter(has_same_scale)
            .next_tuple::<(_, _)>()
            .is_some()
}
