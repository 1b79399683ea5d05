//! Selects the lines that are included in an aggregation.

use std::borrow::Cow;

use itertools::Itertools;

use super::Aggregation;
use crate::data::{IsoDate, Kind, Values};
use crate::filter::{Filter, FilterError, find_failing_rows};
use crate::list_syntax::split_list;
use crate::read::{ParsedColumn, SourceTable};

/// Whether a line is aggregated, and if not, why.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LineStatus {
    Included,
    /// The line fails a filter, is hidden, or is a total of other lines.
    Excluded,
    /// The line is dated after the as-of date.
    AfterAsOf,
}

/// Returns the status of each line of `source_table`. If `is_from_model`, the filters were written for
/// another table and may name absent levels.
///
/// # Errors
/// Returns an error if a filter is invalid for its column.
pub(crate) fn classify_lines(
    aggregation: &Aggregation,
    is_from_model: bool,
    as_of: Option<IsoDate>,
    source_table: &SourceTable,
    columns: &[ParsedColumn],
) -> Result<Vec<LineStatus>, FilterError> {
    let conditions = aggregation.conditions.iter();
    let filters =
        conditions.filter_map(|(column, condition)| Filter::on(column, condition)).collect_vec();
    let mut filtered_columns = Cow::from(columns);
    for filter in filters.iter().filter(|_| is_from_model) {
        add_absent_levels(&mut filtered_columns, filter);
    }
    let mut is_excluded = vec![false; source_table.row_count()];
    for line in find_failing_rows(&filters, source_table, &filtered_columns)? {
        is_excluded[line] = true;
    }
    let layout = source_table.layout();
    let total_lines = layout.total_rows.iter().filter(|_| !aggregation.should_keep_totals);
    let hidden_lines = layout.hidden_rows.iter().filter(|_| aggregation.should_skip_hidden);
    for &line in total_lines.chain(hidden_lines) {
        is_excluded[line as usize] = true;
    }
    let dates = aggregation
        .date_column
        .as_ref()
        .and_then(|name| source_table.find_column(name))
        .map(|index| &columns[index]);
    let get_status = |line: usize| {
        let day = dates.and_then(|dates| dates.values.get(line)).map(f64::floor);
        if day.zip(as_of).is_some_and(|(day, as_of)| day > as_of.to_epoch_days()) {
            LineStatus::AfterAsOf
        } else if is_excluded[line] {
            LineStatus::Excluded
        } else {
            LineStatus::Included
        }
    };
    Ok((0..source_table.row_count()).map(get_status).collect())
}

/// Adds the levels that `filter` names and its column lacks, so that they match no line instead of
/// causing an error.
fn add_absent_levels(columns: &mut Cow<[ParsedColumn]>, filter: &Filter) {
    let is_filtered = |column: &ParsedColumn| column.name == filter.column;
    let Some((index, column)) = columns.iter().find_position(|column| is_filtered(column)) else {
        return;
    };
    if column.kind != Kind::Category || column.parse_value_range(&filter.value).is_some() {
        return;
    }
    let mut absent_levels = split_list(&filter.value);
    absent_levels.retain(|level| column.parse_value_range(level).is_none());
    if !absent_levels.is_empty()
        && let Values::Levels { levels, .. } = &mut columns.to_mut()[index].column.values
    {
        levels.extend(absent_levels);
    }
}
