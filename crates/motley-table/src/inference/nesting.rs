//! Tests whether the levels of one column determine those of another.

use itertools::Itertools;

use crate::data::{Column, MISSING_CODE, Values};

/// With fewer rows per level, a column would determine any other by chance.
const MIN_ROWS_PER_LEVEL: usize = 3;
/// One row in this many may disagree, as towns in two regions can share a name.
const ROWS_PER_TOLERATED_MISMATCH: usize = 20;

/// Returns whether each level of `fine_column` lies within one level of `coarse_column`.
pub(super) fn is_nested_in(fine_column: &Column, coarse_column: &Column) -> bool {
    let (Values::Levels { codes: fine_codes, levels }, Values::Levels { codes: coarse_codes, .. }) =
        (&fine_column.values, &coarse_column.values)
    else {
        return false;
    };
    if levels.len() < coarse_column.levels().len() {
        return false;
    }
    let pairs = fine_codes.iter().zip(coarse_codes);
    let mut pair_counts = foldhash::HashMap::<_, usize>::default();
    for pair in pairs.filter(|&(&fine, &coarse)| fine != MISSING_CODE && coarse != MISSING_CODE) {
        *pair_counts.entry(pair).or_default() += 1;
    }
    let row_count: usize = pair_counts.values().sum();
    let majorities =
        pair_counts.iter().map(|(&(fine, _), &count)| (fine, count)).into_grouping_map().max();
    let sizes =
        pair_counts.iter().map(|(&(_, coarse), &count)| (coarse, count)).into_grouping_map().sum();
    let mismatch_count = row_count - majorities.values().sum::<usize>();
    let non_modal_count = row_count - sizes.values().max().unwrap_or(&0);
    row_count >= MIN_ROWS_PER_LEVEL * majorities.len()
        && non_modal_count >= ROWS_PER_TOLERATED_MISMATCH / 2
        && mismatch_count * ROWS_PER_TOLERATED_MISMATCH <= non_modal_count
}
