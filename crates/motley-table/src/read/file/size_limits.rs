//! Rejects a workbook that is small on disk but would not fit in memory, before it is parsed.

use std::io::{self, BufReader, Read, Seek};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::read::ReadError;
use crate::read::limits::{MAX_DECOMPRESSED_BYTES, MAX_FILE_BYTES};

/// Maximum number of cells, including empty ones, in .xls and .ods sheets, which are loaded as
/// dense arrays. It equals the size of a full .xls sheet.
pub(crate) const MAX_DENSE_CELL_COUNT: usize = 65_536 * 256;

/// Checks the declared decompressed sizes of `archive` against the limits, then verifies them by
/// decompressing, because they may be false.
///
/// # Errors
/// Returns a [`ReadError`] if a limit is exceeded, a member is larger than declared or the archive
/// is corrupt.
pub(crate) fn check_decompressed_size(
    archive: &mut ZipArchive<impl Read + Seek>,
) -> Result<(), ReadError> {
    let (mut in_memory_bytes, mut total_bytes) = (0_u64, 0_u64);
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(ReadError::from_workbook_error)?;
        total_bytes = total_bytes.saturating_add(member.size());
        if !member.name_raw().starts_with(b"xl/worksheets/") {
            in_memory_bytes = in_memory_bytes.saturating_add(member.size());
        }
    }
    if in_memory_bytes > MAX_FILE_BYTES || total_bytes > MAX_DECOMPRESSED_BYTES {
        return Err(ReadError::WorkbookTooLarge);
    }
    for index in 0..archive.len() {
        // The `zip` crate returns an error as soon as a member exceeds its declared size.
        let mut member = archive.by_index(index).map_err(ReadError::from_workbook_error)?;
        io::copy(&mut member, &mut io::sink()).map_err(ReadError::from_workbook_error)?;
    }
    Ok(())
}

/// Checks the expanded size of the .ods XML `content`, in which a few bytes can repeat a cell or
/// row a million times.
///
/// # Errors
/// Returns a [`ReadError`] if the expanded cells or text exceed the limits.
pub(crate) fn check_ods_extent(content: impl Read) -> Result<(), ReadError> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(content));
    let mut buffer = Vec::new();
    let mut extent = OdsExtent::default();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => extent.visit_start_tag(&tag),
            Ok(Event::Text(text)) => extent.add_text(text.len()),
            // XML errors are reported later, by the workbook parser.
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        if extent.count_cells() > MAX_DENSE_CELL_COUNT as f64 {
            return Err(ReadError::SheetTooSparse { limit: MAX_DENSE_CELL_COUNT });
        }
        if extent.text_bytes > MAX_FILE_BYTES as f64 {
            return Err(ReadError::WorkbookTooLarge);
        }
    }
}

/// The running size of an .ods workbook. Counts are floats, so that no repeat count in the file can
/// overflow them.
#[derive(Default)]
struct OdsExtent {
    previous_cell_count: f64,
    /// The number of rows up to the last non-empty cell of the current sheet.
    used_row_count: f64,
    used_column_count: f64,
    row: f64,
    column: f64,
    row_repeats: f64,
    cell_repeats: f64,
    text_bytes: f64,
}

impl OdsExtent {
    fn count_cells(&self) -> f64 {
        self.previous_cell_count + self.used_row_count * self.used_column_count
    }

    fn add_text(&mut self, byte_count: usize) {
        self.text_bytes += byte_count as f64 * self.row_repeats * self.cell_repeats;
    }

    fn visit_start_tag(&mut self, tag: &BytesStart) {
        let get_attribute = |name: &str| tag.try_get_attribute(name).ok().flatten();
        let parse_count =
            |name| get_attribute(name).and_then(|count| count.value.parse::<u64>().ok());
        match tag.name().0 {
            "table:table" => {
                *self = Self {
                    previous_cell_count: self.count_cells(),
                    text_bytes: self.text_bytes,
                    ..Self::default()
                };
            }
            "table:table-row" => {
                self.row_repeats = parse_count("table:number-rows-repeated").unwrap_or(1) as f64;
                self.row += self.row_repeats;
                (self.column, self.cell_repeats) = (0.0, 0.0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.cell_repeats = 0.0;
                let repeats = parse_count("table:number-columns-repeated").unwrap_or(1) as f64;
                self.column += repeats;
                let attributes = tag.attributes_raw();
                if attributes.contains("value") || attributes.contains("formula") {
                    self.cell_repeats = repeats;
                    self.used_row_count = self.row;
                    self.used_column_count = self.used_column_count.max(self.column);
                    self.add_text(
                        get_attribute("office:string-value").map_or(0, |text| text.value.len()),
                    );
                }
            }
            "text:s" => self.add_text(parse_count("text:c").unwrap_or(1).min(32_767) as usize),
            _ => {}
        }
    }
}
