//! Recognizes pandas' encodings of time: dates as integer offsets from 1970, and ISO 8601
//! durations.

use std::ops::Range;

use jiff::SignedDuration;
use motley_readers::StringArray;

use crate::data::SECONDS_PER_DAY;
use crate::name_words::split_name_words;
use crate::read::cell::keywords::is_timestamp_keyword;

/// Seconds, milliseconds, microseconds and nanoseconds: the values of pandas' `date_unit`.
const UNITS_PER_SECOND: [i64; 4] = [1, 1_000, 1_000_000, 1_000_000_000];
/// The accepted range of dates, 1880 to 2100, in days since 1970.
const PLAUSIBLE_DAYS: Range<f64> = -32_872.0..47_482.0;
/// The range of dates that count as recent, 1980 to 2049, in days since 1970.
const RECENT_DAYS: Range<f64> = 3_652.0..29_220.0;
/// Values that are all within this many days of 1970 are durations, or dates in a coarser unit.
const MIN_MAGNITUDE_DAYS: f64 = 1_100.0;

const NON_DATE_KEYWORDS: &str = "amount barcode bytes cap code ean gdp gtin id key no nr number phone \
    revenue size total upc value volume";

/// Converts the integer column `texts` to days since 1970, or returns `None` if it does not hold
/// dates.
///
/// Integers are dates if all fall on midnight, or if `name` denotes a date. Otherwise they must all
/// be recent dates in a unit that makes them too large to be ordinary quantities.
pub(crate) fn parse_epoch_dates(name: &str, texts: &StringArray) -> Option<Vec<f64>> {
    let iter_cells = || (0..texts.row_count()).map(|row| texts.get(row));
    let words = split_name_words(name);
    let is_listed = |word: &String, list: &str| list.split_whitespace().any(|entry| entry == word);
    let has_other_meaning = words.last().is_some_and(|word| is_listed(word, NON_DATE_KEYWORDS));
    let is_named_as_date = !has_other_meaning
        && (words.iter().any(|word| is_timestamp_keyword(word))
            || words.last().is_some_and(|word| is_listed(word, "at on")));
    let offsets = iter_cells().filter(|cell| !cell.is_empty()).map(|cell| cell.parse().ok());
    let offsets: Vec<i64> = offsets.collect::<Option<_>>()?;

    let is_unit = |&units_per_second: &i64| {
        let units_per_day = units_per_second * SECONDS_PER_DAY as i64;
        let iter_days = || offsets.iter().map(|&offset| offset as f64 / units_per_day as f64);
        let are_multiples = |divisor: i64| offsets.iter().all(|offset| offset % divisor == 0);
        let are_recent = || iter_days().all(|day| RECENT_DAYS.contains(&day));
        let has_evidence = || match units_per_second {
            // A duration of a few days in milliseconds is as large as a date in seconds.
            1 if are_multiples(1_000) => false,
            1 => are_multiples(units_per_day) || is_named_as_date && are_recent(),
            _ => {
                is_named_as_date
                    || are_multiples(units_per_day)
                    || !has_other_meaning && are_recent()
            }
        };
        iter_days().any(|day| day.abs() >= MIN_MAGNITUDE_DAYS)
            && iter_days().all(|day| PLAUSIBLE_DAYS.contains(&day))
            && has_evidence()
    };
    let units_per_day = UNITS_PER_SECOND.into_iter().find(is_unit)? as f64 * SECONDS_PER_DAY;
    let parse_days =
        |cell: &str| cell.parse().map_or(f64::NAN, |offset: f64| offset / units_per_day);
    Some(iter_cells().map(parse_days).collect())
}

/// Converts `texts` such as `P4DT0H30M0S` to days, or returns `None` if the column does not hold
/// durations.
pub(crate) fn parse_durations(texts: &StringArray) -> Option<Vec<f64>> {
    let parse_days = |cell: &str| {
        if cell.is_empty() {
            return Some(f64::NAN);
        }
        // pandas writes the sign of a negative duration on the days component only.
        let (days, time) = cell.strip_prefix('P')?.split_once("DT")?;
        let time: SignedDuration = format!("PT{time}").parse().ok()?;
        Some(f64::from(days.parse::<i32>().ok()?) + time.as_secs_f64() / SECONDS_PER_DAY)
    };
    let days: Vec<_> =
        (0..texts.row_count()).map(|row| parse_days(texts.get(row))).collect::<Option<_>>()?;
    days.iter().any(|day| !day.is_nan()).then_some(days)
}
