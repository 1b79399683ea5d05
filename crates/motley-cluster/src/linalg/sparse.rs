//! A sparse matrix stored as offsets from a baseline row. One-hot encoded rows have few such
//! offsets.

use itertools::Itertools;

use crate::linalg::matrix::Matrix;

/// A column index and the row's offset from the baseline in that column.
pub(crate) type SparseEntry = (usize, f64);

/// A compressed sparse row matrix of offsets from `baseline`.
pub(crate) struct SparseMatrix {
    pub baseline: Vec<f64>,
    entries: Vec<SparseEntry>,
    /// The start of each row in `entries`, followed by the end of the last row.
    row_starts: Vec<usize>,
}

impl SparseMatrix {
    /// Encodes `rows`. `append_entries` appends the entries of one row, at most one per column.
    pub(crate) fn new(
        baseline: Vec<f64>,
        rows: &Matrix,
        append_entries: impl Fn(&[f32], &mut Vec<SparseEntry>),
    ) -> Self {
        let (mut entries, mut row_starts) = (Vec::new(), vec![0]);
        for row in rows.iter() {
            append_entries(row, &mut entries);
            row_starts.push(entries.len());
        }
        Self { baseline, entries, row_starts }
    }

    /// Iterates over the entries of each row.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[SparseEntry]> {
        self.row_starts.iter().tuple_windows().map(|(&start, &end)| &self.entries[start..end])
    }

    /// Writes the dense form of the row at `row_index` into `cells`.
    pub(crate) fn write_dense_row(&self, row_index: usize, cells: &mut [f64]) {
        cells.copy_from_slice(&self.baseline);
        for &(column_index, offset) in
            &self.entries[self.row_starts[row_index]..self.row_starts[row_index + 1]]
        {
            cells[column_index] += offset;
        }
    }

    /// Iterates over the squared Euclidean norm of each row.
    pub(crate) fn iter_squared_norms(&self) -> impl Iterator<Item = f64> {
        let baseline_norm: f64 = self.baseline.iter().map(|cell| cell * cell).sum();
        let compute_norm_increment = |&(column_index, offset): &SparseEntry| {
            offset * (offset + 2.0 * self.baseline[column_index])
        };
        self.iter()
            .map(move |row| baseline_norm + row.iter().map(compute_norm_increment).sum::<f64>())
    }
}

/// The matrix must have no missing values.
impl From<&Matrix> for SparseMatrix {
    fn from(rows: &Matrix) -> Self {
        Self::new(vec![0.0; rows.column_count()], rows, |row, entries| {
            entries.extend(row.iter().map(|&cell| f64::from(cell)).enumerate());
        })
    }
}
