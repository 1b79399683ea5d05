//! Settings from a link, settings file or project. They are applied to the open table or stored for
//! the next one.

use leptos::prelude::*;
use motley_analysis::session::OpenMode;
use motley_analysis::settings::Settings;
use motley_report::text::quote_name;
use web_sys::File;

use super::App;
use super::state::{HistoryAction, OpenOperation, PendingSettings, TableSource};

impl App {
    /// Applies `settings`, which were read from `file`, to the open table. Stores them for the next
    /// table if none is open or more files are queued.
    pub(super) fn apply_settings_file(
        self,
        mut settings: Settings,
        file: &File,
        project: Option<File>,
        is_table_embedded: bool,
    ) {
        self.close_model();
        let pending_settings = PendingSettings {
            settings: Ok(settings.clone()),
            project: project.clone(),
            is_table_embedded,
        };
        let is_for_open_table =
            self.file_name.read_untracked().is_some() && !self.has_queued_files();
        let Some((table_report, source)) =
            self.table_report.get_untracked().zip(self.get_source()).filter(|_| is_for_open_table)
        else {
            return self.pending_settings.set(Some(pending_settings));
        };
        let description = format!("opening {}", quote_name(&file.name()));
        let has_same_rows = self.settings.with_untracked(|current_settings| {
            (&current_settings.read, &current_settings.per, &current_settings.pivot)
                == (&settings.read, &settings.per, &settings.pivot)
        });
        let mode = match settings.check(&table_report.list_column_names()) {
            _ if project.is_some() => OpenMode::Replace,
            _ if !has_same_rows => OpenMode::ApplySettings,
            Err(error) => return self.defer_settings(pending_settings, &error.to_string()),
            Ok(()) => {
                settings.adopt_shown_method();
                return self.record_change(description, settings);
            }
        };
        let history_action =
            HistoryAction::ApplySettings { description, pending_settings: pending_settings.into() };
        self.begin_open(OpenOperation::new(
            TableSource { project, ..source },
            settings,
            mode,
            history_action,
        ));
    }

    /// Stores `pending_settings` for the next table and shows the `reason` why they are invalid for
    /// the open one.
    pub(super) fn defer_settings(self, pending_settings: PendingSettings, reason: &str) {
        let subject =
            if pending_settings.project.is_some() { "project does" } else { "settings do" };
        self.pending_settings.set(Some(pending_settings));
        self.abort_open(format!("The {subject} not suit this table. {reason}"));
    }
}
