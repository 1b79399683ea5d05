//! Exports a session's plots as SVG and its statistics tables as tab-separated text.

use itertools::Itertools;
use motley_analysis::session::{LevelName, Report, Session};
use motley_analysis::settings::MethodId;
use motley_cluster::embedding::{Embedding, LevelNode};

use super::{ExportContext, ExportError, ExportOptions, csv};
use crate::plot::{
    ColorMapping, EmbeddingLabel, EmbeddingPlot, KScorePlot, Point, ProfilePlot, SurvivalPlot,
    Theme, WithLegend, Zoom, render_svg,
};
use crate::presentation::tables;
use crate::presentation::{
    build_fit_table, build_item_plot, build_item_table, build_posterior_table,
};
use motley_analysis::session::query::ClassParameters;

const LARGE_PLOT_SIZE: Point = [860.0, 560.0];
const SMALL_PLOT_SIZE: Point = [330.0, 290.0];
/// Maximum number of points in an embedding thumbnail. Points are in arbitrary order, so a prefix
/// is a fair sample.
const MAX_THUMBNAIL_POINTS: usize = 1_500;

/// Rendered plots and tables, as pairs of file stem and content.
pub struct PlotFiles {
    pub svgs: Vec<(String, String)>,
    /// Tab-separated tables.
    pub tables: Vec<(String, String)>,
}

impl PlotFiles {
    /// The file stems in [`Self::tables`].
    pub const TABLE_NAMES: [&str; 7] = [
        "scores",
        "agreement",
        "scores-over-k",
        "profiles",
        "model-fit",
        "class-parameters",
        "average-posteriors",
    ];
    /// The possible file stems in [`Self::svgs`], other than those of the per-method embedding
    /// plots.
    const PLOT_NAMES: [&str; 6] =
        ["groups", "scores", "agreement", "scores-over-k", "survival", "class-parameters"];

    /// Yields every file stem that [`Self::svgs`] may contain.
    pub fn list_plot_names() -> impl Iterator<Item = String> {
        Self::PLOT_NAMES
            .map(str::to_owned)
            .into_iter()
            .chain(MethodId::all().chain(MethodId::SEARCHED).map(format_embedding_plot_name))
    }
}

fn format_embedding_plot_name(method: MethodId) -> String {
    format!("map-{}", method.name)
}

/// Renders all plots and statistics tables of `session`.
///
/// # Errors
/// Returns an error if `session` has no clustering result.
pub fn render_plot_files(
    session: &mut Session,
    options: &ExportOptions,
) -> Result<PlotFiles, ExportError> {
    let context = ExportContext::from_redacted_clustering(session, options)?;
    let report = context.session.report();
    let (score_table, agreement_table) =
        (tables::build_score_table(report), tables::build_agreement_table(report));
    let draw_method_embedding = |method: MethodId| {
        Some((
            format_embedding_plot_name(method),
            draw_embedding(&context, method, &[], LARGE_PLOT_SIZE, usize::MAX)?,
        ))
    };
    let parameters = context.estimate_class_parameters();
    let plots: [_; PlotFiles::PLOT_NAMES.len()] = [
        draw_labeled_embedding(&context),
        Some(render_svg(&score_table, score_table.compute_size(), Theme::Light)),
        Some(render_svg(&agreement_table, agreement_table.compute_size(), Theme::Light)),
        draw_scores_by_k(report),
        draw_survival_curves(&context),
        parameters.as_ref().map(|parameters| draw_class_parameters(&context, parameters)),
    ];
    let named_plots = PlotFiles::PLOT_NAMES
        .into_iter()
        .zip(plots)
        .filter_map(|(name, svg)| Some((name.to_owned(), svg?)));
    let statistics_tables: [_; PlotFiles::TABLE_NAMES.len()] = [
        Some(score_table),
        Some(agreement_table),
        Some(tables::build_k_score_table(&report.scores_over_k, report.k_criterion)),
        Some(tables::build_profile_table(&context.explanation)),
        (!report.fit_table.is_empty()).then(|| build_fit_table(&report.fit_table)),
        parameters.as_ref().map(build_item_table),
        parameters.as_ref().map(build_posterior_table),
    ];
    Ok(PlotFiles {
        svgs: named_plots
            .chain(report.results.iter().filter_map(|result| draw_method_embedding(result.method)))
            .collect(),
        tables: PlotFiles::TABLE_NAMES
            .iter()
            .zip(&statistics_tables)
            .filter_map(|(name, table)| {
                Some((name.to_string(), csv::format_tsv(table.as_ref()?.iter_text_rows())))
            })
            .collect(),
    })
}

/// Draws the embedding with a title on each cluster. Returns `None` if no embedding is available.
pub(super) fn draw_labeled_embedding(context: &ExportContext) -> Option<String> {
    draw_embedding(
        context,
        context.method,
        &context.collect_cluster_names(),
        LARGE_PLOT_SIZE,
        usize::MAX,
    )
}

/// Draws a line of the item-response probabilities or standardized means of each class.
pub(super) fn draw_class_parameters(
    context: &ExportContext,
    parameters: &ClassParameters,
) -> String {
    let plot = ProfilePlot {
        block: &build_item_plot(parameters),
        color_indices: &context.clusters.colors,
    };
    let legend = ColorMapping::from_clusters(context.clusters).legend;
    render_svg(
        &WithLegend(&plot, &legend),
        [LARGE_PLOT_SIZE[0], plot.compute_height() + 60.0],
        Theme::Light,
    )
}

/// Draws each cluster's Kaplan–Meier curve. Returns `None` if no survival endpoint is set.
pub(super) fn draw_survival_curves(
    ExportContext { explanation, clusters, .. }: &ExportContext,
) -> Option<String> {
    let plot = SurvivalPlot {
        survival: explanation.survival.as_ref()?,
        clusters: &explanation.clusters,
        color_indices: &clusters.colors,
    };
    Some(render_svg(
        &plot,
        [LARGE_PLOT_SIZE[0], SurvivalPlot::compute_height(plot.clusters.len())],
        Theme::Light,
    ))
}

/// Draws a small embedding plot colored by the clusters of `method`.
pub(super) fn draw_embedding_thumbnail(
    context: &ExportContext,
    method: MethodId,
) -> Option<String> {
    draw_embedding(context, method, &[], SMALL_PLOT_SIZE, MAX_THUMBNAIL_POINTS)
}

/// Draws the selection score against the cluster count. Returns `None` if `report` has no such
/// scores.
pub(super) fn draw_scores_by_k(report: &Report) -> Option<String> {
    let selected_k = report.k_before_edits?;
    let plot = KScorePlot { scores: &report.scores_over_k, selected_k };
    (!plot.scores.is_empty()).then(|| render_svg(&plot, [560.0, 220.0], Theme::Light))
}

/// Draws the embedding of `method` as SVG. Rows that `context` suppresses are omitted, because
/// their positions would disclose their values. `names` has one entry per cluster, or is empty.
fn draw_embedding(
    context: &ExportContext,
    method: MethodId,
    names: &[String],
    size: Point,
    max_point_count: usize,
) -> Option<String> {
    let report = context.session.report();
    let (embedding, clusters) =
        (report.embeddings.get(&method.embedding)?.as_ref().ok()?, report.get_clusters(method)?);
    let points = report.points.as_ref()?;
    let is_disclosed = |&row: &u32| !context.is_row_suppressed(row as usize);
    let indices = points.row_indices.iter().positions(is_disclosed).collect_vec();

    // A level node is dropped if all its rows are suppressed.
    let select_level = |(node, name): (&LevelNode, &Option<LevelName>)| {
        let rows =
            node.row_indices.iter().filter_map(|&row| indices.binary_search(&(row as usize)).ok());
        let rows = rows.map(|index| index as u32).collect_vec();
        (!rows.is_empty()).then(|| (LevelNode { row_indices: rows, ..node.clone() }, name.clone()))
    };
    let level_names = report.level_names.iter().flat_map(|names| names.iter());
    let (levels, level_names): (_, Vec<_>) =
        embedding.level_nodes.iter().zip(level_names).filter_map(select_level).unzip();
    let embedding = &Embedding {
        points: embedding.points.select_rows(&indices),
        level_nodes: levels,
        ..Embedding::clone(embedding)
    };

    let create_label = |(cluster, name): (usize, &String)| {
        let is_member =
            |&index: &usize| usize::from(clusters.predictions[index].cluster) == cluster;
        let members = indices.iter().positions(is_member).collect_vec();
        EmbeddingLabel::from_members(
            &clusters.tags[cluster],
            name,
            clusters.colors[cluster],
            embedding,
            &members,
        )
    };
    let point_colors = ColorMapping::from_clusters(clusters).point_colors;
    let plot = EmbeddingPlot {
        embedding,
        point_colors: &indices
            .iter()
            .filter_map(|&index| point_colors.get(index).copied())
            .collect_vec(),
        frequencies: &indices
            .iter()
            .take(max_point_count)
            .map(|&index| points.frequencies[index])
            .collect_vec(),
        selection_mask: None,
        labels: &names.iter().enumerate().filter_map(create_label).collect_vec(),
        level_names: &level_names,
        zoom: Zoom::default(),
    };
    Some(render_svg(&plot, size, Theme::Light))
}
