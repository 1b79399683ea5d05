//! Cluster-wise stability (Hennig, 2007): how well each cluster is recovered in resamples.
//!
//! Cost: one fit per resample.

use rand::RngExt;

use super::CrossTabulation;
use crate::labels::Label;
use crate::linalg::sum_as_f64;
use crate::random::{Seed, WeightedSubsample};

/// Minimum mean Jaccard index for Hennig's grade "doubtful".
pub const MIN_DOUBTFUL_JACCARD: f64 = 0.6;
/// Minimum mean Jaccard index for Hennig's grade "stable".
pub const MIN_STABLE_JACCARD: f64 = 0.75;
/// Minimum mean Jaccard index for Hennig's grade "highly stable".
pub const MIN_VERY_STABLE_JACCARD: f64 = 0.85;
/// A grade is certain once the mean is this many standard errors from every grade threshold.
const MIN_GRADE_MARGIN_Z_SCORE: f64 = 2.5;
/// Probability that a row is included in a resample.
const INCLUSION_PROBABILITY: f32 = 2.0 / 3.0;
/// A table with fewer rows has the higher probability below. Two thirds of it would lack whole clusters.
const SMALL_TABLE_ROW_COUNT: f64 = 30.0;
const SMALL_TABLE_INCLUSION_PROBABILITY: f32 = 0.85;
/// Maximum number of Bernoulli trials per unique row. A higher frequency is scaled proportionally,
/// to bound the run time.
const MAX_TRIALS_PER_ROW: f32 = 30.0;

/// Draws a subsample without replacement from unique rows with the given `weights` and
/// `frequencies`. Sampling with replacement would create duplicates, which resemble cluster
/// structure.
pub fn draw_resample(weights: &[f32], frequencies: &[f32], seed: Seed) -> WeightedSubsample {
    let mut rng = seed.create_rng();
    let probability = match sum_as_f64(frequencies) < SMALL_TABLE_ROW_COUNT {
        true => SMALL_TABLE_INCLUSION_PROBABILITY,
        false => INCLUSION_PROBABILITY,
    };
    let draw_weight = |(&weight, frequency): (&f32, &f32)| {
        let trial_count = frequency.ceil().min(MAX_TRIALS_PER_ROW);
        let included_count =
            (0..trial_count as usize).filter(|_| rng.random::<f32>() < probability).count();
        weight * included_count as f32 / trial_count
    };
    let resampled_weights = weights.iter().zip(frequencies).map(draw_weight).enumerate();
    let (indices, weights) = resampled_weights.filter(|&(_, weight)| weight > 0.0).unzip();
    WeightedSubsample { indices, weights }
}

/// Returns, for each cluster of `original_labels`, its highest Jaccard index with a cluster of
/// `resample_labels`, or `None` if it has no rows. The result ends at the last cluster that has
/// rows.
pub fn compute_recovery(
    original_labels: &[Label],
    resample_labels: &[Label],
    weights: &[f32],
) -> Vec<Option<f64>> {
    let find_max_overlap = |overlaps: &Vec<f64>| {
        overlaps.iter().copied().filter(|&overlap| overlap > 0.0).reduce(f64::max)
    };
    CrossTabulation::from_labels(original_labels, resample_labels, weights)
        .compute_jaccard_matrix()
        .iter()
        .map(find_max_overlap)
        .collect()
}

/// Returns the mean of each cluster's `recoveries` over the resamples in which it has rows, or 0 if
/// there are none.
pub fn compute_stability<'a>(
    cluster_count: usize,
    recoveries: impl Iterator<Item = &'a [Option<f64>]> + Clone,
) -> Vec<f64> {
    let compute_mean_recovery = |cluster: usize| {
        let overlaps = recoveries.clone().filter_map(|recovery| *recovery.get(cluster)?);
        overlaps.clone().fold(0.0, |sum, overlap| sum + overlap) / overlaps.count().max(1) as f64
    };
    (0..cluster_count).map(compute_mean_recovery).collect()
}

/// Returns whether further resamples are unlikely to change the stability grade of any cluster.
pub fn is_stability_grade_conclusive<'a>(
    cluster_count: usize,
    recoveries: impl Iterator<Item = &'a [Option<f64>]> + Clone,
) -> bool {
    let is_certain = |(cluster, mean): (usize, f64)| {
        let overlaps = recoveries.clone().filter_map(|recovery| *recovery.get(cluster)?);
        let count = overlaps.clone().count() as f64;
        let sum_of_squares: f64 = overlaps.map(|overlap| (overlap - mean) * (overlap - mean)).sum();
        let standard_error = (sum_of_squares / (count * (count - 1.0)).max(1.0)).sqrt();
        [MIN_DOUBTFUL_JACCARD, MIN_STABLE_JACCARD, MIN_VERY_STABLE_JACCARD]
            .iter()
            .all(|threshold| (mean - threshold).abs() >= MIN_GRADE_MARGIN_Z_SCORE * standard_error)
    };
    compute_stability(cluster_count, recoveries.clone()).into_iter().enumerate().all(is_certain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resample_keeps_two_thirds_of_total_weight() {
        let subsample = draw_resample(&[1.0; 9_000], &[1.0; 9_000], Seed(1));
        assert!(
            subsample.indices.len().abs_diff(6_000) < 150
                && subsample.weights.iter().all(|&weight| weight == 1.0)
        );
        let duplicates = draw_resample(&[90.0; 100], &[90.0; 100], Seed(1));
        assert!(
            duplicates.indices.len() == 100
                && (sum_as_f64(&duplicates.weights) - 6_000.0).abs() < 250.0
        );
    }

    #[test]
    fn resample_never_splits_weight_of_single_row() {
        let subsample = draw_resample(&[90.0; 900], &[1.0; 900], Seed(1));
        assert!(
            subsample.indices.len().abs_diff(600) < 50
                && subsample.weights.iter().all(|&weight| weight == 90.0)
        );
    }

    #[test]
    fn stability_grade_is_conclusive_at_low_standard_error() {
        let is_certain = |pair: [f64; 2], repeat_count: usize| {
            let recoveries = pair.map(|overlap| [Some(overlap)]).repeat(repeat_count);
            is_stability_grade_conclusive(1, recoveries.iter().map(|recovery| &recovery[..]))
        };
        // The standard errors are 0.038 and 0.018, and the nearest grade threshold is 0.05 from the
        // mean.
        assert!(
            !is_certain([0.7, 0.9], 4) && is_certain([0.7, 0.9], 16) && is_certain([0.2, 0.4], 4)
        );
    }

    #[test]
    fn stability_ignores_resamples_without_the_cluster() {
        let partial_recovery = compute_recovery(&[0, 0, 0, 0, 2], &[0, 0, 0, 1, 1], &[1.0; 5]);
        assert_eq!(partial_recovery, [Some(0.75), None, Some(0.5)]);
        let full_recovery = compute_recovery(&[0, 1], &[1, 0], &[1.0; 2]);
        assert_eq!(
            compute_stability(4, [&partial_recovery[..], &full_recovery].into_iter()),
            [0.875, 1.0, 0.5, 0.0]
        );
    }
}
