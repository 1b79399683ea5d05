//! Applies the user's cluster splits and merges. Each edit is appended to the model as a step, so
//! the saved model, the table's labels and predictions for new rows all agree.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::methods::{Fit, MAX_K};
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::model::EditStep;
use serde::{Deserialize, Serialize};

use super::fitting::request_predictions;
use super::jobs::{FitRequest, RefitOnResampleJob, SplitClusterJob};
use super::{ClusterAssignment, LoadedModel, Planner, Solution, validation};
use crate::scheduler::{Cached, JobError, JobFailure, JobResult, Priority};
use crate::settings::{Anchor, Edit, MatchBy, MethodId};

/// A solution after applying the user's edits, up to the first one that fails.
pub(crate) struct EditedSolution {
    pub solution: Solution,
    /// The stability of each cluster. A part of a split is capped at its parent's stability, and a
    /// merged cluster has `None`.
    pub stability: JobResult<Vec<Option<f64>>>,
    pub log: EditLog,
    /// The clusters of the loaded model, before any later edits.
    pub model_assignment: Option<Cached<ClusterAssignment>>,
}

/// The outcome of applying the edits in the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EditLog {
    /// Each applied edit with its clusters identified by their rows, or `None` if its clusters were
    /// not found.
    pub applied_edits: Vec<Option<Edit>>,
    /// The edit that failed, if any. Later edits are not applied.
    pub failure: Option<FailedEdit>,
    /// The ARI between the loaded model's clusters and a fresh fit, if they differ and the model's
    /// are used.
    pub loaded_model_ari: Option<f64>,
}

/// An edit that could not be applied, with the cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedEdit {
    pub edit: Edit,
    pub error: EditError,
}

/// The reason that an edit cannot be applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EditError {
    /// The tag of `anchor` is not one of `tags`.
    UnknownCluster {
        anchor: Anchor,
        tags: Vec<String>,
    },
    /// Both clusters of a merge are the same.
    SameCluster,
    /// A split would exceed [`MAX_K`] clusters.
    TooManyClusters,
    /// The cluster's rows are too few or too similar to split.
    Unsplittable,
    Job(JobFailure),
}

type EditResult<T> = Result<T, JobError<EditError>>;

impl From<JobError> for JobError<EditError> {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Pending => Self::Pending,
            JobError::Failed(failure) => Self::Failed(EditError::Job(failure)),
        }
    }
}

/// Applies the edits in the settings to `solution`. A loaded model's clusters are enforced after
/// the edits that it was saved with.
///
/// # Errors
/// Returns an error while a required job is pending, or if the loaded model's prediction fails. A
/// failed edit is recorded in the log instead.
pub(crate) fn apply_edits(
    planner: &mut Planner,
    method: MethodId,
    solution: Solution,
) -> JobResult<EditedSolution> {
    let stability = validation::request_stability(planner, method, &solution)
        .map(|stabilities| stabilities.into_iter().map(Some).collect());
    let mut edited_solution =
        EditedSolution { solution, stability, log: EditLog::default(), model_assignment: None };
    let saved_edit_count =
        planner.loaded_model.map_or(0, |loaded_model| loaded_model.settings.edits.len());
    let (saved_edits, later_edits) = planner.settings.edits.split_at(saved_edit_count);
    apply_edit_sequence(planner, method, saved_edits, &mut edited_solution)?;
    if let Some(loaded_model) = planner.loaded_model {
        enforce_loaded_model(loaded_model, planner, &mut edited_solution)?;
        edited_solution.model_assignment = Some(edited_solution.solution.assignment.clone());
    }
    apply_edit_sequence(planner, method, later_edits, &mut edited_solution)?;
    Ok(edited_solution)
}

fn apply_edit_sequence(
    planner: &mut Planner,
    method: MethodId,
    edits: &[Edit],
    edited_solution: &mut EditedSolution,
) -> JobResult<()> {
    for edit in edits {
        match apply_edit(planner, method, edit, edited_solution) {
            Ok(applied_edit) => edited_solution.log.applied_edits.push(applied_edit),
            Err(JobError::Pending) => return Err(JobError::Pending),
            Err(JobError::Failed(error)) => {
                edited_solution.log.failure = Some(FailedEdit { edit: edit.clone(), error });
                break;
            }
        }
    }
    Ok(())
}

/// Replaces the clusters in `edited_solution` with those of `loaded_model`, unless they are
/// identical.
fn enforce_loaded_model(
    loaded_model: &LoadedModel,
    planner: &mut Planner,
    edited_solution: &mut EditedSolution,
) -> JobResult<()> {
    let tags =
        loaded_model.saved_model.clusters.iter().map(|cluster| cluster.tag.clone()).collect();
    let mut loaded_solution =
        request_predictions(planner, loaded_model.fit.clone(), Some(tags), Priority::Critical)?;
    let (fresh_assignment, loaded_assignment) =
        (&edited_solution.solution.assignment, loaded_solution.assignment.clone());
    if fresh_assignment.tags == loaded_assignment.tags
        && *planner.cache.get_or_insert_with((fresh_assignment, &loaded_assignment), || {
            fresh_assignment.collect_labels() == loaded_assignment.collect_labels()
        })
    {
        return Ok(());
    }
    let frequencies = &planner.prepared_data.frequencies;
    let ari = *planner.cache.get_or_insert_with((fresh_assignment, &loaded_assignment), || {
        CrossTabulation::from_labels(
            &fresh_assignment.collect_labels(),
            &loaded_assignment.collect_labels(),
            frequencies,
        )
        .compute_ari()
    });
    let nonempty_clusters =
        loaded_assignment.sizes.iter().positions(|&size| size > 0).collect_vec();
    if nonempty_clusters.len() < loaded_assignment.sizes.len() {
        let get_new_label =
            |cluster| Some(nonempty_clusters.binary_search(&cluster).ok()? as Label);
        let step =
            EditStep::Relabel((0..loaded_assignment.sizes.len()).map(get_new_label).collect());
        let fit = planner.cache.get_or_insert_with((&loaded_model.fit, &nonempty_clusters), || {
            Fit::new(loaded_model.fit.model.clone().with_edit_step(step))
        });
        let tags = nonempty_clusters
            .iter()
            .map(|&cluster| loaded_assignment.tags[cluster].clone())
            .collect();
        loaded_solution = request_predictions(planner, fit, Some(tags), Priority::Critical)?;
    }
    let applied_edits = loaded_model.settings.edits.iter().cloned().map(Some).collect();
    edited_solution.log = EditLog { applied_edits, failure: None, loaded_model_ari: Some(ari) };
    (edited_solution.solution, edited_solution.stability) =
        (loaded_solution, Ok(vec![None; nonempty_clusters.len()]));
    Ok(())
}

fn apply_edit(
    planner: &mut Planner,
    method: MethodId,
    edit: &Edit,
    edited_solution: &mut EditedSolution,
) -> EditResult<Option<Edit>> {
    let Solution { fit, assignment, elapsed_seconds, .. } = &edited_solution.solution;
    let mut clusters = Vec::new();
    for anchor in edit.groups() {
        match planner.resolve_anchor(assignment, anchor) {
            Some((cluster, _)) => clusters.push(cluster),
            None if anchor.known_by == MatchBy::Tag => {
                let (anchor, tags) = (anchor.clone(), assignment.tags.clone());
                return Err(JobError::Failed(EditError::UnknownCluster { anchor, tags }));
            }
            None => return Ok(None),
        }
    }
    let (mut tags, mut stability) = (assignment.tags.clone(), edited_solution.stability.clone());
    let step = match clusters[..] {
        [first, second] if first == second => {
            return Err(JobError::Failed(EditError::SameCluster));
        }
        [first, second] => {
            let (merged_cluster, removed_cluster) = (first.min(second), first.max(second));
            tags.remove(removed_cluster);
            if let Ok(stabilities) = &mut stability {
                stabilities.remove(removed_cluster);
                stabilities[merged_cluster] = None;
            }
            EditStep::from_merged_pair(assignment.tags.len(), [first, second])
        }
        _ if tags.len() >= MAX_K => {
            return Err(JobError::Failed(EditError::TooManyClusters));
        }
        _ => {
            let (cluster, tag) = (clusters[0], &assignment.tags[clusters[0]]);
            let (step, part_stabilities) = plan_split(planner, method, assignment, cluster)?;
            tags.splice(cluster..=cluster, ["a", "b"].map(|letter| format!("{tag}{letter}")));
            stability = stability.and_then(|mut stabilities| {
                let parent_stability = stabilities[cluster].unwrap_or(1.0);
                stabilities.splice(
                    cluster..=cluster,
                    part_stabilities?
                        .into_iter()
                        .map(|part_stability| Some(part_stability.min(parent_stability))),
                );
                Ok(stabilities)
            });
            step
        }
    };
    let fit = planner.cache.get_or_insert_with((fit, assignment, &clusters), || {
        let model = fit
            .model
            .clone()
            .with_edit_step(EditStep::Relabel(assignment.label_mapping.clone()))
            .with_edit_step(step);
        Fit { noise_hashes: fit.noise_hashes.clone(), ..Fit::new(model) }
    });
    let new_solution = request_predictions(planner, fit, Some(tags), Priority::Critical)?;
    let mut anchors =
        clusters.into_iter().map(|cluster| planner.create_anchor(assignment, cluster));
    let applied_edit = edit.map(|anchor| anchors.next().unwrap_or_else(|| anchor.clone()));
    edited_solution.solution = Solution {
        elapsed_seconds: elapsed_seconds + new_solution.elapsed_seconds,
        ..new_solution
    };
    edited_solution.stability = stability;
    Ok(Some(applied_edit))
}

/// Returns the model step that splits `cluster` in two, and the stability of the two parts.
fn plan_split(
    planner: &mut Planner,
    method: MethodId,
    assignment: &Cached<ClusterAssignment>,
    cluster: usize,
) -> EditResult<(EditStep, JobResult<Vec<f64>>)> {
    let (prepared_data, seed) =
        (planner.prepared_data, planner.get_seed().derive_for_purpose("split"));
    let cluster_sample =
        planner.cache.get_or_insert_with((prepared_data, assignment, cluster), || {
            prepared_data.draw_sample_where(
                |distinct_index| {
                    usize::from(assignment.predictions[distinct_index].cluster) == cluster
                },
                seed,
            )
        });
    let columns = cluster_sample.find_varying_columns();
    let unsplittable_error = JobError::Failed(EditError::Unsplittable);
    if columns.is_empty() {
        return Err(unsplittable_error);
    }
    let sample = planner
        .cache
        .get_or_insert_with((&cluster_sample, &columns), || cluster_sample.with_columns(&columns));
    let request = FitRequest { sample, seed, ..planner.create_fit_request(method, Some(2)) };
    let split_result =
        planner.cache.request_job(SplitClusterJob(request.clone()), Priority::Critical)?;
    let split = split_result.as_ref().ok_or(unsplittable_error)?;
    let predictions = planner.cache.get_or_insert_with(&split_result, || split.predictions.clone());
    let fit = planner.cache.get_or_insert_with(&split_result, || split.fit.clone());
    let refit_job = RefitOnResampleJob {
        request: FitRequest { min_cluster_size: 0, ..request },
        fit,
        search: None,
        recipe: None,
        predictions,
    };
    let stability =
        validation::request_stability_for_job(planner, &refit_job, split.resample_scope, 2);
    let step = EditStep::Split {
        cluster: cluster as Label,
        columns,
        model: split.fit.model.clone().into(),
    };
    Ok((step, stability))
}
