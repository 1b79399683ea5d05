//! Separates data rows from empty rows, repeated headers, totals and notes.

use std::ops::Range;

use super::records::{Record, Records, is_blank};
use crate::data::normalize_level;
use crate::read::ReadNotice;
use crate::read::cell::is_number_or_date;
use crate::read::cell::keywords::is_grand_total_label;
use crate::read::cell::missing::is_dash;
use crate::read::notice::{NoticeKind, SkipReason, summarize_cases, truncate_text};

const NOTE_PREFIXES: &[&str] = &["#", "*", "(", "source", "note", "generated", "exported"];

/// Returns the indices of the data rows among the records `start..end`, and appends to `notices`
/// the lines that were skipped.
pub(crate) fn find_data_rows(
    records: &Records,
    Range { start, end }: Range<usize>,
    header: Option<Record>,
    columns: Range<usize>,
    notices: &mut Vec<ReadNotice>,
) -> Vec<u32> {
    let iter_body = || (start..end).map(|index| records.get(index));

    // If every column has missing values, a row of empty cells is an observation with no data. If
    // some column is always filled, such a row is only spacing, as are multiple empty rows at the
    // end.
    let are_all_columns_nullable = columns.len() > 1
        && columns.clone().all(|column_index| {
            iter_body().any(|row| is_blank(row.get_cell(column_index)) && !row.is_blank())
        });
    let non_blank_end =
        iter_body().rfind(|row| !row.is_blank()).map_or(start, |last| last.index + 1);
    let is_empty_observation = |row: Record| {
        are_all_columns_nullable
            && row.len() >= columns.end
            && (row.index < non_blank_end || non_blank_end + 1 == end)
    };

    // In a table that has only checkbox columns, a row that checks all of them equals the header.
    let differs_from_header = |row: Record, column_index: usize| {
        !is_blank(row.get_cell(column_index))
            && header.is_none_or(|header_record| {
                header_record.get_cell(column_index) != row.get_cell(column_index)
            })
    };
    let has_non_header_values = || {
        columns.len() > 1
            && iter_body().any(|row| {
                columns.clone().any(|column_index| differs_from_header(row, column_index))
            })
    };

    let mut rows = Vec::with_capacity(end - start);
    let mut skipped_records = Vec::new();
    let mut empty_row_count = 0;
    for row in iter_body() {
        if row.is_blank() && !is_empty_observation(row) {
            empty_row_count += usize::from(row.len() > 1);
        } else if header.is_some_and(|header| row.iter_non_blank().eq(header.iter_non_blank()))
            && has_non_header_values()
        {
            skipped_records.push((row, SkipReason::RepeatedHeader));
        } else if is_horizontal_rule(row)
            || header.is_some() && row.index == start && is_empty_units_row(row)
        {
            skipped_records.push((row, SkipReason::HorizontalRule));
        } else if columns.len() > 1 && row.len() == 1 && row.get_cell(0).starts_with("# ") {
            skipped_records.push((row, SkipReason::Comment));
        } else {
            rows.push(row.index as u32);
        }
    }
    let footer_records = records.iter().skip(end).filter(|record| !record.is_blank());
    skipped_records.extend(footer_records.map(|record| (record, SkipReason::Footer)));

    if empty_row_count > 0 {
        notices.push(ReadNotice::EmptyRows(empty_row_count));
    }
    notices.extend(summarize_cases(
        skipped_records,
        |(record, reason)| {
            let (line, preview) = (
                record.get_line_number(),
                truncate_text(record.iter_non_blank().next().unwrap_or("")),
            );
            ReadNotice::SkippedLine { line, preview, reason }
        },
        |remaining_count| ReadNotice::MoreCases(NoticeKind::SkippedLine, remaining_count),
    ));
    rows
}

/// Returns the index of the first footer record (a total or a note) after `start`, or the record
/// count if there is no footer.
pub(crate) fn find_footer_start(records: &Records, start: usize, columns: &Range<usize>) -> usize {
    const MAX_FOOTER_ROW_COUNT: usize = 20;
    let iter_non_blank = || {
        records
            .iter()
            .rev()
            .take_while(|record| record.index >= start)
            .filter(|record| !record.is_blank())
    };
    let mut end = records.len();
    for (record, previous) in
        iter_non_blank().zip(iter_non_blank().skip(1)).take(MAX_FOOTER_ROW_COUNT)
    {
        let text = record.iter_non_blank().next().unwrap_or("");
        let key = normalize_level(text);
        let is_free_text = columns.len() > 1
            && record.count_used_cells() <= columns.start + 1
            && (!is_number_or_date(text) || text.ends_with(" rows)"))
            && text.contains(' ');
        let follows_blank_line = record.get_line_number() > previous.get_line_number() + 1;
        let is_total = is_grand_total_label(key.trim_end_matches(':'))
            && record.iter_non_blank().skip(1).all(is_number_or_date)
            && columns.len() > 1
            && !iter_non_blank()
                .any(|row| row.index != record.index && row.iter_non_blank().next() == Some(text));

        let is_note =
            || follows_blank_line || NOTE_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        if is_total || (is_free_text && is_note()) {
            end = record.index;
        } else if !is_free_text {
            break;
        }
    }
    end
}

/// Returns whether `record` is a units row that contains only dashes.
fn is_empty_units_row(record: Record) -> bool {
    let is_placeholder =
        |cell: &str| is_dash(cell.trim_matches(['[', ']', '(', ')'])) || cell == "--";
    record.iter_non_blank().count() > 1 && record.iter_non_blank().all(is_placeholder)
}

/// Returns whether `record` is a horizontal rule or code fence, as written by Markdown and database
/// shells.
fn is_horizontal_rule(record: Record) -> bool {
    let is_dashes =
        |cell: &str| cell.len() >= 3 && cell.bytes().all(|byte| b"-=+:".contains(&byte));
    let is_single_cell = record.len() == 1;
    (is_single_cell || record.index <= 3)
        && !record.is_blank()
        && record.iter_non_blank().all(is_dashes)
        || is_single_cell && record.get_cell(0) == "```"
}
