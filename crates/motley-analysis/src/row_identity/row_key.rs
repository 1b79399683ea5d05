//! Row identity: the columns whose cells identify a row in another version of its table.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use itertools::Itertools;
use motley_table::data::{normalize_level, trim_cell};
use motley_table::read::SourceTable;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

/// The columns that a row's hash is computed from. Other columns may be added, removed or updated,
/// and all may be reordered, without changing the hash.
///
/// The default key is that of format version 3, which hashes the text of every cell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowKey(Vec<KeyColumn>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct KeyColumn {
    name_hash: u32,
    /// The column index, used to locate the column if it has been renamed.
    index: u32,
}

impl RowKey {
    /// Creates a key from the source columns in `source_table` of the columns at `column_indices`.
    pub(crate) fn new(
        source_table: &SourceTable,
        column_indices: impl Iterator<Item = usize>,
    ) -> Self {
        let sources = column_indices.map(|index| source_table.get_source_index(index)).unique();
        let create_column = |index: usize| KeyColumn {
            name_hash: hash_name(&source_table.column_names()[index]),
            index: index as u32,
        };
        Self(sources.map(create_column).collect())
    }

    /// Returns whether this is the default key, which hashes every column.
    pub(super) fn is_whole_row(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether the hashes depend on the column `name`.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.is_whole_row() || self.0.iter().any(|column| column.name_hash == hash_name(name))
    }

    /// Returns the hash of each row of `source_table`, or an empty vector if `source_table` lacks the
    /// key's columns.
    pub(super) fn hash_rows(&self, source_table: &SourceTable) -> Vec<u64> {
        let rows = (0..source_table.row_count()).map(|row| source_table.get_row_accessor(row));
        if self.is_whole_row() {
            return rows
                .map(|get_cell| hash_text((0..source_table.column_names().len()).map(get_cell)))
                .collect();
        }
        let Some(columns) = self.find_columns(source_table) else { return Vec::new() };
        rows.map(|get_cell| columns.iter().copied().map(get_cell).fold(0, hash_value)).collect()
    }

    /// Finds each key column in `source_table` by name. If at least half are found, the others are
    /// assumed to be renamed and are found by index.
    fn find_columns(&self, source_table: &SourceTable) -> Option<Vec<usize>> {
        let name_hashes =
            source_table.column_names().iter().map(|name| hash_name(name)).collect_vec();
        let indices: HashMap<u32, usize> = name_hashes.iter().copied().zip(0..).collect();
        let found_count =
            self.0.iter().filter(|column| indices.contains_key(&column.name_hash)).count();
        let find_column = |&KeyColumn { name_hash, index }: &KeyColumn| {
            let index = index as usize;
            match indices.get(&name_hash) {
                _ if name_hashes.get(index) == Some(&name_hash) => Some(index),
                Some(&moved_index) => Some(moved_index),
                None => {
                    (2 * found_count >= self.0.len() && index < name_hashes.len()).then_some(index)
                }
            }
        };
        self.0.iter().map(find_column).collect()
    }
}

fn hash_name(name: &str) -> u32 {
    xxh3_64(normalize_level(name).as_bytes()) as u32
}

fn hash_text<'a>(cells: impl Iterator<Item = &'a str>) -> u64 {
    let mut hasher = Xxh3::new();
    for cell in cells {
        hasher.update(cell.trim().as_bytes());
        hasher.update(&[0xff]);
    }
    hasher.digest()
}

/// Hashes `cell` with `seed`, ignoring what a spreadsheet changes on saving: trailing zeros, the
/// decimal separator and letter case.
fn hash_value(seed: u64, cell: &str) -> u64 {
    let cell = trim_cell(cell);
    let number = match cell.contains(',') {
        true => cell.replace(',', ".").parse::<f64>(),
        false => cell.parse(),
    };
    match number {
        Ok(number) if number.is_finite() => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        _ => xxh3_64_with_seed(normalize_level(cell).as_bytes(), seed),
    }
}

/// Encodes `words` as big-endian bytes in URL-safe Base64.
pub(super) fn encode_words(words: impl Iterator<Item = u32>) -> String {
    BASE64.encode(words.flat_map(u32::to_be_bytes).collect_vec())
}

/// Decodes the output of [`encode_words`]. Returns `None` if `text` is malformed.
pub(super) fn decode_words(text: &str) -> Option<Vec<u32>> {
    let bytes = BASE64.decode(text).ok()?;
    let (words, []) = bytes.as_chunks() else { return None };
    Some(words.iter().copied().map(u32::from_be_bytes).collect())
}

/// Parses what `Display` writes, without its leading `.`.
impl FromStr for RowKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = decode_words(text).filter(|words| words.len().is_multiple_of(2));
        let words = words.ok_or("the columns that identify the rows cannot be read")?.into_iter();
        Ok(Self(words.tuples().map(|(name_hash, index)| KeyColumn { name_hash, index }).collect()))
    }
}

/// Writes the key as a suffix: `.` and its columns in Base64, or nothing for the default key.
impl fmt::Display for RowKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.is_whole_row() {
            return Ok(());
        }
        let words = self.0.iter().flat_map(|column| [column.name_hash, column.index]);
        write!(formatter, ".{}", encode_words(words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_source_table(text: &str) -> SourceTable {
        SourceTable::from_bytes(text.as_bytes(), &Default::default()).unwrap()
    }

    #[test]
    fn hashes_depend_only_on_key_values() {
        let source_table = read_source_table("note,size,town\nx,1.50,Leeds\ny,2.25,York\n");
        let key = RowKey::new(&source_table, 1..3);
        let expected = key.hash_rows(&source_table);
        assert_ne!(expected[0], expected[1]);
        for text in [
            "Town;extra;size\nLEEDS;p;1,5\nYork;q;2,25\n",
            "note,renamed,town\nchanged,1.5,Leeds\ny,2.25,York\n",
        ] {
            assert_eq!(key.hash_rows(&read_source_table(text)), expected, "{text}");
        }
        let edited_hashes =
            key.hash_rows(&read_source_table("note,size,town\nx,1.6,Leeds\ny,2.25,York\n"));
        assert_eq!(
            [edited_hashes[0] == expected[0], edited_hashes[1] == expected[1]],
            [false, true]
        );
        assert!(key.hash_rows(&read_source_table("a,b,c\nx,1.50,Leeds\ny,2.25,York\n")).is_empty());
    }
}
