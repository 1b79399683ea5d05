//! Clustering of mixed numeric and categorical data: preprocessing, algorithms, validation metrics
//! and model selection.
//!
//! Results are bit-identical on every target: transcendental functions come from `libm`, SIMD lanes
//! run across rows, and sums have a fixed order.

#![warn(unreachable_pub)]

pub mod algorithms;
pub mod distance;
pub mod embedding;
pub mod labels;
pub mod linalg;
pub mod methods;
pub mod metrics;
pub mod model;
pub mod model_selection;
pub mod preprocessing;
pub mod random;
pub mod recommendation;
pub mod stats;
pub mod typing_tool;
