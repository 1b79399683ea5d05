//! Principal component analysis of one-hot encoded mixed data.
//!
//! Cost: that of sparse PCA, in which only numeric cells and cells that differ from their column's
//! mode are stored.

use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::preprocessing::{IndicatorEncoder, Sample};
use crate::random::Seed;

/// Principal axes are deterministic, so the eigensolver always uses the same seed.
pub(super) const AXES_SEED: Seed = Seed(0);
const COMMUNALITY_AXIS_COUNT: usize = 5;

/// The principal axes of an encoded sample, and the coordinates of its rows on them.
pub struct FactorProjection {
    pub indicators: IndicatorEncoder,
    pub axes: PrincipalAxes,
    pub coordinates: Matrix,
}

impl FactorProjection {
    /// Fits `axis_count` axes of a factor analysis of mixed data (FAMD). It equals PCA if all
    /// columns are numeric, and multiple correspondence analysis if all are categorical.
    pub fn fit_famd(sample: &Sample, axis_count: usize, seed: Seed) -> Self {
        Self::fit(IndicatorEncoder::fit_famd(sample), sample, axis_count, seed)
    }

    /// Returns the variance of each column of `sample` that its leading FAMD axes explain.
    pub(crate) fn compute_communalities(sample: &Sample, seed: Seed) -> Vec<f64> {
        let Self { indicators, axes, .. } = Self::fit_famd(sample, COMMUNALITY_AXIS_COUNT, seed);
        let level_columns = indicators.levels.iter().map(|level| level.column);
        let columns = (0..sample.numeric_column_count()).chain(level_columns);
        let mut communalities = vec![0.0; sample.rows.column_count()];
        for (direction, variance) in axes.directions.iter().zip(&axes.variances) {
            for (column, &loading) in columns.clone().zip(direction) {
                communalities[column] += variance * f64::from(loading * loading);
            }
        }
        communalities
    }

    /// Fits `axis_count` principal axes of `sample`, encoded by `indicators`.
    pub(crate) fn fit(
        indicators: IndicatorEncoder,
        sample: &Sample,
        axis_count: usize,
        seed: Seed,
    ) -> Self {
        let rows = indicators.transform_sparse(&sample.rows);
        let axes = PrincipalAxes::fit_sparse(&rows, &sample.weights, axis_count, seed);
        Self { coordinates: axes.transform_sparse(&rows), indicators, axes }
    }
}
