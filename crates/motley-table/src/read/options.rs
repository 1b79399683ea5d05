//! User overrides for file-level parsing.

use std::fmt::{self, Display};
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::choices;
use crate::data::UnknownChoice;

/// Options for reading a file. Fields that are `None` are inferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// The field separator of a text file.
    pub separator: Option<Separator>,
    /// The position of the header row.
    pub header: Option<Header>,
    /// The name of a workbook's sheet, or of a file in an archive.
    pub sheet: Option<String>,
    /// The character encoding of a text file.
    pub encoding: Option<Encoding>,
    /// Whether the observations are in columns, with the variables' names in the first column.
    pub transpose: bool,
}

/// A character encoding. It is parsed from any standard label, such as `windows-1252` or `latin1`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl Encoding {
    /// The common encodings, each with the script or region that it covers.
    pub const USUAL: &[(Self, &str)] = &[
        (Self(encoding_rs::UTF_8), "Unicode"),
        (Self(encoding_rs::UTF_16LE), "Unicode"),
        (Self(encoding_rs::WINDOWS_1252), "Western European"),
        (Self(encoding_rs::MACINTOSH), "Mac Roman"),
        (Self(encoding_rs::ISO_8859_15), "Western European"),
        (Self(encoding_rs::WINDOWS_1250), "Central European"),
        (Self(encoding_rs::ISO_8859_2), "Central European"),
        (Self(encoding_rs::WINDOWS_1257), "Baltic"),
        (Self(encoding_rs::WINDOWS_1251), "Cyrillic"),
        (Self(encoding_rs::KOI8_U), "Cyrillic"),
        (Self(encoding_rs::WINDOWS_1253), "Greek"),
        (Self(encoding_rs::WINDOWS_1254), "Turkish"),
        (Self(encoding_rs::WINDOWS_1255), "Hebrew"),
        (Self(encoding_rs::WINDOWS_1256), "Arabic"),
        (Self(encoding_rs::WINDOWS_874), "Thai"),
        (Self(encoding_rs::WINDOWS_1258), "Vietnamese"),
        (Self(encoding_rs::SHIFT_JIS), "Japanese"),
        (Self(encoding_rs::EUC_JP), "Japanese"),
        (Self(encoding_rs::GBK), "Simplified Chinese"),
        (Self(encoding_rs::BIG5), "Traditional Chinese"),
        (Self(encoding_rs::EUC_KR), "Korean"),
    ];
}

impl Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

impl FromStr for Encoding {
    type Err = UnknownChoice;

    fn from_str(text: &str) -> Result<Self, UnknownChoice> {
        let find_encoding =
            |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        // Fall back to Python's codec names where they differ from the WHATWG labels.
        let encoding = find_encoding(text).or_else(|| {
            match &*text.to_lowercase().replace(['-', '_', ' '], "") {
                "macroman" => find_encoding("macintosh"),
                "cp932" => find_encoding("shift_jis"),
                other => find_encoding(other),
            }
        });
        encoding.map(Self).ok_or_else(|| UnknownChoice {
            input: text.to_owned(),
            choices: Self::USUAL.iter().map(|(encoding, _)| encoding).join(", "),
        })
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> Self {
        encoding.to_string()
    }
}

impl TryFrom<String> for Encoding {
    type Error = UnknownChoice;

    fn try_from(name: String) -> Result<Self, UnknownChoice> {
        name.parse()
    }
}

choices! {
    /// The field separator of a text file.
    Separator {
        Comma = "comma" | ",",
        Semicolon = "semicolon" | ";",
        Tab = "tab" | "\t" | "\\t",
        Bar = "bar" | "|" | "pipe",
        /// Any run of spaces and tabs.
        Spaces = "spaces" | " " | "space",
        /// Fixed-width columns, whose cells may be empty or contain spaces.
        Aligned = "aligned",
    }
}

impl Separator {
    /// Returns the delimiter byte, or `None` for whitespace-separated and fixed-width text.
    pub fn byte(self) -> Option<u8> {
        match self {
            Self::Comma => Some(b','),
            Self::Semicolon => Some(b';'),
            Self::Tab => Some(b'\t'),
            Self::Bar => Some(b'|'),
            Self::Spaces | Self::Aligned => None,
        }
    }
}

/// The position of the header row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Header {
    /// There is no header: the first row is data.
    None,
    /// The header is on this 1-based file line or sheet row.
    Line(usize),
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.pad("none"),
            Self::Line(line) => line.fmt(f),
        }
    }
}

impl FromStr for Header {
    type Err = UnknownChoice;

    fn from_str(text: &str) -> Result<Self, UnknownChoice> {
        match text.parse() {
            Ok(line @ 1..) => Ok(Self::Line(line)),
            _ if text.eq_ignore_ascii_case("none") => Ok(Self::None),
            _ => Err(UnknownChoice {
                input: text.to_owned(),
                choices: "none, a line number from 1".to_owned(),
            }),
        }
    }
}
