//! Row filters: conditions on one column, such as `age>=18`, and their evaluation.

mod evaluation;
mod syntax;

pub use evaluation::{FilterError, FilterErrorKind, find_failing_rows};
pub use syntax::{Filter, Relation};
