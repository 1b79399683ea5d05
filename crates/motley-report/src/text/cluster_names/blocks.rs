//! Blocks of similar items, which one part of a name can summarize.

use std::ops::{Range, RangeInclusive};

use itertools::Itertools;
use motley_analysis::explanation::{ClusterProfile, ClusteredTable, Condition};
use motley_table::data::{Column, question};

use super::NamePart;
use super::conditions::Contrast;
use super::part::count_level;

const BLOCK_SIZES: RangeInclusive<usize> = 4..=30;
/// The minimum number of characters that the names of items without a question have in common.
const MIN_PREFIX_LENGTH: usize = 2;
/// The relative loss of score of "at least five of seven", which is harder to read than one item.
const PARTIAL_BLOCK_PENALTY: f64 = 0.1;
/// The relative gain in score of "all seven", which says more than one item.
const WHOLE_BLOCK_BONUS: f64 = 0.35;

/// Returns the runs of adjacent used columns that have the same levels, and the same question or
/// name prefix.
pub(super) fn find_blocks(table: ClusteredTable) -> Vec<Range<usize>> {
    let get_key = |&index: &usize| {
        let column = table.columns[index];
        let stem = question::split_name(column.title()).map_or_else(
            || column.title().chars().take(MIN_PREFIX_LENGTH).collect(),
            |(question, _)| question.to_owned(),
        );
        let is_item = table.is_used[index]
            && !column.levels().is_empty()
            && table.masked_levels[index].is_empty();
        is_item.then(|| (stem, column.levels(), &column.value_labels))
    };
    let mut blocks = Vec::new();
    for (key, indices) in &(0..table.columns.len()).chunk_by(get_key) {
        let indices = indices.collect_vec();
        if key.is_some() && BLOCK_SIZES.contains(&indices.len()) {
            blocks.push(indices[0]..indices[0] + indices.len());
        }
    }
    blocks
}

/// Returns the best summary of `block` and its score, if one level distinguishes `cluster` in most
/// of the items.
pub(super) fn summarize_block(
    block: &Range<usize>,
    cluster: &ClusterProfile,
    columns: &[&Column],
    contrast: Contrast,
) -> Option<(NamePart, f64)> {
    let features = cluster.features.iter().filter(|feature| block.contains(&feature.column_index));
    let codes = features.filter_map(|feature| match feature.condition {
        Condition::OneOf(ref codes) if let [code] = codes[..] => Some(code as usize),
        _ => None,
    });
    let (_, code) =
        (codes.sorted().dedup_with_count()).find(|(count, _)| 2 * count > block.len())?;
    let score_count = |min_count: usize| {
        let effect = contrast.compute_effect(Some(columns[block.start]), |row| {
            count_level(&columns[block.clone()], code, row) >= min_count
        })?;
        let bonus =
            if min_count == block.len() { WHOLE_BLOCK_BONUS } else { -PARTIAL_BLOCK_PENALTY };
        let part = NamePart::Block { columns: block.clone(), code, min_count };
        Some((part, effect * (1.0 + bonus)))
    };
    (block.len().div_ceil(3)..=block.len())
        .filter_map(score_count)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}
