//! Pivots a table in long format: each level of one column becomes a column.

use std::collections::HashMap;

use itertools::Itertools;

use super::keys::{EncodedKeys, normalize_identifier};
use super::{Aggregate, AggregatedColumn, Pivot};
use crate::data::{MISSING_CODE, normalize_level};
use crate::name_words::has_name_word;
use crate::read::limits::MAX_COLUMN_COUNT;
use crate::read::{ParsedColumn, SourceTable};

/// Words in the name of a value column whose lines are summed.
const AMOUNT_WORDS: &str =
    "abundance amount count qty quantity revenue sales spend spent total units";

/// Returns one output column for each level of the pivot's name column, or `None` if that column is
/// unsuitable. `value_column` is aggregated by `aggregate`, or else as its type and name suggest.
pub(super) fn build_pivot_columns(
    source_table: &SourceTable,
    pivot: &Pivot,
    value_column: &ParsedColumn,
    aggregate: Option<Aggregate>,
) -> Option<Vec<AggregatedColumn>> {
    let name_index = source_table.find_column(&pivot.name_column)?;
    let levels = EncodedKeys::new(source_table, name_index, |_| true).identifiers;
    let is_amount =
        value_column.value_format.is_currency() || has_name_word(&value_column.name, AMOUNT_WORDS);
    let aggregate = match aggregate {
        _ if !value_column.has_numeric_values() => Aggregate::Commonest,
        Some(aggregate @ (Aggregate::Total | Aggregate::Usual | Aggregate::Commonest)) => aggregate,
        _ if is_amount => Aggregate::Total,
        _ => Aggregate::Usual,
    };
    let is_table_column =
        |level: &str| source_table.column_names().iter().any(|name| name == level);
    let build_column = |level: String| AggregatedColumn {
        name: match is_table_column(&level) {
            true => format!("{}: {level}", pivot.name_column),
            false => level.clone(),
        },
        source: value_column.name.clone(),
        aggregate,
        level: Some(level),
        pivot_column: Some(pivot.name_column.clone()),
        is_descriptive: false,
        amount_rule: None,
        reference_date: None,
    };
    (1..MAX_COLUMN_COUNT).contains(&levels.len()).then(|| {
        levels
            .into_iter()
            .sorted_by_cached_key(|level| normalize_level(level))
            .map(build_column)
            .collect()
    })
}

/// The lines of each level of a pivot's name column.
pub(super) struct PivotLines {
    /// For each normalized level, the entity and index of its lines.
    lines_by_level: HashMap<String, Vec<(usize, usize)>>,
    entity_count: usize,
}

impl PivotLines {
    /// Groups the `entity_lines` of `source_table` by the column at `name_index`.
    pub(super) fn new(
        source_table: &SourceTable,
        name_index: usize,
        entity_lines: &[Vec<usize>],
    ) -> Self {
        let EncodedKeys { identifiers, codes } =
            EncodedKeys::new(source_table, name_index, |_| true);
        let mut lines_by_code = vec![Vec::new(); identifiers.len()];
        for (entity, lines) in entity_lines.iter().enumerate() {
            for &line in lines.iter().filter(|&&line| codes[line] != MISSING_CODE) {
                lines_by_code[codes[line] as usize].push((entity, line));
            }
        }
        let keys = identifiers.iter().map(|level| normalize_identifier(level));
        Self { lines_by_level: keys.zip(lines_by_code).collect(), entity_count: entity_lines.len() }
    }

    /// Returns the lines of each entity that have `level`.
    pub(super) fn collect_entity_lines(&self, level: &str) -> Vec<Vec<usize>> {
        let mut entity_lines = vec![Vec::new(); self.entity_count];
        for &(entity, line) in
            self.lines_by_level.get(&normalize_identifier(level)).into_iter().flatten()
        {
            entity_lines[entity].push(line);
        }
        entity_lines
    }
}
