//! Finds blocks of columns that are associated with each other more than with the rest, by average
//! linkage of their mutual information.
//!
//! Cost: O(n·d² + d³) for n rows and d columns.

use itertools::Itertools;

use crate::embedding::FactorProjection;
use crate::linalg::sum_as_f64;
use crate::metrics::discretize_columns;
use crate::preprocessing::Sample;
use crate::random::Seed;

/// Only this many columns are compared: those with the highest loadings.
const MAX_COLUMN_COUNT: usize = 100;
const MAX_BLOCK_COUNT: usize = 4;

/// A node of the dendrogram.
struct Node {
    members: Vec<usize>,
    /// The mean similarity at which it was formed.
    similarity: f64,
}

/// Returns disjoint blocks of at least two columns of `sample`, the most distinct first.
pub(super) fn find_column_blocks(sample: &Sample, seed: Seed) -> Vec<Vec<usize>> {
    let communalities = FactorProjection::compute_communalities(sample, seed);
    let columns = (0..communalities.len())
        .k_smallest_by(MAX_COLUMN_COUNT, |&a, &b| communalities[b].total_cmp(&communalities[a]))
        .sorted()
        .collect_vec();
    let similarities = compute_similarities(&sample.with_columns(&columns));
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for (_, members) in score_nodes(&similarities).into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0))
    {
        let block = members.iter().map(|&member| columns[member]).collect_vec();
        if !blocks.iter().flatten().any(|column| block.contains(column)) {
            blocks.push(block);
        }
    }
    blocks.truncate(MAX_BLOCK_COUNT);
    blocks
}

/// Returns the informational coefficient of correlation (Linfoot, 1957) of each pair of columns.
fn compute_similarities(sample: &Sample) -> Vec<Vec<f64>> {
    let (columns, row_count) = (discretize_columns(sample), sum_as_f64(&sample.weights));
    let mut similarities = vec![vec![0.0; columns.len()]; columns.len()];
    for [a, b] in (0..columns.len()).array_combinations() {
        let association = columns[a].compute_association(&columns[b], &sample.weights);
        let information = association.compute_corrected_information().max(0.0) / row_count;
        similarities[a][b] = (1.0 - libm::exp(-2.0 * information)).sqrt();
        similarities[b][a] = similarities[a][b];
    }
    similarities
}

/// Returns the inner nodes of the dendrogram, without its root. A node's score is its size times the
/// amount by which its members are more similar to each other than to its sibling.
fn score_nodes(similarities: &[Vec<f64>]) -> Vec<(f64, Vec<usize>)> {
    let compute_linkage = |first: &Node, second: &Node| {
        let pairs = first.members.iter().cartesian_product(&second.members);
        pairs.map(|(&a, &b)| similarities[a][b]).sum::<f64>()
            / (first.members.len() * second.members.len()) as f64
    };
    let create_leaf = |member| Node { members: vec![member], similarity: 1.0 };
    let (mut nodes, mut scores) =
        ((0..similarities.len()).map(create_leaf).collect_vec(), Vec::new());
    while let Some((similarity, [first, second])) = (0..nodes.len())
        .array_combinations()
        .map(|[a, b]| (compute_linkage(&nodes[a], &nodes[b]), [a, b]))
        .max_by(|a, b| a.0.total_cmp(&b.0))
    {
        let children = [nodes.swap_remove(second), nodes.swap_remove(first)];
        for child in children.iter().filter(|child| child.members.len() > 1) {
            let score = (child.similarity - similarity) * child.members.len() as f64;
            scores.push((score, child.members.clone()));
        }
        let members = children.into_iter().flat_map(|child| child.members).collect();
        nodes.push(Node { members, similarity });
    }
    scores
}
