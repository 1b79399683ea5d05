//! Reads Parquet files. A field of a struct is named `outer.inner`, and the items of a list are
//! joined by `;`.

mod annotations;
mod column;
mod decoder;
mod period;
mod zstandard;

use std::collections::HashSet;
use std::sync::Arc;

use annotations::{ColumnAnnotation, read_annotations};
use bytes::Bytes;
use column::ColumnBuilder;
use decoder::ValueDecoder;
use parquet::basic::{Compression, Type};
use parquet::column::page::{Page, PageReader};
use parquet::column::reader::get_column_reader;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;
use zstandard::ZstdPageReader;

use crate::{DecodedVariable, MeasurementLevel, ReaderError, SizeLimits};

/// Reads one variable per leaf column of a Parquet file.
///
/// # Errors
/// Returns an error if `bytes` is corrupt or exceeds `limits`.
pub fn read_variables(
    bytes: &[u8],
    limits: SizeLimits,
) -> Result<Vec<DecodedVariable>, ReaderError> {
    let bytes = Arc::new(Bytes::copy_from_slice(bytes));
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&*bytes)?;
    let row_counts = metadata.row_groups().iter().map(|row_group| row_group.num_rows() as u64);
    let column_count = metadata.file_metadata().schema_descr().num_columns();
    limits.check_dimensions(row_counts.fold(0, u64::saturating_add), column_count)?;
    let annotations = read_annotations(metadata.file_metadata());
    let file = ParquetFile { bytes, metadata, limits };
    let annotations = annotations.iter().enumerate();
    annotations.map(|(index, annotation)| file.read_variable(index, annotation)).collect()
}

struct ParquetFile {
    bytes: Arc<Bytes>,
    metadata: ParquetMetaData,
    limits: SizeLimits,
}

impl ParquetFile {
    fn read_variable(
        &self,
        column_index: usize,
        annotation: &ColumnAnnotation,
    ) -> Result<DecodedVariable, ReaderError> {
        let descriptor = self.metadata.file_metadata().schema_descr().column(column_index);
        let decoder = ValueDecoder::new(&descriptor, annotation);
        let mut builder = ColumnBuilder::new(&descriptor, &decoder, self.limits);
        for row_group in self.metadata.row_groups() {
            let pages = self.open_pages(row_group, column_index)?;
            let reader = get_column_reader(descriptor.clone(), pages);
            builder.append_chunk(reader, row_group.num_rows() as usize)?;
        }
        let mut variable = DecodedVariable::new(format_name(&descriptor), builder.cells);
        variable.is_index = annotation.is_index;
        variable.is_categorical = annotation.is_categorical && descriptor.max_rep_level() == 0;
        if annotation.is_ordered && descriptor.max_rep_level() == 0 {
            variable.measurement_level = Some(MeasurementLevel::Ordinal);
            // Arrow preserves the dictionary of a string column only.
            if descriptor.physical_type() == Type::BYTE_ARRAY {
                variable.level_order = self.read_dictionary(column_index, &decoder)?;
            }
        }
        Ok(variable)
    }

    /// Returns the distinct entries of a `BYTE_ARRAY` column's dictionary pages, in stored order.
    fn read_dictionary(
        &self,
        column_index: usize,
        decoder: &ValueDecoder,
    ) -> Result<Vec<String>, ReaderError> {
        let (mut entries, mut seen_entries) = (Vec::new(), HashSet::new());
        for row_group in self.metadata.row_groups() {
            let first_page = self.open_pages(row_group, column_index)?.get_next_page()?;
            let Some(Page::DictionaryPage { buf, .. }) = first_page else { continue };
            // PLAIN encoding: each entry follows its length, a little-endian `u32`.
            let mut remaining_bytes = &buf[..];
            while let Some((length, tail)) = remaining_bytes.split_first_chunk()
                && let Some((entry, tail)) =
                    tail.split_at_checked(u32::from_le_bytes(*length) as usize)
            {
                let entry = decoder.format_value(decoder.decode_bytes(entry));
                if seen_entries.insert(entry.clone()) {
                    entries.push(entry);
                }
                remaining_bytes = tail;
            }
        }
        Ok(entries)
    }

    fn open_pages(
        &self,
        row_group: &RowGroupMetaData,
        column_index: usize,
    ) -> Result<Box<dyn PageReader>, ReaderError> {
        let (chunk, row_count) = (row_group.column(column_index), row_group.num_rows() as usize);
        let open_chunk =
            |chunk| SerializedPageReader::new(self.bytes.clone(), chunk, row_count, None);
        if !matches!(chunk.compression(), Compression::ZSTD(_)) {
            return Ok(Box::new(open_chunk(chunk)?));
        }
        let raw_chunk =
            chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(Box::new(ZstdPageReader {
            pages: open_chunk(&raw_chunk)?,
            max_bytes: self.limits.max_bytes,
        }))
    }
}

/// Joins the parts of a column's path, without the groups that only encode a list.
fn format_name(descriptor: &ColumnDescriptor) -> String {
    let is_list_group = |part: &str| {
        descriptor.max_rep_level() > 0 && matches!(part, "list" | "element" | "item" | "array")
    };
    let parts = descriptor.path().parts().iter().map(String::as_str).enumerate();
    let parts = parts.filter(|&(depth, part)| depth == 0 || !is_list_group(part));
    parts.map(|(_, part)| part).collect::<Vec<_>>().join(".")
}
