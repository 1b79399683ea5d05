//! A Parquet input, whose schema and encoded column chunks are copied to the output.

use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::{
    ColumnChunkMetaData, KeyValue, ParquetMetaData, ParquetMetaDataReader,
};
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::{ColumnDescPtr, Type, TypePtr};

/// The contents of a Parquet file, with its parsed footer.
pub struct InputFile {
    bytes: Bytes,
    metadata: ParquetMetaData,
}

impl InputFile {
    /// Parses the footer of `bytes`. Returns `None` unless they are a Parquet file.
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        let bytes = Some(Bytes::from(bytes)).filter(|bytes| bytes.starts_with(b"PAR1"))?;
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&bytes).ok()?;
        Some(Self { bytes, metadata })
    }

    /// Returns the file's key-value metadata.
    pub fn key_values(&self) -> &[KeyValue] {
        self.metadata.file_metadata().key_value_metadata().map_or(&[], Vec::as_slice)
    }

    /// Returns the number of rows in each row group.
    pub fn list_row_counts(&self) -> Vec<usize> {
        self.metadata.row_groups().iter().map(|row_group| row_group.num_rows() as usize).collect()
    }

    /// Returns the top-level fields, each with the name that `resolve_name` maps its name to.
    ///
    /// # Errors
    /// Returns an error if a renamed field has an invalid type.
    pub fn rename_fields(&self, resolve_name: impl Fn(&str) -> String) -> Result<Vec<TypePtr>> {
        let fields = self.metadata.file_metadata().schema().get_fields().iter();
        fields.map(|field| rename_field(field, &resolve_name(field.name()))).collect()
    }

    /// Appends the column chunks of the row group at `index` to `output`, whose leaf columns are
    /// `descriptors`.
    ///
    /// # Errors
    /// Returns an error if a chunk lies outside the file.
    pub fn copy_row_group(
        &self,
        index: usize,
        descriptors: &[ColumnDescPtr],
        output: &mut SerializedRowGroupWriter<Vec<u8>>,
    ) -> Result<()> {
        let row_group = self.metadata.row_group(index);
        for (chunk, descriptor) in row_group.columns().iter().zip(descriptors) {
            let mut builder = ColumnChunkMetaData::builder(descriptor.clone())
                .set_compression_codec(chunk.compression_codec())
                .set_encodings_mask(*chunk.encodings_mask())
                .set_num_values(chunk.num_values())
                .set_total_compressed_size(chunk.compressed_size())
                .set_total_uncompressed_size(chunk.uncompressed_size())
                .set_data_page_offset(chunk.data_page_offset())
                .set_dictionary_page_offset(chunk.dictionary_page_offset());
            if let Some(statistics) = chunk.statistics() {
                builder = builder.set_statistics(statistics.clone());
            }
            let encoded_chunk = ColumnCloseResult {
                bytes_written: chunk.compressed_size() as u64,
                rows_written: row_group.num_rows() as u64,
                metadata: builder.build()?,
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            output.append_column(&self.bytes, encoded_chunk)?;
        }
        Ok(())
    }
}

fn rename_field(field: &TypePtr, name: &str) -> Result<TypePtr> {
    let info = field.get_basic_info();
    let logical_type = info.logical_type_ref().cloned();
    Ok(Arc::new(match **field {
        _ if field.name() == name => return Ok(field.clone()),
        Type::PrimitiveType { physical_type, type_length, scale, precision, .. } => {
            Type::primitive_type_builder(name, physical_type)
                .with_repetition(info.repetition())
                .with_converted_type(info.converted_type())
                .with_logical_type(logical_type)
                .with_length(type_length)
                .with_scale(scale)
                .with_precision(precision)
                .build()?
        }
        Type::GroupType { ref fields, .. } => Type::group_type_builder(name)
            .with_repetition(info.repetition())
            .with_converted_type(info.converted_type())
            .with_logical_type(logical_type)
            .with_fields(fields.clone())
            .build()?,
    }))
}
