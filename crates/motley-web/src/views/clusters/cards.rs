//! Summary cards for each cluster and for the current selection.

use leptos::prelude::*;
use motley_analysis::session::Notice;
use motley_analysis::session::query::{
    ExcludeRowsQuery, ListTypicalAnswersQuery, ProfileSelectionQuery, RowSelection,
};
use motley_cluster::labels::Label;
use motley_report::plot::format_css_color;
use motley_report::presentation::{
    ClusterCard, FeatureLine, StabilityGrade, StabilityRating, Term,
};
use motley_report::text::describe_notice;
use web_sys::Element;

use super::context::ClusterContext;
use super::view_state::{DetailSection, SortKey};
use super::{editing, measures, row_card};
use crate::widgets::{render_definitions, render_meter, scroll_into_view_on_mount};

/// The number of distinguishing features on a closed card, by the number of clusters. With more
/// clusters there are none, so that all cards fit on the screen.
const CLOSED_FEATURE_COUNTS: [usize; 5] = [0, 0, 3, 2, 1];
const CARD_TERMS: [Term; 6] = [
    Term::NAME,
    Term::STABILITY,
    Term::REPRODUCIBILITY,
    Term::P_VALUE,
    Term::EFFECT,
    Term::CONFIDENCE_INTERVAL,
];

/// Renders the row and selection cards, followed by one card per cluster sorted by `sort_key`.
pub fn render_cards(context: ClusterContext, sort_key: RwSignal<SortKey>) -> impl IntoView {
    view! {
        {row_card::render_row_card(context, false)}
        {render_selection_card(context)}
        <div class="card-grid">
            <For each=move || measures::sort_clusters(context, sort_key) key=|cluster| *cluster children=move |cluster| render_cluster_card(context, cluster) />
        </div>
        {render_outlier_prompt(context)}
        <div class="card-footer">{measures::render_sort_menu(context, sort_key)}{render_definitions(&CARD_TERMS)}</div>
    }
}

fn render_outlier_prompt(context: ClusterContext) -> impl IntoView {
    let outlier_count = Memo::new(move |_| context.get_outlier_count());
    move || {
        Some(view! {
            <p class="prompt outliers">
                {describe_notice(&Notice::OutlierCount(outlier_count.get()?), &context.app.get_row_noun())}
                <button class="link" on:click=move |_| context.selection.set(RowSelection::Outliers)>"Select them"</button>
            </p>
        })
    }
}

fn render_cluster_card(context: ClusterContext, cluster: usize) -> impl IntoView {
    let get_cluster_selection = move || RowSelection::Cluster(cluster as Label);
    let is_selected = move || context.selection.read() == get_cluster_selection();
    let toggle_selection = move |_| {
        context.selection.set(if is_selected() {
            RowSelection::All
        } else {
            get_cluster_selection()
        })
    };
    let card = Memo::new(move |_| {
        let explanation = context.explanation.get()?;
        Some(ClusterCard::new(explanation.clusters.get(cluster)?, &explanation))
    });
    let get_size_text = move || Some(card.read().as_ref()?.size.clone());
    let is_expanded = Memo::new(move |_| is_selected());
    let render_content = move || {
        let card = card.get()?;
        Some(if is_expanded.get() {
            render_cluster_profile(card).into_any()
        } else {
            render_collapsed_card(card, context.cluster_count).into_any()
        })
    };
    let select_on_click = move |event: leptos::ev::MouseEvent| {
        if !is_selected()
            && event_target::<Element>(&event).closest("button, input, details") == Ok(None)
        {
            context.selection.set(get_cluster_selection());
        }
    };
    let tag = untrack(|| context.get_cluster_tag(cluster));
    let get_css_color = move || {
        format_css_color(
            context.screen.theme.get().get_palette_color(context.get_color_index(cluster)),
        )
    };
    view! {
        <article class="card" data-cluster=untrack(|| context.get_cluster_tag(cluster)) class:selected=is_selected style=("--cluster-color", get_css_color) on:click=select_on_click>
            {render_editable_title(context, cluster)}
            <p class="card-statistics">
                <span><span class="size">{get_size_text}</span>" "{move || render_stability_badge(context, cluster)}</span>
                <button class="link" aria-label=move || format!("{} group {tag}", if is_selected() { "Close" } else { "Details of" }) aria-expanded=move || is_selected().to_string() on:click=toggle_selection>{move || if is_selected() { "Close" } else { "Details" }}</button>
            </p>
            {render_content}
            {move || is_expanded.get().then(|| render_typical_answers(context, cluster))}
            {move || is_expanded.get().then(|| editing::render_edit_controls(context, cluster))}
        </article>
    }
}

/// Renders the outcomes and totals, and as many distinguishing features as `cluster_count` allows.
fn render_collapsed_card(
    ClusterCard { outcome_summaries, mut features, .. }: ClusterCard,
    cluster_count: usize,
) -> impl IntoView {
    features.truncate(CLOSED_FEATURE_COUNTS.get(cluster_count).copied().unwrap_or_default());
    let outcomes = outcome_summaries.into_iter().map(|text| view! { <strong>{text}</strong> });
    view! { <div class="card-summary">{outcomes.collect_view()}</div>{render_feature_list(features)} }
}

fn render_stability_badge(context: ClusterContext, cluster: usize) -> Option<impl IntoView> {
    let StabilityRating { text, grade } =
        StabilityRating::new(context.clusters.read().as_ref()?.get_stability(cluster)?);
    let grade = match grade {
        StabilityGrade::Good => "good",
        StabilityGrade::Fair => "fair",
        StabilityGrade::Poor => "poor",
    };
    Some(view! { <span class="badge" data-grade=grade>{text}</span> })
}

fn render_editable_title(context: ClusterContext, cluster: usize) -> impl IntoView {
    let (is_editing, tag) = (RwSignal::new(false), untrack(|| context.get_cluster_tag(cluster)));
    let input = NodeRef::<leptos::html::Input>::new();
    let button = NodeRef::<leptos::html::Button>::new();
    let commit_name = move || {
        if let Some(input) =
            input.try_get_untracked().flatten().filter(|_| is_editing.get_untracked())
        {
            is_editing.set(false);
            let name = input.value().trim().to_owned();
            if name != untrack(|| context.get_cluster_name(cluster)) {
                context.rename_cluster(cluster, name, None);
            }
        }
    };
    Effect::new(move || {
        if let Some(input) = input.get() {
            input.select();
        }
    });
    let render_editor = move || {
        let on_key = move |event: web_sys::KeyboardEvent| {
            match event.key().as_str() {
                "Enter" => commit_name(),
                "Escape" => is_editing.set(false),
                _ => return,
            }
            // Otherwise the same Enter key press would also activate the focused button.
            event.prevent_default();
            _ = button.get_untracked().map(|element| element.focus());
        };
        let name = untrack(|| context.get_cluster_name(cluster));
        view! { <input type="text" node_ref=input aria-label=format!("Name of group {}", untrack(|| context.get_cluster_tag(cluster))) value=name on:blur=move |_| commit_name() on:keydown=on_key /> }
    };
    let toggle_editing =
        move |_| if is_editing.get_untracked() { commit_name() } else { is_editing.set(true) };
    view! {
        <div class="title">
            <span class="cluster-tag">{tag.clone()}</span>
            <h3 class:visually-hidden=is_editing>{move || context.get_cluster_name(cluster)}</h3>
            {move || is_editing.get().then(render_editor)}
            <button class="link" node_ref=button aria-label=format!("Rename group {tag}") on:mousedown=|event| event.prevent_default() on:click=toggle_editing>
                {move || if is_editing.get() { "Done" } else { "Rename" }}
            </button>
        </div>
    }
}

fn render_selection_card(context: ClusterContext) -> impl IntoView {
    let explanation = context.app.create_query_signal(move || {
        Some(ProfileSelectionQuery(context.method, context.selection.get()))
    });
    move || {
        let selection_explanation = explanation.get()?;
        let selection_profile = selection_explanation.clusters.first()?;
        let card = ClusterCard::new(selection_profile, &selection_explanation);
        // Scroll to the card only for a selection in the embedding. One made further down must not
        // scroll the page up.
        let is_from_embedding =
            matches!(*context.selection.read_untracked(), RowSelection::Points(_));
        let card_ref = if is_from_embedding { scroll_into_view_on_mount() } else { NodeRef::new() };
        let exclude_selection = move |_| {
            context
                .app
                .exclude_rows(ExcludeRowsQuery::Selected(context.method, context.selection.get()))
        };
        Some(view! {
            <article class="card selected selection" node_ref=card_ref>
                <div class="title">
                    <h3>"Selection: "{selection_profile.name.clone()}</h3>
                    <button class="link" aria-label="Clear the selection" on:click=move |_| context.selection.set(RowSelection::All)>"Clear"</button>
                </div>
                <p class="card-statistics"><span class="size">{card.size.clone()}</span></p>
                {render_cluster_profile(card)}
                <div class="toolbar">
                    <button on:click=move |_| context.view_state.show_section(DetailSection::Rows)>"List these rows"</button>
                    <button on:click=exclude_selection>"Exclude these rows"</button>
                </div>
            </article>
        })
    }
}

fn render_cluster_profile(
    ClusterCard { outcomes, totals, features, other_features, terms, rule, .. }: ClusterCard,
) -> impl IntoView {
    let render_terms =
        |(title, sentence)| view! { <p class="terms"><strong>{title}": "</strong>{sentence}</p> };
    let terms = terms.into_iter().map(render_terms).collect_view();
    let other_feature_list = (!other_features.is_empty())
        .then(|| view! { <p class="other-features-heading">{ClusterCard::OTHER_FEATURES_HEADING}</p>{render_feature_list(other_features)} });
    let rule = rule.map(|rule| view! { <p class="decision-rule">"Simple rule: "<strong>{rule.text}</strong>". "{rule.accuracy_text}</p> });
    view! { {measures::render_measures(outcomes, totals)}{render_feature_list(features)}{other_feature_list}{terms}{rule} }
}

fn render_typical_answers(context: ClusterContext, cluster: usize) -> impl IntoView {
    let has_terms = Memo::new(move |_| {
        let explanation = context.explanation.get();
        explanation.is_some_and(|explanation| {
            explanation.clusters.get(cluster).is_some_and(|profile| !profile.terms.is_empty())
        })
    });
    let columns = context.app.create_query_signal(move || {
        has_terms.get().then_some(ListTypicalAnswersQuery(context.method, cluster))
    });
    let render_column = |(title, answers): (String, Vec<String>)| {
        let answers = answers.into_iter().map(|answer| view! { <q>{answer}</q> }).collect_view();
        view! { <p class="typical-answers"><strong title=title>"Typical answers"</strong>{answers}</p> }
    };
    move || columns.get().into_iter().flatten().map(render_column).collect_view()
}

fn render_feature_list(features: Vec<FeatureLine>) -> impl IntoView {
    let render_item = |FeatureLine { column_title, short_title, sentence, effect, .. }| view! { <li>{render_meter(effect)}<span><strong title=column_title>{short_title}": "</strong>{sentence}</span></li> };
    view! { <ul class="feature-list">{features.into_iter().map(render_item).collect_view()}</ul> }
}
