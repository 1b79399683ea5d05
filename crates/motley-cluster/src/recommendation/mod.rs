//! The recommended clustering, its number of clusters and its verdict.
//!
//! One decision table selects a [`Strategy`]: density regions for a table of a few measurements, a
//! mixture model if one fits, and otherwise k-means. A [`ClusterTest`] compares the separation of
//! the clusters with that in simulated tables of one cluster. docs/recommendation.md describes the
//! whole procedure.

pub mod alternatives;
mod cluster_test;
mod diagnostics;
mod fallback;
mod method;
mod score_space;
mod search;
mod small_clusters;
mod strategy;
mod structure;
mod task;
mod thresholds;

pub use cluster_test::ClusterTest;
pub use diagnostics::{Diagnosis, Diagnostics};
pub use method::METHOD;
pub use search::{SearchScope, StrategySearch};
pub use small_clusters::remove_small_clusters;
pub use strategy::Strategy;
pub use structure::{Structure, Verdict};
pub use task::RecommendationTask;
pub use thresholds::{THRESHOLDS, Thresholds};
