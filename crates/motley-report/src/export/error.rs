//! The error type of exports.

use std::io;

use motley_analysis::explanation::MIN_REPORTABLE_ROW_COUNT;
use motley_analysis::session::{ColumnRemovalError, TableFile, TypingTool};
use motley_table::read::limits::MAX_DECOMPRESSED_BYTES;

use super::excel_limits;
use crate::text::{Describe, format_thousands};

/// The reason why an export failed. The messages are shown to users.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("There are no groups to export yet. Wait until the analysis has finished.")]
    NoClusters,
    #[error(
        "This table is too large for an Excel workbook, which is limited to {row_count} rows, {gigabytes} GB and {cell_length} characters in a cell. Export it as CSV.",
        row_count = format_thousands(excel_limits::MAX_ROW_COUNT - 1),
        gigabytes = MAX_DECOMPRESSED_BYTES / 1_000_000_000,
        cell_length = format_thousands(excel_limits::MAX_CELL_LENGTH)
    )]
    TooLargeForWorkbook,
    #[error(
        "Cannot export SQL: the values of “{column}” have too many different formats, such as “{example}”. Give them one format, or stop using the column for clustering."
    )]
    UnparsableInSql { column: String, example: String },
    #[error(
        "Cannot export SQL: it needs more columns than {0} allows. Use fewer columns for clustering, or choose DuckDB or Spark."
    )]
    TooWideForSql(&'static str),
    #[error(
        "A project can contain a table of at most {megabytes} MB. Save the project without the table, and keep the two files together.",
        megabytes = TableFile::MAX_BYTES / 1_000_000
    )]
    TooLargeForProject,
    #[error(
        "A web page can contain a table of at most {megabytes} MB. Leave some columns out, or send the report instead.",
        megabytes = TableFile::MAX_BYTES / 1_000_000
    )]
    TooLargeForWebPage,
    #[error("The web page was not saved. {}", .0.describe())]
    ColumnNotOmittable(ColumnRemovalError),
    #[error(
        "Cannot export SQL for rows that are aggregated from several lines. Save the model instead, and open it on the page or with `motley assign`."
    )]
    AggregationUnsupportedInSql,
    #[error(
        "A typing tool needs two groups of at least {MIN_REPORTABLE_ROW_COUNT} rows, and a clustering column with numbers or at most {level_count} categories. Change the number of groups or the columns.",
        level_count = TypingTool::MAX_LEVEL_COUNT
    )]
    TypingToolUnavailable,
    #[error(
        "Every group has fewer than {MIN_REPORTABLE_ROW_COUNT} rows, so SQL rules would reveal individual rows. Use fewer groups, or include example rows in the export."
    )]
    OnlyTinyClusters,
    #[error(transparent)]
    Io(#[from] io::Error),
}
