//! Lloyd's (1982) algorithm with means for numeric columns and modes for categorical columns. It
//! implements k-means and Huang's (1998) k-modes and k-prototypes, which differ only in the metric.
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k centers.

use itertools::Itertools;

use crate::algorithms::kmeans_plus_plus::init_kmeans_plus_plus;
use crate::distance::metric::{DistanceKernel, Metric};
use crate::labels::Label;
use crate::linalg::argmax;
use crate::linalg::matrix::Matrix;
use crate::linalg::simd::{SimdArray, Vector};
use crate::random::Seed;

const INITIALIZATION_COUNT: usize = 10;
/// From this row count, every initialization gets a short run and only the best runs continue.
const MIN_ROWS_FOR_SCREENING: usize = 2_000;
const SCREENING_MAX_ITERATIONS: usize = 3;
const CONTINUED_RUN_COUNT: usize = 3;
const APPROXIMATE_MAX_ITERATIONS: usize = 20;
const MAX_ITERATIONS: usize = 100;
/// Convergence threshold on the relative decrease of the cost per iteration.
const CONVERGENCE_TOLERANCE: f64 = 1e-5;

/// The centers, labels and weighted cost of a run of Lloyd's algorithm.
pub(crate) struct CentroidFit {
    pub metric: Metric,
    /// One row per cluster. There are fewer than `k` if the data has fewer than `k` distinct rows.
    pub centers: Matrix,
    pub labels: Vec<Label>,
    pub cost: f64,
}

/// Fits k-means to the weighted `rows`, and returns the best of several initializations.
pub(crate) fn fit_k_means(rows: &Matrix, weights: &[f32], k: usize, seed: Seed) -> CentroidFit {
    fit_k_prototypes(rows, weights, &[], k, seed)
}

/// Continues k-means on the weighted `rows` from `centers`.
pub(crate) fn refine_k_means(rows: &Matrix, weights: &[f32], centers: &Matrix) -> CentroidFit {
    let metric = Metric::new_squared_euclidean(rows.column_count());
    LloydSolver::new(rows, weights, &metric, rows.column_count())
        .run_iterations(centers.iter().map(<[f32]>::to_vec).collect(), MAX_ITERATIONS)
}

/// Returns the labels of the better of two short k-means runs, to initialize another algorithm.
pub(crate) fn fit_approximate_k_means(
    rows: &Matrix,
    weights: &[f32],
    k: usize,
    seed: Seed,
) -> Vec<Label> {
    let metric = Metric::new_squared_euclidean(rows.column_count());
    let solver = LloydSolver::new(rows, weights, &metric, rows.column_count());
    let [first, second] = [0, 1].map(|run_index| {
        solver.run_iterations(
            solver.initialize_centers(k, seed.derive_for_index(run_index)),
            APPROXIMATE_MAX_ITERATIONS,
        )
    });
    if first.cost <= second.cost { first.labels } else { second.labels }
}

/// Fits k-prototypes, and returns the best of several initializations. The last
/// `mismatch_costs.len()` columns of `rows` are categorical.
pub(crate) fn fit_k_prototypes(
    rows: &Matrix,
    weights: &[f32],
    mismatch_costs: &[f32],
    k: usize,
    seed: Seed,
) -> CentroidFit {
    let numeric_column_count = rows.column_count() - mismatch_costs.len();
    let metric =
        Metric::Prototype { numeric_column_count, mismatch_costs: mismatch_costs.to_vec() };
    let solver = LloydSolver::new(rows, weights, &metric, numeric_column_count);
    let initializations = (0..INITIALIZATION_COUNT)
        .map(|run_index| solver.initialize_centers(k, seed.derive_for_index(run_index)));
    let best_initializations = match rows.len() {
        ..MIN_ROWS_FOR_SCREENING => initializations.collect_vec(),
        _ => {
            let short_runs = initializations
                .map(|centers| solver.run_iterations(centers, SCREENING_MAX_ITERATIONS));
            let best_runs =
                short_runs.sorted_by(|a, b| a.cost.total_cmp(&b.cost)).take(CONTINUED_RUN_COUNT);
            best_runs.map(|run| run.centers.iter().map(<[f32]>::to_vec).collect()).collect()
        }
    };
    let final_fits = best_initializations
        .into_iter()
        .map(|centers| solver.run_iterations(centers, MAX_ITERATIONS));
    final_fits
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
        .expect("`INITIALIZATION_COUNT` must be positive")
}

struct LloydSolver<'a> {
    rows: &'a Matrix,
    weights: SimdArray,
    metric: &'a Metric,
    kernel: DistanceKernel<'a>,
    empty_statistics: ClusterStatistics,
    /// The center of all rows, used for a column in which a cluster has only missing values.
    overall_center: Vec<f32>,
}

impl<'a> LloydSolver<'a> {
    fn new(
        rows: &'a Matrix,
        weights: &[f32],
        metric: &'a Metric,
        numeric_column_count: usize,
    ) -> Self {
        let empty_statistics = ClusterStatistics::new(rows, numeric_column_count);
        let mut overall_statistics = empty_statistics.clone();
        for (row, &weight) in rows.iter().zip(weights) {
            overall_statistics.add_row(row, weight);
        }
        let overall_center = overall_statistics.compute_center(&vec![0.0; rows.column_count()]);
        let kernel = metric.build_kernel(rows);
        Self {
            rows,
            weights: SimdArray::from_slice(weights),
            metric,
            kernel,
            empty_statistics,
            overall_center,
        }
    }

    fn impute_row(&self, row_index: usize) -> Vec<f32> {
        let cells = self.rows.get_row(row_index).iter().zip(&self.overall_center);
        cells
            .map(|(&cell, &fallback_value)| if cell.is_nan() { fallback_value } else { cell })
            .collect()
    }

    fn initialize_centers(&self, k: usize, seed: Seed) -> Vec<Vec<f32>> {
        let compute_costs = |row_index| self.kernel.compute_distances(&self.impute_row(row_index));
        let row_indices =
            init_kmeans_plus_plus(k, &self.weights, compute_costs, &mut seed.create_rng());
        row_indices.into_iter().map(|row_index| self.impute_row(row_index)).collect()
    }

    fn run_iterations(&self, mut centers: Vec<Vec<f32>>, max_iterations: usize) -> CentroidFit {
        let mut cluster_statistics = vec![self.empty_statistics.clone(); centers.len()];
        let (mut labels, mut cost) = self.assign_rows(&mut centers);
        for (row_index, &label) in labels.iter().enumerate() {
            cluster_statistics[usize::from(label)]
                .add_row(self.rows.get_row(row_index), self.weights[row_index]);
        }
        for _ in 0..max_iterations {
            centers = cluster_statistics
                .iter()
                .map(|statistics| statistics.compute_center(&self.overall_center))
                .collect();
            let (new_labels, new_cost) = self.assign_rows(&mut centers);
            for (row_index, (&old_label, &new_label)) in labels.iter().zip(&new_labels).enumerate()
            {
                if old_label != new_label {
                    cluster_statistics[usize::from(old_label)]
                        .add_row(self.rows.get_row(row_index), -self.weights[row_index]);
                    cluster_statistics[usize::from(new_label)]
                        .add_row(self.rows.get_row(row_index), self.weights[row_index]);
                }
            }
            let has_converged =
                new_labels == labels || cost - new_cost <= CONVERGENCE_TOLERANCE * cost;
            (labels, cost) = (new_labels, new_cost);
            if has_converged {
                break;
            }
        }
        let centers = Matrix::from_rows(self.rows.column_count(), centers);
        CentroidFit { metric: self.metric.clone(), centers, labels, cost }
    }

    /// Returns the index of each row's nearest center, and the weighted cost. The center of an
    /// empty cluster is moved to the row with the highest cost.
    fn assign_rows(&self, centers: &mut [Vec<f32>]) -> (Vec<Label>, f64) {
        let (mut labels, mut costs) = self.find_nearest_centers(centers);
        for _ in 0..centers.len() {
            let mut has_rows = vec![false; centers.len()];
            for &label in &labels {
                has_rows[usize::from(label)] = true;
            }
            let Some(empty_cluster) = has_rows.iter().position(|&has_rows| !has_rows) else {
                break;
            };
            centers[empty_cluster] = self.impute_row(argmax(costs.iter()));
            (labels, costs) = self.find_nearest_centers(centers);
        }
        (labels, costs.compute_weighted_sum(&self.weights))
    }

    fn find_nearest_centers(&self, centers: &[Vec<f32>]) -> (Vec<Label>, SimdArray) {
        let vector_count = self.weights.vectors().len();
        let mut costs = vec![Vector::splat(f32::MAX); vector_count];
        let mut labels = vec![Vector::ZERO; vector_count];
        for (label, center) in centers.iter().enumerate() {
            let (label, distances) =
                (Vector::splat(label as f32), self.kernel.compute_distances(center));
            for ((cost, best_label), &distance) in
                costs.iter_mut().zip(&mut labels).zip(distances.vectors())
            {
                *best_label = distance.simd_lt(*cost).bitselect(label, *best_label);
                *cost = cost.fast_min(distance);
            }
        }
        let labels = SimdArray::new(labels, self.rows.len());
        (
            labels.iter().map(|&label| label as Label).collect(),
            SimdArray::new(costs, self.rows.len()),
        )
    }
}

/// The sufficient statistics of one cluster's center.
#[derive(Clone)]
struct ClusterStatistics {
    /// For each numeric column: the weighted sum of its non-missing cells, and their total weight.
    sums: Vec<(f64, f64)>,
    /// For each categorical column: the weight of each level.
    level_weights: Vec<Vec<f64>>,
}

impl ClusterStatistics {
    /// Weights up to this value count as zero, because subtracting rows leaves rounding error.
    const WEIGHT_TOLERANCE: f64 = 1e-6;

    fn new(rows: &Matrix, numeric_column_count: usize) -> Self {
        let create_level_weights =
            |column| vec![0.0; rows.iter_column(column).fold(0.0, f32::max) as usize + 1];
        let level_weights =
            (numeric_column_count..rows.column_count()).map(create_level_weights).collect();
        Self { sums: vec![(0.0, 0.0); numeric_column_count], level_weights }
    }

    fn add_row(&mut self, row: &[f32], weight: f32) {
        let weight = f64::from(weight);
        for ((sum, observed_weight), &cell) in
            self.sums.iter_mut().zip(row).filter(|(_, cell)| !cell.is_nan())
        {
            *sum += weight * f64::from(cell);
            *observed_weight += weight;
        }
        let codes = &row[self.sums.len()..];
        for (level_weights, &code) in
            self.level_weights.iter_mut().zip(codes).filter(|(_, cell)| !cell.is_nan())
        {
            level_weights[code as usize] += weight;
        }
    }

    fn compute_center(&self, fallback: &[f32]) -> Vec<f32> {
        let means = self
            .sums
            .iter()
            .map(|&(sum, observed_weight)| (sum / observed_weight, observed_weight));
        let modes = self.level_weights.iter().map(|level_weights| {
            let mode = argmax(level_weights);
            (mode as f64, level_weights[mode])
        });
        (means.chain(modes).zip(fallback))
            .map(|((cell, support), &fallback_value)| match support > Self::WEIGHT_TOLERANCE {
                true => cell as f32,
                false => fallback_value,
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centers_are_weighted_means_of_observed_values() {
        let rows = Matrix::from_rows(2, [[0.0, 1.0], [4.0, f32::NAN], [100.0, 5.0], [102.0, 7.0]]);
        let fit = fit_k_means(&rows, &[3.0, 1.0, 1.0, 1.0], 2, Seed(0));
        assert_eq!(fit.centers.get_row(fit.labels[0].into()), [1.0, 1.0]);
        assert_eq!(fit.centers.get_row(fit.labels[2].into()), [101.0, 6.0]);
        assert_eq!(fit.cost, 3.0 + 9.0 + 2.0 + 2.0);
    }

    #[test]
    fn k_prototypes_uses_mode_of_categorical_columns() {
        let rows = Matrix::from_rows(2, [[1.0, 0.0], [2.0, 2.0], [3.0, 2.0]]);
        let fit = fit_k_prototypes(&rows, &[1.0; 3], &[0.5], 1, Seed(0));
        assert_eq!(fit.centers.get_row(0), [2.0, 2.0]);
        assert_eq!(fit.cost, 2.5);
    }

    #[test]
    fn cluster_count_is_limited_to_distinct_row_count() {
        let fit = fit_k_means(&Matrix::new(1, vec![1.0, 1.0, 5.0, 5.0]), &[1.0; 4], 3, Seed(0));
        assert_eq!((fit.centers.len(), fit.cost), (2, 0.0));
    }
}
