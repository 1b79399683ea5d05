//! Recovers a CSV file that a spreadsheet opened in one column and saved again. The spreadsheet
//! quotes whole lines: all of them, or those that contain a quote.

use std::borrow::Cow;

use itertools::Itertools;

use super::lines::split_lines;

const CANDIDATE_SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// Removes the quotes around whole lines. Returns `None` unless all of `text`, header included, is
/// one column whose cells are the lines of a table.
pub(crate) fn unquote_lines(text: &str) -> Option<String> {
    if !text.contains('"') {
        return None;
    }
    let outer_separator =
        CANDIDATE_SEPARATORS.into_iter().find(|&outer| is_wrapped_table(text, outer))?;
    let unquote = |line| parse_single_cell(line, outer_separator).unwrap_or(line.into());
    Some(split_lines(text).map(unquote).join("\n"))
}

/// Returns whether `text` is a single column under `outer_separator`, whose cells are the lines of
/// a table.
fn is_wrapped_table(text: &str, outer_separator: char) -> bool {
    let mut non_blank_lines = split_lines(text).filter(|line| !line.trim().is_empty()).peekable();
    let Some(&first_line) = non_blank_lines.peek() else { return false };
    let Some(header) = parse_single_cell(first_line, outer_separator) else { return false };
    let separator_counts =
        CANDIDATE_SEPARATORS.map(|separator| (count_fields(&header, separator), separator));
    let Some((Some(width @ 2..), separator)) = separator_counts.into_iter().max() else {
        return false;
    };
    let is_header_quoted = first_line.starts_with('"');
    let (mut line_count, mut regular_count, mut quoted_count) = (0, 0, 0);
    for line in non_blank_lines {
        let Some(cell) = parse_single_cell(line, outer_separator) else { return false };
        let is_regular = count_fields(&cell, separator) == Some(width);
        let is_quoted = line.starts_with('"');
        // `"a, b",` is a row of two cells.
        let has_empty_cell = is_quoted && line.trim_end().ends_with(separator);
        // Under an unquoted header, a quoted line is expected only if it is a complete row that
        // contains quotes.
        let is_unexplained = is_quoted && !is_header_quoted && !(is_regular && cell.contains('"'));
        if has_empty_cell || is_unexplained {
            return false;
        }
        line_count += 1;
        regular_count += usize::from(is_regular);
        quoted_count += usize::from(is_quoted);
    }
    quoted_count > 0 && line_count > 1 && 2 * regular_count > line_count
}

/// Returns the content of `line` if it is one cell, followed by nothing but `separator`s.
fn parse_single_cell(line: &str, separator: char) -> Option<Cow<'_, str>> {
    let cell = line.trim_end_matches([separator, ' ']);
    let Some(quoted_text) = cell.strip_prefix('"') else {
        return (!cell.contains([separator, '"'])).then_some(cell.into());
    };
    let content = quoted_text.strip_suffix('"')?;
    let are_quotes_doubled = content.split("\"\"").all(|part| !part.contains('"'));
    are_quotes_doubled.then(|| content.replace("\"\"", "\"").into())
}

/// Counts the fields of `line`. Returns `None` if its quotes violate RFC 4180.
fn count_fields(line: &str, separator: char) -> Option<usize> {
    // Splitting at quotes gives alternately text outside and inside quotes.
    let parts = line.split('"').collect_vec();
    let mut field_count = 1;
    for (index, unquoted_part) in parts.iter().enumerate().step_by(2) {
        let is_delimited = unquoted_part.is_empty()
            || (index == 0 || unquoted_part.starts_with(separator))
                && (index + 1 == parts.len()
                    || unquoted_part.trim_end_matches(' ').ends_with(separator));
        if !is_delimited {
            return None;
        }
        field_count += unquoted_part.matches(separator).count();
    }
    (parts.len() % 2 == 1).then_some(field_count)
}
