//! The outcomes and totals on a cluster card, and sorting the cards by them.

use itertools::Itertools;
use leptos::prelude::*;
use motley_report::presentation::{OutcomeLine, list_sort_keys, sort_clusters_by_statistic};

use super::context::ClusterContext;
use super::view_state::SortKey;
use crate::widgets::{render_field, render_interval, render_select};

/// Renders the `outcomes` and `totals` of one cluster.
pub fn render_measures(outcomes: Vec<OutcomeLine>, totals: Vec<String>) -> impl IntoView {
    let is_empty = outcomes.is_empty() && totals.is_empty();
    let outcomes = outcomes.into_iter().map(render_outcome).collect_view();
    let totals = totals.into_iter().map(|total| view! { <li class="total">{total}</li> });
    view! { <ul class="measures" hidden=is_empty>{outcomes}{totals.collect_view()}</ul> }
}

fn render_outcome(
    OutcomeLine { title, value, interval, overall, positions }: OutcomeLine,
) -> impl IntoView {
    view! {
        <li class="outcome">
            <span>{title}" "<strong>{value}</strong></span>
            {render_interval(positions)}
            <span class="secondary-text">"95% CI: "{interval}". Whole table: "{overall}"."</span>
        </li>
    }
}

/// Renders the menu that sets `sort_key`, or nothing if there is no statistic to sort by.
pub fn render_sort_menu(context: ClusterContext, sort_key: RwSignal<SortKey>) -> impl IntoView {
    let options = Memo::new(move |_| {
        let titles = context
            .explanation
            .get()
            .into_iter()
            .flat_map(|explanation| list_sort_keys(&explanation.clusters));
        let statistic_options =
            titles.map(|title| (Some(title.clone()), format!("{title}, highest first")));
        [(None, "Group number".to_owned())].into_iter().chain(statistic_options).collect_vec()
    });
    let has_sort_keys = Memo::new(move |_| options.read().len() > 1);
    let render_menu = move || {
        render_select(
            "Sort groups by",
            move || options.get(),
            move || sort_key.get(),
            move |key| sort_key.set(key),
        )
    };
    move || has_sort_keys.get().then(|| render_field("Sort groups by", render_menu()))
}

/// Returns the cluster indices sorted by `sort_key`.
pub fn sort_clusters(context: ClusterContext, sort_key: RwSignal<SortKey>) -> Vec<usize> {
    match (context.explanation.get(), sort_key.get()) {
        (Some(explanation), Some(key)) if explanation.clusters.len() == context.cluster_count => {
            sort_clusters_by_statistic(&key, &explanation.clusters)
        }
        _ => (0..context.cluster_count).collect(),
    }
}
