//! SIMD layout of the training rows: blocks of rows that have the same missing numeric columns.

use std::rc::Rc;

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use crate::algorithms::gaussian_mixture::mixture::get_per_covariance_entry;
use crate::labels::Label;
use crate::linalg::cross_products::compute_cross_products;
use crate::linalg::matrix::Matrix;
use crate::linalg::simd::{LANE_COUNT, Vector};

/// Number of components whose values for one level are stored in one SIMD vector.
pub(crate) const COMPONENTS_PER_VECTOR: usize = 4;
/// Minimum number of rows with the same missing-value pattern for a block. Fewer rows are faster to
/// process individually.
const MIN_ROWS_PER_PATTERN: usize = 3;

/// Training rows, partitioned into SIMD blocks by missing-value pattern.
pub(crate) struct BlockedRows {
    /// Blocks with the same missing-value pattern are adjacent.
    pub blocks: Vec<RowBlock>,
    /// Indices of the rows that are in no block.
    pub unblocked_rows: Vec<usize>,
    pub numeric_column_count: usize,
    /// The number of levels of each categorical column.
    pub level_counts: Vec<usize>,
    /// Weighted cross products of the numeric columns over pairwise complete rows, including
    /// `unblocked_rows`.
    pub cross_products: DMatrix<f64>,
}

/// Up to 16 rows with the same missing numeric columns, one row per SIMD lane.
pub(crate) struct RowBlock {
    /// The index of each row in the training data.
    row_indices: Vec<usize>,
    /// The numeric columns, with 0 in `missing_columns`.
    pub numeric_values: Vec<Vector>,
    pub missing_columns: Vec<usize>,
    /// The row weights, with 0 in unused lanes.
    pub weights: Vector,
    /// For each row, the indices of its levels in the concatenated levels of all categorical
    /// columns.
    pub level_indices: Vec<Vec<u32>>,
}

/// The output of the E step for one block.
pub(crate) struct BlockResponsibilities<'a> {
    pub block: &'a RowBlock,
    /// For each component, its responsibility for each row times the row's weight.
    pub responsibilities: Vec<Vector>,
    /// The conditional mean of each missing column, in component-major order.
    pub imputed_values: Vec<Vector>,
    /// For each covariance matrix, the conditional covariance of the missing columns given the
    /// observed ones.
    pub conditional_covariances: Rc<[Vec<f64>]>,
}

impl BlockedRows {
    /// Partitions `rows`, which have `numeric_column_count` numeric columns followed by categorical
    /// columns with `level_counts` levels.
    pub(crate) fn new(
        rows: &Matrix,
        weights: &[f32],
        numeric_column_count: usize,
        level_counts: Vec<usize>,
    ) -> Self {
        let level_offsets = level_counts
            .iter()
            .scan(0, |sum, &level_count| Some(std::mem::replace(sum, *sum + level_count as u32)));
        let level_offsets = level_offsets.collect_vec();
        let collect_level_indices = |&row_index: &usize| {
            let observed_codes =
                izip!(&level_offsets, &rows.get_row(row_index)[numeric_column_count..])
                    .filter(|(_, code)| !code.is_nan());
            observed_codes.map(|(level_offset, &code)| level_offset + code as u32).collect()
        };
        let missing_patterns = rows.iter().map(|row| {
            row[..numeric_column_count].iter().positions(|cell| cell.is_nan()).collect_vec()
        });
        let missing_patterns = missing_patterns.collect_vec();
        let build_block = |row_indices: &[usize]| RowBlock {
            row_indices: row_indices.to_vec(),
            numeric_values: (0..numeric_column_count)
                .map(|index| gather_lanes(row_indices, |row_index| rows.get_row(row_index)[index]))
                .collect(),
            missing_columns: missing_patterns[row_indices[0]].clone(),
            weights: gather_lanes(row_indices, |row_index| weights[row_index]),
            level_indices: row_indices.iter().map(collect_level_indices).collect(),
        };
        let (mut blocks, mut unblocked_rows) = (Vec::new(), Vec::new());
        let sorted_rows =
            (0..rows.len()).sorted_by_key(|&row_index| &missing_patterns[row_index]).collect_vec();
        // Most patterns are empty, and `==` would call `memcmp`, which is slow on empty slices.
        for pattern_rows in
            sorted_rows.chunk_by(|&a, &b| missing_patterns[a].iter().eq(&missing_patterns[b]))
        {
            match pattern_rows.len() {
                ..MIN_ROWS_PER_PATTERN => unblocked_rows.extend(pattern_rows),
                _ => blocks.extend(pattern_rows.chunks(LANE_COUNT).map(build_block)),
            }
        }
        let cross_products =
            compute_cross_products(numeric_column_count, weights, |row_index, output| {
                for (output, &cell) in output.iter_mut().zip(rows.get_row(row_index)) {
                    *output = if cell.is_nan() { 0.0 } else { cell.into() };
                }
            });
        Self { blocks, unblocked_rows, numeric_column_count, level_counts, cross_products }
    }

    /// Returns responsibilities that assign each row entirely to its label among `k` components.
    /// Missing values are imputed with mean 0 and variance 1.
    pub(crate) fn compute_hard_responsibilities<'a>(
        &'a self,
        get_label: impl Fn(usize) -> Label,
        k: usize,
    ) -> Vec<BlockResponsibilities<'a>> {
        let build_responsibilities = |block: &'a RowBlock| {
            let (mut responsibilities, missing_count) =
                (vec![Vector::ZERO; k], block.missing_columns.len());
            for (lane, &row_index, &weight) in
                izip!(0.., &block.row_indices, block.weights.as_array())
            {
                responsibilities[usize::from(get_label(row_index))].as_mut_array()[lane] = weight;
            }
            let identity = (0..missing_count * missing_count)
                .map(|index| f64::from(index / missing_count == index % missing_count))
                .collect();
            BlockResponsibilities {
                block,
                responsibilities,
                imputed_values: vec![Vector::ZERO; k * missing_count],
                conditional_covariances: Rc::new([identity]),
            }
        };
        self.blocks.iter().map(build_responsibilities).collect()
    }
}

impl BlockResponsibilities<'_> {
    /// Returns the conditional means and covariance of the missing columns under `component`.
    pub(crate) fn get_imputation(&self, component: usize) -> (&[Vector], &[f64]) {
        let missing_count = self.block.missing_columns.len();
        (
            &self.imputed_values[component * missing_count..][..missing_count],
            get_per_covariance_entry::<Vec<_>>(&self.conditional_covariances, component),
        )
    }
}

/// Returns `get_cell` of each of `row_indices` as a SIMD vector, with 0 for missing values and
/// unused lanes.
fn gather_lanes(row_indices: &[usize], get_cell: impl Fn(usize) -> f32) -> Vector {
    let get_lane_value = |lane: usize| {
        row_indices.get(lane).map(|&row_index| get_cell(row_index)).filter(|value| !value.is_nan())
    };
    Vector::from_array(std::array::from_fn(|index| get_lane_value(index).unwrap_or(0.0)))
}
