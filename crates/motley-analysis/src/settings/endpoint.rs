//! Survival endpoints: a time column, an event column and the value that denotes the event.

use std::fmt;
use std::str::FromStr;

use motley_table::list_syntax::{join_list, split_list};
use serde::{Deserialize, Serialize};

/// A survival outcome, parsed from `TIME,EVENT=LEVEL`, as in `days,status=dead`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    /// The name of the follow-up time column.
    pub time: String,
    /// The name of the event status column.
    pub event: String,
    /// The value of the `event` column that denotes the event, or a comma-separated list of values.
    /// Rows with any other value are censored.
    pub level: String,
}

impl Endpoint {
    /// Returns the names of the time column and the event column.
    pub(crate) fn get_column_names(&self) -> [&String; 2] {
        [&self.time, &self.event]
    }
}

impl FromStr for Endpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_at_separator = |(offset, _): (usize, &str)| {
            let [time, event] = split_list(&text[..offset]).try_into().ok()?;
            Some(Self { time, event, level: text[offset + 1..].trim().to_owned() })
        };
        text.rmatch_indices('=')
            .find_map(parse_at_separator)
            .ok_or("write it as TIME,EVENT=LEVEL, such as days,status=dead")
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{},{}={}",
            join_list(&[&self.time]),
            join_list(&[&self.event]),
            self.level
        )
    }
}
