//! The jobs that fit clusterings and embeddings.

use itertools::Itertools;
use motley_cluster::algorithms::k_medoids::fit_k_medoids;
use motley_cluster::embedding::{Embedding, EmbeddingKind, NeighborGraph};
use motley_cluster::labels::Label;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::methods::embedding_parameters::build_embedding_options;
use motley_cluster::methods::{
    Fit, FitTask, KCriterion, KScores, KSelection, KSelectionMode, Parameters,
};
use motley_cluster::metrics::{compute_silhouette, count_silhouette_rows};
use motley_cluster::model::{EditStep, Prediction};
use motley_cluster::model_selection::{MixtureScores, MixtureSearch};
use motley_cluster::preprocessing::Sample;
use motley_cluster::random::Seed;
use motley_cluster::recommendation::{
    Diagnosis, Diagnostics, RecommendationTask, SearchScope, StrategySearch, Structure,
};
use serde::{Deserialize, Serialize};

use crate::pipeline::ClusterAssignment;
use crate::scheduler::{Cached, Job};
use crate::settings::MethodId;

/// The maximum number of rows on which k is selected by silhouette.
const MAX_SILHOUETTE_ROWS: usize = 1_200;
/// The largest k that the selection by silhouette evaluates.
const MAX_SILHOUETTE_K: usize = 8;

/// The inputs that are common to all jobs that fit a method.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct FitRequest {
    pub(crate) sample: Cached<Sample>,
    pub(crate) method: MethodId,
    pub(crate) k: Option<usize>,
    /// The range from which k is selected, unless it is given.
    pub(crate) k_range: Option<[usize; 2]>,
    /// The minimum cluster size, in table rows. Only the recommendation enforces it.
    pub(crate) min_cluster_size: usize,
    pub(crate) parameters: Parameters,
    pub(crate) seed: Seed,
}

impl FitRequest {
    /// Converts this request to the input of a method's fit function.
    pub(crate) fn to_task(&self) -> FitTask<'_> {
        FitTask::new(&self.sample, self.k, &self.parameters, self.seed)
    }

    /// Converts this request to the input of the recommendation.
    pub(crate) fn to_recommendation_task(&self) -> RecommendationTask<'_> {
        RecommendationTask::new(&self.sample, self.min_cluster_size).with_k_range(self.k_range)
    }
}

/// A job that selects the recommendation's strategy, and tests whether the table has clusters.
#[derive(Hash, Serialize, Deserialize)]
pub struct DiagnoseTableJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) seed: Seed,
}

impl Job for DiagnoseTableJob {
    type Output = Diagnostics;

    fn run(&self) -> Diagnostics {
        Diagnostics::new(&self.sample, self.seed)
    }
}

/// The search that a method's selection of k and its fits share.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) enum SharedSearch {
    Mixtures(Cached<MixtureSearch>),
    Diagnostics(Cached<Diagnostics>),
}

impl SharedSearch {
    fn as_mixtures(&self) -> Option<&MixtureSearch> {
        match self {
            Self::Mixtures(search) => Some(search),
            Self::Diagnostics(_) => None,
        }
    }
}

/// A job that fits mixture models over a range of component counts.
#[derive(Hash, Serialize, Deserialize)]
pub struct SearchMixturesJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) seed: Seed,
}

impl Job for SearchMixturesJob {
    type Output = MixtureSearch;

    fn run(&self) -> MixtureSearch {
        MixtureSearch::run_thorough(&self.sample, self.seed)
    }
}

/// A job that selects the cluster count by the method's own criterion.
#[derive(Hash, Serialize, Deserialize)]
pub struct SelectKJob {
    pub(crate) request: FitRequest,
    pub(crate) search: Option<SharedSearch>,
}

impl Job for SelectKJob {
    type Output = KSelection;

    fn run(&self) -> KSelection {
        if let Some(SharedSearch::Diagnostics(diagnostics)) = &self.search {
            return diagnostics.select_k(&self.request.to_recommendation_task());
        }
        let mixture_search = self.search.as_ref().and_then(SharedSearch::as_mixtures);
        let task = FitTask { mixture_search, ..self.request.to_task() };
        let KSelectionMode::Selection(select_k) = self.request.method.k_selection_mode else {
            unreachable!("`request.method` must have its own selection of k")
        };
        select_k(&task).restrict_to_range(self.request.k_range)
    }
}

/// A job that computes the BIC and entropy of the mixture with each of `component_counts`, on the
/// whole sample.
#[derive(Hash, Serialize, Deserialize)]
pub struct ScoreMixturesJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) search: SharedSearch,
    pub(crate) component_counts: Vec<usize>,
}

impl Job for ScoreMixturesJob {
    type Output = Vec<Option<MixtureScores>>;

    fn run(&self) -> Self::Output {
        let Self { sample, search, component_counts } = self;
        match search {
            SharedSearch::Mixtures(search) => search.compute_scores(sample, component_counts),
            SharedSearch::Diagnostics(diagnostics) => {
                diagnostics.compute_mixture_scores(sample, component_counts)
            }
        }
    }
}

/// A job that selects k by the silhouette of k-medoids on Gower distance, for use when no method
/// selects k itself.
#[derive(Hash, Serialize, Deserialize)]
pub struct SelectBySilhouetteJob {
    pub(crate) k_range: Option<[usize; 2]>,
    pub(crate) sample: Cached<Sample>,
    pub(crate) seed: Seed,
}

impl Job for SelectBySilhouetteJob {
    type Output = KSelection;

    fn run(&self) -> KSelection {
        let sample = self.sample.draw_subsample(MAX_SILHOUETTE_ROWS, self.seed);
        let metric = sample.build_gower_metric();
        let evaluate_k = |k| {
            let labels = fit_k_medoids(&sample.rows, &sample.weights, &metric, k, self.seed).labels;
            let score = compute_silhouette(&sample, &labels)?;
            let mut scores = KScores::new(k, score, &sample, &labels);
            scores.silhouette = Some(score);
            scores.sample_sizes.silhouette =
                Some(count_silhouette_rows(sample.rows.len(), sample.rows.column_count()));
            Some(scores)
        };
        let candidates = (2..=sample.rows.len().min(MAX_SILHOUETTE_K)).filter_map(evaluate_k);
        KSelection::new(KCriterion::Silhouette, candidates.collect())
            .restrict_to_range(self.k_range)
    }
}

/// A job that computes a 2-D embedding of the sample.
#[derive(Hash, Serialize, Deserialize)]
pub struct ComputeEmbeddingJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) kind: EmbeddingKind,
    pub(crate) parameters: Parameters,
    pub(crate) seed: Seed,
}

impl Job for ComputeEmbeddingJob {
    type Output = Embedding;

    fn estimate_cost(&self) -> u8 {
        match self.kind {
            EmbeddingKind::Mixed => 3,
            EmbeddingKind::Dice => 2,
            EmbeddingKind::Gower | EmbeddingKind::Overview => 1,
            _ => 0,
        }
    }

    fn run(&self) -> Embedding {
        self.kind.compute_embedding(
            &self.sample,
            &build_embedding_options(&self.parameters),
            self.seed,
        )
    }
}

/// A job that computes the 2-D embedding that best shows the `structure` of a clustering.
#[derive(Hash, Serialize, Deserialize)]
pub struct ComputeClusterEmbeddingJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) predictions: Cached<Vec<Prediction>>,
    pub(crate) structure: Option<Structure>,
}

impl Job for ComputeClusterEmbeddingJob {
    type Output = Embedding;

    fn run(&self) -> Embedding {
        let sample_labels = self.predictions.iter().map(|prediction| prediction.cluster);
        // A cluster may have no row in the sample, so the labels are made consecutive.
        let present_labels = sample_labels.clone().unique().sorted().collect_vec();
        let labels = sample_labels
            .map(|label| present_labels.partition_point(|&other| other < label) as Label)
            .collect_vec();
        let embedding = match self.structure.filter(|_| present_labels.len() > 1) {
            Some(Structure::Separate) => Embedding::from_clusters(&self.sample, &labels, true),
            Some(Structure::Overlapping) => Embedding::from_clusters(&self.sample, &labels, false),
            _ => Embedding::from_famd(&self.sample),
        };
        embedding.with_axis_columns(&self.sample)
    }
}

/// A job that builds the nearest-neighbor graph of the sample.
#[derive(Hash, Serialize, Deserialize)]
pub struct BuildNeighborGraphJob {
    pub(crate) sample: Cached<Sample>,
    pub(crate) seed: Seed,
}

impl Job for BuildNeighborGraphJob {
    type Output = NeighborGraph;

    fn run(&self) -> NeighborGraph {
        NeighborGraph::new(&self.sample, self.seed)
    }
}

/// A job that fits a method, given the optional inputs that it requires.
#[derive(Hash, Serialize, Deserialize)]
pub struct FitMethodJob {
    pub(crate) request: FitRequest,
    pub(crate) embedding: Option<Cached<Embedding>>,
    pub(crate) graph: Option<Cached<NeighborGraph>>,
    pub(crate) candidate_rows: Option<Cached<Matrix>>,
    pub(crate) search: Option<SharedSearch>,
}

/// The result of fitting a method.
#[derive(Serialize, Deserialize)]
pub(crate) struct MethodFit {
    pub fit: Cached<Fit>,
    /// The diagnosis, if the method is the recommendation.
    pub diagnosis: Option<Diagnosis>,
}

impl Job for FitMethodJob {
    type Output = MethodFit;

    fn run(&self) -> MethodFit {
        if let Some(SharedSearch::Diagnostics(diagnostics)) = &self.search {
            let task = self.request.to_recommendation_task();
            let (fit, diagnosis) = diagnostics.fit(&task, self.request.k);
            return MethodFit { fit: Cached::new(self, fit), diagnosis: Some(diagnosis) };
        }
        let task = FitTask {
            embedding: self.embedding.as_deref(),
            graph: self.graph.as_deref(),
            candidate_rows: self.candidate_rows.as_deref(),
            mixture_search: self.search.as_ref().and_then(SharedSearch::as_mixtures),
            ..self.request.to_task()
        };
        MethodFit { fit: Cached::new(self, (self.request.method.fit)(&task)), diagnosis: None }
    }
}

/// A job that predicts the clusters of one chunk of rows.
#[derive(Hash, Serialize, Deserialize)]
pub struct PredictRowsJob {
    pub(crate) fit: Cached<Fit>,
    pub(crate) rows: Cached<Matrix>,
}

impl Job for PredictRowsJob {
    type Output = Vec<Prediction>;

    fn run(&self) -> Self::Output {
        self.fit.model.predict(&self.rows)
    }
}

/// A job that splits the rows of one cluster into two clusters.
#[derive(Hash, Serialize, Deserialize)]
pub struct SplitClusterJob(pub FitRequest);

/// The result of splitting a cluster in two.
#[derive(Serialize, Deserialize)]
pub(crate) struct ClusterSplit {
    /// The two-cluster model, in which label 0 is the larger cluster.
    pub fit: Fit,
    /// The strategies that resamples must try, if the method is the recommendation.
    pub resample_scope: Option<SearchScope>,
    pub predictions: Vec<Prediction>,
}

impl Job for SplitClusterJob {
    type Output = Option<ClusterSplit>;

    fn run(&self) -> Option<ClusterSplit> {
        let FitRequest { sample, method, k, seed, .. } = &self.0;
        let search = (*method == MethodId::RECOMMENDED)
            .then(|| StrategySearch::new(sample, SearchScope::AllStrategies, *seed));
        let try_split = |min_cluster_size: usize| {
            let fit = match &search {
                Some(search) => {
                    search.fit(&RecommendationTask::new(sample, min_cluster_size), *k).0
                }
                None => (method.fit)(&self.0.to_task()),
            };
            let ClusterAssignment { predictions, sizes, label_mapping, .. } =
                ClusterAssignment::from_predictions_by_size(
                    fit.model.predict(&sample.rows),
                    &sample.frequencies,
                    &sample.weights,
                );
            (sizes.len() == 2).then(|| ClusterSplit {
                fit: Fit {
                    model: fit.model.with_edit_step(EditStep::Relabel(label_mapping)),
                    ..fit
                },
                resample_scope: search.as_ref().map(|search| search.resample_scope),
                predictions,
            })
        };
        // The user requested this split, so it is retried without the minimum cluster size.
        [self.0.min_cluster_size, 0].into_iter().dedup().find_map(try_split)
    }
}
