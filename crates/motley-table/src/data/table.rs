//! A validated table of equal-length columns.

use std::sync::Arc;

use itertools::Itertools;

use super::{Column, Kind, MISSING_CODE, RowWeights, Values};

/// A table of equal-length typed columns. Types, missing values and codes are used as given,
/// without inference.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Arc<[Column]>,
    row_count: usize,
    weights: RowWeights,
}

/// The error returned when columns or weights do not form a valid table.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The table has no columns or no rows.
    #[error("The table is empty.")]
    Empty,
    /// The given name is used by more than one column.
    #[error("Two columns are called “{0}”. Rename one of them.")]
    RepeatedName(String),
    /// The named column differs in length from the first column.
    #[error("Column “{0}” must have as many rows as the first column.")]
    UnequalLength(String),
    /// The values of the named column are inconsistent with its kind or its levels.
    #[error("The values of “{0}” do not match its type or its categories.")]
    UnsuitableValues(String),
    /// The weights are not exactly one positive number per row.
    #[error("Every row must have one weight, which must be a number above 0.")]
    BadWeights,
}

impl Table {
    /// Creates an unweighted table from `columns`.
    ///
    /// # Errors
    /// Returns a [`TableError`] if the table is empty, a name is duplicated, the lengths differ, or
    /// the values of a column do not match its kind.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self, TableError> {
        let columns: Arc<[Column]> = columns.into_iter().collect();
        let row_count = validate_column(columns.first().ok_or(TableError::Empty)?)?;
        if let Some(name) = columns.iter().map(|column| &column.name).duplicates().next() {
            return Err(TableError::RepeatedName(name.clone()));
        }
        for column in &*columns {
            if validate_column(column)? != row_count {
                return Err(TableError::UnequalLength(column.name.clone()));
            }
        }
        let table = Self { columns, row_count, weights: RowWeights::default() };
        if row_count > 0 { Ok(table) } else { Err(TableError::Empty) }
    }

    /// Sets the survey weight of each row. In clustering and in cluster statistics, a weight of 2
    /// is equivalent to duplicating the row. Cluster sizes and the sample size for model selection
    /// still count it once.
    ///
    /// # Errors
    /// Returns [`TableError::BadWeights`] unless `weights` has one positive, finite value per row.
    pub fn with_weights(self, weights: impl IntoIterator<Item = f64>) -> Result<Self, TableError> {
        let weights = weights.into_iter().map(|weight| weight as f32).collect_vec();
        let are_valid = weights.iter().all(|&weight| weight.is_normal() && weight > 0.0);
        if !are_valid || weights.len() != self.row_count {
            return Err(TableError::BadWeights);
        }
        Ok(Self { weights: RowWeights::new(weights), ..self })
    }

    /// Returns the columns in their original order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Returns the number of rows, which is at least 1.
    pub fn rows(&self) -> usize {
        self.row_count
    }

    /// Returns the survey weights of the rows.
    pub(crate) fn weights(&self) -> &RowWeights {
        &self.weights
    }
}

/// Checks that the values of `column` match its kind, and returns its length.
fn validate_column(column: &Column) -> Result<usize, TableError> {
    match (column.kind, &column.values) {
        (kind, Values::Numbers(numbers))
            if kind.is_quantitative() && !numbers.iter().any(|number| number.is_infinite()) =>
        {
            Ok(numbers.len())
        }
        (Kind::Category | Kind::Ordered, Values::Levels { levels, codes })
            if codes.iter().all(|&code| code == MISSING_CODE || (code as usize) < levels.len()) =>
        {
            Ok(codes.len())
        }
        _ => Err(TableError::UnsuitableValues(column.name.clone())),
    }
}
