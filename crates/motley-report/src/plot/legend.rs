//! Draws a color legend on a plot, for exported images.

use plotters::prelude::{Color, DrawingBackend};
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::{Canvas, DrawResult, Legend, Marker, Plot, Point, Theme};

const LINE_HEIGHT: f32 = 15.0;
const MAX_LABEL_WIDTH: f32 = 160.0;

/// A plot with a legend drawn in its top right corner.
pub struct WithLegend<'a, P>(pub &'a P, pub &'a Legend);

impl<P: Plot> Plot for WithLegend<'_, P> {
    fn build_markers(&self, size: Point, theme: Theme) -> Vec<Marker> {
        self.0.build_markers(size, theme)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        self.0.draw(canvas)?;
        let entries: Vec<_> = match self.1 {
            Legend::None => return Ok(()),
            Legend::Categories(names) => (0..)
                .map(|index| canvas.theme.get_palette_color(index))
                .zip(names.iter().map(String::as_str))
                .collect(),
            Legend::Ramp([low, high]) => {
                let stops = [(1.0, high.as_str()), (0.75, ""), (0.5, ""), (0.25, ""), (0.0, low)];
                stops.map(|(fraction, text)| (canvas.theme.get_ramp_color(fraction), text)).into()
            }
        };
        let text_style = TextStyle { align: HPos::Left, ..canvas.create_text_style(11.0) };
        let width = entries
            .iter()
            .map(|(_, text)| text_style.estimate_width(text))
            .fold(0.0, f32::max)
            .min(MAX_LABEL_WIDTH);
        let (left, bottom) = (
            canvas.get_size()[0] - width - 2.0 * LINE_HEIGHT,
            (entries.len() as f32 + 0.5) * LINE_HEIGHT,
        );
        canvas.fill_rectangle(
            [left, 0.0],
            [canvas.get_size()[0], bottom],
            canvas.theme.get_background_color().mix(0.85),
        )?;
        for (line_index, (color, text)) in entries.into_iter().enumerate() {
            let y = (line_index as f32 + 0.75) * LINE_HEIGHT;
            canvas.fill_circle([left + LINE_HEIGHT * 0.7, y], 4.5, color)?;
            canvas.draw_text(
                &text_style.truncate_to_width(text, MAX_LABEL_WIDTH),
                [left + LINE_HEIGHT * 1.4, y],
                text_style,
            )?;
        }
        Ok(())
    }
}
