//! Writer for Open Packaging Conventions archives (ECMA-376, part 2), the ZIP container of .xlsx
//! and .pptx files.

use std::fmt::Write as _;
use std::io::{self, Write};

use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

/// The declaration that starts every XML part.
pub(crate) const XML_DECLARATION: &str =
    r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
/// The common prefix of the Office Open XML namespace URLs.
pub(crate) const SCHEMA_BASE_URL: &str = "http://schemas.openxmlformats.org";
const MEDIA_TYPE_PREFIX: &str = "application/vnd.openxmlformats-officedocument";

/// Streams the parts of a package into a ZIP archive.
pub(crate) struct PackageWriter<W: Write>(ZipWriter<StreamWriter<W>>);

/// A reference to another part: the relationship type and the relative target path. A part's
/// relationships are numbered from `rId1`.
pub(crate) type Relationship = (&'static str, String);

impl<W: Write> PackageWriter<W> {
    /// Starts a package in `writer`. `content_types` lists the path and media type suffix of each
    /// XML part, with the main part first.
    ///
    /// # Errors
    /// Returns any I/O error from `writer`.
    pub(crate) fn new(writer: W, content_types: &[(String, &str)]) -> io::Result<Self> {
        let mut package = Self(ZipWriter::new_stream(writer));
        let render_override = |(path, kind): &(String, &str)| {
            format!(
                r#"<Override PartName="/{path}" ContentType="{MEDIA_TYPE_PREFIX}.{kind}+xml"/>"#
            )
        };
        let entries: String = content_types.iter().map(render_override).collect();
        package.add_part(
            "[Content_Types].xml",
            &format!(
                r#"<Types xmlns="{SCHEMA_BASE_URL}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xlsx" ContentType="{MEDIA_TYPE_PREFIX}.spreadsheetml.sheet"/>{entries}</Types>"#
            ),
            &[],
        )?;
        package
            .add_relationships("_rels/.rels", &[("officeDocument", content_types[0].0.clone())])?;
        Ok(package)
    }

    /// Adds the part `xml` at `path`, and its relationships part if `relationships` is not empty.
    ///
    /// # Errors
    /// Returns any I/O error from the underlying writer.
    pub(crate) fn add_part(
        &mut self,
        path: &str,
        xml: &str,
        relationships: &[Relationship],
    ) -> io::Result<()> {
        write!(self.start_part(path)?, "{XML_DECLARATION}{xml}")?;
        match path.rsplit_once('/').filter(|_| !relationships.is_empty()) {
            Some((directory, name)) => {
                self.add_relationships(&format!("{directory}/_rels/{name}.rels"), relationships)
            }
            None => Ok(()),
        }
    }

    /// Starts a part at `path` and returns its writer, for content that is binary or too large to
    /// buffer.
    ///
    /// # Errors
    /// Returns any I/O error from the underlying writer.
    pub(crate) fn start_part(&mut self, path: &str) -> io::Result<&mut (impl Write + use<W>)> {
        self.0.start_file(path, SimpleFileOptions::default().compression_level(Some(4)))?;
        Ok(&mut self.0)
    }

    /// Writes the ZIP central directory.
    ///
    /// # Errors
    /// Returns any I/O error from the underlying writer.
    pub(crate) fn finish(self) -> io::Result<()> {
        Ok(self.0.finish().map(drop)?)
    }

    fn add_relationships(&mut self, path: &str, relationships: &[Relationship]) -> io::Result<()> {
        let render_relationship = |(id, (kind, target)): (usize, &Relationship)| {
            format!(
                r#"<Relationship Id="rId{id}" Type="{SCHEMA_BASE_URL}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
            )
        };
        let relationships: String = (1..).zip(relationships).map(render_relationship).collect();
        self.add_part(path, &format!(r#"<Relationships xmlns="{SCHEMA_BASE_URL}/package/2006/relationships">{relationships}</Relationships>"#), &[])
    }
}

/// Escapes `text` for Office Open XML. Characters that XML cannot represent are written as
/// `_xHHHH_`, as is an underscore that would otherwise be parsed as the start of such a sequence.
pub(crate) fn escape_xml(text: &str) -> String {
    let mut escaped = String::new();
    for (offset, character) in text.char_indices() {
        let is_escape_prefix = character == '_'
            && text[offset..].starts_with("_x")
            && text.as_bytes().get(offset + 6) == Some(&b'_');
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '"' => escaped.push_str("&quot;"),
            '>' => escaped.push_str("&gt;"),
            '\t' | '\n' => escaped.push(character),
            _ if is_escape_prefix
                || character < ' '
                || matches!(character, '\u{fffe}' | '\u{ffff}') =>
            {
                _ = write!(escaped, "_x{:04X}_", u32::from(character));
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
