//! The state that all views of an open table share.

use leptos::prelude::*;
use motley_analysis::session::MethodResult;
use motley_analysis::settings::MethodId;
use motley_report::export::{ExportOptions, SqlDialect};

use crate::app::App;
use crate::samples::ARTICLE_SAMPLE_NAME;
use crate::widgets::{Screen, render_select};

/// State shared by all views of an open table.
#[derive(Clone, Copy)]
pub struct Workspace {
    pub app: App,
    pub screen: Screen,
    pub tab: RwSignal<Tab>,
    pub export_choices: ExportChoices,
    /// Whether the start screen is displayed instead of the table.
    pub is_start_screen_shown: RwSignal<bool>,
}

impl Workspace {
    /// Creates the state for a newly opened table, with the Groups tab active unless it is the
    /// sample that compares methods.
    pub fn new(app: App, screen: Screen) -> Self {
        let is_comparison = app.sample_name.get_untracked() == Some(ARTICLE_SAMPLE_NAME);
        Self {
            app,
            screen,
            tab: RwSignal::new(if is_comparison { Tab::Compare } else { Tab::Clusters }),
            export_choices: ExportChoices::new(app),
            is_start_screen_shown: RwSignal::default(),
        }
    }

    /// Returns the method of the selected clustering, which every view and export uses.
    pub fn get_selected_method(self) -> Option<MethodId> {
        self.app.report.read().selected_method
    }

    /// Makes the clustering of `method` the selected clustering.
    pub fn select_method(self, method: MethodId) {
        if untrack(|| self.get_selected_method()) != Some(method) {
            self.app.update_settings_immediately(|settings| settings.set_answer(method));
        }
    }

    /// Renders the menu that sets the selected method. `name` is its accessible name.
    pub fn render_method_menu(self, name: &'static str) -> impl IntoView {
        let to_option =
            |result: &MethodResult| (Some(result.method), result.method.title.to_owned());
        let get_options = move || self.app.report.read().results.iter().map(to_option).collect();
        // Fall back to the settings, so that the chosen method stays selected while its result is
        // pending.
        let get_value = move || self.get_selected_method().or(self.app.settings.read().answer);
        render_select(name, get_options, get_value, move |method| {
            if let Some(method) = method {
                self.select_method(method);
            }
        })
    }
}

/// A top-level view of an open table.
#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Clusters,
    Compare,
    Columns,
    Export,
}

/// The state of the Export view's controls, which persists while another view is open.
#[derive(Clone, Copy)]
pub struct ExportChoices {
    pub options: RwSignal<ExportOptions>,
    pub dialect: RwSignal<SqlDialect>,
    pub should_embed_table: RwSignal<bool>,
}

impl ExportChoices {
    /// Creates the default choices. The table is embedded by default if it was opened from a
    /// project.
    pub fn new(app: App) -> Self {
        let should_embed_table = RwSignal::new(app.is_table_embedded());
        Self { options: RwSignal::default(), dialect: RwSignal::default(), should_embed_table }
    }
}
