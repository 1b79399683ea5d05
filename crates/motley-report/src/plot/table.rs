//! Draws a shaded table as a plot.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::{Canvas, DrawResult, Plot, Point};
use crate::presentation::ShadedTable;

const NAME_COLUMN_WIDTH: f32 = 144.0;
const ROW_HEIGHT: f32 = 28.0;
const HEADER_HEIGHT: f32 = 42.0;
const HEADER_FONT_SIZE: f32 = 11.0;

impl ShadedTable {
    /// Returns the minimum width and the height of the drawn table.
    pub fn compute_size(&self) -> Point {
        let width = NAME_COLUMN_WIDTH + self.min_column_width * self.headers.len() as f32;
        [width, HEADER_HEIGHT + ROW_HEIGHT * self.rows.len() as f32]
    }
}

impl Plot for ShadedTable {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let width = (canvas.get_size()[0] - NAME_COLUMN_WIDTH) / self.headers.len() as f32;
        let compute_left = |column: usize| NAME_COLUMN_WIDTH + width * column as f32;
        for (column, [first_line, second_line]) in self.headers.iter().enumerate() {
            let (middle, text_style) =
                (compute_left(column) + width / 2.0, canvas.create_text_style(HEADER_FONT_SIZE));
            let muted_style = TextStyle { color: canvas.theme.get_muted_color(), ..text_style };
            canvas.draw_text(
                &text_style.truncate_to_width(first_line, width),
                [middle, 13.0],
                text_style,
            )?;
            canvas.draw_text(
                &muted_style.truncate_to_width(second_line, width),
                [middle, 28.0],
                muted_style,
            )?;
        }
        for (row, (name, cells)) in self.rows.iter().enumerate() {
            let top = HEADER_HEIGHT + ROW_HEIGHT * row as f32;
            let (middle, text_style) = (top + ROW_HEIGHT / 2.0, canvas.create_text_style(13.0));
            canvas.draw_polyline(
                &[[0.0, top], [canvas.get_size()[0], top]],
                1.0,
                canvas.theme.get_grid_color(),
            )?;
            let name = text_style.truncate_to_width(name, NAME_COLUMN_WIDTH);
            canvas.draw_text(
                &name,
                [0.0, middle],
                TextStyle { align: HPos::Left, ..text_style },
            )?;
            for (column, cell) in cells.iter().enumerate() {
                let (from, to) = (
                    [compute_left(column) + 1.0, top + 1.0],
                    [compute_left(column + 1), top + ROW_HEIGHT - 1.0],
                );
                canvas.fill_rectangle(from, to, canvas.theme.get_shade_color(cell.shade))?;
                let text_style = TextStyle { is_bold: cell.is_best, ..text_style };
                canvas.draw_text(
                    &cell.text,
                    [compute_left(column) + width / 2.0, middle],
                    text_style,
                )?;
            }
        }
        Ok(())
    }
}
