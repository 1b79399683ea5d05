//! The state of the analysis of one table: results, cluster annotations, undo history and queries.

mod annotations;
mod checkpoint;
mod classes;
mod column_removal;
mod column_requirements;
mod disclosure;
mod history;
mod inference_report;
mod level_names;
mod migration;
mod model_project;
mod model_roles;
mod notice;
mod opening;
mod prediction;
mod project;
pub mod query;
mod report;
mod report_builder;
mod role_error;
mod saving;
mod snapshot;
mod solutions;
mod state;
mod stored_method;
mod table_report;
mod typing_tool;
mod undo_stack;
mod update;

pub use checkpoint::Checkpoint;
pub use classes::{ClassAgreement, ClassLabels};
pub use column_removal::ColumnRemovalError;
pub use column_requirements::ColumnRequirement;
pub use disclosure::DisclosedClusters;
pub use history::{ClusterChanges, PreviousCluster};
pub use level_names::{LevelName, LevelValue};
pub use migration::{EntityMigrations, MigrationEntry, MigrationStatus};
pub use notice::{CompressedColumn, Notice};
pub use opening::{OpenMode, OpenRequest, PendingTable, SavedClusters};
pub use prediction::{
    PredictedRows, PredictionSummary, predict_probabilities, predict_rows, prepare_prediction_table,
};
pub use project::{Project, TableFile};
pub use report::{ClusteringSummary, MethodResult, OutlierSummary, Report, RunFailure};
pub use role_error::{DroppedRole, RoleError};
pub use saving::{export_model, export_settings};
pub use snapshot::{Snapshot, SnapshotCluster, SnapshotId, SnapshotLabel, SnapshotSummary};
pub use solutions::{SolutionSummary, TargetSummary};
pub use state::Session;
pub use table_report::{ColumnReport, LineColumn, TableReport};
pub use typing_tool::{EvaluateTypingToolQuery, TypingTool, TypingToolAccuracy};
pub use undo_stack::{HistoryDirection, UndoStack};
pub use update::ReportDelta;
