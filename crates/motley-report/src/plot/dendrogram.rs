//! Draws the top of a dendrogram. The width of each branch is proportional to its row count.

use motley_analysis::session::query::DendrogramNode;
use plotters::prelude::DrawingBackend;

use super::{Canvas, DrawResult, Plot, Point};

const LEAF_BAR_HEIGHT: f32 = 14.0;

impl Plot for DendrogramNode {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let [x, y] = draw_subtree(self, canvas, 0.0)?;
        canvas.draw_polyline(&[[x, y], [x, 0.0]], 1.5, canvas.theme.get_muted_color())
    }
}

/// Draws the subtree of `node` and returns the point where it joins its parent. `left` is the proportion
/// of the rows to its left.
fn draw_subtree<B: DrawingBackend>(
    node: &DendrogramNode,
    canvas: &Canvas<B>,
    left: f32,
) -> DrawResult<B, Point> {
    let [width, height] = canvas.get_size();
    let (color, baseline) = (
        node.color.map_or(canvas.theme.get_muted_color(), |color_index| {
            canvas.theme.get_palette_color(color_index)
        }),
        height - LEAF_BAR_HEIGHT,
    );
    let [first, second] = &node.children[..] else {
        canvas.fill_rectangle(
            [left * width + 0.5, baseline],
            [(left + node.proportion) * width - 1.0, height],
            color,
        )?;
        return Ok([(left + node.proportion / 2.0) * width, baseline]);
    };
    let merge_y = baseline - node.height * (baseline - 8.0);
    let (a, b) = (
        draw_subtree(first, canvas, left)?,
        draw_subtree(second, canvas, left + first.proportion)?,
    );
    canvas.draw_polyline(&[a, [a[0], merge_y], [b[0], merge_y], b], 1.5, color)?;
    Ok([a[0].midpoint(b[0]), merge_y])
}
