//! Deterministic seeds and weighted random sampling.

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The pseudorandom number generator used by all algorithms.
pub type RandomGenerator = rand_xoshiro::Xoshiro256PlusPlus;

/// A seed from which independent seeds are derived, so that the random numbers of a job do not
/// depend on which jobs ran before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// Derives an independent seed for the named `purpose`.
    pub fn derive_for_purpose(self, purpose: &str) -> Self {
        Self(xxh3_64_with_seed(purpose.as_bytes(), self.0))
    }

    /// Derives an independent seed for `index`.
    pub fn derive_for_index(self, index: usize) -> Self {
        Self(xxh3_64_with_seed(&(index as u64).to_le_bytes(), self.0))
    }

    /// Creates a random number generator from this seed.
    pub fn create_rng(self) -> RandomGenerator {
        RandomGenerator::seed_from_u64(self.0)
    }
}

/// Draws an index with probability proportional to `weights`. Returns `None` if all weights are
/// zero.
pub(crate) fn sample_weighted_index(weights: &[f32], rng: &mut RandomGenerator) -> Option<usize> {
    let total_weight: f64 = weights.iter().copied().map(f64::from).sum();
    let mut remaining_weight = rng.random::<f64>() * total_weight;
    weights.iter().position(|&weight| {
        remaining_weight -= f64::from(weight);
        remaining_weight < 0.0
    })
}

/// Ascending row indices, with weights adjusted to represent all rows.
pub struct WeightedSubsample {
    pub indices: Vec<usize>,
    pub weights: Vec<f32>,
}

/// Draws at most `max_row_count` rows by priority sampling (Duffield, Lund and Thorup, 2007), which
/// always includes rows whose weight exceeds the threshold and gives unbiased weighted sums.
pub fn draw_priority_sample(
    weights: &[f32],
    max_row_count: usize,
    seed: Seed,
) -> WeightedSubsample {
    let mut indices: Vec<usize> = (0..weights.len()).collect();
    let mut threshold = 0.0;
    if weights.len() > max_row_count {
        let mut rng = seed.create_rng();
        let priorities: Vec<f64> =
            weights.iter().map(|&weight| f64::from(weight) / (1.0 - rng.random::<f64>())).collect();
        let (_, first_excluded_index, _) = indices
            .select_nth_unstable_by(max_row_count, |&a, &b| {
                priorities[b].total_cmp(&priorities[a]).then(a.cmp(&b))
            });
        threshold = priorities[*first_excluded_index] as f32;
        indices.truncate(max_row_count);
        indices.sort_unstable();
    }
    let weights = indices.iter().map(|&index| weights[index].max(threshold)).collect();
    WeightedSubsample { indices, weights }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn priority_sample_preserves_weight_estimates() {
        let mut weights = vec![1.0; 10_000];
        weights[77] = 10_000.0;
        let subsample = draw_priority_sample(&weights, 1_000, Seed(1));
        assert_eq!(subsample.indices.len(), 1_000);
        let heavy_index = subsample.indices.binary_search(&77).unwrap();
        assert_eq!(subsample.weights[heavy_index], 10_000.0);
        assert!((subsample.weights.iter().sum::<f32>() / 20_000.0 - 1.0).abs() < 0.05);
    }

    #[test]
    fn weighted_sampling_skips_zero_weights() {
        let mut rng = Seed(1).create_rng();
        assert!((0..100).all(|_| sample_weighted_index(&[0.0, 2.0, 0.0], &mut rng) == Some(1)));
        assert_eq!(sample_weighted_index(&[0.0, 0.0], &mut rng), None);
    }
}
