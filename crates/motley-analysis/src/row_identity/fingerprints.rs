//! The hashes of a table's rows, which row sets and MinHash sketches are both matched against.

use std::sync::OnceLock;

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_table::read::SourceTable;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::RowKey;

/// The hashes of a table's rows under one key.
pub(crate) struct RowFingerprints {
    key: RowKey,
    hashes: Vec<u64>,
    /// Each 32-bit fingerprint with its row index, in ascending order.
    sorted_fingerprints: OnceLock<Vec<(u32, u32)>>,
}

impl RowFingerprints {
    /// Hashes each row of `source_table` on the columns of `key`.
    pub(crate) fn new(source_table: &SourceTable, key: RowKey) -> Self {
        Self { hashes: key.hash_rows(source_table), key, sorted_fingerprints: OnceLock::new() }
    }

    pub(super) fn key(&self) -> &RowKey {
        &self.key
    }

    /// Returns the hash of each row, or none if the table lacks the key's columns.
    pub(super) fn hashes(&self) -> &[u64] {
        &self.hashes
    }

    /// Yields the fingerprint and label of each row for which `get_label` returns a label, in
    /// ascending order of fingerprint.
    pub(super) fn iter_labeled_rows(
        &self,
        get_label: impl Fn(usize) -> Option<Label>,
    ) -> impl Iterator<Item = (u32, Label)> {
        let rows = self.sorted_fingerprints.get_or_init(|| self.compute_sorted_fingerprints());
        rows.iter()
            .filter_map(move |&(fingerprint, row)| Some((fingerprint, get_label(row as usize)?)))
    }

    /// Rows with equal hashes are distinguished by occurrence number, so that a sample of
    /// fingerprints is a sample of rows even if few rows are distinct.
    fn compute_sorted_fingerprints(&self) -> Vec<(u32, u32)> {
        let hashes = self.hashes.iter().copied().zip(0_u32..).sorted_unstable().collect_vec();
        let mut rows = Vec::with_capacity(hashes.len());
        for duplicates in hashes.chunk_by(|a, b| a.0 == b.0) {
            let (hash, first_row) = duplicates[0];
            rows.push((hash as u32, first_row));
            if !self.key.is_whole_row() {
                for (occurrence, &(_, row)) in (1_u32..).zip(&duplicates[1..]) {
                    rows.push((xxh3_64_with_seed(&occurrence.to_le_bytes(), hash) as u32, row));
                }
            }
        }
        rows.sort_unstable();
        rows.dedup_by_key(|&mut (fingerprint, _)| fingerprint);
        rows
    }
}
