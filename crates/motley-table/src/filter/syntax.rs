//! The [`Filter`] type, and its text syntax.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A condition that a row must satisfy to be clustered, parsed from `age>=18` or `pet=cat,dog`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    /// The name of the column.
    pub column: String,
    /// The operator that compares each cell with `value`.
    pub relation: Relation,
    /// The operand as typed. `=` and `!=` take a comma-separated list, or an empty string to match
    /// missing values.
    pub value: String,
}

/// A comparison operator of a [`Filter`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    /// Equal to (`=`).
    Is,
    /// Not equal to (`!=`).
    IsNot,
    /// Less than or equal to (`<=`).
    AtMost,
    /// Greater than or equal to (`>=`).
    AtLeast,
    /// Less than (`<`).
    Under,
    /// Greater than (`>`).
    Over,
}

impl Relation {
    /// Every variant with its operator symbol and its description. No symbol follows one that is
    /// its prefix, so the first match is the longest.
    pub const ALL: [(Self, &str, &str); 6] = [
        Self::Is.to_entry(),
        Self::IsNot.to_entry(),
        Self::AtMost.to_entry(),
        Self::AtLeast.to_entry(),
        Self::Under.to_entry(),
        Self::Over.to_entry(),
    ];

    /// Returns whether the operator applies only to numbers, dates and ordered levels.
    pub fn needs_an_order(self) -> bool {
        !matches!(self, Self::Is | Self::IsNot)
    }

    const fn get_symbol(self) -> &'static str {
        match self {
            Self::Is => "=",
            Self::IsNot => "!=",
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Under => "<",
            Self::Over => ">",
        }
    }

    const fn get_description(self) -> &'static str {
        match self {
            Self::Is => "is",
            Self::IsNot => "is not",
            Self::AtMost => "is at most",
            Self::AtLeast => "is at least",
            Self::Under => "is under",
            Self::Over => "is over",
        }
    }

    const fn to_entry(self) -> (Self, &'static str, &'static str) {
        (self, self.get_symbol(), self.get_description())
    }
}

impl Filter {
    /// Parses `condition`, an operator followed by a value such as `<100`, as a filter on `column`.
    /// Returns `None` if it starts with no operator.
    pub fn on(column: &str, condition: &str) -> Option<Self> {
        Relation::ALL.iter().find_map(|&(relation, symbol, _)| {
            let value = condition.strip_prefix(symbol)?.trim().to_owned();
            Some(Self { column: column.to_owned(), relation, value })
        })
    }

    /// Returns the operator and the value in the syntax that [`Self::on`] parses.
    pub fn condition(&self) -> String {
        // Without the space, `<` followed by the value `=5` would parse as `<=`.
        let space = if self.value.starts_with('=') { " " } else { "" };
        format!("{}{space}{}", self.relation.get_symbol(), self.value)
    }
}

impl FromStr for Filter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_at_offset = |(offset, _)| Self::on(text[..offset].trim(), &text[offset..]);
        (text.char_indices().skip(1).find_map(parse_at_offset))
            .ok_or("write it as COLUMN=A,B or COLUMN!=A,B, or with <, <=, > or >= and one value")
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = if self.value.is_empty() { "empty" } else { &self.value };
        write!(formatter, "{} {} {value}", self.column, self.relation.get_description())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filter_splits_at_first_operator() {
        for (input, expected) in [
            ("age >= 18", "age is at least 18"),
            ("pay=<=50K", "pay is <=50K"),
            ("wow!!=a,b", "wow! is not a,b"),
            ("note=", "note is empty"),
        ] {
            let filter: Filter = input.parse().unwrap();
            assert_eq!(filter.to_string(), expected);
            assert_eq!(Filter::on(&filter.column, &filter.condition()), Some(filter));
        }
        assert!("age".parse::<Filter>().is_err());
    }
}
