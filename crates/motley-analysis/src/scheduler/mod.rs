//! Incremental computation: job results are cached under a hash of the job's inputs.
//!
//! A planning pass requests each result that it needs from the cache. A missing result is queued,
//! and the code that depends on it returns early until the next pass. The dependency graph is
//! therefore the planner's control flow, and a settings change reruns only the jobs whose inputs
//! changed. This module is independent of any concrete job type.

mod cache;
mod cached;
mod job;

pub(crate) use cache::JobCache;
pub use cache::ScheduledJob;
pub use cached::{Cached, JobId};
pub(crate) use job::{Job, Priority};
pub use job::{JobError, JobFailure, JobOutput, JobResult};
