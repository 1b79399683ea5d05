//! The application shell and the routing between views.

mod clusters;
mod column_chooser;
mod columns;
mod compare;
mod dendrogram;
mod export;
mod legend;
mod model;
mod open;
mod settings;
mod status;
mod top_bar;
mod workspace;

use leptos::prelude::*;

use self::workspace::{Tab, Workspace};
use super::app::App;
use super::widgets::{Screen, render_deferred};

/// Renders the root element, which contains the start screen, the model view or the workspace.
pub fn render_app(app: App) -> impl IntoView {
    let screen = Screen::new();
    let is_dragging = open::register_drop_and_paste_listeners(app);
    let table_key =
        Memo::new(move |_| app.file_name.read().is_some().then(|| app.opened_table_count.get()));
    // The workspace state is created outside its view, so that it is preserved while a model is
    // open.
    let render_content = move || {
        let workspace = table_key.get().map(|_| Workspace::new(app, screen));
        move || match (app.model.get(), workspace) {
            (Some(model), _) => model::render_model_view(app, screen, model).into_any(),
            (None, Some(workspace)) if workspace.is_start_screen_shown.get() => {
                let back_button = view! { <button class="back-button" on:click=move |_| workspace.is_start_screen_shown.set(false)>"← Back to "{app.file_name}</button> };
                view! { {back_button}{open::render_start_screen(app)} }.into_any()
            }
            (None, Some(workspace)) => render_workspace(workspace).into_any(),
            (None, None) => open::render_start_screen(app).into_any(),
        }
    };
    view! {
        <main data-state=move || app.get_state_attribute() class:dragging=is_dragging>
            {render_content}
        </main>
    }
}

fn render_workspace(workspace: Workspace) -> impl IntoView {
    let app = workspace.app;
    let tab = Memo::new(move |_| workspace.tab.get());
    let render_active_view = move || match tab.get() {
        Tab::Clusters => clusters::render_clusters_view(workspace).into_any(),
        Tab::Compare => compare::render_compare_view(workspace).into_any(),
        Tab::Columns => columns::render_columns_view(app).into_any(),
        Tab::Export => export::render_export_view(workspace).into_any(),
    };
    view! {
        {top_bar::render_top_bar(workspace)}
        {status::render_banners(app)}
        <div class="workspace">
            <div class="sidebar">{render_deferred(move || settings::render_settings(workspace))}</div>
            <div class="view">{status::render_run_status(app)}{render_active_view}</div>
        </div>
    }
}
