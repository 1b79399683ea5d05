//! Opens files. The worker detects whether each one is a table, a settings file, a project or a
//! model.

use std::collections::VecDeque;

use itertools::Itertools;
use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use motley_analysis::formats::{Document, link};
use motley_analysis::session::{HistoryDirection, OpenMode, OpenRequest, Project, Report};
use motley_analysis::settings::Settings;
use motley_cluster::model::SavedModel;
use motley_report::text::{Describe, format_list, quote_name};
use motley_table::read::{ReadOptions, check_file_size};
use web_sys::File;

use super::App;
use super::state::{HistoryAction, HistoryEntry, OpenOperation, PendingSettings, TableSource};
use crate::engine::{OpenedTable, RunPhase, TaskOutput, WorkerPool, WorkerTask};
use crate::samples::{FollowUpSampleTable, SampleTable};
use crate::{files, web_page};

impl App {
    /// Opens `files` in sequence. Settings, projects and models are opened first, because they
    /// determine how a table is processed.
    pub fn open_files(self, files: Vec<File>) {
        let Some(first_file) = files.first() else { return };
        let generation = self.show_loading_state(first_file.name());
        spawn_local(async move {
            let result = load_files(files).await;
            if self.is_current_generation(generation) {
                match result {
                    Ok(queue) => self.state.write_value().open_state.queue = queue,
                    Err(message) => return self.abort_open(message),
                }
                self.open_next_file();
            }
        });
    }

    /// Opens `text` from the clipboard as a table.
    pub fn open_pasted_text(self, text: &str) {
        self.open_files(self.create_file("Pasted table", text.as_bytes()).into_iter().collect());
    }

    /// Opens the project that this page was saved with, if it has one.
    pub(super) fn open_embedded_project(self) {
        match web_page::read_embedded_project() {
            Some(Ok(json)) => {
                self.open_files(self.create_file("Saved project", &json).into_iter().collect())
            }
            Some(Err(message)) => self.abort_open(message),
            None => {}
        }
    }

    /// Opens a built-in `sample`, with the pending settings if there are any.
    pub fn open_sample(self, sample: &SampleTable) {
        let has_pending_settings = self.pending_settings.read_untracked().is_some();
        let fragment = if has_pending_settings { get_settings_fragment() } else { String::new() };
        let pending_settings =
            self.pending_settings.get_untracked().filter(|_| fragment.is_empty());
        let parse_link = || PendingSettings::from_link(&format!("{}&{fragment}", sample.settings));
        self.open_sample_with_settings(sample, pending_settings.unwrap_or_else(parse_link), None);
    }

    /// Opens a built-in follow-up table.
    pub fn open_follow_up_sample(
        self,
        FollowUpSampleTable { file_name, csv, .. }: &FollowUpSampleTable,
    ) {
        self.open_files(self.create_file(file_name, csv.as_bytes()).into_iter().collect());
    }

    /// Applies `update` to the read options and parses the open table's file again. If the history
    /// has an entry with the same read options, its column settings are restored.
    pub fn update_read_options(self, update: impl FnOnce(&mut ReadOptions)) {
        let (Some(source), mut settings) = (self.get_source(), self.settings.get_untracked())
        else {
            return;
        };
        update(&mut settings.read);
        let mut settings_by_read_options: Vec<(ReadOptions, Settings)> = Vec::new();
        for entry in self.state.read_value().history.iter_past() {
            let is_listed = settings_by_read_options
                .iter()
                .any(|(options, _)| *options == entry.source.read_options);
            if entry.source.table_id == source.table_id && !is_listed {
                settings_by_read_options
                    .push((entry.source.read_options.clone(), entry.settings.clone()));
            }
        }
        let history_action = HistoryAction::Reopen("the way the file is read".to_owned());
        self.begin_open(OpenOperation::new(
            source,
            settings,
            OpenMode::Reread(settings_by_read_options),
            history_action,
        ));
    }

    /// Discards the clusters loaded from a project or model and fits the table again.
    pub fn refit_clusters(self) {
        if let Some(source) = self.get_source() {
            let (source, settings) =
                (TableSource { project: None, ..source }, self.settings.get_untracked());
            let history_action = HistoryAction::Reopen("finding the groups again".to_owned());
            self.begin_open(OpenOperation::new(
                source,
                settings,
                OpenMode::Restore,
                history_action,
            ));
        }
    }

    /// Cancels the open operation in progress, if any.
    pub fn cancel_open(self) {
        self.get_engine().cancel_task();
        self.end_open();
    }

    /// Opens the sample named in the URL fragment. If none is named, stores the fragment's settings
    /// for the next table.
    pub(super) fn apply_url_fragment(self) {
        let fragment = location().hash().unwrap_or_default();
        let Some(name) = link::get_builtin_dataset_name(&fragment) else {
            let fragment = get_settings_fragment();
            return self
                .pending_settings
                .set((!fragment.is_empty()).then(|| PendingSettings::from_link(&fragment)));
        };
        match SampleTable::find_by_name(&name) {
            Some(sample) => self.open_sample_with_settings(
                sample,
                PendingSettings::from_link(&fragment),
                link::get_version(&fragment),
            ),
            None => self.abort_open(format!(
                "The link asks for a sample table “{name}”, and there is none."
            )),
        }
    }

    /// Reopens the table of a history entry for an undo or redo in `direction`.
    pub(super) fn restore_history_entry(
        self,
        HistoryEntry { source, settings, .. }: HistoryEntry,
        direction: HistoryDirection,
    ) {
        self.begin_open(OpenOperation::new(
            source,
            settings,
            OpenMode::Restore,
            HistoryAction::Navigate(direction),
        ));
    }

    /// Applies the `result` of the worker task that opened a file. `embedded_table` holds the bytes
    /// of a project's embedded table, if any.
    pub(super) fn handle_open_result(
        self,
        result: Result<TaskOutput, String>,
        embedded_table: Option<Uint8Array>,
    ) {
        let Some(operation) = self.end_open() else { return };
        let file = operation.source.file.clone();
        match result {
            Err(message) => {
                return match operation.history_action {
                    HistoryAction::ReplaceCurrent => {
                        self.state.write_value().resumed_checkpoint = None
                    }
                    HistoryAction::ApplySettings { pending_settings, .. } => {
                        self.defer_settings(*pending_settings, &message)
                    }
                    _ => self.abort_open(format!("{} was not opened. {message}", file.name())),
                };
            }
            Ok(TaskOutput::Table(opened_table)) => {
                self.set_open_table(operation, *opened_table);
                return self.discard_queued_files();
            }
            Ok(TaskOutput::Settings(settings)) => {
                self.apply_settings_file(*settings, &file, None, false)
            }
            Ok(TaskOutput::Project { settings, json, table_name }) => {
                let embedded_file = table_name.zip(embedded_table);
                let Some(project) = self.create_file(&file.name(), json.as_bytes()) else { return };
                let is_table_embedded = embedded_file.is_some();
                if let Some((name, bytes)) = embedded_file.filter(|_| !self.has_queued_files()) {
                    self.close_model();
                    let pending_settings = PendingSettings {
                        settings: Ok(*settings),
                        project: Some(project),
                        is_table_embedded,
                    };
                    return match files::create_file(&name, &bytes) {
                        Ok(file) => self.open_file(file, None, Some(pending_settings)),
                        Err(message) => self.abort_open(message),
                    };
                }
                self.apply_settings_file(*settings, &file, Some(project), is_table_embedded);
            }
            Ok(TaskOutput::Model(card)) => self.set_open_model(file, card),
            Ok(TaskOutput::Predictions) => {}
        }
        self.open_next_file();
    }

    /// Opens `file` with `pending_settings`. If that is `None`, uses the settings of a previous
    /// version of the table, or else the defaults.
    pub(super) fn open_file(
        self,
        file: File,
        sample_name: Option<&'static str>,
        pending_settings: Option<PendingSettings>,
    ) {
        let can_resume = pending_settings.is_none();
        let PendingSettings { settings, project, is_table_embedded } =
            pending_settings.unwrap_or_else(|| PendingSettings::from_link(""));
        let settings = match settings {
            Ok(settings) => settings,
            Err(message) => {
                self.pending_settings.set(None);
                return self.abort_open(message);
            }
        };
        let has_open_table = self.file_name.read_untracked().is_some();
        let mode = if has_open_table { OpenMode::Replace } else { OpenMode::First };
        let (table_id, read_options) = (self.create_table_id(), settings.read.clone());
        let source = TableSource {
            file,
            project,
            sample_name,
            is_embedded: is_table_embedded,
            table_id,
            read_options,
        };
        self.begin_open(OpenOperation::new(
            source,
            settings,
            mode,
            HistoryAction::New { can_resume },
        ));
    }

    /// Starts `operation`. Before a new file is opened as a table, saves a checkpoint of the open
    /// table.
    pub(super) fn begin_open(self, operation: OpenOperation) {
        let generation = self.show_loading_state(operation.source.file.name());
        let is_new = matches!(operation.history_action, HistoryAction::New { .. });
        let start_task = move || {
            if self.is_current_generation(generation) {
                self.start_worker_task(operation);
            }
        };
        if is_new && self.model.read_untracked().is_none() {
            self.save_checkpoint(start_task);
        } else {
            start_task();
        }
    }

    /// Ends the current open operation, invalidates its asynchronous steps and returns it.
    pub(super) fn end_open(self) -> Option<OpenOperation> {
        self.loading_file_name.set(None);
        let open_state = &mut self.state.write_value().open_state;
        open_state.generation += 1;
        open_state.operation.take()
    }

    /// Empties the file queue and tells the user which files were not opened.
    pub(super) fn discard_queued_files(self) {
        let queued_files = std::mem::take(&mut self.state.write_value().open_state.queue);
        if !queued_files.is_empty() {
            let names = format_list(
                &queued_files.iter().map(|file| quote_name(&file.name())).collect_vec(),
            );
            self.info_message
                .set(Some(format!("One table is open at a time. Not opened: {names}.")));
        }
    }

    /// Creates an in-memory file from `bytes`. Shows an error and returns `None` if that fails.
    pub(super) fn create_file(self, name: &str, bytes: &[u8]) -> Option<File> {
        files::create_file(name, &bytes.into()).map_err(|message| self.abort_open(message)).ok()
    }

    /// Cancels any open operation, shows that `file_name` is loading and returns the new
    /// generation.
    fn show_loading_state(self, file_name: String) -> u32 {
        self.cancel_open();
        self.clear_messages();
        self.loading_file_name.set(Some(file_name));
        self.state.read_value().open_state.generation
    }

    /// Must be called after a change to the open table. An operation that opens a new file is
    /// restarted, so that it inherits the change. Any other operation is cancelled, because it
    /// would overwrite the change.
    pub(super) fn restart_or_cancel_open(self) {
        let operation = self.state.read_value().open_state.operation.clone();
        match operation {
            Some(operation @ OpenOperation { history_action: HistoryAction::New { .. }, .. }) => {
                self.begin_open(operation)
            }
            Some(_) => self.cancel_open(),
            None => {}
        }
    }

    /// Returns a `table_id` that no previous open operation has used.
    pub(super) fn create_table_id(self) -> u32 {
        self.state.read_value().open_state.generation
    }

    /// Returns whether more files are queued after the one that was just read.
    pub(super) fn has_queued_files(self) -> bool {
        !self.state.read_value().open_state.queue.is_empty()
    }

    fn is_current_generation(self, generation: u32) -> bool {
        self.state.read_value().open_state.generation == generation
    }

    fn start_worker_task(self, mut operation: OpenOperation) {
        if let HistoryAction::New { can_resume: true } = operation.history_action {
            operation.candidate_checkpoints = self.list_saved_checkpoints();
        }
        let OpenOperation { source, settings, mode, candidate_checkpoints, .. } = operation.clone();
        self.state.write_value().open_state.operation = Some(operation);
        let model_file = self.state.read_value().model_files.model.clone();
        let (task, saved_clusters) = match model_file {
            Some(model_file) => (WorkerTask::Predict(settings.read), Some(model_file)),
            None => {
                let checkpoints = candidate_checkpoints
                    .iter()
                    .map(|candidate| candidate.checkpoint.clone())
                    .collect();
                let request =
                    OpenRequest { file_name: source.file.name(), mode, settings, checkpoints };
                (
                    WorkerTask::Open {
                        request: request.into(),
                        pool_size: WorkerPool::get_max_size(),
                    },
                    source.project,
                )
            }
        };
        self.get_engine().run_task(task, saved_clusters.into_iter().chain([source.file]).collect());
    }

    fn open_next_file(self) {
        let next_file = self.state.write_value().open_state.queue.pop_front();
        if let Some(file) = next_file {
            self.open_file(file, None, self.pending_settings.get_untracked());
        }
    }

    /// Ends the open operation, empties the file queue and shows `message` as an error.
    pub(super) fn abort_open(self, message: String) {
        self.end_open();
        self.state.write_value().open_state.queue.clear();
        self.error_message.set(Some(message));
    }

    fn open_sample_with_settings(
        self,
        sample: &SampleTable,
        pending_settings: PendingSettings,
        link_version: Option<u32>,
    ) {
        self.close_model();
        if let Some(file) =
            self.create_file(sample.file_name, sample.get_csv(link_version).as_bytes())
        {
            self.open_file(file, Some(sample.name), Some(pending_settings));
        }
    }

    fn set_open_table(self, operation: OpenOperation, opened_table: OpenedTable) {
        let OpenOperation { mut source, history_action, candidate_checkpoints, .. } = operation;
        let OpenedTable { settings, read_options, checkpoint_index } = opened_table;
        let resumed_checkpoint =
            checkpoint_index.and_then(|index| candidate_checkpoints.get(index).cloned());
        source.read_options = read_options;
        if let Some(checkpoint) = &resumed_checkpoint {
            (source.table_id, source.is_embedded) =
                (checkpoint.source.table_id, checkpoint.source.is_embedded);
        }
        self.record_colors();
        if self.get_source().is_none_or(|current_source| current_source.file != source.file) {
            self.opened_table_count.update(|count| *count += 1);
        }
        self.sample_name.set(source.sample_name);
        let name = source.file.name();
        let replaced_name = self.file_name.get_untracked().filter(|_| self.is_table_unsaved());
        let (entry, mut state) =
            (HistoryEntry::new(source, settings.clone()), self.state.write_value());
        if let Some(timer) = state.debounce_timer.take() {
            timer.clear();
        }
        state.revision = 0;
        match history_action {
            HistoryAction::New { .. } => {
                state.history.push(entry, format!("opening {}", quote_name(&name)));
                self.previous_file_name.set(
                    resumed_checkpoint.as_ref().map(|checkpoint| checkpoint.source.file.name()),
                );
                self.info_message.set(replaced_name.filter(|_| resumed_checkpoint.is_none()).map(
                    |name| format!("Undo brings back {}, with your work on it.", quote_name(&name)),
                ));
                self.pending_settings.set(None);
            }
            HistoryAction::Reopen(description)
            | HistoryAction::ApplySettings { description, .. } => {
                state.history.push(entry, description)
            }
            HistoryAction::ReplaceCurrent => state.history.replace_current(entry),
            HistoryAction::Navigate(direction) => state.history.move_cursor(direction),
        }
        state.resumed_checkpoint =
            resumed_checkpoint.map(|checkpoint| (checkpoint, settings.clone()));
        drop(state);
        self.pending_change_count.set(0);
        self.file_name.set(Some(name));
        self.table_report.set(None);
        self.settings.set(settings);
        self.phase.set(RunPhase::Running(Vec::new()));
        self.report.set(Report::default());
        self.update_history_descriptions();
        self.flag_table_unsaved();
    }
}

/// Copies `files` into memory and orders settings, projects and models before tables.
async fn load_files(files: Vec<File>) -> Result<VecDeque<File>, String> {
    let (mut documents, mut tables) = (Vec::new(), Vec::new());
    for file in &files {
        let describe_failure =
            |message: String| format!("{} was not opened. {message}", file.name());
        check_file_size(file.size() as u64).map_err(|error| describe_failure(error.describe()))?;
        let copy = files::copy_to_memory(file).await.map_err(describe_failure)?;
        let is_document = files.len() > 1 && is_motley_document(&copy).await;
        if is_document { documents.push(copy) } else { tables.push(copy) }
    }
    Ok(documents.into_iter().chain(tables).collect())
}

async fn is_motley_document(file: &File) -> bool {
    let prefix = files::read_range(file, 0..files::CHUNK_SIZE_BYTES).await;
    let prefix = prefix.map(|bytes| bytes.to_vec()).unwrap_or_default();
    Project::matches_format(&prefix)
        || Settings::matches_format(&prefix)
        || SavedModel::matches_format(&prefix)
}

fn get_settings_fragment() -> String {
    link::get_user_table_fragment(&location().hash().unwrap_or_default()).to_owned()
}
