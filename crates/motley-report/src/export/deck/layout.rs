//! The areas of a slide, and the arrangements that several slides share. Lengths are in points.

use itertools::Itertools;
use plotters::style::RGBColor;

use super::chart::{Axis, BarSeries, Chart};
use super::presentation::TITLE_AREA;
use super::shapes::{BoundingBox, Shape, SlideTable};
use super::text::Paragraph;
use crate::export::ExportContext;
use crate::plot::Theme;

/// A table or text continues on another slide rather than use a font smaller than this.
pub(super) const MIN_BODY_FONT_SIZE: f32 = 10.5;
pub(super) const BODY_AREA: BoundingBox = BoundingBox([48.0, 116.0, 864.0, 362.0]);
const SUBTITLE_AREA: BoundingBox = BoundingBox([48.0, 74.0, 864.0, 40.0]);
const FOOTNOTE_AREA: BoundingBox = BoundingBox([48.0, 483.0, 864.0, 37.0]);
const MAX_ROWS_PER_SLIDE: usize = 10;
/// The height of the tick labels and the title of a horizontal axis.
const AXIS_HEIGHT: f32 = 42.0;
/// The space on each side of the bars, into which the outer tick labels extend.
const BAR_MARGIN: f32 = 18.0;

pub(super) type Slide = Vec<Shape>;

/// Builds a slide of `shapes` between its heading and its footnotes.
pub(super) fn build_slide(
    title: &str,
    subtitle: &str,
    shapes: impl IntoIterator<Item = Shape>,
    footnotes: &[String],
) -> Slide {
    let build_text = |area, text: &str, font_size| {
        (!text.is_empty())
            .then(|| Shape::Text(area, vec![Paragraph::from_muted_text(text)], font_size))
    };
    [Shape::Title(TITLE_AREA, title.to_owned(), 26.0)]
        .into_iter()
        .chain(build_text(SUBTITLE_AREA, subtitle, 14.0))
        .chain(shapes)
        .chain(build_text(FOOTNOTE_AREA, &footnotes.join(" "), 10.5))
        .collect()
}

/// Splits `area` into a left part with `left_proportion` of the width and a right part.
pub(super) fn split_area(
    BoundingBox([left, top, width, height]): BoundingBox,
    left_proportion: f32,
) -> [BoundingBox; 2] {
    let left_width = left_proportion * width;
    [
        BoundingBox([left, top, left_width - 6.0, height]),
        BoundingBox([left + left_width + 6.0, top, width - left_width - 6.0, height]),
    ]
}

/// Splits `items` evenly into the fewest pages for which `can_fit` holds. Returns each page with its
/// title, which is `title` followed by the page number if there are several.
pub(super) fn paginate<'a, T>(
    title: &str,
    items: &'a [T],
    can_fit: impl Fn(&[T]) -> bool,
) -> Vec<(String, &'a [T])> {
    let page_counts = items.len().div_ceil(MAX_ROWS_PER_SLIDE)..items.len();
    let page_size = page_counts
        .map(|page_count| items.len().div_ceil(page_count))
        .find(|&page_size| items.chunks(page_size).all(&can_fit));
    let pages = items.chunks(page_size.unwrap_or(1));
    let page_count = pages.len();
    let add_title = |(number, page)| match page_count {
        1 => (title.to_owned(), page),
        _ => (format!("{title} ({number} of {page_count})"), page),
    };
    (1..).zip(pages).map(add_title).collect()
}

pub(super) fn get_cluster_color(context: &ExportContext, cluster: usize) -> RGBColor {
    Theme::Light.get_palette_color(context.clusters.colors[cluster])
}

/// Returns the color of the bar for all rows, which no cluster has.
pub(super) fn get_baseline_color() -> RGBColor {
    Theme::Light.get_missing_color()
}

/// A table with a bar chart on its right, whose bars are aligned with its rows. The table holds the
/// labels, because a chart truncates long ones.
pub(super) struct BarTable {
    pub table: SlideTable,
    /// The table's proportion of the width.
    pub table_proportion: f32,
    pub series: Vec<BarSeries>,
    pub axis: Axis,
}

impl BarTable {
    /// Returns whether the table fits `area` at [`MIN_BODY_FONT_SIZE`].
    pub(super) fn can_fit(&self, area: BoundingBox) -> bool {
        self.table.can_fit(self.get_table_area(area), MIN_BODY_FONT_SIZE)
    }

    /// Returns the table and the chart, arranged in `area`.
    pub(super) fn into_shapes(self, area: BoundingBox) -> [Shape; 2] {
        let table_area = self.get_table_area(area);
        let (_, row_heights) = self.table.fit_rows(table_area);
        let (header_height, table_height) = (row_heights[0], row_heights.iter().sum::<f32>());
        let [_, BoundingBox([left, top, width, _])] = split_area(area, self.table_proportion);
        let height = table_height + AXIS_HEIGHT;
        let chart = Chart::Bars {
            labels: self.table.table.rows.iter().map(|(title, _)| title.clone()).collect_vec(),
            series: self.series,
            axis: self.axis,
            plot_area: [
                BAR_MARGIN / width,
                header_height / height,
                1.0 - 2.0 * BAR_MARGIN / width,
                (table_height - header_height) / height,
            ],
        };
        [
            Shape::Table(table_area, self.table),
            Shape::Chart(BoundingBox([left, top, width, height]), chart),
        ]
    }

    fn get_table_area(&self, area: BoundingBox) -> BoundingBox {
        let [BoundingBox([left, top, width, height]), _] = split_area(area, self.table_proportion);
        BoundingBox([left, top, width, height - AXIS_HEIGHT])
    }
}
