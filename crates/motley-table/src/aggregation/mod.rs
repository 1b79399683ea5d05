//! Aggregation by an identifier: reduces several lines per entity, such as a customer's
//! transactions, to one row. In this module, a line is a row of the input table, as in a line item.
//!
//! [`infer_aggregation`] chooses the output columns and records them in an [`Aggregation`], which
//! [`apply_aggregation`] computes for that table or a later one.

mod aggregator;
mod amounts;
mod dates;
mod error;
mod headers;
mod inference;
mod keys;
mod line_filter;
mod options;
mod orders;
mod pivot;
mod scaling;
mod specification;

pub use aggregator::{AggregatedTable, apply_aggregation};
pub use error::AggregationError;
pub use inference::infer_aggregation;
pub(crate) use keys::EncodedKeys;
pub use keys::normalize_identifier;
pub use options::{AggregationOptions, ColumnOptions};
pub use specification::{
    Aggregate, AggregatedColumn, Aggregation, Pivot, is_applicable, toggle_aggregate,
};

pub use crate::provenance::{
    AggregateFormula, AggregationNotice, AmountRule, ColumnDerivation, Period, ReferenceDateOrigin,
};
