//! Inference about a table as a whole: what several columns mean together, and whether the table needs
//! another shape.
//!
//! A [`ColumnInference`] applies unless the user disables its kind. A [`Suggestion`] concerns an
//! ambiguous table, and applies only if the user accepts it.

mod blanks;
mod cluster_labels;
mod kinds;
mod location;
mod nesting;
mod place_names;
mod rankings;
mod ratings;
mod shapes;
mod table_inferences;
mod units;

pub use kinds::{ColumnInference, Inference, Suggestion};
pub use table_inferences::TableInferences;
