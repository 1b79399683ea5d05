//! Detects and splits multi-select columns, whose cells are delimited lists such as `Car;Tram`.

use std::collections::HashMap;

use itertools::Itertools;

use super::cell::{is_number_or_date, missing};
use crate::data::{is_digits, normalize_level, trim_cell};
use crate::name_words::split_name_words;

/// The candidate list delimiters, in order of precedence.
pub(crate) const LIST_DELIMITERS: [char; 4] = [';', '|', ',', '>'];
const MAX_OPTION_COUNT: usize = 100;
/// An item that occurs in fewer rows is treated as a free-text response, not as an option.
const MIN_ROWS_PER_OPTION: usize = 2;

/// Splits `cell` at `delimiter` into trimmed items. Delimiters inside parentheses are ignored, as
/// in `Social media (Instagram, TikTok)`.
pub fn split_items(cell: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let cell = trim_cell(cell);
    // Strip the square brackets of a Python or JSON list.
    let cell = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell);
    let mut depth = 0_usize;
    let parts = cell.split(move |character| {
        depth =
            (depth + usize::from(character == '(')).saturating_sub(usize::from(character == ')'));
        character == delimiter && depth == 0
    });
    parts.map(|part| part.trim().trim_matches(['"', '\''])).filter(|part| !part.is_empty())
}

/// Returns whether `name` denotes a free-text column such as "Other (please specify)".
pub(crate) fn is_write_in(name: &str) -> bool {
    let words = split_name_words(name);
    words.iter().any(|word| word == "specify")
        || words.last().is_some_and(|last| matches!(&**last, "other" | "text"))
}

/// Returns the delimiter and the options if `cells` are multi-select lists. `has_decimal_points`
/// returns whether the other columns use a decimal point.
pub(crate) fn detect_multi_select<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    has_decimal_points: impl Fn() -> bool,
) -> Option<(char, Vec<String>)> {
    if cells.clone().filter(|cell| cell.contains(LIST_DELIMITERS)).take(3).count() < 3 {
        return None;
    }
    // Numbers with a comma are much more common than lists, so one cell such as `12,50` rules out a
    // list.
    let is_number = |cell: &str| {
        let is_implausible_code =
            |item: &str| item.len() > 2 || item.starts_with('0') && item.len() > 1;
        cell.contains(',')
            && is_number_or_date(cell)
            && split_items(cell, ',').any(is_implausible_code)
    };
    if cells.clone().map(trim_cell).any(is_number) {
        return None;
    }
    let cell_counts = cells
        .map(trim_cell)
        .filter(|cell| !missing::is_missing_token(cell) && *cell != "NA")
        .counts();
    LIST_DELIMITERS.into_iter().find_map(|delimiter| {
        Some((delimiter, infer_options(&cell_counts, delimiter, &has_decimal_points)?))
    })
}

#[derive(Default)]
struct ItemStatistics<'a> {
    /// The number of occurrences of each spelling of the item.
    spelling_counts: HashMap<&'a str, usize>,
    is_seen_first: bool,
    is_seen_later: bool,
}

impl ItemStatistics<'_> {
    fn count_occurrences(&self) -> usize {
        self.spelling_counts.values().sum()
    }
}

fn infer_options(
    cell_counts: &HashMap<&str, usize>,
    delimiter: char,
    has_decimal_points: &impl Fn() -> bool,
) -> Option<Vec<String>> {
    let lists = cell_counts
        .iter()
        .map(|(cell, &row_count)| (split_items(cell, delimiter).collect_vec(), row_count));
    let lists = lists.collect_vec();
    let mut item_statistics = HashMap::<String, ItemStatistics>::new();
    for (list, row_count) in &lists {
        for (position, item) in list.iter().enumerate() {
            let statistics = item_statistics.entry(normalize_level(item)).or_default();
            *statistics.spelling_counts.entry(item).or_default() += row_count;
            *(if position == 0 {
                &mut statistics.is_seen_first
            } else {
                &mut statistics.is_seen_later
            }) = true;
        }
    }
    let iter_multi_item_lists = || lists.iter().filter(|(list, _)| list.len() > 1);
    let multi_item_row_count: usize = iter_multi_item_lists().map(|(_, row_count)| row_count).sum();
    let occurrence_count: usize =
        item_statistics.values().map(ItemStatistics::count_occurrences).sum();
    let frequent_items = item_statistics
        .iter()
        .filter(|(_, statistics)| statistics.count_occurrences() >= MIN_ROWS_PER_OPTION);
    let frequent_items = frequent_items.sorted_by_key(|(key, statistics)| {
        (std::cmp::Reverse(statistics.count_occurrences()), *key)
    });
    let frequent_items = frequent_items.take(MAX_OPTION_COUNT).collect_vec();
    // In a compound value such as `Austin, TX` each part has a fixed position, whereas an option
    // occurs first in some lists and later in others.
    let iter_movable_items = || {
        frequent_items
            .iter()
            .filter(|(_, statistics)| statistics.is_seen_first && statistics.is_seen_later)
    };
    let is_multi_select = iter_movable_items().count() >= 2
        && 4 * iter_movable_items()
            .map(|(_, statistics)| statistics.count_occurrences())
            .sum::<usize>()
            >= occurrence_count
        && 5 * frequent_items
            .iter()
            .map(|(_, statistics)| statistics.count_occurrences())
            .sum::<usize>()
            >= 4 * occurrence_count
        && 50 * multi_item_row_count >= cell_counts.values().sum()
        && 10 * iter_multi_item_lists().filter(|(list, _)| !list.iter().all_unique()).count()
            <= iter_multi_item_lists().count();
    // A cell such as `3,4` could also be a decimal number.
    let is_ascending =
        |list: &[&str]| list.iter().map(|item| (item.len(), item)).is_sorted_by(|a, b| a < b);
    let are_codes = || {
        iter_multi_item_lists().all(|(list, _)| {
            list.iter().all(|item| is_digits(item)) && list[0] != list[1] && list[1] != "0"
        })
    };
    let can_be_decimals = delimiter == ','
        && iter_multi_item_lists()
            .all(|(list, _)| list.len() == 2 && is_number_or_date(&list.join(",")))
        && !(are_codes()
            && (iter_multi_item_lists().count() >= 3
                && iter_multi_item_lists().all(|(list, _)| is_ascending(list))
                || has_decimal_points()));
    let get_modal_spelling = |(_, statistics): &(&String, &ItemStatistics)| {
        let mode = statistics.spelling_counts.iter().max_by_key(|&(text, count)| (count, text));
        mode.map(|(text, _)| (*text).to_owned())
    };
    let sorted_items =
        frequent_items.iter().sorted_by_key(|(key, _)| (key.parse::<u32>().ok(), *key));
    (is_multi_select && !can_be_decimals)
        .then(|| sorted_items.filter_map(get_modal_spelling).collect())
}
