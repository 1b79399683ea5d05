//! The report of a latent class or mixture model: its fit table, parameters and posteriors.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::query::EstimateClassParametersQuery;
use motley_report::plot::ProfilePlot;
use motley_report::presentation::Term;
use motley_report::presentation::{
    ShadedTable, build_fit_table, build_item_plot, build_item_table, build_posterior_table,
};

use super::context::ClusterContext;
use crate::widgets::{
    PlotWidget, render_checkbox, render_copyable_table, render_html_table, render_panel,
    render_panel_with_terms,
};

/// Renders the panels of the selected method, which must have a likelihood.
pub fn render_class_model_panels(context: ClusterContext) -> impl IntoView {
    let app = context.app;
    app.prioritize_background_jobs();
    let fit_table = Memo::new(move |_| build_fit_table(&app.report.read().fit_table));
    let parameters =
        app.create_query_signal(move || Some(EstimateClassParametersQuery(context.method)));
    let render_table = |name: &'static str, table: ShadedTable| {
        render_copyable_table(name, render_html_table("numeric-table", table))
    };
    let test_checkbox = render_checkbox(
        "Run the bootstrap likelihood-ratio test, which can take minutes",
        move || app.settings.read().blrt,
        move |is_checked| app.update_settings(|settings| settings.blrt = is_checked),
    );
    let render_fit_table = move || match fit_table.get() {
        table if table.rows.is_empty() => {
            view! { <p role="status">"Fitting each number of classes…"</p> }.into_any()
        }
        table => render_table("Model fit", table).into_any(),
    };

    let block = Memo::new(move |_| parameters.read().as_ref().map(build_item_plot));
    let plot_widget = PlotWidget::new(context.screen, RwSignal::default(), move |surface| {
        if let Some(block) = &*block.read() {
            let colors = (0..context.cluster_count)
                .map(|cluster| context.get_color_index(cluster))
                .collect_vec();
            surface.draw_plot(&ProfilePlot { block, color_indices: &colors });
        }
    });
    let get_css_height = move || {
        Some(format!(
            "{}px",
            ProfilePlot { block: block.read().as_ref()?, color_indices: &[] }.compute_height()
        ))
    };
    let items = view! {
        <p class="legend">{(0..context.cluster_count).map(|cluster| context.render_cluster_label(cluster)).collect_view()}</p>
        <p class="secondary-text">{move || block.get().map(|block| block.title)}</p>
        <div class="plot-container profile-lines" style:height=get_css_height>{plot_widget.render_canvas(|| "A line for each class. The table below has the same figures.".to_owned())}</div>
        {plot_widget.render_save_buttons("class-parameters".to_owned())}
        {move || parameters.read().as_ref().map(|parameters| render_table("Class parameters", build_item_table(parameters)))}
    };
    let posteriors = move || {
        parameters
            .read()
            .as_ref()
            .map(|parameters| render_table("Average posteriors", build_posterior_table(parameters)))
    };
    view! {
        {render_panel_with_terms("Model fit", "Each class of the model is one group. Lower AIC and BIC are better.", &[Term::LOG_LIKELIHOOD, Term::BIC, Term::AIC, Term::ENTROPY, Term::BOOTSTRAP_P], view! { {render_fit_table}{test_checkbox} })}
        <div hidden=move || parameters.read().is_none()>
            {render_panel("Class parameters", "The probability of each answer, and the mean of each number, in each class.", items)}
            {render_panel("Average posteriors", "For the rows of each class, their mean probability of belonging to each class.", posteriors)}
        </div>
    }
}
