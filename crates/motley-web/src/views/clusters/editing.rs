//! Controls that split, merge and exclude clusters.

use leptos::prelude::*;
use motley_analysis::session::query::{ExcludeRowsQuery, RowSelection};
use motley_analysis::settings::{Anchor, Edit, MatchBy};
use motley_cluster::labels::Label;
use motley_report::text::capitalize_first_letter;

use super::context::ClusterContext;
use crate::app::App;
use crate::widgets::{render_action_menu, render_chip, render_collapsible};

/// Renders the split, merge and exclude controls for the card of `cluster`.
pub fn render_edit_controls(context: ClusterContext, cluster: usize) -> impl IntoView {
    let app = context.app;
    let add_edit = move |clusters: Vec<usize>| {
        context.update_settings(clusters, |settings, cluster_refs| {
            let edit = match &cluster_refs[..] {
                [first, second] => Edit::Merge(first.clone(), second.clone()),
                single_ref => Edit::Split(single_ref[0].clone()),
            };
            // A double click would otherwise add the same edit twice.
            if settings.edits.last() != Some(&edit) {
                settings.edits.push(edit);
            }
        })
    };
    let render_toolbar = move || {
        let tag = context.get_cluster_tag(cluster);
        let get_merge_options = move || {
            (0..context.cluster_count)
                .filter(|&other_cluster| other_cluster != cluster)
                .map(|other_cluster| (other_cluster, context.format_cluster_title(other_cluster)))
                .collect()
        };
        let merge_with = move |other_cluster: usize| {
            add_edit(vec![cluster.min(other_cluster), cluster.max(other_cluster)])
        };
        let exclude_cluster = move |_| {
            app.exclude_rows(ExcludeRowsQuery::Selected(
                context.method,
                RowSelection::Cluster(cluster as Label),
            ))
        };
        view! {
            <div class="toolbar">
                <button aria-label=format!("Split group {tag}") on:click=move |_| add_edit(vec![cluster])>"Split in two"</button>
                {(context.cluster_count > 1).then(|| render_action_menu(format!("Merge group {tag} with"), "Merge with…", get_merge_options, merge_with))}
                <button aria-label=format!("Exclude group {tag}") on:click=exclude_cluster>"Exclude"</button>
            </div>
        }
    };
    render_collapsible("Split, merge or exclude", render_toolbar)
}

/// Renders the user's edits, including those whose clusters were not matched in the current run.
pub fn render_edit_list(app: App) -> impl IntoView {
    let descriptions = Memo::new(move |_| {
        let (report, settings) = (app.report.read(), app.settings.read());
        let describe_edit = |(edit_index, edit): (usize, &Edit)| match report
            .edit_log
            .applied_edits
            .get(edit_index)
            .filter(|_| app.is_done())
        {
            Some(None) => format!("{edit}: not applied, because its group no longer exists"),
            applied_edit => applied_edit.and_then(Option::as_ref).unwrap_or(edit).to_string(),
        };
        settings.edits.iter().enumerate().map(describe_edit).collect::<Vec<_>>()
    });
    let render_chip = move |(edit_index, description): (usize, String)| {
        render_chip(capitalize_first_letter(&description), move || {
            app.update_settings(|settings| drop(settings.edits.remove(edit_index)))
        })
    };
    let has_stale_tag = move || {
        let is_stale = |cluster_ref: &Anchor| cluster_ref.known_by == MatchBy::StaleTag;
        app.settings.read().edits.iter().flat_map(Edit::groups).any(is_stale)
    };
    let refresh_tag = |cluster_ref: &Anchor| match cluster_ref.known_by {
        MatchBy::StaleTag => Anchor { known_by: MatchBy::Tag, ..cluster_ref.clone() },
        _ => cluster_ref.clone(),
    };
    let reapply_edits = move |_| {
        app.update_settings(|settings| {
            settings.edits = settings.edits.iter().map(|edit| edit.map(refresh_tag)).collect()
        })
    };
    view! {
        <div class="prompt edits" hidden=move || descriptions.read().is_empty()>
            "Your edits:"
            <ol class="chips">{move || descriptions.get().into_iter().enumerate().map(render_chip).collect_view()}</ol>
            {move || has_stale_tag().then(|| view! { <button on:click=reapply_edits>"Apply them to these groups"</button> })}
        </div>
    }
}
