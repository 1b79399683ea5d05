//! The page-side client of the workers. The coordinator worker owns the table and schedules jobs.
//! The page forwards those jobs to the pool workers and returns their results without decoding
//! them.

mod chunk_writer;
mod coordinator;
mod pool;
mod protocol;
mod service;
mod timing;
mod warm_up;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use js_sys::Uint8Array;
use motley_analysis::scheduler::JobId;
use motley_analysis::session::query::Query;
use motley_analysis::session::{PredictionSummary, Report, ReportDelta, TableFile, TableReport};
use motley_analysis::settings::Settings;
use motley_report::export::{ExportFormat, ExportOptions};
pub use pool::WorkerPool;
pub use protocol::{AnyQuery, OpenedTable, RunPhase, RunStatus, TaskOutput, WorkerTask};
pub use service::WorkerService;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, File};

use self::protocol::{JobResult, Reply, Request, decode_payload, encode_payload};
use super::channel::{Envelope, Worker, WorkerFactory};
use super::files::{self, BlobChunk};
use super::readers;

/// A notification from the workers to the application.
pub enum EngineEvent {
    /// The result of a worker task, with the bytes of a project's embedded table, if any. The open
    /// table is replaced only if the task opened a table.
    TaskFinished(Result<TaskOutput, String>, Option<Uint8Array>),
    /// A task predicted clusters for new rows. Holds the summary and the chunks of the labeled CSV.
    Predicted(Box<PredictionSummary>, Vec<Blob>),
    TableChanged(TableReport),
    Progress(RunStatus, Box<Report>),
    /// Whether a query response or an export is pending.
    BusyChanged(bool),
    /// The coordinator worker crashed, so the open table is lost.
    Crashed(String),
    Exported {
        format: ExportFormat,
        chunks: Vec<Blob>,
        result: Result<Option<String>, String>,
    },
}

type ResponseCallback = Box<dyn FnOnce(Option<Uint8Array>)>;

/// A worker that receives files and runs a task on them. It becomes the coordinator if the task
/// opens a table.
struct TaskWorker {
    id: u32,
    worker: Worker<Request>,
    /// The chunks of the output file received so far.
    chunks: Vec<Blob>,
}

/// Owns the workers and routes messages between them and the application.
pub struct EngineClient {
    worker_factory: WorkerFactory,
    on_event: Box<dyn Fn(EngineEvent)>,
    last_id: Cell<u32>,
    coordinator: RefCell<Option<TaskWorker>>,
    /// The worker of the task in progress. Each task runs in a new worker, so that a malformed file
    /// cannot affect the open table and the previous worker's memory is released.
    active_task_worker: RefCell<Option<TaskWorker>>,
    /// The warm-up worker and whether it has finished. The first task removes it.
    warm_up_worker: RefCell<Option<(TaskWorker, bool)>>,
    /// The coordinator's latest report, to which the next update is applied.
    report: RefCell<Report>,
    pool: RefCell<WorkerPool>,
    pending_queries: RefCell<HashMap<u32, ResponseCallback>>,
    pending_export_count: Cell<usize>,
    /// The number of mounted views that display the results of background jobs.
    watcher_count: Cell<isize>,
}

impl EngineClient {
    /// Creates a client with no workers that passes its events to `on_event`.
    pub fn new(on_event: impl Fn(EngineEvent) + 'static) -> Rc<Self> {
        Rc::new(Self {
            worker_factory: WorkerFactory::new(),
            on_event: Box::new(on_event),
            last_id: Cell::new(0),
            coordinator: RefCell::default(),
            active_task_worker: RefCell::default(),
            warm_up_worker: RefCell::default(),
            report: RefCell::default(),
            pool: RefCell::default(),
            pending_queries: RefCell::default(),
            pending_export_count: Cell::new(0),
            watcher_count: Cell::new(0),
        })
    }

    /// Starts the pool workers before the first job. A worker that fails to start is retried when a
    /// job needs it.
    pub fn start_pool_workers(self: &Rc<Self>) {
        for (id, worker) in (0..WorkerPool::get_max_size()).flat_map(|_| {
            self.spawn_worker(Self::handle_pool_worker_reply, Self::handle_pool_worker_failure)
        }) {
            self.pool.borrow_mut().add_worker(id, worker);
        }
    }

    /// Starts a worker that clusters the sample tables, so that the browser compiles the code
    /// before the user opens a table.
    pub fn start_warm_up(self: &Rc<Self>) {
        if let Ok(task_worker) = self.spawn_task_worker() {
            task_worker.worker.send_message(Envelope::new(Request::WarmUp));
            self.warm_up_worker.replace(Some((task_worker, false)));
        }
    }

    /// Runs `task` on `files` in a fresh worker, replacing any task in progress.
    pub fn run_task(self: &Rc<Self>, task: WorkerTask, files: Vec<File>) {
        let warm_worker = self.warm_up_worker.take().filter(|&(_, has_finished)| has_finished);
        match warm_worker
            .map_or_else(|| self.spawn_task_worker(), |(task_worker, _)| Ok(task_worker))
        {
            Ok(task_worker) => {
                spawn_local(self.clone().send_task(task_worker.id, task, files));
                self.active_task_worker.replace(Some(task_worker));
            }
            Err(error) => (self.on_event)(EngineEvent::TaskFinished(Err(error), None)),
        }
    }

    async fn send_task(self: Rc<Self>, id: u32, task: WorkerTask, files: Vec<File>) {
        for file in files {
            _ = self
                .send_to_task_worker(id, Envelope::new(Request::FileStart(file.size() as usize)));
            let send_chunk = |chunk| {
                self.send_to_task_worker(id, Envelope::with_payload(Request::FileChunk, chunk))
            };
            if let Err(error) = files::read_chunks(&file, send_chunk).await {
                return self.handle_task_worker_failure(id, error);
            }
        }
        _ = self.send_to_task_worker(id, Envelope::new(Request::RunTask(task)));
    }

    /// Sends `envelope` to the active task worker. Returns `Break` if that worker is no longer the
    /// one with `id`.
    fn send_to_task_worker(&self, id: u32, envelope: Envelope<Request>) -> ControlFlow<()> {
        let active_worker = self.active_task_worker.borrow();
        let Some(task_worker) = active_worker.as_ref().filter(|task_worker| task_worker.id == id)
        else {
            return ControlFlow::Break(());
        };
        task_worker.worker.send_message(envelope);
        ControlFlow::Continue(())
    }

    fn spawn_task_worker(self: &Rc<Self>) -> Result<TaskWorker, String> {
        let (id, worker) =
            self.spawn_worker(Self::handle_task_worker_reply, Self::handle_task_worker_failure)?;
        Ok(TaskWorker { id, worker, chunks: Vec::new() })
    }

    async fn send_readers_module(self: Rc<Self>, id: u32) {
        match readers::fetch_module().await {
            Ok(module) => {
                _ = self
                    .send_to_task_worker(id, Envelope::with_payload(Request::LoadReaders, module))
            }
            Err(error) => self.handle_task_worker_failure(id, error),
        }
    }

    /// Terminates the worker of the task in progress, if any.
    pub fn cancel_task(&self) {
        self.active_task_worker.take();
    }

    /// Sends `settings` to the coordinator, which includes `revision` in its subsequent status
    /// messages.
    pub fn send_settings(&self, settings: Settings, revision: u32) {
        self.send_to_coordinator(Envelope::new(Request::UpdateSettings {
            settings: settings.into(),
            revision,
        }));
    }

    /// Cancels all queued and running jobs.
    pub fn cancel_jobs(&self) {
        self.pool.borrow_mut().cancel_jobs(|_| true);
        self.send_to_coordinator(Envelope::new(Request::Cancel));
    }

    /// Adds `delta` to the number of views that display background results, and tells the
    /// coordinator whether there are any.
    pub fn add_watchers(&self, delta: isize) {
        self.watcher_count.update(|count| count + delta);
        self.send_to_coordinator(Envelope::new(Request::SetWatched(self.watcher_count.get() > 0)));
    }

    /// Asks the coordinator to export in `format` with `options`.
    pub fn request_export(&self, format: ExportFormat, options: ExportOptions) {
        self.add_pending_export();
        self.send_to_coordinator(Envelope::new(Request::Export(format, options)));
    }

    /// Exports in `format`, with `table_file` embedded and without its `omitted_columns`.
    pub fn export_with_table(
        self: &Rc<Self>,
        format: ExportFormat,
        table_file: File,
        omitted_columns: Vec<String>,
    ) {
        let client = self.clone();
        spawn_local(async move {
            // Reading one byte more than the limit is enough for the export to reject an oversized
            // table.
            match files::read_range(&table_file, 0..TableFile::MAX_BYTES + 1).await {
                Ok(bytes) => {
                    client.add_pending_export();
                    client.send_to_coordinator(Envelope::with_payload(
                        Request::ExportWithTable {
                            format,
                            file_name: table_file.name(),
                            omitted_columns,
                        },
                        bytes,
                    ));
                }
                Err(error) => {
                    let result = Err(format!("{} was not saved. {error}", table_file.name()));
                    (client.on_event)(EngineEvent::Exported { format, chunks: Vec::new(), result });
                }
            }
        });
    }

    fn add_pending_export(&self) {
        self.pending_export_count.update(|count| count + 1);
        self.emit_busy_state();
    }

    /// Sends `query` to the coordinator and calls `on_response` with the result. The callback is
    /// dropped if the coordinator is replaced first.
    pub fn send_query<Q: Query + Into<AnyQuery>>(
        &self,
        query: Q,
        on_response: impl FnOnce(Option<Q::Output>) + 'static,
    ) {
        let query_id = self.allocate_id();
        self.pending_queries
            .borrow_mut()
            .insert(query_id, Box::new(|payload| on_response(decode_payload(payload))));
        self.emit_busy_state();
        self.send_to_coordinator(Envelope::with_payload(
            Request::Query { query_id },
            encode_payload(&query.into()),
        ));
    }

    fn emit_busy_state(&self) {
        let is_busy = self.pending_export_count.get() + self.pending_queries.borrow().len() > 0;
        (self.on_event)(EngineEvent::BusyChanged(is_busy && self.coordinator.borrow().is_some()));
    }

    fn allocate_id(&self) -> u32 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    fn send_to_coordinator(&self, envelope: Envelope<Request>) {
        if let Some(coordinator) = &*self.coordinator.borrow() {
            coordinator.worker.send_message(envelope);
        }
    }

    fn spawn_worker(
        self: &Rc<Self>,
        on_reply: fn(&Rc<Self>, u32, Envelope<Reply>),
        on_crash: fn(&Rc<Self>, u32, String),
    ) -> Result<(u32, Worker<Request>), String> {
        let (id, reply_client, crash_client) = (self.allocate_id(), self.clone(), self.clone());
        let worker = self.worker_factory.spawn_worker(
            move |envelope| on_reply(&reply_client, id, envelope),
            move |error| on_crash(&crash_client, id, error),
        );
        Ok((id, worker?))
    }

    fn with_chunks<T>(&self, id: u32, action: impl FnOnce(&mut Vec<Blob>) -> T) -> Option<T> {
        let (mut coordinator, mut active_worker) =
            (self.coordinator.borrow_mut(), self.active_task_worker.borrow_mut());
        coordinator
            .iter_mut()
            .chain(&mut *active_worker)
            .find(|task_worker| task_worker.id == id)
            .map(|task_worker| action(&mut task_worker.chunks))
    }

    fn replace_coordinator(&self, coordinator: Option<TaskWorker>) {
        self.coordinator.replace(coordinator);
        self.pool.borrow_mut().cancel_jobs(|_| true);
        self.pending_queries.take();
        self.pending_export_count.take();
        self.emit_busy_state();
    }

    fn handle_task_worker_reply(
        self: &Rc<Self>,
        id: u32,
        Envelope { message, payload }: Envelope<Reply>,
    ) {
        let take_chunks = || self.with_chunks(id, std::mem::take).unwrap_or_default();
        let event = match message {
            Reply::WarmUpFinished => {
                if let Some((_, has_finished)) = &mut *self.warm_up_worker.borrow_mut() {
                    *has_finished = true;
                }
                return;
            }
            Reply::TaskFinished(Ok(TaskOutput::Predictions)) => {
                let chunks = take_chunks();
                self.cancel_task();
                decode_payload(payload).map(|summary| EngineEvent::Predicted(summary, chunks))
            }
            Reply::TaskFinished(result) => {
                let task_worker = self.active_task_worker.take();
                if let Ok(TaskOutput::Table(_)) = result {
                    self.replace_coordinator(task_worker);
                }
                Some(EngineEvent::TaskFinished(result, payload))
            }
            Reply::NeedsReaders => return spawn_local(self.clone().send_readers_module(id)),
            Reply::TableChanged => decode_payload(payload).map(EngineEvent::TableChanged),
            Reply::Status(status) => decode_payload(payload).map(|report_delta: ReportDelta| {
                let report = report_delta.apply_to(&self.report.take());
                self.report.replace(report.clone());
                EngineEvent::Progress(status, report.into())
            }),
            Reply::Exported(format, result) => {
                self.pending_export_count.update(|count| count.saturating_sub(1));
                self.emit_busy_state();
                Some(EngineEvent::Exported { format, chunks: take_chunks(), result })
            }
            Reply::JobScheduled(job) => {
                self.pool.borrow_mut().enqueue_job(job, payload);
                return self.dispatch_jobs();
            }
            Reply::JobsCancelled(jobs) => {
                self.pool.borrow_mut().cancel_jobs(|job| jobs.contains(&job));
                return self.dispatch_jobs();
            }
            Reply::QueryResponse { query_id } => {
                let on_response = self.pending_queries.borrow_mut().remove(&query_id);
                self.emit_busy_state();
                if let Some(on_response) = on_response {
                    on_response(payload);
                }
                return;
            }
            Reply::FileChunk(BlobChunk(chunk)) => {
                return self.with_chunks(id, |chunks| chunks.push(chunk)).unwrap_or_default();
            }
            Reply::JobFinished(_) => None,
        };
        if let Some(event) = event {
            (self.on_event)(event);
        }
    }

    fn handle_task_worker_failure(self: &Rc<Self>, id: u32, error: String) {
        let has_id = |slot: &RefCell<Option<TaskWorker>>| {
            slot.borrow().as_ref().is_some_and(|task_worker| task_worker.id == id)
        };
        if has_id(&self.active_task_worker) {
            self.cancel_task();
            (self.on_event)(EngineEvent::TaskFinished(Err(error), None));
        } else if has_id(&self.coordinator) {
            self.replace_coordinator(None);
            (self.on_event)(EngineEvent::Crashed(error));
        } else {
            // A crashed warm-up worker has been terminated, so it must not receive the first task.
            self.warm_up_worker.borrow_mut().take_if(|(task_worker, _)| task_worker.id == id);
        }
    }

    fn dispatch_jobs(self: &Rc<Self>) {
        let mut pool = self.pool.borrow_mut();
        while pool.should_spawn_worker() {
            match self
                .spawn_worker(Self::handle_pool_worker_reply, Self::handle_pool_worker_failure)
            {
                Ok((id, worker)) => pool.add_worker(id, worker),
                Err(error) => self.report_job_failure(pool.dequeue_job(), error),
            }
        }
        pool.start_queued_jobs();
    }

    fn handle_pool_worker_reply(
        self: &Rc<Self>,
        id: u32,
        Envelope { message, payload }: Envelope<Reply>,
    ) {
        if let Reply::JobFinished(job_result) = message {
            self.pool.borrow_mut().release_worker(id);
            self.dispatch_jobs();
            self.send_to_coordinator(Envelope {
                message: Request::JobFinished(job_result),
                payload,
            });
        }
    }

    fn handle_pool_worker_failure(self: &Rc<Self>, id: u32, error: String) {
        let job = self.pool.borrow_mut().release_worker(id);
        self.pool.borrow_mut().remove_worker(id);
        self.report_job_failure(job, error);
        self.dispatch_jobs();
    }

    fn report_job_failure(&self, job: Option<JobId>, error: String) {
        if let Some(job) = job {
            let job_result = JobResult { job, error: Some(error), seconds: 0.0 };
            self.send_to_coordinator(Envelope::new(Request::JobFinished(job_result)));
        }
    }
}
