//! A stacked histogram of the rows projected onto one axis, colored by cluster.

use itertools::Itertools;
use plotters::prelude::DrawingBackend;

use super::{Canvas, DrawResult, Plot, PointColor};

/// One in this many points is omitted at each end, so that outliers do not compress the axis.
const TAIL_TRIM_DIVISOR: usize = 200;

/// A stacked histogram of projected points, weighted by their frequencies.
pub struct ProjectionHistogram<'a> {
    /// The projected coordinate of each point. Points with NaN are omitted.
    pub positions: &'a [f32],
    pub point_colors: &'a [PointColor],
    pub frequencies: &'a [f32],
}

impl Plot for ProjectionHistogram<'_> {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let sorted_positions = self
            .positions
            .iter()
            .filter(|position| !position.is_nan())
            .sorted_by(|a, b| a.total_cmp(b))
            .collect_vec();
        let Some(&&low) = sorted_positions.get(sorted_positions.len() / TAIL_TRIM_DIVISOR) else {
            return Ok(());
        };
        let high = sorted_positions
            [sorted_positions.len() - 1 - sorted_positions.len() / TAIL_TRIM_DIVISOR];
        let bin_count = (sorted_positions.len().isqrt() * 3 / 2).clamp(10, 40);
        let mut stacks = vec![std::collections::BTreeMap::<usize, f32>::new(); bin_count];
        for ((position, point_color), frequency) in
            self.positions.iter().zip(self.point_colors).zip(self.frequencies)
        {
            if let (PointColor::Palette(color_index), fraction @ 0.0..=1.0) =
                (point_color, (position - low) / (high - low).max(1e-9))
            {
                *stacks[((fraction * bin_count as f32) as usize).min(bin_count - 1)]
                    .entry(*color_index)
                    .or_default() += frequency;
            }
        }
        let max_total = stacks.iter().map(|stack| stack.values().sum()).fold(1.0, f32::max);
        let [width, height] = canvas.get_size();
        let (bin_width, baseline) = (width / bin_count as f32, height - 1.0);
        for (bin_index, stack) in stacks.iter().enumerate() {
            let mut bottom = baseline;
            for (&color_index, row_count) in stack {
                let top = bottom - row_count / max_total * (baseline - 2.0);
                canvas.fill_rectangle(
                    [bin_index as f32 * bin_width + 0.5, top],
                    [(bin_index + 1) as f32 * bin_width - 1.0, bottom],
                    canvas.theme.get_palette_color(color_index),
                )?;
                bottom = top;
            }
        }
        canvas.draw_polyline(
            &[[0.0, baseline], [width, baseline]],
            1.0,
            canvas.theme.get_missing_color(),
        )
    }
}
