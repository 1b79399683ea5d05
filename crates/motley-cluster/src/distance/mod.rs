//! Distances between rows of mixed data, and nearest-neighbor search.

pub mod metric;
pub mod neighbors;
pub(crate) mod packed_codes;
