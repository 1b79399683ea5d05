//! Loads the tables that `cargo xtask bench recommendation` generates.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use motley_test_support::synthetic::LabeledTable;
use serde::Deserialize;

/// An entry of a collection's `index.json`.
#[derive(Deserialize)]
struct IndexEntry {
    family: String,
    k: usize,
}

/// A table, and the simulated family or the half that it belongs to.
pub struct CollectionTable {
    pub table: LabeledTable,
    pub family: String,
}

/// Loads the tables in the directory `target/benchmark-tables/{collection}`, in name order.
///
/// # Errors
/// Returns an error if the tables have not been generated.
pub fn load_collection(collection: &str) -> Result<Vec<CollectionTable>> {
    let directory =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/benchmark-tables").join(collection);
    let read_file = |name: &str| {
        std::fs::read_to_string(directory.join(name))
            .context("run `cargo xtask bench recommendation` to generate the tables")
    };
    let index: BTreeMap<String, IndexEntry> = serde_json::from_str(&read_file("index.json")?)?;
    let load_table = |(name, IndexEntry { family, k })| {
        let table = LabeledTable { csv: read_file(&format!("{name}.csv"))?, name, k };
        Ok(CollectionTable { table, family })
    };
    index.into_iter().map(load_table).collect()
}
