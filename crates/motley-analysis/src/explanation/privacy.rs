//! The threshold below which statistics are not reported.

/// The minimum cluster size for reporting statistics. Those of a smaller cluster could identify its
/// rows.
pub const MIN_REPORTABLE_ROW_COUNT: usize = 5;
