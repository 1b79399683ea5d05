//! The display format of a column, without its rows.

use motley_table::data::{Column, Kind, ValueFormat};
use serde::{Deserialize, Serialize};

/// Formats values of one column as [`Column::show`] does, where the column itself is unavailable,
/// such as on the page's main thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnFormat {
    pub kind: Kind,
    value_format: ValueFormat,
    /// Pairs of a value and its level or value label.
    labels: Vec<(f64, String)>,
}

impl ColumnFormat {
    /// Creates the format of `column`. `values` must include every value that will be formatted:
    /// only their labels are copied, because a column can have as many levels as rows.
    pub fn new(column: &Column, values: impl IntoIterator<Item = f64>) -> Self {
        let has_labels = !column.levels().is_empty() || !column.value_labels.is_empty();
        let labeled_values = values.into_iter().filter(|_| has_labels);
        Self {
            kind: column.kind,
            value_format: column.value_format.clone(),
            labels: labeled_values.map(|value| (value, column.show(value))).collect(),
        }
    }

    /// Returns the lowest stored value of a circular column.
    pub fn get_cycle_origin(&self) -> Option<f64> {
        Some(self.value_format.get_cycle()?.origin)
    }

    /// Formats `value`, a number or a level code, as its label or in the column's unit.
    pub fn format_value(&self, value: f64) -> String {
        match self.labels.iter().find(|(labeled_value, _)| *labeled_value == value) {
            Some((_, label)) => label.clone(),
            None => self.value_format.format_value(value),
        }
    }
}
