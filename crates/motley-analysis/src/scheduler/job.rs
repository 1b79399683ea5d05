//! The job trait, and the types for job priorities, outputs and errors.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A unit of work whose output is a pure function of its fields.
pub(crate) trait Job: Hash {
    type Output: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Returns a relative rank of the run time. Costlier jobs start first, which balances the load
    /// across cores.
    fn estimate_cost(&self) -> u8 {
        0
    }

    /// Executes the job and returns its output.
    fn run(&self) -> Self::Output;
}

/// The scheduling priority of a job, from highest to lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    /// Required before any clustering can be displayed.
    Critical,
    /// Completes the view that is currently displayed.
    View,
    /// Validates the displayed clustering.
    Validation,
    /// Requested by the settings, but not currently displayed.
    Background,
    /// Precomputed for a likely next interaction. This and lower priorities do not block
    /// completion.
    Prefetch,
    /// Needed only by a view that may never be opened.
    Idle,
}

impl Priority {
    /// Returns whether jobs of this priority must finish before the session counts as done.
    pub(crate) fn is_blocking(self) -> bool {
        self < Self::Prefetch
    }
}

/// The type-erased output of a job.
pub enum JobOutput {
    /// Serialized by a worker. It is decoded on the first request, because only the caller knows
    /// its type.
    Encoded(Vec<u8>),
    Value(Arc<dyn Any + Send + Sync>),
}

/// The reason that a job has no result. `F` is the type of the cause of a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobError<F = JobFailure> {
    Pending,
    Failed(F),
}

/// The reason that a job failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobFailure {
    /// The job panicked, with this message if the payload is a string.
    Panicked(Option<String>),
    /// The worker that ran the job reported this error.
    Worker(String),
    /// The job's output could not be decoded, with this error from the decoder.
    UndecodableOutput(String),
}

/// A value that depends on jobs, which may be pending or have failed.
pub type JobResult<T> = Result<T, JobError>;
