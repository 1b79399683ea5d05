//! A row-major `f32` matrix in which NaN represents a missing value.

use std::collections::HashMap;
use std::slice::ChunksExact;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::cross_products::compute_cross_products;
use crate::labels::{Label, sum_weights_by_cluster};
use xxhash_rust::xxh3::xxh3_64;

/// Number of rows swapped per call of `swap_rows`.
const SWAP_BATCH_SIZE: usize = 4_096;

/// A row-major matrix. Categorical values are stored as integer codes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    column_count: usize,
    #[serde(with = "byte_serialization")]
    cells: Vec<f32>,
}

/// The result of merging duplicate rows.
pub struct DeduplicatedRows {
    pub rows: Matrix,
    pub weights: Vec<f32>,
    /// For each unique row, the index of its first occurrence in the input.
    pub first_row_indices: Vec<usize>,
    /// For each input row, the index of its unique row.
    pub unique_row_indices: Vec<usize>,
}

impl Default for Matrix {
    fn default() -> Self {
        Self::new(1, Vec::new())
    }
}

impl Matrix {
    /// Creates a matrix of `column_count` columns from `cells` in row-major order.
    ///
    /// # Panics
    /// Panics if `column_count` is 0 or does not divide the length of `cells`.
    pub fn new(column_count: usize, cells: Vec<f32>) -> Self {
        assert!(
            column_count > 0 && cells.len().is_multiple_of(column_count),
            "`column_count` must divide `cells.len()`"
        );
        Self { column_count, cells }
    }

    /// Creates a matrix of zeros with `column_count` columns and `row_count` rows.
    pub(crate) fn zeros(column_count: usize, row_count: usize) -> Self {
        Self::new(column_count, vec![0.0; column_count * row_count])
    }

    /// Creates a matrix from `rows`, each of length `column_count`.
    pub fn from_rows<R: AsRef<[f32]>>(
        column_count: usize,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let mut cells = Vec::new();
        for row in rows {
            cells.extend_from_slice(row.as_ref());
        }
        Self::new(column_count, cells)
    }

    /// Returns the weighted mean of the rows in each cluster of `labels`. That of an empty cluster is
    /// the origin.
    pub(crate) fn compute_centroids(&self, labels: &[Label], weights: &[f32]) -> Self {
        let cluster_weights = sum_weights_by_cluster(labels, weights);
        let mut centroids = Self::zeros(self.column_count(), cluster_weights.len());
        for ((row, &label), &weight) in self.iter().zip(labels).zip(weights) {
            let proportion = weight / cluster_weights[usize::from(label)] as f32;
            for (sum, cell) in centroids.get_row_mut(label.into()).iter_mut().zip(row) {
                *sum += proportion * cell;
            }
        }
        centroids
    }

    /// Returns each row minus the weighted mean of its cluster in `labels`.
    pub(crate) fn subtract_centroids(&self, labels: &[Label], weights: &[f32]) -> Self {
        let (centroids, mut residuals) = (self.compute_centroids(labels, weights), self.clone());
        for (row, &label) in labels.iter().enumerate() {
            for (cell, mean) in
                residuals.get_row_mut(row).iter_mut().zip(centroids.get_row(label.into()))
            {
                *cell -= mean;
            }
        }
        residuals
    }

    /// Returns XᵀWX for the row `weights`.
    pub(crate) fn compute_cross_products(&self, weights: &[f32]) -> DMatrix<f64> {
        compute_cross_products(self.column_count(), weights, |row, output| {
            for (output, &cell) in output.iter_mut().zip(self.get_row(row)) {
                *output = cell.into();
            }
        })
    }

    /// Returns the number of rows.
    pub fn len(&self) -> usize {
        self.cells.len() / self.column_count
    }

    /// Returns whether the matrix has no rows.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Returns the number of columns.
    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// Returns the row at `index`.
    pub fn get_row(&self, index: usize) -> &[f32] {
        &self.cells[index * self.column_count..][..self.column_count]
    }

    /// Returns the row at `index` as a mutable slice.
    pub(crate) fn get_row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.cells[index * self.column_count..][..self.column_count]
    }

    /// Iterates over the rows.
    pub fn iter(&self) -> ChunksExact<'_, f32> {
        self.cells.chunks_exact(self.column_count)
    }

    /// Iterates over the cells of the column at `index`.
    pub fn iter_column(&self, index: usize) -> impl Iterator<Item = f32> + Clone {
        self.iter().map(move |row| row[index])
    }

    // Not inlined, so that a browser's JIT compiler has optimized it by the second column.
    /// Overwrites the column at `index` with `cells`.
    #[inline(never)]
    pub(crate) fn set_column(&mut self, index: usize, cells: impl IntoIterator<Item = f32>) {
        for (row, cell) in self.cells.chunks_exact_mut(self.column_count).zip(cells) {
            row[index] = cell;
        }
    }

    /// Returns a copy of the rows at `indices`, in that order.
    pub fn select_rows(&self, indices: &[usize]) -> Self {
        Self::from_rows(self.column_count, indices.iter().map(|&index| self.get_row(index)))
    }

    /// Selects the rows at `indices` in place. `indices` must have no duplicates.
    pub(crate) fn into_selected_rows(mut self, indices: &[usize]) -> Self {
        let mut row_at_position = Vec::from_iter(0..self.len() as u32);
        let mut position_of_row = row_at_position.clone();
        for (position, &row) in indices.iter().enumerate() {
            let (current_position, displaced_row) =
                (position_of_row[row] as usize, row_at_position[position]);
            (row_at_position[current_position], position_of_row[displaced_row as usize]) =
                (displaced_row, current_position as u32);
            // This position is not read again, so it is reused to store the source index of its
            // row.
            row_at_position[position] = current_position as u32;
        }
        for (start, sources) in (0..)
            .step_by(SWAP_BATCH_SIZE)
            .zip(row_at_position[..indices.len()].chunks(SWAP_BATCH_SIZE))
        {
            self.swap_rows(start, sources);
        }
        self.cells.truncate(indices.len() * self.column_count);
        self
    }

    /// Swaps the row at `start + i` with the row at `sources[i]`, which must not precede it.
    // A browser applies JIT optimization only from a function's next call, so a loop over all rows
    // needs a separate function.
    #[inline(never)]
    fn swap_rows(&mut self, start: usize, sources: &[u32]) {
        for (position, &source) in
            (start..).zip(sources).filter(|&(position, &source)| source as usize > position)
        {
            let (preceding_cells, following_cells) =
                self.cells.split_at_mut(source as usize * self.column_count);
            preceding_cells[position * self.column_count..][..self.column_count]
                .swap_with_slice(&mut following_cells[..self.column_count]);
        }
    }

    /// Returns a copy of the columns with the indices `columns`, in that order.
    pub(crate) fn select_columns(&self, columns: &[usize]) -> Self {
        self.map_rows(columns.len(), |row, output| {
            for (output, &column) in output.iter_mut().zip(columns) {
                *output = row[column];
            }
        })
    }

    /// Returns a copy of the first `count` columns, or of all columns if there are fewer.
    pub(crate) fn select_first_columns(&self, count: usize) -> Self {
        let count = count.min(self.column_count);
        self.map_rows(count, |row, output| output.copy_from_slice(&row[..count]))
    }

    /// Iterates over copies of consecutive batches of at most `batch_size` rows.
    pub fn iter_batches(&self, batch_size: usize) -> impl Iterator<Item = Self> {
        self.cells
            .chunks(batch_size * self.column_count)
            .map(|cells| Self::new(self.column_count, cells.to_vec()))
    }

    /// Splits the matrix into batches of at most `batch_size` rows, freeing the source memory
    /// incrementally.
    pub fn into_batches(mut self, batch_size: usize) -> Vec<Self> {
        let starts = (0..self.cells.len()).step_by(batch_size * self.column_count);
        let split_last_batch = |start| {
            let cells = self.cells.split_off(start);
            self.cells.shrink_to_fit();
            Self::new(self.column_count, cells)
        };
        let mut batches = Vec::from_iter(starts.rev().map(split_last_batch));
        batches.reverse();
        batches
    }

    /// Returns a matrix of `column_count` columns. `write_row` receives each input row and a zeroed
    /// output row.
    pub(crate) fn map_rows(
        &self,
        column_count: usize,
        mut write_row: impl FnMut(&[f32], &mut [f32]),
    ) -> Self {
        let mut output_rows = Self::zeros(column_count, self.len());
        for (input, output) in self.iter().zip(output_rows.cells.chunks_exact_mut(column_count)) {
            write_row(input, output);
        }
        output_rows
    }

    /// Replaces every missing value with 0.
    pub(crate) fn with_missing_as_zero(mut self) -> Self {
        for cell in self.cells.iter_mut().filter(|cell| cell.is_nan()) {
            *cell = 0.0;
        }
        self
    }

    /// Merges equal rows and sums their `weights`, preserving the order of first occurrence.
    pub(crate) fn deduplicate_rows(&self, weights: &[f32]) -> DeduplicatedRows {
        let mut index_by_hash = HashMap::new();
        let (mut first_row_indices, mut total_weights) = (Vec::new(), Vec::new());
        let unique_row_indices = (0..self.len())
            .map(|row_index| {
                let index = *index_by_hash
                    .entry(hash_row(self.get_row(row_index)))
                    .or_insert(first_row_indices.len());
                if index == first_row_indices.len() {
                    first_row_indices.push(row_index);
                    total_weights.push(0.0);
                }
                total_weights[index] += weights[row_index];
                index
            })
            .collect();
        DeduplicatedRows {
            rows: self.select_rows(&first_row_indices),
            weights: total_weights,
            first_row_indices,
            unique_row_indices,
        }
    }
}

/// Returns a hash of `row` that is the same on every target and for every NaN bit pattern.
pub(crate) fn hash_row(row: &[f32]) -> u64 {
    let to_canonical_bits =
        |cell: &f32| if cell.is_nan() { u32::MAX } else { (cell + 0.0).to_bits() };
    let bytes: Vec<[u8; 4]> =
        row.iter().map(|cell| to_canonical_bits(cell).to_le_bytes()).collect();
    xxh3_64(bytes.as_flattened())
}

/// Serializes cells as one byte string in binary formats (between workers), and as numbers in JSON.
mod byte_serialization {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(
        cells: &[f32],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => cells.serialize(serializer),
            false => serializer.serialize_bytes(wide::bytemuck::cast_slice(cells)),
        }
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<f32>, D::Error> {
        if deserializer.is_human_readable() {
            return Vec::deserialize(deserializer);
        }
        let (cells, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(cells.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_of_selected_rows_preserve_selection_order() {
        let rows = Matrix::from_rows(2, (0..7_u8).map(|row| [row.into(), 0.5]));
        let batches = rows.into_selected_rows(&[5, 0, 6, 3, 1]).into_batches(2);
        let first_columns = batches.iter().map(|batch| Vec::from_iter(batch.iter_column(0)));
        assert_eq!(Vec::from_iter(first_columns), [&[5.0, 0.0][..], &[6.0, 3.0], &[1.0]]);
    }

    #[test]
    fn deduplication_ignores_sign_of_nan_and_zero() {
        let rows = Matrix::from_rows(2, [[0.0, f32::NAN], [1.0, 2.0], [-0.0, -f32::NAN]]);
        let deduplicated_rows = rows.deduplicate_rows(&[1.0, 5.0, 2.0]);
        assert_eq!(deduplicated_rows.weights, [3.0, 5.0]);
        assert_eq!(deduplicated_rows.unique_row_indices, [0, 1, 0]);
    }
}
