//! The clustering jobs, and the functions that schedule them.
//!
//! [`run_planning_pass`] runs again whenever a job finishes. It requests each result that it needs
//! from the cache, with a priority, and collects those that are available. No job has access to
//! cluster names or ground-truth classes, and only the search for a target sees an outcome.

mod aggregation_options;
mod alternatives;
mod assignment;
mod cluster_matching;
mod column_parser;
mod dataset;
mod derived_columns;
mod editing;
mod embeddings;
mod fit_table;
mod fitting;
mod jobs;
mod k_sweep;
mod loaded_model;
mod planner;
mod point_selection;
mod prepared_data;
mod results;
mod scores_over_k;
mod target;
mod validation;

pub(crate) use alternatives::AlternativeSolution;
pub use assignment::ClusterAssignment;
pub use dataset::{AggregationSource, AppliedDerivation, Dataset};
pub use editing::{EditError, EditLog, FailedEdit};
pub use fitting::Solution;
pub(crate) use jobs::PipelineCache;
pub use jobs::{JobSpec, JobStage};
pub(crate) use k_sweep::SolutionForK;
pub use loaded_model::LoadedModel;
pub(crate) use planner::Planner;
pub use prepared_data::{MAX_FIT_ROWS, PreparedData, RowCounts, SamplePoints};
pub use results::ComputationGoal;
pub(crate) use results::{PipelineResults, ScoredSolution, run_planning_pass};
pub(crate) use scores_over_k::collect_scores_over_k;
pub use validation::{MAX_RESAMPLE_COUNT, RESAMPLE_BATCH_SIZE, Recommendation};
