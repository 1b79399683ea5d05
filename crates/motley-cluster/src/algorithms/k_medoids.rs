//! k-medoids with FasterPAM (Schubert and Rousseeuw, 2021): one pass over a candidate's distances
//! evaluates its swap with every medoid, and the first improving swap is applied immediately.
//!
//! Cost: O(n²) distances per pass over n rows, independent of the number of medoids. Above 1,000
//! rows, swaps are screened on a subsample before they are evaluated on all rows.

use std::borrow::Cow;

use itertools::Itertools;

use crate::algorithms::kmeans_plus_plus::init_kmeans_plus_plus;
use crate::distance::metric::Metric;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::linalg::simd::{LANE_COUNT, SimdArray, Vector};
use crate::linalg::{argmax, simd};
use crate::random::{Seed, draw_priority_sample};

const INITIALIZATION_COUNT: usize = 5;
/// Maximum size of the subsample on which initializations are compared. Only its distance matrix is
/// stored in full.
const MAX_SUBSAMPLE_ROWS: usize = 1_000;
/// Maximum number of rows whose distances to the subsample are cached between passes.
const MAX_CACHED_ROWS: usize = 5_000;
/// A swap is rejected if it raises the subsample's cost by more than this proportion divided by √k.
/// Such a swap is several standard errors from lowering the full cost.
const SCREENING_MARGIN: f64 = 0.04;

/// The result of k-medoids.
pub struct MedoidFit {
    /// The row indices of the medoids.
    pub indices: Vec<usize>,
    pub labels: Vec<Label>,
    /// The weighted sum of every row's distance to its medoid.
    pub cost: f64,
}

/// Fits `k` medoids with FasterPAM. Rows at index ≥ `weights.len()` are medoid candidates only:
/// they are excluded from the cost and get no label.
pub fn fit_k_medoids(
    rows: &Matrix,
    weights: &[f32],
    metric: &Metric,
    k: usize,
    seed: Seed,
) -> MedoidFit {
    let subsample = draw_priority_sample(weights, MAX_SUBSAMPLE_ROWS, seed);
    let subsample_rows = rows.select_rows(&subsample.indices);
    let kernel = metric.build_kernel(&subsample_rows);
    let distance_matrix: Vec<SimdArray> =
        subsample_rows.iter().map(|row| kernel.compute_distances(row)).collect();
    let subsample_weights = SimdArray::from_slice(&subsample.weights);
    let all_indices = (0..subsample_rows.len()).collect_vec();
    let best_fit = (0..INITIALIZATION_COUNT)
        .map(|run_index| {
            let mut rng = seed.derive_for_index(run_index).create_rng();
            let initial_medoids =
                init_kmeans_plus_plus(k, &subsample_weights, |row| &distance_matrix[row], &mut rng);
            run_fasterpam(initial_medoids, &all_indices, &subsample_weights, |row| {
                Cow::Borrowed(&distance_matrix[row])
            })
        })
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
        .expect("`INITIALIZATION_COUNT` must be positive");
    if subsample_rows.len() == rows.len() {
        return best_fit;
    }
    let mut medoids = best_fit.indices.iter().map(|&index| subsample.indices[index]).collect_vec();
    let weighted_rows = Matrix::from_rows(rows.column_count(), rows.iter().take(weights.len()));
    let (full_kernel, weights) =
        (metric.build_kernel(&weighted_rows), SimdArray::from_slice(weights));
    let margin = SCREENING_MARGIN / (k as f64).sqrt();
    let cached_distances =
        rows.iter().take(MAX_CACHED_ROWS).map(|row| kernel.compute_distances(row)).collect_vec();
    let get_subsample_distances = |row: usize| {
        cached_distances
            .get(row)
            .map_or_else(|| Cow::Owned(kernel.compute_distances(rows.get_row(row))), Cow::Borrowed)
    };
    loop {
        // Only candidates that pass screening on the subsample are evaluated on all rows.
        let assignment = MedoidAssignment::new(
            &medoids.iter().map(|&row| get_subsample_distances(row)).collect_vec(),
            &subsample_weights,
        );
        let is_promising = |&row: &usize| {
            assignment.find_best_swap(&get_subsample_distances(row), &subsample_weights).1
                < margin * assignment.cost
        };
        let candidates = (0..rows.len()).filter(is_promising).collect_vec();
        let compute_full_distances =
            |row: usize| Cow::Owned(full_kernel.compute_distances(rows.get_row(row)));
        let refined_fit =
            run_fasterpam(medoids.clone(), &candidates, &weights, compute_full_distances);
        if refined_fit.indices == medoids {
            return refined_fit;
        }
        medoids = refined_fit.indices;
    }
}

fn run_fasterpam<'a>(
    mut indices: Vec<usize>,
    candidates: &[usize],
    weights: &SimdArray,
    get_distances: impl Fn(usize) -> Cow<'a, SimdArray>,
) -> MedoidFit {
    let mut distances: Vec<_> = indices.iter().map(|&medoid| get_distances(medoid)).collect();
    let mut assignment = MedoidAssignment::new(&distances, weights);
    let mut steps_since_swap = 0;
    for &candidate in candidates.iter().cycle() {
        if steps_since_swap == candidates.len() {
            break;
        }
        steps_since_swap += 1;
        let candidate_distances = get_distances(candidate);
        let (label, cost_change) = assignment.find_best_swap(&candidate_distances, weights);
        if cost_change >= 0.0 || indices.contains(&candidate) {
            continue;
        }
        // The predicted change and the recomputed cost round differently, so a swap is accepted
        // only if the recomputed cost decreases.
        let replaced_distances = std::mem::replace(&mut distances[label], candidate_distances);
        let trial_assignment = MedoidAssignment::new(&distances, weights);
        if trial_assignment.cost < assignment.cost {
            (indices[label], assignment, steps_since_swap) = (candidate, trial_assignment, 0);
        } else {
            distances[label] = replaced_distances;
        }
    }
    let labels = assignment.labels.as_flattened()[..weights.len()].to_vec();
    MedoidFit { indices, labels, cost: assignment.cost }
}

/// Each row's nearest medoid, and its distances to the nearest and second-nearest medoids.
struct MedoidAssignment {
    medoid_count: usize,
    labels: Vec<[Label; LANE_COUNT]>,
    nearest_distances: Vec<Vector>,
    second_nearest_distances: Vec<Vector>,
    cost: f64,
}

impl MedoidAssignment {
    fn new(distances: &[Cow<SimdArray>], weights: &SimdArray) -> Self {
        let max_distances = vec![Vector::splat(f32::MAX); weights.vectors().len()];
        let (mut nearest_distances, mut second_nearest_distances) =
            (max_distances.clone(), max_distances);
        let mut labels = vec![Vector::ZERO; nearest_distances.len()];
        for (label, distances) in distances.iter().enumerate() {
            for (index, &distance) in distances.vectors().iter().enumerate() {
                labels[index] = distance
                    .simd_lt(nearest_distances[index])
                    .bitselect(Vector::splat(label as f32), labels[index]);
                second_nearest_distances[index] = second_nearest_distances[index]
                    .fast_min(nearest_distances[index].fast_max(distance));
                nearest_distances[index] = nearest_distances[index].fast_min(distance);
            }
        }
        let labels =
            labels.iter().map(|labels| labels.to_array().map(|label| label as Label)).collect();
        let cost =
            SimdArray::new(nearest_distances.clone(), weights.len()).compute_weighted_sum(weights);
        Self {
            medoid_count: distances.len(),
            labels,
            nearest_distances,
            second_nearest_distances,
            cost,
        }
    }

    /// Returns the label of the medoid that is best replaced by a candidate with
    /// `candidate_distances`, and the resulting change in cost.
    fn find_best_swap(&self, candidate_distances: &SimdArray, weights: &SimdArray) -> (usize, f64) {
        // A row nearer to the candidate gains whichever medoid is removed. Any other row loses only
        // if its medoid is removed, and then moves to the candidate or to its second-nearest
        // medoid.
        let mut gain = Vector::ZERO;
        let mut losses = vec![[0.0; LANE_COUNT]; self.medoid_count];
        for (index, (&candidate_distances, &weight)) in
            candidate_distances.vectors().iter().zip(weights.vectors()).enumerate()
        {
            let nearest_distances = self.nearest_distances[index];
            gain += weight * (nearest_distances - candidate_distances).fast_max(Vector::ZERO);
            let loss = weight
                * (candidate_distances.fast_min(self.second_nearest_distances[index])
                    - nearest_distances)
                    .fast_max(Vector::ZERO);
            for (lane, (&label, loss)) in self.labels[index].iter().zip(loss.to_array()).enumerate()
            {
                losses[usize::from(label)][lane] += loss;
            }
        }
        let label = argmax(losses.iter().map(|loss| -crate::linalg::sum_as_f64(loss)));
        (label, crate::linalg::sum_as_f64(&losses[label]) - simd::sum_lanes(gain))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn create_gower_metric(column_count: usize) -> Metric {
        Metric::Gower { weights: vec![1.0; column_count], fallback: 0.5 }
    }

    #[test]
    fn swaps_escape_local_optimum_of_alternating_k_medoids() {
        let values = [10, 12, 14, 16, 50, 52, 54, 56, 90, 92, 94, 96];
        let rows = Matrix::new(1, values.map(|value| value as f32 / 100.0).to_vec());
        let metric = create_gower_metric(1);
        let kernel = metric.build_kernel(&rows);
        let compute_distances = |row| Cow::Owned(kernel.compute_distances(rows.get_row(row)));
        let fit = run_fasterpam(
            vec![0, 3, 6],
            &(0..12).collect_vec(),
            &SimdArray::from_slice(&[1.0; 12]),
            compute_distances,
        );
        assert!((fit.cost - 3.0 * 0.08).abs() < 1e-6);
    }

    #[test]
    fn screening_misses_no_improving_swap() {
        let mut rng = Seed(2).create_rng();
        let rows = Matrix::new(4, (0..4 * 3 * MAX_SUBSAMPLE_ROWS).map(|_| rng.random()).collect());
        let (metric, weights) = (create_gower_metric(4), vec![1.0; rows.len()]);
        let kernel = metric.build_kernel(&rows);
        for k in [2, 7] {
            let screened_fit = fit_k_medoids(&rows, &weights, &metric, k, Seed(0));
            let (all_indices, compute_distances) = ((0..rows.len()).collect_vec(), |row| {
                Cow::Owned(kernel.compute_distances(rows.get_row(row)))
            });
            let full_fit = run_fasterpam(
                screened_fit.indices,
                &all_indices,
                &SimdArray::from_slice(&weights),
                compute_distances,
            );
            assert_eq!(screened_fit.cost, full_fit.cost);
        }
    }

    #[test]
    fn unweighted_candidate_row_can_be_medoid() {
        let corners = [[0.0, 0.5], [1.0, 0.5], [0.5, 0.0], [0.5, 1.0]];
        let rows = Matrix::from_rows(2, corners.into_iter().chain([[0.9, 0.9], [0.5, 0.5]]));
        let fit = fit_k_medoids(&rows, &[1.0; 4], &create_gower_metric(2), 1, Seed(0));
        assert_eq!((fit.indices, fit.cost), (vec![5], 1.0));
    }

    #[test]
    fn k_medoids_matches_exhaustive_search() {
        let mut rng = Seed(5).create_rng();
        let rows = Matrix::new(3, (0..60).map(|_| rng.random()).collect());
        let weights: Vec<f32> = (0..20).map(|_| rng.random_range(1..5) as f32).collect();
        let metric = create_gower_metric(3);
        let distance_matrix: Vec<SimdArray> =
            rows.iter().map(|row| metric.build_kernel(&rows).compute_distances(row)).collect();
        for k in 1..=4 {
            let compute_cost = |medoids: Vec<usize>| -> f32 {
                let find_min_distance = |row: usize| {
                    medoids
                        .iter()
                        .fold(1.0, |distance, &medoid| distance_matrix[medoid][row].min(distance))
                };
                (0..20).map(|row| weights[row] * find_min_distance(row)).sum()
            };
            let optimum = (0..20).combinations(k).map(compute_cost).fold(f32::MAX, f32::min);
            let fit = fit_k_medoids(&rows, &weights, &metric, k, Seed(0));
            assert!((fit.cost as f32 - optimum).abs() < 1e-4, "k = {k}");
        }
    }
}
