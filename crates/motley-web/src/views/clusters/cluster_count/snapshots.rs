//! Saved snapshots of clusterings, and the comparison of any two of them.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::explanation::ProfileShift;
use motley_analysis::session::query::{
    CompareSnapshotsQuery, ManageSnapshotsQuery, RowSelection, SnapshotComparison,
};
use motley_analysis::session::{SnapshotCluster, SnapshotSummary};
use motley_cluster::labels::Label;
use motley_report::text::{Title, describe_shifts, format_score, format_thousands};

use crate::views::workspace::Workspace;
use crate::widgets::{
    Screen, render_copyable_table, render_field, render_panel, render_select, render_swatch,
};

/// Renders the list of snapshots and the comparison of two of them. `select_rows` is called when
/// the user clicks a cell of the transition table.
pub fn render_snapshots_panel(
    workspace: Workspace,
    select_rows: Callback<RowSelection>,
) -> impl IntoView {
    let app = workspace.app;
    let (snapshots, pair) =
        (RwSignal::new(Vec::<SnapshotSummary>::new()), RwSignal::new([0_usize, 1]));
    let send_command = move |command: ManageSnapshotsQuery| {
        app.send_query(command, move |summaries| {
            let summaries = summaries.unwrap_or_default();
            pair.try_set(
                [2, 1].map(|offset_from_end| summaries.len().saturating_sub(offset_from_end)),
            );
            snapshots.try_set(summaries);
        })
    };
    send_command(ManageSnapshotsQuery::List);
    let render_chip = move |SnapshotSummary { id, label, settings, .. }| {
        let title = label.format_title();
        // Keep the current annotations: names added after the snapshot still identify their
        // clusters by rows.
        let restore_snapshot = move |_| {
            app.update_settings_immediately(|current_settings| {
                *current_settings = motley_analysis::settings::Settings {
                    marks: std::mem::take(&mut current_settings.marks),
                    ..settings.clone()
                }
            })
        };
        view! {
            <li class="chip">
                <span>{title.clone()}</span>
                <button class="link" aria-label=format!("Show {title}") on:click=restore_snapshot>"Show"</button>
                <button class="link" aria-label=format!("Remove: {title}") on:click=move |_| send_command(ManageSnapshotsQuery::Remove(id))>"Remove"</button>
            </li>
        }
    };
    let render_menu = move |side: usize, name: &'static str| {
        let get_options = move || {
            snapshots
                .get()
                .into_iter()
                .map(|snapshot| snapshot.label.format_title())
                .enumerate()
                .collect()
        };
        render_field(
            name,
            render_select(
                name,
                get_options,
                move || pair.get()[side],
                move |index| pair.write()[side] = index,
            ),
        )
    };
    let comparison = app.create_query_signal(move || {
        let (snapshots, [first, second]) = (snapshots.read(), pair.get());
        let ids = [snapshots.get(first)?.id, snapshots.get(second)?.id];
        (snapshots.len() > 1).then_some(CompareSnapshotsQuery(ids))
    });
    let add_snapshot = move |_| {
        _ = workspace
            .get_selected_method()
            .map(|method| send_command(ManageSnapshotsQuery::Add(method)))
    };
    let content = view! {
        <div class="toolbar snapshots">
            <button disabled=move || !app.is_done() on:click=add_snapshot>"Pin this solution"</button>
            <ul class="chips">{move || snapshots.get().into_iter().map(render_chip).collect_view()}</ul>
        </div>
        <div class="toolbar" hidden=move || { snapshots.read().len() < 2 }>{render_menu(0, "From")}{render_menu(1, "To")}</div>
        {move || comparison.get().map(|comparison| render_comparison(workspace.screen, comparison, select_rows))}
    };
    let description = "Pin the current groups, change a setting, and pin again to compare the two. Pins are kept while this table is open.";
    render_panel("Compare solutions", description, content)
}

fn render_comparison(
    screen: Screen,
    comparison: SnapshotComparison,
    select_rows: Callback<RowSelection>,
) -> impl IntoView {
    let SnapshotComparison { pair: [first, second], transitions, point_labels, shifts } =
        comparison;
    let snapshot_ids = [first.id, second.id];
    let point_labels = StoredValue::new(point_labels);
    let render_label = move |cluster: &SnapshotCluster| view! { <span class="cluster-label">{render_swatch(screen, cluster.color)}<span>{cluster.format_title()}</span></span> };
    let render_row = |(from_cluster, counts): (usize, &Vec<f64>)| {
        let render_cell = |(to_cluster, &count): (usize, &f64)| {
            let clusters = [from_cluster, to_cluster].map(|cluster| cluster as Label);
            let select_cell_rows = move |_| {
                let points = point_labels
                    .read_value()
                    .iter()
                    .positions(|labels| *labels == clusters.map(Some))
                    .map(|index| index as u32)
                    .collect();
                select_rows.run(RowSelection::BetweenSnapshots { snapshot_ids, clusters, points });
            };
            view! {
                <td style=("--heatmap-intensity", format!("{:.2}", count / counts.iter().sum::<f64>().max(1.0)))>
                    {(count > 0.0).then(|| view! { <button class="link" on:click=select_cell_rows>{format_thousands(count as usize)}</button> })}
                </td>
            }
        };
        view! { <tr><th scope="row">{render_label(&first.clusters[from_cluster])}</th>{counts.iter().enumerate().map(render_cell).collect_view()}</tr> }
    };
    let headers = second
        .clusters
        .iter()
        .map(|cluster| view! { <th scope="col">{render_label(cluster)}</th> })
        .collect_view();
    let render_change = |(cluster, (from_cluster, shifts)): (
        &SnapshotCluster,
        (usize, Vec<ProfileShift>),
    )| {
        let shifts = describe_shifts(&shifts);
        view! { <li>{render_label(cluster)}<span class="secondary-text">"Against “"{first.clusters[from_cluster].format_title()}"”: "{shifts}"."</span></li> }
    };
    view! {
        {render_copyable_table("Rows that moved between the pins", view! {
            <table class="numeric-table contingency-table transition-table">
                <thead><tr><th scope="col">"From"</th>{headers}</tr></thead>
                <tbody>{transitions.counts.iter().enumerate().map(render_row).collect_view()}</tbody>
            </table>
        })}
        <p class="secondary-text">"Agreement (ARI): "{format_score(Some(transitions.compute_ari()))}". Click a number to list those rows."</p>
        <ul class="profile-shifts">{second.clusters.iter().zip(shifts).map(render_change).collect_view()}</ul>
    }
}
