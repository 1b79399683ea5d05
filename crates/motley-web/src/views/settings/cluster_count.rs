//! The settings for the number and the minimum size of the clusters.

use itertools::Itertools;
use leptos::prelude::*;

use crate::app::App;
use crate::widgets::{render_field, render_text_input};

/// Renders the field for the number of clusters, with a button for each other number that fits.
pub fn render_cluster_count_field(app: App) -> impl IntoView {
    let set_value = move |text: &str| {
        let range = match text {
            "" | "auto" => None,
            _ => Some(
                text.parse()
                    .map_err(|_| "Type a whole number, a range such as 4-6, or nothing.")?,
            ),
        };
        app.update_settings(|settings| settings.set_cluster_count(range));
        Ok(())
    };
    let get_value = move || {
        let range = app.settings.read().get_cluster_count();
        range.map(|range| range.to_string().replace("..", "-")).unwrap_or_default()
    };
    let alternative_counts = Memo::new(move |_| {
        let report = app.report.read();
        report
            .recommendation
            .iter()
            .flat_map(|found| found.alternative_k.clone())
            .sorted()
            .collect::<Vec<_>>()
    });
    let render_count_button = move |k: usize| {
        let set_count = move |_| app.update_settings_immediately(|settings| settings.k = Some(k));
        view! { <button aria-label=format!("{k} groups") on:click=set_count>{k}</button> }
    };
    let clear_count =
        move |_| app.update_settings_immediately(|settings| settings.set_cluster_count(None));
    view! {
        {render_field("Number of groups", render_text_input("Number of groups", "Automatic", get_value, set_value))}
        <div class="alternative-k">
            <span class="secondary-text" hidden=move || alternative_counts.read().is_empty()>"Also try"</span>
            {move || alternative_counts.get().into_iter().map(render_count_button).collect_view()}
            <button class="link" hidden=move || get_value().is_empty() on:click=clear_count>"Choose for me"</button>
        </div>
    }
}

/// Renders the field for the minimum size of a cluster.
pub fn render_min_cluster_size_field(app: App) -> impl IntoView {
    let set_value = move |text: &str| {
        let size = (!text.is_empty()).then(|| text.parse()).transpose();
        let size = size.map_err(|_| "Type a number of rows, or a percentage of up to 50%.")?;
        app.update_settings(|settings| settings.smallest_group = size);
        Ok(())
    };
    let get_value =
        move || app.settings.read().smallest_group.map(|size| size.to_string()).unwrap_or_default();
    render_field(
        "Smallest group",
        render_text_input("Smallest group", "such as 5% or 100", get_value, set_value),
    )
}
