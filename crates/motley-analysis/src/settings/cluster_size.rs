//! The minimum cluster size, as a row count or a percentage.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A cluster size, parsed from `100` or `5%`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum GroupSize {
    /// An absolute number of rows.
    Rows(usize),
    /// A percentage of the clustered rows.
    Percent(f64),
}

impl GroupSize {
    /// Returns the size as a number of rows, rounded up, when `row_count` rows are clustered.
    pub fn among(self, row_count: usize) -> usize {
        match self {
            Self::Rows(count) => count,
            Self::Percent(percent) => (percent * row_count as f64 / 100.0).ceil() as usize,
        }
    }
}

impl FromStr for GroupSize {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let size = match text.trim().strip_suffix('%') {
            Some(percent) => (percent.trim().replace(',', ".").parse().ok())
                .filter(|percent| (0.0..=50.0).contains(percent))
                .map(Self::Percent),
            None => text.trim().parse().ok().map(Self::Rows),
        };
        size.ok_or("write a number of rows such as 30, or a percentage of up to 50%")
    }
}

impl fmt::Display for GroupSize {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rows(count) => write!(formatter, "{count}"),
            Self::Percent(percent) => write!(formatter, "{percent}%"),
        }
    }
}
