//! The Groups view: the selected clustering, its embedding and the features that distinguish each
//! cluster.

mod cards;
mod changes;
mod class_model;
mod cluster_count;
mod comparison;
mod context;
mod dismissal;
mod editing;
mod embedding;
mod evidence;
mod headline;
mod measures;
mod profiles;
mod prompts;
mod row_card;
mod rows;
mod rules;
mod solutions;
mod study;
mod tables;
mod unmatched_names;
mod validation;
mod view_state;

use leptos::prelude::*;
use motley_analysis::session::query::RowSelection;

use self::context::ClusterContext;
use self::view_state::{DetailSection, ViewState};
use super::workspace::Workspace;
use crate::engine::RunPhase;
use crate::widgets::render_deferred;

const SECTION_TABS: [(DetailSection, &str); 10] = [
    (DetailSection::Profiles, "Who are they?"),
    (DetailSection::Solutions, "Alternatives"),
    (DetailSection::ClusterCount, "Why this many?"),
    (DetailSection::Validation, "Can I trust them?"),
    (DetailSection::Rows, "Rows"),
    (DetailSection::Rules, "Rules"),
    (DetailSection::ClassModel, "Model"),
    (DetailSection::Crosstabs, "Crosstabs"),
    (DetailSection::TableOne, "Table 1"),
    (DetailSection::TypingTool, "Typing tool"),
];

/// Renders the Groups view.
pub fn render_clusters_view(workspace: Workspace) -> impl IntoView {
    let app = workspace.app;
    let selected_method = Memo::new(move |_| workspace.get_selected_method());
    let clusters =
        Memo::new(move |_| app.report.read().get_clusters(selected_method.get()?).cloned());
    // The body is rebuilt only when the assignment of rows to clusters changes.
    let assignment_key = Memo::new(move |_| {
        clusters
            .read()
            .as_ref()
            .map(|clusters| (clusters.predictions.clone(), clusters.sizes.len()))
    });
    let (view_state, selection) = (ViewState::default(), RwSignal::default());
    let render_current_body = move || {
        match selected_method.get().zip(assignment_key.get()) {
        Some((method, (_, cluster_count))) => {
            *selection.write_untracked() = RowSelection::All;
            render_body(workspace, ClusterContext::new(workspace, method, clusters, cluster_count, view_state, selection)).into_any()
        }
        None => view! { <div class="pending-cards" hidden=move || app.report.read().results.is_empty()></div> }.into_any(),
    }
    };
    // These sections change the clustering, so they are rendered outside the body to survive the
    // rebuild.
    let [is_cluster_count_section, is_solutions_section] =
        [DetailSection::ClusterCount, DetailSection::Solutions]
            .map(|section| Memo::new(move |_| view_state.section.get() == section));
    let select_rows = Callback::new(move |rows| {
        selection.set(rows);
        view_state.show_section(DetailSection::Rows);
    });
    view! {
        <div class="result">
            {headline::render_headline(app, selected_method, clusters)}
            <div class="prompts">
                {solutions::render_solution_shortcuts(workspace)}
                {prompts::render_prompts(app, view_state.response_style)}
                {editing::render_edit_list(app)}
            </div>
            {render_current_body}
            {move || is_cluster_count_section.get().then(|| cluster_count::render_cluster_count_section(workspace, select_rows))}
            {move || is_solutions_section.get().then(|| solutions::render_solutions_panel(workspace))}
        </div>
    }
}

fn render_body(workspace: Workspace, context: ClusterContext) -> impl IntoView {
    let ViewState { section, section_tabs, .. } = context.view_state;
    let render_section_button = move |(target, title): (DetailSection, &'static str)| {
        let is_hidden = move || {
            target == DetailSection::ClassModel
                && !context.method.has_likelihood
                && section.get() != target
        };
        view! { <button hidden=is_hidden aria-current=move || (section.get() == target).then_some("true") on:click=move |_| context.view_state.show_section(target)>{title}</button> }
    };
    let has_multiple_clusters = context.cluster_count > 1;
    // Defer the pairwise comparison until the run ends, so that it does not compete with the
    // verdict for a core.
    let has_run_ended = Memo::new(move |previous| {
        previous == Some(&true) || !matches!(*context.app.phase.read(), RunPhase::Running(_))
    });
    let render_pairwise_comparison = move || {
        let should_render = context.cluster_count > 2 && has_run_ended.get();
        should_render.then(|| render_deferred(move || comparison::render_pairwise_panel(context)))
    };
    let render_section = move || {
        match section.get() {
        DetailSection::Profiles => view! {
            {study::render_replication_panel(context)}
            {has_multiple_clusters.then(|| render_deferred(move || profiles::render_profiles_panel(context)))}
            {study::render_survival_panel(context)}
            {render_deferred(move || profiles::render_profile_lines(context))}
            {render_deferred(move || changes::render_changes_panel(context))}
            {render_pairwise_comparison}
        }
        .into_any(),
        DetailSection::ClusterCount | DetailSection::Solutions => ().into_any(),
        DetailSection::Validation => validation::render_validation_section(workspace, context).into_any(),
        DetailSection::Rows => rows::render_rows_panel(context).into_any(),
        DetailSection::Rules => rules::render_rules_panel(context).into_any(),
        DetailSection::ClassModel if context.method.has_likelihood => class_model::render_class_model_panels(context).into_any(),
        DetailSection::ClassModel => view! { <p>"Only the groupings “Latent class” and “Mixture” have a model to report."</p> }.into_any(),
        DetailSection::Crosstabs => tables::render_crosstabs_panel(context).into_any(),
        DetailSection::TableOne => tables::render_table_one_panel(context).into_any(),
        DetailSection::TypingTool => tables::render_typing_tool_panel(context).into_any(),
    }
    };
    study::watch_response_style(context);
    dismissal::close_cards_on_escape(context);
    view! {
        <div class="cards">{unmatched_names::render_unmatched_names(context)}{cards::render_cards(context, context.view_state.sort_key)}</div>
        <div class="embedding-column">{render_deferred(move || embedding::render_embedding_plot(context, context.view_state.embedding_choices))}</div>
        {solutions::render_target_evaluation(workspace)}
        <nav class="section-tabs" aria-label="Sections" node_ref=section_tabs>{SECTION_TABS.map(render_section_button)}</nav>
        {render_section}
    }
}
