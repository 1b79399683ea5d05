//! `alternatives`, `target` and `classes` in `motley cluster --json`.

use motley_analysis::explanation::OutcomeEstimate;
use motley_analysis::session::query::{ClassParameters, ItemParameters};
use motley_analysis::session::{SolutionSummary, TargetSummary};
use serde::Serialize;

use super::group::OutcomeSummary;
use crate::presentation::describe_basis;

/// The default solution, or an alternative to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct AlternativeSummary {
    /// The value of `--answer` that selects it.
    pub name: &'static str,
    /// The columns that it is based on, in words: `by income and age`.
    pub basis: String,
    pub leading_columns: Vec<String>,
    pub k: usize,
    pub sizes: Vec<usize>,
    pub reproducibility: Option<f64>,
    /// The lowest and the highest estimate of the first outcome.
    pub outcome_spread: Option<[f64; 2]>,
}

impl AlternativeSummary {
    pub(super) fn new(solution: &SolutionSummary) -> Self {
        Self {
            name: solution.method.name,
            basis: describe_basis(solution),
            leading_columns: solution.top_columns.iter().map(|(name, _)| name.clone()).collect(),
            k: solution.sizes.len(),
            sizes: solution.sizes.clone(),
            reproducibility: solution.reproducibility,
            outcome_spread: solution
                .outcome_spread
                .as_ref()
                .map(|[low, high]| [low.value, high.value]),
        }
    }
}

/// The evaluation of the best solution for a target, on the held-out rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TargetEvaluation {
    pub column: String,
    /// Whether any solution separates the target.
    pub separated: bool,
    pub p_value: Option<f64>,
    /// The estimates in each unedited cluster.
    pub held_out: Vec<Vec<OutcomeSummary>>,
}

impl TargetEvaluation {
    pub(super) fn new(TargetSummary { column, p_value, estimates, .. }: &TargetSummary) -> Self {
        let summarize_cluster =
            |estimates: &Vec<OutcomeEstimate>| estimates.iter().map(OutcomeSummary::new).collect();
        Self {
            column: column.clone(),
            separated: !estimates.is_empty(),
            p_value: *p_value,
            held_out: estimates.iter().map(summarize_cluster).collect(),
        }
    }
}

/// The parameters of a latent class or mixture model. Each list has a value for each class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ClassSummary {
    pub proportions: Vec<f64>,
    pub items: Vec<ItemSummary>,
    /// For the rows that are assigned to each class, the mean posterior of each class.
    pub average_posteriors: Vec<Vec<f64>>,
}

/// The probability of a level, or the mean of a numeric column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ItemSummary {
    pub column: String,
    pub level: Option<String>,
    pub values: Vec<Option<f64>>,
    pub standard_deviations: Option<Vec<Option<f64>>>,
}

impl ClassSummary {
    pub(super) fn new(
        ClassParameters { proportions, items, average_posteriors }: ClassParameters,
    ) -> Self {
        let summarize_item =
            |ItemParameters { column, level, values, deviations, .. }| ItemSummary {
                standard_deviations: level.is_none().then_some(deviations),
                column,
                level,
                values,
            };
        Self {
            proportions,
            items: items.into_iter().map(summarize_item).collect(),
            average_posteriors,
        }
    }
}
