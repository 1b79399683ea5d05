//! Identifies the columns that are most associated with a clustering.

use itertools::Itertools;

use crate::labels::Label;
use crate::preprocessing::{BinCount, Bins, Sample};
use crate::stats::information::DiscreteColumn;

const BIN_COUNT: usize = 6;
/// Maximum number of top columns that are reported.
const MAX_TOP_COLUMN_COUNT: usize = 3;
/// A top column must exceed this proportion of the best column's mutual information.
const MIN_RELATIVE_INFORMATION: f64 = 0.5;

/// Discretizes every column of `sample`: numeric columns are binned, and the rarest levels of a
/// categorical column are merged.
pub(crate) fn discretize_columns(sample: &Sample) -> Vec<DiscreteColumn> {
    let rows = Bins::fit(sample, BinCount::Fixed(BIN_COUNT)).transform(&sample.rows);
    let binned_sample = sample.with_rows(rows, sample.weights.clone(), sample.frequencies.clone());
    (0..binned_sample.rows.column_count())
        .map(|column| encode_column(&binned_sample, column))
        .collect()
}

/// Returns the prepared-row indices of the columns with the highest mutual information with
/// `labels`, in descending order.
pub fn find_top_columns(sample: &Sample, labels: &[Label]) -> Vec<usize> {
    let cluster_column = DiscreteColumn::from_labels(labels);
    let compute_information = |column: &DiscreteColumn| {
        cluster_column.compute_association(column, &sample.weights).compute_corrected_information()
    };
    let information = discretize_columns(sample).iter().map(compute_information).collect_vec();
    let ranked_columns = (0..information.len())
        .sorted_by(|&a, &b| information[b].total_cmp(&information[a]))
        .collect_vec();
    ranked_columns
        .iter()
        .copied()
        .take(MAX_TOP_COLUMN_COUNT)
        .filter(|&index| {
            information[index] > MIN_RELATIVE_INFORMATION * information[ranked_columns[0]]
        })
        .collect()
}

/// Encodes a column whose cells are integer codes, merging its rarest levels.
fn encode_column(sample: &Sample, column: usize) -> DiscreteColumn {
    let codes = sample.rank_levels_by_frequency(column);
    let encode_cell =
        |cell: f32| codes.get(cell as usize).copied().flatten().filter(|_| !cell.is_nan());
    DiscreteColumn::from_cells(
        sample.rows.iter_column(column).map(|cell| encode_cell(cell).map_or(f32::NAN, f32::from)),
    )
}
