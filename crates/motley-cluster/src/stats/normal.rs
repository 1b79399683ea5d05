//! The standard normal distribution.

use std::f64::consts::TAU;

use distrs::Normal;
use rand::RngExt;

use crate::random::RandomGenerator;

/// The critical z-score of a two-sided 95% confidence interval.
pub const Z_95: f64 = 1.959_963_984_540_054;
/// Draws a standard normal variate with the Box–Muller transform.
pub fn sample_standard_normal(rng: &mut RandomGenerator) -> f64 {
    let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
    radius * libm::cos(TAU * rng.random::<f64>())
}

/// Returns the z-score whose cumulative probability is `probability`, limited to the interval from
/// −8 to 8.
pub fn compute_normal_quantile(probability: f64) -> f64 {
    Normal::ppf(probability.clamp(0.0, 1.0), 0.0, 1.0).clamp(-8.0, 8.0)
}

/// Returns the probability that a standard normal variable is below `z_score`.
pub(crate) fn compute_normal_cdf(z_score: f64) -> f64 {
    Normal::cdf(z_score, 0.0, 1.0)
}

/// Returns the density of the standard normal distribution at `z_score`.
pub(crate) fn compute_normal_density(z_score: f64) -> f64 {
    Normal::pdf(z_score, 0.0, 1.0)
}

/// Cuts the standard normal distribution into intervals whose probabilities are proportional to the
/// positive `weights`, and returns the mean of each interval.
pub(crate) fn compute_normal_scores(weights: &[f64]) -> Vec<f32> {
    let total_weight: f64 = weights.iter().sum();
    let (mut cumulative_probability, mut lower_density) = (0.0, 0.0);
    let compute_interval_mean = |weight: &f64| {
        let probability = weight / total_weight;
        cumulative_probability += probability;
        let upper_density = compute_normal_density(compute_normal_quantile(cumulative_probability));
        ((std::mem::replace(&mut lower_density, upper_density) - upper_density) / probability)
            as f32
    };
    weights.iter().map(compute_interval_mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_quantiles_match_reference_values() {
        for (probability, z_score) in [(0.5, 0.0), (0.975, 1.959_964), (0.001, -3.090_232)] {
            assert!((compute_normal_quantile(probability) - z_score).abs() < 1e-5);
        }
    }
}
