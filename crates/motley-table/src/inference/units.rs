//! Detects a measurement that is recorded in two units, such as a fraction and a percentage.

use itertools::Itertools;

use super::Suggestion;
use crate::data::{Kind, compute_quantiles, find_min_max};
use crate::read::{ParsedColumn, UnitConversion};

/// The ratios between usual units, such as metres and centimetres.
const UNIT_RATIOS: [f64; 2] = [100.0, 1_000.0];
/// The ratio of the two medians may differ from that of the units by this factor.
const MAX_RATIO_ERROR: f64 = 1.3;
/// Within one unit, the 95th percentile is at most this multiple of the 5th.
const MAX_SPREAD_RATIO: f64 = 5.0;
const MIN_ROW_COUNT: usize = 5;

/// Suggests a conversion for each of `columns` whose values form two narrow ranges, one unit apart.
pub(super) fn suggest_conversions(columns: &[ParsedColumn]) -> Option<Suggestion> {
    let conversions =
        columns.iter().filter_map(|column| Some((column.name.clone(), find_conversion(column)?)));
    Some(conversions.collect_vec())
        .filter(|conversions| !conversions.is_empty())
        .map(Suggestion::ConvertUnits)
}

/// Returns the conversion to the more frequent unit of `column`.
fn find_conversion(column: &ParsedColumn) -> Option<UnitConversion> {
    let values = column.as_numbers().iter().copied().filter(|value| !value.is_nan());
    let (min, max) = find_min_max(values.clone())?;
    if column.kind != Kind::Number || min <= 0.0 || max < UNIT_RATIOS[0] / MAX_RATIO_ERROR * min {
        return None;
    }
    // The limit is in the longest run of nearly empty binary exponents that has rows on both sides.
    let mut counts = vec![0; 2_048];
    for value in values.clone() {
        counts[(value.to_bits() >> 52) as usize] += 1;
    }
    let min_count = MIN_ROW_COUNT.max(counts.iter().sum::<usize>() / 200);
    let exponents = counts.iter().positions(|&count| 2 * count >= min_count).tuple_windows();
    let (low, high) =
        exponents.max_by_key(|(low, high)| high - low).filter(|(low, high)| high - low > 3)?;
    let limit = f64::from_bits((usize::midpoint(low, high + 1) as u64) << 52);

    let summarize_side = |is_low: bool| {
        let side = values.clone().filter(|&value| (value < limit) == is_low);
        let [low, median, high] = compute_quantiles(side.clone(), [0.05, 0.5, 0.95])?;
        let row_count = side.count();
        // A few repeated values are codes or price points.
        (row_count >= MIN_ROW_COUNT && low < high && high <= MAX_SPREAD_RATIO * low)
            .then_some((median, row_count))
    };
    let ((low_median, low_count), (high_median, high_count)) =
        summarize_side(true).zip(summarize_side(false))?;
    let matches_medians = |ratio: &f64| {
        (1.0 / MAX_RATIO_ERROR..=MAX_RATIO_ERROR).contains(&(high_median / low_median / ratio))
    };
    let ratio = UNIT_RATIOS.into_iter().find(matches_medians)?;
    Some(UnitConversion {
        factor: if low_count <= high_count { ratio } else { 1.0 / ratio },
        limit,
    })
}
