//! Schedules a method's clustering: selection of k, the method's inputs, the fit, and prediction
//! for every row.

use itertools::Itertools;
use motley_cluster::embedding::{Embedding, EmbeddingKind};
use motley_cluster::methods::embedding_parameters::get_parameter_specs;
use motley_cluster::methods::{Fit, KSelection, KSelectionMode, MethodInput};
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::model::{Prediction, collect_labels};
use motley_cluster::model_selection::MixtureScores;
use motley_cluster::recommendation::alternatives::Recipe;
use motley_cluster::recommendation::{Diagnosis, Diagnostics, remove_small_clusters};

use super::jobs::{
    BuildNeighborGraphJob, ComputeEmbeddingJob, DiagnoseTableJob, FitMethodJob, FitRequest,
    PredictRowsJob, ScoreMixturesJob, SearchMixturesJob, SelectBySilhouetteJob, SelectKJob,
    SharedSearch,
};
use super::{ClusterAssignment, Planner, PreparedData};
use crate::scheduler::{Cached, JobError, JobResult, Priority};
use crate::settings::MethodId;

/// A fitted model and its cluster assignment of the table.
#[derive(Clone)]
pub struct Solution {
    pub fit: Cached<Fit>,
    /// The diagnosis, if this is an unedited solution of the recommendation.
    pub diagnosis: Option<Diagnosis>,
    /// The definition of the fit, if this is an unedited solution of a search for alternatives.
    pub recipe: Option<Recipe>,
    /// The rows that were assigned: the whole table, or only the sample.
    pub prepared_data: Cached<PreparedData>,
    pub assignment: Cached<ClusterAssignment>,
    /// The prediction for each sample row.
    pub predictions: Cached<Vec<Prediction>>,
    /// The cluster count that the method was asked to fit, if any.
    pub requested_k: Option<usize>,
    /// The minimum cluster size that was enforced, in rows.
    pub min_cluster_size: usize,
    pub elapsed_seconds: f64,
}

impl Solution {
    /// Returns the contingency table of this solution against `other`. The counts are estimated
    /// from the sample unless both assign the same rows.
    pub fn cross_tabulate(&self, other: &Self) -> CrossTabulation {
        if self.prepared_data == other.prepared_data {
            let [self_labels, other_labels] =
                [self, other].map(|solution| solution.assignment.collect_labels());
            return CrossTabulation::from_labels(
                &self_labels,
                &other_labels,
                &self.prepared_data.frequencies,
            );
        }
        let [self_labels, other_labels] =
            [self, other].map(|solution| collect_labels(&solution.predictions));
        CrossTabulation::from_labels(
            &self_labels,
            &other_labels,
            &self.prepared_data.sample.frequencies,
        )
    }
}

/// Requests the search of `method` for the cluster count. The result is `None` if it has no
/// criterion of its own.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_method_k_selection(
    planner: &mut Planner,
    method: MethodId,
    priority: Priority,
) -> JobResult<Option<Cached<KSelection>>> {
    if !matches!(method.k_selection_mode, KSelectionMode::Selection(_)) {
        return Ok(None);
    }
    let search = request_shared_search(planner, method, priority)?;
    let request = planner.create_fit_request(method, None);
    planner.cache.request_job(SelectKJob { request, search }, priority).map(Some)
}

/// Requests the strategy search and the cluster test of the recommendation.
///
/// # Errors
/// Returns an error if the job is pending or has failed.
pub(crate) fn request_diagnostics(
    planner: &mut Planner,
    priority: Priority,
) -> JobResult<Cached<Diagnostics>> {
    let FitRequest { sample, seed, .. } = planner.create_fit_request(MethodId::RECOMMENDED, None);
    planner.cache.request_job(DiagnoseTableJob { sample, seed }, priority)
}

/// Requests the search that the selection of k and the fits of `method` share, if it has one.
fn request_shared_search(
    planner: &mut Planner,
    method: MethodId,
    priority: Priority,
) -> JobResult<Option<SharedSearch>> {
    Ok(match method.input {
        MethodInput::Diagnostics => {
            Some(SharedSearch::Diagnostics(request_diagnostics(planner, priority)?))
        }
        MethodInput::MixtureSearch => {
            let sample = planner.prepared_data.sample.clone();
            let job = SearchMixturesJob {
                sample,
                seed: planner.get_seed().derive_for_purpose("mixtures"),
            };
            Some(SharedSearch::Mixtures(planner.cache.request_job(job, priority)?))
        }
        _ => None,
    })
}

/// Requests the mixture scores of each candidate in the `selection` of `method`. They do not affect
/// the selected clustering, so they are computed after it. Returns `None` while they are pending,
/// or if the method fits no mixtures.
pub(crate) fn request_mixture_scores(
    planner: &mut Planner,
    method: MethodId,
    selection: &KSelection,
) -> Option<Cached<Vec<Option<MixtureScores>>>> {
    let job = ScoreMixturesJob {
        search: request_shared_search(planner, method, Priority::Prefetch).ok()??,
        sample: planner.prepared_data.sample.clone(),
        component_counts: selection.candidates.iter().map(|scores| scores.k).collect(),
    };
    planner.cache.request_job(job, Priority::Prefetch).ok()
}

/// Requests the selection of k that all methods share: that of `primary_method`, or else one by
/// silhouette. The silhouette search is skipped if the user has fixed k.
///
/// # Errors
/// Returns an error if a job is pending, or the silhouette search has failed.
pub(crate) fn request_shared_k_selection(
    planner: &mut Planner,
    primary_method: MethodId,
) -> JobResult<Option<Cached<KSelection>>> {
    match request_method_k_selection(planner, primary_method, Priority::Critical) {
        Ok(None) | Err(JobError::Failed(_)) if planner.settings.k.is_some() => Ok(None),
        Ok(None) | Err(JobError::Failed(_)) => {
            let job = SelectBySilhouetteJob {
                k_range: planner.create_fit_request(primary_method, None).k_range,
                sample: planner.prepared_data.sample.clone(),
                seed: planner.get_seed(),
            };
            planner.cache.request_job(job, Priority::Critical).map(Some)
        }
        result => result,
    }
}

/// Requests the embedding of the sample of the given `kind`.
///
/// # Errors
/// Returns an error if the job is pending or has failed.
pub(crate) fn request_embedding(
    planner: &mut Planner,
    kind: EmbeddingKind,
    priority: Priority,
) -> JobResult<Cached<Embedding>> {
    let (sample, seed) = (planner.prepared_data.sample.clone(), planner.get_seed());
    let parameters = planner.settings.parameters.filter_by_specs(get_parameter_specs(kind));
    planner.cache.request_job(ComputeEmbeddingJob { sample, kind, parameters, seed }, priority)
}

/// Requests the solution of `method` with `k` clusters. If `k` is `Ok(None)`, the method selects
/// the count. The method's inputs are requested even while `k` is pending, so that they are
/// computed in parallel with it.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_solution(
    planner: &mut Planner,
    method: MethodId,
    k: JobResult<Option<usize>>,
    priority: Priority,
) -> JobResult<Solution> {
    let request = planner.create_fit_request(method, None);
    let search = request_shared_search(planner, method, priority)?;
    let (embedding, graph, candidate_rows) = Default::default();
    let mut job = FitMethodJob { request, embedding, graph, candidate_rows, search };
    let mut elapsed_seconds = match &job.search {
        Some(SharedSearch::Mixtures(search)) => planner.cache.get_elapsed_seconds(search),
        Some(SharedSearch::Diagnostics(search)) => planner.cache.get_elapsed_seconds(search),
        None => 0.0,
    };
    match method.input {
        MethodInput::None | MethodInput::MixtureSearch | MethodInput::Diagnostics => {}
        MethodInput::MedoidCandidates => {
            job.candidate_rows = Some(planner.prepared_data.candidate_rows.clone())
        }
        MethodInput::Embedding => {
            let embedding = request_embedding(planner, method.embedding, priority)?;
            elapsed_seconds += planner.cache.get_elapsed_seconds(job.embedding.insert(embedding));
        }
        MethodInput::NeighborGraph => {
            let (sample, seed) = (job.request.sample.clone(), job.request.seed);
            let graph =
                planner.cache.request_job(BuildNeighborGraphJob { sample, seed }, priority)?;
            elapsed_seconds += planner.cache.get_elapsed_seconds(job.graph.insert(graph));
        }
    }
    let selection = request_method_k_selection(planner, method, priority)?;
    elapsed_seconds +=
        selection.as_ref().map_or(0.0, |selection| planner.cache.get_elapsed_seconds(selection));
    job.request.k = k?.or(selection.map(|selection| selection.k));
    let FitRequest { k: requested_k, min_cluster_size, .. } = job.request;
    let method_fit = planner.cache.request_job(job, priority)?;
    elapsed_seconds += planner.cache.get_elapsed_seconds(&method_fit);
    let solution = request_predictions(planner, method_fit.fit.clone(), None, priority)?;
    let elapsed_seconds = elapsed_seconds + solution.elapsed_seconds;
    Ok(Solution {
        diagnosis: method_fit.diagnosis,
        requested_k,
        min_cluster_size,
        elapsed_seconds,
        ..enforce_min_size(planner, solution, min_cluster_size, priority)?
    })
}

/// Requests the predictions of `fit` for every distinct row. Without `tags`, the clusters are
/// numbered by descending size.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_predictions(
    planner: &mut Planner,
    fit: Cached<Fit>,
    tags: Option<Vec<String>>,
    priority: Priority,
) -> JobResult<Solution> {
    let Planner { cache, prepared_data, .. } = planner;
    let jobs = prepared_data
        .chunks
        .iter()
        .map(|rows| PredictRowsJob { fit: fit.clone(), rows: rows.clone() });
    let chunks = cache.request_jobs(jobs, priority)?;
    let elapsed_seconds = chunks.iter().map(|chunk| cache.get_elapsed_seconds(chunk)).sum();
    let assignment = cache.get_or_insert_with((&chunks, tags.clone()), || {
        let predictions = chunks.iter().flat_map(|chunk| chunk.iter().copied()).collect();
        match tags {
            Some(tags) => {
                ClusterAssignment::with_tags(predictions, &prepared_data.frequencies, tags)
            }
            None => ClusterAssignment::from_predictions_by_size(
                predictions,
                &prepared_data.frequencies,
                &prepared_data.weights,
            ),
        }
    });
    let predictions = cache.get_or_insert_with(&assignment, || {
        prepared_data
            .sample_indices
            .iter()
            .map(|&distinct_index| assignment.predictions[distinct_index])
            .collect_vec()
    });
    Ok(Solution {
        fit,
        diagnosis: None,
        recipe: None,
        prepared_data: prepared_data.clone(),
        assignment,
        predictions,
        requested_k: None,
        min_cluster_size: 0,
        elapsed_seconds,
    })
}

/// Removes clusters of fewer than `min_cluster_size` rows. Fitting uses only the sample, so a
/// cluster can still be too small once all rows are assigned.
pub(super) fn enforce_min_size(
    planner: &mut Planner,
    solution: Solution,
    min_cluster_size: usize,
    priority: Priority,
) -> JobResult<Solution> {
    remove_small_clusters(
        solution,
        min_cluster_size as f64,
        |solution| solution.assignment.list_sizes_with_model_labels(),
        |solution, label| {
            let fit = planner.cache.get_or_insert_with((&solution.fit, label), || {
                let fit = Fit::clone(&solution.fit);
                Fit { model: fit.model.remove_cluster(label), ..fit }
            });
            request_predictions(planner, fit, None, priority)
        },
    )
}
