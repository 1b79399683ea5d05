//! The slides that rank the clusters by one outcome or total.

use itertools::Itertools;

use crate::export::ExportContext;
use crate::export::deck::chart::{Axis, BarSeries};
use crate::export::deck::layout::{
    BODY_AREA, BarTable, Slide, build_slide, get_baseline_color, get_cluster_color, paginate,
};
use crate::export::deck::shapes::{Shape, SlideTable};
use crate::export::findings::{ClusterOutcome, OutcomeComparison, OutcomeUnit};

/// A longer title would wrap below the narrow chart.
const MAX_AXIS_TITLE_LENGTH: usize = 24;

/// Builds the slides of `comparison`. Each repeats the baseline, and all have the same axis.
pub(super) fn build_outcome_slides(
    context: &ExportContext,
    comparison: &OutcomeComparison,
) -> Vec<Slide> {
    let format = if comparison.unit == OutcomeUnit::Proportion { "0%" } else { "General" };
    let axis_title = match comparison.title.chars().count() {
        ..=MAX_AXIS_TITLE_LENGTH => &comparison.title,
        _ => comparison.short_title,
    };
    let build_table = |outcomes: &[ClusterOutcome]| {
        let bars = (outcomes.iter())
            .map(|outcome| (outcome.value, get_cluster_color(context, outcome.cluster)))
            .chain(comparison.baseline.iter().map(|&(value, _)| (value, get_baseline_color())))
            .collect_vec();
        let row_colors = bars.iter().map(|&(_, color)| Some(color)).collect();
        let values = comparison.clusters.iter().map(|outcome| outcome.value);
        BarTable {
            table: SlideTable::new(comparison.build_table(context, outcomes), row_colors)
                .with_equal_rows(),
            table_proportion: 0.74,
            series: vec![BarSeries { name: comparison.title.clone(), bars }],
            axis: Axis::from_values(axis_title.to_owned(), format, values, 4),
        }
    };
    let highest = &comparison.clusters[0];
    let subtitle = format!(
        "Group {} is highest, with {}",
        context.clusters.tags[highest.cluster],
        comparison.describe_outcome(context, highest)
    );
    let footnotes =
        comparison.notes.iter().cloned().chain(context.describe_suppressed_rows()).collect_vec();
    let build_page = |(title, outcomes): (String, &[ClusterOutcome])| {
        let bar_table = build_table(outcomes);
        let shapes = match comparison.unit {
            OutcomeUnit::Position => vec![Shape::Table(BODY_AREA, bar_table.table)],
            _ => bar_table.into_shapes(BODY_AREA).into(),
        };
        build_slide(&title, &subtitle, shapes, &footnotes)
    };
    let title = format!("{} by group", comparison.title);
    let pages = paginate(&title, &comparison.clusters, |page| build_table(page).can_fit(BODY_AREA));
    pages.into_iter().map(build_page).collect()
}
