//! Integration tests for reading tables: from bytes to typed columns, and back to CSV.

mod ambiguous_text;
mod cell_values;
mod column_semantics;
mod columns;
mod csv_export;
mod limits;
mod notation;
mod properties;
mod reference_files;
mod surveys;
mod text_layouts;
mod typed_formats;
mod typed_values;
mod workbooks;

use motley_table::data::{MISSING_CODE, Values};
use motley_table::read::{
    Header, ParsedColumn, ReadError, ReadOptions, SourceTable, Typing, read_column,
};

fn read_table(bytes: impl AsRef<[u8]>) -> SourceTable {
    SourceTable::from_bytes(bytes.as_ref(), &ReadOptions::default()).unwrap()
}

fn get_read_error(bytes: impl AsRef<[u8]>) -> ReadError {
    SourceTable::from_bytes(bytes.as_ref(), &ReadOptions::default())
        .map(|source_table| source_table.row_count())
        .unwrap_err()
}

/// Formats each row as its trimmed cells joined by `|`.
fn format_rows(source_table: &SourceTable) -> Vec<String> {
    let iter_cells = |row| {
        (0..source_table.column_names().len())
            .map(move |column| source_table.get_cell(row, column).trim())
    };
    (0..source_table.row_count()).map(|row| iter_cells(row).collect::<Vec<_>>().join("|")).collect()
}

fn parse_columns(source_table: &SourceTable, is_plain: bool) -> Vec<ParsedColumn> {
    let parse_at_index =
        |index| read_column(source_table, index, &Typing::default(), is_plain).unwrap();
    (0..source_table.column_names().len()).map(parse_at_index).collect()
}

/// Builds a two-column table whose second column has the header `name` and contains `cells`.
fn build_table_with_column(name: &str, cells: &[impl AsRef<str>]) -> SourceTable {
    let rows = cells.iter().map(|cell| format!("a\t\"{}\"\n", cell.as_ref().replace('"', "\"\"")));
    let text = format!("other\t{name}\n{}", rows.collect::<String>());
    let header = Some(Header::Line(1));
    SourceTable::from_bytes(text.as_bytes(), &ReadOptions { header, ..ReadOptions::default() })
        .unwrap()
}

fn parse_cells_with(cells: &[impl AsRef<str>], parse_options: &Typing) -> ParsedColumn {
    read_column(&build_table_with_column("x", cells), 1, parse_options, false).unwrap()
}

fn infer_column(cells: &[impl AsRef<str>]) -> ParsedColumn {
    parse_cells_with(cells, &Typing::default())
}

/// Returns the values of the numeric `column`, with `None` for a missing value.
fn get_numbers(column: &ParsedColumn) -> Vec<Option<f64>> {
    let Values::Numbers(numbers) = &column.values else { panic!("no numbers in {column:?}") };
    numbers.iter().map(|&number| (!number.is_nan()).then_some(number)).collect()
}

fn get_levels(column: &ParsedColumn) -> &[String] {
    let Values::Levels { levels, .. } = &column.values else { panic!("no levels in {column:?}") };
    levels
}

/// Formats each value of `column` as text, so that columns that contain NaN can be compared for
/// equality.
fn format_values(column: &ParsedColumn) -> Vec<String> {
    match &column.values {
        Values::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
        Values::Levels { levels, codes } => codes
            .iter()
            .map(|&code| {
                if code == MISSING_CODE {
                    String::new()
                } else {
                    format!("{code} {}", levels[code as usize])
                }
            })
            .collect(),
        Values::Unread => Vec::new(),
    }
}
