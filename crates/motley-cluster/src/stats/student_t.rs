//! Student's t distribution.

use distrs::StudentsT;

use super::f_distribution::FStatistic;

/// Returns the 0.975 quantile for `degrees_of_freedom`, which must be at least 1.
pub fn compute_t_critical_value(degrees_of_freedom: f64) -> f64 {
    StudentsT::ppf(0.975, degrees_of_freedom)
}

/// Returns the probability of a value above `statistic`. The square of t has the F distribution; the
/// `cdf` of `distrs` overflows for some arguments.
pub(crate) fn compute_upper_tail(statistic: f64, degrees_of_freedom: f64) -> f64 {
    let squared = FStatistic {
        statistic: statistic * statistic,
        numerator_df: 1.0,
        denominator_df: degrees_of_freedom,
    };
    let tail = squared.compute_p_value() / 2.0;
    if statistic > 0.0 { tail } else { 1.0 - tail }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_match_reference_values() {
        for (degrees_of_freedom, expected) in
            [(1.0, 12.7062), (4.0, 2.7764), (5.0, 2.5706), (10.0, 2.2281), (100.0, 1.9840)]
        {
            assert!((compute_t_critical_value(degrees_of_freedom) - expected).abs() < 5e-4);
        }
    }
}
