//! Errors that prevent a table's lines from being aggregated.

use super::Aggregate;
use crate::data::{IsoDate, TableError};
use crate::filter::FilterError;
use crate::read::ReadError;

/// The reason that a table cannot be aggregated by the identifiers in `entity_column`.
#[derive(Clone, Debug, PartialEq)]
pub enum AggregationError {
    /// The table has no column `entity_column`.
    MissingEntityColumn { entity_column: String },
    /// The `aggregate` is not defined for the values of `column`.
    UnsupportedAggregate { entity_column: String, column: String, aggregate: Aggregate },
    /// The pivot's `name_column` is missing, is the entity or value column, or has no levels.
    InvalidPivot { entity_column: String, name_column: String },
    /// Excluding the lines dated after `as_of` leaves no line with an identifier.
    NoLinesByDate { entity_column: String, as_of: IsoDate },
    /// The identifier is missing in every line that passes the filters.
    NoIdentifiers { entity_column: String },
    /// The output columns do not form a table.
    InvalidOutput { entity_column: String, error: TableError },
    /// A line filter does not apply to its column.
    InvalidFilter(FilterError),
    /// The aggregated table exceeds the size limits.
    OutputTooLarge(ReadError),
}
