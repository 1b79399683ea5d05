//! Detects a pivot table of amounts, in which a blank means zero.

use itertools::Itertools;

use super::shapes::has_common_scale;
use crate::data::{Kind, compute_quantiles};
use crate::read::ParsedColumn;

const MIN_COLUMN_COUNT: usize = 4;
/// The proportions of blank cells from which blanks may be zeros, and from which they are.
const MIN_SUGGESTED_BLANK_PROPORTION: f64 = 0.1;
const MIN_INFERRED_BLANK_PROPORTION: f64 = 0.3;

/// The strength of the evidence that blanks are zeros.
pub(super) enum BlankEvidence {
    Strong,
    Weak,
}

/// Returns the columns whose blanks may be zeros, apart from those for which `is_inferred` holds.
///
/// They are most of the numeric columns, and hold positive amounts on one scale, with no zero. Amounts
/// are skewed to the right and approach zero, unlike ratings and most measurements.
pub(super) fn find_sparse_amounts(
    columns: &[ParsedColumn],
    is_inferred: impl Fn(usize) -> bool,
) -> Option<(Vec<usize>, BlankEvidence)> {
    // A column of small counts may have been typed as categorical.
    let is_numeric = |&index: &usize| {
        let column = &columns[index];
        !is_inferred(index)
            && column.semantic_type.is_none()
            && (column.kind == Kind::Number || column.levels() == ["1", "2"])
    };
    let numeric_columns = (0..columns.len()).filter(is_numeric).collect_vec();
    let is_sparse_amount = |&index: &usize| {
        columns[index].gaps() > 0 && columns[index].iter_numbers().all(|value| value > 0.0)
    };
    let block = numeric_columns.iter().copied().filter(is_sparse_amount).collect_vec();
    if block.len() < MIN_COLUMN_COUNT || 2 * block.len() <= numeric_columns.len() {
        return None;
    }
    let blank_count: usize = block.iter().map(|&index| columns[index].gaps()).sum();
    let cell_count = block.len() * columns[block[0]].values.row_count();
    let evidence = match blank_count as f64 / cell_count as f64 {
        MIN_INFERRED_BLANK_PROPORTION.. => BlankEvidence::Strong,
        MIN_SUGGESTED_BLANK_PROPORTION.. => BlankEvidence::Weak,
        _ => return None,
    };
    let quantiles = (block.iter())
        .filter_map(|&index| compute_quantiles(columns[index].iter_numbers(), [0.05, 0.5, 0.95]))
        .collect_vec();
    let is_amount = |&&[low, median, high]: &&[f64; 3]| {
        high >= 3.0 * low && high - median >= 1.5 * (median - low)
    };
    let are_amounts = 3 * quantiles.iter().filter(is_amount).count() >= 2 * block.len();
    (are_amounts && has_common_scale(quantiles.iter().map(|quantiles| quantiles[1])))
        .then_some((block, evidence))
}
