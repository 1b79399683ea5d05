//! The title slide, the summary, the table of all clusters and the table of alternatives.

use itertools::Itertools;

use crate::export::ExportContext;
use crate::export::deck::chart::{Axis, BarSeries};
use crate::export::deck::layout::{
    BODY_AREA, BarTable, Slide, build_slide, get_cluster_color, paginate,
};
use crate::export::deck::shapes::{BoundingBox, Shape, SlideTable};
use crate::export::deck::text::{Bullet, Paragraph};
use crate::export::findings::{
    Characteristic, OutcomeComparison, build_alternatives_table, describe_alternatives,
    format_key_finding, list_findings, list_row_notes,
};
use crate::presentation::{ShadedCell, ShadedTable};
use crate::text::{Title, capitalize_first_letter, format_percent, format_thousands, pluralize};

pub(super) fn build_title_slide(context: &ExportContext) -> Slide {
    let subtitle = format!(
        "A cluster analysis of {}: who is in each group, and how the groups differ",
        context.row_noun.format_count(context.prepared_data.row_counts.clustered_count)
    );
    let mut shapes = vec![
        Shape::Title(BoundingBox([48.0, 110.0, 864.0, 150.0]), context.format_title(), 42.0),
        Shape::Text(
            BoundingBox([48.0, 306.0, 864.0, 150.0]),
            vec![Paragraph::from_muted_text(subtitle)],
            19.0,
        ),
    ];
    let mut left = 48.0;
    for (cluster, profile) in context.explanation.clusters.iter().enumerate() {
        let width = 864.0 * profile.proportion as f32;
        shapes.push(Shape::Rectangle(
            BoundingBox([left, 276.0, width, 12.0]),
            get_cluster_color(context, cluster),
        ));
        left += width;
    }
    shapes
}

pub(super) fn build_summary_slide(
    context: &ExportContext,
    comparisons: &[OutcomeComparison],
) -> Slide {
    let build_bullet = |(label, text): (String, String)| Paragraph {
        bold_prefix: format!("{label}: "),
        text,
        bullet: Some(Bullet::Plain),
        is_muted: false,
    };
    let bullets = list_findings(context, comparisons).into_iter().map(build_bullet).collect();
    build_slide(
        &format!("Summary: {}", format_key_finding(context, comparisons)),
        "",
        [Shape::Text(BoundingBox([48.0, 92.0, 864.0, 380.0]), bullets, 19.0)],
        &list_row_notes(context),
    )
}

/// Builds the table of every cluster's size and leading entry of `characteristics`.
pub(super) fn build_overview_slides(
    context: &ExportContext,
    characteristics: &[Vec<Characteristic>],
) -> Vec<Slide> {
    let (profiles, rows) = (&context.explanation.clusters, context.row_noun.plural());
    let build_row = |&cluster: &usize| {
        let profile = &profiles[cluster];
        let [text, inside, overall] =
            characteristics[cluster].first().map_or_else(Default::default, |leading| {
                let [inside, overall] = leading.proportions.map(format_percent);
                [leading.text.clone(), inside, overall]
            });
        let size =
            format!("{} ({})", format_thousands(profile.size), format_percent(profile.proportion));
        (profile.format_title(), [text, inside, overall, size].map(ShadedCell::from_text).into())
    };
    let build_table = |clusters: &[usize]| {
        let headers = [
            "Most distinctive characteristic",
            "In group",
            "In all",
            &capitalize_first_letter(rows),
        ]
        .map(str::to_owned);
        let table = ShadedTable::from_headers(
            "Group",
            headers.into_iter(),
            clusters.iter().map(build_row).collect(),
        );
        let colors = clusters.iter().map(|&cluster| get_cluster_color(context, cluster));
        let bars = clusters.iter().map(|&cluster| profiles[cluster].proportion).zip(colors.clone());
        let title = format!("Share of {rows}");
        BarTable {
            table: SlideTable::new(table, colors.map(Some).collect()).with_equal_rows(),
            table_proportion: 0.8,
            series: vec![BarSeries { name: title.clone(), bars: bars.collect() }],
            axis: Axis::from_values(
                title,
                "0%",
                profiles.iter().map(|profile| profile.proportion),
                4,
            ),
        }
    };
    let subtitle = format!(
        "“In group” is the share of the group that has the characteristic, and “In all” the share of all {rows}."
    );
    let title = format!("The {} at a glance", pluralize(profiles.len(), "group"));
    let clusters = (0..profiles.len()).collect_vec();
    paginate(&title, &clusters, |page| build_table(page).can_fit(BODY_AREA))
        .into_iter()
        .map(|(title, page)| {
            build_slide(
                &title,
                &subtitle,
                build_table(page).into_shapes(BODY_AREA),
                &list_row_notes(context),
            )
        })
        .collect()
}

pub(super) fn build_alternatives_slide(context: &ExportContext) -> Option<Slide> {
    let table = SlideTable::new(build_alternatives_table(context)?, Vec::new());
    let [subtitle, footnote] = describe_alternatives(context);
    let title = format!("Other ways to group the {}", context.row_noun.plural());
    Some(build_slide(&title, &subtitle, [Shape::Table(BODY_AREA, table)], &[footnote]))
}
