//! Detects how a JSON document arranges its table, which pandas calls the `orient`.

use std::collections::{HashMap, HashSet};
use std::fmt;

use itertools::{Itertools, chain};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::table::{TableBuilder, format_value};
use crate::data::is_digits;
use crate::read::error::check_table_shape;
use crate::read::{NonTabularType, ReadError};

/// The fields of an object in document order. Their values are parsed only when needed.
struct RawObject<'a>(Vec<(String, &'a RawValue)>);

/// Detects the orientation of `document` and reads its table.
///
/// # Errors
/// Returns a [`ReadError`] if `document` is not tabular or exceeds the size limits.
pub(crate) fn read_document(document: &RawValue) -> Result<TableBuilder, ReadError> {
    if let Some(rows) = parse_array(document) {
        return read_rows(&rows);
    }
    let object: RawObject = parse_json(document)?;
    if let Some(table) = read_split_orient(&object)? {
        return Ok(table);
    }
    let arrays = object.0.iter().filter_map(|(key, value)| Some((key, parse_array(value)?)));
    let arrays = arrays.collect_vec();
    let contains_records = |items: &[&RawValue]| items.first().is_some_and(|item| is_object(item));
    let are_columns = arrays.len() == object.0.len()
        && arrays.iter().map(|(_, items)| items.len()).all_equal()
        && !arrays.iter().all(|(_, items)| contains_records(items));
    if are_columns {
        return read_column_arrays(&arrays);
    }
    // An envelope such as `{"data": [...]}`, which includes `orient="table"`.
    let record_arrays = arrays.iter().filter(|(_, items)| contains_records(items));
    if let Some((_, records)) = record_arrays.max_by_key(|(_, items)| items.len()) {
        let mut table = read_rows(records)?;
        if let Some(schema) = object.get("schema") {
            apply_table_schema(&parse_json(schema)?, &mut table);
        }
        return Ok(table);
    }
    if object.0.iter().all(|(_, value)| is_object(value)) {
        return read_nested_objects(&object);
    }
    read_rows(&[document])
}

/// Reads one row from each of `rows`, which are objects (`orient="records"`) or arrays
/// (`orient="values"`).
///
/// # Errors
/// Returns a [`ReadError`] if a row has another type or the table exceeds the size limits.
pub(crate) fn read_rows(rows: &[&RawValue]) -> Result<TableBuilder, ReadError> {
    if let [first, rest @ ..] = rows
        && let Ok(first_row) = parse_json::<Vec<Value>>(first)
    {
        let has_number = |row: &&RawValue| {
            parse_json::<Vec<Value>>(row).is_ok_and(|cells| cells.iter().any(Value::is_number))
        };
        let is_header = first_row.iter().all(Value::is_string) && rest.iter().any(has_number);
        return match is_header {
            true => read_row_arrays(&first_row, rest),
            false => read_row_arrays(&[], rows),
        };
    }
    let mut table = TableBuilder::default();
    for row in rows {
        if !is_object(row) {
            return Err(create_shape_error());
        }
        for (name, value) in parse_json::<serde_json::Map<_, _>>(row)? {
            table.set_cell(&name, &value)?;
        }
        table.end_row()?;
    }
    Ok(table)
}

/// Reads `orient="split"`, or returns `None` if `object` has another shape.
fn read_split_orient(object: &RawObject) -> Result<Option<TableBuilder>, ReadError> {
    let parse_labels = |key| parse_json::<Vec<Value>>(object.get(key)?).ok();
    let Some(header) = parse_labels("columns") else { return Ok(None) };
    let rows = object.get("data").and_then(parse_array);
    let Some(rows) = rows.filter(|rows| rows.iter().all(|row| row.get().starts_with('['))) else {
        return Ok(None);
    };
    let mut table = read_row_arrays(&header, &rows)?;
    let labels = parse_labels("index").unwrap_or_default();
    table.prepend_index(&labels.iter().map(format_label).collect_vec());
    Ok(Some(table))
}

/// Reads one row from each array in `rows`. Columns beyond `header` are named by their position.
fn read_row_arrays(header: &[Value], rows: &[&RawValue]) -> Result<TableBuilder, ReadError> {
    check_table_shape(0, header.len())?;
    let mut names = Vec::new();
    let mut used_names = HashSet::new();
    for label in header.iter().map(format_label) {
        names.push(reserve_unique_name(label, &mut used_names));
    }
    let mut table = TableBuilder::default();
    for row in rows {
        let cells: Vec<Value> = parse_json(row).map_err(|_| create_shape_error())?;
        for number in names.len() + 1..=cells.len() {
            names.push(reserve_unique_name(format!("Column {number}"), &mut used_names));
        }
        for (name, value) in names.iter().zip(&cells) {
            table.set_cell(name, value)?;
        }
        table.end_row()?;
    }
    Ok(table)
}

/// Returns the first of `name`, `name (2)`, `name (3)` and so on that is not in `used_names`, and
/// adds it to them.
fn reserve_unique_name(name: String, used_names: &mut HashSet<String>) -> String {
    let numbered_names = (2..).map(|number| format!("{name} ({number})"));
    chain([name.clone()], numbered_names)
        .find(|candidate| used_names.insert(candidate.clone()))
        .expect("`used_names` is finite")
}

/// Reads `{"a": [1, 2], "b": [3, 4]}`. The arrays have equal lengths.
fn read_column_arrays(columns: &[(&String, Vec<&RawValue>)]) -> Result<TableBuilder, ReadError> {
    let mut table = TableBuilder::default();
    for row in 0..columns.first().map_or(0, |(_, cells)| cells.len()) {
        for (name, cells) in columns {
            table.set_cell(name, &parse_json(cells[row])?)?;
        }
        table.end_row()?;
    }
    Ok(table)
}

/// Applies the index and the ordered categoricals that `orient="table"` declares.
fn apply_table_schema(schema: &Value, table: &mut TableBuilder) {
    for name in schema["primaryKey"].as_array().into_iter().flatten() {
        if let Some(column) = table.get_column_mut(&format_value(name)) {
            column.is_index = true;
        }
    }
    for field in schema["fields"].as_array().into_iter().flatten() {
        if field["ordered"] == true
            && let Some(levels) = field["constraints"]["enum"].as_array()
            && let Some(column) = table.get_column_mut(&format_value(&field["name"]))
        {
            column.level_order = levels.iter().map(format_value).collect();
        }
    }
}

/// The keys at one depth of an object of objects, which label either the rows or the columns.
#[derive(Default)]
struct LabelAxis {
    labels: Vec<String>,
    /// For each label, the number of non-string, non-null values and the number of strings.
    type_counts: Vec<[usize; 2]>,
}

impl LabelAxis {
    fn add_label(&mut self, label: &str) -> usize {
        self.labels.push(label.to_owned());
        self.type_counts.push([0; 2]);
        self.labels.len() - 1
    }

    fn count_value(&mut self, index: usize, value: &RawValue) {
        if value.get() != "null" {
            self.type_counts[index][usize::from(value.get().starts_with('"'))] += 1;
        }
    }

    /// Counts the values that have the less frequent type under their label.
    fn count_type_conflicts(&self) -> usize {
        self.type_counts
            .iter()
            .map(|[other_count, string_count]| other_count.min(string_count))
            .sum()
    }

    /// Returns whether all labels are integers. Years are excluded, because they often name
    /// columns.
    fn has_integer_labels(&self) -> bool {
        let is_year = |label: &String| matches!(label.parse(), Ok(1800..2200_u16));
        self.labels.iter().all(|label| is_digits(label)) && !self.labels.iter().all(is_year)
    }

    /// Returns whether this axis is more likely than `other` to label the rows. The criteria are
    /// that a column has one type, that an index is usually integers and, with less weight, that
    /// rows outnumber columns.
    fn is_row_axis(&self, other: &Self) -> bool {
        let type_vote = self.count_type_conflicts().cmp(&other.count_type_conflicts()) as i8;
        let label_vote = self.has_integer_labels().cmp(&other.has_integer_labels()) as i8;
        let length_vote = self.labels.len().cmp(&other.labels.len()) as i8;
        2 * type_vote + 2 * label_vote + length_vote > 0
    }
}

/// Reads `orient="columns"` or `orient="index"`, which are transposes of each other.
fn read_nested_objects(object: &RawObject) -> Result<TableBuilder, ReadError> {
    let (mut outer_axis, mut inner_axis) = (LabelAxis::default(), LabelAxis::default());
    let mut inner_indices = HashMap::new();
    let mut cells = Vec::new();
    for (outer_label, fields) in &object.0 {
        let outer_index = outer_axis.add_label(outer_label);
        for (inner_label, value) in parse_json::<RawObject>(fields)?.0 {
            let inner_index = *inner_indices
                .entry(inner_label)
                .or_insert_with_key(|label| inner_axis.add_label(label));
            outer_axis.count_value(outer_index, value);
            inner_axis.count_value(inner_index, value);
            cells.push(([outer_index, inner_index], value));
        }
    }
    if !outer_axis.is_row_axis(&inner_axis) {
        std::mem::swap(&mut outer_axis, &mut inner_axis);
        for (indices, _) in &mut cells {
            indices.reverse();
        }
        cells.sort_by_key(|&(indices, _)| indices);
    }
    let (row_labels, names) = (outer_axis.labels, inner_axis.labels);
    check_table_shape(row_labels.len(), names.len())?;
    let mut table = TableBuilder::default();
    let mut cells = cells.into_iter().peekable();
    for row in 0..row_labels.len() {
        while let Some(([_, column], value)) = cells.next_if(|(indices, _)| indices[0] == row) {
            table.set_cell(&names[column], &parse_json(value)?)?;
        }
        table.end_row()?;
    }
    table.prepend_index(&row_labels);
    Ok(table)
}

/// Formats the label of a row or column. The levels of a `MultiIndex` are joined by spaces.
fn format_label(label: &Value) -> String {
    match label {
        Value::Array(levels) => levels.iter().map(format_value).join(" "),
        // A column descriptor such as `{"name": "age", "type": "integer"}`.
        Value::Object(fields) if let Some(name) = fields.get("name") => format_value(name),
        other => format_value(other),
    }
}

fn parse_json<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T, ReadError> {
    Ok(serde_json::from_str(json.get())?)
}

fn parse_array(json: &RawValue) -> Option<Vec<&RawValue>> {
    parse_json(json).ok()
}

fn is_object(json: &RawValue) -> bool {
    json.get().starts_with('{')
}

fn create_shape_error() -> ReadError {
    ReadError::NotATable(NonTabularType::JsonWithoutRows)
}

impl<'a> RawObject<'a> {
    fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }
}

impl<'a> Deserialize<'a> for RawObject<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for RawObject<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
