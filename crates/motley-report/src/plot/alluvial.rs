//! An alluvial diagram of how rows move between clusters from each k to the next.

use itertools::Itertools;
use motley_analysis::session::query::{FlowCluster, FlowStage};
use motley_cluster::linalg::argmax;
use plotters::prelude::{Color, DrawingBackend};
use plotters::style::text_anchor::HPos;

use super::canvas::TextStyle;
use super::label_layout::wrap_text;
use super::{Canvas, DrawResult, Plot, Point};
use crate::text::{format_percent, pluralize};

const TOP_MARGIN: f32 = 28.0;
const BAR_WIDTH: f32 = 9.0;
const LINE_HEIGHT: f32 = 13.5;
const RIBBON_SEGMENT_COUNT: usize = 16;
/// The minimum width of one stage, in CSS pixels.
const MIN_STAGE_WIDTH: f32 = 130.0;

/// An alluvial diagram with one stage per cluster count.
pub struct AlluvialPlot<'a> {
    pub stages: &'a [FlowStage],
    pub selected_k: Option<usize>,
}

impl AlluvialPlot<'_> {
    /// Returns the minimum width and the height of the plot.
    pub fn compute_size(&self) -> Point {
        let max_cluster_count =
            self.stages.iter().map(|stage| stage.clusters.len()).max().unwrap_or(0);
        [
            MIN_STAGE_WIDTH * self.stages.len() as f32,
            (90.0 * max_cluster_count as f32).clamp(280.0, 900.0),
        ]
    }

    /// Computes the top coordinate of each cluster's bar in each stage. Clusters are ordered by the
    /// position of their largest source cluster.
    fn compute_bar_tops(&self, scale: f32, available_height: f32) -> Vec<Vec<f32>> {
        let mut stage_tops: Vec<Vec<f32>> = Vec::new();
        for FlowStage { clusters, .. } in self.stages {
            let compute_sort_key = |cluster: &FlowCluster| match stage_tops.last() {
                Some(previous_tops) => {
                    let weighted_top_sum = cluster
                        .inflow_counts
                        .iter()
                        .zip(previous_tops)
                        .map(|(&row_count, top)| row_count as f32 * top)
                        .sum::<f32>();
                    (
                        previous_tops[argmax(&cluster.inflow_counts)],
                        weighted_top_sum / cluster.size as f32,
                    )
                }
                None => (0.0, 0.0),
            };
            let sort_keys = clusters.iter().map(compute_sort_key).collect_vec();
            let order = (0..clusters.len()).sorted_by(|&a, &b| {
                sort_keys[a].partial_cmp(&sort_keys[b]).expect("cluster sizes must be positive")
            });
            let spacing = (available_height
                - scale * clusters.iter().map(|cluster| cluster.size as f32).sum::<f32>())
                / clusters.len() as f32;
            let (mut tops, mut top) = (vec![0.0; clusters.len()], TOP_MARGIN + spacing / 2.0);
            for cluster in order {
                tops[cluster] = top;
                top += scale * clusters[cluster].size as f32 + spacing;
            }
            stage_tops.push(tops);
        }
        stage_tops
    }
}

impl Plot for AlluvialPlot<'_> {
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let Some(first_stage) = self.stages.first() else { return Ok(()) };
        let ([width, height], row_count) = (
            canvas.get_size(),
            first_stage.clusters.iter().map(|cluster| cluster.size).sum::<usize>(),
        );
        let (stage_width, scale) =
            (width / self.stages.len() as f32, 0.68 * (height - TOP_MARGIN) / row_count as f32);
        let tops = self.compute_bar_tops(scale, height - TOP_MARGIN);
        for (stage_index, stage) in self.stages.iter().enumerate().skip(1) {
            let sort_by_top = |tops: &[f32]| {
                (0..tops.len()).sorted_by(|&a, &b| tops[a].total_cmp(&tops[b])).collect_vec()
            };
            let (mut source_offsets, mut target_offsets) =
                (tops[stage_index - 1].clone(), tops[stage_index].clone());
            for (from, to) in sort_by_top(&source_offsets)
                .into_iter()
                .cartesian_product(sort_by_top(&target_offsets))
            {
                let FlowCluster { inflow_counts, color, .. } = &stage.clusters[to];
                let thickness =
                    scale * inflow_counts.get(from).map_or(0.0, |&row_count| row_count as f32);
                let endpoints = [
                    [(stage_index - 1) as f32 * stage_width + BAR_WIDTH, source_offsets[from]],
                    [stage_index as f32 * stage_width, target_offsets[to]],
                ];
                if thickness >= 0.3 {
                    canvas.fill_polygon(
                        &build_ribbon_outline(endpoints, thickness.max(1.0)),
                        canvas.theme.get_palette_color(*color).mix(0.22),
                    )?;
                }
                source_offsets[from] += thickness;
                target_offsets[to] += thickness;
            }
        }
        for (stage_index, (FlowStage { k, clusters }, tops)) in
            self.stages.iter().zip(&tops).enumerate()
        {
            let (left, is_selected) =
                (stage_index as f32 * stage_width, self.selected_k == Some(*k));
            let text_style = TextStyle { align: HPos::Left, ..canvas.create_text_style(11.0) };
            let color = if is_selected {
                canvas.theme.get_text_color()
            } else {
                canvas.theme.get_muted_color()
            };
            let heading =
                format!("{}{}", pluralize(*k, "group"), if is_selected { " ✓" } else { "" });
            canvas.draw_text(
                &heading,
                [left, 10.0],
                TextStyle { font_size: 12.5, is_bold: is_selected, color, ..text_style },
            )?;
            let spacing = 0.32 * (height - TOP_MARGIN) / clusters.len() as f32;
            for (FlowCluster { name, size, color, .. }, &top) in clusters.iter().zip(tops) {
                let thickness = (scale * *size as f32).max(1.5);
                canvas.fill_rectangle(
                    [left, top],
                    [left + BAR_WIDTH, top + thickness],
                    canvas.theme.get_palette_color(*color),
                )?;
                let max_line_count = ((thickness + spacing) / LINE_HEIGHT) as usize;
                let share = format_percent(*size as f64 / row_count as f64);
                // A name is omitted rather than cut off. The text alternative has all of them.
                let lines = [format!("{name} ({share})"), share]
                    .map(|text| {
                        wrap_text(&text, text_style, stage_width - BAR_WIDTH - 8.0, usize::MAX)
                    })
                    .into_iter()
                    .find(|lines| lines.len() <= max_line_count)
                    .unwrap_or_default();
                for (line_index, line) in lines.iter().enumerate() {
                    let y = top
                        + thickness / 2.0
                        + LINE_HEIGHT * (line_index as f32 + 0.5 - lines.len() as f32 / 2.0);
                    canvas.draw_text(line, [left + BAR_WIDTH + 4.0, y], text_style)?;
                }
            }
        }
        Ok(())
    }
}

/// Returns the outline of a band of the given `thickness` whose top edge follows a smoothstep curve
/// from `from` to `to`.
fn build_ribbon_outline([from, to]: [Point; 2], thickness: f32) -> Vec<Point> {
    let edge = (0..=RIBBON_SEGMENT_COUNT).map(|step| {
        let fraction = step as f32 / RIBBON_SEGMENT_COUNT as f32;
        let eased_fraction = fraction * fraction * (3.0 - 2.0 * fraction);
        [from[0] + fraction * (to[0] - from[0]), from[1] + eased_fraction * (to[1] - from[1])]
    });
    edge.clone().chain(edge.rev().map(|[x, y]| [x, y + thickness])).collect()
}
