//! Carries settings, cluster names and edits over to an updated version of a table.
//!
//! The updated table is clustered with the previous settings. If that fit would lose a named or
//! edited cluster, the table is reopened with the previous model.

use std::rc::Rc;

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::OpenMode;
use motley_report::export::SaveCheckpointQuery;

use super::App;
use super::state::{HistoryAction, OpenOperation, PendingSettings, SavedCheckpoint, TableSource};

impl App {
    /// Reopens the table with default settings and a new `table_id`.
    pub fn reset_settings(self) {
        if let Some((source, settings)) =
            self.get_source().zip(PendingSettings::from_link("").settings.ok())
        {
            let history_action = HistoryAction::Reopen("the reset of the settings".to_owned());
            let source = TableSource { project: None, table_id: self.create_table_id(), ..source };
            self.begin_open(OpenOperation::new(
                source,
                settings,
                OpenMode::Restore,
                history_action,
            ));
        }
    }

    /// Stores a checkpoint of the open table, if there is one, in the current history entry, then
    /// calls `on_saved`.
    pub(super) fn save_checkpoint(self, on_saved: impl FnOnce() + 'static) {
        let Some((file_name, source)) = self.file_name.get_untracked().zip(self.get_source())
        else {
            return on_saved();
        };
        self.flush_settings();
        self.get_engine().send_query(SaveCheckpointQuery { file_name }, move |response| {
            let saved_checkpoint = response.map(|(checkpoint, project)| {
                let project = project.and_then(|json| self.create_file("project.json", &json));
                Rc::new(SavedCheckpoint { source, checkpoint, project })
            });
            if let Some(entry) = self.state.write_value().history.get_current_mut() {
                entry.saved_checkpoint = saved_checkpoint;
            }
            on_saved();
        });
    }

    /// Returns the latest checkpoint of each previous table, most recent first.
    pub(super) fn list_saved_checkpoints(self) -> Vec<Rc<SavedCheckpoint>> {
        let state = self.state.read_value();
        let checkpoints =
            state.history.iter_past().filter_map(|entry| entry.saved_checkpoint.clone());
        checkpoints.unique_by(|saved_checkpoint| saved_checkpoint.source.table_id).collect()
    }

    /// Reopens an updated table with the previous model if the new fit would lose a named or edited
    /// cluster. Must be called when a run ends. Only the table's first run is checked.
    pub(super) fn reopen_with_model_if_required(self) {
        let is_idle = self.loading_file_name.read_untracked().is_none()
            && self.model.read_untracked().is_none();
        let resumed_checkpoint =
            self.state.read_value().resumed_checkpoint.clone().filter(|_| is_idle);
        let Some(((saved_checkpoint, initial_settings), source)) =
            resumed_checkpoint.zip(self.get_source())
        else {
            return;
        };
        let settings = self.settings.get_untracked();
        if saved_checkpoint.project.is_none()
            || !settings.gives_same_groups(&initial_settings)
            || !saved_checkpoint.checkpoint.requires_model(&self.report.read_untracked())
        {
            self.state.write_value().resumed_checkpoint = None;
            return;
        }
        let source = TableSource { project: saved_checkpoint.project.clone(), ..source };
        let previous_file_name = self.previous_file_name.get_untracked();
        self.begin_open(OpenOperation::new(
            source,
            settings,
            OpenMode::Replace,
            HistoryAction::ReplaceCurrent,
        ));
        self.previous_file_name.set(previous_file_name);
    }
}
