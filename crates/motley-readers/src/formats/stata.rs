//! Reads Stata `.dta` files of every release.

use std::borrow::Cow;
use std::io::Cursor;

use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::dta::variable::Variable as Declaration;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use encoding_rs::WINDOWS_1252;

use super::calendar::{SECONDS_PER_DAY, compute_month_start};
use super::cells::widen_to_f64;
use crate::{CellValues, CorruptionCause, DecodedVariable, ReaderError, SizeLimits, StringArray};

/// Days from 1960-01-01, the Stata epoch, to 1970-01-01.
const EPOCH_OFFSET_DAYS: f64 = 3_653.0;
/// Months from January 1960 to January 1970.
const EPOCH_OFFSET_MONTHS: f64 = 120.0;
/// Stata's week 52 includes the remaining days of the year.
const WEEKS_PER_YEAR: f64 = 52.0;

/// Reads the variables of a Stata file.
///
/// # Errors
/// Returns an error if `bytes` is corrupt or exceeds `limits`.
pub fn read_variables(
    bytes: &[u8],
    limits: SizeLimits,
) -> Result<Vec<DecodedVariable>, ReaderError> {
    // Windows-1252 decodes every byte reversibly, so `decode_text` can select each string's encoding.
    let reader = DtaReader::new().encoding(WINDOWS_1252);
    let schema_reader = reader.from_reader(Cursor::new(bytes)).read_header()?;
    let (row_count, column_count) =
        (schema_reader.header().observation_count(), schema_reader.header().variable_count());
    if row_count.saturating_mul(column_count.into()).max(column_count.into()) > bytes.len() as u64 {
        return Err(ReaderError::Corrupt(CorruptionCause::TooShort));
    }
    limits.check_dimensions(row_count, column_count as usize)?;
    let mut characteristics = schema_reader.read_schema()?;
    characteristics.skip_to_end()?;
    let mut records = characteristics.into_record_reader()?;
    let declarations = records.schema().variables().to_vec();
    let mut columns: Vec<_> = declarations.iter().map(create_cells).collect();
    let conversions: Vec<_> = declarations.iter().map(select_conversion).collect();
    // Long strings (strL) are stored after the records that refer to them.
    let mut references = vec![Vec::new(); columns.len()];
    while let Some(record) = records.read_record()? {
        for (column_index, value) in record.values().iter().enumerate() {
            match value {
                Value::String(text) => {
                    columns[column_index].push_text(&decode_text(text), limits)?
                }
                Value::LongStringRef(reference) => references[column_index].push(*reference),
                _ => columns[column_index]
                    .push_number(extract_number(value).map(conversions[column_index])),
            }
        }
    }
    let (mut long_string_reader, mut texts) =
        (records.into_long_string_reader()?, LongStringTable::for_reading());
    let encoding = long_string_reader.encoding();
    long_string_reader.read_remaining_into(&mut texts)?;
    for (cells, references) in columns.iter_mut().zip(references) {
        for text in references.iter().map(|reference| texts.get(reference)) {
            let text = text.as_ref().and_then(|long_string| long_string.data_str(encoding));
            cells.push_text(&decode_text(&text.unwrap_or_default()), limits)?;
        }
    }
    let mut labels = ValueLabelTable::new();
    long_string_reader.into_value_label_reader()?.read_remaining_into(&mut labels)?;
    let build_variable = |(declaration, cells): (&Declaration, CellValues)| {
        let convert = select_conversion(declaration);
        let label_set = labels.get(declaration.value_label_name());
        let value_labels = label_set.into_iter().flat_map(|set| set.entries()).map(|entry| {
            (convert(entry.value().into()).to_string(), decode_text(entry.label()).into_owned())
        });
        DecodedVariable {
            label: decode_text(declaration.label()).into_owned(),
            value_labels: value_labels.collect(),
            ..DecodedVariable::new(decode_text(declaration.name()), cells)
        }
    };
    Ok(declarations.iter().zip(columns).map(build_variable).collect())
}

/// Decodes a string that was read as Windows-1252 again as UTF-8, if its bytes are UTF-8.
///
/// The release does not determine the encoding: Stata copies untranslated Latin-1 strings into
/// release 118 files, and other programs write UTF-8 into earlier releases.
fn decode_text(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let (bytes, ..) = WINDOWS_1252.encode(text);
    let valid_length = match str::from_utf8(&bytes) {
        Ok(_) => bytes.len(),
        // A fixed-width field can truncate the last character.
        Err(error) if error.error_len().is_none() => error.valid_up_to(),
        Err(_) => 0,
    };
    match &bytes[..valid_length] {
        valid_bytes if valid_bytes.is_ascii() => text.into(),
        valid_bytes => String::from_utf8_lossy(valid_bytes).into_owned().into(),
    }
}

/// Returns the date format of a numeric variable. `%ty` is excluded: a year is readable as a number.
fn get_temporal_kind(declaration: &Declaration) -> Option<TemporalKind> {
    // `%-td` is `%td`, left-justified.
    let format = declaration.format().replacen("%-", "%", 1);
    TemporalKind::from_format(&format).filter(|kind| *kind != TemporalKind::Year)
}

fn create_cells(declaration: &Declaration) -> CellValues {
    match declaration.variable_type() {
        VariableType::FixedString(_) | VariableType::LongString => {
            CellValues::Texts(StringArray::default())
        }
        _ if get_temporal_kind(declaration).is_some() => CellValues::Dates(Vec::new()),
        _ => CellValues::Numbers(Vec::new()),
    }
}

/// Returns the conversion from a stored number to a cell's value. A period becomes its first day.
fn select_conversion(declaration: &Declaration) -> fn(f64) -> f64 {
    match get_temporal_kind(declaration) {
        Some(TemporalKind::Date) => |days| days - EPOCH_OFFSET_DAYS,
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) => {
            |milliseconds| milliseconds / 1e3 / SECONDS_PER_DAY - EPOCH_OFFSET_DAYS
        }
        Some(TemporalKind::Week) => |weeks| {
            let year_start = compute_period_start(weeks / WEEKS_PER_YEAR, 12.0);
            year_start + 7.0 * weeks.floor().rem_euclid(WEEKS_PER_YEAR)
        },
        Some(TemporalKind::Month) => |months| compute_period_start(months, 1.0),
        Some(TemporalKind::Quarter) => |quarters| compute_period_start(quarters, 3.0),
        Some(TemporalKind::HalfYear) => |half_years| compute_period_start(half_years, 6.0),
        _ => |number| number,
    }
}

/// Returns the first day of the period that is `period_index` periods after January 1960.
fn compute_period_start(period_index: f64, months_per_period: f64) -> f64 {
    compute_month_start(period_index.floor() * months_per_period - EPOCH_OFFSET_MONTHS)
}

/// Returns a numeric `value` as `f64`, or `None` for a string or a missing value (`.` and `.a` to
/// `.z`).
fn extract_number(value: &Value) -> Option<f64> {
    match *value {
        Value::Byte(stata_value) => stata_value.present().map(f64::from),
        Value::Int(stata_value) => stata_value.present().map(f64::from),
        Value::Long(stata_value) => stata_value.present().map(f64::from),
        Value::Float(stata_value) => stata_value.present().map(widen_to_f64),
        Value::Double(stata_value) => stata_value.present(),
        Value::String(_) | Value::LongStringRef(_) => None,
    }
}
