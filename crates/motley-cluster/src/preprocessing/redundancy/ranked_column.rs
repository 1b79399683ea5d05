//! Rank-based test of whether one column is a relabeling or a monotonic transform of another.

use std::cmp::Ordering;

use itertools::Itertools;
use motley_table::data::{Column, Kind};

use super::kind::ROWS_PER_TOLERATED_MISMATCH;

/// A column is compared only if at least this many rows differ from its mode.
const MIN_NON_MODAL_ROWS: usize = 5;
/// A monotonic function of another column with fewer distinct values than this is a binning of it,
/// not a duplicate.
const MIN_DISTINCT_VALUES: usize = 10;
/// An ordinal column with this many levels, each a range of another's levels, is a recoding of it.
const MIN_RECODED_LEVELS: usize = 3;
/// The minimum mean number of rows per level. With fewer, any two columns would match one to one.
const MIN_ROWS_PER_LEVEL: usize = 3;
const MAX_PROBE_COUNT: usize = 16;

/// The dense ranks of a column's values in a sample of rows.
pub(crate) struct RankedColumn {
    kind: Kind,
    ranks: Vec<Option<u16>>,
    /// The row indices that have each rank.
    pub rows_by_rank: Vec<Vec<usize>>,
    /// Pairs of rows from opposite extremes of the column. Any duplicate column also differs within
    /// each pair.
    probe_pairs: Vec<(usize, usize)>,
    /// Bit i is set if the value rises, or falls, from the i-th row to the i-th last.
    rise_bits: u64,
    fall_bits: u64,
    /// The number of rows whose value is not the mode.
    non_modal_count: usize,
}

impl RankedColumn {
    /// Ranks the values of `column` in `rows`.
    pub(crate) fn new(column: &Column, rows: &[usize]) -> Self {
        let cells = rows
            .iter()
            .enumerate()
            .filter_map(|(index, &row)| Some((column.values.get(row)?, index)));
        let cells = cells.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let collect_row_indices =
            |tied_rows: &[(f64, usize)]| tied_rows.iter().map(|&(_, index)| index).collect_vec();
        let rows_by_rank = cells.chunk_by(|a, b| a.0 == b.0).map(collect_row_indices).collect_vec();
        let mut ranks = vec![None; rows.len()];
        for (rank, tied_rows) in (0..).zip(&rows_by_rank) {
            for &index in tied_rows {
                ranks[index] = Some(rank);
            }
        }
        let extreme_pairs =
            cells.iter().zip(cells.iter().rev()).take_while(|(low, high)| low.0 < high.0);
        let collect_order_bits = |ordering: Ordering| {
            let pairs = ranks.iter().zip(ranks.iter().rev()).take((ranks.len() / 2).min(64));
            pairs.fold(0, |bits, (&first, &last)| {
                bits << 1 | u64::from(first.zip(last).is_some_and(|(a, b)| a.cmp(&b) == ordering))
            })
        };
        Self {
            kind: column.kind,
            rise_bits: collect_order_bits(Ordering::Less),
            fall_bits: collect_order_bits(Ordering::Greater),
            probe_pairs: extreme_pairs
                .take(MAX_PROBE_COUNT)
                .map(|(low, high)| (low.1, high.1))
                .collect(),
            non_modal_count: cells.len() - rows_by_rank.iter().map(Vec::len).max().unwrap_or(0),
            ranks,
            rows_by_rank,
        }
    }

    /// Returns the number of sampled rows with a missing value.
    pub(crate) fn count_missing(&self) -> usize {
        self.ranks.len() - self.count_observed()
    }

    /// Returns whether this column is a relabeling, a recoding or a monotonic transform of `original`,
    /// and can be dropped in its favor.
    pub(crate) fn is_duplicate_of(&self, original: &Self) -> bool {
        let [coarse_column, fine_column] = if self.rows_by_rank.len() < original.rows_by_rank.len()
        {
            [self, original]
        } else {
            [original, self]
        };
        let max_mismatches = coarse_column.non_modal_count / ROWS_PER_TOLERATED_MISMATCH;
        let are_quantitative = self.kind.is_quantitative() && original.kind.is_quantitative();
        if coarse_column.non_modal_count < MIN_NON_MODAL_ROWS
            || are_quantitative && self.count_order_violations(original) > max_mismatches
            || !fine_column.passes_probe_test(coarse_column)
        {
            return false;
        }
        let is_relabeled = || {
            coarse_column.count_observed() >= MIN_ROWS_PER_LEVEL * coarse_column.rows_by_rank.len()
                && fine_column.rows_by_rank.len()
                    <= coarse_column.rows_by_rank.len() + max_mismatches
                && coarse_column.is_determinant_of(fine_column, max_mismatches)
                && fine_column.is_determinant_of(coarse_column, max_mismatches)
        };
        let is_rescaled = || {
            [false, true].into_iter().any(|is_decreasing| {
                coarse_column.is_monotonic_in(fine_column, is_decreasing, max_mismatches)
            })
        };
        let is_recoded = || {
            [self.kind, original.kind] == [Kind::Ordered; 2]
                && (MIN_RECODED_LEVELS..original.rows_by_rank.len())
                    .contains(&self.rows_by_rank.len())
                && original.is_determinant_of(self, max_mismatches)
                && is_rescaled()
        };
        let is_equivalent = if are_quantitative {
            is_rescaled()
                && (coarse_column.rows_by_rank.len() >= MIN_DISTINCT_VALUES || is_relabeled())
        } else {
            is_relabeled() || is_recoded()
        };
        is_equivalent && original.has_coverage_of(self)
    }

    /// Returns a lower bound of the number of rows that prevent a monotonic relation to `other`.
    fn count_order_violations(&self, other: &Self) -> usize {
        let concordant = self.rise_bits & other.rise_bits | self.fall_bits & other.fall_bits;
        let discordant = self.rise_bits & other.fall_bits | self.fall_bits & other.rise_bits;
        concordant.count_ones().min(discordant.count_ones()) as usize
    }

    fn count_observed(&self) -> usize {
        self.rows_by_rank.iter().map(Vec::len).sum()
    }

    /// Returns whether this column differs within at least three quarters of the probe pairs of
    /// `other`. This cheap test rejects nearly all pairs of discrete columns.
    fn passes_probe_test(&self, other: &Self) -> bool {
        let is_tied =
            |&&(a, b): &&(usize, usize)| self.ranks[a].is_some() && self.ranks[a] == self.ranks[b];
        other.probe_pairs.iter().filter(is_tied).nth(other.probe_pairs.len() / 4).is_none()
    }

    /// Returns whether this column is observed in at least 90% of the rows in which `other` is.
    fn has_coverage_of(&self, other: &Self) -> bool {
        let uncovered_rows =
            other.rows_by_rank.iter().flatten().filter(|&&row| self.ranks[row].is_none());
        10 * uncovered_rows.count() <= other.count_observed()
    }

    /// Iterates over this column's ranks, in ascending order, within each of `row_groups`.
    fn iter_ranks_by_group<'a>(
        &self,
        row_groups: impl Iterator<Item = &'a Vec<usize>>,
    ) -> impl Iterator<Item = Vec<u16>> {
        row_groups
            .map(|rows| rows.iter().filter_map(|&row| self.ranks[row]).sorted_unstable().collect())
    }

    /// Returns whether `other` is functionally dependent on this column, up to `max_mismatches`
    /// rows.
    fn is_determinant_of(&self, other: &Self, max_mismatches: usize) -> bool {
        let mut mismatch_count = 0;
        other.iter_ranks_by_group(self.rows_by_rank.iter()).all(|ranks| {
            mismatch_count +=
                ranks.len() - ranks.chunk_by(u16::eq).map(<[_]>::len).max().unwrap_or(0);
            mismatch_count <= max_mismatches
        })
    }

    /// Returns whether this column is non-decreasing in `other` (non-increasing if
    /// `is_decreasing`), up to `max_mismatches` rows. Rounding only adds ties, so it preserves this
    /// property.
    fn is_monotonic_in(&self, other: &Self, is_decreasing: bool, max_mismatches: usize) -> bool {
        let last_rank = other.rows_by_rank.len() - 1;
        let ordered_groups = (0..=last_rank).map(|index| {
            &other.rows_by_rank[if is_decreasing { last_rank - index } else { index }]
        });
        // Patience sorting: `tails.len()` is the length of the longest non-decreasing subsequence.
        let (mut tails, mut mismatch_count) = (Vec::new(), 0);
        self.iter_ranks_by_group(ordered_groups).flatten().all(|rank| {
            let insertion_index = tails.partition_point(|&tail| tail <= rank);
            match tails.get_mut(insertion_index) {
                Some(tail) => (*tail, mismatch_count) = (rank, mismatch_count + 1),
                None => tails.push(rank),
            }
            mismatch_count <= max_mismatches
        })
    }
}
