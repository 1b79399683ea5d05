//! k-means (Lloyd, 1982) on standardized numeric columns and a standardized indicator per level.
//!
//! Cost: O(n·m·k) per iteration for n rows, m indicators and k clusters.

use super::{Fit, FitTask, Method};
use crate::algorithms::k_means::fit_k_means;
use crate::embedding::EmbeddingKind;
use crate::preprocessing::{Encoding, IndicatorEncoder};

/// The `one-hot` method.
pub(super) const METHOD: Method = Method {
    name: "one-hot",
    title: "One-hot",
    summary: "Converts each category to a 0/1 dummy variable, and runs k-means.",
    description: "k-means on standardised numeric and indicator variables",
    embedding: EmbeddingKind::OneHot,
    fit: fit_one_hot_k_means,
    ..Method::DEFAULT
};

fn fit_one_hot_k_means(task: &FitTask) -> Fit {
    let sample = task.sample;
    let encoding = Encoding::Indicators(IndicatorEncoder::fit_standardized(sample));
    let centroid_fit = fit_k_means(
        &encoding.transform(&sample.rows),
        &sample.weights,
        task.get_k_or_default(),
        task.seed,
    );
    Fit::from_centers(encoding, centroid_fit)
}
