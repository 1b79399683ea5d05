//! Detects ratings from 1 up in which 0 stands for no answer.

use itertools::Itertools;

use crate::data::Kind;
use crate::read::ParsedColumn;

/// The highest points of the scales that usually start at 1. Those that end at 4, 6 or 10 often start
/// at 0.
const SCALE_MAXIMA: [usize; 2] = [5, 7];
const MIN_ITEM_COUNT: usize = 3;
/// The top of a scale is a common answer, whereas the highest count is rare.
const MIN_TOP_PROPORTION: f64 = 0.05;
const MAX_ZERO_PROPORTION: f64 = 0.3;
/// An item is compared with the items up to this many positions away.
const MAX_ITEM_DISTANCE: usize = 4;
/// The z-score from which a correlation shows where the low end of an item is.
const MIN_Z_SCORE: f64 = 4.0;

/// Returns the items of a battery whose zeros are missing values.
pub(super) fn find_missing_zeros(columns: &[ParsedColumn]) -> Vec<usize> {
    let items = columns
        .iter()
        .enumerate()
        .filter_map(|(index, column)| Some((index, count_points(column)?)));
    let items = items.collect_vec();
    let find_battery = |max: usize| {
        let battery = items
            .iter()
            .filter(move |(_, counts)| counts.iter().rposition(|&count| count > 0) == Some(max));
        let sum_counts =
            |point: usize| battery.clone().map(|(_, counts)| counts[point]).sum::<usize>() as f64;
        let total_count: f64 = (0..=max).map(sum_counts).sum();
        let values = battery.clone().map(|&(index, _)| columns[index].as_numbers()).collect_vec();
        let has_missing_zeros = values.len() >= MIN_ITEM_COUNT
            && sum_counts(max) >= MIN_TOP_PROPORTION * total_count
            && (1.0..=MAX_ZERO_PROPORTION * total_count).contains(&sum_counts(0))
            && !is_zero_lowest_point(&values);
        battery
            .filter(move |(_, counts)| has_missing_zeros && counts[0] > 0)
            .map(|&(index, _)| index)
    };
    SCALE_MAXIMA.into_iter().flat_map(find_battery).sorted().collect()
}

/// Returns how often `column` has each integer from 0 to 7, or `None` if it has any other value or
/// labels the value 0.
fn count_points(column: &ParsedColumn) -> Option<[usize; 8]> {
    let mut counts = [0; 8];
    for value in column.iter_numbers() {
        *counts.get_mut(value as usize).filter(|_| value >= 0.0 && value.fract() == 0.0)? += 1;
    }
    (column.kind == Kind::Number && column.show(0.0) == "0").then_some(counts)
}

/// Returns whether the zeros of `items` behave as the lowest point of their scale.
///
/// Each item is paired with the nearby item that it correlates with most. Rows at a true 0 deviate
/// on that item at least as far as rows at 1 do, whereas rows without an answer are average.
fn is_zero_lowest_point(items: &[&[f64]]) -> bool {
    let (mut zero_deviation, mut expected_deviation) = (0.0, 0.0);
    for (index, item) in items.iter().enumerate() {
        let neighbors =
            index.saturating_sub(MAX_ITEM_DISTANCE)..items.len().min(index + MAX_ITEM_DISTANCE + 1);
        let pairs = neighbors
            .filter(|&other| other != index)
            .map(|other| ItemPair::new(item, items[other]));
        let pairs = pairs.filter(|pair| pair.z_score.abs() >= MIN_Z_SCORE);
        if let Some(pair) = pairs.max_by(|a, b| a.z_score.abs().total_cmp(&b.z_score.abs())) {
            zero_deviation -= pair.z_score.signum() * pair.zero_count * pair.deviation_at_zero;
            expected_deviation -= pair.z_score.signum() * pair.zero_count * pair.deviation_at_one;
        }
    }
    expected_deviation > 0.0 && zero_deviation > expected_deviation / 2.0
}

/// The association of an item with a second one, in the rows where the second is at least 1.
struct ItemPair {
    /// The z-score of the correlation, without the item's zeros.
    z_score: f64,
    zero_count: f64,
    /// The second item's mean where the item is 0, minus its overall mean.
    deviation_at_zero: f64,
    /// The same deviation where the item is 1, from the regression line.
    deviation_at_one: f64,
}

impl ItemPair {
    fn new(item: &[f64], second_item: &[f64]) -> Self {
        let (mut sums, mut zero_count, mut zero_sum) = ([0.0; 6], 0.0, 0.0);
        for (&x, &y) in item.iter().zip(second_item).filter(|&(_, &y)| y >= 1.0) {
            if x == 0.0 {
                (zero_count, zero_sum) = (zero_count + 1.0, zero_sum + y);
            } else if !x.is_nan() {
                for (sum, term) in sums.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]) {
                    *sum += term;
                }
            }
        }
        let [_, mean_x, mean_y, mean_xx, mean_yy, mean_xy] = sums.map(|sum| sum / sums[0]);
        let (variance_x, variance_y) = (mean_xx - mean_x * mean_x, mean_yy - mean_y * mean_y);
        let covariance = mean_xy - mean_x * mean_y;
        Self {
            z_score: covariance / (variance_x * variance_y / sums[0]).sqrt(),
            zero_count,
            deviation_at_zero: if zero_count > 0.0 { zero_sum / zero_count - mean_y } else { 0.0 },
            deviation_at_one: covariance / variance_x * (1.0 - mean_x),
        }
    }
}
