//! Schedules cluster validation: quality scores, outlier detection, resampling stability and the
//! recommendation's diagnostics.

use itertools::Itertools;
use motley_cluster::methods::KSelection;
use motley_cluster::metrics;
use motley_cluster::metrics::ValidityScores;
use motley_cluster::recommendation::{Diagnosis, SearchScope, Structure};
use serde::{Deserialize, Serialize};

use super::fitting::{request_diagnostics, request_method_k_selection, request_solution};
use super::jobs::{
    FindKeyColumnsJob, FindNestedClusterCountsJob, FitOutlierBoundsJob, FitRequest,
    FlagOutliersJob, Recovery, RefitOnResampleJob, ScoreClustersJob, SearchResampleJob,
};
use super::{Planner, Solution};
use crate::scheduler::{Cached, JobResult, Priority};
use crate::settings::{ClusterCountRange, MethodId, Settings};

/// Resamples are drawn in batches of this size until every cluster's stability grade is certain. The
/// recommendation gets one batch, because each of its resamples repeats the whole procedure.
pub const RESAMPLE_BATCH_SIZE: usize = 8;
/// The maximum number of resamples in a stability estimate.
pub const MAX_RESAMPLE_COUNT: usize = 32;

/// The diagnostics of the recommended clustering.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    pub method: MethodId,
    /// The number of clusters before any edits.
    pub cluster_count: usize,
    /// The number of clusters that the user fixed.
    pub requested_k: Option<usize>,
    /// The range to which the user restricted that selection.
    pub k_range: Option<ClusterCountRange>,
    /// The number of clusters that automatic selection would choose.
    pub preferred_k: Option<usize>,
    /// Whether the user set a minimum cluster size, which limits the number of clusters.
    pub has_min_size: bool,
    /// The strategy and structure that were determined during fitting.
    pub diagnosis: Diagnosis,
    /// The structure after stability testing. The recommendation is provisional while this is
    /// pending.
    pub structure: JobResult<Structure>,
    /// The mean adjusted Rand index between these clusters and those that the whole procedure finds
    /// in resamples, once it is measured.
    pub reproducibility: Option<f64>,
    /// The cluster counts of the coarser and finer clusterings that nest with this one.
    pub nested_cluster_counts: Vec<usize>,
    /// Other well-scoring cluster counts, best first.
    pub alternative_k: Vec<usize>,
    /// The names of the columns that are most informative about the clusters.
    pub top_columns: Vec<String>,
    /// The display titles of `top_columns`.
    pub top_column_titles: Vec<String>,
    /// The name of a column that alone reproduces the clustering, if any.
    pub dominant_column: Option<String>,
}

impl Recommendation {
    /// Returns whether the user fixed a cluster count other than the automatically selected one.
    pub fn is_k_overridden(&self) -> bool {
        self.requested_k.is_some() && self.requested_k != self.preferred_k
    }
}

/// Requests the quality scores of `solution` on the sample.
///
/// # Errors
/// Returns an error if the job is pending or has failed.
pub(crate) fn request_scores(
    planner: &mut Planner,
    solution: &Solution,
    priority: Priority,
) -> JobResult<ValidityScores> {
    let (sample, predictions) =
        (planner.prepared_data.sample.clone(), solution.predictions.clone());
    planner
        .cache
        .request_job(ScoreClustersJob { sample, predictions }, priority)
        .map(|scores| *scores)
}

/// Requests an outlier flag for each distinct row under `solution`.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_outlier_flags(
    planner: &mut Planner,
    solution: &Solution,
    priority: Priority,
) -> JobResult<Cached<Vec<bool>>> {
    let (sample, predictions) =
        (planner.prepared_data.sample.clone(), solution.predictions.clone());
    let job = FitOutlierBoundsJob {
        sample,
        predictions,
        noise_fingerprints: solution.fit.noise_hashes.clone(),
    };
    let bounds = planner.cache.request_job(job, priority)?;
    let jobs = planner
        .prepared_data
        .chunks
        .iter()
        .map(|rows| FlagOutliersJob { bounds: bounds.clone(), rows: rows.clone() });
    let chunks = planner.cache.request_jobs(jobs, priority)?;
    Ok(planner.cache.get_or_insert_with(&chunks, || {
        chunks.iter().flat_map(|chunk| chunk.iter().copied()).collect()
    }))
}

/// Requests the resampling stability of each cluster of `solution`.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_stability(
    planner: &mut Planner,
    method: MethodId,
    solution: &Solution,
) -> JobResult<Vec<f64>> {
    let (job, cluster_count) =
        (create_validation_job(planner, method, solution), solution.assignment.sizes.len());
    request_stability_for_job(planner, &job, get_resample_scope(solution), cluster_count)
}

/// Requests the stability of each cluster from the first batch of resamples only, for a `solution`
/// that is not displayed.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_approximate_stability(
    planner: &mut Planner,
    method: MethodId,
    solution: &Solution,
) -> JobResult<Vec<f64>> {
    let (job, scope) = (create_refit_job(planner, method, solution), get_resample_scope(solution));
    let recoveries = request_resample_batch(planner, &job, scope, 0, Priority::Prefetch)?;
    Ok(metrics::compute_stability(
        solution.assignment.sizes.len(),
        iter_jaccard_indices(&recoveries),
    ))
}

/// Requests the stability of `cluster_count` clusters by running `job` with successive seeds until
/// the grades are certain. The recommendation has a `scope` in which each resample is searched.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_stability_for_job(
    planner: &mut Planner,
    job: &RefitOnResampleJob,
    scope: Option<SearchScope>,
    cluster_count: usize,
) -> JobResult<Vec<f64>> {
    let mut recoveries = Vec::new();
    loop {
        let first_index = recoveries.len();
        recoveries.extend(request_resample_batch(
            planner,
            job,
            scope,
            first_index,
            Priority::Validation,
        )?);
        let jaccard_indices = iter_jaccard_indices(&recoveries);
        if scope.is_some()
            || recoveries.len() >= MAX_RESAMPLE_COUNT
            || metrics::is_stability_grade_conclusive(cluster_count, jaccard_indices.clone())
        {
            return Ok(metrics::compute_stability(cluster_count, jaccard_indices));
        }
    }
}

fn iter_jaccard_indices(
    recoveries: &[Cached<Recovery>],
) -> impl Iterator<Item = &[Option<f64>]> + Clone {
    recoveries.iter().map(|recovery| &recovery.jaccard_indices[..])
}

fn get_resample_scope(solution: &Solution) -> Option<SearchScope> {
    solution.diagnosis.map(|diagnosis| diagnosis.resample_scope)
}

/// Creates the job that refits `solution` with its number of clusters.
fn create_refit_job(
    planner: &Planner,
    method: MethodId,
    solution: &Solution,
) -> RefitOnResampleJob {
    let Solution { fit, predictions, requested_k, recipe, .. } = solution.clone();
    let request = planner.create_fit_request(method, requested_k);
    RefitOnResampleJob { request, fit, search: None, recipe, predictions }
}

/// Creates the job that validates the displayed `solution`. The recommendation selects the number of
/// clusters again, unless the user fixed it.
fn create_validation_job(
    planner: &Planner,
    method: MethodId,
    solution: &Solution,
) -> RefitOnResampleJob {
    let mut job = create_refit_job(planner, method, solution);
    if method == MethodId::RECOMMENDED {
        job.request.k = planner.settings.k;
    }
    job
}

fn request_resample_batch(
    planner: &mut Planner,
    job: &RefitOnResampleJob,
    scope: Option<SearchScope>,
    first_index: usize,
    priority: Priority,
) -> JobResult<Vec<Cached<Recovery>>> {
    let base_seed = planner.get_seed().derive_for_purpose("stability");
    let request_resample = |resample_index: usize| {
        let (sample, seed) =
            (job.request.sample.clone(), base_seed.derive_for_index(resample_index));
        let search = scope
            .map(|scope| {
                planner.cache.request_job(SearchResampleJob { sample, scope, seed }, priority)
            })
            .transpose()?;
        let request = FitRequest { seed, ..job.request.clone() };
        planner.cache.request_job(RefitOnResampleJob { request, search, ..job.clone() }, priority)
    };
    // Every resample is requested before the first pending one ends the collection.
    let results =
        (first_index..first_index + RESAMPLE_BATCH_SIZE).map(request_resample).collect_vec();
    results.into_iter().collect()
}

/// Builds the diagnostics of the recommended `solution` from the available results, and requests
/// the missing ones.
pub(crate) fn build_recommendation(
    planner: &mut Planner,
    method: MethodId,
    solution: &Solution,
) -> Recommendation {
    let cluster_count = solution.assignment.sizes.len();
    let selection = request_method_k_selection(planner, method, Priority::Critical).ok().flatten();
    let (sample, predictions) =
        (planner.prepared_data.sample.clone(), solution.predictions.clone());
    let key_columns =
        planner.cache.request_job(FindKeyColumnsJob { sample, predictions }, Priority::Validation);
    let nested_result = selection
        .as_ref()
        .map(|selection| request_nested_cluster_counts(planner, method, selection))
        .transpose();
    let nested_counts =
        nested_result.iter().flatten().flat_map(|counts| counts.iter().copied()).collect_vec();
    // A single cluster is always reproduced, so the best unconstrained clustering is tested instead.
    let validation = if cluster_count == 1 {
        request_unconstrained_structure(planner, method)
    } else {
        request_structure(planner, method, solution)
    };
    let (columns, get_name) = (key_columns.as_ref().ok(), |&column_index: &usize| {
        planner.prepared_data.points.column_names[column_index].clone()
    });
    let top_columns =
        columns.iter().flat_map(|columns| &columns.top_indices).map(get_name).collect_vec();
    let get_title = |name: &String| Some(planner.dataset.find_column(name)?.title().to_owned());
    Recommendation {
        method,
        cluster_count,
        requested_k: planner.settings.k,
        k_range: planner.settings.k_range,
        preferred_k: selection.as_ref().map(|selection| selection.k),
        has_min_size: planner.settings.smallest_group.is_some(),
        diagnosis: get_diagnosis(solution),
        top_column_titles: top_columns.iter().filter_map(get_title).collect(),
        top_columns,
        dominant_column: columns
            .and_then(|columns| columns.dominant_index.as_ref())
            .filter(|_| planner.settings.edits.is_empty())
            .map(get_name),
        reproducibility: validation.as_ref().ok().map(|&(_, reproducibility)| reproducibility),
        structure: key_columns.and(nested_result).and(validation).map(|(structure, _)| structure),
        alternative_k: (selection.as_ref().zip(solution.requested_k))
            .filter(|_| planner.settings.k_range.is_none() && planner.settings.target.is_none())
            .map_or(Vec::new(), |(selection, k)| selection.find_alternative_k(k, &nested_counts)),
        nested_cluster_counts: if selection.is_some_and(|selection| selection.k == cluster_count) {
            nested_counts
        } else {
            Vec::new()
        },
    }
}

/// Requests the cluster counts that nest with the automatically selected one, ignoring any count
/// that the user fixed.
fn request_nested_cluster_counts(
    planner: &mut Planner,
    method: MethodId,
    selection: &KSelection,
) -> JobResult<Cached<Vec<usize>>> {
    let job = FindNestedClusterCountsJob {
        request: planner.create_fit_request(method, Some(selection.k)),
        diagnostics: request_diagnostics(planner, Priority::Critical)?,
    };
    planner.cache.request_job(job, Priority::Validation)
}

fn get_diagnosis(solution: &Solution) -> Diagnosis {
    solution.diagnosis.expect("a recommended fit must have a diagnosis")
}

/// Requests the structure and the reproducibility of the clustering that has no constraint on cluster
/// count or size.
fn request_unconstrained_structure(
    planner: &mut Planner,
    method: MethodId,
) -> JobResult<(Structure, f64)> {
    let settings =
        &Settings { k: None, k_range: None, smallest_group: None, ..planner.settings.clone() };
    let unconstrained_planner = &mut Planner { settings, cache: planner.cache, ..*planner };
    let solution = request_solution(unconstrained_planner, method, Ok(None), Priority::Validation)?;
    request_structure(unconstrained_planner, method, &solution)
}

/// Requests the reproducibility of `solution`, and the structure that it supports.
fn request_structure(
    planner: &mut Planner,
    method: MethodId,
    solution: &Solution,
) -> JobResult<(Structure, f64)> {
    let (job, scope) =
        (create_validation_job(planner, method, solution), get_resample_scope(solution));
    let recoveries = request_resample_batch(planner, &job, scope, 0, Priority::Validation)?;
    let aris = recoveries.iter().filter_map(|recovery| recovery.ari).collect_vec();
    let reproducibility = aris.iter().sum::<f64>() / aris.len().max(1) as f64;
    Ok((
        get_diagnosis(solution)
            .conclude_structure(reproducibility, planner.settings.get_cluster_count().is_some()),
        reproducibility,
    ))
}
