//! Reference data and helper functions shared by the benchmarks.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Deserialize;

use crate::paths::get_shared_path;

/// The ARI of the Python implementations on the reference tables.
#[derive(Deserialize)]
pub struct PeerResults {
    pub mean_ari: BTreeMap<String, f64>,
    pub tables: BTreeMap<String, PeerTableResult>,
}

/// The true k of one table and the ARI of each Python implementation on it.
#[derive(Deserialize)]
pub struct PeerTableResult {
    pub k: usize,
    pub ari: BTreeMap<String, f64>,
}

impl PeerResults {
    /// Reads `reference/peers.json`.
    ///
    /// # Errors
    /// Returns an error if the file is missing or malformed.
    pub fn load_from_reference() -> Result<Self> {
        Ok(serde_json::from_str(&read_shared_file("reference/peers.json")?)?)
    }
}

/// Returns the CSV text of the reference table `name`. Its last column is the known class.
///
/// # Errors
/// Returns an error if the file cannot be read.
pub fn read_reference_table(name: &str) -> Result<String> {
    read_shared_file(&format!("data/{name}"))
}

/// Reads the text file at `path`, relative to `../shared`.
///
/// # Errors
/// Returns an error if the file cannot be read.
pub fn read_shared_file(path: &str) -> Result<String> {
    std::fs::read_to_string(get_shared_path(path))
        .with_context(|| format!("cannot read ../shared/{path}"))
}

/// Returns the arithmetic mean of `values`, or NaN if there are none.
pub fn compute_mean(values: impl Iterator<Item = f64>) -> f64 {
    let values = values.collect_vec();
    values.iter().sum::<f64>() / values.len() as f64
}
