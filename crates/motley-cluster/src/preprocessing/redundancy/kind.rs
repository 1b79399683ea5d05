//! The kinds of redundancy, and the thresholds that their detectors share.

/// One mismatch is tolerated per this many rows that could disagree.
pub(crate) const ROWS_PER_TOLERATED_MISMATCH: usize = 200;

/// How a column duplicates others.
#[derive(Clone, Debug, PartialEq)]
pub enum Redundancy {
    /// The whole column duplicates the retained column with this index.
    Column(usize),
    /// Pairs of a level code and the index of the retained column that has a level with the same
    /// rows.
    Levels(Vec<(usize, usize)>),
}

/// The minimum number of rows for a comparison. With fewer, columns agree by chance.
pub(crate) const MIN_ROW_COUNT: usize = 30;
