//! The rules of all clusters, with the cross-validated agreement of each size of tree.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::predicates::PredicateSearch;
use super::rule_tree::TreeSequence;
use super::{ClusterRule, ClusteredTable};

const FOLD_COUNT: usize = 5;
/// Trees of up to this many rules are compared.
const MAX_COMPARED_RULE_COUNT: usize = 24;

/// The rules that give every row exactly one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleList {
    /// The rule of each cluster, or `None` if the tree never predicts it.
    pub rules: Vec<Option<ClusterRule>>,
    /// The weighted proportion of the rows that such a tree assigns to their cluster, if it was fitted
    /// without them.
    pub agreement: f64,
    /// Each number of rules that improves the fit, with its cross-validated agreement.
    pub agreements_by_size: Vec<(usize, f64)>,
}

impl RuleList {
    /// Fits the rules of `table`, and cross-validates them on its sample.
    pub fn new(table: ClusteredTable) -> Self {
        let search = PredicateSearch::new(table);
        let grow_sequence =
            |indices| TreeSequence::grow_for_table(&search, indices, MAX_COMPARED_RULE_COUNT);
        let sequence = grow_sequence(search.list_sample_indices());
        let grow_fold = |fold: usize| {
            let (test_indices, training_indices): (Vec<_>, _) = search
                .list_sample_indices()
                .into_iter()
                .partition(|index| index % FOLD_COUNT == fold);
            (grow_sequence(training_indices), test_indices)
        };
        let folds = (0..FOLD_COUNT).map(grow_fold).collect_vec();
        let total_weight: f64 =
            table.sampled_rows.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let cross_validate = |rule_count: usize| {
            let sum_correct_weights = |(sequence, test_indices): &(TreeSequence, Vec<usize>)| {
                let tree = sequence.build_tree(sequence.select_split_count(Some(rule_count)));
                let rows = test_indices.iter().map(|&index| table.sampled_rows[index]);
                let correct_rows = rows.filter(|&(row, _)| {
                    table.labels[row] == Some(tree.predict(table.columns, row))
                });
                correct_rows.map(|(_, weight)| f64::from(weight)).sum::<f64>()
            };
            folds.iter().map(sum_correct_weights).sum::<f64>() / total_weight
        };
        let build_tree = |rule_count| sequence.build_tree(sequence.select_split_count(rule_count));
        let tree = build_tree(table.rule_count);
        let sizes = (2..=MAX_COMPARED_RULE_COUNT)
            .map(|count| build_tree(Some(count)).list_leaf_labels().len());
        Self {
            rules: ClusterRule::from_tree(&tree, table),
            agreement: cross_validate(tree.list_leaf_labels().len()),
            agreements_by_size: sizes.dedup().map(|count| (count, cross_validate(count))).collect(),
        }
    }
}
