//! Detection of levels of different columns that cover the same rows, such as “no car” in every
//! question about cars.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use motley_table::data::{Column, normalize_level};

use super::Redundancy;
use super::kind::ROWS_PER_TOLERATED_MISMATCH;

/// A level is compared only if at least this many rows have it and this many have another level.
const MIN_ROWS_PER_SIDE: usize = 10;

struct LevelBitset {
    column: usize,
    code: usize,
    /// One bit per row, set if the row has this level. `non_member_bits` is set if it has another
    /// level.
    member_bits: Vec<u64>,
    non_member_bits: Vec<u64>,
    member_count: usize,
    /// The smaller of the member and non-member counts.
    minority_count: usize,
}

/// Returns the index and redundancy of each of `categorical_columns` that has redundant levels,
/// evaluated on `rows`.
pub(crate) fn find_redundant_levels(
    columns: &[&Column],
    categorical_columns: impl Iterator<Item = usize>,
    rows: &[usize],
) -> impl Iterator<Item = (usize, Redundancy)> {
    let mut equivalence_classes: Vec<Vec<LevelBitset>> = Vec::new();
    for level in categorical_columns.flat_map(|column_index| {
        LevelBitset::from_column(columns[column_index], column_index, rows)
    }) {
        match equivalence_classes
            .iter_mut()
            .find(|equivalent_levels| equivalent_levels[0].has_same_rows(&level))
        {
            Some(equivalent_levels) => equivalent_levels.push(level),
            None => equivalence_classes.push(vec![level]),
        }
    }
    let mut masked_levels: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
    for equivalent_levels in &equivalence_classes {
        let retained_column = select_retained_level(equivalent_levels, columns).column;
        for level in equivalent_levels.iter().filter(|level| level.column != retained_column) {
            masked_levels.entry(level.column).or_default().push((level.code, retained_column));
        }
    }
    masked_levels.into_iter().map(|(column_index, levels)| {
        match columns[column_index].levels().len() - levels.len() {
            0 | 1 => (column_index, Redundancy::Column(levels[0].1)),
            _ => (column_index, Redundancy::Levels(levels)),
        }
    })
}

/// Selects which of `equivalent_levels` stays unmasked.
///
/// Levels of binary columns come last, because such a column carries no other information.
/// Follow-up questions share one label for “does not apply”, so the level with the rarest label is
/// taken to belong to the filter question.
fn select_retained_level<'a>(
    equivalent_levels: &'a [LevelBitset],
    columns: &[&Column],
) -> &'a LevelBitset {
    let get_level_key =
        |level: &LevelBitset| normalize_level(&columns[level.column].levels()[level.code]);
    let key_counts = equivalent_levels.iter().counts_by(get_level_key);
    let compute_priority = |level: &&LevelBitset| {
        (columns[level.column].levels().len() <= 2, key_counts[&get_level_key(level)])
    };
    equivalent_levels.iter().min_by_key(compute_priority).unwrap_or(&equivalent_levels[0])
}

impl LevelBitset {
    fn from_column(
        column: &Column,
        column_index: usize,
        rows: &[usize],
    ) -> impl Iterator<Item = Self> {
        let codes = rows.iter().map(|&row| Some(column.values.get(row)? as usize)).collect_vec();
        let (level_counts, observed_count) =
            (codes.iter().flatten().copied().counts(), codes.iter().flatten().count());
        (0..column.levels().len()).filter_map(move |code| {
            let build_bitset = |is_member: bool| {
                let compute_bit = |row_code: &Option<usize>| {
                    u64::from(row_code.is_some_and(|row_code| (row_code == code) == is_member))
                };
                codes
                    .chunks(64)
                    .map(|codes| {
                        codes.iter().fold(0, |bits, row_code| bits << 1 | compute_bit(row_code))
                    })
                    .collect()
            };
            let member_count = *level_counts.get(&code)?;
            let minority_count = member_count.min(observed_count - member_count);
            (minority_count >= MIN_ROWS_PER_SIDE).then(|| Self {
                column: column_index,
                code,
                member_bits: build_bitset(true),
                non_member_bits: build_bitset(false),
                member_count,
                minority_count,
            })
        })
    }

    fn has_same_rows(&self, other: &Self) -> bool {
        let (mut intersection_count, mut mismatch_count) = (0, 0);
        let mut words = izip!(
            &self.member_bits,
            &self.non_member_bits,
            &other.member_bits,
            &other.non_member_bits
        );
        let is_within_tolerance = words.all(
            |(member_bits, non_member_bits, other_member_bits, other_non_member_bits)| {
                intersection_count += (member_bits & other_member_bits).count_ones() as usize;
                mismatch_count += (member_bits & other_non_member_bits
                    | non_member_bits & other_member_bits)
                    .count_ones() as usize;
                mismatch_count <= self.minority_count / ROWS_PER_TOLERATED_MISMATCH
            },
        );
        is_within_tolerance
            && 10 * intersection_count >= 9 * other.member_count.max(self.member_count)
    }
}
