//! Dictionary encoding of identifier columns, for grouping lines by identifier.

use std::hash::Hash;

use foldhash::HashMap;
use itertools::Itertools;

use crate::data::{MISSING_CODE, Values, normalize_level, trim_cell};
use crate::read::{SourceTable, is_missing_token};

/// Longer alphanumeric codes are assumed to be machine-generated, and are compared
/// case-sensitively.
const MAX_CASE_INSENSITIVE_LENGTH: usize = 10;

/// Returns the canonical form of the identifier `text`. Spellings with the same canonical form
/// denote the same identifier.
pub fn normalize_identifier(text: &str) -> String {
    let is_code = text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && text.contains(|character: char| character.is_ascii_digit());
    if is_code && text.len() > MAX_CASE_INSENSITIVE_LENGTH {
        text.to_owned()
    } else {
        normalize_level(text)
    }
}

/// A dictionary-encoded column: its distinct identifiers in order of first occurrence, and a code
/// for each line.
pub(crate) struct EncodedKeys {
    pub identifiers: Vec<String>,
    /// For each line, an index into `identifiers`, or [`MISSING_CODE`].
    pub codes: Vec<u32>,
}

impl EncodedKeys {
    /// Encodes the column at `column_index`. A line for which `is_included` is false gets the
    /// missing code.
    pub(crate) fn new(
        source_table: &SourceTable,
        column_index: usize,
        is_included: impl Fn(usize) -> bool,
    ) -> Self {
        let (mut code_by_spelling, mut code_by_key, mut identifiers) =
            (HashMap::default(), HashMap::default(), Vec::new());
        let mut encode_text = |text: &str| match is_missing_token(text) || text == "NA" {
            true => MISSING_CODE,
            false => *code_by_key.entry(normalize_identifier(text)).or_insert_with(|| {
                identifiers.push(text.to_owned());
                identifiers.len() as u32 - 1
            }),
        };
        let encode_line = |line: usize| {
            let text = if is_included(line) {
                trim_cell(source_table.get_cell(line, source_table.get_source_index(column_index)))
            } else {
                ""
            };
            *code_by_spelling.entry(text).or_insert_with(|| encode_text(text))
        };
        let codes = (0..source_table.row_count()).map(encode_line).collect();
        Self { identifiers, codes }
    }

    /// Returns the line indices of each identifier.
    pub(crate) fn collect_lines_by_key(&self) -> Vec<Vec<usize>> {
        let mut lines = vec![Vec::new(); self.identifiers.len()];
        for (line, &code) in
            self.codes.iter().enumerate().filter(|(_, code)| **code != MISSING_CODE)
        {
            lines[code as usize].push(line);
        }
        lines
    }

    /// Returns the code of `line`, or `None` if its identifier is missing.
    pub(crate) fn get_code(&self, line: usize) -> Option<u32> {
        Some(self.codes[line]).filter(|&code| code != MISSING_CODE)
    }

    /// Groups `lines` by identifier. Each line without an identifier forms its own group.
    pub(crate) fn group_lines(&self, lines: &[usize]) -> Vec<Vec<usize>> {
        let lines = lines.iter().copied().sorted_by_key(|&line| self.codes[line]).collect_vec();
        lines
            .chunk_by(|&a, &b| self.codes[a] == self.codes[b] && self.codes[a] != MISSING_CODE)
            .map(<[usize]>::to_vec)
            .collect()
    }

    /// Converts the encoding to categorical values.
    pub(crate) fn into_values(self) -> Values {
        Values::Levels { levels: self.identifiers, codes: self.codes }
    }
}

/// Returns the number of unordered pairs of equal `items`.
pub(crate) fn count_equal_pairs<T: Eq + Hash>(items: impl Iterator<Item = T>) -> u64 {
    let (mut counts, mut pair_count) = (HashMap::<T, u64>::default(), 0);
    for item in items {
        let count = counts.entry(item).or_default();
        pair_count += *count;
        *count += 1;
    }
    pair_count
}
