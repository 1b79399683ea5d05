//! Conditions on the value of one column.

use motley_table::data::Column;
use serde::{Deserialize, Serialize};

/// A predicate on a number or a level code. A missing value satisfies no condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    LessThan(f64),
    AtMost(f64),
    AtLeast(f64),
    Between(f64, f64),
    OneOf(Vec<f64>),
    NotEqual(f64),
}

/// The position of a cluster relative to the other rows in an ordered column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureDirection {
    Low,
    Middle,
    High,
}

impl Condition {
    /// Returns whether `value` satisfies the condition.
    pub fn is_satisfied_by(&self, value: f64) -> bool {
        match *self {
            Self::LessThan(limit) => value < limit,
            Self::AtMost(high) => value <= high,
            Self::AtLeast(low) => value >= low,
            Self::Between(low, high) => (low..=high).contains(&value),
            Self::OneOf(ref levels) => levels.contains(&value),
            Self::NotEqual(level) => value != level,
        }
    }

    /// Returns the lower and upper bound if the condition is a closed interval or a single value.
    pub fn get_bounds(&self) -> Option<[f64; 2]> {
        match *self {
            Self::Between(low, high) => Some([low, high]),
            Self::OneOf(ref values) if let [values] = values[..] => Some([values; 2]),
            _ => None,
        }
    }

    /// Returns whether the value of `column` at `row` is present and satisfies the condition.
    pub fn matches_row(&self, column: &Column, row: usize) -> bool {
        column.values.get(row).is_some_and(|value| self.is_satisfied_by(value))
    }

    /// Returns the bounds or levels that the condition compares with.
    pub fn list_operands(&self) -> Vec<f64> {
        match *self {
            Self::LessThan(value)
            | Self::AtMost(value)
            | Self::AtLeast(value)
            | Self::NotEqual(value) => vec![value],
            Self::Between(low, high) => vec![low, high],
            Self::OneOf(ref levels) => levels.clone(),
        }
    }
}
