//! Solutions for the cluster counts near the selected one. They use the same fits as fixing that
//! count would, so switching to it only requires predicting the rows outside the sample.

use itertools::Itertools;
use motley_cluster::methods::KSelection;

use super::{Planner, Solution, fitting, validation};
use crate::scheduler::{JobResult, Priority};
use crate::settings::MethodId;

const MAX_SWEEP_LENGTH: usize = 7;

/// The solution for one cluster count `k`, with the statistics that are available so far.
pub(crate) struct SolutionForK {
    pub k: usize,
    pub solution: JobResult<Solution>,
    pub silhouette: Option<f64>,
    /// The mean stability of the clusters.
    pub stability: Option<f64>,
}

/// Requests the solutions of `method` for the cluster counts nearest to `selection.k`, in ascending
/// order. A count that the user fixed is preferred.
pub(crate) fn request_k_sweep(
    planner: &mut Planner,
    method: MethodId,
    selection: &KSelection,
) -> Vec<SolutionForK> {
    let evaluated_counts = selection.candidates.iter().map(|scores| scores.k);
    let feasible_counts =
        evaluated_counts.filter(|k| (2..=planner.prepared_data.sample.rows.len()).contains(k));
    let nearest_counts = feasible_counts
        .k_smallest_by_key(MAX_SWEEP_LENGTH, |&k| {
            (Some(k) != planner.settings.k, k.abs_diff(selection.k), k)
        })
        .sorted();
    let (nearest_counts, prepared_data) =
        (nearest_counts.collect_vec(), &planner.get_sample_data());
    let solve_for_k = |k: usize| {
        let planner = &mut Planner { prepared_data, cache: planner.cache, ..*planner };
        let solution = fitting::request_solution(planner, method, Ok(Some(k)), Priority::Prefetch);
        let available_solution = solution.as_ref().ok();
        let scores = available_solution.and_then(|solution| {
            validation::request_scores(planner, solution, Priority::Prefetch).ok()
        });
        let stability = available_solution.and_then(|solution| {
            validation::request_approximate_stability(planner, method, solution).ok()
        });
        SolutionForK {
            k,
            silhouette: scores.and_then(|scores| scores.silhouette),
            stability: stability.map(|values| values.iter().sum::<f64>() / values.len() as f64),
            solution,
        }
    };
    nearest_counts.into_iter().map(solve_for_k).collect()
}
