//! Queries that save snapshots of solutions and compare two of them.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::linalg::argmax;
use motley_cluster::metrics::CrossTabulation;
use serde::{Deserialize, Serialize};

use super::Query;
use crate::explanation::{ProfileShift, find_shifts};
use crate::session::{Session, Snapshot, SnapshotId, SnapshotLabel, SnapshotSummary};
use crate::settings::MethodId;

/// A query that lists, adds or removes snapshots, and returns the resulting list.
#[derive(Clone, Serialize, Deserialize)]
pub enum ManageSnapshotsQuery {
    List,
    Add(MethodId),
    Remove(SnapshotId),
}

impl Query for ManageSnapshotsQuery {
    type Output = Vec<SnapshotSummary>;

    fn execute(&self, session: &mut Session) -> Option<Self::Output> {
        match *self {
            Self::List => {}
            Self::Add(method) => {
                let snapshot = create_snapshot(session, method)?;
                session.snapshots.insert(snapshot);
            }
            Self::Remove(id) => session.snapshots.remove(id),
        }
        let settings = session.build_anchored_settings();
        Some(
            session
                .snapshots
                .iter()
                .map(|snapshot| snapshot.build_summary(session.dataset(), &settings))
                .collect(),
        )
    }
}

fn create_snapshot(session: &mut Session, method: MethodId) -> Option<Snapshot> {
    let id = session.snapshots.allocate_id();
    let explanation = session.get_generated_explanation(&session.get_solution(method)?.clone());
    let (prepared_data, colors) =
        (session.get_prepared_data()?, &session.report().get_clusters(method)?.colors);
    let is_unused =
        |letter: &char| !session.snapshots.iter().any(|snapshot| snapshot.label.letter == *letter);
    let label = SnapshotLabel {
        letter: ('A'..='Z').find(is_unused)?,
        cluster_count: colors.len(),
        method,
        column_count: prepared_data.preprocessor.column_count(),
    };
    Some(Snapshot {
        id,
        label,
        settings: session.settings().clone(),
        clusters: explanation.clusters.clone(),
        colors: colors.clone(),
        labels: session.get_assignment(method)?.collect_row_labels(prepared_data),
    })
}

/// A query that compares the two snapshots with these IDs.
#[derive(Serialize, Deserialize)]
pub struct CompareSnapshotsQuery(pub [SnapshotId; 2]);

/// The differences between two snapshots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotComparison {
    pub pair: [SnapshotSummary; 2],
    /// The contingency table of the rows that have a cluster in both snapshots.
    pub transitions: CrossTabulation,
    /// Each embedding point's label in the first and in the second snapshot.
    pub point_labels: Vec<[Option<Label>; 2]>,
    /// For each cluster of the second snapshot: the cluster of the first that most of its rows came
    /// from, and how their profiles differ.
    pub shifts: Vec<(usize, Vec<ProfileShift>)>,
}

impl Query for CompareSnapshotsQuery {
    type Output = SnapshotComparison;

    fn execute(&self, session: &mut Session) -> Option<SnapshotComparison> {
        let settings = session.build_anchored_settings();
        let pair = [session.snapshots.get(self.0[0])?, session.snapshots.get(self.0[1])?];
        let get_labels = |row: usize| pair.map(|snapshot| snapshot.labels[row]);
        let label_pairs = (0..pair[0].labels.len()).filter_map(|row| match get_labels(row) {
            [Some(from), Some(to)] => Some((from.into(), to.into(), 1.0)),
            _ => None,
        });
        let transitions = CrossTabulation::new(label_pairs);
        let find_source = |target: usize| {
            argmax(transitions.counts.iter().map(|row| row.get(target).copied().unwrap_or(0.0)))
        };
        let sources = (0..pair[1].clusters.len()).map(find_source).collect_vec();
        let shifts = session.with_labeled_table(&pair[1].labels, |table| {
            find_shifts(table, &pair[0].labels, &sources)
        });
        Some(SnapshotComparison {
            pair: pair.map(|snapshot| snapshot.build_summary(session.dataset(), &settings)),
            point_labels: session
                .get_prepared_data()?
                .points
                .row_indices
                .iter()
                .map(|&row| get_labels(row as usize))
                .collect(),
            shifts: sources.into_iter().zip(shifts).collect(),
            transitions,
        })
    }
}
