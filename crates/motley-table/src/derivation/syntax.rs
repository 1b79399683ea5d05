//! The definition of a derived column, and its text syntax: `NAME=sum(A,B)`.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::choices;
use crate::data::IsoDate;
use crate::list_syntax::{join_list, split_list};

choices! {
    /// An operation that derives a column from the other values of each row.
    Operation {
        /// The sum of the non-missing inputs.
        Sum = "sum",
        /// The mean of the non-missing inputs.
        Mean = "mean" | "average",
        Product = "product",
        /// The first input divided by the second.
        Ratio = "ratio",
        /// The first input minus the second. Two dates give days.
        Difference = "difference",
        /// Whether any input is nonzero, or yes.
        Any = "any",
        /// The number of inputs that are nonzero, or yes.
        Count = "count",
        /// The years from a date or a year to [`Derivation::as_of`].
        YearsSince = "years-since" | "years_since" | "years since",
        /// Each input as a percentage of their sum. It derives one column for each input.
        Proportions = "proportions",
    }
}

impl Operation {
    /// Returns the range of the number of inputs.
    pub(super) fn get_arity(self) -> RangeInclusive<usize> {
        match self {
            Self::Ratio | Self::Difference => 2..=2,
            Self::YearsSince => 1..=1,
            Self::Product | Self::Proportions => 2..=usize::MAX,
            Self::Sum | Self::Mean | Self::Any | Self::Count => 1..=usize::MAX,
        }
    }
}

/// The definition of a derived column. It is parsed from and displayed as `total=sum(a, b)`, or
/// `age=years-since(born, 2024-12-31)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derivation {
    /// The name of the column, or with [`Operation::Proportions`] the prefix of the names.
    pub name: String,
    /// The operation that computes the values.
    pub operation: Operation,
    /// The names of the input columns. [`Operation::Proportions`] without any takes the table's
    /// counts.
    pub inputs: Vec<String>,
    /// The reference date of [`Operation::YearsSince`].
    pub as_of: Option<IsoDate>,
}

impl Derivation {
    /// Creates the derivation that converts `inputs` to percentages of their row total.
    pub fn from_row_proportions(inputs: Vec<String>) -> Self {
        Self { name: "share".to_owned(), operation: Operation::Proportions, inputs, as_of: None }
    }

    /// Returns the names of the derived columns.
    pub fn list_output_names(&self) -> Vec<String> {
        match self.operation {
            Operation::Proportions => {
                self.inputs.iter().map(|input| format!("{}: {input}", self.name)).collect()
            }
            _ => vec![self.name.clone()],
        }
    }

    /// Formats the definition without the name: `sum(a, b)`.
    pub fn format_formula(&self) -> String {
        let arguments = self.inputs.iter().cloned().chain(self.as_of.map(|date| date.to_string()));
        format!("{}({})", self.operation, join_list(&arguments.collect_vec()))
    }
}

impl Display for Derivation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}={}", self.name, self.format_formula())
    }
}

impl FromStr for Derivation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A name may contain `=`, so the definition starts at the first one before an operation.
        let parse_at = |(offset, _): (usize, _)| {
            let (operation, arguments) = text[offset + 1..].split_once('(')?;
            let operation: Operation = operation.trim().parse().ok()?;
            let mut inputs = split_list(arguments.trim_end().strip_suffix(')')?);
            let as_of = inputs.get(1).and_then(|date| date.parse::<IsoDate>().ok());
            let as_of = as_of.filter(|_| operation == Operation::YearsSince && inputs.len() == 2);
            inputs.truncate(inputs.len() - usize::from(as_of.is_some()));
            let name = text[..offset].trim().to_owned();
            (!name.is_empty()).then_some(Self { name, operation, inputs, as_of })
        };
        text.match_indices('=').find_map(parse_at).ok_or_else(|| {
            let operations = Operation::ALL.iter().join(", ");
            format!("write it as NAME=OPERATION(A,B), with one of these operations: {operations}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syntax_round_trips_names_with_delimiters() {
        for text in
            ["a=b=sum(x (kg), \"y, z\")", "age=years-since(born, 2024-12-31)", "s=proportions()"]
        {
            assert_eq!(text.parse::<Derivation>().unwrap().to_string(), text);
        }
        assert_eq!(
            "a=b = SUM(x (kg),\"y, z\")".parse::<Derivation>().unwrap().inputs,
            ["x (kg)", "y, z"]
        );
        assert!(
            ["=sum(a)", "a=median(b)", "a=sum(b"]
                .iter()
                .all(|text| text.parse::<Derivation>().is_err())
        );
    }
}
