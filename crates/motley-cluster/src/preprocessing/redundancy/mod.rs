//! Detection of redundant columns and levels.
//!
//! Columns that correlate because of cluster structure still differ within clusters, however high
//! the correlation. A column is therefore redundant only if it agrees with another in every row,
//! apart from rare data entry errors.

mod calendar;
mod kind;
mod levels;
mod ranked_column;

use std::cmp::Reverse;

pub use calendar::is_date_component;
use itertools::Itertools;
pub use kind::Redundancy;
use motley_table::data::{Column, Kind, find_min_max};
use xxhash_rust::xxh3::xxh3_64;

use self::kind::MIN_ROW_COUNT;
use self::ranked_column::RankedColumn;

/// The maximum number of rows on which columns are compared.
const MAX_COMPARED_ROWS: usize = 2_000;

/// Returns the redundancy, if any, of each of `columns`, which have `row_count` rows. The result is
/// independent of row order.
pub fn find_redundancies(columns: &[&Column], row_count: usize) -> Vec<Option<Redundancy>> {
    let (rows, mut redundancies) =
        (select_compared_rows(columns, row_count), vec![None; columns.len()]);
    if rows.len() < MIN_ROW_COUNT {
        return redundancies;
    }
    let ranked_columns =
        columns.iter().map(|column| RankedColumn::new(column, &rows)).collect_vec();
    // Retain the column with the fewest missing values, then a label over its numeric code, then a
    // fine unit over a coarse one. Then prefer one that starts at zero, since only that can be
    // log-transformed.
    let compute_priority = |&index: &usize| {
        let kinds_by_priority = [Kind::Ordered, Kind::Category, Kind::Date, Kind::Number];
        let kind = kinds_by_priority
            .iter()
            .position(|&kind| kind == columns[index].kind)
            .unwrap_or(usize::MAX);
        let distinct_count = match columns[index].kind {
            Kind::Category => 0,
            _ => ranked_columns[index].rows_by_rank.len(),
        };
        let (missing_count, offset) =
            (ranked_columns[index].count_missing(), compute_offset_percent(columns[index], &rows));
        (20 * missing_count / rows.len(), kind, Reverse(distinct_count), missing_count, offset)
    };
    let mut retained_columns: Vec<usize> = Vec::new();
    for index in (0..columns.len()).sorted_by_key(compute_priority) {
        match retained_columns
            .iter()
            .find(|&&original| ranked_columns[index].is_duplicate_of(&ranked_columns[original]))
        {
            Some(&original) => redundancies[index] = Some(Redundancy::Column(original)),
            None => retained_columns.push(index),
        }
    }
    // If all columns are equivalent, the duplicates cannot outweigh any other column.
    if retained_columns.len() == 1 {
        return vec![None; columns.len()];
    }
    retained_columns.retain(|&index| columns[index].kind == Kind::Category);
    for (index, redundancy) in
        levels::find_redundant_levels(columns, retained_columns.into_iter().sorted(), &rows)
    {
        redundancies[index] = Some(redundancy);
    }
    redundancies
}

/// Returns the minimum of a numeric column as a percentage of its range, or `u32::MAX` if the
/// minimum is negative or the column is not numeric.
fn compute_offset_percent(column: &Column, rows: &[usize]) -> u32 {
    let values = rows.iter().filter_map(|&row| column.values.get(row));
    match find_min_max(values).filter(|_| column.kind == Kind::Number) {
        Some((low, high)) if low >= 0.0 => (100.0 * low / (high - low)).round() as u32,
        _ => u32::MAX,
    }
}

/// Returns the indices of the rows with the lowest content hashes. Duplicates of a row are limited
/// in proportion to its frequency.
fn select_compared_rows(columns: &[&Column], row_count: usize) -> Vec<usize> {
    let mut bytes = Vec::new();
    let hash_row = |row: usize| {
        let values = columns.iter().map(|column| column.values.get(row));
        bytes.clear();
        bytes.extend(values.clone().map(|value| value.unwrap_or(f64::MAX).to_le_bytes()));
        values.flatten().next().map(|_| (xxh3_64(bytes.as_flattened()), row))
    };
    let hashed_rows = (0..row_count).filter_map(hash_row).sorted_unstable().collect_vec();
    let compute_quota = |frequency: usize| {
        (frequency as u64 * MAX_COMPARED_ROWS as u64).div_ceil(hashed_rows.len() as u64) as usize
    };
    let sampled_rows = hashed_rows
        .chunk_by(|a, b| a.0 == b.0)
        .flat_map(|duplicates| duplicates.iter().take(compute_quota(duplicates.len())));
    sampled_rows.take(MAX_COMPARED_ROWS).map(|&(_, row)| row).collect()
}
