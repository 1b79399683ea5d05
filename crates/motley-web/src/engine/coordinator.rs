//! The coordinator worker, which owns the session, schedules jobs, executes queries and writes
//! exports.

use js_sys::{ArrayBuffer, Uint8Array};
use motley_analysis::scheduler::{JobFailure, JobOutput, ScheduledJob};
use motley_analysis::session::{Report, ReportDelta, Session, TableFile};
use motley_report::export::{ExportFormat, ExportOptions};
use motley_report::text::{Describe, describe_items};

use super::chunk_writer::write_in_chunks;
use super::protocol::{
    AnyQuery, JobResult, Reply, ReplySender, Request, RunPhase, RunStatus, copy_payload_bytes,
    decode_payload, encode_payload,
};
use super::timing::measure_seconds;
use crate::channel::{Envelope, create_payload};

/// Limits on the number and total size of the jobs dispatched per pool worker. Prefetching keeps
/// the pool busy while the coordinator is blocked.
const MAX_PREFETCHED_JOBS: usize = 4;
const MAX_PREFETCHED_BYTES: usize = 8 << 20;

/// The state of the worker that owns the open table.
pub struct Coordinator {
    session: Session,
    pool_size: usize,
    revision: u32,
    is_cancelled: bool,
    /// Whether a mounted view displays the results of background jobs.
    is_watched: bool,
    preparation_seconds: f64,
    last_sent_report: Report,
    /// The phase last sent to the page. Reset to `None` by a settings change or a cancellation.
    last_sent_phase: Option<RunPhase>,
    /// The encoded size of the most recently dispatched job.
    last_job_byte_count: usize,
    /// Reusable buffers of finished jobs, in ascending order of size.
    spare_buffers: Vec<ArrayBuffer>,
    /// Exports that are waiting for the fits at other values of k and for the method comparison.
    pending_exports: Vec<(ExportFormat, ExportOptions)>,
}

impl Coordinator {
    /// Creates a coordinator for `session` and `pool_size` pool workers, dispatches the first jobs
    /// and sends the table report through `send`.
    pub fn new(session: Session, pool_size: usize, send: ReplySender) -> Self {
        let mut coordinator = Self {
            session,
            pool_size,
            revision: 0,
            is_cancelled: false,
            is_watched: false,
            preparation_seconds: 0.0,
            last_sent_report: Report::default(),
            last_sent_phase: None,
            last_job_byte_count: 0,
            spare_buffers: Vec::new(),
            pending_exports: Vec::new(),
        };
        coordinator.advance_session(send);
        coordinator.send_table_report(send);
        coordinator
    }

    /// Handles one `request` with its `payload`, and sends the replies through `send`.
    pub fn handle_request(
        &mut self,
        request: Request,
        payload: Option<Uint8Array>,
        send: ReplySender,
    ) {
        let session = &mut self.session;
        match request {
            Request::UpdateSettings { settings, revision } => {
                (self.revision, self.is_cancelled, self.last_sent_phase) = (revision, false, None);
                ((), self.preparation_seconds) =
                    measure_seconds(|| session.apply_settings(*settings));
                self.send_table_report(send);
            }
            Request::Cancel => {
                (self.is_cancelled, self.last_sent_phase) = (true, None);
                send(Envelope::new(Reply::JobsCancelled(session.cancel_all_jobs())));
            }
            Request::SetWatched(is_watched) => self.is_watched = is_watched,
            Request::JobFinished(JobResult { job, error, seconds }) => {
                self.spare_buffers.extend(payload.as_ref().map(Uint8Array::buffer));
                self.spare_buffers.sort_by_key(ArrayBuffer::byte_length);
                session.finish_job(
                    job,
                    error.map_or_else(
                        || Ok(JobOutput::Encoded(copy_payload_bytes(payload))),
                        |message| Err(JobFailure::Worker(message)),
                    ),
                    seconds,
                );
            }
            Request::Query { query_id } => {
                let payload =
                    decode_payload(payload).and_then(|query: AnyQuery| query.execute(session));
                return send(Envelope { message: Reply::QueryResponse { query_id }, payload });
            }
            Request::Export(format, options) if format.get_required_goal().needs_k_sweep => {
                self.pending_exports.push((format, options))
            }
            Request::Export(format, options) => return self.write_export(format, &options, send),
            Request::ExportWithTable { format, file_name: name, omitted_columns } => {
                let table = Some(TableFile { name, bytes: copy_payload_bytes(payload) });
                return self.write_export(
                    format,
                    &ExportOptions { table, omitted_columns, ..ExportOptions::default() },
                    send,
                );
            }
            Request::WarmUp
            | Request::LoadReaders
            | Request::FileStart(_)
            | Request::FileChunk
            | Request::RunTask(_)
            | Request::RunJob(_) => {
                return;
            }
        }
        self.advance_session(send);
    }

    fn write_export(&mut self, format: ExportFormat, options: &ExportOptions, send: ReplySender) {
        let result =
            write_in_chunks(send, |writer| format.write_to(&mut self.session, options, writer));
        send(Envelope::new(Reply::Exported(format, result.map_err(|error| error.to_string()))));
    }

    fn send_table_report(&self, send: ReplySender) {
        send(Envelope::with_payload(
            Reply::TableChanged,
            encode_payload(&self.session.build_table_report()),
        ));
    }

    fn advance_session(&mut self, send: ReplySender) {
        self.dispatch_jobs(send);
        self.send_status_if_changed(send);
        let is_ready = |(format, _): &mut (ExportFormat, _)| {
            self.session.has_reached(format.get_required_goal())
        };
        for (format, options) in Vec::from_iter(self.pending_exports.extract_if(.., is_ready)) {
            self.write_export(format, &options, send);
        }
    }

    fn dispatch_jobs(&mut self, send: ReplySender) {
        let session = &mut self.session;
        let obsolete_jobs = session.cancel_obsolete_jobs();
        if !obsolete_jobs.is_empty() {
            send(Envelope::new(Reply::JobsCancelled(obsolete_jobs)));
        }
        let has_background_priority = self.is_watched || !self.pending_exports.is_empty();
        let get_max_jobs_in_flight =
            |is_done: bool, last_job_byte_count: usize| match is_done && !has_background_priority {
                // Leave one core free for user interaction once the selected clustering is ready.
                true => (self.pool_size - 1).max(1),
                false => {
                    self.pool_size
                        * (MAX_PREFETCHED_BYTES / last_job_byte_count.max(1))
                            .clamp(1, MAX_PREFETCHED_JOBS)
                }
            };
        while !self.is_cancelled
            && session.running_job_count()
                < get_max_jobs_in_flight(session.is_done(), self.last_job_byte_count)
            && let Some(ScheduledJob { id: job, spec: job_spec }) = session.dispatch_next_job()
        {
            let job_spec = job_spec.to_bytes();
            self.last_job_byte_count = job_spec.len();
            send(Envelope::with_payload(
                Reply::JobScheduled(job),
                create_payload(self.spare_buffers.pop(), &job_spec),
            ));
        }
    }

    /// Sends the status only if the phase or the report has changed. Most jobs, such as a single
    /// resample, change neither.
    fn send_status_if_changed(&mut self, send: ReplySender) {
        let session = &mut self.session;
        let phase = match session.get_error() {
            Some(error) => RunPhase::Failed(error.describe()),
            None if session.is_done() => session
                .report()
                .find_failure()
                .map_or(RunPhase::Done, |failure| RunPhase::Failed(failure.describe())),
            None if self.is_cancelled => RunPhase::Cancelled,
            None => RunPhase::Running(describe_items(&session.list_running_stages())),
        };
        if self.last_sent_phase.as_ref() == Some(&phase)
            && self.last_sent_report == *session.report()
        {
            return;
        }
        self.last_sent_phase = Some(phase.clone());
        let resolved_settings =
            (phase == RunPhase::Done).then(|| session.build_anchored_settings());
        let status = RunStatus {
            resolved_settings: resolved_settings
                .filter(|settings| settings != session.settings())
                .map(Box::new),
            revision: self.revision,
            phase,
            preparation_seconds: self.preparation_seconds,
        };
        let report_delta = ReportDelta::new(session.report().clone(), &self.last_sent_report);
        self.last_sent_report.clone_from(session.report());
        send(Envelope::with_payload(Reply::Status(status), encode_payload(&report_delta)));
    }
}
