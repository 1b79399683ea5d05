//! Finds the condition on one column that best separates two sets of rows, among those that cover
//! enough of the first.

use itertools::Itertools;
use motley_analysis::explanation::Condition;
use motley_table::data::{Column, Kind, ValueFormat};

/// The maximum number of levels that a condition lists.
const MAX_LEVEL_COUNT: usize = 3;
/// The loss of effect for each further level or bound, and for a negation, which are harder to read.
const COMPLEXITY_PENALTY: f64 = 0.08;

/// If fewer of the other rows have a value, an effect is reduced in proportion, down to the factor
/// `MIN_RELIABILITY`.
const MIN_PRESENT_PROPORTION: f64 = 0.3;
const MIN_RELIABILITY: f64 = 0.1;

/// The index and weight of each of a set of rows.
pub(super) type WeightedRows = [(usize, f32)];

/// The rows that a part should match, and those that it should not.
#[derive(Clone, Copy)]
pub(super) struct Contrast<'a> {
    pub cluster_rows: &'a WeightedRows,
    pub other_rows: &'a WeightedRows,
    /// The proportion of `cluster_rows` that a part must match.
    pub min_coverage: f64,
}

/// A distinct value, with its proportions of the cluster's rows and of the other rows.
pub(super) type ValueProportions = (f64, [f64; 2]);

impl Contrast<'_> {
    /// Returns the proportion of the cluster's rows minus that of the other rows that satisfy
    /// `is_match`, or `None` if the first is below `min_coverage`. Other rows that are missing in
    /// `column` are ignored, so that a value is not distinctive only because it is present.
    pub(super) fn compute_effect(
        self,
        column: Option<&Column>,
        is_match: impl Fn(usize) -> bool,
    ) -> Option<f64> {
        let coverage = compute_proportion(self.cluster_rows, &is_match);
        if coverage < self.min_coverage {
            return None;
        }
        let is_present = |row| column.is_none_or(|column| column.values.get(row).is_some());
        let present_proportion = compute_proportion(self.other_rows, is_present);
        let other_proportion = compute_proportion(self.other_rows, &is_match)
            / present_proportion.max(f64::MIN_POSITIVE);
        let reliability = (present_proportion / MIN_PRESENT_PROPORTION).clamp(MIN_RELIABILITY, 1.0);
        Some((coverage - other_proportion.min(1.0)) * reliability)
    }

    /// Returns the distinct non-missing values of `column` in ascending order. The proportions of
    /// the other rows are of those that have a value.
    pub(super) fn tabulate(self, column: &Column) -> Vec<ValueProportions> {
        let mut entries = Vec::new();
        for (side, rows) in [self.cluster_rows, self.other_rows].into_iter().enumerate() {
            let is_counted = |row: usize| side == 0 || column.values.get(row).is_some();
            let total_weight = sum_weights(rows.iter().filter(|&&(row, _)| is_counted(row)));
            entries.extend(rows.iter().filter_map(|&(row, weight)| {
                let mut proportions = [0.0; 2];
                proportions[side] = f64::from(weight) / total_weight;
                // Adding zero normalizes −0 to 0.
                Some((column.values.get(row)? + 0.0, proportions))
            }));
        }
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let merge_equal = |a: ValueProportions, b: ValueProportions| match a.0 == b.0 {
            true => Ok((a.0, [a.1[0] + b.1[0], a.1[1] + b.1[1]])),
            false => Err((a, b)),
        };
        entries.into_iter().coalesce(merge_equal).collect()
    }
}

/// Returns the weighted proportion of `rows` that satisfy `is_match`, or 0 if there are none.
pub(super) fn compute_proportion(rows: &WeightedRows, is_match: impl Fn(usize) -> bool) -> f64 {
    sum_weights(rows.iter().filter(|&&(row, _)| is_match(row)))
        / sum_weights(rows.iter()).max(f64::MIN_POSITIVE)
}

pub(super) fn sum_weights<'a>(rows: impl Iterator<Item = &'a (usize, f32)>) -> f64 {
    rows.map(|&(_, weight)| f64::from(weight)).sum()
}

/// Finds the best few of the nominal `levels`, or the best one to negate, with the penalty for
/// its complexity. Only levels that satisfy `is_allowed` are named.
pub(super) fn find_level_condition(
    levels: &[ValueProportions],
    min_coverage: f64,
    is_allowed: impl Fn(f64) -> bool,
) -> Option<(Condition, f64)> {
    let compute_effect = |level: &ValueProportions| level.1[0] - level.1[1];
    let totals = [0, 1].map(|side| levels.iter().map(|level| level.1[side]).sum::<f64>());
    let allowed_levels = levels.iter().filter(|level| is_allowed(level.0));
    let top_levels = (allowed_levels.clone())
        .k_largest_by(MAX_LEVEL_COUNT + 1, |a, b| a.1[0].total_cmp(&b.1[0]))
        .filter(|level| level.1[0] > 0.0);
    let level_sets = top_levels.powerset().filter(|set| {
        (1..=MAX_LEVEL_COUNT.min(levels.len() - 1).max(1)).contains(&set.len())
            && set.iter().map(|level| level.1[0]).sum::<f64>() >= min_coverage
    });
    let positive_conditions = level_sets.map(|set| {
        let codes = set.iter().map(|level| level.0).sorted_by(f64::total_cmp).collect_vec();
        let penalty = COMPLEXITY_PENALTY * (set.len() - 1) as f64;
        (Condition::OneOf(codes), penalty, set.into_iter().map(compute_effect).sum::<f64>())
    });
    let negations = allowed_levels
        .filter(|level| levels.len() > 2 && totals[0] - level.1[0] >= min_coverage)
        .map(|level| {
            let effect = totals[0] - totals[1] - compute_effect(level);
            (Condition::NotEqual(level.0), 1.9 * COMPLEXITY_PENALTY, effect)
        });
    let best =
        positive_conditions.chain(negations).max_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)));
    best.map(|(condition, penalty, _)| (condition, penalty))
}

/// Finds the best range of the ordered `values` of `column`, in O(`values.len()`). Its bounds are
/// rounded outwards to values that are displayed exactly.
pub(super) fn find_range_condition(
    column: &Column,
    values: &[ValueProportions],
    min_coverage: f64,
) -> Option<Condition> {
    let mut sums = vec![[0.0; 2]];
    for (_, proportions) in values {
        let previous = sums[sums.len() - 1];
        sums.push([0, 1].map(|side| previous[side] + proportions[side]));
    }
    let get_effect = |index: usize| sums[index][0] - sums[index][1];
    let compute_score = |&(start, end): &(usize, usize)| {
        let is_closed = start > 0 && end < values.len() && end > start + 1;
        get_effect(end) - get_effect(start) - if is_closed { COMPLEXITY_PENALTY } else { 0.0 }
    };
    // For each end, the best start is the running minimum of the effect over the feasible starts.
    let (mut next_start, mut best_start, mut ranges) = (0, 0, Vec::new());
    for end in 1..=values.len() {
        while next_start < end && sums[end][0] - sums[next_start][0] >= min_coverage {
            if get_effect(next_start) <= get_effect(best_start) {
                best_start = next_start;
            }
            next_start += 1;
        }
        if next_start > 0 {
            ranges.extend([(best_start, end), (0, end)]);
        }
    }
    let (start, end) =
        ranges.into_iter().max_by(|a, b| compute_score(a).total_cmp(&compute_score(b)))?;
    let find_quantile = |probability: f64| {
        values[sums[1..].partition_point(|sum| sum[0] < probability * sums[values.len()][0])].0
    };
    let spread = find_quantile(0.75) - find_quantile(0.25);
    let low = round_bound(column, values[start].0, spread, f64::floor);
    let high = round_bound(column, values[end - 1].0, spread, f64::ceil);
    Some(match (start == 0, end == values.len()) {
        _ if low == high => Condition::OneOf(vec![low]),
        _ if high - low == 1.0 && values.iter().all(|(value, _)| value.fract() == 0.0) => {
            Condition::OneOf(vec![low, high])
        }
        _ if column.kind == Kind::Circular || column.is_possibly_nominal => {
            Condition::Between(low, high)
        }
        (true, false) => Condition::AtMost(high),
        (false, true) => Condition::AtLeast(low),
        _ => Condition::Between(low, high),
    })
}

/// Applies `round` to `bound` at a decimal position that is small against `spread`, and that the
/// format of `column` displays.
fn round_bound(column: &Column, bound: f64, spread: f64, round: fn(f64) -> f64) -> f64 {
    let is_number = matches!(column.value_format, ValueFormat::Number { .. });
    if column.kind != Kind::Number || !is_number || !column.value_labels.is_empty() || bound == 0.0
    {
        return bound;
    }
    let first_exponent = libm::log10((spread / 3.0).max(bound.abs() * 1e-9)).floor() as i32;
    // Parsing gives the nearest double to a decimal, as it did for the column's values.
    let scale =
        |multiple: f64, exponent: i32| format!("{multiple}e{exponent}").parse().unwrap_or(bound);
    let round_at = |exponent: i32| {
        let quotient = bound / scale(1.0, exponent);
        let is_exact = scale(quotient.round(), exponent) == bound;
        let multiple = if is_exact { quotient.round() } else { round(quotient) };
        let [below, text, above] = [-1.0, 0.0, 1.0]
            .map(|offset| column.value_format.format_value(scale(multiple + offset, exponent)));
        (below != text && text != above).then(|| scale(multiple, exponent) + 0.0)
    };
    (first_exponent..first_exponent.saturating_add(12)).find_map(round_at).unwrap_or(bound)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_are_rounded_outwards_to_displayed_values() {
        let income = Column::numbers("income", [0.5, 90_000.0]);
        assert_eq!(round_bound(&income, 58_138.0, 20_000.0, f64::floor), 58_000.0);
        assert_eq!(round_bound(&income, 0.29, 0.05, f64::floor), 0.29);
        // Three significant digits are displayed, so a finer bound would be misquoted.
        assert_eq!(round_bound(&income, 123.44, 0.05, f64::ceil), 124.0);
    }

    #[test]
    fn range_is_widened_to_reach_the_coverage() {
        let values = [(1.0, [0.0, 0.4]), (2.0, [0.4, 0.6]), (3.0, [0.6, 0.0])];
        let column = Column::numbers("x", [1.0, 2.0, 3.0]);
        assert_eq!(find_range_condition(&column, &values, 0.5), Some(Condition::OneOf(vec![3.0])));
        assert_eq!(
            find_range_condition(&column, &values, 0.7),
            Some(Condition::OneOf(vec![2.0, 3.0]))
        );
    }
}
