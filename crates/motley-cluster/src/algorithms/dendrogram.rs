//! A dendrogram of rows, which can be cut into any number of clusters.

use serde::{Deserialize, Serialize};

use crate::labels::Label;

/// A merge tree numbered like SciPy's linkage matrix: the n rows are nodes 0 to n − 1, and merge i
/// creates node n + i.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dendrogram {
    /// The n − 1 merges, by ascending height.
    pub merges: Vec<DendrogramMerge>,
}

/// The merge of two nodes at a linkage distance of `height`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DendrogramMerge {
    pub nodes: [usize; 2],
    pub height: f32,
}

/// A union–find structure over row indices.
pub(crate) struct UnionFind(Vec<usize>);

impl UnionFind {
    /// Creates `row_count` singleton sets.
    pub(crate) fn new(row_count: usize) -> Self {
        Self((0..row_count).collect())
    }

    /// Merges the sets of the two `rows`. Returns the new root and the former root of the other
    /// set, or `None` if they were already one set.
    pub(crate) fn merge_sets(&mut self, rows: [usize; 2]) -> Option<[usize; 2]> {
        let [root, merged_root] = rows.map(|row| self.find_root(row));
        self.0[merged_root] = root;
        (root != merged_root).then_some([root, merged_root])
    }

    fn find_root(&mut self, mut row: usize) -> usize {
        while self.0[row] != row {
            self.0[row] = self.0[self.0[row]];
            row = self.0[row];
        }
        row
    }
}

impl Dendrogram {
    /// Builds the single-linkage dendrogram of `edges`, each a pair of row indices and a height.
    /// The edges must connect all rows.
    pub(crate) fn from_edges(mut edges: Vec<([usize; 2], f32)>) -> Self {
        edges.sort_by(|a, b| a.1.total_cmp(&b.1));
        let row_count = edges
            .iter()
            .flat_map(|(endpoints, _)| endpoints)
            .max()
            .map_or(1, |max_index| max_index + 1);
        let (mut union_find, mut nodes) = (UnionFind::new(row_count), Vec::from_iter(0..row_count));
        let mut merges = Vec::new();
        for (endpoints, height) in edges {
            if let Some([root, merged_root]) = union_find.merge_sets(endpoints) {
                merges.push(DendrogramMerge { nodes: [nodes[root], nodes[merged_root]], height });
                nodes[root] = row_count + merges.len() - 1;
            }
        }
        Self { merges }
    }

    /// Returns the number of leaves.
    pub fn row_count(&self) -> usize {
        self.merges.len() + 1
    }

    /// Returns the label of each row after removing the `k − 1` highest merges.
    pub fn cut_into_clusters(&self, k: usize) -> Vec<Label> {
        let row_count = self.row_count();
        let (mut labels, mut cluster_count) = (vec![0; 2 * row_count - 1], 1);
        for (merge_index, DendrogramMerge { nodes: [first, second], .. }) in
            self.merges.iter().enumerate().rev()
        {
            (labels[*first], labels[*second]) =
                (labels[row_count + merge_index], labels[row_count + merge_index]);
            if cluster_count < k {
                (labels[*second], cluster_count) = (cluster_count as Label, cluster_count + 1);
            }
        }
        labels.truncate(row_count);
        labels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dendrogram_cut_removes_highest_merges() {
        let merges = [([0, 2], 1.0), ([1, 3], 2.0), ([4, 5], 3.0)];
        let tree = Dendrogram {
            merges: merges.map(|(nodes, height)| DendrogramMerge { nodes, height }).into(),
        };
        assert_eq!(
            [1, 2, 3, 9].map(|k| tree.cut_into_clusters(k)),
            [[0; 4], [0, 1, 0, 1], [0, 1, 0, 2], [0, 1, 3, 2]]
        );
    }
}
