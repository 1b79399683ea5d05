//! The editor that merges the levels of a column.

use itertools::Itertools;
use leptos::prelude::*;

use super::handle::ColumnHandle;
use crate::widgets::{render_checkbox, render_chip};

/// Renders the merged levels of `column`, and a checkbox for each of its current levels.
pub fn render_recoding_editor(column: ColumnHandle) -> impl IntoView {
    let (selected_levels, name) =
        (RwSignal::new(Vec::<String>::new()), RwSignal::new(String::new()));
    let levels = Memo::new(move |_| column.with_report(|report| report.levels.clone()));
    let render_level = move |level: String| {
        let stored_level = StoredValue::new(level.clone());
        let set_checked = move |is_checked: bool| {
            let mut levels = selected_levels.write();
            levels.retain(|other| *other != *stored_level.read_value());
            levels.extend(is_checked.then(|| stored_level.get_value()));
        };
        render_checkbox(
            level,
            move || selected_levels.read().contains(&stored_level.read_value()),
            set_checked,
        )
    };
    let merge_levels = move |_| {
        let (levels, new_level) = (selected_levels.get(), name.read().trim().to_owned());
        column.update_settings(|settings| settings.typing.merge_levels(&levels, &new_level));
        selected_levels.set(Vec::new());
        name.set(String::new());
    };
    let render_merges = move || {
        let recodes = column.get_settings().typing.recodes;
        let render_merge = |new_level: &String| {
            let mut levels =
                recodes.iter().filter(|&(_, other)| other == new_level).map(|(level, _)| level);
            let (text, new_level) =
                (format!("{} → {new_level}", levels.join(", ")), new_level.clone());
            render_chip(text, move || {
                column.update_settings(|settings| {
                    settings.typing.recodes.retain(|_, other| *other != new_level)
                })
            })
        };
        recodes.values().unique().map(render_merge).collect_view()
    };
    view! {
        <div class="field full-width" role="group" aria-label=column.format_aria_label("Merge levels")>
            <span>"Merge levels"</span>
            <div class="toolbar">{move || levels.get().into_iter().map(render_level).collect_view()}</div>
            <div class="toolbar">
                <input type="text" autocomplete="off" aria-label=column.format_aria_label("Merged level") placeholder="Name of the merged level" bind:value=name />
                <button disabled=move || selected_levels.read().is_empty() || name.read().trim().is_empty() on:click=merge_levels>"Merge"</button>
            </div>
            <ul class="chips">{render_merges}</ul>
        </div>
    }
}
