//! A table of formatted statistics with shaded cells.

use serde::{Deserialize, Serialize};

/// A table of text cells, each with a background shade.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShadedTable {
    /// The header of the row-name column.
    pub row_header_title: String,
    /// The header of each column, as two lines.
    pub headers: Vec<[String; 2]>,
    /// The name and the cells of each row.
    pub rows: Vec<(String, Vec<ShadedCell>)>,
    /// The minimum column width, in CSS pixels.
    pub min_column_width: f32,
}

/// One cell of a [`ShadedTable`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShadedCell {
    pub text: String,
    /// The shade, from −1 to 1. Negative and positive values have different colors.
    pub shade: f32,
    pub is_best: bool,
}

impl ShadedTable {
    /// Creates a table from a fixed array of single-line `headers`.
    pub(super) fn from_fixed_headers<const N: usize>(
        row_header_title: &str,
        headers: [&str; N],
        rows: impl Iterator<Item = (String, Vec<ShadedCell>)>,
    ) -> Self {
        Self::from_headers(row_header_title, headers.into_iter().map(str::to_owned), rows.collect())
    }

    /// Creates a table with one column for each of the single-line `headers`.
    pub(crate) fn from_headers(
        row_header_title: &str,
        headers: impl Iterator<Item = String>,
        rows: Vec<(String, Vec<ShadedCell>)>,
    ) -> Self {
        let headers = headers.map(|header| [header, String::new()]).collect();
        Self {
            row_header_title: row_header_title.to_owned(),
            headers,
            rows,
            min_column_width: 112.0,
        }
    }

    /// Yields the table as plain-text records: the headers, and then each row with its name first.
    pub fn iter_text_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let headers = self.headers.iter().map(|lines| lines.join(" ").trim().to_owned());
        let rows = self.rows.iter().map(|(name, cells)| {
            [name].into_iter().chain(cells.iter().map(|cell| &cell.text)).cloned().collect()
        });
        [[self.row_header_title.clone()].into_iter().chain(headers).collect()]
            .into_iter()
            .chain(rows)
    }
}

impl ShadedCell {
    pub(super) fn with_shade(text: String, shade: f64) -> Self {
        Self { text, shade: shade as f32, is_best: false }
    }

    pub(crate) fn from_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}
