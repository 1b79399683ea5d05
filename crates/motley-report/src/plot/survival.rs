//! Kaplan–Meier curves with confidence bands, above a table of the numbers at risk.

use itertools::Itertools;
use motley_analysis::explanation::{ClusterProfile, SurvivalSummary};
use plotters::prelude::{Color, DrawingBackend};
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::{Canvas, DrawResult, Plot};
use crate::text::{format_percent, format_thousands};

const LEFT_MARGIN: f32 = 86.0;
const RIGHT_MARGIN: f32 = 24.0;
const TOP_MARGIN: f32 = 10.0;
const CURVE_AREA_HEIGHT: f32 = 280.0;
const ROW_HEIGHT: f32 = 17.0;
/// With more clusters than this, confidence bands are omitted because they would hide the curves.
const MAX_BAND_COUNT: usize = 6;

/// A plot of the survival curve of each of `clusters`. `color_indices` gives each cluster's palette
/// index.
pub struct SurvivalPlot<'a> {
    pub survival: &'a SurvivalSummary,
    pub clusters: &'a [ClusterProfile],
    pub color_indices: &'a [usize],
}

impl SurvivalPlot<'_> {
    /// Returns the height of the plot for `cluster_count` clusters, in CSS pixels.
    pub fn compute_height(cluster_count: usize) -> f32 {
        TOP_MARGIN + CURVE_AREA_HEIGHT + ROW_HEIGHT * (cluster_count as f32 + 3.5)
    }
}

impl Plot for SurvivalPlot<'_> {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let ([width, _], SurvivalSummary { ticks, max_time, time_title, time_format, .. }) =
            (canvas.get_size(), self.survival);
        let to_point = |[time, probability]: [f64; 2]| {
            [
                LEFT_MARGIN
                    + (width - LEFT_MARGIN - RIGHT_MARGIN) * (time / max_time.max(1e-9)) as f32,
                TOP_MARGIN + CURVE_AREA_HEIGHT * (1.0 - probability) as f32,
            ]
        };
        let muted_style =
            TextStyle { color: canvas.theme.get_muted_color(), ..canvas.create_text_style(11.5) };
        let compute_row_y = |row: f32| TOP_MARGIN + CURVE_AREA_HEIGHT + ROW_HEIGHT * row;
        for probability in [0.0, 0.25, 0.5, 0.75, 1.0] {
            canvas.draw_polyline(
                &[to_point([0.0, probability]), to_point([*max_time, probability])],
                1.0,
                canvas.theme.get_grid_color(),
            )?;
            canvas.draw_text(
                &format_percent(probability),
                [LEFT_MARGIN - 8.0, to_point([0.0, probability])[1]],
                TextStyle { align: HPos::Right, ..muted_style },
            )?;
        }
        for time in ticks {
            canvas.draw_text(
                &time_format.format_value(*time),
                [to_point([*time, 0.0])[0], compute_row_y(0.7)],
                muted_style,
            )?;
        }
        canvas.draw_text(
            &muted_style.truncate_to_width(time_title, width - LEFT_MARGIN),
            [width.midpoint(LEFT_MARGIN), compute_row_y(1.7)],
            muted_style,
        )?;
        canvas.draw_text(
            "At risk",
            [0.0, compute_row_y(2.4)],
            TextStyle { align: HPos::Left, ..muted_style },
        )?;
        for (row, (cluster, &color_index)) in
            self.clusters.iter().zip(self.color_indices).enumerate()
        {
            let Some(curve) = &cluster.survival else { continue };
            let [low, high] = [0, 1]
                .map(|bound| curve.compute_step_vertices(|step| step.confidence_interval[bound]));
            if self.clusters.len() <= MAX_BAND_COUNT {
                canvas.fill_polygon(
                    &high.into_iter().chain(low.into_iter().rev()).map(to_point).collect_vec(),
                    canvas.theme.get_palette_color(color_index).mix(0.14),
                )?;
            }
            canvas.draw_polyline(
                &curve
                    .compute_step_vertices(|step| step.survival_probability)
                    .into_iter()
                    .map(to_point)
                    .collect_vec(),
                2.0,
                canvas.theme.get_palette_color(color_index),
            )?;
            let (cluster_style, y) = (
                TextStyle {
                    color: canvas.theme.get_palette_text_color(color_index),
                    ..muted_style
                },
                compute_row_y(3.4 + row as f32),
            );
            canvas.draw_text(
                &format!("Group {}", cluster.tag),
                [0.0, y],
                TextStyle { align: HPos::Left, is_bold: true, ..cluster_style },
            )?;
            for (time, at_risk_count) in ticks.iter().zip(&curve.at_risk_counts) {
                canvas.draw_text(
                    &format_thousands(at_risk_count),
                    [to_point([*time, 0.0])[0], y],
                    cluster_style,
                )?;
            }
        }
        Ok(())
    }
}
