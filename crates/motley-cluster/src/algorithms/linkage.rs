//! Agglomerative clustering with the nearest-neighbor chain algorithm (Müllner, 2011) and
//! Lance–Williams (1967) distance updates.
//!
//! Cost: O(n²) time and memory for n rows.

use std::str::FromStr;

use crate::algorithms::dendrogram::Dendrogram;
use crate::distance::metric::Metric;
use crate::linalg::matrix::Matrix;

/// The definition of the distance between two clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Linkage {
    /// The increase in the within-cluster sum of squares on merging (Ward, 1963).
    Ward,
    /// The mean distance between their rows.
    Average,
    /// The maximum distance between their rows.
    Complete,
}

impl FromStr for Linkage {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name {
            "ward" => Ok(Self::Ward),
            "average" => Ok(Self::Average),
            "complete" => Ok(Self::Complete),
            _ => Err(()),
        }
    }
}

/// Builds the dendrogram of `rows`. A row of weight 2 is equivalent to two identical rows that are
/// already merged.
pub(crate) fn build_dendrogram(
    rows: &Matrix,
    weights: &[f32],
    metric: &Metric,
    linkage: Linkage,
) -> Dendrogram {
    let mut sizes = weights.to_vec();
    let kernel = metric.build_kernel(rows);
    let compute_row_costs = |(a, row): (usize, &[f32])| {
        let compute_cost = |(&distance, size): (&f32, &f32)| match linkage {
            Linkage::Ward => distance * distance * 2.0 * sizes[a] * size / (sizes[a] + size),
            _ => distance,
        };
        kernel.compute_distances(row).iter().zip(&sizes).map(compute_cost).collect()
    };
    let mut costs: Vec<Vec<f32>> = rows.iter().enumerate().map(compute_row_costs).collect();
    let (mut active_clusters, mut chain, mut edges): (Vec<_>, Vec<usize>, _) =
        ((0..rows.len()).collect(), Vec::new(), Vec::new());
    while active_clusters.len() > 1 {
        let a = chain.pop().unwrap_or(active_clusters[0]);
        // Ties are broken in favor of the previous cluster in the chain, which guarantees
        // termination.
        let candidates =
            chain.last().into_iter().chain(&active_clusters).filter(|&&other| other != a);
        let b = *candidates.min_by(|&&x, &&y| costs[a][x].total_cmp(&costs[a][y])).unwrap_or(&a);
        if chain.last() != Some(&b) {
            chain.extend([a, b]);
            continue;
        }
        chain.pop();
        let cost = costs[a][b];
        edges.push(([a, b], if linkage == Linkage::Ward { cost.sqrt() } else { cost }));
        active_clusters.retain(|&other| other != a);
        for &other in active_clusters.iter().filter(|&&other| other != b) {
            let ([cost_to_a, cost_to_b], [n_a, n_b, n]) =
                ([a, b].map(|index| costs[index][other]), [a, b, other].map(|index| sizes[index]));
            let merged_cost = match linkage {
                Linkage::Ward => {
                    ((n_a + n) * cost_to_a + (n_b + n) * cost_to_b - n * cost) / (n_a + n_b + n)
                }
                Linkage::Average => (n_a * cost_to_a + n_b * cost_to_b) / (n_a + n_b),
                Linkage::Complete => cost_to_a.max(cost_to_b),
            };
            // Rounding must not make the merged cost lower than both original costs, or the chain
            // could cycle.
            costs[b][other] = merged_cost.max(cost_to_a.min(cost_to_b));
            costs[other][b] = costs[b][other];
        }
        sizes[b] += sizes[a];
    }
    Dendrogram::from_edges(edges)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn merge_heights_match_manual_calculation() {
        let (rows, metric) = (
            Matrix::new(1, vec![0.0, 1.0, 4.0, 6.0]),
            Metric::Euclidean { missing_costs: vec![0.0] },
        );
        let compute_heights = |linkage| {
            build_dendrogram(&rows, &[1.0; 4], &metric, linkage)
                .merges
                .iter()
                .map(|merge| merge.height)
                .collect_vec()
        };
        assert_eq!(compute_heights(Linkage::Complete), [1.0, 2.0, 6.0]);
        assert_eq!(compute_heights(Linkage::Average), [1.0, 2.0, 4.5]);
        assert!((compute_heights(Linkage::Ward)[2] - 4.5 * 2.0_f32.sqrt()).abs() < 1e-5);
    }
}
