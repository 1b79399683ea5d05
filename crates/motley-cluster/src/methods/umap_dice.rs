//! k-means on a UMAP embedding (McInnes, Healy and Melville, 2018) of binned rows under the Dice
//! distance. Other rows are predicted by a k-NN classifier.
//!
//! Cost: dominated by the embedding.

use super::embedding_parameters::{get_bin_count, get_parameter_specs};
use super::{Fit, FitTask, Method, MethodInput};
use crate::algorithms::k_means::fit_k_means;
use crate::distance::metric::Metric;
use crate::embedding::EmbeddingKind;
use crate::model::{Classifier, KnnClassifier, Model};
use crate::preprocessing::{Bins, Encoding};

/// The `umap-dice` method.
pub(super) const METHOD: Method = Method {
    name: "umap-dice",
    title: "UMAP (Dice)",
    summary: "Bins the numeric columns, maps the rows by their shared values, and runs k-means on the map.",
    description: "k-means on a UMAP layout (McInnes et al., 2018) under the Dice distance, with numeric variables binned by k-means",
    parameters: get_parameter_specs(EmbeddingKind::Dice),
    embedding: EmbeddingKind::Dice,
    input: MethodInput::Embedding,
    fit: fit_dice_umap_k_means,
    ..Method::DEFAULT
};

fn fit_dice_umap_k_means(task: &FitTask) -> Fit {
    let sample = task.sample;
    let centroid_fit = fit_k_means(
        &task.get_or_compute_embedding(METHOD.embedding).points,
        &sample.weights,
        task.get_k_or_default(),
        task.seed,
    );
    let encoding = Encoding::Binned(Bins::fit(sample, get_bin_count(task.parameters)));
    let (binned_rows, dice_metric) =
        (encoding.transform(&sample.rows), Metric::Dice { weights: sample.column_weights.clone() });
    let knn_classifier = KnnClassifier::new(
        &binned_rows,
        &sample.weights,
        &centroid_fit.labels,
        dice_metric,
        task.seed,
    );
    Fit::new(Model { encoding, classifier: Classifier::Knn(knn_classifier) })
}
