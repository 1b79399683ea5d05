//! Exclusion of rows from clustering.

use std::iter::repeat;

use itertools::Itertools;
use motley_table::filter::find_failing_rows;
use motley_table::read::{ParsedColumn, SourceTable};
use serde::{Deserialize, Serialize};

use crate::settings::{Settings, ValidationError};

/// The reason that a row is excluded from clustering.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExclusionReason {
    Filtered,
    Manual,
    /// The row is a total of other rows.
    TotalRow,
    Hidden,
    /// The row's survey weight is 0.
    ZeroWeight,
}

impl ExclusionReason {
    /// Every variant, in declaration order.
    pub const ALL: [Self; 5] =
        [Self::Filtered, Self::Manual, Self::TotalRow, Self::Hidden, Self::ZeroWeight];

    /// Returns the exclusion reason of each row of `source_table`, or an empty vector if there are no
    /// filters and no manually excluded, total or hidden rows to exclude. `manual_rows` are the
    /// indices of the rows in [`Settings::set_aside`].
    ///
    /// # Errors
    /// Returns [`ValidationError::InvalidFilter`] if a filter does not apply to its column.
    pub(super) fn compute_for_rows(
        source_table: &SourceTable,
        columns: &[ParsedColumn],
        settings: &Settings,
        manual_rows: &[usize],
    ) -> Result<Vec<Option<Self>>, ValidationError> {
        let total_rows = source_table.layout().total_rows.iter().filter(|_| !settings.keep_totals);
        let hidden_rows = source_table.layout().hidden_rows.iter().filter(|_| settings.skip_hidden);
        let layout_exclusions = total_rows
            .zip(repeat(Self::TotalRow))
            .chain(hidden_rows.zip(repeat(Self::Hidden)))
            .collect_vec();
        if settings.filters.is_empty()
            && settings.set_aside.is_empty()
            && layout_exclusions.is_empty()
        {
            return Ok(Vec::new());
        }
        let mut exclusions = vec![None; source_table.row_count()];
        for (&row, reason) in layout_exclusions {
            exclusions[row as usize] = Some(reason);
        }
        for &row in manual_rows {
            exclusions[row] = Some(Self::Manual);
        }
        for row in find_failing_rows(&settings.filters, source_table, columns)? {
            exclusions[row] = Some(Self::Filtered);
        }
        Ok(exclusions)
    }
}
