//! Compact summaries of a column's distribution, for display next to its name.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Column, Kind, MISSING_CODE, Values, find_min_max};

const MAX_BIN_COUNT: usize = 20;
const MAX_TOP_LEVEL_COUNT: usize = 8;

/// A compact summary of the distribution of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnSummary {
    /// Counts in equal-width bins. `min` and `max` are the formatted endpoints.
    Histogram { counts: Vec<usize>, min: String, max: String },
    /// The most frequent levels and the number of remaining levels. For an ordinal column, all
    /// levels in order.
    Levels { top_levels: Vec<LevelCount>, other_count: usize },
    /// No summary: an identifier, text or empty column.
    Empty,
}

/// A level and its row count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelCount {
    pub level: String,
    pub count: usize,
}

impl ColumnSummary {
    /// Summarizes `column` as a histogram or as level counts.
    pub fn from_column(column: &Column) -> Self {
        match &column.values {
            Values::Numbers(numbers) => Self::from_numbers(column, numbers),
            Values::Levels { levels, codes } if !levels.is_empty() => {
                let labels = levels.iter().map(|level| column.show_level(level).to_owned());
                Self::from_levels(&labels.collect_vec(), codes, column.kind == Kind::Ordered)
            }
            _ => Self::Empty,
        }
    }

    fn from_numbers(column: &Column, numbers: &[f64]) -> Self {
        let iter_observed = || numbers.iter().copied().filter(|number| !number.is_nan());
        let Some((min, max)) = find_min_max(iter_observed()) else { return Self::Empty };
        // Integers use an integer bin width, so that every bin covers the same number of possible
        // values.
        let (bin_count, width) = if iter_observed().all(|number| number.fract() == 0.0) {
            let width = ((max - min + 1.0) / MAX_BIN_COUNT as f64).ceil();
            ((((max - min) / width) as usize + 1).min(MAX_BIN_COUNT), width)
        } else {
            (if min == max { 1 } else { MAX_BIN_COUNT }, (max - min) / MAX_BIN_COUNT as f64)
        };
        let mut counts = vec![0; bin_count];
        for number in iter_observed() {
            counts[(((number - min) / width) as usize).min(bin_count - 1)] += 1;
        }
        Self::Histogram { counts, min: column.show(min), max: column.show(max) }
    }

    fn from_levels(levels: &[String], codes: &[u32], is_ordered: bool) -> Self {
        let mut counts = vec![0; levels.len()];
        for &code in codes.iter().filter(|&&code| code != MISSING_CODE) {
            counts[code as usize] += 1;
        }
        let mut level_counts = levels.iter().zip(counts).collect_vec();
        if !is_ordered {
            level_counts.sort_by_key(|&(_, count)| Reverse(count));
            level_counts.truncate(MAX_TOP_LEVEL_COUNT);
        }
        let other_count = levels.len() - level_counts.len();
        let top_levels = level_counts
            .into_iter()
            .map(|(level, count)| LevelCount { level: level.clone(), count });
        Self::Levels { top_levels: top_levels.collect(), other_count }
    }
}
