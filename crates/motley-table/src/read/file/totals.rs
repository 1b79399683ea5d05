//! Detects total and subtotal rows among the data. A keyword such as `total` only makes a row a
//! candidate, because it may be an ordinary level. The row's numbers must also equal the sums of
//! other rows.

use itertools::Itertools;

use super::records::Record;
use super::{Records, TableBounds};
use crate::data::{normalize_level, trim_cell};
use crate::read::DecimalMark;
use crate::read::cell::keywords::is_total_keyword;
use crate::read::cell::number::NumberLiteral;

/// The number of leading columns that are searched for a keyword.
const LABEL_COLUMN_COUNT: usize = 5;
const SUMMED_COLUMN_COUNT: usize = 16;
/// Relative tolerance between a sum and its total, which allows for individually rounded values.
const RELATIVE_TOLERANCE: f64 = 0.002;

/// Returns the indices of the total rows among the data rows of `bounds`. Numbers are parsed with
/// `decimal_mark`.
pub(crate) fn find_total_rows(
    records: &Records,
    bounds: &TableBounds,
    decimal_mark: DecimalMark,
) -> Vec<u32> {
    let iter_rows = || bounds.iter_record_indices().map(|record| records.get(record));
    let collect_cells = |row: Record<'_>, max_count| {
        (bounds.first_column..)
            .take(max_count)
            .map(|column_index| row.get_cell(column_index).to_owned())
            .collect_vec()
    };
    let find_label = |row: Record| {
        let mut cells = (bounds.first_column..)
            .take(LABEL_COLUMN_COUNT)
            .map(|column_index| row.get_cell(column_index));
        cells.find(|cell| has_total_keyword(cell)).map(normalize_level)
    };
    let candidates = iter_rows()
        .enumerate()
        .filter_map(|(row_index, row)| Some((row_index, find_label(row)?)))
        .collect_vec();
    if candidates.is_empty() || 2 * candidates.len() > iter_rows().len() {
        return Vec::new();
    }
    let parse_numbers = |row: Record| {
        let parse_cell =
            |cell: &String| NumberLiteral::parse(trim_cell(cell))?.compute_value(decimal_mark, 0);
        collect_cells(row, SUMMED_COLUMN_COUNT)
            .iter()
            .map(|cell| parse_cell(cell).unwrap_or(0.0))
            .collect_vec()
    };
    // One block of sums for the rows before each candidate, and one for the rows after the last.
    let mut blocks = vec![ColumnSums::default(); candidates.len() + 1];
    let (mut overall_sums, mut block_index) = (ColumnSums::default(), 0);
    for (row_index, row) in iter_rows().enumerate() {
        if candidates.get(block_index).is_some_and(|(candidate_row, _)| *candidate_row == row_index)
        {
            block_index += 1;
        } else {
            let numbers = parse_numbers(row);
            blocks[block_index].add_row(&numbers);
            overall_sums.add_row(&numbers);
        }
    }
    let matches_sum = |(candidate_index, &(row_index, _)): (usize, &(usize, String))| {
        let total = parse_numbers(records.get(bounds.get_record_index(row_index)));
        [&blocks[candidate_index], &blocks[candidate_index + 1], &overall_sums]
            .iter()
            .any(|block| block.has_total(&total))
    };
    let matches = candidates.iter().enumerate().map(matches_sum).collect_vec();
    let iter_labels = || candidates.iter().map(|(_, label)| label);
    let mut votes = std::collections::HashMap::<_, i64>::new();
    for (label, &is_match) in iter_labels().zip(&matches) {
        *votes.entry(label).or_default() += if is_match { 1 } else { -1 };
    }
    candidates
        .iter()
        .filter(|(_, label)| votes[label] > 0)
        .map(|&(row_index, _)| row_index as u32)
        .collect()
}

fn has_total_keyword(cell: &str) -> bool {
    (3..=48).contains(&cell.len())
        && cell.bytes().any(|byte| byte >= b'A')
        && !cell.ends_with(|last: char| last.is_ascii_digit() && !cell.contains(' '))
        && cell.split(|character: char| !character.is_alphabetic()).any(is_total_keyword)
}

#[derive(Clone, Default)]
struct ColumnSums {
    row_count: usize,
    sums: [f64; SUMMED_COLUMN_COUNT],
    /// The number of nonzero terms in each sum.
    term_counts: [usize; SUMMED_COLUMN_COUNT],
}

impl ColumnSums {
    fn add_row(&mut self, numbers: &[f64]) {
        self.row_count += 1;
        for (column_index, &number) in numbers.iter().enumerate() {
            self.sums[column_index] += number;
            self.term_counts[column_index] += usize::from(number != 0.0);
        }
    }

    fn has_total(&self, total: &[f64]) -> bool {
        let iter_nonzero_columns =
            || (0..SUMMED_COLUMN_COUNT).filter(|&column_index| total[column_index] != 0.0);
        let is_within_tolerance = |&column_index: &usize| {
            (self.sums[column_index] - total[column_index]).abs()
                <= RELATIVE_TOLERANCE * total[column_index].abs()
        };
        match self.row_count {
            0 => false,
            1 => {
                iter_nonzero_columns().count() > 0
                    && iter_nonzero_columns().all(|column_index| is_within_tolerance(&column_index))
            }
            _ => iter_nonzero_columns()
                .filter(is_within_tolerance)
                .any(|column_index| self.term_counts[column_index] > 1),
        }
    }
}
