//! k-prototypes (Huang, 1998): squared Euclidean distance on standardized numeric columns, plus
//! gamma per categorical mismatch.
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k clusters.

use super::{Fit, FitTask, Method, NumericRange, Parameter, ParameterSpec};
use crate::algorithms::k_means::fit_k_prototypes;
use crate::embedding::EmbeddingKind;
use crate::preprocessing::{Encoding, Standardizer};

/// The `k-prototypes` method.
pub(super) const METHOD: Method = Method {
    name: "k-prototypes",
    title: "k-prototypes",
    summary: "Groups rows around the means of numeric columns and the modes of categorical columns.",
    description: "k-prototypes (Huang, 1998) on standardised numeric variables and category mismatches",
    parameters: &[GAMMA_PARAMETER.spec],
    embedding: EmbeddingKind::Mixed,
    fit: fit_standardized_k_prototypes,
    ..Method::DEFAULT
};

const GAMMA_PARAMETER: Parameter<Option<f32>> = Parameter::new_with_auto(ParameterSpec {
    name: "gamma",
    label: "Cost of a mismatch (gamma)",
    help: "The weight of a category mismatch in k-prototypes, relative to a numeric difference \
        of one standard deviation",
    default: "auto",
    range: NumericRange::Real(0.001, 1000.0),
    keywords: &[],
});

/// Half the standard deviation of the numeric columns, within the range that Huang (1997) suggests.
const NON_ROBUST_GAMMA: f32 = 0.5;
/// Makes a mismatch cost as much as a numeric difference of one standard deviation.
const ROBUST_GAMMA: f32 = 1.0;

fn fit_standardized_k_prototypes(task: &FitTask) -> Fit {
    let sample = task.sample;
    let default_gamma = if sample.is_robust || sample.numeric_column_count() == 0 {
        ROBUST_GAMMA
    } else {
        NON_ROBUST_GAMMA
    };
    let gamma = task.parameters.get(&GAMMA_PARAMETER).unwrap_or(default_gamma);
    let mismatch_costs: Vec<f32> =
        sample.get_categorical_weights().iter().map(|weight| gamma * weight).collect();
    let encoding = Encoding::Standardized(Standardizer::fit(sample));
    let rows = encoding.transform(&sample.rows);
    let centroid_fit = fit_k_prototypes(
        &rows,
        &sample.weights,
        &mismatch_costs,
        task.get_k_or_default(),
        task.seed,
    );
    Fit::from_centers(encoding, centroid_fit).with_resolved_parameter(&GAMMA_PARAMETER, gamma)
}
