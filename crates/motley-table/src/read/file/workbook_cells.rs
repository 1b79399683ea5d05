//! The typed cells (numbers, dates and durations) of a workbook, and the columns that consist only
//! of them.

use super::{Records, TableBounds};
use crate::data::Column;

/// The typed cells of a sheet, with interned number formats.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkbookCells {
    /// The cells in row-major order.
    cells: Vec<WorkbookCell>,
    formats: Vec<CellFormat>,
}

#[derive(Clone, Copy, Debug)]
struct WorkbookCell {
    record: u32,
    column: u16,
    format_index: u16,
    value: f64,
}

/// The value type and number format of a workbook cell.
#[derive(Clone, Debug, PartialEq)]
pub struct CellFormat {
    pub value_type: CellValueType,
    /// The spreadsheet format code, such as `0%`, or empty if it is unknown.
    pub format_code: String,
}

/// The type of a workbook cell's numeric value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellValueType {
    Number,
    /// An integer that is displayed with leading zeros.
    ZeroPadded,
    /// A date, in days since 1970-01-01.
    Date,
    /// A duration or time of day, in days.
    Duration,
}

impl WorkbookCells {
    pub(super) fn push(
        &mut self,
        record: usize,
        column: usize,
        value: f64,
        value_type: CellValueType,
        format_code: &str,
    ) {
        const MAX_FORMAT_COUNT: usize = 1_000;
        let format_code = if self.formats.len() < MAX_FORMAT_COUNT { format_code } else { "" };
        let existing_index = self.formats.iter().position(|candidate| {
            candidate.value_type == value_type && candidate.format_code == format_code
        });
        let format_index = existing_index.unwrap_or_else(|| {
            self.formats.push(CellFormat { value_type, format_code: format_code.to_owned() });
            self.formats.len() - 1
        });
        let (record, column, format_index) = (record as u32, column as u16, format_index as u16);
        self.cells.push(WorkbookCell { record, column, format_index, value });
    }

    /// Returns the value and format at `record` and `column`, or `None` if that cell is not typed.
    pub(crate) fn get(&self, record: usize, column: usize) -> Option<(f64, &CellFormat)> {
        let get_position = |cell: &WorkbookCell| (cell.record as usize, usize::from(cell.column));
        let cell =
            self.cells[self.cells.binary_search_by_key(&(record, column), get_position).ok()?];
        Some((cell.value, &self.formats[usize::from(cell.format_index)]))
    }

    /// Returns, for each column of `bounds`, a typed column if its non-empty cells are all numbers
    /// or all dates.
    pub(crate) fn collect_typed_columns(
        &self,
        records: &Records,
        bounds: &TableBounds,
    ) -> Vec<Option<Column>> {
        let mut columns = vec![Some((None, Vec::new())); bounds.names.len()];
        let mut cells = self.cells.iter().peekable();
        for record in bounds.iter_record_indices() {
            for (column, accumulator) in (bounds.first_column..).zip(&mut columns) {
                let Some((column_type, values)) = accumulator else { continue };
                let position = (record as u32, column as u16);
                while cells.next_if(|cell| (cell.record, cell.column) < position).is_some() {}
                let cell = cells.next_if(|cell| (cell.record, cell.column) == position);
                match cell.map(|cell| {
                    (self.formats[usize::from(cell.format_index)].value_type, cell.value)
                }) {
                    Some((value_type, value))
                        if *column_type.get_or_insert(value_type) == value_type =>
                    {
                        values.push(value)
                    }
                    None if records.get(record).get_cell(column).is_empty() => {
                        values.push(f64::NAN)
                    }
                    _ => *accumulator = None,
                }
            }
        }
        let build_column = |accumulator: Option<(_, Vec<f64>)>, name| match accumulator? {
            (Some(CellValueType::Number), numbers) => Some(Column::numbers(name, numbers)),
            (Some(CellValueType::Date), days) => Some(Column::dates(name, days)),
            _ => None,
        };
        columns
            .into_iter()
            .zip(&bounds.names)
            .map(|(accumulator, name)| build_column(accumulator, name))
            .collect()
    }
}
