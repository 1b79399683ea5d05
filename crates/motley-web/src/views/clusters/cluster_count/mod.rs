//! Evidence for the number of clusters: the scores for each k, and how clusters split from one k to
//! the next.

mod snapshots;

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::query::{GetClusterFlowQuery, RowSelection};
use motley_report::plot::AlluvialPlot;
use motley_report::presentation::Term;
use motley_report::presentation::{ShadedCell, ShadedTable, explain_cluster_count, tables};

use crate::views::dendrogram;
use crate::views::workspace::Workspace;
use crate::widgets::{
    PlotWidget, render_copyable_table, render_panel, render_panel_with_terms, render_scroll_area,
    render_text_alternative,
};

/// Renders the scores by k, the flow diagram, the dendrogram and the snapshot comparison.
/// `select_rows` is called when the user selects rows in that comparison.
pub fn render_cluster_count_section(
    workspace: Workspace,
    select_rows: Callback<RowSelection>,
) -> impl IntoView {
    workspace.app.prioritize_background_jobs();
    let selected_method = Memo::new(move |_| workspace.get_selected_method());
    view! { {render_scores_by_k(workspace)}{render_flow_panel(workspace)}{move || Some(dendrogram::render_dendrogram_panel(workspace, selected_method.get()?))}{snapshots::render_snapshots_panel(workspace, select_rows)} }
}

fn render_scores_by_k(Workspace { app, .. }: Workspace) -> impl IntoView {
    // Keep the previous rows while the next result is pending, so that the clicked row keeps the
    // focus.
    let score_table = Memo::new(move |previous: Option<&ShadedTable>| {
        let report = app.report.read();
        let score_table = tables::build_k_score_table(&report.scores_over_k, report.k_criterion);
        previous.filter(|_| score_table.rows.is_empty()).cloned().unwrap_or(score_table)
    });
    let format_sentence = move || explain_cluster_count(&app.report.read(), app.settings.read().k);
    let render_headers = move || {
        let render_header = |[name, direction]: [String; 2]| view! { <th scope="col">{name}" "<span class="secondary-text">{direction}</span></th> };
        score_table.get().headers.into_iter().map(render_header).collect_view()
    };
    let render_row = move |name: String| {
        let k = name.parse().ok();
        let is_shown = move || app.settings.read().k.or(app.report.read().k_before_edits) == k;
        let is_preferred = move || app.report.read().preferred_k == k;
        let select_k = move |_| {
            app.update_settings_immediately(|settings| {
                settings.k = k.filter(|_| !untrack(is_preferred))
            })
        };
        let render_cell = |ShadedCell { text, shade, is_best }| {
            view! { <td style=("--heatmap-intensity", format!("{shade:.2}")) class:best=is_best>{text}</td> }
        };
        let label = format!("Show {name} groups");
        let row_name = name.clone();
        let render_cells = move || {
            let entry = score_table.get().rows.into_iter().find(|(name, _)| *name == row_name);
            entry.map(|(_, cells)| cells.into_iter().map(render_cell).collect_view())
        };
        view! {
            <tr class:selected=is_shown on:click=select_k>
                <th scope="row">
                    <button class="link" aria-label=label aria-pressed=move || is_shown().to_string()>{name}</button>
                    {move || is_preferred().then(|| view! { " "<span class="badge" data-grade="good">"Motley's choice"</span> })}
                </th>
                {render_cells}
            </tr>
        }
    };
    let list_row_names =
        move || score_table.get().rows.into_iter().map(|(name, _)| name).collect_vec();
    let content = view! {
        <p class="finding">{format_sentence}</p>
        {render_copyable_table("Scores over k", view! {
            <table class="numeric-table k-scores">
                <thead><tr><th scope="col">"Groups"</th>{render_headers}</tr></thead>
                <tbody><For each=list_row_names key=String::clone children=render_row /></tbody>
            </table>
        })}
    };
    render_panel_with_terms(
        "How many groups",
        "Click a row to use that number of groups. Stronger shading marks better values.",
        &[Term::SILHOUETTE, Term::STABILITY, Term::BIC, Term::ENTROPY, Term::K_SCORE, Term::SAMPLE],
        content,
    )
}

fn render_flow_panel(Workspace { app, screen, .. }: Workspace) -> impl IntoView {
    let cache_key = Memo::new(move |_| {
        let report = app.report.read();
        Some((
            report.completed_sweep_count,
            report.get_clusters(report.selected_method?)?.predictions.id(),
        ))
    });
    let response = app.create_query_signal(move || cache_key.get().map(|_| GetClusterFlowQuery));
    let stages = Memo::new(move |previous: Option<&Vec<_>>| {
        response.get().or(previous.cloned()).unwrap_or_default()
    });
    let selected_k = Memo::new(move |_| app.report.read().k_before_edits);
    let get_css_length = move |axis: usize| {
        format!(
            "{}px",
            AlluvialPlot { stages: &stages.read(), selected_k: None }.compute_size()[axis]
        )
    };
    let plot_widget = PlotWidget::new(screen, RwSignal::default(), move |surface| {
        surface.draw_plot(&AlluvialPlot { stages: &stages.read(), selected_k: selected_k.get() });
    });
    let content = view! {
        <div class="plot-container alluvial-plot" style:min-width=move || get_css_length(0) style:height=move || get_css_length(1)>
            {plot_widget.render_canvas(|| "How the groups divide. The same figures follow as a table.".to_owned())}
        </div>
    };
    render_panel(
        "How the groups divide",
        "Each column is one number of groups, and the bands show where the rows go when a group is added.",
        view! { {render_scroll_area("The flow of rows", content)}{plot_widget.render_save_buttons("flow".to_owned())}{render_text_alternative("The flow", Memo::new(move |_| tables::build_flow_table(&stages.read())))} },
    )
}
