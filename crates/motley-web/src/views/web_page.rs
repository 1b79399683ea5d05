//! The controls that save the result as a web page, and choose the columns that it omits.

use leptos::prelude::*;
use motley_report::export::{
    ExportFormat, OmittableColumns, OmittableColumnsQuery, describe_web_page_content,
};

use super::workspace::Workspace;
use crate::widgets::{render_checkbox, render_notes};

/// Renders the statement of what the file contains, the list of columns and the button.
pub fn render_web_page_controls(Workspace { app, export_choices, .. }: Workspace) -> impl IntoView {
    let options = export_choices.options;
    let response = app.create_query_signal(move || app.is_done().then_some(OmittableColumnsQuery));
    let columns = Memo::new(move |_| response.get());
    let is_open = RwSignal::new(!options.read_untracked().omitted_columns.is_empty());
    let render_column = move |name: String| {
        let (caption, name) = (format!("Leave out {name}"), StoredValue::new(name));
        let set_omitted = move |is_omitted: bool| {
            let omitted_columns = &mut options.write().omitted_columns;
            omitted_columns.retain(|other| *other != *name.read_value());
            omitted_columns.extend(is_omitted.then(|| name.get_value()));
        };
        render_checkbox(
            caption,
            move || options.read().omitted_columns.contains(&name.read_value()),
            set_omitted,
        )
    };
    let render_columns = move |OmittableColumns { mut names, notes }| {
        let omittable_names = names.clone();
        // A chosen column that has since become required stays listed, so that it is never included
        // without the user's decision.
        names.extend(
            options
                .get_untracked()
                .omitted_columns
                .into_iter()
                .filter(|name| !omittable_names.contains(name)),
        );
        let has_no_choice = omittable_names.is_empty();
        view! {
            <div class="toolbar">
                <button disabled=has_no_choice on:click=move |_| options.write().omitted_columns.clone_from(&omittable_names)>"Leave out all of these"</button>
                <button on:click=move |_| options.write().omitted_columns.clear()>"Keep all"</button>
            </div>
            <div class="omitted-columns">{names.into_iter().map(render_column).collect_view()}</div>
            {render_notes(notes)}
        }
    };
    let save_page =
        move |_| app.export_with_table(ExportFormat::WebPage, options.get().omitted_columns);
    view! {
        <p class="privacy-notice">{move || describe_web_page_content(options.read().omitted_columns.len())}</p>
        <div class="toolbar">
            <button disabled=move || !app.is_done() on:click=save_page>"Save as a web page"</button>
            <button aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.set(!is_open.get())>"Leave columns out"</button>
        </div>
        {move || columns.get().filter(|_| is_open.get()).map(render_columns)}
    }
}
