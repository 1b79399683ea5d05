//! The Columns view, which shows each column's inferred type and role and lets the user override
//! them.

mod aggregation;
mod derived;
mod details;
mod handle;
mod preview;
mod questions;
mod recoding;
mod row;

use std::collections::BTreeSet;

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::settings::{ColumnSettings, Role};
use motley_report::text::{describe_items, pluralize, quote_name};
pub use preview::render_encoding_menu;

use self::row::{SelectedColumns, iter_kind_options};
use crate::app::App;
use crate::widgets::{
    render_action_menu, render_field, render_live_text_input, render_notes, render_panel,
};

/// The number of columns listed initially and added by each "Show more columns" click.
const COLUMNS_PER_PAGE: usize = 60;

/// Renders the Columns view.
pub fn render_columns_view(app: App) -> impl IntoView {
    let (selected_columns, search, visible_count) =
        (SelectedColumns::default(), RwSignal::new(String::new()), RwSignal::new(COLUMNS_PER_PAGE));
    let matching_names = Memo::new(move |_| {
        let (table, search) = (app.table_report.get(), search.read().to_lowercase());
        let columns = table
            .iter()
            .flat_map(|table| &table.columns)
            .sorted_by_key(|column| column.source_index);
        let matches_search = |text: &String| text.to_lowercase().contains(&search);
        let matching_columns = columns.filter(|column| {
            matches_search(&column.name) || column.label.iter().any(matches_search)
        });
        matching_columns.map(|column| column.name.clone()).collect_vec()
    });
    let get_visible_names =
        move || matching_names.read().iter().take(visible_count.get()).cloned().collect_vec();
    let toggle_all = move |event| {
        selected_columns.set(if event_target_checked(&event) {
            matching_names.get().into_iter().collect()
        } else {
            BTreeSet::new()
        })
    };
    let search_input = render_live_text_input("Find a column", "Find a column", search);
    // Deselect columns that no longer exist after a change of sheet or header row.
    Effect::new(move || {
        if let Some(table) = app.table_report.get() {
            selected_columns
                .write()
                .retain(|name| table.columns.iter().any(|column| column.name == *name));
        }
    });
    let format_usage_summary = move || {
        let table = app.table_report.get()?;
        let used_count = table.columns.iter().filter(|column| column.role == Role::Used).count();
        Some(format!(
            "{used_count} of {} are used for clustering. You can change any type or role.",
            pluralize(table.columns.len(), "column")
        ))
    };
    let has_selection = Memo::new(move |_| !selected_columns.read().is_empty());
    let notices = Memo::new(move |_| app.report.read().notices.clone());
    view! {
        {aggregation::render_aggregation_settings(app)}
        <section class="panel">
            <div class="section-header">
                <div><h2>"Columns"</h2><p class="secondary-text">{format_usage_summary}</p></div>
                {render_balance_slider(app)}
                {search_input}
            </div>
            {move || app.table_report.get().map(|table| render_notes(describe_items(&table.notices)))}
            {derived::render_derived_columns(app)}
            {questions::render_question_weights(app)}
            {move || has_selection.get().then(|| render_bulk_edit_toolbar(app, selected_columns))}
            <div class="column-list">
                <div class="column-row column-headers">
                    <input type="checkbox" aria-label="Tick every column" prop:checked=has_selection on:change=toggle_all />
                    {["Column", "Values", "Missing", "Type", "Role", "Weight"].map(|header| view! { <span>{header}</span> })}
                </div>
                <For each=get_visible_names key=String::clone children=move |name| row::render_column_row(app, name, selected_columns) />
            </div>
            <p role="status">{move || matching_names.read().is_empty().then(|| format!("No column name contains {}.", quote_name(&search.read())))}</p>
            <button hidden=move || { visible_count.get() >= matching_names.read().len() } on:click=move |_| *visible_count.write() += COLUMNS_PER_PAGE>
                "Show more columns"
            </button>
            {move || render_notes(describe_items(&notices.get()))}
        </section>
        {render_panel("File preview", "If the column names or the values look wrong, change how the file is read.", preview::render_file_preview(app))}
    }
}

fn render_bulk_edit_toolbar(app: App, selected_columns: SelectedColumns) -> impl IntoView {
    let update_selected_columns = move |update: &dyn Fn(&mut ColumnSettings)| {
        app.update_settings(|settings| {
            for name in &*selected_columns.read_untracked() {
                update(settings.column_mut(name));
            }
        });
    };
    let update_role = move |update: &dyn Fn(&mut ColumnSettings)| {
        app.update_settings(|settings| {
            for name in &*selected_columns.read_untracked() {
                update(settings.column_mut(name));
                settings.release(name);
            }
        });
    };
    let set_descriptive_role = move |_| {
        app.update_settings(|settings| {
            for name in &*selected_columns.read_untracked() {
                Role::Descriptive.assign_to_column(name, settings);
            }
        });
    };
    view! {
        <div class="toolbar" role="group" aria-label="Change the ticked columns">
            <strong>{move || pluralize(selected_columns.read().len(), "column")}</strong>
            {render_action_menu("Type of the ticked columns", "Set the type…", || iter_kind_options().collect(), move |kind| update_selected_columns(&|column| column.retype(Some(kind))))}
            <button on:click=move |_| update_role(&|column| column.used = Some(true))>"Use"</button>
            <button on:click=move |_| update_role(&|column| column.used = Some(false))>"Exclude"</button>
            <button on:click=set_descriptive_role>"Description only"</button>
            <button on:click=move |_| update_role(&|column| *column = ColumnSettings::default())>"Reset to automatic"</button>
        </div>
    }
}

fn render_balance_slider(app: App) -> impl IntoView {
    let get_balance = move || app.settings.read().balance;
    let format_balance = move || match get_balance() {
        0.5 => "Both have the same weight".to_owned(),
        balance => {
            format!("Numbers ×{:.1}, categories ×{:.1}", 2.0 * (1.0 - balance), 2.0 * balance)
        }
    };
    let on_input = move |event| {
        if let Ok(balance) = event_target_value(&event).parse() {
            app.update_settings(|settings| settings.balance = balance);
        }
    };
    let slider = view! {
        <input type="range" min="0" max="1" step="0.05" aria-label="Weight of numbers and categories" aria-valuetext=format_balance prop:value=get_balance on:input=on_input />
        <span class="secondary-text">{format_balance}</span>
    };
    view! { <div class="balance-slider">{render_field("Weight of numbers and categories", slider)}</div> }
}
