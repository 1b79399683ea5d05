//! The part of a Gaussian mixture's likelihood that describes the dependence between the columns.
//!
//! It is the likelihood of the mixture's copula. It does not depend on how each column is
//! transformed, so it is comparable with the likelihood ratio of an ordinal mixture.
//!
//! Cost: O(n·d·k) exponentials for n rows, d numeric columns and k components.

use std::f64::consts::TAU;

use itertools::Itertools;

use super::MixtureEstimate;
use super::numeric_transforms::create_discretizer;
use crate::algorithms::gaussian_mixture::get_per_covariance_entry;
use crate::preprocessing::{CategoricalTransform, GaussianizingTransform, Sample};
use crate::stats::information::DiscreteColumn;

impl MixtureEstimate {
    /// Computes half the BIC improvement over independent columns with the same marginal
    /// distributions, in nats. The mixture must have been fitted to `sample`.
    pub(crate) fn compute_dependence_gain(&self, sample: &Sample) -> f64 {
        let omitted_gain = self.compute_omitted_gain(sample);
        let (mixture, sample) = (&self.fit.mixture, self.features.transform(sample));
        let parameter_penalty = libm::log(self.fit.sample_size) / 2.0;
        let covariances = mixture.covariances.iter().map(|one| one.to_covariance()).collect_vec();
        let score_numeric_column = |column: usize| {
            let compute_terms = |index: usize| {
                let component = &mixture.components[index];
                let variance = get_per_covariance_entry(&covariances, index)[(column, column)];
                let peak = component.mixing_weight / (TAU * variance).sqrt();
                (peak, component.means[column], 0.5 / variance)
            };
            let terms = (0..mixture.component_count()).map(compute_terms).collect_vec();
            let compute_log_density = |(cell, weight): (f32, f32)| {
                let densities = terms.iter().map(|&(peak, mean, half_precision)| {
                    let offset = f64::from(cell) - mean;
                    peak * libm::exp(-half_precision * offset * offset)
                });
                f64::from(weight) * libm::log(densities.sum::<f64>().max(f64::MIN_POSITIVE))
            };
            sample.iter_observed(column).map(compute_log_density).sum::<f64>()
                - 2.0 * parameter_penalty
        };
        let score_categorical_column = |column: usize| {
            let codes = DiscreteColumn::from_cells(sample.rows.iter_column(column));
            let entropy = codes.compute_association(&codes, &sample.weights);
            -entropy.information - parameter_penalty * entropy.degrees_of_freedom.sqrt()
        };
        let numeric_count = mixture.numeric_column_count();
        let marginal_scores = (0..numeric_count)
            .map(score_numeric_column)
            .chain((numeric_count..sample.rows.column_count()).map(score_categorical_column));
        -self.fit.compute_bic() / 2.0 - marginal_scores.sum::<f64>() + omitted_gain
    }

    /// Computes the gain from predicting each column that feature selection omitted, such as a
    /// category that a numeric column determines, from the components.
    fn compute_omitted_gain(&self, sample: &Sample) -> f64 {
        let GaussianizingTransform { numeric_transforms, categorical_transforms } =
            &self.features.gaussianizer;
        let selected_columns = (numeric_transforms.iter().map(|transform| transform.column))
            .chain(categorical_transforms.iter().map(CategoricalTransform::get_column))
            .collect_vec();
        let components = DiscreteColumn::from_labels(&self.to_model().predict_labels(&sample.rows));
        let compute_gain = |transform: &CategoricalTransform| {
            let codes = transform.encode_column(&sample.rows);
            let association = components.compute_association(&codes, &sample.weights);
            association.compute_penalized_gain(self.fit.sample_size).max(0.0)
        };
        let transforms = create_discretizer(sample).categorical_transforms;
        let is_omitted =
            |transform: &&CategoricalTransform| !selected_columns.contains(&transform.get_column());
        transforms.iter().filter(is_omitted).map(compute_gain).sum()
    }
}
