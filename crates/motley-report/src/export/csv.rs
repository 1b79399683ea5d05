//! CSV export of the input table with added columns, including escaping against formula injection.

use std::borrow::Cow;
use std::io::{self, Write};

use memchr::{memchr_iter, memchr2, memchr3};
use motley_table::read::{
    DecimalMark, Separator, SourceTable, find_quote_or_line_break, is_signed_number,
};

use super::ExportOptions;

/// A column to append: its name, and a function from a row index to the cell text.
pub type AddedColumn<'a, 'text> = (String, &'a dyn Fn(usize) -> Cow<'text, str>);

/// Characters that a spreadsheet may treat as a cell delimiter, regardless of the file's separator.
const CELL_DELIMITERS: [char; 5] = [',', ';', '\t', '\n', '\r'];

/// Formatting options that apply to every row of one CSV file.
#[derive(Clone, Copy)]
pub struct CsvFormat {
    separator: u8,
    pub(crate) decimal_mark: DecimalMark,
    should_keep_formulas: bool,
    /// Number of input columns that are written before the added columns.
    input_column_count: usize,
}

impl CsvFormat {
    /// Derives the format from the layout of `source_table`, with the overrides in `options`. The
    /// default separator is a comma.
    pub fn new(source_table: &SourceTable, options: &ExportOptions) -> Self {
        let separator = options.separator.or(source_table.layout().separator);
        Self {
            separator: separator.and_then(Separator::byte).unwrap_or(b','),
            decimal_mark: source_table.layout().get_output_decimal_mark(),
            should_keep_formulas: options.keep_formulas,
            input_column_count: source_table.headings().len(),
        }
    }
}

struct CsvWriter<W: Write> {
    output: W,
    format: CsvFormat,
    quoter: csv_core::Writer,
    /// Buffer for the current row, with a separator after each cell.
    row_buffer: Vec<u8>,
    escaped_count: usize,
}

impl<W: Write> CsvWriter<W> {
    fn new(format: CsvFormat, output: W) -> Self {
        let quoter = csv_core::WriterBuilder::new().delimiter(format.separator).build();
        Self { output, format, quoter, row_buffer: Vec::new(), escaped_count: 0 }
    }

    // A browser switches to a function's optimized code only on its next call, so per-row work must
    // not be inlined into the loop.
    #[inline(never)]
    fn write_row(
        &mut self,
        source_table: &SourceTable,
        row_index: usize,
        added_columns: &[AddedColumn],
    ) -> io::Result<()> {
        let (get_cell, CsvFormat { input_column_count, separator, .. }) =
            (source_table.get_row_accessor(row_index), self.format);
        match source_table
            .get_joined_cells(row_index, input_column_count, separator)
            .filter(|text| self.can_copy_verbatim(text))
        {
            Some(row_text) => self.push_verbatim(row_text.as_bytes()),
            None => {
                for column in 0..input_column_count {
                    self.push_cell(get_cell(column));
                }
            }
        }
        for (_, get_added_cell) in added_columns {
            self.push_cell(&get_added_cell(row_index));
        }
        let last_extra_column = (input_column_count..source_table.headings().len())
            .rfind(|&column| !get_cell(column).is_empty());
        for column in input_column_count..last_extra_column.map_or(0, |last| last + 1) {
            self.push_cell(get_cell(column));
        }
        self.end_row()
    }

    /// Returns whether `row_text`, the separator-joined cells of a row, needs neither quoting nor
    /// formula escaping.
    fn can_copy_verbatim(&self, row_text: &str) -> bool {
        let (bytes, separator) = (row_text.as_bytes(), self.format.separator);
        let is_safe =
            || row_text.split(char::from(separator)).all(|cell| escape_formulas(cell).is_none());
        find_quote_or_line_break(bytes).is_none()
            && memchr_iter(separator, bytes).count() + 1 == self.format.input_column_count
            && (self.format.should_keep_formulas
                || !has_formula_trigger_byte(row_text)
                || is_safe())
    }

    fn push_cell(&mut self, cell: &str) {
        let escaped_cell =
            if self.format.should_keep_formulas { None } else { escape_formulas(cell) };
        self.escaped_count += usize::from(escaped_cell.is_some());
        let cell = escaped_cell.as_deref().unwrap_or(cell).as_bytes();
        if !self.quoter.should_quote(cell) {
            return self.push_verbatim(cell);
        }
        let start = self.row_buffer.len() + 1;
        self.row_buffer.resize(start + 2 * cell.len(), b'"');
        let (_, _, written_length) =
            csv_core::quote(cell, &mut self.row_buffer[start..], b'"', b'"', true);
        self.row_buffer.truncate(start + written_length);
        self.push_verbatim(b"\"");
    }

    fn push_verbatim(&mut self, cells: &[u8]) {
        self.row_buffer.extend_from_slice(cells);
        self.row_buffer.push(self.format.separator);
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.row_buffer.pop();
        self.row_buffer.push(b'\n');
        self.output.write_all(&self.row_buffer)?;
        self.row_buffer.clear();
        Ok(())
    }
}

/// Writes a header and the given `rows` of `source_table` to `output` as UTF-8 CSV. Each row has its
/// original cell text followed by the cells of `added_columns`.
///
/// Unless `options.keep_formulas` is set, text that a spreadsheet would evaluate as a formula is
/// prefixed with an apostrophe. Returns the number of escaped cells.
///
/// # Errors
/// Returns any I/O error from `output`.
pub fn write_csv_table(
    source_table: &SourceTable,
    rows: impl Iterator<Item = usize>,
    added_columns: &[AddedColumn],
    options: &ExportOptions,
    output: &mut impl Write,
) -> io::Result<usize> {
    if !is_ascii(source_table, added_columns) {
        // Without a byte order mark, Excel assumes a legacy code page.
        output.write_all("\u{feff}".as_bytes())?;
    }
    let (format, names) = (
        CsvFormat::new(source_table, options),
        added_columns.iter().map(|(name, _)| name.as_str()),
    );
    let mut writer = CsvWriter::new(format, &mut *output);
    for header in iter_headers(source_table, &names.collect::<Vec<_>>()) {
        writer.push_cell(&header);
    }
    writer.end_row()?;
    Ok(writer.escaped_count + append_rows(source_table, rows, added_columns, format, output)?)
}

/// Like [`write_csv_table`], but writes no header. Non-empty input cells beyond the column count of
/// `format` are written after `added_columns`.
///
/// # Errors
/// Returns any I/O error from `output`.
pub(crate) fn append_rows(
    source_table: &SourceTable,
    rows: impl Iterator<Item = usize>,
    added_columns: &[AddedColumn],
    format: CsvFormat,
    output: &mut impl Write,
) -> io::Result<usize> {
    let mut writer = CsvWriter::new(format, output);
    for row in rows {
        writer.write_row(source_table, row, added_columns)?;
    }
    Ok(writer.escaped_count)
}

/// Yields the headers of `source_table`, renamed where they conflict, followed by `added_names`.
pub(crate) fn iter_headers(
    source_table: &SourceTable,
    added_names: &[&str],
) -> impl Iterator<Item = String> {
    let input_headers = source_table
        .headings()
        .iter()
        .map(|header| rename_conflicting_header(header, source_table, added_names).into_owned());
    input_headers.chain(added_names.iter().map(|&name| name.to_owned()))
}

/// Formats `rows` as tab-separated text, with control characters replaced by spaces and formulas
/// escaped.
pub fn format_tsv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let escape_cell = |cell: &String| {
        let cell = cell.replace(char::is_control, " ");
        escape_formulas(&cell).unwrap_or(cell)
    };
    rows.into_iter()
        .map(|row| row.iter().map(escape_cell).collect::<Vec<_>>().join("\t") + "\n")
        .collect()
}

fn is_ascii(source_table: &SourceTable, added_columns: &[AddedColumn]) -> bool {
    let is_column_ascii = |(name, get_cell): &AddedColumn| {
        name.is_ascii() && (0..source_table.row_count()).all(|row| get_cell(row).is_ascii())
    };
    source_table.is_ascii() && added_columns.iter().all(is_column_ascii)
}

/// Appends `_previous` to `header` if it conflicts with one of `added_names`, repeating until it is
/// unique: `cluster` becomes `cluster_previous`.
pub(super) fn rename_conflicting_header<'a>(
    header: &'a str,
    source_table: &SourceTable,
    added_names: &[&str],
) -> Cow<'a, str> {
    let is_same_name = |a: &str, b: &str| a.trim().eq_ignore_ascii_case(b.trim());
    let is_added = |name: &str| added_names.iter().any(|added_name| is_same_name(added_name, name));
    if !is_added(header) {
        return header.into();
    }
    let mut name = format!("{}_previous", header.trim());
    while is_added(&name) || source_table.headings().iter().any(|other| is_same_name(other, &name))
    {
        name.push_str("_previous");
    }
    name.into()
}

/// Returns `cell` with an apostrophe before each formula, or `None` if it contains no formula.
///
/// A formula may also start after any of [`CELL_DELIMITERS`], because a spreadsheet that expects a
/// different separator splits the cell there.
fn escape_formulas(cell: &str) -> Option<String> {
    if !has_formula_trigger_byte(cell) || is_signed_number(cell) {
        return None;
    }
    let parts = cell.split_inclusive(CELL_DELIMITERS);
    let is_formula_part = |part: &str| is_formula(part.trim_end_matches(CELL_DELIMITERS));
    let escape_part =
        |part: &str| if is_formula_part(part) { format!("'{part}") } else { part.to_owned() };
    parts.clone().any(is_formula_part).then(|| parts.map(escape_part).collect())
}

/// Fast pre-check for the characters that can start a formula. The UTF-8 encodings of their
/// full-width forms all begin with 0xEF.
fn has_formula_trigger_byte(text: &str) -> bool {
    memchr3(b'=', b'@', 0xEF, text.as_bytes()).or(memchr2(b'+', b'-', text.as_bytes())).is_some()
}

/// Returns whether a spreadsheet would evaluate `cell` as a formula. Signed numbers and bare signs
/// are not formulas. Leading quotes are ignored, and full-width signs count because East Asian
/// spreadsheets treat them as ASCII signs.
fn is_formula(cell: &str) -> bool {
    const SIGNS: [char; 4] = ['+', '-', '＋', '－'];
    let text =
        cell.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
    text.starts_with(['=', '@', '＝', '＠'])
        || text.starts_with(SIGNS)
            && !text.trim_end().trim_matches(SIGNS).is_empty()
            && !is_signed_number(text)
}
