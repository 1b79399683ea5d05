//! Drawing primitives in CSS pixels, at any device pixel ratio.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthChar;

use super::{Point, Theme};

const FONT_FAMILY: &str = "system-ui, sans-serif";
/// The width of an average character, as a fraction of the font size.
const CHARACTER_WIDTH_RATIO: f32 = 0.56;

/// The result of drawing on the backend `B`.
pub type DrawResult<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// A drawing surface whose coordinates are CSS pixels.
pub struct Canvas<B: DrawingBackend> {
    area: DrawingArea<B, Shift>,
    /// The number of device pixels per CSS pixel.
    pixel_ratio: f32,
    pub(crate) theme: Theme,
}

/// The style of a text, which is always centered vertically on its position.
#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    pub font_size: f32,
    pub color: RGBColor,
    pub is_bold: bool,
    pub align: HPos,
}

impl<B: DrawingBackend> Canvas<B> {
    /// Creates a canvas on `backend` with `pixel_ratio` device pixels per CSS pixel.
    pub fn new(backend: B, pixel_ratio: f32, theme: Theme) -> Self {
        Self { area: backend.into_drawing_area(), pixel_ratio, theme }
    }

    /// Returns the width and height in CSS pixels.
    pub(crate) fn get_size(&self) -> Point {
        let (width, height) = self.area.dim_in_pixel();
        [width, height].map(|pixels| pixels as f32 / self.pixel_ratio)
    }

    /// Returns a regular, centered text style of `font_size` in the theme's text color.
    pub(crate) fn create_text_style(&self, font_size: f32) -> TextStyle {
        TextStyle {
            font_size,
            color: self.theme.get_text_color(),
            is_bold: false,
            align: HPos::Center,
        }
    }

    /// Draws `text` at `position` in `text_style`.
    pub(crate) fn draw_text(
        &self,
        text: &str,
        position: Point,
        text_style: TextStyle,
    ) -> DrawResult<B> {
        let style = if text_style.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        let font = FontDesc::new(
            FontFamily::Name(FONT_FAMILY),
            f64::from(text_style.font_size * self.pixel_ratio),
            style,
        );
        let style = font.color(&text_style.color).pos(Pos::new(text_style.align, VPos::Center));
        // SVG does not allow control characters.
        self.area.draw_text(
            &text.replace(char::is_control, " "),
            &style,
            self.to_device_point(position),
        )
    }

    /// Fills the rectangle with the opposite corners `from` and `to`.
    pub fn fill_rectangle(&self, from: Point, to: Point, color: impl Color) -> DrawResult<B> {
        self.area.draw(&Rectangle::new(
            [self.to_device_point(from), self.to_device_point(to)],
            color.filled(),
        ))
    }

    /// Fills the polygon with the vertices `outline`.
    pub(crate) fn fill_polygon(&self, outline: &[Point], color: impl Color) -> DrawResult<B> {
        let points: Vec<_> = outline.iter().map(|&point| self.to_device_point(point)).collect();
        self.area.draw(&Polygon::new(points, color.filled()))
    }

    /// Draws a polyline of stroke `width` through `points`.
    pub(crate) fn draw_polyline(
        &self,
        points: &[Point],
        width: f32,
        color: impl Color,
    ) -> DrawResult<B> {
        let points: Vec<_> = points.iter().map(|&point| self.to_device_point(point)).collect();
        self.area.draw(&PathElement::new(points, color.stroke_width(self.to_device_length(width))))
    }

    /// Fills the circle of `radius` around `center`.
    pub(crate) fn fill_circle(
        &self,
        center: Point,
        radius: f32,
        color: impl Color,
    ) -> DrawResult<B> {
        self.area.draw(&Circle::new(
            self.to_device_point(center),
            self.to_device_length(radius),
            color.filled(),
        ))
    }

    /// Draws the outline of the circle of `radius` around `center`.
    pub(crate) fn stroke_circle(
        &self,
        center: Point,
        radius: f32,
        color: impl Color,
    ) -> DrawResult<B> {
        let style = color.stroke_width(self.to_device_length(2.0));
        self.area.draw(&Circle::new(
            self.to_device_point(center),
            self.to_device_length(radius),
            style,
        ))
    }

    fn to_device_point(&self, [x, y]: Point) -> (i32, i32) {
        ((x * self.pixel_ratio).round() as i32, (y * self.pixel_ratio).round() as i32)
    }

    fn to_device_length(&self, length: f32) -> u32 {
        (length * self.pixel_ratio).round().max(1.0) as u32
    }
}

impl TextStyle {
    /// Estimates the rendered width of `text`, because not every backend can measure it.
    pub(crate) fn estimate_width(self, text: &str) -> f32 {
        text.chars().map(|character| self.estimate_advance(character)).sum()
    }

    /// Returns `text`, truncated with an ellipsis if it is wider than `max_width`.
    pub(crate) fn truncate_to_width(self, text: &str, max_width: f32) -> String {
        if self.estimate_width(text) <= max_width {
            return text.to_owned();
        }
        let mut remaining_width = max_width - self.font_size;
        let is_within_width = |&character: &char| {
            remaining_width -= self.estimate_advance(character);
            remaining_width >= 0.0
        };
        text.chars().take_while(is_within_width).collect::<String>().trim_end().to_owned() + "…"
    }

    fn estimate_advance(self, character: char) -> f32 {
        let weight_factor = if self.is_bold { 1.1 } else { 1.0 };
        let case_factor = if character.is_uppercase() { 1.25 } else { 1.0 };
        character.width().unwrap_or(0) as f32
            * CHARACTER_WIDTH_RATIO
            * self.font_size
            * weight_factor
            * case_factor
    }
}
