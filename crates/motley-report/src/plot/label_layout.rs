//! Label placement: keeps label boxes inside the plot and avoids overlap with other labels and with
//! markers.
//!
//! A summed-area table of the markers makes each overlap test O(1).

use itertools::Itertools;
use plotters::prelude::{Color, DrawingBackend};

use super::canvas::TextStyle;
use super::{Canvas, DrawResult, Marker, Point};

const MAX_LINE_COUNT: usize = 3;
const MAX_LABEL_WIDTH: f32 = 170.0;
const LINE_SPACING: f32 = 1.25;
/// The side length of a cell of the occupancy grid, in CSS pixels.
const GRID_CELL_SIZE: f32 = 4.0;
/// The number of directions that are tried at each distance from a label's anchor.
const DIRECTION_COUNT: usize = 16;
const RING_SPACING: f32 = 8.0;
/// The largest distance of a label from its anchor, as a proportion of the longer side of the plot.
const MAX_RELATIVE_DISTANCE: f32 = 0.7;

/// The labels placed so far, and the area that markers occupy.
pub(crate) struct LabelLayout {
    size: Point,
    /// A summed-area table: for each grid corner, the number of occupied cells above and to the
    /// left of it.
    summed_area: Vec<Vec<u32>>,
    labels: Vec<LabelBox>,
}

struct LabelBox {
    corners: [Point; 2],
    lines: Vec<String>,
    text_style: TextStyle,
    /// The end point of the leader line, if the label has one.
    leader_target: Option<Point>,
    has_outline: bool,
}

/// Returns whether the point lies within a plot of the given width and height.
pub(crate) fn is_in_bounds([x, y]: Point, [width, height]: Point) -> bool {
    (0.0..=width).contains(&x) && (0.0..=height).contains(&y)
}

impl LabelLayout {
    /// Creates an empty layout for a plot of `size` that contains `markers`.
    pub(crate) fn new(size: Point, markers: &[Marker]) -> Self {
        let [column_count, row_count] = size.map(|side| (side / GRID_CELL_SIZE) as usize + 2);
        let mut summed_area = vec![vec![0; column_count]; row_count];
        for Marker { center: [x, y], radius, .. } in
            markers.iter().filter(|marker| is_in_bounds(marker.center, size))
        {
            let compute_cell_range = |coordinate: f32, end: usize| {
                ((coordinate - radius) / GRID_CELL_SIZE) as usize + 1
                    ..=(((coordinate + radius) / GRID_CELL_SIZE) as usize + 1).min(end - 1)
            };
            for (row, column) in compute_cell_range(*y, row_count)
                .cartesian_product(compute_cell_range(*x, column_count))
            {
                summed_area[row][column] = 1;
            }
        }
        for (row, column) in (1..row_count).cartesian_product(1..column_count) {
            summed_area[row][column] += summed_area[row - 1][column] + summed_area[row][column - 1]
                - summed_area[row - 1][column - 1];
        }
        Self { size, summed_area, labels: Vec::new() }
    }

    /// Reserves the rectangle with the given `corners`, so that no label overlaps it.
    pub(crate) fn reserve_area(&mut self, corners: [Point; 2], text_style: TextStyle) {
        self.labels.push(LabelBox {
            corners,
            lines: Vec::new(),
            text_style,
            leader_target: None,
            has_outline: false,
        });
    }

    /// Places `tag` on `anchor`, or as near as the other labels allow. It may cover markers.
    pub(crate) fn add_cluster_tag(&mut self, tag: &str, anchor: Point, text_style: TextStyle) {
        let mut candidates = self
            .iter_rings(anchor)
            .flatten()
            .map(|center| self.create_label_box(vec![tag.to_owned()], center, text_style));
        let free_candidate = candidates.find(|label| self.is_disjoint_from_labels(label));
        let add_outline = |label| LabelBox { has_outline: true, ..label };
        self.labels
            .extend(free_candidate.filter(|_| is_in_bounds(anchor, self.size)).map(add_outline));
    }

    /// Places `text` in the free space nearest to `members`, searching outward from `anchor`.
    pub(crate) fn add_cluster_label(
        &mut self,
        text: &str,
        anchor: Point,
        members: &[Point],
        text_style: TextStyle,
    ) {
        let lines = wrap_text(text, text_style, MAX_LABEL_WIDTH, usize::MAX);
        let find_nearest_member = |label: &LabelBox| {
            members
                .iter()
                .map(|&member| (label.compute_distance(member), member))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let best_candidate = self.iter_rings(anchor).find_map(|ring| {
            ring.map(|center| self.create_label_box(lines.clone(), center, text_style))
                .filter(|label| {
                    self.is_disjoint_from_labels(label) && !self.has_marker_overlap(label)
                })
                .filter_map(|label| Some((find_nearest_member(&label)?, label)))
                .min_by(|a, b| a.0.0.total_cmp(&b.0.0))
        });
        let add_leader_line = |((distance, member), label): ((f32, Point), LabelBox)| LabelBox {
            leader_target: (distance > 14.0).then_some(member),
            ..label
        };
        self.labels.extend(
            best_candidate.filter(|_| is_in_bounds(anchor, self.size)).map(add_leader_line),
        );
    }

    /// Places a label directly above or below `anchor`, even if it covers markers. Returns whether
    /// either position was free of other labels.
    pub(crate) fn try_add_point_label(
        &mut self,
        text: &str,
        anchor: Point,
        text_style: TextStyle,
    ) -> bool {
        let lines =
            wrap_text(text, text_style, MAX_LABEL_WIDTH.min(self.size[0] * 0.6), MAX_LINE_COUNT);
        let shift = 0.7 * text_style.font_size * LINE_SPACING * lines.len() as f32 + 1.5;
        let mut candidates = [-shift, shift].into_iter().map(|offset| {
            self.create_label_box(lines.clone(), [anchor[0], anchor[1] + offset], text_style)
        });
        let free_candidate = candidates
            .find(|label| self.is_disjoint_from_labels(label) && is_in_bounds(anchor, self.size));
        free_candidate.map(|label| self.labels.push(label)).is_some()
    }

    /// Draws the labels and their leader lines on `canvas`.
    pub(crate) fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        for label @ LabelBox {
            corners: [from, to],
            lines,
            text_style,
            leader_target,
            has_outline,
        } in &self.labels
        {
            if let Some(target) = *leader_target {
                canvas.draw_polyline(
                    &[label.find_nearest_point(target), target],
                    1.0,
                    text_style.color.mix(0.6),
                )?;
            }
            if *has_outline {
                canvas.fill_rectangle(
                    from.map(|side| side - 1.5),
                    to.map(|side| side + 1.5),
                    text_style.color,
                )?;
                canvas.fill_rectangle(*from, *to, canvas.theme.get_background_color())?;
            } else if !lines.is_empty() {
                canvas.fill_rectangle(*from, *to, canvas.theme.get_background_color().mix(0.62))?;
            }
            for (line_index, line) in lines.iter().enumerate() {
                let y =
                    from[1] + (to[1] - from[1]) * (line_index as f32 + 0.55) / lines.len() as f32;
                canvas.draw_text(line, [from[0].midpoint(to[0]), y], *text_style)?;
            }
        }
        Ok(())
    }

    /// Iterates over rings of positions around `anchor`, from the anchor itself outward.
    fn iter_rings(
        &self,
        [x, y]: Point,
    ) -> impl Iterator<Item = impl Iterator<Item = Point> + use<>> + use<> {
        let ring_count =
            (MAX_RELATIVE_DISTANCE * self.size[0].max(self.size[1]) / RING_SPACING) as usize;
        (0..ring_count).map(move |ring| {
            (0..DIRECTION_COUNT).map(move |direction| {
                let angle = direction as f32 * std::f32::consts::TAU / DIRECTION_COUNT as f32;
                let (radius, (sine, cosine)) = (RING_SPACING * ring as f32, libm::sincosf(angle));
                [x + radius * sine, y - radius * cosine]
            })
        })
    }

    fn create_label_box(
        &self,
        lines: Vec<String>,
        requested_center: Point,
        text_style: TextStyle,
    ) -> LabelBox {
        let width =
            lines.iter().map(|line| text_style.estimate_width(line)).fold(0.0, f32::max) + 6.0;
        let half_size =
            [width / 2.0, text_style.font_size * LINE_SPACING * lines.len() as f32 / 2.0 + 1.0];
        let center = [0, 1].map(|axis| {
            requested_center[axis].max(half_size[axis]).min(self.size[axis] - half_size[axis])
        });
        let corners =
            [-1.0, 1.0].map(|side| [0, 1].map(|axis| center[axis] + side * half_size[axis]));
        LabelBox { corners, lines, text_style, leader_target: None, has_outline: false }
    }

    fn is_disjoint_from_labels(&self, LabelBox { corners: [from, to], .. }: &LabelBox) -> bool {
        let is_disjoint = |LabelBox { corners: [low, high], .. }: &LabelBox| {
            (0..2).any(|axis| to[axis] < low[axis] || from[axis] > high[axis])
        };
        self.labels.iter().all(is_disjoint)
    }

    fn has_marker_overlap(&self, LabelBox { corners: [from, to], .. }: &LabelBox) -> bool {
        let [left, top] = from.map(|coordinate| (coordinate / GRID_CELL_SIZE) as usize);
        let [right, bottom] =
            [0, 1].map(|axis| (to[axis].min(self.size[axis]) / GRID_CELL_SIZE) as usize + 1);
        let sums = &self.summed_area;
        sums[bottom][right] + sums[top][left] > sums[top][right] + sums[bottom][left]
    }
}

impl LabelBox {
    fn find_nearest_point(&self, point: Point) -> Point {
        [0, 1].map(|axis| point[axis].clamp(self.corners[0][axis], self.corners[1][axis]))
    }

    fn compute_distance(&self, point: Point) -> f32 {
        let edge = self.find_nearest_point(point);
        (edge[0] - point[0]).hypot(edge[1] - point[1])
    }
}

/// Wraps `text` to `width` in at most `max_lines` lines. The last line takes the remaining words
/// and is truncated to fit.
pub(crate) fn wrap_text(
    text: &str,
    text_style: TextStyle,
    width: f32,
    max_lines: usize,
) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last = lines.len() == max_lines;
        match lines.last_mut() {
            Some(line)
                if is_last || text_style.estimate_width(&format!("{line} {word}")) <= width =>
            {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| text_style.truncate_to_width(line, width)).collect()
}

#[cfg(test)]
mod tests {
    use plotters::style::text_anchor::HPos;

    use super::*;
    use crate::plot::Theme;

    #[test]
    fn labels_overlap_neither_markers_nor_other_labels() {
        let color = Theme::Light.get_text_color();
        let points = (100..300)
            .step_by(3)
            .cartesian_product((80..220).step_by(3))
            .map(|(x, y)| [x as f32, y as f32])
            .collect_vec();
        let markers = points
            .iter()
            .map(|&center| Marker { center, radius: 2.0, color, opacity: 1.0 })
            .collect_vec();
        let mut layout = LabelLayout::new([400.0, 300.0], &markers);
        for name in ["1. Older, high income", "2. Younger", "3. Many visits"] {
            let text_style =
                TextStyle { font_size: 12.0, color, is_bold: true, align: HPos::Center };
            layout.add_cluster_label(name, [200.0, 150.0], &points, text_style);
        }
        assert_eq!(layout.labels.len(), 3);
        assert!(
            layout
                .labels
                .iter()
                .all(|label| points.iter().all(|&point| label.compute_distance(point) >= 2.0))
        );
        assert!(
            layout
                .labels
                .iter()
                .array_combinations()
                .all(|[a, b]| a.compute_distance(b.corners[0]) > 0.0)
        );
    }
}
