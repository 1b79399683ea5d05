//! Specifies how multiple lines per entity, such as a customer's transactions, are aggregated to
//! one row.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::choices;
use crate::data::{IsoDate, Kind};
use crate::provenance::{AmountRule, Period};
use crate::read::Typing;

choices! {
    /// An aggregate function over the lines of one entity.
    Aggregate {
        /// The number of distinct values. For the entity column, the number of lines.
        Count = "count",
        /// The number of days from the entity's last date to the reference date.
        Recency = "recency",
        /// The sum, which keeps the column's name. The sum of a price times a quantity is named
        /// `spend`.
        Total = "total",
        /// The median over lines, or over the totals of orders.
        Usual = "usual",
        /// The percentage of lines with each level.
        Mix = "mix",
        /// The mode, which keeps the column's name.
        Commonest = "commonest",
    }
}

/// The aggregates whose output takes the name of the source column, so that a column can have only
/// one of them.
const MUTUALLY_EXCLUSIVE_AGGREGATES: [Aggregate; 2] = [Aggregate::Total, Aggregate::Commonest];

/// Returns whether `aggregate` is defined for a column of type `kind`.
pub fn is_applicable(aggregate: Aggregate, kind: Kind) -> bool {
    match aggregate {
        Aggregate::Count | Aggregate::Commonest => true,
        Aggregate::Recency => kind == Kind::Date,
        Aggregate::Total | Aggregate::Usual => kind.is_additive(),
        Aggregate::Mix => matches!(kind, Kind::Category | Kind::Ordered),
    }
}

/// Returns a column's `enabled_aggregates`, in display order, with `toggled_aggregate` added or
/// removed and without any aggregate that it excludes.
pub fn toggle_aggregate(
    enabled_aggregates: &[Aggregate],
    toggled_aggregate: Aggregate,
) -> Vec<Aggregate> {
    let is_exclusive = |aggregate| MUTUALLY_EXCLUSIVE_AGGREGATES.contains(&aggregate);
    let should_enable = |&aggregate: &Aggregate| match aggregate == toggled_aggregate {
        true => !enabled_aggregates.contains(&aggregate),
        false => {
            enabled_aggregates.contains(&aggregate)
                && !(is_exclusive(aggregate) && is_exclusive(toggled_aggregate))
        }
    };
    Aggregate::ALL.iter().copied().filter(should_enable).collect()
}

/// The columns of a table in long format, which has one line for each entity and variable. It is parsed
/// from and displayed as `NAME_COLUMN=VALUE_COLUMN`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pivot {
    /// The column whose levels become the new columns.
    pub name_column: String,
    /// The column that holds their values.
    pub value_column: String,
}

impl Display for Pivot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}={}", self.name_column, self.value_column)
    }
}

impl FromStr for Pivot {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (names, values) = text.split_once('=').ok_or("write it as NAME_COLUMN=VALUE_COLUMN")?;
        Ok(Self { name_column: names.to_owned(), value_column: values.to_owned() })
    }
}

/// A fully specified aggregation. It records every inferred choice, so that another file yields the
/// same columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aggregation {
    pub entity_column: String,
    /// The column that identifies the order to which each line belongs.
    pub order_column: Option<String>,
    /// The column that holds the date of each line.
    pub date_column: Option<String>,
    /// The period that the lines of the fitted table covered.
    pub period: Option<Period>,
    pub output_columns: Vec<AggregatedColumn>,
    /// The line filters, as pairs of a column name and a condition.
    pub conditions: Vec<(String, String)>,
    /// The parse options of the input columns of `conditions` and `output_columns`.
    pub parse_options: Vec<(String, Typing)>,
    pub should_keep_totals: bool,
    pub should_skip_hidden: bool,
}

impl Aggregation {
    /// Returns the pivot that the output columns come from, if any.
    pub fn get_pivot(&self) -> Option<Pivot> {
        self.output_columns.iter().find_map(|output| {
            Some(Pivot {
                name_column: output.pivot_column.clone()?,
                value_column: output.source.clone(),
            })
        })
    }
}

/// One output column of an aggregation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AggregatedColumn {
    pub name: String,
    /// The name of the input column.
    pub source: String,
    pub aggregate: Aggregate,
    /// For [`Aggregate::Mix`], the level whose proportion is computed. For a pivot, the level of
    /// `pivot_column` whose lines are aggregated.
    pub level: Option<String>,
    /// The name column of the pivot that this column belongs to.
    pub pivot_column: Option<String>,
    /// Whether the column is descriptive by default, and therefore not used for clustering.
    pub is_descriptive: bool,
    /// How the values of `source` are summed. With `None`, each line counts once.
    pub amount_rule: Option<AmountRule>,
    /// The date that a recency was measured from.
    pub reference_date: Option<IsoDate>,
}

impl AggregatedColumn {
    /// Iterates over the names of the input columns from which this column is computed.
    pub fn iter_input_names(&self) -> impl Iterator<Item = &String> {
        let rule_inputs = self.amount_rule.iter().map(|rule| match rule {
            AmountRule::OncePer(column) | AmountRule::TimesQuantity(column) => column,
        });
        [&self.source].into_iter().chain(rule_inputs).chain(&self.pivot_column)
    }
}

#[cfg(test)]
mod tests {
    use super::Aggregate::*;
    use super::*;

    #[test]
    fn toggle_keeps_total_and_mode_exclusive() {
        assert_eq!(toggle_aggregate(&[Usual, Total], Commonest), [Usual, Commonest]);
        assert_eq!(toggle_aggregate(&[Commonest], Total), [Total]);
        assert_eq!(toggle_aggregate(&[Usual, Total], Count), [Count, Total, Usual]);
        assert_eq!(toggle_aggregate(&[Usual, Total], Total), [Usual]);
    }
}
