//! Calendar arithmetic for formats that store dates as counts of seconds or months.

use jiff::civil::{Date, date};

/// The length of a day, ignoring leap seconds.
pub const SECONDS_PER_DAY: f64 = 86_400.0;

/// Returns the first day of the month that is `month_index` months after January 1970, in days
/// since 1970-01-01. Returns NaN outside the years -9999 to 9999.
pub fn compute_month_start(month_index: f64) -> f64 {
    let year = 1970.0 + month_index.div_euclid(12.0);
    let month = 1.0 + month_index.rem_euclid(12.0);
    Date::new(year as i16, month as i8, 1).map_or(f64::NAN, |start| {
        start.duration_since(date(1970, 1, 1)).as_secs_f64() / SECONDS_PER_DAY
    })
}
