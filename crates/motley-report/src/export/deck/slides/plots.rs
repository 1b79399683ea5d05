//! The slides of the survival curves and the embedding.

use itertools::Itertools;

use crate::export::ExportContext;
use crate::export::deck::chart::{Axis, Chart, Series};
use crate::export::deck::layout::{BODY_AREA, Slide, build_slide, get_cluster_color, split_area};
use crate::export::deck::shapes::{BoundingBox, Shape};
use crate::export::deck::text::{Bullet, Paragraph};
use crate::text::{describe_log_rank_test, describe_survival_event, get_embedding_caption};

const MAX_LEGEND_ROWS: usize = 15;
/// With more series than this, the legend gives each cluster's tag without its name.
const MAX_NAMED_SERIES_COUNT: usize = 10;
/// Point budget of the embedding chart; more points make the slide slow. Points are in arbitrary
/// order, so a prefix is a fair sample.
const MAX_EMBEDDING_POINTS: usize = 1_500;
/// A small cluster keeps this many points, even if its proportion of [`MAX_EMBEDDING_POINTS`] is
/// less.
const MIN_EMBEDDING_POINTS_PER_CLUSTER: usize = 20;

fn build_cluster_series(
    context: &ExportContext,
    get_points: impl Fn(usize) -> Option<Vec<[f64; 2]>>,
) -> Vec<Series> {
    let tags = &context.clusters.tags;
    let build_series = |(cluster, name): (usize, String)| {
        Some(Series {
            name: match tags.len() > MAX_NAMED_SERIES_COUNT {
                true => format!("Group {}", tags[cluster]),
                false => name,
            },
            points: get_points(cluster)?,
            color: get_cluster_color(context, cluster),
        })
    };
    context.iter_cluster_titles().enumerate().filter_map(build_series).collect()
}

/// Builds the chart of `series` with a legend on its right. The legend is a text box, because a
/// chart's built-in legend drops the entries that do not fit.
fn build_chart_with_legend(
    series: Vec<Series>,
    build_chart: impl FnOnce(Vec<Series>) -> Chart,
) -> Vec<Shape> {
    let [chart_area, BoundingBox([left, top, width, height])] = split_area(BODY_AREA, 0.66);
    let column_count = series.len().div_ceil(MAX_LEGEND_ROWS);
    let column_width = width / column_count as f32;
    let build_entry = |series: &Series| Paragraph {
        bullet: Some(Bullet::Colored(series.color)),
        ..Paragraph::from_text(&series.name)
    };
    let build_column = |(index, entries): (usize, &[Series])| {
        let area = BoundingBox([left + index as f32 * column_width, top, column_width, height]);
        Shape::Text(area, entries.iter().map(build_entry).collect(), 13.0)
    };
    let columns = series.chunks(series.len().div_ceil(column_count));
    let mut shapes = columns.enumerate().map(build_column).collect_vec();
    shapes.insert(0, Shape::Chart(chart_area, build_chart(series)));
    shapes
}

pub(super) fn build_survival_slide(context: &ExportContext) -> Option<Slide> {
    let (survival, profiles) =
        (context.explanation.survival.as_ref()?, &context.explanation.clusters);
    let series = build_cluster_series(context, |cluster| {
        Some(
            profiles[cluster]
                .survival
                .as_ref()?
                .compute_step_vertices(|step| step.survival_probability),
        )
    });
    let time_range = survival.ticks.get(1).map(|&step| [0.0, survival.max_time, step]);
    let x_axis = Axis { title: survival.time_title.clone(), format: "General", range: time_range };
    let y_axis = Axis {
        title: "Share without the event".to_owned(),
        format: "0%",
        range: Some([0.0, 1.0, 0.25]),
    };
    let subtitle = format!(
        "Each Kaplan–Meier curve shows the share of a group that has not yet had the event ({}).",
        describe_survival_event(survival)
    );
    (!series.is_empty()).then(|| {
        let shapes =
            build_chart_with_legend(series, |series| Chart::Lines { series, x_axis, y_axis });
        build_slide("Survival over time", &subtitle, shapes, &[describe_log_rank_test(survival)])
    })
}

pub(super) fn build_embedding_slide(context: &ExportContext) -> Option<Slide> {
    let embedding = context.get_embedding()?;
    let select_cluster_points = |cluster: usize| {
        let points = embedding.points.iter().zip(context.clusters.predictions.iter());
        let members = points
            .filter(|(_, prediction)| usize::from(prediction.cluster) == cluster)
            .collect_vec();
        let point_count = (members.len() * MAX_EMBEDDING_POINTS / embedding.points.len())
            .max(MIN_EMBEDDING_POINTS_PER_CLUSTER);
        let rounded_points = members
            .into_iter()
            .take(point_count)
            .map(|(point, _)| [0, 1].map(|axis| (f64::from(point[axis]) * 1e3).round() / 1e3));
        Some(rounded_points.collect_vec()).filter(|points| {
            !points.is_empty() && !context.explanation.clusters[cluster].is_suppressed
        })
    };
    let series = Some(build_cluster_series(context, select_cluster_points))
        .filter(|series| !series.is_empty())?;
    let axis_titles = (embedding.axis_titles.clone()).unwrap_or_else(|| {
        [1, 2].map(|number| format!("Map axis {number} (combines several columns)"))
    });
    let subtitle = format!(
        "Each point is one {}, and similar {} are close together. Large tables are sampled.",
        context.row_noun.singular(),
        context.row_noun.plural()
    );
    Some(build_slide(
        "Map of the groups",
        &subtitle,
        build_chart_with_legend(series, |series| Chart::Scatter { series, axis_titles }),
        &[get_embedding_caption(embedding, context.method.embedding).to_owned()],
    ))
}
