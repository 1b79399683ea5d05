//! Builds the records of one sheet from a stream of cells, so that an isolated cell far from the
//! table allocates no dense grid. Every cell is stored as text, for table detection and display.
//! Numbers and dates also keep their typed values.

use std::collections::HashMap;

use calamine::{Data, Dimensions, ExcelDateTime};
use jiff::civil::Date;
use motley_readers::CorruptionCause;

use super::sheet_metadata::SheetMetadata;
use super::{CellValueType, FileContents, Records, WorkbookCells};
use crate::data::{SECONDS_PER_DAY, format_datetime, format_time, to_epoch_days};
use crate::read::ReadError;
use crate::read::error::check_table_shape;
use crate::read::limits::MAX_COLUMN_COUNT;

/// The spreadsheet serial day number of 9999-12-31.
const MAX_SERIAL_DAY: f64 = 2_958_465.0;
/// Only this many leading rows determine the width, so that one isolated cell does not widen all
/// later rows.
const WIDTH_DETECTION_ROW_COUNT: usize = 50;

/// Accumulates the cells of a sheet in row-major order.
pub(crate) struct SheetBuilder {
    records: Records,
    workbook_cells: WorkbookCells,
    metadata: SheetMetadata,
    /// Maps the first cell of each vertically merged range to its last row.
    merge_end_rows: HashMap<(usize, usize), usize>,
    /// Maps a column to its current vertically merged cell: the last row, the content and the
    /// number format.
    active_merges: HashMap<usize, (usize, Data, String)>,
    current_row: Option<usize>,
    width: usize,
}

impl SheetBuilder {
    /// Creates an empty builder for a sheet with `metadata`.
    pub(crate) fn new(metadata: SheetMetadata) -> Self {
        let vertical_merges =
            metadata.merged_ranges.iter().filter(|range| range.end.0 > range.start.0);
        let to_entry = |&Dimensions { start: (row, column), end: (last_row, _) }: &Dimensions| {
            ((row as usize, column as usize), last_row as usize)
        };
        let (merge_end_rows, records) =
            (vertical_merges.map(to_entry).collect(), Records::default());
        let (workbook_cells, active_merges, current_row, width) = Default::default();
        Self {
            records,
            workbook_cells,
            metadata,
            merge_end_rows,
            active_merges,
            current_row,
            width,
        }
    }

    /// Adds `content` with the number `format` at `row` and `column`. Empty cells are ignored.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the cells are not in row-major order or exceed the size limits.
    pub(crate) fn add_cell(
        &mut self,
        row: usize,
        column: usize,
        content: &Data,
        format: &str,
    ) -> Result<(), ReadError> {
        if matches!(content, Data::Empty) || *content == "" {
            return Ok(());
        }
        if column >= MAX_COLUMN_COUNT {
            return Err(ReadError::TooManyColumns);
        }
        match self.current_row {
            Some(previous_row) if previous_row > row => {
                return Err(ReadError::from_workbook_corruption(CorruptionCause::RowsOutOfOrder));
            }
            Some(previous_row) if previous_row < row => self.end_row(previous_row)?,
            _ if column < self.records.pending_cell_count() => {
                return Err(ReadError::from_workbook_corruption(CorruptionCause::CellsOutOfOrder));
            }
            _ => {}
        }
        self.current_row = Some(row);
        self.pad_row(row, column)?;
        self.push_cell(content, format)?;
        if let Some(&last_row) = self.merge_end_rows.get(&(row, column)) {
            self.active_merges.insert(column, (last_row, content.clone(), format.to_owned()));
        }
        if self.records.len() < WIDTH_DETECTION_ROW_COUNT {
            self.width = self.width.max(column + 1);
        }
        Ok(())
    }

    /// Completes the last row and returns the contents of the sheet.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the sheet exceeds the size limits.
    pub(crate) fn into_contents(mut self) -> Result<FileContents, ReadError> {
        self.current_row.map_or(Ok(()), |row| self.end_row(row))?;
        let Self { records, workbook_cells, metadata, .. } = self;
        Ok(FileContents {
            workbook_cells: Some(workbook_cells),
            sheet_metadata: metadata,
            ..FileContents::new(records.into_compact())
        })
    }

    /// Pads `row` to the sheet's width and completes it. Sheets omit trailing empty cells, which
    /// would otherwise be reported as a short row.
    fn end_row(&mut self, row: usize) -> Result<(), ReadError> {
        check_table_shape(self.records.len(), self.width)?;
        self.pad_row(row, self.width)?;
        self.records.end_record(row.saturating_add(1))
    }

    /// Appends the omitted cells of `row` before column `end`: empty cells, or copies of a
    /// vertically merged cell.
    fn pad_row(&mut self, row: usize, end: usize) -> Result<(), ReadError> {
        for column in self.records.pending_cell_count()..end {
            match self.active_merges.get(&column).filter(|(last_row, ..)| row <= *last_row).cloned()
            {
                Some((_, content, format)) => self.push_cell(&content, &format)?,
                None => self.records.push_cell("")?,
            }
        }
        Ok(())
    }

    fn push_cell(&mut self, content: &Data, format: &str) -> Result<(), ReadError> {
        let value = parse_typed_value(content, format);
        if let Some((value_type, value)) = value {
            self.workbook_cells.push(
                self.records.len(),
                self.records.pending_cell_count(),
                value,
                value_type,
                format,
            );
        }
        self.records.push_cell(&match (value, content) {
            (Some((CellValueType::Number, number)), _) => number.to_string(),
            (Some((CellValueType::ZeroPadded, code)), _) => {
                format!("{code:0width$}", width = format.len())
            }
            (Some((CellValueType::Date, days)), _) => format_datetime(days),
            (Some((CellValueType::Duration, days)), _) => format_time(days),
            (None, Data::Bool(boolean)) => boolean.to_string().to_uppercase(),
            (None, other) => other.to_string(),
        })
    }
}

fn parse_typed_value(content: &Data, format: &str) -> Option<(CellValueType, f64)> {
    let number = match content {
        Data::Int(integer) => *integer as f64,
        Data::Float(number) => round_to_display_precision(*number),
        Data::DateTime(datetime) => {
            return Some(convert_excel_datetime(datetime)).filter(|(_, days)| days.is_finite());
        }
        Data::DurationIso(text) => {
            return Some((
                CellValueType::Duration,
                text.parse::<jiff::SignedDuration>().ok()?.as_secs_f64() / SECONDS_PER_DAY,
            ));
        }
        _ => return None,
    };
    let is_zero_padded = (2..20).contains(&format.len()) && format.bytes().all(|byte| byte == b'0');
    let is_code = is_zero_padded && number >= 0.0 && number.fract() == 0.0;
    number.is_finite().then_some((
        if is_code { CellValueType::ZeroPadded } else { CellValueType::Number },
        number,
    ))
}

fn convert_excel_datetime(datetime: &ExcelDateTime) -> (CellValueType, f64) {
    let days = datetime.as_f64();
    if days.abs() > MAX_SERIAL_DAY {
        return (CellValueType::Number, days);
    }
    if datetime.is_duration() || days < 1.0 {
        return (CellValueType::Duration, days);
    }
    let (year, month, day, hour, minute, second, milli) = datetime.to_ymd_hms_milli();
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + f64::from(second);
    match Date::new(year as i16, month as i8, day as i8) {
        Ok(date) => (
            CellValueType::Date,
            to_epoch_days(date) + (seconds + f64::from(milli) / 1e3) / SECONDS_PER_DAY,
        ),
        Err(_) => (CellValueType::Number, days),
    }
}

/// Rounds `number` to 15 significant digits, as spreadsheets do to hide floating-point error.
fn round_to_display_precision(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}
