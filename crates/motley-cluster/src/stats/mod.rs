//! Distributions, hypothesis tests and estimators for weighted samples.

pub mod chi_square;
pub mod contingency;
pub mod design_effect;
pub mod distribution;
pub mod f_distribution;
pub(crate) mod information;
pub mod multiple_testing;
pub mod normal;
pub mod student_t;
pub mod survival;
pub(crate) mod unimodal;
