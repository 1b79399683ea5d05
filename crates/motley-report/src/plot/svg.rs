//! Renders a plot as an SVG document.

use plotters::prelude::{Color, SVGBackend};

use super::{Canvas, DrawResult, Plot, Point, Theme};

/// The factor by which coordinates are scaled up for subpixel precision, because plotters uses
/// integer coordinates.
const COORDINATE_SCALE: f32 = 4.0;

/// Renders `plot` as an SVG document of `size` CSS pixels in `theme`.
pub fn render_svg(plot: &impl Plot, size: Point, theme: Theme) -> String {
    let mut text = String::new();
    let [width, height] = size.map(|side| (side * COORDINATE_SCALE) as u32);
    let canvas =
        Canvas::new(SVGBackend::with_string(&mut text, (width, height)), COORDINATE_SCALE, theme);
    draw_layers(plot, &canvas).expect("writing to a string cannot fail");
    drop(canvas);
    let size_attributes = format!(r#"width="{}" height="{}""#, size[0].round(), size[1].round());
    text.replacen(&format!(r#"width="{width}" height="{height}""#), &size_attributes, 1)
}

fn draw_layers<'a>(
    plot: &impl Plot,
    canvas: &Canvas<SVGBackend<'a>>,
) -> DrawResult<SVGBackend<'a>> {
    canvas.fill_rectangle([0.0; 2], canvas.get_size(), canvas.theme.get_background_color())?;
    for marker in plot.build_markers(canvas.get_size(), canvas.theme) {
        if super::label_layout::is_in_bounds(marker.center, canvas.get_size()) {
            canvas.fill_circle(
                marker.center,
                marker.radius,
                marker.color.mix(f64::from(marker.opacity * 100.0).round() / 100.0),
            )?;
        }
    }
    plot.draw(canvas)
}
