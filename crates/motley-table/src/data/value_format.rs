//! Display formatting of numeric, date and time values.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Cycle, SECONDS_PER_DAY, find_min_max, format_time, is_currency, to_datetime};

/// The display format of a numeric or date column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ValueFormat {
    /// A number with an optional unit. `scale` determines the precision: it is the range of the
    /// values, or the median nonzero magnitude if that is below a millionth of the range.
    Number {
        prefix: String,
        suffix: String,
        scale: f64,
    },
    Year,
    FeetAndInches,
    Date,
    DateAndTime,
    Time,
    /// Seconds, as `1:06:07` or `49:43`.
    Duration,
    Circular(Cycle),
}

impl Default for ValueFormat {
    fn default() -> Self {
        Self::from_numbers(&[], "", "")
    }
}

impl ValueFormat {
    /// Infers the format of `numbers` with the unit `prefix` and `suffix`. Unitless integers from
    /// 1850 to 2100 are years.
    pub(crate) fn from_numbers(numbers: &[f64], prefix: &str, suffix: &str) -> Self {
        let (min, max) = find_min_max(numbers.iter().copied()).unwrap_or_default();
        let are_integers = || numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0);
        if min >= 1850.0
            && max <= 2100.0
            && prefix.is_empty()
            && suffix.is_empty()
            && are_integers()
        {
            return Self::Year;
        }
        // Falls back to the median magnitude, so that one extreme outlier does not cause all other
        // values to round to zero.
        let range = (max - min).min(f64::MAX);
        let magnitudes =
            numbers.iter().map(|number| number.abs()).filter(|&magnitude| magnitude > 0.0);
        let mut small_magnitudes =
            magnitudes.clone().filter(|&magnitude| magnitude < range * 1e-6).collect_vec();
        let scale = match magnitudes.count() / 2 {
            median_index if median_index < small_magnitudes.len() => {
                *small_magnitudes.select_nth_unstable_by(median_index, f64::total_cmp).1
            }
            _ => range,
        };
        Self::Number { prefix: prefix.to_owned(), suffix: suffix.to_owned(), scale }
    }

    /// Infers the format of epoch `days`. Times are displayed only if the values span less than 30
    /// days.
    pub(crate) fn from_dates(days: &[f64]) -> Self {
        let (first, last) = find_min_max(days.iter().copied()).unwrap_or_default();
        let has_times = days.iter().any(|day| !day.is_nan() && day.fract() != 0.0);
        if has_times && last - first < 30.0 { Self::DateAndTime } else { Self::Date }
    }

    /// Recomputes the format for `numbers`, keeping the unit. Used after some values have been
    /// removed.
    pub(crate) fn refit_scale(self, numbers: &[f64]) -> Self {
        match self {
            Self::Number { prefix, suffix, .. } => Self::from_numbers(numbers, &prefix, &suffix),
            other => other,
        }
    }

    /// Returns whether the values are numbers without a unit.
    pub(crate) fn is_unitless(&self) -> bool {
        match self {
            Self::Number { prefix, suffix, .. } => prefix.is_empty() && suffix.is_empty(),
            other => *other == Self::Year,
        }
    }

    /// Returns the cycle of a circular column.
    pub fn get_cycle(&self) -> Option<Cycle> {
        if let Self::Circular(cycle) = *self { Some(cycle) } else { None }
    }

    /// Returns whether the unit is a currency.
    pub(crate) fn is_currency(&self) -> bool {
        matches!(self, Self::Number { prefix, suffix, .. } if is_currency(prefix) || is_currency(suffix))
    }

    /// Formats `value` for display. A non-finite `value` is formatted as a dash.
    pub fn format_value(&self, value: f64) -> String {
        if !value.is_finite() {
            return "–".to_owned();
        }
        let format_date =
            |format| to_datetime(value).map(|datetime| datetime.strftime(format).to_string());
        match self {
            Self::Number { prefix, suffix, scale } => {
                let digits = format_magnitude(value.abs(), *scale, self.is_currency());
                let sign = if value < 0.0 && digits != "0" { "-" } else { "" };
                let prefix_space = if prefix.ends_with(char::is_alphabetic) { " " } else { "" };
                let suffix_space = if suffix.is_empty() || suffix.starts_with(['%', '°', '"']) {
                    ""
                } else {
                    " "
                };
                format!("{sign}{prefix}{prefix_space}{digits}{suffix_space}{suffix}")
            }
            Self::Year => format!("{value:.0}"),
            Self::FeetAndInches => {
                let inches = value.round() as i64;
                format!("{}'{}\"", inches / 12, inches % 12)
            }
            Self::Date => format_date("%-d %b %Y").unwrap_or_else(|| value.to_string()),
            Self::DateAndTime => {
                format_date("%-d %b %Y %H:%M").unwrap_or_else(|| value.to_string())
            }
            Self::Time => {
                // Durations under 10 minutes are rounded to 0.01 s, and longer ones to 1 s.
                let resolution = if value.abs() * SECONDS_PER_DAY < 600.0 { 0.01 } else { 1.0 }
                    / SECONDS_PER_DAY;
                let time = format_time((value / resolution).round() * resolution);
                time.strip_suffix(":00").map_or(time.clone(), str::to_owned)
            }
            Self::Duration => format_duration(value),
            Self::Circular(cycle) => cycle.format_value(value),
        }
    }
}

/// Formats `seconds` as `1:06:07` or `49:43`, with hundredths of a second below two minutes.
fn format_duration(seconds: f64) -> String {
    let magnitude = match seconds.abs() {
        short @ ..120.0 => (short * 100.0).round() / 100.0,
        long => long.round(),
    };
    let time = format_time(magnitude / SECONDS_PER_DAY);
    let time = time.strip_prefix("00:").unwrap_or(&time);
    let sign = if seconds < 0.0 && magnitude > 0.0 { "-" } else { "" };
    format!("{sign}{}", time.strip_prefix('0').unwrap_or(time))
}

/// Formats `magnitude` with three significant digits, or with more decimals if two significant
/// digits of `scale` require them. Integer digits are never rounded.
fn format_magnitude(magnitude: f64, scale: f64, is_currency: bool) -> String {
    if magnitude == 0.0 || magnitude < scale * 1e-12 {
        return "0".to_owned();
    }
    if !(1e-6..1e15).contains(&magnitude) {
        return format!("{magnitude:.2e}");
    }
    let count_decimals = |significant_digits: f64, value: f64| {
        (significant_digits - 1.0 - libm::log10(value).floor()).clamp(0.0, 10.0) as usize
    };
    let decimals = count_decimals(3.0, magnitude).max(if scale > 0.0 {
        count_decimals(2.0, scale)
    } else {
        0
    });
    let decimals = if is_currency && decimals == 1 { 2 } else { decimals };
    let text = format!("{magnitude:.decimals$}");
    let (integer_part, fraction) = text.split_once('.').unwrap_or((&text, ""));
    match fraction.trim_end_matches('0') {
        "" => format_thousands(integer_part),
        cents if is_currency => format!("{}.{cents:0<2}", format_thousands(integer_part)),
        fraction => format!("{}.{fraction}", format_thousands(integer_part)),
    }
}

/// Formats `integer` with thousands separators: `1234567` becomes `1,234,567`.
pub fn format_thousands(integer: impl ToString) -> String {
    let digits = integer.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}
