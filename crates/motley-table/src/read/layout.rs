//! The detected layout of a file.

use serde::{Deserialize, Serialize};

use super::{DecimalMark, Encoding, Header, ReadOptions, Separator};

/// The detected or specified structure of a file: delimiter, encoding, header, sheet, and special
/// rows and columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileLayout {
    /// The field separator, or `None` unless the file is delimited or aligned text.
    pub separator: Option<Separator>,
    pub encoding: Option<Encoding>,
    /// The header position, or `None` if the format stores column names separately.
    pub header: Option<Header>,
    /// The sheet that was read, or the member that was read from a multi-file archive.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    pub is_transposed: bool,
    /// The majority decimal mark among the unambiguous numbers, if there is one.
    pub decimal_mark: Option<DecimalMark>,
    /// The first rows of the file, including title rows.
    pub preview: Vec<PreviewRow>,
    /// The indices of rows that are totals of other rows.
    pub total_rows: Vec<u32>,
    pub hidden_rows: Vec<u32>,
    pub hidden_columns: Vec<usize>,
}

impl FileLayout {
    /// Returns the options that specify this layout in full, whichever of them were inferred.
    pub fn to_read_options(&self) -> ReadOptions {
        let Self { separator, header, encoding, is_transposed: transpose, .. } = *self;
        ReadOptions { separator, header, encoding, transpose, sheet: self.sheet.clone() }
    }

    /// Returns the decimal mark for numbers that are appended to the file. If none was detected, a
    /// semicolon separator implies a decimal comma.
    pub fn get_output_decimal_mark(&self) -> DecimalMark {
        let implied_mark =
            (self.separator == Some(Separator::Semicolon)).then_some(DecimalMark::Comma);
        self.decimal_mark.or(implied_mark).unwrap_or(DecimalMark::Point)
    }
}

/// One of the first rows of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviewRow {
    /// The 1-based line number, as accepted by [`Header::Line`].
    pub line: usize,
    pub cells: Vec<String>,
}
