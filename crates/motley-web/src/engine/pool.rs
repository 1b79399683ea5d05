//! The worker pool. Each pool worker is stateless and runs one job at a time.

use std::collections::VecDeque;

use js_sys::Uint8Array;
use motley_analysis::scheduler::JobId;

use super::protocol::Request;
use crate::channel::{Envelope, Worker};

/// The maximum number of pool workers on any machine. It bounds memory use, because WebAssembly
/// memory never shrinks.
const MAX_POOL_SIZE: usize = 6;

/// The pool workers and a FIFO queue of jobs for them.
#[derive(Default)]
pub struct WorkerPool {
    workers: Vec<PoolWorker>,
    /// Jobs that are waiting for an idle worker, each with its encoded specification.
    queue: VecDeque<(JobId, Option<Uint8Array>)>,
}

struct PoolWorker {
    id: u32,
    worker: Worker<Request>,
    job: Option<JobId>,
}

impl WorkerPool {
    /// Returns the number of logical cores, clamped to `1..=MAX_POOL_SIZE`.
    pub fn get_max_size() -> usize {
        let core_count = leptos::prelude::window().navigator().hardware_concurrency();
        (core_count as usize).clamp(1, MAX_POOL_SIZE)
    }

    /// Returns whether there are more queued jobs than idle workers and the pool is below its
    /// maximum size.
    pub fn should_spawn_worker(&self) -> bool {
        let idle_workers = self.workers.iter().filter(|pool_worker| pool_worker.job.is_none());
        self.queue.len() > idle_workers.count() && self.workers.len() < Self::get_max_size()
    }

    /// Adds `worker` to the pool as an idle worker with `id`.
    pub fn add_worker(&mut self, id: u32, worker: Worker<Request>) {
        self.workers.push(PoolWorker { id, worker, job: None });
    }

    /// Appends `job` and its encoded `job_spec` to the queue.
    pub fn enqueue_job(&mut self, job: JobId, job_spec: Option<Uint8Array>) {
        self.queue.push_back((job, job_spec));
    }

    /// Removes the oldest queued job and returns its ID.
    pub fn dequeue_job(&mut self) -> Option<JobId> {
        Some(self.queue.pop_front()?.0)
    }

    /// Sends the next queued job to each idle worker.
    pub fn start_queued_jobs(&mut self) {
        for pool_worker in self.workers.iter_mut().filter(|pool_worker| pool_worker.job.is_none()) {
            let Some((job, payload)) = self.queue.pop_front() else { break };
            pool_worker.job = Some(job);
            pool_worker.worker.send_message(Envelope { message: Request::RunJob(job), payload });
        }
    }

    /// Marks the worker with `id` as idle and returns the job that it was running.
    pub fn release_worker(&mut self, id: u32) -> Option<JobId> {
        self.workers.iter_mut().find(|pool_worker| pool_worker.id == id)?.job.take()
    }

    /// Terminates the worker with `id` and removes it from the pool.
    pub fn remove_worker(&mut self, id: u32) {
        self.workers.retain(|pool_worker| pool_worker.id != id);
    }

    /// Cancels the jobs for which `should_cancel` returns true. A running job cannot be
    /// interrupted, so its worker is terminated.
    pub fn cancel_jobs(&mut self, should_cancel: impl Fn(JobId) -> bool) {
        self.queue.retain(|&(job, _)| !should_cancel(job));
        self.workers.retain(|pool_worker| !pool_worker.job.is_some_and(&should_cancel));
    }
}
