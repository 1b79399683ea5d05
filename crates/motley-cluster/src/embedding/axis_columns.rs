//! Finds the columns that the axes of a linear embedding follow, by which they are named.
//!
//! Cost: O(n·d) for n rows and d columns.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::linalg::argmax;
use crate::linalg::matrix::Matrix;
use crate::preprocessing::Sample;

const MAX_COLUMNS_PER_AXIS: usize = 2;
const MIN_ABSOLUTE_CORRELATION: f64 = 0.4;

/// A column that is associated with an axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AxisColumn {
    /// The column's index in a prepared row.
    pub column: usize,
    /// Pearson's correlation for a numeric column, and the correlation ratio for a categorical one.
    pub correlation: f64,
    /// For a categorical column: a row with the level that is most typical of the high end.
    pub high_row: Option<usize>,
}

/// The weighted sums over some rows of 1, x, y, x², y² and xy.
#[derive(Clone, Copy, Default)]
struct Moments([f64; 6]);

/// Returns the columns of `sample` that are most associated with each axis of `points`.
pub(super) fn find_axis_columns(sample: &Sample, points: &Matrix) -> [Vec<AxisColumn>; 2] {
    [0, 1].map(|axis| {
        (0..sample.rows.column_count())
            .filter(|&column| sample.column_weights[column] > 0.0)
            .map(|column| measure_association(sample, column, points, axis))
            .filter(|entry| entry.correlation.abs() >= MIN_ABSOLUTE_CORRELATION)
            .k_largest_by(MAX_COLUMNS_PER_AXIS, |a, b| {
                a.correlation.abs().total_cmp(&b.correlation.abs())
            })
            .collect()
    })
}

fn measure_association(sample: &Sample, column: usize, points: &Matrix, axis: usize) -> AxisColumn {
    let is_numeric = column < sample.numeric_column_count();
    let (mut total, mut levels) = (Moments::default(), Vec::new());
    let cells = izip!(sample.rows.iter_column(column), points.iter_column(axis), &sample.weights);
    for (cell, coordinate, &weight) in cells.filter(|(cell, ..)| !cell.is_nan()) {
        total.add_row(cell.into(), coordinate.into(), weight.into());
        if !is_numeric {
            levels.resize(levels.len().max(cell as usize + 1), Moments::default());
            levels[cell as usize].add_row(cell.into(), coordinate.into(), weight.into());
        }
    }
    let [xx, yy, xy] = total.compute_centered_products();
    let correlation = match is_numeric {
        true => xy / (xx * yy).sqrt(),
        false => {
            let within: f64 = levels.iter().map(|level| level.compute_centered_products()[1]).sum();
            (1.0 - within / yy).sqrt()
        }
    };
    let [total_weight, _, total_y, ..] = total.0;
    let compute_excess =
        |&Moments([weight, _, y, ..]): &Moments| y - weight * total_y / total_weight;
    let high_code = (!levels.is_empty()).then(|| argmax(levels.iter().map(compute_excess)) as f32);
    AxisColumn {
        column,
        correlation: if correlation.is_finite() { correlation } else { 0.0 },
        high_row: high_code
            .and_then(|code| sample.rows.iter_column(column).position(|cell| cell == code)),
    }
}

impl Moments {
    fn add_row(&mut self, x: f64, y: f64, weight: f64) {
        for (sum, term) in self.0.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]) {
            *sum += weight * term;
        }
    }

    /// Returns the sums of x², y² and xy about their means.
    fn compute_centered_products(self) -> [f64; 3] {
        let Self([weight, x, y, xx, yy, xy]) = self;
        let weight = weight.max(f64::MIN_POSITIVE);
        [xx - x * x / weight, yy - y * y / weight, xy - x * y / weight]
    }
}
