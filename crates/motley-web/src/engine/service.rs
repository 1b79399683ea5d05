//! The request handler that runs in every worker. The same code serves as task worker, coordinator
//! and pool worker.

use std::error::Error;

use js_sys::Uint8Array;
use motley_analysis::formats::{Document, DocumentError};
use motley_analysis::pipeline::JobSpec;
use motley_analysis::scheduler::JobId;
use motley_analysis::session::{Project, SavedClusters, predict_rows, prepare_prediction_table};
use motley_analysis::settings::Settings;
use motley_cluster::model::SavedModel;
use motley_report::export::{ExportOptions, LabelColumns};
use motley_report::presentation::ModelCard;
use motley_report::text::{DescribedError, generate_cluster_names};
use motley_table::read::{ReadError, ReadOptions, read_with_columns};

use super::chunk_writer::write_in_chunks;
use super::coordinator::Coordinator;
use super::protocol::{
    JobResult, OpenedTable, Reply, ReplySender, Request, TaskOutput, WorkerTask,
    copy_payload_bytes, encode_payload,
};
use super::timing::measure_seconds;
use super::warm_up::run_warm_up;
use crate::channel::{Envelope, create_payload};
use crate::readers::{self, MODULE_READER};

type TaskResult<T> = Result<T, Box<dyn Error>>;

/// The state of one worker.
#[derive(Default)]
pub struct WorkerService {
    files: Vec<Vec<u8>>,
    /// A task that is suspended until the readers module is loaded.
    pending_task: Option<WorkerTask>,
    coordinator: Option<Coordinator>,
}

impl WorkerService {
    /// Handles one request from the page and sends the replies through `send`.
    pub fn handle_request(
        &mut self,
        Envelope { message, payload }: Envelope<Request>,
        send: ReplySender,
    ) {
        match (message, &mut self.coordinator) {
            (Request::FileStart(size), _) => self.files.push(Vec::with_capacity(size)),
            (Request::FileChunk, _) => {
                if let Some(file) = self.files.last_mut() {
                    file.extend(copy_payload_bytes(payload));
                }
            }
            (Request::RunTask(task), _) => self.start_task(task, send),
            (Request::RunJob(job), _) => send(run_job(job, payload)),
            (Request::WarmUp, _) => {
                run_warm_up();
                send(Envelope::new(Reply::WarmUpFinished));
            }
            (Request::LoadReaders, _) => match (
                readers::instantiate_module(&copy_payload_bytes(payload)),
                self.pending_task.take(),
            ) {
                (Ok(()), Some(task)) => self.start_task(task, send),
                (Ok(()), None) => {}
                (Err(error), _) => {
                    send(Envelope::new(Reply::TaskFinished(Err(error))));
                }
            },
            (request, Some(coordinator)) => coordinator.handle_request(request, payload, send),
            (_, None) => {}
        }
    }

    fn start_task(&mut self, task: WorkerTask, send: ReplySender) {
        match self.run_task(task.clone(), send) {
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(DescribedError(ReadError::ReadersNotLoaded))
                ) =>
            {
                self.pending_task = Some(task);
                return send(Envelope::new(Reply::NeedsReaders));
            }
            Err(error) => send(Envelope::new(Reply::TaskFinished(Err(error.to_string())))),
            Ok(()) => {}
        }
        self.files.clear();
    }

    fn run_task(&mut self, task: WorkerTask, send: ReplySender) -> TaskResult<()> {
        let Some((file, preceding_files)) = self.files.split_last() else { return Ok(()) };
        if let Some(reply) = read_document(file).map_err(DescribedError)? {
            send(reply);
            return Ok(());
        }
        let saved_clusters = preceding_files
            .last()
            .map(|file| read_saved_clusters(file))
            .transpose()
            .map_err(DescribedError)?;
        match (task, saved_clusters) {
            (WorkerTask::Predict(options), Some(SavedClusters::Model(model))) => {
                predict_new_rows(&model, file, &options, send)
            }
            (WorkerTask::Predict(_), _) => Err("No model is open.".into()),
            (WorkerTask::Open { request, pool_size }, saved_clusters) => {
                let loaded_table = request
                    .read_table(file, saved_clusters, MODULE_READER)
                    .map_err(DescribedError)?;
                // The file can be as large as the parsed table, so free it before type inference.
                self.files.clear();
                let checkpoint_index = loaded_table.checkpoint_index;
                let session =
                    loaded_table.start_session(generate_cluster_names).map_err(DescribedError)?;
                let read_options = session.dataset().source_table.layout().to_read_options();
                let settings = session.settings().clone();
                let opened_table = OpenedTable { settings, read_options, checkpoint_index };
                send(Envelope::new(Reply::TaskFinished(Ok(TaskOutput::Table(
                    opened_table.into(),
                )))));
                self.coordinator = Some(Coordinator::new(session, pool_size, send));
                Ok(())
            }
        }
    }
}

fn run_job(job: JobId, job_spec: Option<Uint8Array>) -> Envelope<Reply> {
    let (spare_buffer, job_spec) =
        (job_spec.as_ref().map(Uint8Array::buffer), copy_payload_bytes(job_spec));
    let (result, seconds) = measure_seconds(|| JobSpec::run_encoded(job_spec));
    let payload = result.as_deref().ok().map(|output| create_payload(spare_buffer, output));
    Envelope {
        message: Reply::JobFinished(JobResult { job, error: result.err(), seconds }),
        payload,
    }
}

/// Parses `file` as a project, settings or model document and returns the reply. Returns `None` for
/// any other file.
fn read_document(file: &[u8]) -> Result<Option<Envelope<Reply>>, DocumentError> {
    let (output, payload) = if Project::matches_format(file) {
        let mut project = Project::from_json(file)?;
        let table =
            project.table.take().map(|table| (table.name, Uint8Array::from(&table.bytes[..])));
        let ((table_name, table_bytes), json) = (table.unzip(), project.to_json());
        (TaskOutput::Project { settings: project.settings.into(), json, table_name }, table_bytes)
    } else if Settings::matches_format(file) {
        (TaskOutput::Settings(Settings::from_json(file)?.into()), None)
    } else if SavedModel::matches_format(file) {
        (TaskOutput::Model(ModelCard::new(&SavedModel::from_json(file)?)), None)
    } else {
        return Ok(None);
    };
    Ok(Some(Envelope { message: Reply::TaskFinished(Ok(output)), payload }))
}

fn read_saved_clusters(file: &[u8]) -> Result<SavedClusters, DocumentError> {
    match Project::matches_format(file) {
        true => Ok(SavedClusters::Project(Project::from_json(file)?.into())),
        false => Ok(SavedClusters::Model(SavedModel::from_json(file)?.into())),
    }
}

fn predict_new_rows(
    model: &SavedModel,
    table_bytes: &[u8],
    options: &ReadOptions,
    send: ReplySender,
) -> TaskResult<()> {
    let source_table = prepare_prediction_table(
        model,
        read_with_columns(table_bytes, options, &model.list_required_columns(), MODULE_READER)
            .map_err(DescribedError)?,
        None,
    )
    .map_err(DescribedError)?;
    let mut predictions = predict_rows(model, &source_table).map_err(DescribedError)?;
    let escape_notice = write_in_chunks(send, |writer| {
        LabelColumns::from_predictions(&predictions).write_csv(
            &source_table,
            &ExportOptions::default(),
            writer,
        )
    })?;
    predictions.summary.notices.extend(escape_notice);
    send(Envelope::with_payload(
        Reply::TaskFinished(Ok(TaskOutput::Predictions)),
        encode_payload(&predictions.summary),
    ));
    Ok(())
}
