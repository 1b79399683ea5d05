//! Detection of columns that hold a calendar component of a date column, such as its year, quarter
//! or month.

use std::collections::HashMap;

use jiff::civil::Date;
use motley_table::data::{Column, Kind, ValueFormat, to_datetime};

use super::kind::MIN_ROW_COUNT;

const DATE_COMPONENT_EXTRACTORS: [fn(Date) -> i32; 7] = [
    |date| date.year().into(),
    |date| date.month().into(),
    |date| i32::from(date.month() + 2) / 3,
    |date| i32::from(date.year()) * 12 + i32::from(date.month()),
    |date| i32::from(date.year()) * 4 + i32::from(date.month() + 2) / 3,
    |date| date.weekday().to_monday_one_offset().into(),
    |date| date.day().into(),
];
/// The minimum mean number of rows per value. With fewer, any two columns would match one to one.
const MIN_ROWS_PER_VALUE: usize = 3;

/// Returns whether the values of `column` correspond one to one, in every row, to a calendar
/// component of `dates`.
pub fn is_date_component(column: &Column, dates: &Column) -> bool {
    let get_date = |row| Some(to_datetime(dates.values.get(row)?)?.date());
    let iter_pairs = || {
        (0..column.values.row_count())
            .filter_map(|row| Some((column.values.get(row)?.to_bits(), get_date(row)?)))
    };
    let matches_component = |extract_component: &fn(Date) -> i32| {
        let (mut components_by_value, mut values_by_component, mut row_count) =
            (HashMap::new(), HashMap::new(), 0);
        let is_bijective = iter_pairs().map(|(value, date)| (value, extract_component(date))).all(
            |(value, component)| {
                row_count += 1;
                *components_by_value.entry(value).or_insert(component) == component
                    && *values_by_component.entry(component).or_insert(value) == value
            },
        );
        is_bijective
            && components_by_value.len() > 1
            && row_count >= (MIN_ROWS_PER_VALUE * components_by_value.len()).max(MIN_ROW_COUNT)
    };
    dates.kind == Kind::Date
        && dates.value_format != ValueFormat::Time
        && column.kind != Kind::Date
        && DATE_COMPONENT_EXTRACTORS.iter().any(matches_component)
}
