//! The upper tail of the F distribution, for fractional degrees of freedom.

use serde::{Deserialize, Serialize};

const MAX_ITERATIONS: usize = 10_000;
const CONVERGENCE_TOLERANCE: f64 = 1e-14;

/// An F statistic and its degrees of freedom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FStatistic {
    pub statistic: f64,
    pub numerator_df: f64,
    pub denominator_df: f64,
}

impl FStatistic {
    /// Returns the upper-tail probability of the statistic (Abramowitz and Stegun, 26.6.2).
    pub fn compute_p_value(self) -> f64 {
        let (a, b) = (self.denominator_df / 2.0, self.numerator_df / 2.0);
        let x = a / (a + b * self.statistic);
        // The continued fraction converges quickly only on this side of the mean.
        if x < (a + 1.0) / (a + b + 2.0) {
            compute_incomplete_beta(x, a, b)
        } else {
            1.0 - compute_incomplete_beta(1.0 - x, b, a)
        }
    }
}

/// Computes the regularized incomplete beta function Iₓ(a, b) from the continued fraction of
/// Abramowitz and Stegun, 26.5.8, with Lentz's method.
fn compute_incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    let prefactor = libm::exp(a * libm::log(x) + b * libm::log1p(-x) - log_beta) / a;
    let (mut fraction, mut numerator_ratio, mut denominator_ratio) = (1.0, 1.0, 0.0);
    for index in 1..=MAX_ITERATIONS {
        let m = (index / 2) as f64;
        let coefficient = if index % 2 == 0 {
            m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m))
        } else {
            -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0))
        };
        numerator_ratio = 1.0 + coefficient / numerator_ratio;
        denominator_ratio = 1.0 / (1.0 + coefficient * denominator_ratio);
        fraction *= numerator_ratio * denominator_ratio;
        if (numerator_ratio * denominator_ratio - 1.0).abs() < CONVERGENCE_TOLERANCE {
            break;
        }
    }
    prefactor / fraction
}
