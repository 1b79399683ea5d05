//! A Gaussian mixture with multinomial categorical columns (Fraley and Raftery, 2002), in which
//! numeric columns can be correlated within a cluster. BIC selects the covariance type, the
//! informative columns and the number of clusters.
//!
//! Cost: O(n·(d² + k·d)) per iteration for n rows, d columns and k clusters.

use super::{Fit, FitTask, KSelection, KSelectionMode, Method, MethodInput};
use crate::model::Model;
use crate::model_selection::MixtureScores;

/// The `mixture` method.
pub(super) const METHOD: Method = Method {
    name: "mixture",
    title: "Mixture",
    summary: "Models each group as a normal distribution in which numeric columns may be correlated.",
    description: "a Gaussian and multinomial mixture model, fitted by expectation–maximisation with the covariance structure chosen by BIC",
    input: MethodInput::MixtureSearch,
    k_selection_mode: KSelectionMode::Selection(select_k),
    // The mixture search does its own subsampling.
    max_refit_rows: usize::MAX,
    has_likelihood: true,
    fit: fit_gaussian_mixture,
    ..Method::DEFAULT
};

fn select_k(task: &FitTask) -> KSelection {
    KSelection::from_mixture_search(&task.get_or_run_mixture_search(), task.sample, task.seed)
}

fn fit_gaussian_mixture(task: &FitTask) -> Fit {
    let estimate = match task.reference_estimate {
        Some(estimate) => estimate.refit(task.sample, task.seed),
        None => task.get_or_run_mixture_search().fit_with_k(task.sample, task.get_k_or_default()),
    };
    let scores = MixtureScores::from_estimate(&estimate, task.sample);
    let mut fit = Fit::from_estimate(estimate.to_model(), estimate, task.sample);
    fit.statistics.mixture_scores = Some(scores);
    match fit.model.count_nonempty_clusters(task.sample) == task.get_k_or_default() {
        true => fit,
        // The sample does not support `k` components, so fall back to k-prototypes.
        false => Fit::new(Model::fit_k_prototypes(task.sample, task.get_k_or_default(), task.seed)),
    }
}
