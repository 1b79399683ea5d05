//! A decision tree that approximates a clustering. It grows best first by Gini impurity (Breiman et
//! al., 1984), so each smaller tree is a prefix of its splits.
//!
//! Cost: O(n·d) per depth level for n rows and d columns.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::linalg::argmax;
use motley_table::data::Column;

use super::predicates::{Predicate, PredicateSearch};
use super::{ClusteredTable, Condition};

/// The default tree is the smallest whose agreement is within this proportion of the rows of that of a
/// tree with `DEFAULT_RULES_PER_CLUSTER`.
const MAX_AGREEMENT_LOSS: f64 = 0.03;
const DEFAULT_RULES_PER_CLUSTER: usize = 3;
/// A tree that stands in for a model has at most this many leaves, and loses this much agreement.
const MAX_SURROGATE_LEAF_COUNT: usize = 200;
const MAX_SURROGATE_LOSS: f64 = 0.005;

/// A binary decision tree that predicts cluster labels.
#[derive(Debug, PartialEq)]
pub enum RuleTree {
    Leaf(Label),
    Split {
        column_index: usize,
        condition: Condition,
        if_true: Box<RuleTree>,
        if_false: Box<RuleTree>,
    },
}

/// The nested trees of each number of splits. Split `i` adds the nodes `2i + 1` and `2i + 2`.
pub(super) struct TreeSequence<'a> {
    nodes: Vec<Node<'a>>,
    /// For each number of splits, the weighted proportion of the training rows that is classified
    /// correctly.
    agreements: Vec<f64>,
    cluster_count: usize,
}

struct Node<'a> {
    label: Label,
    /// The predicate, and the number of earlier splits, if the node is split.
    split: Option<(Predicate<'a>, usize)>,
}

/// A leaf that can be split.
struct OpenLeaf<'a> {
    node_index: usize,
    sample_indices: Vec<usize>,
    correct_weight: f64,
    gain: f64,
    predicate: Predicate<'a>,
}

impl RuleTree {
    /// Fits the tree of at most `table.rule_count` leaves, or else a small one that agrees well.
    pub fn fit(table: ClusteredTable) -> Self {
        let search = PredicateSearch::new(table);
        let sequence = TreeSequence::grow_for_table(&search, search.list_sample_indices(), 0);
        sequence.build_tree(sequence.select_split_count(table.rule_count))
    }

    /// Fits a tree that agrees as well as possible, however large it is.
    pub fn fit_surrogate(table: ClusteredTable) -> Self {
        let search = PredicateSearch::new(table);
        let sequence = TreeSequence::grow_leaves(
            &search,
            search.list_sample_indices(),
            MAX_SURROGATE_LEAF_COUNT,
        );
        sequence.build_tree(
            sequence.find_smallest_tree(sequence.agreements.len() - 1, MAX_SURROGATE_LOSS),
        )
    }

    /// Predicts the cluster of `row` of `columns`. A missing value takes the `if_false` branch.
    pub fn predict(&self, columns: &[&Column], row: usize) -> Label {
        match self {
            Self::Leaf(label) => *label,
            Self::Split { column_index, condition, if_true, if_false } => {
                if condition.matches_row(columns[*column_index], row) { if_true } else { if_false }
                    .predict(columns, row)
            }
        }
    }

    /// Returns the label of each leaf.
    pub(super) fn list_leaf_labels(&self) -> Vec<Label> {
        match self {
            Self::Leaf(label) => vec![*label],
            Self::Split { if_true, if_false, .. } => {
                [if_true.list_leaf_labels(), if_false.list_leaf_labels()].concat()
            }
        }
    }
}

impl<'a> TreeSequence<'a> {
    /// Grows enough splits for the default tree, for the table's number of rules and for `rule_count`.
    pub(super) fn grow_for_table(
        search: &'a PredicateSearch,
        sample_indices: Vec<usize>,
        rule_count: usize,
    ) -> Self {
        let rule_count = rule_count.max(search.table.rule_count.unwrap_or_default());
        let default_count = DEFAULT_RULES_PER_CLUSTER * search.cluster_count;
        // Splits whose sides have the same label add no rule.
        Self::grow_leaves(search, sample_indices, default_count.max(2 * rule_count))
    }

    fn grow_leaves(
        search: &'a PredicateSearch,
        sample_indices: Vec<usize>,
        leaf_count: usize,
    ) -> Self {
        let total_weight: f64 = search.sum_cluster_weights(&sample_indices).iter().sum();
        let mut sequence =
            Self { nodes: Vec::new(), agreements: Vec::new(), cluster_count: search.cluster_count };
        let mut open_leaves = Vec::new();
        let mut correct_weight = sequence.add_leaf(search, sample_indices, &mut open_leaves);
        sequence.agreements.push(correct_weight / total_weight);
        while sequence.agreements.len() < leaf_count && !open_leaves.is_empty() {
            let leaf = open_leaves.remove(argmax(open_leaves.iter().map(|leaf| leaf.gain)));
            sequence.nodes[leaf.node_index].split =
                Some((leaf.predicate, sequence.agreements.len() - 1));
            let (true_indices, false_indices) = leaf
                .sample_indices
                .iter()
                .partition(|&&index| search.matches_sample_row(leaf.predicate, index));
            for sample_indices in [true_indices, false_indices] {
                correct_weight += sequence.add_leaf(search, sample_indices, &mut open_leaves);
            }
            correct_weight -= leaf.correct_weight;
            sequence.agreements.push(correct_weight / total_weight);
        }
        sequence
    }

    /// Adds the leaf of the rows at `sample_indices`, and returns the weight of its majority.
    fn add_leaf(
        &mut self,
        search: &'a PredicateSearch,
        sample_indices: Vec<usize>,
        open_leaves: &mut Vec<OpenLeaf<'a>>,
    ) -> f64 {
        let weights = search.sum_cluster_weights(&sample_indices);
        let (label, purity) = (argmax(&weights), compute_weighted_purity(weights.iter().copied()));
        let compute_gain = |matched_weights: &[f64]| {
            let other_weights =
                weights.iter().zip(matched_weights).map(|(total, matched)| total - matched);
            compute_weighted_purity(matched_weights.iter().copied())
                + compute_weighted_purity(other_weights)
                - purity
        };
        let (node_index, correct_weight) = (self.nodes.len(), weights[label]);
        if weights.iter().filter(|&&weight| weight > 0.0).count() > 1
            && let Some((gain, predicate)) = search.find_best(&sample_indices, compute_gain)
            && gain > 1e-6
        {
            open_leaves.push(OpenLeaf {
                node_index,
                sample_indices,
                correct_weight,
                gain,
                predicate,
            });
        }
        self.nodes.push(Node { label: label as Label, split: None });
        correct_weight
    }

    /// Returns the number of splits of the best tree with at most `rule_count` leaves, or of the default
    /// tree.
    pub(super) fn select_split_count(&self, rule_count: Option<usize>) -> usize {
        let (split_counts, max_loss) = (0..self.agreements.len(), 1e-9);
        match rule_count {
            Some(rule_count) => {
                let is_small =
                    |&count: &usize| self.build_tree(count).list_leaf_labels().len() <= rule_count;
                self.find_smallest_tree(
                    split_counts.rev().find(is_small).unwrap_or_default(),
                    max_loss,
                )
            }
            None => {
                let leaf_count =
                    split_counts.len().min(DEFAULT_RULES_PER_CLUSTER * self.cluster_count);
                self.find_smallest_tree(leaf_count - 1, MAX_AGREEMENT_LOSS)
            }
        }
    }

    /// Returns the fewest splits that predict every cluster that `max_split_count` splits do, with at
    /// most `max_loss` less agreement.
    fn find_smallest_tree(&self, max_split_count: usize, max_loss: f64) -> usize {
        let count_clusters =
            |count: usize| self.build_tree(count).list_leaf_labels().iter().unique().count();
        let cluster_count = count_clusters(max_split_count);
        let is_sufficient = |&count: &usize| {
            self.agreements[count] >= self.agreements[max_split_count] - max_loss
                && count_clusters(count) >= cluster_count
        };
        (0..max_split_count).find(is_sufficient).unwrap_or(max_split_count)
    }

    /// Builds the tree of the first `split_count` splits, without those whose sides have one label.
    pub(super) fn build_tree(&self, split_count: usize) -> RuleTree {
        self.build_subtree(0, split_count)
    }

    fn build_subtree(&self, node_index: usize, split_count: usize) -> RuleTree {
        let Node { label, split } = self.nodes[node_index];
        let Some((predicate, index)) = split.filter(|&(_, index)| index < split_count) else {
            return RuleTree::Leaf(label);
        };
        match [1, 2].map(|offset| self.build_subtree(2 * index + offset, split_count)) {
            [RuleTree::Leaf(first), RuleTree::Leaf(second)] if first == second => {
                RuleTree::Leaf(first)
            }
            [if_true, if_false] => RuleTree::Split {
                column_index: predicate.column_index,
                condition: predicate.condition.clone(),
                if_true: if_true.into(),
                if_false: if_false.into(),
            },
        }
    }
}

/// Returns a node's total weight times one minus its Gini impurity.
fn compute_weighted_purity(weights: impl Iterator<Item = f64>) -> f64 {
    let (sum, square_sum) = weights
        .fold((0.0, 0.0), |(sum, square_sum), weight| (sum + weight, square_sum + weight * weight));
    if sum > 1e-9 { square_sum / sum } else { 0.0 }
}
