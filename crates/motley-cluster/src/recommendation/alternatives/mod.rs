//! Solutions other than the recommended one: those that differ most from it, and those that best
//! separate a target.
//!
//! Both searches fit many candidates to a subsample, rank them, and keep the first that are
//! reproducible and unlike each other. docs/alternatives.md describes them.

mod candidate;
mod column_blocks;
mod diversity;
mod methods;
mod recipe;
mod selection;
mod target;

pub use diversity::find_alternatives;
pub use methods::METHODS;
pub use recipe::Recipe;
pub use selection::Alternative;
pub use target::{TargetObservations, find_targeted_solutions};
