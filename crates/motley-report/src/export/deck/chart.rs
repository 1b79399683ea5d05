//! Native DrawingML charts, each with an embedded workbook that makes its data editable.

use itertools::Itertools;
use plotters::style::RGBColor;

use super::fill::{render_fill, render_opaque_fill};
use crate::export::package::{SCHEMA_BASE_URL, escape_xml};
use crate::export::xlsx::{CellValue, Sheet, format_column_name};
use crate::export::{ExportError, xlsx};
use crate::plot::Theme;
use crate::text::truncate_with_ellipsis;

const MAX_AXIS_TITLE_LENGTH: usize = 70;

/// The type and data of a chart.
pub(crate) enum Chart {
    /// Horizontal bar chart, ordered from top to bottom, whose `labels` are not displayed. Several
    /// series get a legend and value labels.
    Bars {
        labels: Vec<String>,
        series: Vec<BarSeries>,
        axis: Axis,
        /// The left, top, width and height of the bars' area, as proportions of the chart's size.
        plot_area: [f32; 4],
    },
    /// Scatter plot without tick labels, because embedding coordinates have no units.
    Scatter { series: Vec<Series>, axis_titles: [String; 2] },
    /// Line chart with labeled axes.
    Lines { series: Vec<Series>, x_axis: Axis, y_axis: Axis },
}

/// A named series of bars, each with its value and color.
pub(crate) struct BarSeries {
    pub name: String,
    pub bars: Vec<(f64, RGBColor)>,
}

/// A named series of (x, y) points.
pub(crate) struct Series {
    pub name: String,
    pub points: Vec<[f64; 2]>,
    pub color: RGBColor,
}

/// A value axis with its title and number format.
pub(crate) struct Axis {
    pub title: String,
    /// The number format of the tick labels, or an empty string for no labels.
    pub format: &'static str,
    /// Minimum, maximum and tick interval, or `None` for automatic scaling.
    pub range: Option<[f64; 3]>,
}

impl Chart {
    /// Returns the XML of the chart part.
    pub(crate) fn to_xml(&self) -> String {
        let plot = match self {
            Self::Bars { labels, series, axis, plot_area } => {
                // The category axis is reversed, so its maximum is at the bottom.
                render_bar_chart(labels, series, *plot_area) + &axis.to_xml([2, 1], "b", "max")
            }
            Self::Scatter { series, axis_titles: [x_title, y_title] } => {
                render_series_chart(series, false)
                    + &Axis::from_coordinates(x_title, series, 0).to_xml([1, 2], "b", "min")
                    + &Axis::from_coordinates(y_title, series, 1).to_xml([2, 1], "l", "min")
            }
            Self::Lines { series, x_axis, y_axis } => {
                render_series_chart(series, true)
                    + &x_axis.to_xml([1, 2], "b", "min")
                    + &y_axis.to_xml([2, 1], "l", "min")
            }
        };
        let legend = match self {
            Self::Bars { series, .. } if series.len() > 1 => {
                r#"<c:legend><c:legendPos val="t"/><c:overlay val="0"/></c:legend>"#
            }
            _ => "",
        };
        format!(
            r#"<c:chartSpace xmlns:c="{SCHEMA_BASE_URL}/drawingml/2006/chart" xmlns:a="{SCHEMA_BASE_URL}/drawingml/2006/main" xmlns:r="{SCHEMA_BASE_URL}/officeDocument/2006/relationships"><c:roundedCorners val="0"/><c:chart><c:autoTitleDeleted val="1"/><c:plotArea>{plot}</c:plotArea>{legend}<c:dispBlanksAs val="gap"/></c:chart><c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr><c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz="1100"/></a:pPr></a:p></c:txPr><c:externalData r:id="rId1"/></c:chartSpace>"#
        )
    }

    /// Builds the embedded XLSX file with the chart's data: for bars, a label column and a value
    /// column per series; otherwise, an x and a y column per series.
    ///
    /// # Errors
    /// Returns an error if the data exceeds a worksheet limit.
    pub(crate) fn build_workbook(&self) -> Result<Vec<u8>, ExportError> {
        let sheet = match self {
            Self::Bars { labels, series, .. } => Sheet::new(
                "Data",
                &[40, 12],
                [""].into_iter().chain(series.iter().map(|series| &*series.name)),
                labels.iter().enumerate().map(|(index, label)| {
                    let values =
                        series.iter().map(|series| CellValue::Number(series.bars[index].0));
                    [CellValue::Text(label)].into_iter().chain(values).collect()
                }),
            ),
            Self::Scatter { series, .. } | Self::Lines { series, .. } => {
                let build_row = |point_index: usize| {
                    let build_cell = |series: &Series, axis: usize| {
                        series
                            .points
                            .get(point_index)
                            .map_or(CellValue::Text(""), |point| CellValue::Number(point[axis]))
                    };
                    series
                        .iter()
                        .flat_map(|series| [build_cell(series, 0), build_cell(series, 1)])
                        .collect()
                };
                Sheet::new(
                    "Data",
                    &[14],
                    series.iter().flat_map(|series| ["x", &series.name]),
                    (0..get_max_series_length(series)).map(build_row),
                )
            }
        };
        let mut bytes = Vec::new();
        xlsx::write_workbook(vec![sheet], &mut bytes).map(|()| bytes)
    }
}

impl Axis {
    /// Creates an axis that covers zero and `values`, with round ticks at no more than about
    /// `max_tick_count` intervals.
    pub(crate) fn from_values(
        title: String,
        format: &'static str,
        values: impl Iterator<Item = f64>,
        max_tick_count: usize,
    ) -> Self {
        let (low, high) = values.chain([0.0]).minmax().into_option().unwrap_or_default();
        // A percentage axis has no decimals.
        let min_step = if format == "0%" { 0.01 } else { f64::MIN_POSITIVE };
        let rough_step =
            if high > low { (high - low) / max_tick_count as f64 } else { 1.0 }.max(min_step);
        let magnitude = libm::pow(10.0, libm::log10(rough_step).floor());
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * magnitude);
        let step = steps.into_iter().find(|&step| step >= rough_step).unwrap_or(rough_step);
        let [low, high] = [(low / step).floor() * step, (high / step).ceil() * step];
        Self { title, format, range: Some([low, high.max(low + step), step]) }
    }

    /// Creates an axis without tick labels that covers the coordinate at `index` of all points.
    fn from_coordinates(title: &str, series: &[Series], index: usize) -> Self {
        let coordinates = series.iter().flat_map(|series| &series.points).map(|point| point[index]);
        let (low, high) = coordinates.minmax().into_option().unwrap_or_default();
        let margin = 0.03 * (high - low) + 1e-3;
        let range = Some([low - margin, high + margin, high - low + 2.0 * margin]);
        Self { title: title.to_owned(), format: "", range }
    }

    /// Returns the XML of the axis `id`, which crosses the axis `crossing_id` at its `min` or `max`,
    /// as `crossing` says. `position` is `b` (bottom) or `l` (left).
    fn to_xml(&self, [id, crossing_id]: [u8; 2], position: &str, crossing: &str) -> String {
        let (scaling, step) = self.range.map_or(Default::default(), |[low, high, step]| {
            (
                format!(r#"<c:max val="{high}"/><c:min val="{low}"/>"#),
                format!(r#"<c:majorUnit val="{step}"/>"#),
            )
        });
        let line_style = render_axis_line_style();
        // The value axis of a bar chart and the vertical axis of other charts have the ID 2.
        let gridlines = match id {
            2 => format!("<c:majorGridlines>{line_style}</c:majorGridlines>"),
            _ => String::new(),
        };
        let (label_position, format) = match self.format {
            "" => ("none", "General"),
            format => ("nextTo", format),
        };
        let cross_between = if (id, position) == (2, "b") { "between" } else { "midCat" };
        format!(
            r#"<c:valAx><c:axId val="{id}"/><c:scaling>{scaling}</c:scaling><c:delete val="0"/><c:axPos val="{position}"/>{gridlines}<c:title><c:tx><c:rich><a:bodyPr/><a:p><a:r><a:rPr sz="1100" b="0"/><a:t>{}</a:t></a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title><c:numFmt formatCode="{format}" sourceLinked="0"/><c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="{label_position}"/>{line_style}<c:crossAx val="{crossing_id}"/><c:crosses val="{crossing}"/><c:crossBetween val="{cross_between}"/>{step}</c:valAx>"#,
            escape_xml(&truncate_with_ellipsis(&self.title, MAX_AXIS_TITLE_LENGTH)),
        )
    }
}

fn render_axis_line_style() -> String {
    format!("<c:spPr><a:ln>{}</a:ln></c:spPr>", render_opaque_fill(Theme::Light.get_grid_color()))
}

/// Renders the layout, the bars and the category axis of a bar chart.
fn render_bar_chart(
    labels: &[String],
    series: &[BarSeries],
    [x, y, width, height]: [f32; 4],
) -> String {
    let value_labels = match series.len() {
        1 => "",
        _ => {
            r#"<c:dLbls><c:numFmt formatCode="0%" sourceLinked="0"/><c:dLblPos val="outEnd"/><c:showLegendKey val="0"/><c:showVal val="1"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/></c:dLbls>"#
        }
    };
    let render_series = |(series_index, BarSeries { name, bars }): (usize, &BarSeries)| {
        let render_style = |color| format!("<c:spPr>{}</c:spPr>", render_opaque_fill(color));
        let bar_styles = bars.iter().enumerate().map(|(index, &(_, color))| {
            format!(
                r#"<c:dPt><c:idx val="{index}"/><c:invertIfNegative val="0"/>{}</c:dPt>"#,
                render_style(color)
            )
        });
        let values = bars.iter().map(|(value, _)| value.to_string());
        format!(
            r#"<c:ser>{}{}<c:invertIfNegative val="0"/>{}{value_labels}<c:cat>{}</c:cat><c:val>{}</c:val></c:ser>"#,
            render_series_header(series_index, series_index + 1, name),
            bars.first().map(|&(_, color)| render_style(color)).unwrap_or_default(),
            bar_styles.format(""),
            render_cell_reference(
                "str",
                0,
                2,
                labels.len(),
                labels.iter().map(|label| escape_xml(label))
            ),
            render_cell_reference("num", series_index + 1, 2, bars.len(), values),
        )
    };
    format!(
        r#"<c:layout><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/><c:x val="{x}"/><c:y val="{y}"/><c:w val="{width}"/><c:h val="{height}"/></c:manualLayout></c:layout><c:barChart><c:barDir val="bar"/><c:grouping val="clustered"/><c:varyColors val="0"/>{}<c:gapWidth val="60"/><c:axId val="1"/><c:axId val="2"/></c:barChart><c:catAx><c:axId val="1"/><c:scaling><c:orientation val="maxMin"/></c:scaling><c:delete val="0"/><c:axPos val="l"/><c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="none"/>{}<c:crossAx val="2"/><c:crosses val="autoZero"/></c:catAx>"#,
        series.iter().enumerate().map(render_series).join(""),
        render_axis_line_style()
    )
}

fn get_max_series_length(series: &[Series]) -> usize {
    series.iter().map(|series| series.points.len()).max().unwrap_or(0)
}

fn render_series_chart(series: &[Series], is_line_chart: bool) -> String {
    // LibreOffice discards the series that it has imported when a longer one follows. So all ranges
    // have the same length, and the shorter series end in empty cells.
    let row_count = get_max_series_length(series);
    let render_series = |(series_index, Series { name, points, color }): (usize, &Series)| {
        let style = match is_line_chart {
            true => format!(
                r#"<c:spPr><a:ln w="28575">{}</a:ln></c:spPr><c:marker><c:symbol val="none"/></c:marker>"#,
                render_opaque_fill(*color)
            ),
            false => format!(
                r#"<c:spPr>{0}<a:ln><a:noFill/></a:ln></c:spPr><c:marker><c:symbol val="circle"/><c:size val="5"/><c:spPr>{0}<a:ln><a:noFill/></a:ln></c:spPr></c:marker>"#,
                render_fill(*color, 80)
            ),
        };
        let [x_values, y_values] = [0, 1].map(|axis| {
            render_cell_reference(
                "num",
                2 * series_index + axis,
                2,
                row_count,
                points.iter().map(|point| point[axis].to_string()),
            )
        });
        format!(
            r#"<c:ser>{}{style}<c:xVal>{x_values}</c:xVal><c:yVal>{y_values}</c:yVal><c:smooth val="0"/></c:ser>"#,
            render_series_header(series_index, 2 * series_index + 1, name)
        )
    };
    format!(
        r#"<c:scatterChart><c:scatterStyle val="lineMarker"/><c:varyColors val="0"/>{}<c:axId val="1"/><c:axId val="2"/></c:scatterChart>"#,
        series.iter().enumerate().map(render_series).join("")
    )
}

/// Renders the index of a series, and its `name`, which is in `column` of the embedded workbook.
fn render_series_header(series_index: usize, column: usize, name: &str) -> String {
    let name = render_cell_reference("str", column, 1, 1, [escape_xml(name)].into_iter());
    format!(r#"<c:idx val="{series_index}"/><c:order val="{series_index}"/><c:tx>{name}</c:tx>"#)
}

/// Renders a reference to `cell_count` cells in `column` of the embedded workbook, from the 1-based
/// `first_row` down, with their cached `values`. Cells beyond the last value are empty.
fn render_cell_reference(
    kind: &str,
    column: usize,
    first_row: usize,
    cell_count: usize,
    values: impl Iterator<Item = String>,
) -> String {
    let column = format_column_name(column);
    let values = values
        .enumerate()
        .map(|(index, value)| format!(r#"<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>"#))
        .join("");
    format!(
        r#"<c:{kind}Ref><c:f>Data!${column}${first_row}:${column}${}</c:f><c:{kind}Cache><c:ptCount val="{cell_count}"/>{values}</c:{kind}Cache></c:{kind}Ref>"#,
        first_row + cell_count.max(1) - 1
    )
}
