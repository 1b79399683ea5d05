//! The view of a saved model and its predictions for new rows.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::PredictionSummary;
use motley_cluster::model::SavedCluster;
use motley_report::export::csv::format_tsv;
use motley_report::plot::{EmbeddingLabel, EmbeddingPlot, PointColor, Zoom};
use motley_report::presentation::{ModelCard, tables};
use motley_report::text::{Title, describe_items, pluralize};

use super::{open, status};
use crate::app::{App, OpenModel};
use crate::samples::FOLLOW_UP_SAMPLE_TABLES;
use crate::widgets::{
    PlotWidget, Screen, render_copy_button, render_copyable_table, render_html_table, render_logo,
    render_notes, render_panel, render_scroll_area, render_select, render_swatch,
};

/// Renders the open model's clusters, or its predictions once a file of new rows has been opened.
pub fn render_model_view(
    app: App,
    screen: Screen,
    OpenModel { card, prediction }: OpenModel,
) -> impl IntoView {
    let ModelCard { method, clusters, columns } = card;
    let download_button = prediction.as_ref().map(|(name, _)| name.clone()).map(|name| {
        view! { <button class="primary" on:click=move |_| app.download_predictions(&name)>"Download labelled CSV"</button> }
    });
    let sheet_menu = prediction.as_ref().and_then(|(_, summary)| {
        let (sheet, sheets) = (summary.sheet.clone()?, summary.sheets.clone());
        let get_options = move || sheets.iter().map(|name| (name.clone(), name.clone())).collect();
        Some(render_select(
            "Sheet",
            get_options,
            move || sheet.clone(),
            move |sheet_name| app.predict_sheet(sheet_name),
        ))
    });
    let description = format!("{method}, {}", pluralize(clusters.len(), "group"));
    let body = match prediction {
        Some((name, summary)) => render_predictions(app, screen, name, summary).into_any(),
        None => {
            let render_cluster_item = |(index, cluster): (usize, SavedCluster)| view! { <li class="cluster-label">{render_swatch(screen, cluster.get_color(index))}<span>{cluster.format_title()}</span></li> };
            let compatible_samples = FOLLOW_UP_SAMPLE_TABLES
                .iter()
                .filter(|sample| columns.iter().all(|column| sample.has_column(column)));
            let sample_buttons = compatible_samples.map(|sample| view! { <button on:click=move |_| app.open_follow_up_sample(sample)>{sample.title}</button> }).collect_view();
            view! {
                <div class="drop-zone">
                    <p class="drop-zone-title">"Drop new rows here to get their groups"</p>
                    <p class="secondary-text">"They need these columns, in any order: "{columns.join(", ")}</p>
                    {sample_buttons}
                </div>
                {render_panel("The model's groups", "", view! { <ul>{clusters.into_iter().enumerate().map(render_cluster_item).collect_view()}</ul> })}
            }
            .into_any()
        }
    };
    view! {
        <header class="top-bar">
            {render_logo()}
            <p class="file-info"><strong>"Saved model"</strong><span>{description}</span></p>
            <div class="actions">
                {sheet_menu}
                <button on:click=move |_| app.close_model()>"Close model"</button>
                {open::render_file_picker(app, "Choose new rows", "button")}
                {download_button}
            </div>
        </header>
        {status::render_banners(app)}
        <div class="view prediction-view">{body}</div>
    }
}

fn render_predictions(
    app: App,
    screen: Screen,
    name: String,
    summary: PredictionSummary,
) -> impl IntoView {
    let PredictionSummary {
        row_count,
        clusters,
        notices,
        embedding_kind,
        embedding,
        embedding_labels,
        sheet,
        ..
    } = summary.clone();
    let get_color = |index: usize| clusters[index].0.get_color(index);
    let prediction_table = tables::build_prediction_table(&summary);
    let headers = prediction_table
        .iter_text_rows()
        .take(1)
        .flatten()
        .map(|header| view! { <th scope="col">{header}</th> })
        .collect_view();
    let table_rows = prediction_table.rows.into_iter().enumerate().map(|(index, (title, cells))| {
        view! {
            <tr>
                <th scope="row"><span class="cluster-label">{render_swatch(screen, get_color(index))}<span>{title}</span></span></th>
                {cells.into_iter().map(|cell| view! { <td>{cell.text}</td> }).collect_view()}
            </tr>
        }
    });
    let proportions_table = render_copyable_table(
        "Shares",
        view! { <table class="numeric-table"><thead><tr>{headers}</tr></thead><tbody>{table_rows.collect_view()}</tbody></table> },
    );

    let create_label = |(index, (cluster, _)): (usize, &(SavedCluster, _))| {
        let members =
            embedding_labels.iter().positions(|label| *label == Some(index as _)).collect_vec();
        EmbeddingLabel::from_members(
            &cluster.tag,
            &cluster.name,
            get_color(index),
            &embedding,
            &members,
        )
    };
    let labels = clusters.iter().enumerate().filter_map(create_label).collect_vec();
    let point_colors = embedding_labels
        .iter()
        .map(|cluster| {
            cluster.map_or(PointColor::Missing, |cluster| {
                PointColor::Palette(get_color(cluster.into()))
            })
        })
        .collect_vec();
    let plot_widget = PlotWidget::new(screen, RwSignal::default(), move |surface| {
        let frequencies = vec![1.0; point_colors.len()];
        surface.draw_plot(&EmbeddingPlot {
            embedding: &embedding,
            point_colors: &point_colors,
            frequencies: &frequencies,
            selection_mask: None,
            labels: &labels,
            level_names: &[],
            zoom: Zoom::default(),
        });
    });
    view! {
        <section class="headline"><h2>{pluralize(row_count, "new row")}" from "{name}</h2>{render_notes(describe_items(&notices))}
            <p class="prompt"><button on:click=move |_| app.open_predicted_table(sheet.clone())>"Explore these groups"</button>"Compare their profiles and outcomes with those of the original table."</p>
        </section>
        <div class="cluster-overview">
            <figure class="embedding-panel">
                <div class="plot-container embedding-viewport">{plot_widget.render_canvas(|| "A map of the new rows. The table gives each group's share.".to_owned())}</div>
                <figcaption class="secondary-text">{embedding_kind.format_title()}". Grey points are far from every group. "{plot_widget.render_save_buttons("new-rows".to_owned())}</figcaption>
            </figure>
            {render_panel("Group sizes, now and originally", "A large change suggests that the table should be clustered again.", proportions_table)}
        </div>
        {render_transitions_panel(&summary)}
    }
}

fn render_transitions_panel(summary: &PredictionSummary) -> Option<impl IntoView + use<>> {
    const MAX_LISTED_ROWS: usize = 100;
    let (migration_table, mut moved_rows) =
        tables::build_migration_table(summary).zip(tables::build_migrated_entity_table(summary))?;
    let (full_text, is_truncated) =
        (format_tsv(moved_rows.iter_text_rows()), moved_rows.rows.len() > MAX_LISTED_ROWS);
    moved_rows.rows.truncate(MAX_LISTED_ROWS);
    let content = view! {
        {render_copyable_table("Moves", render_html_table("numeric-table", migration_table))}
        {render_scroll_area("Who moved", render_html_table("migration-table", moved_rows))}
        {render_copy_button("who moved", move || full_text.clone())}
        {is_truncated.then(|| view! { <p class="secondary-text">"Copy includes the remaining rows."</p> })}
    };
    Some(render_panel(
        "Who moved, who is new and who has left",
        "Rows are matched by their identifier with the table that the model was fitted on.",
        content,
    ))
}
