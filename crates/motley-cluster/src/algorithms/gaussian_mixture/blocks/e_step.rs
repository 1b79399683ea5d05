//! Computes the responsibilities of the components for each row block, and the conditional means of
//! its missing values.

use std::f64::consts::TAU;
use std::rc::Rc;

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use wide::f32x4;

use super::layout::{BlockResponsibilities, BlockedRows, COMPONENTS_PER_VECTOR, RowBlock};
use crate::algorithms::gaussian_mixture::posterior::{
    MAX_LOG_LIKELIHOOD_DEFICIT, MIN_RESPONSIBILITY, compute_conditional_covariance,
};
use crate::algorithms::gaussian_mixture::{Component, GaussianMixture};
use crate::linalg::simd::{Vector, approximate_exp, sum_lanes};
use crate::linalg::whitening::Whitening;

/// The components that share one covariance matrix, in single precision.
struct CovarianceGroup {
    quadratic_form: QuadraticForm,
    components: Vec<ComponentTerms>,
}

/// The data for evaluating the quadratic form of the Gaussian log-density.
enum QuadraticForm {
    /// With a tied covariance, the quadratic term is the same for every component, and its sum
    /// follows from the cross products of the rows. These rows of the precision matrix are needed
    /// only for missing values.
    Tied(Vec<Vec<f32>>),
    /// The whitening matrix by rows (each ending at the diagonal) and by columns (each starting at
    /// the diagonal), and the whitened mean.
    Full { rows: Vec<Vec<f32>>, columns: Vec<Vec<f32>>, center: Vec<f32> },
}

struct ComponentTerms {
    /// The log-density plus the log mixing weight: at the origin for a tied covariance, and
    /// otherwise at the mean.
    intercept: f32,
    /// The gradient of the log-density at the origin.
    gradient: Vec<f32>,
}

impl BlockedRows {
    /// Returns the weighted log-likelihood of the rows under `mixture`, and the responsibilities of
    /// each block. For unblocked rows, the log-likelihood includes only the quadratic term of a
    /// tied covariance, which the row-wise E step omits.
    pub(crate) fn compute_responsibilities(
        &self,
        mixture: &GaussianMixture,
    ) -> (f64, Vec<BlockResponsibilities<'_>>) {
        let (mut log_likelihood, groups) = match mixture.get_tied_covariance() {
            Some(covariance) => {
                let precisions = covariance.compute_precision_matrix();
                let group = CovarianceGroup::from_tied_covariance(
                    covariance,
                    &precisions,
                    &mixture.components,
                );
                (-precisions.dot(&self.cross_products) / 2.0, vec![group])
            }
            None => (
                0.0,
                izip!(&mixture.covariances, &mixture.components)
                    .map(CovarianceGroup::from_full_covariance)
                    .collect(),
            ),
        };
        let (log_odds, mut whitened_values) =
            (self.pack_log_odds(mixture), vec![Vector::ZERO; self.numeric_column_count]);
        let mut block_responsibilities = Vec::with_capacity(self.blocks.len());
        for pattern_blocks in
            self.blocks.chunk_by(|a, b| a.missing_columns.iter().eq(&b.missing_columns))
        {
            let missing_columns = &pattern_blocks[0].missing_columns;
            let mut conditional_covariances = vec![Vec::new(); groups.len()];
            // The term that marginalizing the missing columns adds to the log-density.
            let marginalization_terms = izip!(&mixture.covariances, &mut conditional_covariances)
                .map(|(covariance, conditional_covariance)| {
                    ((missing_columns.len() as f64 * libm::log(TAU)
                        - compute_conditional_covariance(
                            missing_columns,
                            covariance,
                            conditional_covariance,
                        ))
                        / 2.0) as f32
                });
            let (marginalization_terms, conditional_covariances) =
                (marginalization_terms.collect_vec(), Rc::<[_]>::from(conditional_covariances));
            for block in pattern_blocks {
                let (responsibilities, imputed_values) = (
                    Vec::with_capacity(mixture.component_count()),
                    Vec::with_capacity(mixture.component_count() * missing_columns.len()),
                );
                let mut output = BlockResponsibilities {
                    block,
                    responsibilities,
                    imputed_values,
                    conditional_covariances: conditional_covariances.clone(),
                };
                for (group, conditional_covariance, &marginalization_term) in
                    izip!(&groups, &*conditional_covariances, &marginalization_terms)
                {
                    group.score_components(
                        &mut output,
                        conditional_covariance,
                        marginalization_term,
                        &mut whitened_values,
                    );
                }
                block.add_log_odds(&log_odds, &mut output.responsibilities);
                log_likelihood += sum_lanes(
                    normalize_scores(&mut output.responsibilities, block.weights) * block.weights,
                );
                block_responsibilities.push(output);
            }
        }
        (log_likelihood, block_responsibilities)
    }

    /// Returns the log-odds of each level for every four components, or nothing if no categorical
    /// column is informative.
    fn pack_log_odds(&self, mixture: &GaussianMixture) -> Vec<Vec<f32x4>> {
        let pack_components = |first_component: usize| {
            let pack_level = |log_odds: &Vec<f64>| {
                f32x4::from_array(std::array::from_fn(|index| {
                    log_odds.get(first_component + index).map_or(0.0, |&value| value as f32)
                }))
            };
            let packed_levels = izip!(&mixture.log_odds, &self.level_counts).flat_map(
                |(log_odds, &level_count)| {
                    log_odds
                        .iter()
                        .map(pack_level)
                        .pad_using(level_count, |_| f32x4::ZERO)
                        .take(level_count)
                },
            );
            packed_levels.collect()
        };
        let is_needed = mixture.iter_informative_categories().next().is_some();
        (0..mixture.component_count())
            .step_by(COMPONENTS_PER_VECTOR)
            .filter(|_| is_needed)
            .map(pack_components)
            .collect()
    }
}

impl RowBlock {
    fn add_log_odds(&self, log_odds: &[Vec<f32x4>], scores: &mut [Vector]) {
        for (log_odds, scores) in log_odds.iter().zip(scores.chunks_mut(COMPONENTS_PER_VECTOR)) {
            for (lane, level_indices) in self.level_indices.iter().enumerate() {
                let sums = level_indices
                    .iter()
                    .fold(f32x4::ZERO, |sums, &level_index| sums + log_odds[level_index as usize]);
                for (scores, sum) in scores.iter_mut().zip(sums.to_array()) {
                    scores.as_mut_array()[lane] += sum;
                }
            }
        }
    }
}

impl CovarianceGroup {
    fn from_tied_covariance(
        covariance: &Whitening,
        precisions: &DMatrix<f64>,
        components: &[Component],
    ) -> Self {
        let log_normalizer = compute_log_normalizer(covariance);
        let build_terms = |Component { mixing_weight, means }: &Component| {
            let means = DVector::from_column_slice(means);
            let gradient = precisions * &means;
            let intercept = libm::log(*mixing_weight) + log_normalizer - gradient.dot(&means) / 2.0;
            ComponentTerms {
                intercept: intercept as f32,
                gradient: to_f32_vec(gradient.as_slice()),
            }
        };
        let rows = precisions.as_slice().chunks(precisions.nrows().max(1)).map(to_f32_vec);
        Self {
            quadratic_form: QuadraticForm::Tied(rows.collect()),
            components: components.iter().map(build_terms).collect(),
        }
    }

    fn from_full_covariance(
        (covariance, Component { mixing_weight, means }): (&Whitening, &Component),
    ) -> Self {
        let columns = covariance.columns.iter().map(|column| to_f32_vec(column)).collect_vec();
        let collect_row = |index: usize| {
            izip!(0.., &columns[..=index])
                .filter_map(|(column_index, column)| column.get(index - column_index).copied())
                .collect()
        };
        let (rows, mut center) =
            ((0..means.len()).map(collect_row).collect(), vec![0.0; means.len()]);
        covariance.whiten_values(means, &mut center);
        let gradient = (0..means.len())
            .map(|index| covariance.compute_gradient(index, &center) as f32)
            .collect();
        Self {
            quadratic_form: QuadraticForm::Full { rows, columns, center: to_f32_vec(&center) },
            components: vec![ComponentTerms {
                intercept: (libm::log(*mixing_weight) + compute_log_normalizer(covariance)) as f32,
                gradient,
            }],
        }
    }

    /// Appends to `output` each component's imputed values and, in `responsibilities`, its
    /// log-likelihood of the numeric columns.
    fn score_components(
        &self,
        output: &mut BlockResponsibilities,
        conditional_covariance: &[f64],
        marginalization_term: f32,
        whitened_values: &mut [Vector],
    ) {
        let (RowBlock { numeric_values, missing_columns, .. }, half) =
            (output.block, Vector::splat(0.5));
        let precision_products = match &self.quadratic_form {
            QuadraticForm::Tied(rows) => missing_columns
                .iter()
                .map(|&missing_column| compute_dot_products(&rows[missing_column], numeric_values))
                .collect_vec(),
            QuadraticForm::Full { rows, columns, .. } => {
                for (index, entries, whitened_values) in izip!(0.., rows, &mut *whitened_values) {
                    *whitened_values =
                        compute_dot_products(entries, &numeric_values[index + 1 - entries.len()..]);
                }
                missing_columns
                    .iter()
                    .map(|&missing_column| {
                        compute_dot_products(
                            &columns[missing_column],
                            &whitened_values[missing_column..],
                        )
                    })
                    .collect()
            }
        };
        for ComponentTerms { intercept, gradient } in &self.components {
            let mut score = Vector::splat(intercept + marginalization_term)
                + match &self.quadratic_form {
                    QuadraticForm::Tied(_) => compute_dot_products(gradient, numeric_values),
                    QuadraticForm::Full { center, .. } => {
                        -compute_squared_distances(whitened_values, center) * half
                    }
                };
            let missing_gradients = izip!(missing_columns, &precision_products).map(
                |(&missing_column, &precision_product)| {
                    Vector::splat(gradient[missing_column]) - precision_product
                },
            );
            for (index, missing_gradient) in missing_gradients.clone().enumerate() {
                let terms = missing_gradients
                    .clone()
                    .zip(&conditional_covariance[index * missing_columns.len()..]);
                let imputed_value = terms.fold(Vector::ZERO, |sum, (missing_gradient, &entry)| {
                    sum + missing_gradient * Vector::splat(entry as f32)
                });
                score += imputed_value * missing_gradient * half;
                output.imputed_values.push(imputed_value);
            }
            output.responsibilities.push(score);
        }
    }
}

/// Returns the log-density of a Gaussian at its mean.
fn compute_log_normalizer(covariance: &Whitening) -> f64 {
    covariance.compute_log_determinant() - covariance.columns.len() as f64 * libm::log(TAU) / 2.0
}

fn to_f32_vec(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

fn compute_dot_products(entries: &[f32], rows: &[Vector]) -> Vector {
    entries
        .iter()
        .zip(rows)
        .fold(Vector::ZERO, |sum, (&entry, &cells)| sum + cells * Vector::splat(entry))
}

fn compute_squared_distances(rows: &[Vector], center: &[f32]) -> Vector {
    let offsets = rows.iter().zip(center).map(|(&cells, &mean)| cells - Vector::splat(mean));
    offsets.fold(Vector::ZERO, |sum, offset| sum + offset * offset)
}

/// Converts the component log-likelihoods in `scores` to responsibilities times `weights`, and
/// returns the log-density of each row.
fn normalize_scores(scores: &mut [Vector], weights: Vector) -> Vector {
    let max_score =
        scores.iter().fold(Vector::splat(f32::MIN), |max_score, &value| max_score.fast_max(value));
    let mut total = Vector::ZERO;
    for score in scores.iter_mut() {
        let log_ratio = *score - max_score;
        *score = log_ratio.simd_gt(Vector::splat(-MAX_LOG_LIKELIHOOD_DEFICIT as f32))
            & approximate_exp(log_ratio);
        total += *score;
    }
    let (min_score, mut retained_total) =
        (total * Vector::splat(MIN_RESPONSIBILITY as f32), Vector::ZERO);
    for score in scores.iter_mut() {
        *score = score.simd_ge(min_score) & *score;
        retained_total += *score;
    }
    let scale = weights / retained_total.fast_max(Vector::ONE);
    for score in scores {
        *score *= scale;
    }
    max_score + Vector::from_array(total.fast_max(Vector::ONE).to_array().map(libm::logf))
}
