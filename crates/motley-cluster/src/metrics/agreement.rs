//! Agreement between two clusterings of the same rows.
//!
//! Cost: O(n) to cross-tabulate n rows. All measures use only the contingency table.

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::labels::{Label, count_clusters, sum_weights_by_label_pair};

/// The weighted contingency table of two clusterings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CrossTabulation {
    /// The weights, indexed by the label in the first clustering and then in the second.
    pub counts: Vec<Vec<f64>>,
}

impl CrossTabulation {
    /// Creates the contingency table from one `(first label, second label, weight)` tuple per row.
    pub fn new(rows: impl IntoIterator<Item = (usize, usize, f32)>) -> Self {
        let mut counts: Vec<Vec<f64>> = Vec::new();
        for (first, second, weight) in rows {
            if counts.len() <= first {
                counts.resize(first + 1, Vec::new());
            }
            if counts[first].len() <= second {
                counts[first].resize(second + 1, 0.0);
            }
            counts[first][second] += f64::from(weight);
        }
        let column_count = counts.iter().map(Vec::len).max().unwrap_or(0);
        for row in &mut counts {
            row.resize(column_count, 0.0);
        }
        Self { counts }
    }

    /// Creates the contingency table of the labels `first` and `second`, with one of `weights` per
    /// row.
    pub fn from_labels(first: &[Label], second: &[Label], weights: &[f32]) -> Self {
        let cluster_counts = [first, second].map(count_clusters);
        Self { counts: sum_weights_by_label_pair(first, second, weights, cluster_counts) }
    }

    /// Returns the cluster sizes of the first clustering and of the second.
    fn compute_margins(&self) -> (Vec<f64>, Vec<f64>) {
        let column_count = self.counts.first().map_or(0, Vec::len);
        let sum_column = |second: usize| self.counts.iter().map(|row| row[second]).sum();
        (
            self.counts.iter().map(|row| row.iter().sum()).collect(),
            (0..column_count).map(sum_column).collect(),
        )
    }

    /// Computes the adjusted Rand index (Hubert and Arabie, 1985), which is 1 for identical
    /// clusterings and 0 in expectation for random ones.
    pub fn compute_ari(&self) -> f64 {
        let count_pairs = |sizes: &[f64]| sizes.iter().map(|n| n * (n - 1.0) / 2.0).sum::<f64>();
        let (first_sizes, second_sizes) = self.compute_margins();
        let shared_pair_count: f64 = self.counts.iter().map(|row| count_pairs(row)).sum();
        let expected = count_pairs(&first_sizes) * count_pairs(&second_sizes)
            / count_pairs(&[first_sizes.iter().sum()]);
        adjust_for_chance(
            shared_pair_count,
            expected,
            count_pairs(&first_sizes).midpoint(count_pairs(&second_sizes)),
        )
    }

    /// Computes the adjusted mutual information (Vinh, Epps and Bailey, 2010), normalized by the
    /// arithmetic mean of the two entropies. The weights must be integers.
    pub fn compute_ami(&self) -> f64 {
        let (first_sizes, second_sizes) = self.compute_margins();
        let total: f64 = first_sizes.iter().sum();
        let compute_entropy = |sizes: &[f64]| {
            let proportions = sizes.iter().filter(|&&size| size > 0.0).map(|size| size / total);
            -proportions.map(|proportion| proportion * libm::log(proportion)).sum::<f64>()
        };
        let joint_entropy: f64 = self.counts.iter().map(|row| compute_entropy(row)).sum();
        let expected = iproduct!(&first_sizes, &second_sizes)
            .map(|(&a, &b)| compute_expected_cell_information(a, b, total))
            .sum();
        let (first_entropy, second_entropy) =
            (compute_entropy(&first_sizes), compute_entropy(&second_sizes));
        adjust_for_chance(
            first_entropy + second_entropy - joint_entropy,
            expected,
            first_entropy.midpoint(second_entropy),
        )
    }

    /// Returns the Jaccard index of every pair of a first and a second cluster.
    pub fn compute_jaccard_matrix(&self) -> Vec<Vec<f64>> {
        let (first_sizes, second_sizes) = self.compute_margins();
        let compute_jaccard = |intersection: f64, sizes: f64| {
            if intersection > 0.0 { intersection / (sizes - intersection) } else { 0.0 }
        };
        let compute_row = |(row, a): (&Vec<f64>, &f64)| {
            row.iter()
                .zip(&second_sizes)
                .map(|(&intersection, b)| compute_jaccard(intersection, a + b))
                .collect()
        };
        self.counts.iter().zip(&first_sizes).map(compute_row).collect()
    }

    /// Greedily matches each first cluster to a distinct second cluster, by descending Jaccard
    /// index. An unmatched cluster gets the next unused label.
    pub fn match_clusters(&self) -> Vec<usize> {
        let overlaps = self.compute_jaccard_matrix();
        let second_cluster_count = overlaps.first().map_or(0, Vec::len);
        let pairs = iproduct!(0..overlaps.len(), 0..second_cluster_count)
            .sorted_by(|a, b| overlaps[b.0][b.1].total_cmp(&overlaps[a.0][a.1]));
        let mut matches = vec![None; overlaps.len()];
        for (first, second) in pairs {
            if matches[first].is_none() && !matches.contains(&Some(second)) {
                matches[first] = Some(second);
            }
        }
        let mut unused_labels = second_cluster_count..;
        matches
            .into_iter()
            .filter_map(|matched_label| matched_label.or_else(|| unused_labels.next()))
            .collect()
    }
}

/// Returns `(observed − expected) / (maximum − expected)`, or 1 if the denominator is zero, as for
/// two single-cluster labelings.
fn adjust_for_chance(observed: f64, expected: f64, maximum: f64) -> f64 {
    if maximum - expected > 1e-12 { (observed - expected) / (maximum - expected) } else { 1.0 }
}

/// Returns the expected contribution to the mutual information of a cell with margins `a` and `b`,
/// under the hypergeometric distribution.
fn compute_expected_cell_information(a: f64, b: f64, total: f64) -> f64 {
    let compute_log_binomial =
        |n: f64, k: f64| libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    // Counts further from the mean have negligible probability.
    let (mean, max_deviation) = (a * b / total, 10.0 * (a * b / total).sqrt() + 30.0);
    let min_count = (a + b - total).max(mean - max_deviation).max(1.0) as u64;
    let compute_term = |count: f64| {
        let log_probability = compute_log_binomial(a, count)
            + compute_log_binomial(total - a, b - count)
            - compute_log_binomial(total, b);
        count / total * libm::log(count / mean) * libm::exp(log_probability)
    };
    (min_count..=a.min(b).min(mean + max_deviation) as u64)
        .map(|count| compute_term(count as f64))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cross_tabulate(first: &[Label], second: &[Label]) -> CrossTabulation {
        CrossTabulation::from_labels(first, second, &vec![1.0; first.len()])
    }

    #[test]
    fn agreement_indices_match_scikit_learn() {
        let cross_tabulation = cross_tabulate(&[0, 0, 0, 1, 1, 1], &[0, 0, 1, 1, 2, 2]);
        assert!((cross_tabulation.compute_ari() - 8.0 / 33.0).abs() < 1e-9);
        assert!((cross_tabulation.compute_ami() - 0.298_792_458).abs() < 1e-8);
    }

    #[test]
    fn agreement_indices_ignore_label_permutation() {
        for cross_tabulation in
            [cross_tabulate(&[0, 0, 1, 2], &[2, 2, 0, 1]), cross_tabulate(&[0, 0], &[0, 0])]
        {
            assert!(
                (cross_tabulation.compute_ari() - 1.0).abs() < 1e-9
                    && (cross_tabulation.compute_ami() - 1.0).abs() < 1e-9
            );
        }
    }

    #[test]
    fn greedy_matching_assigns_distinct_labels() {
        assert_eq!(
            cross_tabulate(&[0, 0, 1, 1, 1, 2], &[1, 1, 0, 0, 0, 0]).match_clusters(),
            [1, 0, 2]
        );
    }
}
