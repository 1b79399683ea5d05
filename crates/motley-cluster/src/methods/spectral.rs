//! Spectral clustering (Ng, Jordan and Weiss, 2002) of the nearest-neighbor graph under a balanced
//! Gower distance.
//!
//! Cost: O(n²·d) to build the graph of n rows of d columns, so n is capped.

use super::{Fit, FitTask, Method, MethodInput};
use crate::algorithms::spectral::{cluster_spectrum, compute_eigenvectors};
use crate::embedding::{EmbeddingKind, NeighborGraph};
use crate::model::Model;

/// The `spectral` method.
pub(super) const METHOD: Method = Method {
    name: "spectral",
    title: "Spectral",
    summary: "Connects each row to its nearest neighbours, and splits where the connections are fewest.",
    description: "spectral clustering of the nearest-neighbour graph under a balanced Gower's distance",
    embedding: EmbeddingKind::Overview,
    input: MethodInput::NeighborGraph,
    fit: fit_spectral_clustering,
    ..Method::DEFAULT
};

/// Clusters the rows in the graph. The other rows are predicted by a k-NN classifier.
fn fit_spectral_clustering(task: &FitTask) -> Fit {
    let (NeighborGraph { nodes, metric, graph }, k) =
        (&*task.get_or_compute_graph(), task.get_k_or_default());
    let labels =
        cluster_spectrum(&compute_eigenvectors(graph, k, task.seed), &nodes.weights, k, task.seed);
    Fit::new(Model::from_neighbors(nodes, &labels, metric.clone(), task.seed))
}
