//! The analysis of one table. Each result is computed when it is first requested.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use motley::runner::run_until;
use motley_analysis::formats::Document;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::{Project, Session, TableFile, export_model};
use motley_analysis::settings::{MethodId, Settings};
use motley_cluster::model::SavedModel;
use motley_report::export::{ExportContext, render_notebook_html};
use motley_report::text::generate_cluster_names;
use motley_table::read::{BUILT_IN_READER, ReadOptions, SourceTable, read_with_columns};
use pyo3::prelude::*;

use crate::errors::{create_value_error, describe_error};
use crate::exports::{ExportRequest, ExportResult};
use crate::model::{Model, RowLabels, list_cluster_labels, list_entities};
use crate::parameters::Parameters;
use crate::summary;
use crate::worker::{CancellationToken, run_interruptibly};

const BASE_GOAL: ComputationGoal = ComputationGoal::SELECTED_CLUSTERING;
const ALTERNATIVES_GOAL: ComputationGoal =
    ComputationGoal { needs_alternatives: true, ..BASE_GOAL };

/// A session, and the file that its table was read from.
#[pyclass(frozen, module = "motley._native")]
pub struct Analysis {
    /// Only worker threads lock it, and they never take the GIL, so the two cannot deadlock.
    session: Arc<Mutex<Session>>,
    file: Arc<TableFile>,
    thread_count: Option<NonZeroUsize>,
}

#[pymethods]
impl Analysis {
    /// Reads the Parquet file `table`, to be clustered with `parameters`.
    #[staticmethod]
    fn from_table(
        py: Python,
        table: &[u8],
        parameters: Parameters,
        thread_count: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let file = TableFile { name: "table.parquet".to_owned(), bytes: table.to_vec() };
        // A settings file may describe the layout of a text file, which does not apply to a data frame.
        let settings = Settings { read: ReadOptions::default(), ..parameters.into_settings()? };
        run_interruptibly(py, move |_| {
            let source_table =
                SourceTable::from_bytes(&file.bytes, &settings.read).map_err(describe_error)?;
            Self::new(file, source_table, settings, None, thread_count)
        })
    }

    /// Applies the model or project file `document` to the table in the file `table`.
    #[staticmethod]
    fn from_document(
        py: Python,
        document: Vec<u8>,
        file_name: String,
        table: &[u8],
        thread_count: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let file = TableFile { name: file_name, bytes: table.to_vec() };
        run_interruptibly(py, move |_| {
            let read_table = |model: &SavedModel, options: &ReadOptions| {
                let columns = model.list_required_columns();
                read_with_columns(&file.bytes, options, &columns, BUILT_IN_READER)
                    .map_err(describe_error)
            };
            let (source_table, project) = if Project::matches_format(&document) {
                let project = Project::from_json(&document).map_err(describe_error)?;
                (read_table(&project.model, &project.settings.read)?, project)
            } else {
                let model = SavedModel::from_json(&document).map_err(describe_error)?;
                let source_table = read_table(&model, &ReadOptions::default())?;
                let project = Project::from_model(model, &source_table, ReadOptions::default());
                (source_table, project)
            };
            Self::new(file, source_table, project.settings.clone(), Some(project), thread_count)
        })
    }

    /// Returns the name and contents of the table's file.
    fn get_file(&self) -> (&str, &[u8]) {
        (&self.file.name, &self.file.bytes)
    }

    /// Returns the labels of the selected clustering, and its number of clusters.
    fn compute_labels(&self, py: Python) -> PyResult<(RowLabels, usize)> {
        let thread_count = self.thread_count;
        self.with_session(py, move |session, token| {
            run_until(session, thread_count, |session| {
                token.is_cancelled() || has_final_labels(session)
            });
            token.check()?;
            let method = get_selected_method(session)?;
            let (assignment, prepared_data) = (session.get_assignment(method))
                .zip(session.get_prepared_data())
                .ok_or_else(|| create_value_error(format!("method {method} assigned no rows")))?;
            let dataset = session.dataset();
            let entities = dataset.get_aggregation().map(|_| list_entities(&dataset.source_table));
            let cluster_labels = list_cluster_labels(session, &assignment.tags);
            let labels = (assignment.collect_row_labels(prepared_data).into_iter())
                .map(|cluster| Some(cluster_labels[usize::from(cluster?)]));
            Ok((RowLabels::new(labels, entities), assignment.sizes.len()))
        })
    }

    /// Returns the name and labels of the default solution and of each alternative.
    fn compute_alternative_labels(&self, py: Python) -> PyResult<Vec<(&'static str, RowLabels)>> {
        self.query(py, ALTERNATIVES_GOAL, |session| {
            let prepared_data = session.get_prepared_data();
            let solutions = session.iter_alternatives().filter_map(|(method, assignment)| {
                Some((
                    method.name,
                    RowLabels::new(assignment.collect_row_labels(prepared_data?), None),
                ))
            });
            Ok(solutions.collect())
        })
    }

    /// Returns the JSON of [`summary::build_summary`].
    fn compute_summary(
        &self,
        py: Python,
        needs_alternatives: bool,
        needs_k_sweep: bool,
    ) -> PyResult<String> {
        let goal = ComputationGoal { needs_alternatives, needs_k_sweep, ..BASE_GOAL };
        self.query(py, goal, summary::build_summary)
    }

    /// Returns the model of the selected clustering, for prediction.
    fn build_model(&self, py: Python) -> PyResult<Model> {
        self.query(py, BASE_GOAL, |session| {
            let context =
                ExportContext::from_selected_clustering(session).map_err(create_value_error)?;
            let model =
                export_model(context.session, context.method, &context.explanation.clusters);
            model.map(Model::from).ok_or_else(|| create_value_error("the clustering has no model"))
        })
    }

    /// Returns the verdict, cluster cards and map as an HTML fragment.
    fn render_html(&self, py: Python) -> PyResult<String> {
        let goal = ComputationGoal { needs_embeddings: true, ..BASE_GOAL };
        self.query(py, goal, |session| render_notebook_html(session).map_err(create_value_error))
    }

    /// Returns the files and the notice of the export that `request` specifies.
    fn export(&self, py: Python, request: ExportRequest) -> PyResult<ExportResult> {
        let (file, thread_count) = (self.file.clone(), self.thread_count);
        self.with_session(py, move |session, token| {
            request.export(session, &file, |session, goal| {
                run_to_goal(session, goal, thread_count, token)
            })
        })
    }
}

impl Analysis {
    fn new(
        file: TableFile,
        source_table: SourceTable,
        settings: Settings,
        project: Option<Project>,
        thread_count: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let session = Session::with_project(
            source_table,
            settings,
            project,
            BASE_GOAL,
            generate_cluster_names,
        );
        match session.get_error() {
            Some(error) => Err(describe_error(error)),
            None => {
                Ok(Self { session: Mutex::new(session).into(), file: file.into(), thread_count })
            }
        }
    }

    /// Runs the jobs that `goal` requires, and returns the result of `read`.
    fn query<T: Send + 'static>(
        &self,
        py: Python,
        goal: ComputationGoal,
        read: impl FnOnce(&mut Session) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let thread_count = self.thread_count;
        self.with_session(py, move |session, token| {
            run_to_goal(session, goal, thread_count, token)?;
            read(session)
        })
    }

    /// Calls `compute` on a worker thread, with exclusive access to the session.
    fn with_session<T: Send + 'static>(
        &self,
        py: Python,
        compute: impl FnOnce(&mut Session, &CancellationToken) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let session = self.session.clone();
        run_interruptibly(py, move |token| {
            compute(&mut session.lock().unwrap_or_else(PoisonError::into_inner), token)
        })
    }
}

fn run_to_goal(
    session: &mut Session,
    goal: ComputationGoal,
    thread_count: Option<NonZeroUsize>,
    token: &CancellationToken,
) -> PyResult<()> {
    session.set_goal(goal);
    run_until(session, thread_count, |_| token.is_cancelled());
    token.check()
}

/// Returns whether the only method of `session` has labeled the rows. Its scores cannot change them.
fn has_final_labels(session: &Session) -> bool {
    let settings = session.settings();
    matches!(settings.methods[..], [method] if session.get_assignment(method).is_some())
        && settings.edits.is_empty()
        && settings.target.is_none()
        && settings.answer.is_none()
}

/// Returns the selected method of a session whose labels are final.
fn get_selected_method(session: &Session) -> PyResult<MethodId> {
    if let Some(failure) = session.report().find_failure() {
        return Err(describe_error(failure));
    }
    match (session.find_missing_answer(), session.report().selected_method) {
        (None, Some(method)) => Ok(method),
        (Some(method), _) => Err(create_value_error(format!(
            "no reproducible clustering was found for method \"{method}\"; `alternatives_` of a \
             default fit lists those that the table has"
        ))),
        (None, None) => Err(create_value_error("no method found clusters")),
    }
}
