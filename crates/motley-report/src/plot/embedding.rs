//! A scatter plot of the 2-D embedding, with cluster labels.

use itertools::Itertools;
use motley_analysis::session::{ClusteringSummary, LevelName};
use motley_cluster::embedding::{Embedding, LevelNode};
use plotters::prelude::{Color, DrawingBackend};
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::label_layout::{LabelLayout, is_in_bounds};
use super::{Canvas, DrawResult, Marker, Plot, Point, PointColor, Theme, Viewport, Zoom};
use crate::text::{Describe, format_cluster_title, format_percent};

/// With less area than this per label, in square pixels, only cluster tags are drawn and not names.
const MIN_AREA_PER_NAME: f32 = 24_000.0;
/// In a narrower plot, names would cover too much or lie far from their clusters.
const MIN_WIDTH_FOR_NAMES: f32 = 600.0;
/// The area, in square pixels, per labeled level node in a graph embedding.
const AREA_PER_LEVEL_LABEL: f32 = 11_000.0;
const MAX_LABEL_MEMBER_COUNT: usize = 200;

/// The label of a cluster's embedded points.
#[derive(Clone, Debug, PartialEq)]
pub struct EmbeddingLabel {
    tag: String,
    /// The tag and the name.
    title: String,
    /// An index into the color palette.
    pub(crate) color_index: usize,
    /// The index of a point near the median of the cluster.
    anchor_index: usize,
    /// The indices of a sample of the cluster's points.
    members: Vec<usize>,
}

/// A scatter plot of an embedding.
pub struct EmbeddingPlot<'a> {
    pub embedding: &'a Embedding,
    pub point_colors: &'a [PointColor],
    /// The number of rows that each point represents. Points beyond the end of this slice are not
    /// drawn.
    pub frequencies: &'a [f32],
    /// Whether each point is selected, or `None` if there is no selection.
    pub selection_mask: Option<&'a [bool]>,
    pub labels: &'a [EmbeddingLabel],
    pub level_names: &'a [Option<LevelName>],
    pub zoom: Zoom,
}

impl EmbeddingLabel {
    /// Creates a label for each of `clusters` that has points in `embedding`. `names` has one entry
    /// per cluster.
    pub fn build_cluster_labels(
        embedding: &Embedding,
        clusters: &ClusteringSummary,
        names: impl Iterator<Item = String>,
    ) -> Vec<Self> {
        let create_label = |(cluster, name): (usize, String)| {
            let members = clusters
                .predictions
                .iter()
                .positions(|prediction| usize::from(prediction.cluster) == cluster);
            Self::from_members(
                clusters.tags.get(cluster)?,
                &name,
                *clusters.colors.get(cluster)?,
                embedding,
                &members.collect_vec(),
            )
        };
        names.enumerate().filter_map(create_label).collect()
    }

    /// Creates a label anchored at the one of `members` that is nearest to their coordinate-wise
    /// median, so that the anchor is on the cluster whatever its shape. Returns `None` if `members`
    /// is empty.
    pub fn from_members(
        tag: &str,
        name: &str,
        color_index: usize,
        embedding: &Embedding,
        members: &[usize],
    ) -> Option<Self> {
        let iter_coordinates =
            |axis: usize| members.iter().map(move |&index| embedding.points.get_row(index)[axis]);
        let middle = (!members.is_empty()).then_some(members.len() / 2)?;
        let [x, y] = [0, 1].map(|axis| {
            *iter_coordinates(axis).collect_vec().select_nth_unstable_by(middle, f32::total_cmp).1
        });
        let compute_squared_distance = |&&index: &&usize| {
            (embedding.points.get_row(index)[0] - x).powi(2)
                + (embedding.points.get_row(index)[1] - y).powi(2)
        };
        Some(Self {
            tag: tag.to_owned(),
            title: format_cluster_title(tag, name),
            color_index,
            members: members
                .iter()
                .copied()
                .step_by(members.len().div_ceil(MAX_LABEL_MEMBER_COUNT))
                .collect(),
            anchor_index: *members.iter().min_by(|a, b| {
                compute_squared_distance(a).total_cmp(&compute_squared_distance(b))
            })?,
        })
    }
}

impl Plot for EmbeddingPlot<'_> {
    fn build_markers(&self, size: Point, theme: Theme) -> Vec<Marker> {
        let mean_spacing = (size[0] * size[1] / self.frequencies.len() as f32).sqrt();
        let radius = (0.2 * mean_spacing * self.zoom.factor.sqrt()).clamp(1.1, 4.5);
        let is_selected = |index: usize| self.selection_mask.is_none_or(|mask| mask[index]);
        let create_marker = |(index, center): (usize, Point)| Marker {
            center,
            // The area is proportional to the square root of the frequency, so that frequent rows
            // do not cover the plot.
            radius: radius * self.frequencies[index].sqrt().sqrt().min(4.0),
            color: match self.point_colors.get(index) {
                Some(PointColor::Palette(index)) => theme.get_palette_color(*index),
                Some(PointColor::Ramp(value)) => theme.get_ramp_color(*value),
                Some(PointColor::Missing) | None => theme.get_missing_color(),
            },
            opacity: if is_selected(index) { 0.8 } else { 0.1 },
        };
        let points = Viewport::new(self.embedding, size, self.zoom)
            .iter_screen_points()
            .take(self.frequencies.len())
            .enumerate()
            .collect_vec();
        let (selected_points, unselected_points): (Vec<_>, Vec<_>) =
            points.into_iter().partition(|&(index, _)| is_selected(index));
        unselected_points.into_iter().chain(selected_points).map(create_marker).collect()
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let viewport = Viewport::new(self.embedding, canvas.get_size(), self.zoom);
        let markers = if self.labels.is_empty() {
            Vec::new()
        } else {
            self.build_markers(canvas.get_size(), canvas.theme)
        };
        let (mut layout, [width, height]) =
            (LabelLayout::new(canvas.get_size(), &markers), canvas.get_size());
        if let Some([x_title, y_title]) = self.format_axis_titles(canvas) {
            let text_style = canvas.create_text_style(11.0);
            layout.reserve_area(
                [
                    [width - text_style.estimate_width(&x_title) - 8.0, height - 18.0],
                    [width, height],
                ],
                text_style,
            );
            layout.reserve_area(
                [[0.0; 2], [text_style.estimate_width(&y_title) + 8.0, 18.0]],
                text_style,
            );
        }
        let create_text_style = |label: &EmbeddingLabel| TextStyle {
            is_bold: true,
            color: canvas.theme.get_palette_text_color(label.color_index),
            ..canvas.create_text_style(12.0)
        };
        for label in self.labels {
            let anchor = viewport.get_screen_point(label.anchor_index);
            layout.add_cluster_tag(&label.tag, anchor, create_text_style(label));
        }
        let has_space_for_names = width >= MIN_WIDTH_FOR_NAMES
            && width * height >= MIN_AREA_PER_NAME * self.labels.len() as f32;
        for label in self.labels.iter().filter(|_| has_space_for_names) {
            let members = label.members.iter().map(|&index| viewport.get_screen_point(index));
            layout.add_cluster_label(
                &label.title,
                viewport.get_screen_point(label.anchor_index),
                &members.collect_vec(),
                create_text_style(label),
            );
        }
        self.draw_levels(canvas, &viewport, &mut layout)?;
        layout.draw(canvas)?;
        self.draw_axis_titles(canvas)
    }
}

impl EmbeddingPlot<'_> {
    /// Draws a node for every level. As many nodes as the area allows also get a label and a sample
    /// of their edges, in descending order of proportion times distance from the origin.
    fn draw_levels<B: DrawingBackend>(
        &self,
        canvas: &Canvas<B>,
        viewport: &Viewport,
        layout: &mut LabelLayout,
    ) -> DrawResult<B> {
        let compute_priority =
            |node: &LevelNode| node.proportion * node.point[0].hypot(node.point[1]);
        let nodes = self.embedding.level_nodes.iter().zip(self.level_names);
        let mut remaining_label_count =
            (canvas.get_size()[0] * canvas.get_size()[1] / AREA_PER_LEVEL_LABEL) as usize;
        for (node, name) in
            nodes.sorted_by(|a, b| compute_priority(b.0).total_cmp(&compute_priority(a.0)))
        {
            let node_position = viewport.to_screen(&node.point);
            let format_name = || name.as_ref().map(LevelName::describe).unwrap_or_default();
            if remaining_label_count > 0
                && layout.try_add_point_label(
                    &format_name(),
                    node_position,
                    canvas.create_text_style(10.0),
                )
            {
                remaining_label_count -= 1;
                let row_positions =
                    node.row_indices.iter().map(|&row| viewport.get_screen_point(row as usize));
                // A single path out to every row and back needs only one stroke on the canvas.
                let edge_path = row_positions
                    .filter(|&end| is_in_bounds(end, canvas.get_size()))
                    .flat_map(|end| [node_position, end]);
                canvas.draw_polyline(
                    &edge_path.collect_vec(),
                    0.5,
                    canvas.theme.get_muted_color().mix(0.22),
                )?;
                canvas.fill_circle(node_position, 3.0, canvas.theme.get_text_color())?;
            } else if is_in_bounds(node_position, canvas.get_size()) {
                canvas.fill_circle(node_position, 1.0, canvas.theme.get_text_color().mix(0.45))?;
            }
        }
        Ok(())
    }

    fn format_axis_titles<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Option<[String; 2]> {
        let format_factor_titles = || {
            let [x_title, y_title] =
                self.embedding.axes.as_ref()?.explained_variance_ratios.map(format_percent);
            Some([format!("Axis 1, {x_title} of the variance"), format!("Axis 2, {y_title}")])
        };
        let titles = self.embedding.axis_titles.clone().or_else(format_factor_titles)?;
        let (text_style, max_width) = (canvas.create_text_style(11.0), canvas.get_size()[0] - 32.0);
        // A title of two columns loses the second before any text is cut.
        let fit_title = |title: String| match title.split_once("; ") {
            Some((first, _)) if text_style.estimate_width(&title) > max_width => {
                text_style.truncate_to_width(first, max_width)
            }
            _ => text_style.truncate_to_width(&title, max_width),
        };
        let [x_title, y_title] = titles.map(fit_title);
        Some([format!("{x_title} →"), format!("↑ {y_title}")])
    }

    fn draw_axis_titles<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let (Some([x_title, y_title]), [width, height]) =
            (self.format_axis_titles(canvas), canvas.get_size())
        else {
            return Ok(());
        };
        let create_style = |align| TextStyle {
            color: canvas.theme.get_muted_color(),
            align,
            ..canvas.create_text_style(11.0)
        };
        canvas.draw_text(&x_title, [width - 8.0, height - 10.0], create_style(HPos::Right))?;
        canvas.draw_text(&y_title, [8.0, 11.0], create_style(HPos::Left))
    }
}
