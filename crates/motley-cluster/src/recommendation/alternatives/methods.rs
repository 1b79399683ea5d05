//! The entries under which these solutions are selected, as a method is.

use crate::embedding::EmbeddingKind;
use crate::methods::{Fit, FitTask, KSelectionMode, Method};
use crate::recommendation::strategy::KMeansSearch;

/// The best solution for a target, and the two alternatives. Each is fitted by its
/// [`Recipe`](super::Recipe), so `fit` only splits a cluster.
pub const METHODS: [Method; 3] = [
    Method {
        name: "target",
        title: "Best for the goal",
        summary: "Of the solutions tried, this one has the groups that differ most on the goal.",
        description: "a search among solutions for weighted and selected variables",
        ..ALTERNATIVE
    },
    Method { name: "alternative-2", title: "Alternative 2", ..ALTERNATIVE },
    Method { name: "alternative-3", title: "Alternative 3", ..ALTERNATIVE },
];

const ALTERNATIVE: Method = Method {
    summary: "Another reproducible way to divide the same rows.",
    description: "a search for reproducible solutions that differ from the first one",
    embedding: EmbeddingKind::Clusters,
    k_selection_mode: KSelectionMode::DuringFit,
    max_refit_rows: 2_000,
    fit: fit_k_means,
    ..Method::DEFAULT
};

fn fit_k_means(task: &FitTask) -> Fit {
    let (search, _) = KMeansSearch::fit_axes(task.sample, task.seed);
    search.fit_with_k(task.sample, task.get_k_or_default(), task.seed)
}
