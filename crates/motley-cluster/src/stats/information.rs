//! Mutual information between two discrete columns, and the G test of independence.
//!
//! Cost: O(n + a·b) for n rows and columns of a and b levels.

use std::iter::Sum;

use itertools::Itertools;

use crate::labels::{Label, count_clusters, sum_weights_by_label_pair};

/// A column of codes below `level_count`. The code `level_count` represents a missing value.
#[derive(Clone)]
pub(crate) struct DiscreteColumn {
    pub codes: Vec<Label>,
    pub level_count: usize,
}

/// The strength of the dependence between two columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Association {
    /// The mutual information in nats, times the weight of the rows that are observed in both
    /// columns.
    pub information: f64,
    /// The degrees of freedom, counting only levels that occur.
    pub degrees_of_freedom: f64,
}

impl DiscreteColumn {
    /// Creates a column with one level per cluster of `labels`.
    pub(crate) fn from_labels(labels: &[Label]) -> Self {
        Self { codes: labels.to_vec(), level_count: count_clusters(labels) }
    }

    /// Creates a column from `cells`, which must be non-negative integers or NaN.
    pub(crate) fn from_cells(cells: impl Iterator<Item = f32> + Clone) -> Self {
        let level_count = cells.clone().fold(0.0, f32::max) as usize + 1;
        let encode_cell =
            |cell: f32| if cell.is_nan() { level_count as Label } else { cell as Label };
        Self { codes: cells.map(encode_cell).collect(), level_count }
    }

    /// Discretizes `cells`: the code of a cell is the number of the ascending `edges` below it.
    pub(crate) fn from_bins(cells: impl Iterator<Item = f32>, edges: &[f32]) -> Self {
        let level_count = edges.len() + 1;
        let encode_cell = |cell: f32| match cell.is_nan() {
            true => level_count as Label,
            false => edges.partition_point(|&edge| edge < cell) as Label,
        };
        Self { codes: cells.map(encode_cell).collect(), level_count }
    }

    /// Returns the weighted contingency table of this column (rows) by `other` (columns). The last
    /// row and column count missing values.
    pub(crate) fn cross_tabulate(&self, other: &Self, weights: &[f32]) -> Vec<Vec<f64>> {
        let code_counts = [self.level_count + 1, other.level_count + 1];
        sum_weights_by_label_pair(&self.codes, &other.codes, weights, code_counts)
    }

    /// Computes the mutual information with `other` over the rows that are observed in both.
    pub(crate) fn compute_association(&self, other: &Self, weights: &[f32]) -> Association {
        let contingency_table = self.cross_tabulate(other, weights);
        let observed_rows =
            contingency_table[..self.level_count].iter().map(|row| &row[..other.level_count]);
        let column_totals = (0..other.level_count)
            .map(|b| observed_rows.clone().map(|row| row[b]).sum())
            .collect_vec();
        let nonempty_row_count =
            observed_rows.clone().filter(|row| row.iter().any(|&count| count > 0.0)).count();
        let nonempty_column_count = column_totals.iter().filter(|&&count| count > 0.0).count();
        Association {
            information: compute_total_entropy(&column_totals)
                - observed_rows.map(compute_total_entropy).sum::<f64>(),
            degrees_of_freedom: (nonempty_row_count.saturating_sub(1)
                * nonempty_column_count.saturating_sub(1)) as f64,
        }
    }

    /// Returns the entropy in nats, times the weight of the non-missing rows.
    pub(crate) fn compute_entropy(&self, weights: &[f32]) -> f64 {
        self.compute_association(self, weights).information
    }
}

impl Association {
    /// Converts the G statistic to a z-score (Wilson and Hilferty, 1931).
    pub(crate) fn compute_z_score(self) -> f64 {
        let degrees_of_freedom = self.degrees_of_freedom.max(1.0);
        let (ratio, variance) =
            (2.0 * self.information / degrees_of_freedom, 2.0 / 9.0 / degrees_of_freedom);
        (libm::cbrt(ratio) - 1.0 + variance) / variance.sqrt()
    }

    /// Returns the information minus its expected value under independence.
    pub(crate) fn compute_corrected_information(self) -> f64 {
        self.information - self.degrees_of_freedom / 2.0
    }

    /// Returns the information minus the BIC penalty for `sample_size` rows.
    pub(crate) fn compute_penalized_gain(self, sample_size: f64) -> f64 {
        self.information - self.degrees_of_freedom * libm::log(sample_size) / 2.0
    }
}

impl Sum for Association {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            information: sum.information + part.information,
            degrees_of_freedom: sum.degrees_of_freedom + part.degrees_of_freedom,
        })
    }
}

/// Returns the entropy of `counts` in nats, times their sum.
pub(crate) fn compute_total_entropy(counts: &[f64]) -> f64 {
    let total_count: f64 = counts.iter().sum();
    counts
        .iter()
        .filter(|&&count| count > 0.0)
        .map(|count| count * libm::log(total_count / count))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SciPy's `chi2_contingency([[30, 10], [10, 30]], correction=False, lambda_=0)` gives 20.93.
    #[test]
    fn g_statistic_of_observed_rows_matches_scipy() {
        let first = DiscreteColumn::from_cells([0.0, 0.0, 1.0, 1.0, f32::NAN].into_iter());
        let second = DiscreteColumn::from_bins([1.0, 7.0, 2.0, 9.0, 9.0].into_iter(), &[2.0]);
        let association = first.compute_association(&second, &[30.0, 10.0, 10.0, 30.0, 99.0]);
        assert!(
            (2.0 * association.information - 20.93).abs() < 0.005
                && association.degrees_of_freedom == 1.0
        );
    }
}
