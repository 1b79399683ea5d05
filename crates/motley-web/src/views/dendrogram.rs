//! The dendrogram of a hierarchical method.

use leptos::prelude::*;
use motley_analysis::session::query::GetDendrogramQuery;
use motley_analysis::settings::MethodId;
use motley_report::presentation::tables;

use super::workspace::Workspace;
use crate::widgets::{PlotWidget, render_panel, render_text_alternative};

/// Renders the dendrogram of `method`, or nothing if the method has none.
pub fn render_dendrogram_panel(
    Workspace { app, screen, .. }: Workspace,
    method: MethodId,
) -> impl IntoView {
    let predictions_id =
        Memo::new(move |_| Some(app.report.read().get_clusters(method)?.predictions.id()));
    let tree =
        app.create_query_signal(move || predictions_id.get().map(|_| GetDendrogramQuery(method)));
    move || {
        let root = tree.get()?;
        let text_table = tables::build_dendrogram_table(&root);
        let plot_widget =
            PlotWidget::new(screen, RwSignal::default(), move |surface| surface.draw_plot(&root));
        Some(render_panel(
            "Dendrogram",
            "Similar rows are joined near the bottom, and different ones near the top. A long vertical line marks a distinct group.",
            view! {
                <div class="plot-container dendrogram">{plot_widget.render_canvas(|| "The top of the tree. Its joins follow as a table.".to_owned())}</div>
                {plot_widget.render_save_buttons("tree".to_owned())}
                {render_text_alternative("Dendrogram", Memo::new(move |_| text_table.clone()))}
            },
        ))
    }
}
