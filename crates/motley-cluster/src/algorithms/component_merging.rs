//! Merges the components of a density into clusters, unless the density has a significant dip
//! between them.
//!
//! Cost: O(n log n) for a dip test on n rows, and O(n²·d) for the modes of n rows of d numeric
//! columns.

use std::f64::consts::SQRT_2;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::algorithms::dendrogram::{Dendrogram, UnionFind};
use crate::distance::metric::Metric;
use crate::distance::neighbors::find_all_neighbors;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::stats::distribution::EmpiricalDistribution;

/// Minimum merge height of two components with no rows between them. It exceeds any result of a dip
/// test.
pub(crate) const DISCONNECTED_HEIGHT: f32 = 100.0;

/// The density at a row is estimated from at most one in this many rows.
const MIN_ROWS_PER_NEIGHBOR: usize = 8;
/// The minimum row count of a search for density modes. The estimate of the intrinsic dimension
/// needs two neighbors per row.
pub(crate) const MIN_MODE_SEARCH_ROWS: usize = 2 * MIN_ROWS_PER_NEIGHBOR;

/// A dendrogram of density components. The height of a merge is the significance of the density dip
/// between its sides, scaled so that a height of 1 or more separates two clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MergedComponents(pub Dendrogram);

/// Parameters of the test that distinguishes density modes from sampling noise.
pub(crate) struct ModeTestParameters {
    /// Number of neighbors from which the density at a row is estimated.
    pub density_neighbor_count: usize,
    /// Number of nearest neighbors to which each row has an edge.
    pub edge_neighbor_count: usize,
    /// Minimum height of a mode above the saddle to a higher mode, in standard errors.
    pub min_prominence: f64,
}

impl MergedComponents {
    /// Finds the significant modes of a k-NN density estimate (Chazal et al., 2013; d'Errico et
    /// al., 2021). Each row of `rows`, which must have no missing values, is one component.
    ///
    /// # Panics
    /// Panics if `rows` has fewer than [`MIN_MODE_SEARCH_ROWS`] rows.
    pub(crate) fn from_density_modes(rows: &Matrix, parameters: &ModeTestParameters) -> Self {
        assert!(
            rows.len() >= MIN_MODE_SEARCH_ROWS,
            "`rows` must have at least {MIN_MODE_SEARCH_ROWS} rows"
        );
        let neighbor_count =
            parameters.density_neighbor_count.min(rows.len() / MIN_ROWS_PER_NEIGHBOR);
        let neighbor_lists = find_all_neighbors(
            rows,
            &Metric::new_squared_euclidean(rows.column_count()),
            neighbor_count,
        );
        let distances = neighbor_lists.iter().map(|neighbors| {
            neighbors
                .iter()
                .map(|neighbor| f64::from(neighbor.distance).sqrt() + 1e-9)
                .collect_vec()
        });
        // Levina and Bickel's (2004) estimate of the intrinsic dimension.
        let sum_log_ratios = |distances: Vec<f64>| {
            distances
                .iter()
                .map(|distance| libm::log(distances[neighbor_count - 1] / distance))
                .sum::<f64>()
        };
        let dimension = (rows.len() * (neighbor_count - 1)) as f64
            / distances.clone().map(sum_log_ratios).sum::<f64>();
        let dimension = dimension.min(rows.column_count() as f64);
        let log_densities =
            distances.map(|distances| -dimension * libm::log(distances.iter().sum())).collect_vec();

        let edges = neighbor_lists.iter().enumerate().flat_map(|(row_index, neighbors)| {
            neighbors
                .iter()
                .take(parameters.edge_neighbor_count)
                .map(move |neighbor| [row_index, neighbor.index as usize])
        });
        let get_edge_density = |&[a, b]: &[usize; 2]| log_densities[a].min(log_densities[b]);
        let scale = (neighbor_count as f64 / 2.0).sqrt() / parameters.min_prominence;
        let (mut union_find, mut mode_densities, mut merge_edges) =
            (UnionFind::new(rows.len()), log_densities.clone(), Vec::new());
        for edge in edges.sorted_by(|a, b| get_edge_density(b).total_cmp(&get_edge_density(a))) {
            if let Some([root, merged_root]) = union_find.merge_sets(edge) {
                merge_edges.push((
                    edge,
                    ((mode_densities[root].min(mode_densities[merged_root])
                        - get_edge_density(&edge))
                        * scale) as f32,
                ));
                mode_densities[root] = mode_densities[root].max(mode_densities[merged_root]);
            }
        }
        merge_edges.extend(
            (1..rows.len())
                .filter_map(|row| Some((union_find.merge_sets([0, row])?, DISCONNECTED_HEIGHT))),
        );
        Self(Dendrogram::from_edges(merge_edges))
    }

    /// Returns the number of clusters that significant dips separate.
    pub(crate) fn count_clusters(&self) -> usize {
        1 + self.iter_significant_heights().count()
    }

    /// Returns the cluster label of each component for `k` clusters.
    pub(crate) fn cut_into_clusters(&self, k: usize) -> Vec<Label> {
        self.0.cut_into_clusters(k)
    }

    /// Returns whether there are several clusters and all of them are separated by empty space.
    pub(crate) fn is_disconnected(&self) -> bool {
        self.iter_significant_heights()
            .next()
            .is_some_and(|min_height| min_height >= DISCONNECTED_HEIGHT)
    }

    /// Returns the margin, from −1 to 1, by which the dips between `k` clusters are significant and
    /// the dips within them are not. It is positive only if `k` equals `count_clusters()`.
    pub(crate) fn compute_margin(&self, k: usize) -> Option<f64> {
        let mut heights =
            self.0.merges.iter().rev().map(|merge| merge.height).skip(k.checked_sub(2)?);
        let (between_height, within_height) = (heights.next()?, heights.next().unwrap_or(0.0));
        Some((between_height - 1.0).min(1.0 - within_height).max(-1.0).into())
    }

    fn iter_significant_heights(&self) -> impl Iterator<Item = f32> {
        self.0.merges.iter().map(|merge| merge.height).filter(|&height| height >= 1.0)
    }
}

/// Returns the z-score of the deepest dip in the weight of `projections` within `window_radius` of
/// each of `window_centers`, relative to the lower of the maxima on its two sides. It uses the
/// square root of each count, which has variance 1/4 for a Poisson count.
pub(crate) fn compute_dip_z_score(
    projections: &EmpiricalDistribution,
    window_centers: impl Iterator<Item = f64>,
    window_radius: f64,
) -> f64 {
    let square_roots = window_centers
        .map(|center| {
            projections.sum_weight_within(center - window_radius, center + window_radius).sqrt()
        })
        .collect_vec();
    let find_max = |square_roots: &[f64]| square_roots.iter().copied().fold(0.0, f64::max);
    let compute_depth = |index: usize| {
        find_max(&square_roots[..=index]).min(find_max(&square_roots[index..]))
            - square_roots[index]
    };
    SQRT_2 * (0..square_roots.len()).map(compute_depth).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn dip_z_score_uses_square_roots_of_counts() {
        let projections =
            EmpiricalDistribution::new(vec![0.0, 1.0, 2.0], Some(vec![100.0, 9.0, 49.0]));
        assert_eq!(
            compute_dip_z_score(&projections, [0.0, 1.0, 2.0].into_iter(), 0.4),
            4.0 * SQRT_2
        );
        assert_eq!(compute_dip_z_score(&projections, [0.0, 1.0].into_iter(), 0.4), 0.0);
    }

    #[test]
    fn concentric_rings_form_two_clusters() {
        let create_point = |index: usize| {
            let (radius, angle) = (1.0 + (index / 100) as f32, index as f32 * TAU / 100.0);
            [radius * libm::cosf(angle), radius * libm::sinf(angle)]
        };
        let parameters = ModeTestParameters {
            density_neighbor_count: 10,
            edge_neighbor_count: 4,
            min_prominence: 4.0,
        };
        let merged_components = MergedComponents::from_density_modes(
            &Matrix::from_rows(2, (0..200).map(create_point)),
            &parameters,
        );
        assert!(merged_components.count_clusters() == 2 && merged_components.is_disconnected());
        assert_eq!(
            merged_components
                .cut_into_clusters(2)
                .iter()
                .dedup_with_count()
                .map(|run| run.0)
                .collect_vec(),
            [100; 2]
        );
        assert!(
            merged_components.compute_margin(2) > Some(0.0)
                && merged_components.compute_margin(3) < Some(0.0)
        );
    }
}
