//! A line plot of a score against the number of clusters.

use itertools::Itertools;
use motley_cluster::methods::KScores;
use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::{Canvas, DrawResult, Plot};
use crate::text::format_score;

const LEFT_MARGIN: f32 = 46.0;
const TOP_MARGIN: f32 = 14.0;
const BOTTOM_MARGIN: f32 = 42.0;
/// With more values of k than this, only multiples of 5 and the selected k are labeled.
const MAX_TICK_LABEL_COUNT: usize = 24;

/// A line plot of `scores` against k, with `selected_k` highlighted.
pub(crate) struct KScorePlot<'a> {
    pub scores: &'a [KScores],
    pub selected_k: usize,
}

impl Plot for KScorePlot<'_> {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let [width, height] = canvas.get_size();
        let values = self.scores.iter().map(|k_scores| k_scores.score);
        let (low, high) = values.chain([0.0]).minmax().into_option().unwrap_or_default();
        let to_y = |value: f64| {
            TOP_MARGIN
                + (height - TOP_MARGIN - BOTTOM_MARGIN)
                    * ((high - value) / (high - low).max(1e-9)) as f32
        };
        let to_x = |index: usize| {
            LEFT_MARGIN + (width - LEFT_MARGIN) * (index as f32 + 0.5) / self.scores.len() as f32
        };
        let muted_style =
            TextStyle { color: canvas.theme.get_muted_color(), ..canvas.create_text_style(11.5) };

        for value in [low, low.midpoint(high), high] {
            canvas.draw_polyline(
                &[[LEFT_MARGIN, to_y(value)], [width, to_y(value)]],
                1.0,
                canvas.theme.get_grid_color(),
            )?;
            canvas.draw_text(
                &format_score(Some(value)),
                [LEFT_MARGIN - 8.0, to_y(value)],
                TextStyle { align: HPos::Right, ..muted_style },
            )?;
        }
        let points = self
            .scores
            .iter()
            .enumerate()
            .map(|(index, k_scores)| [to_x(index), to_y(k_scores.score)])
            .collect_vec();
        canvas.draw_polyline(&points, 2.0, canvas.theme.get_palette_color(0))?;
        for (&point, &KScores { k, .. }) in points.iter().zip(self.scores) {
            canvas.fill_circle(point, 3.5, canvas.theme.get_palette_color(0))?;
            let text_style = if k == self.selected_k {
                TextStyle { is_bold: true, ..canvas.create_text_style(12.5) }
            } else {
                muted_style
            };
            if k == self.selected_k
                || self.scores.len() <= MAX_TICK_LABEL_COUNT
                || k % 5 == 0 && k.abs_diff(self.selected_k) > 1
            {
                canvas.draw_text(&k.to_string(), [point[0], height - 28.0], text_style)?;
            }
            if k == self.selected_k {
                canvas.stroke_circle(point, 8.0, canvas.theme.get_text_color())?;
            }
        }
        canvas.draw_text(
            "Number of groups",
            [width.midpoint(LEFT_MARGIN), height - 9.0],
            muted_style,
        )
    }
}
