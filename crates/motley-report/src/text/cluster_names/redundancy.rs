//! Detects pairs of name parts that carry the same information.

use itertools::Itertools;
use motley_table::data::{Column, Kind};

use super::NamePart;
use super::conditions::Contrast;

/// The absolute correlation at or above which two parts are redundant.
const MIN_REDUNDANT_CORRELATION: f64 = 0.95;

/// Returns whether the two `parts` are almost perfectly correlated in the rows of `contrast`.
/// Ordered columns are compared within the cluster, because clustering itself correlates all used
/// columns.
pub(super) fn are_redundant(
    parts: [&NamePart; 2],
    columns: &[&Column],
    contrast: Contrast,
) -> bool {
    let [first, second] = parts.map(|part| columns[part.get_columns().start]);
    let pairs = match [first, second].map(|column| column.kind == Kind::Category) {
        [true, true] => (contrast.cluster_rows.iter().chain(contrast.other_rows))
            .map(|&(row, _)| parts.map(|part| part.matches_row(columns, row).into()))
            .collect_vec(),
        [false, false] => (contrast.cluster_rows.iter())
            .filter_map(|&(row, _)| Some([first.values.get(row)?, second.values.get(row)?]))
            .collect_vec(),
        _ => return false,
    };
    compute_correlation(&pairs).abs() >= MIN_REDUNDANT_CORRELATION
}

/// Returns the Pearson correlation of `pairs`.
fn compute_correlation(pairs: &[[f64; 2]]) -> f64 {
    let means =
        [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
    let sum_cross_products = |a: usize, b: usize| {
        pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum::<f64>()
    };
    sum_cross_products(0, 1) / (sum_cross_products(0, 0) * sum_cross_products(1, 1)).sqrt()
}
