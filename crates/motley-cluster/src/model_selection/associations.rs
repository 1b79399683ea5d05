//! Pairwise G tests of independence between columns.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::constants::{FAMILYWISE_ALPHA, SCREENING_ALPHA};
use crate::linalg::argmax;
use crate::stats::information::{Association, DiscreteColumn};
use crate::stats::normal::compute_normal_quantile;

/// For each column, its association with every other column.
pub(crate) struct PairwiseAssociations(Vec<BTreeMap<usize, Association>>);

impl PairwiseAssociations {
    /// Tests every pair of `columns`, with the row `weights`.
    pub(crate) fn new(columns: &[DiscreteColumn], weights: &[f32]) -> Self {
        let mut associations = vec![BTreeMap::new(); columns.len()];
        for [a, b] in (0..columns.len()).array_combinations() {
            let association = columns[a].compute_association(&columns[b], weights);
            associations[a].insert(b, association);
            associations[b].insert(a, association);
        }
        Self(associations)
    }

    /// Returns the association between columns `a` and `b`, or the default if one was removed.
    pub(crate) fn get_association(&self, a: usize, b: usize) -> Association {
        self.0[a].get(&b).copied().unwrap_or_default()
    }

    /// Returns the column before `end_index` that has the highest mutual information with `column`.
    pub(crate) fn find_most_associated(&self, column: usize, end_index: usize) -> Option<usize> {
        let others = self.0[column].range(..end_index);
        let best_index = argmax(others.clone().map(|(_, association)| association.information));
        others.map(|(&other, _)| other).nth(best_index)
    }

    /// Returns the largest z-score among the associations of `column`, and at least 0.
    pub(crate) fn compute_max_z_score(&self, column: usize) -> f64 {
        self.0[column].values().map(|association| association.compute_z_score()).fold(0.0, f64::max)
    }

    /// Removes every association that involves `column`.
    pub(crate) fn remove_column(&mut self, column: usize) {
        for other in std::mem::take(&mut self.0[column]).into_keys() {
            self.0[other].remove(&column);
        }
    }

    /// Returns the Bonferroni-corrected z-score that the strongest of all associations must reach
    /// to reject independence.
    pub(crate) fn compute_critical_z(&self) -> f64 {
        let test_count = self.0.len() * self.0.len().saturating_sub(1) / 2;
        compute_normal_quantile(1.0 - FAMILYWISE_ALPHA / test_count.max(1) as f64)
    }

    /// Returns the z-score that a column's strongest association must reach for it to pass
    /// screening.
    pub(crate) fn compute_screening_z(&self) -> f64 {
        compute_normal_quantile(1.0 - SCREENING_ALPHA / self.0.len().max(2) as f64)
    }
}
