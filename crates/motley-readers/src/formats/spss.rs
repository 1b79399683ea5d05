//! Reads SPSS `.sav` and `.zsav` files.

use std::io::Cursor;

use ambers::{MissingSpec, SpssMetadata, Value};
use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};

use super::calendar::SECONDS_PER_DAY;
use crate::{
    CellValues, CorruptionCause, DecodedVariable, MeasurementLevel, ReaderError, SizeLimits,
    StringArray,
};

const BATCH_ROW_COUNT: usize = 10_000;
/// Days from 1582-10-14, the SPSS epoch, to 1970-01-01.
const EPOCH_OFFSET_DAYS: f64 = 141_428.0;

/// Converts a number of the file's dictionary to the unit of a column's cells.
type UnitConversion = fn(f64) -> f64;

/// Reads the variables of an SPSS file.
///
/// # Errors
/// Returns an error if `bytes` is corrupt or exceeds `limits`.
pub fn read_variables(
    bytes: &[u8],
    limits: SizeLimits,
) -> Result<Vec<DecodedVariable>, ReaderError> {
    let mut scanner = ambers::scan_sav_from_reader(Cursor::new(bytes), BATCH_ROW_COUNT)?;
    let dictionary = scanner.metadata().clone();
    let declared_row_count =
        dictionary.number_rows.and_then(|row_count| u64::try_from(row_count).ok());
    let (mut columns, mut conversions) = (Vec::new(), Vec::new());
    limits.check_dimensions(declared_row_count.unwrap_or(0), dictionary.variable_names.len())?;
    while let Some(batch) = scanner.next_batch()? {
        limits.check_dimensions(scanner.rows_read() as u64, batch.num_columns())?;
        if columns.is_empty() {
            columns = batch.columns().iter().map(|array| create_cells(array)).collect();
            conversions = batch.columns().iter().map(|array| select_conversion(array)).collect();
        }
        for (cells, array) in columns.iter_mut().zip(batch.columns()) {
            append_array(cells, array, limits)?;
        }
    }
    if let Some(row_count) =
        declared_row_count.filter(|&row_count| row_count > scanner.rows_read() as u64)
    {
        return Err(ReaderError::Corrupt(CorruptionCause::MissingRows {
            row_count: scanner.rows_read() as u64,
            declared_row_count: row_count,
        }));
    }
    let variables = dictionary.variable_names.iter().zip(columns).zip(conversions);
    Ok(variables
        .map(|((name, cells), convert)| build_variable(name, cells, convert, &dictionary))
        .collect())
}

fn create_cells(array: &dyn Array) -> CellValues {
    if array.as_string_view_opt().is_some() {
        CellValues::Texts(StringArray::default())
    } else if array.as_primitive_opt::<Float64Type>().is_some() {
        CellValues::Numbers(Vec::new())
    } else if array.as_primitive_opt::<DurationMicrosecondType>().is_some() {
        CellValues::Times(Vec::new())
    } else {
        CellValues::Dates(Vec::new())
    }
}

fn append_array(
    cells: &mut CellValues,
    array: &dyn Array,
    limits: SizeLimits,
) -> Result<(), ReaderError> {
    if let Some(texts) = array.as_string_view_opt() {
        return texts.iter().try_for_each(|text| cells.push_text(text.unwrap_or(""), limits));
    }
    let to_days = |microseconds: Option<i64>| Some(microseconds? as f64 / 1e6 / SECONDS_PER_DAY);
    let numbers: Vec<_> = if let Some(days) = array.as_primitive_opt::<Date32Type>() {
        days.iter().map(|days| days.map(f64::from)).collect()
    } else if let Some(timestamps) = array.as_primitive_opt::<TimestampMicrosecondType>() {
        timestamps.iter().map(to_days).collect()
    } else if let Some(durations) = array.as_primitive_opt::<DurationMicrosecondType>() {
        durations.iter().map(to_days).collect()
    } else {
        array.as_primitive::<Float64Type>().iter().collect()
    };
    for number in numbers {
        cells.push_number(number);
    }
    Ok(())
}

/// Returns the conversion for the type of `array`. The dictionary stores dates and times as
/// seconds. Each conversion rounds as ambers does for the cells, so that a user-missing or labeled
/// value equals the cells that contain it.
fn select_conversion(array: &dyn Array) -> UnitConversion {
    if array.as_primitive_opt::<Date32Type>().is_some() {
        // Adding zero normalizes a negative zero.
        |seconds| (seconds / SECONDS_PER_DAY - EPOCH_OFFSET_DAYS).trunc() + 0.0
    } else if array.as_primitive_opt::<TimestampMicrosecondType>().is_some() {
        |seconds| {
            ((seconds - EPOCH_OFFSET_DAYS * SECONDS_PER_DAY) * 1e6).trunc() / 1e6 / SECONDS_PER_DAY
        }
    } else if array.as_primitive_opt::<DurationMicrosecondType>().is_some() {
        |seconds| (seconds * 1e6).trunc() / 1e6 / SECONDS_PER_DAY
    } else {
        |number| number
    }
}

fn build_variable(
    name: &String,
    cells: CellValues,
    convert: UnitConversion,
    dictionary: &SpssMetadata,
) -> DecodedVariable {
    let labels = dictionary.variable_value_labels.get(name).into_iter().flatten();
    let labels = labels.map(|(value, label)| match value {
        Value::Numeric(number) => (convert(*number).to_string(), label.clone()),
        Value::String(text) => (text.clone(), label.clone()),
    });
    let missing_specs = dictionary.variable_missing_values.get(name).into_iter().flatten();
    DecodedVariable {
        label: dictionary.variable_labels.get(name).cloned().unwrap_or_default(),
        value_labels: labels.collect(),
        missing_values: missing_specs
            .flat_map(|spec| list_missing_values(spec, &cells, convert))
            .collect(),
        measurement_level: match dictionary.variable_measures.get(name) {
            Some(ambers::Measure::Nominal) => Some(MeasurementLevel::Nominal),
            Some(ambers::Measure::Ordinal) => Some(MeasurementLevel::Ordinal),
            Some(ambers::Measure::Scale) => Some(MeasurementLevel::Scale),
            Some(ambers::Measure::Unknown) | None => None,
        },
        is_weight: dictionary.weight_variable.as_ref() == Some(name),
        ..DecodedVariable::new(name, cells)
    }
}

/// Lists the user-missing values of `spec`. A range yields its values that occur in `cells`.
fn list_missing_values(
    spec: &MissingSpec,
    cells: &CellValues,
    convert: UnitConversion,
) -> Vec<String> {
    match (spec, cells) {
        (MissingSpec::Value(number), _) => vec![convert(*number).to_string()],
        (MissingSpec::StringValue(text), _) => vec![text.trim().to_owned()],
        (MissingSpec::Range { .. }, CellValues::Texts(_)) => Vec::new(),
        (
            MissingSpec::Range { lo, hi },
            CellValues::Numbers(values) | CellValues::Dates(values) | CellValues::Times(values),
        ) => {
            let range = convert(*lo)..=convert(*hi);
            let mut missing_values: Vec<_> =
                values.iter().filter(|value| range.contains(*value)).collect();
            missing_values.sort_by(|a, b| a.total_cmp(b));
            missing_values.dedup();
            missing_values.into_iter().map(f64::to_string).collect()
        }
    }
}
