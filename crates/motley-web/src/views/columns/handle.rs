//! Reactive access to one column, shared by its row and its advanced settings.

use leptos::prelude::*;
use motley_analysis::session::ColumnReport;
use motley_analysis::settings::ColumnSettings;

use crate::app::App;

/// A reactive handle to one column's report and settings.
#[derive(Clone, Copy)]
pub struct ColumnHandle {
    pub app: App,
    pub name: StoredValue<String>,
    pub report: Memo<Option<ColumnReport>>,
}

impl ColumnHandle {
    /// Returns the column's current settings.
    pub fn get_settings(self) -> ColumnSettings {
        self.app.settings.read().column(&self.name.read_value())
    }

    /// Applies `update` to the column's settings.
    pub fn update_settings(self, update: impl FnOnce(&mut ColumnSettings)) {
        self.app.update_settings(|settings| update(settings.column_mut(&self.name.read_value())));
    }

    /// Returns the accessible name for the column's control called `control_name`.
    pub fn format_aria_label(self, control_name: &str) -> String {
        format!("{control_name} of {}", self.name.read_value().as_str())
    }

    /// Calls `read` with the column's report. Returns `T::default()` if there is no report.
    pub fn with_report<T: Default>(self, read: impl FnOnce(&ColumnReport) -> T) -> T {
        self.report.read().as_ref().map(read).unwrap_or_default()
    }
}
