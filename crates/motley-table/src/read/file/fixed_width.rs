//! Splits fixed-width text, as printed by statistics programs, into cells.

use super::lines::split_lines;
use super::records::Records;
use crate::read::ReadError;

/// Maximum number of characters per line that are searched for column boundaries. The remainder of
/// a line belongs to its last cell.
const MAX_LINE_WIDTH: usize = 20_000;

/// Splits the first `max_record_count` non-blank lines of `text` at the inferred column boundaries.
///
/// # Errors
/// Returns a [`ReadError`] if the table exceeds the size limits.
pub(crate) fn split_fixed_width(text: &str, max_record_count: usize) -> Result<Records, ReadError> {
    let numbered_lines = (1..)
        .zip(split_lines(text))
        .filter(|(_, line)| !line.trim().is_empty())
        .take(max_record_count);
    // A title has no runs of spaces and would span several columns, so it is excluded from boundary
    // detection.
    let title_count =
        numbered_lines.clone().take_while(|(_, line)| !line.trim_end().contains("  ")).count();
    let is_title = |position: usize, line: &str, width: usize| {
        position < title_count && line.chars().count() != width
    };
    let width = numbered_lines.clone().nth(title_count).map_or(0, |(_, line)| line.chars().count());
    let table_lines = numbered_lines
        .clone()
        .enumerate()
        .filter(|&(position, (_, line))| !is_title(position, line, width));
    let boundaries = find_column_boundaries(table_lines.map(|(_, (_, line))| line));

    let mut records = Records::default();
    for (position, (line_number, line)) in numbered_lines.enumerate() {
        let mut rest = line;
        let mut consumed_length = 0;
        if !is_title(position, line, width) {
            for &boundary in &boundaries {
                let end = rest
                    .char_indices()
                    .nth(boundary - consumed_length)
                    .map_or(rest.len(), |(offset, _)| offset);
                records.push_cell(rest[..end].trim())?;
                (rest, consumed_length) = (&rest[end..], boundary);
            }
        }
        records.push_cell(rest.trim())?;
        records.end_record(line_number)?;
    }
    Ok(records.into_compact())
}

/// Returns the character positions at which the second and later columns start.
fn find_column_boundaries<'a>(mut lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let header_mask = compute_occupancy_mask(lines.next());
    let body_mask = compute_occupancy_mask(lines);
    let is_set = |mask: &[bool], position: usize| mask.get(position) == Some(&true);
    let is_occupied =
        |position: usize| is_set(&header_mask, position) || is_set(&body_mask, position);
    let width = header_mask.len().max(body_mask.len());

    let starts = (0..width)
        .filter(|&position| is_occupied(position) && (position == 0 || !is_occupied(position - 1)));
    let mut boundaries = Vec::new();
    let mut is_previous_complete = true;
    for start in starts {
        let iter_run = || (start..width).take_while(|&position| is_occupied(position));
        let has_header = iter_run().any(|position| is_set(&header_mask, position));
        let has_body = iter_run().any(|position| is_set(&body_mask, position));
        // A single space may be part of a name or value. It separates columns only if the previous
        // column has data and the next has both a header and data.
        let has_wide_spacing = start < 2 || !is_occupied(start - 2);
        if has_wide_spacing || (is_previous_complete && has_header && has_body) {
            boundaries.push(start);
            is_previous_complete = false;
        }
        is_previous_complete |= has_body;
    }
    boundaries.into_iter().skip(1).collect()
}

/// Returns, for each character position, whether any of `lines` has a non-space character there.
fn compute_occupancy_mask<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<bool> {
    let mut mask = Vec::new();
    for line in lines {
        for (position, character) in line.chars().take(MAX_LINE_WIDTH).enumerate() {
            mask.resize(mask.len().max(position + 1), false);
            mask[position] |= character != ' ';
        }
    }
    mask
}
