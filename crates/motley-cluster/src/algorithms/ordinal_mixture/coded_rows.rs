//! The training data of an ordinal mixture, stored as the cells that differ from their column's
//! mode.

use std::ops::Range;

use itertools::Itertools;

use crate::labels::sum_weights_by_cluster;
use crate::linalg::{argmax, sum_as_f64};
use crate::stats::information::{DiscreteColumn, compute_total_entropy};
use crate::stats::normal::compute_normal_scores;

/// One input column of an ordinal mixture.
pub(crate) struct CodedColumn {
    pub codes: DiscreteColumn,
    pub is_ordered: bool,
    /// The factor by which the column's log-likelihood is multiplied.
    pub weight: f32,
}

/// The marginal distribution of one column, and its position in the tables of all levels.
pub(super) struct ColumnLayout {
    /// The indices of the column's levels. The index `levels.end` stands for a missing value.
    pub levels: Range<usize>,
    /// The index of the most frequent level.
    pub mode: usize,
    /// The proportion of each level, which is always positive.
    pub proportions: Vec<f32>,
    /// The normal score of each level, if the column is ordered.
    pub scores: Option<Vec<f32>>,
    /// The weighted log-likelihood of the column under `proportions`.
    pub log_likelihood: f64,
    pub weight: f32,
}

/// Weighted rows of discrete columns.
pub(crate) struct CodedRows {
    pub(super) columns: Vec<ColumnLayout>,
    pub(super) rows: Vec<CodedRow>,
    /// The total weight of the rows, which is the n of BIC.
    pub sample_size: f64,
}

/// One row of [`CodedRows`].
#[derive(Default)]
pub(super) struct CodedRow {
    pub weight: f32,
    /// The level index of each cell that is not its column's mode, including missing cells.
    pub levels: Vec<u32>,
    pub missing_columns: Vec<u32>,
}

/// The weight of a level that has no rows, which keeps its logarithm finite.
const EMPTY_LEVEL_WEIGHT: f64 = 1e-3;

impl CodedRows {
    /// Stores `columns` with the row `weights`, which must sum to the effective sample size.
    pub(crate) fn new(columns: &[CodedColumn], weights: &[f32]) -> Self {
        let create_row = |&weight| CodedRow { weight, ..CodedRow::default() };
        let (mut rows, mut layouts) = (weights.iter().map(create_row).collect_vec(), Vec::new());
        for (column_index, column) in columns.iter().enumerate() {
            let first_level = layouts.last().map_or(0, |last: &ColumnLayout| last.levels.end + 1);
            let layout = ColumnLayout::new(column, weights, first_level);
            for (row, &code) in rows.iter_mut().zip(&column.codes.codes) {
                let level = first_level + usize::from(code);
                if level != layout.mode {
                    row.levels.push(level as u32);
                }
                if level == layout.levels.end {
                    row.missing_columns.push(column_index as u32);
                }
            }
            layouts.push(layout);
        }
        Self { columns: layouts, rows, sample_size: sum_as_f64(weights) }
    }

    /// Returns the length of a table with one entry per level, including the missing values.
    pub(super) fn count_levels(&self) -> usize {
        self.columns.last().map_or(0, |last| last.levels.end + 1)
    }
}

impl ColumnLayout {
    fn new(column: &CodedColumn, weights: &[f32], first_level: usize) -> Self {
        let mut level_weights = sum_weights_by_cluster(&column.codes.codes, weights);
        level_weights.resize(column.codes.level_count, 0.0);
        let level_weights =
            level_weights.iter().map(|weight| weight.max(EMPTY_LEVEL_WEIGHT)).collect_vec();
        let total_weight: f64 = level_weights.iter().sum();
        Self {
            levels: first_level..first_level + level_weights.len(),
            mode: first_level + argmax(&level_weights),
            proportions: level_weights.iter().map(|w| (w / total_weight) as f32).collect(),
            scores: column.is_ordered.then(|| compute_normal_scores(&level_weights)),
            log_likelihood: -f64::from(column.weight) * compute_total_entropy(&level_weights),
            weight: column.weight,
        }
    }
}
