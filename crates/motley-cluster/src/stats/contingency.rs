//! Tests of independence in a two-way contingency table: Pearson's χ², and its second-order
//! correction for sampling weights (Rao and Scott, 1984).
//!
//! Cost: O(r·c) for Pearson's statistic on r rows and c columns, and O((r + c)³) for the
//! correction.

use itertools::Itertools;
use nalgebra::DMatrix;

use crate::linalg::whitening::Whitening;
use crate::stats::chi_square::ChiSquareStatistic;
use crate::stats::design_effect::WeightSums;
use crate::stats::f_distribution::FStatistic;

/// Keeps the Cholesky factor of the main effects' information matrix invertible.
const MIN_PIVOT: f64 = 1e-15;

/// A two-way table of weight sums, with its margins.
pub struct ContingencyTable {
    /// Indexed by row, then by column.
    cells: Vec<Vec<WeightSums>>,
    row_totals: Vec<WeightSums>,
    column_totals: Vec<WeightSums>,
    total: WeightSums,
    observation_count: usize,
}

impl ContingencyTable {
    /// Creates a table from `cells`, which must have at least two rows and two columns, each with a
    /// positive total.
    pub fn new(cells: Vec<Vec<WeightSums>>, observation_count: usize) -> Self {
        let row_totals: Vec<WeightSums> =
            cells.iter().map(|row| row.iter().copied().sum()).collect();
        let column_totals =
            (0..cells[0].len()).map(|column| cells.iter().map(|row| row[column]).sum()).collect();
        let total = row_totals.iter().copied().sum();
        Self { cells, row_totals, column_totals, total, observation_count }
    }

    /// Computes Pearson's χ² statistic, with the weights scaled to sum to the observation count.
    pub fn compute_pearson(&self) -> ChiSquareStatistic {
        let terms = self.iter_cell_indices().map(|(row, column)| {
            let expected = self.compute_expected_proportion(row, column);
            let difference = self.cells[row][column].sum / self.total.sum - expected;
            difference * difference / expected
        });
        ChiSquareStatistic {
            statistic: self.observation_count as f64 * terms.sum::<f64>(),
            degrees_of_freedom: (self.row_totals.len() - 1) * (self.column_totals.len() - 1),
        }
    }

    /// Computes the Rao–Scott F statistic. It equals `svychisq(statistic = "F")` of R's `survey`
    /// package, unless a cell is empty.
    ///
    /// The generalized design effects are the eigenvalues of (I − H)M, where H is the hat matrix of
    /// the main effects X under the cell proportions D, and M is the diagonal matrix of the cells'
    /// design effects. Their sum and sum of squares need only X'DX and X'DMX.
    pub fn compute_rao_scott(&self) -> FStatistic {
        let row_count = self.row_totals.len();
        let size = row_count + self.column_totals.len();
        let mut information = DMatrix::<f64>::zeros(size, size);
        let mut scaled_information = information.clone();
        for (row, column) in self.iter_cell_indices() {
            let (proportion, design_effect) = self.estimate_cell(row, column);
            let effects = [row, row_count + column];
            for index in effects.into_iter().cartesian_product(effects) {
                information[index] += proportion;
                scaled_information[index] += proportion * design_effect;
            }
        }
        // The last column is the reference level, whose effect is zero.
        let information = information.resize(size - 1, size - 1, 0.0);
        let inverse = Whitening::from_covariance(&information, &vec![MIN_PIVOT; size - 1])
            .compute_precision_matrix()
            .resize(size, size, 0.0);
        let product = &inverse * scaled_information;

        let (mut trace, mut trace_of_square) = (0.0, product.dot(&product.transpose()));
        for (row, column) in self.iter_cell_indices() {
            let (proportion, design_effect) = self.estimate_cell(row, column);
            let column = row_count + column;
            let leverage = proportion
                * (inverse[(row, row)] + 2.0 * inverse[(row, column)] + inverse[(column, column)]);
            trace += design_effect * (1.0 - leverage);
            trace_of_square += design_effect * design_effect * (1.0 - 2.0 * leverage);
        }
        let pearson = self.compute_pearson();
        // The bounds hold in exact arithmetic. Extreme weights can break them by cancellation.
        let numerator_df =
            (trace * trace / trace_of_square).max(1.0).min(pearson.degrees_of_freedom as f64);
        FStatistic {
            statistic: pearson.statistic / trace,
            numerator_df,
            denominator_df: numerator_df * (self.observation_count - 1) as f64,
        }
    }

    /// Returns whether more than a fifth of the expected counts are below 5 (Cochran, 1954), using
    /// each row's effective sample size.
    pub fn is_sparse(&self) -> bool {
        let small_cells = self.iter_cell_indices().filter(|&(row, column)| {
            self.row_totals[row].compute_kish_size() * self.column_totals[column].sum
                < 5.0 * self.total.sum
        });
        5 * small_cells.count() > self.row_totals.len() * self.column_totals.len()
    }

    fn iter_cell_indices(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.row_totals.len()).cartesian_product(0..self.column_totals.len())
    }

    fn compute_expected_proportion(&self, row: usize, column: usize) -> f64 {
        (self.row_totals[row].sum / self.total.sum)
            * (self.column_totals[column].sum / self.total.sum)
    }

    /// Returns the proportion and design effect of a cell. For an empty cell, returns the values
    /// expected from its margins.
    fn estimate_cell(&self, row: usize, column: usize) -> (f64, f64) {
        let cell = self.cells[row][column];
        let (proportion, effective_weight) = if cell.sum > 0.0 {
            (cell.sum / self.total.sum, cell.compute_effective_weight())
        } else {
            let [row_weight, column_weight, overall_weight] =
                [self.row_totals[row], self.column_totals[column], self.total]
                    .map(WeightSums::compute_effective_weight);
            let expected = self.compute_expected_proportion(row, column);
            (expected, row_weight * column_weight / overall_weight)
        };
        let count = self.observation_count as f64;
        (proportion, effective_weight / self.total.sum * count * count / (count - 1.0))
    }
}
