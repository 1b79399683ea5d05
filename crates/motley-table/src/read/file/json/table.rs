//! Collects JSON values into columns. A nested field is named `outer.inner`, and the items of an
//! array are joined by `;`.

use std::collections::HashMap;

use itertools::Itertools;
use motley_readers::{CellValues, DecodedVariable, StringArray};
use serde_json::Value;

use super::temporal::{parse_durations, parse_epoch_dates};
use crate::read::ReadError;
use crate::read::error::check_table_shape;

/// Accumulates JSON values into columns, row by row.
#[derive(Default)]
pub(crate) struct TableBuilder {
    columns: Vec<ColumnBuilder>,
    indices_by_name: HashMap<String, usize>,
    row_count: usize,
}

/// The cells and metadata of one column in a [`TableBuilder`].
pub(crate) struct ColumnBuilder {
    name: String,
    texts: StringArray,
    has_only_integers: bool,
    pub is_index: bool,
    pub level_order: Vec<String>,
}

impl TableBuilder {
    /// Sets the cell `name` of the current row to `value`, or one cell per field if `value` is an
    /// object. A cell that is already set is not overwritten.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if a new column exceeds the size limits.
    pub(crate) fn set_cell(&mut self, name: &str, value: &Value) -> Result<(), ReadError> {
        if let Value::Object(fields) = value {
            return fields
                .iter()
                .try_for_each(|(key, field)| self.set_cell(&format!("{name}.{key}"), field));
        }
        let index = match self.indices_by_name.get(name) {
            Some(&index) => index,
            None => self.add_column(name)?,
        };
        let column = &mut self.columns[index];
        if column.texts.row_count() <= self.row_count {
            pad_texts(&mut column.texts, self.row_count);
            column.texts.push(&format_value(value));
            column.has_only_integers &= value.is_null() || value.is_i64();
        }
        Ok(())
    }

    /// Completes the current row.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the table exceeds the size limits.
    pub(crate) fn end_row(&mut self) -> Result<(), ReadError> {
        self.row_count += 1;
        check_table_shape(self.row_count, self.columns.len())
    }

    /// Returns the column called `name`, if it exists.
    pub(crate) fn get_column_mut(&mut self, name: &str) -> Option<&mut ColumnBuilder> {
        self.columns.get_mut(*self.indices_by_name.get(name)?)
    }

    /// Prepends pandas' index as a column, unless it is the default: 0, 1, 2, …
    pub(crate) fn prepend_index(&mut self, labels: &[String]) {
        if labels.iter().enumerate().all(|(row, label)| label.parse() == Ok(row as f64)) {
            return;
        }
        // These are the names that `DataFrame.reset_index` uses.
        let name = if self.indices_by_name.contains_key("index") { "level_0" } else { "index" };
        let mut column = ColumnBuilder { is_index: true, ..ColumnBuilder::new(name) };
        for label in labels.iter().take(self.row_count) {
            column.texts.push(label);
        }
        self.columns.insert(0, column);
        for index in self.indices_by_name.values_mut() {
            *index += 1;
        }
    }

    /// Converts the columns to variables, decoding pandas' dates and durations.
    pub(crate) fn into_variables(self) -> Vec<DecodedVariable> {
        let build_variable = |mut column: ColumnBuilder| {
            pad_texts(&mut column.texts, self.row_count);
            let temporal_cells = match column.has_only_integers {
                true => parse_epoch_dates(&column.name, &column.texts).map(CellValues::Dates),
                false => parse_durations(&column.texts).map(CellValues::Times),
            };
            let cells = temporal_cells.unwrap_or(CellValues::Texts(column.texts));
            DecodedVariable {
                is_index: column.is_index,
                level_order: column.level_order,
                ..DecodedVariable::new(column.name, cells)
            }
        };
        self.columns.into_iter().map(build_variable).collect()
    }

    fn add_column(&mut self, name: &str) -> Result<usize, ReadError> {
        let index = self.columns.len();
        check_table_shape(self.row_count, index + 1)?;
        self.columns.push(ColumnBuilder::new(name));
        self.indices_by_name.insert(name.to_owned(), index);
        Ok(index)
    }
}

impl ColumnBuilder {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            texts: StringArray::default(),
            has_only_integers: true,
            is_index: false,
            level_order: Vec::new(),
        }
    }
}

fn pad_texts(texts: &mut StringArray, row_count: usize) {
    while texts.row_count() < row_count {
        texts.push("");
    }
}

/// Formats `value` as cell text. Null is empty, and array items are joined by `;`.
pub(crate) fn format_value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(format_value).join(";"),
        other => other.to_string(),
    }
}
