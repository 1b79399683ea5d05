//! A query that adds rows to the set of manually excluded rows.

use itertools::Itertools;
use motley_table::data::Kind;
use serde::{Deserialize, Serialize};

use super::{Query, RowSelection};
use crate::pipeline::Dataset;
use crate::row_identity::{RowKey, RowSet};
use crate::session::Session;
use crate::settings::MethodId;

/// A query for the current set of excluded rows with the given rows added. It does not change the
/// settings.
#[derive(Serialize, Deserialize)]
pub enum ExcludeRowsQuery {
    Selected(MethodId, RowSelection),
    Row(usize),
    /// The rows that have too many missing values to be used in fitting.
    MostlyEmpty,
    /// The rows that have the same response to every rating of a question battery.
    StraightLined,
}

impl Query for ExcludeRowsQuery {
    type Output = RowSet;

    fn execute(&self, session: &mut Session) -> Option<RowSet> {
        let rows = 0..session.dataset().source_table.row_count();
        let is_added = match self {
            Self::Selected(method, selection) => selection.select_rows(session, *method)?,
            Self::Row(index) => rows.map(|row| row == *index).collect(),
            Self::StraightLined => {
                rows.map(|row| session.dataset().is_straight_lined(row)).collect()
            }
            Self::MostlyEmpty => {
                let prepared_data = session.get_prepared_data()?;
                rows.map(|row| prepared_data.is_mostly_empty(row)).collect()
            }
        };
        Some(add_rows(session.dataset(), &session.settings().set_aside, is_added))
    }
}

/// Returns the union of `row_set` and the rows of `dataset` for which `is_selected` is true.
///
/// Rows are identified by the used and identifier columns, or by all columns if those would also
/// match an unselected row.
fn add_rows(dataset: &Dataset, row_set: &RowSet, mut is_selected: Vec<bool>) -> RowSet {
    let Dataset { source_table, columns, .. } = dataset;
    for row in dataset.find_rows(row_set) {
        is_selected[row] = true;
    }
    let create_set = |key| row_set.with_rows(&dataset.get_fingerprints(&key), &is_selected);
    let identifier_indices = columns.iter().positions(|column| column.kind == Kind::Identifier);
    match create_set(RowKey::new(
        source_table,
        dataset.list_input_columns().into_iter().chain(identifier_indices),
    )) {
        set if set.is_empty() => RowSet::default(),
        set if dataset.find_rows(&set).iter().all(|&row| is_selected[row]) => set,
        _ => create_set(RowKey::new(source_table, 0..source_table.column_names().len())),
    }
}
