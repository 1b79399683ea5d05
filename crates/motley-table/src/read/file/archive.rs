//! Extracts a table file from a gzip or zip archive.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use itertools::Itertools;
use motley_readers::CorruptionCause;
use zip::ZipArchive;

use crate::read::limits::MAX_FILE_BYTES;
use crate::read::{FileType, NonTabularType, ReadError};

/// File extensions of tables, in tiers of decreasing priority. A text file next to a CSV file is
/// usually a README.
const EXTENSIONS_BY_PRIORITY: [&str; 3] =
    ["csv tsv sav zsav dta parquet xlsx xlsb xls ods jsonl ndjson data", "json", "txt dat tab"];

/// A decompressed file from an archive.
pub(crate) struct ExtractedFile {
    pub bytes: Vec<u8>,
    /// The name of the file in a zip archive.
    pub member: Option<String>,
    /// The names of all files in the archive that may be tables.
    pub members: Vec<String>,
}

/// Decompresses the gzip stream `bytes`.
///
/// # Errors
/// Returns a [`ReadError`] if the stream is corrupt or decompresses to more than `MAX_FILE_BYTES`.
pub(crate) fn decompress_gzip(bytes: &[u8]) -> Result<ExtractedFile, ReadError> {
    Ok(ExtractedFile {
        bytes: read_with_limit(MultiGzDecoder::new(bytes))?,
        member: None,
        members: Vec::new(),
    })
}

/// Extracts `requested_member` from the zip archive `bytes`, or else the largest member with the
/// highest-priority extension.
///
/// # Errors
/// Returns a [`ReadError`] if the archive is corrupt or has no table, or if the member is encrypted
/// or too large.
pub(crate) fn extract_zip_member(
    bytes: &[u8],
    requested_member: Option<&str>,
) -> Result<ExtractedFile, ReadError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(create_archive_error)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(create_archive_error)?;
        let name = String::from_utf8_lossy(file.name_raw()).into_owned();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
        let rank = EXTENSIONS_BY_PRIORITY
            .iter()
            .position(|extensions| extensions.split(' ').contains(&&*extension));
        // Skip dotfiles, such as the AppleDouble file that macOS adds for every member.
        let is_hidden = name.rsplit('/').next().is_some_and(|file_name| file_name.starts_with('.'));
        if let Some(rank) = rank.filter(|_| !is_hidden) {
            files.push((rank, std::cmp::Reverse(file.size()), name, index, file.encrypted()));
        }
    }
    files.sort();
    let selected_file =
        files.iter().find(|file| Some(&*file.2) == requested_member).or(files.first());
    let Some((_, size, name, index, is_encrypted)) = selected_file.cloned() else {
        return Err(ReadError::NotATable(NonTabularType::ZipWithoutTable));
    };
    match size.0 {
        _ if is_encrypted => Err(ReadError::PasswordProtected),
        size if size > MAX_FILE_BYTES => Err(ReadError::ArchiveTooLarge),
        _ => Ok(ExtractedFile {
            bytes: read_with_limit(archive.by_index(index).map_err(create_archive_error)?)?,
            member: Some(name),
            members: files.into_iter().map(|file| file.2).collect(),
        }),
    }
}

fn read_with_limit(reader: impl Read) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(create_archive_error)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(ReadError::ArchiveTooLarge) } else { Ok(bytes) }
}

fn create_archive_error(cause: impl ToString) -> ReadError {
    ReadError::Corrupt {
        file_type: FileType::Archive,
        cause: CorruptionCause::from_decoder_error(cause),
    }
}
