//! A persistent set of user-selected rows.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{RowFingerprints, RowKey};

const HASH_HEX_DIGITS: usize = 16;

/// A set of rows, identified by hashes of their cells because line numbers change when the file is
/// sorted or extended. The hashes are stored as one shared string, which is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowSet {
    hashes: Arc<str>,
    key: RowKey,
}

impl RowSet {
    /// Returns whether the set contains no rows.
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Returns the key that the rows were hashed with.
    pub(crate) fn key(&self) -> &RowKey {
        &self.key
    }

    /// Returns the set of the rows of `fingerprints` for which `is_selected` is true. If the key is
    /// unchanged, the rows of this set remain in it, including those that the table lacks.
    pub(crate) fn with_rows(&self, fingerprints: &RowFingerprints, is_selected: &[bool]) -> Self {
        let key = fingerprints.key().clone();
        let mut hashes = if key == self.key { self.parse_hashes() } else { Vec::new() };
        let rows = fingerprints.hashes().iter().zip(is_selected);
        hashes.extend(rows.filter_map(|(&hash, is_selected)| is_selected.then_some(hash)));
        let hashes = hashes.iter().sorted_unstable().dedup();
        let hashes: String = hashes.map(|hash| format!("{hash:0HASH_HEX_DIGITS$x}")).collect();
        Self { hashes: hashes.into(), key }
    }

    /// Returns the indices of the rows that are in the set. `fingerprints` must be computed with
    /// [`Self::key`].
    pub(crate) fn find_rows(&self, fingerprints: &RowFingerprints) -> Vec<usize> {
        let hashes = self.parse_hashes();
        fingerprints.hashes().iter().positions(|hash| hashes.binary_search(hash).is_ok()).collect()
    }

    /// Counts the distinct rows of the set that do not occur in `fingerprints`, which must be
    /// computed with [`Self::key`].
    pub(crate) fn count_missing_rows(&self, fingerprints: &RowFingerprints) -> usize {
        let row_hashes = fingerprints.hashes().iter().copied().sorted_unstable().collect_vec();
        self.parse_hashes().iter().filter(|hash| row_hashes.binary_search(hash).is_err()).count()
    }

    /// Returns the hashes in ascending order.
    fn parse_hashes(&self) -> Vec<u64> {
        let parse_hash = |offset: usize| {
            u64::from_str_radix(&self.hashes[offset..offset + HASH_HEX_DIGITS], 16).ok()
        };
        (0..self.hashes.len())
            .step_by(HASH_HEX_DIGITS)
            .filter_map(parse_hash)
            .sorted_unstable()
            .collect()
    }
}

impl FromStr for RowSet {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (hashes, key) = text.split_once('.').unwrap_or((text, ""));
        if !hashes.len().is_multiple_of(HASH_HEX_DIGITS)
            || !hashes.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return Err("the list of excluded rows is damaged");
        }
        Ok(Self { hashes: hashes.into(), key: key.parse()? })
    }
}

impl fmt::Display for RowSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.hashes, self.key)
    }
}
