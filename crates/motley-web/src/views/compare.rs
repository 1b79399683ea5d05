//! The Compare view: each method's embedding and scores, and the agreement between methods.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::scheduler::JobError;
use motley_analysis::session::{ClusteringSummary, Notice};
use motley_analysis::settings::MethodId;
use motley_report::plot::{ColorMapping, EmbeddingPlot, Legend, WithLegend, Zoom};
use motley_report::presentation::Term;
use motley_report::presentation::{
    MethodFamily, build_method_families, describe_class_agreement, describe_method_agreement,
    tables,
};
use motley_report::text::{Title, describe_items, format_score, format_thousands, pluralize};

use super::dendrogram;
use super::legend::render_legend;
use super::workspace::Workspace;
use crate::widgets::{
    PlotWidget, render_deferred, render_field, render_heatmap_table, render_notes, render_panel,
    render_panel_with_terms, render_placeholder, render_select,
};

/// The first methods are those of "The Ultimate Guide for Clustering Mixed Data".
const ARTICLE_METHOD_COUNT: usize = 8;

/// Renders the Compare view.
pub fn render_compare_view(workspace: Workspace) -> impl IntoView {
    let Workspace { app, screen, .. } = workspace;
    app.prioritize_background_jobs();
    let should_color_by_class = RwSignal::new(false);
    let classes = Memo::new(move |_| app.report.read().classes.clone());
    let class_colors = Memo::new(move |_| {
        classes
            .get()
            .filter(|_| should_color_by_class.get())
            .map(|classes| ColorMapping::from_classes(&classes))
    });
    let get_color_options = move || {
        let classes =
            classes.get().map(|classes| (true, format!("Known classes: {}", classes.column)));
        [(false, "Group".to_owned())].into_iter().chain(classes).collect()
    };
    let color_menu = render_select(
        "Colour by",
        get_color_options,
        move || class_colors.read().is_some(),
        move |is_enabled| should_color_by_class.set(is_enabled),
    );
    let list_methods =
        move || app.report.read().results.iter().map(|result| result.method).collect_vec();

    let hierarchical_method =
        Memo::new(move |_| list_methods().into_iter().find(|method| method.has_dendrogram));
    let findings = Memo::new(move |_| describe_method_agreement(&app.report.read()));
    let scores = Memo::new(move |_| tables::build_score_table(&app.report.read()));
    let agreement = Memo::new(move |_| tables::build_agreement_table(&app.report.read()));
    let pending_method_count = Memo::new(move |_| app.report.read().count_pending_methods());
    let render_progress = move || {
        let (pending_count, total_count) = (pending_method_count.get(), list_methods().len());
        (pending_count > 0 && app.is_done()).then(|| {
            view! {
                <div class="progress">
                    <progress aria-label="Methods compared" value=total_count - pending_count max=total_count></progress>
                    <p class="progress-label">{pluralize(pending_count, "method")}" remaining"</p>
                </div>
            }
        })
    };
    let is_sampled = move || {
        let report = app.report.read();
        report.results.iter().any(|result| result.is_comparison_only)
            && report.notices.iter().any(|notice| matches!(notice, Notice::Sampled { .. }))
    };
    view! {
        {render_progress}
        {move || describe_class_agreement(&app.report.read()).map(|text| view! { <p class="panel verdict">{text}</p> })}
        {render_families_panel(workspace)}
        <section class="panel findings" hidden=move || findings.read().is_empty()>
            <h2>"Agreement with your groups"</h2>
            {move || findings.get().into_iter().map(|finding| view! { <p class="finding">{finding}</p> }).collect_view()}
        </section>
        <section>
            <div class="section-header">
                <div>
                    <h2>"Every method's groups"</h2>
                    <p class="secondary-text">"Matching groups have the same colour on every map."
                        {move || is_sampled().then_some(" They are compared on the sample, so their sizes are estimates until you use them.")}</p>
                </div>
                {render_field("Colour by", color_menu)}
            </div>
            {move || class_colors.read().as_ref().map(|color_mapping| render_legend(color_mapping, screen))}
            <div class="maps" aria-busy=move || (pending_method_count.get() > 0).to_string()>
                <For each=list_methods key=|method| *method children=move |method| render_deferred(move || render_method_card(workspace, method, class_colors)) />
            </div>
        </section>
        {render_panel_with_terms(
            "Scores",
            "How compact and how far apart each method's groups are. These scores favour round groups, so they can mislead.", &[Term::SILHOUETTE, Term::DAVIES_BOULDIN, Term::CALINSKI_HARABASZ, Term::ARI, Term::AMI, Term::SAMPLE],
            render_deferred(move || render_heatmap_table(screen, "Scores", scores)),
        )}
        {render_panel(
            "Agreement",
            "The adjusted Rand index (ARI) of each pair of methods: 1 means identical groups, and 0 means no more agreement than chance.",
            render_deferred(move || render_heatmap_table(screen, "Agreement", agreement)),
        )}
        {move || Some(dendrogram::render_dendrogram_panel(workspace, hierarchical_method.get()?))}
    }
}

/// Renders the families of methods that found similar clusters, and the preset of the article's methods.
fn render_families_panel(workspace: Workspace) -> impl IntoView {
    let app = workspace.app;
    let families = Memo::new(move |_| build_method_families(&app.report.read()));
    let render_family = move |MethodFamily { representative, members, description }| {
        let titles = members.iter().map(|method: &MethodId| method.title).collect_vec();
        let is_selected =
            move || workspace.get_selected_method().is_some_and(|method| members.contains(&method));
        let control = move || {
            match is_selected() {
            true => view! { <span class="badge" data-grade="good">"includes the method in use"</span> }.into_any(),
            false => view! { <button class="link" on:click=move |_| workspace.select_method(representative)>"Use "{representative.title}</button> }.into_any(),
        }
        };
        view! { <li><strong>{description}</strong><span class="secondary-text">{titles.join(" · ")}</span>{control}</li> }
    };
    let compare_article_methods = move |_| {
        let selected_method = untrack(|| workspace.get_selected_method());
        app.update_settings(|settings| {
            let is_kept = |method: &MethodId| {
                *method == MethodId::RECOMMENDED || Some(*method) == selected_method
            };
            let article_methods = MethodId::listed().take(ARTICLE_METHOD_COUNT);
            settings.methods =
                MethodId::all().filter(is_kept).chain(article_methods).sorted().dedup().collect();
            settings.set_answer(selected_method.unwrap_or(MethodId::RECOMMENDED));
        });
    };
    let content = view! {
        <ul class="families">{move || families.get().into_iter().map(render_family).collect_view()}</ul>
        <button on:click=compare_article_methods>"Compare only the eight methods of “The Ultimate Guide for Clustering Mixed Data”"</button>
    };
    render_panel(
        "Methods with similar results",
        "Methods that found similar groups are listed together. Their maps and scores follow.",
        content,
    )
}

fn render_method_card(
    workspace: Workspace,
    method: MethodId,
    class_colors: Memo<Option<ColorMapping>>,
) -> impl IntoView {
    let Workspace { app, screen, .. } = workspace;
    let clusters = Memo::new(move |_| {
        let report = app.report.read();
        report
            .results
            .iter()
            .find(|result| result.method == method)
            .map_or(Err(JobError::Pending), |result| result.clusters.clone())
    });
    let embedding = Memo::new(move |_| {
        app.report
            .read()
            .embeddings
            .get(&method.embedding)
            .cloned()
            .unwrap_or(Err(JobError::Pending))
    });
    let point_data = Memo::new(move |_| {
        app.report.with(|report| (report.points.clone(), report.level_names.clone()))
    });
    let color_mapping = Memo::new(move |_| {
        class_colors
            .get()
            .or_else(|| clusters.read().as_ref().ok().map(ColorMapping::from_clusters))
    });

    let format_description = move || match &*clusters.read() {
        Ok(clusters) => format!(
            "{}: groups of {} rows",
            method.title,
            clusters.sizes.iter().map(|&size| format_thousands(size)).join(", ")
        ),
        Err(_) => format!("{}: no groups yet", method.title),
    };
    let plot_widget = PlotWidget::new(screen, RwSignal::default(), move |surface| {
        let (Ok(embedding), (Some(points), level_names), Some(color_mapping)) =
            (embedding.get(), point_data.get(), &*color_mapping.read())
        else {
            return;
        };
        let plot = EmbeddingPlot {
            embedding: &embedding,
            point_colors: &color_mapping.point_colors,
            frequencies: &points.frequencies,
            selection_mask: None,
            labels: &[],
            level_names: level_names.as_deref().map_or(&[], Vec::as_slice),
            zoom: Zoom::default(),
        };
        surface.draw_plot(&WithLegend(
            &plot,
            if surface.is_export { &color_mapping.legend } else { &Legend::None },
        ));
    });
    let job_error = Memo::new(move |_| clusters.get().err().or(embedding.get().err()));
    let get_elapsed_seconds = move || {
        Some(clusters.read().as_ref().ok()?.elapsed_seconds + app.preparation_seconds.get())
    };
    let is_selected_method = Memo::new(move |_| workspace.get_selected_method() == Some(method));
    let render_selection_control = move || {
        match is_selected_method.get() {
        true => view! { <span class="badge" data-grade="good">"in use"</span> }.into_any(),
        false => view! { <button class="link" aria-label=format!("Use these groups: {}", method.title) on:click=move |_| workspace.select_method(method)>"Use these groups"</button> }.into_any(),
    }
    };
    view! {
        <figure class="method-card" data-method=method.name data-seconds=get_elapsed_seconds>
            <figcaption>
                <strong title=method.summary>{method.title}</strong>
                <span class="secondary-text">{move || clusters.read().as_ref().ok().map(|clusters| format_method_statistics(method, clusters))}</span>
            </figcaption>
            <div class="plot-container" title=method.embedding.format_title()>{plot_widget.render_canvas(format_description)}{move || job_error.get().map(render_placeholder)}</div>
            <p class="secondary-text">{plot_widget.render_save_buttons(format!("map-{}", method.name))}{render_selection_control}</p>
            {move || clusters.get().ok().map(|clusters| render_notes(describe_items(&clusters.notices)))}
        </figure>
    }
}

fn format_method_statistics(method: MethodId, clusters: &ClusteringSummary) -> String {
    let resolved_parameters = tables::list_resolved_parameters(method, clusters)
        .into_iter()
        .map(|(name, value)| format!("parameter {name}: {value}"));
    let ari = clusters
        .class_agreement
        .as_ref()
        .map(|classes| format!("ARI {}", format_score(Some(classes.ari))));
    [pluralize(clusters.sizes.len(), "group")]
        .into_iter()
        .chain(resolved_parameters)
        .chain(ari)
        .join(" · ")
}
