//! The input shared by all column parsers: the cells of one column and its parse options.

use std::cell::OnceCell;
use std::collections::HashMap;

use itertools::Itertools;

use crate::data::{Column, Kind, normalize_level, trim_cell};
use crate::read::cell::missing;
use crate::read::file::ColumnMetadata;
use crate::read::notice::{InferenceWarning, summarize_cases, truncate_text};
use crate::read::{ReadError, ReadNotice, SourceTable, Typing};

/// One column of a source table, with its parse options and lazily computed distinct cells.
pub(crate) struct ColumnSource<'a> {
    pub source_table: &'a SourceTable,
    pub index: usize,
    pub name: &'a str,
    pub parse_options: &'a Typing,
    pub is_plain_mode: bool,
    missing_marker_keys: Vec<String>,
    dictionary: OnceCell<CellDictionary<'a>>,
}

/// A dictionary encoding of a column, so that each distinct cell is parsed only once.
pub(crate) struct CellDictionary<'a> {
    pub distinct_cells: Vec<DistinctCell<'a>>,
    /// For each row, an index into `distinct_cells`.
    cell_indices: Vec<u32>,
}

/// A distinct cell text, with its row count and the index of its first row.
pub(crate) struct DistinctCell<'a> {
    pub text: &'a str,
    pub row_count: usize,
    pub first_row: usize,
}

/// The result of parsing each distinct cell as a number or as a date.
pub(crate) struct ParsedCells {
    /// For each distinct cell: its value, NaN if it is missing, or `None` if it is invalid.
    pub values: Vec<Option<f64>>,
}

impl<'a> ColumnSource<'a> {
    /// Creates the source for the column at `index` of `source_table`.
    ///
    /// # Errors
    /// Returns [`ReadError::NoSuchColumn`] if `index` is out of bounds.
    pub(crate) fn new(
        source_table: &'a SourceTable,
        index: usize,
        parse_options: &'a Typing,
        is_plain_mode: bool,
    ) -> Result<Self, ReadError> {
        let name =
            source_table.column_names().get(index).ok_or(ReadError::NoSuchColumn { index })?;
        let missing_marker_keys = parse_options
            .gap_markers
            .iter()
            .flatten()
            .map(|marker| normalize_level(marker))
            .collect();
        Ok(Self {
            source_table,
            index,
            name,
            parse_options,
            is_plain_mode,
            missing_marker_keys,
            dictionary: OnceCell::new(),
        })
    }

    /// Iterates over the trimmed cells in row order.
    pub(crate) fn iter_cells(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.source_table.iter_cells(self.index).map(trim_cell)
    }

    /// Returns the column if the source stores it as typed values of `kind`.
    pub(crate) fn get_typed_column(&self, kind: Kind) -> Option<&'a Column> {
        self.source_table.get_typed_column(self.index).filter(|column| column.kind == kind)
    }

    /// Returns the metadata that the file declares for the column, if any.
    pub(crate) fn get_metadata(&self) -> Option<&'a ColumnMetadata> {
        self.source_table.get_column_metadata(self.index)
    }

    /// Returns the declared variable label, if any.
    pub(crate) fn get_label(&self) -> Option<&'a str> {
        let declared_label =
            self.source_table.get_declared_column(self.index).map(|column| &column.label);
        declared_label.or(self.get_metadata().map(|metadata| &metadata.label))?.as_deref()
    }

    /// Iterates over the declared pairs of a value and its label.
    pub(crate) fn iter_value_labels(&self) -> impl Iterator<Item = &'a (String, String)> + use<'a> {
        let declared_labels =
            self.source_table.get_declared_column(self.index).map(|column| &column.value_labels);
        declared_labels
            .or(self.get_metadata().map(|metadata| &metadata.value_labels))
            .into_iter()
            .flatten()
    }

    /// Returns the declared label of the numeric `value`, if any.
    pub(crate) fn find_value_label(&self, value: f64) -> Option<&'a String> {
        self.iter_value_labels()
            .find(|(labeled_value, _)| labeled_value.parse() == Ok(value))
            .map(|(_, label)| label)
    }

    /// Returns the dictionary encoding of the cells, computing it on first use.
    pub(crate) fn get_dictionary(&self) -> &CellDictionary<'a> {
        self.dictionary.get_or_init(|| CellDictionary::from_cells(self.iter_cells()))
    }

    /// Returns the distinct cells in order of first occurrence.
    pub(crate) fn get_distinct_cells(&self) -> &[DistinctCell<'a>] {
        &self.get_dictionary().distinct_cells
    }

    /// Returns whether `cell` is empty or matches one of the specified missing-value markers.
    pub(crate) fn is_declared_missing(&self, cell: &str) -> bool {
        cell.is_empty()
            || !self.missing_marker_keys.is_empty()
                && self.missing_marker_keys.contains(&normalize_level(cell))
    }

    /// Returns whether `cell` is missing if the column is numeric or a date.
    pub(crate) fn is_numeric_missing(&self, cell: &str) -> bool {
        self.is_declared_missing(cell) || missing::is_numeric_missing_token(cell)
    }

    /// Parses each distinct cell that is not missing with `parser`, which also receives its index.
    pub(crate) fn parse_distinct_cells(
        &self,
        parser: impl Fn(usize, &str) -> Option<f64>,
    ) -> ParsedCells {
        let cells = self.get_distinct_cells().iter().map(|cell| cell.text).enumerate();
        let parse_cell = |(index, cell)| {
            if self.is_numeric_missing(cell) { Some(f64::NAN) } else { parser(index, cell) }
        };
        ParsedCells { values: cells.map(parse_cell).collect() }
    }

    /// Returns the specified missing-value markers if there are any, and otherwise
    /// `inferred_markers`, deduplicated by key.
    pub(crate) fn resolve_missing_markers<'b>(
        &self,
        inferred_markers: impl Iterator<Item = &'b str>,
    ) -> Vec<String> {
        self.parse_options.gap_markers.clone().unwrap_or_else(|| {
            let inferred_markers = inferred_markers.filter(|text| !text.is_empty()).sorted();
            inferred_markers.unique_by(|text| normalize_level(text)).map(str::to_owned).collect()
        })
    }

    /// Wraps `warning` in a notice that names this column.
    pub(crate) fn create_notice(&self, warning: InferenceWarning) -> ReadNotice {
        ReadNotice::ColumnWarning(self.name.to_owned(), warning)
    }
}

impl<'a> CellDictionary<'a> {
    fn from_cells(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut index_by_text = HashMap::with_hasher(foldhash::fast::RandomState::default());
        let mut distinct_cells = Vec::new();
        let cell_indices = cells.enumerate().map(|(row, text)| {
            let index = *index_by_text.entry(text).or_insert_with(|| {
                distinct_cells.push(DistinctCell { text, row_count: 0, first_row: row });
                distinct_cells.len() as u32 - 1
            });
            distinct_cells[index as usize].row_count += 1;
            index
        });
        Self { cell_indices: cell_indices.collect(), distinct_cells }
    }

    /// Returns one value per row, by calling `get_value` with the index of the row's distinct cell.
    pub(crate) fn map_to_rows<T>(&self, get_value: impl Fn(usize) -> T) -> Vec<T> {
        self.cell_indices.iter().map(|&cell_index| get_value(cell_index as usize)).collect()
    }
}

impl ParsedCells {
    fn filter_cells<'s, 'a>(
        &self,
        source: &'s ColumnSource<'a>,
        predicate: fn(Option<f64>) -> bool,
    ) -> impl Iterator<Item = &'s DistinctCell<'a>> {
        let pairs = source.get_distinct_cells().iter().zip(&self.values);
        pairs.filter(move |(_, value)| predicate(**value)).map(|(cell, _)| cell)
    }

    /// Iterates over the distinct cells that were parsed to a value.
    pub(crate) fn iter_valid<'s, 'a>(
        &self,
        source: &'s ColumnSource<'a>,
    ) -> impl Iterator<Item = &'s DistinctCell<'a>> {
        self.filter_cells(source, |value| value.is_some_and(|value| !value.is_nan()))
    }

    /// Iterates over the distinct cells that are neither values nor missing.
    pub(crate) fn iter_invalid<'s, 'a>(
        &self,
        source: &'s ColumnSource<'a>,
    ) -> impl Iterator<Item = &'s DistinctCell<'a>> {
        self.filter_cells(source, |value| value.is_none())
    }

    /// Returns the specified missing-value markers, or else the cells that were parsed as missing.
    pub(crate) fn collect_missing_markers(&self, source: &ColumnSource) -> Vec<String> {
        source.resolve_missing_markers(
            self.filter_cells(source, |value| value.is_some_and(f64::is_nan)).map(|cell| cell.text),
        )
    }

    /// Returns the value of each row, with NaN for missing and invalid cells.
    pub(crate) fn to_row_values(&self, source: &ColumnSource) -> Vec<f64> {
        source
            .get_dictionary()
            .map_to_rows(|cell_index| self.values[cell_index].unwrap_or(f64::NAN))
    }

    /// Returns whether enough cells are valid for the rest to be treated as errors rather than as
    /// categorical levels.
    pub(crate) fn is_mostly_valid(&self, source: &ColumnSource) -> bool {
        let valid_count: usize = self.iter_valid(source).map(|cell| cell.row_count).sum();
        let invalid_count: usize = self.iter_invalid(source).map(|cell| cell.row_count).sum();
        // A measurement column may contain many copies of a few words, such as `refused`.
        let is_measurement =
            self.iter_valid(source).count() >= 15 && self.iter_invalid(source).count() <= 3;
        valid_count > 0
            && (valid_count >= 9 * invalid_count
                || (invalid_count == 1 && valid_count >= 3)
                || (is_measurement && valid_count > invalid_count))
    }

    /// Checks that the column can be parsed as the specified `kind`.
    ///
    /// # Errors
    /// Returns [`ReadError::WrongKind`] if there are invalid cells and no valid ones.
    pub(crate) fn require_valid_cell(
        &self,
        source: &ColumnSource,
        kind: Kind,
    ) -> Result<(), ReadError> {
        match self.iter_invalid(source).next() {
            Some(invalid_cell) if self.iter_valid(source).next().is_none() => {
                Err(ReadError::WrongKind {
                    column: source.name.to_owned(),
                    kind,
                    line: source.source_table.get_line_number(invalid_cell.first_row),
                    example: truncate_text(invalid_cell.text),
                })
            }
            _ => Ok(()),
        }
    }

    /// Returns notices for the cells that are neither values of `kind` nor missing.
    pub(crate) fn report_invalid_cells(
        &self,
        source: &ColumnSource,
        kind: Kind,
    ) -> Vec<ReadNotice> {
        let create_notice = |invalid_cell: &DistinctCell| ReadNotice::InvalidCell {
            line: source.source_table.get_line_number(invalid_cell.first_row),
            column: source.name.to_owned(),
            text: truncate_text(invalid_cell.text),
            kind,
            other_row_count: invalid_cell.row_count - 1,
        };
        summarize_cases(self.iter_invalid(source), create_notice, |remaining_count| {
            source.create_notice(InferenceWarning::MoreInvalidCells(remaining_count))
        })
    }
}
