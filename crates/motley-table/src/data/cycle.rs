//! The scale of a circular column, such as a time of day, a month or a bearing.
//!
//! The circle is cut at an `origin` where the column has few values, and values before the origin are
//! stored one period higher. A cluster that spans midnight is then one range of numbers.

use serde::{Deserialize, Serialize};

use super::{SECONDS_PER_DAY, format_time};

const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// The maximum number of candidate origins.
const MAX_BIN_COUNT: usize = 24;
/// The origin moves only if the density is lower there by this many standard errors.
const MIN_Z_SCORE: f64 = 3.0;

/// The unit of a circular column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CycleUnit {
    /// Seconds since midnight.
    TimeOfDay,
    /// Months, from 1 for January.
    Month,
    /// Degrees, clockwise from north.
    Degrees,
    /// Any other numbers, such as hours.
    Number,
}

/// The scale of a circular column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    /// The unit of the values.
    pub unit: CycleUnit,
    /// The lowest value as it is written, such as 1 for January.
    pub start: f64,
    /// The length of one cycle, such as 12 for months.
    pub period: f64,
    /// The lowest stored value. The circle is cut there.
    pub origin: f64,
}

impl Cycle {
    pub(crate) const TIME_OF_DAY: Self = Self::new(CycleUnit::TimeOfDay, 0.0, SECONDS_PER_DAY);
    pub(crate) const HOURS: Self = Self::new(CycleUnit::Number, 0.0, 24.0);
    pub(crate) const MONTHS: Self = Self::new(CycleUnit::Month, 1.0, 12.0);
    pub(crate) const DEGREES: Self = Self::new(CycleUnit::Degrees, 0.0, 360.0);

    /// Creates a cycle whose origin is `start`.
    pub(crate) const fn new(unit: CycleUnit, start: f64, period: f64) -> Self {
        Self { unit, start, period, origin: start }
    }

    /// Returns the cycle with its origin where `values` are sparsest. The origin stays at the start
    /// unless they are significantly denser there or another arc is empty, so that it does not vary
    /// between samples.
    pub(crate) fn fit_origin(self, values: &[f64]) -> Self {
        let bin_count = (self.period as usize).clamp(2, MAX_BIN_COUNT);
        let bin_width = self.period / bin_count as f64;
        let mut counts = vec![0_usize; bin_count];
        for &value in values.iter().filter(|value| !value.is_nan()) {
            counts
                [((self.to_written_value(value) - self.start) / bin_width) as usize % bin_count] +=
                1;
        }
        let count_near = |edge: usize, radius: usize| -> usize {
            let bins = edge + bin_count - radius..edge + bin_count + radius;
            bins.map(|bin| counts[bin % bin_count]).sum()
        };
        // The wider window selects the middle of an empty arc.
        let radius = bin_count.div_ceil(12);
        let sparsest_edge = (0..bin_count)
            .min_by_key(|&edge| (count_near(edge, radius), count_near(edge, 2 * radius)))
            .unwrap_or_default();
        let [start_count, min_count] =
            [0, sparsest_edge].map(|edge| count_near(edge, radius) as f64);
        let min_excess = match min_count {
            0.0 => 0.0,
            _ => MIN_Z_SCORE * (start_count + min_count).sqrt(),
        };
        match start_count - min_count > min_excess {
            true => Self { origin: self.start + sparsest_edge as f64 * bin_width, ..self },
            false => self,
        }
    }

    /// Converts `value` to its stored form, which is less than one period above the origin.
    pub(crate) fn to_stored_value(self, value: f64) -> f64 {
        self.reduce_to(self.origin, value)
    }

    /// Converts `value` to its written form, which is less than one period above the start.
    #[doc(hidden)]
    pub fn to_written_value(self, value: f64) -> f64 {
        self.reduce_to(self.start, value)
    }

    fn reduce_to(self, lower_bound: f64, value: f64) -> f64 {
        value - self.period * ((value - lower_bound) / self.period).floor()
    }

    /// Formats `value` in its written form.
    pub(super) fn format_value(self, value: f64) -> String {
        match self.unit {
            CycleUnit::TimeOfDay => {
                let seconds = self.to_written_value((value / 60.0).round() * 60.0);
                format_time(seconds / SECONDS_PER_DAY)[..5].to_owned()
            }
            CycleUnit::Month => MONTH_NAMES[(value.round() - 1.0).rem_euclid(12.0) as usize].into(),
            CycleUnit::Degrees => format!("{}°", self.to_written_value(value.round())),
            CycleUnit::Number => ((self.to_written_value(value) * 10.0).round() / 10.0).to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origin_moves_only_if_values_span_the_start() {
        let winter = Cycle::MONTHS.fit_origin(&[11.0, 12.0, 1.0, 2.0].repeat(10));
        assert_eq!(
            [11.0, 12.0, 1.0, 2.0].map(|month| winter.to_stored_value(month)),
            [11.0, 12.0, 13.0, 14.0]
        );
        assert_eq!(winter.format_value(13.0), "January");
        let all_hours = Vec::from_iter((0..240).map(|hour| f64::from(hour % 24)));
        assert_eq!(Cycle::HOURS.fit_origin(&all_hours), Cycle::HOURS);
    }
}
