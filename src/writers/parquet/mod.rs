//! Encodes the labeled table as Parquet. The columns of a Parquet input are copied without being
//! decoded, so they keep every type and value.

mod annotations;
mod columns;
mod input_file;

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use motley_report::export::TypedTable;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use self::input_file::InputFile;

/// Returns the contents of a Parquet file that holds `table`. `input_bytes` is the file that the
/// table was read from, in any format.
///
/// # Errors
/// Returns an error if a column chunk of a Parquet input cannot be copied.
pub fn encode_parquet(table: &TypedTable, input_bytes: Vec<u8>) -> Result<Vec<u8>> {
    let input_file = InputFile::parse(input_bytes).filter(|_| table.has_input_rows());
    let resolve_name = |name: &str| table.resolve_name_conflict(name);
    let (mut fields, mut new_columns, row_counts) = match &input_file {
        Some(file) => (file.rename_fields(resolve_name)?, Vec::new(), file.list_row_counts()),
        None => (Vec::new(), table.convert_input_columns(), vec![table.row_count()]),
    };
    new_columns.extend(table.convert_added_columns());
    for (name, values) in &new_columns {
        fields.push(columns::build_field(name, values)?.into());
    }
    let key_values = input_file.as_ref().map(|file| {
        let added_fields =
            new_columns.iter().map(|(name, values)| columns::build_arrow_field(name, values));
        annotations::update_annotations(
            file.key_values(),
            resolve_name,
            &added_fields.collect_vec(),
        )
    });

    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(key_values)
        .build();
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
    let descriptors = writer.schema_descr().columns().to_vec();
    let mut first_row = 0;
    for (row_group_index, row_count) in row_counts.into_iter().enumerate() {
        if row_count == 0 {
            continue;
        }
        let mut row_group = writer.next_row_group()?;
        if let Some(file) = &input_file {
            file.copy_row_group(row_group_index, &descriptors, &mut row_group)?;
        }
        for (_, values) in &new_columns {
            columns::write_values(values, first_row..first_row + row_count, &mut row_group)?;
        }
        row_group.close()?;
        first_row += row_count;
    }
    Ok(writer.into_inner()?)
}
