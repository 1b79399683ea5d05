//! Opens an Excel or OpenDocument workbook and selects a sheet.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{
    Cell, Data, DataRef, Ods, OdsError, Range, Reader, SheetType, SheetVisible, Xls, XlsError,
    XlsOptions, Xlsb, Xlsx, XlsxError,
};
use itertools::Itertools;
use motley_readers::CorruptionCause;
use zip::ZipArchive;

use super::sheet::SheetBuilder;
use super::sheet_metadata::SheetMetadata;
use super::sheet_selection::select_data_sheet;
use super::{FileContents, size_limits};
use crate::read::{FileType, NonTabularType, ReadError, ReadNotice};

type ByteCursor<'a> = Cursor<&'a [u8]>;

/// Returns whether the zip archive `bytes` is an office document rather than an archive of
/// independent files.
///
/// # Errors
/// Returns [`ReadError::Corrupt`] if the archive is corrupt.
pub(crate) fn is_office_document(bytes: &[u8]) -> Result<bool, ReadError> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| ReadError::Corrupt {
        file_type: FileType::WorkbookOrArchive,
        cause: CorruptionCause::from_decoder_error(cause),
    })?;
    let parts = ["content.xml", "[Content_Types].xml", "xl/workbook.bin"];
    Ok(parts.iter().any(|part| archive.index_for_name(part).is_some()))
}

/// Reads `sheet`, or the data sheet, from the .xlsx, .xlsb or .ods workbook `bytes`.
///
/// # Errors
/// Returns a [`ReadError`] if the file is not a workbook, is corrupt, encrypted or too large, or
/// lacks `sheet`.
pub(crate) fn read_zip_workbook(
    bytes: &[u8],
    sheet: Option<&str>,
) -> Result<FileContents, ReadError> {
    let mut archive =
        ZipArchive::new(Cursor::new(bytes)).map_err(ReadError::from_workbook_error)?;
    size_limits::check_decompressed_size(&mut archive)?;
    let has_part = |part: &str| archive.index_for_name(part).is_some();
    let source = Cursor::new(bytes);
    if has_part("content.xml") {
        size_limits::check_ods_extent(
            archive.by_name("content.xml").map_err(ReadError::from_workbook_error)?,
        )?;
        let workbook = Ods::new(source).map_err(|error| match error {
            OdsError::Password => ReadError::PasswordProtected,
            other => ReadError::from_workbook_error(other),
        })?;
        select_sheet(workbook, sheet, |workbook, name| {
            let content = archive.by_name("content.xml").map_err(ReadError::from_workbook_error)?;
            read_dense_sheet(workbook, name, SheetMetadata::from_ods(content, name))
        })
    } else if has_part("xl/workbook.bin") {
        select_sheet(
            Xlsb::new(source).map_err(ReadError::from_workbook_error)?,
            sheet,
            |workbook, name| {
                let merged_ranges = workbook.merge_cells_by_sheet_name(name).unwrap_or_default();
                let mut builder =
                    SheetBuilder::new(SheetMetadata { merged_ranges, ..SheetMetadata::default() });
                let mut cells = workbook
                    .worksheet_cells_reader(name)
                    .map_err(ReadError::from_workbook_error)?;
                while let Some(cell) = cells.next_cell().map_err(ReadError::from_workbook_error)? {
                    add_streamed_cell(&mut builder, &cell, "")?;
                }
                builder.into_contents()
            },
        )
    } else if !has_part("word/document.xml") && !has_part("ppt/presentation.xml") {
        select_sheet(
            Xlsx::new(source).map_err(ReadError::from_workbook_error)?,
            sheet,
            |workbook, name| {
                let mut builder = SheetBuilder::new(SheetMetadata::from_xlsx(&mut archive, name));
                let mut cells = workbook
                    .worksheet_cells_reader(name)
                    .map_err(ReadError::from_workbook_error)?;
                while let Some((cell, style_index)) =
                    cells.next_cell_with_style_id().map_err(ReadError::from_workbook_error)?
                {
                    let format = cells
                        .styles()
                        .get(style_index)
                        .and_then(|cell_style| cell_style.number_format.as_ref());
                    add_streamed_cell(
                        &mut builder,
                        &cell,
                        format.map_or("", |number_format| &number_format.format_code),
                    )?;
                }
                builder.into_contents()
            },
        )
    } else {
        Err(ReadError::NotATable(NonTabularType::OfficeDocument))
    }
}

/// Reads `sheet`, or the data sheet, from the .xls workbook `bytes`.
///
/// # Errors
/// Returns a [`ReadError`] if the workbook is corrupt, encrypted or too large, or lacks `sheet`.
pub(crate) fn read_xls_workbook(
    bytes: &[u8],
    sheet: Option<&str>,
) -> Result<FileContents, ReadError> {
    let mut options = XlsOptions::default();
    options.max_cells = size_limits::MAX_DENSE_CELL_COUNT;
    let is_encrypted_xlsx = || matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password));
    let workbook =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::CellLimitExceeded { max, .. } => ReadError::SheetTooSparse { limit: max },
            XlsError::Password => ReadError::PasswordProtected,
            _ if is_encrypted_xlsx() => ReadError::PasswordProtected,
            other => ReadError::from_workbook_error(other),
        })?;
    select_sheet(workbook, sheet, |workbook, name| {
        let merged_ranges = workbook.merge_cells_by_sheet_name(name).unwrap_or_default();
        read_dense_sheet(
            workbook,
            name,
            SheetMetadata { merged_ranges, ..SheetMetadata::default() },
        )
    })
}

/// Reads `requested_sheet`, or else the data sheet, trying visible sheets first.
fn select_sheet<'a, Book: Reader<ByteCursor<'a>>>(
    mut workbook: Book,
    requested_sheet: Option<&str>,
    mut read_sheet: impl FnMut(&mut Book, &str) -> Result<FileContents, ReadError>,
) -> Result<FileContents, ReadError> {
    let worksheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let worksheets = worksheets.sorted_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let sheets = worksheets.map(|sheet| sheet.name.clone()).collect_vec();

    let candidates =
        sheets.iter().filter(|name| requested_sheet.is_none_or(|requested| *name == requested));
    let selected_sheet = select_data_sheet(candidates, |name| read_sheet(&mut workbook, name))?;
    let Some((name, contents)) = selected_sheet else {
        let create_error = |name: &str| ReadError::NoSuchSheet { name: name.to_owned(), sheets };
        return Err(requested_sheet.map_or(ReadError::Empty, create_error));
    };
    let mut notices = Vec::new();
    if requested_sheet.is_none() && sheets.len() > 1 {
        let other_sheets = sheets.iter().filter(|other| *other != name).cloned().collect();
        notices.push(ReadNotice::SheetSelected { name: name.clone(), other_sheets });
    }
    Ok(FileContents { sheet: Some(name.clone()), sheets, notices, ..contents })
}

fn add_streamed_cell(
    builder: &mut SheetBuilder,
    cell: &Cell<DataRef>,
    format: &str,
) -> Result<(), ReadError> {
    let (row, column) = cell.get_position();
    builder.add_cell(row as usize, column as usize, &cell.get_value().clone().into(), format)
}

fn read_dense_sheet<'a, Book>(
    workbook: &mut Book,
    name: &str,
    metadata: SheetMetadata,
) -> Result<FileContents, ReadError>
where
    Book: Reader<ByteCursor<'a>, Error: Display>,
{
    let range: Range<Data> =
        workbook.worksheet_range(name).map_err(ReadError::from_workbook_error)?;
    let ((first_row, first_column), mut builder) =
        (range.start().unwrap_or_default(), SheetBuilder::new(metadata));
    for (row, column, content) in range.used_cells() {
        builder.add_cell(first_row as usize + row, first_column as usize + column, content, "")?;
    }
    builder.into_contents()
}
