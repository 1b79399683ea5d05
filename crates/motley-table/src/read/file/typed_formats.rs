//! Reads formats that store typed columns with metadata: SPSS, Stata and Parquet.

use core::fmt::NumBuffer;

use itertools::Itertools;
use motley_readers::{CellValues, DecodedVariable, FileFormat, ReaderError, SizeLimits};

use super::{ColumnMetadata, FileContents, Records};
use crate::data::{Column, ValueFormat, format_datetime, format_time};
use crate::read::error::check_table_shape;
use crate::read::limits::{MAX_CELL_COUNT, MAX_FILE_BYTES, MAX_ROW_COUNT};
use crate::read::{FileType, ReadError};

/// A function that decodes the typed formats. It returns `None` if the decoders are not loaded, as
/// in the browser before their module is fetched.
pub type TypedReader =
    fn(FileFormat, &[u8], SizeLimits) -> Option<Result<Vec<DecodedVariable>, ReaderError>>;

/// The reader that is linked into this build.
#[cfg(feature = "readers")]
pub const BUILT_IN_READER: TypedReader =
    |format, bytes, limits| Some(motley_readers::read_variables(format, bytes, limits));
/// A stub that always returns `None`, because the `readers` feature is disabled.
#[cfg(not(feature = "readers"))]
pub const BUILT_IN_READER: TypedReader = |_, _, _| None;

/// Decodes `bytes` in `format` with `typed_reader`.
///
/// # Errors
/// Returns a [`ReadError`] if the decoders are not loaded, or if the file is corrupt, empty or too
/// large.
pub(crate) fn read_typed_file(
    format: FileFormat,
    bytes: &[u8],
    typed_reader: TypedReader,
) -> Result<FileContents, ReadError> {
    let limits = SizeLimits {
        max_rows: MAX_ROW_COUNT as u64,
        max_cells: MAX_CELL_COUNT,
        max_bytes: MAX_FILE_BYTES,
    };
    let variables = typed_reader(format, bytes, limits).ok_or(ReadError::ReadersNotLoaded)?;
    build_contents(variables.map_err(|error| match error {
        ReaderError::Corrupt(cause) => {
            ReadError::Corrupt { file_type: FileType::Typed(format), cause }
        }
        ReaderError::TooManyRows => ReadError::TooManyRows,
        ReaderError::TooManyCells => ReadError::TooManyCells,
        ReaderError::TooManyBytes => ReadError::ArchiveTooLarge,
    })?)
}

/// Converts `variables` to file contents. Numbers and dates keep their typed values, and their text
/// is used for display and export.
///
/// # Errors
/// Returns a [`ReadError`] if there are no rows or the table exceeds the size limits.
pub(crate) fn build_contents(variables: Vec<DecodedVariable>) -> Result<FileContents, ReadError> {
    let row_count = variables.first().map_or(0, |first| first.cells.row_count());
    check_table_shape(row_count, variables.len())?;
    if row_count == 0 {
        return Err(ReadError::Empty);
    }
    let mut records = Records::default();
    for row in 0..row_count {
        for variable in &variables {
            let format_cell = |value: f64, format_value: fn(f64) -> String| {
                if value.is_nan() { String::new() } else { format_value(value) }
            };
            match &variable.cells {
                CellValues::Texts(texts) => records.push_cell(texts.get(row)),
                // Most numbers are integers, which this formats several times as fast.
                CellValues::Numbers(values)
                    if let Some(integer) = to_exact_integer(values[row]) =>
                {
                    records.push_cell(integer.format_into(&mut NumBuffer::new()))
                }
                CellValues::Numbers(values) => {
                    records.push_cell(&format_cell(values[row], |value| value.to_string()))
                }
                CellValues::Dates(days) => {
                    records.push_cell(&format_cell(days[row], format_datetime))
                }
                CellValues::Times(days) => records.push_cell(&format_cell(days[row], format_time)),
            }?;
        }
        records.end_record(row + 1)?;
    }
    let declared_columns = variables.into_iter().map(declare_column).collect_vec();
    Ok(FileContents { declared_columns, ..FileContents::new(records.into_compact()) })
}

/// Returns `number` as an integer if the two have the same text, which excludes a negative zero.
fn to_exact_integer(number: f64) -> Option<i32> {
    let integer = number as i32;
    (f64::from(integer).to_bits() == number.to_bits()).then_some(integer)
}

/// Returns a variable's name, its values unless they are text, and its metadata.
fn declare_column(variable: DecodedVariable) -> (String, Option<Column>, ColumnMetadata) {
    let DecodedVariable { name, cells, label, value_labels, missing_values, .. } = variable;
    // User-missing and labeled values are matched against the text of the cells.
    let format_code = |code: String| match (&cells, code.parse()) {
        (CellValues::Dates(_), Ok(days)) => format_datetime(days),
        (CellValues::Times(_), Ok(days)) => format_time(days),
        _ => code,
    };
    let value_labels = value_labels.into_iter().map(|(code, label)| (format_code(code), label));
    let metadata = ColumnMetadata {
        label: Some(label.trim().to_owned()).filter(|label| !label.is_empty() && *label != name),
        value_labels: value_labels.collect(),
        missing_values: missing_values.into_iter().map(format_code).collect(),
        measurement_level: variable.measurement_level,
        is_weight: variable.is_weight,
        is_index: variable.is_index,
        is_categorical: variable.is_categorical,
        level_order: variable.level_order,
    };
    let column = match cells {
        CellValues::Numbers(numbers) => Some(Column::numbers(&name, numbers)),
        CellValues::Dates(days) => Some(Column::dates(&name, days)),
        CellValues::Times(days) => {
            Some(Column { value_format: ValueFormat::Time, ..Column::dates(&name, days) })
        }
        CellValues::Texts(_) => None,
    };
    (name, column, metadata)
}
