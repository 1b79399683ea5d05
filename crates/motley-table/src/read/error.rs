//! Errors from reading a file or parsing a column, and the size checks that raise them.

use std::fmt::Display;

use motley_readers::{CorruptionCause, FileFormat};
use serde::{Deserialize, Serialize};

use super::limits::{MAX_CELL_COUNT, MAX_COLUMN_COUNT, MAX_FILE_BYTES, MAX_ROW_COUNT};
use crate::data::Kind;

/// An error from reading a file or parsing a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReadError {
    Empty,
    NoDataRows,
    NotATable(NonTabularType),
    UnsupportedFormat(StatisticsFormat),
    TooLarge { bytes: u64 },
    WorkbookTooLarge,
    TooManyRows,
    TooManyColumns,
    TooManyCells,
    SheetTooSparse { limit: usize },
    ArchiveTooLarge,
    ReadersNotLoaded,
    PasswordProtected,
    Corrupt { file_type: FileType, cause: CorruptionCause },
    NoSuchSheet { name: String, sheets: Vec<String> },
    NoSuchHeader { line: usize },
    NoSuchColumn { index: usize },
    WrongKind { column: String, kind: Kind, line: usize, example: String },
}

/// The type of a file that cannot be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileType {
    Workbook,
    Archive,
    /// A zip file whose directory cannot be read, so that it may be either.
    WorkbookOrArchive,
    Json,
    Typed(FileFormat),
}

/// The format of a data file that must be converted by the program that wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StatisticsFormat {
    /// One serialized R object.
    Rds,
    /// An R workspace.
    RData,
    /// A bzip2 or xz stream, in which R can save either format.
    Compressed,
    Sas,
    SasTransport,
}

/// The type of a file that contains no table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NonTabularType {
    Image,
    /// An ISO base media file, such as HEIC or MP4.
    ImageOrVideo,
    Pdf,
    /// An office document other than a workbook.
    OfficeDocument,
    RichText,
    HtmlOrXml,
    /// Text with many control characters.
    Binary,
    SevenZipArchive,
    NestedArchive,
    ZipWithoutTable,
    /// JSON that has neither an object nor an array for each row.
    JsonWithoutRows,
}

impl ReadError {
    /// Returns whether the error is a size limit that a file with fewer rows could satisfy.
    pub fn is_length_limit(&self) -> bool {
        matches!(
            self,
            Self::TooLarge { .. } | Self::TooManyRows | Self::TooManyCells | Self::ArchiveTooLarge
        )
    }

    pub(super) fn from_workbook_error(error: impl Display) -> Self {
        Self::from_workbook_corruption(CorruptionCause::from_decoder_error(error))
    }

    pub(super) fn from_workbook_corruption(cause: CorruptionCause) -> Self {
        Self::Corrupt { file_type: FileType::Workbook, cause }
    }
}

impl From<serde_json::Error> for ReadError {
    fn from(cause: serde_json::Error) -> Self {
        Self::Corrupt {
            file_type: FileType::Json,
            cause: CorruptionCause::from_decoder_error(cause),
        }
    }
}

/// Checks a file size, so that an oversized file is rejected before it is loaded.
///
/// # Errors
/// Returns [`ReadError::TooLarge`] if `byte_count` exceeds `MAX_FILE_BYTES`.
pub fn check_file_size(byte_count: u64) -> Result<(), ReadError> {
    if byte_count > MAX_FILE_BYTES {
        Err(ReadError::TooLarge { bytes: byte_count })
    } else {
        Ok(())
    }
}

pub(super) fn check_table_shape(row_count: usize, column_count: usize) -> Result<(), ReadError> {
    if row_count > MAX_ROW_COUNT {
        Err(ReadError::TooManyRows)
    } else if column_count > MAX_COLUMN_COUNT {
        Err(ReadError::TooManyColumns)
    } else if row_count as u64 * column_count as u64 > MAX_CELL_COUNT {
        Err(ReadError::TooManyCells)
    } else {
        Ok(())
    }
}
