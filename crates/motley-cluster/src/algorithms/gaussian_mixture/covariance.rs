//! The M step for the numeric columns: estimates each covariance type, and selects one by BIC.

use std::fmt;

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::moments::ComponentStatistics;
use crate::linalg::argmax;
use crate::linalg::whitening::Whitening;

/// Maximum number of factors in a factor-analytic covariance.
const MAX_FACTOR_COUNT: usize = 3;
const FACTOR_ANALYSIS_ITERATIONS: usize = 15;
/// Maximum number of numeric columns for per-component full covariances. With more, BIC never
/// selects them for a table of a few thousand rows.
pub(crate) const MAX_FULL_COVARIANCE_COLUMNS: usize = 12;
/// Prior strength, in rows, with which a component's variance is shrunk toward the pooled variance.
const PRIOR_ROW_COUNT: f64 = 3.0;

/// The covariance structure of the numeric columns within a component.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CovarianceType {
    /// Independent columns. Each column has a common mean and variance, per-component means, or
    /// per-component means and variances.
    Diagonal,
    /// A factor-analytic covariance with the given number of factors, shared by all components
    /// (Lubke and Muthén, 2005).
    Factors(usize),
    /// One unconstrained covariance matrix, shared by all components.
    Tied,
    /// One unconstrained covariance matrix per component.
    Full,
}

/// The covariance types among which BIC selects.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CovarianceCandidates {
    Any,
    Only(CovarianceType),
}

/// The estimated means and covariances of all components.
pub(crate) struct GaussianParameters {
    pub covariance_type: CovarianceType,
    pub means: Vec<Vec<f64>>,
    pub covariances: Vec<Whitening>,
    pub parameter_count: usize,
    /// The negative expected log-likelihood, up to a constant.
    cost: f64,
}

/// Estimates the Gaussian parameters from the moments of the components.
pub(crate) struct CovarianceEstimator<'a> {
    component_weights: Vec<f64>,
    means: Vec<Vec<f64>>,
    /// The statistics of each component, to the order that the covariance types need.
    statistics: &'a [ComponentStatistics],
    pooled_covariance: DMatrix<f64>,
    min_variances: &'a [f64],
    total_weight: f64,
    /// The BIC penalty per parameter, in nats.
    bic_penalty: f64,
}

/// The parameters of one numeric column under a diagonal covariance.
struct ColumnParameters {
    means: Vec<f64>,
    variances: Vec<f64>,
    parameter_count: usize,
    cost: f64,
}

impl<'a> CovarianceEstimator<'a> {
    /// Creates an estimator from the `statistics` of each component and their `pooled_covariance`.
    pub(crate) fn new(
        statistics: &'a [ComponentStatistics],
        pooled_covariance: DMatrix<f64>,
        min_variances: &'a [f64],
        bic_penalty: f64,
    ) -> Self {
        let component_weights = statistics.iter().map(|component| component.weight).collect_vec();
        let means = statistics
            .iter()
            .map(|component| (&component.numeric_sums / component.weight).data.into())
            .collect();
        Self {
            total_weight: component_weights.iter().sum(),
            component_weights,
            means,
            statistics,
            pooled_covariance,
            min_variances,
            bic_penalty,
        }
    }

    /// Estimates each identified type among `allowed_types`, and returns the parameters with the
    /// best BIC.
    pub(crate) fn select_by_bic(&self, allowed_types: CovarianceCandidates) -> GaussianParameters {
        let (k, column_count) = (self.component_weights.len(), self.min_variances.len());
        let is_identified = |covariance_type: &CovarianceType| match *covariance_type {
            CovarianceType::Diagonal => true,
            // Ledermann's bound.
            CovarianceType::Factors(factor_count) => {
                column_count.saturating_sub(factor_count).pow(2) > column_count + factor_count
            }
            CovarianceType::Tied => column_count > 1,
            CovarianceType::Full => {
                (2..=MAX_FULL_COVARIANCE_COLUMNS).contains(&column_count) && k > 1
            }
        };
        let identified_types =
            [CovarianceType::Diagonal, CovarianceType::Tied, CovarianceType::Full].into_iter();
        let identified_types = identified_types
            .chain((1..=MAX_FACTOR_COUNT).map(CovarianceType::Factors))
            .filter(is_identified);
        let mut candidates = match allowed_types {
            CovarianceCandidates::Any => identified_types
                .map(|covariance_type| self.estimate_parameters(covariance_type))
                .collect_vec(),
            CovarianceCandidates::Only(covariance_type) => {
                return self.estimate_parameters(covariance_type);
            }
        };
        let compute_penalized_score = |parameters: &GaussianParameters| {
            -parameters.cost - self.bic_penalty * parameters.parameter_count as f64
        };
        candidates.swap_remove(argmax(candidates.iter().map(compute_penalized_score)))
    }

    fn estimate_parameters(&self, covariance_type: CovarianceType) -> GaussianParameters {
        let (k, column_count) = (self.component_weights.len(), self.min_variances.len());
        let (full_parameter_count, prior_row_count) =
            (column_count * (column_count + 1) / 2, column_count as f64 + 2.0);
        let compute_sample_covariance = |component: &ComponentStatistics| {
            DMatrix::from_fn(column_count, column_count, |a, b| component.compute_covariance(a, b))
        };
        let shrink_to_pooled = |component: &ComponentStatistics| {
            (compute_sample_covariance(component) * component.weight
                + &self.pooled_covariance * prior_row_count)
                / (component.weight + prior_row_count)
        };
        let (covariances, parameter_count) = match covariance_type {
            CovarianceType::Diagonal => return self.estimate_diagonal(),
            CovarianceType::Factors(factor_count) => (
                vec![self.estimate_factor_covariance(factor_count)],
                column_count * (factor_count + 1) - factor_count * (factor_count - 1) / 2,
            ),
            CovarianceType::Tied => (vec![self.pooled_covariance.clone()], full_parameter_count),
            CovarianceType::Full => {
                (self.statistics.iter().map(shrink_to_pooled).collect(), k * full_parameter_count)
            }
        };
        let to_whitening = |covariance| Whitening::from_covariance(covariance, self.min_variances);
        let covariances = covariances.iter().map(to_whitening).collect_vec();
        let cost = match &covariances[..] {
            [tied_covariance] => {
                self.total_weight
                    * tied_covariance.compute_negative_log_likelihood(&self.pooled_covariance)
            }
            component_covariances => izip!(component_covariances, self.statistics)
                .map(|(covariance, component)| {
                    component.weight
                        * covariance
                            .compute_negative_log_likelihood(&compute_sample_covariance(component))
                })
                .sum(),
        };
        let parameter_count = parameter_count + k * column_count;
        GaussianParameters {
            covariance_type,
            means: self.means.clone(),
            covariances,
            parameter_count,
            cost,
        }
    }

    fn estimate_diagonal(&self) -> GaussianParameters {
        let columns = (0..self.min_variances.len())
            .map(|column_index| self.estimate_column(column_index))
            .collect_vec();
        let components = 0..self.component_weights.len();
        let build_covariance =
            |index| Whitening::from_variances(columns.iter().map(|column| column.variances[index]));
        GaussianParameters {
            covariance_type: CovarianceType::Diagonal,
            means: components
                .clone()
                .map(|index| columns.iter().map(|column| column.means[index]).collect())
                .collect(),
            covariances: match columns.iter().all(|column| column.variances.iter().all_equal()) {
                true => vec![build_covariance(0)],
                false => components.map(build_covariance).collect(),
            },
            parameter_count: columns.iter().map(|column| column.parameter_count).sum(),
            cost: columns.iter().map(|column| column.cost).sum(),
        }
    }

    /// Selects by BIC whether the mean and the variance of a column differ between components
    /// (Marbac and Sedki, 2017).
    fn estimate_column(&self, column_index: usize) -> ColumnParameters {
        let (k, component_weights, diagonal_index) =
            (self.component_weights.len(), &self.component_weights, (column_index, column_index));
        let compute_weighted_mean = |values: &[f64]| {
            izip!(values, component_weights).map(|(x, weight)| x * weight).sum::<f64>()
                / self.total_weight
        };
        let means = self.means.iter().map(|means| means[column_index]).collect_vec();
        let overall_mean = compute_weighted_mean(&means);
        let between_variance = compute_weighted_mean(
            &means.iter().map(|mean| (mean - overall_mean) * (mean - overall_mean)).collect_vec(),
        );
        let within_variance = self.pooled_covariance[diagonal_index];
        let sample_variances = self
            .statistics
            .iter()
            .map(|component| component.compute_covariance(column_index, column_index));
        let sample_variances = sample_variances.pad_using(1, |_| within_variance).collect_vec();
        let shrink_to_pooled = |(sample_variance, weight): (&f64, &f64)| {
            (sample_variance * weight + within_variance * PRIOR_ROW_COUNT)
                / (weight + PRIOR_ROW_COUNT)
        };
        let build_candidate = |means: Vec<f64>,
                               observed_variances: &[f64],
                               model_variances: &[f64],
                               parameter_count: usize| {
            let variances = model_variances
                .iter()
                .map(|variance| variance.max(self.min_variances[column_index]))
                .collect_vec();
            let costs =
                izip!(observed_variances, &variances).map(|(observed_variance, model_variance)| {
                    libm::log(*model_variance) + observed_variance / model_variance
                });
            let cost = compute_weighted_mean(&costs.collect_vec()) * self.total_weight / 2.0;
            ColumnParameters { means, variances, parameter_count, cost }
        };
        let (overall_variances, pooled_variances) =
            (vec![within_variance + between_variance; k], vec![within_variance; k]);
        let mut candidates = vec![
            build_candidate(vec![overall_mean; k], &overall_variances, &overall_variances, 2),
            build_candidate(means.clone(), &pooled_variances, &pooled_variances, k + 1),
            build_candidate(
                means,
                &sample_variances,
                &sample_variances.iter().zip(component_weights).map(shrink_to_pooled).collect_vec(),
                2 * k,
            ),
        ];
        let compute_penalized_score = |candidate: &ColumnParameters| {
            -candidate.cost - self.bic_penalty * candidate.parameter_count as f64
        };
        candidates.swap_remove(argmax(candidates.iter().map(compute_penalized_score)))
    }

    /// Fits a factor-analytic covariance by EM (Rubin and Thayer, 1982), initialized from the
    /// columns of a pivoted Cholesky factor.
    fn estimate_factor_covariance(&self, factor_count: usize) -> DMatrix<f64> {
        let (scatter, min_variances) =
            (&self.pooled_covariance, DVector::from_column_slice(self.min_variances));
        let (variances, mut residual) = (scatter.diagonal().sup(&min_variances), scatter.clone());
        let mut loadings = DMatrix::zeros(min_variances.len(), factor_count);
        for factor in 0..factor_count {
            let residual_variances = residual.diagonal().sup(&min_variances);
            let compute_explained_variance = |index: usize| {
                residual.column(index).component_div(&variances).dot(&residual.column(index))
                    / residual_variances[index]
            };
            let pivot = argmax((0..min_variances.len()).map(compute_explained_variance));
            // The factor 0.9 leaves the pivot column a positive unique variance.
            let loading = residual.column(pivot) * (0.9 / residual_variances[pivot].sqrt());
            residual -= &loading * loading.transpose();
            loadings.set_column(factor, &loading);
        }
        let mut uniquenesses = residual.diagonal().sup(&min_variances);
        for _ in 0..FACTOR_ANALYSIS_ITERATIONS {
            let scaled_loadings =
                DMatrix::from_fn(factor_count, min_variances.len(), |factor, index| {
                    loadings[(index, factor)] / uniquenesses[index]
                });
            let precision =
                DMatrix::identity(factor_count, factor_count) + &scaled_loadings * &loadings;
            let Some(posterior_covariance) = precision.try_inverse() else { break };
            let regression = &posterior_covariance * scaled_loadings;
            let cross_moments = scatter * regression.transpose();
            let Some(inverse) = (posterior_covariance + regression * &cross_moments).try_inverse()
            else {
                break;
            };
            loadings = &cross_moments * inverse;
            uniquenesses = (scatter.diagonal()
                - loadings.component_mul(&cross_moments).column_sum())
            .sup(&min_variances);
        }
        &loadings * loadings.transpose() + DMatrix::from_diagonal(&uniquenesses)
    }
}

impl fmt::Display for CovarianceType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Diagonal => formatter.write_str("diagonal"),
            Self::Factors(factor_count) => write!(formatter, "{factor_count}-factor"),
            Self::Tied => formatter.write_str("shared"),
            Self::Full => formatter.write_str("own"),
        }
    }
}
