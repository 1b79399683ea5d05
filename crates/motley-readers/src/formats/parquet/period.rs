//! pandas periods, which are stored as ordinals: counts of a frequency's unit since 1970.

use crate::formats::calendar::{SECONDS_PER_DAY, compute_month_start};

const MONTH_ABBREVIATIONS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAY_ABBREVIATIONS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// The frequency of a pandas period column.
#[derive(Clone, Copy)]
pub enum PeriodFrequency {
    /// Period 0 starts `offset` months after January 1970.
    Months {
        length: f64,
        offset: f64,
    },
    /// Period 0 starts `offset` days after 1970-01-01.
    Weeks {
        offset: f64,
    },
    BusinessDays,
    /// A day, or a fraction of one.
    Fixed {
        periods_per_day: f64,
    },
}

impl PeriodFrequency {
    /// Parses a pandas frequency such as `M`, `Q-MAR`, `W-SUN` or `15min`.
    pub fn parse(text: &str) -> Option<Self> {
        // A multiplier does not change the unit of the ordinals.
        let text = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let (unit, anchor) = text.split_once('-').unwrap_or((text, ""));
        let find_anchor = |names: &[&str]| {
            names.iter().position(|name| *name == anchor).map(|index| index as f64)
        };
        // A fiscal year is named after the calendar year in which it ends.
        let fiscal_offset =
            find_anchor(&MONTH_ABBREVIATIONS).map_or(0.0, |last_month| last_month - 11.0);
        Some(match unit {
            "Y" | "A" => Self::Months { length: 12.0, offset: fiscal_offset },
            "Q" => Self::Months { length: 3.0, offset: fiscal_offset },
            "M" => Self::Months { length: 1.0, offset: 0.0 },
            // Week 0 of `W-SUN` starts on Monday 1969-12-22.
            "W" => {
                Self::Weeks { offset: find_anchor(&WEEKDAY_ABBREVIATIONS).unwrap_or(0.0) - 10.0 }
            }
            "B" => Self::BusinessDays,
            "D" => Self::Fixed { periods_per_day: 1.0 },
            "h" | "H" => Self::Fixed { periods_per_day: 24.0 },
            "min" | "T" => Self::Fixed { periods_per_day: 1_440.0 },
            "s" | "S" => Self::Fixed { periods_per_day: SECONDS_PER_DAY },
            "ms" | "L" => Self::Fixed { periods_per_day: SECONDS_PER_DAY * 1e3 },
            "us" | "U" => Self::Fixed { periods_per_day: SECONDS_PER_DAY * 1e6 },
            "ns" | "N" => Self::Fixed { periods_per_day: SECONDS_PER_DAY * 1e9 },
            _ => return None,
        })
    }

    /// Returns the start of the period with this `ordinal`, in days since 1970-01-01.
    pub fn compute_start(self, ordinal: f64) -> f64 {
        match self {
            Self::Months { length, offset } => compute_month_start(ordinal * length + offset),
            Self::Weeks { offset } => ordinal * 7.0 + offset,
            Self::BusinessDays => {
                // 1970-01-01 is a Thursday, 3 days after a Monday.
                let days_since_monday = ordinal + 3.0;
                days_since_monday.div_euclid(5.0) * 7.0 + days_since_monday.rem_euclid(5.0) - 3.0
            }
            Self::Fixed { periods_per_day } => ordinal / periods_per_day,
        }
    }
}
