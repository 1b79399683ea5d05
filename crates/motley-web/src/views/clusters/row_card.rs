//! The card that explains one row's cluster assignment.

use leptos::prelude::*;
use motley_analysis::explanation::DistinguishingFeature;
use motley_analysis::session::query::{ExcludeRowsQuery, RowDetails};
use motley_cluster::model::Prediction;
use motley_report::text::{
    Describe, describe_feature_comparison, describe_feature_condition, format_percent,
    format_thousands,
};
use motley_table::data::question;

use super::context::ClusterContext;
use crate::widgets::scroll_into_view_on_mount;

/// Renders the card of the focused row if `is_in_table` matches where the row was selected: true
/// below the table of rows, false next to the embedding plot.
pub fn render_row_card(context: ClusterContext, is_in_table: bool) -> impl IntoView {
    let render_card = move || {
        let row_details =
            context.row_details.get().filter(|_| context.is_focus_in_table.get() == is_in_table);
        let RowDetails { row, reasons, .. } = row_details?;
        let assignment = match row.prediction {
            Some(prediction) => render_assignment(context, prediction).into_any(),
            None if let Some(exclusion_reason) = row.exclusion => {
                view! { <p>"It has no group, because it is excluded "{exclusion_reason.describe()}"."</p> }
                    .into_any()
            }
            None => view! { <p>"It has no group, because all its values in the clustering columns are missing."</p> }
                .into_any(),
        };
        Some(view! {
            <article class="card selected row-card" node_ref=scroll_into_view_on_mount()>
                <div class="title">
                    <h3>"The row on line "{format_thousands(row.line_number)}</h3>
                    <button class="link" aria-label="Close the row" on:click=move |_| context.focused_row.set(None)>"Close"</button>
                </div>
                {assignment}
                <ul class="feature-list">{reasons.into_iter().map(render_feature_match).collect_view()}</ul>
                <button class="link" hidden=row.prediction.is_none() on:click=move |_| context.app.exclude_rows(ExcludeRowsQuery::Row(row.row_index))>"Exclude this row"</button>
            </article>
        })
    };
    view! { <div class="live-region" aria-live="polite">{render_card}</div> }
}

fn render_assignment(
    context: ClusterContext,
    Prediction { cluster, second_cluster, confidence }: Prediction,
) -> impl IntoView {
    let second_cluster_entry = (second_cluster != cluster).then(
        || view! { <dt>"Next closest group"</dt><dd>{context.render_cluster_label(second_cluster.into())}</dd> },
    );
    view! {
        <dl>
            <dt>"Group"</dt><dd>{context.render_cluster_label(cluster.into())}</dd>
            <dt>"Confidence"</dt><dd>{format_percent(confidence.into())}</dd>
            {second_cluster_entry}
        </dl>
    }
}

fn render_feature_match(
    (feature, cell, is_match): (DistinguishingFeature, String, Option<bool>),
) -> impl IntoView {
    let condition = describe_feature_condition(&feature);
    let (icon, description) = match is_match {
        None => ("–", "has no value".to_owned()),
        Some(true) => ("✓", format!("is {cell}, which fits the group's “{condition}”")),
        Some(false) => ("✗", format!("is {cell}, which does not fit the group's “{condition}”")),
    };
    view! {
        <li>
            <span class="match-icon" aria-hidden="true">{icon}</span>
            <span><strong>{question::abbreviate_name(&feature.title)}</strong>" "{description}<span class="secondary-text">" ("{describe_feature_comparison(&feature)}")"</span></span>
        </li>
    }
}
