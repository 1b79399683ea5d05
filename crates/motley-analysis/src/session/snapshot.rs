//! Snapshots of solutions that the user has saved for comparison.

use motley_cluster::labels::Label;
use serde::{Deserialize, Serialize};

use super::annotations::{AnnotationMatch, resolve_annotations};
use crate::explanation::ClusterProfile;
use crate::pipeline::Dataset;
use crate::settings::{MatchBy, MethodId, Settings};

/// Identifies a snapshot within its session. It is never reused, so a reference to a removed
/// snapshot matches no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SnapshotId(usize);

/// The snapshots of a session, oldest first.
#[derive(Default)]
pub(crate) struct SnapshotList {
    snapshots: Vec<Snapshot>,
    allocated_id_count: usize,
}

/// A solution that the user has saved for comparison.
pub struct Snapshot {
    pub(crate) id: SnapshotId,
    pub(crate) label: SnapshotLabel,
    /// The settings that reproduce the solution.
    pub(crate) settings: Settings,
    /// The cluster profiles, with their generated names.
    pub(crate) clusters: Vec<ClusterProfile>,
    pub(crate) colors: Vec<usize>,
    /// The label of each table row.
    pub(crate) labels: Vec<Option<Label>>,
}

/// The attributes that identify a snapshot to the user.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotLabel {
    /// A capital letter that is unique among the session's snapshots.
    pub letter: char,
    pub cluster_count: usize,
    pub method: MethodId,
    /// The number of columns that were used for clustering.
    pub column_count: usize,
}

/// A [`Snapshot`] without its row labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotSummary {
    pub id: SnapshotId,
    pub label: SnapshotLabel,
    /// The settings that reproduce the solution.
    pub settings: Settings,
    pub clusters: Vec<SnapshotCluster>,
}

/// The display attributes of a cluster of a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotCluster {
    pub tag: String,
    pub name: String,
    pub color: usize,
}

impl SnapshotList {
    /// Returns an ID that no snapshot has had.
    pub(crate) fn allocate_id(&mut self) -> SnapshotId {
        self.allocated_id_count += 1;
        SnapshotId(self.allocated_id_count)
    }

    /// Appends `snapshot`, and removes any other with the same labels.
    pub(crate) fn insert(&mut self, snapshot: Snapshot) {
        self.snapshots.retain(|other| other.labels != snapshot.labels);
        self.snapshots.push(snapshot);
    }

    /// Removes the snapshot `id`, if it exists.
    pub(crate) fn remove(&mut self, id: SnapshotId) {
        self.snapshots.retain(|snapshot| snapshot.id != id);
    }

    /// Removes every snapshot.
    pub(crate) fn clear(&mut self) {
        self.snapshots.clear();
    }

    /// Returns the snapshot `id`, or `None` if it has been removed.
    pub(crate) fn get(&self, id: SnapshotId) -> Option<&Snapshot> {
        self.iter().find(|snapshot| snapshot.id == id)
    }

    /// Iterates over the snapshots, oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Snapshot> {
        self.snapshots.iter()
    }
}

impl Snapshot {
    /// Returns the summary, naming each cluster by the row-anchored annotations in `settings`,
    /// including those made after the snapshot.
    pub(crate) fn build_summary(&self, dataset: &Dataset, settings: &Settings) -> SnapshotSummary {
        let mut matches = Vec::new();
        for annotation in &settings.marks {
            if let MatchBy::Rows(sketch) = &annotation.group.known_by
                && let Some((cluster, overlap)) =
                    dataset.find_cluster(sketch, |row| self.labels[row])
            {
                matches.push(AnnotationMatch {
                    annotation,
                    cluster,
                    overlap,
                    is_same_method: annotation.method.is_none(),
                });
            }
        }
        let (names, _) = resolve_annotations(matches, self.clusters.len());
        let clusters = itertools::izip!(&self.clusters, names, &self.colors)
            .map(|(profile, name, &color)| SnapshotCluster {
                tag: profile.tag.clone(),
                name: name.unwrap_or_else(|| profile.name.clone()),
                color,
            })
            .collect();
        SnapshotSummary {
            id: self.id,
            label: self.label,
            settings: self.settings.clone(),
            clusters,
        }
    }
}
