//! The labeled table with one data type per column, for formats that have a schema.

use std::collections::HashMap;

use itertools::Itertools;
use motley_analysis::session::{PredictedRows, Session};
use motley_cluster::model::SavedModel;
use motley_table::data::{Column, Kind, SECONDS_PER_DAY, ValueFormat};
use motley_table::read::{
    DecimalMark, ParsedColumn, SourceTable, Typing, has_leading_zero, read_column,
};

use super::csv::rename_conflicting_header;
use super::labels::LabelColumn;
use super::workbook::parse_plain_number;
use super::{ExportError, LabelColumns};

/// The largest magnitude up to which `f64` represents every integer.
const MAX_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

/// The input columns of a table, and the columns that an export adds to them.
pub struct TypedTable<'a> {
    source_table: &'a SourceTable,
    /// The options that the analysis parsed each column with, by name.
    parse_options: HashMap<String, Typing>,
    label_columns: LabelColumns,
    is_reshaped: bool,
}

/// The values of one column. `None` is a missing value.
pub enum TypedValues<'a> {
    Booleans(Vec<Option<bool>>),
    Integers(Vec<Option<i64>>),
    Floats(Vec<Option<f64>>),
    /// Days since 1970-01-01.
    Dates(Vec<Option<i32>>),
    /// Milliseconds since 1970-01-01, with no time zone.
    Timestamps(Vec<Option<i64>>),
    /// Milliseconds since midnight.
    Times(Vec<Option<i32>>),
    Texts(Vec<Option<&'a str>>),
}

impl<'a> TypedTable<'a> {
    /// Creates the labeled table of `session`, with the output columns that its settings request.
    ///
    /// # Errors
    /// Returns [`ExportError::NoClusters`] if `session` has no clustering result.
    pub fn from_session(session: &'a mut Session) -> Result<Self, ExportError> {
        let label_columns = LabelColumns::new(session)?;
        let dataset = session.dataset();
        let columns = dataset.columns.iter();
        Ok(Self {
            source_table: &dataset.source_table,
            parse_options: columns
                .map(|column| (column.name.clone(), column.to_parse_options()))
                .collect(),
            label_columns,
            is_reshaped: dataset.get_aggregation().is_some(),
        })
    }

    /// Creates the labeled table for the `predictions` that `model` made for `source_table`.
    pub fn from_predictions(
        source_table: &'a SourceTable,
        model: &SavedModel,
        predictions: &PredictedRows,
    ) -> Self {
        let columns = model.iter_column_options();
        Self {
            source_table,
            parse_options: columns.map(|(name, options)| (name.into(), options.clone())).collect(),
            label_columns: LabelColumns::from_predictions(predictions),
            is_reshaped: model.entities.is_some(),
        }
    }

    /// Returns the number of rows.
    pub fn row_count(&self) -> usize {
        self.source_table.row_count()
    }

    /// Returns whether the rows are those of the input file, and not aggregated or transposed.
    pub fn has_input_rows(&self) -> bool {
        !self.is_reshaped && !self.source_table.layout().is_transposed
    }

    /// Returns the output name of the input column `name`, which differs if an added column has it.
    pub fn resolve_name_conflict(&self, name: &str) -> String {
        let added_names = self.label_columns.columns.iter().map(|(name, _)| name.as_str());
        rename_conflicting_header(name, self.source_table, &added_names.collect_vec()).into_owned()
    }

    /// Converts each input column to the most specific type that represents all its cells. Names
    /// are unique.
    pub fn convert_input_columns(&self) -> Vec<(String, TypedValues<'a>)> {
        let (headings, names) = (self.source_table.headings(), self.source_table.column_names());
        let heading_counts = headings.iter().counts();
        let convert_column = |(index, heading): (usize, &String)| {
            let name = match names.get(index) {
                _ if heading_counts[heading] == 1 && !heading.trim().is_empty() => heading.clone(),
                Some(name) => name.clone(),
                None => format!("surplus_{}", index + 1),
            };
            let iter_cells =
                || (0..self.row_count()).map(|row| self.source_table.get_cell(row, index));
            let to_text = |cell: &'a str| Some(cell).filter(|cell| !cell.is_empty());
            let values = match self.source_table.get_typed_column(index) {
                Some(column) if column.kind.is_quantitative() => convert_stored_values(column),
                _ => self.parse_column(index).and_then(|column| {
                    let decimal_mark = self.source_table.layout().get_output_decimal_mark();
                    convert_cells(&iter_cells().map(str::trim).collect_vec(), &column, decimal_mark)
                }),
            };
            let values =
                values.unwrap_or_else(|| TypedValues::Texts(iter_cells().map(to_text).collect()));
            (self.resolve_name_conflict(&name), values)
        };
        headings.iter().enumerate().map(convert_column).collect()
    }

    /// Converts the added columns. Cluster tags are integers, unless an edit created one such as `3a`.
    pub fn convert_added_columns(&self) -> Vec<(String, TypedValues<'_>)> {
        let columns = self.label_columns.columns.iter();
        columns.map(|(name, column)| (name.clone(), convert_label_column(column))).collect()
    }

    /// Parses the column at `index` in the notation that the analysis used, but without its recodes,
    /// unit conversions and missing-value codes, so that the values are those of the input.
    fn parse_column(&self, index: usize) -> Option<ParsedColumn> {
        let options = self.parse_options.get(self.source_table.column_names().get(index)?);
        let options = Typing {
            date_order: options.and_then(|options| options.date_order),
            decimal_mark: options.and_then(|options| options.decimal_mark),
            ..Typing::default()
        };
        read_column(self.source_table, index, &options, true).ok()
    }
}

fn convert_label_column(column: &LabelColumn) -> TypedValues<'_> {
    fn decode<T: Copy>(codes: &[Option<u16>], values: &[T]) -> Vec<Option<T>> {
        codes.iter().map(|&code| Some(values[usize::from(code?)])).collect()
    }
    match column {
        LabelColumn::Clusters(labels, tags)
            if let Ok(numbers) =
                tags.iter().map(|tag| tag.parse()).collect::<Result<Vec<_>, _>>() =>
        {
            TypedValues::Integers(decode(labels, &numbers))
        }
        LabelColumn::Clusters(codes, texts) | LabelColumn::Texts(codes, texts) => {
            TypedValues::Texts(decode(codes, &texts.iter().map(String::as_str).collect_vec()))
        }
        LabelColumn::Numbers(numbers) => {
            TypedValues::Floats(numbers.iter().map(|number| number.map(f64::from)).collect())
        }
    }
}

/// Converts a `column` that the input stores as numbers, dates or times. Returns `None` for
/// durations that are not times of day.
fn convert_stored_values(column: &Column) -> Option<TypedValues<'static>> {
    let values = column.as_numbers().iter().map(|&value| (!value.is_nan()).then_some(value));
    let values = values.collect_vec();
    let are_integers = are_exact_integers(&values);
    let to_milliseconds = |days: f64| (days * SECONDS_PER_DAY * 1e3).round();
    Some(match column.kind {
        Kind::Date if column.value_format == ValueFormat::Time => {
            let are_times = values.iter().flatten().all(|days| (0.0..1.0).contains(days));
            are_times.then_some(())?;
            TypedValues::Times(map_values(&values, |days| to_milliseconds(days) as i32))
        }
        Kind::Date if are_integers => TypedValues::Dates(map_values(&values, |days| days as i32)),
        Kind::Date => {
            TypedValues::Timestamps(map_values(&values, |days| to_milliseconds(days) as i64))
        }
        _ if are_integers => TypedValues::Integers(map_values(&values, |value| value as i64)),
        _ => TypedValues::Floats(values),
    })
}

/// Converts the text `cells` of `column`. Returns `None` if any type but text would lose a value, a
/// unit, a leading zero or a time zone.
fn convert_cells(
    cells: &[&str],
    column: &ParsedColumn,
    decimal_mark: DecimalMark,
) -> Option<TypedValues<'static>> {
    let is_missing = |cell: &str| {
        let has_digit = cell.contains(|character: char| character.is_ascii_digit());
        cell.is_empty() || !has_digit && column.missing_markers.iter().any(|marker| marker == cell)
    };
    let cells = cells.iter().map(|&cell| (!is_missing(cell)).then_some(cell)).collect_vec();
    cells.iter().flatten().next()?;
    let parse_boolean = |_, cell: &str| cell.to_ascii_lowercase().parse().ok();
    let parse_integer =
        |_, cell: &str| cell.parse().ok().filter(|integer: &i64| integer.to_string() == cell);
    if let Some(booleans) = parse_all(&cells, parse_boolean) {
        return Some(TypedValues::Booleans(booleans));
    }
    if let Some(integers) = parse_all(&cells, parse_integer) {
        return Some(TypedValues::Integers(integers));
    }
    if column.kind == Kind::Date {
        let is_exact = |row: usize, cell: &str| {
            let time = cell.split_once(':').map_or("", |(_, time)| time);
            let has_microseconds = time.split_once('.').is_some_and(|(_, digits)| digits.len() > 3);
            column
                .values
                .get(row)
                .filter(|_| !time.contains(['Z', 'T', '+', '-']) && !has_microseconds)
        };
        return parse_all(&cells, is_exact).and_then(|_| convert_stored_values(column));
    }
    let parse_float = |row: usize, cell: &str| {
        let has_point = decimal_mark == DecimalMark::Point && cell.contains('.');
        let parse_decimal = || cell.parse().ok().filter(|_| has_point);
        parse_plain_number(cell, column, row)
            .or_else(parse_decimal)
            .filter(|_| !has_leading_zero(cell))
    };
    parse_all(&cells, parse_float).map(TypedValues::Floats)
}

/// Calls `parse` with the row index and text of each non-missing cell. Returns `None` if any call does.
fn parse_all<T>(
    cells: &[Option<&str>],
    parse: impl Fn(usize, &str) -> Option<T>,
) -> Option<Vec<Option<T>>> {
    let cells = cells.iter().enumerate();
    cells.map(|(row, cell)| cell.map_or(Some(None), |cell| parse(row, cell).map(Some))).collect()
}

fn are_exact_integers(values: &[Option<f64>]) -> bool {
    values.iter().flatten().all(|value| value.fract() == 0.0 && value.abs() <= MAX_EXACT_INTEGER)
}

fn map_values<T>(values: &[Option<f64>], convert: impl Fn(f64) -> T) -> Vec<Option<T>> {
    values.iter().map(|value| value.map(&convert)).collect()
}
