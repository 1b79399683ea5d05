//! The slide of one cluster: its outcomes and its characteristics, against all rows.

use itertools::Itertools;

use crate::export::ExportContext;
use crate::export::deck::chart::{Axis, BarSeries};
use crate::export::deck::layout::{
    BODY_AREA, BarTable, Slide, build_slide, get_baseline_color, get_cluster_color,
};
use crate::export::deck::shapes::{BoundingBox, Shape, SlideTable};
use crate::export::deck::text::Paragraph;
use crate::export::findings::{Characteristic, OutcomeComparison, describe_stability};
use crate::presentation::{ClusterCard, ShadedCell, ShadedTable};
use crate::text::{format_percent, quote_name};

const MAX_KEY_FIGURE_COUNT: usize = 4;
const KEY_FIGURE_HEIGHT: f32 = 76.0;

pub(super) fn build_cluster_slide(
    context: &ExportContext,
    cluster: usize,
    characteristics: &[Characteristic],
    comparisons: &[OutcomeComparison],
) -> Slide {
    let (profile, rows) = (&context.explanation.clusters[cluster], context.row_noun.plural());
    let mut shapes = build_key_figures(context, cluster, comparisons);
    let BoundingBox([left, top, width, height]) = BODY_AREA;
    let offset = if shapes.is_empty() { 0.0 } else { KEY_FIGURE_HEIGHT };
    let area = BoundingBox([left, top + offset, width, height - offset]);
    shapes.push(Shape::Rectangle(
        BoundingBox([0.0, 0.0, 14.0, 540.0]),
        get_cluster_color(context, cluster),
    ));
    if let Some(note) = ClusterCard::new(profile, &context.explanation).suppression_note {
        shapes.push(Shape::Text(area, vec![Paragraph::from_muted_text(note)], 17.0));
    }
    // Long column titles leave room for fewer characteristics.
    let tables = (1..=characteristics.len()).rev().map(|count| &characteristics[..count]);
    let characteristics = tables
        .find_or_last(|shown| build_characteristic_table(context, cluster, shown).can_fit(area))
        .unwrap_or_default();
    if !characteristics.is_empty() {
        shapes.extend(
            build_characteristic_table(context, cluster, characteristics).into_shapes(area),
        );
    }

    let size = format!(
        "{}, or {} of all {rows}.",
        context.row_noun.format_count(profile.size),
        format_percent(profile.proportion)
    );
    let terms = profile.terms.first().map(|column| {
        let terms = column.terms.iter().map(|term| quote_name(&term.text)).join(", ");
        format!("Words that this group uses more often: {terms}.")
    });
    let has_unused_column = characteristics.iter().any(|characteristic| !characteristic.is_used);
    let has_medians = characteristics.iter().any(|characteristic| characteristic.medians.is_some());
    let footnotes = [
        has_unused_column.then(|| "* Not used to form the groups.".to_owned()),
        has_medians.then(|| "Median: the middle value.".to_owned()),
        describe_stability(context, cluster),
    ];
    build_slide(
        &format!("Group {}: {}", profile.tag, profile.name),
        &[size].into_iter().chain(terms).join(" "),
        shapes,
        &footnotes.into_iter().flatten().collect_vec(),
    )
}

/// Builds a row of large figures: the value of `cluster` in each of the first `comparisons`.
fn build_key_figures(
    context: &ExportContext,
    cluster: usize,
    comparisons: &[OutcomeComparison],
) -> Vec<Shape> {
    let figures = comparisons.iter().filter_map(|comparison| {
        let outcome = comparison.clusters.iter().find(|outcome| outcome.cluster == cluster)?;
        let baseline = (comparison.baseline.as_ref())
            .map(|(_, text)| format!(" (all {}: {text})", context.row_noun.plural()));
        Some((&outcome.text, comparison.title.clone() + &baseline.unwrap_or_default()))
    });
    let figures = figures.take(MAX_KEY_FIGURE_COUNT).collect_vec();
    let BoundingBox([left, top, width, _]) = BODY_AREA;
    let width = width / figures.len().max(2) as f32;
    let build_figure = |(index, (value, caption)): (usize, (&String, String))| {
        let get_area = |offset, height| {
            BoundingBox([left + index as f32 * width, top + offset, width - 12.0, height])
        };
        [
            Shape::Text(get_area(-12.0, 42.0), vec![Paragraph::from_bold_text(value)], 25.0),
            Shape::Text(get_area(26.0, 46.0), vec![Paragraph::from_muted_text(caption)], 13.0),
        ]
    };
    figures.into_iter().enumerate().flat_map(build_figure).collect()
}

fn build_characteristic_table(
    context: &ExportContext,
    cluster: usize,
    characteristics: &[Characteristic],
) -> BarTable {
    let rows = context.row_noun.plural();
    let has_medians = characteristics.iter().any(|characteristic| characteristic.medians.is_some());
    let build_row = |Characteristic { text, is_used, medians, .. }: &Characteristic| {
        let cells = medians.clone().unwrap_or_default().map(ShadedCell::from_text);
        (
            format!("{text}{}", if *is_used { "" } else { " *" }),
            cells.into_iter().filter(|_| has_medians).collect(),
        )
    };
    let headers = ["Median, this group".to_owned(), format!("Median, all {rows}")];
    let table = ShadedTable::from_headers(
        "What sets this group apart",
        headers.into_iter().filter(|_| has_medians),
        characteristics.iter().map(build_row).collect(),
    );
    let build_series = |index: usize, name: String, color| BarSeries {
        name,
        bars: characteristics
            .iter()
            .map(|characteristic| (characteristic.proportions[index], color))
            .collect(),
    };
    BarTable {
        table: SlideTable::new(table, Vec::new()).with_equal_rows(),
        table_proportion: 0.62,
        series: vec![
            build_series(0, "This group".to_owned(), get_cluster_color(context, cluster)),
            build_series(1, context.format_baseline_label(), get_baseline_color()),
        ],
        // The axis extends beyond 100% to leave room for the label of a full bar.
        axis: Axis {
            title: "Share with this characteristic".to_owned(),
            format: "0%",
            range: Some([0.0, 1.16, 0.25]),
        },
    }
}
