//! Exports of a clustering result: CSV, workbooks, slide decks, HTML reports, SQL and saved models.

mod checkpoint;
mod context;
mod crosstabs;
pub mod csv;
mod deck;
mod error;
mod excel_limits;
mod findings;
mod format;
mod labels;
mod options;
mod package;
pub mod plots;
mod report;
mod row_list;
mod sql;
mod typed_table;
mod typing_tool;
mod web_page;
mod workbook;
mod xlsx;

pub use checkpoint::SaveCheckpointQuery;
pub use context::ExportContext;
pub use deck::describe_deck_section;
pub use error::ExportError;
pub use format::{CheckedExport, ExportFormat};
pub use labels::LabelColumns;
pub use options::ExportOptions;
pub use report::{MethodsParagraphQuery, render_journal_table, render_notebook_html};
pub use row_list::CopyRowsQuery;
pub use sql::SqlDialect;
pub use typed_table::{TypedTable, TypedValues};
pub use web_page::{OmittableColumns, OmittableColumnsQuery, describe_web_page_content};
