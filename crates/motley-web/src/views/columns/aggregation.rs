//! Controls for aggregating the file's rows into one row per entity.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::LineColumn;
use motley_table::aggregation::{Aggregate, is_applicable, toggle_aggregate};
use motley_table::data::{IsoDate, Kind};

use crate::app::App;
use crate::widgets::{render_field, render_panel, render_scroll_area, render_text_input};

/// Renders the matrix of aggregates for each source column, and the as-of date field.
pub fn render_aggregation_settings(app: App) -> impl IntoView {
    let columns = Memo::new(move |_| {
        app.table_report.get().map(|table| table.line_columns.clone()).unwrap_or_default()
    });
    let names = Memo::new(move |_| {
        columns.read().iter().map(|column| (column.name.clone(), column.kind)).collect_vec()
    });
    let render_row = move |(column_index, (name, kind)): (usize, (String, Kind))| {
        let render_cell = |&aggregate: &Aggregate| {
            let is_enabled = move || {
                columns.read().get(column_index).is_some_and(|column| {
                    column
                        .derived_columns
                        .iter()
                        .any(|derived_column| derived_column.1 == aggregate)
                })
            };
            let on_change = move |_| {
                _ = columns
                    .get_untracked()
                    .get(column_index)
                    .map(|column| toggle_column_aggregate(app, column, aggregate))
            };
            let checkbox = view! { <input type="checkbox" aria-label=format!("{} of {name}", get_aggregate_title(aggregate)) prop:checked=is_enabled on:change=on_change /> };
            view! { <td>{is_applicable(aggregate, kind).then_some(checkbox)}</td> }
        };
        let cells = Aggregate::ALL.iter().map(render_cell).collect_view();
        view! { <tr><th scope="row">{name}</th>{cells}</tr> }
    };
    let render_summaries = move || {
        let rows = Some(names.get())
            .filter(|names| !names.is_empty())?
            .into_iter()
            .enumerate()
            .map(render_row)
            .collect_view();
        let headers = Aggregate::ALL
            .iter()
            .map(|&aggregate| view! { <th scope="col">{get_aggregate_title(aggregate)}</th> })
            .collect_view();
        let table = view! { <table class="aggregation-table"><thead><tr><th scope="col">"Column of the file"</th>{headers}</tr></thead><tbody>{rows}</tbody></table> };
        Some(render_panel(
            "Summary per row",
            "Choose how the lines of each column are summarised. A saved model summarises later files in the same way.",
            render_scroll_area("Summaries", table),
        ))
    };
    // An as-of date that excludes every row also removes every column, but the field must stay
    // editable.
    let has_as_of = Memo::new(move |_| {
        let settings = app.settings.read();
        let has_dates = names.read().iter().any(|(_, kind)| *kind == Kind::Date);
        settings.per.is_some() && (has_dates || settings.as_of.is_some())
    });
    let render_as_of_panel = move || has_as_of.get().then(|| render_as_of_date_panel(app));
    view! { {render_summaries}{render_as_of_panel} }
}

fn render_as_of_date_panel(app: App) -> impl IntoView {
    let set_value = move |text: &str| {
        let as_of = (!text.is_empty()).then(|| text.parse::<IsoDate>()).transpose();
        let as_of = as_of.map_err(|_| "Type the date as YYYY-MM-DD.")?;
        app.update_settings(|settings| settings.as_of = as_of);
        Ok(())
    };
    let get_value =
        move || app.settings.read().as_of.map(|as_of| as_of.to_string()).unwrap_or_default();
    render_panel(
        "Recency",
        "Days are counted up to the as-of date, and later lines are excluded. By default it is the latest date of the file or the model.",
        render_field(
            "As-of date",
            render_text_input("As-of date", "YYYY-MM-DD", get_value, set_value),
        ),
    )
}

fn get_aggregate_title(aggregate: Aggregate) -> &'static str {
    match aggregate {
        Aggregate::Count => "Count",
        Aggregate::Recency => "Days since the latest",
        Aggregate::Total => "Total",
        Aggregate::Usual => "Median",
        Aggregate::Mix => "Mix",
        Aggregate::Commonest => "Most common value",
    }
}

fn toggle_column_aggregate(
    app: App,
    LineColumn { name, derived_columns, .. }: &LineColumn,
    aggregate: Aggregate,
) {
    let Some(mut names) = app.table_report.get_untracked().map(|table| table.list_column_names())
    else {
        return;
    };
    let enabled_aggregates = derived_columns.iter().map(|&(_, aggregate)| aggregate).collect_vec();
    names.retain(|column_name| {
        column_name == name || !derived_columns.contains(&(column_name.clone(), aggregate))
    });
    app.update_settings(|settings| {
        settings.keep_only_columns(&names);
        settings.column_mut(name).aggregates =
            Some(toggle_aggregate(&enabled_aggregates, aggregate));
    });
}
