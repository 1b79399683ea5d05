//! Per-export options, which are not part of the saved settings.

use motley_analysis::session::TableFile;
use motley_analysis::session::query::ListRowsQuery;
use motley_table::read::Separator;
use serde::{Deserialize, Serialize};

/// Options for a single export.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportOptions {
    /// Overrides the input table's separator in CSV output.
    pub separator: Option<Separator>,
    /// Disables the escaping of cells that a spreadsheet would evaluate as formulas.
    pub keep_formulas: bool,
    /// Includes individual rows in the report, and statistics of very small clusters in all exports
    /// meant for sharing.
    pub example_rows: bool,
    /// Restricts CSV output to the rows that match this query.
    pub rows: Option<ListRowsQuery>,
    /// The input file to embed in a project or a web page.
    pub table: Option<TableFile>,
    /// The names of the input file's columns that a web page omits.
    pub omitted_columns: Vec<String>,
}
