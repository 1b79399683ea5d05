//! k-means on a UMAP embedding (McInnes, Healy and Melville, 2018) of the combined neighbor graphs
//! of the numeric and the categorical columns. Other rows are predicted by a k-NN classifier.
//!
//! Cost: dominated by the embedding.

use super::embedding_parameters::get_parameter_specs;
use super::{Fit, FitTask, Method, MethodInput};
use crate::algorithms::k_means::fit_k_means;
use crate::embedding::EmbeddingKind;
use crate::model::Model;

/// The `umap-mixed` method.
pub(super) const METHOD: Method = Method {
    name: "umap-mixed",
    title: "UMAP (mixed)",
    summary: "Maps the rows by their numeric and categorical similarity, and runs k-means on the map.",
    description: "k-means on a UMAP layout (McInnes et al., 2018) of joined Euclidean and Dice neighbour graphs",
    parameters: get_parameter_specs(EmbeddingKind::Mixed),
    embedding: EmbeddingKind::Mixed,
    input: MethodInput::Embedding,
    fit: fit_mixed_umap_k_means,
    ..Method::DEFAULT
};

fn fit_mixed_umap_k_means(task: &FitTask) -> Fit {
    let sample = task.sample;
    let centroid_fit = fit_k_means(
        &task.get_or_compute_embedding(METHOD.embedding).points,
        &sample.weights,
        task.get_k_or_default(),
        task.seed,
    );
    Fit::new(Model::from_neighbors(
        sample,
        &centroid_fit.labels,
        sample.build_gower_metric(),
        task.seed,
    ))
}
