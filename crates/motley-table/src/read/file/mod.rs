//! Decodes file bytes into records and locates the table among them.

mod archive;
mod batch_context;
mod body;
mod contents;
mod dispatch;
mod fixed_width;
mod format;
mod header;
mod json;
mod lines;
mod offsets;
mod quoted_lines;
mod records;
mod separator;
mod sheet;
mod sheet_metadata;
mod size_limits;
mod table_bounds;
mod text;
mod tokenizer;
mod totals;
mod typed_formats;
mod workbook;
mod workbook_cells;

pub use batch_context::BatchContext;
pub use contents::{ColumnMetadata, FileContents};
pub use dispatch::decode_file;
pub use format::FileFormat;
pub use records::Records;
pub use table_bounds::{TableBounds, normalize_name};
pub use text::detect_encoding;
pub use totals::find_total_rows;
pub use typed_formats::{BUILT_IN_READER, TypedReader};
pub use workbook_cells::{CellFormat, CellValueType, WorkbookCells};
