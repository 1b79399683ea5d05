//! Approximate nearest-neighbor search with an inverted file index (Sivic and Zisserman, 2003).
//! Each row is assigned to its nearest pivot, and a query scans only the rows of the pivots nearest
//! to it.

use itertools::Itertools;

use super::top_k::TopKNeighbors;
use super::{Neighbor, select_nearest};
use crate::distance::metric::{DistanceKernel, Metric};
use crate::linalg::matrix::Matrix;

/// Mean number of rows per inverted list. Shorter lists would consist mostly of SIMD padding.
const ROWS_PER_LIST: usize = 40;

/// An inverted file index: a set of pivot rows, each with the list of rows nearest to it.
pub struct NeighborIndex<'a> {
    pivots: DistanceKernel<'a>,
    lists: Vec<InvertedList<'a>>,
    scan_limit: usize,
    row_count: usize,
}

struct InvertedList<'a> {
    row_indices: Vec<usize>,
    kernel: DistanceKernel<'a>,
}

impl<'a> NeighborIndex<'a> {
    /// Builds an index of `rows`, whose order must be random. A query scans about `scan_limit`
    /// rows, and is exact if `scan_limit` is at least the row count.
    pub fn new(rows: &Matrix, metric: &'a Metric, scan_limit: usize) -> Self {
        let stride = if scan_limit < rows.len() { ROWS_PER_LIST } else { rows.len().max(1) };
        let pivot_indices = (0..rows.len()).step_by(stride).collect_vec();
        let mut members = vec![Vec::new(); pivot_indices.len()];
        let pivots = metric.build_kernel(&rows.select_rows(&pivot_indices));
        for (index, row) in rows.iter().enumerate() {
            members[select_nearest(&pivots.compute_distances(row), 1, 0)[0].index as usize]
                .push(index);
        }
        let build_list = |members: Vec<usize>| InvertedList {
            kernel: metric.build_kernel(&rows.select_rows(&members)),
            row_indices: members,
        };
        Self {
            pivots,
            lists: members.into_iter().map(build_list).collect(),
            scan_limit,
            row_count: rows.len(),
        }
    }

    /// Returns the `neighbor_count` rows nearest to `row`, by ascending distance. Ties are broken
    /// by row index, starting at `tie_break_start` and wrapping around.
    pub fn find_nearest(
        &self,
        row: &[f32],
        neighbor_count: usize,
        tie_break_start: usize,
    ) -> Vec<Neighbor> {
        let (mut top_k, mut scanned_count) =
            (TopKNeighbors::new(neighbor_count, tie_break_start, self.row_count), 0);
        let encode_key = |(list_index, distance): (usize, &f32)| {
            u64::from(distance.max(0.0).to_bits()) << 32 | list_index as u64
        };
        for key in
            self.pivots.compute_distances(row).iter().enumerate().map(encode_key).sorted_unstable()
        {
            let InvertedList { row_indices, kernel } = &self.lists[key as u32 as usize];
            top_k.push_distances(&kernel.compute_distances(row), |index| row_indices[index]);
            scanned_count += row_indices.len();
            if scanned_count >= self.scan_limit.max(neighbor_count) {
                break;
            }
        }
        top_k.into_sorted_neighbors()
    }
}
