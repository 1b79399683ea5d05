//! Identifies rows and clusters by the hashes of their cells, so that they can be found in another
//! run or in another version of the table.

mod fingerprints;
mod min_hash;
mod row_key;
mod row_set;

pub(crate) use fingerprints::RowFingerprints;
pub(crate) use min_hash::MIN_MATCH_JACCARD;
pub use min_hash::MinHashSketch;
pub use row_key::RowKey;
pub use row_set::RowSet;
