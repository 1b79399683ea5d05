//! The bar above an open table: its name and sheet, the tabs of the views, and the main actions.

use leptos::prelude::*;
use motley_analysis::session::HistoryDirection;
use motley_analysis::settings::MethodId;
use motley_report::export::ExportFormat;
use motley_report::text::pluralize;
use motley_table::read::ReadOptions;

use super::open;
use super::workspace::{Tab, Workspace};
use crate::app::App;
use crate::widgets::{render_logo, render_select};

const VIEW_TABS: [(Tab, &str); 4] = [
    (Tab::Clusters, "Groups"),
    (Tab::Compare, "Compare"),
    (Tab::Columns, "Columns"),
    (Tab::Export, "Export"),
];

/// Renders the top bar.
pub fn render_top_bar(workspace: Workspace) -> impl IntoView {
    let Workspace { app, tab, .. } = workspace;
    let format_size = move || {
        let table = app.table_report.get()?;
        Some(format!(
            "{}, {}",
            app.get_row_noun().format_count(table.row_count),
            pluralize(table.iter_source_columns().count(), "column")
        ))
    };
    let format_method = move || {
        let method =
            workspace.get_selected_method().filter(|&method| method != MethodId::RECOMMENDED)?;
        Some(format!("{} · ", method.title))
    };
    let download_csv =
        move |_| app.start_export(ExportFormat::Csv, workspace.export_choices.options.get());
    let render_tab_button = move |(target, title): (Tab, &'static str)| {
        let get_aria_current = move || (tab.get() == target).then_some("page");
        view! { <button aria-current=get_aria_current on:click=move |_| tab.set(target)>{title}</button> }
    };
    view! {
        <header class="top-bar">
            <div class="brand">{render_logo()}<button class="link" on:click=move |_| workspace.is_start_screen_shown.set(true)>"Samples"</button></div>
            <p class="file-info"><strong title=app.file_name>{app.file_name}</strong><span>{format_method}{format_size}</span></p>
            {render_sheet_menu(app)}
            <nav aria-label="Views">{VIEW_TABS.map(render_tab_button)}</nav>
            <div class="actions">{render_history_buttons(app)}{open::render_file_picker(app, "Open another", "button")}<button class="primary" disabled=move || !app.is_done() on:click=download_csv>"Download labelled CSV"</button></div>
        </header>
    }
}

/// Renders the menu of the workbook's sheets, if it has several.
fn render_sheet_menu(app: App) -> impl IntoView {
    let sheets = Memo::new(move |_| {
        let layout = &app.table_report.get()?.layout;
        Some((layout.sheet.clone()?, layout.sheets.clone())).filter(|(_, names)| names.len() > 1)
    });
    let open_sheet = move |sheet| {
        app.update_read_options(|options| {
            *options = ReadOptions { sheet: Some(sheet), ..ReadOptions::default() }
        })
    };
    move || {
        // A rejected sheet leaves the layout unchanged, so track the error to reset the menu.
        app.error_message.track();
        let (current_sheet, names) = sheets.get()?;
        let get_options = move || names.iter().map(|name| (name.clone(), name.clone())).collect();
        let menu = render_select("Sheet", get_options, move || current_sheet.clone(), open_sheet);
        Some(view! { <label class="sheet-menu">"Sheet"{menu}</label> })
    }
}

fn render_history_buttons(app: App) -> impl IntoView {
    let render_button = move |direction: HistoryDirection, verb: &'static str| {
        let get_description = move || app.history_descriptions.read()[direction as usize].clone();
        let format_label =
            move || get_description().map_or(verb.to_owned(), |change| format!("{verb} {change}"));
        view! {
            <button title=format_label aria-label=format_label disabled=move || get_description().is_none() on:click=move |_| app.navigate_history(direction)>{verb}</button>
        }
    };
    view! { {render_button(HistoryDirection::Undo, "Undo")}{render_button(HistoryDirection::Redo, "Redo")} }
}
