//! A cache of job results, and a priority queue of the requested jobs that have no result yet.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use itertools::Itertools;

use super::{Cached, Job, JobError, JobFailure, JobId, JobOutput, JobResult, Priority};

/// An entry is evicted after this many settings changes without use, so recent settings need no
/// recomputation.
const MAX_UNUSED_GENERATIONS: usize = 3;

/// A job that has been dispatched for execution, with all of its inputs.
pub struct ScheduledJob<Spec> {
    pub id: JobId,
    pub spec: Arc<Spec>,
}

/// Stores job results and schedules the missing ones. `Spec` is the enum of all job types that is
/// sent to workers.
pub(crate) struct JobCache<Spec> {
    entries: HashMap<JobId, CacheEntry>,
    /// The jobs that the latest planning pass requested and that have no result.
    requested_jobs: Vec<RequestedJob<Spec>>,
    /// The dispatched jobs that have not finished.
    running_ids: BTreeSet<JobId>,
    /// The number of settings changes so far.
    generation: usize,
}

struct RequestedJob<Spec> {
    id: JobId,
    priority: Priority,
    cost: u8,

    spec: Arc<Spec>,
}

struct CacheEntry {
    /// The job's output, or the cause of its failure.
    result: Result<JobOutput, JobFailure>,
    elapsed_seconds: f64,
    last_used_generation: usize,
}

impl<Spec> Default for JobCache<Spec> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            requested_jobs: Vec::new(),
            running_ids: BTreeSet::new(),
            generation: 0,
        }
    }
}

impl<Spec> JobCache<Spec> {
    /// Returns the cached result of `job`, or queues it with `priority` if there is none.
    ///
    /// # Errors
    /// Returns [`JobError::Pending`] until the job has finished, and [`JobError::Failed`] if it
    /// failed.
    pub(crate) fn request_job<J: Job + Into<Spec>>(
        &mut self,
        job: J,
        priority: Priority,
    ) -> JobResult<Cached<J::Output>> {
        let id = JobId::from_key::<J>(&job);
        let Some(entry) = self.entries.get_mut(&id) else {
            match self.requested_jobs.iter_mut().find(|request| request.id == id) {
                Some(request) => request.priority = request.priority.min(priority),
                None => {
                    let (cost, spec) = (job.estimate_cost(), Arc::new(job.into()));
                    self.requested_jobs.push(RequestedJob { id, priority, cost, spec });
                }
            }
            return Err(JobError::Pending);
        };
        entry.last_used_generation = self.generation;
        if let Ok(JobOutput::Encoded(bytes)) = &entry.result {
            entry.result = match postcard::from_bytes::<J::Output>(bytes) {
                Ok(value) => Ok(JobOutput::Value(Arc::new(value))),
                Err(error) => Err(JobFailure::UndecodableOutput(error.to_string())),
            };
        }
        match &entry.result {
            Err(failure) => Err(JobError::Failed(failure.clone())),
            _ => self.get_by_id(id).ok_or(JobError::Pending),
        }
    }

    /// Returns the results of `jobs`, and queues every one that has no result with `priority`.
    ///
    /// # Errors
    /// Returns the error of the first job that is pending or has failed.
    pub(crate) fn request_jobs<J: Job + Into<Spec>>(
        &mut self,
        jobs: impl IntoIterator<Item = J>,
        priority: Priority,
    ) -> JobResult<Vec<Cached<J::Output>>> {
        let results = jobs.into_iter().map(|job| self.request_job(job, priority)).collect_vec();
        results.into_iter().collect()
    }

    /// Returns the value cached under `key`, calling `compute` on this thread if there is none.
    pub(crate) fn get_or_insert_with<T: Any + Send + Sync>(
        &mut self,
        key: impl Hash,
        compute: impl FnOnce() -> T,
    ) -> Cached<T> {
        let Ok(cached_value) =
            self.try_get_or_insert_with(key, || Ok::<_, std::convert::Infallible>(compute()));
        cached_value
    }

    /// Returns the value cached under `key`, calling the fallible `compute` if there is none.
    ///
    /// # Errors
    /// Returns the error of `compute`, which is not cached.
    pub(crate) fn try_get_or_insert_with<T: Any + Send + Sync, E>(
        &mut self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<Cached<T>, E> {
        let id = JobId::from_key::<T>(key);
        if let Some(cached_value) = self.get_by_id(id) {
            return Ok(cached_value);
        }
        let value = Arc::new(compute()?);
        self.insert(id, Ok(JobOutput::Value(value.clone())), 0.0);
        Ok(Cached { id, value })
    }

    /// Returns the value of type `T` that is cached under `key`, if any.
    pub(crate) fn get_cached<T: Any + Send + Sync>(&mut self, key: impl Hash) -> Option<Cached<T>> {
        self.get_by_id(JobId::from_key::<T>(key))
    }

    /// Returns the run time of the job that produced `result`, or 0 if its entry was evicted.
    pub(crate) fn get_elapsed_seconds<T>(&self, result: &Cached<T>) -> f64 {
        self.entries.get(&result.id).map_or(0.0, |entry| entry.elapsed_seconds)
    }

    /// Clears the requests of the previous planning pass.
    pub(crate) fn clear_requests(&mut self) {
        self.requested_jobs.clear();
    }

    /// Starts a new generation after a settings change and evicts stale entries. Failed entries are
    /// evicted immediately, so that their jobs are retried.
    pub(crate) fn evict_stale_entries(&mut self) {
        self.generation += 1;
        self.entries.retain(|_, entry| {
            entry.last_used_generation + MAX_UNUSED_GENERATIONS >= self.generation
                && entry.result.is_ok()
        });
    }

    /// Marks the highest-priority queued job as running and returns it. Non-blocking jobs are
    /// deferred while any blocking job is unfinished, because a running job cannot be preempted
    /// when the next blocking job becomes ready.
    pub(crate) fn dispatch_next_job(&mut self) -> Option<ScheduledJob<Spec>> {
        let next_request =
            self.iter_queue().find(|request| !self.running_ids.contains(&request.id));
        let next_request =
            next_request.filter(|request| request.priority.is_blocking() || self.is_idle())?;
        let (id, spec) = (next_request.id, next_request.spec.clone());
        self.running_ids.insert(id);
        Some(ScheduledJob { id, spec })
    }

    /// Stores the `result` of the job `id`. The result of a cancelled job is discarded.
    pub(crate) fn record_result(
        &mut self,
        id: JobId,
        result: Result<JobOutput, JobFailure>,
        elapsed_seconds: f64,
    ) {
        if self.running_ids.remove(&id) {
            self.insert(id, result, elapsed_seconds);
        }
    }

    /// Cancels the running jobs that are no longer requested, or all running jobs if
    /// `should_cancel_requested` is set, and returns their IDs.
    pub(crate) fn cancel_jobs(&mut self, should_cancel_requested: bool) -> Vec<JobId> {
        let job_ids = self.running_ids.iter().copied();
        let cancelled_ids: Vec<_> =
            job_ids.filter(|&id| should_cancel_requested || !self.is_requested(id)).collect();
        self.running_ids.retain(|id| !cancelled_ids.contains(id));
        cancelled_ids
    }

    /// Returns the number of dispatched jobs that have not finished.
    pub(crate) fn running_job_count(&self) -> usize {
        self.running_ids.len()
    }

    /// Returns whether every blocking job has finished.
    pub(crate) fn is_idle(&self) -> bool {
        self.is_complete_up_to(Priority::Background)
    }

    /// Returns whether every requested job of `priority` or higher has finished.
    pub(crate) fn is_complete_up_to(&self, priority: Priority) -> bool {
        self.requested_jobs.iter().all(|request| request.priority > priority)
    }

    /// Iterates over the running jobs that are still requested, in queue order.
    pub(crate) fn iter_running_jobs(&self) -> impl Iterator<Item = &Spec> {
        let requests = self.iter_queue().filter(|request| self.running_ids.contains(&request.id));
        requests.map(|request| &*request.spec)
    }

    /// Iterates over the requested jobs by priority, then by descending cost.
    fn iter_queue(&self) -> impl Iterator<Item = &RequestedJob<Spec>> {
        self.requested_jobs
            .iter()
            .sorted_by_key(|request| (request.priority, Reverse(request.cost)))
    }

    fn is_requested(&self, id: JobId) -> bool {
        self.requested_jobs.iter().any(|request| request.id == id)
    }

    fn insert(&mut self, id: JobId, result: Result<JobOutput, JobFailure>, elapsed_seconds: f64) {
        self.entries.insert(
            id,
            CacheEntry { result, elapsed_seconds, last_used_generation: self.generation },
        );
    }

    fn get_by_id<T: Any + Send + Sync>(&mut self, id: JobId) -> Option<Cached<T>> {
        let entry = self.entries.get_mut(&id)?;
        entry.last_used_generation = self.generation;
        let Ok(JobOutput::Value(value)) = &entry.result else { return None };
        Some(Cached { id, value: value.clone().downcast().ok()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job that doubles its operand, which is also its cost.
    #[derive(Hash)]
    struct DoubleJob(u8);

    impl Job for DoubleJob {
        type Output = u8;

        fn estimate_cost(&self) -> u8 {
            self.0
        }

        fn run(&self) -> u8 {
            2 * self.0
        }
    }

    #[test]
    fn jobs_are_dispatched_by_priority_then_cost() {
        use Priority::{Background, Critical, Idle, View};
        let mut cache = JobCache::<DoubleJob>::default();
        for (number, priority) in
            [(7, Background), (1, Background), (9, Background), (3, View), (1, Critical), (8, Idle)]
        {
            assert_eq!(cache.request_job(DoubleJob(number), priority), Err(JobError::Pending));
        }
        let scheduled_jobs = std::iter::from_fn(|| cache.dispatch_next_job()).collect_vec();
        assert_eq!(scheduled_jobs.iter().map(|job| job.spec.0).collect_vec(), [1, 3, 9, 7]);
        cache.record_result(
            scheduled_jobs[1].id,
            Ok(JobOutput::Encoded(vec![DoubleJob(3).run()])),
            0.0,
        );
        assert_eq!(*cache.request_job(DoubleJob(3), View).unwrap(), 6);
    }
}
