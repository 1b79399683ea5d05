//! The classifier of a typing tool: a short questionnaire that predicts a respondent's cluster.
//! Questions are chosen by forward selection for a linear discriminant, and both the selection and
//! the fit are cross-validated.
//!
//! Cost: O(n·p²) for n rows and p encoded features.

mod classifier;
mod features;

pub use classifier::{CrossValidation, TypingClassifier, TypingTask};
