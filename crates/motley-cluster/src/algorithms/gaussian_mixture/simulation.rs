//! Simulates rows from a Gaussian–multinomial mixture.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::GaussianMixture;
use super::mixture::get_per_covariance_entry;
use crate::random::{RandomGenerator, sample_weighted_index};
use crate::stats::normal::sample_standard_normal;

/// A mixture with the factors and proportions that drawing a row needs.
pub(crate) struct MixtureSimulator<'a> {
    mixture: &'a GaussianMixture,
    mixing_weights: Vec<f32>,
    cholesky_factors: Vec<DMatrix<f64>>,
    /// The overall proportion of each level of each categorical column.
    level_proportions: Vec<Vec<f64>>,
}

impl GaussianMixture {
    /// Creates a simulator. `level_proportions` are those of the rows that the mixture was fitted to.
    pub(crate) fn create_simulator(
        &self,
        level_proportions: Vec<Vec<f64>>,
    ) -> MixtureSimulator<'_> {
        MixtureSimulator {
            mixture: self,
            mixing_weights: (self.components.iter())
                .map(|component| component.mixing_weight as f32)
                .collect(),
            cholesky_factors: (self.covariances.iter())
                .map(|covariance| covariance.to_cholesky_factor())
                .collect(),
            level_proportions,
        }
    }
}

impl MixtureSimulator<'_> {
    /// Draws a row that has the same missing cells as `template`. It also keeps the categorical
    /// cells that do not depend on the component, and so their associations with each other.
    pub(crate) fn simulate_row(&self, template: &[f32], rng: &mut RandomGenerator) -> Vec<f32> {
        let component = sample_weighted_index(&self.mixing_weights, rng).unwrap_or_default();
        let means = &self.mixture.components[component].means;
        let noise = DVector::from_fn(means.len(), |_, _| sample_standard_normal(rng));
        let deviations = get_per_covariance_entry(&self.cholesky_factors, component) * noise;
        let simulate_cell = |(column, &cell): (usize, &f32)| match column.checked_sub(means.len()) {
            _ if cell.is_nan() => cell,
            None => (means[column] + deviations[column]) as f32,
            Some(index) => {
                let weights = (self.mixture.log_odds[index].iter())
                    .zip(&self.level_proportions[index])
                    .map(|(log_odds, proportion)| {
                        (proportion * libm::exp(log_odds[component])) as f32
                    });
                sample_weighted_index(&weights.collect_vec(), rng).map_or(cell, |code| code as f32)
            }
        };
        template.iter().enumerate().map(simulate_cell).collect()
    }
}
