//! k-modes (Huang, 1998). Numeric columns are binned, and each row is assigned to the cluster whose
//! modes it matches best.
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k clusters.

use super::embedding_parameters::{BIN_COUNT_PARAMETER, get_bin_count};
use super::{Fit, FitTask, Method};
use crate::algorithms::k_means::fit_k_prototypes;
use crate::embedding::EmbeddingKind;
use crate::preprocessing::{Bins, Encoding};

/// The `k-modes` method.
pub(super) const METHOD: Method = Method {
    name: "k-modes",
    title: "k-modes",
    summary: "Bins the numeric columns, and groups rows around the most frequent values (modes).",
    description: "k-modes (Huang, 1998), with numeric variables binned by k-means",
    parameters: &[BIN_COUNT_PARAMETER.spec],
    embedding: EmbeddingKind::Dice,
    fit: fit_k_modes,
    ..Method::DEFAULT
};

fn fit_k_modes(task: &FitTask) -> Fit {
    let sample = task.sample;
    let encoding = Encoding::Binned(Bins::fit(sample, get_bin_count(task.parameters)));
    let binned_rows = encoding.transform(&sample.rows);
    let centroid_fit = fit_k_prototypes(
        &binned_rows,
        &sample.weights,
        &sample.column_weights,
        task.get_k_or_default(),
        task.seed,
    );
    Fit::from_centers(encoding, centroid_fit)
}
