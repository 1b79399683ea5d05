//! Standardization (z-scoring) of numeric columns.

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::linalg::matrix::Matrix;

/// Scales each numeric column to mean 0 and a variance equal to its column weight. Category codes
/// are unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standardizer {
    /// For each numeric column, the mean to subtract and the factor to multiply by.
    pub means_and_factors: Vec<(f32, f32)>,
    /// For each numeric column, the interval to which a cell is first limited, if any.
    pub bounds: Option<Vec<(f32, f32)>>,
}

impl Standardizer {
    /// Fits the weighted mean and variance of each numeric column of `sample`. A constant column
    /// maps to 0.
    pub fn fit(sample: &Sample) -> Self {
        let fit_column = |(column, &weight): (usize, &f32)| {
            let (mean, variance) = sample.compute_mean_and_variance(column);
            let factor = if variance > 1e-20 { (f64::from(weight) / variance).sqrt() } else { 0.0 };
            (mean as f32, factor as f32)
        };
        Self {
            means_and_factors: sample
                .get_numeric_weights()
                .iter()
                .enumerate()
                .map(fit_column)
                .collect(),
            bounds: None,
        }
    }

    /// Fits the mean and variance of each numeric column after winsorizing it at `max_z_score`
    /// standard deviations. The bounds are estimated twice, because outliers inflate the first
    /// estimate.
    pub(crate) fn fit_winsorized(sample: &Sample, max_z_score: f64) -> Self {
        let mut winsorized = sample.clone();
        let winsorize_column = |column: usize| {
            let mut bounds = (0.0, 0.0);
            for _ in 0..2 {
                let (mean, variance) = winsorized.compute_mean_and_variance(column);
                let radius = max_z_score * variance.sqrt();
                bounds = ((mean - radius) as f32, (mean + radius) as f32);
                let cells = sample.rows.iter_column(column);
                winsorized
                    .rows
                    .set_column(column, cells.map(|cell| cell.clamp(bounds.0, bounds.1)));
            }
            bounds
        };
        let bounds = (0..sample.numeric_column_count()).map(winsorize_column).collect();
        Self { bounds: Some(bounds), ..Self::fit(&winsorized) }
    }

    /// Returns the number of standardized columns.
    pub fn numeric_column_count(&self) -> usize {
        self.means_and_factors.len()
    }

    /// Returns `prepared_rows` with the numeric columns standardized.
    pub fn transform(&self, prepared_rows: &Matrix) -> Matrix {
        prepared_rows.map_rows(prepared_rows.column_count(), |row, output_row| {
            output_row.copy_from_slice(row);
            self.write_standardized(row, output_row);
        })
    }

    /// Writes the standardized numeric cells of `row` to the start of `output`.
    pub(crate) fn write_standardized(&self, row: &[f32], output: &mut [f32]) {
        for (output, cell) in output.iter_mut().zip(self.iter_standardized(row)) {
            *output = cell;
        }
    }

    /// Iterates over the standardized numeric cells of `row`.
    pub(crate) fn iter_standardized(&self, row: &[f32]) -> impl Iterator<Item = f32> {
        izip!(0.., row, &self.means_and_factors).map(|(column, &cell, (mean, factor))| {
            let bounds = self.bounds.as_ref().and_then(|bounds| bounds.get::<usize>(column));
            (bounds.map_or(cell, |&(low, high)| cell.clamp(low, high.max(low))) - mean) * factor
        })
    }
}
