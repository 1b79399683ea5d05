//! Fits a Gaussian–multinomial mixture by expectation–maximization (Dempster, Laird and Rubin,
//! 1977).

use serde::{Deserialize, Serialize};

use super::blocks::BlockedRows;
use super::covariance::{
    CovarianceCandidates, CovarianceEstimator, CovarianceType, MAX_FULL_COVARIANCE_COLUMNS,
};
use super::moments::{ComponentStatistics, MixtureMoments, MomentOrder};
use super::posterior::MIN_RESPONSIBILITY;
use super::{Component, GaussianMixture, PosteriorEvaluator};
use crate::labels::{Label, count_clusters};
use crate::linalg::matrix::Matrix;
use crate::linalg::whitening::Whitening;
use crate::linalg::{add_scaled, sum_as_f64};
use crate::stats::information::compute_total_entropy;

/// Convergence threshold on the change of the BIC-penalized log-likelihood per iteration, in nats
/// per row.
const CONVERGENCE_TOLERANCE: f64 = 2e-4;
/// A component whose weight falls below this many rows is removed.
const MIN_ROWS_PER_COMPONENT: f64 = 2.5;
/// Number of iterations between selections of the covariance type.
const COVARIANCE_SELECTION_INTERVAL: usize = 3;

/// Fits mixtures to a fixed set of weighted rows: standardized numeric columns followed by
/// categorical codes.
pub(crate) struct MixtureEstimator<'a> {
    pub rows: &'a Matrix,
    /// The row weights, which sum to `sample_size`.
    pub weights: &'a [f32],
    /// The lower bound on each numeric column's variance. The single-precision E step is inaccurate
    /// at 10⁻⁶.
    min_variances: &'a [f64],
    parents: &'a [ParentModel],
    /// The weight of each level of each categorical column.
    level_weights: Vec<Vec<f64>>,
    sample_size: f64,
    blocks: BlockedRows,
}

/// The result of the M step for the categorical columns.
struct CategoricalParameters {
    pub log_odds: Vec<Vec<Vec<f64>>>,
    /// The part of the log-likelihood that does not depend on a row's component.
    pub log_likelihood: f64,
    pub parameter_count: f64,
}

/// The baseline model of a categorical column: its dependence on the one other column that predicts
/// it best. The components must improve on this baseline, so that two merely associated columns do
/// not produce clusters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParentModel {
    /// The number of levels of the categorical column itself.
    pub level_count: usize,
    /// The bias-corrected mutual information with the parent column, in nats per row.
    pub gain: f64,
    pub parameter_count: f64,
}

/// A fitted mixture, with the quantities that its BIC needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaussianFit {
    pub(crate) mixture: GaussianMixture,
    pub(crate) covariance_type: CovarianceType,
    /// The total log-likelihood of all rows.
    pub(crate) log_likelihood: f64,
    pub(crate) parameter_count: f64,
    /// The n of BIC: the total weight of the rows.
    pub(crate) sample_size: f64,
}

impl GaussianFit {
    /// Returns the number of components.
    pub fn component_count(&self) -> usize {
        self.mixture.component_count()
    }

    /// Computes the Bayesian information criterion (Schwarz, 1978). Lower is better.
    pub fn compute_bic(&self) -> f64 {
        self.parameter_count * libm::log(self.sample_size) - 2.0 * self.log_likelihood
    }

    /// Returns the improvement in BIC over `other`, which must be fitted to the same rows, in nats
    /// per row.
    pub(crate) fn compute_gain_over(&self, other: &Self) -> f64 {
        (other.compute_bic() - self.compute_bic()) / 2.0 / self.sample_size
    }

    /// Returns the fit with the lowest BIC.
    ///
    /// # Panics
    /// Panics if `fits` is empty.
    pub(crate) fn select_best(fits: impl IntoIterator<Item = Self>) -> Self {
        fits.into_iter()
            .min_by(|a, b| a.compute_bic().total_cmp(&b.compute_bic()))
            .expect("`fits` must not be empty")
    }
}

impl<'a> MixtureEstimator<'a> {
    /// Creates an estimator. `rows` has one numeric column per entry of `min_variances`, followed
    /// by one categorical column per entry of `parents`.
    pub(crate) fn new(
        rows: &'a Matrix,
        weights: &'a [f32],
        min_variances: &'a [f64],
        parents: &'a [ParentModel],
    ) -> Self {
        let count_levels = |(column, parent): (usize, &ParentModel)| {
            let mut counts = vec![0.0; parent.level_count];
            for (code, &weight) in
                rows.iter_column(column).zip(weights).filter(|(code, _)| !code.is_nan())
            {
                counts[code as usize] += f64::from(weight);
            }
            counts
        };
        let level_weights = (min_variances.len()..).zip(parents).map(count_levels).collect();
        let level_counts = parents.iter().map(|parent| parent.level_count).collect();
        let blocks = BlockedRows::new(rows, weights, min_variances.len(), level_counts);
        Self {
            rows,
            weights,
            min_variances,
            parents,
            level_weights,
            sample_size: sum_as_f64(weights),
            blocks,
        }
    }

    /// Runs EM for at most `max_iterations` iterations, initialized from the hard assignment
    /// `labels`.
    pub(crate) fn fit_from_labels(
        &self,
        labels: &[Label],
        max_iterations: usize,
        allowed_types: CovarianceCandidates,
    ) -> GaussianFit {
        self.run_em(
            self.compute_moments_from_labels(labels, count_clusters(labels), allowed_types),
            max_iterations,
            allowed_types,
        )
    }

    /// Runs EM for at most `max_iterations` iterations, initialized from `mixture`, which may have
    /// been fitted to other rows.
    pub(crate) fn fit_warm_start(
        &self,
        mixture: &GaussianMixture,
        max_iterations: usize,
        allowed_types: CovarianceCandidates,
    ) -> GaussianFit {
        self.run_em(self.run_e_step(mixture, allowed_types).1, max_iterations, allowed_types)
    }

    /// Runs EM from `moments`. Most iterations keep the current covariance type, because selecting one
    /// among `allowed_types` is slow.
    fn run_em(
        &self,
        mut moments: MixtureMoments,
        max_iterations: usize,
        allowed_types: CovarianceCandidates,
    ) -> GaussianFit {
        let (mut last_fit, mut next_allowed_types) = (None::<GaussianFit>, allowed_types);
        for iteration in 1..=max_iterations {
            let mut fit = self.run_m_step(moments, next_allowed_types);
            next_allowed_types = if iteration % COVARIANCE_SELECTION_INTERVAL == 0 {
                allowed_types
            } else {
                CovarianceCandidates::Only(fit.covariance_type)
            };
            let log_likelihood;
            (log_likelihood, moments) = self.run_e_step(&fit.mixture, next_allowed_types);
            // Map NaN to −∞, so that a fit that overflows ranks last. NaN would sort by its sign
            // bit, which differs between targets.
            fit.log_likelihood = (fit.log_likelihood + log_likelihood).max(f64::NEG_INFINITY);
            let has_converged = last_fit.is_some_and(|last_fit| {
                fit.compute_gain_over(&last_fit).abs() < CONVERGENCE_TOLERANCE
            });
            last_fit = Some(fit);
            if has_converged {
                break;
            }
        }
        last_fit.expect("`max_iterations` must be positive")
    }

    /// Returns the moments of the `k` clusters of `labels`, to the order that `allowed_types`
    /// needs.
    fn compute_moments_from_labels(
        &self,
        labels: &[Label],
        k: usize,
        allowed_types: CovarianceCandidates,
    ) -> MixtureMoments {
        // There is no model yet, so missing values are imputed from the standard normal
        // distribution.
        let numeric_column_count = self.min_variances.len();
        let standard_normal = GaussianMixture {
            components: vec![Component {
                mixing_weight: 1.0,
                means: vec![0.0; numeric_column_count],
            }],
            covariances: vec![Whitening::from_variances(std::iter::repeat_n(
                1.0,
                numeric_column_count,
            ))],
            log_odds: Vec::new(),
        };
        let centers = std::iter::repeat_n(&standard_normal.components[0].means[..], k);
        let block_responsibilities =
            self.blocks.compute_hard_responsibilities(|row_index| labels[row_index], k);
        let mut moments = self.blocks.accumulate_moments(
            &block_responsibilities,
            centers,
            self.get_moment_order(allowed_types),
        );
        let mut posterior = PosteriorEvaluator::new(&standard_normal);
        for &row_index in &self.blocks.unblocked_rows {
            posterior.compute_responsibilities(self.rows.get_row(row_index));
            let (codes, weight) = (
                &self.rows.get_row(row_index)[numeric_column_count..],
                self.weights[row_index].into(),
            );
            moments.add_row(labels[row_index].into(), posterior.get_imputed_row(0), codes, weight);
        }
        moments
    }

    /// Returns the BIC penalty per parameter, in nats.
    fn compute_bic_penalty(&self) -> f64 {
        libm::log(self.sample_size) / 2.0
    }

    fn get_moment_order(&self, allowed_types: CovarianceCandidates) -> MomentOrder {
        match allowed_types {
            CovarianceCandidates::Only(CovarianceType::Full) => MomentOrder::Covariances,
            CovarianceCandidates::Any
                if self.min_variances.len() <= MAX_FULL_COVARIANCE_COLUMNS =>
            {
                MomentOrder::Covariances
            }
            CovarianceCandidates::Any | CovarianceCandidates::Only(CovarianceType::Diagonal) => {
                MomentOrder::Variances
            }
            CovarianceCandidates::Only(CovarianceType::Tied | CovarianceType::Factors(_)) => {
                MomentOrder::Means
            }
        }
    }

    /// Runs the E step. Returns the weighted log-likelihood, and the moments of each component to
    /// the order that `allowed_types` needs.
    fn run_e_step(
        &self,
        mixture: &GaussianMixture,
        allowed_types: CovarianceCandidates,
    ) -> (f64, MixtureMoments) {
        let (mut log_likelihood, block_responsibilities) =
            self.blocks.compute_responsibilities(mixture);
        let centers = mixture.components.iter().map(|component| &component.means[..]);
        let mut moments = self.blocks.accumulate_moments(
            &block_responsibilities,
            centers,
            self.get_moment_order(allowed_types),
        );
        if self.blocks.unblocked_rows.is_empty() {
            return (log_likelihood, moments);
        }
        let mut posterior = PosteriorEvaluator::new(mixture);
        for &row_index in &self.blocks.unblocked_rows {
            let (row, weight) = (self.rows.get_row(row_index), f64::from(self.weights[row_index]));
            log_likelihood += weight * posterior.compute_responsibilities(row);
            let responsibilities = posterior.responsibilities.iter().enumerate();
            let responsibilities = responsibilities
                .filter(|&(_, &responsibility)| responsibility >= MIN_RESPONSIBILITY);
            let scale = weight
                / responsibilities.clone().map(|(_, responsibility)| responsibility).sum::<f64>();
            for (index, responsibility) in responsibilities {
                moments.add_row(
                    index,
                    posterior.get_imputed_row(index),
                    &row[self.min_variances.len()..],
                    responsibility * scale,
                );
            }
        }
        (log_likelihood, moments)
    }

    /// Runs the M step. The returned `log_likelihood` is only the part that does not depend on a
    /// row's component.
    fn run_m_step(
        &self,
        moments: MixtureMoments,
        allowed_types: CovarianceCandidates,
    ) -> GaussianFit {
        let (pooled_covariance, mut statistics) =
            (moments.compute_pooled_covariance(), moments.components);
        let max_weight = statistics.iter().map(|component| component.weight).fold(0.0, f64::max);
        let min_weight = MIN_ROWS_PER_COMPONENT.min(self.sample_size / 16.0).min(max_weight);
        statistics.retain(|component| component.weight >= min_weight);
        let statistics = &statistics[..];
        let (k, total_weight) =
            (statistics.len(), statistics.iter().map(|component| component.weight).sum::<f64>());
        let gaussian_parameters = CovarianceEstimator::new(
            statistics,
            pooled_covariance,
            self.min_variances,
            self.compute_bic_penalty(),
        )
        .select_by_bic(allowed_types);
        let CategoricalParameters { log_odds, log_likelihood, parameter_count } =
            self.estimate_categorical_parameters(statistics);
        let build_component = |(component, means): (&ComponentStatistics, _)| Component {
            mixing_weight: component.weight / total_weight,
            means,
        };
        let components =
            statistics.iter().zip(gaussian_parameters.means).map(build_component).collect();
        GaussianFit {
            mixture: GaussianMixture {
                components,
                covariances: gaussian_parameters.covariances,
                log_odds,
            },
            covariance_type: gaussian_parameters.covariance_type,
            log_likelihood,
            parameter_count: (gaussian_parameters.parameter_count + k - 1) as f64 + parameter_count,
            sample_size: self.sample_size,
        }
    }

    /// Selects by BIC whether each categorical column depends on the components, on its parent
    /// column or on nothing.
    fn estimate_categorical_parameters(
        &self,
        statistics: &[ComponentStatistics],
    ) -> CategoricalParameters {
        let mut result = CategoricalParameters {
            log_odds: Vec::new(),
            log_likelihood: 0.0,
            parameter_count: 0.0,
        };
        let compute_penalized_gain = |(gain, parameter_count): (f64, f64)| {
            gain - self.compute_bic_penalty() * parameter_count
        };
        for (categorical_index, (overall_counts, parent)) in
            self.level_weights.iter().zip(self.parents).enumerate()
        {
            let degrees_of_freedom =
                overall_counts.iter().filter(|&&count| count > 0.0).count().saturating_sub(1)
                    as f64;
            let level_log_odds =
                compute_level_log_odds(statistics, categorical_index, overall_counts);
            let gains = level_log_odds.iter().enumerate().flat_map(|(level, log_odds)| {
                statistics.iter().zip(log_odds).map(move |(component, component_log_odds)| {
                    component.level_weights[categorical_index][level] * component_log_odds
                })
            });
            let component_model = (gains.sum(), degrees_of_freedom * (statistics.len() - 1) as f64);
            let parent_model = (
                parent.gain * self.sample_size + parent.parameter_count / 2.0,
                parent.parameter_count,
            );
            let baseline =
                if compute_penalized_gain(parent_model) > 0.0 { parent_model } else { (0.0, 0.0) };
            let is_informative =
                compute_penalized_gain(component_model) > compute_penalized_gain(baseline);
            let (gain, extra_parameter_count) =
                if is_informative { (0.0, component_model.1) } else { baseline };
            result.log_likelihood += gain - compute_total_entropy(overall_counts);
            result.parameter_count += degrees_of_freedom + extra_parameter_count;
            result.log_odds.push(if is_informative { level_log_odds } else { Vec::new() });
        }
        result
    }
}

/// Returns the log-odds of each level of a categorical column in each component. Each component
/// gets one pseudo-row with the overall distribution, so that no level has zero probability.
fn compute_level_log_odds(
    statistics: &[ComponentStatistics],
    categorical_index: usize,
    overall_counts: &[f64],
) -> Vec<Vec<f64>> {
    let total_weight = overall_counts.iter().sum::<f64>();
    let mut level_log_odds = vec![vec![0.0; statistics.len()]; overall_counts.len()];
    for (index, component) in statistics.iter().enumerate() {
        let mut counts = component.level_weights[categorical_index].clone();
        let size = counts.iter().sum::<f64>() + 1.0;
        add_scaled(&mut counts, overall_counts, 1.0 / total_weight.max(f64::MIN_POSITIVE));
        for (level, &overall_count) in
            overall_counts.iter().enumerate().filter(|&(_, &overall_count)| overall_count > 0.0)
        {
            level_log_odds[level][index] =
                libm::log(counts[level] / size * total_weight / overall_count);
        }
    }
    level_log_odds
}
