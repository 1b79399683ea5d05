//! KAMILA (Foss, Markatou, Ray and Heching, 2016): combines k-means on numeric columns with a
//! latent class model of categorical columns through their likelihoods, from several
//! initializations.
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k clusters.

use super::initialization::iter_initial_models;
use super::{Fit, FitStatistics, FitTask, Method};
use crate::algorithms::kamila::KamilaEstimator;
use crate::embedding::EmbeddingKind;
use crate::model::{Classifier, Model};
use crate::preprocessing::{Encoding, Standardizer};

/// The `kamila` method.
pub(super) const METHOD: Method = Method {
    name: "kamila",
    title: "KAMILA",
    summary: "Extends k-means, and balances numeric and categorical columns automatically.",
    description: "KAMILA (Foss et al., 2016) on standardised numeric variables and multinomial categories",
    embedding: EmbeddingKind::Mixed,
    fit: fit_kamila,
    ..Method::DEFAULT
};

/// Initializations are compared on this many rows, and the best is then refitted on all rows.
const MAX_SCREENING_ROWS: usize = 1_000;

fn fit_kamila(task: &FitTask) -> Fit {
    let (sample, k) = (task.sample, task.get_k_or_default());
    let encoding = Encoding::Standardized(Standardizer::fit(sample));
    let relative_weights = sample.compute_relative_weights();
    let (numeric_weights, category_weights) =
        relative_weights.split_at(sample.numeric_column_count());
    let effective_dimension =
        numeric_weights.iter().map(|weight| f64::from(weight.min(1.0))).sum::<f64>().max(1.0);
    let run_kamila = |rows, weights, initial_model: &Model| {
        let labels = initial_model.predict_labels(rows);
        let rows = &encoding.transform(rows);
        let (kamila, score) =
            KamilaEstimator { rows, weights, effective_dimension, category_weights }.fit(labels)?;
        let model = Model { encoding: encoding.clone(), classifier: Classifier::Kamila(kamila) };
        Some((model, score))
    };
    let subsample = sample.draw_subsample(MAX_SCREENING_ROWS, task.seed);
    let screening_runs = iter_initial_models(&subsample, k, task.seed)
        .filter_map(|model| run_kamila(&subsample.rows, &subsample.weights, &model));
    let best_run = screening_runs.max_by(|a, b| a.1.total_cmp(&b.1));
    let best_run =
        best_run.and_then(|(model, _)| run_kamila(&sample.rows, &sample.weights, &model));
    match best_run.filter(|(model, _)| model.count_nonempty_clusters(sample) == k) {
        Some((model, score)) => Fit::with_statistics(
            model,
            FitStatistics { log_likelihood: Some(score), ..FitStatistics::default() },
        ),
        // There are too few rows to support `k` clusters, so fall back to k-prototypes.
        None => Fit::new(Model::fit_k_prototypes(sample, k, task.seed)),
    }
}
