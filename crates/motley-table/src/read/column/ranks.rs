//! Parses the rank of one option from a column whose cells are rankings.

use itertools::Itertools;

use super::source::ColumnSource;
use super::{ParsedColumn, SemanticType, has_response};
use crate::data::{Column, normalize_level};
use crate::read::TypeReason;
use crate::read::multi_select::split_items;
use crate::read::source_table::OptionColumn;

/// Derives the column of one option's ranks from the rankings in `source`. If a list lacks the option,
/// its rank is the blank value of the parse options, or else follows that of the longest list.
pub(crate) fn parse_rank_column(
    source: &ColumnSource,
    OptionColumn { name, multi_select_option, .. }: &OptionColumn,
) -> ParsedColumn {
    let key = normalize_level(&multi_select_option.option);
    let iter_items = |cell| split_items(cell, multi_select_option.joint);
    let cells = source.get_distinct_cells().iter().map(|cell| cell.text);
    let last_rank = source.parse_options.blank_value.unwrap_or_else(|| {
        cells.clone().map(|cell| iter_items(cell).count()).max().unwrap_or_default() as f64 + 1.0
    });
    let find_rank = |cell| match iter_items(cell).position(|item| normalize_level(item) == key) {
        _ if !has_response(cell) => f64::NAN,
        Some(position) => (position as f64 + 1.0).min(last_rank),
        None => last_rank,
    };
    let ranks = cells.map(find_rank).collect_vec();
    let column = Column::numbers(name, source.get_dictionary().map_to_rows(|index| ranks[index]))
        .with_label(format!("{} rank", multi_select_option.option));
    let mut parsed_column = ParsedColumn::from_column(column, TypeReason::RankInList);
    parsed_column.resolved_options.listed_in = Some(multi_select_option.clone());
    parsed_column.resolved_options.blank_value = Some(last_rank);
    ParsedColumn { semantic_type: Some(SemanticType::MultiSelectOption), ..parsed_column }
}
