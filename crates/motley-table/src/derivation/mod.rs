//! Columns that the user derives from other columns, with a fixed set of operations.

mod evaluation;
mod syntax;

pub use evaluation::{DAYS_PER_YEAR, DerivationError, DerivationErrorKind, DerivationInput};
pub use syntax::{Derivation, Operation};
