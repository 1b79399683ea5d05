//! Dispatches a file to the reader for its format.

use super::archive::{self, ExtractedFile};
use super::format::FileFormat;
use super::typed_formats::{self, TypedReader};
use super::{FileContents, text, workbook};
use crate::read::{NonTabularType, ReadError, ReadNotice, ReadOptions};

/// Decodes the file `bytes`, extracting it first if it is a gzip or zip archive.
///
/// # Errors
/// Returns a [`ReadError`] if the file is unsupported, corrupt, encrypted or too large.
pub(crate) fn decode_file(
    bytes: &[u8],
    options: &ReadOptions,
    typed_reader: TypedReader,
) -> Result<FileContents, ReadError> {
    let sheet = options.sheet.as_deref();
    let ExtractedFile { bytes, member, members } = match FileFormat::from_bytes(bytes) {
        FileFormat::Gzip => archive::decompress_gzip(bytes)?,
        FileFormat::Zip if !workbook::is_office_document(bytes)? => {
            archive::extract_zip_member(bytes, sheet)?
        }
        _ => return decode_extracted_file(bytes, options, typed_reader),
    };
    let is_member_requested = sheet.is_some() && sheet == member.as_deref();
    let member_options =
        ReadOptions { sheet: options.sheet.clone().filter(|_| !is_member_requested), ..*options };
    let mut contents = decode_extracted_file(&bytes, &member_options, typed_reader)?;
    if let Some(name) = member.filter(|_| members.len() > 1) {
        let other_members = members.iter().filter(|other| **other != name).cloned().collect();
        let notice = ReadNotice::ArchiveMemberSelected { name: name.clone(), other_members };
        contents.notices.extend((!is_member_requested).then_some(notice));
        // Archive members are selected through the same option as workbook sheets.
        if contents.sheets.len() < 2 {
            (contents.sheet, contents.sheets) = (Some(name), members);
        }
    }
    Ok(contents)
}

fn decode_extracted_file(
    bytes: &[u8],
    options: &ReadOptions,
    typed_reader: TypedReader,
) -> Result<FileContents, ReadError> {
    match FileFormat::from_bytes(bytes) {
        FileFormat::Text => text::read_text(bytes, options),
        FileFormat::Typed(format) => typed_formats::read_typed_file(format, bytes, typed_reader),
        FileFormat::Zip if workbook::is_office_document(bytes)? => {
            workbook::read_zip_workbook(bytes, options.sheet.as_deref())
        }
        FileFormat::Zip | FileFormat::Gzip => {
            Err(ReadError::NotATable(NonTabularType::NestedArchive))
        }
        FileFormat::Compound => workbook::read_xls_workbook(bytes, options.sheet.as_deref()),
        FileFormat::Statistics(format) => Err(ReadError::UnsupportedFormat(format)),
        FileFormat::Unsupported(file_type) => Err(ReadError::NotATable(file_type)),
    }
}
