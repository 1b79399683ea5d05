//! k-means on the leading axes of a factor analysis of mixed data (Pagès, 2004), which balances
//! numeric and categorical columns and discards low-variance directions.
//!
//! Cost: O(n·m·k) per iteration for n rows, m indicators and k clusters.

use super::{Fit, FitTask, Method, NumericRange, Parameter, ParameterSpec};
use crate::algorithms::k_means::fit_k_means;
use crate::embedding::{EmbeddingKind, FactorProjection};
use crate::preprocessing::Encoding;

/// The `famd` method.
pub(super) const METHOD: Method = Method {
    name: "famd",
    title: "FAMD",
    summary: "Reduces the columns to a few factors, and runs k-means on the factor scores.",
    description: "k-means on the leading axes of a factor analysis of mixed data (Pagès, 2004)",
    parameters: &[AXIS_COUNT_PARAMETER.spec],
    embedding: EmbeddingKind::Famd,
    fit: fit_famd_k_means,
    ..Method::DEFAULT
};

const AXIS_COUNT_PARAMETER: Parameter<Option<usize>> = Parameter::new_with_auto(ParameterSpec {
    name: "axes",
    label: "FAMD axes",
    help: "The number of factors to cluster on. Auto is the number of groups minus 1, and at least 2",
    default: "auto",
    range: NumericRange::Integer(1, 100),
    keywords: &[],
});

fn fit_famd_k_means(task: &FitTask) -> Fit {
    let axis_count =
        task.parameters.get(&AXIS_COUNT_PARAMETER).unwrap_or((task.get_k_or_default() - 1).max(2));
    let FactorProjection { indicators, axes, coordinates } =
        FactorProjection::fit_famd(task.sample, axis_count, task.seed);
    let centroid_fit =
        fit_k_means(&coordinates, &task.sample.weights, task.get_k_or_default(), task.seed);
    Fit::from_centers(Encoding::Projected(indicators, axes), centroid_fit)
        .with_resolved_parameter(&AXIS_COUNT_PARAMETER, coordinates.column_count())
}
