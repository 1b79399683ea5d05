//! BIC search over ordinal mixtures, with and without a common factor.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::MixtureScores;
use super::numeric_transforms::create_discretizer;
use super::residuals::Misfit;
use super::training_data::{FINAL_MAX_ITERATIONS, draw_search_subsample};
use crate::algorithms::k_means::fit_approximate_k_means;
use crate::algorithms::ordinal_mixture::{CodedColumn, CodedRows, MAX_COMPONENT_COUNT, OrdinalFit};
use crate::labels::{Label, count_clusters};
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::linalg::{argmax, sum_as_f64};
use crate::model::{Classifier, Model};
use crate::preprocessing::{CategoricalTransform, Encoding, GaussianizingTransform, Sample};
use crate::random::Seed;

/// The search stops after this many component counts that do not improve BIC.
const MAX_STEPS_WITHOUT_IMPROVEMENT: usize = 2;
/// The EM iterations that compare initializations.
const SCREENING_MAX_ITERATIONS: usize = 3;
/// The convergence thresholds of the search and of the final fit, in nats per row.
const SEARCH_TOLERANCE: f64 = 1e-3;
const FINAL_TOLERANCE: f64 = 2e-4;

/// The best ordinal mixture of each number of components.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OrdinalSearch {
    discretizer: GaussianizingTransform,
    /// The fits to the subsample, in ascending order of their component count, starting at 1.
    fits: Vec<OrdinalFit>,
    /// The principal coordinates of the subsample.
    coordinates: Matrix,
    /// The effective size of the subsample.
    sample_size: f64,
    seed: Seed,
}

/// An ordinal mixture that is fitted to a whole sample.
pub(crate) struct OrdinalEstimate {
    pub model: Model,
    pub scores: MixtureScores,
    /// The mean log-likelihood of a row's bins and levels.
    pub log_likelihood: f64,
}

impl OrdinalSearch {
    /// Adds components until BIC stops improving. `subsample` must come from
    /// [`draw_search_subsample`] with the same `seed`, and `coordinates` are its principal
    /// coordinates.
    pub(crate) fn new(subsample: &Sample, coordinates: &Matrix, seed: Seed) -> Self {
        let (discretizer, coordinates) = (create_discretizer(subsample), coordinates.clone());
        let mut search = Self {
            discretizer,
            fits: Vec::new(),
            coordinates,
            sample_size: sum_as_f64(&subsample.weights),
            seed,
        };
        let data = search.encode_rows(subsample);
        for k in 1..=MAX_COMPONENT_COUNT.min(subsample.rows.len()) {
            search.fits.push(search.fit_subsample(&data, &subsample.weights, k));
            // One factor can imitate two or three classes, so the first steps never end the search.
            if k >= search.get_best_fit().component_count().max(2) + MAX_STEPS_WITHOUT_IMPROVEMENT {
                break;
            }
        }
        search
    }

    /// Returns the subsample fit with the best BIC.
    pub(crate) fn get_best_fit(&self) -> &OrdinalFit {
        &self.fits[argmax(self.fits.iter().map(OrdinalFit::compute_gain))]
    }

    /// Iterates over the BIC gain of each subsample fit over one component, in nats per row.
    pub(crate) fn iter_gains(&self) -> impl Iterator<Item = f64> {
        self.fits
            .iter()
            .map(|fit| (fit.compute_gain() - self.fits[0].compute_gain()) / self.sample_size)
    }

    /// Iterates over the subsample fits as models. `sample` must be the searched one.
    pub(crate) fn iter_models(&self, sample: &Sample) -> impl Iterator<Item = Model> {
        let data = self.encode_rows(&draw_search_subsample(sample, self.seed).0);
        self.fits.iter().map(move |fit| self.build_model(fit, &data))
    }

    /// Returns the number of rows in the subsample.
    pub(crate) fn count_subsample_rows(&self) -> usize {
        self.coordinates.len()
    }

    /// Measures the residuals of the best fit on the searched `subsample`.
    pub(crate) fn measure_misfit(&self, subsample: &Sample, z_score: f64, seed: Seed) -> Misfit {
        let (mixture, _) = self.get_best_fit().to_categorical_mixture(&self.encode_rows(subsample));
        Misfit::measure(&self.discretizer, &mixture, subsample, z_score, seed)
    }

    /// Fits `k` components to all of `sample`, or returns `None` if that is too many.
    pub(crate) fn fit_with_k(&self, sample: &Sample, k: usize) -> Option<OrdinalEstimate> {
        let mut subsample_fit = self.fits.get(k - 1).cloned().or_else(|| {
            let subsample = draw_search_subsample(sample, self.seed).0;
            (k <= MAX_COMPONENT_COUNT)
                .then(|| self.fit_subsample(&self.encode_rows(&subsample), &subsample.weights, k))
        })?;
        let data = self.encode_rows(&sample.with_frequency_weights());
        subsample_fit.fits_shapes = true;
        let fit = subsample_fit.run_em(&data, FINAL_MAX_ITERATIONS, FINAL_TOLERANCE);
        let (log_likelihood, bic) = fit.compute_log_likelihood_and_bic(&data);
        Some(OrdinalEstimate {
            model: self.build_model(&fit, &data),
            scores: MixtureScores {
                log_likelihood,
                parameter_count: ((bic + 2.0 * log_likelihood) / libm::log(data.sample_size))
                    .round(),
                sample_size: data.sample_size,
                entropy: MixtureScores::normalize_entropy(fit.compute_mean_entropy(&data), k),
            },
            log_likelihood: log_likelihood / data.sample_size,
        })
    }

    fn build_model(&self, fit: &OrdinalFit, data: &CodedRows) -> Model {
        let (mixture, component_labels) = fit.to_categorical_mixture(data);
        Model {
            encoding: Encoding::Gaussianized(self.discretizer.clone()),
            classifier: Classifier::GaussianMixture { mixture, component_labels },
        }
    }

    fn encode_rows(&self, sample: &Sample) -> CodedRows {
        let encode_column = |(transform, weight): (&CategoricalTransform, f32)| {
            let codes = transform.encode_column(&sample.rows);
            let is_ordered =
                matches!(transform, CategoricalTransform::Bins { .. }) || codes.level_count <= 2;
            CodedColumn { codes, is_ordered, weight }
        };
        let columns =
            izip!(&self.discretizer.categorical_transforms, compute_likelihood_weights(sample));
        CodedRows::new(&columns.map(encode_column).collect_vec(), &sample.weights)
    }

    /// Returns the better of the fits of `k` components with and without a factor. The factor is
    /// initialized within the clusters of the other fit, and as the first principal axis.
    fn fit_subsample(&self, data: &CodedRows, weights: &[f32], k: usize) -> OrdinalFit {
        let run_k_means = |first_axis: usize| {
            let axes =
                (first_axis..self.coordinates.column_count()).take((k - 1).max(2)).collect_vec();
            if k == 1 || axes.is_empty() {
                return vec![0; weights.len()];
            }
            let coordinates = self.coordinates.select_columns(&axes);
            fit_approximate_k_means(&coordinates, weights, k, self.seed.derive_for_index(k))
        };
        let converge =
            |fit: OrdinalFit| fit.run_em(data, FINAL_MAX_ITERATIONS / 2, SEARCH_TOLERANCE);
        let compare_gains =
            |a: &OrdinalFit, b: &OrdinalFit| a.compute_gain().total_cmp(&b.compute_gain());
        let independent_fit = converge(OrdinalFit::from_labels(data, &run_k_means(0), None));
        let initializations = [independent_fit.predict_labels(data), run_k_means(1)];
        let initializations =
            initializations.iter().dedup().filter(|labels| count_clusters(labels) == k);
        let short_runs = initializations.map(|labels| {
            OrdinalFit::from_labels(data, labels, Some(&self.estimate_factor(labels, weights)))
                .run_em(data, SCREENING_MAX_ITERATIONS, SEARCH_TOLERANCE)
        });
        match short_runs.max_by(compare_gains).map(converge) {
            Some(factor_fit) => std::cmp::max_by(factor_fit, independent_fit, compare_gains),
            None => independent_fit,
        }
    }

    /// Returns the standardized scores of the first principal component within the clusters of
    /// `labels`.
    fn estimate_factor(&self, labels: &[Label], weights: &[f32]) -> Vec<f32> {
        let residuals = self.coordinates.subtract_centroids(labels, weights);
        let axes = PrincipalAxes::fit(&residuals, weights, 1, self.seed);
        let scale = axes.variances[0].sqrt().max(1e-9) as f32;
        axes.transform(&residuals).iter_column(0).map(|score| score / scale).collect()
    }
}

/// Returns the factor of each column's log-likelihood, which has a median of 1.
///
/// The checkbox columns of one question divide its weight equally, so that it does not dominate
/// distances. A likelihood needs no such correction, so they get their full weight back.
fn compute_likelihood_weights(sample: &Sample) -> Vec<f32> {
    let is_checkbox = |column: usize| {
        column >= sample.numeric_column_count()
            && sample.compute_level_proportions(column).len() <= 2
    };
    let restore_weight = |(column, &weight): (usize, &f32)| {
        let equal_count = sample.column_weights.iter().filter(|&&other| other == weight).count();
        let is_shared = weight < 1.0 && weight * equal_count as f32 > 0.999 && is_checkbox(column);
        if is_shared { 1.0 } else { weight }
    };
    let weights = sample.column_weights.iter().enumerate().map(restore_weight).collect_vec();
    let median = weights.iter().copied().sorted_by(f32::total_cmp).nth(weights.len() / 2);
    weights.iter().map(|weight| weight / median.unwrap_or(1.0)).collect()
}
