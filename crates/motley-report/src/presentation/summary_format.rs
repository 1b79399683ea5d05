//! Formats the summary statistics in one row of a table with the same number of decimals.

use itertools::Itertools;
use motley_analysis::explanation::{ColumnCrosstab, NumericSummary};
use motley_table::data::ValueFormat;

use crate::text::{format_score, format_thousands};

/// The most decimals that are added to distinguish the clusters.
const MAX_EXTRA_DECIMALS: usize = 2;
/// Values that need more decimals are formatted as elsewhere, in scientific notation.
const MAX_DECIMALS: usize = 8;

/// The statistics in one row of a table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SummaryStatistic {
    MeanAndSd,
    MedianAndQuartiles,
}

/// The format of one [`SummaryStatistic`] of one column, for all clusters.
pub(super) struct SummaryFormat {
    statistic: SummaryStatistic,
    value_format: ValueFormat,
    decimals: usize,
}

impl SummaryStatistic {
    fn get_center(self, summary: &NumericSummary) -> f64 {
        match self {
            Self::MeanAndSd => summary.mean,
            Self::MedianAndQuartiles => summary.quartiles[1],
        }
    }
}

impl SummaryFormat {
    /// Selects the decimals that give three significant digits of the overall center and two of the
    /// spread, and adds more if they distinguish more clusters. Quartiles get no decimal that is 0
    /// in all of them.
    pub(super) fn new(column: &ColumnCrosstab, statistic: SummaryStatistic) -> Self {
        let summaries = column.summaries.iter().flatten().collect_vec();
        let overall = summaries.last();
        let count_decimals = |significant_digits: f64, value: f64| match value > 0.0 {
            true => (significant_digits - 1.0 - libm::log10(value).floor()).max(0.0) as usize,
            false => 0,
        };
        let spread = overall.and_then(|summary| summary.standard_deviation).unwrap_or(0.0);
        let magnitude =
            overall.map_or(0.0, |summary| statistic.get_center(summary).abs()).max(spread);
        let min_decimals = count_decimals(3.0, magnitude).max(count_decimals(2.0, spread));
        let count_distinct = |&decimals: &usize| {
            let centers =
                summaries.iter().dropping_back(1).map(|summary| statistic.get_center(summary));
            centers.map(|center| format_fixed(center, decimals)).unique().count()
        };
        // Of equal maxima, `max_by_key` returns the last, which has the fewest decimals.
        let candidates = (min_decimals..=min_decimals + MAX_EXTRA_DECIMALS).rev();
        let mut decimals = candidates.max_by_key(count_distinct).unwrap_or(min_decimals);
        let quartiles = summaries.iter().flat_map(|summary| summary.quartiles);
        while statistic == SummaryStatistic::MedianAndQuartiles
            && decimals > 0
            && quartiles.clone().all(|value| format_fixed(value, decimals).ends_with('0'))
        {
            decimals -= 1;
        }
        // The statistics of a rating are scale points.
        let value_format = match overall.and_then(|summary| summary.top_two_proportion) {
            Some(_) => ValueFormat::default(),
            None => column.column.value_format.clone(),
        };
        Self { statistic, value_format, decimals }
    }

    /// Returns the column's unit in brackets after a space, or an empty string if it has none.
    pub(super) fn format_unit(&self) -> String {
        match &self.value_format {
            ValueFormat::Number { prefix, suffix, .. }
                if self.decimals <= MAX_DECIMALS && prefix.len() + suffix.len() > 0 =>
            {
                format!(" ({})", format!("{prefix} {suffix}").trim())
            }
            _ => String::new(),
        }
    }

    /// Formats `summary` as `47.0 (10.7)` or `46 [38 to 55]`, without the unit of a number.
    pub(super) fn format_summary(&self, summary: &NumericSummary) -> String {
        match self.statistic {
            SummaryStatistic::MeanAndSd => {
                let deviation = summary.standard_deviation.map(|value| match self.value_format {
                    ValueFormat::Number { .. } | ValueFormat::Duration => self.format_value(value),
                    _ => format_fixed(value, self.decimals),
                });
                format!(
                    "{} ({})",
                    self.format_value(summary.mean),
                    deviation.unwrap_or(format_score(None))
                )
            }
            SummaryStatistic::MedianAndQuartiles => {
                let [lower, median, upper] =
                    summary.quartiles.map(|value| self.format_value(value));
                format!("{median} [{lower} to {upper}]")
            }
        }
    }

    fn format_value(&self, value: f64) -> String {
        match self.value_format {
            ValueFormat::Number { .. } if self.decimals <= MAX_DECIMALS && value.abs() < 1e15 => {
                format_fixed(value, self.decimals)
            }
            ValueFormat::Year => format_fixed(value, self.decimals).replacen(',', "", 1),
            _ => self.value_format.format_value(value),
        }
    }
}

/// Formats `value` with thousands separators and exactly `decimals` decimals.
fn format_fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let (integer_part, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let is_negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{}{fraction}", if is_negative { "-" } else { "" }, format_thousands(integer_part))
}
