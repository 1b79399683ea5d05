//! A sparse weighted graph and its spectral embedding.

use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

use crate::linalg::eigen::{SymmetricOperator, VectorBlock};
use crate::linalg::matrix::Matrix;
use crate::linalg::{add_scaled, eigen};
use crate::random::Seed;

/// A directed edge to the node with index `target`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub target: u32,
    pub weight: f32,
}

/// Adjacency lists: the outgoing edges of each node, sorted by target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    edges: Vec<Vec<Edge>>,
}

/// The leading eigenvalues and eigenvectors of the random walk on a graph (Shi and Malik, 2000).
pub(crate) struct Spectrum {
    /// The eigenvalues in descending order. The first is 1.
    pub eigenvalues: Vec<f64>,
    /// One row per node and one column per eigenvalue.
    pub coordinates: Matrix,
}

impl FromIterator<Vec<Edge>> for Graph {
    fn from_iter<I: IntoIterator<Item = Vec<Edge>>>(nodes: I) -> Self {
        let mut edges: Vec<_> = nodes.into_iter().collect();
        for edges in &mut edges {
            edges.sort_unstable_by_key(|edge| edge.target);
        }
        Self { edges }
    }
}

impl Graph {
    /// Returns the number of nodes.
    pub(crate) fn len(&self) -> usize {
        self.edges.len()
    }

    /// Returns the outgoing edges of `node`.
    pub(crate) fn get_edges(&self, node: usize) -> &[Edge] {
        &self.edges[node]
    }

    /// Iterates over the outgoing edges of each node.
    pub(crate) fn iter_adjacency_lists(&self) -> impl Iterator<Item = &[Edge]> {
        self.edges.iter().map(Vec::as_slice)
    }

    /// Returns the total weight of each node's outgoing edges.
    pub fn compute_degrees(&self) -> Vec<f64> {
        self.iter_adjacency_lists()
            .map(|edges| edges.iter().map(|edge| f64::from(edge.weight)).sum())
            .collect()
    }

    /// Returns the union of the edges of both graphs. `combine_weights` receives the source node
    /// and the edge's weight in each graph, which is 0 where it is absent.
    pub(crate) fn combine_edges(
        &self,
        other: &Self,
        combine_weights: impl Fn(usize, f32, f32) -> f32,
    ) -> Self {
        let merge_node_edges = |node: usize| {
            let pairs = self
                .get_edges(node)
                .iter()
                .merge_join_by(other.get_edges(node), |a, b| a.target.cmp(&b.target));
            let merge_edge = |pair: EitherOrBoth<&Edge>| match pair {
                EitherOrBoth::Both(a, b) => {
                    Edge { weight: combine_weights(node, a.weight, b.weight), ..*a }
                }
                EitherOrBoth::Left(a) => {
                    Edge { weight: combine_weights(node, a.weight, 0.0), ..*a }
                }
                EitherOrBoth::Right(b) => {
                    Edge { weight: combine_weights(node, 0.0, b.weight), ..*b }
                }
            };
            pairs.map(merge_edge).collect()
        };
        Self { edges: (0..self.len()).map(merge_node_edges).collect() }
    }

    /// Returns an undirected graph. `combine_weights` receives the weights of the two directions of
    /// each edge.
    pub(crate) fn symmetrize(&self, combine_weights: impl Fn(f32, f32) -> f32) -> Self {
        let mut reversed_edges = vec![Vec::new(); self.len()];
        for (source, edges) in self.iter_adjacency_lists().enumerate() {
            for edge in edges {
                reversed_edges[edge.target as usize].push(Edge { target: source as u32, ..*edge });
            }
        }
        self.combine_edges(&Self { edges: reversed_edges }, |_, forward, backward| {
            combine_weights(forward, backward)
        })
    }

    /// Computes the `count` leading eigenpairs of this undirected graph, in about `max_passes`
    /// passes over its edges at most.
    pub(crate) fn compute_spectrum(&self, count: usize, max_passes: usize, seed: Seed) -> Spectrum {
        let compute_inverse_sqrt =
            |degree: f64| if degree > 0.0 { 1.0 / degree.sqrt() } else { 0.0 };
        let adjacency = NormalizedAdjacency {
            graph: self,
            scales: self.compute_degrees().into_iter().map(compute_inverse_sqrt).collect(),
        };
        let eigenpairs = eigen::compute_leading_eigenpairs(&adjacency, count, max_passes, seed);
        let cells = (eigenpairs.vectors.column_iter().zip(&adjacency.scales))
            .flat_map(|(node, scale)| node.into_iter().map(move |entry| (entry * scale) as f32));
        Spectrum {
            coordinates: Matrix::new(eigenpairs.values.len(), cells.collect()),
            eigenvalues: eigenpairs.values,
        }
    }
}

/// The symmetrically normalized adjacency matrix D^(−1/2) A D^(−1/2).
struct NormalizedAdjacency<'a> {
    graph: &'a Graph,
    scales: Vec<f64>,
}

impl SymmetricOperator for NormalizedAdjacency<'_> {
    const EIGENVALUE_LOWER_BOUND: f64 = -1.0;

    fn get_dimension(&self) -> usize {
        self.graph.len()
    }

    fn apply(&self, vectors: &VectorBlock) -> VectorBlock {
        let vector_count = vectors.nrows();
        let mut images = VectorBlock::zeros(vector_count, self.get_dimension());
        for (node, image) in images.as_mut_slice().chunks_exact_mut(vector_count).enumerate() {
            for edge in self.graph.get_edges(node) {
                let target = edge.target as usize;
                let factor = f64::from(edge.weight) * self.scales[node] * self.scales[target];
                add_scaled(
                    image,
                    &vectors.as_slice()[target * vector_count..][..vector_count],
                    factor,
                );
            }
        }
        images
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn path_graph_has_known_spectrum() {
        let create_edge_list = |target| vec![Edge { target, weight: 1.0 }];
        let path = Graph::from_iter([create_edge_list(1), create_edge_list(2), vec![]])
            .symmetrize(f32::max);
        assert_eq!(path.compute_degrees(), [1.0, 2.0, 1.0]);
        let spectrum = path.compute_spectrum(3, 0, Seed(0));
        for (value, expected) in spectrum.eigenvalues.iter().zip([1.0, 0.0, -1.0]) {
            assert!((value - expected).abs() < 1e-9);
        }
        assert!(spectrum.coordinates.iter_column(0).all(|entry| (entry - 0.5).abs() < 1e-6));
    }
}
