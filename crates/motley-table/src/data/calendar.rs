//! Conversions between calendar dates and epoch days (fractional days since 1970-01-01).

use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};
use serde::{Deserialize, Serialize};

/// The Unix epoch, 1970-01-01.
pub(crate) const EPOCH_DATE: Date = date(1970, 1, 1);
/// The number of seconds in a day.
pub const SECONDS_PER_DAY: f64 = 86_400.0;

/// A calendar date, parsed from and displayed as ISO 8601: `2024-12-31`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct IsoDate(Date);

impl IsoDate {
    /// Returns the date `days` days after 1970-01-01, or `None` if that is out of range.
    pub fn from_epoch_days(days: f64) -> Option<Self> {
        to_datetime(days.floor()).map(|datetime| Self(datetime.date()))
    }

    /// Returns the number of days from 1970-01-01 to the start of this date.
    pub fn to_epoch_days(self) -> f64 {
        to_epoch_days(self.0)
    }

    /// Returns the calendar year.
    pub(crate) fn get_year(self) -> f64 {
        self.0.year().into()
    }
}

impl FromStr for IsoDate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse().map(Self).map_err(|_| "write the date as YYYY-MM-DD")
    }
}

impl TryFrom<String> for IsoDate {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for IsoDate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<IsoDate> for String {
    fn from(date: IsoDate) -> Self {
        date.to_string()
    }
}

/// Returns the number of days from 1970-01-01 to `date`.
pub(crate) fn to_epoch_days(date: Date) -> f64 {
    date.duration_since(EPOCH_DATE).as_secs_f64() / SECONDS_PER_DAY
}

/// Formats epoch `days` as an ISO 8601 date, followed by the time with millisecond precision unless
/// it is midnight.
pub(crate) fn format_datetime(days: f64) -> String {
    let whole_days = ((days * SECONDS_PER_DAY * 1e3).round() / (SECONDS_PER_DAY * 1e3)).floor();
    let Some(date) = to_datetime(whole_days).map(DateTime::date) else { return days.to_string() };
    match format_time((days - whole_days).max(0.0)) {
        midnight if midnight == "00:00:00" => date.to_string(),
        time => format!("{date} {time}"),
    }
}

/// Formats a time of day or a duration of `days` days as `HH:MM:SS`, with milliseconds if they are
/// nonzero.
pub(crate) fn format_time(days: f64) -> String {
    let millis = (days.abs() * SECONDS_PER_DAY * 1e3).round() as u64;
    let (sign, seconds) = (if days < 0.0 && millis > 0 { "-" } else { "" }, millis / 1000);
    let fraction = format!(".{:03}", millis % 1000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Converts epoch `days` to a date and time, rounded to the second. Returns `None` if it is out of
/// range.
pub fn to_datetime(days: f64) -> Option<DateTime> {
    let elapsed_time = SignedDuration::try_from_secs_f64((days * SECONDS_PER_DAY).round()).ok()?;
    DateTime::from(EPOCH_DATE).checked_add(elapsed_time).ok()
}
