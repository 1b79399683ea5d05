//! k-nearest-neighbor search without a stored distance matrix.
//!
//! Cost: O(n²·d) for n rows of d columns. The approximate search of a large table computes about a
//! seventh of the distances.

mod index;
mod top_k;

pub use index::NeighborIndex;
pub use top_k::Neighbor;
pub(crate) use top_k::select_nearest;

use crate::distance::metric::Metric;
use crate::linalg::matrix::Matrix;

/// Largest row count for which the search is always exact.
const MAX_EXACT_SEARCH_ROWS: usize = 4_096;
/// An approximate search scans the row count divided by this value.
const APPROXIMATE_SCAN_DIVISOR: usize = 7;

/// Returns the `neighbor_count` nearest other rows of each row of `rows`, by ascending distance.
pub fn find_all_neighbors(
    rows: &Matrix,
    metric: &Metric,
    neighbor_count: usize,
) -> Vec<Vec<Neighbor>> {
    // With a byte-packed metric, a full scan is faster than selecting inverted lists.
    let is_exact = rows.len() <= MAX_EXACT_SEARCH_ROWS || metric.is_packed();
    let index = NeighborIndex::new(
        rows,
        metric,
        if is_exact { rows.len() } else { rows.len() / APPROXIMATE_SCAN_DIVISOR },
    );
    let find_neighbors = |(row_index, row)| {
        // Ties are broken in favor of the following rows, so that no row becomes a hub.
        let mut neighbors = index.find_nearest(row, neighbor_count + 1, row_index);
        neighbors.retain(|neighbor| neighbor.index as usize != row_index);
        neighbors.truncate(neighbor_count);
        neighbors
    };
    rows.iter().enumerate().map(find_neighbors).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;

    use super::*;
    use crate::random::Seed;

    #[test]
    fn neighbor_search_matches_brute_force() {
        let mut rng = Seed(1).create_rng();
        let values: Vec<f32> = (0..333).map(|_| rng.random_range(0..40) as f32).collect();
        let rows = Matrix::new(1, values.clone());
        for neighbor_count in [1, 7, 60, 400] {
            let neighbor_lists =
                find_all_neighbors(&rows, &Metric::new_squared_euclidean(1), neighbor_count);
            for (row_index, neighbors) in neighbor_lists.iter().enumerate() {
                let expected = (1..333)
                    .map(|offset| (row_index + offset) % 333)
                    .sorted_by_key(|&other| (values[row_index] - values[other]).abs() as u32)
                    .take(neighbor_count);
                itertools::assert_equal(
                    neighbors.iter().map(|neighbor| neighbor.index as usize),
                    expected,
                );
            }
        }
    }
}
