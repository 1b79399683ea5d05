//! The conditions that a name consists of.

use std::ops::Range;

use motley_analysis::explanation::Condition;
use motley_table::data::Column;

/// One claim of a name about a row. Columns are identified by their index in the table.
#[derive(Clone, Debug, PartialEq)]
pub enum NamePart {
    /// `High income` or `low income`. Every value that satisfies `condition` is above, or below,
    /// the median of the rows outside the cluster.
    Degree { column: usize, is_high: bool, condition: Condition },
    /// `age: 30 to 45` or `plan: basic`. The name shows the operands of `condition` exactly.
    Values { column: usize, condition: Condition },
    /// `income: missing`.
    Missing { column: usize },
    /// `Yes to all seven`: at least `min_count` of `columns` have the level with this `code`.
    Block { columns: Range<usize>, code: usize, min_count: usize },
}

impl NamePart {
    /// Returns the indices of the columns that the part refers to.
    pub fn get_columns(&self) -> Range<usize> {
        match *self {
            Self::Degree { column, .. }
            | Self::Values { column, .. }
            | Self::Missing { column } => column..column + 1,
            Self::Block { ref columns, .. } => columns.clone(),
        }
    }

    /// Returns whether the part is true of `row` of `table_columns`.
    pub(super) fn matches_row(&self, table_columns: &[&Column], row: usize) -> bool {
        match self {
            Self::Degree { column, condition, .. } | Self::Values { column, condition } => {
                condition.matches_row(table_columns[*column], row)
            }
            Self::Missing { column } => table_columns[*column].values.get(row).is_none(),
            Self::Block { columns, code, min_count } => {
                count_level(&table_columns[columns.clone()], *code, row) >= *min_count
            }
        }
    }
}

/// Counts the `columns` that have the level with this `code` in `row`.
pub(super) fn count_level(columns: &[&Column], code: usize, row: usize) -> usize {
    columns.iter().filter(|column| column.values.get(row) == Some(code as f64)).count()
}
