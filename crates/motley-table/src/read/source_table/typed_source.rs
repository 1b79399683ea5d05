//! A table whose columns already have types, because it was built in code or by an aggregation.

use std::sync::OnceLock;

use crate::data::Table;
use crate::provenance::ColumnDerivation;
use crate::read::error::check_table_shape;
use crate::read::file::Records;
use crate::read::{DecimalMark, FileLayout, ReadError, ReadNotice};

/// Typed columns, which are used without parsing or type inference.
#[derive(Clone, Debug)]
pub(crate) struct TypedSource {
    pub table: Table,
    /// The names of the columns of `table`.
    pub headings: Vec<String>,
    /// Present if `table` aggregates the lines of another table.
    pub origin: Option<AggregationOrigin>,
    formatted_records: OnceLock<Records>,
}

/// What an aggregated table retains of its lines.
#[derive(Clone, Debug)]
pub(crate) struct AggregationOrigin {
    /// The derivation of each column.
    pub derivations: Vec<ColumnDerivation>,
    /// The layout of the lines' file, which exports follow.
    pub layout: FileLayout,
    /// The notices of the lines, followed by those of the aggregation.
    pub notices: Vec<ReadNotice>,
}

impl TypedSource {
    /// Creates the source for `table`, without copying its columns.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if `table` or its text exceeds the size limits.
    pub(crate) fn new(table: &Table, origin: Option<AggregationOrigin>) -> Result<Self, ReadError> {
        check_table_shape(table.rows(), table.columns().len())?;
        let headings = table.columns().iter().map(|column| column.name.clone()).collect();
        let mut source =
            Self { table: table.clone(), headings, origin, formatted_records: OnceLock::new() };
        // Formatting can be deferred only if it cannot fail.
        if !Records::is_certain_to_fit(table) {
            source.formatted_records = source.format_records()?.into();
        }
        Ok(source)
    }

    /// Returns the 1-based number of `row`. Aggregated rows are numbered as in the exported table,
    /// where line 1 is the header.
    pub(crate) fn get_line_number(&self, row: usize) -> usize {
        row + 1 + usize::from(self.origin.is_some())
    }

    /// Returns the values as text, one record per row. They are formatted on first use, when cells
    /// are displayed, hashed or converted to another type.
    pub(crate) fn get_formatted_records(&self) -> &Records {
        self.formatted_records
            .get_or_init(|| self.format_records().expect("`new` checked that the text fits"))
    }

    fn format_records(&self) -> Result<Records, ReadError> {
        let layout = self.origin.as_ref().map(|origin| &origin.layout);
        let decimal_mark = layout.map_or(DecimalMark::Point, FileLayout::get_output_decimal_mark);
        Records::from_table(&self.table, decimal_mark)
    }
}
