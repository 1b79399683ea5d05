//! Versioned JSON documents: each file states its format and version, and may carry a checksum.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::schema::Schema;

/// Converts a document's content from one version to the next.
pub(crate) type MigrationFn = fn(&mut Value);

/// A type that can be saved as a versioned JSON file.
pub trait Document: Sized {
    /// The schema type that is serialized.
    type FileSchema: Schema<Self> + Serialize + DeserializeOwned;

    /// The user-facing name of the document type. The format identifier is `motley-` followed by
    /// this name.
    const KIND_NAME: &str;
    /// Whether a checksum is stored, so that any change to the content is an error. Files without
    /// one may be edited by hand.
    const HAS_CHECKSUM: bool;
    /// The earliest version of this document type.
    const FIRST_VERSION: u64 = 1;
    /// One migration for each version except the latest, starting at `FIRST_VERSION`.
    const MIGRATIONS: &[MigrationFn];
    /// The version that is written.
    const CURRENT_VERSION: u64 = Self::MIGRATIONS.len() as u64 + Self::FIRST_VERSION;

    /// Returns the error of the first document embedded in `content` that cannot be read. Serde
    /// reduces such an error to a string, so it is recovered here after deserialization fails.
    fn find_nested_error(_content: &Value) -> Option<DocumentError> {
        None
    }

    /// Serializes the document at the current version.
    fn to_json(&self) -> String {
        // Convert through text, so that `f32` values keep their shortest decimal form.
        let text = serde_json::to_string(&Self::FileSchema::from_inner(self))
            .expect("a document must be serializable");
        let content: Value = serde_json::from_str(&text).expect("`text` must be valid JSON");
        let mut document = json!({ "format": format!("motley-{}", Self::KIND_NAME), "version": Self::CURRENT_VERSION });
        if Self::HAS_CHECKSUM {
            document["checksum"] = compute_checksum(&content).into();
        }
        document[Self::KIND_NAME] = content;
        if Self::HAS_CHECKSUM { format!("{document}\n") } else { format!("{document:#}\n") }
    }

    /// Returns whether `bytes` appear to contain a document of this type, even a corrupted one.
    fn matches_format(bytes: &[u8]) -> bool {
        let starts_as_json = String::from_utf8_lossy(&bytes[..bytes.len().min(16)])
            .trim_start_matches('\u{feff}')
            .trim_start()
            .starts_with('{');
        starts_as_json
            && String::from_utf8_lossy(bytes).contains(&format!("\"motley-{}\"", Self::KIND_NAME))
    }

    /// Parses `bytes` and migrates the content to the current version.
    ///
    /// # Errors
    /// Returns an error if the file has another format, is corrupted, or has a newer version.
    fn from_json(bytes: &[u8]) -> Result<Self, DocumentError> {
        let create_error = |cause| DocumentError::Corrupted { kind: Self::KIND_NAME, cause };
        let from_json_error = |error: serde_json::Error| {
            create_error(DocumentCorruption::InvalidJson(error.to_string()))
        };
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if !Self::matches_format(bytes) {
            return Err(DocumentError::WrongFormat { kind: Self::KIND_NAME });
        }
        let mut document: Value = serde_json::from_str(&text).map_err(from_json_error)?;
        let mut content = document.get_mut(Self::KIND_NAME).map(Value::take).unwrap_or_default();
        match document["version"].as_u64().filter(|&version| version >= Self::FIRST_VERSION) {
            // A project embeds documents of the other types, so the top-level format is checked
            // too.
            _ if document["format"] != format!("motley-{}", Self::KIND_NAME) => {
                Err(DocumentError::WrongFormat { kind: Self::KIND_NAME })
            }
            None => Err(create_error(DocumentCorruption::NoVersion)),
            Some(file_version) if file_version > Self::CURRENT_VERSION => {
                Err(DocumentError::UnsupportedVersion {
                    kind: Self::KIND_NAME,
                    file_version,
                    supported_version: Self::CURRENT_VERSION,
                })
            }
            _ if Self::HAS_CHECKSUM && document["checksum"] != compute_checksum(&content) => {
                Err(create_error(DocumentCorruption::ChecksumMismatch))
            }
            Some(version) => {
                for migrate in &Self::MIGRATIONS[(version - Self::FIRST_VERSION) as usize..] {
                    migrate(&mut content);
                }
                // `content` is consumed to avoid copying an embedded table, so a failure reparses it.
                let find_nested_error =
                    || Self::find_nested_error(&text.parse::<Value>().ok()?[Self::KIND_NAME]);
                let file_content =
                    serde_json::from_value(content).map_err(|error| match find_nested_error() {
                        Some(nested_error) => {
                            create_error(DocumentCorruption::Nested(nested_error.into()))
                        }
                        None => from_json_error(error),
                    })?;
                Ok(Self::FileSchema::into_inner(file_content))
            }
        }
    }
}

/// The reason that a document cannot be read. `kind` is the expected [`Document::KIND_NAME`].
#[derive(Clone, Debug, PartialEq)]
pub enum DocumentError {
    WrongFormat { kind: &'static str },
    Corrupted { kind: &'static str, cause: DocumentCorruption },
    UnsupportedVersion { kind: &'static str, file_version: u64, supported_version: u64 },
}

/// The evidence that a document is corrupted.
#[derive(Clone, Debug, PartialEq)]
pub enum DocumentCorruption {
    /// The deserializer's message for invalid syntax, or for content that violates the schema.
    InvalidJson(String),
    NoVersion,
    ChecksumMismatch,
    /// An embedded document cannot be read.
    Nested(Box<DocumentError>),
}

/// Returns the XXH3 hash of `content` in compact form, so that whitespace and line endings do not
/// affect it.
pub(super) fn compute_checksum(content: &Value) -> String {
    format!("{:016x}", xxh3_64(content.to_string().as_bytes()))
}
