//! The messages exchanged between the page and its workers. Large data is sent in the envelope's
//! binary payload.

use js_sys::Uint8Array;
use motley_analysis::scheduler::JobId;
use motley_analysis::session::query::{
    ColorByColumnQuery, CompareSnapshotsQuery, ContrastClustersQuery, DescribeRowQuery,
    EstimateClassParametersQuery, ExcludeRowsQuery, ExplainClustersQuery, GetAnchorsQuery,
    GetClusterFlowQuery, GetDendrogramQuery, ListRowsQuery, ListRulesQuery,
    ListTypicalAnswersQuery, ManageSnapshotsQuery, ProfileSelectionQuery, Query,
};
use motley_analysis::session::{EvaluateTypingToolQuery, OpenRequest, Session};
use motley_analysis::settings::Settings;
use motley_report::export::{
    CopyRowsQuery, ExportFormat, ExportOptions, MethodsParagraphQuery, OmittableColumnsQuery,
    SaveCheckpointQuery,
};
use motley_report::presentation::{
    ContingencyTableQuery, CrosstabQuery, ModelCard, ModelDisclosureQuery, ReplicationQuery,
};
use motley_table::read::ReadOptions;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::channel::Envelope;
use crate::files::BlobChunk;

/// A callback that posts a reply to the page.
pub type ReplySender<'a> = &'a dyn Fn(Envelope<Reply>);

/// A message from the page to a worker.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Clusters the sample tables and discards the results.
    WarmUp,
    /// Instantiates the readers module and retries the pending task. Payload: the gzip-compressed
    /// module.
    LoadReaders,
    /// Announces a file of this many bytes, whose chunks follow. The page reads files for its
    /// workers, because in WebKit a worker of a `file://` page cannot read a Blob.
    FileStart(usize),
    /// Payload: the next chunk of the announced file.
    FileChunk,
    /// Runs a task on the files that have been sent.
    RunTask(WorkerTask),
    /// Replaces the settings. Every subsequent status includes `revision`.
    UpdateSettings {
        settings: Box<Settings>,
        revision: u32,
    },
    Cancel,
    /// Sets whether a mounted view displays the results of background jobs.
    SetWatched(bool),
    /// Forwards a pool worker's result to the coordinator. Payload: the job's output.
    JobFinished(JobResult),
    /// Payload: an encoded [`AnyQuery`].
    Query {
        query_id: u32,
    },
    Export(ExportFormat, ExportOptions),
    /// Exports a project or a web page with the table embedded. Payload: the table's file.
    ExportWithTable {
        format: ExportFormat,
        file_name: String,
        omitted_columns: Vec<String>,
    },
    /// Runs a job on a pool worker. Payload: the encoded job specification.
    RunJob(JobId),
}

/// A one-off task that a fresh worker runs on the files it has received.
#[derive(Clone, Serialize, Deserialize)]
pub enum WorkerTask {
    /// Detects the type of the last file. If it is a table, the worker becomes its coordinator and
    /// schedules jobs for `pool_size` workers. A preceding file is the project or model that
    /// supplies the clusters.
    Open { request: Box<OpenRequest>, pool_size: usize },
    /// Predicts clusters for the rows of the second file with the model in the first.
    Predict(ReadOptions),
}

/// A message from a worker to the page.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The warm-up has finished.
    WarmUpFinished,
    /// The result of a task.
    TaskFinished(Result<TaskOutput, String>),
    /// The task is suspended until the module that reads SPSS, Stata and Parquet files is loaded.
    NeedsReaders,
    /// Payload: an encoded `TableReport`.
    TableChanged,
    /// Payload: an encoded incremental update of the report.
    Status(RunStatus),
    /// Payload: the encoded job specification to forward to a pool worker.
    JobScheduled(JobId),
    JobsCancelled(Vec<JobId>),
    /// Payload: the encoded response, if there is one.
    QueryResponse {
        query_id: u32,
    },
    /// The next chunk of the file being written.
    FileChunk(BlobChunk),
    /// The export has ended. On success, the result holds an optional notice for the user.
    Exported(ExportFormat, Result<Option<String>, String>),
    /// The result of a pool worker's job. Payload: the job's output.
    JobFinished(JobResult),
}

/// The type of file that a task opened and its contents, or the result of a prediction.
#[derive(Serialize, Deserialize)]
pub enum TaskOutput {
    Table(Box<OpenedTable>),
    Settings(Box<Settings>),
    /// Payload: the file of the embedded table, if the project has one.
    Project {
        settings: Box<Settings>,
        /// The project's JSON without the embedded table.
        json: String,
        table_name: Option<String>,
    },
    Model(ModelCard),
    /// Payload: the encoded prediction summary. The chunks of the labeled CSV precede this reply.
    Predictions,
}

/// The effective settings of a table that a task has opened.
#[derive(Serialize, Deserialize)]
pub struct OpenedTable {
    pub settings: Settings,
    /// The options that the file was parsed with, including inferred ones.
    pub read_options: ReadOptions,
    /// The index of the checkpoint in the open request that the table resumes from.
    pub checkpoint_index: Option<usize>,
}

/// The error, if any, and the duration of a finished job.
#[derive(Serialize, Deserialize)]
pub struct JobResult {
    pub job: JobId,
    pub error: Option<String>,
    pub seconds: f64,
}

/// The state of the run for one settings revision.
#[derive(Serialize, Deserialize)]
pub struct RunStatus {
    pub revision: u32,
    pub phase: RunPhase,
    /// The time spent on type inference and preprocessing for the latest settings.
    pub preparation_seconds: f64,
    /// The updated settings, if cluster references by tag have been resolved to references by rows.
    pub resolved_settings: Option<Box<Settings>>,
}

/// The lifecycle state of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunPhase {
    /// Holds the names of the stages in progress.
    Running(Vec<String>),
    Done,
    Cancelled,
    Failed(String),
}

macro_rules! define_queries {
    ($($query:ident),*) => {
        /// Any query that the page can send to the coordinator.
        #[derive(Serialize, Deserialize)]
        #[allow(clippy::enum_variant_names, reason = "each variant is named after its type")]
        pub enum AnyQuery { $($query($query)),* }

        $(impl From<$query> for AnyQuery {
            fn from(query: $query) -> Self { Self::$query(query) }
        })*

        impl AnyQuery {
            pub fn execute(&self, session: &mut Session) -> Option<Uint8Array> {
                match self { $(Self::$query(query) => Some(encode_payload(&query.execute(session)?))),* }
            }
        }
    };
}

define_queries!(
    GetAnchorsQuery,
    ExplainClustersQuery,
    ContrastClustersQuery,
    ContingencyTableQuery,
    ProfileSelectionQuery,
    ListRowsQuery,
    ListRulesQuery,
    EstimateClassParametersQuery,
    ListTypicalAnswersQuery,
    DescribeRowQuery,
    ColorByColumnQuery,
    ExcludeRowsQuery,
    GetClusterFlowQuery,
    GetDendrogramQuery,
    ManageSnapshotsQuery,
    CompareSnapshotsQuery,
    CopyRowsQuery,
    CrosstabQuery,
    ReplicationQuery,
    EvaluateTypingToolQuery,
    MethodsParagraphQuery,
    ModelDisclosureQuery,
    OmittableColumnsQuery,
    SaveCheckpointQuery
);

/// Serializes `value` with postcard into a payload.
pub fn encode_payload(value: &impl Serialize) -> Uint8Array {
    Uint8Array::from(
        &postcard::to_vec(value).expect("message types must be serializable with postcard")[..],
    )
}

/// Deserializes `payload` with postcard. Returns `None` if it is absent or malformed.
pub fn decode_payload<T: DeserializeOwned>(payload: Option<Uint8Array>) -> Option<T> {
    postcard::from_bytes(&payload?.to_vec()).ok()
}

/// Copies `payload` into WebAssembly memory. Returns an empty vector for `None`.
pub fn copy_payload_bytes(payload: Option<Uint8Array>) -> Vec<u8> {
    payload.map(|payload| payload.to_vec()).unwrap_or_default()
}
