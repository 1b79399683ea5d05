//! The decoded contents of a file, before the table is located in them.

use motley_readers::MeasurementLevel;

use super::sheet_metadata::SheetMetadata;
use super::{Records, WorkbookCells};
use crate::data::Column;
use crate::read::{Encoding, ReadNotice, Separator};

/// All records of a text file or of one sheet, including titles and footnotes.
#[derive(Default)]
pub(crate) struct FileContents {
    pub records: Records,
    /// The name, typed values (if any) and metadata of each column. Non-empty only for formats that
    /// store a schema, in which all records are data.
    pub declared_columns: Vec<(String, Option<Column>, ColumnMetadata)>,
    /// The typed cells, or `None` unless the file is a workbook.
    pub workbook_cells: Option<WorkbookCells>,
    pub sheet_metadata: SheetMetadata,
    pub separator: Option<Separator>,
    pub encoding: Option<Encoding>,
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    pub notices: Vec<ReadNotice>,
}

/// The metadata that a file declares for a column, other than its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnMetadata {
    pub label: Option<String>,
    pub value_labels: Vec<(String, String)>,
    pub missing_values: Vec<String>,
    pub measurement_level: Option<MeasurementLevel>,
    pub is_weight: bool,
    /// Whether it is a level of a pandas index.
    pub is_index: bool,
    /// Whether it is an Arrow or pandas categorical.
    pub is_categorical: bool,
    /// The levels of an ordered categorical, lowest first.
    pub level_order: Vec<String>,
}

impl FileContents {
    pub(super) fn new(records: Records) -> Self {
        Self { records, ..Self::default() }
    }
}
