//! Greedy k-means++ initialization (Arthur and Vassilvitskii, 2007) for any cost function.
//!
//! Each new center is the best of several rows sampled in proportion to their current weighted
//! cost.
//!
//! Cost: O(n·k·log k) distances for n rows and k centers.

use std::borrow::Borrow;

use crate::linalg::simd::SimdArray;
use crate::random::{RandomGenerator, sample_weighted_index};

/// Returns the row indices of up to `k` initial centers, or fewer if the cost reaches zero.
/// `compute_costs(i)` returns the cost of each row with row `i` as its center.
pub(crate) fn init_kmeans_plus_plus<C: Borrow<SimdArray>>(
    k: usize,
    weights: &SimdArray,
    compute_costs: impl Fn(usize) -> C,
    rng: &mut RandomGenerator,
) -> Vec<usize> {
    let Some(first_center) = sample_weighted_index(weights, rng) else { return Vec::new() };
    let mut center_indices = vec![first_center];
    let mut costs = compute_costs(first_center).borrow().clone();
    let trial_count = 2 + libm::log(k as f64) as usize;
    while center_indices.len() < k {
        let mut sampling_weights: Vec<f32> =
            costs.iter().zip(weights.iter()).map(|(cost, weight)| cost * weight).collect();
        for &row_index in &center_indices {
            sampling_weights[row_index] = 0.0;
        }
        let best_trial = (0..trial_count)
            .filter_map(|_| sample_weighted_index(&sampling_weights, rng))
            .map(|row_index| {
                (row_index, costs.compute_elementwise_min(compute_costs(row_index).borrow()))
            })
            .map(|(row_index, costs)| (costs.compute_weighted_sum(weights), row_index, costs))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, row_index, reduced_costs)) = best_trial else { break };
        center_indices.push(row_index);
        costs = reduced_costs;
    }
    center_indices
}
