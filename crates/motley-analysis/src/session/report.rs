//! A serializable report of a session's current results, for the page and the CLI.

use std::collections::BTreeMap;

use motley_cluster::embedding::{Embedding, EmbeddingKind};
use motley_cluster::methods::{FitStatistics, KCriterion, KScores, KSelectionMode};
use motley_cluster::metrics::{ValidityScores, count_silhouette_rows};
use motley_cluster::model::Prediction;
use motley_cluster::recommendation::{Structure, Verdict};
use serde::{Deserialize, Serialize};

use super::{
    ClassAgreement, ClassLabels, ClusterChanges, LevelName, Notice, SolutionSummary, TargetSummary,
};
use crate::explanation::OutcomeEstimate;
use crate::pipeline::{EditLog, FailedEdit, Recommendation, RowCounts, SamplePoints};
use crate::scheduler::{Cached, JobError, JobFailure, JobResult};
use crate::settings::{MethodId, Settings};

/// The results of a session that are available so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The method whose clustering every view and export uses. It may change until the session is
    /// done.
    pub selected_method: Option<MethodId>,
    /// The diagnostics of the recommended clustering, once available. `None` if the user lists the
    /// methods.
    pub recommendation: Option<Recommendation>,
    /// The default solution and its alternatives, if they are requested.
    pub solutions: Option<JobResult<Vec<SolutionSummary>>>,
    /// The evaluation of the search for the settings' target, once it has finished.
    pub target: Option<TargetSummary>,
    /// The statistics of each number of classes, if the selected method has a likelihood.
    pub fit_table: Vec<KScores>,
    pub edit_log: EditLog,
    /// The cluster count of the selected clustering before any edits.
    pub k_before_edits: Option<usize>,
    /// The cluster count that automatic selection chose, even if the user has fixed another.
    pub preferred_k: Option<usize>,
    /// The number of solutions of the k sweep that are available.
    pub completed_sweep_count: usize,
    /// The indices of the settings' annotations whose names matched no cluster.
    pub unmatched_annotations: Vec<usize>,
    /// How the selected clustering differs from the one before the latest settings change.
    pub changes: Option<Cached<ClusterChanges>>,
    pub row_counts: RowCounts,
    /// The user's word for a row.
    pub row_noun: Option<String>,
    pub results: Vec<MethodResult>,
    pub embeddings: BTreeMap<EmbeddingKind, JobResult<Cached<Embedding>>>,
    /// The name of each level node of the graph embedding.
    pub level_names: Option<Cached<Vec<Option<LevelName>>>>,
    /// The ARI of each pair of `results`, if both are available.
    pub pairwise_ari: Vec<Vec<Option<f64>>>,
    /// The scores of each cluster count that was evaluated.
    pub scores_over_k: Vec<KScores>,
    /// The criterion that selected k. Higher scores are better.
    pub k_criterion: KCriterion,
    pub points: Option<Cached<SamplePoints>>,
    pub classes: Option<Cached<ClassLabels>>,
    /// Notices about how the rows and columns were preprocessed.
    pub notices: Vec<Notice>,
}

/// The result of one clustering method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodResult {
    pub method: MethodId,
    /// Whether the method runs only for the comparison. If so, it is non-blocking and assigns only
    /// the sample.
    pub is_comparison_only: bool,
    pub clusters: JobResult<ClusteringSummary>,
}

/// The clusters that one method found, with their display attributes and validation results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusteringSummary {
    /// The number of rows in each cluster.
    pub sizes: Vec<usize>,
    /// The display tag of each cluster, such as `1` or `3a`.
    pub tags: Vec<String>,
    /// The name that the user gave each cluster, if any.
    pub custom_names: Vec<Option<String>>,
    /// Whether the user has split or merged any cluster.
    pub is_edited: bool,
    /// Each cluster's palette index, matched to that of the cluster of the selected clustering that
    /// it overlaps most.
    pub colors: Vec<usize>,
    /// The prediction for each embedding point.
    pub predictions: Cached<Vec<Prediction>>,
    pub scores: JobResult<ValidityScores>,
    /// How well each cluster is recovered in resamples, in [0, 1]. It is measured for the
    /// recommended, user-selected and displayed methods, but not for merged clusters.
    pub stability: Option<JobResult<Vec<Option<f64>>>>,
    /// The outliers, once they have been computed.
    pub outliers: Option<Cached<OutlierSummary>>,
    pub class_agreement: Option<Cached<ClassAgreement>>,
    /// The lowest and the highest estimate of the first outcome.
    pub outcome_spread: Option<[OutcomeEstimate; 2]>,
    pub statistics: FitStatistics,
    pub elapsed_seconds: f64,
    pub notices: Vec<Notice>,
}

/// The rows that are outliers to every cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlierSummary {
    pub count: usize,
    /// Whether each embedding point is an outlier.
    pub point_flags: Vec<bool>,
}

/// The reason that a finished run has no usable clustering.
#[derive(Clone, Debug, PartialEq)]
pub enum RunFailure {
    Edit(Box<FailedEdit>),
    Method(MethodId, JobFailure),
}

impl Report {
    /// Returns the clusters of `method`, if they are available.
    pub fn get_clusters(&self, method: MethodId) -> Option<&ClusteringSummary> {
        self.results.iter().find(|result| result.method == method)?.clusters.as_ref().ok()
    }

    /// Returns the recommendation if it concerns `method`.
    pub fn get_recommendation(&self, method: MethodId) -> Option<&Recommendation> {
        self.recommendation.as_ref().filter(|recommendation| recommendation.method == method)
    }

    /// Returns the tested structure of the recommended clusters. Edited clusters and alternatives
    /// are not tested, so for them it is returned only if the verdict is that the table has no clusters.
    pub fn get_structure(&self) -> Option<Structure> {
        let recommendation = self.recommendation.as_ref()?;
        let is_edited =
            self.get_clusters(recommendation.method).is_some_and(|clusters| clusters.is_edited);
        let structure = recommendation.structure.clone().ok()?;
        let is_replaced =
            self.selected_method.is_some_and(|method| MethodId::SEARCHED.contains(&method));
        (!is_edited && !is_replaced || structure.verdict() == Verdict::None).then_some(structure)
    }

    /// Returns the number of distinct rows that the methods were fitted and scored on, or `None` if
    /// all were used.
    pub fn get_fit_sample_size(&self) -> Option<usize> {
        self.notices.iter().find_map(|notice| match notice {
            Notice::Sampled { sample_size, .. } => Some(*sample_size),
            _ => None,
        })
    }

    /// Returns the number of rows that the silhouettes were computed on, or `None` if the whole
    /// sample was used.
    pub fn get_silhouette_sample_size(&self) -> Option<usize> {
        let points = self.points.as_ref()?;
        let size = count_silhouette_rows(points.row_indices.len(), points.column_names.len());
        (size < points.row_indices.len()).then_some(size)
    }

    /// Returns the stability of `cluster` of the selected clustering, once it is measured.
    pub fn get_stability(&self, cluster: usize) -> Option<f64> {
        self.get_clusters(self.selected_method?)?.get_stability(cluster)
    }

    /// Adds `method` to the comparison in `settings` or removes it, according to `is_enabled`,
    /// without changing this report's selected clustering.
    pub fn switch_compared_method(
        &self,
        settings: &mut Settings,
        method: MethodId,
        is_enabled: bool,
    ) {
        // The first method that runs selects k for the others, if it has a criterion of its own.
        let find_k_selector = |settings: &Settings| {
            let first_method = MethodId::all().find(|&method| settings.runs(method));
            first_method.filter(|method| {
                method.has_likelihood
                    || matches!(method.k_selection_mode, KSelectionMode::Selection(_))
            })
        };
        let k_selector = find_k_selector(settings);
        settings.switch_method(method, is_enabled);
        if let Some(selected_method) =
            self.selected_method.filter(|_| !settings.runs(MethodId::RECOMMENDED))
        {
            settings.set_answer(selected_method);
            if matches!(selected_method.k_selection_mode, KSelectionMode::Shared)
                && find_k_selector(settings) != k_selector
            {
                settings.k = settings.k.or(self.k_before_edits);
            }
        }
    }

    /// Returns the proportion of the clusterings, scores, validation results and embeddings that
    /// are no longer pending.
    pub fn compute_progress(&self) -> f32 {
        let results = self.results.iter().filter(|result| !result.is_comparison_only);
        let clusters = results.clone().map(|result| result.clusters.as_ref());
        let scores = clusters
            .clone()
            .map(|clusters| clusters.and_then(|clusters| clusters.scores.as_ref()).err());
        let stabilities = clusters.clone().filter_map(|clusters| clusters.ok()?.stability.as_ref());
        let verdict = self
            .recommendation
            .iter()
            .map(|recommendation| recommendation.structure.as_ref().err());
        let tests = stabilities.map(|stability| stability.as_ref().err()).chain(verdict);
        let embeddings = results.filter_map(|result| {
            Some(self.embeddings.get(&result.method.embedding)?.as_ref().err())
        });
        let errors: Vec<_> =
            clusters.map(Result::err).chain(scores).chain(tests).chain(embeddings).collect();
        let pending_count =
            errors.iter().filter(|&&error| error == Some(&JobError::Pending)).count();
        1.0 - pending_count as f32 / errors.len().max(1) as f32
    }

    /// Returns the number of methods whose clusters, scores or embedding are pending.
    pub fn count_pending_methods(&self) -> usize {
        let is_pending = |result: &&MethodResult| {
            let scores = result.clusters.as_ref().and_then(|clusters| clusters.scores.as_ref());
            let embedding = self
                .embeddings
                .get(&result.method.embedding)
                .and_then(|embedding| embedding.as_ref().err());
            [scores.err(), embedding].contains(&Some(&JobError::Pending))
        };
        self.results.iter().filter(is_pending).count()
    }

    /// Returns the failure of an edit, or else that of the first method if every method has failed.
    pub fn find_failure(&self) -> Option<RunFailure> {
        let get_failure = |result: &MethodResult| match &result.clusters {
            Err(JobError::Failed(failure)) => {
                Some(RunFailure::Method(result.method, failure.clone()))
            }
            _ => None,
        };
        let find_method_failure = || {
            let failures: Option<Vec<_>> = self.results.iter().map(get_failure).collect();
            failures?.into_iter().next()
        };
        self.edit_log
            .failure
            .clone()
            .map(Box::new)
            .map(RunFailure::Edit)
            .or_else(find_method_failure)
    }
}

impl ClusteringSummary {
    /// Returns the stability of `cluster`, once it is measured.
    pub fn get_stability(&self, cluster: usize) -> Option<f64> {
        *self.stability.as_ref()?.as_ref().ok()?.get(cluster)?
    }
}
