//! Helpers shared by Motley's integration tests, benchmarks and fuzzer. This crate is not
//! published.

pub mod archives;
pub mod assertions;
pub mod benchmarks;
#[cfg(feature = "browser")]
pub mod browser;
pub mod csv_dialects;
pub mod generator;
pub mod paths;
pub mod reader_invariants;
pub mod session;
pub mod strategy_tables;
pub mod synthetic;
