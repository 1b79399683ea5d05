//! Describes clusters of any shape by a mixture of many small Gaussians, so that a model can predict
//! them without storing rows.

use itertools::Itertools;

use super::constants::MIN_VARIANCE;
use crate::algorithms::gaussian_mixture::{
    CovarianceCandidates, CovarianceType, MixtureEstimator, PosteriorEvaluator,
};
use crate::algorithms::k_means::fit_approximate_k_means;
use crate::labels::{Label, count_clusters, group_rows_by_label, sum_weights_by_label_pair};
use crate::linalg::argmax;
use crate::model::{Classifier, Model};
use crate::preprocessing::{
    Encoding, GaussianizingTransform, MonotonicTransform, NumericTransform, Sample,
};
use crate::random::Seed;

/// A component describes at least this many rows on average.
const MIN_ROWS_PER_COMPONENT: usize = 8;
/// The approximate number of components for a large sample.
const MAX_COMPONENT_COUNT: usize = 100;

/// Returns a model that predicts `labels` for nearly all rows of `sample`, whose columns must be
/// numeric and have no missing values.
pub(crate) fn fit_cluster_densities(sample: &Sample, labels: &[Label], seed: Seed) -> Model {
    let standardize_column = |column: usize| {
        let (mean, variance) = sample.compute_mean_and_variance(column);
        NumericTransform {
            column,
            point_mass: None,
            tail_compression: None,
            monotonic_transform: MonotonicTransform::Identity,
            bounds: None,
            mean,
            standard_deviation: variance.sqrt().max(1e-12),
        }
    };
    let transform = GaussianizingTransform {
        numeric_transforms: (0..sample.rows.column_count()).map(standardize_column).collect(),
        categorical_transforms: Vec::new(),
    };
    let (rows, weights) = (transform.transform(&sample.rows), vec![1.0; labels.len()]);
    let rows_per_component = MIN_ROWS_PER_COMPONENT.max(labels.len() / MAX_COMPONENT_COUNT);
    let (mut initial_labels, mut first_label) = (vec![0; labels.len()], 0);
    for members in group_rows_by_label(labels).filter(|members| !members.is_empty()) {
        let part_count = (members.len() / rows_per_component).max(1);
        let parts = fit_approximate_k_means(
            &rows.select_rows(&members),
            &weights[..members.len()],
            part_count,
            seed,
        );
        for (row, part) in members.into_iter().zip(parts) {
            initial_labels[row] = first_label + part;
        }
        first_label += part_count as Label;
    }
    let min_variances = vec![MIN_VARIANCE; rows.column_count()];
    let full_covariances = CovarianceCandidates::Only(CovarianceType::Full);
    let mixture = MixtureEstimator::new(&rows, &weights, &min_variances, &[])
        .fit_from_labels(&initial_labels, 1, full_covariances)
        .mixture;
    let components = PosteriorEvaluator::new(&mixture).predict(&rows);
    let shape = [mixture.component_count(), count_clusters(labels)];
    let counts = sum_weights_by_label_pair(&components, labels, &weights, shape);
    let component_labels = counts.iter().map(|counts| argmax(counts) as Label).collect_vec();
    Model {
        encoding: Encoding::Gaussianized(transform),
        classifier: Classifier::GaussianMixture { mixture, component_labels },
    }
}
