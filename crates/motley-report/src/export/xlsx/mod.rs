//! A minimal streaming writer of .xlsx files (ECMA-376), with text, numbers, dates, formulas and a
//! frozen header row.
//!
//! Existing crates keep every cell in memory and would add about 20% to the web page's initial
//! download.

mod cell;
mod styles;
mod validation;

use std::fmt::{self, Write as _};
use std::io::{BufWriter, Write};

use motley_table::read::limits::MAX_DECOMPRESSED_BYTES;

pub(crate) use self::cell::{CellStyle, CellValue, build_note_row, to_cell_value, to_serial_date};
use self::styles::StyleTable;
pub(crate) use self::validation::{DataValidation, ValidationConstraint};
use super::ExportError;
use super::excel_limits::MAX_CELL_LENGTH;
pub(crate) use super::excel_limits::MAX_ROW_COUNT;
use super::package::{PackageWriter, SCHEMA_BASE_URL, XML_DECLARATION, escape_xml};

/// Upper bound on the total size of all parts other than the worksheets.
const PACKAGE_OVERHEAD_BYTES: u64 = 100_000;

/// A sheet with more columns is not scaled to the page width when printed.
const MAX_FIT_TO_PAGE_COLUMNS: usize = 20;

const FROZEN_HEADER_XML: &str = r#"<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"#;

/// A worksheet whose rows are generated lazily.
pub(crate) struct Sheet<'a> {
    pub name: String,
    /// Column widths, in characters. The last one applies to all remaining columns.
    pub widths: Vec<usize>,
    pub header: Vec<String>,
    pub rows: Box<dyn Iterator<Item = Vec<CellValue<'a>>> + 'a>,
    pub validations: Vec<DataValidation>,
}

impl<'a> Sheet<'a> {
    /// Creates a sheet. Characters that Excel forbids in `name` become spaces, and it is truncated
    /// to 31 UTF-16 code units.
    pub(crate) fn new(
        name: &str,
        widths: &[usize],
        header: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<CellValue<'a>>> + 'a,
    ) -> Self {
        let name = name.replace(
            |character: char| character.is_control() || "[]:*?/\\'".contains(character),
            " ",
        );
        let mut remaining_length = 31_isize;
        let is_within_limit = |character: &char| {
            remaining_length -= character.len_utf16() as isize;
            remaining_length >= 0
        };
        Self {
            name: name.chars().take_while(is_within_limit).collect::<String>().trim().to_owned(),
            widths: widths.to_vec(),
            header: header.into_iter().map(|name| name.to_string()).collect(),
            rows: Box::new(rows.into_iter()),
            validations: Vec::new(),
        }
    }
}

/// Writes `sheets` to `writer` as an .xlsx file.
///
/// # Errors
/// Returns an error if a cell or the uncompressed workbook exceeds its size limit, or writing
/// fails.
pub(crate) fn write_workbook(
    sheets: Vec<Sheet>,
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    let paths: Vec<_> =
        (1..=sheets.len()).map(|number| format!("worksheets/sheet{number}.xml")).collect();
    let fixed_parts =
        [("workbook.xml", "spreadsheetml.sheet.main"), ("styles.xml", "spreadsheetml.styles")];
    let content_types = fixed_parts
        .into_iter()
        .chain(paths.iter().map(|path| (&**path, "spreadsheetml.worksheet")));
    let mut package = PackageWriter::new(
        writer,
        &Vec::from_iter(content_types.map(|(path, kind)| (format!("xl/{path}"), kind))),
    )?;
    let render_sheet_entry = |(sheet_id, sheet): (usize, &Sheet)| {
        format!(
            r#"<sheet name="{}" sheetId="{sheet_id}" r:id="rId{sheet_id}"/>"#,
            escape_xml(&sheet.name)
        )
    };
    let sheet_entries: String = (1..).zip(&sheets).map(render_sheet_entry).collect();
    let relationships = paths
        .iter()
        .map(|path| ("worksheet", path.clone()))
        .chain([("styles", "styles.xml".to_owned())]);
    package.add_part(
        "xl/workbook.xml",
        &format!(
            r#"<workbook xmlns="{SCHEMA_BASE_URL}/spreadsheetml/2006/main" xmlns:r="{SCHEMA_BASE_URL}/officeDocument/2006/relationships"><bookViews><workbookView/></bookViews><sheets>{sheet_entries}</sheets><calcPr fullCalcOnLoad="1"/></workbook>"#
        ),
        &Vec::from_iter(relationships),
    )?;
    let (mut styles, mut remaining_bytes) =
        (StyleTable::default(), MAX_DECOMPRESSED_BYTES - PACKAGE_OVERHEAD_BYTES);
    for (path, sheet) in paths.iter().zip(sheets) {
        let mut part = BufWriter::new(package.start_part(&format!("xl/{path}"))?);
        write_sheet(
            sheet,
            &mut styles,
            &mut SizeLimitedWriter::new(&mut part, &mut remaining_bytes),
        )?;
        part.flush()?;
    }
    package.add_part("xl/styles.xml", &styles.to_xml(), &[])?;
    Ok(package.finish()?)
}

/// Writer that fails once the output exceeds the reader's decompression limit. That limit is under
/// 4 GB, so ZIP64 is not needed.
struct SizeLimitedWriter<'a, W> {
    writer: W,
    remaining_bytes: &'a mut u64,
    buffer: String,
}

impl<'a, W: Write> SizeLimitedWriter<'a, W> {
    fn new(writer: W, remaining_bytes: &'a mut u64) -> Self {
        Self { writer, remaining_bytes, buffer: String::new() }
    }

    /// Implements `write!`. Unlike [`Write::write_fmt`], it can return an error other than I/O.
    fn write_fmt(&mut self, arguments: fmt::Arguments) -> Result<(), ExportError> {
        self.buffer.clear();
        _ = self.buffer.write_fmt(arguments);
        let remaining_bytes = self.remaining_bytes.checked_sub(self.buffer.len() as u64);
        *self.remaining_bytes = remaining_bytes.ok_or(ExportError::TooLargeForWorkbook)?;
        Ok(self.writer.write_all(self.buffer.as_bytes())?)
    }
}

fn write_sheet(
    Sheet { widths, header, rows, validations, .. }: Sheet,
    styles: &mut StyleTable,
    writer: &mut SizeLimitedWriter<impl Write>,
) -> Result<(), ExportError> {
    let fit_to_page = u8::from(header.len() <= MAX_FIT_TO_PAGE_COLUMNS);
    write!(
        writer,
        r#"{XML_DECLARATION}<worksheet xmlns="{SCHEMA_BASE_URL}/spreadsheetml/2006/main"><sheetPr><pageSetUpPr fitToPage="{fit_to_page}"/></sheetPr>{FROZEN_HEADER_XML}<cols>"#
    )?;
    let get_width = |column: usize| widths[column.min(widths.len() - 1)];
    for column in 0..header.len() {
        write!(
            writer,
            r#"<col min="{0}" max="{0}" width="{1}" customWidth="1"/>"#,
            column + 1,
            get_width(column)
        )?;
    }
    write!(writer, "</cols><sheetData>")?;
    let (column_names, mut merged_cells) =
        (Vec::from_iter((0..header.len()).map(format_column_name)), String::new());
    let mut rows = rows.peekable();
    let get_header_style = |column: usize| {
        rows.peek()
            .and_then(|first| first.get(column))
            .map_or(CellStyle::Header, CellValue::get_header_style)
    };
    let header_cells = header
        .iter()
        .zip((0..).map(get_header_style))
        .map(|(name, style)| CellValue::OwnedText(name.clone()).with_style(style))
        .collect();
    for (row_number, row) in (1..).zip([header_cells].into_iter().chain(rows)) {
        // Spreadsheets do not auto-fit the row height to a merged cell.
        if let [CellValue::Styled(CellStyle::Note, note)] = &row[..]
            && let CellValue::OwnedText(text) = &**note
        {
            let line_count =
                text.chars().count() / (0..header.len()).map(get_width).sum::<usize>() + 1;
            write!(
                writer,
                r#"<row r="{row_number}" ht="{}" customHeight="1">"#,
                14 * line_count + 4
            )?;
            _ = write!(
                merged_cells,
                r#"<mergeCell ref="A{row_number}:{}{row_number}"/>"#,
                column_names[column_names.len() - 1]
            );
        } else {
            write!(writer, r#"<row r="{row_number}">"#)?;
        }
        for (value, column) in row.into_iter().zip(&column_names) {
            write_cell(value, CellStyle::Plain, (column, row_number), styles, writer)?;
        }
        write!(writer, "</row>")?;
    }
    let merged_cells = if merged_cells.is_empty() {
        merged_cells
    } else {
        format!("<mergeCells>{merged_cells}</mergeCells>")
    };
    let validations = validation::to_xml(&validations);
    write!(
        writer,
        r#"</sheetData>{merged_cells}{validations}<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>"#
    )
}

fn write_cell(
    value: CellValue,
    style: CellStyle,
    position @ (column, row_number): (&str, usize),
    styles: &mut StyleTable,
    writer: &mut SizeLimitedWriter<impl Write>,
) -> Result<(), ExportError> {
    let render_number = |format, number: f64| (format, "", format!("<v>{number:?}</v>"));
    let (format, kind, content) = match value {
        CellValue::Styled(inner_style, value) => {
            return write_cell(*value, inner_style, position, styles, writer);
        }
        CellValue::OwnedText(text) => {
            return write_cell(CellValue::Text(&text), style, position, styles, writer);
        }
        CellValue::Text("") if style == CellStyle::Plain => return Ok(()),
        CellValue::Text("") => ("", "", String::new()),
        CellValue::Text(text) if is_over_cell_limit(text) => {
            return Err(ExportError::TooLargeForWorkbook);
        }
        CellValue::Text(text) => {
            let spaces = if text == text.trim() { "" } else { r#" xml:space="preserve""# };
            ("", r#" t="inlineStr""#, format!("<is><t{spaces}>{}</t></is>", escape_xml(text)))
        }
        CellValue::Formula(formula, format) => {
            (format, "", format!("<f>{}</f>", escape_xml(&formula)))
        }
        CellValue::Empty(format) => (format, "", String::new()),
        CellValue::Boolean(flag) => ("", r#" t="b""#, format!("<v>{}</v>", u8::from(flag))),
        CellValue::Error(error) => ("", r#" t="e""#, format!("<v>{}</v>", escape_xml(error))),
        CellValue::Number(value) => render_number("", value),
        CellValue::Percentage(proportion) => render_number("0%", proportion),
        CellValue::Date(days) if days.fract() == 0.0 => render_number("yyyy-mm-dd", days),
        CellValue::Date(days) => render_number("yyyy-mm-dd hh:mm:ss", days),
        CellValue::Time(days) => render_number("[h]:mm:ss", days),
        CellValue::Formatted(value, format) => render_number(format, value),
    };
    write!(
        writer,
        r#"<c r="{column}{row_number}"{}{kind}>{content}</c>"#,
        styles.intern_style(format, style)
    )
}

/// Formats the 0-based `column` index in A1 notation: `A` to `Z`, then `AA`.
pub(crate) fn format_column_name(column: usize) -> String {
    let prefix = (column / 26).checked_sub(1).map(format_column_name).unwrap_or_default();
    format!("{prefix}{}", char::from(b'A' + (column % 26) as u8))
}

/// Returns whether `text` has more UTF-16 code units than a cell can store.
pub(crate) fn is_over_cell_limit(text: &str) -> bool {
    text.len() > MAX_CELL_LENGTH && text.encode_utf16().nth(MAX_CELL_LENGTH).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oversized_sheet_returns_size_limit_error() {
        let sheet = Sheet::new("Rows", &[10], ["a"], (0..100).map(|_| vec![CellValue::Text("x")]));
        let mut remaining_bytes = 1_000;
        let mut writer = SizeLimitedWriter::new(Vec::new(), &mut remaining_bytes);
        let result = write_sheet(sheet, &mut StyleTable::default(), &mut writer);
        assert!(matches!(result, Err(ExportError::TooLargeForWorkbook)), "{result:?}");
        assert!(writer.writer.len() <= 1_000);
    }

    #[test]
    fn xml_encoding_follows_ecma_376() {
        assert_eq!([0, 25, 26, 701, 702].map(format_column_name), ["A", "Z", "AA", "ZZ", "AAA"]);
        assert_eq!(escape_xml("a<b\u{1}_x0041_ x_y"), "a&lt;b_x0001__x005F_x0041_ x_y");
    }
}
