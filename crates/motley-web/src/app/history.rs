//! Settings changes and the undo/redo history.

use std::time::Duration;

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::HistoryDirection;
use motley_analysis::settings::Settings;
use motley_report::presentation::describe_change;
use web_sys::{Element, KeyboardEvent};

use super::App;
use super::state::{HistoryEntry, TableSource};
use crate::engine::RunPhase;

/// Settings are sent to the worker once they have not changed for this duration.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(300);

impl App {
    /// Applies `update` to a copy of the settings. If they differ afterwards, records a history
    /// entry and starts a run.
    pub fn update_settings(self, update: impl FnOnce(&mut Settings)) {
        let old_settings = self.settings.get_untracked();
        let mut new_settings = old_settings.clone();
        update(&mut new_settings);
        if new_settings != old_settings {
            self.record_change(describe_change(&old_settings, &new_settings), new_settings);
        }
    }

    /// Pushes `settings` onto the history under `description` and starts a run with them.
    pub(super) fn record_change(self, description: String, settings: Settings) {
        if let Some(source) = self.get_source() {
            let mut state = self.state.write_value();
            // Consecutive changes from dragging the balance slider are merged into one history
            // entry.
            let is_slider_drag = state.debounce_timer.is_some()
                && state.history.peek_step(HistoryDirection::Undo).is_some_and(
                    |(previous_entry, previous_description)| {
                        previous_description == description
                            && previous_entry.settings.balance != settings.balance
                    },
                );
            if is_slider_drag {
                state.history.move_cursor(HistoryDirection::Undo);
            }
            state.history.push(HistoryEntry::new(source, settings.clone()), description);
        }
        self.schedule_run(settings);
        self.restart_or_cancel_open();
    }

    /// Undoes or redoes one change, according to `direction`. Reopens the file if the target entry
    /// has another source or other read options. Does nothing while a model is open.
    pub fn navigate_history(self, direction: HistoryDirection) {
        let target_entry =
            self.state.read_value().history.peek_step(direction).map(|(entry, _)| entry.clone());
        let Some(entry) = target_entry.filter(|_| self.model.read_untracked().is_none()) else {
            return;
        };
        let is_same_table = self.file_name.read_untracked().is_some()
            && self.get_source().as_ref() == Some(&entry.source)
            && self.settings.read_untracked().read == entry.settings.read;
        if is_same_table {
            self.cancel_open();
            self.state.write_value().history.move_cursor(direction);
            self.schedule_run(entry.settings);
        } else {
            self.restore_history_entry(entry, direction);
        }
    }

    /// Resumes a cancelled run with the current settings.
    pub fn resume_run(self) {
        self.schedule_run(self.settings.get_untracked());
    }

    /// Replaces the current settings with `settings`, whose cluster references now identify
    /// clusters by their rows. Adds no history entry.
    pub(super) fn apply_resolved_settings(self, settings: Settings) {
        if let Some(entry) = self.state.write_value().history.get_current_mut() {
            entry.settings.clone_from(&settings);
        }
        self.settings.set(settings);
    }

    /// Returns the settings with the displayed cluster colors recorded in them.
    pub fn get_settings_with_colors(self) -> Settings {
        let (report, settings) = (self.report.read(), self.settings.get());
        match report
            .selected_method
            .and_then(|selected_method| report.get_clusters(selected_method))
            .filter(|_| self.is_done())
        {
            Some(clusters) => clusters.record_colors(settings),
            None => settings,
        }
    }

    /// Stores the displayed cluster colors in the current history entry. Otherwise only the
    /// coordinator worker has them, and it is terminated when another file is opened.
    pub(super) fn record_colors(self) {
        let settings = untrack(|| self.get_settings_with_colors());
        if let Some(entry) = self.state.write_value().history.get_current_mut() {
            entry.settings = settings;
        }
    }

    /// Returns the source of the current history entry, if there is one.
    pub(super) fn get_source(self) -> Option<TableSource> {
        Some(self.state.read_value().history.get_current()?.source.clone())
    }

    /// Updates the descriptions shown on the Undo and Redo buttons.
    pub(super) fn update_history_descriptions(self) {
        let state = self.state.read_value();
        let get_description = |direction| Some(state.history.peek_step(direction)?.1.to_owned());
        self.history_descriptions
            .set([HistoryDirection::Undo, HistoryDirection::Redo].map(get_description));
    }

    /// Handles the undo and redo keyboard shortcuts, except in a text input, which has native undo.
    pub(super) fn handle_history_shortcut(self, event: &KeyboardEvent) {
        let direction = match (event.key().to_lowercase().as_str(), event.shift_key()) {
            ("z", false) => HistoryDirection::Undo,
            ("z", true) | ("y", false) => HistoryDirection::Redo,
            _ => return,
        };
        let is_text_input = event_target::<Element>(event).matches("input[type=text]") == Ok(true);
        if (event.ctrl_key() || event.meta_key()) && !event.alt_key() && !is_text_input {
            event.prevent_default();
            self.navigate_history(direction);
        }
    }

    fn schedule_run(self, settings: Settings) {
        self.settings.set(settings);
        self.update_history_descriptions();
        self.clear_messages();
        self.phase.set(RunPhase::Running(Vec::new()));
        self.flag_table_unsaved();
        let timer = set_timeout_with_handle(move || self.flush_settings(), DEBOUNCE_DELAY).ok();
        let mut state = self.state.write_value();
        state.revision += 1;
        if let Some(previous_timer) = std::mem::replace(&mut state.debounce_timer, timer) {
            previous_timer.clear();
        }
    }

    /// Flags the open table as unsaved. A built-in sample table is flagged only if it has cluster
    /// names or edits.
    pub(super) fn flag_table_unsaved(self) {
        let has_names_or_edits = self.settings.with_untracked(|settings| {
            !settings.edits.is_empty()
                || settings.marks.iter().any(|annotation| annotation.name.is_some())
        });
        if let Some(source) =
            self.get_source().filter(|source| source.sample_name.is_none() || has_names_or_edits)
        {
            self.state.write_value().unsaved_tables.insert(source.table_id, has_names_or_edits);
        }
    }

    /// Clears the unsaved flag of the open table.
    pub(super) fn clear_unsaved_flag(self) {
        if let Some(source) = self.get_source() {
            self.state.write_value().unsaved_tables.remove(&source.table_id);
        }
    }

    /// Returns whether the open table is flagged as unsaved.
    pub(super) fn is_table_unsaved(self) -> bool {
        self.get_source().is_some_and(|source| {
            self.state.read_value().unsaved_tables.contains_key(&source.table_id)
        })
    }

    /// Returns whether closing the page would lose the open table's result, or the cluster names or
    /// edits of any table.
    pub(super) fn has_unsaved_changes(self) -> bool {
        self.is_table_unsaved() || self.state.read_value().unsaved_tables.values().contains(&true)
    }
}
