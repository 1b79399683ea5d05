//! Detects the field separator of a text file.

use itertools::Itertools;

use super::lines::split_lines;
use super::records::{Record, Records};
use super::tokenizer::split_records;
use crate::data::trim_cell;
use crate::read::cell::is_number_or_date;
use crate::read::{ReadError, Separator};

const MAX_INSPECTED_RECORD_COUNT: usize = 200;
const MAX_INSPECTED_BYTES: usize = 2 << 20;

/// Parses Excel's leading `sep=;` line. Returns the declared separator, if any, and `text` with
/// that line emptied.
pub(crate) fn strip_declaration(text: &str) -> (Option<Separator>, &str) {
    let (first_line, rest) = text.split_at(text.find(['\n', '\r']).unwrap_or(text.len()));
    let declaration = first_line.trim_matches('"').split_at_checked(4).and_then(|(key, value)| {
        key.eq_ignore_ascii_case("sep=").then(|| value.get(..1)?.parse().ok())?
    });
    (declaration, if declaration.is_some() { rest } else { text })
}

/// Returns the separator that splits the start of `text` into the most table-like records, as
/// scored by `score_separator`.
pub(crate) fn infer_separator(text: &str) -> Separator {
    use Separator::{Aligned, Bar, Comma, Semicolon, Spaces, Tab};
    let text_prefix = &text[..text.floor_char_boundary(MAX_INSPECTED_BYTES)];
    if is_single_value_column(text_prefix) {
        return if text_prefix.contains(',') { Semicolon } else { Comma };
    }
    // Ties resolve to the earlier separator, because cells contain commas and spaces more often
    // than tabs.
    let mut best_candidate = (Comma, 0.0);
    for separator in [Tab, Semicolon, Bar, Comma, Spaces, Aligned] {
        let score = match split_records(text_prefix, separator, MAX_INSPECTED_RECORD_COUNT) {
            Ok((records, _)) => score_separator(&records, separator),
            // If no other separator scores higher, parsing with this one reports the column limit.
            Err(ReadError::TooManyColumns) if separator.byte().is_some() => 0.5,
            Err(_) => 0.0,
        };
        if score > best_candidate.1 {
            best_candidate = (separator, score);
        }
    }
    best_candidate.0
}

/// Returns whether `text_prefix` is a single column of cells such as `1,5` or `12 kg`, which must
/// not be split.
fn is_single_value_column(text_prefix: &str) -> bool {
    let mut lines = split_lines(text_prefix)
        .map(trim_cell)
        .filter(|line| !line.is_empty())
        .take(MAX_INSPECTED_RECORD_COUNT);
    let has_separator = |line: &str| line.contains([',', ';', '\t', '|']);
    let Some(heading) = lines.next().filter(|line| !has_separator(line)) else { return false };
    lines.all(|line| match line.contains(' ') {
        true => is_number_or_date(line) && !heading.contains(' '),
        false => is_number_or_date(line) || !has_separator(line),
    })
}

/// Scores from 0 to 1 how table-like `records` are, by the regularity of their lengths and the
/// proportion of malformed cells.
fn score_separator(records: &Records, separator: Separator) -> f64 {
    let is_comment = |record: &Record| record.get_cell(0).starts_with("# ");
    let rows = records.iter().filter(|row| !row.is_blank() && !is_comment(row)).collect_vec();
    let counts_by_width = rows.iter().map(|row| row.len()).filter(|&width| width > 1).counts();
    let Some((regular_count, width)) =
        counts_by_width.iter().map(|(&width, &row_count)| (row_count, width)).max()
    else {
        return 0.0;
    };
    let compute_proportion = |count: usize, total: usize| count as f64 / total.max(1) as f64;
    let cells = rows.iter().filter(|row| row.len() == width).flat_map(|row| row.iter_non_blank());
    let cells = cells.take(20_000).collect_vec();
    let malformed_proportion = compute_proportion(
        cells.iter().filter(|cell| is_malformed_cell(cell)).count(),
        cells.len(),
    );
    let regular_proportion = compute_proportion(regular_count, rows.len());

    if separator.byte().is_some() {
        // Some programs omit trailing empty cells, so any row with multiple cells counts as
        // evidence.
        let split_proportion = compute_proportion(counts_by_width.values().sum(), rows.len());
        // Under a well-formed header, a cell with other delimiters is more probably a list.
        let is_header_malformed = rows[0].iter_non_blank().any(is_malformed_cell);
        let (malformed_penalty, header_factor) = match rows[0].len() {
            1 if is_header_malformed => (0.8, 0.85),
            length if length == width && !is_header_malformed => (0.3, 1.0),
            _ => (0.8, 1.0),
        };
        let regularity = (regular_proportion + split_proportion) / 2.0;
        let score = regularity * header_factor * (1.0 - malformed_penalty * malformed_proportion);
        return if split_proportion > 0.25 { score } else { 0.0 };
    }
    // Any prose can be split at spaces, so whitespace separators require stronger evidence.
    let has_values = cells.iter().any(|cell| is_number_or_date(cell));
    let has_evidence = regular_proportion >= 0.6
        && malformed_proportion < 0.2
        && (has_values || width > 2 || regular_proportion == 1.0);
    // Fixed-width rows are regular by construction, so a tie with spaces resolves to the split with
    // more columns.
    let width_factor = 1.0 - 0.1 / width as f64;
    if has_evidence {
        0.8 * regular_proportion * (1.0 - malformed_proportion) * width_factor
    } else {
        0.0
    }
}

/// Returns whether `cell` appears to contain several cells or a fragment of one.
fn is_malformed_cell(cell: &str) -> bool {
    let has_delimiter = cell.contains([',', ';', '\t', '|', '"']) || cell.contains("  ");
    has_delimiter && !is_number_or_date(cell)
}
