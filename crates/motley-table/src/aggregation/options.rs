//! The caller's constraints on the inference of an aggregation.

use super::{Aggregate, Pivot};
use crate::filter::Filter;

/// The inputs of [`super::infer_aggregation`] besides the table.
pub struct AggregationOptions<'a> {
    /// The index of the identifier column.
    pub entity_index: usize,
    /// The options of each column, in table order.
    pub columns: Vec<ColumnOptions>,
    pub pivot: Option<&'a Pivot>,
    /// Filters on any column. Those on input columns become the aggregation's line filters.
    pub filters: &'a [Filter],
    /// Whether to aggregate lines that are totals of other lines.
    pub should_keep_totals: bool,
    /// Whether to exclude a sheet's hidden lines.
    pub should_skip_hidden: bool,
}

/// The caller's options for one input column.
pub struct ColumnOptions {
    /// The aggregates to compute, or `None` to infer them.
    pub aggregates: Option<Vec<Aggregate>>,
    /// Whether the column would be a clustering feature without aggregation.
    pub is_feature: bool,
    /// Whether the user explicitly included the column.
    pub is_included: bool,
    /// Whether the user explicitly excluded the column.
    pub is_excluded: bool,
    /// Whether the user overrode how the column is parsed.
    pub has_parse_overrides: bool,
    /// Whether the output needs the column's total, under the column's name.
    pub needs_total: bool,
    /// Whether the column has a role, such as outcome, so that an output must keep its name.
    pub has_role: bool,
}
