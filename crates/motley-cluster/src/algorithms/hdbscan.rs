//! HDBSCAN* (Campello, Moulavi and Sander, 2013): single linkage on mutual reachability distances,
//! condensed to the splits whose two sides reach a minimum size, followed by selection of the most
//! stable clusters.
//!
//! Cost: O(n²) distances and O(n) memory for n rows.

use itertools::Itertools;

use crate::algorithms::dendrogram::Dendrogram;
use crate::distance::metric::Metric;
use crate::distance::neighbors::select_nearest;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;

/// Lower bound on a distance. Duplicate rows at distance 0 would give their cluster infinite
/// stability.
const MIN_DISTANCE: f64 = 1e-6;

/// Builds the single-linkage tree of the mutual reachability distances. A row's core distance is
/// the radius within which the rows, itself included, have a total weight of `min_samples`.
pub(crate) fn build_reachability_tree(
    rows: &Matrix,
    weights: &[f32],
    metric: &Metric,
    min_samples: usize,
) -> Dendrogram {
    let kernel = metric.build_kernel(rows);
    let compute_core_distance = |row| {
        let (mut weight, mut distance) = (0.0, 0.0);
        for neighbor in select_nearest(&kernel.compute_distances(row), min_samples, 0) {
            if weight < min_samples as f32 {
                (weight, distance) = (weight + weights[neighbor.index as usize], neighbor.distance);
            }
        }
        distance
    };
    let core_distances = rows.iter().map(compute_core_distance).collect_vec();
    // Prim's algorithm. Each entry is a row not yet in the tree, its nearest row in the tree, and
    // their distance.
    let mut pending_rows = (1..rows.len()).map(|row| (row, 0, f32::MAX)).collect_vec();
    let (mut last_added_row, mut edges) = (0, Vec::new());
    while !pending_rows.is_empty() {
        let distances = kernel.compute_distances(rows.get_row(last_added_row));
        for (row, nearest_tree_row, min_reachability) in &mut pending_rows {
            let reachability =
                distances[*row].max(core_distances[*row]).max(core_distances[last_added_row]);
            if reachability < *min_reachability {
                (*nearest_tree_row, *min_reachability) = (last_added_row, reachability);
            }
        }
        let next_index =
            pending_rows.iter().position_min_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or(0);
        let (row, nearest_tree_row, reachability) = pending_rows.remove(next_index);
        edges.push(([nearest_tree_row, row], reachability));
        last_added_row = row;
    }
    Dendrogram::from_edges(edges)
}

/// A cluster tree that retains only the splits whose two sides both reach the minimum cluster size.
pub(crate) struct CondensedTree {
    /// The root, followed by the two children of each split in descending order of height.
    clusters: Vec<CondensedCluster>,
    /// The deepest cluster that contains each row.
    deepest_cluster_by_row: Vec<usize>,
}

struct CondensedCluster {
    parent: usize,
    /// The value of λ = 1 / distance at which the cluster appears.
    birth_lambda: f64,
    /// The weighted sum, over its rows, of the range of λ for which the row is in the cluster.
    stability: f64,
}

impl CondensedTree {
    /// Condenses `tree`. A cluster needs a total weight of at least `min_size`.
    pub(crate) fn new(tree: &Dendrogram, weights: &[f32], min_size: f64) -> Self {
        let row_count = tree.row_count();
        let mut sizes = weights.iter().copied().map(f64::from).collect_vec();
        for merge in &tree.merges {
            sizes.push(merge.nodes.iter().map(|&node| sizes[node]).sum());
        }
        let mut clusters = vec![CondensedCluster { parent: 0, birth_lambda: 0.0, stability: 0.0 }];
        // For each node: its cluster, and whether the node has already been detached from it.
        let mut node_clusters = vec![(0, false); sizes.len()];
        for (index, merge) in tree.merges.iter().enumerate().rev() {
            let (cluster_index, is_detached) = node_clusters[row_count + index];
            let lambda = 1.0 / f64::from(merge.height).max(MIN_DISTANCE);
            let is_split = merge.nodes.iter().all(|&node| sizes[node] >= min_size);
            for node in merge.nodes {
                let is_too_small = sizes[node] < min_size;
                if !is_detached && (is_split || is_too_small || node < row_count) {
                    clusters[cluster_index].stability +=
                        (lambda - clusters[cluster_index].birth_lambda) * sizes[node];
                }
                node_clusters[node] = (cluster_index, is_detached || is_too_small);
                if is_split {
                    node_clusters[node].0 = clusters.len();
                    clusters.push(CondensedCluster {
                        parent: cluster_index,
                        birth_lambda: lambda,
                        stability: 0.0,
                    });
                }
            }
        }
        Self {
            clusters,
            deepest_cluster_by_row: node_clusters[..row_count]
                .iter()
                .map(|&(cluster_index, _)| cluster_index)
                .collect(),
        }
    }

    /// Returns the number of leaf clusters, which is the maximum cluster count.
    pub(crate) fn count_leaves(&self) -> usize {
        self.clusters.len().div_ceil(2)
    }

    /// Selects the clusters with the greatest total stability. Returns each row's label, or `None`
    /// for noise.
    pub(crate) fn select_most_stable(&self) -> Vec<Option<Label>> {
        let (mut descendant_stability, mut is_selected) =
            (vec![0.0; self.clusters.len()], vec![false; self.clusters.len()]);
        for (index, cluster) in self.clusters.iter().enumerate().skip(1).rev() {
            is_selected[index] = cluster.stability >= descendant_stability[index];
            descendant_stability[cluster.parent] +=
                cluster.stability.max(descendant_stability[index]);
        }
        is_selected[0] = self.clusters.len() == 1;
        self.assign_labels(&is_selected)
    }

    /// Selects the clusters that remain after the `k − 1` highest splits. Returns each row's label,
    /// or `None` for noise.
    pub(crate) fn cut_into_clusters(&self, k: usize) -> Vec<Option<Label>> {
        let mut is_selected = vec![false; self.clusters.len()];
        for (index, cluster) in self.clusters.iter().enumerate().take(2 * k - 1) {
            (is_selected[cluster.parent], is_selected[index]) = (false, true);
        }
        self.assign_labels(&is_selected)
    }

    /// Labels each row with its selected ancestor cluster closest to the root.
    fn assign_labels(&self, is_selected: &[bool]) -> Vec<Option<Label>> {
        let (mut labels, mut unused_labels) = (vec![None; is_selected.len()], 0..);
        for (index, cluster) in self.clusters.iter().enumerate() {
            labels[index] = labels[cluster.parent]
                .or_else(|| is_selected[index].then(|| unused_labels.next()).flatten());
        }
        self.deepest_cluster_by_row.iter().map(|&cluster| labels[cluster]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hdbscan_separates_clusters_from_noise_point() {
        let rows = Matrix::new(1, vec![0.0, 1.0, 2.0, 3.0, 10.0, 11.0, 12.0, 50.0]);
        let tree = build_reachability_tree(
            &rows,
            &[1.0; 8],
            &Metric::Euclidean { missing_costs: vec![0.0] },
            2,
        );
        let condensed_tree = CondensedTree::new(&tree, &[1.0; 8], 3.0);
        let encode_runs = |labels: Vec<Option<Label>>| {
            labels
                .into_iter()
                .dedup_with_count()
                .map(|(count, label)| (count, label.is_some()))
                .collect_vec()
        };
        assert_eq!(
            encode_runs(condensed_tree.select_most_stable()),
            [(4, true), (3, true), (1, false)]
        );
        assert_eq!(
            (condensed_tree.count_leaves(), encode_runs(condensed_tree.cut_into_clusters(1))),
            (2, vec![(8, true)])
        );
    }
}
