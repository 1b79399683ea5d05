//! The application state and all operations that mutate it. Views read the state and call these
//! methods.

mod history;
mod model;
mod opening;
mod pending_settings;
mod state;
mod updates;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use motley_analysis::row_identity::RowSet;
use motley_analysis::session::query::{ExcludeRowsQuery, GetAnchorsQuery, Query};
use motley_analysis::session::{Report, TableReport, UndoStack};
use motley_analysis::settings::{Anchor, Settings};
use motley_report::export::{ExportFormat, ExportOptions};
use motley_report::text::RowNoun;
pub use state::OpenModel;
use web_sys::Blob;

use self::state::{HistoryEntry, ModelFiles, OpenState, PendingSettings, SavedCheckpoint};
use super::engine::{AnyQuery, EngineClient, EngineEvent, RunPhase};
use super::{files, offline};

/// A copyable handle to the page's reactive state.
#[derive(Clone, Copy)]
pub struct App {
    /// The file name of the open table.
    pub file_name: RwSignal<Option<String>>,
    /// The identifier used in links, if the open table is a built-in sample.
    pub sample_name: RwSignal<Option<&'static str>>,
    /// The number of tables opened so far. Views are rebuilt when it changes.
    pub opened_table_count: RwSignal<u32>,
    /// The name of the file that is being loaded, if any.
    pub loading_file_name: RwSignal<Option<String>>,
    pub table_report: RwSignal<Option<Arc<TableReport>>>,
    pub report: RwSignal<Report>,
    pub settings: RwSignal<Settings>,
    /// The latest settings revision that the coordinator worker has applied.
    applied_revision: RwSignal<u32>,
    /// The number of settings changes that are waiting for the worker to identify their rows.
    pending_change_count: RwSignal<usize>,
    /// Descriptions of the changes that Undo and Redo would apply, in that order.
    pub history_descriptions: RwSignal<[Option<String>; 2]>,
    /// Settings or a project to apply to the next table that is opened.
    pub pending_settings: RwSignal<Option<PendingSettings>, LocalStorage>,
    pub phase: RwSignal<RunPhase>,
    /// Whether a query or an export is in progress.
    pub is_busy: RwSignal<bool>,
    pub preparation_seconds: RwSignal<f64>,
    /// The open model. While it is set, the model view replaces the table view, and opened tables
    /// are passed to the model for prediction.
    pub model: RwSignal<Option<OpenModel>>,
    /// An error to display in a dismissible banner.
    pub error_message: RwSignal<Option<String>>,
    /// An informational message about the user's last action.
    pub info_message: RwSignal<Option<String>>,
    /// The name of the previous version of the file, if its settings were carried over to the open
    /// table.
    pub previous_file_name: RwSignal<Option<String>>,
    state: StoredValue<NonReactiveState, LocalStorage>,
}

#[derive(Default)]
struct NonReactiveState {
    /// Created lazily, because its event callback needs the fully constructed `App`.
    engine: OnceCell<Rc<EngineClient>>,
    open_state: OpenState,
    history: UndoStack<HistoryEntry>,
    model_files: ModelFiles,
    /// The checkpoint that the open table resumes from, and the table's initial settings. Cleared
    /// when the first run ends.
    resumed_checkpoint: Option<(Rc<SavedCheckpoint>, Settings)>,
    /// The value of `revision` when the latest export was requested.
    exported_revision: u32,
    /// Maps the `table_id` of each unsaved table to whether it has cluster names or edits.
    unsaved_tables: BTreeMap<u32, bool>,
    /// Incremented on every settings change, so that progress events for older settings can be
    /// ignored.
    revision: u32,
    debounce_timer: Option<TimeoutHandle>,
}

impl App {
    /// Creates the state, registers the window event listeners, applies the URL fragment and starts
    /// the workers.
    pub fn new() -> Self {
        let app = Self {
            file_name: RwSignal::default(),
            sample_name: RwSignal::default(),
            opened_table_count: RwSignal::default(),
            loading_file_name: RwSignal::default(),
            table_report: RwSignal::default(),
            report: RwSignal::default(),
            settings: RwSignal::default(),
            applied_revision: RwSignal::default(),
            pending_change_count: RwSignal::default(),
            history_descriptions: RwSignal::default(),
            pending_settings: RwSignal::new_local(None),
            phase: RwSignal::new(RunPhase::Done),
            is_busy: RwSignal::default(),
            preparation_seconds: RwSignal::default(),
            model: RwSignal::default(),
            error_message: RwSignal::default(),
            info_message: RwSignal::default(),
            previous_file_name: RwSignal::default(),
            state: StoredValue::new_local(NonReactiveState::default()),
        };
        app.apply_url_fragment();
        window_event_listener(leptos::ev::hashchange, move |_| app.apply_url_fragment());
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if app.has_unsaved_changes() {
                event.prevent_default();
            }
        });
        window_event_listener(leptos::ev::keydown, move |event| {
            app.handle_history_shortcut(&event)
        });
        app.get_engine().start_pool_workers();
        if app.loading_file_name.read_untracked().is_none() {
            app.get_engine().start_warm_up();
        }
        offline::register_service_worker();
        app
    }

    /// Returns the value of the `<main data-state>` attribute: `empty`, `running`, `done` or
    /// `error`.
    pub fn get_state_attribute(self) -> &'static str {
        match (&*self.model.read(), &*self.phase.read()) {
            _ if self.loading_file_name.read().is_some() => "running",
            _ if self.error_message.read().is_some() => "error",
            (Some(OpenModel { prediction: Some(_), .. }), _) => "done",
            (Some(_), _) => "empty",
            _ if self.file_name.read().is_none() => "empty",
            _ if self.pending_change_count.get() > 0 => "running",
            (_, RunPhase::Running(_)) => "running",
            (_, RunPhase::Done) => "done",
            (_, RunPhase::Cancelled | RunPhase::Failed(_)) => "error",
        }
    }

    /// Returns the user's word for a row.
    pub fn get_row_noun(self) -> RowNoun {
        RowNoun::from_settings(&self.settings.read())
    }

    /// Returns whether the run has finished and no settings change is pending.
    pub fn is_done(self) -> bool {
        *self.phase.read() == RunPhase::Done && self.pending_change_count.get() == 0
    }

    /// Resolves the clusters in `query` to row-based references and passes them to `update`. Shows
    /// a message instead if the clustering has changed in the meantime.
    pub fn update_settings_with_clusters(
        self,
        query: GetAnchorsQuery,
        update: impl FnOnce(&mut Settings, Vec<Anchor>) + 'static,
    ) {
        self.query_before_change(query, move |cluster_refs| match cluster_refs {
            Some(cluster_refs) => self.update_settings(|settings| update(settings, cluster_refs)),
            None => self.info_message.set(Some(
                "The groups changed before that could be applied. Try again.".to_owned(),
            )),
        });
    }

    /// Resolves `query` to a set of rows and stores it as the excluded rows.
    pub fn exclude_rows(self, query: ExcludeRowsQuery) {
        let apply_exclusion = move |rows: Option<RowSet>| {
            if let Some(rows) = rows {
                self.update_settings(|settings| settings.set_aside = rows);
            }
        };
        self.query_before_change(query, apply_exclusion);
    }

    /// Cancels the current run and keeps the results that have finished.
    pub fn cancel_run(self) {
        self.flush_settings();
        self.get_engine().cancel_jobs();
        self.phase.set(RunPhase::Cancelled);
    }

    /// Lets background jobs use every core until the calling view is unmounted.
    pub fn prioritize_background_jobs(self) {
        self.get_engine().add_watchers(1);
        on_cleanup(move || self.get_engine().add_watchers(-1));
    }

    /// Asks the coordinator worker to export in `format` with `options`. The file is downloaded
    /// when it is complete.
    pub fn start_export(self, format: ExportFormat, options: ExportOptions) {
        self.begin_export();
        self.get_engine().request_export(format, options);
    }

    /// Exports the project, with the table's file embedded if `should_embed_table` is set.
    pub fn save_project(self, should_embed_table: bool) {
        match self.get_source().filter(|_| should_embed_table) {
            Some(source) => {
                self.begin_export();
                self.get_engine().export_project_with_table(source.file);
            }
            None => self.start_export(ExportFormat::Project, ExportOptions::default()),
        }
    }

    /// Returns whether the open table was embedded in a project file.
    pub fn is_table_embedded(self) -> bool {
        self.get_source().is_some_and(|source| source.is_embedded)
    }

    /// Downloads `chunks` as one file, named with the stem of `source_file_name` followed by
    /// `suffix`.
    pub fn download_file(self, source_file_name: &str, suffix: &str, chunks: &[Blob]) {
        let stem = source_file_name.rsplit_once('.').map_or(source_file_name, |(stem, _)| stem);
        if let Err(message) = files::download_file(&format!("{stem}{suffix}"), chunks) {
            self.error_message.set(Some(message));
        }
    }

    /// Sends `query` to the coordinator worker and calls `on_response` with the result.
    pub fn send_query<Q: Query + Into<AnyQuery>>(
        self,
        query: Q,
        on_response: impl FnOnce(Option<Q::Output>) + 'static,
    ) {
        self.get_engine().send_query(query, on_response);
    }

    /// Applies `update` to the settings and sends them to the worker without the debounce delay.
    pub fn update_settings_immediately(self, update: impl FnOnce(&mut Settings)) {
        self.update_settings(update);
        self.flush_settings();
    }

    /// Returns a signal with the response to the query from `build_query`. The query is sent again
    /// when its dependencies or the applied settings change. The signal keeps its previous value
    /// until the new response arrives.
    pub fn create_query_signal<Q: Query + Into<AnyQuery> + 'static>(
        self,
        build_query: impl Fn() -> Option<Q> + 'static,
    ) -> ReadSignal<Option<Q::Output>> {
        let (response, set_response) = signal(None);
        let latest_request_id = StoredValue::new(0_u32);
        Effect::new(move || {
            self.applied_revision.track();
            latest_request_id.update_value(|id| *id += 1);
            let request_id = latest_request_id.get_value();
            match build_query() {
                Some(query) => self.get_engine().send_query(query, move |reply| {
                    if latest_request_id.try_get_value() == Some(request_id) {
                        set_response.set(reply);
                    }
                }),
                None => set_response.set(None),
            }
        });
        response
    }

    /// Sends `query` and passes the response to `apply_change`. `is_done` returns false until then,
    /// so that no export can omit the change.
    fn query_before_change<Q: Query + Into<AnyQuery>>(
        self,
        query: Q,
        apply_change: impl FnOnce(Option<Q::Output>) + 'static,
    ) {
        self.pending_change_count.update(|count| *count += 1);
        self.get_engine().send_query(query, move |response| {
            apply_change(response);
            self.pending_change_count.update(|count| *count = count.saturating_sub(1));
        });
    }

    fn begin_export(self) {
        self.info_message.set(None);
        self.state.update_value(|state| state.exported_revision = state.revision);
    }

    fn clear_messages(self) {
        self.error_message.set(None);
        self.info_message.set(None);
        self.previous_file_name.set(None);
    }

    fn get_engine(self) -> Rc<EngineClient> {
        self.state
            .read_value()
            .engine
            .get_or_init(|| EngineClient::new(move |event| self.handle_event(event)))
            .clone()
    }

    fn flush_settings(self) {
        let engine = self.get_engine();
        let mut state = self.state.write_value();
        if let Some(timer) = state.debounce_timer.take() {
            timer.clear();
            engine.send_settings(self.settings.get_untracked(), state.revision);
        }
    }

    fn handle_event(self, event: EngineEvent) {
        match event {
            EngineEvent::TaskFinished(result, embedded_table) => {
                self.handle_open_result(result, embedded_table)
            }
            EngineEvent::Predicted(summary, chunks) => self.show_predictions(*summary, chunks),
            EngineEvent::TableChanged(table_report) => {
                if self.table_report.read_untracked().as_deref() != Some(&table_report) {
                    self.table_report.set(Some(Arc::new(table_report)));
                }
            }
            EngineEvent::Progress(status, report) => {
                if status.revision == self.state.read_value().revision {
                    let has_ended = matches!(status.phase, RunPhase::Done | RunPhase::Failed(_));
                    self.phase.set(status.phase);
                    self.preparation_seconds.set(status.preparation_seconds);
                    self.report.set(*report);
                    if self.applied_revision.get_untracked() != status.revision {
                        self.applied_revision.set(status.revision);
                    }
                    if let Some(resolved_settings) = status.resolved_settings {
                        self.apply_resolved_settings(*resolved_settings);
                    }
                    if has_ended {
                        self.reopen_with_model_if_required();
                    }
                }
            }
            EngineEvent::BusyChanged(is_busy) => self.is_busy.set(is_busy),
            EngineEvent::Crashed(message) => {
                self.cancel_open();
                self.file_name.set(None);
                self.error_message.set(Some(format!("The table had to be closed. {message}")));
            }
            EngineEvent::Exported { result: Err(message), .. } => {
                self.error_message.set(Some(message))
            }
            EngineEvent::Exported { format, chunks, result: Ok(notice) } => {
                self.info_message.set(notice.filter(|_| format != ExportFormat::Model));
                let is_current =
                    self.state.with_value(|state| state.exported_revision == state.revision);
                if format.is_save_format() && is_current {
                    self.clear_unsaved_flag();
                }
                self.download_file(
                    &self.file_name.get_untracked().unwrap_or_default(),
                    format.get_file_suffix(),
                    &chunks,
                );
            }
        }
    }
}
