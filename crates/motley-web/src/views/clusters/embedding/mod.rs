//! The main embedding plot, with its color and layout menus.

mod axes;
mod controls;
mod tooltip;

use leptos::prelude::*;
use motley_analysis::scheduler::JobError;
use motley_analysis::session::query::ColorByColumnQuery;
use motley_cluster::embedding::EmbeddingKind;
use motley_report::plot::{ColorMapping, EmbeddingLabel, EmbeddingPlot, Legend, WithLegend};
use motley_report::text::{Title, get_embedding_caption};
use motley_table::data::ColumnSummary;

use self::controls::PlotControls;
use super::context::ClusterContext;
use super::view_state::{ColorMode, EmbeddingChoices};
use crate::views::legend::render_legend;
use crate::widgets::{PlotWidget, render_field, render_placeholder, render_select};

/// Renders the interactive embedding plot with the layout and color mode in `choices`.
pub fn render_embedding_plot(context: ClusterContext, choices: EmbeddingChoices) -> impl IntoView {
    let app = context.app;
    let layout = Memo::new(move |_| {
        choices
            .layout
            .get()
            .filter(|kind| app.report.read().embeddings.contains_key(kind))
            .unwrap_or(context.method.embedding)
    });
    let embedding_result = Memo::new(move |_| {
        app.report.read().embeddings.get(&layout.get()).cloned().unwrap_or(Err(JobError::Pending))
    });
    let controls = PlotControls::new(context, Memo::new(move |_| embedding_result.get().ok()));
    let color_mapping = create_color_mapping(context, choices);

    let get_layout_options = move || {
        let report = app.report.read();
        let get_column_name = |column_index: u8| {
            report
                .points
                .as_ref()
                .map_or("", |points| &points.column_names[usize::from(column_index)])
        };
        let format_title = |kind| match kind {
            EmbeddingKind::Columns(x_column, y_column) => {
                format!("{} and {}", get_column_name(x_column), get_column_name(y_column))
            }
            _ => kind.format_title(),
        };
        report.embeddings.keys().map(|&kind| (kind, format_title(kind))).collect()
    };
    let layout_menu = render_select(
        "Layout",
        get_layout_options,
        move || layout.get(),
        move |kind| choices.layout.set(Some(kind)),
    );
    let plot_widget = create_plot_widget(context, controls, color_mapping);
    let content = view! {
        {plot_widget.render_canvas(|| "A map of the rows. The cards and the table of rows say the same in words.".to_owned())}
        {tooltip::render_tooltip(context, controls)}
        {move || embedding_result.get().err().map(render_placeholder)}
    };
    let format_introduction = move || {
        let noun = app.get_row_noun();
        format!("Similar {} are shown close together.", noun.plural())
    };
    view! {
        <figure class="embedding-panel">
            {controls.render_interaction_area(content)}
            <figcaption>
                {move || render_legend(&color_mapping.read(), context.screen)}
                <p class="secondary-text">{format_introduction}</p>
                {controls.render_buttons()}
                <details>
                    <summary>"Map options"</summary>
                    {render_field("Colour by", render_color_menu(context, choices))}
                    {render_field("Layout", layout_menu)}
                    <p class="secondary-text">{move || Some(get_embedding_caption(&*controls.embedding.get()?, layout.get()))}</p>
                    {move || axes::render_axis_contributions(context, &*controls.embedding.get()?)}
                    {plot_widget.render_save_buttons("map".to_owned())}
                </details>
            </figcaption>
        </figure>
    }
}

fn render_color_menu(context: ClusterContext, choices: EmbeddingChoices) -> impl IntoView {
    let get_options = move || {
        let table = context.app.table_report.get();
        let columns = table
            .iter()
            .flat_map(|table| &table.columns)
            .filter(|column| column.summary != ColumnSummary::Empty);
        let fixed_options = [
            (ColorMode::Cluster, "Group".to_owned()),
            (ColorMode::Confidence, "Confidence".to_owned()),
        ];
        fixed_options
            .into_iter()
            .chain(
                columns.map(|column| (ColorMode::Column(column.name.clone()), column.name.clone())),
            )
            .collect()
    };
    render_select(
        "Colour by",
        get_options,
        move || choices.color_mode.get(),
        move |color_mode| choices.color_mode.set(color_mode),
    )
}

fn create_color_mapping(context: ClusterContext, choices: EmbeddingChoices) -> Memo<ColorMapping> {
    let column_values = context.app.create_query_signal(move || match choices.color_mode.get() {
        ColorMode::Column(name) => {
            context.app.table_report.with(|_| Some(ColorByColumnQuery(name)))
        }
        _ => None,
    });
    Memo::new(move |_| {
        let color_mapping = match choices.color_mode.get() {
            ColorMode::Cluster => context.clusters.read().as_ref().map(ColorMapping::from_clusters),
            ColorMode::Confidence => {
                context.clusters.read().as_ref().map(ColorMapping::from_confidence)
            }
            ColorMode::Column(_) => column_values.get().map(ColorMapping::from_column),
        };
        color_mapping.unwrap_or_default()
    })
}

fn create_plot_widget(
    context: ClusterContext,
    controls: PlotControls,
    color_mapping: Memo<ColorMapping>,
) -> PlotWidget {
    let point_data = Memo::new(move |_| {
        context.app.report.with(|report| (report.points.clone(), report.level_names.clone()))
    });
    let predictions = Memo::new(move |_| {
        context
            .clusters
            .read()
            .as_ref()
            .map(|clusters| (clusters.predictions.clone(), clusters.colors.clone()))
    });
    let labels = Memo::new(move |_| {
        let (embedding, (predictions, _)) = controls.embedding.get().zip(predictions.get())?;
        let (clusters, names) = (
            context.clusters.get_untracked()?,
            (0..context.cluster_count).map(|cluster| context.get_cluster_name(cluster)),
        );
        (predictions.len() == embedding.points.len())
            .then(|| EmbeddingLabel::build_cluster_labels(&embedding, &clusters, names))
    });
    // Compute the labels before drawing, so that the two do not form one long task.
    Effect::new(move || labels.with(|_| ()));
    let selection_mask = Memo::new(move |_| {
        let changes = context.app.report.read_untracked().changes.clone();
        context
            .selection
            .read()
            .select_points(context.clusters.read().as_ref()?, changes.as_deref())
    });
    PlotWidget::new(context.screen, controls.size, move |surface| {
        let (Some(embedding), (Some(points), level_names), Some(labels)) =
            (controls.embedding.get(), point_data.get(), labels.get())
        else {
            return;
        };
        let (color_mapping, selection_mask) = (color_mapping.read(), selection_mask.read());
        let plot = EmbeddingPlot {
            embedding: &embedding,
            point_colors: &color_mapping.point_colors,
            frequencies: &points.frequencies,
            selection_mask: selection_mask.as_deref(),
            labels: &labels,
            level_names: level_names.as_deref().map_or(&[], Vec::as_slice),
            zoom: controls.zoom.get(),
        };
        surface.draw_plot(&WithLegend(
            &plot,
            if surface.is_export { &color_mapping.legend } else { &Legend::None },
        ));
    })
}
