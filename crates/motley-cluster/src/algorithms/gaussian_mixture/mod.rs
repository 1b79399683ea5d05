//! Gaussian mixtures with correlated numeric columns (Fraley and Raftery, 2002) and multinomial
//! categorical columns. They are fitted by structural EM (Friedman, 1998), which also selects the
//! model structure by BIC.
//!
//! Cost: O(n·k·(d + c) + d³) per iteration for n rows of d numeric and c categorical columns, and k
//! components with a tied covariance.

mod blocks;
mod covariance;
mod em;
mod mixture;
mod moments;
mod posterior;
mod simulation;

pub(crate) use covariance::CovarianceCandidates;
pub use covariance::CovarianceType;
pub use em::GaussianFit;
pub(crate) use em::{MixtureEstimator, ParentModel};
pub(crate) use mixture::get_per_covariance_entry;
pub use mixture::{Component, GaussianMixture};
pub(crate) use posterior::PosteriorEvaluator;
