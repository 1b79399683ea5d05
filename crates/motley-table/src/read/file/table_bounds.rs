//! Locates the table among the records of a file and determines its column names.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::header::{HeaderBlock, has_import_ids};
use super::records::{Record, Records, is_blank};
use super::{BatchContext, body};
use crate::data::trim_cell;
use crate::read::error::check_table_shape;
use crate::read::notice::{NoticeKind, summarize_cases, truncate_text};
use crate::read::{Header, ReadError, ReadNotice};

/// The rows and columns of a file that form the table, and the column names.
#[derive(Clone, Debug)]
pub(crate) struct TableBounds {
    /// The header position, or `None` if the format stores column names separately.
    pub header: Option<Header>,
    pub names: Vec<String>,
    /// The variable labels from a second header row: one per column, or empty if there is no such
    /// row.
    pub labels: Vec<Option<String>>,
    /// The raw header cell of each column, followed by one heading for each position that holds
    /// surplus cells.
    pub headings: Vec<String>,
    /// The number of empty columns to the left of the table.
    pub first_column: usize,
    record_indices: Vec<u32>,
}

impl TableBounds {
    /// Locates the table in `records`, using `requested_header` if it is given, and appends to
    /// `notices`.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the requested header does not exist, there are no data rows, or
    /// the table is too large.
    pub(crate) fn detect_bounds(
        records: &Records,
        requested_header: Option<Header>,
        has_option_row: bool,
        batch_context: BatchContext,
        notices: &mut Vec<ReadNotice>,
    ) -> Result<Self, ReadError> {
        let header_block = HeaderBlock::detect_header(records, requested_header, has_option_row)?;
        let header = header_block.has_names.then_some(header_block.first_record);
        let last_header = header_block.subheaders.last().copied().or(header);
        let start = last_header.map_or(header_block.first_record.index, |last| last.index + 1);
        notices.extend(report_header_block(records, &header_block, requested_header));

        let iter_body = || (start..records.len()).map(|index| records.get(index));
        let mut raw_names = collect_raw_names(&header_block, iter_body());
        let columns = find_column_range(&raw_names, header_block.modal_row_length, iter_body());
        let end = match batch_context.has_more {
            true => records.len(),
            false => body::find_footer_start(records, start, &columns),
        };
        let mut record_indices =
            body::find_data_rows(records, start..end, header, columns.clone(), notices);
        record_indices.retain(|&index| {
            records.get(index as usize).get_line_number() > batch_context.prefix_line_count
        });
        if record_indices.is_empty() {
            return Err(ReadError::NoDataRows);
        }
        let iter_data_rows = || record_indices.iter().map(|&index| records.get(index as usize));
        let find_last_non_blank =
            |row: Record| row.iter_cells().rposition(|cell| !cell.trim().is_empty());
        let long_rows = iter_data_rows().filter(|row| row.len() > columns.end);
        let end = long_rows
            .filter_map(find_last_non_blank)
            .map(|last| last + 1)
            .fold(columns.end, usize::max);
        check_table_shape(record_indices.len(), end - columns.start)?;

        if let Some(header) = header.filter(|header| header.len() < columns.end) {
            notices.push(ReadNotice::ShortHeader {
                line: header.get_line_number(),
                cell_count: header.len(),
            });
        }
        raw_names.resize(end, String::new());
        let names = deduplicate_names(&raw_names[columns.clone()], notices);
        let mut headings = raw_names.split_off(columns.start);
        if header.is_none() {
            headings[..names.len()].clone_from_slice(&names);
        }
        notices.extend(report_ragged_rows(iter_data_rows(), &columns, &names));
        notices.extend(report_multiline_cells(iter_data_rows(), &columns, &names));
        Ok(Self {
            header: Some(
                header.map_or(Header::None, |header| Header::Line(header.get_line_number())),
            ),
            labels: collect_labels(&header_block, &columns, &names),
            names,
            headings,
            first_column: columns.start,
            record_indices,
        })
    }

    /// Creates the bounds for `row_count` records that are all data, with the column names
    /// `headings`.
    pub(crate) fn from_headings(
        headings: Vec<String>,
        row_count: usize,
        notices: &mut Vec<ReadNotice>,
    ) -> Self {
        let (names, record_indices) =
            (deduplicate_names(&headings, notices), (0..row_count as u32).collect());
        Self { header: None, names, labels: Vec::new(), headings, first_column: 0, record_indices }
    }

    /// Returns the range of cell indices in a record that belong to named columns.
    pub(crate) fn get_column_range(&self) -> Range<usize> {
        self.first_column..self.first_column + self.names.len()
    }

    /// Iterates over the record index of each data row.
    pub(crate) fn iter_record_indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.record_indices.iter().map(|&index| index as usize)
    }

    /// Returns the record index of the data row `row`.
    pub(crate) fn get_record_index(&self, row: usize) -> usize {
        self.record_indices[row] as usize
    }
}

fn report_header_block(
    records: &Records,
    header_block: &HeaderBlock,
    requested_header: Option<Header>,
) -> Vec<ReadNotice> {
    let line = header_block.first_record.get_line_number();
    let title_count = records
        .iter()
        .take(header_block.first_record.index)
        .filter(|title| !title.is_blank())
        .count();
    let mut notices = Vec::new();
    if title_count > 0 {
        notices.push(ReadNotice::TitleRows { table_line: line, title_count });
    }
    if !header_block.has_names && requested_header.is_none() {
        notices.push(ReadNotice::NoHeader { line });
    }
    for (row, is_third) in header_block.subheaders.iter().zip([false, true]) {
        notices.push(ReadNotice::ExtraHeaderRow { line: row.get_line_number(), is_third });
    }
    notices
}

/// Returns the raw header cells, each at the index of the column that it names.
fn collect_raw_names<'a>(
    header_block: &HeaderBlock,
    body: impl Iterator<Item = Record<'a>> + Clone,
) -> Vec<String> {
    if !header_block.has_names {
        return Vec::new();
    }
    let header = header_block.first_record;
    if let Some(&options) = header_block.subheaders.first() {
        return join_header_rows(header, options);
    }
    // R writes no header cell for its row names.
    let rows = body.filter(|row| !row.is_blank()).take(1_000);
    let has_row_names = rows.clone().all(|row| row.len() == header.len() + 1)
        && rows.clone().any(|row| row.count_used_cells() == row.len())
        && rows.clone().nth(1).is_some()
        && rows.map(|row| row.get_cell(0)).all_unique();
    has_row_names.then_some("").into_iter().chain(header.iter_cells()).map(str::to_owned).collect()
}

/// Returns the variable labels from the second header row if the first contains codes such as `Q7`.
/// Otherwise the second row is assumed to contain units, and the result is empty.
fn collect_labels(
    header_block: &HeaderBlock,
    columns: &Range<usize>,
    names: &[String],
) -> Vec<Option<String>> {
    let label_row = header_block.subheaders.first().filter(|record| !has_import_ids(record));
    let Some(&label_row) = label_row else { return Vec::new() };
    let codes = header_block
        .first_record
        .iter_non_blank()
        .filter(|name| name.contains(|character: char| character.is_ascii_digit()));
    let are_codes = header_block.subheaders.len() > 1 || 2 * codes.count() > columns.len();
    let are_labels = are_codes
        && header_block.first_record.iter_non_blank().count() >= columns.len()
        && 4 * label_row.iter_non_blank().unique().count() >= 3 * columns.len();
    let get_label = |(column, name): (usize, &String)| {
        Some(label_row.get_cell(column).split_whitespace().join(" "))
            .filter(|label| !label.is_empty() && label != name)
    };
    columns.clone().zip(names).filter(|_| are_labels).map(get_label).collect()
}

/// Combines two header rows. Where a question spans several columns, each column is named
/// `question: option`.
fn join_header_rows(questions: Record, options: Record) -> Vec<String> {
    let width = questions.count_used_cells().max(options.count_used_cells());
    let mut question = "";
    let build_name = |column: usize| {
        let (heading, option) = (questions.get_cell(column), trim_cell(options.get_cell(column)));
        let is_first_of_several = column + 1 < width && is_blank(questions.get_cell(column + 1));
        if !is_blank(heading) {
            question = trim_cell(heading);
        }
        if option.is_empty() || !(is_blank(heading) || is_first_of_several) {
            heading.to_owned()
        } else if question.is_empty() {
            option.to_owned()
        } else {
            format!("{question}: {option}")
        }
    };
    (0..width).map(build_name).collect()
}

/// Returns the range of columns from the first to the last that has a name, or has data within
/// `modal_row_length` cells.
fn find_column_range<'a>(
    names: &[String],
    modal_row_length: usize,
    rows: impl Iterator<Item = Record<'a>> + Clone,
) -> Range<usize> {
    let is_used = |&column: &usize| {
        names.get(column).is_some_and(|name| !is_blank(name))
            || rows.clone().any(|row| !is_blank(row.get_cell(column)))
    };
    let named_end = names.iter().rposition(|name| !is_blank(name)).map_or(0, |last| last + 1);
    let long_rows = rows.clone().filter(|row| row.len().min(modal_row_length) > named_end);
    let end = long_rows
        .map(|row| row.count_used_cells().min(modal_row_length))
        .fold(named_end, usize::max)
        .max(1);
    (0..end).find(is_used).unwrap_or(0)..end
}

/// Converts `heading` to a column name: trimmed, in NFC, and with each run of whitespace replaced
/// by one space.
pub(crate) fn normalize_name(heading: &str) -> String {
    trim_cell(heading).split_whitespace().join(" ").nfc().collect()
}

fn deduplicate_names(raw_names: &[String], notices: &mut Vec<ReadNotice>) -> Vec<String> {
    let normalized_names = raw_names.iter().map(|heading| normalize_name(heading)).collect_vec();
    let mut used_names: HashSet<String> = normalized_names.iter().cloned().collect();
    let mut occurrence_counts = HashMap::new();
    let mut renamed_columns = Vec::new();
    let mut names = Vec::new();
    for (position, name) in (1..).zip(&normalized_names) {
        let occurrence_count = occurrence_counts.entry(name).or_insert(0);
        *occurrence_count += 1;
        if *occurrence_count == 1 && !name.is_empty() {
            names.push(name.clone());
            continue;
        }
        let (stem, mut suffix_number) = match name.as_str() {
            "" => (format!("Column {position}"), 1),
            _ => (name.clone(), *occurrence_count),
        };
        let mut unique_name =
            if suffix_number == 1 { stem.clone() } else { format!("{stem} ({suffix_number})") };
        while !used_names.insert(unique_name.clone()) {
            suffix_number += 1;
            unique_name = format!("{stem} ({suffix_number})");
        }
        if !name.is_empty() {
            renamed_columns.push((position, unique_name.clone()));
        }
        names.push(unique_name);
    }
    notices.extend(summarize_cases(
        renamed_columns,
        |(position, name)| ReadNotice::DuplicateName { position, name },
        |remaining_count| ReadNotice::MoreCases(NoticeKind::DuplicateName, remaining_count),
    ));
    names
}

fn report_ragged_rows<'a>(
    rows: impl Iterator<Item = Record<'a>>,
    columns: &Range<usize>,
    names: &[String],
) -> Vec<ReadNotice> {
    let create_notice = |row: Record| {
        let (line, expected_count) = (row.get_line_number(), columns.len());
        let cell_count = row.len().saturating_sub(columns.start);
        if let Some(name) = names.get(cell_count) {
            return ReadNotice::ShortRow {
                line,
                cell_count,
                expected_count,
                first_empty_column: name.clone(),
            };
        }
        let surplus = row.iter_cells().skip(columns.end).find(|cell| !is_blank(cell));
        let (last_column, surplus) =
            (names[expected_count - 1].clone(), truncate_text(surplus.unwrap_or("")));
        ReadNotice::LongRow { line, cell_count, expected_count, last_column, surplus }
    };
    let ragged_rows = rows.filter(|row| {
        row.len() < columns.end || row.len() > columns.end && row.count_used_cells() > columns.end
    });
    summarize_cases(ragged_rows, create_notice, |remaining_count| {
        ReadNotice::MoreCases(NoticeKind::RaggedRow, remaining_count)
    })
}

/// Reports multiline cells that appear to contain whole rows. Two unmatched quotes produce valid
/// CSV in which one cell contains all rows between them.
fn report_multiline_cells<'a>(
    rows: impl Iterator<Item = Record<'a>> + Clone,
    columns: &Range<usize>,
    names: &[String],
) -> Vec<ReadNotice> {
    let contains_row = |cell: &str| {
        let has_enough_delimiters =
            |delimiter| cell.matches(delimiter).count() >= (columns.len() - 1).max(2);
        cell.contains(['\n', '\r']) && [',', ';', '\t', '|'].into_iter().any(has_enough_delimiters)
    };
    let next_lines = rows.clone().skip(1).map(Record::get_line_number).chain([usize::MAX]);
    let multiline_rows =
        rows.zip(next_lines).filter(|(row, next_line)| *next_line > row.get_line_number() + 1);
    let cases = multiline_rows.filter_map(|(row, _)| {
        let (_, name) = columns
            .clone()
            .zip(names)
            .find(|&(column_index, _)| contains_row(row.get_cell(column_index)))?;
        Some((row.get_line_number(), name))
    });
    summarize_cases(
        cases,
        |(line, name)| ReadNotice::MultilineCell { line, column: name.clone() },
        |remaining_count| ReadNotice::MoreCases(NoticeKind::MultilineCell, remaining_count),
    )
}
