//! The user's selection of rows.

use motley_cluster::labels::Label;
use motley_cluster::model::Prediction;
use serde::{Deserialize, Serialize};

use crate::pipeline::PreparedData;
use crate::session::{ClusterChanges, ClusteringSummary, Session, SnapshotId};
use crate::settings::MethodId;

/// The selected rows, which the embedding plot, the cluster cards and the row list share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum RowSelection {
    #[default]
    All,
    Cluster(Label),
    /// Sorted indices of embedding points, together with the unsampled rows that they represent.
    Points(Vec<u32>),
    /// The rows that are in a given cluster of each of two snapshots.
    BetweenSnapshots {
        snapshot_ids: [SnapshotId; 2],
        clusters: [Label; 2],
        /// The sorted indices of those rows' embedding points.
        points: Vec<u32>,
    },
    /// The rows that moved from a cluster of the previous clustering to one of the current
    /// clustering. `None` means no cluster.
    Moved([Option<Label>; 2]),
    /// The rows that are outliers to every cluster.
    Outliers,
}

impl RowSelection {
    /// Returns whether each embedding point is selected, or `None` for [`Self::All`] or if the
    /// required data is unavailable.
    pub fn select_points(
        &self,
        ClusteringSummary { predictions, outliers, .. }: &ClusteringSummary,
        changes: Option<&ClusterChanges>,
    ) -> Option<Vec<bool>> {
        let is_selected = |(point, prediction): (usize, &Prediction)| match self {
            Self::All => None,
            Self::Cluster(cluster) => Some(prediction.cluster == *cluster),
            Self::Moved(pair) => {
                Some([changes?.previous_point_labels[point], Some(prediction.cluster)] == *pair)
            }
            Self::Outliers => Some(outliers.as_ref()?.point_flags[point]),
            Self::Points(points) | Self::BetweenSnapshots { points, .. } => {
                Some(points.binary_search(&(point as u32)).is_ok())
            }
        };
        predictions.iter().enumerate().map(is_selected).collect()
    }

    /// Returns whether each table row is selected under the clustering of `method`. Profiling,
    /// listing, downloading and excluding a selection all use this.
    pub(super) fn select_rows(&self, session: &mut Session, method: MethodId) -> Option<Vec<bool>> {
        let assignment = session.get_full_solution(method)?.assignment.clone();
        let expand_to_rows = |prepared_data: &PreparedData, is_selected: &[bool]| {
            let rows = prepared_data.distinct_index_by_row.iter();
            rows.map(|index| index.is_some_and(|index| is_selected[index as usize])).collect()
        };
        let labels = assignment.collect_row_labels(session.get_prepared_data()?).into_iter();
        Some(match *self {
            Self::All => vec![true; labels.len()],
            Self::Cluster(cluster) => labels.map(|label| label == Some(cluster)).collect(),
            Self::Outliers => {
                expand_to_rows(session.get_prepared_data()?, session.get_outlier_flags(method)?)
            }
            Self::Moved(pair) => {
                let previous_labels = session.get_previous_labels(method)?.iter();
                previous_labels.zip(labels).map(|(&from, to)| [from, to] == pair).collect()
            }
            Self::BetweenSnapshots { snapshot_ids: [first, second], clusters, .. } => {
                let (first, second) =
                    session.snapshots.get(first).zip(session.snapshots.get(second))?;
                let pairs = first.labels.iter().zip(&second.labels);
                pairs.map(|(&from, &to)| [from, to] == clusters.map(Some)).collect()
            }
            Self::Points(ref points) => {
                let (mut planner, _) = session.borrow_planner()?;
                expand_to_rows(
                    planner.prepared_data,
                    &planner.select_by_points(&assignment, points),
                )
            }
        })
    }
}
