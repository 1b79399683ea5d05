//! Text for the cells of the profile table, and for the shifts between two profiles.

use itertools::Itertools;
use motley_analysis::explanation::{
    ColumnFormat, HistogramBins, ProfileCell, ProfileShift, ProfileStatistic,
};

use super::{Describe, format_percent};

const MAX_SHIFT_COUNT: usize = 3;

impl Describe for ProfileStatistic {
    fn describe(&self) -> String {
        match self {
            Self::Median => "median",
            Self::Rating => "mean · % top two ratings",
            Self::Proportion(level) => level,
        }
        .to_owned()
    }
}

/// Formats `cell`, which holds `statistic` of a column with this `format`. A mean rating is followed
/// by its top-two proportion.
pub fn format_profile_cell(
    cell: &ProfileCell,
    statistic: &ProfileStatistic,
    format: &ColumnFormat,
) -> String {
    let value = format_profile_value(cell, statistic, format);
    match cell.top_two_proportion {
        Some(proportion) => format!("{value} · {}", format_percent(proportion)),
        None => value,
    }
}

/// Formats `cell` as [`format_profile_cell`] does, without the top-two proportion.
pub(crate) fn format_profile_value(
    cell: &ProfileCell,
    statistic: &ProfileStatistic,
    format: &ColumnFormat,
) -> String {
    match (cell.value, statistic) {
        (None, _) if cell.is_suppressed => "withheld".to_owned(),
        (None, _) => "–".to_owned(),
        (Some(median), ProfileStatistic::Median) => format.format_value(median),
        (Some(mean), ProfileStatistic::Rating) => format!("{mean:.1}"),
        (Some(proportion), ProfileStatistic::Proportion(_)) => format_percent(proportion),
    }
}

/// Describes the histogram `bins` of a column with this `format`, from left to right.
pub fn describe_histogram_bins(bins: &HistogramBins, format: &ColumnFormat) -> String {
    match bins {
        HistogramBins::Discrete(values) => {
            values.iter().map(|&value| format.format_value(value)).join(", ")
        }
        HistogramBins::Uniform(bounds) => {
            bounds.map(|bound| format.format_value(bound)).join(" to ")
        }
    }
}

/// Describes the first few of `shifts` that are visible after rounding: `plan 50% basic → 100%
/// basic; age 41 → 58`.
pub fn describe_shifts(shifts: &[ProfileShift]) -> String {
    let describe_shift =
        |ProfileShift { column_title, statistic, cells, format }: &ProfileShift| {
            let [before, after] = cells.map(|cell| {
                let text = format_profile_cell(&cell, statistic, format);
                match statistic {
                    ProfileStatistic::Proportion(level) => format!("{text} {level}"),
                    _ => text,
                }
            });
            (before != after).then(|| format!("{column_title} {before} → {after}"))
        };
    let text = shifts.iter().filter_map(describe_shift).take(MAX_SHIFT_COUNT).join("; ");
    if text.is_empty() { "little change".to_owned() } else { text }
}

#[cfg(test)]
mod tests {
    use motley_table::data::Column;

    use super::*;

    fn create_format() -> ColumnFormat {
        ColumnFormat::new(&Column::numbers("x", [1.0, 5.0]), [])
    }

    fn create_cell(value: f64) -> ProfileCell {
        ProfileCell { value: Some(value), ..ProfileCell::default() }
    }

    #[test]
    fn rating_cell_shows_mean_and_top_two() {
        let cell = ProfileCell { top_two_proportion: Some(0.4), ..create_cell(2.8) };
        let text = format_profile_cell(&cell, &ProfileStatistic::Rating, &create_format());
        assert_eq!(text, "2.8 · 40%");
    }

    #[test]
    fn profile_omits_differences_that_round_to_zero() {
        let create_shift = |column_title: &str, statistic, values: [f64; 2]| ProfileShift {
            column_title: column_title.to_owned(),
            statistic,
            cells: values.map(create_cell),
            format: create_format(),
        };
        let shifts = [
            create_shift("visits", ProfileStatistic::Median, [3.0, 3.0]),
            create_shift("plan", ProfileStatistic::Proportion("basic".to_owned()), [0.5, 1.0]),
        ];
        assert_eq!(describe_shifts(&shifts), "plan 50% basic → 100% basic");
        assert_eq!(describe_shifts(&shifts[..1]), "little change");
    }
}
