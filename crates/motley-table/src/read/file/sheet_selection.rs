//! Selects the sheet of a workbook that holds the data.

use std::collections::HashSet;

use super::{FileContents, Records};
use crate::data::normalize_level;
use crate::name_words::has_name_word;
use crate::read::ReadError;

/// A cover sheet has fewer rows than this with more than one non-blank cell.
const MIN_TABLE_ROW_COUNT: usize = 5;
/// A longer table is the data, so that no further sheet is read.
const MAX_DOCUMENTATION_ROW_COUNT: usize = 1_000;
/// A table with fewer rows is a summary of a sheet that is `MIN_SIZE_RATIO` times as long.
const MAX_SUMMARY_ROW_COUNT: usize = 30;
const MIN_SIZE_RATIO: usize = 5;
const DOCUMENTATION_WORDS: &str = "about codebook codes definitions description dictionary fields glossary \
    info instructions key legend metadata notes readme variables";

/// Reads `sheets` in order with `read_sheet`, and returns the first that contains a table and does not
/// document a later one. Falls back to the sheet with the most records.
///
/// # Errors
/// Returns the error of any sheet that is read before a table is found.
pub(crate) fn select_data_sheet<'a>(
    sheets: impl Iterator<Item = &'a String>,
    mut read_sheet: impl FnMut(&str) -> Result<FileContents, ReadError>,
) -> Result<Option<(&'a String, FileContents)>, ReadError> {
    let mut selected_sheet: Option<(&String, FileContents)> = None;
    for name in sheets {
        let contents = match &selected_sheet {
            Some((selected_name, FileContents { records, .. })) if is_table(records) => {
                if records.len() > MAX_DOCUMENTATION_ROW_COUNT {
                    break;
                }
                read_sheet(name).ok().filter(|contents| {
                    is_table(&contents.records)
                        && is_documentation_of((selected_name, records), (name, &contents.records))
                })
            }
            _ => Some(read_sheet(name)?).filter(|contents| {
                is_table(&contents.records)
                    || (selected_sheet.as_ref())
                        .is_none_or(|(_, selected)| contents.records.len() > selected.records.len())
            }),
        };
        selected_sheet = contents.map(|contents| (name, contents)).or(selected_sheet);
    }
    Ok(selected_sheet)
}

fn is_table(records: &Records) -> bool {
    let mut wide_rows = records.iter().filter(|row| row.iter_non_blank().nth(1).is_some());
    wide_rows.nth(MIN_TABLE_ROW_COUNT - 1).is_some()
}

/// Returns whether the first sheet lists most of the second one's headings, summarizes it, or is named
/// as documentation.
fn is_documentation_of(
    (name, records): (&str, &Records),
    (data_name, data_records): (&str, &Records),
) -> bool {
    let listed_names: HashSet<_> =
        records.iter().flat_map(|row| row.iter_non_blank().take(2)).map(normalize_level).collect();
    let lists_headings = data_records.iter().take(MIN_TABLE_ROW_COUNT).any(|row| {
        let is_listed = |cell: &&str| {
            cell.contains(char::is_alphabetic) && listed_names.contains(&normalize_level(cell))
        };
        let listed_count = row.iter_non_blank().filter(is_listed).count();
        listed_count >= 3 && 2 * listed_count > row.iter_non_blank().count()
    });
    let is_summary = records.len() <= MAX_SUMMARY_ROW_COUNT
        && data_records.len() >= MIN_SIZE_RATIO * records.len();
    !has_name_word(data_name, DOCUMENTATION_WORDS)
        && (has_name_word(name, DOCUMENTATION_WORDS)
            || !has_name_word(name, "data") && (lists_headings || is_summary))
}
