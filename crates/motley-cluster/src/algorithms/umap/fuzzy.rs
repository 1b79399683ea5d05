//! UMAP's fuzzy neighbor graph, and the intersection and union of two such graphs.

use crate::distance::metric::Metric;
use crate::distance::neighbors;
use crate::distance::neighbors::Neighbor;
use crate::linalg::matrix::Matrix;
use crate::linalg::sparse_graph::{Edge, Graph};
use crate::random::{Seed, WeightedSubsample, draw_priority_sample};

/// Maximum decay rate of the membership strength, in units of the inverse mean distance.
const MAX_DECAY_RATE: f32 = 1_000.0;
/// Maximum decay rate when tied nearest neighbors alone reach the target sum. An infinite rate
/// would disconnect rows over any difference, even in a column of negligible weight.
const MAX_TIED_DECAY_RATE: f32 = 4.0;
const MAX_EDGES_PER_NODE: usize = 16;
const MAX_NEWTON_ITERATIONS: usize = 30;
/// Edges with a lower membership strength are dropped, because the optimization would never sample
/// them.
const MIN_MEMBERSHIP: f32 = 1e-4;

/// Builds the directed graph of membership strengths from each row to its neighbors.
/// `neighbor_count` includes the row itself, as in the UMAP paper.
pub(crate) fn build_fuzzy_graph(rows: &Matrix, metric: &Metric, neighbor_count: usize) -> Graph {
    let neighbor_count = neighbor_count.min(rows.len());
    let build_edges = |mut neighbors: Vec<Neighbor>| {
        // Rows at the metric's maximum distance are never neighbors, even if there are too few
        // others.
        neighbors.retain(|neighbor| neighbor.distance < metric.get_max_distance());
        // Duplicates of the row get the distance of the nearest row that differs from it.
        let duplicate_count = neighbors.partition_point(|neighbor| neighbor.distance == 0.0);
        let min_nonzero_distance =
            neighbors.get(duplicate_count).map_or(0.0, |neighbor| neighbor.distance);
        for duplicate in &mut neighbors[..duplicate_count] {
            duplicate.distance = min_nonzero_distance;
        }
        compute_memberships(&neighbors, libm::log2f(neighbor_count as f32))
    };
    neighbors::find_all_neighbors(rows, metric, neighbor_count - 1)
        .into_iter()
        .map(build_edges)
        .collect()
}

/// Symmetrizes `graph` for layout: two rows are adjacent if either is a neighbor of the other.
///
/// A node with more than `MAX_EDGES_PER_NODE` edges keeps a sample of them, weighted by membership
/// strength. The optimization samples edges anyway, and ties could otherwise give one node hundreds
/// of edges at full strength.
pub(crate) fn build_undirected_graph(graph: &Graph, seed: Seed) -> Graph {
    let build_edges = |(node, edges): (usize, &[Edge])| {
        let weights: Vec<f32> = edges.iter().map(|edge| edge.weight).collect();
        let WeightedSubsample { indices, weights } =
            draw_priority_sample(&weights, MAX_EDGES_PER_NODE, seed.derive_for_index(node));
        indices
            .into_iter()
            .zip(weights)
            .map(|(index, weight)| Edge { weight: weight.min(1.0), ..edges[index] })
            .collect()
    };
    graph
        .iter_adjacency_lists()
        .enumerate()
        .map(build_edges)
        .collect::<Graph>()
        .symmetrize(compute_fuzzy_or)
}

/// Returns the fuzzy intersection of two graphs, each with a weight of at most 1.
///
/// To avoid disconnecting a node, an edge that is absent from one graph counts there as a fraction
/// of the node's weakest edge. The fraction decreases with the number of edges that the node has in
/// the other graph.
pub(crate) fn intersect_graphs(
    [(a, a_weight), (b, b_weight)]: [(&Graph, f32); 2],
    neighbor_count: usize,
) -> Graph {
    let (a, b) = (a.symmetrize(compute_fuzzy_or), b.symmetrize(compute_fuzzy_or));
    let compute_min_membership = |edges: &[Edge], other: &[Edge]| {
        let min_weight = edges.iter().fold(1.0, |min, edge| edge.weight.min(min));
        (min_weight * edges.len() as f32 / (2 * (edges.len() + other.len())) as f32)
            .max(MIN_MEMBERSHIP)
    };
    let min_memberships: Vec<_> = a
        .iter_adjacency_lists()
        .zip(b.iter_adjacency_lists())
        .map(|(a, b)| (compute_min_membership(a, b), compute_min_membership(b, a)))
        .collect();
    let compute_distance = |node: usize, a: f32, b: f32| {
        -a_weight * libm::logf(a.max(min_memberships[node].0))
            - b_weight * libm::logf(b.max(min_memberships[node].1))
    };
    recalibrate_memberships(&a.combine_edges(&b, compute_distance), neighbor_count)
}

/// Returns the fuzzy union of two graphs, each with a weight of at most 1.
pub(crate) fn compute_graph_union(
    [(a, a_weight), (b, b_weight)]: [(&Graph, f32); 2],
    neighbor_count: usize,
) -> Graph {
    recalibrate_memberships(
        &a.combine_edges(b, |_, a, b| -libm::logf(compute_fuzzy_or(a * a_weight, b * b_weight))),
        neighbor_count,
    )
}

fn compute_fuzzy_or(a: f32, b: f32) -> f32 {
    a + b - a * b
}

/// Converts a graph whose edge weights are distances to calibrated membership strengths.
fn recalibrate_memberships(graph: &Graph, neighbor_count: usize) -> Graph {
    let to_neighbor = |edge: &Edge| Neighbor { index: edge.target, distance: edge.weight };
    let build_edges = |edges: &[Edge]| {
        compute_memberships(
            &edges.iter().map(to_neighbor).collect::<Vec<_>>(),
            libm::log2f(neighbor_count as f32),
        )
    };
    graph.iter_adjacency_lists().map(build_edges).collect()
}

/// Returns membership strengths that are 1 for the nearest neighbor and decay exponentially with
/// distance, so that they sum to `target_sum`.
fn compute_memberships(neighbors: &[Neighbor], target_sum: f32) -> Vec<Edge> {
    let distances = neighbors.iter().map(|neighbor| neighbor.distance);
    let min_distance = distances.clone().fold(f32::INFINITY, f32::min);
    let mean = distances.clone().sum::<f32>() / neighbors.len() as f32;
    let excesses: Vec<f32> = distances.map(|distance| distance - min_distance).collect();
    let tie_count = excesses.iter().filter(|&&excess| excess == 0.0).count();
    let max_rate =
        if tie_count as f32 >= target_sum { MAX_TIED_DECAY_RATE } else { MAX_DECAY_RATE };
    let decay_rate = solve_decay_rate(&excesses, target_sum, max_rate / mean.max(f32::EPSILON));
    let build_edge = |(neighbor, excess): (&Neighbor, f32)| Edge {
        target: neighbor.index,
        weight: libm::expf(-decay_rate * excess),
    };
    neighbors
        .iter()
        .zip(excesses)
        .map(build_edge)
        .filter(|edge| edge.weight >= MIN_MEMBERSHIP)
        .collect()
}

/// Solves `Σ exp(−decay_rate × excess) = target_sum`, up to `max_rate`. The logarithm of the sum is
/// convex, so Newton's method from zero never overshoots.
fn solve_decay_rate(excesses: &[f32], target_sum: f32, max_rate: f32) -> f32 {
    let mut decay_rate = 0.0;
    for _ in 0..MAX_NEWTON_ITERATIONS {
        let (mut sum, mut slope) = (0.0, 0.0);
        for ties in excesses.chunk_by(|a, b| a == b) {
            let membership = ties.len() as f32 * libm::expf(-decay_rate * ties[0]);
            sum += membership;
            slope += membership * ties[0];
        }
        if sum <= target_sum * 1.001 {
            break;
        }
        decay_rate += libm::logf(sum / target_sum) * sum / slope;
        if decay_rate >= max_rate {
            return max_rate;
        }
    }
    decay_rate
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_edge_weights(distances: &[f32], target_sum: f32) -> Vec<f32> {
        let neighbors: Vec<_> =
            distances.iter().map(|&distance| Neighbor { index: 0, distance }).collect();
        compute_memberships(&neighbors, target_sum).iter().map(|edge| edge.weight).collect()
    }

    #[test]
    fn memberships_sum_to_target() {
        let actual = compute_edge_weights(&[3.0, 4.0, 5.0], 1.75);
        assert!(
            actual.iter().zip([1.0, 0.5, 0.25]).all(|(a, b)| (a - b).abs() < 2e-3),
            "{actual:?}"
        );
    }

    #[test]
    fn ties_above_target_use_capped_decay_rate() {
        let actual = compute_edge_weights(&[1.0, 1.0, 1.0, 2.0], 2.0);
        assert_eq!(actual[..3], [1.0; 3]);
        assert!((actual[3] - 0.0408).abs() < 1e-4, "{actual:?}");
    }

    #[test]
    fn only_intersection_downweights_unshared_edges() {
        let build_star_graph = |edges: &[(u32, f32)]| -> Graph {
            let edges = edges.iter().map(|&(target, weight)| Edge { target, weight }).collect();
            [edges, vec![], vec![], vec![]].into_iter().collect()
        };
        let (a, b) =
            (build_star_graph(&[(1, 1.0), (2, 1.0)]), build_star_graph(&[(2, 1.0), (3, 1.0)]));
        let get_hub_weights =
            |graph: Graph| graph.get_edges(0).iter().map(|edge| edge.weight).collect::<Vec<_>>();
        let intersection_weights = get_hub_weights(intersect_graphs([(&a, 1.0), (&b, 1.0)], 4));
        assert!(
            intersection_weights.iter().zip([0.5, 1.0, 0.5]).all(|(a, b)| (a - b).abs() < 2e-3),
            "{intersection_weights:?}"
        );
        assert_eq!(
            get_hub_weights(compute_graph_union([(&a, 1.0), (&b, 1.0)], 4)),
            [1.0, 1.0, 1.0]
        );
    }
}
