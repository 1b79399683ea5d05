//! The recommendation as a clustering method.

use super::{SearchScope, StrategySearch};
use crate::embedding::EmbeddingKind;
use crate::methods::{FitTask, KSelectionMode, Method, MethodInput};

/// The `recommended` method. Through this interface it has no minimum cluster size and no
/// diagnosis; [`Diagnostics`](super::Diagnostics) provides both.
pub const METHOD: Method = Method {
    name: "recommended",
    title: "Recommended",
    summary: "Uses a mixture model if one fits the table, and otherwise density regions or k-means.",
    description: "Motley's recommendation procedure",
    embedding: EmbeddingKind::Clusters,
    input: MethodInput::Diagnostics,
    k_selection_mode: KSelectionMode::Selection(|task| run_search(task).select_k(&task.into())),
    // The recommendation does its own subsampling.
    max_refit_rows: usize::MAX,
    fit: |task| run_search(task).fit(&task.into(), task.k).0,
    ..Method::DEFAULT
};

fn run_search(task: &FitTask) -> StrategySearch {
    StrategySearch::new(task.sample, SearchScope::AllStrategies, task.seed)
}
