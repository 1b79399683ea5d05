//! Validation and conversion of a column of survey weights.

use motley_table::data::{Column, RowWeights};
use motley_table::line_numbers::LineNumbers;
use motley_table::read::SourceTable;

use super::ExclusionReason;
use crate::settings::{InvalidWeight, RowWeightError};

/// Reads row weights from `column`. Rows with an entry in `exclusions` need no weight, and rows
/// of weight 0 are added to `exclusions`.
///
/// # Errors
/// Returns an error if `column` is not numeric, or if an included
/// row's weight is missing, negative or above 1e15.
pub(crate) fn read_row_weights(
    source_table: &SourceTable,
    column: &Column,
    exclusions: &mut Vec<Option<ExclusionReason>>,
) -> Result<RowWeights, RowWeightError> {
    if !column.has_numeric_values() {
        return Err(RowWeightError::NotNumeric);
    }
    let get_weight = |row: usize| column.get_number(row).map(|value| value as f32);
    let included_rows = (0..source_table.row_count())
        .filter(|&row| exclusions.get(row).is_none_or(Option::is_none))
        .collect::<Vec<_>>();
    let find_error = |weight: Option<f32>| match weight {
        None => Some(InvalidWeight::Missing),
        Some(weight) if weight < 0.0 => Some(InvalidWeight::Negative),
        Some(weight) => (weight > 1e15).then_some(InvalidWeight::TooLarge),
    };
    if let Some(first_error) = included_rows.iter().find_map(|&row| find_error(get_weight(row))) {
        let rows =
            included_rows.iter().filter(|&&row| find_error(get_weight(row)) == Some(first_error));
        let lines = LineNumbers::new(rows.map(|&row| source_table.get_line_number(row)))
            .expect("the row of `first_error` must be in `rows`");
        return Err(RowWeightError::InvalidValues(first_error, lines));
    }
    let mut weights = vec![None; source_table.row_count()];
    for row in included_rows {
        weights[row] = get_weight(row).filter(|weight| weight.is_normal());
        if weights[row].is_none() {
            exclusions.resize(source_table.row_count(), None);
            exclusions[row] = Some(ExclusionReason::ZeroWeight);
        }
    }
    // Excluded rows get the mean weight, which leaves the overall scale unchanged.
    let valid_weights = weights.iter().flatten().copied().map(f64::from);
    let mean = (valid_weights.clone().sum::<f64>() / valid_weights.count() as f64) as f32;
    Ok(RowWeights::new(
        weights
            .iter()
            .map(|weight| weight.unwrap_or(if mean.is_normal() { mean } else { 1.0 }))
            .collect(),
    ))
}
