//! The nearest-neighbor graph of a sample.

use serde::{Deserialize, Serialize};

use crate::algorithms::spectral::build_neighbor_graph;
use crate::distance::metric::Metric;
use crate::linalg::sparse_graph::Graph;
use crate::preprocessing::Sample;
use crate::random::Seed;

/// Maximum number of nodes. A larger sample is subsampled.
const MAX_NODE_COUNT: usize = 2_500;

/// A nearest-neighbor graph, with the rows and the metric that it was built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NeighborGraph {
    /// The rows that are the nodes, which may be a subsample.
    pub(crate) nodes: Sample,
    pub(crate) metric: Metric,
    pub(crate) graph: Graph,
}

impl NeighborGraph {
    /// Builds the graph of `sample` under the balanced Gower metric.
    pub fn new(sample: &Sample, seed: Seed) -> Self {
        let nodes = sample.draw_subsample(MAX_NODE_COUNT, seed);
        let metric = nodes.build_balanced_gower_metric();
        Self { graph: build_neighbor_graph(&nodes.rows, &metric), nodes, metric }
    }
}
