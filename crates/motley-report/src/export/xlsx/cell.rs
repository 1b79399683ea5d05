//! The values and styles of worksheet cells, and conversions to them.

use motley_table::data::{Column, CycleUnit, Kind, SECONDS_PER_DAY, ValueFormat};
use motley_table::read::EPOCH_SERIAL_DAY;

/// The content of a worksheet cell.
pub(crate) enum CellValue<'a> {
    Text(&'a str),
    OwnedText(String),
    /// A formula without the leading `=`, and its number format. The formula must not contain user
    /// text.
    Formula(String, &'a str),
    /// An empty cell, whose format applies to what is typed into it.
    Empty(&'a str),
    Styled(CellStyle, Box<CellValue<'a>>),
    Number(f64),
    /// A proportion, displayed as a percentage.
    Percentage(f64),
    /// A spreadsheet serial date, in days.
    Date(f64),
    /// A time or duration, in days.
    Time(f64),
    /// A number and its number format, such as `0.0%`.
    Formatted(f64, &'a str),
    Boolean(bool),
    /// An error value such as `#N/A`.
    Error(&'a str),
}

/// The font, fill and alignment of a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CellStyle {
    Plain,
    Header,
    /// The header of a numeric column.
    RightAlignedHeader,
    CenteredHeader,
    /// Text that wraps onto several lines.
    Wrapped,
    Centered,
    /// A footnote that spans all columns. It must be the only cell in its row.
    Note,
    HighlightHigh,
    HighlightLow,
    /// A cell for user input.
    Input,
}

impl CellValue<'_> {
    /// Wraps the value with `style`.
    pub(crate) fn with_style(self, style: CellStyle) -> Self {
        Self::Styled(style, self.into())
    }

    /// Returns the header style whose alignment matches this value.
    pub(super) fn get_header_style(&self) -> CellStyle {
        match self {
            Self::Styled(CellStyle::Centered, _) => CellStyle::CenteredHeader,
            Self::Styled(_, value) => value.get_header_style(),
            Self::Text(_) | Self::OwnedText(_) | Self::Formula(..) | Self::Empty(_) => {
                CellStyle::Header
            }
            _ => CellStyle::RightAlignedHeader,
        }
    }
}

/// Returns a row whose only cell is `text`, styled as a footnote.
pub(crate) fn build_note_row(text: String) -> Vec<CellValue<'static>> {
    vec![CellValue::OwnedText(text).with_style(CellStyle::Note)]
}

/// Converts `value` to a number, date or time cell according to the type of `column`. Returns
/// `None` for a date before March 1900.
pub(crate) fn to_cell_value(column: &Column, value: f64) -> Option<CellValue<'static>> {
    match column.kind {
        Kind::Date if column.value_format == ValueFormat::Time => Some(CellValue::Time(value)),
        Kind::Date => to_serial_date(value).map(CellValue::Date),
        Kind::Duration => Some(CellValue::Time(value / SECONDS_PER_DAY)),
        Kind::Circular if let Some(cycle) = column.value_format.get_cycle() => {
            Some(match cycle.unit {
                CycleUnit::TimeOfDay => {
                    CellValue::Time(cycle.to_written_value(value) / SECONDS_PER_DAY)
                }
                _ => CellValue::Number(cycle.to_written_value(value)),
            })
        }
        _ => Some(CellValue::Number(value)),
    }
}

/// Converts `days` since 1970-01-01 to a spreadsheet serial number. Returns `None` before March
/// 1900, where Excel's leap-year bug shifts dates.
pub(crate) fn to_serial_date(days: f64) -> Option<f64> {
    Some(days + EPOCH_SERIAL_DAY).filter(|&serial| serial > 60.0)
}
