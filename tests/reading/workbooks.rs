//! Tests for reading Excel and OpenDocument workbooks.

use motley_table::read::{
    DecimalMark, Header, ReadError, ReadNotice, ReadOptions, SourceTable, Typing, read_column,
};
use motley_test_support::archives::build_zip;
use motley_test_support::assert_has_notice;

use crate::{format_rows, get_numbers, get_read_error, parse_columns, read_table};

const VISITS_XLS: &[u8] = include_bytes!("fixtures/visits.xls");

/// Builds a minimal XLSX workbook from `cells`: (reference, text) pairs such as `("B2", "5")`, in
/// row order.
pub fn build_xlsx(cells: &[(&str, &str)]) -> Vec<u8> {
    let format_cell = |&(reference, text): &(&str, &str)| match text.parse::<f64>() {
        Ok(_) => format!(r#"<row><c r="{reference}"><v>{text}</v></c></row>"#),
        Err(_) => {
            format!(r#"<row><c r="{reference}" t="inlineStr"><is><t>{text}</t></is></c></row>"#)
        }
    };
    let cells: String = cells.iter().map(format_cell).collect();
    let format_relationships = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="r" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    build_zip(&[
        ("[Content_Types].xml", "<Types/>"),
        ("_rels/.rels", &format_relationships("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", &format_relationships("worksheet", "worksheets/a.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="A" r:id="r"/></sheets></workbook>"#),
        ("xl/worksheets/a.xml", &format!("<worksheet><sheetData>{cells}</sheetData></worksheet>")),
    ])
}

/// Builds a minimal ODS workbook whose only sheet contains `rows`, a sequence of `table:table-row`
/// elements.
pub fn build_ods(rows: &str) -> Vec<u8> {
    build_zip(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &format!(r#"<table:table table:name="A">{rows}</table:table>"#)),
    ])
}

#[test]
fn sheet_containing_table_is_selected() {
    let source_table = read_table(VISITS_XLS);
    assert_eq!(
        format_rows(&source_table),
        ["2021-03-01|12.5|Süd", "2021-03-02|1.234|Nord", "2021-03-03|40|Süd"]
    );
    assert_eq!(source_table.layout().sheets, ["About", "Visits"]);
    assert_eq!(source_table.layout().header, Some(Header::Line(2)));
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::SheetSelected { name, other_sheets }
            if name == "Visits" && other_sheets == &["About"]
    );
}

#[test]
fn sheet_option_selects_sheet_by_name() {
    let read_sheet = |sheet: &str| {
        SourceTable::from_bytes(
            VISITS_XLS,
            &ReadOptions { sheet: Some(sheet.to_owned()), ..ReadOptions::default() },
        )
    };
    assert_eq!(read_sheet("Visits").unwrap().notices(), []);
    assert_eq!(read_sheet("About").unwrap_err(), ReadError::NoDataRows);
    let sheets = vec!["About".to_owned(), "Visits".to_owned()];
    assert_eq!(
        read_sheet("Fees").unwrap_err(),
        ReadError::NoSuchSheet { name: "Fees".to_owned(), sheets }
    );
}

#[test]
fn numeric_cells_ignore_decimal_mark() {
    let cells =
        [("A1", "a"), ("B1", "b"), ("A2", "1.234"), ("A3", "2.345"), ("B3", "0.30000000000000004")];
    let source_table = read_table(build_xlsx(&cells));
    assert_eq!(
        (format_rows(&source_table), source_table.notices()),
        (vec!["1.234|".to_owned(), "2.345|0.3".to_owned()], &[][..])
    );
    let column = &parse_columns(&source_table, false)[0];
    assert_eq!((get_numbers(column)[0], column.notices.len()), (Some(1.234), 0));
    // With a decimal comma, a text cell "1.234" would parse as 1234.
    let parse_options = Typing { decimal_mark: Some(DecimalMark::Comma), ..Typing::default() };
    assert_eq!(
        get_numbers(&read_column(&source_table, 0, &parse_options, false).unwrap())[0],
        Some(1.234)
    );
}

#[test]
fn stored_dates_are_days_since_1970() {
    assert_eq!(
        get_numbers(&parse_columns(&read_table(VISITS_XLS), false)[0]),
        [18_687.0, 18_688.0, 18_689.0].map(Some)
    );
}

#[test]
fn ods_typed_cells_are_read() {
    let format_row = |cells: &[(&str, &str, &str)]| {
        let format_cell = |(kind, key, value): &(&str, &str, &str)| {
            format!(r#"<table:table-cell office:value-type="{kind}" office:{key}="{value}"/>"#)
        };
        let padding = r#"<table:table-cell table:number-columns-repeated="16000"/>"#;
        format!(
            "<table:table-row>{}{padding}</table:table-row>",
            cells.iter().map(format_cell).collect::<String>()
        )
    };
    let header = format_row(&["day", "at", "fee"].map(|name| ("string", "string-value", name)));
    let data_row = format_row(&[
        ("date", "date-value", "2021-03-15"),
        ("time", "time-value", "PT18H30M00S"),
        ("float", "value", "2.5"),
    ]);
    let padding = r#"<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>"#;
    assert_eq!(
        format_rows(&read_table(build_ods(&(header + &data_row + padding)))),
        ["2021-03-15|18:30:00|2.5"]
    );
}

#[test]
fn invalid_workbook_files_are_rejected() {
    assert!(matches!(get_read_error(build_zip(&[("a.png", "a,b")])), ReadError::NotATable(_)));
    assert!(matches!(get_read_error(&VISITS_XLS[..900]), ReadError::Corrupt { .. }));
}
