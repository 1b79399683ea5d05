//! Parses dates and times in common notations to days since 1970-01-01.

use std::ops::RangeInclusive;

use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::{Date, Time};

use super::number;
use crate::data::{EPOCH_DATE, SECONDS_PER_DAY, is_digits, to_epoch_days};
use crate::read::{DateOrder, DecimalMark};

/// The names of each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTH_NAMES: [&str; 12] = [
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
/// The spreadsheet serial day number of 1970-01-01.
pub const EPOCH_SERIAL_DAY: f64 = 25_569.0;
const TIME_ZONE_OFFSETS: &[(f64, &str)] = &[
    (-10.0, "HST"),
    (-9.0, "AKST"),
    (-8.0, "PST AKDT"),
    (-7.0, "PDT MST"),
    (-6.0, "MDT CST"),
    (-5.0, "CDT EST"),
    (-4.0, "EDT AST"),
    (1.0, "BST CET MEZ WEST"),
    (2.0, "CEST MESZ OEZ EET SAST"),
    (3.0, "EEST OESZ MSK"),
    (5.5, "IST"),
    (8.0, "AWST HKT SGT"),
    (9.0, "JST KST"),
    (10.0, "AEST"),
    (11.0, "AEDT"),
    (12.0, "NZST"),
    (13.0, "NZDT"),
];
const WEEKDAY_NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// A parsed date cell. Its value may depend on the [`DateOrder`] of its column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DateLiteral {
    date: DatePart,
    /// The time to add to `date`, in days.
    time: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum DatePart {
    Exact(Date),
    /// The first day of a month, for a cell that specifies no day.
    Month(Date),
    /// Three numeric fields whose order the cell does not determine.
    Ambiguous([i16; 3]),
}

impl DateLiteral {
    /// Parses a trimmed `cell`, or returns `None` if it is not in a recognized date notation.
    pub(crate) fn parse(cell: &str) -> Option<Self> {
        if !(5..=80).contains(&cell.len()) || !cell.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let Some(colon_index) = cell.find(':') else {
            return Some(Self { date: parse_date_part(cell)?, time: None });
        };
        let has_offset = cell[colon_index..].contains(['Z', '+', '-']);
        if has_offset && let Ok(instant) = cell.parse::<Timestamp>() {
            return Some(Self {
                date: DatePart::Exact(EPOCH_DATE),
                time: Some(instant.as_duration().as_secs_f64() / SECONDS_PER_DAY),
            });
        }
        let (date_text, time_text) = cell.split_at(cell[..colon_index].rfind([' ', 'T'])?);
        let (time_text, offset_hours) = split_time_zone(&time_text[1..])?;
        Some(Self {
            date: parse_date_part(date_text)?,
            time: Some(parse_time(time_text)? - offset_hours / 24.0),
        })
    }

    /// Returns whether the value depends on the date order.
    pub(crate) fn is_ambiguous(&self) -> bool {
        matches!(self.date, DatePart::Ambiguous(_))
    }

    /// Returns the days since 1970-01-01 under `order`, or `None` if the date is invalid under it.
    pub(crate) fn to_epoch_days(self, order: DateOrder) -> Option<f64> {
        let date = match (self.date, order) {
            (DatePart::Exact(date) | DatePart::Month(date), _) => date,
            (DatePart::Ambiguous([day, month, year]), DateOrder::DayFirst)
            | (DatePart::Ambiguous([month, day, year]), DateOrder::MonthFirst)
            | (DatePart::Ambiguous([year, month, day]), DateOrder::YearFirst) => {
                build_date(year, month, day)?
            }
        };
        Some(to_epoch_days(date) + self.time.unwrap_or(0.0))
    }

    /// Returns the range of epoch days that the cell denotes under `order`: a whole day or month,
    /// or an instant if it has a time.
    pub(crate) fn to_range(self, order: DateOrder) -> Option<RangeInclusive<f64>> {
        let start = self.to_epoch_days(order)?;
        let length = match (self.date, self.time) {
            (_, Some(_)) => return Some(start..=start),
            (DatePart::Month(first_day), None) => first_day.days_in_month(),
            (_, None) => 1,
        };
        Some(start..=(start + f64::from(length)).next_down())
    }
}

/// Splits a time zone suffix such as `-0400`, `GMT+6` or `PST` from `time`. Returns the local time
/// and the UTC offset in hours.
fn split_time_zone(time: &str) -> Option<(&str, f64)> {
    // JavaScript appends the full zone name in parentheses.
    let time = time.split(" (").next().unwrap_or(time);
    let (time, offset) = match time.find(['+', '-']) {
        Some(sign_index) => (time[..sign_index].trim_end(), Some(&time[sign_index..])),
        None => (time, None),
    };
    let local_time = time.trim_end_matches(|character: char| character.is_ascii_uppercase());
    let (local_time, zone_name) = match &time[local_time.len()..] {
        "AM" | "PM" | "M" => (time, ""),
        zone_name => (local_time.trim_end(), zone_name),
    };
    let Some(offset) = offset.and_then(|text| text.split(' ').next()) else {
        let known_zone =
            TIME_ZONE_OFFSETS.iter().find(|(_, names)| names.split(' ').contains(&zone_name));
        // An unknown zone abbreviation is treated as UTC, which causes an error of only a few
        // hours.
        let is_zone = matches!(zone_name, "" | "Z" | "UTC")
            || zone_name.len() >= 3 && zone_name.ends_with('T');
        return known_zone
            .map(|(hours, _)| *hours)
            .or(is_zone.then_some(0.0))
            .map(|hours| (local_time, hours));
    };
    let digits = offset[1..].replace(':', "");
    let (hours, minutes) =
        digits.split_at_checked(if digits.len() > 2 { digits.len() - 2 } else { digits.len() })?;
    let hours =
        f64::from(hours.parse::<u8>().ok()?) + minutes.parse::<u8>().map_or(0.0, f64::from) / 60.0;
    (is_digits(&digits) && hours <= 14.0)
        .then_some((local_time, if offset.starts_with('-') { -hours } else { hours }))
}

/// Builds a date, or returns `None` if it is invalid. Two-digit years map to 1940–2039.
fn build_date(year: i16, month: i16, day: i16) -> Option<Date> {
    let year = match year {
        0..40 => year + 2000,
        40..100 => year + 1900,
        1000.. => year,
        _ => return None,
    };
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn parse_date_part(text: &str) -> Option<DatePart> {
    if let Some(date) = parse_sas_date(text) {
        return Some(date);
    }
    let mut numbers = Vec::new();
    let mut month = None;
    for part in
        text.split([' ', '/', '-', '.', ',', '年', '月', '日']).filter(|part| !part.is_empty())
    {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|suffix| part.strip_suffix(suffix));
        let digits = digits.unwrap_or(part);
        if is_digits(digits) && digits.len() <= 4 {
            numbers.push((digits.parse::<i16>().ok()?, digits.len()));
        } else if let Some(month_number) = parse_month_name(part).filter(|_| month.is_none()) {
            month = Some(month_number);
        } else if !is_abbreviation_of(part, WEEKDAY_NAMES) && !matches!(part, "of" | "de" | "at") {
            return None;
        }
    }
    // Requiring these separators rejects versions such as `1.2.10`, and numbers such as `3.2020`
    // and `1 12 2020`.
    let has_dash_or_slash = text.contains(['/', '-']);
    let has_separator = has_dash_or_slash || text.contains(['.', '年']);
    let (year, month, day) = match (month, numbers.as_slice()) {
        (Some(month), &[(year, 4), (day, ..=2)] | &[(day, ..=2), (year, 2 | 4)]) => {
            (year, month, Some(day))
        }
        (Some(month), &[(year, 4)]) => (year, month, None),
        (Some(month), &[(year, 2)]) if has_dash_or_slash => (year, month, None),
        (None, &[(year, 4), (month, ..=2), (day, ..=2)]) if has_separator => {
            (year, month, Some(day))
        }
        (None, &[(year, 4), (month, 2)] | &[(month, ..=2), (year, 4)]) if has_dash_or_slash => {
            (year, month, None)
        }
        (None, &[(a, a_length @ ..=2), (b, b_length @ ..=2), (c, c_length @ (2 | 4))]) => {
            let is_date =
                has_dash_or_slash || has_separator && (c_length == 4 || a_length + b_length == 4);
            return is_date.then_some(DatePart::Ambiguous([a, b, c]));
        }
        _ => return None,
    };
    match day {
        Some(day) => build_date(year, month, day).map(DatePart::Exact),
        None => build_date(year, month, 1).map(DatePart::Month),
    }
}

/// Parses the SAS and Stata notation `01JAN2020`.
fn parse_sas_date(text: &str) -> Option<DatePart> {
    let has_expected_shape = text.len() == 9 && text.as_bytes()[2].is_ascii_alphabetic();
    let date = has_expected_shape.then(|| Date::strptime("%d%b%Y", text).ok()).flatten()?;
    (date.year() >= 1000).then_some(DatePart::Exact(date))
}

fn is_abbreviation_of(word: &str, names: &str) -> bool {
    let starts_with_word = |name: &str| {
        let mut characters = name.chars();
        word.chars()
            .flat_map(char::to_lowercase)
            .all(|character| characters.next() == Some(character))
    };
    word.len() >= 3
        && word.chars().all(char::is_alphabetic)
        && names.split(' ').any(starts_with_word)
}

/// Returns the 1-based number of the month that `word` names or abbreviates.
pub fn parse_month_name(word: &str) -> Option<i16> {
    (1..)
        .zip(MONTH_NAMES)
        .find(|(_, names)| is_abbreviation_of(word, names))
        .map(|(month, _)| month)
}

/// Parses a year such as `2021` to the epoch days of January 1. It applies only to columns that
/// contain other dates.
pub(crate) fn parse_year(cell: &str) -> Option<f64> {
    let year = cell.parse().ok().filter(|year| (1800..2200).contains(year))?;
    build_date(year, 1, 1).map(to_epoch_days)
}

/// Parses the ISO 8601 basic format, such as `20210315`, to epoch days. It applies only if the
/// whole column matches.
pub(crate) fn parse_compact_date(cell: &str) -> Option<f64> {
    let has_expected_shape =
        cell.len() == 8 && is_digits(cell) && (cell.starts_with("19") || cell.starts_with("20"));
    has_expected_shape.then(|| cell.parse().ok()).flatten().map(to_epoch_days)
}

/// Parses a spreadsheet serial day number in the years 1920–2090 to epoch days.
pub(crate) fn parse_serial_date(cell: &str) -> Option<f64> {
    let days = number::parse_plain_number(cell, DecimalMark::Point)?;
    (7_306.0..69_400.0).contains(&days).then_some(days - EPOCH_SERIAL_DAY)
}

/// Parses a time such as `18:00`, `6:00 pm` or `18.00.00` to a fraction of a day. A duration may be
/// negative or exceed 24 hours.
pub(crate) fn parse_time(cell: &str) -> Option<f64> {
    if let Some(unsigned_text) =
        cell.strip_prefix('-').filter(|rest| rest.contains(':') && !rest.starts_with('-'))
    {
        return Some(0.0 - parse_time(unsigned_text)?);
    }
    if cell.len() > 24 || !cell.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let lowercase_cell = cell.to_ascii_lowercase();
    let time_text =
        lowercase_cell.trim_end_matches(|c: char| c.is_whitespace() || "apm.".contains(c));
    let parts = if time_text.contains(':') {
        time_text.splitn(3, ':').collect_vec()
    } else {
        Some(time_text.split('.').collect_vec()).filter(|parts| parts.len() == 3)?
    };
    let (hours, minutes, seconds) = match parts[..] {
        // Stopwatch notation, such as `01:23.45`.
        [minutes, seconds] if seconds.contains('.') => ("0", &*format!("{minutes:0>2}"), seconds),
        _ => (parts[0], parts[1], *parts.get(2).unwrap_or(&"00")),
    };
    let hours = hours.parse::<u16>().ok()?;
    let hours = match lowercase_cell[time_text.len()..].replace('.', "").trim() {
        "" => hours,
        "am" if (1..=12).contains(&hours) => hours % 12,
        "pm" if (1..=12).contains(&hours) => hours % 12 + 12,
        _ => return None,
    };
    let minutes_and_seconds: Time = format!("00:{minutes}:{seconds}").parse().ok()?;
    let seconds = minutes_and_seconds.duration_since(Time::midnight()).as_secs_f64();
    Some((f64::from(hours) * 3600.0 + seconds) / SECONDS_PER_DAY)
}
