//! The selected clustering before the latest settings change, and how its clusters map to the
//! current ones.

use std::collections::HashMap;

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::linalg::argmax;
use motley_cluster::metrics::CrossTabulation;
use serde::{Deserialize, Serialize};

use crate::pipeline::{ClusterAssignment, PreparedData};
use crate::row_identity::MIN_MATCH_JACCARD;
use crate::scheduler::{Cached, JobId};

/// The recently selected clusterings, for reporting changes and keeping cluster colors stable.
#[derive(Default)]
pub(crate) struct ClusteringHistory {
    /// The last two distinct clusterings, most recent first.
    recent_clusterings: Vec<Cached<PreviousClustering>>,
    /// The colors of every clustering so far, so that a recurring clustering keeps its colors.
    colors_by_assignment: HashMap<JobId, Vec<usize>>,
}

/// The clusters and row labels of a previously selected clustering.
pub(crate) struct PreviousClustering {
    assignment_id: JobId,
    clusters: Vec<PreviousCluster>,
    /// The label of each table row.
    pub labels: Vec<Option<Label>>,
}

/// The display attributes of a cluster of a previously selected clustering.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviousCluster {
    pub tag: String,
    /// `None` if the user did not name the cluster and no name was generated.
    pub name: Option<String>,
    pub color: usize,
}

/// A comparison of the previous clustering with the current one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterChanges {
    pub previous_clusters: Vec<PreviousCluster>,
    /// The number of rows that moved from each previous cluster to each current one. The last index
    /// on both axes means no cluster.
    pub transition_counts: Vec<Vec<usize>>,
    /// For each current cluster, the previous cluster that it is equivalent to, if any.
    pub matching_clusters: Vec<Option<usize>>,
    /// The previous label of each embedding point.
    pub previous_point_labels: Vec<Option<Label>>,
}

impl ClusteringHistory {
    /// Records `assignment`, whose clusters are `clusters`, as the most recent clustering.
    pub(crate) fn record_clustering(
        &mut self,
        prepared_data: &PreparedData,
        assignment: &Cached<ClusterAssignment>,
        clusters: Vec<PreviousCluster>,
    ) {
        let collect_colors = || clusters.iter().map(|cluster| cluster.color).collect();
        self.colors_by_assignment.entry(assignment.id()).or_insert_with(collect_colors);
        let clustering = PreviousClustering {
            assignment_id: assignment.id(),
            clusters,
            labels: assignment.collect_row_labels(prepared_data),
        };
        let key = postcard::to_vec(&(clustering.assignment_id, &clustering.clusters))
            .expect("`clustering` must be serializable");
        let previous_clustering = self.find_previous(assignment).cloned();
        self.recent_clusterings =
            [Cached::new(key, clustering)].into_iter().chain(previous_clustering).collect();
    }

    /// Returns a distinct color for each cluster of `assignment`. A cluster takes the first unused
    /// one of: its entry in `saved_colors`, its earlier color in the same assignment, the color of
    /// its equivalent previous cluster, and the color of the previous cluster that most of its rows
    /// came from.
    pub(crate) fn assign_colors(
        &self,
        assignment: &Cached<ClusterAssignment>,
        saved_colors: &[Option<usize>],
        changes: Option<&ClusterChanges>,
    ) -> Vec<usize> {
        let get_previous_color =
            |cluster: Option<usize>| Some(changes?.previous_clusters.get(cluster?)?.color);
        let preferences: [&dyn Fn(usize) -> Option<usize>; 4] = [
            &|cluster| *saved_colors.get(cluster)?,
            &|cluster| Some(self.colors_by_assignment.get(&assignment.id())?[cluster]),
            &|cluster| get_previous_color(changes?.matching_clusters[cluster]),
            &|cluster| {
                get_previous_color(Some(argmax(
                    changes?.transition_counts.iter().map(|counts| counts[cluster]),
                )))
            },
        ];
        let mut colors = vec![None; assignment.sizes.len()];
        for (preference, cluster) in preferences.into_iter().cartesian_product(0..colors.len()) {
            colors[cluster] = colors[cluster]
                .or(preference(cluster).filter(|&color| !colors.contains(&Some(color))));
        }
        let mut unused_colors = (0..).filter(|&color| !colors.contains(&Some(color)));
        colors.iter().filter_map(|color| color.or_else(|| unused_colors.next())).collect()
    }

    /// Returns the most recent clustering that differs from `assignment`.
    pub(crate) fn find_previous(
        &self,
        assignment: &Cached<ClusterAssignment>,
    ) -> Option<&Cached<PreviousClustering>> {
        self.recent_clusterings
            .iter()
            .find(|clustering| clustering.assignment_id != assignment.id())
    }
}

impl ClusterChanges {
    /// Compares `previous_clustering` with the current `assignment`.
    pub(crate) fn new(
        previous_clustering: &PreviousClustering,
        assignment: &ClusterAssignment,
        prepared_data: &PreparedData,
    ) -> Self {
        let (previous_count, current_count) =
            (previous_clustering.clusters.len(), assignment.sizes.len());
        let mut transition_counts = vec![vec![0; current_count + 1]; previous_count + 1];
        for (from, to) in
            previous_clustering.labels.iter().zip(assignment.collect_row_labels(prepared_data))
        {
            transition_counts[from.map_or(previous_count, usize::from)]
                [to.map_or(current_count, usize::from)] += 1;
        }
        // Rows that have a cluster in only one of the clusterings are ignored; otherwise a filter
        // would unmatch every cluster.
        let cluster_pairs = (0..current_count).cartesian_product(0..previous_count);
        let overlaps = CrossTabulation::new(
            cluster_pairs.map(|(to, from)| (to, from, transition_counts[from][to] as f32)),
        )
        .compute_jaccard_matrix();
        let find_match = |overlaps: &Vec<f64>| {
            Some(argmax(overlaps)).filter(|&best_index| overlaps[best_index] >= MIN_MATCH_JACCARD)
        };
        Self {
            previous_clusters: previous_clustering.clusters.clone(),
            matching_clusters: overlaps.iter().map(find_match).collect(),
            previous_point_labels: prepared_data
                .points
                .row_indices
                .iter()
                .map(|&row| previous_clustering.labels[row as usize])
                .collect(),
            transition_counts,
        }
    }
}
