//! Queries that need the session's rows, and therefore run on the thread that owns the session.

mod anchors;
mod answers;
mod class_parameters;
mod colors;

mod exclusion;
mod hierarchy;
mod interface;
mod profiles;
mod rows;
mod selection;
mod snapshots;

pub use anchors::GetAnchorsQuery;
pub use answers::ListTypicalAnswersQuery;
pub use class_parameters::{ClassParameters, EstimateClassParametersQuery, ItemParameters};
pub use colors::{ColorByColumnQuery, ColumnColors};
pub use exclusion::ExcludeRowsQuery;
pub use hierarchy::{
    DendrogramNode, FlowCluster, FlowStage, GetClusterFlowQuery, GetDendrogramQuery,
};
pub use interface::Query;
pub use profiles::{
    ContrastClustersQuery, ExplainClustersQuery, ListRulesQuery, ProfileSelectionQuery,
};
pub use rows::{
    DescribeRowQuery, ListRowsQuery, ROWS_PER_PAGE, RowDetails, RowFilter, RowPage, RowRecord,
    SortKey,
};
pub use selection::RowSelection;
pub use snapshots::{CompareSnapshotsQuery, ManageSnapshotsQuery, SnapshotComparison};
