//! Builds and reads ZIP archives, including Office files.

use std::io::{Cursor, Write, read_to_string};

use itertools::Itertools;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// Builds a ZIP archive from `entries`, each a path and its contents.
pub fn build_zip(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents) in entries {
        writer.start_file(path.as_ref(), SimpleFileOptions::default()).unwrap();
        writer.write_all(contents.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Returns the path and text of each UTF-8 entry of the ZIP `archive`, in archive order.
pub fn read_text_entries(archive: &[u8]) -> Vec<(String, String)> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    let indices = 0..archive.len();
    let read_entry = |index: usize| {
        let entry = archive.by_index(index).unwrap();
        Some((entry.name().unwrap().into_owned(), read_to_string(entry).ok()?))
    };
    indices.filter_map(read_entry).collect()
}

/// Returns the text of the entry at `path` in the ZIP `archive`.
pub fn read_text_entry(archive: &[u8], path: &str) -> String {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    read_to_string(archive.by_name(path).unwrap()).unwrap()
}

/// Returns `file` as UTF-8 text or, if it is an Office file, its XML parts joined by spaces.
pub fn extract_text(file: &[u8]) -> String {
    if file.starts_with(b"PK\x03\x04") {
        read_text_entries(file).into_iter().map(|(_, text)| text).join(" ")
    } else {
        str::from_utf8(file).unwrap().to_owned()
    }
}
