//! Streaming selection of the k smallest distances.

use crate::linalg::simd::{LANE_COUNT, SimdArray, Vector};

/// A row index and its distance from the query row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor {
    pub index: u32,
    pub distance: f32,
}

/// Returns the `neighbor_count` smallest of `distances` in ascending order. Ties are broken by
/// index, starting at `tie_break_start` and wrapping around.
pub(crate) fn select_nearest(
    distances: &SimdArray,
    neighbor_count: usize,
    tie_break_start: usize,
) -> Vec<Neighbor> {
    let mut top_k = TopKNeighbors::new(neighbor_count, tie_break_start, distances.len());
    top_k.push_distances(distances, |index| index);
    top_k.into_sorted_neighbors()
}

/// Accumulates the `neighbor_count` nearest rows. Ties are broken by row index, starting at
/// `tie_break_start` and wrapping around at `row_count`.
pub(crate) struct TopKNeighbors {
    /// Sort keys: the distance bits in the high half and the rotated row index in the low half.
    /// Non-negative floats have the same order as their bit patterns.
    keys: Vec<u64>,
    /// Upper bound on the distance of a candidate, so that one SIMD comparison can reject 16 rows.
    max_distance: Vector,
    neighbor_count: usize,
    tie_break_start: usize,
    row_count: usize,
}

impl TopKNeighbors {
    /// Creates an empty accumulator for row indices below `row_count`.
    pub(crate) fn new(neighbor_count: usize, tie_break_start: usize, row_count: usize) -> Self {
        let keys = Vec::with_capacity(2 * neighbor_count + LANE_COUNT);
        Self {
            keys,
            max_distance: Vector::splat(f32::INFINITY),
            neighbor_count,
            tie_break_start,
            row_count,
        }
    }

    /// Adds candidates. `to_row_index` maps an index into `distances` to a row index.
    #[inline]
    pub(crate) fn push_distances(
        &mut self,
        distances: &SimdArray,
        to_row_index: impl Fn(usize) -> usize,
    ) {
        let Self { keys, max_distance, neighbor_count, tie_break_start, row_count } = self;
        let encode_key = |index: usize| {
            let row_index = to_row_index(index);
            let rotated_index = if row_index >= *tie_break_start {
                row_index - *tie_break_start
            } else {
                row_index + *row_count - *tie_break_start
            };
            u64::from(distances[index].max(0.0).to_bits()) << 32 | rotated_index as u64
        };
        for (block_index, vector) in distances.vectors().iter().enumerate() {
            let mut candidate_mask = vector.simd_le(*max_distance).to_bitmask();
            while candidate_mask != 0 {
                let index = block_index * LANE_COUNT + candidate_mask.trailing_zeros() as usize;
                candidate_mask &= candidate_mask - 1;
                keys.extend((index < distances.len()).then(|| encode_key(index)));
            }
            if keys.len() > 2 * *neighbor_count {
                *max_distance =
                    Vector::splat(decode_distance(*keys.select_nth_unstable(*neighbor_count).1));
                keys.truncate(*neighbor_count);
            }
        }
    }

    /// Returns the nearest rows by ascending distance.
    pub(crate) fn into_sorted_neighbors(mut self) -> Vec<Neighbor> {
        self.keys.sort_unstable();
        let decode_neighbor = |&key: &u64| Neighbor {
            index: ((key as u32 as usize + self.tie_break_start) % self.row_count) as u32,
            distance: decode_distance(key),
        };
        self.keys.iter().take(self.neighbor_count).map(decode_neighbor).collect()
    }
}

fn decode_distance(key: u64) -> f32 {
    f32::from_bits((key >> 32) as u32)
}
