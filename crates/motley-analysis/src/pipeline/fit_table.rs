//! Schedules the fit statistics of a probability model for each number of classes, from 1.

use itertools::Itertools;
use motley_cluster::methods::{KCriterion, KScores, KSelection};
use motley_cluster::model::collect_labels;

use super::jobs::TestClassCountJob;
use super::{Planner, Solution, fitting};
use crate::scheduler::{Cached, JobResult, Priority};
use crate::settings::MethodId;

/// The table goes up to this many classes, or to one more than the user asks for.
const MAX_CLASS_COUNT: usize = 8;
/// It omits the counts below these last ones, except 1.
const MAX_TABLE_LENGTH: usize = 16;

/// Requests the fits of `method` for each number of classes. The selected one has the lowest BIC.
///
/// # Errors
/// Returns an error if a job is pending or has failed.
pub(crate) fn request_fit_table(
    planner: &mut Planner,
    method: MethodId,
    priority: Priority,
) -> JobResult<Cached<KSelection>> {
    let (settings, prepared_data) = (planner.settings, &planner.get_sample_data());
    let planner = &mut Planner { prepared_data, cache: planner.cache, ..*planner };
    let k_range = settings.k_range.map(|range| range.to_array());
    let requested_k = settings.k.or(k_range.map(|[_, max_k]| max_k)).unwrap_or_default();
    let max_k = MAX_CLASS_COUNT.max(requested_k + 1).min(prepared_data.sample.rows.len());
    let class_counts = (1..=max_k).filter(|&k| k == 1 || k + MAX_TABLE_LENGTH > max_k);
    let solutions =
        class_counts.map(|k| fitting::request_solution(planner, method, Ok(Some(k)), priority));
    let solutions: Vec<_> = solutions.collect_vec().into_iter().try_collect()?;

    let request_test = |(null, solution): (&Solution, &Solution)| {
        let is_next = null.requested_k.map(|k| k + 1) == solution.requested_k;
        let job = TestClassCountJob {
            request: planner.create_fit_request(method, None),
            null_fit: null.fit.clone(),
        };
        (settings.blrt && is_next).then(|| planner.cache.request_job(job, priority)).transpose()
    };
    let tests = solutions.iter().tuple_windows().map(request_test).collect_vec();
    let tests: Vec<_> = tests.into_iter().try_collect()?;

    let key =
        (solutions.iter().map(|solution| &solution.assignment).collect_vec(), &tests, k_range);
    Ok(planner.cache.get_or_insert_with(key, || {
        let p_values = [None].into_iter().chain(tests.iter().map(|test| **test.as_ref()?));
        let build_candidate = |(solution, blrt_p)| {
            Some(KScores { blrt_p, ..score_solution(solution, &solutions[0])? })
        };
        let candidates = solutions.iter().zip(p_values).filter_map(build_candidate).collect();
        KSelection::new(KCriterion::BicGain, candidates).restrict_to_range(k_range)
    }))
}

/// Scores `solution` by its BIC gain over the `baseline` of one class. Returns `None` if the model could
/// not be fitted with its number of classes.
fn score_solution(solution: &Solution, baseline: &Solution) -> Option<KScores> {
    let [scores, baseline] =
        [solution, baseline].map(|solution| solution.fit.statistics.mixture_scores);
    let (scores, sample) = (scores?, &solution.prepared_data.sample);
    let gain = (baseline?.compute_bic() - scores.compute_bic()) / 2.0 / scores.sample_size;
    let labels = collect_labels(&solution.predictions);
    let mut candidate = KScores::new(solution.requested_k?, gain, sample, &labels);
    candidate.set_mixture_scores(scores, sample.rows.len());
    Some(candidate)
}
