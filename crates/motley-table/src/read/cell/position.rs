//! Parses a position on a cycle: a time of day, the name of a month or a point of the compass.

use super::date::{parse_month_name, parse_time};
use crate::data::{Cycle, SECONDS_PER_DAY};

/// The points of the compass, clockwise from north.
const COMPASS_POINTS: [&str; 16] = [
    "n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw",
    "nnw",
];

/// Parses the text of a cell to a position on a cycle.
pub(crate) type PositionParser = fn(&str) -> Option<f64>;

/// The notations other than numbers, each with its cycle.
pub(crate) const NOTATIONS: [(Cycle, PositionParser); 3] = [
    (Cycle::TIME_OF_DAY, |cell| Some((parse_time(cell)? * SECONDS_PER_DAY * 1e3).round() / 1e3)),
    (Cycle::MONTHS, |cell| parse_month_name(cell.trim_end_matches('.')).map(f64::from)),
    (Cycle::DEGREES, |cell| {
        let index = COMPASS_POINTS.iter().position(|point| point.eq_ignore_ascii_case(cell))?;
        Some(22.5 * index as f64)
    }),
];

/// Parses `text` as a time, month name or compass point of `cycle`.
pub(crate) fn parse_position(cycle: Cycle, text: &str) -> Option<f64> {
    NOTATIONS.iter().find(|(other, _)| other.unit == cycle.unit)?.1(text)
}
