//! Panels for surveys and trials: response style, survival curves and replication of a saved
//! model's clusters.

use itertools::Itertools;
use leptos::prelude::*;
use motley_report::plot::SurvivalPlot;
use motley_report::presentation::Term;
use motley_report::presentation::{
    ReplicationQuery, ReplicationReport, find_response_style_notice, tables,
};
use motley_report::text::{describe_log_rank_test, describe_survival_event};

use super::context::ClusterContext;
use crate::widgets::{
    PlotWidget, render_copyable_table, render_html_table, render_panel_with_terms,
    render_text_alternative,
};

/// Keeps [`ViewState::response_style`](super::view_state::ViewState::response_style) up to date.
pub fn watch_response_style(context: ClusterContext) {
    Effect::new(move || {
        let settings = context.app.settings.read();
        let explanation = context.explanation.get();
        let notice = explanation.and_then(|found| find_response_style_notice(&found, &settings));
        context.view_state.response_style.set(notice);
    });
}

/// Renders each cluster's Kaplan–Meier curve and the at-risk table, if a survival endpoint is set.
pub fn render_survival_panel(context: ClusterContext) -> impl IntoView {
    let has_survival = Memo::new(move |_| {
        context.explanation.get().is_some_and(|explanation| explanation.survival.is_some())
    });
    let render_content = move || {
        let get_colors = move || {
            (0..context.cluster_count).map(|cluster| context.get_color_index(cluster)).collect_vec()
        };
        let plot_widget = PlotWidget::new(context.screen, RwSignal::default(), move |surface| {
            if let Some(explanation) = context.explanation.get()
                && let Some(survival) = &explanation.survival
            {
                surface.draw_plot(&SurvivalPlot {
                    survival,
                    clusters: &explanation.clusters,
                    color_indices: &get_colors(),
                });
            }
        });
        let format_test_result = move || {
            let explanation = context.explanation.get()?;
            explanation.survival.as_ref().map(|survival| {
                format!(
                    "The event is {}. {}",
                    describe_survival_event(survival),
                    describe_log_rank_test(survival)
                )
            })
        };
        let at_risk_table = Memo::new(move |_| {
            context
                .explanation
                .get()
                .and_then(|explanation| tables::build_at_risk_table(&explanation))
                .unwrap_or_default()
        });
        let content = view! {
            <p class="finding">{format_test_result}</p>
            <p class="legend">{(0..context.cluster_count).map(|cluster| context.render_cluster_label(cluster)).collect_view()}</p>
            <div class="plot-container survival" style:height=format!("{}px", SurvivalPlot::compute_height(context.cluster_count))>
                {plot_widget.render_canvas(|| "A survival curve for each group. The same figures follow as a table.".to_owned())}
            </div>
            {plot_widget.render_save_buttons("survival".to_owned())}
            {render_text_alternative("Survival", at_risk_table)}
        };
        render_panel_with_terms(
            "Survival",
            "The percentage of each group that has not yet had the event (Kaplan–Meier), with its 95% interval. Survival was not used for clustering.",
            &[Term::LOG_RANK, Term::CONFIDENCE_INTERVAL],
            content,
        )
    };
    move || has_survival.get().then(render_content)
}

/// Renders a comparison of a saved model's clusters in its training table and in the open table.
pub fn render_replication_panel(context: ClusterContext) -> impl IntoView {
    let replication = context.app.create_query_signal(|| Some(ReplicationQuery));
    move || {
        let ReplicationReport { findings, table, .. } = replication.get()?;
        let content = view! {
            {findings.into_iter().map(|finding| view! { <p class="finding">{finding}</p> }).collect_view()}
            {render_copyable_table("Both tables", render_html_table("numeric-table full-width replication", table))}
        };
        Some(render_panel_with_terms(
            "Comparison with the original table",
            "The saved model's groups in the table that it was fitted on, and in this one.",
            &[Term::SMD, Term::ARI],
            content,
        ))
    }
}
