//! JSON tables: records, JSON Lines, an object of arrays, and every `orient` of pandas' `to_json`.

mod orient;
mod table;
mod temporal;

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::{FileContents, typed_formats};
use crate::read::ReadError;

/// Returns whether `text` starts like a JSON object or array that could be a table.
pub(crate) fn is_json(text: &str) -> bool {
    let mut characters = text.chars().filter(|character| !character.is_whitespace());
    matches!(characters.next_tuple(), Some(('{', '"') | ('[', '{' | '[' | ']')))
}

/// Parses `text` as a JSON or JSON Lines table.
///
/// # Errors
/// Returns a [`ReadError`] if the JSON is malformed, is not tabular or exceeds the size limits.
pub(crate) fn read_json(text: &str) -> Result<FileContents, ReadError> {
    let text = replace_non_finite(text);
    let documents = Deserializer::from_str(&text).into_iter::<&RawValue>();
    let documents: Vec<_> = documents.try_collect()?;
    let table = match documents[..] {
        [document] => orient::read_document(document)?,
        _ => orient::read_rows(&documents)?,
    };
    typed_formats::build_contents(table.into_variables())
}

/// Replaces `NaN`, `Infinity` and `-Infinity` outside strings with `null`. Python's `json` module
/// writes them, although JSON does not allow them.
fn replace_non_finite(text: &str) -> Cow<'_, str> {
    const NON_FINITE_LITERALS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let mut output_text = String::with_capacity(text.len());
    let (mut index, mut copied_length, mut is_in_string) = (0, 0, false);
    while let Some(&byte) = text.as_bytes().get(index) {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => index += 1,
            b'N' | b'I' | b'-'
                if !is_in_string
                    && let Some(literal) = NON_FINITE_LITERALS
                        .iter()
                        .find(|literal| text[index..].starts_with(**literal)) =>
            {
                output_text.extend([&text[copied_length..index], "null"]);
                copied_length = index + literal.len();
                index = copied_length - 1;
            }
            _ => {}
        }
        index += 1;
    }
    (output_text + &text[copied_length..]).into()
}
