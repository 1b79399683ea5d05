//! Updates the key-value metadata in which Arrow and pandas store the types that Parquet's schema
//! cannot express, such as categoricals, time zones and the index.

use std::panic;

use arrow_ipc::convert::try_schema_from_ipc_buffer;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{Field, Schema};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use parquet::file::metadata::KeyValue;
use serde_json::Value;

const ARROW_KEY: &str = "ARROW:schema";
const PANDAS_KEY: &str = "pandas";
/// Other programs' copies of the schema, which would hide the added columns from them.
const STALE_KEYS: [&str; 3] =
    ["avro.schema", "org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"];

/// Returns `key_values` with the columns renamed by `resolve_name`, and `added_fields` appended.
/// An Arrow or pandas entry that cannot be parsed is dropped.
pub fn update_annotations(
    key_values: &[KeyValue],
    resolve_name: impl Fn(&str) -> String,
    added_fields: &[Field],
) -> Vec<KeyValue> {
    let update_entry = |KeyValue { key, value }: &KeyValue| {
        let value = match (key.as_str(), value) {
            (ARROW_KEY, Some(text)) => {
                Some(update_arrow_schema(text, &resolve_name, added_fields)?)
            }
            (PANDAS_KEY, Some(text)) => Some(rename_pandas_columns(text, &resolve_name)?),
            (key, _) if STALE_KEYS.contains(&key) => return None,
            _ => value.clone(),
        };
        Some(KeyValue { key: key.clone(), value })
    };
    key_values.iter().filter_map(update_entry).collect()
}

/// Updates a Base64-encoded Arrow IPC schema message.
fn update_arrow_schema(
    base64_text: &str,
    resolve_name: &impl Fn(&str) -> String,
    added_fields: &[Field],
) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(base64_text).ok()?;
    // The decoder panics on a type that it does not know.
    let schema = panic::catch_unwind(|| try_schema_from_ipc_buffer(&bytes)).ok()?.ok()?;
    let Schema { fields, mut metadata } = schema;
    if let Some(text) = metadata.remove(PANDAS_KEY) {
        metadata.extend(
            rename_pandas_columns(&text, resolve_name).map(|text| (PANDAS_KEY.into(), text)),
        );
    }
    let fields =
        fields.iter().map(|field| Field::clone(field).with_name(resolve_name(field.name())));
    let fields = fields.chain(added_fields.iter().cloned()).collect_vec();
    // A new stream holds exactly the schema message.
    let stream = StreamWriter::try_new(Vec::new(), &Schema::new_with_metadata(fields, metadata));
    Some(BASE64_STANDARD.encode(stream.ok()?.get_ref()))
}

/// Renames the columns in pandas' JSON. Added columns need no entry there.
fn rename_pandas_columns(json: &str, resolve_name: &impl Fn(&str) -> String) -> Option<String> {
    let mut document: Value = serde_json::from_str(json).ok()?;
    let rename = |value: Option<&mut Value>| {
        if let Some(Value::String(name)) = value {
            *name = resolve_name(name);
        }
    };
    for column in document.get_mut("columns")?.as_array_mut()? {
        rename(column.get_mut("name"));
        rename(column.get_mut("field_name"));
    }
    for index_name in document.get_mut("index_columns")?.as_array_mut()? {
        rename(Some(index_name));
    }
    Some(document.to_string())
}
