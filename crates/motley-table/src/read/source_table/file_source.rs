//! A table that was read from a file: its records, its layout and what the file declares.

use std::collections::HashMap;

use itertools::Itertools;

use super::OptionColumn;
use crate::data::{Column, trim_cell};
use crate::line_numbers::LineNumbers;
use crate::read::cell::number::{
    find_majority_decimal_mark, has_points_as_thousands, normalize_full_width,
};
use crate::read::file::{
    self, BatchContext, ColumnMetadata, FileContents, Records, TableBounds, TypedReader,
    WorkbookCells,
};
use crate::read::{
    DecimalMark, FileLayout, Header, Listing, PreviewRow, ReadError, ReadNotice, ReadOptions,
    check_file_size, multi_select,
};

const PREVIEW_ROW_COUNT: usize = 12;

/// The records of a file, with the position of the table among them.
#[derive(Clone, Debug)]
pub(crate) struct FileSource {
    pub records: Records,
    pub bounds: TableBounds,
    pub layout: FileLayout,
    pub notices: Vec<ReadNotice>,
    /// The columns that the file stores as typed values.
    pub typed_columns: Vec<Option<Column>>,
    pub workbook_cells: Option<WorkbookCells>,
    /// Metadata for each column, or empty if the file has none.
    pub column_metadata: Vec<ColumnMetadata>,
    /// Maps each cell that contains full-width digits to its ASCII equivalent.
    pub ascii_digit_cells: HashMap<String, String>,
}

impl FileSource {
    /// Implements [`super::SourceTable::parse_batch`]. Also returns the option columns of the file's
    /// multi-select columns.
    pub(crate) fn parse(
        bytes: &[u8],
        options: &ReadOptions,
        typed_reader: TypedReader,
        has_option_row: bool,
        batch_context: BatchContext,
    ) -> Result<(Self, Vec<OptionColumn>), ReadError> {
        check_file_size(bytes.len() as u64)?;
        let FileContents {
            mut records,
            declared_columns,
            mut workbook_cells,
            mut sheet_metadata,
            separator,
            encoding,
            sheet,
            sheets,
            mut notices,
        } = file::decode_file(bytes, options, typed_reader)?;
        records.renumber_lines(|line| batch_context.to_file_line(line));
        for notice in &mut notices {
            if let ReadNotice::UnterminatedQuote { line, .. } = notice {
                *line = batch_context.to_file_line(*line);
            }
        }
        let (names, mut typed_columns, column_metadata): (Vec<_>, Vec<_>, Vec<_>) =
            declared_columns.into_iter().multiunzip();
        let (mut bounds, mut column_metadata) = if names.is_empty() {
            let bounds = TableBounds::detect_bounds(
                &records,
                options.header,
                has_option_row,
                batch_context,
                &mut notices,
            )?;
            let to_metadata = |label: &Option<String>| ColumnMetadata {
                label: label.clone(),
                ..ColumnMetadata::default()
            };
            let column_metadata = bounds.labels.iter().map(to_metadata).collect();
            (bounds, column_metadata)
        } else {
            (TableBounds::from_headings(names, records.len(), &mut notices), column_metadata)
        };
        let preview = records.iter().take(PREVIEW_ROW_COUNT).map(|record| PreviewRow {
            line: record.get_line_number(),
            cells: record.iter_cells().map(str::to_owned).collect(),
        });
        let (header, preview) = (bounds.header, preview.collect());
        if options.transpose {
            records = file::transpose_table(&records, &bounds)?;
            let first_line = Some(Header::Line(1));
            bounds = TableBounds::detect_bounds(
                &records,
                first_line,
                false,
                batch_context,
                &mut notices,
            )?;
            (workbook_cells, sheet_metadata, typed_columns, column_metadata) = Default::default();
        }
        let is_hidden =
            |record| sheet_metadata.is_row_hidden(records.get(record).get_line_number() - 1);
        let layout = FileLayout {
            separator,
            encoding,
            header,
            sheet,
            sheets,
            is_transposed: options.transpose,
            preview,
            hidden_rows: bounds
                .iter_record_indices()
                .positions(is_hidden)
                .map(|row| row as u32)
                .collect(),
            hidden_columns: bounds
                .get_column_range()
                .positions(|column| sheet_metadata.is_column_hidden(column))
                .collect(),
            ..FileLayout::default()
        };
        let uncached_formula_columns =
            sheet_metadata.uncached_formula_columns.iter().filter_map(|&column_index| {
                bounds.names.get((column_index as usize).checked_sub(bounds.first_column)?)
            });
        let (formula_count, columns) = (
            uncached_formula_columns.clone().count(),
            uncached_formula_columns.unique().cloned().collect(),
        );
        notices.extend(
            (formula_count > 0).then_some(ReadNotice::UncachedFormulas { formula_count, columns }),
        );
        let typed_columns = workbook_cells
            .as_ref()
            .map_or(typed_columns, |cells| cells.collect_typed_columns(&records, &bounds));
        let mut source = Self {
            records,
            bounds,
            layout,
            notices,
            typed_columns,
            workbook_cells,
            column_metadata,
            ascii_digit_cells: HashMap::new(),
        };
        let option_columns = source.detect_option_columns();
        let list_columns = option_columns.iter().map(|option| option.source_index).dedup();
        let decimal_mark = source.infer_decimal_mark(&list_columns.collect_vec());
        source.layout.total_rows = file::find_total_rows(
            &source.records,
            &source.bounds,
            decimal_mark.unwrap_or(DecimalMark::Point),
        );
        source.layout.decimal_mark = batch_context.decimal_mark.or(decimal_mark);
        if !source.records.is_ascii() {
            let cells = source.records.iter().flat_map(|record| record.iter_cells());
            source.ascii_digit_cells = cells
                .filter_map(|cell| Some((cell.to_owned(), normalize_full_width(cell)?)))
                .collect();
        }
        source.add_layout_notices();
        Ok((source, option_columns))
    }

    /// Returns the 1-based file line or sheet row on which `row` starts.
    pub(crate) fn get_line_number(&self, row: usize) -> usize {
        self.records.get(self.bounds.get_record_index(row)).get_line_number()
    }

    /// Returns the majority decimal mark of the numbers outside `excluded_columns`.
    fn infer_decimal_mark(&self, excluded_columns: &[usize]) -> Option<DecimalMark> {
        let Self { records, bounds, .. } = self;
        let has_only_points =
            !records.contains(',') && !records.has_matching_chunk(has_points_as_thousands);
        let columns = (0..bounds.names.len())
            .filter(|column| !excluded_columns.contains(column))
            .collect_vec();
        let rows = bounds.iter_record_indices().map(|record| records.get(record));
        let cells = rows.flat_map(|row| {
            columns.iter().map(move |column| trim_cell(row.get_cell(bounds.first_column + column)))
        });
        find_majority_decimal_mark(cells, has_only_points)
    }

    /// Returns one option column for each option of each multi-select column.
    fn detect_option_columns(&self) -> Vec<OptionColumn> {
        let Self { records, bounds, .. } = self;
        if !multi_select::LIST_DELIMITERS.iter().any(|&delimiter| records.contains(delimiter)) {
            return Vec::new();
        }
        let mut option_columns = Vec::new();
        for (source_index, column) in bounds.names.iter().enumerate() {
            if multi_select::is_write_in(column) {
                continue;
            }
            let cells = (0..bounds.iter_record_indices().len()).map(|row| {
                records
                    .get(bounds.get_record_index(row))
                    .get_cell(bounds.first_column + source_index)
            });
            let has_decimal_points =
                || self.infer_decimal_mark(&[source_index]) == Some(DecimalMark::Point);
            let Some((delimiter, option_names)) =
                multi_select::detect_multi_select(cells, has_decimal_points)
            else {
                continue;
            };
            option_columns.extend(option_names.into_iter().map(|option| OptionColumn {
                name: format!("{}: {option}", column.trim_end_matches(':')),
                source_index,
                multi_select_option: Listing { column: column.clone(), joint: delimiter, option },
            }));
        }
        option_columns.retain(|option| !bounds.names.contains(&option.name));
        option_columns.into_iter().unique_by(|option| option.name.clone()).collect()
    }

    /// Adds the notices about total rows, and about hidden rows and columns.
    fn add_layout_notices(&mut self) {
        let FileLayout { total_rows, hidden_rows, hidden_columns, .. } = &self.layout;
        let to_lines = |rows: &[u32]| {
            LineNumbers::new(rows.iter().map(|&row| self.get_line_number(row as usize)))
        };
        let hidden_names =
            hidden_columns.iter().map(|&column| self.bounds.names[column].clone()).collect_vec();
        let notices = [
            to_lines(total_rows).map(ReadNotice::TotalRows),
            to_lines(hidden_rows).map(ReadNotice::HiddenRows),
            (!hidden_names.is_empty()).then_some(ReadNotice::HiddenColumns(hidden_names)),
        ];
        self.notices.extend(notices.into_iter().flatten());
    }
}
