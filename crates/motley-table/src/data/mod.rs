//! The typed table: columns with labels and missing values, and row weights. It is independent of
//! file parsing and can be built in code.

mod battery;
mod calendar;
mod choice;
mod column;
mod currency;
mod cycle;
mod normalization;
pub mod question;
mod rating;
mod summary;
mod table;
mod value_format;
mod values;
mod weights;

pub use battery::QuestionBattery;
pub(crate) use calendar::{EPOCH_DATE, format_datetime, format_time, to_epoch_days};
pub use calendar::{IsoDate, SECONDS_PER_DAY, to_datetime};
pub use choice::UnknownChoice;
pub use column::{Column, Kind};
pub(crate) use currency::{is_currency, is_currency_symbol};
pub use cycle::{Cycle, CycleUnit};
pub use normalization::{
    is_digits, is_truthy, is_unselected, normalize_level, parse_boolean, trim_cell,
};
pub use rating::RatingScale;
pub use summary::{ColumnSummary, LevelCount};
pub use table::{Table, TableError};
pub use value_format::{ValueFormat, format_thousands};
pub(crate) use values::compute_quantiles;
pub use values::{MISSING_CODE, Values, find_min_max};
pub use weights::RowWeights;
