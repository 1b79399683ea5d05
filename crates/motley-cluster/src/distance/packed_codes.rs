//! Category codes packed as one byte per cell, so that one SIMD instruction compares 16 rows.

use wide::bytemuck::cast;
use wide::{i32x4, i32x16, u8x16};

use crate::linalg::matrix::Matrix;
use crate::linalg::simd::{LANE_COUNT, Vector};

/// The code of a missing cell of a target row. It never equals a code of a query row.
const MISSING_CODE: u8 = u8::MAX;
/// The code of a missing or out-of-range cell of a query row. It never equals a code of a target
/// row.
const UNMATCHED_CODE: u8 = MISSING_CODE - 1;

/// Category codes in blocks of 16 rows, each block stored in column-major order.
pub(crate) struct PackedCodes {
    blocks: Vec<u8x16>,
    /// The number of non-missing cells in each row.
    observed_counts: Vec<Vector>,
}

impl PackedCodes {
    /// Packs `targets`. Returns `None` if a code or the column count does not fit in a byte.
    pub(crate) fn new(targets: &Matrix) -> Option<Self> {
        let (column_count, block_count) = (
            Some(targets.column_count()).filter(|&column_count| column_count < 256)?,
            targets.len().div_ceil(LANE_COUNT),
        );
        let mut packed_codes = Self {
            blocks: vec![u8x16::splat(MISSING_CODE); block_count * column_count],
            observed_counts: vec![Vector::ZERO; block_count],
        };
        for (row_index, row) in targets.iter().enumerate() {
            let (block_index, lane) = (row_index / LANE_COUNT, row_index % LANE_COUNT);
            for (column_index, &cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_nan()) {
                let code = Some(cell as u8).filter(|&code| code < UNMATCHED_CODE)?;
                // This is the byte that `widen_to_floats` maps to the row's lane.
                packed_codes.blocks[block_index * column_count + column_index].as_mut_array()
                    [lane % 4 * 4 + lane / 4] = code;
                packed_codes.observed_counts[block_index].as_mut_array()[lane] += 1.0;
            }
        }
        Some(packed_codes)
    }

    /// Returns two counts per target row, block by block: the cells that equal those of `row`, and
    /// the non-missing cells.
    #[inline(always)]
    pub(crate) fn count_matches(&self, row: &[f32]) -> impl Iterator<Item = (Vector, Vector)> {
        let encode_cell = |&cell: &f32| {
            if cell.is_nan() { UNMATCHED_CODE } else { (cell as u8).min(UNMATCHED_CODE) }
        };
        let codes: Vec<_> = row.iter().map(encode_cell).map(u8x16::splat).collect();
        self.blocks.chunks_exact(row.len()).zip(&self.observed_counts).map(
            move |(block, &observed_counts)| {
                // A matching lane has all bits set, which is −1.
                let add_matches =
                    |count: u8x16, (cells, code): (&u8x16, &u8x16)| count - cells.simd_eq(*code);
                (
                    widen_to_floats(block.iter().zip(&codes).fold(u8x16::ZERO, add_matches)),
                    observed_counts,
                )
            },
        )
    }
}

#[inline(always)]
fn widen_to_floats(bytes: u8x16) -> Vector {
    let (words, byte_mask): (i32x4, _) = (cast(bytes), i32x4::splat(0xff));
    cast::<_, i32x16>([
        words & byte_mask,
        (words >> 8) & byte_mask,
        (words >> 16) & byte_mask,
        (words >> 24) & byte_mask,
    ])
    .round_float()
}
