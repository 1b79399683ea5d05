//! One-to-many distances between rows: Gower (1971), Huang (1998), Euclidean and Dice (1945).
//!
//! Cost: O(d) per pair for d columns, vectorized over 16 pairs.

use serde::{Deserialize, Serialize};

use crate::distance::packed_codes::PackedCodes;
use crate::linalg::matrix::Matrix;
use crate::linalg::simd::{LANE_COUNT, SimdArray, Vector};

/// A distance function between rows, with its per-column parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Metric {
    /// The weighted mean of `min(|a − b|, 1)` over the columns observed in both rows. Numeric
    /// columns are divided by their range beforehand and distinct codes differ by at least 1, so
    /// one term covers both column types. The distance is `fallback` if no column is observed in
    /// both rows.
    Gower { weights: Vec<f32>, fallback: f32 },
    /// The squared differences of the first `numeric_column_count` columns, plus a cost for each
    /// mismatch in the remaining columns. Missing values contribute 0, which suits comparing one
    /// row with several centers.
    Prototype { numeric_column_count: usize, mismatch_costs: Vec<f32> },
    /// The Euclidean distance. A column that is missing in either row adds its entry of
    /// `missing_costs` to the sum of squares.
    Euclidean { missing_costs: Vec<f32> },
    /// One minus the Dice coefficient of the one-hot encoded rows. A missing value has no
    /// indicator.
    Dice { weights: Vec<f32> },
}

impl Metric {
    /// Creates the squared Euclidean metric for `column_count` columns.
    pub(crate) fn new_squared_euclidean(column_count: usize) -> Self {
        Self::Prototype { numeric_column_count: column_count, mismatch_costs: Vec::new() }
    }

    /// Returns the upper bound of the distance, which is infinite for unbounded metrics.
    pub(crate) fn get_max_distance(&self) -> f32 {
        match self {
            Self::Gower { .. } | Self::Dice { .. } => 1.0,
            Self::Prototype { .. } | Self::Euclidean { .. } => f32::INFINITY,
        }
    }

    /// Returns whether the metric only counts matches, and can therefore run on byte-packed codes.
    pub(crate) fn is_packed(&self) -> bool {
        matches!(self, Self::Dice { weights } if weights.iter().all(|&weight| weight == 1.0))
    }

    /// Builds a kernel that computes distances from any row to all of `targets`.
    pub fn build_kernel(&self, targets: &Matrix) -> DistanceKernel<'_> {
        if let Some(packed_codes) = self.is_packed().then(|| PackedCodes::new(targets)).flatten() {
            return DistanceKernel {
                metric: self,
                targets: TargetStorage::Packed(packed_codes),
                target_count: targets.len(),
            };
        }
        let column_count = targets.column_count();
        let mut blocks = vec![Vector::ZERO; targets.len().div_ceil(LANE_COUNT) * column_count];
        for (index, row) in targets.iter().enumerate() {
            for (column, &cell) in blocks[index / LANE_COUNT * column_count..].iter_mut().zip(row) {
                column.as_mut_array()[index % LANE_COUNT] = cell;
            }
        }
        let has_missing = targets.iter().any(has_missing_values);
        DistanceKernel {
            metric: self,
            targets: TargetStorage::Floats { blocks, has_missing },
            target_count: targets.len(),
        }
    }
}

/// Computes distances to a fixed set of target rows, stored for SIMD in column-major blocks of 16
/// rows.
///
/// A distance is bit-identical whichever of its two rows is the target and whatever the other
/// targets are, so results do not depend on batching.
pub struct DistanceKernel<'a> {
    metric: &'a Metric,
    targets: TargetStorage,
    target_count: usize,
}

enum TargetStorage {
    Floats { blocks: Vec<Vector>, has_missing: bool },
    Packed(PackedCodes),
}

impl DistanceKernel<'_> {
    /// Returns the distance from `row` to every target.
    pub fn compute_distances(&self, row: &[f32]) -> SimdArray {
        let vectors = match &self.targets {
            TargetStorage::Floats { blocks, has_missing: false } if !has_missing_values(row) => {
                self.compute_block_distances::<false>(blocks, row)
            }
            TargetStorage::Floats { blocks, .. } => {
                self.compute_block_distances::<true>(blocks, row)
            }
            TargetStorage::Packed(packed_codes) => {
                let query_weight =
                    Vector::splat(row.iter().filter(|cell| !cell.is_nan()).count() as f32);
                packed_codes
                    .count_matches(row)
                    .map(|(matches, target_weight)| {
                        compute_dice_from_counts(matches, query_weight + target_weight)
                    })
                    .collect()
            }
        };
        SimdArray::new(vectors, self.target_count)
    }

    fn compute_block_distances<const HAS_MISSING: bool>(
        &self,
        blocks: &[Vector],
        row: &[f32],
    ) -> Vec<Vector> {
        let blocks = blocks.chunks_exact(row.len());
        match self.metric {
            Metric::Gower { weights, fallback } => {
                let total_weight = Vector::splat(weights.iter().sum());
                blocks
                    .map(|block| {
                        compute_gower::<HAS_MISSING>(block, row, weights, total_weight, *fallback)
                    })
                    .collect()
            }
            Metric::Prototype { numeric_column_count, mismatch_costs } => blocks
                .map(|block| {
                    compute_prototype_cost::<HAS_MISSING>(
                        block,
                        row,
                        *numeric_column_count,
                        mismatch_costs,
                    )
                })
                .collect(),
            Metric::Euclidean { missing_costs } => blocks
                .map(|block| compute_euclidean::<HAS_MISSING>(block, row, missing_costs))
                .collect(),
            Metric::Dice { weights } => {
                let observed_cells = row.iter().zip(weights).filter(|(cell, _)| !cell.is_nan());
                let query_weight = Vector::splat(observed_cells.map(|(_, weight)| weight).sum());
                blocks
                    .map(|block| compute_dice::<HAS_MISSING>(block, row, weights, query_weight))
                    .collect()
            }
        }
    }
}

fn has_missing_values(row: &[f32]) -> bool {
    row.iter().any(|cell| cell.is_nan())
}

/// Iterates over the columns as tuples of the target cells, the cell of `row` and the column's
/// parameter.
#[inline(always)]
fn zip_columns(
    block: &[Vector],
    row: &[f32],
    parameters: &[f32],
) -> impl Iterator<Item = (Vector, Vector, Vector)> {
    let columns = block.iter().zip(row).zip(parameters);
    columns
        .map(|((&cells, &cell), &parameter)| (cells, Vector::splat(cell), Vector::splat(parameter)))
}

/// Returns `value` in the lanes where `probe` is not NaN, and 0 elsewhere.
#[inline(always)]
fn mask_missing<const HAS_MISSING: bool>(probe: Vector, value: Vector) -> Vector {
    if HAS_MISSING { probe.simd_eq(probe) & value } else { value }
}

#[inline(always)]
fn compute_gower<const HAS_MISSING: bool>(
    block: &[Vector],
    row: &[f32],
    weights: &[f32],
    total_weight: Vector,
    fallback: f32,
) -> Vector {
    let (mut sum, mut observed_weight) = (Vector::ZERO, Vector::ZERO);
    for (cells, cell, weight) in zip_columns(block, row, weights) {
        let difference = (cells - cell).abs();
        sum += mask_missing::<HAS_MISSING>(difference, difference.fast_min(Vector::ONE) * weight);
        observed_weight += mask_missing::<HAS_MISSING>(difference, weight);
    }
    if HAS_MISSING {
        observed_weight
            .simd_gt(Vector::ZERO)
            .bitselect(sum / observed_weight, Vector::splat(fallback))
    } else {
        sum / total_weight
    }
}

#[inline(always)]
fn compute_prototype_cost<const HAS_MISSING: bool>(
    block: &[Vector],
    row: &[f32],
    numeric_column_count: usize,
    mismatch_costs: &[f32],
) -> Vector {
    let mut sum = Vector::ZERO;
    for (&cells, &cell) in block[..numeric_column_count].iter().zip(row) {
        let difference = cells - Vector::splat(cell);
        sum += mask_missing::<HAS_MISSING>(difference, difference * difference);
    }
    for (cells, cell, cost) in
        zip_columns(&block[numeric_column_count..], &row[numeric_column_count..], mismatch_costs)
    {
        // Any comparison with NaN is false, so a missing value adds no cost.
        sum += (cells - cell).abs().simd_gt(Vector::ZERO) & cost;
    }
    sum
}

#[inline(always)]
fn compute_euclidean<const HAS_MISSING: bool>(
    block: &[Vector],
    row: &[f32],
    missing_costs: &[f32],
) -> Vector {
    let mut sum = Vector::ZERO;
    for (cells, cell, missing_cost) in zip_columns(block, row, missing_costs) {
        let square = (cells - cell) * (cells - cell);
        sum += if HAS_MISSING { square.is_nan().bitselect(missing_cost, square) } else { square };
    }
    sum.sqrt()
}

#[inline(always)]
fn compute_dice<const HAS_MISSING: bool>(
    block: &[Vector],
    row: &[f32],
    weights: &[f32],
    query_weight: Vector,
) -> Vector {
    let (mut matches, mut target_weight) = (Vector::ZERO, Vector::ZERO);
    for (cells, cell, weight) in zip_columns(block, row, weights) {
        matches += cells.simd_eq(cell) & weight;
        target_weight += mask_missing::<HAS_MISSING>(cells, weight);
    }
    compute_dice_from_counts(
        matches,
        query_weight + if HAS_MISSING { target_weight } else { query_weight },
    )
}

/// Computes the Dice distance. `combined_weight` is the weight of the non-missing cells, summed
/// over both rows.
#[inline(always)]
fn compute_dice_from_counts(matches: Vector, combined_weight: Vector) -> Vector {
    Vector::ONE - (matches + matches) / combined_weight.fast_max(Vector::splat(f32::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::Seed;

    /// Computes the distance between `a` and `b` with a scalar reference implementation.
    fn compute_reference_distance(metric: &Metric, a: &[f32], b: &[f32]) -> f32 {
        let observed_columns: Vec<usize> =
            (0..a.len()).filter(|&column| !(a[column] - b[column]).is_nan()).collect();
        let sum_over_observed = |term: &dyn Fn(usize) -> f32| {
            observed_columns.iter().map(|&column| term(column)).sum::<f32>()
        };
        match metric {
            Metric::Gower { fallback, .. } if observed_columns.is_empty() => *fallback,
            Metric::Gower { weights, .. } => {
                sum_over_observed(&|column| {
                    weights[column] * (a[column] - b[column]).abs().min(1.0)
                }) / sum_over_observed(&|column| weights[column])
            }
            Metric::Prototype { numeric_column_count, mismatch_costs } => {
                sum_over_observed(&|column| match column {
                    _ if column < *numeric_column_count => {
                        (a[column] - b[column]) * (a[column] - b[column])
                    }
                    _ if a[column] == b[column] => 0.0,
                    _ => mismatch_costs[column - numeric_column_count],
                })
            }
            Metric::Euclidean { missing_costs } => {
                let missing_cost: f32 = missing_costs.iter().sum::<f32>()
                    - sum_over_observed(&|column| missing_costs[column]);
                (sum_over_observed(&|column| (a[column] - b[column]) * (a[column] - b[column]))
                    + missing_cost)
                    .sqrt()
            }
            Metric::Dice { weights } => {
                let sum_observed_weights = |row: &[f32]| -> f32 {
                    (0..row.len())
                        .filter(|&column| !row[column].is_nan())
                        .map(|column| weights[column])
                        .sum()
                };
                let matches = sum_over_observed(&|column| {
                    if a[column] == b[column] { weights[column] } else { 0.0 }
                });
                if matches == 0.0 {
                    1.0
                } else {
                    1.0 - 2.0 * matches / (sum_observed_weights(a) + sum_observed_weights(b))
                }
            }
        }
    }

    #[test]
    fn packed_distances_equal_reference_exactly() {
        let mut rng = Seed(4).create_rng();
        for (column_count, level_count) in [(1, 2), (19, 4), (255, 1), (256, 1), (3, 300)] {
            let metric = Metric::Dice { weights: vec![1.0; column_count] };
            let mut draw_cell = |_| {
                if rng.random_bool(0.1) {
                    f32::NAN
                } else {
                    rng.random_range(0..level_count) as f32
                }
            };
            let rows =
                Matrix::new(column_count, (0..50 * column_count).map(&mut draw_cell).collect());
            let unseen_rows = [254.0, 255.0, 256.0, 0.0].map(|code| vec![code; column_count]);
            for a in rows.iter().chain(unseen_rows.iter().map(Vec::as_slice)) {
                let expected = rows.iter().map(|b| compute_reference_distance(&metric, a, b));
                itertools::assert_equal(
                    metric.build_kernel(&rows).compute_distances(a).iter().copied(),
                    expected,
                );
            }
        }
    }

    #[test]
    fn kernels_match_reference_for_any_batch_size() {
        let weights = vec![1.0, 0.3, 2.0, 0.7];
        let metrics = [
            Metric::Gower { weights: weights.clone(), fallback: 0.4 },
            Metric::Prototype { numeric_column_count: 2, mismatch_costs: vec![0.5, 2.0] },
            Metric::Euclidean { missing_costs: weights.clone() },
            Metric::Dice { weights },
        ];
        let mut rng = Seed(3).create_rng();
        for missing_rate in [0.0, 0.4] {
            let cells = (0..37 * 4).map(|cell_index| match cell_index % 4 {
                _ if rng.random_bool(missing_rate) => f32::NAN,
                0 | 1 => rng.random::<f32>() * 1.5,
                _ => rng.random_range(0..3) as f32,
            });
            let rows = Matrix::new(4, cells.collect());
            for metric in &metrics {
                let kernel = metric.build_kernel(&rows);
                for a in rows.iter() {
                    let single_row = Matrix::from_rows(4, [a]);
                    for (b, &distance) in rows.iter().zip(kernel.compute_distances(a).iter()) {
                        assert!(
                            (distance - compute_reference_distance(metric, a, b)).abs() < 1e-5,
                            "{metric:?}"
                        );
                        assert_eq!(
                            distance,
                            metric.build_kernel(&single_row).compute_distances(b)[0]
                        );
                    }
                }
            }
        }
    }
}
