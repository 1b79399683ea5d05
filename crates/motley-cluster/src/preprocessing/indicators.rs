//! One-hot encoding of mixed data: standardized numeric columns, followed by a centered and scaled
//! indicator column per level.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Sample, Standardizer};
use crate::linalg::matrix::Matrix;
use crate::linalg::sparse::SparseMatrix;

/// In robust preprocessing, a rarer level is scaled as if it had this proportion. Otherwise a few
/// rows would be farther from the rest than any real cluster is.
pub const RARE_LEVEL_PROPORTION: f64 = 0.1;
/// In robust preprocessing, [`IndicatorEncoder::fit_unscaled`] winsorizes numeric columns here.
const MAX_Z_SCORE: f64 = 2.5;
/// Only this many of a column's most frequent levels get an indicator.
const MAX_LEVEL_COUNT: usize = 200;
/// Up to this many indicators are encoded densely, which is cheap and has the same floating-point
/// rounding as the dense rows of other methods.
const MAX_DENSE_INDICATOR_COUNT: usize = 100;

/// A fitted one-hot encoder that also standardizes the numeric columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndicatorEncoder {
    pub standardizer: Standardizer,
    pub levels: Vec<Indicator>,
}

/// One level's indicator column, with the value `(indicator - proportion) * scale_factor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indicator {
    /// The index of the categorical column in a prepared row.
    pub column: usize,
    pub code: f32,
    pub proportion: f32,
    pub scale_factor: f32,
}

impl IndicatorEncoder {
    /// Fits an encoder that scales every indicator to unit variance.
    pub(crate) fn fit_standardized(sample: &Sample) -> Self {
        Self::fit(sample, |proportion, min_proportion| {
            (proportion * (1.0 - proportion)).max(min_proportion * (1.0 - min_proportion))
        })
    }

    /// Fits an encoder that divides every indicator by the square root of its proportion, as in
    /// FAMD (Pagès, 2004).
    pub fn fit_famd(sample: &Sample) -> Self {
        Self::fit(sample, f64::max)
    }

    /// Fits an encoder that scales all indicators alike. Two different levels are then as far apart
    /// as two values that differ by two standard deviations (Gelman, 2008), and a rare level does not
    /// isolate its rows.
    pub(crate) fn fit_unscaled(sample: &Sample) -> Self {
        let standardizer = match sample.is_robust {
            true => Standardizer::fit_winsorized(sample, MAX_Z_SCORE),
            false => Standardizer::fit(sample),
        };
        Self { standardizer, ..Self::fit(sample, |_, _| 0.5) }
    }

    fn fit(sample: &Sample, compute_squared_divisor: impl Fn(f64, f64) -> f64) -> Self {
        let min_proportion = if sample.is_robust { RARE_LEVEL_PROPORTION } else { 0.0 };
        let mut levels = Vec::new();
        for column in sample.numeric_column_count()..sample.rows.column_count() {
            let weight = f64::from(sample.column_weights[column]);
            let proportions = sample.compute_level_proportions(column).into_iter().enumerate();
            let frequent_levels =
                proportions.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(MAX_LEVEL_COUNT);
            levels.extend(
                frequent_levels
                    .filter(|&(_, proportion)| proportion > 0.0 && proportion < 1.0)
                    .map(|(code, proportion)| Indicator {
                        column,
                        code: code as f32,
                        proportion: proportion as f32,
                        scale_factor: (weight / compute_squared_divisor(proportion, min_proportion))
                            .sqrt() as f32,
                    }),
            );
        }
        Self { standardizer: Standardizer::fit(sample), levels }
    }

    /// Encodes `prepared_rows` as a dense matrix. A missing categorical value is NaN in each of its
    /// indicators.
    pub fn transform(&self, prepared_rows: &Matrix) -> Matrix {
        let numeric_count = self.standardizer.numeric_column_count();
        prepared_rows.map_rows((numeric_count + self.levels.len()).max(1), |row, output| {
            self.standardizer.write_standardized(row, output);
            for (output, level) in output[numeric_count..].iter_mut().zip(&self.levels) {
                let code = row[level.column];
                let indicator = if code.is_nan() { code } else { f32::from(code == level.code) };
                *output = (indicator - level.proportion) * level.scale_factor;
            }
        })
    }

    /// Encodes `prepared_rows` as a sparse matrix, with missing values imputed as 0.
    pub(crate) fn transform_sparse(&self, prepared_rows: &Matrix) -> SparseMatrix {
        match self.levels.len() {
            ..=MAX_DENSE_INDICATOR_COUNT => {
                SparseMatrix::from(&self.transform(prepared_rows).with_missing_as_zero())
            }
            _ => self.transform_relative_to_mode(prepared_rows),
        }
    }

    /// Encodes each row as its differences from a baseline row that has the most frequent level of
    /// every categorical column.
    fn transform_relative_to_mode(&self, prepared_rows: &Matrix) -> SparseMatrix {
        let numeric_count = self.standardizer.numeric_column_count();
        let (mut baseline, mut blocks) = (vec![0.0; numeric_count], Vec::new());
        for levels in self.levels.chunk_by(|a, b| a.column == b.column) {
            let compute_baseline_cell = |(index, level): (usize, &Indicator)| {
                (f64::from(index == 0) - f64::from(level.proportion))
                    * f64::from(level.scale_factor)
            };
            blocks.push(IndicatorBlock::new(levels, baseline.len()));
            baseline.extend(levels.iter().enumerate().map(compute_baseline_cell));
        }
        baseline.resize(baseline.len().max(1), 0.0);
        SparseMatrix::new(baseline.clone(), prepared_rows, |row, entries| {
            let standardized_cells =
                self.standardizer.iter_standardized(row).map(f64::from).enumerate();
            entries.extend(standardized_cells.filter(|(_, cell)| !cell.is_nan()));
            for block in blocks.iter().filter(|block| row[block.column] != block.mode_code) {
                let (code, IndicatorBlock { levels, start_index, indices_by_code, .. }) =
                    (row[block.column], block);
                if code.is_nan() {
                    entries.extend(
                        (*start_index..start_index + levels.len())
                            .map(|index| (index, -baseline[index])),
                    );
                    continue;
                }
                entries.push((*start_index, -f64::from(levels[0].scale_factor)));
                let level_index = indices_by_code.get(code as usize).copied().flatten();
                entries.extend(
                    level_index
                        .map(|index| (start_index + index, levels[index].scale_factor.into())),
                );
            }
        })
    }
}

/// The indicators of one categorical column.
struct IndicatorBlock<'a> {
    column: usize,
    mode_code: f32,
    levels: &'a [Indicator],
    /// The index of the first of these indicators in an encoded row.
    start_index: usize,
    /// For each level code, its index in `levels`.
    indices_by_code: Vec<Option<usize>>,
}

impl<'a> IndicatorBlock<'a> {
    fn new(levels: &'a [Indicator], start_index: usize) -> Self {
        let mut indices_by_code = Vec::new();
        for (index, level) in levels.iter().enumerate() {
            indices_by_code.resize(indices_by_code.len().max(level.code as usize + 1), None);
            indices_by_code[level.code as usize] = Some(index);
        }
        Self {
            column: levels[0].column,
            mode_code: levels[0].code,
            levels,
            start_index,
            indices_by_code,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sparse_encoding_matches_dense_encoding() {
        let create_indicator = |code, proportion, scale_factor| Indicator {
            column: 1,
            code,
            proportion,
            scale_factor,
        };
        let indicators = IndicatorEncoder {
            standardizer: Standardizer { means_and_factors: vec![(0.5, 4.0)], bounds: None },
            levels: vec![create_indicator(2.0, 0.75, 2.0), create_indicator(0.0, 0.25, 8.0)],
        };
        let rows = Matrix::from_rows(2, [[1.0, 2.0], [0.0, 0.0], [f32::NAN; 2], [0.5, 7.0]]);
        let (dense_rows, sparse_rows) = (
            indicators.transform(&rows).with_missing_as_zero(),
            indicators.transform_relative_to_mode(&rows),
        );
        for (expected, entries) in dense_rows.iter().zip(sparse_rows.iter()) {
            let mut row = sparse_rows.baseline.clone();
            for &(column, delta) in entries {
                row[column] += delta;
            }
            assert_eq!(row, expected.iter().map(|&cell| f64::from(cell)).collect_vec());
        }
    }
}
