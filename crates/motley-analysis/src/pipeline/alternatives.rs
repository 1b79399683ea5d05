//! Schedules the solution for a target, and the alternatives to the default solution.

use itertools::Itertools;
use motley_cluster::recommendation::alternatives::Alternative;

use super::jobs::{FindAlternativesJob, SearchObjective};
use super::{Planner, Solution, fitting};
use crate::explanation::{ClusterOutcomes, OutcomeEstimate};
use crate::scheduler::{Cached, JobResult, Priority};
use crate::settings::MethodId;

/// A solution separates the target if its p-value in the held-out rows is below this level.
const SIGNIFICANCE_LEVEL: f64 = 0.01;

/// A solution that a search found.
#[derive(Clone)]
pub(crate) struct AlternativeSolution {
    pub method: MethodId,
    pub solution: Solution,
    pub reproducibility: f64,
    /// The indices in a prepared row of the columns that are most informative about the clusters.
    pub top_columns: Vec<usize>,
}

/// The best solutions for the target, and the evaluation of the first on the held-out rows.
pub(crate) struct TargetSearch {
    /// The solutions, best first. There are none unless the first separates the target.
    pub solutions: Vec<AlternativeSolution>,
    pub p_value: Option<f64>,
    /// The estimates of each cluster of the first solution, before any edits.
    pub estimates: Vec<Vec<OutcomeEstimate>>,
}

/// Requests the search for the settings' target, if they have one.
pub(crate) fn request_target_search(planner: &mut Planner) -> Option<JobResult<TargetSearch>> {
    let split = planner.get_target_split()?;
    let objective = SearchObjective::Target(split.observations.clone());
    let solutions = request_solutions(planner, objective, &MethodId::SEARCHED, Priority::Critical);
    Some(solutions.map(|mut solutions| {
        let outcomes =
            solutions.first().and_then(|first| planner.estimate_outcome(&first.solution));
        let p_value = outcomes.as_ref().and_then(|outcomes| outcomes.p_value);
        if p_value.is_none_or(|p_value| p_value >= SIGNIFICANCE_LEVEL) {
            solutions.clear();
        }
        let estimates =
            outcomes.filter(|_| !solutions.is_empty()).map(|outcomes| outcomes.estimates.clone());
        TargetSearch { solutions, p_value, estimates: estimates.unwrap_or_default() }
    }))
}

/// Requests the alternatives to the `recommended` solution.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_alternatives(
    planner: &mut Planner,
    recommended: &Solution,
    priority: Priority,
) -> JobResult<Vec<AlternativeSolution>> {
    let prepared_data = &match priority.is_blocking() {
        true => planner.prepared_data.clone(),
        false => planner.get_sample_data(),
    };
    let planner = &mut Planner { prepared_data, cache: planner.cache, ..*planner };
    let objective = SearchObjective::Diversity(recommended.predictions.clone());
    request_solutions(planner, objective, &MethodId::SEARCHED[1..], priority)
}

fn request_solutions(
    planner: &mut Planner,
    objective: SearchObjective,
    methods: &[MethodId],
    priority: Priority,
) -> JobResult<Vec<AlternativeSolution>> {
    let request = planner.create_fit_request(MethodId::RECOMMENDED, planner.settings.k);
    let min_cluster_size = request.min_cluster_size;
    let search = planner.cache.request_job(FindAlternativesJob { request, objective }, priority)?;
    let elapsed_seconds = planner.cache.get_elapsed_seconds(&search);
    let request_solution = |(index, (&method, alternative)): (usize, (&MethodId, &Alternative))| {
        let fit = planner.cache.get_or_insert_with((&search, index), || alternative.fit.clone());
        let solution = fitting::request_predictions(planner, fit, None, priority)?;
        let solution = Solution {
            recipe: Some(alternative.recipe.clone()),
            min_cluster_size,
            elapsed_seconds,
            ..fitting::enforce_min_size(planner, solution, min_cluster_size, priority)?
        };
        let (reproducibility, top_columns) =
            (alternative.reproducibility, alternative.top_columns.clone());
        Ok(AlternativeSolution { method, solution, reproducibility, top_columns })
    };
    let results = methods.iter().zip(search.iter()).enumerate().map(request_solution).collect_vec();
    results.into_iter().collect()
}

impl Planner<'_> {
    /// Estimates the first outcome in each cluster of `solution`. A target is estimated only in the
    /// held-out rows.
    pub(crate) fn estimate_outcome(
        &mut self,
        solution: &Solution,
    ) -> Option<Cached<ClusterOutcomes>> {
        let (dataset, Solution { assignment, prepared_data, .. }) = (self.dataset, solution);
        let column = dataset.find_column(self.settings.list_outcomes().first()?)?;
        let split = self.get_target_split();
        Some(self.cache.get_or_insert_with((assignment, dataset.revision(), "outcome"), || {
            let mut labels = assignment.collect_row_labels(prepared_data);
            for (label, is_held_out) in
                labels.iter_mut().zip(split.iter().flat_map(|split| &split.is_held_out))
            {
                label.take_if(|_| !is_held_out);
            }
            ClusterOutcomes::new(
                column,
                &labels,
                &dataset.data_selection.weights,
                assignment.sizes.len(),
            )
        }))
    }
}
