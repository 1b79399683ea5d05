//! The sentences for the errors of applying settings or a saved model to a table.

use motley_analysis::session::RoleError;
use motley_analysis::settings::{InvalidWeight, RowWeightError, SurvivalError, ValidationError};
use motley_cluster::preprocessing::MissingColumnError;
use motley_table::aggregation::AggregationError;
use motley_table::filter::{FilterError, FilterErrorKind};

use super::formatting::quote_names;
use super::{Describe, format_list, format_thousands};

impl Describe for ValidationError {
    fn describe(&self) -> String {
        match self {
            Self::SingleRow => "The table has only one row. Clustering needs at least two.".into(),
            Self::NotTabular => {
                "The file looks like text, not a table: it has no numbers, and no value occurs twice. \
                 Check the separator, or choose another file."
                    .into()
            }
            Self::AllRowsIdentical => {
                "There is nothing to cluster: all rows have the same values in the columns used. Add a \
                 column that varies.".into()
            }
            Self::AllRowsExcluded => "There is nothing to cluster: fewer than two rows remain after the filters and \
                 exclusions. Remove a filter, or include more rows."
                .into(),
            Self::NoColumns => "There is nothing to cluster: every column is excluded. Check the \
                 separator and the column types."
                .into(),
            Self::TooManyClusters { requested_k: requested, distinct_row_count } => format!(
                "Cannot make {requested} groups: the table has only {distinct_row_count} distinct rows. \
                 Choose {distinct_row_count} groups or fewer."
            ),
            Self::MinClusterSizeTooLarge { min_size, row_count } => format!(
                "Cannot make two groups of at least {} rows from {} rows. Lower the minimum group size.",
                format_thousands(min_size),
                format_thousands(row_count)
            ),
            Self::UnusableColumn(column) => format!(
                "“{column}” holds identifiers or text. To use it, set its type to category."
            ),
            Self::InvalidOutcomeColumn(column) => format!(
                "“{column}” holds identifiers or text. To use it as an outcome, set its type \
                 to category."
            ),
            Self::NonNumericTotalColumn(column) => {
                format!("“{column}” is not numeric, so it cannot be summed. To get its totals, set its type to number.")
            }
            Self::InvalidBinEdges(column) => {
                format!("The bin edges of “{column}” must be numbers, such as 18, 35, 65.")
            }
            Self::EmptyTruthColumn(column) => {
                format!("“{column}” is empty, so it cannot give the known classes. Choose another column.")
            }
            Self::InvalidRowWeights { column, error } => {
                format!("Cannot use “{column}” as row weights: {}.", error.describe())
            }
            Self::MissingColumns(columns) => describe_missing_columns(columns),
            Self::MissingColumn(MissingColumnError(column)) => format!(
                "The column “{column}” is missing, or has another type than when the model was fitted. \
                 Add the column, or check its values."
            ),
            Self::Settings(error) => error.to_string(),
            Self::Survival(error) => {
                format!("Cannot compute survival curves: {}.", error.describe())
            }
            Self::Filter(error) => error.describe(),
            Self::Aggregation(error) => error.describe(),
            Self::Derivation(error) => error.describe(),
            Self::Read(error) => error.describe(),
        }
    }
}

fn describe_missing_columns(columns: &[String]) -> String {
    format!(
        "The table lacks columns that the model needs: {}. Add them, or rename the matching columns.",
        format_list(&quote_names(columns))
    )
}

impl Describe for FilterError {
    fn describe(&self) -> String {
        let reason = match &self.kind {
            FilterErrorKind::UnorderedColumn => {
                "the column's values have no order. Use = or !=, or set its type to ordered"
                    .to_owned()
            }
            FilterErrorKind::AmbiguousOperand(text) => format!(
                "“{text}” could be one number or a list. Put a number in double quotes, \
                 or a space after each comma of a list"
            ),
            FilterErrorKind::InvalidNumber(text) => {
                format!("“{text}” is not a number. Write it without a unit, such as 1250.5")
            }
            FilterErrorKind::InvalidDate(text) => {
                format!("“{text}” is not a date such as 2024-12-31")
            }
            FilterErrorKind::InvalidValue { operand, example } => {
                format!("“{operand}” is not a value such as {example}")
            }
            FilterErrorKind::UnknownLevel { operand, levels } => {
                format!(
                    "“{operand}” is not one of the column's categories. Choose from {}",
                    format_list(levels)
                )
            }
        };
        format!("The filter “{}” cannot be applied: {reason}.", self.filter)
    }
}

impl Describe for AggregationError {
    fn describe(&self) -> String {
        let (entity_column, reason) = match self {
            Self::MissingEntityColumn { entity_column } => {
                return describe_missing_columns(std::slice::from_ref(entity_column));
            }
            Self::InvalidFilter(error) => return error.describe(),
            Self::OutputTooLarge(error) => return error.describe(),
            Self::UnsupportedAggregate { entity_column, column, aggregate } => (
                entity_column,
                format!(
                    "“{aggregate}” does not apply to the type of “{column}”. Choose another summary"
                ),
            ),
            Self::InvalidPivot { entity_column, name_column } => (
                entity_column,
                format!(
                    "the pivot needs two other columns, with the variables' names in “{name_column}”"
                ),
            ),
            Self::NoLinesByDate { entity_column, as_of } => (
                entity_column,
                format!(
                    "no line is dated on or before the as-of date, {as_of}. Choose a later date"
                ),
            ),
            Self::NoIdentifiers { entity_column } => {
                (entity_column, "it is empty in every row that passes the filters".to_owned())
            }
            Self::InvalidOutput { entity_column, error } => {
                (entity_column, error.to_string().trim_end_matches('.').to_owned())
            }
        };
        format!("Cannot aggregate by “{entity_column}”: {reason}.")
    }
}

/// The text ends a sentence, and has no final punctuation.
impl Describe for RowWeightError {
    fn describe(&self) -> String {
        match self {
            Self::NotNumeric => "it holds no numbers. Set its type to number".to_owned(),
            Self::InvalidValues(weight, lines) => {
                let adjective = match weight {
                    InvalidWeight::Missing => "missing",
                    InvalidWeight::Negative => "negative",
                    InvalidWeight::TooLarge => "too large",
                };
                format!(
                    "it is {adjective} in {lines}. Correct those values, or keep only the rows where \
                     it is above 0",
                    lines = lines.describe()
                )
            }
        }
    }
}

/// The text ends a sentence, and has no final punctuation.
impl Describe for SurvivalError {
    fn describe(&self) -> String {
        match self {
            Self::InvalidTimeColumn { column } => format!(
                "“{column}” must be a numeric column other than the event, such as days of follow-up"
            ),
            Self::NegativeTimes { column, lines } => {
                format!(
                    "“{column}” is negative in {lines}. Correct or exclude those rows",
                    lines = lines.describe()
                )
            }
            Self::UnknownEventLevel { column, level, values: None } => {
                format!("no row has “{level}” in “{column}”")
            }
            Self::UnknownEventLevel { column, level, values: Some(values) } => {
                format!("no row has “{level}” in “{column}”. It has {}", format_list(values))
            }
            Self::RecodedEvents { column, values, fitted_values } => format!(
                "“{column}” is coded {} here, but was coded {} when fitted",
                format_list(values),
                format_list(fitted_values)
            ),
            Self::NoEvents { column, values } => {
                format!("no row has the event: “{column}” holds only {}", format_list(values))
            }
            Self::UnmatchedEventLevel { column, level, values } => format!(
                "its event is “{level}”, and “{column}” holds {}. Choose the value that means the \
                 event",
                if values.is_empty() { "text".to_owned() } else { format_list(values) },
            ),
        }
    }
}

/// The text ends a sentence, and has no final punctuation.
impl Describe for RoleError {
    fn describe(&self) -> String {
        match self {
            Self::MissingColumn(column) => format!("this table has no column “{column}”"),
            Self::EmptyColumn(column) => format!("“{column}” is empty"),
            Self::NonNumericColumn(column) => format!("“{column}” is not numeric"),
            Self::UnusableColumn(column) => format!("“{column}” holds identifiers or text"),
            Self::AllWeightsZero(column) => format!("“{column}” is 0 in every row"),
            Self::InvalidWeights { column, error } => {
                format!("“{column}” cannot be used, because {}", error.describe())
            }
            Self::InvalidEndpoint { message } => message.clone(),
            Self::Survival(error) => error.describe(),
            Self::Read(error) => error.describe(),
        }
    }
}
