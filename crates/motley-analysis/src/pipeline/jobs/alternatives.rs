//! The jobs that search for other solutions, and that test the number of latent classes.

use motley_cluster::methods::Fit;
use motley_cluster::model::{Prediction, collect_labels};
use motley_cluster::model_selection::run_likelihood_ratio_test;
use motley_cluster::recommendation::alternatives::{
    Alternative, TargetObservations, find_alternatives, find_targeted_solutions,
};
use serde::{Deserialize, Serialize};

use super::FitRequest;
use crate::scheduler::{Cached, Job};

/// What a search for solutions aims at.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) enum SearchObjective {
    /// Solutions that differ from these predictions for the sample.
    Diversity(Cached<Vec<Prediction>>),
    Target(Cached<TargetObservations>),
}

/// A job that finds reproducible solutions, best first.
#[derive(Hash, Serialize, Deserialize)]
pub struct FindAlternativesJob {
    pub(crate) request: FitRequest,
    pub(crate) objective: SearchObjective,
}

impl Job for FindAlternativesJob {
    type Output = Vec<Alternative>;

    fn estimate_cost(&self) -> u8 {
        2
    }

    fn run(&self) -> Self::Output {
        let FitRequest { k, k_range, seed, .. } = self.request;
        let task =
            self.request.to_recommendation_task().with_k_range(k.map(|k| [k; 2]).or(k_range));
        match &self.objective {
            SearchObjective::Diversity(predictions) => {
                find_alternatives(task, &collect_labels(predictions), seed)
            }
            SearchObjective::Target(target) => find_targeted_solutions(task, target, seed),
        }
    }
}

/// A job that computes the bootstrap p-value of one more class than `null_fit` has.
#[derive(Hash, Serialize, Deserialize)]
pub struct TestClassCountJob {
    pub(crate) request: FitRequest,
    pub(crate) null_fit: Cached<Fit>,
}

impl Job for TestClassCountJob {
    type Output = Option<f64>;

    fn run(&self) -> Option<f64> {
        run_likelihood_ratio_test(
            &self.request.sample,
            &self.null_fit.model,
            self.null_fit.estimate.as_ref(),
            self.request.seed,
        )
    }
}
