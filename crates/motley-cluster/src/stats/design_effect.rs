//! Design effects of sampling weights, by Taylor linearization (Binder, 1983), for rows that were
//! drawn independently, without strata or primary sampling units.
//!
//! With weights w and residuals e, the linearized variance of a weighted mean is Σw²e² / (Σw)². That
//! is the population variance Σwe² / Σw over the effective sample size Σw · Σwe² / Σw²e². The tests
//! take the effective size from each cluster, and the population variance from all rows, as the null
//! hypothesis allows. A cluster's own variance is zero when it has no case of a rare value, so a
//! Wald test would reject far too often for small clusters.

use std::iter::Sum;
use std::ops::{Add, Sub};

/// Σw and Σw² over a set of rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct WeightSums {
    pub(crate) sum: f64,
    pub(crate) sum_of_squares: f64,
}

impl WeightSums {
    /// Returns the sums for a single row of the given `weight`.
    pub fn from_weight(weight: f64) -> Self {
        Self { sum: weight, sum_of_squares: weight * weight }
    }

    /// Returns Σw² / Σw, the weight that is equivalent to one observation.
    pub(crate) fn compute_effective_weight(self) -> f64 {
        self.sum_of_squares / self.sum
    }

    /// Returns Kish's (1965) effective sample size, which assumes that weights are independent of
    /// values.
    pub fn compute_kish_size(self) -> f64 {
        self.sum / self.compute_effective_weight()
    }

    fn scale_by(self, factor: f64) -> Self {
        Self { sum: factor * self.sum, sum_of_squares: factor * self.sum_of_squares }
    }
}

impl Add for WeightSums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            sum_of_squares: self.sum_of_squares + other.sum_of_squares,
        }
    }
}

impl Sub for WeightSums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other.scale_by(-1.0)
    }
}

impl Sum for WeightSums {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

/// The weighted sums of the residuals e of a set of rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResidualSums {
    weights: WeightSums,
    /// Σwe.
    residual_sum: f64,
    /// Σwe² and Σw²e².
    squared_residuals: WeightSums,
}

impl ResidualSums {
    /// Returns the sums for rows that all have the same `residual`.
    pub fn new(residual: f64, weights: WeightSums) -> Self {
        Self {
            weights,
            residual_sum: weights.sum * residual,
            squared_residuals: weights.scale_by(residual * residual),
        }
    }

    /// Returns the sums for an indicator that is 1 for `cases` among the `total` rows, centered on
    /// `proportion`.
    pub fn from_indicator(cases: WeightSums, total: WeightSums, proportion: f64) -> Self {
        Self::new(1.0 - proportion, cases) + Self::new(-proportion, total - cases)
    }

    /// Returns the weighted mean residual.
    fn compute_mean(self) -> f64 {
        self.residual_sum / self.weights.sum
    }

    /// Returns the weighted mean squared residual, Σwe² / Σw.
    pub fn compute_mean_square(self) -> f64 {
        self.squared_residuals.sum / self.weights.sum
    }

    /// Returns Σw²e² / Σwe², the weight that is equivalent to one observation, or Σw² / Σw if every
    /// residual is zero.
    pub(crate) fn compute_effective_weight(self) -> f64 {
        let WeightSums { sum, sum_of_squares } = self.squared_residuals;
        let has_residuals = sum > 0.0 && sum_of_squares > 0.0;
        if has_residuals { self.squared_residuals } else { self.weights }.compute_effective_weight()
    }

    /// Returns the size of a simple random sample whose mean has the same variance. For equal
    /// weights, it is the row count.
    pub fn compute_effective_size(self) -> f64 {
        self.weights.sum / self.compute_effective_weight()
    }
}

impl Add for ResidualSums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            weights: self.weights + other.weights,
            residual_sum: self.residual_sum + other.residual_sum,
            squared_residuals: self.squared_residuals + other.squared_residuals,
        }
    }
}

impl Sum for ResidualSums {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

/// Returns the χ² statistic, on `clusters.len() − 1` degrees of freedom, for the hypothesis that
/// all `clusters` have the same mean. Residuals must be centered on the mean of all `row_count`
/// rows. For equally weighted mid-ranks it is the tie-corrected Kruskal–Wallis statistic.
pub fn compute_homogeneity_statistic(clusters: &[ResidualSums], row_count: usize) -> f64 {
    let total: ResidualSums = clusters.iter().copied().sum();
    let variance = total.compute_mean_square() * row_count as f64 / (row_count - 1) as f64;
    let means = clusters.iter().map(|sums| (sums.compute_effective_size(), sums.compute_mean()));
    let total_size: f64 = means.clone().map(|(size, _)| size).sum();
    let pooled_mean = means.clone().map(|(size, mean)| size * mean).sum::<f64>() / total_size;
    means.map(|(size, mean)| size * (mean - pooled_mean) * (mean - pooled_mean)).sum::<f64>()
        / variance
}

/// Returns the z-score of each cluster's mean against the mean of all other rows, or NaN for an
/// empty cluster. Residuals must be centered on the mean of all rows.
pub fn compute_contrast_z_scores(clusters: &[ResidualSums]) -> Vec<f64> {
    let total: ResidualSums = clusters.iter().copied().sum();
    let compute_z_score = |cluster: &ResidualSums| {
        let complement = ResidualSums {
            weights: total.weights - cluster.weights,
            residual_sum: total.residual_sum - cluster.residual_sum,
            squared_residuals: total.squared_residuals - cluster.squared_residuals,
        };
        let variance = total.compute_mean_square()
            * (1.0 / cluster.compute_effective_size() + 1.0 / complement.compute_effective_size());
        (cluster.compute_mean() - complement.compute_mean()) / variance.sqrt()
    };
    clusters.iter().map(compute_z_score).collect()
}
