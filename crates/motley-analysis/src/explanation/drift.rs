//! Drift: the change in a baseline statistic from a model's training table to another table.

use itertools::Itertools;
use motley_cluster::model::{SavedStatistic, StatisticKind};

use super::{ClusteredTable, baseline, compute_standardized_difference};

/// The minimum absolute standardized difference that counts as drift: a small effect in the terms
/// of Cohen (1988).
const MIN_DRIFT_EFFECT_SIZE: f64 = 0.2;
/// The two-sided critical z-score at a significance level of about 1%.
const DRIFT_CRITICAL_Z: f64 = 2.6;
/// An absolute standardized difference below this is rounding error.
const DIFFERENCE_TOLERANCE: f64 = 1e-9;

/// A statistic of a model's training table, and the same statistic of the current table.
pub struct StatisticChange<'a> {
    pub saved_statistic: &'a SavedStatistic,
    pub current_statistic: SavedStatistic,
}

impl<'a> StatisticChange<'a> {
    /// Recomputes `saved_statistic` on `table`, which has `cluster_count` clusters. Returns `None`
    /// if `table` lacks the column or has no values in it.
    pub fn new(
        saved_statistic: &'a SavedStatistic,
        table: ClusteredTable,
        cluster_count: usize,
    ) -> Option<Self> {
        let current_statistic = baseline::compute_statistic(
            table,
            &saved_statistic.column,
            saved_statistic.kind.clone(),
            cluster_count,
        )?;
        Some(Self { saved_statistic, current_statistic })
    }

    /// Computes the standardized difference over all rows, positive if the current value is higher.
    /// Returns `None` for a survival statistic or an undefined difference.
    pub fn compute_signed_difference(&self) -> Option<f64> {
        if matches!(self.saved_statistic.kind, StatisticKind::Survival(_)) {
            return None;
        }
        let get_moments =
            |statistic: &SavedStatistic| Some(((*statistic.values.last()?)?, statistic.variance));
        let (saved_moments, current_moments) =
            (get_moments(self.saved_statistic)?, get_moments(&self.current_statistic)?);
        let magnitude =
            compute_standardized_difference([saved_moments, current_moments].into_iter())?;
        magnitude.is_finite().then(|| magnitude.copysign(current_moments.0 - saved_moments.0))
    }

    /// Returns the standardized difference if it reaches both the minimum effect size and the
    /// critical z-score.
    pub fn detect_drift(&self) -> Option<f64> {
        let sizes = [self.saved_statistic, &self.current_statistic]
            .map(|statistic| statistic.effective_size.unwrap_or(statistic.row_count as f64));
        let standard_error = (1.0 / sizes[0] + 1.0 / sizes[1]).sqrt();
        self.compute_signed_difference().filter(|difference| {
            difference.abs() >= MIN_DRIFT_EFFECT_SIZE.max(DRIFT_CRITICAL_Z * standard_error)
        })
    }

    /// Returns whether the row count and the value over all rows are the same in both tables.
    pub fn is_unchanged(&self) -> bool {
        self.current_statistic.row_count == self.saved_statistic.row_count
            && self
                .compute_signed_difference()
                .is_none_or(|difference| difference.abs() < DIFFERENCE_TOLERANCE)
    }
}

/// Returns each column that has drifted in any of `changes`, with its largest standardized
/// difference, in descending order of magnitude.
pub fn find_drifted_columns<'a>(
    changes: impl Iterator<Item = &'a StatisticChange<'a>>,
) -> Vec<(String, f64)> {
    changes
        .filter_map(|change| Some((change.saved_statistic.column.clone(), change.detect_drift()?)))
        .sorted_by(|a, b| b.1.abs().total_cmp(&a.1.abs()))
        .unique_by(|(column, _)| column.clone())
        .collect()
}
