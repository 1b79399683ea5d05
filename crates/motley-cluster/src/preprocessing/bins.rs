//! Discretization of numeric columns by one-dimensional k-means, for methods that accept only
//! categorical data.

use serde::{Deserialize, Serialize};

use super::Sample;
use crate::algorithms::natural_breaks::OptimalIntervals;
use crate::linalg::matrix::Matrix;

/// An automatic bin count is the smallest that retains this proportion of the column's variance.
const MIN_RETAINED_VARIANCE: f64 = 0.9;
const MAX_AUTOMATIC_BIN_COUNT: usize = 10;

/// The number of bins per numeric column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinCount {
    Fixed(usize),
    /// Selected separately for each column, from the variance that its bins retain.
    Automatic,
}

/// Fitted bin edges. For each numeric column, `edges` holds the lower bound of every bin except the
/// first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bins {
    pub edges: Vec<Vec<f32>>,
}

impl Bins {
    /// Fits `bin_count` bins to each numeric column of `sample` by k-means. A column with fixed
    /// edges keeps them.
    pub(crate) fn fit(sample: &Sample, bin_count: BinCount) -> Self {
        let compute_k_means_edges = |column| match bin_count {
            BinCount::Fixed(bin_count) => {
                OptimalIntervals::new(sample.iter_observed(column), bin_count)
                    .compute_edges(bin_count)
            }
            BinCount::Automatic => {
                let intervals =
                    OptimalIntervals::new(sample.iter_observed(column), MAX_AUTOMATIC_BIN_COUNT);
                intervals
                    .compute_edges(intervals.count_intervals_for_variance(MIN_RETAINED_VARIANCE))
            }
        };
        let fixed_edges = sample.scales.iter().map(|scale| scale.fixed_edges.clone()).enumerate();
        Self {
            edges: fixed_edges
                .map(|(column, fixed_edges)| {
                    fixed_edges.unwrap_or_else(|| compute_k_means_edges(column))
                })
                .collect(),
        }
    }

    /// Returns `prepared_rows` with each numeric value replaced by its bin index. Missing values
    /// stay NaN.
    pub(crate) fn transform(&self, prepared_rows: &Matrix) -> Matrix {
        prepared_rows.map_rows(prepared_rows.column_count(), |row, binned_row| {
            binned_row.copy_from_slice(row);
            for (cell, edges) in
                binned_row.iter_mut().zip(&self.edges).filter(|(cell, _)| !cell.is_nan())
            {
                *cell = edges.partition_point(|edge| edge <= cell) as f32;
            }
        })
    }
}
