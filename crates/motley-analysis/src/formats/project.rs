//! The schema of the project file. It embeds a complete settings file and model file, each with its
//! own version.

use base64::prelude::{BASE64_STANDARD, Engine};
use motley_cluster::model::SavedModel;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;

use super::DocumentError;
use super::document::{Document, MigrationFn};
use super::schema::{Schema, define_struct_schema};
use crate::session;
use crate::settings::Settings;

impl Document for session::Project {
    type FileSchema = Project;

    const KIND_NAME: &str = "project";
    const HAS_CHECKSUM: bool = true;
    const FIRST_VERSION: u64 = 3;
    // Version 4 changed only the nested documents, which have their own migrations.
    const MIGRATIONS: &[MigrationFn] = &[|_| ()];

    fn find_nested_error(content: &Value) -> Option<DocumentError> {
        content.as_object()?.iter().find_map(|(key, value)| match key.as_str() {
            "settings" => parse_nested::<Settings>(value).err(),
            "model" => parse_nested::<SavedModel>(value).err(),
            _ => None,
        })
    }
}

fn parse_nested<D: Document>(value: &Value) -> Result<D, DocumentError> {
    D::from_json(value.to_string().as_bytes())
}

define_struct_schema!(#[serde(deny_unknown_fields)] Project for session::Project {
    "settings" => settings: NestedDocument<Settings>,
    "model" => model: NestedDocument<SavedModel>,
    "table" => table: Option<TableFile>,
});

define_struct_schema!(TableFile for session::TableFile { "name" => name: String, "base64" => bytes: Base64Bytes });

/// A document that is embedded in another, with its own format and version fields.
pub(crate) struct NestedDocument<D>(D);

impl<D: Clone> Schema<D> for NestedDocument<D> {
    fn from_inner(inner: &D) -> Self {
        Self(inner.clone())
    }

    fn into_inner(self) -> D {
        self.0
    }
}

impl<D: Document> Serialize for NestedDocument<D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_json().parse::<Value>().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de, D: Document> Deserialize<'de> for NestedDocument<D> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        let document = parse_nested(&Value::deserialize(deserializer)?);
        document.map(Self).map_err(|error| de::Error::custom(format_args!("{error:?}")))
    }
}

/// Bytes that are serialized as a Base64 string.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Base64Bytes(Vec<u8>);

impl Schema<Vec<u8>> for Base64Bytes {
    fn from_inner(inner: &Vec<u8>) -> Self {
        Self(inner.clone())
    }

    fn into_inner(self) -> Vec<u8> {
        self.0
    }
}

impl From<Base64Bytes> for String {
    fn from(Base64Bytes(bytes): Base64Bytes) -> Self {
        BASE64_STANDARD.encode(bytes)
    }
}

impl TryFrom<String> for Base64Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::DocumentCorruption;
    use crate::formats::document::compute_checksum;

    #[test]
    fn project_error_contains_error_of_nested_document() {
        let content = json!({ "model": { "format": "motley-settings" } });
        let checksum = compute_checksum(&content);
        let project = json!({
            "format": "motley-project",
            "version": 4,
            "checksum": checksum,
            "project": content,
        });
        let cause = DocumentCorruption::Nested(DocumentError::WrongFormat { kind: "model" }.into());
        assert_eq!(
            session::Project::from_json(project.to_string().as_bytes()).err(),
            Some(DocumentError::Corrupted { kind: "project", cause })
        );
    }
}
