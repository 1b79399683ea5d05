//! The reference date of recency, and the period that a table covers.

use itertools::Itertools;

use super::{AggregationNotice, Period, ReferenceDateOrigin};
use crate::data::{Column, IsoDate};

/// Up to this percentage of the dates at either end may be outliers, which do not extend the
/// period.
const MAX_OUTLIER_PERCENT: usize = 2;
/// Counts and totals are not comparable between periods whose lengths have a ratio under this.
const MIN_PERIOD_RATIO: f64 = 0.8;

/// The date that a recency column is measured from.
pub(crate) struct ReferenceDate {
    pub date: IsoDate,
    pub origin: ReferenceDateOrigin,
    pub notice: Option<AggregationNotice>,
}

impl ReferenceDate {
    /// Returns `as_of`, or else the later of `model_date` and the table's `last_date`. If
    /// `is_from_model`, the aggregation comes from a saved model, and `model_date` is `None` only
    /// before format version 4.
    pub(crate) fn from_candidates(
        as_of: Option<IsoDate>,
        model_date: Option<IsoDate>,
        last_date: Option<IsoDate>,
        is_from_model: bool,
    ) -> Option<Self> {
        Some(match (as_of, model_date) {
            (Some(date), _) => {
                let notice = model_date.filter(|&model_date| date < model_date).map(|model_date| {
                    AggregationNotice::AsOfBeforeModel { as_of: date, model_date }
                });
                Self { date, origin: ReferenceDateOrigin::AsOf, notice }
            }
            (None, Some(date)) if last_date.is_none_or(|last_date| last_date < date) => {
                let notice = last_date.map(|last_date| AggregationNotice::ModelDateUsed {
                    model_date: date,
                    last_date,
                });
                Self { date, origin: ReferenceDateOrigin::Model, notice }
            }
            (None, _) => {
                let date = last_date?;
                let notice = (is_from_model && model_date.is_none())
                    .then_some(AggregationNotice::ModelDateUnknown { last_date: date });
                Self { date, origin: ReferenceDateOrigin::LastDate, notice }
            }
        })
    }
}

/// Returns the inclusive number of days from the first to the last of `dates` on `lines`, ignoring
/// outliers.
pub(crate) fn measure_period(dates: &Column, lines: impl Iterator<Item = usize>) -> Option<usize> {
    let days = lines.filter_map(|line| dates.values.get(line)).map(f64::floor);
    let days = days.sorted_unstable_by(f64::total_cmp).collect_vec();
    let outlier_count = days.len() * MAX_OUTLIER_PERCENT / 100;
    let (low, high) = (*days.get(outlier_count)?, days[days.len() - 1 - outlier_count]);
    let fences = low - (high - low)..=high + (high - low);
    let mut inliers = days.iter().filter(|day| fences.contains(day));
    let first_day = inliers.next()?;
    Some((inliers.next_back().unwrap_or(first_day) - first_day) as usize + 1)
}

/// Returns a notice if a period of `day_count` days is much shorter or longer than `fitted_period`.
pub(crate) fn compare_periods(
    fitted_period: Period,
    day_count: usize,
) -> Option<AggregationNotice> {
    let is_shorter = (day_count as f64) < MIN_PERIOD_RATIO * fitted_period.day_count as f64;
    let is_longer = (fitted_period.day_count as f64) < MIN_PERIOD_RATIO * day_count as f64
        && !fitted_period.is_minimum;
    (is_shorter || is_longer)
        .then_some(AggregationNotice::PeriodMismatch { fitted_period, day_count })
}
