//! Reads SPSS, Stata and Parquet files as [`DecodedVariable`]s, without type inference.

#[cfg(feature = "formats")]
mod formats;
mod variable;

#[cfg(feature = "formats")]
pub use formats::{is_catching_panics, read_variables};
use serde::{Deserialize, Serialize};
pub use variable::{CellValues, DecodedVariable, MeasurementLevel, StringArray};

/// A supported binary file format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileFormat {
    Spss,
    Stata,
    Parquet,
}

/// The size limits of a file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SizeLimits {
    pub max_rows: u64,
    pub max_cells: u64,
    /// Maximum size of one column's text, and of one decompressed page.
    pub max_bytes: u64,
}

/// The reason why a file could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReaderError {
    Corrupt(CorruptionCause),
    TooManyRows,
    TooManyCells,
    TooManyBytes,
}

/// The evidence that a file is corrupt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CorruptionCause {
    /// The error message of the crate that decodes the format.
    Decoder(String),
    /// The decoder panicked.
    Panic,
    /// The decoder's WebAssembly module trapped, after a panic or for lack of memory.
    Trap,
    UnequalColumnLengths,
    TruncatedColumn,
    /// The file ends after `row_count` of its `declared_row_count` rows.
    MissingRows {
        row_count: u64,
        declared_row_count: u64,
    },
    /// The file has too few bytes for its declared row count.
    TooShort,
    RowsOutOfOrder,
    CellsOutOfOrder,
}

impl CorruptionCause {
    /// Wraps the message of a decoder's `error`.
    pub fn from_decoder_error(error: impl ToString) -> Self {
        Self::Decoder(error.to_string())
    }
}

impl FileFormat {
    /// Detects the format from the signature of `bytes`.
    pub fn from_magic_bytes(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'$', b'F', b'L', b'2' | b'3', ..] => Some(Self::Spss),
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Self::Parquet),
            _ if bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1") => Some(Self::Parquet),
            _ if bytes.starts_with(b"<stata_dta>") => Some(Self::Stata),
            // Before release 117, the header starts with the release number, the byte order and the
            // file type 1.
            [102..=115, 0..=2, 1, 0, ..] => Some(Self::Stata),
            _ => None,
        }
    }
}

impl SizeLimits {
    /// Checks the dimensions of a table against these limits.
    ///
    /// # Errors
    /// Returns an error if there are too many rows or cells.
    pub fn check_dimensions(self, row_count: u64, column_count: usize) -> Result<(), ReaderError> {
        if row_count > self.max_rows {
            Err(ReaderError::TooManyRows)
        } else if row_count * column_count as u64 > self.max_cells {
            Err(ReaderError::TooManyCells)
        } else {
            Ok(())
        }
    }
}

impl<E: std::error::Error> From<E> for ReaderError {
    fn from(cause: E) -> Self {
        Self::Corrupt(CorruptionCause::from_decoder_error(cause))
    }
}
