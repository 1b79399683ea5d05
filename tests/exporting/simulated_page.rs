//! Simulates the web page without a browser, through the library calls that it makes to open files,
//! change settings and undo.

use std::rc::Rc;

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::session::query::Query;
use motley_analysis::session::{
    ClusteringSummary, OpenMode, OpenRequest, Project, SavedClusters, Session,
};
use motley_analysis::settings::{Mark, MethodId, Settings, ValidationError};
use motley_cluster::model::SavedModel;
use motley_report::export::{ExportFormat, ExportOptions, SaveCheckpointQuery};
use motley_report::text::generate_cluster_names;
use motley_table::read::{BUILT_IN_READER, ReadOptions};
use motley_test_support::session::parse_settings;

/// The input files from which the page can restore a state.
#[derive(Clone, PartialEq)]
pub struct SourceFiles {
    pub file_name: String,
    pub bytes: Rc<[u8]>,
    /// The contents of a project file or a model file.
    pub saved_clusters: Option<Rc<[u8]>>,
}

/// A stand-in for the web page that runs its session synchronously.
pub struct SimulatedPage {
    pub session: Session,
    pub source: SourceFiles,
    /// The read options used for the file so far, each with its last settings, most recent first.
    read_history: Vec<(ReadOptions, Settings)>,
}

impl SourceFiles {
    pub fn new(file_name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self { file_name: file_name.to_owned(), bytes: bytes.as_ref().into(), saved_clusters: None }
    }

    /// Opens the table as specified by `request` and runs the session to completion. Returns the
    /// session, and whether it continues from a checkpoint.
    fn open_session(&self, request: OpenRequest) -> Result<(Session, bool), ValidationError> {
        let saved_clusters =
            self.saved_clusters.as_ref().map(|file| match Project::from_json(file) {
                Ok(project) => SavedClusters::Project(project.into()),
                Err(_) => SavedClusters::Model(SavedModel::from_json(file).unwrap().into()),
            });
        let table = request.read_table(&self.bytes, saved_clusters, BUILT_IN_READER)?;
        let is_continued = table.checkpoint_index.is_some();
        let mut session = table.start_session(generate_cluster_names)?;
        run_until_done(&mut session);
        Ok((session, is_continued))
    }

    fn create_request(&self, mode: OpenMode, settings: Settings) -> OpenRequest {
        OpenRequest { file_name: self.file_name.clone(), mode, settings, checkpoints: Vec::new() }
    }
}

impl SimulatedPage {
    /// Opens `source` as the first table, with the settings encoded in the link `fragment`.
    pub fn from_source(source: SourceFiles, fragment: &str) -> Self {
        let request = source.create_request(OpenMode::First, parse_link(fragment));
        Self { session: source.open_session(request).unwrap().0, source, read_history: Vec::new() }
    }

    pub fn get_settings(&mut self) -> Settings {
        self.session.build_anchored_settings()
    }

    pub fn get_selected_method(&self) -> MethodId {
        self.session.report().selected_method.unwrap()
    }

    pub fn get_clusters(&self) -> &ClusteringSummary {
        self.session.report().get_clusters(self.get_selected_method()).unwrap()
    }

    pub fn list_custom_names(&self) -> Vec<String> {
        self.get_clusters().custom_names.iter().flatten().cloned().sorted().collect()
    }

    pub fn update_settings(&mut self, update: impl FnOnce(&mut Settings)) {
        let mut settings = self.get_settings();
        update(&mut settings);
        self.session.apply_settings(settings);
        run_until_done(&mut self.session);
    }

    pub fn rename_cluster(&mut self, cluster: usize, name: &str) {
        let cluster_ref = self.session.create_anchor(self.get_selected_method(), cluster).unwrap();
        self.update_settings(|settings| {
            Mark::naming(cluster_ref, name).add_to(&mut settings.marks)
        });
    }

    pub fn export_bytes(&mut self, export_format: ExportFormat) -> Vec<u8> {
        let mut file = Vec::new();
        export_format.write_to(&mut self.session, &ExportOptions::default(), &mut file).unwrap();
        file
    }

    /// Simulates dropping the table `source` without a project or model. Returns whether it
    /// inherited the settings, names and edits of the open table.
    pub fn drop_table(&mut self, source: SourceFiles) -> Result<bool, ValidationError> {
        let query = SaveCheckpointQuery { file_name: self.source.file_name.clone() };
        let (checkpoint, project) = query.execute(&mut self.session).unzip();
        let request = OpenRequest {
            checkpoints: checkpoint.iter().cloned().collect(),
            ..source.create_request(OpenMode::Replace, parse_link(""))
        };
        let (session, is_continued) = source.open_session(request)?;
        self.record_read_options();
        (self.session, self.source) = (session, source);
        if !is_continued {
            self.read_history.clear();
        } else if checkpoint.unwrap().requires_model(self.session.report()) {
            self.drop_project(self.source.clone(), &project.flatten().unwrap())?;
        }
        Ok(is_continued)
    }

    pub fn drop_project(
        &mut self,
        table: SourceFiles,
        project: &[u8],
    ) -> Result<(), ValidationError> {
        let settings = Project::from_json(project).unwrap().settings;
        self.open_source(
            SourceFiles { saved_clusters: Some(project.into()), ..table },
            OpenMode::Replace,
            settings,
        )
    }

    /// Simulates dropping `table` on the saved `model` and clicking "Explore these groups".
    pub fn explore_model(
        &mut self,
        table: SourceFiles,
        model: &[u8],
    ) -> Result<(), ValidationError> {
        let settings = Settings { read: self.session.settings().read.clone(), ..parse_link("") };
        self.open_source(
            SourceFiles { saved_clusters: Some(model.into()), ..table },
            OpenMode::Replace,
            settings,
        )
    }

    pub fn reread_table(&mut self, read_options: ReadOptions) {
        self.record_read_options();
        let settings = Settings { read: read_options, ..self.get_settings() };
        self.open_source(
            self.source.clone(),
            OpenMode::Reread(self.read_history.clone()),
            settings,
        )
        .unwrap();
    }

    pub fn get_settings_with_colors(&mut self) -> Settings {
        let settings = self.get_settings();
        match self.session.report().selected_method {
            Some(_) => self.get_clusters().record_colors(settings),
            None => settings,
        }
    }

    /// Restores the history state given by `source` and `settings`, as Undo and Redo do.
    pub fn restore_state(&mut self, source: &SourceFiles, settings: &Settings) {
        if *source == self.source && settings.read == self.session.settings().read {
            self.update_settings(|current_settings| current_settings.clone_from(settings));
        } else {
            self.open_source(source.clone(), OpenMode::Restore, settings.clone()).unwrap();
        }
    }

    fn open_source(
        &mut self,
        source: SourceFiles,
        mode: OpenMode,
        settings: Settings,
    ) -> Result<(), ValidationError> {
        self.session = source.open_session(source.create_request(mode, settings))?.0;
        self.source = source;
        Ok(())
    }

    fn record_read_options(&mut self) {
        let entry = (
            self.session.dataset().source_table.layout().to_read_options(),
            self.get_settings_with_colors(),
        );
        self.read_history.insert(0, entry);
    }
}

fn parse_link(fragment: &str) -> Settings {
    let mut settings = parse_settings(fragment);
    settings.labelling.names = true;
    settings
}

/// Runs jobs until the selected clustering is complete. The method comparison and the other values
/// of k are not computed.
fn run_until_done(session: &mut Session) {
    while !session.is_done() {
        let scheduled_job = session.dispatch_next_job().unwrap();
        session.finish_job(scheduled_job.id, Ok(scheduled_job.spec.run()), 0.0);
    }
}
