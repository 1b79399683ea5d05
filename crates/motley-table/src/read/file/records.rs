//! Compact storage for rows of text: one string, plus two bytes per cell. Cells are stored with
//! their delimiters, as in a CSV file, so that most lines are copied in and out as a single slice.

use std::ops::Range;

use itertools::Itertools;
use memchr::{memchr_iter, memmem};

use super::offsets::CompactOffsets;
use crate::data::{Column, Kind, SECONDS_PER_DAY, Table, format_time, to_datetime, trim_cell};
use crate::read::limits::{MAX_CELL_COUNT, MAX_COLUMN_COUNT, MAX_FILE_BYTES, MAX_ROW_COUNT};
use crate::read::{DecimalMark, ReadError};

/// Decoding to UTF-8 at most triples the file size, so only text that is stored once and used in
/// many cells, such as a workbook's shared strings, can exceed this limit.
const MAX_TEXT_BYTES: u64 = 3 * MAX_FILE_BYTES;
/// An upper bound on the length of an `f64` in decimal notation.
const MAX_NUMBER_BYTES: usize = 330;

/// Maximum number of records: `MAX_ROW_COUNT` plus an allowance for titles, the header and notes.
const MAX_RECORD_COUNT: usize = MAX_ROW_COUNT + 1_000;

/// A sequence of variable-length records of text cells.
#[derive(Clone, Debug)]
pub(crate) struct Records {
    text: String,
    /// The byte that follows each cell in `text`.
    delimiter: u8,
    has_delimiter_in_cell: bool,
    is_ascii: bool,
    /// Cell `i` and its delimiter span the bytes from offset `i` to offset `i + 1`.
    cell_offsets: CompactOffsets,
    /// The start position of each record, followed by the end position of the last.
    starts: Vec<RecordPosition>,
    line_numbers: Vec<u32>,
    /// The number of cells in the current, unfinished record.
    pending_cell_count: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct RecordPosition {
    cell_index: u32,
    byte_offset: u32,
}

impl Default for Records {
    fn default() -> Self {
        Self::with_capacity_for("", b',')
    }
}

impl Records {
    /// Creates empty storage with capacity for the cells of `text`. Preallocation avoids vector
    /// growth, which can double the memory use.
    pub(crate) fn with_capacity_for(text: &str, delimiter: u8) -> Self {
        let [delimiter_count, line_count] =
            [delimiter, b'\n'].map(|byte| memchr_iter(byte, text.as_bytes()).count());
        let mut starts = Vec::with_capacity(line_count.min(MAX_RECORD_COUNT) + 2);
        starts.push(RecordPosition::default());
        Self {
            text: String::with_capacity(text.len() + 1),
            delimiter,
            has_delimiter_in_cell: false,
            is_ascii: true,
            cell_offsets: CompactOffsets::with_capacity(
                (delimiter_count + line_count + 1).min(MAX_CELL_COUNT as usize),
            ),
            starts,
            line_numbers: Vec::with_capacity(line_count.min(MAX_RECORD_COUNT) + 1),
            pending_cell_count: 0,
        }
    }

    /// Formats `table` as text records, with `decimal_mark` and without rounding numbers.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the text exceeds the size limits.
    pub(crate) fn from_table(table: &Table, decimal_mark: DecimalMark) -> Result<Self, ReadError> {
        let mut records = Self::default();
        for row in 0..table.rows() {
            for column in table.columns() {
                let text = column.values.get(row).map(|value| match column.kind {
                    Kind::Number => {
                        value.to_string().replace('.', decimal_mark.symbol().encode_utf8(&mut [0]))
                    }
                    Kind::Date if let Some(datetime) = to_datetime(value) => datetime.to_string(),
                    Kind::Duration => format_time(value / SECONDS_PER_DAY),
                    Kind::Circular => column.show(value),
                    _ => column.levels().get(value as usize).cloned().unwrap_or_default(),
                });
                records.push_cell(&text.unwrap_or_default())?;
            }
            records.end_record(row + 1)?;
        }
        Ok(records)
    }

    /// Returns whether an upper bound on the length of `table` as text is within the size limit.
    pub(crate) fn is_certain_to_fit(table: &Table) -> bool {
        let compute_max_cell_bytes = |column: &Column| {
            column.levels().iter().map(String::len).max().unwrap_or(MAX_NUMBER_BYTES) as u64 + 1
        };
        let max_row_bytes: u64 = table.columns().iter().map(compute_max_cell_bytes).sum();
        max_row_bytes.saturating_mul(table.rows() as u64) <= MAX_TEXT_BYTES
    }

    /// Appends `cell` to the current record.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the record has too many columns or the text is too large.
    pub(crate) fn push_cell(&mut self, cell: &str) -> Result<(), ReadError> {
        if self.pending_cell_count == MAX_COLUMN_COUNT {
            // Spreadsheets can pad a narrow table with thousands of empty cells.
            return if cell.is_empty() { Ok(()) } else { Err(ReadError::TooManyColumns) };
        }
        self.push_text(cell)?;
        self.has_delimiter_in_cell |= cell.bytes().any(|byte| byte == self.delimiter);
        self.cell_offsets.push(self.text.len());
        self.pending_cell_count += 1;
        Ok(())
    }

    /// Splits `cells` at the delimiter and appends the parts to the current record.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the record has too many columns or the text is too large.
    pub(crate) fn push_delimited(&mut self, cells: &str) -> Result<(), ReadError> {
        let (delimiter, start) = (self.delimiter, self.text.len());
        let iter_delimiters = || memchr_iter(delimiter, cells.as_bytes());
        let remaining_columns = MAX_COLUMN_COUNT - self.pending_cell_count;
        if cells.len() >= remaining_columns && iter_delimiters().count() >= remaining_columns {
            return cells.split(char::from(delimiter)).try_for_each(|cell| self.push_cell(cell));
        }
        self.push_text(cells)?;
        for offset in iter_delimiters().chain([cells.len()]) {
            self.cell_offsets.push(start + offset + 1);
            self.pending_cell_count += 1;
        }
        Ok(())
    }

    fn push_text(&mut self, text: &str) -> Result<(), ReadError> {
        if (self.text.len() + text.len()) as u64 > MAX_TEXT_BYTES {
            return Err(ReadError::WorkbookTooLarge);
        }
        self.is_ascii &= text.is_ascii();
        self.text.push_str(text);
        self.text.push(self.delimiter.into());
        Ok(())
    }

    /// Completes the current record, which started on `line`.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if there are too many records or cells.
    pub(crate) fn end_record(&mut self, line: usize) -> Result<(), ReadError> {
        let cell_count = self.cell_offsets.len() - 1;
        if self.len() == MAX_RECORD_COUNT {
            return Err(ReadError::TooManyRows);
        }
        if cell_count as u64 > MAX_CELL_COUNT {
            return Err(ReadError::TooManyCells);
        }
        self.starts.push(RecordPosition {
            cell_index: cell_count as u32,
            byte_offset: self.text.len() as u32,
        });
        self.line_numbers.push(line as u32);
        self.pending_cell_count = 0;
        Ok(())
    }

    /// Replaces the line number of each record with the result of `map_line`.
    pub(crate) fn renumber_lines(&mut self, map_line: impl Fn(usize) -> usize) {
        for line in &mut self.line_numbers {
            *line = map_line(*line as usize) as u32;
        }
    }

    /// Releases unused capacity.
    pub(crate) fn into_compact(mut self) -> Self {
        self.text.shrink_to_fit();
        self.cell_offsets.shrink_to_fit();
        self
    }

    /// Returns the number of cells in the current, unfinished record.
    pub(crate) fn pending_cell_count(&self) -> usize {
        self.pending_cell_count
    }

    /// Returns the number of completed records.
    pub(crate) fn len(&self) -> usize {
        self.line_numbers.len()
    }

    /// Returns whether all cells are ASCII.
    pub(crate) fn is_ascii(&self) -> bool {
        self.is_ascii
    }

    /// Returns whether any cell contains `character`.
    pub(crate) fn contains(&self, character: char) -> bool {
        match character == char::from(self.delimiter) {
            true => self.has_delimiter_in_cell,
            false => memmem::find(self.text.as_bytes(), character.to_string().as_bytes()).is_some(),
        }
    }

    /// Returns whether `predicate` holds for the text of any chunk of 4,096 records.
    pub(crate) fn has_matching_chunk(&self, predicate: fn(&str) -> bool) -> bool {
        let ends = self.starts.iter().step_by(4_096).chain(self.starts.last());
        ends.map(|position| position.byte_offset as usize)
            .tuple_windows()
            .any(|(start, end)| predicate(&self.text[start..end]))
    }

    /// Returns the record at `index`.
    pub(crate) fn get(&self, index: usize) -> Record<'_> {
        Record { records: self, start: self.starts[index], end: self.starts[index + 1], index }
    }

    /// Iterates over the completed records.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// A borrowed view of one record in [`Records`].
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    records: &'a Records,
    start: RecordPosition,
    end: RecordPosition,
    pub(crate) index: usize,
}

impl<'a> Record<'a> {
    /// Returns the 1-based line on which the record starts.
    pub(crate) fn get_line_number(self) -> usize {
        self.records.line_numbers[self.index] as usize
    }

    /// Returns the number of cells.
    pub(crate) fn len(self) -> usize {
        (self.end.cell_index - self.start.cell_index) as usize
    }

    /// Returns the raw cell at `column`, or an empty string if the record is shorter.
    pub(crate) fn get_cell(self, column: usize) -> &'a str {
        if column < self.len() { self.slice_text(column..column + 1) } else { "" }
    }

    /// Returns the cells in `columns` as one slice, or `None` unless they exist and are stored with
    /// `delimiter` between them.
    pub(crate) fn get_joined_cells(self, columns: Range<usize>, delimiter: u8) -> Option<&'a str> {
        (delimiter == self.records.delimiter && !columns.is_empty() && columns.end <= self.len())
            .then(|| self.slice_text(columns))
    }

    #[inline]
    fn slice_text(self, columns: Range<usize>) -> &'a str {
        let Self { records, start, end, .. } = self;
        let get_offset = |column| {
            records
                .cell_offsets
                .get(start.cell_index as usize + column, [start.byte_offset, end.byte_offset])
        };
        &records.text[get_offset(columns.start)..get_offset(columns.end) - 1]
    }

    /// Iterates over the raw cells.
    pub(crate) fn iter_cells(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator {
        (0..self.len()).map(move |column| self.get_cell(column))
    }

    /// Iterates over the non-blank cells, trimmed.
    pub(crate) fn iter_non_blank(self) -> impl Iterator<Item = &'a str> {
        self.iter_cells().filter(|cell| !is_blank(cell)).map(trim_cell)
    }

    /// Returns the number of cells up to and including the last non-blank one.
    pub(crate) fn count_used_cells(self) -> usize {
        self.iter_cells().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1)
    }

    /// Returns whether all cells are blank.
    pub(crate) fn is_blank(self) -> bool {
        self.iter_cells().all(is_blank)
    }
}

/// Returns whether `cell` is empty or has only commas and semicolons, which are padding from a file
/// that was resaved with another separator.
pub(crate) fn is_blank(cell: &str) -> bool {
    trim_cell(cell).bytes().all(|byte| matches!(byte, b',' | b';'))
}
