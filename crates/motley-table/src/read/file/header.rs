//! Header detection: finds the first row of a table below any titles, and decides whether it
//! contains column names.

use itertools::Itertools;

use super::records::{Record, Records, is_blank};
use crate::data::{normalize_level, trim_cell};
use crate::read::cell::{is_number_or_date, missing};
use crate::read::{Header, ReadError};

const MAX_INSPECTED_RECORD_COUNT: usize = 300;

/// The first rows of a table: its header and subheaders, or its first data row.
pub(crate) struct HeaderBlock<'a> {
    /// The first record that is not a title.
    pub first_record: Record<'a>,
    pub has_names: bool,
    /// Additional header rows, which contain units, or the questions or options of a survey.
    pub subheaders: Vec<Record<'a>>,
    /// The most frequent number of cells per row.
    pub modal_row_length: usize,
}

impl<'a> HeaderBlock<'a> {
    /// Detects the header of `records`, unless `requested_header` specifies it. `has_option_row`
    /// forces one subheader below a requested header.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if no record starts on the requested line, or if all records are
    /// blank.
    pub(crate) fn detect_header(
        records: &'a Records,
        requested_header: Option<Header>,
        has_option_row: bool,
    ) -> Result<Self, ReadError> {
        let start = match requested_header {
            Some(Header::Line(line)) => records
                .iter()
                .position(|record| record.get_line_number() == line && !record.is_blank())
                .ok_or(ReadError::NoSuchHeader { line })?,
            _ => 0,
        };
        let leading_records = records.iter().skip(start).filter(|record| !record.is_blank());
        let leading_records = leading_records.take(MAX_INSPECTED_RECORD_COUNT).collect_vec();
        let title_count = if let Some(Header::Line(_)) = requested_header {
            0
        } else {
            count_titles(&leading_records)
        };
        let Some((&first_record, rows_below)) = leading_records[title_count..].split_first() else {
            return Err(ReadError::Empty);
        };
        let has_names = requested_header.map_or_else(
            || is_header_row(first_record, rows_below),
            |header| header != Header::None,
        );
        let subheader_count = match (rows_below.iter().take(2).position(has_import_ids), rows_below)
        {
            _ if !has_names => 0,
            (Some(last), _) => last + 1,
            (None, [second, rest @ ..]) if requested_header.is_none() => {
                usize::from(is_subheader(first_record, *second, rest))
            }
            (None, _) => usize::from(has_option_row).min(rows_below.len()),
        };
        let modal_row_length =
            find_mode(leading_records[title_count..].iter().map(|row| row.len())).unwrap_or(0);
        Ok(Self {
            first_record,
            has_names,
            subheaders: rows_below[..subheader_count].to_vec(),
            modal_row_length,
        })
    }
}

/// Returns the most frequent of `counts`. Ties resolve to the largest value.
fn find_mode(counts: impl Iterator<Item = usize>) -> Option<usize> {
    counts
        .counts()
        .into_iter()
        .max_by_key(|&(count, frequency)| (frequency, count))
        .map(|(count, _)| count)
}

fn count_titles(leading_records: &[Record]) -> usize {
    // Title rows can outnumber the rows of a small table, so the second half of `leading_records`
    // has double weight.
    let weighted_records =
        leading_records.iter().chain(&leading_records[leading_records.len() / 2..]);
    let width = find_mode(weighted_records.map(|row| row.count_used_cells())).unwrap_or(0);
    let is_title = |index: &usize| is_title(&leading_records[*index..], width);
    (0..leading_records.len()).take_while(is_title).count()
}

/// Returns whether the first of `records` is a title above a table of `width` columns.
fn is_title(records: &[Record], width: usize) -> bool {
    let [record, next, ref rows_below @ ..] = *records else { return false };
    let non_blank_count = record.iter_non_blank().count();
    if is_column_number_row(record) && is_full_header(next, rows_below, width) {
        return true;
    }
    // A row of survey questions can be as sparse as a title. It is recognized by the option names
    // in the next row, which recur as responses.
    if non_blank_count > 1
        && is_option_row(record, next, rows_below)
        && iter_column_previews(next, rows_below).any(|column| column.is_first_cell_repeated())
    {
        return false;
    }
    let has_header_within = |max_distance: usize| {
        let mut later_indices = (1..records.len()).take(max_distance);
        later_indices.any(|index| is_full_header(records[index], &records[index + 1..], width))
    };
    let is_comment = record.get_cell(0).starts_with('#') && record.len() != next.len();
    let is_sparse = (non_blank_count == 1 && record.count_used_cells() < width)
        || 2 * record.count_used_cells() <= width;
    if is_sparse || is_comment {
        // A table without a header may start with a row whose values are mostly missing.
        let is_data_cell = |column: ColumnPreview| {
            column.first_cell.is_empty()
                || is_number_or_date(column.first_cell)
                || column.is_first_cell_repeated()
        };
        return !iter_column_previews(record, rows_below).all(is_data_cell)
            || has_header_within(10);
    }
    // A title that contains commas can have as many cells as a narrow table.
    let precedes_blank_line = next.get_line_number() > record.get_line_number() + 1;
    let is_label_and_value = non_blank_count == 2 && width > 2;
    (non_blank_count < next.iter_non_blank().count() || precedes_blank_line) && has_header_within(1)
        || is_label_and_value && has_header_within(10)
}

/// Returns whether `record` numbers the columns 1, 2, 3, …, as statistical tables often do above
/// the header.
fn is_column_number_row(record: Record) -> bool {
    let numbers =
        record.iter_non_blank().filter_map(|cell| cell.parse::<usize>().ok()).collect_vec();
    numbers.len() > 2
        && numbers.len() + 1 >= record.iter_non_blank().count()
        && numbers.iter().copied().eq(1..=numbers.len())
}

/// Returns whether `record` has a distinct, non-numeric name for all but at most one of `width`
/// columns, and at least one column has numbers or dates in `rows_below`.
fn is_full_header(record: Record, rows_below: &[Record], width: usize) -> bool {
    record.count_used_cells() >= width
        && record.iter_non_blank().count() + 1 >= width
        && record.iter_non_blank().all_unique()
        && record
            .iter_non_blank()
            .all(|cell| !is_number_or_date(cell) && !missing::is_numeric_missing_token(cell))
        && iter_column_previews(record, rows_below).any(|column| column.is_mostly_numeric())
        && iter_column_previews(record, rows_below).all(|column| !column.is_first_cell_repeated())
}

/// Returns whether `record` is a header, by a weighted vote in which each column compares its first
/// cell with `rows_below`.
fn is_header_row(record: Record, rows_below: &[Record]) -> bool {
    if rows_below.is_empty() {
        return !record.iter_non_blank().any(is_number_or_date);
    }
    let (mut header_votes, mut data_votes) = (0, 0);
    let mut numeric_columns = Vec::new();
    for column in iter_column_previews(record, rows_below) {
        if column.first_cell.is_empty() || column.is_checkbox(rows_below.len()) {
            continue;
        } else if column.is_mostly_numeric() && is_number_or_date(column.first_cell) {
            numeric_columns.push(column);
        } else if column.is_first_cell_repeated() {
            data_votes += 1;
        } else if column.is_mostly_numeric()
            && !missing::is_numeric_missing_token(column.first_cell)
        {
            header_votes += 3;
        } else if column.cells_below.iter().unique().count() * 2 <= column.cells_below.len() {
            header_votes += 1;
        }
    }
    // R writes an empty cell above its row names.
    let has_named_rows = header_votes > 0 || is_blank(record.get_cell(0));
    if !has_numeric_column_names(&numeric_columns, has_named_rows) {
        data_votes += 2 * numeric_columns.len();
    }
    header_votes >= data_votes
}

/// Returns whether the numeric first cells of `columns` are names: years, dates or consecutive
/// numbers.
fn has_numeric_column_names(columns: &[ColumnPreview], has_named_rows: bool) -> bool {
    let is_year = |cell: &&str| cell.parse().is_ok_and(|year: u16| (1800..2200).contains(&year));
    let is_sequence_from = |first: usize| {
        columns.len() > 2
            && (first..).zip(columns).all(|(n, column)| column.first_cell.parse() == Ok(n))
    };
    let are_years = (columns.len() > 1 || has_named_rows)
        && columns
            .iter()
            .all(|column| is_year(&column.first_cell) && !column.cells_below.iter().any(is_year));
    let are_dates = columns.len() > 1
        && columns.iter().all(|column| {
            column.first_cell.contains(['-', '/'])
                && column.first_cell.parse::<f64>().is_err()
                && column.cells_below.iter().all(|cell| cell.parse::<f64>().is_ok())
        });
    are_years || are_dates || is_sequence_from(0) || (has_named_rows && is_sequence_from(1))
}

/// Returns whether `record` is the third header row of a Qualtrics export, with cells such as
/// `{"ImportId":"QID1"}`.
pub(crate) fn has_import_ids(record: &Record) -> bool {
    record.iter_non_blank().any(|cell| cell.starts_with('{') && cell.contains("ImportId"))
}

/// Returns whether `record`, the row below `header`, is a subheader: it has unique text where
/// `rows_below` have numbers or dates.
fn is_subheader(header: Record, record: Record, rows_below: &[Record]) -> bool {
    if is_option_row(header, record, rows_below) {
        return true;
    }
    let (numeric_columns, text_columns): (Vec<_>, Vec<_>) =
        iter_column_previews(record, rows_below).partition(ColumnPreview::is_mostly_numeric);
    let labels = numeric_columns
        .iter()
        .map(|column| column.first_cell)
        .filter(|first_cell| !missing::is_numeric_missing_token(first_cell));
    let has_unique_first_cell =
        |column: &ColumnPreview| column.cells_below.iter().all(|cell| *cell != column.first_cell);
    let spans_columns =
        (1..header.count_used_cells()).any(|column| is_blank(header.get_cell(column)));
    // With many distinct labels, a few are allowed to look like numbers or to recur as a level.
    let is_label = |column: &&ColumnPreview| {
        !missing::is_numeric_missing_token(column.first_cell)
            && !is_number_or_date(column.first_cell)
    };
    if numeric_columns.len() >= 5
        && 5 * numeric_columns.iter().filter(is_label).unique_by(|column| column.first_cell).count()
            >= 4 * numeric_columns.len()
    {
        return true;
    }
    let has_evidence = match labels.unique().count() {
        0 => false,
        // A single word, such as `refused`, is more likely a response, unless the other cells are
        // empty.
        1 => {
            text_columns.iter().all(|column| column.first_cell.is_empty())
                && header.count_used_cells() > 1
        }
        _ => spans_columns || text_columns.iter().all(has_unique_first_cell),
    };
    has_evidence
        && numeric_columns
            .iter()
            .all(|column| !is_number_or_date(column.first_cell) && has_unique_first_cell(column))
}

/// Returns whether `record` is a row of option names: it has text under each multi-column question
/// of `header`, and no response under the other columns. Checkbox cells repeat their option name,
/// so only the other, non-constant columns provide evidence.
fn is_option_row(header: Record, record: Record, rows_below: &[Record]) -> bool {
    let width = header.count_used_cells().max(record.count_used_cells());
    let is_spanned = |column: usize| column < width && is_blank(header.get_cell(column));
    let previews =
        (0..width).map(|column| (column, ColumnPreview::new(record, rows_below, column)));
    let (option_columns, other_columns): (Vec<_>, Vec<_>) = previews
        .partition(|&(column_index, _)| is_spanned(column_index) || is_spanned(column_index + 1));
    let is_option_name = |preview: &ColumnPreview| {
        let is_constant = || preview.cells_below.iter().all(|cell| *cell == preview.first_cell);
        !preview.first_cell.is_empty() && (!is_number_or_date(preview.first_cell) || is_constant())
    };
    let is_response = |preview: &ColumnPreview| {
        is_number_or_date(preview.first_cell)
            || preview.is_first_cell_repeated() && !preview.cells_below.iter().all_equal()
    };
    let is_low_cardinality_or_numeric = |preview: &ColumnPreview| {
        preview.is_mostly_numeric()
            || 2 * preview.cells_below.iter().unique().count() <= preview.cells_below.len()
    };
    !is_spanned(0)
        && !option_columns.is_empty()
        && option_columns.iter().all(|(_, preview)| is_option_name(preview))
        && option_columns.iter().any(|(_, preview)| !is_number_or_date(preview.first_cell))
        && other_columns.iter().all(|(_, preview)| !is_response(preview))
        && other_columns.iter().any(|(_, preview)| {
            !preview.cells_below.iter().all_equal() && is_low_cardinality_or_numeric(preview)
        })
}

/// A candidate header cell and the non-missing cells below it.
struct ColumnPreview<'a> {
    first_cell: &'a str,
    cells_below: Vec<&'a str>,
}

fn iter_column_previews<'a>(
    record: Record<'a>,
    rows_below: &[Record<'a>],
) -> impl Iterator<Item = ColumnPreview<'a>> {
    (0..record.count_used_cells()).map(move |column| ColumnPreview::new(record, rows_below, column))
}

impl<'a> ColumnPreview<'a> {
    fn new(record: Record<'a>, rows_below: &[Record<'a>], column: usize) -> Self {
        let cells = rows_below.iter().map(|row| trim_cell(row.get_cell(column)));
        Self {
            first_cell: trim_cell(record.get_cell(column)),
            cells_below: cells.filter(|cell| !missing::is_numeric_missing_token(cell)).collect(),
        }
    }

    fn is_mostly_numeric(&self) -> bool {
        2 * self.cells_below.iter().filter(|cell| is_number_or_date(cell)).count()
            > self.cells_below.len()
    }

    /// Returns whether the column is a checkbox whose cells are blank or equal to `first_cell`.
    /// That cell could then be either a header or data.
    fn is_checkbox(&self, row_count: usize) -> bool {
        (1..row_count).contains(&self.cells_below.len())
            && self.cells_below.iter().all(|cell| *cell == self.first_cell)
    }

    /// Returns whether `first_cell` recurs in a text column. Numeric columns are excluded, because
    /// concatenated files repeat their header.
    fn is_first_cell_repeated(&self) -> bool {
        let key = normalize_level(self.first_cell);
        !self.is_mostly_numeric()
            && self.cells_below.iter().any(|cell| normalize_level(cell) == key)
    }
}
