//! The style sheet of a workbook: number formats, fonts, fills and alignments.

use std::fmt::Write as _;

use super::CellStyle;
use crate::export::package::SCHEMA_BASE_URL;

/// The part of the style sheet that does not depend on the cells.
const STATIC_STYLES_XML: &str = r#"<fonts count="3"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font><font><i/><sz val="10"/><color rgb="FF596170"/><name val="Calibri"/></font></fonts><fills count="6"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill><fill><patternFill patternType="solid"><fgColor rgb="FFEEF0F3"/></patternFill></fill><fill><patternFill patternType="solid"><fgColor rgb="FFBFDCEC"/></patternFill></fill><fill><patternFill patternType="solid"><fgColor rgb="FFF9E7BF"/></patternFill></fill><fill><patternFill patternType="solid"><fgColor rgb="FFFFFDE8"/></patternFill></fill></fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>"#;
/// Number formats that are referenced by their built-in ID: the locale-dependent date formats, and
/// text.
const BUILTIN_FORMAT_IDS: [(&str, usize); 3] = [("mm-dd-yy", 14), ("m/d/yy h:mm", 22), ("@", 49)];

/// The distinct pairs of number format and cell style in a workbook.
#[derive(Default)]
pub(crate) struct StyleTable(Vec<(String, CellStyle)>);

impl StyleTable {
    /// Registers `format` and `style`, and returns the cell's `s` attribute, or an empty string for
    /// the default style.
    pub(crate) fn intern_style(&mut self, format: &str, style: CellStyle) -> String {
        let format = if format == "General" { "" } else { format };
        if format.is_empty() && style == CellStyle::Plain {
            return String::new();
        }
        let index =
            self.0.iter().position(|entry| entry.0 == format && entry.1 == style).unwrap_or_else(
                || {
                    self.0.push((format.to_owned(), style));
                    self.0.len() - 1
                },
            );
        format!(r#" s="{}""#, index + 1)
    }

    /// Renders the style sheet part.
    pub(crate) fn to_xml(&self) -> String {
        const FIRST_CUSTOM_FORMAT_ID: usize = 164;
        let (mut codes, mut styles) = (String::new(), String::new());
        for (custom_id, (format, style)) in (FIRST_CUSTOM_FORMAT_ID..).zip(&self.0) {
            let builtin_format =
                BUILTIN_FORMAT_IDS.iter().chain(&[("", 0)]).find(|(code, _)| code == format);
            if builtin_format.is_none() {
                let code = quick_xml::escape::escape(format.replace(char::is_control, ""));
                _ = write!(codes, r#"<numFmt numFmtId="{custom_id}" formatCode="{code}"/>"#);
            }
            let (font, fill, alignment) = match style {
                CellStyle::Plain => (0, 0, ""),
                CellStyle::Header => (1, 2, r#" wrapText="1""#),
                CellStyle::RightAlignedHeader => (1, 2, r#" wrapText="1" horizontal="right""#),
                CellStyle::CenteredHeader => (1, 2, r#" wrapText="1" horizontal="center""#),
                CellStyle::Wrapped => (0, 0, r#" wrapText="1""#),
                CellStyle::Centered => (0, 0, r#" wrapText="1" horizontal="center""#),
                CellStyle::Note => (2, 0, r#" wrapText="1" vertical="top""#),
                CellStyle::HighlightHigh => (1, 3, ""),
                CellStyle::HighlightLow => (1, 4, ""),
                CellStyle::Input => (0, 5, ""),
            };
            let id = builtin_format.map_or(custom_id, |&(_, id)| id);
            _ = write!(
                styles,
                r#"<xf numFmtId="{id}" fontId="{font}" fillId="{fill}" applyNumberFormat="1" applyFont="1" applyFill="1" applyAlignment="1"><alignment{alignment}/></xf>"#
            );
        }
        format!(
            r#"<styleSheet xmlns="{SCHEMA_BASE_URL}/spreadsheetml/2006/main"><numFmts>{codes}</numFmts>{STATIC_STYLES_XML}<cellXfs><xf fontId="0" applyFont="1"/>{styles}</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"#
        )
    }
}
