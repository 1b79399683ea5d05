//! Transposes a table whose observations are in columns.

use super::{Records, TableBounds};
use crate::read::ReadError;

/// Returns the transpose of the table that `bounds` locates in `records`, including its header. The
/// line number of a record is the position of its column.
///
/// # Errors
/// Returns a [`ReadError`] if the transposed table exceeds the size limits.
pub(crate) fn transpose_table(
    records: &Records,
    bounds: &TableBounds,
) -> Result<Records, ReadError> {
    let mut transposed_records = Records::default();
    for (position, (column, name)) in (1..).zip(bounds.get_column_range().zip(&bounds.names)) {
        // The corner cell named the original rows, which are now the columns.
        transposed_records.push_cell(if position == 1 { "name" } else { name })?;
        for record_index in bounds.iter_record_indices() {
            transposed_records.push_cell(records.get(record_index).get_cell(column))?;
        }
        transposed_records.end_record(position)?;
    }
    Ok(transposed_records)
}
