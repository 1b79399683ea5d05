//! The sentences for inferences about a whole table, suggestions and derived columns.

use itertools::Itertools;
use motley_table::data::{Cycle, CycleUnit, Kind, ValueFormat};
use motley_table::derivation::{DerivationError, DerivationErrorKind, Operation};
use motley_table::inference::{Inference, Suggestion};

use super::formatting::quote_names;
use super::{Describe, format_list, pluralize, quote_name};

/// More columns than this are summarized by the first, the last and their number.
const MAX_LISTED_COLUMN_COUNT: usize = 4;

/// Formats the `names` of a block of columns.
pub(super) fn format_column_block(names: &[String]) -> String {
    match names {
        [first, .., last] if names.len() > MAX_LISTED_COLUMN_COUNT => {
            format!(
                "{} ({} to {})",
                pluralize(names.len(), "column"),
                quote_name(first),
                quote_name(last)
            )
        }
        _ => format_list(&quote_names(names)),
    }
}

/// Returns the sentence for `inference`, which is in effect for the columns called `names`.
pub(super) fn describe_inference(inference: Inference, names: &[String]) -> String {
    let (list, block) = (format_list(&quote_names(names)), format_column_block(names));
    match inference {
        Inference::Location => {
            format!(
                "Location columns describe the groups, but are not used for clustering: {list}."
            )
        }
        Inference::ClusterLabels => {
            format!("The results of an earlier clustering are not used for clustering: {list}.")
        }
        Inference::BlankZeros => {
            format!("Blanks are read as 0 in {block}, which look like a pivot table of amounts.")
        }
        Inference::BlankRanks => format!("A blank is read as the last rank in {block}."),
        Inference::MissingZeros => {
            format!("0 is read as a missing value in {block}, whose scale starts at 1.")
        }
        Inference::Rankings => {
            format!("Each option in {block} gets its own column, which holds its rank.")
        }
        Inference::Suggestions => String::new(),
    }
}

/// Returns the caption of the control that enables `inference`.
pub fn get_inference_caption(inference: Inference) -> &'static str {
    match inference {
        Inference::Location => "Do not cluster on location columns",
        Inference::ClusterLabels => "Do not cluster on the results of an earlier clustering",
        Inference::BlankZeros => "Read blanks in a pivot table as 0",
        Inference::BlankRanks => "Read blanks in a partial ranking as the last rank",
        Inference::MissingZeros => "Read 0 on a 1 to 5 scale as a missing value",
        Inference::Rankings => "Read ordered lists in one cell as rankings",
        Inference::Suggestions => "Suggest changes to the table's shape and units",
    }
}

/// Returns the caption of `operation` in a menu.
pub fn get_operation_caption(operation: Operation) -> &'static str {
    match operation {
        Operation::Sum => "Sum",
        Operation::Mean => "Mean",
        Operation::Product => "Product",
        Operation::Ratio => "Ratio: first ÷ second",
        Operation::Difference => "Difference: first − second",
        Operation::Any => "Any is yes or not 0",
        Operation::Count => "Count of yes or not 0",
        Operation::YearsSince => "Years since",
        Operation::Proportions => "Proportions of the row's total",
    }
}

/// Returns the sentence for the columns called `names`, which were inferred to be of `kind`.
pub(super) fn describe_inferred_kind(kind: Kind, names: &[String]) -> String {
    match kind {
        Kind::Duration => {
            format!("The values of {} are read as durations.", format_column_block(names))
        }
        _ => format!(
            "The values of {} are read as circular, like hours on a clock: the highest is next to \
             the lowest.",
            format_column_block(names)
        ),
    }
}

impl Describe for Cycle {
    fn describe(&self) -> String {
        let noun = match self.unit {
            CycleUnit::TimeOfDay => "times of day",
            CycleUnit::Month => "months",
            CycleUnit::Degrees => "directions",
            CycleUnit::Number => "values that repeat in a cycle",
        };
        format!(
            "It holds {noun}, counted from {}.",
            ValueFormat::Circular(*self).format_value(self.origin)
        )
    }
}

impl Describe for Suggestion {
    fn describe(&self) -> String {
        match self {
            Self::Transpose => "The rows look like variables, and the columns like samples. \
                 Transpose the table, to cluster its columns?"
                .to_owned(),
            Self::Pivot { entity_column, pivot } => {
                let [entity, names, values] =
                    [entity_column, &pivot.name_column, &pivot.value_column]
                        .map(|name| quote_name(name));
                format!(
                    "There is one line for each {entity} and {names}. \
                     Pivot the table, so that each {names} is a column of {values}?"
                )
            }
            Self::Proportions(names) => format!(
                "The row totals of {} differ widely, and may dominate the clustering. \
                 Cluster on proportions of each row's total?",
                format_column_block(names)
            ),
            Self::ConvertUnits(conversions) => {
                let names = conversions.iter().map(|(name, _)| quote_name(name)).collect_vec();
                let ratios = conversions.iter().map(|(_, conversion)| {
                    conversion.factor.max(conversion.factor.recip()).round()
                });
                format!(
                    "The values of {} seem to be in two units, {} times apart. Convert them to the more common unit?",
                    format_list(&names),
                    ratios.dedup().join(" or ")
                )
            }
            Self::FillBlanks(names) => format!(
                "There are blanks but no zeros in {}. Does a blank mean 0?",
                format_column_block(names)
            ),
        }
    }
}

impl Describe for DerivationError {
    fn describe(&self) -> String {
        let reason = match &self.kind {
            DerivationErrorKind::DuplicateName => {
                "the table already has a column with that name. Choose another name".to_owned()
            }
            DerivationErrorKind::UnknownInput(input) => {
                format!(
                    "{} is not a column, or is derived later. Check the name and the order",
                    quote_name(input)
                )
            }
            DerivationErrorKind::UnsuitableInput(input) => format!(
                "{} has the wrong type. Use numbers, yes/no columns or ordered categories, or dates for a \
                 difference or years since",
                quote_name(input)
            ),
            DerivationErrorKind::WrongInputCount(operation, arity) => {
                let bound = if arity.start() == arity.end() { "exactly" } else { "at least" };
                format!("{operation} takes {bound} {}", pluralize(*arity.start(), "column"))
            }
            DerivationErrorKind::NoReferenceDate => {
                "it needs an end date, as in years-since(born, 2024-12-31)".to_owned()
            }
        };
        format!("Cannot derive {}: {reason}.", quote_name(&self.name))
    }
}
