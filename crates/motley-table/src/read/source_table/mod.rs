//! The input table, before column settings are applied: either a file's cells or typed columns.

mod file_source;
mod option_column;
mod typed_source;

use std::sync::LazyLock;

use self::file_source::FileSource;
pub(crate) use self::option_column::OptionColumn;
use self::typed_source::{AggregationOrigin, TypedSource};
use super::file::{
    BUILT_IN_READER, BatchContext, CellFormat, ColumnMetadata, Records, TypedReader, normalize_name,
};
use super::survey_exports::SurveyExport;
use super::{FileLayout, ReadError, ReadNotice, ReadOptions, Typing};
use crate::data::{Column, RowWeights, Table, normalize_level};
use crate::provenance::ColumnDerivation;

/// The named columns that a session analyzes, from a file or from a typed [`Table`].
#[derive(Clone, Debug)]
pub struct SourceTable {
    storage: TableStorage,
    column_names: Vec<String>,
    option_columns: Vec<OptionColumn>,
    survey_export: SurveyExport,
}

#[derive(Clone, Debug)]
enum TableStorage {
    File(Box<FileSource>),
    Typed(Box<TypedSource>),
}

impl SourceTable {
    /// Parses the table in the file contents `bytes` with the built-in readers.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the file is too large, is malformed or contains no table.
    pub fn from_bytes(bytes: &[u8], options: &ReadOptions) -> Result<Self, ReadError> {
        Self::from_bytes_with_readers(bytes, options, BUILT_IN_READER)
    }

    /// Parses the table in `bytes`, decoding binary formats with `typed_reader`.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the file is too large, is malformed or contains no table.
    fn from_bytes_with_readers(
        bytes: &[u8],
        options: &ReadOptions,
        typed_reader: TypedReader,
    ) -> Result<Self, ReadError> {
        Self::parse_batch(bytes, options, typed_reader, false, BatchContext::default())
    }

    /// Parses the table in `bytes`, whose position in the file is given by `batch_context`. If
    /// `has_option_row` is set, the row below the header is known to contain the option names of
    /// each question.
    pub(super) fn parse_batch(
        bytes: &[u8],
        options: &ReadOptions,
        typed_reader: TypedReader,
        has_option_row: bool,
        batch_context: BatchContext,
    ) -> Result<Self, ReadError> {
        let (file, option_columns) =
            FileSource::parse(bytes, options, typed_reader, has_option_row, batch_context)?;
        let column_names = file.bounds.names.clone();
        Ok(Self { option_columns, ..Self::new(TableStorage::File(file.into()), column_names) })
    }

    /// Uses the columns of `table` with their types, without copying them.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if `table` exceeds the size limits.
    pub fn from_table(table: &Table) -> Result<Self, ReadError> {
        TypedSource::new(table, None).map(Self::from_typed_source)
    }

    /// Wraps `table`, which aggregates this table to one row per entity. The result inherits this
    /// table's file layout and notices.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if `table` exceeds the size limits.
    pub(crate) fn to_aggregated(
        &self,
        table: &Table,
        derivations: Vec<ColumnDerivation>,
        notices: impl IntoIterator<Item = ReadNotice>,
    ) -> Result<Self, ReadError> {
        let (decimal_mark, (total_rows, hidden_rows, hidden_columns)) =
            (Some(self.layout().get_output_decimal_mark()), Default::default());
        let layout = FileLayout {
            decimal_mark,
            total_rows,
            hidden_rows,
            hidden_columns,
            ..self.layout().clone()
        };
        let notices = self.notices().iter().cloned().chain(notices).collect();
        let origin = AggregationOrigin { derivations, layout, notices };
        TypedSource::new(table, Some(origin)).map(Self::from_typed_source)
    }

    /// Returns whether the table was read from a file, and not built in code or aggregated.
    pub(crate) fn is_file(&self) -> bool {
        self.as_file().is_some()
    }

    /// Returns how `column` was derived, or `None` unless this table is an aggregation.
    pub fn get_derivation(&self, column: usize) -> Option<&ColumnDerivation> {
        self.as_typed()?.origin.as_ref()?.derivations.get(column)
    }

    fn from_typed_source(source: TypedSource) -> Self {
        let column_names = source.headings.clone();
        Self::new(TableStorage::Typed(source.into()), column_names)
    }

    fn new(storage: TableStorage, column_names: Vec<String>) -> Self {
        let survey_export = SurveyExport::from_column_names(&column_names);
        Self { storage, column_names, option_columns: Vec::new(), survey_export }
    }

    /// Adds the multi-select option columns among `columns`, which come from a saved model, even if
    /// no row selects them.
    pub fn add_option_columns<'a>(&mut self, columns: impl Iterator<Item = (&'a str, &'a Typing)>) {
        for (name, parse_options) in columns {
            let Some(multi_select_option) = parse_options.listed_in.clone() else { continue };
            let is_known = self.iter_all_names().any(|existing_name| existing_name == name);
            if let Some(source_index) = self
                .find_column(&multi_select_option.column)
                .filter(|&column_index| !is_known && column_index < self.column_names().len())
            {
                self.option_columns.push(OptionColumn {
                    name: name.to_owned(),
                    source_index,
                    multi_select_option,
                });
            }
        }
    }

    /// Renames columns to the spelling in `names` where the two differ only in case or whitespace.
    pub fn align_column_names<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        for name in names {
            if let Some(existing_name) = self
                .find_column(name)
                .and_then(|column_index| self.column_names.get_mut(column_index))
            {
                name.clone_into(existing_name);
            }
        }
    }

    /// Returns the row weights of a typed table. The rows of a file have equal weights.
    pub fn weights(&self) -> &RowWeights {
        static EQUAL_WEIGHTS: LazyLock<RowWeights> = LazyLock::new(RowWeights::default);
        self.as_typed().map_or(&EQUAL_WEIGHTS, |typed_source| typed_source.table.weights())
    }

    /// Returns the number of data rows, which is at least 1.
    pub fn row_count(&self) -> usize {
        match &self.storage {
            TableStorage::File(file) => file.bounds.iter_record_indices().len(),
            TableStorage::Typed(typed_source) => typed_source.table.rows(),
        }
    }

    /// Returns the names of the source's columns, which are unique and non-blank.
    pub fn column_names(&self) -> &[String] {
        &self.column_names
    }

    /// Iterates over the names of the source's columns, followed by those of the derived option
    /// columns.
    pub fn iter_all_names(&self) -> impl Iterator<Item = &String> + Clone {
        self.column_names().iter().chain(self.option_columns.iter().map(|option| &option.name))
    }

    /// Returns the index of `name` in [`Self::iter_all_names`]. An exact match takes precedence
    /// over one that ignores case and whitespace.
    pub fn find_column(&self, name: &str) -> Option<usize> {
        let exact_index = self.iter_all_names().position(|candidate| candidate == name);
        exact_index.or_else(|| {
            self.iter_all_names()
                .position(|candidate| normalize_level(candidate) == normalize_level(name))
        })
    }

    /// Returns the column name that `reference` denotes, which may be a heading as the file writes it.
    /// The name need not exist: aggregation derives further columns from these.
    pub fn resolve_name(&self, reference: &str) -> String {
        if self.iter_all_names().any(|name| name == reference) {
            return reference.to_owned();
        }
        let normalized_name = normalize_name(reference);
        let iter_columns = || self.column_names().iter().zip(self.headings());
        let matched_column = iter_columns()
            .find(|(_, heading)| *heading == reference)
            .or_else(|| iter_columns().find(|(name, _)| normalize_name(name) == normalized_name));
        match (matched_column, &self.storage) {
            (Some((name, _)), _) => name.clone(),
            (None, TableStorage::File(_)) => normalized_name,
            // The names of a table that was built in code are not normalized.
            (None, TableStorage::Typed(_)) => reference.to_owned(),
        }
    }

    /// Returns the derived option column at index `column`, or `None` for a column of the source.
    pub fn get_option_column(&self, column: usize) -> Option<&OptionColumn> {
        self.option_columns.get(column.checked_sub(self.column_names().len())?)
    }

    /// Returns the index of the source column from which `column` is read.
    pub fn get_source_index(&self, column: usize) -> usize {
        self.get_option_column(column).map_or(column, |option| option.source_index)
    }

    /// Returns the raw text of a cell. Cells beyond the end of a short row are empty.
    ///
    /// # Panics
    /// Panics if `row` is out of bounds.
    pub fn get_cell(&self, row: usize, column: usize) -> &str {
        self.get_row_accessor(row)(column)
    }

    /// Returns a function that maps a column index to its raw cell in `row`.
    pub fn get_row_accessor<'a>(&'a self, row: usize) -> impl Fn(usize) -> &'a str {
        let (records, record_index, first_column) = self.locate_row(row);
        let record = records.get(record_index);
        move |column| record.get_cell(first_column + column)
    }

    /// Returns the first `cell_count` cells of `row` as one slice, or `None` unless they are stored
    /// contiguously and delimited by `separator`.
    pub fn get_joined_cells(&self, row: usize, cell_count: usize, separator: u8) -> Option<&str> {
        let (records, record_index, first_column) = self.locate_row(row);
        records
            .get(record_index)
            .get_joined_cells(first_column..first_column + cell_count, separator)
    }

    /// Returns the typed value and number format of a workbook cell. The outer `None` means that
    /// the file is not a workbook, and the inner `None` that the cell is not stored as a value.
    pub fn get_workbook_cell(
        &self,
        row: usize,
        column: usize,
    ) -> Option<Option<(f64, &CellFormat)>> {
        let FileSource { workbook_cells, bounds, .. } = self.as_file()?;
        Some(
            workbook_cells
                .as_ref()?
                .get(bounds.get_record_index(row), bounds.first_column + column),
        )
    }

    /// Returns the 1-based file line or sheet row on which `row` starts.
    pub fn get_line_number(&self, row: usize) -> usize {
        match &self.storage {
            TableStorage::File(file) => file.get_line_number(row),
            TableStorage::Typed(typed_source) => typed_source.get_line_number(row),
        }
    }

    /// Returns the raw header cell of each column, followed by one heading for each position that
    /// holds surplus cells. [`Self::get_cell`] accepts any index into this slice.
    pub fn headings(&self) -> &[String] {
        match &self.storage {
            TableStorage::File(file) => &file.bounds.headings,
            TableStorage::Typed(typed_source) => &typed_source.headings,
        }
    }

    /// Returns whether all cells and headings are ASCII.
    pub fn is_ascii(&self) -> bool {
        self.get_records().is_ascii() && self.headings().iter().all(|heading| heading.is_ascii())
    }

    /// Returns the detected layout of the file. It is empty for a table that was built in code.
    pub fn layout(&self) -> &FileLayout {
        static EMPTY_LAYOUT: LazyLock<FileLayout> = LazyLock::new(FileLayout::default);
        match &self.storage {
            TableStorage::File(file) => &file.layout,
            TableStorage::Typed(typed_source) => {
                typed_source.origin.as_ref().map_or(&EMPTY_LAYOUT, |origin| &origin.layout)
            }
        }
    }

    /// Returns the table-level notices about skipped or malformed content. Each parsed column has
    /// its own notices.
    pub fn notices(&self) -> &[ReadNotice] {
        match &self.storage {
            TableStorage::File(file) => &file.notices,
            TableStorage::Typed(typed_source) => {
                typed_source.origin.as_ref().map_or(&[], |origin| &origin.notices)
            }
        }
    }

    /// Iterates over the cells of `column` in row order, with full-width digits converted to ASCII.
    pub(super) fn iter_cells(&self, column: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let replacements = self.as_file().map(|file| &file.ascii_digit_cells);
        let replacements = replacements.filter(|replacements| !replacements.is_empty());
        (0..self.row_count()).map(move |row| {
            let cell = self.get_cell(row, column);
            replacements
                .and_then(|replacements| replacements.get(cell))
                .map_or(cell, String::as_str)
        })
    }

    pub(super) fn is_multi_select(&self, column: usize) -> bool {
        self.option_columns.iter().any(|option| option.source_index == column)
    }

    pub(super) fn get_column_metadata(&self, column: usize) -> Option<&ColumnMetadata> {
        self.as_file()?.column_metadata.get(column)
    }

    pub(super) fn survey_export(&self) -> &SurveyExport {
        &self.survey_export
    }

    /// Returns `column` if the source stores it as typed values. It needs no parsing, but is still
    /// subject to inference.
    pub fn get_typed_column(&self, column: usize) -> Option<&Column> {
        match &self.storage {
            TableStorage::File(file) => file.typed_columns.get(column)?.as_ref(),
            TableStorage::Typed(typed_source) => typed_source.table.columns().get(column),
        }
    }

    /// Returns `column` if it comes from a typed table, in which case no inference applies.
    pub(super) fn get_declared_column(&self, column: usize) -> Option<&Column> {
        self.as_typed()?.table.columns().get(column)
    }

    fn as_file(&self) -> Option<&FileSource> {
        if let TableStorage::File(file) = &self.storage { Some(file) } else { None }
    }

    fn as_typed(&self) -> Option<&TypedSource> {
        if let TableStorage::Typed(typed_source) = &self.storage {
            Some(typed_source)
        } else {
            None
        }
    }

    fn get_records(&self) -> &Records {
        match &self.storage {
            TableStorage::File(file) => &file.records,
            TableStorage::Typed(typed_source) => typed_source.get_formatted_records(),
        }
    }

    /// Returns the records that hold the cell text, the record index of `row`, and the cell index
    /// of the first column.
    fn locate_row(&self, row: usize) -> (&Records, usize, usize) {
        match &self.storage {
            TableStorage::File(file) => {
                (&file.records, file.bounds.get_record_index(row), file.bounds.first_column)
            }
            TableStorage::Typed(typed_source) => (typed_source.get_formatted_records(), row, 0),
        }
    }
}
