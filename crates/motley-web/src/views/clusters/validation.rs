//! Cluster validation: stability under resampling, agreement with other methods and the methods
//! paragraph.

use leptos::prelude::*;
use motley_report::export::MethodsParagraphQuery;
use motley_report::plot::format_css_color;
use motley_report::presentation::Term;
use motley_report::presentation::{StabilityRating, describe_method_agreement, summarize_evidence};

use super::context::ClusterContext;
use super::{comparison, evidence};
use crate::views::workspace::Workspace;
use crate::widgets::{render_copy_button, render_meter, render_panel, render_panel_with_terms};

/// Renders the validation panels for the displayed clustering.
pub fn render_validation_section(workspace: Workspace, context: ClusterContext) -> impl IntoView {
    let report = context.app.report;
    let render_stability_item = move |cluster: usize| {
        let get_stability = move || context.clusters.read().as_ref()?.get_stability(cluster);
        let get_css_color = move || {
            format_css_color(
                context.screen.theme.get().get_palette_color(context.get_color_index(cluster)),
            )
        };
        view! {
            <li style=("--cluster-color", get_css_color)>
                {context.render_cluster_label(cluster)}
                {move || render_meter(get_stability().unwrap_or(0.0))}
                <span>{move || get_stability().map_or("not measured".to_owned(), |jaccard| StabilityRating::new(jaccard).text)}</span>
            </li>
        }
    };
    let findings = Memo::new(move |_| describe_method_agreement(&report.read()));
    let is_done = Memo::new(move |_| context.app.is_done());
    let paragraph = context.app.create_query_signal(move || {
        is_done.get().then_some(MethodsParagraphQuery(context.method))
    });
    view! {
        <p class="panel verdict">{move || summarize_evidence(&report.read())}</p>
        <div class="two-columns">
            {evidence::render_evidence_plot(workspace)}
            {render_panel_with_terms(
                "Are they stable?",
                "The clustering was repeated on random samples of the rows. A full bar means that the same group was found every time.", &[Term::STABILITY],
                view! { <ul class="stability-list">{(0..context.cluster_count).map(render_stability_item).collect_view()}</ul> },
            )}
            {render_panel(
                "Do other methods agree?",
                "Groups that several methods find are more credible. The Compare tab shows each method's result.",
                move || findings.get().into_iter().map(|finding| view! { <p class="finding">{finding}</p> }).collect_view(),
            )}
        </div>
        {(context.cluster_count > 1).then(|| comparison::render_contingency_table_panel(context))}
        {render_panel(
            "Methods",
            "A description of the analysis, to copy into a paper.",
            view! { <p class="methods-paragraph">{paragraph}</p>{render_copy_button("the methods", move || paragraph.get().unwrap_or_default())} },
        )}
    }
}
