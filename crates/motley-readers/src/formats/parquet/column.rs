//! Assembles the values of a leaf column into one cell for each row.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescriptor;

use super::decoder::{DecodedValue, ValueDecoder};
use crate::formats::cells::widen_to_f64;
use crate::{CellValues, CorruptionCause, ReaderError, SizeLimits, StringArray};

const BATCH_ROW_COUNT: usize = 8_192;

/// Accumulates the cells of one leaf column across row groups.
pub struct ColumnBuilder<'a> {
    descriptor: &'a ColumnDescriptor,
    decoder: &'a ValueDecoder,
    limits: SizeLimits,
    pub cells: CellValues,
}

impl<'a> ColumnBuilder<'a> {
    /// Creates an empty builder. A list column produces text cells.
    pub fn new(
        descriptor: &'a ColumnDescriptor,
        decoder: &'a ValueDecoder,
        limits: SizeLimits,
    ) -> Self {
        let is_list = descriptor.max_rep_level() > 0;
        let cells = if is_list {
            CellValues::Texts(StringArray::default())
        } else {
            decoder.create_cells()
        };
        Self { descriptor, decoder, limits, cells }
    }

    /// Appends the `row_count` rows of a column chunk from `reader`.
    ///
    /// # Errors
    /// Returns an error if the chunk is corrupt or truncated, or its text exceeds the size limits.
    pub fn append_chunk(
        &mut self,
        reader: ColumnReader,
        row_count: usize,
    ) -> Result<(), ReaderError> {
        let decoder = self.decoder;
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                self.append_rows(reader, row_count, |physical_value| {
                    DecodedValue::Text(physical_value.to_string())
                })
            }
            ColumnReader::Int32ColumnReader(reader) => {
                self.append_rows(reader, row_count, |&physical_value| {
                    decoder.decode_int32(physical_value)
                })
            }
            ColumnReader::Int64ColumnReader(reader) => {
                self.append_rows(reader, row_count, |&physical_value| {
                    decoder.decode_int64(physical_value)
                })
            }
            ColumnReader::Int96ColumnReader(reader) => {
                self.append_rows(reader, row_count, |physical_value| {
                    decoder.decode_int96(physical_value)
                })
            }
            ColumnReader::FloatColumnReader(reader) => {
                self.append_rows(reader, row_count, |&physical_value| {
                    DecodedValue::Number(widen_to_f64(physical_value))
                })
            }
            ColumnReader::DoubleColumnReader(reader) => {
                self.append_rows(reader, row_count, |&physical_value| {
                    DecodedValue::Number(physical_value)
                })
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.append_rows(reader, row_count, |physical_value| {
                    decoder.decode_bytes(physical_value.data())
                })
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.append_rows(reader, row_count, |physical_value| {
                    decoder.decode_bytes(physical_value.data())
                })
            }
        }
    }

    /// Appends `remaining_row_count` rows from `reader`. A value is present at the maximum
    /// definition level, and a row starts at repetition level 0.
    fn append_rows<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        mut remaining_row_count: usize,
        decode: impl Fn(&T::T) -> DecodedValue,
    ) -> Result<(), ReaderError> {
        let max_definition_level = self.descriptor.max_def_level();
        while remaining_row_count > 0 {
            let (mut definition_levels, mut repetition_levels) = (Vec::new(), Vec::new());
            let mut values = Vec::new();
            let (row_count, _, level_count) = reader.read_records(
                remaining_row_count.min(BATCH_ROW_COUNT),
                Some(&mut definition_levels),
                Some(&mut repetition_levels),
                &mut values,
            )?;
            if row_count == 0 {
                return Err(ReaderError::Corrupt(CorruptionCause::TruncatedColumn));
            }
            remaining_row_count -= row_count;
            let mut values = values.iter().map(&decode);
            let mut items = Vec::new();
            for index in 0..level_count {
                let is_present =
                    definition_levels.get(index).is_none_or(|&level| level == max_definition_level);
                let value = if is_present { values.next() } else { None };
                if repetition_levels.is_empty() {
                    self.push_value(value)?;
                    continue;
                }
                items.extend(value.map(|value| self.decoder.format_value(value)));
                if repetition_levels.get(index + 1).is_none_or(|&level| level == 0) {
                    self.cells.push_text(&std::mem::take(&mut items).join(";"), self.limits)?;
                }
            }
        }
        Ok(())
    }

    /// Appends `value`. The first text value in a numeric column converts the whole column to text.
    fn push_value(&mut self, value: Option<DecodedValue>) -> Result<(), ReaderError> {
        if let (Some(DecodedValue::Text(_)), CellValues::Numbers(numbers)) = (&value, &self.cells) {
            let mut texts = StringArray::default();
            for number in numbers {
                texts.push(&if number.is_nan() { String::new() } else { number.to_string() });
            }
            self.cells = CellValues::Texts(texts);
        }
        match (value, &self.cells) {
            (Some(value), CellValues::Texts(_)) => {
                self.cells.push_text(&self.decoder.format_value(value), self.limits)?;
            }
            (Some(DecodedValue::Number(number)), _) => self.cells.push_number(Some(number)),
            _ => self.cells.push_number(None),
        }
        Ok(())
    }
}
