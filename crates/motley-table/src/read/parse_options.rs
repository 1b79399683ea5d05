//! User overrides for column-level parsing.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::choices;
use crate::data::{Column, Cycle, Kind};

/// Options for parsing a column. Fields that have their default value are inferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Typing {
    /// The data type.
    pub kind: Option<Kind>,
    /// The levels of an ordered column, lowest first.
    pub order: Vec<String>,
    /// Cell values that denote a missing value, replacing the inferred ones. An empty cell is
    /// always missing.
    pub gap_markers: Option<Vec<String>>,
    /// The field order of an ambiguous date such as `01/02/03`.
    pub date_order: Option<DateOrder>,
    /// The decimal separator.
    pub decimal_mark: Option<DecimalMark>,
    /// Parses numbers as a binary category: this code versus any other number.
    pub yes_no_code: Option<f64>,
    /// Parses the column as a checkbox: a filled cell is ticked, and a blank is not ticked unless
    /// all columns of its question are blank.
    pub tick_box: bool,
    /// The multi-select column and option from which this checkbox column is derived.
    pub listed_in: Option<Listing>,
    /// The number that replaces a missing value, such as 0 in a pivot table.
    pub blank_value: Option<f64>,
    /// The columns of a partial ranking. If all are blank in a row, [`Self::blank_value`] does not
    /// apply to it.
    pub ranked_with: Vec<String>,
    /// The conversion of those values that are in a second unit.
    pub conversion: Option<UnitConversion>,
    /// The new name of each recoded level. Levels with the same name are merged.
    pub recodes: BTreeMap<String, String>,
    /// The scale of a circular column.
    pub cycle: Option<Cycle>,
}

impl Typing {
    /// Merges `levels`, some of which may be the results of earlier merges, into `new_level`.
    #[doc(hidden)]
    pub fn merge_levels(&mut self, levels: &[String], new_level: &str) {
        for level in levels {
            let earlier_merges = self.recodes.values_mut().filter(|name| *name == level);
            if earlier_merges.map(|name| new_level.clone_into(name)).count() == 0 {
                self.recodes.insert(level.clone(), new_level.to_owned());
            }
        }
    }

    /// Returns whether a parsed number can differ from the number in its cell.
    #[doc(hidden)]
    pub fn has_numeric_adjustments(&self) -> bool {
        self.blank_value.is_some() || self.conversion.is_some()
    }

    /// Returns whether `column` already satisfies these options, so that it need not be reparsed.
    pub(super) fn is_satisfied_by(&self, column: &Column) -> bool {
        self.kind.is_none_or(|kind| kind == column.kind)
            && (self.order.is_empty()
                || column.kind == Kind::Ordered && self.order == column.levels())
            && self.gap_markers.iter().all(Vec::is_empty)
            && self.yes_no_code.is_none()
            && !self.tick_box
            && !self.has_numeric_adjustments()
            && self.recodes.is_empty()
    }
}

/// Converts the values of a column that are in a second unit. It is parsed from and displayed as
/// `FACTOR,LIMIT`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitConversion {
    /// The multiplier. It applies to the values below `limit` if it exceeds 1, and otherwise to the
    /// others.
    pub factor: f64,
    /// A value between the ranges of the two units.
    pub limit: f64,
}

impl UnitConversion {
    pub(super) fn convert_value(self, value: f64) -> f64 {
        let is_converted = (value < self.limit) == (self.factor > 1.0);
        Some(if is_converted { value * self.factor } else { value })
            .filter(|value| value.is_finite())
            .unwrap_or(f64::NAN)
    }
}

impl Display for UnitConversion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{},{}", self.factor, self.limit)
    }
}

impl FromStr for UnitConversion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_positive = |text: &str| {
            text.trim().parse().ok().filter(|number: &f64| (1e-12..=1e12).contains(number))
        };
        let numbers =
            text.split_once(',').and_then(|(a, b)| parse_positive(a).zip(parse_positive(b)));
        let (factor, limit) =
            numbers.ok_or("write FACTOR,LIMIT as two positive numbers, such as 100,2")?;
        Ok(Self { factor, limit })
    }
}

/// One option of a multi-select question whose responses are stored as lists in one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The name of the multi-select column.
    pub column: String,
    /// The delimiter between the items of a cell.
    pub joint: char,
    /// The text of the option.
    pub option: String,
}

choices! {
    /// The field order of an ambiguous date such as `01/02/03`.
    DateOrder {
        DayFirst = "day-first" | "dmy",
        MonthFirst = "month-first" | "mdy",
        YearFirst = "year-first" | "ymd",
    }
}

choices! {
    /// The decimal separator. The other character may then be the thousands separator.
    DecimalMark {
        Point = "point" | ".",
        Comma = "comma" | ",",
    }
}

impl DecimalMark {
    /// Returns the separator character.
    pub fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub(super) fn to_opposite(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}
