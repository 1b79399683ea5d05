//! Pairwise comparison of two clusters, and cross-tabulation of the clusters against another
//! partition.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::query::ContrastClustersQuery;
use motley_analysis::settings::MethodId;
use motley_cluster::labels::Label;
use motley_report::presentation::ContingencyTableQuery;
use motley_report::text::{format_score, format_thousands};

use super::context::ClusterContext;
use super::profiles;
use crate::widgets::{
    render_collapsible, render_copyable_table, render_field, render_panel, render_select,
};

/// The maximum number of columns displayed in a contingency table.
const MAX_CONTINGENCY_TABLE_COLUMNS: usize = 60;

/// Above this number of table cells, the pairwise comparison is computed only on request, because
/// it would delay other jobs.
const MAX_CELLS_FOR_EAGER_COMPARISON: usize = 1_000_000;

/// Renders the panel that compares two selectable clusters.
pub fn render_pairwise_panel(context: ClusterContext) -> impl IntoView {
    let cell_count =
        context.app.table_report.get().map(|table| table.row_count * table.columns.len());
    render_panel(
        "Two groups side by side",
        "The columns with the largest difference come first.",
        match cell_count > Some(MAX_CELLS_FOR_EAGER_COMPARISON) {
            true => render_collapsible("Compare two groups", move || {
                render_pairwise_comparison(context)
            })
            .into_any(),
            false => render_pairwise_comparison(context).into_any(),
        },
    )
}

/// Renders the panel that cross-tabulates the clusters against the known classes or another
/// method's clusters.
pub fn render_contingency_table_panel(context: ClusterContext) -> impl IntoView {
    let description = "How many rows each group shares with each known class, or with each of another method's groups.";
    render_panel("Comparison with another grouping", description, render_contingency_table(context))
}

fn render_pairwise_comparison(context: ClusterContext) -> impl IntoView {
    let pair = RwSignal::new([0_usize, 1]);
    let render_menu = move |side: usize, name: &'static str| {
        let get_options = move || {
            (0..context.cluster_count)
                .map(|cluster| (cluster, context.format_cluster_title(cluster)))
                .collect()
        };
        let set_cluster = move |cluster| {
            pair.update(|pair| {
                if pair[1 - side] == cluster { pair.swap(0, 1) } else { pair[side] = cluster }
            });
        };
        render_field(name, render_select(name, get_options, move || pair.get()[side], set_cluster))
    };
    let render_table = move || {
        let pair = pair.get();
        let contrast = context.app.create_query_signal(move || {
            context.app.table_report.with(|_| {
                Some(ContrastClustersQuery(context.method, pair.map(|cluster| cluster as Label)))
            })
        });
        let columns = Signal::derive(move || {
            contrast.get().map(|explanation| explanation.columns).unwrap_or_default()
        });
        profiles::render_profile_table(context, "Two groups", pair.into(), columns)
    };
    view! { <div class="toolbar">{render_menu(0, "First group")}{render_menu(1, "Second group")}</div>{render_table} }
}

fn render_contingency_table(context: ClusterContext) -> impl IntoView {
    let report = context.app.report;
    // `None` represents the known classes.
    let options = Memo::new(move |_| {
        let report = report.read();
        let classes = report
            .classes
            .iter()
            .map(|classes| (None, format!("Known classes: {}", classes.column)));
        let other_results = report
            .results
            .iter()
            .filter(|result| result.method != context.method && result.clusters.is_ok());
        classes
            .chain(
                other_results.map(|result| (Some(result.method), result.method.title.to_owned())),
            )
            .collect_vec()
    });
    let selected_option = RwSignal::new(None::<Option<MethodId>>);
    let other_method = Memo::new(move |_| {
        let mut available_methods = options.get().into_iter().map(|(method, _)| method);
        available_methods
            .clone()
            .find(|&method| Some(method) == selected_option.get())
            .or(available_methods.next())
    });
    let dependencies = Memo::new(move |_| {
        report.with(|report| {
            (
                report.classes.clone(),
                report
                    .get_clusters(other_method.get()??)
                    .map(|clusters| clusters.predictions.clone()),
            )
                .into()
        })
    });
    let response = context.app.create_query_signal(move || {
        dependencies
            .with(|_: &Option<_>| Some(ContingencyTableQuery(context.method, other_method.get()?)))
    });

    let render_table = move || {
        let (names, contingency_table) = response.get()?;
        let headers = names
            .into_iter()
            .take(MAX_CONTINGENCY_TABLE_COLUMNS)
            .map(|name| view! { <th scope="col">{name}</th> })
            .collect_view();
        let render_row = |(cluster, counts): (usize, &Vec<f64>)| {
            let size = counts.iter().sum::<f64>().max(1.0);
            let render_cell = |&count: &f64| view! { <td style=("--heatmap-intensity", format!("{:.2}", count / size))>{format_thousands(count as usize)}</td> };
            view! { <tr><th scope="row">{context.render_cluster_label(cluster)}</th>{counts.iter().take(MAX_CONTINGENCY_TABLE_COLUMNS).map(render_cell).collect_view()}</tr> }
        };
        let rows = contingency_table.counts.iter().enumerate().map(render_row).collect_view();
        Some(view! {
            {render_copyable_table("Rows in common", view! {
                <table class="numeric-table contingency-table"><thead><tr><th scope="col">"Group"</th>{headers}</tr></thead><tbody>{rows}</tbody></table>
            })}
            <p class="secondary-text">"Agreement (ARI): "{format_score(Some(contingency_table.compute_ari()))}". 1 means identical groups, and 0 means no more agreement than chance."</p>
        })
    };
    let menu = render_select(
        "Compare with",
        move || options.get(),
        move || other_method.get().flatten(),
        move |method| selected_option.set(Some(method)),
    );
    view! { <div class="toolbar">{render_field("Compare with", menu)}</div>{render_table} }
}
