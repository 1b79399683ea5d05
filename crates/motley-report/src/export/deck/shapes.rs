//! Slide shapes and their DrawingML serialization. Lengths are in points; a slide measures 960 by
//! 540.

use itertools::Itertools;
use plotters::style::RGBColor;

use super::chart::Chart;
use super::fill::render_opaque_fill;
use super::text::{
    LINE_HEIGHT, PARAGRAPH_SPACING, Paragraph, find_font_size, fit_paragraphs, to_emu,
};
use crate::export::package::SCHEMA_BASE_URL;
use crate::plot::Theme;
use crate::presentation::ShadedTable;
use crate::text::truncate_with_ellipsis;

const MIN_TABLE_FONT_SIZE: f32 = 7.0;
const MAX_TABLE_FONT_SIZE: f32 = 15.0;
/// The height that a row is extended to if there is space.
const PREFERRED_ROW_HEIGHT: f32 = 64.0;
/// A longer cell is truncated, so that one row always fits a slide.
const MAX_CELL_LENGTH: usize = 600;
/// A cell up to this width, in ems, is not wrapped if it is in a column of such cells.
const MAX_UNWRAPPED_WIDTH: f32 = 18.0;
const CELL_PADDING: f32 = 5.0;

/// A bounding box: left, top, width and height.
#[derive(Clone, Copy)]
pub(crate) struct BoundingBox(pub [f32; 4]);

/// An element of a slide, with its bounding box.
pub(crate) enum Shape {
    /// The title placeholder, with its text and maximum font size.
    Title(BoundingBox, String, f32),
    /// A text box, with its paragraphs and maximum font size.
    Text(BoundingBox, Vec<Paragraph>, f32),
    Rectangle(BoundingBox, RGBColor),
    Table(BoundingBox, SlideTable),
    Chart(BoundingBox, Chart),
}

/// A table whose column widths and font size are fitted to its content.
pub(crate) struct SlideTable {
    pub table: ShadedTable,
    /// The color of each data row's left border, if any.
    row_colors: Vec<Option<RGBColor>>,
    /// Whether all data rows have the same height.
    has_equal_rows: bool,
}

impl Shape {
    /// Returns the XML of the shape with the given `id`. A chart refers to its part through the
    /// slide's relationship number `relationship_id`.
    pub(crate) fn to_xml(&self, id: usize, relationship_id: usize) -> String {
        let render_shape = |name: &str,
                            placeholder: &str,
                            area: &BoundingBox,
                            style: &str,
                            text: String| {
            format!(
                r#"<p:sp><p:nvSpPr><p:cNvPr id="{id}" name="{name}"/><p:cNvSpPr/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:spPr><a:xfrm>{}</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>{style}</p:spPr>{text}</p:sp>"#,
                area.to_xml()
            )
        };
        let render_text_body = |anchor: &str,
                                paragraphs: &[Paragraph],
                                area: &BoundingBox,
                                max_font_size: f32| {
            let BoundingBox([.., width, height]) = *area;
            let (font_size, fitted_paragraphs) =
                fit_paragraphs(paragraphs, [width, height], max_font_size);
            let paragraphs = fitted_paragraphs
                .iter()
                .map(|paragraph| paragraph.to_xml(font_size, PARAGRAPH_SPACING))
                .join("");
            format!(
                r#"<p:txBody><a:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" anchor="{anchor}"/>{paragraphs}</p:txBody>"#
            )
        };
        let render_graphic_frame = |name: &str, area: &BoundingBox, content: String| {
            format!(
                r#"<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="{id}" name="{name}"/><p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr><p:xfrm>{}</p:xfrm><a:graphic><a:graphicData uri="{SCHEMA_BASE_URL}/drawingml/2006/{name}">{content}</a:graphicData></a:graphic></p:graphicFrame>"#,
                area.to_xml()
            )
        };
        match self {
            Self::Title(area, text, max_font_size) => {
                let text = [Paragraph::from_bold_text(text)];
                render_shape(
                    "title",
                    r#"<p:ph type="title"/>"#,
                    area,
                    "",
                    render_text_body("b", &text, area, *max_font_size),
                )
            }
            Self::Text(area, paragraphs, max_font_size) => render_shape(
                "text",
                "",
                area,
                "",
                render_text_body("t", paragraphs, area, *max_font_size),
            ),
            Self::Rectangle(area, color) => {
                render_shape("bar", "", area, &render_opaque_fill(*color), String::new())
            }
            Self::Table(area, slide_table) => {
                let (xml, height) = slide_table.render_xml(*area);
                render_graphic_frame(
                    "table",
                    &BoundingBox([area.0[0], area.0[1], area.0[2], height]),
                    xml,
                )
            }
            Self::Chart(area, _) => render_graphic_frame(
                "chart",
                area,
                format!(
                    r#"<c:chart xmlns:c="{SCHEMA_BASE_URL}/drawingml/2006/chart" r:id="rId{relationship_id}"/>"#
                ),
            ),
        }
    }
}

impl BoundingBox {
    /// Returns the offset and extent elements, in English Metric Units.
    fn to_xml(self) -> String {
        let [left, top, width, height] = self.0.map(to_emu);
        format!(r#"<a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/>"#)
    }
}

impl SlideTable {
    /// Creates a table with the left border colors `row_colors`, which may be empty.
    pub(crate) fn new(table: ShadedTable, row_colors: Vec<Option<RGBColor>>) -> Self {
        Self { table, row_colors, has_equal_rows: false }
    }

    /// Gives all data rows the height of the tallest.
    pub(crate) fn with_equal_rows(self) -> Self {
        Self { has_equal_rows: true, ..self }
    }

    /// Returns whether the table fits the given area at `font_size` without breaking a word.
    pub(crate) fn can_fit(
        &self,
        BoundingBox([.., width, height]): BoundingBox,
        font_size: f32,
    ) -> bool {
        let rows = self.build_cells();
        let min_widths = measure_columns(&rows, font_size).map(|[min_width, _]| min_width);
        min_widths.sum::<f32>() <= width
            && self.measure_rows(&rows, width, font_size).iter().sum::<f32>() <= height
    }

    /// Returns the largest font size that fits `area`, and the height of each row, starting with the
    /// header row.
    pub(crate) fn fit_rows(
        &self,
        area @ BoundingBox([.., width, height]): BoundingBox,
    ) -> (f32, Vec<f32>) {
        let font_size = find_font_size(MIN_TABLE_FONT_SIZE, MAX_TABLE_FONT_SIZE, |font_size| {
            self.can_fit(area, font_size)
        });
        let mut heights = self.measure_rows(&self.build_cells(), width, font_size);
        let spare_height =
            (height - heights.iter().sum::<f32>()).max(0.0) / self.table.rows.len() as f32;
        for row_height in &mut heights[1..] {
            *row_height += spare_height.min((PREFERRED_ROW_HEIGHT - *row_height).max(0.0));
        }
        (font_size, heights)
    }

    /// Builds the paragraph of each cell, row by row, starting with the header row.
    fn build_cells(&self) -> Vec<Vec<Paragraph>> {
        let build_row = |(row_index, texts): (usize, Vec<String>)| {
            let build_cell = |text: String| match row_index {
                0 => Paragraph { is_muted: true, ..Paragraph::from_bold_text(text) },
                _ => Paragraph::from_text(text),
            };
            texts
                .iter()
                .map(|text| build_cell(truncate_with_ellipsis(text, MAX_CELL_LENGTH)))
                .collect()
        };
        self.table.iter_text_rows().enumerate().map(build_row).collect()
    }

    /// Returns the border color of the row at `row_index`, where 0 is the header row.
    fn get_row_color(&self, row_index: usize) -> Option<RGBColor> {
        *self.row_colors.get(row_index.checked_sub(1)?)?
    }

    fn measure_rows(&self, rows: &[Vec<Paragraph>], table_width: f32, font_size: f32) -> Vec<f32> {
        let column_widths = fit_columns(rows, table_width, font_size);
        let measure_row = |row: &Vec<Paragraph>| {
            let line_counts = (row.iter().zip(&column_widths))
                .map(|(cell, width)| cell.count_lines(width - 2.0 * CELL_PADDING, font_size));
            line_counts.fold(1.0, f32::max) * LINE_HEIGHT * font_size + 1.2 * CELL_PADDING
        };
        let mut heights = rows.iter().map(measure_row).collect_vec();
        if self.has_equal_rows {
            let max_height = heights[1..].iter().copied().fold(0.0, f32::max);
            heights[1..].fill(max_height);
        }
        heights
    }

    /// Returns the table's XML at the largest font size that fits `area`, and the resulting height.
    fn render_xml(&self, area @ BoundingBox([.., width, _]): BoundingBox) -> (String, f32) {
        let rows = self.build_cells();
        let (font_size, row_heights) = self.fit_rows(area);
        let render_border = |side: &str, width: f32, color: Option<RGBColor>| {
            format!(
                r#"<a:ln{side} w="{}">{}</a:ln{side}>"#,
                to_emu(width),
                color.map_or("<a:noFill/>".to_owned(), render_opaque_fill)
            )
        };
        let render_row = |(row_index, row): (usize, &Vec<Paragraph>)| {
            let render_cell = |(column, paragraph): (usize, &Paragraph)| {
                let row_color = self.get_row_color(row_index);
                let shade = row_index
                    .checked_sub(1)
                    .zip(column.checked_sub(1))
                    .map_or(0.0, |(row, column)| self.table.rows[row].1[column].shade);
                let border_color = Some(Theme::Light.get_grid_color());
                let borders = [
                    render_border("L", 5.0, row_color.filter(|_| column == 0)),
                    render_border("R", 0.0, None),
                    render_border("T", 0.75, border_color.filter(|_| row_index > 0)),
                    render_border("B", 0.75, border_color),
                ];
                format!(
                    r#"<a:tc><a:txBody><a:bodyPr/>{}</a:txBody><a:tcPr marL="{1}" marR="{2}" marT="{2}" marB="{2}" anchor="ctr">{3}{4}</a:tcPr></a:tc>"#,
                    paragraph.to_xml(font_size, 0.0),
                    to_emu(1.6 * CELL_PADDING),
                    to_emu(0.4 * CELL_PADDING),
                    borders.concat(),
                    render_opaque_fill(Theme::Light.get_shade_color(0.8 * shade))
                )
            };
            format!(
                r#"<a:tr h="{}">{}</a:tr>"#,
                to_emu(row_heights[row_index]),
                row.iter().enumerate().map(render_cell).join("")
            )
        };
        let columns = fit_columns(&rows, width, font_size)
            .into_iter()
            .map(|column_width| format!(r#"<a:gridCol w="{}"/>"#, to_emu(column_width)))
            .join("");
        let xml = format!(
            r#"<a:tbl><a:tblPr firstRow="1"/><a:tblGrid>{columns}</a:tblGrid>{}</a:tbl>"#,
            rows.iter().enumerate().map(render_row).join("")
        );
        (xml, row_heights.iter().sum())
    }
}

/// Yields the minimum and the preferred width of each column of `rows`, with padding. At the
/// minimum, no word and no short data cell wraps; at the preferred width, no cell does.
fn measure_columns(rows: &[Vec<Paragraph>], font_size: f32) -> impl Iterator<Item = [f32; 2]> {
    (0..rows[0].len()).map(move |column| {
        let cells = rows.iter().map(move |row| &row[column]);
        let measure_widest = |skipped_count| {
            cells.clone().skip(skipped_count).map(Paragraph::measure_width).fold(0.0, f32::max)
        };
        let word_width = cells.clone().flat_map(Paragraph::measure_word_widths).fold(0.0, f32::max);
        let min_width = match measure_widest(1) {
            data_width @ ..=MAX_UNWRAPPED_WIDTH => data_width.max(word_width),
            _ => word_width.min(MAX_UNWRAPPED_WIDTH),
        };
        // A header is not worth much width, because it wraps only one row.
        let preferred_width = measure_widest(1).max(0.65 * measure_widest(0)).max(min_width);
        [min_width, preferred_width].map(|ems| (ems + 0.1) * font_size + 2.0 * CELL_PADDING)
    })
}

/// Divides `table_width` among the columns of `rows`. Each gets its minimum width, and a part of the
/// remainder in proportion to what it needs for its preferred width.
fn fit_columns(rows: &[Vec<Paragraph>], table_width: f32, font_size: f32) -> Vec<f32> {
    let widths = measure_columns(rows, font_size).collect_vec();
    let [min_total, preferred_total] =
        [0, 1].map(|index| widths.iter().map(|width| width[index]).sum::<f32>());
    let fit_column = |&[min_width, preferred_width]: &[f32; 2]| match table_width {
        _ if table_width >= preferred_total => preferred_width * table_width / preferred_total,
        _ if table_width <= min_total => min_width * table_width / min_total,
        _ => {
            min_width
                + (preferred_width - min_width) * (table_width - min_total)
                    / (preferred_total - min_total)
        }
    };
    widths.iter().map(fit_column).collect()
}
