//! A bounded record of the lines of a file that a notice or an error concerns.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A set of rows for a message, stored as the row count and the first few line numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineNumbers {
    first_lines: Vec<usize>,
    row_count: usize,
}

impl LineNumbers {
    /// The maximum length of [`Self::first_lines`].
    pub const MAX_STORED_LINES: usize = 6;

    /// Collects the line numbers in `lines`. Returns `None` if `lines` is empty.
    pub fn new(mut lines: impl Iterator<Item = usize>) -> Option<Self> {
        let first_lines = lines.by_ref().take(Self::MAX_STORED_LINES).collect_vec();
        let row_count = first_lines.len()
            + if first_lines.len() == Self::MAX_STORED_LINES { lines.count() } else { 0 };
        (row_count > 0).then_some(Self { first_lines, row_count })
    }

    /// Returns the line numbers of the first rows.
    pub fn first_lines(&self) -> &[usize] {
        &self.first_lines
    }

    /// Returns the number of rows, including those whose line numbers are not stored.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// Appends the line numbers of `other`, which must come after those of `self`.
    pub fn append(&mut self, other: &Self) {
        self.first_lines
            .extend(other.first_lines.iter().take(Self::MAX_STORED_LINES - self.first_lines.len()));
        self.row_count += other.row_count;
    }
}
