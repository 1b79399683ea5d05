//! The list of derived columns, and the form that adds one.

use itertools::Itertools;
use leptos::prelude::*;
use motley_report::presentation::list_column_choices;
use motley_report::text::{Describe, get_operation_caption, pluralize};
use motley_table::data::{IsoDate, SECONDS_PER_DAY};
use motley_table::derivation::{Derivation, Operation};

use crate::app::App;
use crate::widgets::{
    render_action_menu, render_chip, render_collapsible, render_field, render_select,
};

/// Renders the derived columns and the collapsed form. They are read from the settings, so that one
/// that does not apply can still be removed.
pub fn render_derived_columns(app: App) -> impl IntoView {
    let derivations = Memo::new(move |_| app.settings.read().derived.clone());
    let render_derivation = move |derivation: Derivation| {
        render_chip(format!("{} = {}", derivation.name, derivation.format_formula()), move || {
            let names = app.table_report.get_untracked().map(|table| table.list_column_names());
            app.update_settings(|settings| {
                settings.remove_derivation(&derivation.name, &names.unwrap_or_default())
            });
        })
    };
    view! {
        <div class="derived-columns">
            <ul class="chips">{move || derivations.get().into_iter().map(render_derivation).collect_view()}</ul>
            {render_collapsible("Add a derived column", move || render_form(app))}
        </div>
    }
}

fn render_form(app: App) -> impl IntoView {
    let today = IsoDate::from_epoch_days(js_sys::Date::now() / 1e3 / SECONDS_PER_DAY);
    let (name, date) = (
        RwSignal::new(String::new()),
        RwSignal::new(today.map(|date| date.to_string()).unwrap_or_default()),
    );
    let (operation, inputs) = (RwSignal::new(Operation::Sum), RwSignal::new(Vec::<String>::new()));
    let error = RwSignal::new(None::<String>);
    let get_operations = || {
        Operation::ALL
            .iter()
            .map(|&operation| (operation, get_operation_caption(operation).to_owned()))
            .collect()
    };
    let add_inputs = move |names: Vec<String>| {
        inputs.update(|inputs| *inputs = inputs.iter().cloned().chain(names).unique().collect());
    };
    let render_input = move |input: String| {
        render_chip(input.clone(), move || inputs.write().retain(|other| *other != input))
    };
    let add_column = move |_| {
        let as_of = date.read().parse().ok().filter(|_| operation.get() == Operation::YearsSince);
        let derivation = Derivation {
            name: name.read().trim().to_owned(),
            operation: operation.get(),
            inputs: inputs.get(),
            as_of,
        };
        let column_names =
            app.table_report.get().map(|table| table.list_column_names()).unwrap_or_default();
        error.set(derivation.check_definition(&column_names).err().map(|error| error.describe()));
        if error.read().is_none() {
            app.update_settings(|settings| settings.add_derivation(derivation));
            name.set(String::new());
            inputs.set(Vec::new());
        }
    };
    let render_text_field = |caption: &'static str, text: RwSignal<String>| {
        render_field(
            caption,
            view! { <input type="text" autocomplete="off" aria-label=caption bind:value=text /> },
        )
    };
    view! {
        <div class="toolbar">
            {render_text_field("Name of the new column", name)}
            {render_field("Operation", render_select("Operation", get_operations, move || operation.get(), move |choice| operation.set(choice)))}
            {render_field("Columns", render_action_menu("Columns to derive from", "Add a column…", move || list_input_options(app), add_inputs))}
            {move || (operation.get() == Operation::YearsSince).then(|| render_text_field("Count years to (YYYY-MM-DD)", date))}
            <button disabled=move || name.read().trim().is_empty() || inputs.read().is_empty() on:click=add_column>"Add the column"</button>
        </div>
        <ul class="chips">{move || inputs.get().into_iter().map(render_input).collect_view()}</ul>
        {move || error.get().map(|message| view! { <p class="field-error" role="alert">{message}</p> })}
    }
}

/// Lists each question with all its columns, and then each column, as options of a menu.
fn list_input_options(app: App) -> Vec<(Vec<String>, String)> {
    let choices =
        app.table_report.get().map(|table| list_column_choices(&table)).unwrap_or_default();
    let questions = choices.chunk_by(|a, b| a.question == b.question).filter_map(|block| {
        let caption =
            format!("{} ({})", block[0].question.as_ref()?, pluralize(block.len(), "column"));
        Some((block.iter().map(|choice| choice.name.clone()).collect(), caption))
    });
    questions
        .chain(choices.iter().map(|choice| (vec![choice.name.clone()], choice.caption.clone())))
        .collect()
}
