//! The appendix: the method, and the selection of the number of clusters.

use itertools::Itertools;

use crate::export::deck::chart::{Axis, Chart, Series};
use crate::export::deck::layout::{BODY_AREA, MIN_BODY_FONT_SIZE, Slide, build_slide, split_area};
use crate::export::deck::shapes::{BoundingBox, Shape, SlideTable};
use crate::export::deck::text::{Paragraph, measure_height};
use crate::export::{ExportContext, report};
use crate::plot::Theme;
use crate::presentation::{explain_cluster_count, tables};
use crate::text::Title;

const MAX_K_TABLE_ROWS: usize = 10;

pub(super) fn build_cluster_count_slide(context: &ExportContext) -> Option<Slide> {
    let report = context.session.report();
    let (rationale, selected_k) =
        (explain_cluster_count(report, context.session.settings().k)?, report.k_before_edits?);
    let nearest_scores = report
        .scores_over_k
        .iter()
        .k_smallest_by_key(MAX_K_TABLE_ROWS, |entry| (entry.k.abs_diff(selected_k), entry.k));
    let scores = nearest_scores.sorted_by_key(|entry| entry.k).cloned().collect_vec();
    let mut table = tables::build_k_score_table(&scores, report.k_criterion);
    let take_hint = |[name, direction_hint]: &mut [String; 2]| {
        let hint = std::mem::take(direction_hint);
        hint.ends_with("is better").then(|| format!("{name}: {hint}."))
    };
    let footnotes = table.headers.iter_mut().filter_map(take_hint).collect_vec();
    let [left_area, right_area] = split_area(BODY_AREA, 0.66);
    let row_colors = scores
        .iter()
        .map(|entry| (entry.k == selected_k).then_some(Theme::Light.get_text_color()))
        .collect();
    let points = scores.iter().map(|entry| [entry.k as f64, entry.score]).collect();
    let series = vec![Series {
        name: report.k_criterion.format_title(),
        points,
        color: Theme::Light.get_muted_color(),
    }];
    let k_range = [scores.first()?.k, scores.last()?.k, 1].map(|value| value as f64);
    let x_axis = Axis {
        title: "Number of groups".to_owned(),
        format: "0",
        range: (k_range[1] > k_range[0]).then_some(k_range),
    };
    let y_axis = Axis { title: report.k_criterion.format_title(), format: "0.00", range: None };
    let table = Shape::Table(left_area, SlideTable::new(table, row_colors));
    Some(build_slide(
        "Appendix: the number of groups",
        &rationale,
        [table, Shape::Chart(right_area, Chart::Lines { series, x_axis, y_axis })],
        &footnotes,
    ))
}

/// Builds the slides for the methods paragraph, split at word boundaries wherever it overflows a
/// slide.
pub(super) fn build_method_slides(context: &ExportContext) -> Vec<Slide> {
    let area @ BoundingBox([.., width, height]) = BoundingBox([48.0, 100.0, 864.0, 410.0]);
    let text = report::build_methods_paragraph(context);
    let (mut remaining_text, mut slides) = (&*text, Vec::new());
    while !remaining_text.is_empty() {
        let word_ends = remaining_text.match_indices(' ').map(|(index, _)| index + 1);
        let word_ends = word_ends.chain([remaining_text.len()]).collect_vec();
        let word_count = word_ends.partition_point(|&end| {
            let paragraphs = [Paragraph::from_text(&remaining_text[..end])];
            measure_height(&paragraphs, width, MIN_BODY_FONT_SIZE) <= height
        });
        let (head, tail) = remaining_text.split_at(word_ends[word_count.saturating_sub(1)]);
        let title =
            if slides.is_empty() { "Appendix: method" } else { "Appendix: method (continued)" };
        slides.push(build_slide(
            title,
            "",
            [Shape::Text(area, vec![Paragraph::from_text(head)], 16.0)],
            &[],
        ));
        remaining_text = tail;
    }
    slides
}
