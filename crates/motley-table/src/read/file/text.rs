//! Decodes a text file and parses it as delimited text or JSON.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::quoted_lines::unquote_lines;
use super::{FileContents, format, json, separator, tokenizer};
use crate::read::{Encoding, ReadError, ReadNotice, ReadOptions};

/// Decodes `bytes` with the specified or detected encoding and splits the text into records.
///
/// # Errors
/// Returns a [`ReadError`] if the text is not a table or exceeds the size limits.
pub(crate) fn read_text(bytes: &[u8], options: &ReadOptions) -> Result<FileContents, ReadError> {
    let encoding = options.encoding.map_or_else(|| detect_encoding(bytes), |encoding| encoding.0);
    // A byte-order mark overrides `encoding`.
    let (text, actual_encoding, _) = encoding.decode(bytes);
    let mut contents = match format::detect_non_tabular_text(&text) {
        Some(file_type) => return Err(ReadError::NotATable(file_type)),
        None if json::is_json(&text) => json::read_json(&text)?,
        None => read_delimited_text(&text, options)?,
    };
    contents.encoding = Some(Encoding(actual_encoding));
    if options.encoding.is_none() && actual_encoding != encoding_rs::UTF_8 {
        contents.notices.insert(0, ReadNotice::EncodingInferred(Encoding(actual_encoding)));
    }
    Ok(contents)
}

/// Detects the character encoding of `bytes`.
pub(crate) fn detect_encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    // The detector is slow, so it receives only a slice that starts near the first non-ASCII byte.
    const MAX_INSPECTED_BYTES: usize = 1 << 20;
    let start = encoding_rs::Encoding::ascii_valid_up_to(bytes).saturating_sub(2);
    let end = bytes.len().min(start + MAX_INSPECTED_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

fn read_delimited_text(text: &str, options: &ReadOptions) -> Result<FileContents, ReadError> {
    // DOS programs terminate a file with Ctrl-Z.
    let (declared_separator, text) = separator::strip_declaration(text.trim_end_matches('\u{1a}'));
    let unquoted_text = unquote_lines(text);
    let text = unquoted_text.as_deref().unwrap_or(text);
    let separator = options
        .separator
        .or(declared_separator)
        .unwrap_or_else(|| separator::infer_separator(text));
    let (records, mut notices) = tokenizer::split_records(text, separator, usize::MAX)?;
    notices.extend(unquoted_text.is_some().then_some(ReadNotice::LinesUnquoted));
    Ok(FileContents { separator: Some(separator), notices, ..FileContents::new(records) })
}
