//! A fitted Gaussian mixture together with its feature selection.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::feature_selection::FeatureSelection;
use super::initialization::Initializer;
use super::residuals::Misfit;
use super::training_data::{REFIT_MAX_ITERATIONS, SCREENING_MAX_ITERATIONS, TrainingData};
use crate::algorithms::gaussian_mixture::{CovarianceCandidates, GaussianFit};
use crate::labels::Label;
use crate::model::{Classifier, Model};
use crate::preprocessing::{Encoding, Sample};
use crate::random::Seed;

/// A fitted Gaussian mixture and the feature selection that produces its input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixtureEstimate {
    pub features: FeatureSelection,
    pub fit: GaussianFit,
}

impl MixtureEstimate {
    /// Measures the residuals on `sample`, which the mixture must have been fitted to.
    pub(crate) fn measure_misfit(&self, sample: &Sample, z_score: f64, seed: Seed) -> Misfit {
        Misfit::measure(&self.features.gaussianizer, &self.fit.mixture, sample, z_score, seed)
    }

    /// Returns a model in which each component is one cluster.
    pub(crate) fn to_model(&self) -> Model {
        self.to_merged_model((0..self.fit.component_count() as Label).collect())
    }

    /// Returns a model that maps component `i` to the cluster `component_labels[i]`.
    pub(crate) fn to_merged_model(&self, component_labels: Vec<Label>) -> Model {
        Model {
            encoding: Encoding::Gaussianized(self.features.gaussianizer.clone()),
            classifier: Classifier::GaussianMixture {
                mixture: self.fit.mixture.clone(),
                component_labels,
            },
        }
    }

    /// Refits the same covariance type and component count to `sample`. Returns the warm start or a
    /// cold start, whichever has the lower BIC.
    pub(crate) fn refit(&self, sample: &Sample, seed: Seed) -> Self {
        let training_data = TrainingData::new(&self.features, sample, seed);
        let covariance_types = CovarianceCandidates::Only(self.fit.covariance_type);
        let [subsample_estimator, full_estimator] =
            [&training_data.subsample, &training_data.full_sample]
                .map(|rows| self.features.create_estimator(rows));
        let initial_labels = Initializer::new(&training_data.subsample, seed)
            .init_by_k_means(self.fit.component_count());
        let cold_start_mixture = subsample_estimator
            .fit_from_labels(&initial_labels, REFIT_MAX_ITERATIONS, covariance_types)
            .mixture;
        let fits = izip!(
            [&self.fit.mixture, &cold_start_mixture],
            [REFIT_MAX_ITERATIONS, SCREENING_MAX_ITERATIONS / 2]
        );
        let fits = fits
            .map(|(mixture, max_iterations)| {
                full_estimator.fit_warm_start(mixture, max_iterations, covariance_types)
            })
            .collect_vec();
        Self { fit: GaussianFit::select_best(fits), features: self.features.clone() }
    }
}
