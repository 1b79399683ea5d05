//! A latent class model (Lazarsfeld and Henry, 1968): a mixture with an independent Gaussian per
//! numeric column and a multinomial per categorical column, fitted by EM from several
//! initializations.
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k clusters.

use super::{Fit, FitStatistics, FitTask, Method};
use crate::embedding::EmbeddingKind;
use crate::model::Model;
use crate::model_selection::{fit_latent_classes, score_latent_classes};

/// The `latent-class` method.
pub(super) const METHOD: Method = Method {
    name: "latent-class",
    title: "Latent class",
    summary: "Fits a latent class model, which gives each row a probability of being in each group.",
    description: "a latent class model with Gaussian and multinomial components, fitted by expectation–maximisation",
    embedding: EmbeddingKind::Overview,
    has_likelihood: true,
    fit: fit_latent_class_model,
    ..Method::DEFAULT
};

fn fit_latent_class_model(task: &FitTask) -> Fit {
    let (sample, k) = (task.sample, task.get_k_or_default());
    let Some(fit) = fit_latent_classes(sample, k, task.seed) else {
        // There are too few rows to support `k` clusters, so fall back to k-prototypes.
        return Fit::new(Model::fit_k_prototypes(sample, k, task.seed));
    };
    let scores = score_latent_classes(&fit, sample);
    let statistics = FitStatistics {
        log_likelihood: Some(scores.log_likelihood / scores.sample_size),
        bic: Some(scores.compute_bic()),
        mixture_scores: Some(scores),
        ..FitStatistics::default()
    };
    Fit::with_statistics(Model::from_latent_class(fit.model), statistics)
}
