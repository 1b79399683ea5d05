//! The definition of a candidate solution, from which it can be fitted to any sample.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::algorithms::k_means::fit_k_means;
use crate::embedding::FactorProjection;
use crate::methods::Fit;
use crate::model::Model;
use crate::model_selection::{MixtureEstimate, MixtureSearch, SearchEffort};
use crate::preprocessing::{Encoding, Sample};
use crate::random::Seed;
use crate::recommendation::strategy::KMeansSearch;

const FAMD_AXIS_COUNT: usize = 6;

/// A view of the columns, an algorithm and a number of clusters.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Recipe {
    pub(super) view: View,
    pub(super) algorithm: Algorithm,
    pub(super) k: usize,
}

/// The percentage of its weight that each column keeps. It is empty if all keep their weights.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct View(pub Vec<u8>);

/// The algorithms whose models hold only aggregates, and have exact SQL.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(super) enum Algorithm {
    /// The recommendation's k-means.
    KMeans,
    /// k-means on FAMD axes, where rare levels and minor axes count more.
    Famd,
    GaussianMixture,
}

impl View {
    /// Creates the view of only `columns`, among `column_count`.
    pub(super) fn from_columns(columns: &[usize], column_count: usize) -> Self {
        Self((0..column_count).map(|column| 100 * u8::from(columns.contains(&column))).collect())
    }

    pub(super) fn apply_weights<'a>(&self, sample: &'a Sample) -> Cow<'a, Sample> {
        let mut sample = Cow::Borrowed(sample);
        for (column, &percentage) in self.0.iter().enumerate() {
            sample.to_mut().column_weights[column] *= f32::from(percentage) / 100.0;
        }
        sample
    }
}

impl Algorithm {
    /// Does the work on `sample` that every k up to `max_k` shares, and returns the function that
    /// fits one k.
    pub(super) fn prepare_fits(
        self,
        sample: &Sample,
        max_k: usize,
        seed: Seed,
    ) -> Box<dyn Fn(usize) -> Option<Fit> + '_> {
        match self {
            Self::KMeans => {
                let (search, _) = KMeansSearch::fit_axes(sample, seed);
                Box::new(move |k| Some(search.fit_with_k(sample, k, seed)))
            }
            Self::Famd => {
                let FactorProjection { indicators, axes, coordinates } =
                    FactorProjection::fit_famd(sample, FAMD_AXIS_COUNT, seed);
                let encoding = Encoding::Projected(indicators, axes);
                Box::new(move |k| {
                    let centers = fit_k_means(&coordinates, &sample.weights, k, seed);
                    Some(Fit::from_centers(encoding.clone(), centers))
                })
            }
            Self::GaussianMixture => {
                let search = MixtureSearch::new(sample, SearchEffort::QuickUpTo(max_k), seed);
                Box::new(move |k| {
                    Some(build_mixture_fit(search.get_subsample_estimate(k)?, sample))
                })
            }
        }
    }
}

impl Recipe {
    /// Fits the recipe to `sample`. `reference` is its fit to other rows, whose features and
    /// covariance type a mixture keeps.
    pub fn fit_to_sample(&self, sample: &Sample, reference: &Fit, seed: Seed) -> Fit {
        if let Some(estimate) = &reference.estimate {
            return build_mixture_fit(estimate.refit(sample, seed), sample);
        }
        let (sample, k) = (self.view.apply_weights(sample), self.k.min(sample.rows.len()));
        let fit = self.algorithm.prepare_fits(&sample, k, seed)(k);
        fit.unwrap_or_else(|| Fit::new(Model::fit_k_prototypes(&sample, k, seed)))
    }

    /// Returns whether the solution is a Gaussian mixture, and not k-means.
    pub fn is_mixture(&self) -> bool {
        self.algorithm == Algorithm::GaussianMixture
    }

    /// Returns the number of columns that the solution uses, unless it uses all with their weights.
    pub fn count_selected_columns(&self) -> Option<usize> {
        let View(percentages) = &self.view;
        (!percentages.is_empty()).then(|| percentages.iter().filter(|&&value| value > 0).count())
    }
}

fn build_mixture_fit(estimate: MixtureEstimate, sample: &Sample) -> Fit {
    Fit::from_estimate(estimate.to_model(), estimate, sample)
}
