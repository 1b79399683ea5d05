//! Converts settings to the options for inferring an aggregation.

use itertools::Itertools;
use motley_table::aggregation::{AggregationOptions, ColumnOptions};
use motley_table::read::{ParsedColumn, Typing};

use crate::selection::ColumnUsage;
use crate::settings::{Role, Settings};

/// Returns the options that `settings` imply for aggregating by the column at `entity_index`.
/// `columns` and their `usages` describe the lines before aggregation.
pub(crate) fn build_aggregation_options<'a>(
    settings: &'a Settings,
    entity_index: usize,
    columns: &[ParsedColumn],
    usages: &[ColumnUsage],
) -> AggregationOptions<'a> {
    let build_column_options = |(column, usage): (&ParsedColumn, &ColumnUsage)| {
        let column_settings = settings.column(&column.name);
        ColumnOptions {
            is_feature: usage.role == Role::Used,
            is_included: column_settings.is_insisted_on(),
            is_excluded: column_settings.used == Some(false),
            has_parse_overrides: column_settings.typing != Typing::default(),
            needs_total: settings.totals.contains(&column.name),
            has_role: settings.iter_role_columns().contains(&column.name),
            aggregates: column_settings.aggregates,
        }
    };
    AggregationOptions {
        entity_index,
        columns: columns.iter().zip(usages).map(build_column_options).collect(),
        pivot: settings.pivot.as_ref(),
        filters: &settings.filters,
        should_keep_totals: settings.keep_totals,
        should_skip_hidden: settings.skip_hidden,
    }
}
