//! Study design settings: row weights, rating centering, aggregation by entity and the survival
//! endpoint.

use leptos::prelude::*;
use motley_analysis::session::ColumnReport;
use motley_analysis::settings::{Endpoint, Role, Settings};
use motley_table::aggregation::Pivot;
use motley_table::data::Kind;

use super::column_menu::render_column_menu;
use crate::app::App;
use crate::widgets::{
    render_checkbox, render_chip, render_field, render_select, render_text_input,
};

/// Renders the study design controls.
pub fn render_design_settings(app: App) -> impl IntoView {
    let set_row_weights = move |column: Option<String>| {
        app.update_settings(|settings| match &column {
            Some(name) => Role::RowWeights.assign_to_column(name, settings),
            None => settings.row_weights = None,
        })
    };
    let centering_checkbox = render_checkbox(
        "Centre ratings on each person's mean",
        move || app.settings.read().centre_ratings,
        move |is_checked| app.update_settings(|settings| settings.centre_ratings = is_checked),
    );
    let has_no_battery = move || {
        !app.table_report.get().is_some_and(|table| table.has_battery)
            && !app.settings.read().centre_ratings
    };
    let is_aggregated = Memo::new(move |_| app.settings.read().per.is_some());
    view! {
        {render_column_menu(app, "Row weights", has_values, move || app.settings.read().row_weights.clone(), set_row_weights)}
        <div hidden=has_no_battery>{centering_checkbox}</div>
        {render_group_by_menu(app)}
        {move || is_aggregated.get().then(|| render_pivot_menus(app))}
        {render_survival_settings(app)}
    }
}

fn has_values(column: &ColumnReport) -> bool {
    !matches!(
        column.kind,
        Kind::Identifier | Kind::Text | Kind::Date | Kind::Circular | Kind::Ranking
    )
}

/// Applies `update`, which changes the aggregation, and drops the settings of the columns that the
/// previous one derived.
fn update_aggregation(app: App, update: impl FnOnce(&mut Settings)) {
    let Some(table) = app.table_report.get_untracked() else { return };
    app.update_settings(|settings| {
        if !table.line_columns.is_empty() {
            settings.keep_only_columns(&Vec::from_iter(
                table.line_columns.iter().map(|column| column.name.clone()),
            ));
        }
        update(settings);
    })
}

/// Renders the menus of the pivot's two columns. The pivot is applied once both are set.
fn render_pivot_menus(app: App) -> impl IntoView {
    let columns = RwSignal::new([None, None]);
    let pivot = Memo::new(move |_| app.settings.read().pivot.clone());
    Effect::new(move || {
        columns.set(
            pivot
                .get()
                .map_or([None, None], |pivot| [pivot.name_column, pivot.value_column].map(Some)),
        )
    });
    let get_options = move || {
        let table = app.table_report.get();
        let line_columns = table.iter().flat_map(|table| &table.line_columns);
        let options = line_columns.map(|column| (Some(column.name.clone()), column.name.clone()));
        [(None, "None".to_owned())].into_iter().chain(options).collect()
    };
    let render_menu = move |(index, caption): (usize, &'static str)| {
        let set_column = move |name: Option<String>| {
            columns.write()[index] = name;
            let [names, values] = columns.get_untracked();
            let new_pivot = names
                .zip(values)
                .map(|(name_column, value_column)| Pivot { name_column, value_column });
            if new_pivot != pivot.get_untracked() {
                update_aggregation(app, |settings| settings.pivot = new_pivot);
            }
        };
        render_field(
            caption,
            render_select(caption, get_options, move || columns.read()[index].clone(), set_column),
        )
    };
    [(0, "Pivot: one column for each"), (1, "Pivot: with the values of")].map(render_menu)
}

fn render_group_by_menu(app: App) -> impl IntoView {
    let set_group_by = move |entity_column: Option<String>| {
        update_aggregation(app, |settings| {
            settings.pivot.take_if(|_| entity_column.is_none());
            settings.per = entity_column;
        })
    };
    let is_source_column = move |column: &ColumnReport| {
        app.table_report.get().is_some_and(|table| {
            table.line_columns.is_empty()
                || table.line_columns.iter().any(|source_column| source_column.name == column.name)
        })
    };
    render_column_menu(
        app,
        "One row per",
        is_source_column,
        move || app.settings.read().per.clone(),
        set_group_by,
    )
}

/// Renders the survival endpoint controls. The endpoint is applied once the time column, event
/// column and event level are all set.
fn render_survival_settings(app: App) -> impl IntoView {
    let (time, event) = (RwSignal::new(None), RwSignal::new(None));
    let endpoint = Memo::new(move |_| app.settings.read().survival.clone());
    let set_endpoint = move |level: &str| {
        let (time, event) = time
            .get_untracked()
            .zip(event.get_untracked())
            .ok_or("Choose the time and the event first.")?;
        app.update_settings(|settings| {
            settings.survival = Some(Endpoint { time, event, level: level.to_owned() })
        });
        Ok(())
    };
    move || {
        match endpoint.get() {
        Some(current_endpoint) => {
            let text = format!("Survival: {}, until {} = {}", current_endpoint.time, current_endpoint.event, current_endpoint.level);
            view! { <ul class="chips">{render_chip(text, move || app.update_settings(|settings| settings.survival = None))}</ul> }.into_any()
        }
        None => view! {
            {render_column_menu(app, "Survival time", has_values, move || time.get(), move |name| time.set(name))}
            {render_column_menu(app, "Event", has_values, move || event.get(), move |name| event.set(name))}
            {render_field("Value that marks the event", render_text_input("Value that marks the event", "such as 1 or dead", String::new, set_endpoint))}
        }
        .into_any(),
    }
    }
}
