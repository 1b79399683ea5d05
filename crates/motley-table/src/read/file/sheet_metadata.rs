//! Reads sheet metadata from the XML that calamine does not expose: merged ranges, hidden rows and
//! columns, and uncached formulas.

use std::io::{BufReader, Read, Seek};
use std::ops::RangeInclusive;

use calamine::Dimensions;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

/// Structural metadata of a sheet. Row and column indices are 0-based.
#[derive(Clone, Debug, Default)]
pub(crate) struct SheetMetadata {
    pub merged_ranges: Vec<Dimensions>,
    /// The hidden row ranges, in ascending order.
    pub hidden_rows: Vec<RangeInclusive<u32>>,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    /// The column index of each formula that has no cached value.
    pub uncached_formula_columns: Vec<u32>,
}

impl SheetMetadata {
    /// Reads the metadata of `sheet` from the .xlsx `archive`. Errors are ignored, because the
    /// workbook parser reports them.
    pub(crate) fn from_xlsx(archive: &mut ZipArchive<impl Read + Seek>, sheet: &str) -> Self {
        let mut metadata = Self::default();
        let Some(sheet_xml) =
            find_sheet_path(archive, sheet).and_then(|path| archive.by_name(&path).ok())
        else {
            return metadata;
        };
        let (mut row_number, mut column_number) = (0_u32, 0_u32);
        // Whether the current cell has a formula but no value yet, and whether it is a string
        // formula, whose value may be empty.
        let (mut is_value_missing, mut is_text) = (false, false);
        let mut is_in_value = false;
        visit_xml_events(sheet_xml, |event| match event {
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "row" => {
                    (row_number, column_number) = (
                        parse_integer_attribute(tag, "r")
                            .unwrap_or(row_number.saturating_add(1))
                            .max(1),
                        0,
                    );
                    metadata
                        .hidden_rows
                        .extend(is_hidden(tag).then_some(row_number - 1..=row_number - 1));
                }
                "col" if is_hidden(tag) => {
                    let [first, last] = ["min", "max"]
                        .map(|name| parse_integer_attribute(tag, name).unwrap_or(1).max(1));
                    metadata.hidden_columns.push(first - 1..=last - 1);
                }
                "c" => {
                    let position = get_attribute(tag, "r")
                        .and_then(|reference| parse_cell_reference(&reference));
                    column_number =
                        position.map_or(column_number, |(_, column)| column).saturating_add(1);
                    is_text = get_attribute(tag, "t").is_some_and(|kind| kind == "str");
                }
                "f" => is_value_missing = !is_text,
                "v" | "is" => is_in_value = true,
                "mergeCell" => metadata.merged_ranges.extend(
                    get_attribute(tag, "ref")
                        .and_then(|reference| parse_range_reference(&reference)),
                ),
                _ => {}
            },
            Event::Text(_) if is_in_value => is_value_missing = false,
            Event::End(tag) if tag.local_name().as_ref() == "c" => {
                metadata
                    .uncached_formula_columns
                    .extend(is_value_missing.then(|| column_number.saturating_sub(1)));
                (is_value_missing, is_in_value) = (false, false);
            }
            _ => {}
        });
        metadata
    }

    /// Reads the metadata of `sheet` from the .ods XML `content`.
    pub(crate) fn from_ods(content: impl Read, sheet: &str) -> Self {
        let mut metadata = Self::default();
        let (mut is_target_sheet, mut row_count, mut cell_count, mut column_count) =
            (false, 0_u32, 0_u32, 0_u32);
        visit_xml_events(content, |event| {
            let (Event::Start(tag) | Event::Empty(tag)) = event else { return };
            let parse_count = |name| parse_integer_attribute(tag, name).unwrap_or(1).max(1);
            let is_hidden = || {
                get_attribute(tag, "visibility").is_some_and(|visibility| visibility != "visible")
            };
            let advance_cursor = |cursor: &mut u32, step: u32| {
                let first = std::mem::replace(cursor, cursor.saturating_add(step));
                first..=*cursor - 1
            };
            match tag.local_name().as_ref() {
                "table" => {
                    is_target_sheet = get_attribute(tag, "name").is_some_and(|name| name == sheet)
                }
                _ if !is_target_sheet => {}
                "table-column" => {
                    let range =
                        advance_cursor(&mut column_count, parse_count("number-columns-repeated"));
                    metadata.hidden_columns.extend(is_hidden().then_some(range));
                }
                "table-row" => {
                    let range = advance_cursor(&mut row_count, parse_count("number-rows-repeated"));
                    metadata.hidden_rows.extend(is_hidden().then_some(range));
                    cell_count = 0;
                }
                "table-cell" | "covered-table-cell" => {
                    let column =
                        *advance_cursor(&mut cell_count, parse_count("number-columns-repeated"))
                            .start();
                    if let (row, extra_row_count @ 1..) =
                        (row_count.saturating_sub(1), parse_count("number-rows-spanned") - 1)
                    {
                        let end = (row.saturating_add(extra_row_count), column);
                        metadata.merged_ranges.push(Dimensions { start: (row, column), end });
                    }
                }
                _ => {}
            }
        });
        metadata
    }

    /// Returns whether the 0-based `row` is hidden.
    pub(crate) fn is_row_hidden(&self, row: usize) -> bool {
        let index = self.hidden_rows.partition_point(|rows| (*rows.end() as usize) < row);
        self.hidden_rows.get(index).is_some_and(|rows| rows.contains(&(row as u32)))
    }

    /// Returns whether the 0-based `column` is hidden.
    pub(crate) fn is_column_hidden(&self, column: usize) -> bool {
        self.hidden_columns.iter().any(|columns| columns.contains(&(column as u32)))
    }
}

fn visit_xml_events(xml: impl Read, mut visit: impl FnMut(&Event)) {
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(xml)), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Eof) | Err(_) => return,
            Ok(event) => visit(&event),
        }
        buffer.clear();
    }
}

/// Returns the path of the XML part for `sheet` in the .xlsx `archive`.
fn find_sheet_path(archive: &mut ZipArchive<impl Read + Seek>, sheet: &str) -> Option<String> {
    let mut find_attribute = |part: &str, (key, value): (&str, &str), result_name: &str| {
        let mut result = None;
        visit_xml_events(archive.by_name(part).ok()?, |event| {
            if let Event::Start(tag) | Event::Empty(tag) = event
                && get_attribute(tag, key).is_some_and(|actual| actual == value)
            {
                result = result.take().or(get_attribute(tag, result_name));
            }
        });
        result
    };
    let id = find_attribute("xl/workbook.xml", ("name", sheet), "id")?;
    let target = find_attribute("xl/_rels/workbook.xml.rels", ("Id", &id), "Target")?;
    Some(target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned))
}

fn get_attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let attribute = attributes
        .with_checks(false)
        .flatten()
        .find(|candidate| candidate.key.local_name().as_ref() == name)?;
    Some(attribute.normalized_value(XmlVersion::default()).ok()?.into_owned())
}

fn parse_integer_attribute(tag: &BytesStart, name: &str) -> Option<u32> {
    get_attribute(tag, name)?.parse().ok()
}

fn is_hidden(tag: &BytesStart) -> bool {
    get_attribute(tag, "hidden").is_some_and(|value| value == "1" || value == "true")
}

/// Parses an A1-style `reference` such as `B7` to its 0-based row and column.
fn parse_cell_reference(reference: &str) -> Option<(u32, u32)> {
    let (letters, row) =
        reference.split_at(reference.find(|letter: char| !letter.is_ascii_uppercase())?.min(3));
    let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'@'));
    Some((row.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

fn parse_range_reference(reference: &str) -> Option<Dimensions> {
    let (start, end) = reference.split_once(':')?;
    Some(Dimensions { start: parse_cell_reference(start)?, end: parse_cell_reference(end)? })
}
