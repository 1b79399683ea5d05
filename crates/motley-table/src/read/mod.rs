//! Parses files into typed columns, and reports notices about the input.
//!
//! Reading has two stages, so that changing a column's type never rereads the file: a [`SourceTable`]
//! holds the table found in a file, and [`read_column`] parses one of its columns. The types of
//! text columns are inferred, and declared types are used as given.

mod batches;
mod cell;
mod column;
mod error;
mod file;
mod layout;
pub mod limits;
pub mod multi_select;
mod notice;
mod options;
mod parse_options;
mod schema_matching;
mod source_table;
mod survey_exports;

pub use batches::{BatchReader, FileBatch};
pub use cell::date::{EPOCH_SERIAL_DAY, parse_month_name};
pub use cell::is_signed_number;
pub(crate) use cell::missing::is_missing_token;
pub(crate) use column::find_entity_noun;
pub use column::{
    ParsedColumn, SemanticType, TypeReason, UnsuitableReason, adapt_parse_options, has_hours_name,
    has_leading_zero, has_response, is_ascending_scale, is_checked_cell, read_column,
};
pub use error::{FileType, NonTabularType, ReadError, StatisticsFormat, check_file_size};
pub use file::{BUILT_IN_READER, CellFormat, CellValueType, TypedReader, find_quote_or_line_break};
pub use layout::{FileLayout, PreviewRow};
pub use motley_readers::{CorruptionCause, FileFormat as TypedFormat};
pub use notice::{InferenceWarning, NoticeKind, ReadNotice, SkipReason, truncate_text};
pub use options::{Encoding, Header, ReadOptions, Separator};
pub use parse_options::{DateOrder, DecimalMark, Listing, Typing, UnitConversion};
pub use schema_matching::read_with_columns;
pub use source_table::SourceTable;
