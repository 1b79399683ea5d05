//! The transition table from the previous clustering to the current one.

use leptos::prelude::*;
use motley_analysis::scheduler::Cached;
use motley_analysis::session::query::RowSelection;
use motley_analysis::session::{ClusterChanges, PreviousCluster};
use motley_cluster::labels::Label;
use motley_report::text::{format_cluster_title, format_thousands, pluralize};

use super::context::ClusterContext;
use crate::widgets::{render_copyable_table, render_panel, render_swatch};

/// Renders the transition table, if the report has one for the displayed clusters.
pub fn render_changes_panel(context: ClusterContext) -> impl IntoView {
    let changes = Memo::new(move |_| context.app.report.read().changes.clone());
    let description = "The number of rows that went from each earlier group to each current one. Click a number to see those rows on the map and in the table of rows.";
    move || {
        let changes = changes
            .get()
            .filter(|changes| changes.matching_clusters.len() == context.cluster_count)?;
        let matched_count = changes.matching_clusters.iter().flatten().count();
        let summary = format!(
            "Groups that still exist: {matched_count} of the earlier {}.",
            pluralize(changes.previous_clusters.len(), "group")
        );
        let table = render_transition_table(context, &changes);
        let footer = view! { <p class="prompt">{summary}</p> };
        Some(render_panel("Since the last change", description, view! { {table}{footer} }))
    }
}

fn render_transition_table(
    context: ClusterContext,
    changes: &Cached<ClusterChanges>,
) -> impl IntoView + use<> {
    let ClusterChanges { previous_clusters, transition_counts, .. } = &**changes;
    let has_unassigned = transition_counts.iter().any(|counts| counts[context.cluster_count] > 0);
    let column_count = context.cluster_count + usize::from(has_unassigned);
    let render_row = |(from_cluster, counts): (usize, &Vec<usize>)| {
        let size = Some(counts.iter().sum::<usize>()).filter(|&size| size > 0)?;
        let render_cell = |(to_cluster, &count): (usize, &usize)| {
            let pair =
                [(from_cluster, previous_clusters.len()), (to_cluster, context.cluster_count)].map(
                    |(cluster, cluster_count)| {
                        (cluster < cluster_count).then_some(cluster as Label)
                    },
                );
            let is_selected = move || context.selection.read() == RowSelection::Moved(pair);
            let toggle_selection = move |_| {
                context.selection.set(if is_selected() {
                    RowSelection::All
                } else {
                    RowSelection::Moved(pair)
                })
            };
            view! {
                <td style=("--heatmap-intensity", format!("{:.2}", count as f64 / size as f64))>
                    {(count > 0).then(|| view! { <button class="link" aria-pressed=move || is_selected().to_string() on:click=toggle_selection>{format_thousands(count)}</button> })}
                </td>
            }
        };
        let header = previous_clusters.get(from_cluster).map_or("No group".into_any(), |cluster| {
            render_previous_cluster_label(context, cluster.clone()).into_any()
        });
        Some(
            view! { <tr><th scope="row">{header}</th>{counts.iter().enumerate().take(column_count).map(render_cell).collect_view()}</tr> },
        )
    };
    let headers = (0..context.cluster_count)
        .map(|cluster| view! { <th scope="col">{context.render_cluster_label(cluster)}</th> })
        .collect_view();
    render_copyable_table(
        "Rows that moved",
        view! {
            <table class="numeric-table contingency-table transition-table">
                <thead><tr><th scope="col">"Earlier group"</th>{headers}{has_unassigned.then(|| view! { <th scope="col">"No group"</th> })}</tr></thead>
                <tbody>{transition_counts.iter().enumerate().map(render_row).collect_view()}</tbody>
            </table>
        },
    )
}

fn render_previous_cluster_label(
    context: ClusterContext,
    PreviousCluster { tag, name, color }: PreviousCluster,
) -> impl IntoView {
    let title = match name {
        Some(name) => format_cluster_title(&tag, &name),
        None => format!("Group {tag}"),
    };
    view! { <span class="cluster-label" title=title.clone()>{render_swatch(context.screen, color)}<span>{title.clone()}</span></span> }
}
