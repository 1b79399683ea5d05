//! Extends a selection of embedding points to the rows that are not in the embedding.
//!
//! A row outside the sample is represented by the nearest sampled row of its own cluster, by Gower
//! distance. The search is approximate, and runs once for each partially selected cluster.

use itertools::Itertools;
use motley_cluster::distance::neighbors::NeighborIndex;
use motley_cluster::labels::Label;

use super::{ClusterAssignment, Planner, PreparedData};
use crate::scheduler::Cached;

/// The number of sampled rows that one nearest-neighbor search computes the distance to.
const MAX_DISTANCES_PER_SEARCH: usize = 160;

impl Planner<'_> {
    /// Returns whether each distinct row is represented by one of `points`, which are sorted.
    pub(crate) fn select_by_points(
        &mut self,
        assignment: &Cached<ClusterAssignment>,
        points: &[u32],
    ) -> Vec<bool> {
        let Self { cache, prepared_data, .. } = self;
        let is_point_selected = |point: &usize| points.binary_search(&(*point as u32)).is_ok();
        let mut is_selected = vec![false; prepared_data.frequencies.len()];
        for cluster in 0..assignment.sizes.len() as Label {
            let is_member = |row: &usize| assignment.predictions[*row].cluster == cluster;
            let cluster_points =
                prepared_data.sample_indices.iter().positions(is_member).collect_vec();
            let selected_count = cluster_points.iter().copied().filter(is_point_selected).count();
            let rows = (0..prepared_data.frequencies.len()).filter(is_member);
            if selected_count == 0 {
                continue;
            } else if selected_count == cluster_points.len() {
                for row in rows {
                    is_selected[row] = true;
                }
            } else {
                let nearest_points = cache
                    .get_or_insert_with((assignment, cluster, "nearest points"), || {
                        find_nearest_points(prepared_data, rows.clone(), &cluster_points)
                    });
                for (row, point) in rows.zip(nearest_points.iter()) {
                    is_selected[row] = is_point_selected(point);
                }
            }
        }
        is_selected
    }
}

/// Returns the nearest of `points` for each of the distinct `rows`. A sampled row gets its own point.
fn find_nearest_points(
    prepared_data: &PreparedData,
    rows: impl Iterator<Item = usize>,
    points: &[usize],
) -> Vec<usize> {
    let metric = prepared_data.sample.build_gower_metric();
    let index = NeighborIndex::new(
        &prepared_data.sample.rows.select_rows(points),
        &metric,
        MAX_DISTANCES_PER_SEARCH,
    );
    let find_nearest =
        |row: usize| points[index.find_nearest(prepared_data.get_row(row), 1, 0)[0].index as usize];
    rows.map(|row| {
        prepared_data.sample_indices.binary_search(&row).unwrap_or_else(|_| find_nearest(row))
    })
    .collect()
}
