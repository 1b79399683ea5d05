//! The interface that every clustering method implements.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::embedding_parameters::build_embedding_options;
use super::{KSelection, Parameter, ParameterSpec, Parameters};
use crate::algorithms::dendrogram::Dendrogram;
use crate::algorithms::gaussian_mixture::CovarianceType;
use crate::algorithms::k_means::CentroidFit;
use crate::embedding::{Embedding, EmbeddingKind, NeighborGraph};
use crate::linalg::matrix::Matrix;
use crate::model::Model;
use crate::model_selection::{MixtureEstimate, MixtureScores, MixtureSearch, OrdinalEstimate};
use crate::preprocessing::{Encoding, Sample};
use crate::random::Seed;

/// The maximum number of clusters.
pub const MAX_K: usize = 100;

/// The metadata and fit function of a clustering method.
pub struct Method {
    /// The identifier on the command line and in URLs.
    pub name: &'static str,
    pub title: &'static str,
    /// A one-sentence, non-technical explanation.
    pub summary: &'static str,
    /// A technical description that completes the sentence "Groups were found by".
    pub description: &'static str,
    /// The parameters that affect the clusters. The method sees every other parameter at its
    /// default.
    pub parameters: &'static [ParameterSpec],
    /// The embedding that the clusters are plotted on.
    pub embedding: EmbeddingKind,
    pub input: MethodInput,
    pub k_selection_mode: KSelectionMode,
    /// Whether the fit includes a dendrogram.
    pub has_dendrogram: bool,
    /// Whether the clusters are the classes of a probability model, which has a table of fit statistics.
    pub has_likelihood: bool,
    /// The maximum number of rows per resample when the method is refitted to measure stability.
    pub max_refit_rows: usize,
    pub fit: fn(&FitTask) -> Fit,
}

/// The precomputed input that a method needs in addition to the sample. An embedding or a graph is
/// a separate job, so it stays cached when k changes.
#[derive(Clone, Copy, PartialEq)]
pub enum MethodInput {
    None,
    /// Extra medoid candidates, because the best medoid is rarely in the sample.
    MedoidCandidates,
    /// The method's embedding.
    Embedding,
    /// The nearest-neighbor graph.
    NeighborGraph,
    /// The BIC search over Gaussian mixtures.
    MixtureSearch,
    /// The strategy search and the cluster test of the recommendation.
    Diagnostics,
}

/// How a method's number of clusters is determined when the user has not fixed it.
#[derive(Clone, Copy)]
pub enum KSelectionMode {
    /// It is passed in, from the selection that all methods share.
    Shared,
    /// The fit itself determines it.
    DuringFit,
    /// This function evaluates several values before the fit. Methods that run alongside share the
    /// result.
    Selection(fn(&FitTask) -> KSelection),
}

/// The arguments of a method's fit function.
#[derive(Clone, Copy)]
pub struct FitTask<'a> {
    pub sample: &'a Sample,
    /// The number of clusters. `None` only for a method that selects it.
    pub k: Option<usize>,
    pub parameters: &'a Parameters,
    pub seed: Seed,
    /// This and the next three fields hold precomputed inputs, if they are available.
    pub embedding: Option<&'a Embedding>,
    pub graph: Option<&'a NeighborGraph>,
    pub candidate_rows: Option<&'a Matrix>,
    pub mixture_search: Option<&'a MixtureSearch>,
    /// If `sample` is a resample, the mixture of the fit whose stability is being measured, if it
    /// has one. A method may reuse its model choices.
    pub reference_estimate: Option<&'a MixtureEstimate>,
}

/// The result of fitting a clustering method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub model: Model,
    pub statistics: FitStatistics,
    /// The dendrogram that was cut, for a hierarchical method.
    pub dendrogram: Option<Dendrogram>,
    /// The Gaussian mixture whose components form the clusters, if any.
    pub estimate: Option<MixtureEstimate>,
    /// The sorted hashes of the training rows that the method classified as noise.
    pub noise_hashes: Vec<u64>,
}

/// The statistics of a fit. Each is `None` if it does not apply to the method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FitStatistics {
    /// The minimized sum of distances from the rows to their cluster centers.
    pub cost: Option<f64>,
    /// The mean log-likelihood per row.
    pub log_likelihood: Option<f64>,
    /// The BIC over all rows. Lower is better.
    pub bic: Option<f64>,
    /// The likelihood and entropy, if the method has a likelihood.
    pub mixture_scores: Option<MixtureScores>,
    pub covariance_type: Option<CovarianceType>,
    pub modularity: Option<f64>,
    /// The values that the method selected for parameters that can be `auto`.
    pub resolved_parameters: Parameters,
}

impl Method {
    /// Default field values for method definitions, which must override `fit`.
    pub(crate) const DEFAULT: Self = Self {
        name: "",
        title: "",
        summary: "",
        description: "",
        parameters: &[],
        embedding: EmbeddingKind::Overview,
        input: MethodInput::None,
        k_selection_mode: KSelectionMode::Shared,
        has_dendrogram: false,
        has_likelihood: false,
        max_refit_rows: 1_000,
        fit: |_| unreachable!("every `Method` must override `fit`"),
    };

    /// Returns whether the method, if it runs first, selects k by the BIC of its own fits.
    pub fn selects_k_by_fit_table(&self) -> bool {
        self.has_likelihood && matches!(self.k_selection_mode, KSelectionMode::Shared)
    }
}

impl<'a> FitTask<'a> {
    /// Creates a task with no precomputed inputs.
    pub fn new(
        sample: &'a Sample,
        k: Option<usize>,
        parameters: &'a Parameters,
        seed: Seed,
    ) -> Self {
        Self {
            sample,
            k,
            parameters,
            seed,
            embedding: None,
            graph: None,
            candidate_rows: None,
            mixture_search: None,
            reference_estimate: None,
        }
    }

    /// Returns the requested number of clusters, or 2 if there is none.
    pub fn get_k_or_default(&self) -> usize {
        self.k.unwrap_or(2)
    }

    /// Returns the precomputed neighbor graph, or computes it from the sample.
    pub(crate) fn get_or_compute_graph(&self) -> Cow<'_, NeighborGraph> {
        self.graph
            .map_or_else(|| Cow::Owned(NeighborGraph::new(self.sample, self.seed)), Cow::Borrowed)
    }

    /// Returns the precomputed mixture search, or runs it on the sample.
    pub(crate) fn get_or_run_mixture_search(&self) -> Cow<'_, MixtureSearch> {
        self.mixture_search.map_or_else(
            || Cow::Owned(MixtureSearch::run_thorough(self.sample, self.seed)),
            Cow::Borrowed,
        )
    }

    /// Returns the precomputed embedding, or computes one of this `kind`.
    pub(crate) fn get_or_compute_embedding(&self, kind: EmbeddingKind) -> Cow<'_, Embedding> {
        let compute_embedding = || {
            Cow::Owned(kind.compute_embedding(
                self.sample,
                &build_embedding_options(self.parameters),
                self.seed,
            ))
        };
        self.embedding.map_or_else(compute_embedding, Cow::Borrowed)
    }
}

impl Fit {
    /// Creates a fit of `model` without statistics.
    pub fn new(model: Model) -> Self {
        Self::with_statistics(model, FitStatistics::default())
    }

    /// Creates a fit of `model` with `statistics`.
    pub(crate) fn with_statistics(model: Model, statistics: FitStatistics) -> Self {
        Self { model, statistics, dendrogram: None, estimate: None, noise_hashes: Vec::new() }
    }

    /// Creates a fit of `model` with the likelihood statistics of the mixture `estimate`.
    pub(crate) fn from_estimate(model: Model, estimate: MixtureEstimate, sample: &Sample) -> Self {
        let scores = MixtureScores::from_likelihood(
            &estimate.fit,
            estimate.features.compute_log_jacobian(sample),
        );
        let statistics = FitStatistics {
            log_likelihood: Some(scores.log_likelihood / scores.sample_size),
            bic: Some(scores.compute_bic()),
            covariance_type: Some(estimate.fit.covariance_type),
            ..FitStatistics::default()
        };
        Self { estimate: Some(estimate), ..Self::with_statistics(model, statistics) }
    }

    /// Creates a fit of an ordinal mixture, with its likelihood statistics.
    pub(crate) fn from_ordinal_estimate(estimate: OrdinalEstimate) -> Self {
        let statistics = FitStatistics {
            log_likelihood: Some(estimate.log_likelihood),
            bic: Some(estimate.scores.compute_bic()),
            ..FitStatistics::default()
        };
        Self::with_statistics(estimate.model, statistics)
    }

    /// Creates a fit that assigns each row to the nearest center of `centroid_fit` in the feature
    /// space of `encoding`.
    pub(crate) fn from_centers(encoding: Encoding, centroid_fit: CentroidFit) -> Self {
        let statistics =
            FitStatistics { cost: Some(centroid_fit.cost), ..FitStatistics::default() };
        Self::with_statistics(Model::from_centers(encoding, centroid_fit), statistics)
    }

    /// Records the `value` that the method used for `parameter`.
    pub(crate) fn with_resolved_parameter<T: ToString>(
        mut self,
        parameter: &Parameter<Option<T>>,
        value: T,
    ) -> Self {
        let result = self.statistics.resolved_parameters.set(&parameter.spec, &value.to_string());
        result.expect("`value` must be accepted by the spec of `parameter`");
        self
    }
}
