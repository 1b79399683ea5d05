//! Applies settings to a table: selects the rows and columns to cluster, and extracts the row
//! weights and survival data.

mod data_selection;
mod exclusion;
mod roles;
mod row_weights;
mod survival;

pub(crate) use data_selection::SelectionInput;
pub use data_selection::{ColumnUsage, DataSelection};
pub use exclusion::ExclusionReason;
pub use roles::is_demographic;
pub(crate) use roles::is_likely_outcome;
pub(crate) use row_weights::read_row_weights;
pub(crate) use survival::{build_survival_data, list_event_values, match_event_level};
