//! DrawingML fills, which shapes, text and charts share.

use plotters::style::RGBColor;

use crate::plot::format_css_color;

/// Renders a solid fill of `color`. `opacity` is a percentage.
pub(crate) fn render_fill(color: RGBColor, opacity: u32) -> String {
    format!(
        r#"<a:solidFill><a:srgbClr val="{}"><a:alpha val="{opacity}000"/></a:srgbClr></a:solidFill>"#,
        &format_css_color(color)[1..]
    )
}

/// Renders a solid, opaque fill of `color`.
pub(crate) fn render_opaque_fill(color: RGBColor) -> String {
    render_fill(color, 100)
}
