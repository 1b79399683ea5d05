//! Spectral clustering (Ng, Jordan and Weiss, 2002): k-means on the leading eigenvectors of a
//! normalized nearest-neighbor graph.
//!
//! Cost: the neighbor search, then O(e·k) per pass over e edges for k eigenvectors.

use crate::algorithms::k_means::fit_k_means;
use crate::distance::metric::Metric;
use crate::distance::neighbors;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::linalg::sparse_graph::{Edge, Graph, Spectrum};
use crate::random::Seed;

/// Maximum number of neighbors per row. A small table uses the square root of its row count.
const MAX_NEIGHBOR_COUNT: usize = 15;
/// Approximate limit on the eigensolver's passes over the edges.
const MAX_OPERATOR_APPLICATIONS: usize = 60;

/// Builds a symmetric nearest-neighbor graph of `rows`, whose edge weights decrease linearly with
/// neighbor rank.
pub(crate) fn build_neighbor_graph(rows: &Matrix, metric: &Metric) -> Graph {
    let neighbor_count = rows.len().isqrt().min(MAX_NEIGHBOR_COUNT);
    let build_edges = |neighbors: Vec<neighbors::Neighbor>| {
        let build_edge = |(rank, neighbor): (usize, &neighbors::Neighbor)| Edge {
            target: neighbor.index,
            weight: 1.0 - rank as f32 / neighbor_count as f32,
        };
        neighbors.iter().enumerate().map(build_edge).collect()
    };
    let neighbor_lists = neighbors::find_all_neighbors(rows, metric, neighbor_count);
    neighbor_lists.into_iter().map(build_edges).collect::<Graph>().symmetrize(f32::midpoint)
}

/// Computes the eigenvectors of `graph` that are needed for up to `max_cluster_count` clusters.
pub(crate) fn compute_eigenvectors(
    graph: &Graph,
    max_cluster_count: usize,
    seed: Seed,
) -> Spectrum {
    graph.compute_spectrum(max_cluster_count, MAX_OPERATOR_APPLICATIONS, seed)
}

/// Runs k-means on the rows of the first `k` eigenvectors of `spectrum`, normalized to unit length.
pub(crate) fn cluster_spectrum(
    spectrum: &Spectrum,
    weights: &[f32],
    k: usize,
    seed: Seed,
) -> Vec<Label> {
    let directions =
        spectrum.coordinates.map_rows(k.min(spectrum.eigenvalues.len()), |row, direction| {
            let norm = row[..direction.len()].iter().map(|x| x * x).sum::<f32>().sqrt();
            for (output, x) in direction.iter_mut().zip(row) {
                *output = x / norm.max(f32::MIN_POSITIVE);
            }
        });
    fit_k_means(&directions, weights, k, seed).labels
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Builds the neighbor graph of two concentric rings, inner ring first. They are not linearly
    /// separable.
    fn build_concentric_rings_graph() -> Graph {
        let create_point = |(radius, step): (f32, usize)| {
            let (sin, cos) = libm::sincosf(step as f32 * std::f32::consts::TAU / 150.0);
            [radius * cos, radius * sin]
        };
        let rows = Matrix::from_rows(
            2,
            [1.0, 2.0].into_iter().cartesian_product(0..150).map(create_point),
        );
        build_neighbor_graph(&rows, &Metric::new_squared_euclidean(2))
    }

    #[test]
    fn spectral_clustering_separates_concentric_rings() {
        let labels = cluster_spectrum(
            &compute_eigenvectors(&build_concentric_rings_graph(), 2, Seed(0)),
            &[1.0; 300],
            2,
            Seed(0),
        );
        assert_eq!(labels.iter().dedup_with_count().map(|run| run.0).collect_vec(), [150, 150]);
    }
}
