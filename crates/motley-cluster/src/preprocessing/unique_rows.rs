//! Deduplication of prepared rows, in a canonical order that is independent of the input order.

use itertools::Itertools;
use motley_table::data::RowWeights;

use crate::linalg::matrix::Matrix;
use crate::random::Seed;

/// The unique prepared rows that have at least one non-missing cell.
///
/// Files are often sorted by class, so breaking ties by row number would leak the class. The rows
/// are instead ordered by a seeded hash of each value's position in its column's distribution. That
/// order is invariant to permutations of rows or columns, changes of unit, renaming of levels and
/// repetition of the whole table.
pub struct UniqueRows {
    pub rows: Matrix,
    /// The number of table rows equal to each unique row.
    pub frequencies: Vec<f32>,
    /// The total weight of the table rows equal to each unique row.
    pub weights: Vec<f32>,
    /// For each table row, its index in `rows`, or `None` if all its cells are missing.
    pub unique_row_indices: Vec<Option<u32>>,
}

impl UniqueRows {
    /// Deduplicates `prepared_rows`, whose first `numeric_count` columns are numeric and the rest
    /// categorical.
    pub fn new(
        prepared_rows: Matrix,
        row_weights: &RowWeights,
        numeric_count: usize,
        seed: Seed,
    ) -> Self {
        let sort_rows = |copy_count: usize| {
            let get_weight = |row| row_weights.get(row) / copy_count as f32;
            let seed = seed.derive_for_purpose("order");
            let mut hashed_rows = hash_rows(&prepared_rows, get_weight, numeric_count, seed);
            hashed_rows.sort_unstable();
            hashed_rows
        };
        let mut hashed_rows = sort_rows(1);
        // The hashes depend on counts, so a repeated table is hashed again as one copy.
        let frequencies = hashed_rows.chunk_by(|a, b| a.hashes == b.hashes).map(<[_]>::len);
        if let copy_count @ 2.. = frequencies.fold(0, compute_greatest_common_divisor) {
            hashed_rows = sort_rows(copy_count);
        }
        let mut unique_row_indices = vec![None; prepared_rows.len()];
        let mut first_row_indices = Vec::with_capacity(hashed_rows.len());
        let [mut frequencies, mut weights] =
            [(); 2].map(|()| Vec::with_capacity(hashed_rows.len()));
        for duplicates in hashed_rows.chunk_by(|a, b| a.hashes == b.hashes) {
            let mut weight = 0.0;
            for &HashedRow { row, .. } in duplicates {
                unique_row_indices[row] = Some(first_row_indices.len() as u32);
                weight += f64::from(row_weights.get(row));
            }
            weights.push(weight as f32);
            first_row_indices.push(duplicates[0].row);
            frequencies.push(duplicates.len() as f32);
        }
        drop(hashed_rows);
        Self {
            rows: prepared_rows.into_selected_rows(&first_row_indices),
            frequencies,
            weights,
            unique_row_indices,
        }
    }

    /// Returns the indices of the rows that have at least half of their cells observed. A sparser
    /// row would be at distance 0 from much of the table.
    ///
    /// If the median row is itself sparser than that, the threshold is half of the median row's
    /// count.
    pub fn find_eligible_rows(&self) -> Vec<usize> {
        let observed_counts = self.rows.iter().map(count_observed_cells).collect_vec();
        let median_count = observed_counts
            .iter()
            .copied()
            .sorted_unstable()
            .nth(observed_counts.len() / 2)
            .unwrap_or(0);
        let column_count = self.rows.column_count();
        let reference_count =
            if 2 * median_count >= column_count { column_count } else { median_count };
        observed_counts
            .iter()
            .positions(|&observed_count| 2 * observed_count >= reference_count)
            .collect()
    }
}

/// Runs Euclid's algorithm. The divisor of 0 and `second` is `second`.
pub(super) fn compute_greatest_common_divisor(first: usize, second: usize) -> usize {
    if second == 0 { first } else { compute_greatest_common_divisor(second, first % second) }
}

fn count_observed_cells(row: &[f32]) -> usize {
    row.iter().filter(|cell| !cell.is_nan()).count()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HashedRow {
    /// The first hash covers the frequency of each value and its distance from the nearer extreme
    /// of its column. The second covers the ranks, and breaks the few ties that the first leaves.
    hashes: (u64, u64),
    row: usize,
}

/// Hashes each of `prepared_rows` that has a non-missing cell.
fn hash_rows(
    prepared_rows: &Matrix,
    get_weight: impl Fn(usize) -> f32,
    numeric_count: usize,
    seed: Seed,
) -> Vec<HashedRow> {
    let mut rows = Vec::with_capacity(prepared_rows.len());
    let non_empty_rows =
        prepared_rows.iter().positions(|row| row.iter().any(|cell| !cell.is_nan()));
    rows.extend(non_empty_rows.map(|row| HashedRow { hashes: (0, seed.0), row }));
    for column in 0..prepared_rows.column_count() {
        hash_column(
            |row| (prepared_rows.get_row(row)[column], get_weight(row)),
            column < numeric_count,
            seed,
            &mut rows,
        );
    }
    rows
}

/// Mixes one column into the hashes of `rows`. `get_cell` returns a row's value and weight.
// A browser's JIT applies optimized code only from the next call, so per-column work is a separate
// function.
#[inline(never)]
fn hash_column(
    get_cell: impl Fn(usize) -> (f32, f32),
    is_numeric: bool,
    seed: Seed,
    rows: &mut [HashedRow],
) {
    let (distinct_values, row_value_indices) =
        collect_distinct_values(rows.iter().map(|hashed_row| get_cell(hashed_row.row)));
    let observed_weight: f64 = distinct_values
        .iter()
        .filter(|value| value.bits < u32::MAX)
        .map(|value| value.weight)
        .sum();
    let (column_seed, mut cumulative_weight) = (seed.derive_for_index(distinct_values.len()), 0.0);
    let mut value_keys = vec![(0, 0); distinct_values.len()];
    for (rank, &DistinctValue { weight, index, .. }) in distinct_values.iter().enumerate() {
        let distance_to_extreme = if is_numeric {
            f64::min(cumulative_weight, observed_weight - cumulative_weight - weight)
        } else {
            0.0
        };
        value_keys[index] = (
            column_seed
                .derive_for_index(weight as usize)
                .derive_for_index(distance_to_extreme as usize)
                .0,
            rank,
        );
        cumulative_weight += weight;
    }
    for (HashedRow { hashes: (position_hash, rank_hash), .. }, value_index) in
        rows.iter_mut().zip(row_value_indices)
    {
        let (value_hash, rank) = value_keys[value_index as usize];
        (*position_hash, *rank_hash) =
            (position_hash.wrapping_add(value_hash), Seed(*rank_hash).derive_for_index(rank).0);
    }
}

/// A distinct value of a column, with the total weight of its rows.
struct DistinctValue {
    bits: u32,
    weight: f64,
    /// The value's index in order of first appearance.
    index: usize,
}

/// Returns the distinct values in ascending order with missing last, and for each cell the `index`
/// of its value.
fn collect_distinct_values(
    cells: impl Iterator<Item = (f32, f32)>,
) -> (Vec<DistinctValue>, Vec<u32>) {
    let (mut indices_by_bits, mut distinct_values) = (foldhash::HashMap::default(), Vec::new());
    let register_cell = |(cell, weight): (f32, f32)| {
        // Training cells are non-negative, so their bit patterns sort in numeric order.
        let bits = if cell.is_nan() { u32::MAX } else { cell.abs().to_bits() };
        let index = *indices_by_bits.entry(bits).or_insert_with(|| {
            distinct_values.push(DistinctValue { bits, weight: 0.0, index: distinct_values.len() });
            distinct_values.len() as u32 - 1
        });
        distinct_values[index as usize].weight += f64::from(weight);
        index
    };
    let cell_value_indices = cells.map(register_cell).collect();
    distinct_values.sort_unstable_by_key(|value| value.bits);
    (distinct_values, cell_value_indices)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MISSING_VALUE: f32 = f32::NAN;

    #[test]
    fn canonical_order_is_invariant_to_column_recoding() {
        let build_row = |row_index: usize| {
            [
                row_index * 7 % 53,
                row_index * row_index % 31,
                row_index % 7 / 4,
                row_index % 10 / 3 % 3,
            ]
            .map(|cell| cell as f32)
        };
        let rows = (0..100).map(build_row).collect_vec();
        let recoded_rows =
            rows.iter().map(|&[a, b, c, d]| [b, 60.0 - a, (d + 1.0) % 3.0, 1.0 - c]).collect_vec();
        let compute_order = |rows| {
            UniqueRows::new(Matrix::from_rows(4, rows), &RowWeights::default(), 2, Seed(1))
                .unique_row_indices
        };
        assert_eq!(compute_order(rows), compute_order(recoded_rows));
    }

    #[test]
    fn eligible_rows_are_unique_non_sparse_rows() {
        let rows = [
            [0.0, 1.0, 0.0],
            [MISSING_VALUE; 3],
            [1.0, MISSING_VALUE, 1.0],
            [0.0, 1.0, 0.0],
            [0.5, MISSING_VALUE, MISSING_VALUE],
        ];
        let unique_rows =
            UniqueRows::new(Matrix::from_rows(3, rows), &RowWeights::default(), 3, Seed(0));
        let get_unique_index =
            |row: usize| unique_rows.unique_row_indices[row].map(|index| index as usize);
        assert_eq!((get_unique_index(0), get_unique_index(1)), (get_unique_index(3), None));
        assert_eq!(unique_rows.frequencies[get_unique_index(0).unwrap()], 2.0);
        let expected_rows = [0, 2].into_iter().filter_map(get_unique_index).sorted().collect_vec();
        assert_eq!(unique_rows.find_eligible_rows(), expected_rows);
    }
}
