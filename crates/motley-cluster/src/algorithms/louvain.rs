//! The Louvain method of modularity maximization (Blondel et al., 2008): move nodes between
//! communities until modularity stops increasing, aggregate each community into one node, and
//! repeat.
//!
//! Cost: O(e) per pass over e edges. Later levels are much smaller than the first.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::linalg::sparse_graph::{Edge, Graph};
use crate::random::{RandomGenerator, Seed};

/// Convergence threshold on the modularity gain of one pass.
const CONVERGENCE_TOLERANCE: f64 = 1e-6;
/// Number of smallest communities that are considered for each merge, which bounds its cost.
const MAX_MERGE_CANDIDATES: usize = 32;

/// The community index of each node, numbered from 0 in order of first appearance.
pub(crate) type Partition = Vec<usize>;

/// Partitions `graph` into communities. A higher `resolution` gives more and smaller communities,
/// and 1 is standard modularity.
pub(crate) fn find_communities(graph: &Graph, resolution: f64, seed: Seed) -> Partition {
    let mut rng = seed.create_rng();
    let mut partition = move_nodes(graph, resolution, &mut rng);
    let mut level_graph = aggregate_graph(graph, &partition);
    loop {
        let coarser_partition = move_nodes(&level_graph, resolution, &mut rng);
        if count_communities(&coarser_partition) == level_graph.len() {
            return partition;
        }
        for community in &mut partition {
            *community = coarser_partition[*community];
        }
        level_graph = aggregate_graph(&level_graph, &coarser_partition);
    }
}

/// Returns the modularity of `partition` on `graph`.
pub(crate) fn compute_modularity(graph: &Graph, partition: &Partition) -> f64 {
    let community_graph = aggregate_graph(graph, partition);
    let degrees = community_graph.compute_degrees();
    let total_degree: f64 = degrees.iter().sum();
    let compute_contribution = |(community, degree): (usize, &f64)| {
        let self_loop = community_graph
            .get_edges(community)
            .iter()
            .find(|edge| edge.target as usize == community);
        self_loop.map_or(0.0, |edge| f64::from(edge.weight)) / total_degree
            - degree * degree / (total_degree * total_degree)
    };
    degrees.iter().enumerate().map(compute_contribution).sum()
}

/// Greedily merges the pair of communities that loses the least modularity, until `target_count`
/// remain.
pub(crate) fn merge_communities(
    graph: &Graph,
    partition: &Partition,
    target_count: usize,
) -> Partition {
    let community_graph = aggregate_graph(graph, partition);
    let mut degrees = community_graph.compute_degrees();
    let total_degree: f64 = degrees.iter().sum();
    let to_entry = |edge: &Edge| (edge.target as usize, f64::from(edge.weight));
    let mut edge_weights: Vec<BTreeMap<usize, f64>> = community_graph
        .iter_adjacency_lists()
        .map(|edges| edges.iter().map(to_entry).collect())
        .collect();
    let mut merged_into: Partition = (0..community_graph.len()).collect();
    let mut remaining_communities = merged_into.clone();
    while remaining_communities.len() > target_count.max(1) {
        remaining_communities.sort_by(|&a, &b| degrees[a].total_cmp(&degrees[b]));
        // Among non-adjacent communities, the one with the smallest degree loses the least
        // modularity.
        let iter_candidate_pairs = |a: usize| {
            edge_weights[a].keys().chain(&remaining_communities[..2]).map(move |&b| (a, b))
        };
        let compute_gain = |&(a, b): &(usize, usize)| {
            edge_weights[a].get(&b).unwrap_or(&0.0) - degrees[a] * degrees[b] / total_degree
        };
        let pairs = remaining_communities
            .iter()
            .take(MAX_MERGE_CANDIDATES)
            .flat_map(|&a| iter_candidate_pairs(a));
        let best_pair = pairs
            .filter(|(a, b)| a != b)
            .max_by(|a, b| compute_gain(a).total_cmp(&compute_gain(b)));
        let Some((source_community, target_community)) = best_pair else { break };
        for (other, weight) in std::mem::take(&mut edge_weights[source_community]) {
            edge_weights[other].remove(&source_community);
            if other != source_community {
                *edge_weights[other].entry(target_community).or_default() += weight;
                *edge_weights[target_community].entry(other).or_default() += weight;
            }
        }
        degrees[target_community] += degrees[source_community];
        for destination in
            merged_into.iter_mut().filter(|destination| **destination == source_community)
        {
            *destination = target_community;
        }
        remaining_communities.retain(|&community| community != source_community);
    }
    renumber_communities(partition.iter().map(|&community| merged_into[community]).collect())
}

/// Returns the number of communities in `partition`.
pub(crate) fn count_communities(partition: &[usize]) -> usize {
    partition.iter().max().map_or(0, |max_index| max_index + 1)
}

/// Runs the local moving phase: every node starts in a singleton community, and moves to the
/// adjacent community with the largest modularity gain.
fn move_nodes(graph: &Graph, resolution: f64, rng: &mut RandomGenerator) -> Partition {
    let degrees = graph.compute_degrees();
    let total_degree: f64 = degrees.iter().sum();
    let mut partition: Partition = (0..graph.len()).collect();
    let mut community_degrees = degrees.clone();
    let mut order = partition.clone();
    order.shuffle(rng);
    let mut edge_weights = SparseAccumulator::new(graph.len());
    loop {
        let mut total_gain = 0.0;
        for &node in &order {
            let current_community = partition[node];
            edge_weights.add_weight(current_community, 0.0);
            for edge in graph.get_edges(node).iter().filter(|edge| edge.target as usize != node) {
                edge_weights.add_weight(partition[edge.target as usize], edge.weight);
            }
            community_degrees[current_community] -= degrees[node];
            let expected_weight_per_degree = resolution * degrees[node] / total_degree;
            let mut candidates = edge_weights.drain().map(|(community, weight)| {
                (community, weight - expected_weight_per_degree * community_degrees[community])
            });
            let current_candidate =
                candidates.next().expect("the node's current community is the first entry");
            let best_candidate = candidates.fold(current_candidate, |best_candidate, candidate| {
                if candidate.1 > best_candidate.1 { candidate } else { best_candidate }
            });
            total_gain += 2.0 * (best_candidate.1 - current_candidate.1) / total_degree;
            partition[node] = best_candidate.0;
            community_degrees[best_candidate.0] += degrees[node];
        }
        if total_gain < CONVERGENCE_TOLERANCE || total_gain.is_nan() {
            return renumber_communities(partition);
        }
    }
}

/// Returns the graph with one node per community. The edges within a community become a self-loop.
fn aggregate_graph(graph: &Graph, partition: &Partition) -> Graph {
    let mut members = vec![Vec::new(); count_communities(partition)];
    for (node, &community) in partition.iter().enumerate() {
        members[community].push(node);
    }
    let mut edge_weights = SparseAccumulator::new(members.len());
    let collect_edges = |members: &Vec<usize>| {
        for edge in members.iter().flat_map(|&node| graph.get_edges(node)) {
            edge_weights.add_weight(partition[edge.target as usize], edge.weight);
        }
        edge_weights
            .drain()
            .map(|(target, weight)| Edge { target: target as u32, weight: weight as f32 })
            .collect()
    };
    members.iter().map(collect_edges).collect()
}

fn renumber_communities(mut partition: Partition) -> Partition {
    let mut new_indices = vec![None; count_communities(&partition)];
    let mut unused_indices = 0..;
    for community in &mut partition {
        *community = *new_indices[*community]
            .get_or_insert_with(|| unused_indices.next().unwrap_or_default());
    }
    partition
}

/// Sums weights by community. Draining it takes time proportional to the number of communities that
/// were added to.
struct SparseAccumulator {
    sums: Vec<Option<f64>>,
    active_communities: Vec<usize>,
}

impl SparseAccumulator {
    fn new(community_count: usize) -> Self {
        Self { sums: vec![None; community_count], active_communities: Vec::new() }
    }

    fn add_weight(&mut self, community: usize, weight: f32) {
        *self.sums[community].get_or_insert_with(|| {
            self.active_communities.push(community);
            0.0
        }) += f64::from(weight);
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, f64)> {
        self.active_communities
            .drain(..)
            .filter_map(|community| Some((community, self.sums[community].take()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Builds a ring of 5-cliques, each connected to the next by one edge, as in Blondel et al.
    /// (2008).
    fn build_ring_of_cliques(clique_count: u32) -> Graph {
        let collect_edges = |node: u32| {
            let later_in_clique = node + 1..(node / 5 + 1) * 5;
            let bridge = (node % 5 == 4).then_some((node + 1) % (clique_count * 5));
            later_in_clique.chain(bridge).map(|target| Edge { target, weight: 1.0 }).collect()
        };
        (0..clique_count * 5).map(collect_edges).collect::<Graph>().symmetrize(f32::max)
    }

    #[test]
    fn louvain_finds_cliques_of_small_ring() {
        let graph = build_ring_of_cliques(4);
        let partition = find_communities(&graph, 1.0, Seed(0));
        assert_eq!(partition, (0..20).map(|node| node / 5).collect::<Vec<_>>());
        assert!((compute_modularity(&graph, &partition) - (10.0 / 11.0 - 0.25)).abs() < 1e-9);
    }

    #[test]
    fn aggregation_merges_cliques_of_large_ring() {
        let graph = build_ring_of_cliques(30);
        let partition = find_communities(&graph, 1.0, Seed(0));
        assert!(count_communities(&partition) < 20);
        assert!(compute_modularity(&graph, &partition) > 10.0 / 11.0 - 1.0 / 30.0);
    }

    #[test]
    fn merging_prefers_adjacent_communities() {
        let graph = build_ring_of_cliques(4);
        let merged_partition =
            merge_communities(&graph, &find_communities(&graph, 1.0, Seed(0)), 3);
        assert_eq!(count_communities(&merged_partition), 3);
        assert!(
            (compute_modularity(&graph, &merged_partition) - (41.0 / 44.0 - 0.375)).abs() < 1e-9
        );
    }
}
