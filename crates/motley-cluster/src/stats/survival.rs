//! The Kaplan–Meier (1958) estimator and the log-rank test (Mantel, 1966).
//!
//! Weights are sampling weights, and all variances are design-based.
//!
//! Cost: O(n) for a curve of n sorted observations, and O(n·k²) for the test of k clusters.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::linalg::whitening::Whitening;
use crate::stats::chi_square::ChiSquareStatistic;
use crate::stats::design_effect::{ResidualSums, WeightSums};
use crate::stats::normal::Z_95;

/// The lower bound of a cluster's variance given the other clusters', relative to its marginal variance.
const MIN_RELATIVE_VARIANCE: f64 = 1e-12;

/// The follow-up time of one row, and whether it ended in the event or was censored.
#[derive(Clone, Copy)]
pub struct SurvivalObservation {
    pub time: f64,
    pub has_event: bool,
    pub weight: f64,
    pub cluster: usize,
}

/// One step of a survival curve, from an event time until the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SurvivalStep {
    pub time: f64,
    pub survival_probability: f64,
    /// The 95% confidence interval, on the log–log scale. The variance is linearized, and equals
    /// Greenwood's for equal weights.
    pub confidence_interval: [f64; 2],
    /// The unweighted number of rows at risk. `event_count` is also unweighted.
    pub at_risk_count: usize,
    pub event_count: usize,
}

/// Computes the Kaplan–Meier curve of `observations`, which must be sorted by time.
///
/// The variance of log S(t) is the sum of the rows' squared influences (the infinitesimal
/// jackknife). With Y the weight at risk and d the weight of the events, a row's influence is its
/// weight times Σ d / (Y(Y − d)) over the times up to t at which it is at risk, minus 1 / (Y − d)
/// at its event time.
pub fn compute_kaplan_meier(observations: &[SurvivalObservation]) -> Vec<SurvivalStep> {
    // Summing from the end avoids cancellation in the small risk sets there.
    let mut later_weights = Vec::new();
    split_by_time(observations).rev().fold(
        WeightSums::default(),
        |later_weight_sums, tied_observations| {
            later_weights.push(later_weight_sums);
            later_weight_sums + sum_weights(tied_observations.iter())
        },
    );
    let (mut steps, mut at_risk_count, mut survival) = (Vec::new(), observations.len(), 1.0);
    let (mut greenwood_sum, mut exited_variance) = (0.0, 0.0);
    for (tied_observations, &later_weight_sums) in
        split_by_time(observations).zip(later_weights.iter().rev())
    {
        let events = tied_observations.iter().filter(|observation| observation.has_event);
        let (event_count, event_weights) = (events.clone().count(), sum_weights(events));
        let censored_weights =
            sum_weights(tied_observations.iter().filter(|observation| !observation.has_event));
        if event_count > 0 {
            let survivor_weights = later_weight_sums + censored_weights;
            let weight_at_risk = survivor_weights.sum + event_weights.sum;
            survival *= 1.0 - event_weights.sum / weight_at_risk;
            greenwood_sum += event_weights.sum / (weight_at_risk * survivor_weights.sum);
            let event_influence = greenwood_sum - 1.0 / survivor_weights.sum;
            exited_variance += event_weights.sum_of_squares * event_influence * event_influence;
            let variance =
                exited_variance + survivor_weights.sum_of_squares * greenwood_sum * greenwood_sum;
            let half_width = Z_95 * variance.sqrt() / libm::log(survival);
            let compute_limit = |sign: f64| {
                if survival > 0.0 { libm::pow(survival, libm::exp(sign * half_width)) } else { 0.0 }
            };
            steps.push(SurvivalStep {
                time: tied_observations[0].time,
                survival_probability: survival,
                confidence_interval: [-1.0, 1.0].map(compute_limit),
                at_risk_count,
                event_count,
            });
        }
        exited_variance += censored_weights.sum_of_squares * greenwood_sum * greenwood_sum;
        at_risk_count -= tied_observations.len();
    }
    steps
}

/// Computes the log-rank statistic of `observations`, which must be sorted by time. Returns `None`
/// unless two of the `cluster_count` clusters were at risk at some event.
///
/// Each cluster's term of the hypergeometric covariance is multiplied by its effective weight.
/// Under the null hypothesis this estimates the sandwich covariance of Lin and Wei (1989), but it
/// does not vanish for a cluster with no events. For equal weights it is the ordinary log-rank
/// test.
pub fn compute_log_rank_test(
    observations: &[SurvivalObservation],
    cluster_count: usize,
) -> Option<ChiSquareStatistic> {
    let effective_weights = compute_effective_weights(observations, cluster_count);
    let (mut weights_at_risk, mut count_at_risk) = (DVector::<f64>::zeros(cluster_count), 0.0);
    let mut observed_minus_expected = DVector::<f64>::zeros(cluster_count);
    let mut covariance = DMatrix::<f64>::zeros(cluster_count, cluster_count);
    for tied_observations in split_by_time(observations).rev() {
        let (mut event_weight, mut has_survivors) = (0.0, count_at_risk > 0.0);
        for observation in tied_observations {
            weights_at_risk[observation.cluster] += observation.weight;
            count_at_risk += 1.0;
            if observation.has_event {
                observed_minus_expected[observation.cluster] += observation.weight;
                event_weight += observation.weight;
            } else {
                has_survivors = true;
            }
        }
        if event_weight == 0.0 {
            continue;
        }
        let total_weight = weights_at_risk.sum();
        let proportions = &weights_at_risk / total_weight;
        observed_minus_expected -= &proportions * event_weight;
        if !has_survivors {
            continue;
        }
        let event_variance = event_weight * (1.0 - event_weight / total_weight) * count_at_risk
            / (count_at_risk - 1.0);
        // Σ scaled_proportions[g] · (e_g − proportions)(e_g − proportions)' over the clusters g,
        // expanded.
        let scaled_proportions = proportions.component_mul(&effective_weights);
        let scaled_sum = scaled_proportions.sum();
        for (a, b) in (0..cluster_count).cartesian_product(0..cluster_count) {
            covariance[(a, b)] += event_variance
                * (scaled_proportions[a] * (f64::from(a == b) - proportions[b])
                    + proportions[a] * (scaled_sum * proportions[b] - scaled_proportions[b]));
        }
    }
    // The differences add up to zero, so one cluster is omitted.
    let tested_clusters = (0..cluster_count).filter(|&index| covariance[(index, index)] > 0.0);
    let tested_clusters = tested_clusters.skip(1).collect_vec();
    let covariance: DMatrix<f64> =
        covariance.select_rows(&tested_clusters).select_columns(&tested_clusters);
    let min_variances = covariance.diagonal() * MIN_RELATIVE_VARIANCE;
    let mut z_scores = vec![0.0; tested_clusters.len()];
    Whitening::from_covariance(&covariance, min_variances.as_slice()).whiten_values(
        observed_minus_expected.select_rows(&tested_clusters).as_slice(),
        &mut z_scores,
    );
    let statistic = z_scores.iter().map(|z_score| z_score * z_score).sum();
    (!tested_clusters.is_empty())
        .then_some(ChiSquareStatistic { statistic, degrees_of_freedom: tested_clusters.len() })
}

/// For each cluster, Σw²r² / Σwr² over its rows, where r is the score residual of the cluster's
/// indicator in a Cox model under the null hypothesis. It is 0 for an empty cluster.
fn compute_effective_weights(
    observations: &[SurvivalObservation],
    cluster_count: usize,
) -> DVector<f64> {
    let mut weights_at_risk = vec![0.0; cluster_count];
    for observation in observations {
        weights_at_risk[observation.cluster] += observation.weight;
    }
    let mut compensators = vec![0.0; cluster_count];
    let mut residuals = vec![None::<ResidualSums>; cluster_count];
    for tied_observations in split_by_time(observations) {
        // The subtractions below can round a very small remainder to zero.
        let total_weight =
            weights_at_risk.iter().sum::<f64>().max(sum_weights(tied_observations.iter()).sum);
        let hazard =
            sum_weights(tied_observations.iter().filter(|observation| observation.has_event)).sum
                / total_weight;
        for (compensator, weight) in compensators.iter_mut().zip(&weights_at_risk) {
            *compensator += hazard * (1.0 - weight / total_weight);
        }
        for observation in tied_observations {
            let score = 1.0 - weights_at_risk[observation.cluster] / total_weight;
            let residual =
                f64::from(observation.has_event) * score - compensators[observation.cluster];
            let sums = residuals[observation.cluster].get_or_insert_default();
            *sums =
                *sums + ResidualSums::new(residual, WeightSums::from_weight(observation.weight));
        }
        for observation in tied_observations {
            weights_at_risk[observation.cluster] -= observation.weight;
        }
    }
    let weights =
        residuals.iter().map(|sums| sums.map_or(0.0, ResidualSums::compute_effective_weight));
    DVector::from_iterator(cluster_count, weights)
}

fn split_by_time(
    observations: &[SurvivalObservation],
) -> impl DoubleEndedIterator<Item = &[SurvivalObservation]> {
    observations.chunk_by(|a, b| a.time == b.time)
}

fn sum_weights<'a>(observations: impl Iterator<Item = &'a SurvivalObservation>) -> WeightSums {
    observations.map(|observation| WeightSums::from_weight(observation.weight)).sum()
}
