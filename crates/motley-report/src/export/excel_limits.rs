//! The size limits of Excel's file format.

/// Maximum number of rows in a worksheet, including the header row.
pub(crate) const MAX_ROW_COUNT: usize = 1 << 20;

/// Maximum number of UTF-16 code units in a cell.
pub(crate) const MAX_CELL_LENGTH: usize = 32_767;
