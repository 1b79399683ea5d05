//! The editor for a new row filter. Active filters are listed above the clusters.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use motley_analysis::session::ColumnReport;
use motley_table::data::{ColumnSummary, Kind};
use motley_table::filter::{Filter, Relation};
use motley_table::list_syntax::{join_list, split_list};

use crate::app::App;
use crate::widgets::{
    render_action_menu, render_checkbox, render_field, render_live_text_input, render_select,
};

/// Renders a column menu and, once a column is selected, the condition editor.
pub fn render_filter_editor(app: App) -> impl IntoView {
    let column = RwSignal::new(None::<ColumnReport>);
    let get_column_options = move || {
        let table = app.table_report.get();
        let names = table.iter().flat_map(|table| &table.columns).map(|column| column.name.clone());
        names.enumerate().collect()
    };
    let select_column = move |column_index: usize| {
        column.set(app.table_report.get().map(|table| table.columns[column_index].clone()))
    };
    view! {
        {render_field("Use only the rows where", render_action_menu("Column to filter by", "Choose a column…", get_column_options, select_column))}
        {move || column.get().map(|report| render_condition_editor(app, report, move || column.set(None)))}
    }
}

fn render_condition_editor(
    app: App,
    column: ColumnReport,
    on_close: impl Fn() + Copy + 'static,
) -> impl IntoView {
    let ColumnReport { name, kind, levels, summary, .. } = column;
    let is_quantitative = kind.is_quantitative();
    let (relation, value) = (
        RwSignal::new(if is_quantitative { Relation::AtMost } else { Relation::Is }),
        RwSignal::new(String::new()),
    );
    let get_relation_options = move || {
        let applicable_relations = Relation::ALL.iter().filter(|(relation, ..)| {
            is_quantitative || kind == Kind::Ordered || !relation.needs_an_order()
        });
        applicable_relations.map(|&(relation, _, caption)| (relation, caption.to_owned())).collect()
    };
    let is_order_relation = Memo::new(move |_| relation.get().needs_an_order());
    let render_value_control = move || {
        let levels = levels.clone();
        match is_order_relation.get() {
            _ if levels.is_empty() => {
                let placeholder = if kind == Kind::Date { "such as 2024-12-31" } else { "" };
                render_live_text_input("Value", placeholder, value).into_any()
            }
            true => {
                value.set(levels[0].clone());
                let get_options =
                    move || levels.iter().map(|level| (level.clone(), level.clone())).collect();
                render_select(
                    "Value",
                    get_options,
                    move || value.get(),
                    move |level| value.set(level),
                )
                .into_any()
            }
            false => {
                value.set(String::new());
                levels
                    .into_iter()
                    .map(|level| render_level_checkbox(level, value))
                    .collect_view()
                    .into_any()
            }
        }
    };
    let value_hint = match summary {
        ColumnSummary::Histogram { min, max, .. } => {
            format!("The values range from {min} to {max}.")
        }
        _ => "With no value, the filter tests for missing values.".to_owned(),
    };
    let add_filter = {
        let column = name.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            let filter =
                Filter { column: column.clone(), relation: relation.get(), value: value.get() };
            app.update_settings(|settings| settings.filters.push(filter));
            on_close();
        }
    };
    view! {
        <form class="filter" aria-label="New filter" on:submit=add_filter>
            <strong>{name}</strong>
            {render_select("Condition", get_relation_options, move || relation.get(), move |selected_relation| relation.set(selected_relation))}
            {render_value_control}
            <p class="secondary-text">{value_hint}</p>
            <div class="toolbar">
                <button disabled=move || is_order_relation.get() && value.read().is_empty() type="submit">"Add the filter"</button>
                <button type="button" class="link" on:click=move |_| on_close()>"Close"</button>
            </div>
        </form>
    }
}

/// Renders a checkbox that adds `level` to the list in `value` or removes it.
fn render_level_checkbox(level: String, value: RwSignal<String>) -> impl IntoView {
    let stored_level = StoredValue::new(level.clone());
    let set_checked = move |is_checked: bool| {
        let mut levels = split_list(&value.read_untracked());
        levels.retain(|level| *level != *stored_level.read_value());
        levels.extend(is_checked.then(|| stored_level.get_value()));
        value.set(join_list(&levels));
    };
    render_checkbox(
        level,
        move || split_list(&value.read()).contains(&stored_level.read_value()),
        set_checked,
    )
}
