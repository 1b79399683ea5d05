//! Size limits for input files and tables.

/// Maximum size of a file, and of any decompressed workbook part that is held in memory.
pub const MAX_FILE_BYTES: u64 = 600_000_000;
/// Maximum decompressed size of a workbook. It exceeds `MAX_FILE_BYTES` because .xlsx sheets are
/// mostly markup and are streamed.
pub const MAX_DECOMPRESSED_BYTES: u64 = 4_000_000_000;
/// Maximum number of rows in a table.
pub const MAX_ROW_COUNT: usize = 5_000_000;
/// Maximum number of columns in a table.
pub const MAX_COLUMN_COUNT: usize = 25_000;
/// Maximum number of cells, including empty ones. A web worker has 4 GB of memory, and a cell uses
/// up to 40 bytes.
pub const MAX_CELL_COUNT: u64 = 60_000_000;
