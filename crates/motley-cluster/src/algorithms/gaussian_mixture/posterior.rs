//! The posterior component probabilities of a single row. Missing values are marginalized exactly
//! (Ghahramani and Jordan, 1994).

use std::f64::consts::TAU;

use itertools::izip;
use nalgebra::DMatrix;

use super::{GaussianMixture, get_per_covariance_entry};
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::linalg::whitening::Whitening;
use crate::linalg::{add_scaled, argmax, compute_dot_product};

/// A component whose log-likelihood is at least this far below the maximum gets a responsibility of
/// 0.
pub(super) const MAX_LOG_LIKELIHOOD_DEFICIT: f64 = 12.0;
/// Responsibilities below this value are omitted from the sufficient statistics.
pub(super) const MIN_RESPONSIBILITY: f64 = 1e-3;

/// Evaluates the posterior of a mixture row by row, reusing its buffers.
pub(crate) struct PosteriorEvaluator<'a> {
    mixture: &'a GaussianMixture,
    /// For each component, its log-density at the origin plus its log mixing weight.
    intercepts: Vec<f64>,
    /// For each numeric column and component, the derivative of the log-density at the origin.
    gradients: Vec<Vec<f64>>,
    /// The precision matrix, if the covariance is tied.
    precisions: Option<DMatrix<f64>>,
    /// The posterior probability of each component for the last evaluated row.
    pub responsibilities: Vec<f64>,
    /// The numeric values of the row, with 0 in `missing_columns`.
    numeric_values: Vec<f64>,
    missing_columns: Vec<usize>,
    /// For each component, the conditional means of the missing columns.
    imputed_values: Vec<Vec<f64>>,
    /// For each covariance matrix, the conditional covariance of the missing columns given the
    /// observed ones.
    conditional_covariances: Vec<Vec<f64>>,
    whitened_values: Vec<f64>,
    /// For each missing column, the product of its row of the precision matrix with
    /// `numeric_values`.
    precision_products: Vec<f64>,
    missing_gradients: Vec<f64>,
}

/// The numeric values of a row, with the imputation of its missing values under one component.
pub(super) struct ImputedRow<'a> {
    /// The numeric values, with 0 in `missing_columns`.
    pub numeric_values: &'a [f64],
    pub missing_columns: &'a [usize],
    pub imputed_values: &'a [f64],
    pub conditional_covariance: &'a [f64],
}

impl<'a> PosteriorEvaluator<'a> {
    /// Creates an evaluator for `mixture`.
    pub(crate) fn new(mixture: &'a GaussianMixture) -> Self {
        let (k, column_count) = (mixture.component_count(), mixture.numeric_column_count());
        let (mut gradients, mut means) =
            (vec![vec![0.0; k]; column_count], vec![0.0; column_count]);
        let compute_intercept = |index: usize| {
            let (component, covariance) =
                (&mixture.components[index], mixture.get_covariance(index));
            covariance.whiten_values(&component.means, &mut means);
            for (column, gradients) in gradients.iter_mut().enumerate() {
                gradients[index] = covariance.compute_gradient(column, &means);
            }
            libm::log(component.mixing_weight) + covariance.compute_log_determinant()
                - compute_dot_product(&means, &means) / 2.0
        };
        Self {
            mixture,
            intercepts: (0..k).map(compute_intercept).collect(),
            gradients,
            precisions: mixture.get_tied_covariance().map(Whitening::compute_precision_matrix),
            responsibilities: vec![0.0; k],
            numeric_values: vec![0.0; column_count],
            missing_columns: Vec::new(),
            imputed_values: vec![Vec::new(); k],
            conditional_covariances: vec![Vec::new(); mixture.covariances.len()],
            whitened_values: vec![0.0; column_count],
            precision_products: Vec::new(),
            missing_gradients: Vec::new(),
        }
    }

    /// Sets `responsibilities` for `row`, and returns its log-density.
    pub(crate) fn compute_log_density(&mut self, row: &[f32]) -> f64 {
        let partial_log_density = self.compute_responsibilities(row);
        let Some(covariance) = self.mixture.get_tied_covariance() else {
            return partial_log_density;
        };
        covariance.whiten_values(&self.numeric_values, &mut self.whitened_values);
        partial_log_density
            - compute_dot_product(&self.whitened_values, &self.whitened_values) / 2.0
    }

    /// Sets `responsibilities` for `row`, and returns its log-density without the quadratic term of
    /// a tied covariance, which costs O(d²) and is the same for all components.
    pub(crate) fn compute_responsibilities(&mut self, row: &[f32]) -> f64 {
        self.load_numeric_values(row);
        self.score_numeric_columns();
        self.score_categorical_and_normalize(row)
    }

    /// Returns the last evaluated row, with its imputation under `component`.
    pub(super) fn get_imputed_row(&self, component: usize) -> ImputedRow<'_> {
        let Self {
            numeric_values, missing_columns, imputed_values, conditional_covariances, ..
        } = self;
        let conditional_covariance = get_per_covariance_entry(conditional_covariances, component);
        ImputedRow {
            numeric_values,
            missing_columns,
            imputed_values: &imputed_values[component],
            conditional_covariance,
        }
    }

    fn load_numeric_values(&mut self, row: &[f32]) {
        self.missing_columns.clear();
        for (index, value, &cell) in izip!(0.., &mut self.numeric_values, row) {
            *value = if cell.is_nan() { 0.0 } else { cell.into() };
            if cell.is_nan() {
                self.missing_columns.push(index);
            }
        }
    }

    /// Adds the categorical terms to the numeric log-likelihoods, normalizes them to
    /// responsibilities, and returns the log-density.
    fn score_categorical_and_normalize(&mut self, row: &[f32]) -> f64 {
        let codes = &row[self.numeric_values.len()..];
        for (levels, &code) in self.mixture.log_odds.iter().zip(codes) {
            if let Some(log_odds) = levels.get(code as usize).filter(|_| !code.is_nan()) {
                add_scaled(&mut self.responsibilities, log_odds, 1.0);
            }
        }
        let max_score = self.responsibilities[argmax(&self.responsibilities)];
        for responsibility in &mut self.responsibilities {
            *responsibility = match max_score - *responsibility {
                0.0 => 1.0,
                deficit @ ..MAX_LOG_LIKELIHOOD_DEFICIT => libm::expf(-deficit as f32).into(),
                _ => 0.0,
            };
        }
        let sum = self.responsibilities.iter().sum::<f64>().max(1.0);
        for responsibility in &mut self.responsibilities {
            *responsibility /= sum;
        }
        let observed_count = (self.numeric_values.len() - self.missing_columns.len()) as f64;
        max_score + libm::log(sum) - observed_count * libm::log(TAU) / 2.0
    }

    /// Returns the most probable component of each of `rows`.
    pub(crate) fn predict(mut self, rows: &Matrix) -> Vec<Label> {
        let predict_row = |row| {
            self.compute_responsibilities(row);
            argmax(&self.responsibilities) as Label
        };
        rows.iter().map(predict_row).collect()
    }

    /// Stores each component's log-likelihood of the numeric columns in `responsibilities`. The
    /// quadratic form is expanded, so that components with the same covariance differ only in a
    /// linear term.
    fn score_numeric_columns(&mut self) {
        let Self {
            mixture,
            responsibilities,
            gradients,
            missing_columns,
            whitened_values,
            precision_products,
            missing_gradients,
            ..
        } = self;
        responsibilities.copy_from_slice(&self.intercepts);
        for (gradients, &value) in gradients.iter().zip(&self.numeric_values) {
            add_scaled(responsibilities, gradients, value);
        }
        let (numeric_values, components_per_covariance) =
            (&self.numeric_values, mixture.component_count() / mixture.covariances.len());
        for (covariance_index, covariance, conditional_covariance) in
            izip!(0.., &mixture.covariances, &mut self.conditional_covariances)
        {
            let mut quadratic_term =
                compute_conditional_covariance(missing_columns, covariance, conditional_covariance);
            precision_products.clear();
            if let Some(precisions) = &self.precisions {
                let get_column = |missing_column: usize| {
                    &precisions.as_slice()[missing_column * numeric_values.len()..]
                };
                precision_products.extend(missing_columns.iter().map(|&missing_column| {
                    compute_dot_product(get_column(missing_column), numeric_values)
                }));
            } else {
                covariance.whiten_values(numeric_values, whitened_values);
                quadratic_term += compute_dot_product(whitened_values, whitened_values);
                precision_products.extend(missing_columns.iter().map(|&missing_column| {
                    covariance.compute_gradient(missing_column, whitened_values)
                }));
            }
            for component in covariance_index * components_per_covariance
                ..(covariance_index + 1) * components_per_covariance
            {
                responsibilities[component] -= quadratic_term / 2.0;
                if !missing_columns.is_empty() {
                    missing_gradients.clear();
                    missing_gradients.extend(izip!(&*missing_columns, &*precision_products).map(
                        |(&missing_column, precision_product)| {
                            gradients[missing_column][component] - precision_product
                        },
                    ));
                    let imputed_values = &mut self.imputed_values[component];
                    imputed_values.clear();
                    imputed_values.extend(
                        conditional_covariance
                            .chunks_exact(missing_columns.len())
                            .map(|row| compute_dot_product(row, missing_gradients)),
                    );
                    responsibilities[component] +=
                        compute_dot_product(imputed_values, missing_gradients) / 2.0;
                }
            }
        }
    }
}

/// Writes the inverse of the precision matrix's block for `missing_columns` to
/// `conditional_covariance`, by in-place Gauss–Jordan elimination. Returns the log-determinant of
/// that block.
pub(super) fn compute_conditional_covariance(
    missing_columns: &[usize],
    covariance: &Whitening,
    conditional_covariance: &mut Vec<f64>,
) -> f64 {
    let (size, mut log_determinant) = (missing_columns.len(), 0.0);
    conditional_covariance.clear();
    for &a in missing_columns {
        conditional_covariance
            .extend(missing_columns.iter().map(|&b| covariance.compute_precision_entry(a, b)));
    }
    for index in 0..size {
        let (preceding_rows, remaining_rows) = conditional_covariance.split_at_mut(index * size);
        let (pivot_row, following_rows) = remaining_rows.split_at_mut(size);
        let pivot = std::mem::replace(&mut pivot_row[index], 1.0);
        log_determinant += libm::log(pivot);
        for entry in pivot_row.iter_mut() {
            *entry /= pivot;
        }
        for row in
            preceding_rows.chunks_exact_mut(size).chain(following_rows.chunks_exact_mut(size))
        {
            let factor = std::mem::take(&mut row[index]);
            add_scaled(row, pivot_row, -factor);
        }
    }
    log_determinant
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::gaussian_mixture::Component;

    #[test]
    fn missing_values_are_marginalized_exactly() {
        let covariance = [4.0, 2.0, 1.0, 2.0, 2.0, 0.5, 1.0, 0.5, 3.0];
        let covariance = DMatrix::from_row_slice(3, 3, &covariance);
        let mixture = GaussianMixture {
            components: vec![Component { mixing_weight: 1.0, means: vec![1.0, 2.0, 3.0] }],
            covariances: vec![Whitening::from_covariance(&covariance, &[0.0; 3])],
            log_odds: Vec::new(),
        };
        let mut posterior = PosteriorEvaluator::new(&mixture);
        let density = posterior.compute_log_density(&[f32::NAN, 4.0, f32::NAN]);
        let is_close = |a: &f64, b: f64| (a - b).abs() < 1e-12;
        assert!(is_close(&density, -1.0 - libm::log(2.0 * TAU) / 2.0));
        assert!(posterior.imputed_values[0].iter().zip([3.0, 3.5]).all(|(a, b)| is_close(a, b)));
        assert!(
            posterior.conditional_covariances[0]
                .iter()
                .zip([2.0, 0.5, 0.5, 2.875])
                .all(|(a, b)| is_close(a, b))
        );
    }
}
