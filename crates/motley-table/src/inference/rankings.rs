//! Detects rankings: a list of options in one cell, or a block of columns with each row's top ranks.

use std::collections::HashSet;

use itertools::Itertools;

use crate::data::normalize_level;
use crate::read::multi_select::split_items;
use crate::read::{ParsedColumn, SourceTable, has_response};

const MIN_OPTION_COUNT: usize = 3;
const MAX_RANK: f64 = 50.0;
/// The proportion of the answered rows that must be valid rankings.
const MIN_VALID_PROPORTION: f64 = 0.9;
/// A ranking with a lower proportion of blanks is complete, and its blanks are missing values.
const MIN_BLANK_PROPORTION: f64 = 0.15;

/// Returns the list columns whose cells have equally many options, in varying order. The lists of a
/// multi-select question vary in length, or keep the order of the questionnaire.
pub(super) fn find_list_rankings(source_table: &SourceTable) -> Vec<usize> {
    let is_ranking = |&(column, delimiter): &(usize, char)| {
        let cells = (0..source_table.row_count()).map(|row| source_table.get_cell(row, column));
        let cell_counts = cells.filter(|cell| has_response(cell)).counts();
        let lengths =
            cell_counts.iter().map(|(cell, &count)| (split_items(cell, delimiter).count(), count));
        let length_counts = lengths.into_grouping_map().sum();
        let min_count = MIN_VALID_PROPORTION * length_counts.values().sum::<usize>() as f64;
        let has_varying_order = || {
            let iter_pairs =
                |cell| split_items(cell, delimiter).map(normalize_level).tuple_windows();
            let pairs: HashSet<(_, _)> = cell_counts.keys().copied().flat_map(iter_pairs).collect();
            let is_reversible =
                |(a, b): &&(String, String)| pairs.contains(&(b.clone(), a.clone()));
            4 * pairs.iter().filter(is_reversible).count() > pairs.len()
        };
        length_counts
            .iter()
            .any(|(&length, &count)| length >= MIN_OPTION_COUNT && count as f64 >= min_count)
            && has_varying_order()
    };
    let options = (source_table.column_names().len()..)
        .map_while(|index| source_table.get_option_column(index));
    let lists = options.map(|option| (option.source_index, option.multi_select_option.joint));
    lists.unique().filter(is_ranking).map(|(column, _)| column).sorted().collect()
}

/// Returns each block of adjacent columns in which a row holds the ranks from 1 to some number and is
/// blank elsewhere, with the rank after the highest.
pub(super) fn find_partial_rankings(columns: &[ParsedColumn]) -> Vec<(Vec<usize>, f64)> {
    let has_ranks = |column: &ParsedColumn| {
        let is_rank = |value: f64| value.fract() == 0.0 && (1.0..=MAX_RANK).contains(&value);
        column.has_numeric_values() && column.gaps() > 0 && column.iter_numbers().all(is_rank)
    };
    let candidates = columns.iter().positions(has_ranks).collect_vec();
    let mut rankings = Vec::new();
    for run in
        candidates.chunk_by(|a, b| a + 1 == *b).filter(|run| run.len() <= 2 * MAX_RANK as usize)
    {
        // Adjacent questions form one run, so each longest valid block is split off in turn.
        let mut remainder = run;
        while remainder.len() >= MIN_OPTION_COUNT {
            let ranking = (MIN_OPTION_COUNT..=remainder.len())
                .rev()
                .find_map(|length| Some((length, find_last_rank(columns, &remainder[..length])?)));
            rankings.extend(ranking.map(|(length, rank)| (remainder[..length].to_vec(), rank)));
            remainder = &remainder[ranking.map_or(1, |(length, _)| length)..];
        }
    }
    rankings
}

/// Returns the rank after the highest one if the `block` of `columns` is a partial ranking.
fn find_last_rank(columns: &[ParsedColumn], block: &[usize]) -> Option<f64> {
    let row_count = columns[block[0]].values.row_count();
    let (mut answered_count, mut invalid_count, mut rank_count, mut max_rank) = (0, 0, 0, 0);
    for row in 0..row_count {
        let ranks = block.iter().filter_map(|&index| columns[index].get_number(row));
        let (bitset, length) = ranks
            .fold((0_u64, 0), |(bitset, length), rank| (bitset | 1 << rank as u32, length + 1));
        if (bitset >> 1).trailing_ones() as usize == length {
            max_rank = max_rank.max(length);
        } else {
            invalid_count += 1;
        }
        answered_count += usize::from(length > 0);
        rank_count += length;
        if invalid_count as f64 > (1.0 - MIN_VALID_PROPORTION) * row_count as f64 {
            return None;
        }
    }
    let blank_proportion = 1.0 - rank_count as f64 / (answered_count * block.len()) as f64;
    (invalid_count as f64 <= (1.0 - MIN_VALID_PROPORTION) * answered_count as f64
        && 2 * rank_count >= 3 * answered_count
        && blank_proportion >= MIN_BLANK_PROPORTION)
        .then_some(max_rank as f64 + 1.0)
}
