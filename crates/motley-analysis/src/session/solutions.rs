//! Summaries of the default solution and its alternatives.

use serde::{Deserialize, Serialize};

use crate::explanation::OutcomeEstimate;
use crate::pipeline::{AlternativeSolution, PipelineResults, Planner, Solution};
use crate::scheduler::JobResult;
use crate::settings::MethodId;

/// One of the solutions that are offered side by side, before any edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SolutionSummary {
    pub method: MethodId,
    /// The names and display titles of the columns that are most informative about the clusters.
    pub top_columns: Vec<(String, String)>,
    pub sizes: Vec<usize>,
    /// The mean adjusted Rand index with the solutions for resamples, once it is measured.
    pub reproducibility: Option<f64>,
    /// The lowest and the highest estimate of the first outcome.
    pub outcome_spread: Option<[OutcomeEstimate; 2]>,
}

/// The evaluation of the best solution for the target, on rows that did not select it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetSummary {
    pub column: String,
    /// The display title of the column.
    pub title: String,
    /// The p-value of equal targets in all clusters, or `None` if no solution could be tested.
    pub p_value: Option<f64>,
    /// The estimates in each unedited cluster. It is empty if no solution separates the target.
    pub estimates: Vec<Vec<OutcomeEstimate>>,
}

impl TargetSummary {
    pub(super) fn new(planner: &Planner, results: &PipelineResults) -> Option<Self> {
        let search = results.target_search.as_ref()?.as_ref().ok()?;
        let column = planner.dataset.find_column(planner.settings.target.as_ref()?)?;
        let (p_value, estimates) = (search.p_value, search.estimates.clone());
        Some(Self {
            column: column.name.clone(),
            title: column.title().to_owned(),
            p_value,
            estimates,
        })
    }
}

/// Summarizes the default solution and then its alternatives, if they were requested.
pub(super) fn summarize_solutions(
    planner: &mut Planner,
    results: &PipelineResults,
) -> Option<JobResult<Vec<SolutionSummary>>> {
    let alternatives = match results.alternatives.as_ref()? {
        Ok(alternatives) => alternatives,
        Err(error) => return Some(Err(error.clone())),
    };
    let recommended = (results.recommendation.as_ref().zip(results.recommended_solution.as_ref()))
        .filter(|_| alternatives.first().is_none_or(|first| first.method != MethodId::TARGET))
        .map(|(recommendation, solution)| {
            let (names, reproducibility) =
                (recommendation.top_columns.clone(), recommendation.reproducibility);
            summarize_solution(planner, recommendation.method, solution, names, reproducibility)
        });
    let summarize_alternative = |alternative: &AlternativeSolution| {
        let AlternativeSolution { method, solution, reproducibility, top_columns } = alternative;
        let names = top_columns
            .iter()
            .map(|&index| solution.prepared_data.points.column_names[index].clone());
        summarize_solution(planner, *method, solution, names.collect(), Some(*reproducibility))
    };
    Some(Ok(recommended
        .into_iter()
        .chain(alternatives.iter().map(summarize_alternative))
        .collect()))
}

fn summarize_solution(
    planner: &mut Planner,
    method: MethodId,
    solution: &Solution,
    top_names: Vec<String>,
    reproducibility: Option<f64>,
) -> SolutionSummary {
    let add_title = |name: String| {
        let title = planner.dataset.find_column(&name)?.title().to_owned();
        Some((name, title))
    };
    SolutionSummary {
        method,
        top_columns: top_names.into_iter().filter_map(add_title).collect(),
        sizes: solution.assignment.sizes.clone(),
        reproducibility,
        outcome_spread: planner
            .estimate_outcome(solution)
            .and_then(|outcomes| outcomes.find_spread()),
    }
}
