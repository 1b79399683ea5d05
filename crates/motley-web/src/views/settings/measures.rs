//! Settings for the outcome columns and the columns to sum per cluster.

use leptos::prelude::*;
use motley_analysis::session::ColumnReport;
use motley_analysis::settings::Role;

use super::column_menu::is_measurable;
use crate::app::App;
use crate::widgets::{render_action_menu, render_chip, render_field};

/// Renders the controls that add and remove outcome and total columns.
pub fn render_measure_settings(app: App) -> impl IntoView {
    let outcomes = Memo::new(move |_| app.settings.read().outcomes.clone());
    let totals = Memo::new(move |_| app.settings.read().totals.clone());
    let build_options = move |selected_names: Memo<Vec<String>>,
                              is_eligible: fn(&ColumnReport) -> bool| {
        move || {
            let table = app.table_report.get();
            let eligible_columns =
                table.iter().flat_map(|table| &table.columns).filter(|column| is_eligible(column));
            let unselected_names = eligible_columns
                .map(|column| column.name.clone())
                .filter(|name| !selected_names.read().contains(name));
            unselected_names.map(|name| (name.clone(), name)).collect()
        }
    };
    let render_outcome_chip = move |name: String| {
        render_chip(name.clone(), move || {
            app.update_settings(|settings| {
                settings.outcomes.retain(|other_name| *other_name != name)
            })
        })
    };
    let render_total_chip = move |name: String| {
        render_chip(name.clone(), move || {
            app.update_settings(|settings| settings.totals.retain(|other_name| *other_name != name))
        })
    };
    let add_outcome = move |name: String| {
        app.update_settings(|settings| Role::Outcome.assign_to_column(&name, settings))
    };
    let add_total = move |name| app.update_settings(|settings| settings.totals.push(name));
    view! {
        {render_field("Outcomes", render_action_menu("Add an outcome", "Add a column…", build_options(outcomes, is_measurable), add_outcome))}
        <ul class="chips"><For each=move || outcomes.get() key=String::clone children=render_outcome_chip /></ul>
        <p class="secondary-text">"Each card shows their rate or mean. They are not used for clustering."</p>
        {render_field("Totals", render_action_menu("Add a total", "Add an amount…", build_options(totals, |column| column.kind.is_additive()), add_total))}
        <ul class="chips"><For each=move || totals.get() key=String::clone children=render_total_chip /></ul>
        <p class="secondary-text">"Each card shows the group's sum, and its percentage of the total."</p>
    }
}
