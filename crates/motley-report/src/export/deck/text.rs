//! Slide paragraphs, text measurement and fitting text into a box. Lengths are in points.
//!
//! Presentation programs shrink text only after it is edited, so font sizes are computed here.

use itertools::Itertools;
use plotters::style::RGBColor;
use unicode_width::UnicodeWidthChar;

use super::fill::render_opaque_fill;
use crate::export::package::escape_xml;
use crate::plot::{Theme, format_css_color};
use crate::text::truncate_with_ellipsis;

/// English Metric Units per point.
const EMU_PER_POINT: f32 = 12_700.0;
/// Line height, as a multiple of the font size.
pub(crate) const LINE_HEIGHT: f32 = 1.22;
/// Space before a paragraph, as a multiple of the font size.
pub(crate) const PARAGRAPH_SPACING: f32 = 0.4;
const BOLD_WIDTH_FACTOR: f32 = 1.14;
/// Text that does not fit at this size is truncated.
const MIN_FONT_SIZE: f32 = 9.0;

/// A paragraph of slide text with an optional bold prefix and bullet.
#[derive(Clone, Default)]
pub(crate) struct Paragraph {
    /// Text that is set in bold before `text`.
    pub bold_prefix: String,
    pub text: String,
    pub bullet: Option<Bullet>,
    pub is_muted: bool,
}

/// The bullet style of a paragraph.
#[derive(Clone, Copy)]
pub(crate) enum Bullet {
    Plain,
    /// A colored square, used as the key of a legend entry.
    Colored(RGBColor),
}

impl Paragraph {
    /// Creates a paragraph of regular `text`.
    pub(crate) fn from_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Creates a paragraph of `text` in the muted color.
    pub(crate) fn from_muted_text(text: impl Into<String>) -> Self {
        Self { is_muted: true, ..Self::from_text(text) }
    }

    /// Creates a paragraph that consists of `bold_prefix` only.
    pub(crate) fn from_bold_text(bold_prefix: impl Into<String>) -> Self {
        Self { bold_prefix: bold_prefix.into(), ..Self::default() }
    }

    /// Yields the estimated width of each word, as a multiple of the font size.
    pub(crate) fn measure_word_widths(&self) -> impl Iterator<Item = f32> {
        let runs = [(&self.bold_prefix, BOLD_WIDTH_FACTOR), (&self.text, 1.0)];
        runs.into_iter().flat_map(|(run, factor)| {
            run.split_whitespace()
                .map(move |word| factor * word.chars().map(measure_character).sum::<f32>())
        })
    }

    /// Returns the estimated width on one line, as a multiple of the font size.
    pub(crate) fn measure_width(&self) -> f32 {
        self.measure_word_widths()
            .reduce(|width, word_width| width + measure_character(' ') + word_width)
            .unwrap_or(0.0)
    }

    /// Returns an upper estimate of the number of lines after word wrapping at `width`.
    pub(crate) fn count_lines(&self, width: f32, font_size: f32) -> f32 {
        let line_width = (width - self.get_indent(font_size)) / font_size;
        let (mut line_count, mut position) = (1.0, 0.0);
        for word_width in self.measure_word_widths() {
            if position > 0.0 && position + word_width > line_width {
                (line_count, position) = (line_count + 1.0, 0.0);
            }
            position += word_width;
            // A word wider than the line is broken between characters, which wastes up to one em
            // per line.
            while position > line_width {
                (line_count, position) = (line_count + 1.0, position - (line_width - 1.0).max(0.5));
            }
            position += measure_character(' ');
        }
        line_count
    }

    fn get_indent(&self, font_size: f32) -> f32 {
        if self.bullet.is_some() { 1.2 * font_size } else { 0.0 }
    }

    fn truncate(&self, max_length: usize) -> Self {
        let [bold_prefix, text] =
            [&self.bold_prefix, &self.text].map(|run| truncate_with_ellipsis(run, max_length));
        Self { bold_prefix, text, ..*self }
    }

    /// Returns the paragraph's DrawingML. `spacing` is the space before it, as a multiple of
    /// `font_size`.
    pub(crate) fn to_xml(&self, font_size: f32, spacing: f32) -> String {
        let color = if self.is_muted {
            Theme::Light.get_muted_color()
        } else {
            Theme::Light.get_text_color()
        };
        let (color, centipoints) = (render_opaque_fill(color), (font_size * 100.0) as u32);
        let format_run = |(text, bold): (&String, u8)| {
            let text = escape_xml(&text.replace(char::is_control, " "));
            format!(
                r#"<a:r><a:rPr lang="en-GB" sz="{centipoints}" b="{bold}">{color}<a:latin typeface="+mn-lt"/></a:rPr><a:t>{text}</a:t></a:r>"#
            )
        };
        let runs = [(&self.bold_prefix, 1), (&self.text, 0)];
        let runs = runs.into_iter().filter(|(text, _)| !text.is_empty()).map(format_run).join("");
        let bullet = match self.bullet {
            None => "<a:buNone/>".to_owned(),
            Some(Bullet::Plain) => r#"<a:buChar char="•"/>"#.to_owned(),
            Some(Bullet::Colored(key_color)) => format!(
                r#"<a:buClr><a:srgbClr val="{}"/></a:buClr><a:buFont typeface="Arial"/><a:buChar char="■"/>"#,
                &format_css_color(key_color)[1..]
            ),
        };
        let indent = to_emu(self.get_indent(font_size));
        format!(
            r#"<a:p><a:pPr marL="{indent}" indent="{}" algn="l"><a:spcBef><a:spcPts val="{}"/></a:spcBef>{bullet}</a:pPr>{runs}<a:endParaRPr sz="{centipoints}"/></a:p>"#,
            -indent,
            (font_size * spacing * 100.0) as u32
        )
    }
}

/// Returns an upper estimate of the height of `paragraphs` in a box of `width`.
pub(crate) fn measure_height(paragraphs: &[Paragraph], width: f32, font_size: f32) -> f32 {
    let measure_paragraph = |paragraph: &Paragraph| {
        (paragraph.count_lines(width, font_size) * LINE_HEIGHT + PARAGRAPH_SPACING) * font_size
    };
    paragraphs.iter().map(measure_paragraph).sum()
}

/// Returns the largest font size up to `max_font_size` at which `paragraphs` fit a box of `width`
/// and `height`, and the paragraphs, truncated if they overflow at the minimum size.
pub(crate) fn fit_paragraphs(
    paragraphs: &[Paragraph],
    [width, height]: [f32; 2],
    max_font_size: f32,
) -> (f32, Vec<Paragraph>) {
    let can_fit =
        |paragraphs: &[Paragraph], size| measure_height(paragraphs, width, size) <= height;
    let font_size = find_font_size(MIN_FONT_SIZE, max_font_size, |size| can_fit(paragraphs, size));
    let lengths =
        paragraphs.iter().map(|paragraph| paragraph.bold_prefix.len().max(paragraph.text.len()));
    let (mut fitted_paragraphs, mut max_length) = (paragraphs.to_vec(), lengths.max().unwrap_or(0));
    while max_length > 2 && !can_fit(&fitted_paragraphs, font_size) {
        max_length = max_length * 9 / 10;
        fitted_paragraphs =
            paragraphs.iter().map(|paragraph| paragraph.truncate(max_length)).collect();
    }
    (font_size, fitted_paragraphs)
}

/// Returns the largest size from `max` down, in steps of half a point, that satisfies `can_fit`, or
/// `min` if none does.
pub(crate) fn find_font_size(min: f32, max: f32, can_fit: impl Fn(f32) -> bool) -> f32 {
    let sizes = std::iter::successors(Some(max), |size| Some(size - 0.5));
    sizes.take_while(|&size| size > min).find(|&size| can_fit(size)).unwrap_or(min)
}

/// Converts `points` to English Metric Units.
pub(crate) fn to_emu(points: f32) -> i64 {
    (points * EMU_PER_POINT) as i64
}

/// Estimates the advance width of `character` as a multiple of the font size. The width classes
/// follow DejaVu Sans, the fallback where the theme's Calibri is not installed, which is about a
/// quarter wider.
fn measure_character(character: char) -> f32 {
    match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '-' => 0.41,
        'c' | 's' | 'z' | '_' => 0.55,
        'a'..='l' | 'n'..='v' | 'x' | 'y' | '0'..='9' => 0.64,
        'm' | 'M' | 'W' | '%' | '@' | '…' | '—' => 1.0,
        _ if character.width() == Some(2) => 1.1,
        _ => 0.8,
    }
}
