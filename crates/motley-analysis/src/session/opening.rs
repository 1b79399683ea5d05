//! Opening a table on the page: selects its settings, and decides whether it is rejected.

use motley_cluster::model::SavedModel;
use motley_table::data::Kind;
use motley_table::read::{
    FileLayout, ReadError, ReadOptions, SourceTable, TypedReader, read_with_columns,
};
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Project, Session};
use crate::explanation::ClusterNamer;
use crate::pipeline::{ComputationGoal, Dataset};
use crate::row_identity::RowSet;
use crate::settings::{Settings, SettingsError, ValidationError};

/// The reason that a table is being opened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum OpenMode {
    /// No table is open. The table opens even if it cannot be clustered, since other settings may
    /// fix that.
    First,
    /// The table replaces the open one, and is rejected if it cannot be clustered.
    Replace,
    /// The open file is reread with other read options. Holds each earlier set of read options with
    /// its last settings, most recent first.
    Reread(Vec<(ReadOptions, Settings)>),
    /// A settings file is applied to the open file, and is rejected if it names an unknown column.
    ApplySettings,
    /// Undo or Redo restores the table, with exactly the given settings.
    Restore,
}

/// The parameters for opening a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenRequest {
    pub file_name: String,
    pub mode: OpenMode,
    pub settings: Settings,
    /// Checkpoints of earlier tables, most recent first. If the file is an updated version of one
    /// of them, that table's settings replace `settings`.
    pub checkpoints: Vec<Checkpoint>,
}

/// A saved project or model whose clusters the table's rows are assigned to.
pub enum SavedClusters {
    Project(Box<Project>),
    Model(Box<SavedModel>),
}

/// A table that has been read, with the settings to open it with.
pub struct PendingTable {
    source_table: SourceTable,
    settings: Settings,
    project: Option<Project>,
    mode: OpenMode,
    /// The index of the checkpoint that the table matched, if any.
    pub checkpoint_index: Option<usize>,
}

impl OpenRequest {
    /// Reads the table in `bytes` and selects its settings.
    ///
    /// # Errors
    /// Returns an error if the file cannot be read as a table.
    pub fn read_table(
        self,
        bytes: &[u8],
        saved_clusters: Option<SavedClusters>,
        readers: TypedReader,
    ) -> Result<PendingTable, ReadError> {
        let Self { file_name, mode, mut settings, checkpoints } = self;
        let required_columns = match &saved_clusters {
            Some(SavedClusters::Project(project)) => project.model.list_required_columns(),
            Some(SavedClusters::Model(model)) => model.list_required_columns(),
            None => Vec::new(),
        };
        let read_source_table =
            |options: &ReadOptions| read_with_columns(bytes, options, &required_columns, readers);
        let (mut source_table, mut checkpoint_index) = (read_source_table(&settings.read), None);
        for (index, checkpoint) in checkpoints.into_iter().enumerate() {
            let options = &checkpoint.settings.read;
            let reread_table = (*options != settings.read).then(|| read_source_table(options));
            let candidate = reread_table.as_ref().unwrap_or(&source_table).as_ref();
            if candidate
                .is_ok_and(|source_table| checkpoint.matches_table(&file_name, source_table))
            {
                source_table = reread_table.unwrap_or(source_table);
                (settings, checkpoint_index) = (checkpoint.settings, Some(index));
                break;
            }
        }
        let source_table = source_table?;
        if let OpenMode::Reread(history) = &mode {
            restore_column_settings(&mut settings, source_table.layout(), history);
        }
        let project = saved_clusters
            .map(|saved_clusters| saved_clusters.into_project(&source_table, &mode, &mut settings));
        match project {
            // A project's selected clustering comes from its model, regardless of the method that
            // was displayed when it was saved.
            Some(_) => settings.shown = None,
            None => settings.adopt_shown_method(),
        }
        Ok(PendingTable { source_table, settings, project, mode, checkpoint_index })
    }
}

impl PendingTable {
    /// Creates the session for the table, which names its clusters with `generate_names`.
    ///
    /// # Errors
    /// Returns an error if the table has one row, or lacks columns that its saved clusters need.
    /// Under [`OpenMode::Replace`], also if it cannot be clustered and matched no checkpoint.
    pub fn start_session(self, generate_names: ClusterNamer) -> Result<Session, ValidationError> {
        let Self { source_table, settings, project, mode, checkpoint_index } = self;
        let has_saved_clusters = project.is_some();
        let mut session = Session::with_project(
            source_table,
            settings,
            project,
            ComputationGoal::ALL,
            generate_names,
        );
        let inherits_settings = match mode {
            OpenMode::Reread(_) => true,
            OpenMode::Replace => !has_saved_clusters,
            OpenMode::First | OpenMode::ApplySettings | OpenMode::Restore => {
                checkpoint_index.is_some()
            }
        };
        if inherits_settings {
            drop_settings_of_missing_columns(&mut session);
        }
        let is_fatal = |error: &&ValidationError| match (error, &mode) {
            (ValidationError::SingleRow, _)
            | (
                ValidationError::Settings(SettingsError::UnknownColumn { .. }),
                OpenMode::ApplySettings,
            ) => true,
            (_, OpenMode::Replace) => checkpoint_index.is_none(),
            (
                ValidationError::MissingColumn(_)
                | ValidationError::Settings(SettingsError::UnknownColumn { .. }),
                OpenMode::First,
            ) => has_saved_clusters,
            _ => false,
        };
        let error = session
            .get_error()
            .or(is_prose(session.dataset()).then_some(&ValidationError::NotTabular));
        match error.filter(is_fatal) {
            Some(error) => Err(error.clone()),
            None => Ok(session),
        }
    }
}

impl SavedClusters {
    /// Converts to a project. A model has no settings, so when it is first opened, `settings` are
    /// derived from `source_table`.
    fn into_project(
        self,
        source_table: &SourceTable,
        mode: &OpenMode,
        settings: &mut Settings,
    ) -> Project {
        match self {
            Self::Project(project) => *project,
            Self::Model(model) => {
                let project = Project::from_model(*model, source_table, settings.read.clone());
                if matches!(mode, OpenMode::First | OpenMode::Replace) {
                    let output_columns = settings.labelling.clone();
                    *settings = Settings { labelling: output_columns, ..project.settings.clone() };
                }
                project
            }
        }
    }
}

/// If `history` contains this `layout`, restores the column settings, excluded rows and colors that
/// were used with it.
fn restore_column_settings(
    settings: &mut Settings,
    layout: &FileLayout,
    history: &[(ReadOptions, Settings)],
) {
    let resolved_options = layout.to_read_options();
    if let Some((_, earlier_settings)) =
        history.iter().find(|(options, _)| *options == resolved_options)
    {
        settings.take_columns_from(earlier_settings.clone());
        (settings.read, settings.set_aside) =
            (earlier_settings.read.clone(), earlier_settings.set_aside.clone());
        let color_annotations =
            earlier_settings.marks.iter().filter(|annotation| annotation.name.is_none());
        settings.marks.extend(color_annotations.cloned());
    } else if history.first().is_some_and(|(options, _)| options.sheet != resolved_options.sheet) {
        settings.set_aside = RowSet::default();
    }
}

/// Returns whether no used column is numeric or has a repeated value, as when the lines of a text
/// document are read as rows.
fn is_prose(Dataset { source_table, columns, data_selection, .. }: &Dataset) -> bool {
    data_selection.iter_used_columns().map(|index| &columns[index]).all(|column| {
        column.kind == Kind::Category
            && column.levels().len() + column.gaps() == source_table.row_count()
    })
}

fn drop_settings_of_missing_columns(session: &mut Session) {
    let mut settings = session.settings().clone();
    settings.keep_only_columns(&session.dataset().list_column_names());
    if settings != *session.settings() {
        session.apply_settings(settings);
    }
}
