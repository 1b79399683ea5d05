//! All job types, and the serializable enum in which they are sent to workers.

mod alternatives;
mod fitting;
mod stage;
mod validation;

use std::sync::Arc;

pub(crate) use alternatives::{FindAlternativesJob, SearchObjective, TestClassCountJob};
pub(crate) use fitting::{
    BuildNeighborGraphJob, ComputeClusterEmbeddingJob, ComputeEmbeddingJob, DiagnoseTableJob,
    FitMethodJob, FitRequest, PredictRowsJob, ScoreMixturesJob, SearchMixturesJob,
    SelectBySilhouetteJob, SelectKJob, SharedSearch, SplitClusterJob,
};
use serde::{Deserialize, Serialize};
pub use stage::JobStage;
pub(crate) use validation::{
    FindKeyColumnsJob, FindNestedClusterCountsJob, FitOutlierBoundsJob, FlagOutliersJob, Recovery,
    RefitOnResampleJob, ScoreClustersJob, SearchResampleJob,
};

use crate::scheduler::{Job, JobCache, JobOutput};

/// The job cache for this pipeline's job types.
pub(crate) type PipelineCache = JobCache<JobSpec>;

impl JobSpec {
    /// Serializes the job for a worker that shares no memory with this thread.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a job must be serializable")
    }

    /// Decodes and runs `encoded_job`, and returns its serialized output.
    ///
    /// # Errors
    /// Returns the error message if decoding the job or encoding its output fails.
    pub fn run_encoded(encoded_job: Vec<u8>) -> Result<Vec<u8>, String> {
        let spec: Self = postcard::from_bytes(&encoded_job).map_err(|error| error.to_string())?;
        drop(encoded_job);
        spec.run_and_encode().map_err(|error| error.to_string())
    }
}

macro_rules! define_job_spec {
    ($($job:ident),* $(,)?) => {
        /// Any job of the pipeline, with its inputs.
        #[derive(Serialize, Deserialize)]
        pub enum JobSpec { $($job($job)),* }

        $(impl From<$job> for JobSpec {
            fn from(job: $job) -> Self { Self::$job(job) }
        })*

        impl JobSpec {
            /// Runs the job on the current thread and returns its output.
            pub fn run(&self) -> JobOutput {
                match self { $(Self::$job(job) => JobOutput::Value(Arc::new(job.run()))),* }
            }

            fn run_and_encode(self) -> Result<Vec<u8>, impl std::error::Error> {
                match self { $(Self::$job(job) => postcard::to_vec(&job.run())),* }
            }
        }
    };
}

define_job_spec!(
    DiagnoseTableJob,
    SearchMixturesJob,
    SelectKJob,
    ScoreMixturesJob,
    SelectBySilhouetteJob,
    ComputeEmbeddingJob,
    ComputeClusterEmbeddingJob,
    BuildNeighborGraphJob,
    FitMethodJob,
    PredictRowsJob,
    SplitClusterJob,
    ScoreClustersJob,
    FindKeyColumnsJob,
    FitOutlierBoundsJob,
    FlagOutliersJob,
    SearchResampleJob,
    RefitOnResampleJob,
    FindNestedClusterCountsJob,
    FindAlternativesJob,
    TestClassCountJob
);
