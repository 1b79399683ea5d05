//! Detects sentinel values, such as 999 and -200, that encode missing data in numeric columns.

use itertools::Itertools;

use super::source::ColumnSource;
use super::{ParsedColumn, level_order, levels, name_hints, numbers};
use crate::data::{Kind, MISSING_CODE, Values, find_min_max};
use crate::read::notice::InferenceWarning;
use crate::read::{TypeReason, Typing};

/// Maximum number of sentinels at each end of the range. Surveys often use several, such as 997,
/// 998 and 999.
const MAX_SENTINEL_COUNT: usize = 5;
/// A sentinel that fills most rows is kept as a level if the number of other distinct values is in
/// this range: it then means "never", as in days since the last call. With fewer, it means "not
/// asked".
const INFORMATIVE_DISTINCT_COUNT_RANGE: std::ops::RangeInclusive<usize> = 13..=250;
/// With fewer rows, some points of a scale may be absent by chance.
const MIN_SCALE_ROW_COUNT: usize = 30;

/// A value and its row count.
type ValueCount = (f64, usize);

/// Replaces the sentinels in `parsed_column` with missing values. If a sentinel is informative, the
/// column is converted to ordinal instead.
pub(crate) fn replace_sentinels(
    source: &ColumnSource,
    mut parsed_column: ParsedColumn,
) -> ParsedColumn {
    if source.is_plain_mode
        || source.parse_options.gap_markers.is_some()
        || source.parse_options.blank_value.is_some()
        || parsed_column.value_format.is_currency()
    {
        return parsed_column;
    }
    let value_counts = count_values(parsed_column.as_numbers());
    let mut sentinels =
        find_sentinels(source, &value_counts, &|code| is_sentinel_in_neighbors(source, code));
    sentinels.retain(|&(code, _)| source.find_value_label(code).is_none());
    let (observed_count, regular_value_count) = (
        parsed_column.as_numbers().len() - parsed_column.gaps(),
        value_counts.len() - sentinels.len(),
    );
    let is_informative = |&(code, count): &ValueCount| {
        2 * count > observed_count
            && INFORMATIVE_DISTINCT_COUNT_RANGE.contains(&regular_value_count)
            && !is_sentinel_in_neighbors(source, code)
    };
    let informative_sentinel =
        sentinels.iter().position(is_informative).map(|index| sentinels.remove(index));
    for &(code, count) in &sentinels {
        if let Values::Numbers(numbers) = &mut parsed_column.column.values {
            for number in numbers.iter_mut().filter(|number| **number == code) {
                *number = f64::NAN;
            }
        }
        parsed_column.missing_markers.push(code.to_string());
        parsed_column.notices.push(
            source.create_notice(InferenceWarning::SentinelAsMissing { code, cell_count: count }),
        );
    }
    if !sentinels.is_empty() {
        parsed_column.column.value_format =
            parsed_column.value_format.clone().refit_scale(parsed_column.as_numbers());
    }
    let Some((code, cell_count)) =
        informative_sentinel.filter(|_| source.parse_options.kind.is_none())
    else {
        return parsed_column;
    };
    let mut ordinal_column = level_order::parse_as_ordered(
        source,
        levels::parse_categories(source, &parsed_column.missing_markers),
    );
    ordinal_column.reason = TypeReason::DominantSentinel { code };
    ordinal_column.notices = parsed_column.notices;
    ordinal_column
        .notices
        .push(source.create_notice(InferenceWarning::SentinelAsLevel { code, cell_count }));
    ordinal_column
}

/// Converts the numeric `parsed_column` to two levels: `code`, and any other value.
pub(crate) fn binarize_column(mut parsed_column: ParsedColumn, code: f64) -> ParsedColumn {
    let to_level_code =
        |&number: &f64| if number.is_nan() { MISSING_CODE } else { u32::from(number != code) };
    let values = Values::Levels {
        levels: vec![code.to_string(), format!("not {code}")],
        codes: parsed_column.as_numbers().iter().map(to_level_code).collect(),
    };
    (parsed_column.column.kind, parsed_column.column.values) = (Kind::Category, values);
    parsed_column.resolved_options.yes_no_code = Some(code);
    ParsedColumn { reason: TypeReason::Binarized { code }, ..parsed_column }
}

/// Returns whether `code` is a sentinel in a nearby column. If so, it is one in this column too,
/// regardless of its frequency.
fn is_sentinel_in_neighbors(source: &ColumnSource, code: f64) -> bool {
    const MAX_COLUMN_DISTANCE: usize = 10;
    let end = source.source_table.column_names().len().min(source.index + MAX_COLUMN_DISTANCE + 1);
    let neighbor_indices = (source.index.saturating_sub(MAX_COLUMN_DISTANCE)..end)
        .filter(|&index| index != source.index);
    let (parse_options, code_text) = (Typing::default(), code.to_string());
    neighbor_indices
        .filter_map(|index| {
            ColumnSource::new(source.source_table, index, &parse_options, false).ok()
        })
        .any(|neighbor| {
            neighbor.iter_cells().any(|cell| cell.starts_with(&code_text))
                && numbers::parse_as_numbers(&neighbor).is_ok_and(|parsed_column| {
                    let observed_count = parsed_column.as_numbers().len() - parsed_column.gaps();
                    let sentinels = find_sentinels(
                        &neighbor,
                        &count_values(parsed_column.as_numbers()),
                        &|_| false,
                    );
                    sentinels
                        .iter()
                        .any(|&(sentinel, count)| sentinel == code && 2 * count <= observed_count)
                })
        })
}

/// Returns the sorted distinct `numbers` with their counts, or an empty vector if neither the
/// minimum nor the maximum can be a sentinel.
fn count_values(numbers: &[f64]) -> Vec<ValueCount> {
    let iter_observed = || numbers.iter().copied().filter(|number| !number.is_nan());
    let can_be_sentinel = |value| has_sentinel_pattern(value) || is_single_digit_sentinel(value);
    match find_min_max(iter_observed()) {
        Some((min, max)) if can_be_sentinel(min) || can_be_sentinel(max) => {
            let value_runs = iter_observed().sorted_unstable_by(f64::total_cmp).dedup_with_count();
            value_runs.map(|(count, value)| (value, count)).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns the sentinels among `value_counts`, in ascending order. `is_known` returns whether
/// nearby columns use a given sentinel.
fn find_sentinels(
    source: &ColumnSource,
    value_counts: &[ValueCount],
    is_known: &dyn Fn(f64) -> bool,
) -> Vec<ValueCount> {
    let mut sentinels = find_scale_sentinels(source, value_counts, is_known).unwrap_or_default();
    let remaining_values = value_counts
        .iter()
        .copied()
        .filter(|value_count| !sentinels.contains(value_count))
        .collect_vec();
    let outlying_sentinels = find_outlying_sentinels(&remaining_values);
    if !sentinels.is_empty()
        || outlying_sentinels.iter().any(|&(code, count)| count > 1 || is_known(code))
    {
        sentinels.extend(outlying_sentinels);
    }
    sentinels.sort_by(|a, b| a.0.total_cmp(&b.0));
    sentinels
}

/// Finds sentinels such as 8, 9 and -1 that are separated from a short integer scale by at least
/// one unused value. Returns `None` if there is no such scale.
fn find_scale_sentinels(
    source: &ColumnSource,
    value_counts: &[ValueCount],
    is_known: &dyn Fn(f64) -> bool,
) -> Option<Vec<ValueCount>> {
    let (values_below, non_negative_values) =
        value_counts.split_at(value_counts.partition_point(|value_count| value_count.0 < 0.0));
    let is_candidate =
        |&(value, _): &ValueCount| has_sentinel_pattern(value) || is_single_digit_sentinel(value);
    let is_scale_end = |&index: &usize| {
        index == non_negative_values.len()
            || non_negative_values[index].0 - non_negative_values[index - 1].0 >= 2.0
                && non_negative_values[index..].iter().all(is_candidate)
    };
    let (scale, values_above) =
        non_negative_values.split_at((2..=non_negative_values.len().min(11)).find(is_scale_end)?);
    let ((scale_min, _), (scale_max, count_at_max)) = (scale[0], scale[scale.len() - 1]);
    let is_scale = scale_min <= 2.0
        && scale_max - scale_min <= scale.len() as f64
        && value_counts.iter().all(|value_count| value_count.0.fract() == 0.0);
    let row_count: usize = scale.iter().map(|value_count| value_count.1).sum();
    let has_enough_rows = row_count >= MIN_SCALE_ROW_COUNT;
    // A count variable is sparse near its maximum, so it may skip a value there by chance.
    let is_clear_sentinel = |&(code, count): &ValueCount| {
        let has_sharp_cutoff = (20 * count_at_max >= row_count || count > count_at_max)
            && !name_hints::is_quantity(source.name)
            || code - scale_max >= 2.0 * (scale_max - scale_min) && scale_max <= 2.0;
        count > 1 && (code > 9.0 || code == 9.0 && has_enough_rows && has_sharp_cutoff)
    };
    let iter_single_digit =
        || values_above.iter().filter(|value_count| is_single_digit_sentinel(value_count.0));
    let has_sentinels_above = iter_single_digit()
        .any(|value_count| is_clear_sentinel(value_count) || is_known(value_count.0))
        || iter_single_digit().next().is_some()
            && values_above.iter().any(is_clear_sentinel)
            && 20 * count_at_max >= row_count;
    let is_symmetric = values_below.iter().any(|value_count| value_count.0 == -scale_max);
    let is_separated = values_below
        .last()
        .is_some_and(|value_count| scale_min >= 1.0 && !is_symmetric || value_count.0 <= -7.0);
    let has_sentinels_below = is_separated
        && values_below.iter().all(is_candidate)
        && values_below.iter().any(|&(code, count)| has_enough_rows && count > 1 || is_known(code));
    let sides = [(values_below, has_sentinels_below), (values_above, has_sentinels_above)];
    is_scale
        .then(|| sides.into_iter().filter(|side| side.1).flat_map(|side| side.0).copied().collect())
}

/// Returns the sentinel-like values that are far below or above all others.
fn find_outlying_sentinels(value_counts: &[ValueCount]) -> Vec<ValueCount> {
    let is_candidate = |&&(value, _): &&ValueCount| has_sentinel_pattern(value);
    let low_count = value_counts
        .iter()
        .take(MAX_SENTINEL_COUNT)
        .take_while(|value_count| value_count.0 < 0.0 && is_candidate(value_count))
        .count();
    let high_count = value_counts
        .iter()
        .rev()
        .take(MAX_SENTINEL_COUNT)
        .take_while(|value_count| value_count.0 > 0.0 && is_candidate(value_count))
        .count();

    // Select the largest set of candidates that are all far from the remaining values.
    let splits = (0..=low_count)
        .cartesian_product(0..=high_count)
        .filter(|(low_count, high_count)| low_count + high_count + 2 <= value_counts.len());
    let splits = splits.sorted_by_key(|(low_count, high_count)| low_count + high_count).rev();
    let partitions = splits.map(|(low_count, high_count)| {
        let (values_below, remaining_values) = value_counts.split_at(low_count);
        let (remaining_values, values_above) =
            remaining_values.split_at(remaining_values.len() - high_count);
        ([values_below, values_above].concat(), remaining_values)
    });
    let mut valid_partitions = partitions.filter(|(codes, remaining_values)| {
        codes.iter().all(|&(code, _)| is_outlying(code, remaining_values))
    });
    valid_partitions.next().map(|(codes, _)| codes).unwrap_or_default()
}

fn is_single_digit_sentinel(value: f64) -> bool {
    value.fract() == 0.0 && ((7.0..=9.0).contains(&value) || (-9.0..0.0).contains(&value))
}

/// Returns whether `value` has a typical sentinel pattern, such as 99, 998, 999.9, 888 or 988888.
/// Negative values such as -1, -9, -66 and -200 also match.
fn has_sentinel_pattern(value: f64) -> bool {
    let text = value.abs().to_string();
    let (integer_part, decimals) = text.split_once('.').unwrap_or((&text, ""));
    let consists_of = |digits: &str, digit: char| digits.chars().all(|c| c == digit);
    let (stem, last) = integer_part.split_at(integer_part.len() - 1);
    let is_long_run = integer_part.len() > 3 && integer_part.chars().all(|digit| digit >= '7');
    let is_run = !stem.is_empty()
        && consists_of(decimals, '9')
        && (consists_of(stem, '9') && last >= "6"
            || consists_of(integer_part, '8')
            || consists_of(integer_part, '7')
            || is_long_run);
    let is_round = integer_part.len() > 2 && consists_of(&integer_part[1..], '0');
    is_run
        || value < 0.0
            && decimals.is_empty()
            && (is_round || matches!(integer_part, "1" | "7" | "8" | "9" | "55" | "66"))
}

/// Returns whether `code` is far from `remaining_values`, which must be sorted and have at least
/// two elements.
fn is_outlying(code: f64, remaining_values: &[ValueCount]) -> bool {
    let (min, max) = (remaining_values[0].0, remaining_values[remaining_values.len() - 1].0);
    let range = max - min;
    let distance = (min - code).max(code - max);
    if code < 0.0 && min >= 0.0 && remaining_values.len() >= 10 {
        // If no other value is negative, a negative code need only be well separated from the
        // lowest values.
        let mean_spacing = (remaining_values[9].0 - min) / 9.0;
        return distance >= 5.0 * mean_spacing.min(range / remaining_values.len() as f64).max(1.0);
    }
    // A long-tailed distribution needs a larger distance, because a valid value may be several
    // times the previous one.
    let total_count: usize = remaining_values.iter().map(|&(_, count)| count).sum();
    let mut cumulative_count = 0;
    let upper_quartile = remaining_values.iter().find(|&&(_, count)| {
        cumulative_count += count;
        4 * cumulative_count >= 3 * total_count
    });
    let has_long_tail = upper_quartile.is_some_and(|&(value, _)| 10.0 * (value - min) < range);
    distance >= range * if has_long_tail { 8.0 } else { 2.0 }
}
