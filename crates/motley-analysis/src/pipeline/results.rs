//! The top-level planning pass: requests every result with its priority, and determines the
//! selected method.

use std::collections::BTreeMap;

use itertools::Itertools;
use motley_cluster::embedding::{Embedding, EmbeddingKind};
use motley_cluster::linalg::argmax;
use motley_cluster::methods::{KSelection, KSelectionMode};
use motley_cluster::metrics::ValidityScores;
use motley_cluster::model_selection::MixtureScores;

use super::alternatives::{self, AlternativeSolution, TargetSearch};
use super::editing::{EditLog, EditedSolution, apply_edits};
use super::{
    ClusterAssignment, Planner, Recommendation, Solution, SolutionForK, embeddings, fit_table,
    fitting, k_sweep, validation,
};
use crate::scheduler::{Cached, JobError, JobResult, Priority};
use crate::settings::MethodId;

/// The optional results to compute besides the selected clustering, its validation and the methods
/// that the settings list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ComputationGoal {
    pub needs_embeddings: bool,
    /// Whether to compute solutions for the cluster counts near the selected one.
    pub needs_k_sweep: bool,
    /// Whether to run every other method on the sample.
    pub needs_comparison: bool,
    /// Whether to search for alternatives to the default solution.
    pub needs_alternatives: bool,
}

impl ComputationGoal {
    /// Only the selected clustering and its validation.
    pub const SELECTED_CLUSTERING: Self = Self {
        needs_embeddings: false,
        needs_k_sweep: false,
        needs_comparison: false,
        needs_alternatives: false,
    };
    /// The selected clustering, the embeddings and the method comparison.
    pub const COMPARISON: Self = Self {
        needs_embeddings: true,
        needs_k_sweep: false,
        needs_comparison: true,
        needs_alternatives: false,
    };
    /// Every optional result.
    pub const ALL: Self = Self {
        needs_embeddings: true,
        needs_k_sweep: true,
        needs_comparison: true,
        needs_alternatives: true,
    };

    /// Returns the goal that includes everything in `self` or `other`.
    pub fn union(self, other: Self) -> Self {
        Self {
            needs_embeddings: self.needs_embeddings || other.needs_embeddings,
            needs_k_sweep: self.needs_k_sweep || other.needs_k_sweep,
            needs_comparison: self.needs_comparison || other.needs_comparison,
            needs_alternatives: self.needs_alternatives || other.needs_alternatives,
        }
    }
}

/// The results that are available after a planning pass.
#[derive(Default)]
pub(crate) struct PipelineResults {
    pub methods: Vec<(MethodId, JobResult<ScoredSolution>)>,
    /// The methods that run only for the comparison, after all blocking jobs.
    pub comparison_only_methods: Vec<MethodId>,
    /// The method whose clustering every view and export uses. If it is selected by silhouette, it
    /// may change until all methods are scored.
    pub selected_method: Option<MethodId>,
    /// Whether `selected_method` is independent of the methods' scores.
    is_selected_method_fixed: bool,
    pub recommendation: Option<Recommendation>,
    /// The recommended solution, before any edits.
    pub recommended_solution: Option<Solution>,
    pub target_search: Option<JobResult<TargetSearch>>,
    /// The solutions of the search for the target, or else the alternatives to the recommendation, if
    /// they are requested.
    pub alternatives: Option<JobResult<Vec<AlternativeSolution>>>,
    /// The fit statistics of the selected method, if it has a likelihood and they are requested.
    pub fit_table: Option<Cached<KSelection>>,
    /// The clusters of the loaded model, before any later edits.
    pub model_assignment: Option<Cached<ClusterAssignment>>,
    pub edit_log: EditLog,
    /// The cluster count of the selected clustering before any edits.
    pub k_before_edits: Option<usize>,
    pub k_selection: Option<Cached<KSelection>>,
    /// The scores of each candidate in `k_selection`, if the primary method searches for mixtures.
    pub mixture_scores: Option<Cached<Vec<Option<MixtureScores>>>>,
    pub k_sweep: Vec<SolutionForK>,
    pub embeddings: BTreeMap<EmbeddingKind, JobResult<Cached<Embedding>>>,
}

/// A solution with its validation results.
pub(crate) struct ScoredSolution {
    pub solution: Solution,
    pub is_edited: bool,
    pub scores: JobResult<ValidityScores>,
    /// The stability of each cluster, if it was requested. A merged cluster has `None`.
    pub stability: Option<JobResult<Vec<Option<f64>>>>,
    /// Whether each distinct row is an outlier.
    pub outlier_flags: JobResult<Cached<Vec<bool>>>,
}

/// Requests every job that the settings and `goal` require, and returns the results that are
/// available so far.
pub(crate) fn run_planning_pass(planner: &mut Planner, goal: ComputationGoal) -> PipelineResults {
    let methods = MethodId::all().filter(|&id| planner.settings.runs(id)).collect_vec();
    let (primary_method, is_recommending) = (methods[0], methods[0] == MethodId::RECOMMENDED);
    let requested_method = planner.settings.answer.filter(|method| methods.contains(method));
    let k_selection = match planner.settings.k.is_none() && primary_method.selects_k_by_fit_table()
    {
        true => fit_table::request_fit_table(planner, primary_method, Priority::Critical).map(Some),
        false => fitting::request_shared_k_selection(planner, primary_method),
    };
    let shared_k =
        k_selection.clone().map(|k_selection| k_selection.map(|k_selection| k_selection.k));
    let mut results =
        PipelineResults { k_selection: k_selection.ok().flatten(), ..PipelineResults::default() };

    for method in methods {
        let is_shown = planner.settings.shown == Some(method);
        let has_primary_method_failed =
            matches!(results.methods.first(), Some((_, Err(JobError::Failed(_)))));
        let (fit_priority, embedding_priority) = match method == primary_method
            || requested_method == Some(method)
        {
            true => (Priority::Critical, Priority::View),
            false if is_shown => (Priority::View, Priority::View),
            false
                if has_primary_method_failed || planner.settings.should_label_all_rows(method) =>
            {
                (Priority::Background, Priority::Background)
            }
            false if goal.needs_comparison => (Priority::Idle, Priority::Idle),
            false => continue,
        };
        let is_comparison_only = !fit_priority.is_blocking();
        let prepared_data = &if is_comparison_only {
            planner.get_sample_data()
        } else {
            planner.prepared_data.clone()
        };
        let planner = &mut Planner { prepared_data, cache: planner.cache, ..*planner };
        let should_test_stability = is_shown
            || requested_method == Some(method)
            || is_recommending && method == primary_method;
        let k = match (planner.settings.k, method.k_selection_mode) {
            (None, KSelectionMode::Shared) => shared_k.clone(),
            (fixed_k, _) => Ok(fixed_k),
        };
        let solution = fitting::request_solution(planner, method, k, fit_priority);
        let embedding = goal.needs_embeddings.then(|| match method.embedding {
            EmbeddingKind::Clusters => solution.clone().and_then(|solution| {
                embeddings::request_cluster_embedding(planner, &solution, embedding_priority)
            }),
            kind => fitting::request_embedding(planner, kind, embedding_priority),
        });
        results.embeddings.extend(embedding.map(|embedding| (method.embedding, embedding)));
        results.comparison_only_methods.extend(is_comparison_only.then_some(method));
        let priority = fit_priority.max(Priority::Background);
        let scored_solution = solution.map(|solution| {
            score_solution(planner, method, solution, should_test_stability, priority)
        });
        results.methods.push((method, scored_solution));
    }
    if goal.needs_embeddings {
        results.embeddings.extend(
            embeddings::build_scatter_plots(planner)
                .into_iter()
                .map(|(kind, embedding)| (kind, Ok(embedding))),
        );
    }

    let primary_result = results.get_solution(primary_method).filter(|_| is_recommending);
    results.recommended_solution = primary_result.map(|result| result.solution.clone());
    results.recommendation = (results.recommended_solution.as_ref())
        .map(|solution| validation::build_recommendation(planner, primary_method, solution));
    let searched_method =
        is_recommending.then(|| add_searched_solutions(planner, goal, &mut results));
    let requested_method = requested_method.or(searched_method.flatten());
    results.is_selected_method_fixed =
        requested_method.is_some() || results.recommendation.is_some();
    let preferred_method = requested_method.or(is_recommending.then_some(primary_method));
    results.selected_method =
        match results.methods.iter().find(|(method, _)| Some(*method) == preferred_method) {
            Some((_, Ok(_))) => preferred_method,
            Some((_, Err(JobError::Pending))) => None,
            _ => results.find_best_by_silhouette(),
        };
    if let Some(k_selection) = &results.k_selection
        && (goal.needs_k_sweep || goal.needs_comparison)
    {
        results.mixture_scores =
            fitting::request_mixture_scores(planner, primary_method, k_selection);
    }
    if let Some(method) = results.selected_method.filter(|method| method.has_likelihood)
        && (goal.needs_k_sweep || planner.settings.blrt)
        && results.is_selected_method_final()
    {
        let priority =
            if planner.settings.blrt { Priority::Background } else { Priority::Prefetch };
        results.fit_table = fit_table::request_fit_table(planner, method, priority).ok();
        if method == primary_method && results.k_selection.is_none() {
            results.k_selection.clone_from(&results.fit_table);
        }
    }
    if let Some((selected_method, k_selection)) =
        results.selected_method.zip(results.k_selection.as_ref())
        && !MethodId::SEARCHED.contains(&selected_method)
        && goal.needs_k_sweep
        && results.is_selected_method_final()
    {
        results.k_sweep = k_sweep::request_k_sweep(planner, selected_method, k_selection);
    }
    let result =
        results.selected_method.and_then(|selected_method| results.get_solution(selected_method));
    results.k_before_edits = result.map(|result| result.solution.assignment.sizes.len());
    if !planner.settings.edits.is_empty() || planner.loaded_model.is_some() {
        apply_edits_to_selected_clustering(planner, &mut results);
    }
    results
}

/// Requests the solutions for the target and the alternatives. If one of them is to be the selected
/// clustering, adds it to the methods of `results` and returns it. One that the table lacks is not.
fn add_searched_solutions(
    planner: &mut Planner,
    goal: ComputationGoal,
    results: &mut PipelineResults,
) -> Option<MethodId> {
    let settings = planner.settings;
    let default_method = settings.target.as_ref().map(|_| MethodId::TARGET);
    let requested_method =
        settings.answer.or(default_method).filter(|method| MethodId::SEARCHED.contains(method));
    let priority = match requested_method {
        Some(method) if method != MethodId::TARGET => Some(Priority::Critical),
        _ if settings.labelling.alternatives => Some(Priority::Background),
        _ => goal.needs_alternatives.then_some(Priority::Prefetch),
    };
    results.target_search = alternatives::request_target_search(planner);
    results.alternatives = match (&results.target_search, &results.recommended_solution) {
        (Some(Err(error)), _) => Some(Err(error.clone())),
        (Some(Ok(search)), _) if !search.solutions.is_empty() => Some(Ok(search.solutions.clone())),
        (_, Some(solution)) => {
            priority.map(|priority| alternatives::request_alternatives(planner, solution, priority))
        }
        (_, None) => priority
            .filter(|_| matches!(results.methods[0].1, Err(JobError::Pending)))
            .map(|_| Err(JobError::Pending)),
    };

    let (method, solution) = match (requested_method?, results.alternatives.as_ref()?) {
        // The default solution is the recommended one if nothing separates the target.
        (MethodId::TARGET, Err(_)) if matches!(results.target_search, None | Some(Ok(_))) => {
            return None;
        }
        (method, Err(error)) => (method, Err(error.clone())),
        (method, Ok(solutions)) => {
            let find_solution =
                |method| solutions.iter().find(|solution| solution.method == method);
            let found = find_solution(method).or(find_solution(MethodId::TARGET))?;
            (found.method, Ok(found.solution.clone()))
        }
    };
    if goal.needs_embeddings {
        let embedding = (solution.clone()).and_then(|solution| {
            embeddings::request_cluster_embedding(planner, &solution, Priority::View)
        });
        results.embeddings.insert(method.embedding, embedding);
    }
    let scored_solution = solution
        .map(|solution| score_solution(planner, method, solution, true, Priority::Validation));
    results.methods.push((method, scored_solution));
    Some(method)
}

impl PipelineResults {
    /// Returns the solution of `method`, if it is available.
    pub(crate) fn get_solution(&self, method: MethodId) -> Option<&ScoredSolution> {
        self.methods.iter().find(|(candidate, _)| *candidate == method)?.1.as_ref().ok()
    }

    /// Returns whether the selected method can no longer change.
    pub(crate) fn is_selected_method_final(&self) -> bool {
        let is_pending = |(_, result): &(_, JobResult<ScoredSolution>)| {
            result.as_ref().and_then(|result| result.scores.as_ref()).err()
                == Some(&JobError::Pending)
        };
        self.is_selected_method_fixed || !self.methods.iter().any(is_pending)
    }

    /// Returns the method with the highest silhouette so far. Ties go to the first.
    fn find_best_by_silhouette(&self) -> Option<MethodId> {
        let get_silhouette = |(method, result): &(MethodId, JobResult<ScoredSolution>)| {
            Some((
                *method,
                result.as_ref().ok()?.scores.as_ref().ok().and_then(|scores| scores.silhouette),
            ))
        };
        let silhouettes = self.methods.iter().filter_map(get_silhouette).collect_vec();
        Some(silhouettes.get(argmax(silhouettes.iter().map(|(_, silhouette)| silhouette)))?.0)
    }
}

fn score_solution(
    planner: &mut Planner,
    method: MethodId,
    solution: Solution,
    should_test_stability: bool,
    priority: Priority,
) -> ScoredSolution {
    let stability = should_test_stability.then(|| {
        validation::request_stability(planner, method, &solution)
            .map(|stabilities| stabilities.into_iter().map(Some).collect())
    });
    let priority = if should_test_stability { Priority::Validation } else { priority };
    let scores = validation::request_scores(planner, &solution, priority);
    let outlier_flags = validation::request_outlier_flags(planner, &solution, priority);
    ScoredSolution { solution, is_edited: false, scores, stability, outlier_flags }
}

/// Replaces the solution of the selected method in `results` with its edited version.
fn apply_edits_to_selected_clustering(planner: &mut Planner, results: &mut PipelineResults) {
    let (selected_method, is_final) = (results.selected_method, results.is_selected_method_final());
    let result = results.methods.iter_mut().find(|(method, _)| Some(*method) == selected_method);
    let Some((method, scored_solution)) = result else { return };
    let edit_result = match scored_solution {
        Ok(ScoredSolution { solution, .. }) if is_final => {
            apply_edits(planner, *method, solution.clone())
        }
        _ => Err(JobError::Pending),
    };
    match edit_result {
        Ok(EditedSolution { solution, stability, log, model_assignment }) => {
            if log.loaded_model_ari.is_some() || log.applied_edits.iter().any(Option::is_some) {
                let scores = validation::request_scores(planner, &solution, Priority::Validation);
                let outlier_flags =
                    validation::request_outlier_flags(planner, &solution, Priority::Validation);
                let stability = Some(stability);
                *scored_solution = Ok(ScoredSolution {
                    solution,
                    is_edited: true,
                    scores,
                    stability,
                    outlier_flags,
                });
            }
            (results.edit_log, results.model_assignment) = (log, model_assignment);
        }
        Err(error) => *scored_solution = Err(error),
    }
}
