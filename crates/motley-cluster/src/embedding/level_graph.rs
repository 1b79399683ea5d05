//! The bipartite graph that connects each row to its levels.

use std::collections::BTreeMap;

use crate::linalg::matrix::DeduplicatedRows;
use crate::linalg::sparse_graph::{Edge, Graph};
use crate::preprocessing::{BinCount, Bins, Sample};

/// A bipartite graph whose nodes are the distinct binned rows, followed by the levels.
pub struct LevelGraph {
    pub graph: Graph,
    pub bins: Bins,
    pub binned_rows: DeduplicatedRows,
    /// The column index and code of each level node. Levels of different columns are separate
    /// nodes, even if their names are equal.
    pub levels: Vec<(usize, usize)>,
}

impl LevelGraph {
    /// Builds the graph of `sample`, with numeric columns discretized according to `bin_count`.
    pub fn new(sample: &Sample, bin_count: BinCount) -> Self {
        let bins = Bins::fit(sample, bin_count);
        let binned_rows = bins.transform(&sample.rows).deduplicate_rows(&sample.weights);
        let mut edges_by_level: BTreeMap<(usize, usize), Vec<Edge>> = BTreeMap::new();
        for (row_index, (row, weight)) in
            binned_rows.rows.iter().zip(&binned_rows.weights).enumerate()
        {
            for (column, code) in row.iter().enumerate().filter(|(_, code)| !code.is_nan()) {
                let edge = Edge {
                    target: row_index as u32,
                    weight: weight * sample.column_weights[column],
                };
                edges_by_level.entry((column, *code as usize)).or_default().push(edge);
            }
        }
        let levels = edges_by_level.keys().copied().collect();
        let rows = std::iter::repeat_n(Vec::new(), binned_rows.rows.len());
        let graph =
            rows.chain(edges_by_level.into_values()).collect::<Graph>().symmetrize(f32::max);
        Self { graph, bins, binned_rows, levels }
    }

    /// Returns the number of row nodes, which is also the index of the first level node.
    pub(crate) fn row_node_count(&self) -> usize {
        self.binned_rows.rows.len()
    }
}
