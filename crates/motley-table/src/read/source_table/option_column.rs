//! The columns that are derived from a multi-select column.

use crate::read::Listing;

/// A derived checkbox column that indicates whether a multi-select column contains one option.
#[derive(Clone, Debug)]
pub struct OptionColumn {
    pub name: String,
    /// The index of the multi-select column.
    pub source_index: usize,
    pub multi_select_option: Listing,
}
