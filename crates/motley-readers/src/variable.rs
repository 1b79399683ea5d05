//! A typed column of a self-describing file.

use serde::{Deserialize, Serialize};

/// The cells of one column, with the metadata that the file declares for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DecodedVariable {
    pub name: String,
    pub cells: CellValues,
    /// The variable label, or an empty string if there is none.
    pub label: String,
    /// Each labeled value with its label. Values use the unit of `cells`, so a date is a day count.
    pub value_labels: Vec<(String, String)>,
    /// The user-missing values, in the same representation as the values in `value_labels`.
    pub missing_values: Vec<String>,
    pub measurement_level: Option<MeasurementLevel>,
    /// Whether this is the file's weight variable.
    pub is_weight: bool,
    /// Whether this is a level of a pandas index.
    pub is_index: bool,
    /// Whether this is an Arrow or pandas categorical, whose values are levels even if they are numbers.
    pub is_categorical: bool,
    /// The levels of an ordered categorical, lowest first. Empty for any other column.
    pub level_order: Vec<String>,
}

/// The values of a column. NaN and the empty string represent missing values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum CellValues {
    Numbers(Vec<f64>),
    /// Dates, in days since 1970-01-01.
    Dates(Vec<f64>),
    /// Times of day and durations, in days.
    Times(Vec<f64>),
    Texts(StringArray),
}

/// A level of measurement (Stevens), as SPSS declares it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MeasurementLevel {
    Nominal,
    Ordinal,
    Scale,
}

/// A sequence of strings, stored in one buffer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StringArray {
    buffer: String,
    end_offsets: Vec<u32>,
}

impl DecodedVariable {
    /// Creates a variable without metadata.
    pub fn new(name: impl Into<String>, cells: CellValues) -> Self {
        Self {
            name: name.into(),
            cells,
            label: String::new(),
            value_labels: Vec::new(),
            missing_values: Vec::new(),
            measurement_level: None,
            is_weight: false,
            is_index: false,
            is_categorical: false,
            level_order: Vec::new(),
        }
    }
}

impl CellValues {
    /// Returns the number of cells.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) | Self::Times(values) => values.len(),
            Self::Texts(texts) => texts.row_count(),
        }
    }
}

impl StringArray {
    /// Appends `text`.
    pub fn push(&mut self, text: &str) {
        self.buffer.push_str(text);
        self.end_offsets.push(self.buffer.len() as u32);
    }

    /// Returns the string at `row_index`, or an empty string if it is out of range.
    pub fn get(&self, row_index: usize) -> &str {
        let Some(&end) = self.end_offsets.get(row_index) else { return "" };
        let start =
            row_index.checked_sub(1).map_or(0, |previous_index| self.end_offsets[previous_index]);
        &self.buffer[start as usize..end as usize]
    }

    /// Returns the number of strings.
    pub fn row_count(&self) -> usize {
        self.end_offsets.len()
    }

    /// Returns the total length of the strings in bytes.
    pub fn byte_count(&self) -> u64 {
        self.buffer.len() as u64
    }
}
