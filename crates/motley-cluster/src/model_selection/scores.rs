//! The fit statistics that are reported for a mixture.

use serde::{Deserialize, Serialize};

use super::MixtureEstimate;
use crate::algorithms::gaussian_mixture::{GaussianFit, PosteriorEvaluator};
use crate::linalg::sum_as_f64;
use crate::preprocessing::Sample;
use crate::stats::information::compute_total_entropy;

/// The likelihood and the entropy statistic of a mixture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixtureScores {
    /// The total log-likelihood of all rows.
    pub log_likelihood: f64,
    pub parameter_count: f64,
    pub sample_size: f64,
    /// 1 − H / (n ln k) (Ramaswamy and others, 1993), where H is the total entropy of the n rows'
    /// posterior probabilities. It is 1 if every row is certain, and `None` for one component.
    pub entropy: Option<f64>,
}

impl MixtureScores {
    /// Computes the scores of `fit`, which must have been fitted to `transformed_sample`.
    /// `log_jacobian` converts its log-likelihood to the columns' original units.
    pub(super) fn new(fit: &GaussianFit, transformed_sample: &Sample, log_jacobian: f64) -> Self {
        let Sample { rows, weights, .. } = transformed_sample;
        let mut posterior = PosteriorEvaluator::new(&fit.mixture);
        let compute_row_entropy = |(row, &weight): (&[f32], &f32)| {
            posterior.compute_responsibilities(row);
            f64::from(weight) * compute_total_entropy(&posterior.responsibilities)
        };
        let entropy_sum: f64 = rows.iter().zip(weights).map(compute_row_entropy).sum();
        let mean_entropy = entropy_sum / sum_as_f64(weights);
        let entropy = Self::normalize_entropy(mean_entropy, fit.component_count());
        Self { entropy, ..Self::from_likelihood(fit, log_jacobian) }
    }

    /// Returns the scores of `fit` without the entropy, which needs a pass over the rows.
    pub(crate) fn from_likelihood(fit: &GaussianFit, log_jacobian: f64) -> Self {
        let GaussianFit { log_likelihood, parameter_count, sample_size, .. } = *fit;
        Self {
            log_likelihood: log_likelihood + log_jacobian,
            parameter_count,
            sample_size,
            entropy: None,
        }
    }

    /// Converts the `mean_entropy` of the rows' posterior probabilities of `k` components, in nats, to
    /// [`Self::entropy`].
    pub(super) fn normalize_entropy(mean_entropy: f64, k: usize) -> Option<f64> {
        (k > 1).then(|| (1.0 - mean_entropy / libm::log(k as f64)).clamp(0.0, 1.0))
    }

    /// Computes Akaike's information criterion. Lower is better, as for the two below.
    pub fn compute_aic(self) -> f64 {
        self.compute_criterion(2.0)
    }

    /// Computes the Bayesian information criterion.
    pub fn compute_bic(self) -> f64 {
        self.compute_criterion(libm::log(self.sample_size))
    }

    /// Computes the sample-size-adjusted BIC (Sclove, 1987).
    pub fn compute_sabic(self) -> f64 {
        self.compute_criterion(libm::log((self.sample_size + 2.0) / 24.0))
    }

    fn compute_criterion(self, penalty: f64) -> f64 {
        self.parameter_count * penalty - 2.0 * self.log_likelihood
    }

    /// Computes the scores of `estimate`, which must have been fitted to `sample`.
    pub fn from_estimate(estimate: &MixtureEstimate, sample: &Sample) -> Self {
        let MixtureEstimate { features, fit } = estimate;
        let transformed_sample = features.transform(&sample.with_frequency_weights());
        Self::new(fit, &transformed_sample, features.compute_log_jacobian(sample))
    }
}
