//! Maps embedding coordinates to screen coordinates, with zooming and hit testing.

use itertools::Itertools;
use motley_cluster::embedding::Embedding;
use motley_cluster::linalg::argmax;

use super::Point;

const PLOT_MARGIN: f32 = 22.0;
const MAX_ZOOM_FACTOR: f32 = 200.0;
/// The maximum ratio between the scales of the two axes when they are stretched to fill the plot.
const MAX_AXIS_SCALE_RATIO: f32 = 1.5;

/// The magnification of the view, and its center as fractions of the plot size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom {
    pub factor: f32,
    center: Point,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { factor: 1.0, center: [0.5; 2] }
    }
}

impl Zoom {
    /// Multiplies the zoom by `factor` while keeping `anchor`, given as fractions of the plot size,
    /// fixed on the screen.
    pub fn scale_around(self, factor: f32, anchor: Point) -> Self {
        let factor = (self.factor * factor).clamp(1.0, MAX_ZOOM_FACTOR);
        Self { factor, ..self }
            .pan_by(anchor.map(|coordinate| (coordinate - 0.5) * (1.0 - factor / self.factor)))
    }

    /// Pans the view by `offset`, given as fractions of the plot size, clamped to the plot's edges.
    pub fn pan_by(self, offset: Point) -> Self {
        let edge = 0.5 / self.factor;
        let center = [0, 1]
            .map(|axis| (self.center[axis] - offset[axis] / self.factor).clamp(edge, 1.0 - edge));
        Self { center, ..self }
    }
}

/// The affine transform from embedding coordinates to screen coordinates.
pub struct Viewport<'a> {
    embedding: &'a Embedding,
    scale: Point,
    offset: Point,
}

impl<'a> Viewport<'a> {
    /// Fits `embedding` into a plot of `size` and applies `zoom`.
    pub fn new(embedding: &'a Embedding, size: Point, zoom: Zoom) -> Self {
        let bounds = [0, 1].map(|axis| {
            embedding.points.iter_column(axis).minmax().into_option().unwrap_or_default()
        });
        let fit_scales = [0, 1].map(|axis| {
            (size[axis] - 2.0 * PLOT_MARGIN) / (bounds[axis].1 - bounds[axis].0).max(1e-9)
        });
        let [x_scale, y_scale] = fit_scales.map(|scale| {
            zoom.factor * scale.min(MAX_AXIS_SCALE_RATIO * fit_scales[0].min(fit_scales[1]))
        });
        let scale = [x_scale, -y_scale];
        let offset = [0, 1].map(|axis| {
            let middle = size[axis] * (0.5 + zoom.factor * (0.5 - zoom.center[axis]));
            middle - scale[axis] * bounds[axis].0.midpoint(bounds[axis].1)
        });
        Self { embedding, scale, offset }
    }

    /// Converts `point` from embedding coordinates to screen coordinates.
    pub(crate) fn to_screen(&self, point: &[f32]) -> Point {
        [0, 1].map(|axis| self.offset[axis] + self.scale[axis] * point[axis])
    }

    /// Returns the screen position of the point at `index`.
    pub fn get_screen_point(&self, index: usize) -> Point {
        self.to_screen(self.embedding.points.get_row(index))
    }

    /// Iterates over the screen positions of all points.
    pub fn iter_screen_points(&self) -> impl Iterator<Item = Point> {
        self.embedding.points.iter().map(|point| self.to_screen(point))
    }

    /// Returns the index of the point nearest to `position`, or `None` if it is farther than
    /// `max_distance`.
    pub fn find_nearest_point(&self, position: Point, max_distance: f32) -> Option<usize> {
        let compute_distance = |[x, y]: Point| (x - position[0]).hypot(y - position[1]);
        let nearest_index = argmax(self.iter_screen_points().map(|point| -compute_distance(point)));
        (compute_distance(self.get_screen_point(nearest_index)) <= max_distance)
            .then_some(nearest_index)
    }

    /// Returns the indices of the points inside the polygon `outline`, by the even-odd rule.
    pub fn find_points_in_polygon(&self, outline: &[Point]) -> Vec<usize> {
        let is_inside = |[x, y]: Point| {
            let is_crossing = |(a, b): &(&Point, &Point)| {
                (a[1] > y) != (b[1] > y) && x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])
            };
            outline.iter().circular_tuple_windows().filter(is_crossing).count() % 2 == 1
        };
        self.iter_screen_points().positions(is_inside).collect()
    }
}

#[cfg(test)]
mod tests {
    use motley_cluster::linalg::matrix::Matrix;

    use super::*;

    fn create_unit_square_embedding() -> Embedding {
        Embedding::from_points(Matrix::from_rows(
            2,
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
        ))
    }

    #[test]
    fn zoom_keeps_anchor_fixed() {
        let (embedding, size) = (create_unit_square_embedding(), [244.0; 2]);
        let initial_position = Viewport::new(&embedding, size, Zoom::default()).get_screen_point(1);
        assert_eq!(initial_position, [222.0, 222.0]);
        let anchor = initial_position.map(|coordinate| coordinate / 244.0);
        let zoomed_position = Viewport::new(
            &embedding,
            size,
            Zoom::default().scale_around(2.0, anchor).scale_around(1.5, anchor),
        )
        .get_screen_point(1);
        assert!(
            (zoomed_position[0] - 222.0).abs() < 1e-3 && (zoomed_position[1] - 222.0).abs() < 1e-3,
            "{zoomed_position:?}"
        );
    }

    #[test]
    fn hit_testing_finds_nearest_and_enclosed_points() {
        let embedding = create_unit_square_embedding();
        let viewport = Viewport::new(&embedding, [244.0; 2], Zoom::default());
        assert_eq!(
            [[25.0, 25.0], [99.0, 99.0]]
                .map(|position| viewport.find_nearest_point(position, 10.0)),
            [Some(2), None]
        );
        assert_eq!(
            viewport.find_points_in_polygon(&[[0.0, 0.0], [300.0, 0.0], [0.0, 300.0]]),
            [0, 2, 3]
        );
    }
}
