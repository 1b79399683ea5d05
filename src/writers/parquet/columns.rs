//! Maps typed values to Parquet and Arrow types, and writes them as column chunks.

use std::ops::Range;

use anyhow::{Context, Result};
use arrow_schema::{DataType as ArrowType, Field, TimeUnit as ArrowTimeUnit};
use itertools::Itertools;
use motley_report::export::TypedValues;
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::writer::{SerializedColumnWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

/// Builds the nullable Parquet field `name` for `values`.
///
/// # Errors
/// Returns an error if the `parquet` crate rejects the combination of types.
pub fn build_field(name: &str, values: &TypedValues) -> Result<Type> {
    let (physical_type, logical_type, _) = select_types(values);
    let builder = Type::primitive_type_builder(name, physical_type);
    Ok(builder.with_logical_type(logical_type).with_repetition(Repetition::OPTIONAL).build()?)
}

/// Builds the nullable Arrow field `name` for `values`.
pub fn build_arrow_field(name: &str, values: &TypedValues) -> Field {
    let (.., arrow_type) = select_types(values);
    Field::new(name, arrow_type, true)
}

/// Writes the `rows` of `values` as the next column of `row_group`.
///
/// # Errors
/// Returns an error if `row_group` has no further column, or encoding fails.
pub fn write_values(
    values: &TypedValues,
    rows: Range<usize>,
    row_group: &mut SerializedRowGroupWriter<Vec<u8>>,
) -> Result<()> {
    let writer = row_group.next_column()?.context("the schema has too few columns")?;
    match values {
        TypedValues::Booleans(values) => write_chunk::<BoolType>(&values[rows], writer),
        TypedValues::Floats(values) => write_chunk::<DoubleType>(&values[rows], writer),
        TypedValues::Texts(values) => write_chunk::<ByteArrayType>(&values[rows], writer),
        TypedValues::Dates(values) | TypedValues::Times(values) => {
            write_chunk::<Int32Type>(&values[rows], writer)
        }
        TypedValues::Integers(values) | TypedValues::Timestamps(values) => {
            write_chunk::<Int64Type>(&values[rows], writer)
        }
    }
}

fn write_chunk<T: DataType>(
    values: &[Option<impl Copy + Into<T::T>>],
    mut writer: SerializedColumnWriter,
) -> Result<()> {
    let definition_levels = values.iter().map(|value| i16::from(value.is_some())).collect_vec();
    let present_values = values.iter().flatten().map(|&value| value.into()).collect_vec();
    writer.typed::<T>().write_batch(&present_values, Some(&definition_levels), None)?;
    Ok(writer.close()?)
}

fn select_types(values: &TypedValues) -> (PhysicalType, Option<LogicalType>, ArrowType) {
    use PhysicalType::{BOOLEAN, BYTE_ARRAY, DOUBLE, INT32, INT64};
    match values {
        TypedValues::Booleans(_) => (BOOLEAN, None, ArrowType::Boolean),
        TypedValues::Integers(_) => (INT64, None, ArrowType::Int64),
        TypedValues::Floats(_) => (DOUBLE, None, ArrowType::Float64),
        TypedValues::Dates(_) => (INT32, Some(LogicalType::Date), ArrowType::Date32),
        TypedValues::Timestamps(_) => (
            INT64,
            Some(LogicalType::timestamp(false, TimeUnit::MILLIS)),
            ArrowType::Timestamp(ArrowTimeUnit::Millisecond, None),
        ),
        TypedValues::Times(_) => (
            INT32,
            Some(LogicalType::time(false, TimeUnit::MILLIS)),
            ArrowType::Time32(ArrowTimeUnit::Millisecond),
        ),
        TypedValues::Texts(_) => (BYTE_ARRAY, Some(LogicalType::String), ArrowType::Utf8),
    }
}
