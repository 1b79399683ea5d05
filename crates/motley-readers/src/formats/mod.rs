//! One reader per file format, each built on a third-party crate.

mod calendar;
mod cells;
mod panic_guard;
mod parquet;
mod spss;
mod stata;

pub use self::panic_guard::is_catching_panics;
use crate::{CorruptionCause, DecodedVariable, FileFormat, ReaderError, SizeLimits};

/// Reads the variables of a file, which all have the same row count.
///
/// # Errors
/// Returns an error if `bytes` is corrupt or exceeds `limits`.
pub fn read_variables(
    format: FileFormat,
    bytes: &[u8],
    limits: SizeLimits,
) -> Result<Vec<DecodedVariable>, ReaderError> {
    let variables = panic_guard::catch_reader_panic(|| match format {
        FileFormat::Spss => spss::read_variables(bytes, limits),
        FileFormat::Stata => stata::read_variables(bytes, limits),
        FileFormat::Parquet => parquet::read_variables(bytes, limits),
    })?;
    match variables.windows(2).all(|pair| pair[0].cells.row_count() == pair[1].cells.row_count()) {
        true => Ok(variables),
        false => Err(ReaderError::Corrupt(CorruptionCause::UnequalColumnLengths)),
    }
}
