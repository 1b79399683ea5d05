//! Detects the file format from its signature, including common formats that are not tables.

use crate::read::{NonTabularType, StatisticsFormat};

/// The first bytes of a .sas7bdat file.
const SAS_SIGNATURE: &[u8] = b"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60";

/// The format of a file, as identified by its leading bytes.
pub(crate) enum FileFormat {
    Text,
    /// The container of .xlsx, .xlsb and .ods.
    Zip,
    /// An OLE compound file: .xls, or a password-protected newer workbook.
    Compound,
    Gzip,
    Typed(motley_readers::FileFormat),
    Statistics(StatisticsFormat),
    Unsupported(NonTabularType),
}

impl FileFormat {
    /// Identifies the format from the signature of `bytes`. Anything unrecognized is assumed to be
    /// text.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        match bytes {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Self::Compound,
            [0x89, b'P', b'N', b'G', ..]
            | [0xFF, 0xD8, 0xFF, ..]
            | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..]
            | [b'I', b'I', b'*', 0, ..]
            | [b'M', b'M', 0, b'*', ..]
            | [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..]
            | [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
                Self::Unsupported(NonTabularType::Image)
            }
            [0, 0, _, _, b'f', b't', b'y', b'p', ..] => {
                Self::Unsupported(NonTabularType::ImageOrVideo)
            }
            [b'%', b'P', b'D', b'F', b'-', ..] => Self::Unsupported(NonTabularType::Pdf),
            [0x1F, 0x8B, ..] => Self::Gzip,
            [b'7', b'z', 0xBC, 0xAF, ..] => Self::Unsupported(NonTabularType::SevenZipArchive),
            [b'X', b'\n', 0, 0, 0, 2 | 3, ..] | [b'B', b'\n', 2 | 3, 0, 0, 0, ..] => {
                Self::Statistics(StatisticsFormat::Rds)
            }
            [b'R', b'D', b'X' | b'A' | b'B', b'2' | b'3', b'\n', b'X' | b'A' | b'B', b'\n', ..] => {
                Self::Statistics(StatisticsFormat::RData)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => {
                Self::Statistics(StatisticsFormat::Compressed)
            }
            _ if bytes.starts_with(SAS_SIGNATURE) => Self::Statistics(StatisticsFormat::Sas),
            _ if bytes.starts_with(b"HEADER RECORD*******LIB") => {
                Self::Statistics(StatisticsFormat::SasTransport)
            }
            _ => {
                motley_readers::FileFormat::from_magic_bytes(bytes).map_or(Self::Text, Self::Typed)
            }
        }
    }
}

/// Returns the type of `text` if it is clearly not a table: binary data, SVG, HTML, XML or
/// RTF.
pub(crate) fn detect_non_tabular_text(text: &str) -> Option<NonTabularType> {
    let head = text[..text.floor_char_boundary(4096)].trim_start().to_ascii_lowercase();
    let control_count = head.chars().filter(|c| c.is_ascii_control() && !c.is_whitespace()).count();
    let compact_head: String = head.split_whitespace().take(4).collect();
    let has_prefix =
        |prefixes: &[&str]| prefixes.iter().any(|prefix| compact_head.starts_with(prefix));
    if control_count > 2 + head.len() / 50 {
        Some(NonTabularType::Binary)
    } else if has_prefix(&["<svg"]) {
        Some(NonTabularType::Image)
    } else if has_prefix(&["<!doctype", "<html", "<table", "<?xml"]) {
        Some(NonTabularType::HtmlOrXml)
    } else if has_prefix(&["{\\rtf"]) {
        Some(NonTabularType::RichText)
    } else {
        None
    }
}
