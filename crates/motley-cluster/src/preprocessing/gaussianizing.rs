//! The input transform of a Gaussian mixture: makes numeric columns approximately normal and limits
//! the number of levels per categorical column.

use serde::{Deserialize, Serialize};

use super::TailCompression;
use crate::linalg::matrix::Matrix;
use crate::stats::information::DiscreteColumn;

/// A fitted transform from prepared rows to the numeric and categorical columns of a Gaussian
/// mixture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaussianizingTransform {
    pub numeric_transforms: Vec<NumericTransform>,
    pub categorical_transforms: Vec<CategoricalTransform>,
}

/// A fitted transform that makes one numeric column approximately standard normal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumericTransform {
    /// The index of the source column in a prepared row.
    pub column: usize,
    /// A value that is far more frequent than any other. It is treated as missing in this column.
    pub point_mass: Option<f32>,
    /// The tail compression to invert first, since it would distort Gaussian tails.
    pub tail_compression: Option<TailCompression>,
    pub monotonic_transform: MonotonicTransform,
    /// Transformed values outside these bounds are outliers and are treated as missing.
    pub bounds: Option<(f64, f64)>,
    pub mean: f64,
    pub standard_deviation: f64,
}

/// A non-decreasing function that is applied before standardization.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MonotonicTransform {
    Identity,
    /// `ln(value - origin)`, with the given origin.
    Log(f64),
    /// Linear interpolation between knots, which are (value, normal score) pairs in ascending
    /// order.
    NormalScores(Vec<(f64, f64)>),
}

/// Derives a categorical column from the cell at index `column` of a prepared row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CategoricalTransform {
    /// Recodes a categorical column. `codes` holds the new code of each level seen in training.
    Levels { column: usize, codes: Vec<Option<u16>> },
    /// Indicates whether a numeric cell equals `value`.
    PointMass { column: usize, value: f32 },
    /// Bins a numeric column. `edges` are the inclusive upper bounds, in ascending order.
    Bins { column: usize, edges: Vec<f32> },
}

impl GaussianizingTransform {
    /// Returns the transformed `prepared_rows`: numeric columns first, with NaN for missing values.
    pub(crate) fn transform(&self, prepared_rows: &Matrix) -> Matrix {
        // Column-major order keeps the branch on the transform type predictable.
        let mut rows = Matrix::zeros(
            self.numeric_transforms.len() + self.categorical_transforms.len(),
            prepared_rows.len(),
        );
        for (column_index, transform) in self.numeric_transforms.iter().enumerate() {
            rows.set_column(
                column_index,
                prepared_rows.iter().map(|row| transform.transform_cell(row).unwrap_or(f32::NAN)),
            );
        }
        for (column_index, transform) in
            (self.numeric_transforms.len()..).zip(&self.categorical_transforms)
        {
            rows.set_column(
                column_index,
                prepared_rows.iter().map(|row| transform.transform_cell(row).unwrap_or(f32::NAN)),
            );
        }
        rows
    }
}

impl NumericTransform {
    /// Returns the standardized value of this column in `row`, or `None` if it is missing, the
    /// point mass or an outlier.
    fn transform_cell(&self, row: &[f32]) -> Option<f32> {
        let is_within_bounds =
            |value: &f64| self.bounds.is_none_or(|(low, high)| (low..=high).contains(value));
        let value = self.compute_unstandardized(row).filter(is_within_bounds)?;
        Some(((value - self.mean) / self.standard_deviation) as f32)
    }

    /// Returns the derivative of [`Self::transform_cell`] with respect to the uncompressed value, or
    /// `None` where that has no value or is flat.
    pub(crate) fn compute_slope(&self, row: &[f32]) -> Option<f64> {
        let value = self.transform_cell(row).and(self.read_uncompressed_value(row))?;
        let slope = self.monotonic_transform.compute_slope(value) / self.standard_deviation;
        (slope > 0.0).then_some(slope)
    }

    /// Returns the value of this column in `row` after the monotonic transform, or `None` if it is
    /// missing, the point mass or not finite.
    pub(crate) fn compute_unstandardized(&self, row: &[f32]) -> Option<f64> {
        let value = self.read_uncompressed_value(row)?;
        Some(self.monotonic_transform.transform(value)).filter(|value| value.is_finite())
    }

    fn read_uncompressed_value(&self, row: &[f32]) -> Option<f64> {
        let cell = Some(row[self.column])
            .filter(|&cell| !cell.is_nan() && Some(cell) != self.point_mass)?;
        Some(self.tail_compression.as_ref().map_or(cell.into(), |tail_compression| {
            tail_compression.inverse_transform(cell.into())
        }))
    }
}

impl MonotonicTransform {
    fn transform(&self, value: f64) -> f64 {
        match self {
            Self::Identity => value,
            Self::Log(origin) => libm::log(value - origin),
            Self::NormalScores(knots) => {
                let upper_index = knots.partition_point(|&(knot, _)| knot < value);
                let (low, high) =
                    (knots[upper_index.saturating_sub(1)], knots[upper_index.min(knots.len() - 1)]);
                match high.0 - low.0 {
                    0.0 => low.1,
                    span => low.1 + (high.1 - low.1) * (value - low.0) / span,
                }
            }
        }
    }

    /// Returns the derivative at `value`. Outside the knots, it is that of the nearest interval.
    fn compute_slope(&self, value: f64) -> f64 {
        match self {
            Self::Identity => 1.0,
            Self::Log(origin) => 1.0 / (value - origin),
            Self::NormalScores(knots) => {
                let mut intervals = knots.array_windows();
                let interval = intervals.clone().find(|[_, high]| value <= high.0);
                (interval.or_else(|| intervals.next_back()))
                    .map_or(0.0, |[low, high]| (high.1 - low.1) / (high.0 - low.0))
            }
        }
    }
}

impl CategoricalTransform {
    /// Returns the index of the source column in a prepared row.
    pub(crate) fn get_column(&self) -> usize {
        let (Self::Levels { column, .. }
        | Self::PointMass { column, .. }
        | Self::Bins { column, .. }) = self;
        *column
    }

    /// Returns the number of codes that this transform can produce, which is at least 1.
    pub(crate) fn count_levels(&self) -> usize {
        match self {
            Self::Levels { codes, .. } => {
                codes.iter().flatten().max().map_or(1, |&code| usize::from(code) + 1)
            }
            Self::PointMass { .. } => 2,
            Self::Bins { edges, .. } => edges.len() + 1,
        }
    }

    /// Returns the code of each of `prepared_rows`.
    pub(crate) fn encode_column(&self, prepared_rows: &Matrix) -> DiscreteColumn {
        let level_count = self.count_levels();
        let encode_row =
            |row| self.transform_cell(row).map_or(level_count as u16, |code| code as u16);
        DiscreteColumn { codes: prepared_rows.iter().map(encode_row).collect(), level_count }
    }

    /// Returns the category code for `row`, or `None` if the cell is missing or its level is
    /// unseen.
    pub(crate) fn transform_cell(&self, row: &[f32]) -> Option<f32> {
        let cell = Some(row[self.get_column()]).filter(|cell| !cell.is_nan())?;
        match self {
            Self::Levels { codes, .. } => (*codes.get(cell as usize)?).map(f32::from),
            Self::PointMass { value, .. } => Some((cell == *value).into()),
            Self::Bins { edges, .. } => Some(edges.partition_point(|&edge| edge < cell) as f32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numeric_transform_interpolates_only_unmasked_values() {
        let transform = NumericTransform {
            column: 0,
            point_mass: Some(0.0),
            tail_compression: None,
            monotonic_transform: MonotonicTransform::NormalScores(vec![
                (1.0, -2.0),
                (2.0, 0.0),
                (4.0, 8.0),
            ]),
            bounds: Some((-5.0, 5.0)),
            mean: 0.0,
            standard_deviation: 2.0,
        };
        let cells = [0.0, 0.5, 1.5, 3.0, 4.0].map(|cell| transform.transform_cell(&[cell]));
        assert_eq!(cells, [None, Some(-1.0), Some(-0.5), Some(2.0), None]);
    }
}
