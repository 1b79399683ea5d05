//! The data types that make up the application state.

use std::collections::VecDeque;
use std::rc::Rc;

use motley_analysis::formats::link;
use motley_analysis::session::{Checkpoint, HistoryDirection, OpenMode, PredictionSummary};
use motley_analysis::settings::{Labelling, Settings};
use motley_report::presentation::ModelCard;
use motley_report::text::Describe;
use motley_table::read::ReadOptions;
use web_sys::{Blob, File};

/// The state that undo or redo restores: a table's source and its settings.
#[derive(Clone)]
pub struct HistoryEntry {
    pub source: TableSource,
    pub settings: Settings,
    /// Set when another file is opened while this entry is current.
    pub saved_checkpoint: Option<Rc<SavedCheckpoint>>,
}

impl HistoryEntry {
    /// Creates an entry without a saved checkpoint.
    pub fn new(source: TableSource, settings: Settings) -> Self {
        Self { source, settings, saved_checkpoint: None }
    }
}

/// The files and read options that a table was opened from. The files are in-memory copies, so
/// changes on disk do not affect them.
#[derive(Clone, PartialEq)]
pub struct TableSource {
    pub file: File,
    /// The project or model file that assigns the rows to clusters.
    pub project: Option<File>,
    /// The identifier used in links, if the table is a built-in sample.
    pub sample_name: Option<&'static str>,
    /// Whether the table was embedded in a project file. If so, saved projects embed it by default.
    pub is_embedded: bool,
    /// Identifies the table. All sheets and updated versions of a file have the same ID.
    pub table_id: u32,
    /// The options that the file was parsed with, including inferred ones.
    pub read_options: ReadOptions,
}

/// The state of a table at the time when another file was opened.
#[derive(PartialEq)]
pub struct SavedCheckpoint {
    pub source: TableSource,
    pub checkpoint: Checkpoint,
    pub project: Option<File>,
}

/// Settings that apply only to the next table that is opened.
#[derive(Clone)]
pub struct PendingSettings {
    pub(super) settings: Result<Settings, String>,
    /// A project file without its table, or a model file.
    pub(super) project: Option<File>,
    /// Whether `project` originally had its table embedded.
    pub(super) is_table_embedded: bool,
}

impl PendingSettings {
    /// Parses the settings in the URL `fragment` and enables the output column of cluster names,
    /// which is the page's default.
    pub(super) fn from_link(fragment: &str) -> Self {
        let add_names = |settings: Settings| Settings {
            labelling: Labelling { names: true, ..settings.labelling },
            ..settings
        };
        let settings =
            link::parse_settings(fragment).map(add_names).map_err(|error| error.describe());
        Self { settings, project: None, is_table_embedded: false }
    }

    /// Returns whether a project or model file accompanies the settings.
    pub fn has_project(&self) -> bool {
        self.project.is_some()
    }
}

/// The open operation in progress and the files queued after it.
#[derive(Default)]
pub struct OpenState {
    pub operation: Option<OpenOperation>,
    /// The remaining files that were dropped together with the one being opened.
    pub queue: VecDeque<File>,
    /// Incremented whenever an open operation ends, so that its asynchronous steps can detect that
    /// they are stale.
    pub generation: u32,
}

/// The parameters of one attempt to open a file.
#[derive(Clone)]
pub struct OpenOperation {
    pub source: TableSource,
    pub settings: Settings,
    pub mode: OpenMode,
    pub history_action: HistoryAction,
    /// Checkpoints of previous tables, of which this file may be an updated version.
    pub candidate_checkpoints: Vec<Rc<SavedCheckpoint>>,
}

impl OpenOperation {
    /// Creates an operation with no candidate checkpoints.
    pub fn new(
        source: TableSource,
        settings: Settings,
        mode: OpenMode,
        history_action: HistoryAction,
    ) -> Self {
        Self { source, settings, mode, history_action, candidate_checkpoints: Vec::new() }
    }
}

/// How a successful open operation updates the undo history.
#[derive(Clone)]
pub enum HistoryAction {
    /// Pushes an entry for a file that the user selected. `can_resume` is true if no settings came
    /// with the file, so that it may resume from a checkpoint.
    New { can_resume: bool },
    /// Reopens the current file and pushes an entry with this description.
    Reopen(String),
    /// Reopens the current file with settings or a project that the user opened, and pushes an
    /// entry.
    ApplySettings { description: String, pending_settings: Box<PendingSettings> },
    /// Reopens the current file and replaces the current entry.
    ReplaceCurrent,
    /// Moves to the adjacent entry for an undo or redo.
    Navigate(HistoryDirection),
}

/// A saved model that is open in the page.
#[derive(Clone, PartialEq)]
pub struct OpenModel {
    pub card: ModelCard,
    /// The name of the latest file of new rows and the summary of its predictions.
    pub prediction: Option<(String, PredictionSummary)>,
}

/// The files that belong to the open model.
#[derive(Clone, Default)]
pub struct ModelFiles {
    pub model: Option<File>,
    /// The file of new rows and the chunks of the labeled CSV that was written for it.
    pub prediction: Option<(File, Vec<Blob>)>,
}
