//! The upper tail of the chi-square distribution.

use serde::{Deserialize, Serialize};

/// A chi-square statistic and its degrees of freedom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChiSquareStatistic {
    pub statistic: f64,
    pub degrees_of_freedom: usize,
}

impl ChiSquareStatistic {
    /// Returns the upper-tail probability of the statistic (Abramowitz and Stegun, 26.4.4 and
    /// 26.4.5).
    pub fn compute_p_value(self) -> f64 {
        let half_statistic = (self.statistic / 2.0).max(f64::MIN_POSITIVE);
        let (erfc_term, first_power) = match self.degrees_of_freedom % 2 {
            0 => (0.0, 0.0),
            _ => (libm::erfc(half_statistic.sqrt()), 0.5),
        };
        let compute_term = |term_index: usize| {
            let power = first_power + term_index as f64;
            libm::exp(
                power * libm::log(half_statistic) - half_statistic - libm::lgamma(power + 1.0),
            )
        };
        (erfc_term + (0..self.degrees_of_freedom / 2).map(compute_term).sum::<f64>()).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chi_square_p_values_match_reference_values() {
        for (statistic, degrees_of_freedom, expected) in [
            (3.841_459, 1, 0.05),
            (9.210_340, 2, 0.01),
            (20.515_006, 5, 0.001),
            (124.342_113, 100, 0.05),
            (0.0, 4, 1.0),
        ] {
            assert!(
                (ChiSquareStatistic { statistic, degrees_of_freedom }.compute_p_value() - expected)
                    .abs()
                    < 1e-7
            );
        }
    }
}
