//! A profile plot with one line per cluster across a block of columns on the same scale.

use itertools::Itertools;
use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::{Canvas, DrawResult, Plot};
use crate::presentation::ColumnBlock;

const ROW_HEIGHT: f32 = 21.0;
const TOP_MARGIN: f32 = 24.0;
const RIGHT_MARGIN: f32 = 16.0;

/// A plot of each cluster's means in `block`. `color_indices` gives each cluster's palette index.
pub struct ProfilePlot<'a> {
    pub block: &'a ColumnBlock,
    pub color_indices: &'a [usize],
}

impl ProfilePlot<'_> {
    /// Returns the height of the plot in CSS pixels.
    pub fn compute_height(&self) -> f32 {
        TOP_MARGIN + ROW_HEIGHT * self.block.columns.len() as f32 + 4.0
    }
}

impl Plot for ProfilePlot<'_> {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let ([width, height], ColumnBlock { ticks, columns, .. }) = (canvas.get_size(), self.block);
        let title_style = TextStyle { align: HPos::Right, ..canvas.create_text_style(12.0) };
        let max_title_width =
            columns.iter().map(|(title, _)| title_style.estimate_width(title)).fold(0.0, f32::max);
        let left = max_title_width.min(0.42 * width) + 20.0;
        let to_point = |row: usize, position: f64| {
            [
                left + position as f32 * (width - left - RIGHT_MARGIN),
                TOP_MARGIN + ROW_HEIGHT * (row as f32 + 0.5),
            ]
        };
        for (tick_index, tick) in ticks.iter().enumerate() {
            let [x, _] = to_point(0, tick_index as f64 / (ticks.len() - 1) as f64);
            canvas.draw_polyline(
                &[[x, TOP_MARGIN], [x, height]],
                1.0,
                canvas.theme.get_grid_color(),
            )?;
            canvas.draw_text(
                tick,
                [x, 11.0],
                TextStyle {
                    color: canvas.theme.get_muted_color(),
                    ..canvas.create_text_style(11.0)
                },
            )?;
        }
        for (row, (title, _)) in columns.iter().enumerate() {
            canvas.draw_text(
                &title_style.truncate_to_width(title, left - 16.0),
                [left - 14.0, to_point(row, 0.0)[1]],
                title_style,
            )?;
        }
        for (cluster, &color_index) in self.color_indices.iter().enumerate() {
            let points = columns.iter().enumerate().filter_map(|(row, (_, positions))| {
                Some(to_point(row, (*positions.get(cluster)?)?))
            });
            let points = points.collect_vec();
            canvas.draw_polyline(&points, 2.0, canvas.theme.get_palette_color(color_index))?;
            for point in points {
                canvas.fill_circle(point, 3.5, canvas.theme.get_palette_color(color_index))?;
            }
        }
        Ok(())
    }
}
