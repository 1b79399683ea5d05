//! Converts a column's physical values according to its logical type.

use half::f16;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::data_type::Int96;
use parquet::schema::types::ColumnDescriptor;

use super::annotations::ColumnAnnotation;
use super::period::PeriodFrequency;
use crate::formats::calendar::SECONDS_PER_DAY;
use crate::{CellValues, StringArray};

/// The largest integer up to which `f64` is exact. A larger integer is assumed to be an identifier,
/// and is read as text.
const MAX_EXACT_INTEGER: u128 = 1 << 53;
/// The largest power of ten that an `f64` represents exactly.
const MAX_EXACT_POWER_OF_TEN: u32 = 22;

/// A decoded value.
pub enum DecodedValue {
    /// Dates, times and durations are in days.
    Number(f64),
    Text(String),
}

/// The conversion of a column's physical values, selected by its logical type.
pub enum ValueDecoder {
    Number {
        is_unsigned: bool,
    },
    Decimal {
        scale: u32,
    },
    Float16,
    /// Yields the local time in `time_zone`, or the stored time if there is none.
    Timestamp {
        units_per_day: f64,
        time_zone: Option<TimeZone>,
    },
    Period(PeriodFrequency),
    /// A duration or a time of day.
    Duration {
        units_per_day: f64,
    },
    Uuid,
    Text,
}

impl ValueDecoder {
    /// Selects the decoder for `column` from its Parquet types and `annotation`.
    pub fn new(column: &ColumnDescriptor, annotation: &ColumnAnnotation) -> Self {
        let count_units_per_day = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => SECONDS_PER_DAY * 1e3,
            TimeUnit::MICROS => SECONDS_PER_DAY * 1e6,
            TimeUnit::NANOS => SECONDS_PER_DAY * 1e9,
        };
        let create_timestamp_decoder = |unit: &TimeUnit| Self::Timestamp {
            units_per_day: count_units_per_day(unit),
            time_zone: annotation.time_zone.clone(),
        };
        let create_duration_decoder =
            |unit: &TimeUnit| Self::Duration { units_per_day: count_units_per_day(unit) };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(timestamp)), _) => {
                create_timestamp_decoder(&timestamp.unit)
            }
            (Some(LogicalType::Time(time)), _) => create_duration_decoder(&time.unit),
            (Some(LogicalType::Float16), _) => Self::Float16,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, ConvertedType::DATE) => Self::Timestamp { units_per_day: 1.0, time_zone: None },
            (_, ConvertedType::TIMESTAMP_MILLIS) => create_timestamp_decoder(&TimeUnit::MILLIS),
            (_, ConvertedType::TIMESTAMP_MICROS) => create_timestamp_decoder(&TimeUnit::MICROS),
            (_, ConvertedType::TIME_MILLIS) => create_duration_decoder(&TimeUnit::MILLIS),
            (_, ConvertedType::TIME_MICROS) => create_duration_decoder(&TimeUnit::MICROS),
            (_, ConvertedType::DECIMAL) => {
                Self::Decimal { scale: column.type_scale().unsigned_abs() }
            }
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => {
                Self::Number { is_unsigned: true }
            }
            _ => match column.physical_type() {
                Type::INT96 => create_timestamp_decoder(&TimeUnit::MILLIS),
                Type::BOOLEAN | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => Self::Text,
                Type::INT64 if let Some(units_per_day) = annotation.duration_units_per_day => {
                    Self::Duration { units_per_day }
                }
                Type::INT64 if let Some(frequency) = annotation.period_frequency => {
                    Self::Period(frequency)
                }
                _ => Self::Number { is_unsigned: false },
            },
        }
    }

    /// Returns empty cells of the type that this decoder produces.
    pub fn create_cells(&self) -> CellValues {
        match self {
            Self::Number { .. } | Self::Decimal { .. } | Self::Float16 => {
                CellValues::Numbers(Vec::new())
            }
            Self::Timestamp { .. } | Self::Period(_) => CellValues::Dates(Vec::new()),
            Self::Duration { .. } => CellValues::Times(Vec::new()),
            Self::Uuid | Self::Text => CellValues::Texts(StringArray::default()),
        }
    }

    /// Decodes an `INT32` value.
    pub fn decode_int32(&self, physical_value: i32) -> DecodedValue {
        match self {
            Self::Number { is_unsigned: true } => {
                DecodedValue::Number(physical_value.cast_unsigned().into())
            }
            _ => self.decode_int64(physical_value.into()),
        }
    }

    /// Decodes an `INT64` value.
    pub fn decode_int64(&self, physical_value: i64) -> DecodedValue {
        match self {
            Self::Number { is_unsigned: true } => {
                decode_decimal(physical_value.cast_unsigned().into(), 0)
            }
            Self::Number { .. }
                if u128::from(physical_value.unsigned_abs()) <= MAX_EXACT_INTEGER =>
            {
                DecodedValue::Number(physical_value as f64)
            }
            Self::Decimal { scale } => decode_decimal(physical_value.into(), *scale),
            Self::Timestamp { units_per_day, time_zone } => {
                let units_per_second = units_per_day / SECONDS_PER_DAY;
                let offset_seconds = time_zone.as_ref().and_then(|zone| {
                    let second = physical_value.checked_div_euclid(units_per_second as i64)?;
                    Some(zone.to_offset(Timestamp::from_second(second).ok()?).seconds())
                });
                let offset = i64::from(offset_seconds.unwrap_or(0)) * units_per_second as i64;
                DecodedValue::Number(physical_value.saturating_add(offset) as f64 / units_per_day)
            }
            Self::Period(frequency) => {
                DecodedValue::Number(frequency.compute_start(physical_value as f64))
            }
            Self::Duration { units_per_day } => {
                DecodedValue::Number(physical_value as f64 / units_per_day)
            }
            _ => decode_decimal(physical_value.into(), 0),
        }
    }

    /// Decodes a legacy `INT96` timestamp at millisecond precision.
    pub fn decode_int96(&self, physical_value: &Int96) -> DecodedValue {
        self.decode_int64(physical_value.to_millis())
    }

    /// Decodes a byte array. Bytes that are not UTF-8, a decimal, a half-precision float or a UUID
    /// become hexadecimal text.
    pub fn decode_bytes(&self, bytes: &[u8]) -> DecodedValue {
        let format_hex =
            |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        match (self, bytes) {
            (Self::Decimal { scale }, _) => decode_big_endian_decimal(bytes, *scale),
            (Self::Float16, &[low, high]) => {
                DecodedValue::Number(f16::from_le_bytes([low, high]).into())
            }
            (Self::Uuid, _) if bytes.len() == 16 => {
                let groups = [0..4, 4..6, 6..8, 8..10, 10..16];
                DecodedValue::Text(groups.map(|range| format_hex(&bytes[range])).join("-"))
            }
            _ => DecodedValue::Text(
                str::from_utf8(bytes).map_or_else(|_| format_hex(bytes), Into::into),
            ),
        }
    }

    /// Formats a value for a text column, such as an item of a list.
    pub fn format_value(&self, value: DecodedValue) -> String {
        let number = match value {
            DecodedValue::Text(text) => return text,
            DecodedValue::Number(number) => number,
        };
        let milliseconds = (number * SECONDS_PER_DAY * 1e3).round() as i64;
        match self {
            Self::Timestamp { .. } | Self::Period(_)
                if let Ok(timestamp) = Timestamp::from_millisecond(milliseconds) =>
            {
                let format = if number.fract() == 0.0 { "%F" } else { "%F %T%.f" };
                timestamp.strftime(format).to_string()
            }
            Self::Duration { .. } => format!("{:#}", SignedDuration::from_millis(milliseconds)),
            _ => number.to_string(),
        }
    }
}

/// Decodes a decimal whose unscaled value is a two's complement integer of any width.
fn decode_big_endian_decimal(bytes: &[u8], scale: u32) -> DecodedValue {
    if bytes.len() <= size_of::<i128>() {
        let sign = bytes.first().map_or(0, |&first| -i128::from(first >> 7));
        let unscaled_value =
            bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte));
        return decode_decimal(unscaled_value, scale);
    }
    let unscaled_value = BigInt::from_signed_bytes_be(bytes);
    match i128::try_from(&unscaled_value) {
        Ok(unscaled_value) => decode_decimal(unscaled_value, scale),
        Err(_) => parse_wide_decimal(unscaled_value.to_string(), scale),
    }
}

/// Returns `unscaled_value` × 10^-`scale`, correctly rounded.
fn decode_decimal(unscaled_value: i128, scale: u32) -> DecodedValue {
    if unscaled_value.unsigned_abs() <= MAX_EXACT_INTEGER && scale <= MAX_EXACT_POWER_OF_TEN {
        DecodedValue::Number(unscaled_value as f64 / 10_u128.pow(scale) as f64)
    } else {
        parse_wide_decimal(unscaled_value.to_string(), scale)
    }
}

/// Converts `digits` × 10^-`scale` where an operand is not exact in `f64`. An integer stays text.
fn parse_wide_decimal(digits: String, scale: u32) -> DecodedValue {
    match scale {
        0 => DecodedValue::Text(digits),
        _ => DecodedValue::Number(format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN)),
    }
}
