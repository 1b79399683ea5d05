//! Parses durations, such as `49:43`, `1:06:07` and `1h 20m`.

use itertools::Itertools;

use crate::data::is_digits;

/// The number of seconds in each unit, with its spellings.
const UNITS: [(f64, &[&str]); 4] = [
    (86_400.0, &["d", "day", "days"]),
    (3_600.0, &["h", "hr", "hrs", "hour", "hours"]),
    (60.0, &["m", "min", "mins", "minute", "minutes"]),
    (1.0, &["s", "sec", "secs", "second", "seconds"]),
];
const MAX_CELL_BYTES: usize = 48;

/// Parses `cell` to seconds. Two integer fields such as `7:30` are minutes and seconds, or hours and
/// minutes if `starts_with_hours`.
pub(crate) fn parse_duration(cell: &str, starts_with_hours: bool) -> Option<f64> {
    let (sign, text) = cell.strip_prefix('-').map_or((1.0, cell), |text| (-1.0, text));
    let seconds = match text.split(':').collect_vec()[..] {
        _ if text.len() > MAX_CELL_BYTES => return None,
        [_] => sum_units(text)?,
        [hours, minutes] if starts_with_hours && is_digits(minutes) => {
            3_600.0 * parse_integer(hours)? + 60.0 * parse_sixtieths(minutes)?
        }
        [minutes, seconds] => 60.0 * parse_integer(minutes)? + parse_sixtieths(seconds)?,
        [hours, minutes, seconds] if is_digits(minutes) => {
            3_600.0 * parse_integer(hours)?
                + 60.0 * parse_sixtieths(minutes)?
                + parse_sixtieths(seconds)?
        }
        _ => return None,
    };
    Some(sign * seconds + 0.0)
}

fn parse_integer(text: &str) -> Option<f64> {
    is_digits(text).then(|| text.parse().ok())?
}

fn parse_decimal(text: &str) -> Option<f64> {
    text.split(['.', ',']).all(is_digits).then(|| text.replace(',', ".").parse().ok())?
}

/// Parses a field of minutes or seconds, which has two integer digits.
fn parse_sixtieths(text: &str) -> Option<f64> {
    let has_two_digits = text.split(['.', ',']).next()?.len() == 2;
    parse_decimal(text).filter(|&value| has_two_digits && value < 60.0)
}

/// Parses numbers with units in descending order, such as `1h 20m` and ISO 8601's `PT1H20M`.
fn sum_units(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let mut rest = text.strip_prefix("pt").unwrap_or(&text);
    let (mut seconds, mut smaller_units) = (None, UNITS.iter());
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, tail) =
            tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len()));
        let (unit_seconds, _) = smaller_units.find(|(_, spellings)| spellings.contains(&unit))?;
        *seconds.get_or_insert(0.0) += unit_seconds * parse_decimal(number.trim_end())?;
        rest = tail.trim_start_matches([' ', ',']);
    }
    seconds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_parsed_to_seconds() {
        for (cell, expected) in [
            ("49:43", Some(2_983.0)),
            ("1:06:07", Some(3_967.0)),
            ("-0:01,5", Some(-1.5)),
            ("1h 20m", Some(4_800.0)),
            ("2 days, 1 hour", Some(176_400.0)),
            ("PT1M30S", Some(90.0)),
            ("1:5", None),
            ("1:60", None),
            ("20m 1h", None),
            ("12", None),
            ("", None),
        ] {
            assert_eq!(parse_duration(cell, false), expected, "{cell}");
        }
        assert_eq!(parse_duration("7:30", true), Some(27_000.0));
    }
}
